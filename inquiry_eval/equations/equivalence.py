"""Whether two expressions are the same function. docs/grading.md states the method."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from inquiry_eval.equations.algebra import proves_equal, rationals_equal
from inquiry_eval.equations.evaluation import Point, evaluate, is_rational
from inquiry_eval.equations.size import weigh
from inquiry_eval.equations.tree import Expression, variables
from inquiry_eval.seeding import seeded_below

Ranges = Mapping[str, tuple[Fraction, Fraction]]

_AGREEING_POINTS = 32
_FEWEST_POINTS = 6
_TRIED_POINTS = 400
_AGREEING_DIGITS = 40
_GUARD_DIGITS = 20


def equivalent(answer: Expression, truth: Expression, ranges: Ranges | None = None) -> bool:
    """Raises `Unreadable` if the answer is too large to decide on."""
    if is_rational(truth):
        if is_rational(answer):
            # One exact value that differs settles most answers without any expansion.
            point = next(sample_points(variables(answer) | variables(truth), {}))
            values = evaluate(answer, point), evaluate(truth, point)
            return (None in values or values[0] == values[1]) and rationals_equal(answer, truth)
        if not ranges:
            return _agree_numerically(answer, truth, {}) and proves_equal(answer, truth)
    return answer == truth or _agree_numerically(answer, truth, ranges or {})


def sample_points(names: set[str], ranges: Ranges) -> Iterator[Point]:
    """A fixed run of points: inside each range, and elsewhere of both signs and of several sizes."""
    for index in range(_TRIED_POINTS):
        yield {name: _sample(name, index, ranges.get(name)) for name in names}


@lru_cache(maxsize=16_384)
def _sample(name: str, index: int, bounds: tuple[Fraction, Fraction] | None) -> Fraction:
    unit = Fraction(1 + seeded_below(1_000_002, name, index), 1_000_003)
    if bounds:
        return bounds[0] + (bounds[1] - bounds[0]) * unit
    # Every other point is all positive, where roots and logarithms of many inputs are defined.
    sign = -1 if index % 2 and seeded_below(2, "sign", name, index) else 1
    return sign * unit * (1, 5, 5, 100)[seeded_below(4, "size", name, index // 3 if index % 3 else 0)]


def _agree_numerically(answer: Expression, truth: Expression, ranges: Ranges) -> bool:
    # Long numbers raise the precision, so that 1e-60 cannot hide below it.
    digits = _AGREEING_DIGITS + int(weigh(answer)[1] + weigh(truth)[1])
    names = variables(answer) | variables(truth)
    agreed = skipped = 0
    for point in sample_points(names, ranges):
        if evaluate(truth, point, digits + _GUARD_DIGITS) is None:
            continue
        same = _agree_at(answer, truth, point, digits)
        if same is False or (same is None and names <= ranges.keys()):
            return False
        agreed, skipped = agreed + bool(same), skipped + (same is None)
        if agreed == _AGREEING_POINTS or skipped == 4 * _AGREEING_POINTS:
            break
    return agreed >= _FEWEST_POINTS


def _agree_at(answer: Expression, truth: Expression, point: Point, digits: int) -> bool | None:
    """None where either is undefined. A gap that is only rounding error closes at a higher precision."""
    for precision in (digits + _GUARD_DIGITS, 3 * (digits + _GUARD_DIGITS)):
        found, expected = evaluate(answer, point, precision), evaluate(truth, point, precision)
        if found is None or expected is None:
            return None
        if abs(found - expected) * 10**digits <= abs(expected):
            return True
    return found is not None and expected == 0 and abs(found) * 10 ** (3 * digits) <= 1
