"""The task `inquiry_eval/horizon`, and the scorer that gives a run's horizon.

Inspect loads this module for every eval, so it imports the rest only when they are used.
"""

import math
from collections import defaultdict
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from inquiry_eval.errors import InquiryError


@metric(scores="unreduced")
def fitted_horizon() -> Metric:
    """`horizon` and the ends of its 95% interval, or only a bound: `horizon_above` or `horizon_below`."""

    def fit(scores: list[SampleScore]) -> dict[str, float]:
        from inquiry_eval.analysis.horizon import fit_horizon

        if not scores:
            return {"horizon": math.nan}
        found = fit_horizon(_outcomes(scores))
        if found.value is None:
            figures = {"horizon_above": found.low, "horizon_below": found.high}
        else:
            figures = {"horizon": found.value, "horizon_low": found.low, "horizon_high": found.high}
        # An open end is left out, since a log cannot hold infinity.
        closed = {name: value for name, value in figures.items() if 0 < value < math.inf}
        return closed or {"horizon": math.nan}

    return fit


@metric(scores="unreduced")
def solved_by_level() -> Metric:
    """The share solved at each level that was run: the points that the curve is fitted to."""

    def shares(scores: list[SampleScore]) -> dict[str, float]:
        levels = defaultdict(list)
        for level, solved in sorted(_outcomes(scores)):
            levels[f"level_{level}"].append(solved)
        return {name: fmean(solved) for name, solved in levels.items()}

    return shares


def _outcomes(scores: list[SampleScore]) -> list[tuple[int, float]]:
    """Each equation's level, and the share of its epochs that were solved."""
    epochs = defaultdict(list)
    for one in scores:
        epochs[one.sample_id, (one.score.metadata or {})["level"]].append(one.score.as_float())
    return [(level, fmean(solved)) for (_, level), solved in epochs.items()]


HORIZON_METRICS = [fitted_horizon(), solved_by_level()]


@scorer(metrics=HORIZON_METRICS)
def solved_level() -> Scorer:
    """1 if an equation of a ladder was solved, else 0. Its first metric is the horizon."""
    from inquiry_eval.inspect_ext.logs import episode_record

    async def score(state: TaskState, target: Target) -> Score | None:
        record = episode_record(state)
        if record.end == "error":  # an outage is no wrong answer
            return None
        if record.equation.level is None:
            raise InquiryError("A horizon needs a run on equations=ladder or ladder_functions.")
        return Score(value=int(record.outcome == "correct"), metadata={"level": record.equation.level})

    return score
