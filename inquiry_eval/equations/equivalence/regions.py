"""Cuts the inputs' domain into boxes, in each of which formulas with conditions take a single course.

Only a comparison of one input with a number makes a cut. Any other is left in the formula, for a search to
find both sides of it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any

from inquiry_eval.equations.equivalence.algebra import lowest_terms
from inquiry_eval.equations.equivalence.points import Choices, Ranges
from inquiry_eval.equations.numeric.evaluation import Point, evaluate, is_rational
from inquiry_eval.equations.syntax.functions import difference
from inquiry_eval.equations.syntax.tree import (
    COMPARISONS,
    FIRST_CASE,
    Call,
    Expression,
    Number,
    Variable,
    branches,
    cases,
    distinct_nodes,
    is_cases,
    map_children,
    variables,
)
from inquiry_eval.seeding import seeded_below

End = tuple[Fraction | float, int]  # a value, and 1 for just above it, -1 for just below, or 0

TRUE, FALSE = Call("and", ()), Call("or", ())
_MOST_BOXES = 4_000  # past these, the boxes that are left are not cut further
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


@dataclass(frozen=True)
class Box:
    """The points at which each input lies between two ends."""

    ends: Mapping[str, tuple[End, End]]
    listed: Choices
    """As `Choices`, in ascending order."""

    def values(self, name: str) -> Sequence[int] | Sequence[Fraction]:
        """The values in the box of an input that takes only listed ones."""
        listed, ((low, above), (high, below)) = self.listed[name], self.ends[name]
        start = (bisect_right if above else bisect_left)(listed, low)
        return listed[start : (bisect_left if below else bisect_right)(listed, high)]

    def holds(self, name: str, value: Fraction) -> bool:
        low, high = self.ends[name]
        if name in self.listed:
            values = self.values(name)
            return bisect_left(values, value) < bisect_right(values, value)
        return low <= (value, 0) <= high

    def point(self, number: int) -> dict[str, Fraction]:
        """One of a fixed run of points in the box. The first is its middle, in round numbers."""
        shares = {name: seeded_below(1_000_002, "box", name, number) + 1 for name in self.ends}
        return {
            name: self._value(name, Fraction(share, 1_000_003) if number else Fraction(1, 2), number)
            for name, share in shares.items()
        }

    def within(self, name: str, low: End, high: End) -> "Box | None":
        """The part of the box in which the input lies between these ends, unless that is empty."""
        low, high = max(low, self.ends[name][0]), min(high, self.ends[name][1])
        if low > high:
            return None
        if name in self.listed:
            if not (values := Box({name: (low, high)}, self.listed).values(name)):
                return None
            low, high = (values[0], 0), (values[-1], 0)
        return Box({**self.ends, name: (low, high)}, self.listed)

    def _value(self, name: str, share: Fraction, number: int) -> Fraction:
        if name in self.listed:
            values = self.values(name)
            value: Fraction | int = values[int(share * len(values))]
            return value if isinstance(value, Fraction) else Fraction(value)
        (low, _), (high, _) = self.ends[name]
        reach = 2 * Fraction(10) ** (number % 3)
        if low == -inf:
            return (share - Fraction(1, 4)) * 2 * reach if high == inf else Fraction(high) - share * reach
        return Fraction(low) + share * (reach if high == inf else Fraction(high - low))


def regions(
    expressions: Sequence[Expression], ranges: Ranges, choices: Choices, by_first: bool = False
) -> Iterator[tuple[Box, list[Expression]]]:
    """Yields boxes that cover the domain, each with what is left of the expressions inside it.

    With `by_first`, the cutting stops once the first expression has taken a case.
    """
    names = set().union(*map(variables, expressions))
    listed: dict[str, Any] = {
        name: one if isinstance(one, range) else sorted(one) for name, one in choices.items()
    }
    ends: dict[str, tuple[End, End]] = {}
    for name in sorted(names):
        bounds = listed.get(name) or ranges.get(name) or (-inf, inf)
        ends[name] = (bounds[0], 0), (bounds[-1], 0)
    settler = _Settler(expressions)
    pending, boxes = [(Box(ends, listed), list(expressions))], 1
    while pending:
        box, left = pending.pop()
        left, cut = settler.settled_in(box, left)
        if cut is None or boxes > _MOST_BOXES or (by_first and not is_cases(left[0])):
            yield box, left
        else:
            parts = [(part, left) for span in cut.spans if (part := box.within(cut.name, *span))]
            pending += reversed(parts)
            boxes += len(parts) - 1


def points_in(box: Box, expressions: Sequence[Expression], count: int) -> Iterator[Point]:
    """Points in the box, and beside each those at which the two sides of a comparison are equal."""
    nodes = (node for expression in expressions for node in distinct_nodes(expression))
    gaps = [difference(*node.arguments) for node in nodes if _is_comparison(node) and isinstance(node, Call)]
    for number in range(count):
        yield (point := box.point(number))
        for gap in gaps[:20] if number < 3 else ():
            for name in sorted(variables(gap)):
                root = _linear_root(gap, name, point)
                if root is not None and box.holds(name, root):
                    yield point | {name: root}


def _linear_root(gap: Expression, name: str, point: Point) -> Fraction | None:
    """The value of one input that makes the gap 0, if a straight line leads there."""
    here, there = (evaluate(gap, {**point, name: point[name] + step}) for step in (0, 1))
    if here is None or there is None or here == there:
        return None
    root = point[name] + here / (here - there)
    return root if evaluate(gap, {**point, name: root}) == 0 else None


def _is_comparison(node: Expression) -> bool:
    return isinstance(node, Call) and node.function in COMPARISONS


@dataclass(frozen=True)
class _Cut:
    """A comparison of one input with a number, as the spans of that input in which it is true or false."""

    name: str
    spans: dict[tuple[End, End], bool]

    @classmethod
    def of(cls, comparison: Call) -> "_Cut | None":
        signs, value = _SIGNS[comparison.function], Fraction(0)
        match comparison.arguments:
            case (Variable(name), Number(value)):
                rises = True
            case (Number(value), Variable(name)):
                rises = False
            case sides:
                gap = difference(*sides)
                if len(names := variables(gap)) != 1 or not is_rational(gap):
                    return None
                top, bottom = lowest_terms(gap, (name := names.pop(),)) or ({}, {})
                if set(bottom) != {(0,)} or set(top) - {(0,)} != {(1,)}:
                    return None
                rises, value = top[1,] > 0, -top.get((0,), Fraction(0)) / top[1,]
        at = value.numerator if value.denominator == 1 else value  # whole numbers compare far faster
        below, on, above = (sign * (1 if rises else -1) in signs for sign in (-1, 0, 1))
        spans = {
            ((-inf, 0), (at, 0 if on == below else -1)): below,
            ((at, 0 if on == above else 1), (inf, 0)): above,
        }
        return cls(name, spans if below != above else spans | {((at, 0), (at, 0)): on})


class _Settler:
    """Works out whatever conditions a box decides, and drops the cases that cannot hold in it."""

    def __init__(self, expressions: Sequence[Expression]) -> None:
        nodes = [node for expression in expressions for node in distinct_nodes(expression)]
        self._cuts = {id(one): _Cut.of(one) for one in nodes if _is_comparison(one) and isinstance(one, Call)}
        # These nodes are left as they are. Keeping them all keeps their ids from being used again.
        self._plain = {id(one): one for one in nodes if not any(map(is_cases, distinct_nodes(one)))}
        self._ends: Mapping[str, tuple[End, End]] = {}
        self._open: _Cut | None = None

    def settled_in(self, box: Box, expressions: list[Expression]) -> tuple[list[Expression], _Cut | None]:
        """What is left of the expressions, and the first cut that the box does not decide."""
        self._ends, self._open = box.ends, None
        return [self._value(expression) for expression in expressions], self._open

    def _value(self, node: Expression) -> Expression:
        if id(node) in self._plain:
            return node
        if not (isinstance(node, Call) and is_cases(node)):
            return map_children(node, self._value)
        pairs, otherwise = branches(node)
        kept = []
        for condition, value in pairs:
            condition = self._condition(condition)
            if condition is TRUE:
                otherwise = None
            if condition is not FALSE:
                # While a cut is open this is done again in each part, so the values can wait.
                kept.append((condition, value if self._open else self._value(value)))
            if condition is TRUE and node.function == FIRST_CASE:
                break
        if len(kept) == 1 and kept[0][0] is TRUE:
            return kept[0][1]
        if otherwise is not None and not self._open:
            otherwise = self._value(otherwise)
        return cases(kept, otherwise, node.function) if kept or otherwise is None else otherwise

    def _condition(self, node: Expression) -> Expression:
        assert isinstance(node, Call)
        if node.function in COMPARISONS:
            if (cut := self._cuts[id(node)]) is None:
                return node
            low, high = self._ends[cut.name]
            for (start, end), is_true in cut.spans.items():
                if start <= low and high <= end:
                    return TRUE if is_true else FALSE
            self._open = self._open or cut
            return node
        if node.function == "not":
            inner = self._condition(node.arguments[0])
            return FALSE if inner is TRUE else TRUE if inner is FALSE else Call("not", (inner,))
        neutral, deciding = (TRUE, FALSE) if node.function == "and" else (FALSE, TRUE)
        was_open, kept = self._open, []
        for part in node.arguments:
            if (part := self._condition(part)) is deciding:
                self._open = was_open
                return deciding
            if part is not neutral:
                kept.append(part)
        return Call(node.function, tuple(kept)) if kept else neutral
