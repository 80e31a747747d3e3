"""The grid of inputs, the boxes that it is cut into, and the cuts that keep some boxes whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

INPUTS = ("A", "B", "C")
OUTPUT = "D"
AXES = range(len(INPUTS))

Spot = tuple[int, ...]
"""A point of the grid: a whole number for each input."""
Box = tuple[tuple[int, int], ...]
"""The least and the greatest value of each input."""
Layout = tuple[Box, ...]
"""A box for each regime."""


class Grid(NamedTuple):
    """Each input runs from 1 to `side`, and a regime is at least `least_width` values wide in each."""

    side: int = 100
    least_width: int = 5

    @property
    def box(self) -> Box:
        return ((1, self.side),) * len(INPUTS)


GRID = Grid()


class Gap(NamedTuple):
    """A cut after any value from `first` to `last` of one input parts the same two groups of regimes."""

    axis: int
    first: int
    last: int
    below: frozenset[int]
    above: frozenset[int]


def gaps_between(boxes: Layout, regimes: frozenset[int]) -> Iterator[Gap]:
    """Yields every way to part these regimes without cutting through the box of any."""
    for axis in AXES:
        ordered = sorted([(boxes[regime][axis], regime) for regime in regimes])
        reach, below = 0, list[int]()
        for (low, high), regime in ordered:
            if below and reach < low:
                yield Gap(axis, reach, low - 1, frozenset(below), regimes.difference(below))
            reach = max(reach, high)
            below.append(regime)


def halves(box: Box, axis: int, value: int) -> tuple[Box, Box]:
    """The part of a box up to a value of one input, and the part beyond it."""
    low, high = box[axis]
    return (*box[:axis], (low, value), *box[axis + 1 :]), (*box[:axis], (value + 1, high), *box[axis + 1 :])


def stretched(box: Box, spot: Spot) -> Box:
    """The least box that holds both."""
    return tuple([(min(low, at), max(high, at)) for (low, high), at in zip(box, spot, strict=True)])


def overlap(first: Box, second: Box) -> Box | None:
    shared = tuple([(max(a, c), min(b, d)) for (a, b), (c, d) in zip(first, second, strict=True)])
    return shared if all(low <= high for low, high in shared) else None


def box_at(spot: Sequence[int]) -> Box:
    return tuple([(at, at) for at in spot])
