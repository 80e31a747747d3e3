"""Checks an answer's cases against the inputs' domain, which the learner is told. The truth takes no part."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice

from inquiry_eval.equations.equivalence.landmarks import Landmarks
from inquiry_eval.equations.equivalence.points import Choices, Ranges, Search, snapped
from inquiry_eval.equations.equivalence.regions import Box, points_in, regions
from inquiry_eval.equations.numeric.evaluation import Point, evaluate
from inquiry_eval.equations.syntax.numbers import Choice, show
from inquiry_eval.equations.syntax.tree import (
    ANY_CASE,
    Call,
    Expression,
    Number,
    Variable,
    branches,
    cases,
    children,
    distinct_nodes,
    is_cases,
    plain,
)
from inquiry_eval.errors import Unreadable, excerpt

_POINTS_IN_A_BOX = 12
_NODES_EVALUATED = 100_000  # this bounds the time that a contrived answer can take
_YES, _NO = Number(Fraction(1)), Number(Fraction(0))


def check_cases(expression: Expression, ranges: Ranges, choices: Choices) -> None:
    """Raises `Unreadable`, and names a point, if the cases leave a gap or give two values somewhere.

    It also raises if a named choice is used in any way but to compare an input with one of its own.
    """
    nodes = distinct_nodes(expression)
    named = {name: listed for name, listed in choices.items() if not isinstance(listed, range)}
    if not named and not any(map(is_cases, nodes)):
        return
    _check_choices(expression, nodes, named)
    if any(map(_may_fail, nodes)):
        for point in islice(_doubtful_points(expression, ranges, choices), _NODES_EVALUATED // len(nodes)):
            _check_at(expression, point)


def _check_choices(expression: Expression, nodes: list[Expression], named: Choices) -> None:
    def is_named(node: Expression) -> bool:
        if isinstance(node, Variable):
            return node.name in named
        return isinstance(node, Number) and isinstance(node.value, Choice)

    for parts, node in [((expression,), None), *((children(node), node) for node in nodes)]:
        if not any(map(is_named, parts)):
            continue
        match node:
            case Call("==" | "!=", (Variable(name), Number(value)) | (Number(value), Variable(name))) if (
                value in named.get(name, ())
            ):
                continue
        name = next((one.name for one in parts if isinstance(one, Variable) and is_named(one)), "")
        if not name:
            raise Unreadable(
                f"{plain(next(filter(is_named, parts)))} is neither a variable nor a choice of that input"
            )
        listed = ", ".join(map(str, named[name]))
        raise Unreadable(
            f'{name} can only be compared with one of {listed}, as in {name} == "{named[name][0]}"'
        )


def _may_fail(node: Expression) -> bool:
    """Whether these cases lack an "otherwise", or are several and in no order."""
    if not (isinstance(node, Call) and is_cases(node)):
        return False
    pairs, otherwise = branches(node)
    return otherwise is None or (node.function == ANY_CASE and len(pairs) > 1)


def _doubtful_points(expression: Expression, ranges: Ranges, choices: Choices) -> Iterator[Point]:
    """Points in the boxes where no single case holds all through, and either side of other boundaries."""
    doubtful: list[tuple[Box, Expression]] = [
        (box, left)
        for box, (left,) in regions([expression], ranges, choices)
        if any(map(_may_fail, distinct_nodes(left)))
    ]
    for count in (1, _POINTS_IN_A_BOX):
        yield from chain.from_iterable(points_in(box, [left], count) for box, left in doubtful)
    corners = list(dict.fromkeys(one for _, left in doubtful for one in Landmarks(left).corners))
    if corners:
        yield from (
            snapped(one, choices) for one in Search([expression], ranges, []).around(corners, corners)
        )


def _check_at(node: Expression, point: Point) -> None:
    parts = children(node)
    if isinstance(node, Call) and is_cases(node):
        pairs, otherwise = branches(node)
        holding = [value for condition, value in pairs if evaluate(cases([(condition, _YES)], _NO), point)]
        parts = tuple(holding if node.function == ANY_CASE else holding[:1])
        where = ", ".join(f"{name} = {show(value)}" for name, value in point.items())
        if len({evaluate(value, point) for value in parts}) > 1:
            both = " and ".join(repr(excerpt(plain(value))) for value in parts[:2])
            raise Unreadable(f"its cases overlap, and disagree: at {where}, both {both} apply")
        # Where no formula has a value, as at B = 0 in those that divide by B, no case is needed.
        if not parts and otherwise is None and any(evaluate(one, point) is not None for _, one in pairs):
            raise Unreadable(f"its cases leave a gap: none covers {where}")
        parts = parts or ((otherwise,) if otherwise else ())
    for part in parts:
        _check_at(part, point)
