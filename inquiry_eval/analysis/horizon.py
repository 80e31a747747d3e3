"""The horizon: the level that a learner solves half of the time.

The chance of solving is logistic in log2(level). A few dozen episodes say little of the slope, and often
split cleanly into solved and not, where the usual fit diverges. So the likelihood is averaged over a wide
prior on the slope, and the interval holds every horizon that a likelihood-ratio test does not reject.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inquiry_eval.errors import InquiryError

Floats = NDArray[np.float64]
LevelResult = tuple[int, float]
"""An equation's level, and whether it was solved: 0, 1 or, over several epochs, a share."""

_STEP = 1 / 32
LOG_HORIZONS = np.arange(-3, 9 + _STEP, _STEP)
"""The horizons that are tried, as log2: 1/8 to 512, about 2% apart."""

# A slope is the fall in log odds when the level doubles. The prior is log-normal about 1.
_LOG_SLOPES = np.linspace(-2, 4, 13)
_SLOPES = 2**_LOG_SLOPES
_PRIOR = np.exp(-((_LOG_SLOPES / 1.6) ** 2) / 2)

# Chi-squared gives 1.92, which covers about 94% when a run stops as soon as its interval is narrow.
_TWO_SIDED = 2.1
_ONE_SIDED = -math.log(0.05)


@dataclass(frozen=True)
class Estimate:
    """A positive number with its 95% interval. An open end is 0 or infinite, and then `value` may be None."""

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
    """Make one with `fit_horizon`."""

    slope: float
    equations: int
    support: Floats = field(repr=False, compare=False)
    """The log likelihood of each of `LOG_HORIZONS`, less that of the best."""

    def curve(self, levels: ArrayLike) -> Floats | None:
        """The fitted share solved at each level, or None if the horizon is only a bound."""
        if self.value is None:
            return None
        return np.asarray(1 / (1 + (np.asarray(levels) / self.value) ** (self.slope / math.log(2))))


def fit_horizon(outcomes: Iterable[LevelResult]) -> Horizon:
    """The horizon with its interval; only a bound if everything or nothing was solved.

    Args:
        outcomes: One for each equation. Epochs are not independent, so give their mean as one outcome.
    """
    tried, solved = Counter[int](), dict[int, float]()
    for level, share in outcomes:
        tried[level] += 1
        solved[level] = solved.get(level, 0) + share
    if not tried:
        raise InquiryError("A horizon needs at least one scored episode from a ladder.")
    logs = np.zeros((len(LOG_HORIZONS), len(_SLOPES)))
    for level in sorted(tried):
        if_solved, if_not = _log_chances(level)
        logs += solved[level] * if_solved + (tried[level] - solved[level]) * if_not
    peaks = logs.max(axis=1)
    weights = np.exp(logs - peaks[:, None]) * _PRIOR
    support = peaks + np.log(weights.sum(axis=1))
    support -= support.max()
    slope = 2 ** np.average(_LOG_SLOPES, weights=weights[support.argmax()])

    found = _estimate(LOG_HORIZONS, support, _TWO_SIDED)
    if sum(solved.values()) in (0, tried.total()):
        # The bound is the horizon at which such a clean sweep would happen one time in twenty.
        bound = _estimate(LOG_HORIZONS, support, _ONE_SIDED)
        found = Estimate(None, bound.low, bound.high)
    return Horizon(found.value, found.low, found.high, float(slope), tried.total(), support)


def horizon_ratio(first: Horizon, second: Horizon) -> Estimate:
    """`first` divided by `second`. They count as independent, which is cautious for shared equations."""
    both = first.support[None, :] + second.support[:, None]
    shifts = range(1 - len(both), len(both))
    support = np.array([both.diagonal(shift).max() for shift in shifts])
    is_bound = first.value is None or second.value is None
    found = _estimate(np.array(shifts) * _STEP, support, _ONE_SIDED if is_bound else _TWO_SIDED)
    return Estimate(
        None if is_bound else found.value,
        0 if first.low == 0 or math.isinf(second.high) else found.low,
        math.inf if math.isinf(first.high) or second.low == 0 else found.high,
    )


def _estimate(log_values: Floats, support: Floats, drop: float) -> Estimate:
    last = len(support) - 1
    best, kept = support.argmax(), np.flatnonzero(support >= -drop)
    return Estimate(
        None if best in (0, last) else float(2 ** log_values[best]),
        0 if kept[0] == 0 else float(2 ** (log_values[kept[0]] - _STEP / 2)),
        math.inf if kept[-1] == last else float(2 ** (log_values[kept[-1]] + _STEP / 2)),
    )


@cache
def _log_chances(level: int) -> tuple[Floats, Floats]:
    """Of solving an equation of this level, and of failing it, for each horizon and slope."""
    log_odds = np.outer(LOG_HORIZONS - math.log2(level), _SLOPES)
    return -np.logaddexp(0, -log_odds), -np.logaddexp(0, log_odds)
