"""Chooses the levels of an adaptive run from its outcomes so far, and from nothing else."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from inquiry_eval.analysis.horizon import LOG_HORIZONS, Floats, Horizon, fit_horizon

_FIRST_TOP = 8
_ASIDE = 0.8  # in log odds: levels where about three in ten, or seven in ten, are solved
_FEWEST_FOR_A_BOUND = 16
_FEWEST_FOR_PRECISION = 48  # a narrow interval from fewer is mostly luck


class Staircase(BaseModel, frozen=True, extra="forbid"):
    """The rule of an adaptive run.

    Args:
        precision: It stops when the interval reaches this share either side, on a log scale: 0.25 is a
            factor of 1.25.
        max_episodes: It stops after this many equations in any case.
        batch: How many equations run between choices.
        top_level: The highest level that it may choose.
    """

    precision: float = Field(default=0.25, ge=0, le=1)
    max_episodes: int = Field(default=120, ge=1, le=2000)
    batch: int = Field(default=8, ge=1, le=2000)
    top_level: int = Field(default=64, ge=1, le=64)

    def next_levels(self, played: Sequence[tuple[int, float | None]], level_one_size: int) -> list[int]:
        """The levels of the next batch, or none if the run is over.

        Args:
            played: Each equation's level, and the share of it that was solved or None if it has no score.
            level_one_size: How many equations level 1 has. Level 2 stands in once all have been played.
        """
        count = min(self.batch, self.max_episodes - len(played))
        if count <= 0:
            return []
        left_at_one = level_one_size - sum(level == 1 for level, _ in played)
        if outcomes := [(level, share) for level, share in played if share is not None]:
            horizon = fit_horizon(outcomes)
            if self._is_settled(horizon, lowest_open=1 if left_at_one else 2):
                return []
            wanted = _around(horizon, count, len(played))
            # High levels cost the most, so the run climbs no faster than doubling.
            ceiling = min(self.top_level, 2 * horizon.counts[-1].level)
        else:
            wanted, ceiling = np.geomspace(1, min(_FIRST_TOP, self.top_level), count), self.top_level
        levels = sorted(min(ceiling, max(1, round(level))) for level in wanted.tolist())
        levels[left_at_one:] = [max(2, level) for level in levels[left_at_one:]]
        return [level for level in levels if level <= self.top_level]

    def _is_settled(self, horizon: Horizon, lowest_open: int) -> bool:
        if horizon.high <= lowest_open or horizon.low >= self.top_level:
            return horizon.equations >= _FEWEST_FOR_A_BOUND
        is_narrow = horizon.high <= horizon.low * (1 + self.precision) ** 2
        return is_narrow and horizon.equations >= _FEWEST_FOR_PRECISION


def _around(horizon: Horizon, count: int, played: int) -> Floats:
    """Levels near each horizon in proportion to its likelihood, to either side in turn to show the slope."""
    shares = np.cumsum(np.exp(horizon.support))
    likely = LOG_HORIZONS[np.searchsorted(shares / shares[-1], (np.arange(count) + 0.5) / count)]
    sides = (-1) ** np.arange(played, played + count)
    return np.asarray(2 ** (likely + sides * _ASIDE / horizon.slope))
