"""Steps as the lines that a learner reads. The labels are fixed, and a prompt file rewords the rest."""

import json
from collections.abc import Callable
from typing import Any

from inquiry_eval.equations.syntax.numbers import show_exactly, show_observed
from inquiry_eval.steps import (
    Advice,
    Calculate,
    Finish,
    Hint,
    Hypothesis,
    LearnerStep,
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

Prompt = Callable[..., str]


def line_of(step: Step, output: str, prompt: Prompt) -> str:
    """A step as the learner reads it. The text is empty for a step that it is not shown."""
    match step:
        case Observation(values, result):
            return "Observation: " + show_observed(values, output, result)
        case Verdict():
            return f"Verdict: {'yes' if step.correct else 'no'}, {_explained(step, prompt)}"
        case Note(text) | Hint(text, in_request=False):
            return text
        case ToolUse():
            return f"{written(step)}\n{result_of(step)}"
        case Hint() | Unusable() | Advice() | Polled():
            return ""
    return written(step)


def written(step: LearnerStep) -> str:
    """A step as the learner would write it. One that was left blank has no text."""
    match step:
        case Set(values, chosen_by):
            listed = ", ".join(f"{name}={show_exactly(value)}" for name, value in values.items())
            return f"{'Action' if chosen_by == 'learner' else 'Experiment'}: set({listed})"
        case Thought(text, _, chosen_by):
            label = "Thought" if chosen_by == "learner" else "Worked for you"
            return f"{label}: {text}" if text else ""
        case Hypothesis(equation, _, chosen_by):
            label = "Hypothesis" if chosen_by == "learner" else "Submitted for you"
            return f"{label}: {equation}" if equation else ""
        case Finish(equation):
            return f"Action: finish({equation})"
        case Calculate(expression):
            return f"Action: calculate({expression})"
        case ToolUse(name, arguments):
            return f"Action: {name}{_arguments(name, dict(arguments))}"


def result_of(step: ToolUse) -> str:
    return f"Result of {step.name}:\n{step.result}"


def _arguments(name: str, arguments: dict[str, Any]) -> str:
    if name == "python" and "code" in arguments:
        return f"\n```python\n{arguments['code']}\n```"
    return f"({json.dumps(arguments, ensure_ascii=False)})"


def _explained(verdict: Verdict, prompt: Prompt) -> str:
    if verdict.unreadable:
        return prompt("verdict_unreadable", problem=verdict.unreadable)
    if verdict.basis == "data":
        return prompt("verdict_fits" if verdict.correct else "verdict_misfits")
    return prompt("verdict_true" if verdict.correct else "verdict_false")
