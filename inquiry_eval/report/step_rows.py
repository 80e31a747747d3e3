"""One row for each step of an episode."""

from math import nan

from inspect_ai.log import EvalSample

from inquiry_eval.chat.wording import written
from inquiry_eval.equations.numbers import show_observed
from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.report.episodes import Row, metadata_of
from inquiry_eval.steps import (
    Calculate,
    Finish,
    Hypothesis,
    Note,
    Observation,
    Set,
    Step,
    Thought,
    Unusable,
    Verdict,
)

COLUMNS = (
    "position",
    "kind",
    "text",
    "label",
    "tag",
    "chosen_by",
    "observations",
    "candidates",
    "went_wrong",
)


def step_rows(sample: EvalSample) -> list[Row]:
    if STORE_KEY not in sample.store:
        return []
    record, diagnosed = episode_record(sample), metadata_of(sample, "diagnosis")
    labels, candidates = metadata_of(sample, "behaviour").get("labels"), diagnosed.get("candidates")
    rows, observed = [], 0
    for position, step in enumerate(record.steps):
        observed += isinstance(step, Observation)
        rows.append(
            {
                "position": position,
                "kind": type(step).__name__.lower(),
                "text": _text(step, record.equation.output),
                "label": (labels and labels[position]) or None,
                "tag": getattr(step, "tag", None),
                "chosen_by": getattr(step, "chosen_by", None),
                "observations": observed,
                "candidates": candidates[observed] if candidates else nan,
                "went_wrong": position == diagnosed.get("turning_point"),
            }
        )
    return rows


def _text(step: Step, output: str) -> str:
    match step:
        case Set():
            return written(step).partition(": ")[2]
        case Observation(values, result):
            return show_observed(values, output, result)
        case Verdict(correct, basis, unreadable):
            words = ("wrong", "right") if basis == "truth" else ("does not fit", "fits")
            return "unreadable" if unreadable else words[correct]
        case Thought(text) | Note(text) | Hypothesis(text) | Finish(text) | Calculate(text) | Unusable(text):
            return text
