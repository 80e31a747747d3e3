"""Checks that every part of an expression shows in its output."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import add, mul

import numpy as np

from inquiry_eval.datasets.ladder.grammar import POWERS, Grammar
from inquiry_eval.datasets.ladder.portable import FUNCTIONS, Floats, whole_power
from inquiry_eval.datasets.ladder.tree_cache import by_identity
from inquiry_eval.equations.syntax.tree import Call, Expression, Number, Power, Product, Sum, Variable
from inquiry_eval.seeding import seeded_unit

_POINTS = 128
_ENOUGH_POINTS = 52  # 40%: the promise is a quarter, and these points are only a sample


def is_visible(expression: Expression, grammar: Grammar, change: float) -> bool:
    """Whether every single edit moves the output by more than the share `change`, at enough points."""
    with np.errstate(all="ignore"):
        truth = values(expression, grammar)
        unmoved = np.abs(_edited(expression, grammar) - truth) <= change * np.abs(truth)
    return bool((unmoved.sum(axis=1) <= _POINTS - _ENOUGH_POINTS).all())


def typical_size(expression: Expression, grammar: Grammar) -> float:
    """The median of the output's absolute value."""
    return float(np.sort(np.abs(values(expression, grammar)))[_POINTS // 2])


@by_identity
def values(expression: Expression, grammar: Grammar) -> Floats:
    """The expression's values at fixed points, with the same bits on every platform."""
    match expression:
        case Variable(name):
            return grammar.low + (grammar.high - grammar.low) * _unit_points(name)
        case Number(value):
            return np.full(_POINTS, float(value))
        case Sum(terms):
            return reduce(add, (sign * values(term, grammar) for sign, term in terms))
        case Product(factors):
            return reduce(mul, (_raised(values(factor, grammar), side) for side, factor in factors))
        case Power(base, Number(exponent)):
            return whole_power(values(base, grammar), int(exponent))
        case Call(function, (argument,)):
            return FUNCTIONS[function](values(argument, grammar))
    raise ValueError(f"not in the ladder's grammar: {expression}")


@by_identity
def _edited(expression: Expression, grammar: Grammar) -> Floats:
    """One row of values for each way to drop a part, or to change an operator, number or function."""
    return np.vstack([np.empty((0, _POINTS)), *_edits(expression, grammar)])


def _edits(expression: Expression, grammar: Grammar) -> Iterator[Floats]:
    whole = values(expression, grammar)
    match expression:
        case Number():
            yield from (whole - 1, whole + 1)
        case Sum(terms):
            previous = None
            for sign, term in terms:
                own = values(term, grammar)
                rest = whole - sign * own
                yield from (rest, rest - sign * own, rest + sign * _edited(term, grammar))
                if previous is not None:  # its sign becomes * or /
                    yield from (rest - previous + previous * own, rest - previous + previous / own)
                previous = sign * own
        case Product(factors):
            before = None
            for side, factor in factors:
                own = _raised(values(factor, grammar), side)
                rest = whole / own
                yield from (rest, rest * _raised(_edited(factor, grammar), side))
                if before is not None:  # its operator becomes any of the other three
                    after = rest / before * values(factor, grammar)
                    yield from (rest / own, before + after, before - after)
                before = own if before is None else before * own
        case Power(base, Number(exponent)):
            yield whole_power(_edited(base, grammar), int(exponent))
            yield from (whole_power(values(base, grammar), p) for p in (1, *POWERS) if p != exponent)
        case Call(function, (argument,)):
            inner = values(argument, grammar)
            yield from (inner, FUNCTIONS[function](_edited(argument, grammar)))
            yield from (FUNCTIONS[other](inner) for other in grammar.functions if other != function)


def _raised(factor: Floats, side: int) -> Floats:
    return factor if side > 0 else 1 / factor


@cache
def _unit_points(name: str) -> Floats:
    return np.array([seeded_unit("ladder point", name, index) for index in range(_POINTS)])
