"""The value of an expression at a point, as a fraction in which every digit can be trusted."""

from fractions import Fraction

from flint import arb, fmpq

from inquiry_eval import limits
from inquiry_eval.equations.numeric.balls import (
    PRECISIONS,
    Evaluator,
    Point as Point,
    Undefined,
    Unsettled,
    Value,
    magnitude,
    precision,
)
from inquiry_eval.equations.syntax.numbers import significant_place
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Variable, walk

_OUTPUT_BITS = limits.OUTPUT_DIGITS * 10 // 3
_LARGEST, _SMALLEST, _NARROW = (arb(2) ** (times * _OUTPUT_BITS) for times in (1, -1, -2))
_LONGEST_FRACTION = PRECISIONS[-1]  # bits; a longer one is rounded, since Python is slow with it


def evaluate(expression: Expression, point: Point, digits: int = 50) -> Fraction | None:
    """The value, or None where it is undefined, not real, or too large.

    A rational value is exact. Any other is right to `digits` decimals and significant digits, so sin(pi)
    is 0 and tan(pi/2) is undefined.
    """
    for bits in PRECISIONS:
        evaluator = _Snapping(point) if bits == PRECISIONS[-1] else Evaluator(point)
        try:
            with precision(bits):
                return _as_fraction(evaluator.value(expression), digits)
        except Undefined:
            return None
        except Unsettled:
            continue
    return None


def measure(expression: Expression, point: Point) -> Fraction | None:
    """The value to show a learner. One too small to write out is 0."""
    value = evaluate(expression, point)
    if value and value.denominator.bit_length() - value.numerator.bit_length() > _OUTPUT_BITS:
        return Fraction(0)
    return value


def is_rational(expression: Expression) -> bool:
    """Whether it is built from + - * / and whole powers alone."""
    return not any(is_function(node) for node in walk(expression))


def is_function(node: Expression) -> bool:
    """Whether this node itself is a call, or a power that is not a whole one."""
    return isinstance(node, Call) or (isinstance(node, Power) and whole_exponent(node) is None)


def whole_exponent(power: Power) -> int | None:
    """The exponent, if it is a constant whole number."""
    if isinstance(power.exponent, Number):
        number = power.exponent.value
        return number.numerator if number.denominator == 1 else None
    if any(isinstance(node, Variable | Call) for node in walk(power.exponent)):
        return None
    try:
        with precision(PRECISIONS[0]):
            value = Evaluator({}).value(power.exponent)
    except (Undefined, Unsettled):
        return None
    return int(value.p) if isinstance(value, fmpq) and value.q == 1 else None


class _Snapping(Evaluator):
    """Rounds to a whole number any value that thousands of digits cannot tell from one: a last resort."""

    def value(self, expression: Expression) -> Value:
        return self._snapped(super().value(expression))

    def gap(self, left: Expression, right: Expression) -> Value:
        return self._snapped(super().gap(left, right))

    @staticmethod
    def _snapped(value: Value) -> Value:
        if isinstance(value, arb) and value.rad() < _NARROW and abs(value) < _LARGEST:
            # Not `unique_fmpz`: FLINT aborts the process on a ball as small as exp(-1e100).
            whole = (value + fmpq(1, 2)).mid().floor()
            if value.contains(whole):
                return whole.fmpq()
        return value


def _as_fraction(value: Value, digits: int) -> Fraction | None:
    if isinstance(value, fmpq) and value.height_bits() <= _LONGEST_FRACTION:
        return Fraction(int(value.p), int(value.q)) if magnitude(value) <= _OUTPUT_BITS else None
    ball = arb(value)
    if ball.abs_lower() > _LARGEST:
        return None
    if ball.abs_upper() < _SMALLEST:
        return Fraction(0)
    if not ball.rad() * 10 ** (digits + 10) < ball.abs_lower().min(arb(1)):
        raise Unsettled
    exact = ball.mid().fmpq()
    middle = Fraction(int(exact.p), int(exact.q))
    # Rounding in decimal gives every form of one value the same fraction: sqrt(2)**2 is 2.
    return round(middle, max(digits, significant_place(middle, digits)))
