"""Builds what the report says: its findings, and its sections of one table and perhaps a figure each.

Start at `builders` below, which lists the sections in order, and then read `section.py`. A new section is a
function that returns a `Section`, or None where it has no data, and one line in `builders`.
`findings.py`, `glossary.py`, `examples.py` and `commands.py` write the parts of the page that are not tables.
Outside `report/`, only `coverage.summary` and `findings.gap_notes` are used.
"""

from collections.abc import Callable
from functools import partial

from inquiry_eval.report.data.results import Results
from inquiry_eval.report.sections import (
    accuracy,
    behaviour,
    costs,
    coverage,
    factors,
    failures,
    guidance,
    ladder,
    models,
)
from inquiry_eval.report.sections.section import Section
from inquiry_eval.report.stats.baselines import Pairing

Builder = Callable[[], Section | None]


def builders(results: Results, pairing: Pairing) -> dict[str, Builder]:
    """A function that builds each section, under the name that the section's files have."""
    conditions = results.conditions
    return {
        "models": partial(models.ranked, conditions),
        "profile": partial(models.profile, results.profiles),
        "guidance": partial(guidance.gains, conditions, pairing.contrasts),
        "missing_episodes": partial(coverage.missing_episodes, conditions),
        "limited_episodes": partial(coverage.limited_episodes, conditions),
        "horizons": partial(ladder.horizons, conditions),
        "horizon_ratios": partial(ladder.ratios, pairing.contrasts),
        "accuracy": partial(accuracy.overall, conditions),
        "baselines": partial(accuracy.against_baselines, pairing.contrasts),
        "own_scorers": partial(behaviour.own_scores, conditions),
        "failures": partial(failures.outcomes, conditions),
        "accuracy_by_level": partial(ladder.accuracy_by_level, conditions),
        "observations_by_level": partial(ladder.observations_by_level, conditions),
        "tokens_by_level": partial(ladder.tokens_by_level, conditions),
        "accuracy_by_inputs": partial(accuracy.by_inputs, conditions),
        "accuracy_by_cycle": partial(accuracy.by_cycle, conditions),
        "accuracy_by_schedule": partial(factors.by_schedule, conditions),
        "accuracy_by_naming": partial(factors.by_naming, conditions),
        "accuracy_by_set": partial(factors.by_set, conditions),
        **{name: partial(behaviour.means, conditions, topic) for name, topic in behaviour.TOPICS.items()},
        "candidates": partial(failures.candidates, conditions),
        "tokens": partial(costs.tokens, conditions),
        "runs": partial(coverage.runs, conditions),
    }
