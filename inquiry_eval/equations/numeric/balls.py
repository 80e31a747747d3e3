"""Arithmetic with error bounds. A value is an exact fraction or a ball that holds the true value."""

import operator
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq

from inquiry_eval.equations.syntax.functions import DOMAINS
from inquiry_eval.equations.syntax.tree import (
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    Variable,
    branches,
    is_cases,
)

Point = Mapping[str, Fraction]
Value = fmpq | arb

PRECISIONS = (512, 2048, 16_384)  # bits; each is tried when the one before leaves the question open
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_LONGEST_EXACT = 50_000  # bits; a longer fraction becomes a ball, so that no value is slow to work with
_ZERO, _ONE = fmpq(0), fmpq(1)
_PRECISION_LOCK = threading.RLock()


class Undefined(ArithmeticError):
    """The expression certainly has no real value at the point."""


class Unsettled(ArithmeticError):
    """The balls are too wide to tell whether it has a value. A higher precision may tell."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Sets the precision for a block. FLINT has one for the whole process, so threads take turns."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def magnitude(value: Value) -> int:
    """The base-2 logarithm of its size, to within 1. For a ball, that of its middle."""
    if isinstance(value, fmpq):
        return int(value.p.bit_length() - value.q.bit_length())
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa.bit_length() + exponent)


def may_be_zero(value: Value) -> bool:
    return not (value > _ZERO or value < _ZERO)


class Evaluator:
    """Evaluates expressions at one point. Use it inside one `precision`."""

    def __init__(self, point: Point) -> None:
        self._point = {name: fmpq(value.numerator, value.denominator) for name, value in point.items()}
        self._known: dict[int, Value] = {}

    def value(self, expression: Expression) -> Value:
        """The expression's value. Raises `Undefined` or `Unsettled`."""
        # An expanded formula repeats its calls and powers, and the parser makes the repeats one object.
        value = self._known.get(id(expression))
        if value is None:
            value = self._known[id(expression)] = self._compute(expression)
        return value

    def holds(self, condition: Expression) -> bool:
        """Whether a condition is true. Raises `Undefined` or `Unsettled`."""
        assert isinstance(condition, Call)
        function, parts = condition.function, condition.arguments
        if function not in COMPARE:
            held = map(self.holds, parts)
            return not any(held) if function == "not" else all(held) if function == "and" else any(held)
        gap = self.gap(*parts)
        if may_be_zero(gap) and not gap == _ZERO:
            raise Unsettled
        return bool(COMPARE[function](gap, _ZERO))

    def gap(self, left: Expression, right: Expression) -> Value:
        return self.value(left) - self.value(right)

    def sum(self, terms: list[Value]) -> Value:
        total = terms[0]
        for term in terms[1:]:
            total = _shortened(total + term)
        return total

    def power(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, fmpq) and exponent.q == 1:
            return _whole_power(base, int(exponent.p))
        if base > _ZERO:
            return _settled(arb(base) ** arb(exponent))
        if base == _ZERO and exponent > _ZERO:
            return _ZERO
        is_fractional = isinstance(exponent, fmpq) or not exponent.contains_integer()
        raise Undefined if base <= _ZERO and is_fractional else Unsettled

    def call(self, function: str, arguments: list[Value]) -> Value:
        if function == "pi":
            return arb.pi()
        if function == "max":
            return reduce(_larger, arguments)
        if function == "min":
            return -reduce(_larger, [-argument for argument in arguments])
        (argument,) = arguments
        if function == "abs":
            return _absolute(argument)
        if function == "cbrt":
            root = self.power(_absolute(argument), fmpq(1, 3))
            return -root if argument < _ZERO else root
        low, high = DOMAINS.get(function, (None, None))
        if (low is not None and argument < low) or (high is not None and argument > high):
            raise Undefined
        return _settled(getattr(arb(argument), function)())

    def _compute(self, expression: Expression) -> Value:
        match expression:
            case Variable():
                return self._point[expression.name]
            case Number():
                return fmpq(expression.value.numerator, expression.value.denominator)
            case Product():
                return self._product(expression)
            case Sum():
                return self.sum([sign * self.value(term) for sign, term in expression.terms])
            case Power():
                return self.power(self.value(expression.base), self.value(expression.exponent))
        if is_cases(expression):
            pairs, otherwise = branches(expression)
            if chosen := next((value for condition, value in pairs if self.holds(condition)), otherwise):
                return self.value(chosen)
            raise Undefined
        return self.call(expression.function, [self.value(argument) for argument in expression.arguments])

    def _product(self, product: Product) -> Value:
        total: Value = _ONE
        for exponent, factor in product.factors:
            value = self.value(factor)
            total = _shortened(total * (value if exponent > 0 else _reciprocal(value)))
        return total


def _absolute(value: Value) -> Value:
    if isinstance(value, arb):
        return abs(value)
    return -value if value < _ZERO else value


def _reciprocal(value: Value) -> Value:
    if may_be_zero(value):
        raise Undefined if value == _ZERO else Unsettled
    return _ONE / value


def _whole_power(base: Value, exponent: int) -> Value:
    if exponent < 0:
        base, exponent = _reciprocal(base), -exponent
    if exponent == 0:
        return _ONE
    if base == _ZERO:
        return _ZERO
    if isinstance(base, fmpq) and base.height_bits() * exponent <= _LONGEST_EXACT:
        return base**exponent
    if may_be_zero(base):
        bound = arb(base).abs_upper() ** exponent
        return _settled(bound.union(-bound))
    size = _settled(abs(arb(base)) ** exponent)
    return -size if base < _ZERO and exponent % 2 else size


def _larger(left: Value, right: Value) -> Value:
    if left >= right:
        return left
    return right if right >= left else arb(left).max(arb(right))


def _shortened(value: Value) -> Value:
    return arb(value) if isinstance(value, fmpq) and value.height_bits() > _LONGEST_EXACT else value


def _settled(ball: arb) -> Value:
    """A function's result, as a fraction if it has no error, like sqrt(4) or cos(0)."""
    if not ball.is_finite():
        raise Unsettled
    return ball.fmpq() if ball.is_exact() and abs(magnitude(ball)) < _LONGEST_EXACT else ball
