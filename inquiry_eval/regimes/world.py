"""A world of regimes, as the engine and the scorers meet it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.equations.syntax.tree import Expression, plain
from inquiry_eval.equations.world import Pieces
from inquiry_eval.regimes.boundaries import CHOICES, RANGES, boundaries_of, boxes_of, formula_of
from inquiry_eval.regimes.boxes import GRID, INPUTS, OUTPUT, Layout, box_at, overlap
from inquiry_eval.regimes.candidates import RegimeCandidates, point_at, spot_of
from inquiry_eval.regimes.drawing import Drawn
from inquiry_eval.regimes.grading import Map, same_on_the_grid
from inquiry_eval.regimes.laws import LAWS, STRUCTURES
from inquiry_eval.regimes.picture import picture_of


@dataclass(frozen=True)
class Regimes(Equation):
    """An equation with a case for each regime. Its level is its number of boundaries."""

    kind = "regimes"

    @classmethod
    def of(cls, drawn: Drawn, name: str = "") -> "Regimes":
        level = len(drawn.laws) - 1
        return cls(
            INPUTS,
            OUTPUT,
            formula_of(drawn.laws, drawn.layout),
            name=name,
            ranges=RANGES,
            choices=CHOICES,
            enforce_ranges=True,
            level=level,
            budget=4 * level + 10,
            opening=tuple(map(point_at, drawn.spots)),
        )

    @cached_property
    def layout(self) -> Layout:
        """Each regime's box, in the order of the opening."""
        boxes = [box for box, _ in boxes_of(self.expression)]
        return tuple(next(box for box in boxes if overlap(box, box_at(spot_of(at)))) for at in self.opening)

    @cached_property
    def laws(self) -> tuple[int, ...]:
        return self._opened().laws

    @cached_property
    def structure(self) -> str:
        """A hash of each regime's box and the form of its law, which no renaming of the inputs changes."""
        forms = [STRUCTURES[law] for law in self.laws]
        turns = zip(*map(permutations, self.layout), strict=True)
        least = min(sorted(zip(boxes, forms, strict=True)) for boxes in turns)
        return f"regimes-{hashlib.sha256(repr(least).encode()).hexdigest()[:16]}"

    @property
    def signature(self) -> str:
        return self.structure

    def facts(self) -> dict[str, dict[str, object]]:
        return {"grammar": {}, "regimes": {"regimes": len(self.opening), "width": GRID.least_width}}

    def candidates(self, noise: float) -> RegimeCandidates | None:
        return None if noise or self.digits else self._opened()

    def is_right(self, answer: Expression, observed: Sequence[Point] = ()) -> bool:
        return same_on_the_grid(answer, self.expression)

    def pieces(self, answer: Expression | None, observed: Sequence[Point]) -> Pieces:
        found, left, pieces = Map.of(answer), self._opened(), Pieces([], [], [], [], [])
        for point in observed:
            left = left.after(point, rounded(self.value_at(point)))
        left, stated = left.at_hand, found.in_use()
        for law in self.laws:
            (pieces.laws_found if law in stated else pieces.laws_missed).append(plain(LAWS[law]))
        for boundary in boundaries_of(self.layout):
            if found.has(boundary):
                pieces.boundaries_found.append(boundary.text)
            elif left.layouts(1, is_banned=boundary.is_made_by):
                pieces.boundaries_open.append(boundary.text)
            else:
                pieces.boundaries_pinned.append(boundary.text)
        return pieces

    def picture(self, answer: str | None, observed: Sequence[Point]) -> str:
        maps = Map.of(self.expression), Map.of(readable(answer or "", self.inputs, self.output))
        return picture_of(*maps, list(map(spot_of, self.opening)), list(map(spot_of, observed)))

    def _opened(self) -> RegimeCandidates:
        return RegimeCandidates.opened((point, rounded(self.value_at(point))) for point in self.opening)
