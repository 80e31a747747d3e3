"""Counts the layouts in which each regime holds a given box, exactly and without listing them.

The count for a group of regimes depends on the room that they share only through the least width. So a group
has one small table, over the few values of each of its six walls at which that width matters.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.regimes.boxes import AXES, GRID, Gap, Grid, Layout, gaps_between

Group = frozenset[int]
Table = NDArray[np.int64]
"""Its dimensions are the walls: the low and the high one of each input in turn."""
_Wall = tuple[int, Sequence[int]]  # its dimension in a sum, and its values
_Slab = tuple[Group, _Wall, _Wall]  # the regimes between two walls of one input


def count_layouts(held: Layout, grid: Grid = GRID) -> int:
    """How many layouts there are. One that several orders of cuts lead to counts once."""
    return int(_Counter(held, grid).tables(frozenset(range(len(held))))[0].item())


class _Counter:
    def __init__(self, held: Layout, grid: Grid) -> None:
        self._held, self._grid = held, grid
        self.tables, self._walls = cache(self._tables), cache(self._walls_of)

    def _walls_of(self, group: Group) -> list[range]:
        """The values of each wall that need a count of their own. Any further out counts as the last."""
        side, spare, walls = self._grid.side, self._grid.least_width - 1, list[range]()
        for axis in AXES:
            lows, highs = zip(*(self._held[regime][axis] for regime in group), strict=True)
            low, high = min(lows), max(highs)
            # With no regime beyond it, a wall can only be the edge of the grid.
            nearest_low = low if any(box[axis][1] < low for box in self._held) else 1
            nearest_high = high if any(box[axis][0] > high for box in self._held) else side
            walls.append(range(max(1, min(nearest_low, min(highs) - spare)), nearest_low + 1))
            walls.append(range(nearest_high, min(side, max(nearest_high, max(lows) + spare)) + 1))
        return walls

    def _tables(self, group: Group) -> list[Table]:
        """The table of all the group's layouts, then for each input of those that it does not cut across."""
        boxes = frozenset(self._held[regime] for regime in group)
        kept = _shelf(boxes, len(group), tuple(self._walls(group)), self._grid)
        kept += [] if kept else self._worked_out(group)
        return kept

    def _worked_out(self, group: Group) -> list[Table]:
        walls = self._walls(group)
        if len(group) == 1:
            ends = np.ix_(*walls)
            a, b, c = (ends[2 * axis + 1] - ends[2 * axis] + 1 >= self._grid.least_width for axis in AXES)
            return [(a & b & c).astype(np.int64)] * (1 + len(AXES))
        gaps = list(gaps_between(self._held, group))
        cut_across = np.zeros((len(AXES), *map(len, walls)), np.int64)
        for gap in gaps:
            # Each layout is counted at its lowest cut, so the part below has no cut across this input.
            cut_across[gap.axis] += self._joined(group, [gap], first_table=1 + gap.axis)
        total = cut_across.sum(axis=0)
        # Where cuts cross, a layout has been counted under each input. Inclusion and exclusion mends that.
        for crossing in _crossings(group, gaps):
            total -= (-1) ** len(crossing) * self._joined(group, crossing)
        return [total, *(total - cut_across)]

    def _joined(self, group: Group, gaps: Sequence[Gap], first_table: int = 0) -> Table:
        """The table of the layouts that have a cut right across the group in each of these gaps."""
        walls, factors, weights = self._walls(group), list[tuple[Table, list[int]]](), dict[int, Table]()
        slabs: list[list[_Slab]] = [
            [(group, (low, walls[low]), (low + 1, walls[low + 1]))] for low in range(0, len(walls), 2)
        ]
        for dimension, gap in enumerate(gaps, len(walls)):
            values, weights[dimension] = _cuts_in(gap, self._grid.least_width)
            rest, low, high = slabs[gap.axis].pop()
            slabs[gap.axis].append((rest & gap.below, low, (dimension, values)))
            slabs[gap.axis].append((rest & gap.above, (dimension, [value + 1 for value in values]), high))
        for place, cell in enumerate(product(*slabs)):
            members = group.intersection(*(slab[0] for slab in cell))
            table = self.tables(members)[0 if place else first_table]
            ends = [end for slab in cell for end in slab[1:]]
            for wall, ((dimension, wanted), own) in enumerate(zip(ends, self._walls(members), strict=True)):
                if len(own) > 1 and wanted != own:
                    table = table.take([value - own.start for value in wanted], wall, mode="clip")
                if dimension in weights:
                    table = table * weights.pop(dimension).reshape(-1, *[1] * (len(ends) - wall - 1))
            factors.append((table, [dimension for dimension, _ in ends]))
        return _summed(factors, len(walls))


def _summed(factors: list[tuple[Table, list[int]]], kept: int) -> Table:
    """The product of the tables, summed over each dimension from `kept` up once no other table has it."""
    total, dimensions = factors.pop()
    while factors:
        table, own = factors.pop()
        needed = set(range(kept)).union(*(later for _, later in factors))
        left = sorted(needed.intersection(dimensions + own))
        total, dimensions = np.einsum(total, dimensions, table, own, left), left
    return total


@lru_cache(maxsize=2048)
def _shelf(*key: object) -> list[Table]:
    """Where a group's tables are kept between counts, since an observation changes few groups."""
    return []


def _cuts_in(gap: Gap, least_width: int) -> tuple[list[int], Table]:
    """The values in a gap that differ in what they leave room for, and how many each stands for."""
    first_alike, last_alike = gap.first + least_width - 1, gap.last - least_width + 1
    values = [value for value in range(gap.first, gap.last + 1) if not first_alike < value <= last_alike]
    return values, np.diff([*values, gap.last + 1])


def _crossings(group: Group, gaps: Sequence[Gap]) -> Iterator[list[Gap]]:
    """Yields each choice of gaps, in two inputs or three, that leaves a regime in every cell."""

    def extended(chosen: list[Gap], cells: list[Group], start: int) -> Iterator[list[Gap]]:
        if chosen and chosen[0].axis != chosen[-1].axis:
            yield chosen
        for place, gap in enumerate(usable[start:], start):
            # After a cut in the same input, only the cells beyond that cut are cut again.
            is_cut = [not chosen or chosen[-1].axis != gap.axis or cell <= chosen[-1].above for cell in cells]
            parts = [
                part
                for cell, cut in zip(cells, is_cut, strict=True)
                for part in ((cell & gap.below, cell & gap.above) if cut else (cell,))
            ]
            if all(parts):
                yield from extended([*chosen, gap], parts, place + 1)

    usable = [gap for gap in gaps if any(_cross(gap, other) for other in gaps)]
    return extended([], [group], 0)


def _cross(first: Gap, second: Gap) -> bool:
    return all(one & other for one in (first.below, first.above) for other in (second.below, second.above))
