"""Partial credit for an answer: how well it predicts the truth within the inputs' ranges."""

from math import nan

import numpy as np

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.floats import fixed_points, values_at

_TOLERANCE = 0.01


def prediction(equation: Equation, answer: str | None) -> float:
    """The share of 100 fixed points in range at which the answer is within 1% of the truth.

    It is NaN unless every input has a range. Points at which the truth is undefined do not count.

    Args:
        equation: The hidden equation.
        answer: The answer as it was written. None, or one that cannot be read, scores 0.
    """
    if any(name not in equation.ranges for name in equation.inputs):
        return nan
    expression = readable(answer or "", equation.inputs, equation.output)
    if answer is None or expression is None:
        return 0.0
    points = fixed_points(equation)
    truth, predicted = values_at(equation.expression, points), values_at(expression, points)
    defined = np.isfinite(truth)
    close = np.isclose(predicted[defined], truth[defined], rtol=_TOLERANCE, atol=0)
    if close.size and close.all():
        return 1.0
    # Floating point can lose every digit of an equal form, such as a large power multiplied out.
    if equation.grade(answer) is Grade.CORRECT:
        return 1.0
    return float(close.mean()) if close.size else nan
