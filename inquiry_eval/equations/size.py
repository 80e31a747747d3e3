"""Refuses expressions that would take long to evaluate, before any of that work is done."""

import math
from fractions import Fraction

from inquiry_eval import limits
from inquiry_eval.equations.evaluation import evaluate
from inquiry_eval.equations.tree import Call, Expression, Number, Power, Variable, children, variables, walk
from inquiry_eval.errors import Unreadable


def check_length(text: str) -> None:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise Unreadable(f"it is longer than {limits.EXPRESSION_CHARACTERS} characters")


def check_size(expression: Expression) -> None:
    if (
        sum(isinstance(node, Call | Power) and _is_costly(node) for node in walk(expression))
        > limits.EXPRESSION_FUNCTIONS
    ):
        raise Unreadable(f"it calls more than {limits.EXPRESSION_FUNCTIONS} functions")
    weigh(expression)


def weigh(expression: Expression) -> tuple[float, float]:
    """Upper bounds on its degree and on the digits of its numbers, with every power written out."""
    if isinstance(expression, Variable):
        return 1, 0
    if isinstance(expression, Number):
        degree, digits = (
            0.0,
            math.log10(max(abs(expression.value.numerator), expression.value.denominator, 2)),
        )
    else:
        parts = [weigh(child) for child in children(expression)]
        degree, digits = sum(part[0] for part in parts), sum(part[1] for part in parts)
        if isinstance(expression, Power) and not variables(expression.exponent):
            times = max(Fraction(1), abs(evaluate(expression.exponent, {}) or Fraction(0)))
            if times > (limits.POWER if parts[0][0] else limits.EXPRESSION_DIGITS):
                raise Unreadable(f"a power is larger than {limits.POWER}")
            degree, digits = parts[0][0] * float(times), max(parts[0][1], 0.3) * float(times)
    if degree > limits.EXPRESSION_DEGREE:
        raise Unreadable(f"its degree is above {limits.EXPRESSION_DEGREE}")
    if digits > limits.EXPRESSION_DIGITS:
        raise Unreadable(f"its numbers come to more than {limits.EXPRESSION_DIGITS} digits")
    return degree, digits


def _is_costly(node: Call | Power) -> bool:
    return isinstance(node, Call) or not (
        isinstance(node.exponent, Number) and node.exponent.value.denominator == 1
    )
