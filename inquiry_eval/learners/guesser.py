"""Guesses from a fixed list, with no look at the data. What that solves, the verdicts alone gave away."""

from collections.abc import Iterator
from itertools import islice

from inquiry_eval.datasets.built_in import SETS
from inquiry_eval.datasets.sets import LadderSet
from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.syntax.tree import Expression, plain, rename
from inquiry_eval.learners.view import View

# A run with this seed would be asked the very list that is guessed, so no user can give it.
_SEED = -1
_HIGHEST_LEVEL_GUESSED = 3
_MOST_INPUTS_LISTED = 8


def next_blind_guess(view: View) -> str:
    """The first of the list that no verdict has rejected, or the last if all have been."""
    guess = f"{view.output} = {view.inputs[0]}"
    for expression in _fixed_list(view):
        guess = f"{view.output} = {plain(expression)}"
        if guess not in view.rejected:
            break
    return guess


def _fixed_list(view: View) -> Iterator[Expression]:
    """The lowest level with this many inputs on a ladder, and elsewhere the family of `core`."""
    ladder = SETS["ladder"]
    if view.ranges and view.digits and isinstance(ladder, LadderSet):
        level = min(len(view.inputs), _HIGHEST_LEVEL_GUESSED)
        # Level 1 starts again when it is used up, so the list is cut.
        for equation in islice(ladder.at_level(level, _SEED, None), len(view.rejected) + 1):
            yield rename(equation.expression, dict(zip(equation.inputs, view.inputs, strict=False)))
    else:
        family = members(Family(), view.inputs[:_MOST_INPUTS_LISTED])
        yield from map(family.member, range(family.size))
