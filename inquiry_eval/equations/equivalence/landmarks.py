"""Finds landmarks: places where a formula changes behaviour, each as an expression that is 0 there."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations

from inquiry_eval.equations.numeric.evaluation import evaluate, is_function, whole_exponent
from inquiry_eval.equations.syntax.functions import DOMAINS, ONE, difference, total
from inquiry_eval.equations.syntax.tree import (
    COMPARISONS,
    Call,
    Expression,
    Number,
    Power,
    Product,
    Sum,
    children,
    distinct_nodes,
    is_cases,
    is_condition,
    variables,
    walk,
)

_MOST_ARGUMENTS = 8  # of one max or min, since each pair makes a corner


class Landmarks:
    """The landmarks of one formula, with those of inner calls first."""

    def __init__(self, expression: Expression) -> None:
        self._calls = list(dict.fromkeys(filter(is_function, reversed(distinct_nodes(expression)))))

    @cached_property
    def edges(self) -> list[Expression]:
        """The edges of the domain, from roots, logarithms and the like. Each is positive inside it."""
        return _varying(edge for node in self._calls for edge in _edges(node))

    @cached_property
    def corners(self) -> list[Expression]:
        """The corners of abs, max, min and conditions. The formula has one smooth piece on each side."""
        return _varying(corner for node in self._calls for corner in _corners(node))

    @cached_property
    def breaks(self) -> list[Expression]:
        """Edges, corners and jumps. Two formulas can be equal on one side and unequal on the other."""
        jumps = [children(node)[0] for node in self._calls if _calls(node, "asin", "acos", "atan")]
        return _with_squared_sums([*self.edges, *self.corners, *jumps])

    @cached_property
    def slopes(self) -> list[Expression]:
        """Where a function's argument is 1 or -1, so that exp and tanh are neither flat nor huge."""
        functions = (node for node in self._calls if not is_condition(node) and not is_cases(node))
        arguments = [children(node)[-1] for node in functions if children(node)]
        return _with_squared_sums([shift(one, ONE) for one in arguments for shift in (difference, total)])


def constants(expression: Expression) -> list[Fraction]:
    """The sizes of its largest parts that have no input, such as 100 in `min(A, 10**2)`."""
    found, pending = dict[Expression, None](), [expression]
    seen = set[int]()
    while pending:
        node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, Number) or (isinstance(node, Call | Power) and not variables(node)):
            found[node] = None
        else:
            pending += children(node)
    values = (node.value if isinstance(node, Number) else evaluate(node, {}) for node in found)
    return [abs(value) for value in values if value]


def divisors(expression: Expression) -> Iterator[Expression]:
    """The parts at whose values the formula may divide by zero."""
    for node in walk(expression):
        if isinstance(node, Product):
            yield from (factor for exponent, factor in node.factors if exponent < 0)
        elif isinstance(node, Power) and (whole_exponent(node) or 0) < 0:
            yield node.base
        elif _calls(node, "tan", "cot", "sec", "csc", "coth", "csch"):
            yield from children(node)


def absolute_of(node: Expression) -> Expression | None:
    """The u of `abs(u)`, or of `sqrt(u**2)`."""
    match node:
        case Call("abs", (argument,)) | Call("sqrt", (Power(argument, Number(2)),)):
            return argument
    return None


def _calls(node: Expression, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def _edges(node: Expression) -> Iterator[Expression]:
    if isinstance(node, Power):
        yield node.base
    elif isinstance(node, Call) and node.function in DOMAINS:
        low, high = DOMAINS[node.function]
        yield difference(node.arguments[0], Number(Fraction(low))) if low else node.arguments[0]
        if high is not None:
            yield difference(Number(Fraction(high)), node.arguments[0])


def _corners(node: Expression) -> Iterator[Expression]:
    if argument := absolute_of(node):
        yield argument
    elif _calls(node, "max", "min", *COMPARISONS):
        yield from (difference(*pair) for pair in combinations(children(node)[:_MOST_ARGUMENTS], 2))


def _with_squared_sums(landmarks: list[Expression]) -> list[Expression]:
    """Adds each sum that is raised: `A - 500*B` shows the narrow band where `1 - (A - 500*B)**2` > 0."""
    powers = (node for landmark in landmarks for node in walk(landmark) if isinstance(node, Power))
    return _varying([*(node.base for node in powers if isinstance(node.base, Sum)), *landmarks])


def _varying(expressions: Iterable[Expression]) -> list[Expression]:
    return [expression for expression in dict.fromkeys(expressions) if variables(expression)]
