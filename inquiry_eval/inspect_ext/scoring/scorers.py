"""The scorers. They read the stored steps, so they work with `inspect score` on an existing log.

Inspect loads this module for every eval, so each scorer imports the analysis only when it is made.
`inspect score` passes errored episodes too, and they get no score, since an outage is no wrong answer.
"""

import math
import re
from collections import defaultdict

from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    grouped,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState

# The viewer's columns after the outcome, each with the scorer that it comes from.
OVERVIEW_KEYS = {
    "prediction": "diagnosis",
    "terms_found": "diagnosis",
    "experiments": "behaviour",
    "strategic": "behaviour",
    "cause_effect": "behaviour",
    "claims_true": "behaviour",
}


def _share_of(outcome: str) -> Metric:
    def share(scores: list[SampleScore]) -> float:
        matching = sum((one.score.metadata or {}).get("outcome") == outcome for one in scores)
        return matching / len(scores) if scores else 0.0

    return share


# A score reduced over epochs keeps only the first epoch's metadata, so these read every epoch's own.
@metric(scores="unreduced")
def unreadable() -> Metric:
    """The share of episodes whose final answer could not be read."""
    return _share_of("unreadable")


@metric(scores="unreduced")
def missing() -> Metric:
    """The share of episodes with no final answer."""
    return _share_of("missing")


# Inspect's {"*": [mean()]} copies every score once for each key, each time the display refreshes.
@metric
def means() -> Metric:
    """The mean of each key, over the samples to which it applies."""

    def by_key(scores: list[SampleScore]) -> dict[str, float]:
        known: dict[str, list[float]] = defaultdict(list)
        for one in scores:
            for key, value in one.score.as_dict().items():
                values = known[key]
                if isinstance(value, int | float) and not math.isnan(value):
                    values.append(value)
        return {key: math.fsum(values) / len(values) if values else math.nan for key, values in known.items()}

    return by_key


GRADE_METRICS = [
    accuracy(),
    stderr(),
    grouped(accuracy(), "variables", all=False, name_template="accuracy_{group_name}_inputs"),
    unreadable(),
    missing(),
]


@scorer(metrics=GRADE_METRICS)
def exact_match() -> Scorer:
    """C if the finished equation is the true one, else I."""
    from inquiry_eval.analysis.explanations import grade_explanation
    from inquiry_eval.inspect_ext.logs import episode_record
    from inquiry_eval.steps import Finish

    async def score(state: TaskState, target: Target) -> Score | None:
        record = episode_record(state)
        if record.end == "error":
            return None
        outcome = record.outcome
        return Score(
            value=CORRECT if outcome == "correct" else INCORRECT,
            answer=record.answer,
            explanation=grade_explanation(record, outcome),
            metadata={
                "outcome": outcome,
                "end": record.end,
                "closed_by": record.closed_by,
                "calls": record.calls,
                "cut_off": record.cut_off,
                "limit": record.limit,
                "decoding": dict(record.decoding),
                "answered_by": next((one.chosen_by for one in record.steps if isinstance(one, Finish)), None),
            },
        )

    return score


@scorer(metrics=[means()])
def behaviour() -> Scorer:
    """How the learner explored, hypothesised and reasoned. A `judge` model role can label the Thoughts."""
    from inquiry_eval.analysis.behaviour import behaviour_of
    from inquiry_eval.inspect_ext.logs import episode_record
    from inquiry_eval.inspect_ext.scoring.judge import ask_judge

    async def score(state: TaskState, target: Target) -> Score | None:
        record = episode_record(state)
        if record.end == "error":
            return None
        judged, labelled_by, explanation = await ask_judge(record)
        found = behaviour_of(record, judged)
        metadata = {"labels": found.labels, "labelled_by": labelled_by}
        return Score(value=found.values, explanation=explanation, metadata=metadata)

    return score


@scorer(metrics=[means()])
def diagnosis() -> Scorer:
    """Why the episode came out as it did, from the equations that still fitted after each observation."""
    from inquiry_eval.analysis.behaviour import behaviour_of
    from inquiry_eval.analysis.diagnosis import diagnose
    from inquiry_eval.analysis.explanations import timeline
    from inquiry_eval.inspect_ext.logs import episode_record

    async def score(state: TaskState, target: Target) -> Score | None:
        record = episode_record(state)
        if record.end == "error":
            return None
        found = diagnose(record)
        # A judge's labels are only to be had from the score that holds them.
        labelled = _latest(state, "behaviour")
        labels = (labelled.metadata or {}).get("labels") if labelled else None
        narrowing = found.narrowing
        return Score(
            value=found.values,
            answer=found.outcome,
            explanation=timeline(record, found, labels or behaviour_of(record).labels),
            metadata={
                "outcome": found.outcome,
                "reason": found.reason,
                "account": found.account,
                "turning_point": found.turning_point,
                "candidates": narrowing.counts if narrowing else None,
                "best_candidates": narrowing.best_counts if narrowing else None,
            },
        )

    return score


@scorer(metrics=[])
def overview() -> Scorer:
    """The viewer's columns: the outcome in words, and a few keys of the scores before this one, rounded.

    The viewer shows only the values of scores, with all their digits, and the other scores must stay exact.
    """

    async def score(state: TaskState, target: Target) -> Score | None:
        diagnosed = _latest(state, "diagnosis")
        if diagnosed is None:
            return None
        shown: dict[str, str | float | None] = {"outcome": (diagnosed.answer or "").replace("_", " ")}
        for key, name in OVERVIEW_KEYS.items():
            source = _latest(state, name)
            value = source.as_dict().get(key) if source else None
            if isinstance(value, int | float) and not math.isnan(value):
                shown[key] = round(value, 2)
        return Score(value=shown)

    return score


def all_scorers() -> list[Scorer]:
    """The scorers of every task, in the order that they need."""
    return [exact_match(), behaviour(), diagnosis(), overview()]


def _latest(state: TaskState, name: str) -> Score | None:
    """Scoring a log again may add `behaviour1` beside `behaviour`."""
    for key, found in reversed((state.scores or {}).items()):
        if re.fullmatch(rf"(?:inquiry_eval/)?{name}\d*", key):
            return found
    return None
