"""Fits the horizon: the level that a learner solves half of the time.

The chance of solving is logistic in log2(level), and a learner may also slip on a share of the equations at
every level. A few dozen episodes say little of the slope or of the slips, and often split cleanly into solved
and not, where the usual fit diverges. So the likelihood is averaged over both, and the interval holds every
horizon that a likelihood-ratio test does not reject. The likeliest horizon can fall when one more equation is
solved, because the slope changes too, so the estimate itself comes from `_monotone_estimate`.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inquiry_eval.errors import InquiryError

Floats = NDArray[np.float64]
LevelResult = tuple[int, float]
"""An equation's level, and whether it was solved: 0, 1 or, over several attempts, a share."""

_STEP = 1 / 32
LOG_HORIZONS = np.arange(-3, 9 + _STEP, _STEP)
"""The horizons that are tried, as log2: 1/8 to 512, about 2% apart."""

# A curve's shape is a slope (the fall in log odds when the level doubles) and a rate of slips.
_LOG_SLOPES, _SLIPS = (
    grid.ravel() for grid in np.meshgrid(np.linspace(-2, 4, 13), np.linspace(0, 0.3, 4), indexing="ij")
)
# The prior is log-normal about 1 for the slope, and even over the rates of slips.
_PRIOR = np.exp(-((_LOG_SLOPES / 1.6) ** 2) / 2)

# How far the log likelihood may fall below its peak. For an interval, chi-squared gives 1.92, which covers
# too little when a run stops as soon as its interval is narrow. At a bound, a clean sweep would happen one
# time in twenty.
_CHI_SQUARED_DROP, _INTERVAL_DROP, _BOUND_DROP = 1.92, 2.4, -math.log(0.05)
_MISFIT_DROP = 4.5  # three standard deviations
# The estimate's working curve, and the doublings over which one equation's weight falls off. They were
# chosen on simulations of slopes from 1 to 4, with and without slips.
_USUAL_SLOPE, _USUAL_SLIPS, _REACH = 2.0, 0.1, 6.0


class LevelCount(NamedTuple):
    level: int
    solved: float
    equations: int

    def __str__(self) -> str:
        return f"{round(self.solved, 2):g} of {self.equations} at level {self.level}"


@dataclass(frozen=True)
class Estimate:
    """A positive number with its 95% interval, or a 95% bound.

    An open end is 0 or infinite. For a bound, `value` is None.
    """

    value: float | None
    low: float
    high: float

    def __str__(self) -> str:
        if self.value is not None:
            high = "no limit" if math.isinf(self.high) else f"{self.high:.3g}"
            return f"{self.value:.3g} ({self.low:.3g} to {high})"
        if self.low > 0:
            return f"above {self.low:.3g}"
        return "unknown" if math.isinf(self.high) else f"below {self.high:.3g}"


@dataclass(frozen=True)
class Horizon(Estimate):
    """The result of `fit_horizon`. It has a `value` only if the horizon lies among the levels tried."""

    counts: tuple[LevelCount, ...]
    """From the lowest level up."""
    best: float
    """The estimate. Where `value` is None it is an extrapolation, and is not to be shown."""
    support: Floats = field(repr=False, compare=False)
    """The log likelihood of each of `LOG_HORIZONS`, less that of the likeliest."""
    shapes: Floats = field(repr=False, compare=False)
    """The weight of each shape of curve at the likeliest horizon."""

    @property
    def equations(self) -> int:
        return sum(one.equations for one in self.counts)

    @property
    def slope(self) -> float:
        return float(2 ** (self.shapes @ _LOG_SLOPES))

    @property
    def standing(self) -> float:
        """A number by which to rank any runs, also those whose horizon is only a bound.

        It is the horizon, if that is placed. If it lies above the levels tried it is the highest of them,
        and if below it is the share solved at the lowest. One more solved equation never lowers it.
        """
        lowest, highest = self.counts[0], self.counts[-1]
        if self.value is not None:
            return self.value
        return lowest.solved / lowest.equations if self._is_below else highest.level

    @property
    def edge(self) -> LevelCount | None:
        """The count that an open end rests on: that of the lowest level tried, or of the highest."""
        if self.value is None:
            return self.counts[0 if self._is_below else -1]
        return self.counts[0] if self.low == 0 else self.counts[-1] if math.isinf(self.high) else None

    @property
    def fits(self) -> bool:
        """False if, within some doubling of the level, the share solved is far from the curve."""
        levels, solved, tried = np.array(self.counts).T
        band = np.unique(np.floor(np.log2(levels)), return_inverse=True)[1]
        chances = self._chances(levels)
        drop = np.zeros(band.max() + 1)
        for seen, due in ((solved, tried * chances), (tried - solved, tried * (1 - chances))):
            seen, due = np.bincount(band, seen), np.bincount(band, due)
            drop += seen * np.log(np.maximum(seen, 1e-9) / np.maximum(due, 1e-9))
        return self.value is None or bool(drop.max() < _MISFIT_DROP)

    def curve(self, levels: ArrayLike) -> Floats | None:
        """The fitted share solved at each level, or None if the horizon is only a bound."""
        return None if self.value is None else self._chances(levels)

    def __str__(self) -> str:
        remarks = [*([str(self.edge)] if self.edge else []), *([] if self.fits else ["a poor fit"])]
        return "; ".join([super().__str__(), *remarks])

    @property
    def _is_below(self) -> bool:
        return _side(self.best, self.counts) < 0

    def _chances(self, levels: ArrayLike) -> Floats:
        return np.asarray(_chances(np.log2(self.best / np.asarray(levels)))[0] @ self.shapes)


def fit_horizon(outcomes: Iterable[LevelResult], margin: float = 0.0) -> Horizon:
    """The horizon with its interval, or only a bound if it lies beyond the levels tried.

    Args:
        outcomes: One for each distinct equation, as `by_equation` gives them.
        margin: A further 95% margin of the share solved, from what moves all equations together, such as
            the choice of a cohort's people.
    """
    shares = defaultdict(list)
    for level, share in outcomes:
        shares[level].append(share)
    if not shares:
        raise InquiryError("A horizon needs at least one scored episode from a ladder.")
    counts = tuple(LevelCount(level, math.fsum(own), len(own)) for level, own in sorted(shares.items()))
    logs = np.zeros((len(LOG_HORIZONS), len(_PRIOR)))
    for level, solved, tried in counts:
        if_solved, if_not = _log_chances(level)
        logs += solved * if_solved + (tried - solved) * if_not
    peaks = logs.max(axis=1)
    weights = np.exp(logs - peaks[:, None]) * _PRIOR
    support = peaks + np.log(weights.sum(axis=1))
    support -= support.max()
    peak = support.argmax()
    best = _monotone_estimate(counts)
    shapes = weights[peak] / weights[peak].sum()
    if margin:
        support = _blurred(support, margin / _gain_from_a_doubling(best, shapes, counts))

    side = _side(best, counts)
    low, high = _ends(LOG_HORIZONS, support, _BOUND_DROP if side else _INTERVAL_DROP)
    # A bound claims nothing about levels that were not tried, and no level lies below 1.
    if side < 0:
        low, high = 0, max(high, counts[0].level)
    elif side > 0:
        low, high = min(low, counts[-1].level), math.inf
    else:
        low, high = min(low, best), max(high, best)
    return Horizon(None if side else best, low if low >= 1 else 0, high, counts, best, support, shapes)


def by_equation(attempts: Iterable[tuple[Hashable, int, float]]) -> list[LevelResult]:
    """Averages the attempts at each equation, since epochs and repeats are not independent.

    Args:
        attempts: For each episode, its `equation_key`, its level and whether it was solved.
    """
    results = defaultdict(list)
    for key, level, solved in attempts:
        results[key, level].append(solved)
    return [(level, fmean(own)) for (_, level), own in results.items()]


def horizon_ratio(first: Horizon, second: Horizon) -> Estimate:
    """`first` divided by `second`. They count as independent, which is cautious for shared equations."""
    both = _bounded_support(first)[None, :] + _bounded_support(second)[:, None]
    shifts = range(1 - len(both), len(both))
    support = np.array([both.diagonal(shift).max() for shift in shifts])
    is_placed = first.value is not None and second.value is not None
    low, high = _ends(np.array(shifts) * _STEP, support, _INTERVAL_DROP if is_placed else _BOUND_DROP)
    if ratio := first.best / second.best if is_placed else None:
        low, high = min(low, ratio), max(high, ratio)
    return Estimate(
        ratio,
        0 if first.low == 0 or math.isinf(second.high) else low,
        math.inf if math.isinf(first.high) or second.low == 0 else high,
    )


def equal_horizons_p(first: Horizon, second: Horizon) -> float:
    """The p-value of a ratio of 1, by the test whose interval `horizon_ratio` gives."""
    drop = -float((_bounded_support(first) + _bounded_support(second)).max())
    if first.value is None or second.value is None:
        return math.exp(-drop)
    return math.erfc(math.sqrt(drop * _CHI_SQUARED_DROP / _INTERVAL_DROP))


def _monotone_estimate(counts: tuple[LevelCount, ...]) -> float:
    """The horizon at which the equations nearby are solved as often as a usual curve expects.

    Each equation has a weight that is never negative and does not depend on any outcome. So solving one more
    adds to the surplus at every horizon, and can only raise the peak of its running total.
    """
    levels, solved, tried = np.array(counts).T
    below = LOG_HORIZONS[:, None] - np.log2(levels)
    odds_against = np.exp(-_USUAL_SLOPE * below) * (1 - 2 * _USUAL_SLIPS)
    chances = (1 - _USUAL_SLIPS) / (1 + odds_against)
    # The curve matters less as the reach shrinks with more data. A failure far below is likely to be a slip.
    reach = _REACH / np.cbrt(tried.sum())
    weights = np.exp(-((below / reach) ** 2) / 2) * odds_against / (odds_against + _USUAL_SLIPS)
    # The tilt balances the easier levels against the harder, so that an error in the slope cancels.
    leaning = weights * (chances - 0.5)
    tilt = (leaning @ tried) / ((leaning * below) @ tried + 1)
    surplus = (weights * np.maximum(0, 1 - tilt[:, None] * below) * (solved - tried * chances)).sum(axis=1)
    return float(2 ** LOG_HORIZONS[(np.cumsum(surplus) - surplus / 2).argmax()])


def _gain_from_a_doubling(best: float, shapes: Floats, counts: tuple[LevelCount, ...]) -> float:
    """How much the share solved of these equations grows as the horizon doubles, around the best."""
    levels, _, tried = np.array(counts).T
    higher, lower = (_chances(np.log2(best / levels) + shift)[0] @ shapes for shift in (0.5, -0.5))
    return max(1e-6, float(np.average(higher - lower, weights=tried)))


def _blurred(support: Floats, doublings: float) -> Floats:
    """The support if the horizon may also be off by a normal error, with a 95% margin of `doublings`."""
    shifts = np.subtract.outer(LOG_HORIZONS, LOG_HORIZONS) / doublings
    return np.asarray((support - _INTERVAL_DROP * shifts**2).max(axis=1))


def _bounded_support(horizon: Horizon) -> Floats:
    """The support with no extrapolation: a horizon beyond the levels tried may lie anywhere there."""
    if horizon.value is not None:
        return horizon.support
    side = _side(horizon.best, horizon.counts)
    edge = math.log2(horizon.counts[0 if side < 0 else -1].level)
    return np.where(side * (LOG_HORIZONS - edge) >= 0, 0, horizon.support)


def _side(best: float, counts: tuple[LevelCount, ...]) -> int:
    """-1 if the horizon lies below the levels tried, 1 if above, and 0 if among them."""
    if best < counts[0].level or not any(one.solved for one in counts):
        return -1
    return int(best > counts[-1].level or all(one.solved == one.equations for one in counts))


def _ends(log_values: Floats, support: Floats, drop: float) -> tuple[float, float]:
    first, last = np.flatnonzero(support >= -drop)[[0, -1]]
    return (
        0 if first == 0 else float(2 ** (log_values[first] - _STEP / 2)),
        math.inf if last == len(support) - 1 else float(2 ** (log_values[last] + _STEP / 2)),
    )


def _chances(doublings_below: Floats) -> tuple[Floats, Floats]:
    """The chances of solving and of failing, for each distance below the horizon and each shape."""
    # The last factor shifts each curve so that, slips included, half are solved at the horizon.
    odds_against = np.exp(-np.outer(doublings_below, 2**_LOG_SLOPES)) * (1 - 2 * _SLIPS)
    return (1 - _SLIPS) / (1 + odds_against), (_SLIPS + odds_against) / (1 + odds_against)


@cache
def _log_chances(level: int) -> Floats:
    return np.asarray(np.log(_chances(LOG_HORIZONS - math.log2(level))))
