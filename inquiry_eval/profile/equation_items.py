"""Draws the items of `infer` and `check`, whose equations use each input once, with no brackets."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from string import ascii_uppercase

from inquiry_eval.datasets.split import is_in
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.families.candidates import Candidates
from inquiry_eval.equations.families.members import Family
from inquiry_eval.equations.syntax.numbers import rounded, show
from inquiry_eval.equations.syntax.tree import Product, Variable, signed_terms
from inquiry_eval.profile.items import Item, Order, Question, Row, Values, point_of
from inquiry_eval.seeding import seeded_below, shuffled

_INPUTS = {"easy": (2, 3), "hard": (4, 5)}
_ROUND_VALUES = (2, 4, 5, 8, 10, 20)  # quotients of these have few decimals
_ROWS_TO_INFER_FROM = 5
_ROWS_TO_CHECK = {"easy": 3, "hard": 8}
_LARGEST_MISS = Fraction(1, 10)
_POINTS_PER_ROW = 12


def fitting(rows: Sequence[Row]) -> Candidates:
    """The members of the family that fit the rows."""
    left = Candidates.of(Family(), tuple(point_of(rows[0].values)))
    for row in rows:
        left = left.after(point_of(row.values), row.result)
    return left


def infer_item(order: Order) -> Item:
    """Observations that single out an equation. The experiments are drawn with no look at it."""
    size = _size(order)
    equation = _drawn(size, order)
    tries = (observed(equation, _experiments(size, order, attempt)) for attempt in count())
    rows = next(rows for rows in tries if len(fitting(rows)) == 1)
    chance = 1 / len(pool(size, order.split))
    return Item(Question("infer", rows), order.difficulty, equation.text, chance, "No other equation fits.")


def check_item(order: Order) -> Item:
    """A hypothesis and observations. Where the key is no, one row has another point's output.

    Each row is either of two points whose outputs are close. So a wrong output is distributed just as a right
    one is, and it takes more than an estimate to tell them apart.
    """
    seed, wanted = order.seed, _ROWS_TO_CHECK[order.difficulty]
    equation = _drawn(_size(order), order)
    tries = (_close_pairs(equation, _POINTS_PER_ROW * wanted, seed, attempt) for attempt in count())
    pairs = shuffled(next(pairs for pairs in tries if len(pairs) >= wanted), seed, "pairs")[:wanted]
    rows, others = zip(*(shuffled(pair, seed, "side", pair[0].values) for pair in pairs), strict=True)
    reason = "It gives every output."
    if not order.is_yes:
        place = seeded_below(wanted, seed, "place")
        true, shown = rows[place], others[place].result
        reason = f"At observation {place + 1} it gives {show(true.result)}, and not {show(shown)}."
        rows = (*rows[:place], Row(true.values, shown), *rows[place + 1 :])
    return Item(Question("check", rows, (equation.text,)), order.difficulty, order.is_yes, 0.5, reason)


def _size(order: Order) -> int:
    """The number of inputs. A split has no items with two, since its test side has one such equation."""
    smaller, larger = _INPUTS[order.difficulty]
    return larger if order.is_larger or (order.split and smaller == 2) else smaller


@cache
def pool(size: int, split: str | None) -> list[Equation]:
    """The family's equations on that side, in its own order."""
    inputs = tuple(ascii_uppercase[:size])
    listed = (Equation(inputs, ascii_uppercase[size], one) for one in Candidates.of(Family(), inputs))
    return [one for one in listed if is_in(split, one)]


def _drawn(size: int, order: Order) -> Equation:
    listed = pool(size, order.split)
    return listed[seeded_below(len(listed), order.seed, "equation")]


def observed(equation: Equation, points: Sequence[Values]) -> tuple[Row, ...]:
    """No input is ever 0, so every output is defined."""
    return tuple(Row(one, rounded(equation.value_at(point_of(one))) or Fraction(0)) for one in points)


def _experiments(size: int, order: Order, attempt: int) -> list[Values]:
    """Easy: round values, with one input changed at a time. Hard: every input changes at once."""
    if order.difficulty == "hard":
        rows = range(_ROWS_TO_INFER_FROM)
        return [tuple(shuffled(range(2, 13), order.seed, attempt, row)[:size]) for row in rows]
    values = shuffled(_ROUND_VALUES, order.seed, attempt)
    return [(*values[size : size + changed], *values[changed:size]) for changed in range(size + 1)]


def _close_pairs(equation: Equation, points: int, *key: object) -> list[tuple[Row, Row]]:
    """Pairs of rows with different outputs that are close. No output is in two pairs."""
    drawn = observed(equation, [_with_whole_output(equation, *key, number) for number in range(points)])
    waiting, pairs = [row for _, row in sorted({row.result: row for row in drawn}.items())], []
    while len(waiting) > 1:
        high, low = waiting.pop(), waiting[-1]
        if high.result - low.result <= _LARGEST_MISS * min(abs(high.result), abs(low.result)):
            pairs.append((high, waiting.pop()))
    return pairs


def _with_whole_output(equation: Equation, *key: object) -> Values:
    """A point at which every quotient is whole, since a row's decimals would show what it was divided by."""
    values: dict[str, int] = {}
    for _, term in signed_terms(equation.expression):
        factors = term.factors if isinstance(term, Product) else ((1, term),)
        (_, first), *rest = [(power, one.name) for power, one in factors if isinstance(one, Variable)]
        values[first] = 2 + seeded_below(39, *key, first)
        for power, name in rest:
            values[name] = 2 + seeded_below(8, *key, name)
            values[first] *= values[name] if power < 0 else 1
    return tuple(values[name] for name in equation.inputs)
