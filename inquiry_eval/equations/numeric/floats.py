"""An expression's values at many fixed points at once, in floating point: quick, and not for grading."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Product, Sum, Variable
from inquiry_eval.seeding import seeded_unit

Floats = NDArray[np.float64]
Points = Mapping[str, Floats]

POINTS = 100
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
}


def fixed_points(equation: Equation) -> Points:
    """Each input's values: even over its range or, with none, from 0.01 to 1,000 and some negative."""
    points = {}
    for place, name in enumerate(equation.inputs):
        if name in equation.ranges:
            low, high = map(as_float, equation.ranges[name])
            points[name] = low + (high - low) * _draws("value", place)
        else:
            signs = np.where(_draws("sign", place) < 0.25, -1, 1)
            points[name] = signs * 10 ** (5 * _draws("value", place) - 2)
    return points


@np.errstate(all="ignore")
def values_at(expression: Expression, points: Points) -> Floats:
    """The value at each point. It is not finite where the expression is undefined or too large."""
    match expression:
        case Variable(name):
            return points[name]
        case Number(value):
            return np.full(POINTS, as_float(value))
        case Sum(terms):
            return sum((sign * values_at(term, points) for sign, term in terms), np.zeros(POINTS))
        case Product(factors):
            total: Floats = np.ones(POINTS)
            for exponent, factor in factors:
                values = values_at(factor, points)
                total = total * values if exponent > 0 else total / values
            return total
        case Power(base, exponent):
            return values_at(base, points) ** values_at(exponent, points)
        case Call(_, ()):
            return np.full(POINTS, as_float(evaluate(expression, {})))
        case Call(function, (argument,)) if function in _FUNCTIONS:
            return _FUNCTIONS[function](values_at(argument, points))
        case Call(function, arguments):
            columns = [values_at(argument, points) for argument in arguments]
            return np.array([_called(function, row) for row in zip(*columns, strict=True)])


def _called(function: str, arguments: Sequence[float]) -> float:
    if not np.isfinite(arguments).all():
        return np.nan
    return as_float(evaluate(Call(function, tuple(Number(Fraction(one)) for one in arguments)), {}))


def as_float(value: Fraction | None) -> float:
    try:
        return np.nan if value is None else float(value)
    except OverflowError:
        return np.nan


@cache
def _draws(purpose: str, place: int) -> Floats:
    # Keyed by an input's place, so that renaming the inputs moves no point.
    return np.array([seeded_unit("prediction", purpose, place, index) for index in range(POINTS)])
