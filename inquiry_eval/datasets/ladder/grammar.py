"""What the equations of a ladder are made of."""

from dataclasses import dataclass
from string import ascii_uppercase

TOP_LEVEL = 64
DIGITS = 4
FACTORS = (2, 3, 4, 5)
POWERS = (2, 3)


@dataclass(frozen=True, eq=False)
class Grammar:
    """The range of every input, and the functions allowed beside + - * /, factors and powers."""

    name: str
    low: int
    high: int
    functions: tuple[str, ...] = ()


def inputs_at(level: int) -> tuple[str, ...]:
    """A level's inputs: up to three at first, and one more at every eighth level, to at most eight."""
    return tuple(ascii_uppercase[: min(level, 3 + level // 8, 8)])
