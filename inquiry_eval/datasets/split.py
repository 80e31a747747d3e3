"""The split into training and test equations. docs/equation-sets.md states what it promises.

An equation's structure names its side. But one function can be written in several structures, so an equation
that could be the other side's in another form is left out of both.
"""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numeric.floats import POINTS, values_at
from inquiry_eval.equations.syntax.tree import variables
from inquiry_eval.seeding import seeded_below

SPLITS = ("train", "test")

# People train on one release and test on the next, so nothing below may move an equation across.
_SALT = 103  # sets have few structures, and with this one each built-in set has about a fifth in test
_PROBES, _ELSEWHERE = (0.3719, 0.8263, 2.1847), 1.2931
# The ladder's first level has six structures, too few to leave to a hash. So each side has every power.
_FIRST_LEVEL = dict.fromkeys(("x", "c*x**2", "x**3"), "test") | dict.fromkeys(
    ("c*x", "x**2", "c*x**3"), "train"
)


def is_in(split: str | None, equation: Equation) -> bool:
    """Whether its structure is on that side. That settles it in a family, where a function has one form."""
    if split is None:
        return True
    structure = equation.structure
    by_hash = "test" if seeded_below(5, "split", _SALT, structure) == 0 else "train"
    return _FIRST_LEVEL.get(structure, by_hash) == split


def ladder_keeps(split: str | None, equation: Equation) -> bool:
    """Whether a ladder's equation is on that side.

    An endless set cannot be searched for an equation's other forms. So each function is allowed on only one
    side, by its signature. Level 1 has a single form of each function, and needs no such care.
    """
    if split is None or equation.level == 1:
        return is_in(split, equation)
    return is_in(split, equation) and SPLITS[seeded_below(2, "split", signature(equation))] == split


def listed_side(split: str | None, equations: Sequence[Equation]) -> list[Equation]:
    """The equations of a list that are on that side, less any test equation that is also a training one."""
    chosen = [one for one in equations if is_in(split, one)]
    if split != "test":
        return chosen
    trained = {signature(one) for one in equations if is_in("train", one)}
    return [one for one in chosen if signature(one) not in trained]


@np.errstate(all="ignore")
def signature(equation: Equation) -> str:
    """A short text that depends on the function alone, however it is arranged and its inputs are named.

    It sums up the outputs when three fixed values are dealt to the inputs in every way. Renaming only
    reorders those outputs, and rearranging does not change them.
    """
    names = sorted(variables(equation.expression))
    places = max(len(names), len(_PROBES) + 1)
    deals = np.array(list(permutations(range(places), len(_PROBES))))
    points = np.full((len(deals), places), _ELSEWHERE)
    np.put_along_axis(points, deals, _PROBES, axis=1)
    # `values_at` takes a fixed number of points, so the last batch is filled up with repeats.
    batches = np.resize(points, (len(points) // POINTS + 1, POINTS, places))
    outputs = np.concatenate(
        [values_at(equation.expression, dict(zip(names, batch.T, strict=False))) for batch in batches]
    )[: len(points)]
    # These are positive, so that nothing cancels, and lopsided and curved, so that unlike functions differ.
    weights = (np.abs(outputs) + outputs / 3) ** 1.5
    total = weights[np.isfinite(weights)].sum()
    return f"{total:.7e}" if total else equation.structure
