"""One row for each step of an episode."""

import json
from math import nan

from inspect_ai.log import EvalSample

from inquiry_eval.equations.syntax.numbers import show_exactly, show_observed
from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.report.data.episodes import Row, metadata_of
from inquiry_eval.steps import (
    Advice,
    Calculate,
    Finish,
    Hint,
    Hypothesis,
    Note,
    Observation,
    Polled,
    Set,
    Step,
    Thought,
    ToolUse,
    Unusable,
    Verdict,
)

COLUMNS = (
    "position",
    "kind",
    "text",
    "detail",
    "label",
    "tag",
    "chosen_by",
    "observations",
    "candidates",
    "went_wrong",
    "in_debrief",
)


def step_rows(sample: EvalSample) -> list[Row]:
    if STORE_KEY not in sample.store:
        return []
    record, diagnosed = episode_record(sample), metadata_of(sample, "diagnosis")
    labels = metadata_of(sample, "behaviour").get("labels") or []
    candidates = diagnosed.get("candidates")
    rows, observed = [], 0
    for position, step in enumerate((*record.steps, *record.debrief)):
        observed += isinstance(step, Observation)
        rows.append(
            {
                "position": position,
                "kind": type(step).__name__.lower(),
                "text": _text(step, record.equation.output),
                "detail": _detail(step) or None,
                "label": (labels[position] or None) if position < len(labels) else None,
                "tag": getattr(step, "tag", None),
                "chosen_by": getattr(step, "chosen_by", None),
                "observations": observed,
                "candidates": candidates[observed] if candidates else nan,
                "went_wrong": position == diagnosed.get("turning_point"),
                "in_debrief": position >= len(record.steps),
            }
        )
    return rows


def _text(step: Step, output: str) -> str:
    match step:
        case Set(values):
            return f"set({', '.join(f'{name}={show_exactly(value)}' for name, value in values.items())})"
        case ToolUse(name, arguments):
            shown = (one if isinstance(one, str) else json.dumps(one) for one in arguments.values())
            return f"{name}({', '.join(shown)})"
        case Advice(role, _, text):
            return f"{role}: {text}"
        case Polled(answers):
            return "\n".join(answers)
        case Observation(values, result):
            return show_observed(values, output, result)
        case Verdict(correct, basis, unreadable):
            words = ("wrong", "right") if basis == "truth" else ("does not fit", "fits")
            return "unreadable" if unreadable else words[correct]
        case Thought(text) | Note(text) | Hint(text):
            return text
        case Hypothesis(text) | Finish(text) | Calculate(text) | Unusable(text):
            return text


def _detail(step: Step) -> str:
    match step:
        case Unusable(reply=detail) | ToolUse(result=detail) | Advice(prompt=detail):
            return detail
    return ""
