"""Compares an answer with the truth at every point of the grid, and part by part."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.numeric.floats import values_at
from inquiry_eval.equations.syntax.functions import difference
from inquiry_eval.equations.syntax.tree import Expression
from inquiry_eval.regimes.boundaries import Boundary, boxes_of
from inquiry_eval.regimes.boxes import GRID, INPUTS, Box, Spot, halves
from inquiry_eval.regimes.candidates import point_at
from inquiry_eval.regimes.exact import EVERYWHERE, Block, Mask
from inquiry_eval.regimes.laws import LAWS, values_of

UNDEFINED = -1
_PROBES = np.array([[37, 89, 13, 61], [71, 7, 53, 97], [19, 43, 83, 29]])  # these tell all the laws apart


def same_on_the_grid(answer: Expression, truth: Expression) -> bool:
    """Whether the answer has the true value at every point."""
    return not any(
        evaluate(difference(claim, law), point_at(spot)) != 0
        for box, (law, claim) in boxes_of(truth, answer)
        if claim != law
        for spot in _suspects(box, claim, law)
    )


def _suspects(box: Box, claim: Expression, law: Expression) -> Iterator[Spot]:
    """Yields points of the box at which the two may differ, among them one that does if any does."""
    # One point refutes most wrong answers, and spares the work on any that are costly.
    yield tuple(high for _, high in box)
    block, applied = Block(box), dict[Expression | None, Mask]()
    for formula, where in block.parts(claim, EVERYWHERE):
        applied[formula] = applied.get(formula, False) | where
    applied.pop(law, None)
    for formula, where in applied.items():
        if formula is not None:
            signs, defined = block.signs(formula, law)
            where = where & ~(defined & (signs == 0))
        # Whole numbers make the first of these a proof. Floating point may be mistaken.
        yield from block.some_spots(where)


class Map(NamedTuple):
    """Which formula an answer applies at each point."""

    formulas: list[Expression]
    """The laws, in their order, and then the answer's other formulas."""
    places: NDArray[np.int32]
    """At `[A - 1, B - 1, C - 1]`, a place in that list, or `UNDEFINED`."""

    @classmethod
    def of(cls, answer: Expression | None) -> "Map":
        """Formulas that agree at a few points count as one, which is good enough for partial credit."""
        formulas, places = list(LAWS), np.full([GRID.side] * len(INPUTS), UNDEFINED, np.int32)
        known = {_key(values): law for law, values in enumerate(values_of(range(len(LAWS)), list(_PROBES)))}
        for box, (left,) in boxes_of(answer) if answer else ():
            for formula, where in Block(box).parts(left, EVERYWHERE):
                if formula is not None:
                    key = _key(values_at(formula, dict(zip(INPUTS, 1.0 * _PROBES, strict=True))))
                    if known.setdefault(key, len(formulas)) == len(formulas):
                        formulas.append(formula)
                    np.copyto(places[slices_of(box)], known[key], where=where)
        return cls(formulas, places)

    def in_use(self) -> set[int]:
        """The places of the formulas that apply somewhere."""
        return set((np.flatnonzero(np.bincount(self.places.ravel() - UNDEFINED)) + UNDEFINED).tolist())

    def has(self, boundary: Boundary) -> bool:
        """Whether the formula changes at this very place, along most of the boundary."""
        low, high = (
            self.places[slices_of(half)] for half in halves(boundary.room, boundary.axis, boundary.value)
        )
        return bool((low.take(-1, boundary.axis) != high.take(0, boundary.axis)).mean() > 0.5)


def slices_of(box: Box) -> tuple[slice, ...]:
    return tuple(slice(low - 1, high) for low, high in box)


def _key(values: NDArray[np.float64]) -> str:
    return " ".join(f"{value:.10g}" for value in values)
