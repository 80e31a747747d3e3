"""A layout as a tree of boundaries, and as a formula with conditions."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from inquiry_eval.equations.equivalence.regions import regions
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Variable, cases
from inquiry_eval.regimes.boxes import GRID, INPUTS, Box, Gap, Layout, gaps_between, halves
from inquiry_eval.regimes.laws import LAWS

RANGES = dict.fromkeys(INPUTS, (Fraction(1), Fraction(GRID.side)))
CHOICES = dict.fromkeys(INPUTS, range(1, GRID.side + 1))


class Boundary(NamedTuple):
    """It cuts `room` after a value of one input, between two groups of regimes."""

    room: Box
    axis: int
    value: int
    below: frozenset[int]
    above: frozenset[int]

    @property
    def text(self) -> str:
        return f"{INPUTS[self.axis]} <= {self.value}"

    def is_made_by(self, gap: Gap, value: int) -> bool:
        """Whether a cut of another layout lies here, and parts any of the same regimes."""
        is_here = (gap.axis, value) == (self.axis, self.value)
        return is_here and bool(gap.below & self.below) and bool(gap.above & self.above)


def boundaries_of(layout: Layout) -> Iterator[Boundary]:
    """Yields each boundary, then those below it, then those above it."""
    pending = [(frozenset(range(len(layout))), GRID.box)]
    while pending:
        group, room = pending.pop()
        if gap := next(gaps_between(layout, group), None):
            yield Boundary(room, gap.axis, gap.first, gap.below, gap.above)
            low, high = halves(room, gap.axis, gap.first)
            pending += [(gap.above, high), (gap.below, low)]


def formula_of(laws: Sequence[int], layout: Layout) -> Expression:
    boundaries = boundaries_of(layout)

    def formula(group: frozenset[int]) -> Expression:
        if len(group) == 1:
            return LAWS[laws[min(group)]]
        cut = next(boundaries)
        condition = Call("<=", (Variable(INPUTS[cut.axis]), Number(Fraction(cut.value))))
        return cases([(condition, formula(cut.below))], formula(cut.above))

    return formula(frozenset(range(len(layout))))


def boxes_of(*formulas: Expression) -> Iterator[tuple[Box, list[Expression]]]:
    """Cuts the grid where the first formula compares an input with a number. Yields what is left of each."""
    for region, left in regions(formulas, RANGES, CHOICES, by_first=len(formulas) > 1):
        values = [region.values(name) if name in region.ends else CHOICES[name] for name in INPUTS]
        yield tuple((int(own[0]), int(own[-1])) for own in values), left
