"""The report's sections, in their order. Each builder gives None where it has no data."""

from collections.abc import Callable, Sequence
from functools import partial

from inquiry_eval.report.results import Condition
from inquiry_eval.report.sections import accuracy, behaviour, coverage, factors, failures
from inquiry_eval.report.sections.section import Section

Builder = Callable[[Sequence[Condition]], Section | None]


def builders(baselines: Sequence[str]) -> dict[str, Builder]:
    """By the name that a section's files have."""
    return {
        "missing_episodes": coverage.missing_episodes,
        "accuracy": accuracy.overall,
        "baselines": partial(accuracy.against_baselines, chosen=baselines),
        "accuracy_by_inputs": accuracy.by_inputs,
        "accuracy_by_cycle": accuracy.by_cycle,
        "accuracy_by_schedule": factors.by_schedule,
        "accuracy_by_naming": factors.by_naming,
        "accuracy_by_set": factors.by_set,
        **{name: partial(behaviour.means, topic=topic) for name, topic in behaviour.TOPICS.items()},
        "failures": failures.outcomes,
        "candidates": failures.candidates,
        "tokens": failures.tokens,
        "runs": coverage.runs,
    }
