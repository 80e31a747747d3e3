"""The scorer of a profile. It reads the stored item and answer, so it works with `inspect score` on a log.

Inspect loads this module for every eval, so it imports the rest only when they are used.
"""

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, mean, metric, scorer
from inspect_ai.solver import TaskState

from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.scoring.scorers import limited, missing


@metric(scores="unreduced")
def by_skill() -> Metric:
    """Each skill's score, then its 95% interval, its chance level, and its easy and hard scores."""

    def figures(scores: list[SampleScore]) -> dict[str, float]:
        from inquiry_eval.profile.figures import figures_of

        found = figures_of((one.score.as_float(), one.sample_metadata or {}) for one in scores)
        named = {one.skill: one.score for one in found if one.difficulty == "all"}
        for one in found:
            whole = {"low": one.low, "high": one.high, "chance": one.chance}
            parts = whole if one.difficulty == "all" else {one.difficulty: one.score}
            named |= {f"{one.skill}_{part}": value for part, value in parts.items()}
        return named

    return figures


METRICS = [mean(), by_skill(), limited(), missing()]


@scorer(metrics=METRICS)
def skill() -> Scorer:
    """From 0 to 1: whether the answer is right or, for `explore`, its share of the best information."""
    from inquiry_eval.inspect_ext.logs import PROFILE_KEY
    from inquiry_eval.inspect_ext.servers.conclusion import concluded
    from inquiry_eval.profile.probe import ProbeRecord
    from inquiry_eval.profile.wording import answer_text

    async def score(state: TaskState, target: Target) -> Score | None:
        if PROFILE_KEY not in state.store:
            raise InquiryError(
                "The sample holds no item of a profile, which only the task's own solver puts."
            )
        record = ProbeRecord.from_json(state.store.get(PROFILE_KEY))
        if record.end is None:
            record = concluded(record)
            state.store.set(PROFILE_KEY, record.to_json())
        if record.end == "error":  # an outage is no wrong answer
            return None
        item, answer, value = record.item, record.answer, record.score
        why_none = f"There is no answer (end: {record.limit or record.end}). " if answer is None else ""
        return Score(
            value=value,
            answer=None if answer is None else answer_text(answer),
            explanation=f"{why_none}The key is {answer_text(item.key)}. {item.reason}",
            metadata={
                "skill": item.question.skill,
                "outcome": "missing" if answer is None else "correct" if value == 1 else "incorrect",
                "end": record.end,
                "limit": record.limit,
                "rejections": len(record.rejections),
                "decoding": dict(record.decoding),
            },
        )

    return score
