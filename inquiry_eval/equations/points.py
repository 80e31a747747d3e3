"""Chooses the points at which two formulas are compared: scattered ones, and ones aimed at landmarks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from flint import arb

from inquiry_eval.equations.balls import Evaluator, Point, Undefined, Unsettled, may_be_zero, precision
from inquiry_eval.equations.evaluation import evaluate
from inquiry_eval.equations.functions import negation
from inquiry_eval.equations.landmarks import Landmarks, constants
from inquiry_eval.equations.tree import Expression, variables, walk
from inquiry_eval.seeding import seeded_below

Bounds = tuple[Fraction, Fraction]
Ranges = Mapping[str, Bounds]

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
        sides: list[list[Expression]] = [[], []]
        if corners:
            sides += [list(corners), [negation(corner) for corner in corners]]
        for wanted, start in zip(sides, scattered(self._names, self._ranges), strict=False):
            start = self._moved_until_positive([*self._edges, *wanted], start)
            yield start
            for landmark in landmarks:
                yield from self._across(landmark, start)

    def _moved_until_positive(self, landmarks: list[Expression], point: Point) -> Point:
        def positives(candidate: Point) -> list[bool]:
            return [self._sign(landmark, candidate) == 1 for landmark in landmarks]

        for landmark in landmarks:
            if self._sign(landmark, point) != 1:
                point = max([point, *self._across(landmark, point)], key=positives)
        return point

    def _across(self, landmark: Expression, start: Point) -> Iterator[Point]:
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
            distances = {at: abs(value).mid() for at, value in enumerate(values) if value is not None}
            crossed = crossed or {-1, 1} <= set(map(_sign, values))
            if distances and not crossed:
                # It may touch zero without crossing, or cross only once other inputs have moved too.
                nearest = min(distances, key=distances.__getitem__)
                point = line[nearest]
                if 0 < nearest < len(line) - 1:
                    yield from (line[nearest - 1], line[nearest + 1])
        if not crossed:
            yield point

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
        """The values that an input takes in a search, in order."""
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


def _sign(value: arb | None) -> int | None:
    if value is None or may_be_zero(value):
        return None
    return 1 if value > 0 else -1
