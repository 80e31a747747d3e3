"""The value of an expression at a point: exact where it is rational, else to many digits."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from inquiry_eval import limits
from inquiry_eval.equations.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    walk,
)

Point = Mapping[str, Fraction]

_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
INVERSES = {name: "a" + name for name in _TRIGONOMETRIC}
FUNCTIONS = ("sqrt", "exp", "log", "abs", "max", "min", *INVERSES, *INVERSES.values())

_LARGEST_BITS = limits.OUTPUT_DIGITS * 10 // 3
_LARGEST_EXACT_POWER_BITS = 200_000


def evaluate(expression: Expression, point: Point, digits: int = 50) -> Fraction | None:
    """The value, or None where it is undefined, not real, or too large."""
    try:
        value = _value(expression, point, digits)
    except (ZeroDivisionError, OverflowError, ValueError):
        return None
    return value if value.numerator.bit_length() - value.denominator.bit_length() <= _LARGEST_BITS else None


def measure(expression: Expression, point: Point) -> Fraction | None:
    """The value to show a learner: sin(pi) is 0 and tan(pi/2) is undefined, not rounding error."""
    coarse = evaluate(expression, point, 50)
    if coarse is None or is_rational(expression):
        return coarse
    for digits in (100, 400):
        fine = evaluate(expression, point, digits)
        if fine is None or abs(fine - coarse) <= abs(fine) / 10**20:
            return fine
        shrinking, coarse = abs(fine) < abs(coarse), fine
    return Fraction(0) if shrinking else None


def is_rational(expression: Expression) -> bool:
    """Whether it is built from + - * / and whole powers alone."""
    return not any(
        isinstance(node, Call) or (isinstance(node, Power) and whole_exponent(node) is None)
        for node in walk(expression)
    )


def whole_exponent(power: Power) -> int | None:
    if any(isinstance(node, Variable | Call) for node in walk(power.exponent)):
        return None
    value = evaluate(power.exponent, {})
    return value.numerator if value is not None and value.denominator == 1 else None


def _value(expression: Expression, point: Point, digits: int) -> Fraction:
    match expression:
        case Variable(name):
            return point[name]
        case Number(value):
            return value
        case Sum(terms):
            total = Fraction(0)
            for sign, term in terms:
                value = _value(term, point, digits)
                total = total + value if sign > 0 else total - value
            return total
        case Product(factors):
            total = _value(factors[0][1], point, digits)
            for up, factor in factors[1:]:
                value = _value(factor, point, digits)
                total = total * value if up > 0 else total / value
            return total
        case Power(base, exponent):
            return _power(_value(base, point, digits), _value(exponent, point, digits), digits)
        case Call(function, arguments):
            return _call(function, [_value(argument, point, digits) for argument in arguments], digits)


def _power(base: Fraction, exponent: Fraction, digits: int) -> Fraction:
    size = base.numerator.bit_length() + base.denominator.bit_length()
    whole = exponent.denominator == 1
    if (
        whole
        and abs(exponent) <= limits.EXPRESSION_DIGITS
        and size * abs(exponent) <= _LARGEST_EXACT_POWER_BITS
    ):
        return base**exponent.numerator
    if base == 0 and exponent > 0:
        return base
    if base <= 0 and not (base and whole):
        raise ValueError("not a real number")
    magnitude = _call("exp", [exponent * _call("log", [abs(base)], digits + 10)], digits)
    return -magnitude if base < 0 and exponent.numerator % 2 else magnitude


def _call(function: str, arguments: list[Fraction], digits: int) -> Fraction:
    if function in ("max", "min"):
        return max(arguments) if function == "max" else min(arguments)
    if function == "abs":
        return abs(arguments[0])
    if function in ("exp", "sinh", "cosh", "tanh") and abs(arguments[0]) > _LARGEST_BITS:
        if function == "tanh":
            return Fraction(1 if arguments[0] > 0 else -1)
        if function == "exp" and arguments[0] < 0:
            return Fraction(0)
        raise OverflowError
    if arguments and abs(arguments[0]) > 2**_LARGEST_BITS:
        raise OverflowError

    import mpmath

    with mpmath.workdps(digits):
        values = [mpmath.mpf(argument.numerator) / argument.denominator for argument in arguments]
        result: Any = getattr(mpmath, function)(*values) if values else +mpmath.pi
        if not isinstance(result, mpmath.mpf) or not mpmath.isfinite(result):
            raise ValueError("not a real number")
        mantissa, exponent = result.man_exp
        if exponent < -_LARGEST_EXACT_POWER_BITS:
            return Fraction(0)
        magnitude = abs(int(mantissa)) * Fraction(2) ** int(exponent)
        return -magnitude if result < 0 else magnitude
