"""The task `inquiry_eval/horizon`, and the scorer that gives a run's horizon.

Inspect loads this module for every eval, so it imports the rest only when they are used.
"""

import math
from collections import defaultdict
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState

from inquiry_eval.analysis.obstacles import deciding_limit
from inquiry_eval.errors import InquiryError


@metric(scores="unreduced")
def fitted_horizon() -> Metric:
    """The horizon and its 95% interval, or a bound. docs/ladder.md lists the figures.

    The first is the log's headline, by which a list of logs is ranked, so it is never a bound.
    """

    def fit(scores: list[SampleScore]) -> dict[str, float]:
        from inquiry_eval.analysis.horizon import fit_horizon

        if not scores:
            return {"horizon": math.nan}
        found = fit_horizon(_outcomes(scores))
        if found.value is None:
            figures, ends = (
                {"standing": found.standing},
                {"horizon_above": found.low, "horizon_below": found.high},
            )
        else:
            figures, ends = {"horizon": found.value}, {"horizon_low": found.low, "horizon_high": found.high}
        # An open end is left out, since a log cannot hold infinity.
        figures |= {name: end for name, end in ends.items() if 0 < end < math.inf}
        if not found.fits:
            figures["poor_fit"] = 1
        if any((one.score.metadata or {}).get("limit") for one in scores):
            figures["without_limits"] = fit_horizon(_outcomes(scores, limited_as=1)).standing
        return figures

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


def _outcomes(scores: list[SampleScore], limited_as: float = 0) -> list[tuple[int, float]]:
    """Each equation's level and the share solved. An episode that failed at a limit counts `limited_as`."""
    from inquiry_eval.analysis.horizon import by_equation

    attempts = []
    for one in scores:
        about, key = one.score.metadata or {}, (one.sample_metadata or {}).get("equation_key", one.sample_id)
        attempts.append((key, about["level"], limited_as if about.get("limit") else one.score.as_float()))
    return by_equation(attempts)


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
            raise InquiryError("A horizon needs a run on equations=ladder, ladder_functions or regimes.")
        outcome = record.outcome
        about = {"level": record.equation.level, "limit": deciding_limit(vars(record) | {"outcome": outcome})}
        return Score(value=int(outcome == "correct"), metadata=about)

    return score
