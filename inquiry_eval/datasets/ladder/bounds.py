"""Proves by interval arithmetic that an expression stays finite and smooth over its inputs' ranges."""

import numpy as np

from inquiry_eval.datasets.ladder.grammar import Grammar
from inquiry_eval.datasets.ladder.portable import FUNCTIONS
from inquiry_eval.datasets.ladder.tree_cache import by_identity
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Product, Sum, Variable

Interval = tuple[float, float]

_CLEAR_OF_ZERO = 0.05
_LARGEST_EXPONENT = 6
_WIDEST_ANGLE = 16.5  # under three periods


class Unfair(Exception):
    """The expression breaks a rule of the ladder."""


@by_identity
def bounds(expression: Expression, grammar: Grammar) -> Interval:
    """Returns an interval that holds every value of the expression.

    Raises `Unfair` if it may have a pole, leave a function's domain, grow too large or oscillate too fast.
    """
    match expression:
        case Variable():
            return grammar.low, grammar.high
        case Number(value):
            return float(value), float(value)
        case Sum(terms):
            low, high = 0.0, 0.0
            for sign, term in terms:
                least, most = _times((sign, sign), bounds(term, grammar))
                low, high = low + least, high + most
            return low, high
        case Product(factors):
            total = (1.0, 1.0)
            for exponent, factor in factors:
                interval = bounds(factor, grammar)
                total = _times(total, interval if exponent > 0 else _inverse(interval))
            return total
        case Power(base, Number(exponent)):
            return _power(bounds(base, grammar), int(exponent))
        case Call(function, (argument,)):
            return _call(function, bounds(argument, grammar))
    raise Unfair


def _times(left: Interval, right: Interval) -> Interval:
    corners = [one * other for one in left for other in right]
    return min(corners), max(corners)


def _inverse(interval: Interval) -> Interval:
    low, high = interval
    if low < _CLEAR_OF_ZERO and high > -_CLEAR_OF_ZERO:
        raise Unfair
    return 1 / high, 1 / low


def _power(interval: Interval, exponent: int) -> Interval:
    low, high = interval
    if exponent == 3:
        return low * low * low, high * high * high
    least = 0 if low < 0 < high else min(low * low, high * high)
    return least, max(low * low, high * high)


def _call(function: str, interval: Interval) -> Interval:
    low, high = interval
    if function in ("sin", "cos"):
        if high - low > _WIDEST_ANGLE:
            raise Unfair
        return -1, 1
    if function == "exp" and max(-low, high) > _LARGEST_EXPONENT:
        raise Unfair
    if function in ("sqrt", "log") and low < _CLEAR_OF_ZERO:
        raise Unfair
    least, most = FUNCTIONS[function](np.array(interval, dtype=float))
    return float(least), float(most)
