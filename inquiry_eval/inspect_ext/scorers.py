"""The three scorers. Each reads the stored steps, so each works with `inspect score` on an existing log."""

import math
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


def _share_of(outcome: str) -> Metric:
    def share(scores: list[SampleScore]) -> float:
        return sum((one.score.metadata or {}).get("outcome") == outcome for one in scores) / max(
            len(scores), 1
        )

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
                known[key] += [value] if isinstance(value, int | float) and not math.isnan(value) else []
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

    async def score(state: TaskState, target: Target) -> Score:
        record = episode_record(state)
        outcome = record.outcome
        return Score(
            value=CORRECT if outcome == "correct" else INCORRECT,
            answer=record.answer,
            explanation=grade_explanation(record),
            metadata={
                "outcome": outcome,
                "end": record.end,
                "closed_by": record.closed_by,
                "calls": record.calls,
                "cut_off": record.cut_off,
            },
        )

    return score


@scorer(metrics=[means()])
def behaviour() -> Scorer:
    """How the learner explored, hypothesised and reasoned. A `judge` model role can label the Thoughts."""
    from inquiry_eval.analysis.behaviour import behaviour_of
    from inquiry_eval.inspect_ext.judge import ask_judge
    from inquiry_eval.inspect_ext.logs import episode_record

    async def score(state: TaskState, target: Target) -> Score:
        record = episode_record(state)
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

    async def score(state: TaskState, target: Target) -> Score:
        record = episode_record(state)
        found = diagnose(record)
        labelled = (state.scores or {}).get("behaviour")
        labels = (labelled and (labelled.metadata or {}).get("labels")) or behaviour_of(record).labels
        narrowing = found.narrowing
        return Score(
            value=found.values,
            answer=found.outcome,
            explanation=timeline(record, found, labels),
            metadata={
                "outcome": found.outcome,
                "reason": found.reason,
                "turning_point": found.turning_point,
                "candidates": narrowing and narrowing.counts,
                "best_candidates": narrowing and narrowing.best_counts,
            },
        )

    return score
