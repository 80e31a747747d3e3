"""The split into training and test equations. docs/equation-sets.md states what it promises.

An equation's structure names its side. But one function can be written in several structures, so an equation
that could be the other side's in another form is left out of both.
"""

from collections.abc import Sequence

from inquiry_eval.equations.world import World
from inquiry_eval.seeding import seeded_below

SPLITS = ("train", "test")

# People train on one release and test on the next, so nothing below may move an equation across.
_SALT = 103  # sets have few structures, and with this one each built-in set has about a fifth in test
# The ladder's first level has six structures, too few to leave to a hash. So each side has every power.
_FIRST_LEVEL = dict.fromkeys(("x", "c*x**2", "x**3"), "test") | dict.fromkeys(
    ("c*x", "x**2", "c*x**3"), "train"
)


def is_in(split: str | None, equation: World) -> bool:
    """Whether its structure is on that side. That settles it in a family, where a function has one form."""
    if split is None:
        return True
    structure = equation.structure
    by_hash = "test" if seeded_below(5, "split", _SALT, structure) == 0 else "train"
    return _FIRST_LEVEL.get(structure, by_hash) == split


def ladder_keeps(split: str | None, equation: World) -> bool:
    """Whether a ladder's equation is on that side.

    An endless set cannot be searched for an equation's other forms. So each function is allowed on only one
    side, by its signature. Level 1 has a single form of each function, and needs no such care.
    """
    if split is None or equation.level == 1:
        return is_in(split, equation)
    return is_in(split, equation) and SPLITS[seeded_below(2, "split", equation.signature)] == split


def listed_side(split: str | None, equations: Sequence[World]) -> list[World]:
    """The equations of a list that are on that side, less any test equation that is also a training one."""
    chosen = [one for one in equations if is_in(split, one)]
    if split != "test":
        return chosen
    trained = {one.signature for one in equations if is_in("train", one)}
    return [one for one in chosen if one.signature not in trained]
