"""The smooth piece of a formula that holds at a point."""

from functools import partial, reduce

from inquiry_eval.equations.equivalence.landmarks import absolute_of
from inquiry_eval.equations.equivalence.points import side
from inquiry_eval.equations.numeric.balls import Point
from inquiry_eval.equations.syntax.functions import call, difference, negation
from inquiry_eval.equations.syntax.tree import Call, Expression, map_children


def piece_at(point: Point, expression: Expression) -> Expression:
    """The formula with each abs, max and min replaced by the branch that it takes at the point."""
    expression = map_children(expression, partial(piece_at, point))
    if argument := absolute_of(expression):
        return _branch(point, "max", argument, negation(argument))
    if isinstance(expression, Call) and expression.function in ("max", "min"):
        return reduce(partial(_branch, point, expression.function), expression.arguments)
    return expression


def _branch(point: Point, function: str, left: Expression, right: Expression) -> Expression:
    sign = side(difference(left, right), point)
    if sign is None:
        return call(function, left, right)
    larger, smaller = (left, right) if sign > 0 else (right, left)
    return larger if function == "max" else smaller
