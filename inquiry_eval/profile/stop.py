"""Draws the items of `stop`: two observations, and a hypothesis that they may or may not settle.

Each is drawn as twins, one for each answer. They have the same hypothesis, the same outputs and the same
numbers in each observation, and differ only in which input has which number. An easy item's rival is the
hypothesis with its inputs in other places. A hard item has no rival of that kind.
"""

from functools import cache
from itertools import count, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.families.candidates import Candidates
from inquiry_eval.equations.families.members import Family
from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.profile.equation_items import fitting, observed, pool
from inquiry_eval.profile.items import Item, Order, Question, Values, point_of
from inquiry_eval.seeding import seeded_below, shuffled

_INPUTS = 4  # with three, rivals arise in so few ways that they can be learnt by rote
_LARGEST_VALUE = 6  # with small values, different equations often agree


def stop_item(order: Order) -> Item:
    equation, twins = next(filter(None, (_twins(order, attempt) for attempt in count())))
    rows = observed(equation, shuffled(twins[order.is_yes], order.seed, "rows"))
    rivals = [plain(one) for one in fitting(rows) if one != equation.expression]
    reason = f"These fit too: {', '.join(rivals)}." if rivals else "No other equation fits."
    return Item(Question("stop", rows, (equation.text,)), order.difficulty, not rivals, 0.5, reason)


def _twins(order: Order, attempt: int) -> tuple[Equation, dict[bool, tuple[Values, Values]]] | None:
    """One try at an equation and two pairs of experiments, by whether they settle it."""
    key = (order.seed, attempt)
    first, second = (
        tuple(1 + seeded_below(_LARGEST_VALUE, *key, row, column) for column in range(_INPUTS))
        for row in (1, 2)
    )
    seconds = [one for one in shuffled(sorted(set(permutations(second))), *key) if _is_sound(first, one)]
    if len(seconds) < 2:
        return None
    outputs, found = [*map(_outputs, seconds)], list[tuple[int, int, int]]()
    settled = [_is_alone(_outputs(first), one) for one in outputs]
    for no, its_outputs in enumerate(outputs):
        is_easy = ~_is_alone(_outputs(first), its_outputs, _structures())
        wanted = ~settled[no] & (is_easy == (order.difficulty == "easy")) & _on_side(order.split)
        for yes in range(len(seconds)):
            are_twins = wanted & settled[yes] & (outputs[yes] == its_outputs)
            found += [(int(place), yes, no) for place in np.flatnonzero(are_twins)]
    if not found:
        return None
    place, yes, no = found[seeded_below(len(found), *key, "twins")]
    return pool(_INPUTS, None)[place], {True: (first, seconds[yes]), False: (first, seconds[no])}


def _is_sound(first: Values, second: Values) -> bool:
    """Whether every input changes, and no two are always equal. Either flaw would hint at a rival."""
    columns = set(zip(first, second, strict=True))
    return len(columns) == len(first) and all(before != after for before, after in columns)


def _is_alone(*columns: NDArray[Any]) -> NDArray[np.bool_]:
    """For each member, whether no other agrees with it in all the columns."""
    ranks = np.lexsort(columns)
    differs = np.any([one[ranks[1:]] != one[ranks[:-1]] for one in columns], axis=0)
    return np.asarray(np.append(True, differs) & np.append(differs, True))[ranks.argsort()]


@cache
def _outputs(values: Values) -> NDArray[np.float64]:
    """What each member of the family gives."""
    point = point_of(values)
    return Candidates.of(Family(), tuple(point)).values(point).round(6)


@cache
def _structures() -> NDArray[np.intp]:
    """A number for each member's structure."""
    return np.unique([one.structure for one in pool(_INPUTS, None)], return_inverse=True)[1]


@cache
def _on_side(split: str | None) -> NDArray[np.bool_]:
    wanted = set(pool(_INPUTS, split))
    return np.array([one in wanted for one in pool(_INPUTS, None)])
