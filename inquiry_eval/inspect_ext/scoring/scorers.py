"""The scorers. They read the stored steps, so they work with `inspect score` on an existing log.

Inspect loads this module for every eval, so each scorer imports the analysis only when it is made.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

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

from inquiry_eval.analysis.obstacles import deciding_limit

if TYPE_CHECKING:
    from inquiry_eval.analysis.diagnosis import Diagnosis
    from inquiry_eval.environment.record import Record

# The keys that the viewer shows first, each with the scorer that it comes from.
OVERVIEW_KEYS = {
    "experiments": "behaviour",
    "terms_found": "diagnosis",
    "prediction": "diagnosis",
    "strategic": "behaviour",
    "cause_effect": "behaviour",
    "claims_true": "behaviour",
    "confounded": "behaviour",
}


def _share_where(holds: Callable[[dict[str, Any]], object]) -> Metric:
    """A metric: the share of episodes for which `holds` is true of the score's metadata."""

    def share(scores: list[SampleScore]) -> float:
        return sum(bool(holds(one.score.metadata or {})) for one in scores) / len(scores) if scores else 0.0

    return share


# These metrics read every epoch's own score. A reducer keeps only the first epoch's metadata, and one such
# as pass_at_2 turns every count and share into 0 or 1.
@metric(scores="unreduced")
def unreadable() -> Metric:
    """The share of episodes whose final answer could not be read."""
    return _share_where(lambda graded: graded.get("outcome") == "unreadable")


@metric(scores="unreduced")
def missing() -> Metric:
    """The share of episodes with no final answer."""
    return _share_where(lambda graded: graded.get("outcome") == "missing")


@metric(scores="unreduced")
def limited() -> Metric:
    """The share of episodes that count as wrong after a limit cut them short."""
    return _share_where(deciding_limit)


@metric(scores="unreduced")
def means() -> Metric:
    """The mean of each key, over the equations to which it applies. An equation's epochs are averaged first.

    Inspect's own `{"*": [mean()]}` copies every score once for each key, each time the display refreshes.
    """

    def by_key(scores: list[SampleScore]) -> dict[str, float]:
        epochs = defaultdict(list)
        for one in scores:
            epochs[one.sample_id].append(one.score.as_dict())
        return _mean_of_each_key(
            [own[0] if len(own) == 1 else _mean_of_each_key(own) for own in epochs.values()]
        )

    return by_key


def _mean_of_each_key(rows: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    found = {}
    for key in {key: None for row in rows for key in row}:
        known = [value for row in rows if (value := row.get(key)) is not None and not math.isnan(value)]
        found[key] = math.fsum(known) / len(known) if known else math.nan
    return found


GRADE_METRICS = [
    accuracy(),
    stderr(),
    grouped(accuracy(), "variables", all=False, name_template="accuracy_{group_name}_inputs"),
    limited(),
    unreadable(),
    missing(),
]


@scorer(metrics=GRADE_METRICS)
def exact_match() -> Scorer:
    """C if the finished equation is the true one, else I."""
    from inquiry_eval.analysis.explanations import grade_explanation
    from inquiry_eval.steps import Finish

    async def score(state: TaskState, target: Target) -> Score | None:
        episode = _episode_to_score(state)
        if episode is None:
            return None
        record = episode.record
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
    from inquiry_eval.inspect_ext.scoring.judge import ask_judge

    async def score(state: TaskState, target: Target) -> Score | None:
        episode = _episode_to_score(state)
        if episode is None:
            return None
        record = episode.record
        judged, labelled_by, explanation = await ask_judge(record)
        found = behaviour_of(record, judged)
        metadata = {"labels": found.labels, "faults": found.faults, "labelled_by": labelled_by}
        return Score(value=found.values, explanation=explanation, metadata=metadata)

    return score


@scorer(metrics=[means()])
def diagnosis() -> Scorer:
    """Why the episode came out as it did, from the equations that still fitted after each observation."""
    from inquiry_eval.analysis.behaviour import behaviour_of
    from inquiry_eval.analysis.explanations import timeline
    from inquiry_eval.inspect_ext.logs import latest_score

    async def score(state: TaskState, target: Target) -> Score | None:
        episode = _episode_to_score(state)
        if episode is None:
            return None
        record, found = episode.record, episode.diagnosis
        # The behaviour score holds the labels, which may be a judge's.
        labelled = latest_score(state, "behaviour")
        about = labelled.metadata if labelled and labelled.metadata else vars(behaviour_of(record))
        narrowing = found.narrowing
        return Score(
            value=found.values,
            answer=found.outcome,
            explanation=timeline(record, found, about["labels"], about.get("faults", {})),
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
    """The diagnosis's outcome in words. The viewer's table and an episode's header show only values."""

    async def score(state: TaskState, target: Target) -> Score | None:
        episode = _episode_to_score(state)
        return Score(value={"outcome": episode.diagnosis.outcome.replace("_", " ")}) if episode else None

    return score


def all_scorers() -> list[Scorer]:
    """The scorers of every task. The viewer shows their values in this order, so the outcome comes early."""
    return [exact_match(), overview(), behaviour(), diagnosis()]


@dataclass
class _Episode:
    """What the scorers of one sample share, so that each part is worked out once."""

    stored: object
    record: "Record"

    @cached_property
    def diagnosis(self) -> "Diagnosis":
        from inquiry_eval.analysis.diagnosis import diagnose

        return diagnose(self.record)


# Inspect scores each sample in a context of its own.
_SHARED: ContextVar[_Episode | None] = ContextVar("inquiry_scored_episode", default=None)


def _episode_to_score(state: TaskState) -> _Episode | None:
    """The sample's episode, or None if an error ended it, since an outage is no wrong answer."""
    from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record

    episode = _SHARED.get()
    if episode is None or episode.stored is not state.store.get(STORE_KEY):
        record = episode_record(state)  # this may store the episode anew, with its end
        _SHARED.set(episode := _Episode(state.store.get(STORE_KEY), record))
    return None if episode.record.end == "error" else episode
