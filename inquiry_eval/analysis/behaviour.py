"""The paper's behaviour labels for one episode. docs/scores.md defines every key."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import nan

from inquiry_eval.environment.record import Record
from inquiry_eval.evidence.experiments import label_experiments
from inquiry_eval.evidence.hypotheses import label_hypotheses
from inquiry_eval.evidence.thoughts.rules import Setting, ThoughtLabel, label_thought
from inquiry_eval.steps import Hypothesis, Observation, Thought, ToolUse, Unusable, Verdict, is_learners


@dataclass(frozen=True)
class Behaviour:
    values: dict[str, float]
    labels: list[str]
    """One for each step: its labels, joined by spaces, or none."""


def thoughts_of(record: Record) -> Iterator[tuple[int, str, Setting]]:
    """The position and text of each Thought that gets a label, with what had been seen by then."""
    equation = record.equation
    start = Setting(
        equation.inputs, equation.output, (), None, equation.descriptions, record.noise, equation.digits
    )
    seen: tuple[Observation, ...] = ()
    hypothesis = None
    for position, step in enumerate(record.steps):
        if isinstance(step, Observation):
            seen += (step,)
        elif isinstance(step, Hypothesis):
            hypothesis = step.equation
        elif isinstance(step, Thought) and step.text and not step.tag:
            yield position, step.text, replace(start, seen=seen, hypothesis=hypothesis)


def behaviour_of(record: Record, judged: Mapping[int, ThoughtLabel] | None = None) -> Behaviour:
    """`judged` replaces the rules; a Thought that is not in it has no label."""
    steps, said = record.steps, list(thoughts_of(record))
    experiments = dict(label_experiments(steps, record.equation.inputs))
    hypotheses = dict(label_hypotheses(steps, record.equation))
    thoughts = (
        judged if judged is not None else {at: label_thought(text, setting) for at, text, setting in said}
    )
    checks = [label for label in thoughts.values() if label.verification]

    values = {
        kind: share(one.kind == kind for one in experiments.values())
        for kind in ("strategic", "repeated_point", "random")
    }
    values["controlled"] = share(label.controlled for label in experiments.values())
    for kind in ("repeated_hypothesis", "numerical_modification", "term_modification"):
        values[kind] = int(kind in hypotheses.values()) if len(hypotheses) > 1 else nan
    for kind in ("quantitative", "qualitative", "statement"):
        values[kind] = share(label.kind == kind for label in thoughts.values())
    values |= {
        "cause_effect": share(label.kind in ("quantitative", "qualitative") for label in thoughts.values()),
        "verification": share(label.verification for label in thoughts.values()),
        "calculation": share(label.calculation for label in checks),
        "calculation_correct": share(
            label.correct for label in checks if label.calculation and label.correct is not None
        ),
        "experiments": len(record.observations),
        "thoughts": len(said),
        "hypotheses": sum(
            isinstance(step, Hypothesis) and bool(step.equation) and not step.tag and is_learners(step)
            for step in steps
        ),
        "verdicts": sum(isinstance(step, Verdict) for step in steps),
        "unusable_replies": sum(isinstance(step, Unusable) for step in steps),
        "tool_calls": sum(isinstance(step, ToolUse) for step in steps),
        "claims_true": share(one.claim_true for one in thoughts.values() if one.claim_true is not None),
    }
    labels: dict[int, str] = {at: " ".join(label.words) for at, label in thoughts.items()}
    labels |= {
        at: f"{one.kind} controlled" if one.controlled else one.kind for at, one in experiments.items()
    }
    labels |= hypotheses
    return Behaviour(values, [labels.get(position, "") for position in range(len(steps))])


def share(flags: Iterable[bool]) -> float:
    """Missing, not zero, where there is nothing to count."""
    counted = list(flags)
    return sum(counted) / len(counted) if counted else nan
