"""Chooses the points at which two formulas are compared: scattered ones, and ones aimed at landmarks."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import cast

from flint import arb

from inquiry_eval.equations.equivalence.landmarks import Landmarks, constants
from inquiry_eval.equations.numeric.balls import (
    Evaluator,
    Point,
    Undefined,
    Unsettled,
    may_be_zero,
    precision,
)
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.functions import negation
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    children,
    variables,
    walk,
)
from inquiry_eval.seeding import seeded_below

Bounds = tuple[Fraction, Fraction]
Ranges = Mapping[str, Bounds]
Choices = Mapping[str, Sequence[int] | Sequence[Fraction]]
"""For each input that takes only listed values, those: a `range` of whole numbers, or a tuple of `Choice`."""

_SCATTERED_POINTS = 200
_SIZES = [Fraction(size) for size in ("1", "5", "5", "100", "0.01", "10000")]
_POWERS_OF_TEN = (-100, -30, -12, -6, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 12, 20, 40, 100, 1000)
_MOST_CONSTANTS = 8
_STEPS_IN_RANGE = 4
_HALVINGS = 40
_SEARCH_BITS = 128
_SEARCH_NODES = 150_000  # evaluated in one search; it bounds the time that a contrived answer can take
# Round values sit exactly on poles and corners, so each is moved by this share.
_NUDGE = Fraction(1, 1_000_000_000_039)


def scattered(names: Iterable[str], ranges: Ranges) -> Iterator[Point]:
    """A fixed run of points: inside each range, and elsewhere of both signs and of several sizes."""
    for index in range(_SCATTERED_POINTS):
        yield {name: _scattered_value(name, index, ranges.get(name)) for name in names}


@lru_cache(maxsize=16_384)
def _scattered_value(name: str, index: int, bounds: Bounds | None) -> Fraction:
    unit = Fraction(1 + seeded_below(1_000_002, name, index), 1_000_003)
    if bounds:
        return bounds[0] + (bounds[1] - bounds[0]) * unit
    # Every other point is all positive, where roots and logarithms of many inputs are defined.
    sign = -1 if index % 2 and seeded_below(2, "sign", name, index) else 1
    size = _SIZES[seeded_below(len(_SIZES), "size", name, index)] if index % 3 else 2
    return sign * unit * size


def snapped(point: Point, choices: Choices) -> Point:
    """The point, with a listed value for each input that takes only those: for a number, the nearest."""

    def listed(value: Fraction, values: Sequence[int] | Sequence[Fraction]) -> Fraction:
        if isinstance(values, range):
            return Fraction(
                values[min(bisect_left(values, value - Fraction(values.step, 2)), len(values) - 1)]
            )
        place = values.index(value) if value in values else seeded_below(len(values), hash(value))
        return cast(Fraction, values[place])

    return {name: listed(value, choices[name]) if name in choices else value for name, value in point.items()}


def defined_somewhere(expression: Expression, ranges: Ranges) -> bool:
    """Whether a point within the ranges can be found at which it has a value to show."""
    names = variables(expression)
    if any(evaluate(expression, point) is not None for point in scattered(names, ranges)):
        return True
    landmarks = Landmarks(expression)
    points = Search([expression], ranges, landmarks.edges).around([*landmarks.breaks, *landmarks.slopes])
    return any(evaluate(expression, point) is not None for point in points)


class Search:
    """Looks for both sides of landmarks, by moving one input at a time.

    Args:
        formulas: Their constants suggest values to try.
        ranges: No point leaves them.
        edges: The search starts from points where these are all positive, if it can find any.
    """

    def __init__(self, formulas: Sequence[Expression], ranges: Ranges, edges: Sequence[Expression]) -> None:
        self._formulas = formulas
        self._names = sorted(set().union(*map(variables, formulas)))
        self._ranges = ranges
        self._edges = edges
        self._nodes_left = _SEARCH_NODES
        self._sizes: dict[int, tuple[Expression, int]] = {}
        self._lines: dict[Bounds | None, list[Fraction]] = {}

    def around(self, landmarks: Sequence[Expression], corners: Sequence[Expression] = ()) -> Iterator[Point]:
        """Points of the domain, and from each of them points on both sides of each landmark.

        One piece of a formula can switch another off, so searches also start on each side of `corners`.
        """
        changing = [landmark for landmark in landmarks if not self._is_positive(landmark)]
        for start in self._starts(corners):
            if self._nodes_left <= 0:
                return
            yield start
            for landmark in changing:
                yield from self._across(landmark, start)

    def _starts(self, corners: Sequence[Expression]) -> Iterator[Point]:
        first, second = islice(scattered(self._names, self._ranges), 2)
        starts = [self._moved_until_positive(self._edges, point) for point in (first, second)]
        yield from starts
        opposites = [negation(corner) for corner in corners]
        for sides in (corners, opposites, *([side] for side in (*corners, *opposites))):
            if not any(all(self._sign(side, start) == 1 for side in sides) for start in starts):
                starts.append(self._moved_until_positive([*self._edges, *sides], starts[0]))
                yield starts[-1]

    def _is_positive(self, landmark: Expression) -> bool:
        """Whether it is plainly above zero all through the ranges, so that there is no other side."""
        match landmark:
            case Variable(name):
                return name in self._ranges and self._ranges[name][0] > 0
            case Number(value):
                return value > 0
            case Sum(terms):
                return all(sign > 0 and self._is_positive(term) for sign, term in terms)
            case Power(base, _):
                return self._is_positive(base)
            case Product() | Call("sqrt" | "pi"):
                return all(map(self._is_positive, children(landmark)))
        return False

    def _moved_until_positive(self, landmarks: Sequence[Expression], point: Point) -> Point:
        """The point, moved to where as many of the landmarks as possible are positive."""

        def positives(candidate: Point) -> list[bool]:
            return [self._sign(landmark, candidate) == 1 for landmark in landmarks]

        for landmark in landmarks:
            if self._sign(landmark, point) != 1:
                point = max([point, *self._across(landmark, point)], key=positives)
        return point

    def _across(self, landmark: Expression, start: Point) -> Iterator[Point]:
        """Points on both sides of where the landmark changes sign, as each input moves along its line."""
        point, crossed = start, False
        for name in sorted(variables(landmark)):
            if self._nodes_left <= 0:
                return
            line = [{**point, name: value} for value in self._line(name)]
            values = [self._value(landmark, stop) for stop in line]
            changes = [at for at, pair in enumerate(pairwise(map(_sign, values))) if pair[0] != pair[1]]
            # A periodic landmark changes sign all along the line: the middle and the ends are enough.
            for at in sorted({*changes[:1], *changes[len(changes) // 2 - 1 :][:3], *changes[-1:]}):
                yield from (line[at], line[at + 1], *self._bisect(landmark, name, line[at], line[at + 1]))
            crossed = crossed or {-1, 1} <= set(map(_sign, values))
            if not crossed and (nearest := _nearest_zero(values)) is not None:
                # It may touch zero, cross between two stops, or cross once other inputs have moved too.
                point = line[nearest]
                for at in sorted({nearest, *_innermost_valleys(values)} - {0, len(line) - 1}):
                    low, high = line[at - 1], line[at + 1]
                    yield from (low, high, *self._dip(landmark, name, low, high))
        if not crossed:
            yield point

    def _dip(self, landmark: Expression, name: str, low: Point, high: Point) -> Iterator[Point]:
        """Seeks the other sign between two points of one sign, as in the brief dip of `0.999 - sin(A)`."""
        sign = self._sign(landmark, low)
        for _ in range(_HALVINGS):
            middle = {**low, name: (low[name] + high[name]) / 2}
            beside = {**low, name: middle[name] + (high[name] - low[name]) / 1024}
            here, there = self._value(landmark, middle), self._value(landmark, beside)
            if sign is None or here is None or there is None:
                return
            if _sign(here) == -sign:
                yield middle
                return
            if abs(there) < abs(here):
                low = middle
            else:
                high = middle

    def _bisect(self, landmark: Expression, name: str, low: Point, high: Point) -> tuple[Point, Point]:
        low_sign = self._sign(landmark, low)
        for _ in range(_HALVINGS):
            middle = {**low, name: (low[name] + high[name]) / 2}
            if self._sign(landmark, middle) == low_sign:
                low = middle
            else:
                high = middle
        return low, high

    def _line(self, name: str) -> list[Fraction]:
        """The stops of a search: the values that an input takes, in order."""
        bounds = self._ranges.get(name)
        if bounds not in self._lines:
            values = [sign * size for size in self._magnitudes for sign in (-1, 1)]
            if bounds:
                low, high = bounds
                margin = min(size for size in (abs(low), abs(high), high - low) if size) * _NUDGE
                step = (high - low - 3 * margin) / _STEPS_IN_RANGE
                values = [value for value in values if low + 2 * margin < value < high - 3 * margin]
                values += [low + margin + step * count for count in range(_STEPS_IN_RANGE + 1)]
            self._lines[bounds] = sorted(set(values))
        return self._lines[bounds]

    @cached_property
    def _magnitudes(self) -> list[Fraction]:
        found = {constant for formula in self._formulas for constant in constants(formula)}
        unusual = sorted(found, key=lambda size: (max(size, 1 / size), size))[-_MOST_CONSTANTS:]
        sizes = {*unusual, *(Fraction(10) ** exponent for exponent in _POWERS_OF_TEN)}
        sizes |= {2 * unusual[-1], 2 / unusual[-1]} if unusual else set()
        return [size * (1 + _NUDGE) for size in sizes]

    def _sign(self, landmark: Expression, point: Point) -> int | None:
        return _sign(self._value(landmark, point))

    def _value(self, landmark: Expression, point: Point) -> arb | None:
        if id(landmark) not in self._sizes:
            self._sizes[id(landmark)] = landmark, sum(1 for _ in walk(landmark))
        self._nodes_left -= self._sizes[id(landmark)][1]
        return rough_value(landmark, point) if self._nodes_left > 0 else None


def rough_value(expression: Expression, point: Point) -> arb | None:
    """Its value at a low precision, or None if that does not show one."""
    try:
        with precision(_SEARCH_BITS):
            return arb(Evaluator(point).value(expression))
    except (Undefined, Unsettled):
        return None


def side(landmark: Expression, point: Point) -> int | None:
    """The sign of a landmark at a point, or None if it has none for certain."""
    return _sign(rough_value(landmark, point))


def _nearest_zero(values: Sequence[arb | None]) -> int | None:
    """The place of the value nearest 0. Of equal ones it is the outermost, which is past a min or max."""
    middle = len(values) // 2
    ranks = {at: (abs(one).mid(), -abs(at - middle)) for at, one in enumerate(values) if one is not None}
    return min(ranks, key=ranks.__getitem__, default=None)


def _innermost_valleys(values: Sequence[arb | None]) -> list[int]:
    """The two most central stops nearer 0 than their neighbours. Further out, stops skip whole periods."""
    valleys = []
    for at in range(1, len(values) - 1):
        sizes = [abs(one) for one in values[at - 1 : at + 2] if one is not None]
        if len(sizes) == 3 and sizes[0] > sizes[1] < sizes[2]:
            valleys.append(at)
    return sorted(valleys, key=lambda at: abs(at - len(values) // 2))[:2]


def _sign(value: arb | None) -> int | None:
    if value is None or may_be_zero(value):
        return None
    return 1 if value > 0 else -1
