"""The split into training and test equations."""

from inquiry_eval.equations.equation import Equation
from inquiry_eval.seeding import seeded_below

SPLITS = ("train", "test")
_SALT = 103  # sets have few structures, and with this one each built-in set has about a fifth in test


def side_of(structure: str) -> str:
    """Never change this: a model trained on one release must be safe to test on the next."""
    return "test" if seeded_below(5, "split", _SALT, structure) == 0 else "train"


def is_in(split: str | None, equation: Equation) -> bool:
    return split is None or side_of(equation.structure) == split
