"""Builds the Inspect task for a guide and its arguments."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.log import HeadlineMetric

from inquiry_eval.datasets.problems import Problem
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.building.retries import RefusingChanges
from inquiry_eval.inspect_ext.logs import records_by_id
from inquiry_eval.inspect_ext.playing.live import prepare_episode
from inquiry_eval.inspect_ext.playing.solver import inquire
from inquiry_eval.inspect_ext.scoring.scorers import all_scorers
from inquiry_eval.inspect_ext.scoring.viewer import VIEWER
from inquiry_eval.inspect_ext.servers.request_settings import TASK_CONFIG
from inquiry_eval.lab.lab import TASK_VERSION, Lab
from inquiry_eval.lab.settings import Settings


class BadArgument(InquiryError, click.ClickException):
    """A bad task argument. It is click's exception too, which `inspect eval` prints with no traceback."""

    def __init__(self, message: str) -> None:
        click.ClickException.__init__(self, message)


@contextmanager
def short_errors() -> Iterator[None]:
    try:
        yield
    except InquiryError as error:
        raise BadArgument(str(error)) from error


def build_lab(guide: str, arguments: Mapping[str, Any]) -> Lab:
    """As `Lab`, for a task's arguments."""
    return Lab(guide, **lab_arguments(arguments))


def lab_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A task's arguments as `Lab` takes them, with the episodes of any log that they name."""
    if clash := {"guide", "records", "remembered"} & arguments.keys():
        raise InquiryError(
            f"{clash.pop()} is not an argument of this task. Try inquiry_eval/inquiry -T guide=NAME."
        )
    rest = dict(arguments)
    if "roles" in rest:  # Lab's keyword is for functions, so on a task this can only be a guide's option
        rest["options"] = {**(rest.get("options") or {}), "roles": rest.pop("roles")}
    logs = Settings.read({name: rest.get(name) for name in ("replay", "memory")})
    if logs.replay:
        rest["records"] = records_by_id(logs.replay)
    if logs.memory:
        rest["remembered"] = [
            one for _, epochs in sorted(records_by_id(logs.memory).items()) for one in epochs
        ]
    return rest


def build_task(guide: str, arguments: Mapping[str, Any]) -> Task:
    with short_errors():
        if paths := [name for name, value in arguments.items() if isinstance(value, os.PathLike)]:
            raise InquiryError(
                f"Give {paths[0]} as a str: Inspect logs only a Path's base name, which breaks retries."
            )
        return task_for(build_lab(guide, arguments))


def task_for(lab: Lab, **changes: Any) -> Task:
    """Builds a lab's task. `changes` replace arguments of `Task`; any samples must come from `sample_for`."""
    settings, sandbox = lab.settings, None
    if settings.python:
        from inquiry_eval.sandbox.python_tool import choose_sandbox

        sandbox = choose_sandbox(settings.sandbox)
    usual: dict[str, Any] = {
        "dataset": MemoryDataset([sample_for(one, lab) for one in lab.problems], name=settings.equations),
        # eval_set tells tasks apart by their solvers' arguments too, so an edited file is a new task.
        "setup": prepare_episode(lab),
        "solver": inquire(fingerprint=lab.fingerprint),
        "scorer": all_scorers(),
        "headline_metric": HeadlineMetric(scorer="exact_match", metric="accuracy"),
        "early_stopping": RefusingChanges(lab.fingerprint),
        "sandbox": sandbox,
        "config": TASK_CONFIG,
        "version": TASK_VERSION,
        "display_name": lab.name,
        "metadata": {"inquiry": lab.provenance},
        "viewer": VIEWER,
    }
    return Task(**usual | changes)


def sample_for(problem: Problem, lab: Lab) -> Sample:
    equation = problem.equation
    metadata = {
        "inputs": list(equation.inputs),
        "output": equation.output,
        "variables": len(equation.inputs),
        "structure": equation.structure,
        "equation_key": problem.key,
        "fingerprint": lab.fingerprint,
    }
    return Sample(
        id=problem.id,
        input=f"Find the hidden equation that gives {equation.output} from {', '.join(equation.inputs)}.",
        target=equation.text,
        metadata=metadata | ({"level": equation.level} if equation.level else {}),
    )
