"""How much an experiment is expected to tell, if some layouts are equally likely."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.regimes.boxes import AXES, GRID, Layout, Spot
from inquiry_eval.regimes.laws import values_of

Floats = NDArray[np.float64]
Wholes = NDArray[np.int64]

_STARTS = 64


class Forecast:
    """What some layouts predict. A point's information is the entropy of its output, in bits.

    Args:
        laws: Each regime's law.
        layouts: Every layout that fits, which makes the figures exact, or a sample of them.
    """

    def __init__(self, laws: Sequence[int], layouts: Sequence[Layout]) -> None:
        self._laws = laws
        boxes = np.array(layouts)
        self._lows, self._highs = boxes[..., 0], boxes[..., 1]  # by layout, regime and input

    def information(self, spots: Sequence[Spot] | Wholes) -> Floats:
        """The information of each of a few points."""
        inputs, inside = np.array(spots).T, np.array(True)
        for axis, at in enumerate(inputs):
            inside = inside & (self._lows[..., axis, None] <= at) & (at <= self._highs[..., axis, None])
        return self._entropy(inside.mean(axis=0), list(inputs))

    def good_spot(self) -> Spot:
        """A point of high information. It starts where layouts differ, and moves along each input."""
        lows = np.maximum(self._lows[0, None, :, None], self._lows[:, None])
        highs = np.minimum(self._highs[0, None, :, None], self._highs[:, None])
        disputed = (lows <= highs).all(axis=-1) & ~np.eye(len(self._laws), dtype=bool)
        # With one layout nothing is in dispute, and any point will do.
        lows, highs = (lows[disputed], highs[disputed]) if disputed.any() else (self._lows[0], self._highs[0])
        # Uneven shares keep the points off the planes, such as A = B, on which many laws agree.
        starts = lows + ((highs - lows + 1) * [0.43, 0.5, 0.57]).astype(int)
        spots = starts[:: 1 + len(starts) // _STARTS]
        best = spots[self.information(spots).argmax()]
        for axis in AXES:
            line = np.tile(best, (GRID.side, 1))
            # Nearest first, so that it moves only for a gain.
            line[:, axis] = 1 + np.argsort(abs(np.arange(1, GRID.side + 1) - best[axis]), kind="stable")
            best = line[self.information(line).argmax()]
        return tuple(best.tolist())

    def everywhere(self) -> Floats:
        """The information of every point, at `[A - 1, B - 1, C - 1]`. It is meant for a few regimes."""
        # The chances change only at a wall of some layout, so they are worked out for the cells between.
        walls = [np.union1d(self._lows[..., axis], self._highs[..., axis] + 1) for axis in AXES]
        counts = np.zeros((len(self._laws), *map(len, walls)))
        for is_high in product((False, True), repeat=len(AXES)):
            corner = np.where(is_high, self._highs + 1, self._lows)
            places = [np.searchsorted(walls[axis], corner[..., axis]) for axis in AXES]
            np.add.at(counts, (np.arange(len(self._laws)), *places), (-1) ** sum(is_high))
        chances = counts.cumsum(1).cumsum(2).cumsum(3) / len(self._lows)
        line = np.arange(1, GRID.side + 1)
        cells = [np.searchsorted(own, line, "right") - 1 for own in walls]
        bits: Floats = _bits(chances, chances)[np.ix_(*cells)]
        values = values_of(self._laws, np.ix_(line, line, line))
        agreeing = np.nonzero(np.any([one == other for one, other in combinations(values, 2)], axis=0))
        there = chances[:, *(own[at] for own, at in zip(cells, agreeing, strict=True))]
        bits[agreeing] = self._entropy(there, [at + 1 for at in agreeing])
        return bits

    def _entropy(self, chances: Floats, inputs: Sequence[Wholes]) -> Floats:
        """`chances` is by regime and point. Regimes whose laws agree at a point are one outcome there."""
        possible = np.flatnonzero(chances.any(axis=1)).tolist()
        values, chances = values_of([self._laws[regime] for regime in possible], inputs), chances[possible]
        return _bits(chances, ((values[:, None] == values) * chances).sum(axis=1))


def _bits(chances: Floats, outcome_chances: Floats) -> Floats:
    bits: Floats = (chances * np.log2(1 / np.where(chances > 0, outcome_chances, 1))).sum(axis=0)
    return bits.round(12)
