"""Builds the Inspect task for a guide and its arguments."""

import os
from collections.abc import Mapping
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

from inquiry_eval.analysis.diagnosis import OUTCOMES
from inquiry_eval.datasets.problems import Problem
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.logs import records_by_id
from inquiry_eval.inspect_ext.scorers import behaviour, diagnosis, exact_match
from inquiry_eval.inspect_ext.solver import inquire, share
from inquiry_eval.lab.lab import TASK_VERSION, Lab

# Inspect would retry for ever and wait for ever. No max_tokens is set, since reasoning models need many.
_CONFIG = GenerateConfig(temperature=0, max_retries=5, attempt_timeout=900)

_FAILURES = [outcome for outcome in OUTCOMES if outcome != "solved"]
_COLUMNS = [
    *(TaskSamplesColumn(id=name) for name in ("sampleId", "epoch", "target", "answer")),
    TaskSamplesColumn.score("exact_match"),
    *(TaskSamplesColumn.score("diagnosis", key) for key in (*_FAILURES, "knowable_after")),
    *(
        TaskSamplesColumn.score("behaviour", key)
        for key in ("experiments", "strategic", "cause_effect", "verification")
    ),
    *(TaskSamplesColumn(id=name) for name in ("tokens", "error", "limit")),
    TaskSamplesColumn(id="input", visible=False),
]


def build_lab(guide: str, arguments: Mapping[str, Any]) -> Lab:
    """As `Lab`, and it reads the log that `replay` names."""
    rest = dict(arguments)
    replay = rest.pop("replay", None)
    if clash := {"guide", "records"} & rest.keys():
        raise InquiryError(
            f"{clash.pop()} is not an argument of this task. Try inquiry_eval/inquiry -T guide=NAME."
        )
    return Lab(guide, records=None if replay is None else records_by_id(str(replay)), **rest)


def build_task(guide: str, arguments: Mapping[str, Any]) -> Task:
    if paths := [name for name, value in arguments.items() if isinstance(value, os.PathLike)]:
        raise InquiryError(
            f"Give {paths[0]} as a str: Inspect logs only a Path's base name, which breaks retries."
        )
    lab = build_lab(guide, arguments)
    share(lab)
    return Task(
        dataset=MemoryDataset(
            [_sample(problem, lab) for problem in lab.problems], name=lab.settings.equations
        ),
        # eval_set tells tasks apart by their solver's arguments too, so an edited file is a new task.
        solver=inquire(fingerprint=lab.fingerprint),
        scorer=[exact_match(), behaviour(), diagnosis()],
        config=_CONFIG,
        version=TASK_VERSION,
        display_name=guide,
        metadata={"inquiry": lab.provenance | {"replay": arguments.get("replay")}},
        viewer=ViewerConfig(
            trust_content=False,  # Markdown would show A*B + C*D as AB + CD, in italics
            task_samples_view=TaskSamplesView(
                name="Episodes",
                columns=_COLUMNS,
                multiline=False,
                score_color_scales=dict.fromkeys(_FAILURES, "neutral"),
            ),
        ),
    )


def _sample(problem: Problem, lab: Lab) -> Sample:
    equation = problem.equation
    return Sample(
        id=problem.id,
        input=f"Find the hidden equation that gives {equation.output} from {', '.join(equation.inputs)}.",
        target=equation.text,
        metadata={
            "inputs": list(equation.inputs),
            "output": equation.output,
            "variables": len(equation.inputs),
            "structure": equation.structure,
            "equation_key": problem.key,
            "fingerprint": lab.fingerprint,
        },
    )
