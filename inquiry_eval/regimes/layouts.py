"""Finds layouts in which each regime holds a given box, at any level."""

from collections.abc import Callable, Iterator
from functools import cache
from random import Random

from inquiry_eval.regimes.boxes import GRID, Box, Gap, Grid, Layout, gaps_between, halves

Group = frozenset[int]
_Part = frozenset[tuple[int, Box]]  # the boxes of a group of regimes


class Layouts:
    """Searches by cutting the grid between the held boxes, and then each half again.

    Args:
        held: For each regime, a box that it must hold.
        is_banned: Says which cuts may not be made. What it allows in a group, it must allow in a part of it.
        grid: The grid to lay out.
    """

    def __init__(
        self, held: Layout, is_banned: Callable[[Gap, int], bool] | None = None, grid: Grid = GRID
    ) -> None:
        self._all, self._is_banned, self._grid = frozenset(range(len(held))), is_banned, grid
        self._gaps = cache(lambda group: list(gaps_between(held, group)))
        self._random = Random(0)

    def find(self, most: int) -> list[Layout]:
        """Every layout, or `most` of them if there are more.

        Each call starts from other cuts, so `find(1)` draws a layout. The draw is wide, but not uniform.
        """
        self._known: dict[tuple[Group, Box], list[_Part]] = {}
        found = self._fill(self._all, self._grid.box, most)
        return [tuple([box for _, box in sorted(part)]) for part in found]

    def _fill(self, group: Group, room: Box, most: int) -> list[_Part]:
        if len(group) == 1:
            return [frozenset([(min(group), room)])]
        if (group, room) not in self._known:
            found: dict[_Part, None] = {}  # several orders of cuts can lead to one layout
            for part in self._parts(group, room, most):
                found[part] = None
                if len(found) == most:
                    break
            self._known[group, room] = list(found)
        return self._known[group, room]

    def _parts(self, group: Group, room: Box, most: int) -> Iterator[_Part]:
        for gap, value in self._cuts(group, room):
            low, high = halves(room, gap.axis, value)
            lower = self._fill(gap.below, low, most)
            upper = lower and self._fill(gap.above, high, most)
            # If some of the regimes cannot be laid out even in the whole room, no other cut will help.
            if not upper and not self._fill(gap.above if lower else gap.below, room, most):
                return
            yield from (one | other for one in lower for other in upper)

    def _cuts(self, group: Group, room: Box) -> Iterator[tuple[Gap, int]]:
        """Yields each cut that leaves the least width on both sides, starting from a random one."""
        width, spans = self._grid.least_width, list[tuple[Gap, range]]()
        for gap in self._gaps(group):
            low, high = room[gap.axis]
            spans.append((gap, range(max(gap.first, low + width - 1), min(gap.last, high - width) + 1)))
        start = int(self._random.random() * sum([len(values) for _, values in spans]))
        for is_second_pass in (False, True):
            skipped = start
            for gap, values in spans:
                for value in values[:skipped] if is_second_pass else values[skipped:]:
                    if not (self._is_banned and self._is_banned(gap, value)):
                        yield gap, value
                skipped = max(0, skipped - len(values))
