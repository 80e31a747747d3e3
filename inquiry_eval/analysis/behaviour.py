"""Sums up the labels of an episode's steps as the behaviour score. docs/scores.md defines its keys."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import nan

from inquiry_eval.environment.record import Record
from inquiry_eval.evidence.labelling import Labeller, StepLabels, is_labelled_thought
from inquiry_eval.evidence.thoughts.rules import ThoughtLabel
from inquiry_eval.steps import (
    Advice,
    Hint,
    Hypothesis,
    Observation,
    ToolUse,
    Unusable,
    Verdict,
    is_learners,
)

_MODIFICATIONS = ("repeated_hypothesis", "numerical_modification", "term_modification")


@dataclass(frozen=True)
class Behaviour:
    """An episode's behaviour score."""

    values: dict[str, float]
    labels: list[str]
    """For each step, its labels joined by spaces."""
    faults: dict[str, str]
    """What was false or confounded in a Thought, by the step's position as text, since JSON needs that."""


def labels_of(record: Record) -> list[StepLabels]:
    """Each step's labels, by the rules. Of the equation it passes on only what the learner may be told."""
    equation = record.equation
    return Labeller(
        equation.inputs,
        equation.output,
        record.noise,
        equation.digits,
        ranges=equation.ranges,
        descriptions=equation.descriptions,
    ).labels(record.steps)


def behaviour_of(record: Record, judged: Mapping[int, ThoughtLabel] | None = None) -> Behaviour:
    """The behaviour score. If `judged` is given, it holds the labels of the Thoughts, by their positions."""
    steps, labels = record.steps, labels_of(record)
    if judged is not None:
        labels = [StepLabels() if label.thought else label for label in labels]
        for position, thought in judged.items():
            labels[position] = StepLabels(thought.words, thought)

    def words_of(kind: type) -> list[tuple[str, ...]]:
        pairs = zip(steps, labels, strict=True)
        return [label.words for step, label in pairs if label.words and isinstance(step, kind)]

    experiments, hypotheses = words_of(Observation), words_of(Hypothesis)
    # The counts come first, since the viewer's header shows the first few values with all their digits.
    values = _counts(record) | {
        key: share(key in words for words in experiments)
        for key in ("strategic", "repeated_point", "random", "controlled")
    }
    if len(record.equation.inputs) == 1:
        values |= dict.fromkeys(("strategic", "random", "controlled"), nan)
    values |= {key: int((key,) in hypotheses) if len(hypotheses) > 1 else nan for key in _MODIFICATIONS}
    values |= _thought_shares([label.thought for label in labels if label.thought])
    faults = {
        str(at): one.thought.fault for at, one in enumerate(labels) if one.thought and one.thought.fault
    }
    return Behaviour(values, [" ".join(label.words) for label in labels], faults)


def _thought_shares(thoughts: list[ThoughtLabel]) -> dict[str, float]:
    kinds = ("quantitative", "qualitative", "statement")
    return {kind: share(one.kind == kind for one in thoughts) for kind in kinds} | {
        "cause_effect": share(one.kind in ("quantitative", "qualitative") for one in thoughts),
        "verification": share(one.verification for one in thoughts),
        "calculation": share(one.calculation for one in thoughts if one.verification),
        "calculation_correct": share(one.correct for one in thoughts),
        "claims_true": share(one.claim_true for one in thoughts),
        "confounded": share(one.confounded for one in thoughts),
    }


def _counts(record: Record) -> dict[str, float]:
    steps, kinds = record.steps, Counter(map(type, record.steps))
    return {
        "experiments": len(record.experiments),
        "thoughts": sum(map(is_labelled_thought, steps)),
        "hypotheses": sum(
            isinstance(step, Hypothesis) and bool(step.equation) and not step.tag and is_learners(step)
            for step in steps
        ),
        "verdicts": kinds[Verdict],
        "hints": kinds[Hint],
        "unusable_replies": kinds[Unusable],
        "tool_calls": kinds[ToolUse],
        "empty_advice": sum(isinstance(step, Advice) and not step.text.strip() for step in steps),
    }


def share(flags: Iterable[bool | None]) -> float:
    """The share of the flags that are true, leaving out None. It is NaN if there is nothing to count."""
    counted = [flag for flag in flags if flag is not None]
    return sum(counted) / len(counted) if counted else nan
