"""Refuses expressions that would take long to evaluate, before any of that work is done."""

import math
from fractions import Fraction

from inquiry_eval import limits
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.tree import (
    Expression,
    Number,
    Power,
    Product,
    Variable,
    children,
    variables,
)
from inquiry_eval.errors import Unreadable

Weight = tuple[float, float]  # the degree and the digits of the heaviest term


def check_length(text: str) -> None:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise Unreadable(f"it is longer than {limits.EXPRESSION_CHARACTERS:,} characters")


def check_weight(expression: Expression) -> None:
    """Raises `Unreadable` if a term would have too high a degree or too many digits, written out."""
    _weigh(expression, {})


def _weigh(expression: Expression, known: dict[int, Weight]) -> Weight:
    if id(expression) in known:
        return known[id(expression)]
    if isinstance(expression, Variable):
        degree, digits = 1.0, 0.0
    elif isinstance(expression, Number):
        degree, digits = 0.0, math.log10(max(expression.value.numerator, expression.value.denominator, 2))
    elif isinstance(expression, Power):
        degree, digits = _weigh_power(expression, known)
    else:
        weights = [_weigh(child, known) for child in children(expression)]
        degrees, lengths = zip((0.0, 0.0), *weights, strict=True)
        combine = sum if isinstance(expression, Product) else max
        degree, digits = combine(degrees), combine(lengths)
    if degree > limits.EXPRESSION_DEGREE:
        raise Unreadable(f"its degree is above {limits.EXPRESSION_DEGREE}")
    if digits > limits.EXPRESSION_DIGITS:
        raise Unreadable(f"a term's numbers come to more than {limits.EXPRESSION_DIGITS:,} digits")
    known[id(expression)] = degree, digits
    return degree, digits


def _weigh_power(power: Power, known: dict[int, Weight]) -> Weight:
    degree, digits = _weigh(power.base, known)
    if isinstance(power.exponent, Number):
        exponent: Fraction | None = power.exponent.value
    else:
        exponent_degree, exponent_digits = _weigh(power.exponent, known)
        if variables(power.exponent):
            return degree + exponent_degree, digits + exponent_digits
        exponent = evaluate(power.exponent, {})
    largest = limits.POWER if degree else limits.EXPRESSION_DIGITS
    if exponent is None:
        raise Unreadable("a power is undefined or too large")
    if abs(exponent.numerator) > largest * exponent.denominator:
        raise Unreadable(f"a power is larger than {largest:,}")
    times = max(1.0, abs(float(exponent)))
    return degree * times, max(digits, 0.3) * times
