"""An expression's values at many fixed points at once, in floating point: quick, and not for grading."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.equivalence.points import Choices, Ranges
from inquiry_eval.equations.numeric.balls import COMPARE
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.syntax.functions import INVERSES, RECIPROCALS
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
from inquiry_eval.seeding import seeded_unit

Floats = NDArray[np.float64]
Points = Mapping[str, Floats]

POINTS = 100
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    **{name: getattr(np, name) for name in ("sqrt", "cbrt", "exp", "log", "abs")},
    **{name: getattr(np, name) for name in RECIPROCALS.values()},
    **{INVERSES[name]: getattr(np, "arc" + name) for name in RECIPROCALS.values()},
}
_OF_SEVERAL = COMPARE | {"and": np.minimum, "or": np.maximum, "min": np.minimum, "max": np.maximum}


def fixed_points(inputs: Sequence[str], ranges: Ranges, choices: Choices, count: int = POINTS) -> Points:
    """Each input's values: even over its range or, with none, from 0.01 to 1,000 and some negative.

    Listed values are dealt out evenly, so that every named choice is among them.
    """
    points = {}
    for place, name in enumerate(inputs):
        draws = _draws("value", place, count)
        if name in choices:
            listed, ranks = choices[name], draws.argsort().argsort().tolist()
            points[name] = np.array([listed[rank * len(listed) // count] for rank in ranks], dtype=float)
        elif name in ranges:
            low, high = map(as_float, ranges[name])
            points[name] = low + (high - low) * draws
        else:
            signs = np.where(_draws("sign", place, count) < 0.25, -1, 1)
            points[name] = signs * 10 ** (5 * draws - 2)
    return points


@np.errstate(all="ignore")
def values_at(expression: Expression, points: Points) -> Floats:
    """The value at each point. It is not finite where the expression is undefined or too large.

    The inputs' arrays may have any shapes that broadcast together. A condition's value is 1 or 0.
    """
    shape = np.broadcast_shapes(*(values.shape for values in points.values())) if points else POINTS
    return _values(expression, points, np.zeros(shape))


def _values(expression: Expression, points: Points, zeros: Floats) -> Floats:
    match expression:
        case Variable(name):
            return points[name]
        case Number(value):
            return zeros + as_float(value)
        case Sum(terms):
            return sum((sign * _values(term, points, zeros) for sign, term in terms), zeros)
        case Product(factors):
            total: Floats = zeros + 1
            for exponent, factor in factors:
                values = _values(factor, points, zeros)
                total = total * values if exponent > 0 else total / values
            return total
        case Power(base, exponent):
            return _values(base, points, zeros) ** _values(exponent, points, zeros)
        case Call(_, ()):
            return zeros + as_float(evaluate(expression, {}))
        case Call("not", (condition,)):
            return np.where(_values(condition, points, zeros) == 0, 1.0, zeros)
        case Call(function, (argument,)) if function in RECIPROCALS:
            return 1 / _values(Call(RECIPROCALS[function], (argument,)), points, zeros)
        case Call(function, (argument,)) if function in _FUNCTIONS:
            return _FUNCTIONS[function](_values(argument, points, zeros))
        case Call() if is_cases(expression):
            pairs, otherwise = branches(expression)
            total = _values(otherwise, points, zeros) if otherwise else zeros + np.nan
            for condition, chosen in reversed(pairs):
                total = np.where(_values(condition, points, zeros), _values(chosen, points, zeros), total)
            return total
        case Call(function, arguments):
            columns = [_values(argument, points, zeros) for argument in arguments]
            total = zeros + reduce(_OF_SEVERAL[function], columns)
            return total


def as_float(value: Fraction | None) -> float:
    try:
        return np.nan if value is None else float(value)
    except OverflowError:
        return np.nan


@cache
def _draws(purpose: str, place: int, count: int) -> Floats:
    # Keyed by an input's place, so that renaming the inputs moves no point.
    return np.array([seeded_unit("prediction", purpose, place, index) for index in range(count)])
