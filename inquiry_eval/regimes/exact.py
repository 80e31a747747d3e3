"""An expression's values over a whole box of the grid at once, as exact fractions."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.numeric.balls import COMPARE
from inquiry_eval.equations.numeric.evaluation import evaluate, whole_exponent
from inquiry_eval.equations.numeric.floats import values_at
from inquiry_eval.equations.syntax.functions import difference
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
    variables,
)
from inquiry_eval.regimes.boxes import INPUTS, Box, Spot
from inquiry_eval.regimes.candidates import point_at

Wholes = NDArray[Any]  # 64-bit where that is safe, and else Python's own
Mask = NDArray[np.bool_]

_ZERO = Number(Fraction(0))
_SAFE_BITS = 61  # the sum of two such numbers still fits in 64 bits
_MOST_BITS = 200_000_000  # in one array
_NEARLY = 1e-9
_SPOT_CHECKS = 6


class Inexact(Exception):
    """The expression has an irrational function, or numbers too long to hold at every point."""


class Ratio(NamedTuple):
    """Fractions, not in lowest terms. No bottom is negative, and 0/0 stands for undefined."""

    top: Wholes
    bottom: Wholes


class Block:
    """The points of a box. An array has a dimension for each input, of length 1 if that plays no part."""

    def __init__(self, box: Box) -> None:
        self._lows = [low for low, _ in box]
        lines = np.ix_(*(np.arange(low, high + 1) for low, high in box))
        self._inputs: Mapping[str, Wholes] = dict(zip(INPUTS, lines, strict=True))

    def parts(self, expression: Expression, where: Mask) -> Iterator[tuple[Expression | None, Mask]]:
        """Yields each case that is taken somewhere in `where`, and the points. None is undefined."""
        if not (isinstance(expression, Call) and is_cases(expression)):
            yield expression, where
            return
        pairs, otherwise = branches(expression)
        for condition, value in pairs:
            is_true, is_false = self._truth(condition)
            if (undefined := ~(is_true | is_false)).any() and (undefined := undefined & where).any():
                yield None, undefined
            if is_true.any() and (chosen := where & is_true).any():
                yield from self.parts(value, chosen)
            if not is_false.all() and not (where := where & is_false).any():
                return
        yield from [(None, where)] if otherwise is None else self.parts(otherwise, where)

    def some_spots(self, where: Mask) -> list[Spot]:
        """A few of the points in `where`, evenly spread."""
        places = np.flatnonzero(where)
        chosen = np.unravel_index(places[:: 1 + len(places) // _SPOT_CHECKS], where.shape)
        return list(map(tuple, (np.transpose(chosen) + self._lows).tolist()))

    def signs(self, left: Expression, right: Expression) -> tuple[Wholes, Mask]:
        """Numbers with the sign of `left - right`, and where both are defined."""
        try:
            first, second = self._ratio(left), self._ratio(right)
            gap = _times(first.top, second.bottom) - _times(second.top, first.bottom)
            return gap, (first.bottom != 0) & (second.bottom != 0)
        except Inexact:
            return self._signs_by_floats(left, right)

    @np.errstate(all="ignore")
    def _signs_by_floats(self, left: Expression, right: Expression) -> tuple[Wholes, Mask]:
        """Floating point settles the clear points. The others count as equal, but for a few exact checks."""
        gap = difference(left, right)
        inputs = {name: self._inputs[name] for name in variables(gap)} or {"": _whole(0)}
        first, second = (
            values_at(side, {name: 1.0 * at for name, at in inputs.items()}) for side in (left, right)
        )
        is_clear = abs(first - second) > _NEARLY * (1 + abs(first) + abs(second))
        signs, defined = np.where(is_clear, np.sign(first - second), 0), np.isfinite(first - second)
        for spot in self.some_spots(~is_clear):
            value, place = evaluate(gap, point_at(spot)), tuple(np.subtract(spot, self._lows))
            defined[place], signs[place] = value is not None, (value > 0) - (value < 0) if value else 0
        return signs, defined

    def _truth(self, condition: Expression) -> tuple[Mask, Mask]:
        """Where a condition is true, and where it is false. Elsewhere it is undefined."""
        assert isinstance(condition, Call)
        function, arguments = condition.function, condition.arguments
        if function in COMPARE:
            signs, defined = self.signs(*arguments)
            holds = COMPARE[function](signs, 0)
            return holds & defined, ~holds & defined
        if function == "not":
            return self._truth(arguments[0])[::-1]
        # As in Python, a part counts only where those before it have left the question open.
        still_open, decided = EVERYWHERE, ~EVERYWHERE
        for part in arguments:
            leaves_open, decides = self._truth(part)[:: 1 if function == "and" else -1]
            still_open, decided = still_open & leaves_open, decided | (still_open & decides)
            if not still_open.any():
                break
        return (still_open, decided) if function == "and" else (decided, still_open)

    def _ratio(self, expression: Expression) -> Ratio:
        match expression:
            case Variable(name):
                return Ratio(self._inputs[name], _ONE)
            case Number(value):
                return Ratio(
                    _whole(value.numerator), _ONE if value.denominator == 1 else _whole(value.denominator)
                )
            case Sum(terms):
                # A sum of cases leaves many zeros in a box.
                kept = [(sign, term) for sign, term in terms if term != _ZERO] or terms[:1]
                return reduce(_plus, (_signed(sign, self._ratio(term)) for sign, term in kept))
            case Product(factors):
                return reduce(_product, (_raised(self._ratio(factor), power) for power, factor in factors))
            case Power(base, _) if power := whole_exponent(expression):
                return _raised(self._ratio(base), power)
            case Call("abs", (argument,)):
                return Ratio(*map(np.abs, self._ratio(argument)))
            case Call("max" | "min" as function, arguments):
                sign = 1 if function == "max" else -1
                return _signed(sign, reduce(_larger, (_signed(sign, self._ratio(one)) for one in arguments)))
            case Call() if is_cases(expression):
                total = Ratio(_whole(0), _whole(0))
                for case, where in self.parts(expression, EVERYWHERE):
                    total = total if case is None else _chosen(where, self._ratio(case), total)
                return total
        raise Inexact


def _whole(number: int) -> Wholes:
    return np.array([[[number]]], np.int64 if number.bit_length() <= _SAFE_BITS else object)


_ONE = _whole(1)
EVERYWHERE: Mask = _ONE == 1


def _times(first: Wholes, second: Wholes) -> Wholes:
    bits = _bits(first) + _bits(second)
    if bits > _SAFE_BITS:
        if bits * np.broadcast(first, second).size > _MOST_BITS:
            raise Inexact
        first = first.astype(object)
    return first if second is _ONE else second if first is _ONE else first * second


def _bits(numbers: Wholes) -> int:
    largest = numbers.item() if numbers.size == 1 else max(numbers.max(), -numbers.min())
    return int(largest).bit_length()


def _signed(sign: int, value: Ratio) -> Ratio:
    return value if sign > 0 else Ratio(-value.top, value.bottom)


def _plus(first: Ratio, second: Ratio) -> Ratio:
    top = _times(first.top, second.bottom) + _times(second.top, first.bottom)
    return Ratio(top, _times(first.bottom, second.bottom))


def _product(first: Ratio, second: Ratio) -> Ratio:
    return Ratio(_times(first.top, second.top), _times(first.bottom, second.bottom))


def _raised(base: Ratio, power: int) -> Ratio:
    if power < 0:
        base, power = Ratio(base.bottom * np.sign(base.top), abs(base.top)), -power
    if power == 1:
        return base
    root = _raised(base, power // 2)
    return reduce(_product, [root, root, base][: 2 + power % 2])


def _larger(first: Ratio, second: Ratio) -> Ratio:
    is_first = _times(first.top, second.bottom) > _times(second.top, first.bottom)
    return _chosen(is_first | (first.bottom == 0), first, second)


def _chosen(where: Mask, first: Ratio, second: Ratio) -> Ratio:
    return Ratio(np.where(where, first.top, second.top), np.where(where, first.bottom, second.bottom))
