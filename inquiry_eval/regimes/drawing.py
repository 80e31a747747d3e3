"""Draws a world's boundaries, laws and opening from a key alone."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.regimes.boxes import AXES, GRID, Box, Layout, Spot, box_at, halves, overlap
from inquiry_eval.regimes.candidates import point_at
from inquiry_eval.regimes.laws import LAWS, laws_giving
from inquiry_eval.seeding import seeded_below, shuffled

TOP_LEVEL = 32


class Drawn(NamedTuple):
    """For each regime, in the order of the opening: its box, its law and its free observation."""

    layout: Layout
    laws: tuple[int, ...]
    spots: tuple[Spot, ...]


def draw(level: int, *key: object) -> Drawn:
    layout = tuple(shuffled(_cut_up(level, key), "order", *key))
    laws = tuple(shuffled(range(len(LAWS)), "laws", *key)[: level + 1])
    spots = (
        next(spot for spot in _spots_in(box, "opening", law, *key) if _singles_out(law, spot))
        for box, law in zip(layout, laws, strict=True)
    )
    return Drawn(layout, laws, tuple(spots))


def _cut_up(level: int, key: tuple[object, ...]) -> list[Box]:
    """Each cut passes through a random point, along a random input, so large regimes are cut most often."""
    boxes, spots = [GRID.box], enumerate(_spots_in(GRID.box, "cut", *key))
    while len(boxes) <= level:
        attempt, spot = next(spots)
        box = next(box for box in boxes if overlap(box, box_at(spot)))
        axis = seeded_below(len(AXES), "axis", attempt, *key)
        low, high = box[axis]
        if min(spot[axis] - low + 1, high - spot[axis]) >= GRID.least_width:
            boxes.remove(box)
            boxes += halves(box, axis, spot[axis])
    return boxes


def _spots_in(box: Box, *key: object) -> Iterator[Spot]:
    for attempt in count():
        yield tuple(
            low + seeded_below(high - low + 1, *key, attempt, axis) for axis, (low, high) in enumerate(box)
        )


def _singles_out(law: int, spot: Spot) -> bool:
    return laws_giving(spot, evaluate(LAWS[law], point_at(spot))) == {law}
