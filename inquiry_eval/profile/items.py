"""An item of the profile: the question that a learner is shown, and the key that it is not."""

from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase
from typing import Literal, get_args

from inquiry_eval.equations.numeric.evaluation import Point

Skill = Literal["explore", "infer", "check", "stop"]
Difficulty = Literal["easy", "hard"]
SKILLS: tuple[Skill, ...] = get_args(Skill)
DIFFICULTIES: tuple[Difficulty, ...] = get_args(Difficulty)

Values = tuple[int, ...]
"""A value for each input, in order."""
Answer = Values | str | bool
"""An experiment for `explore`, an equation for `infer`, and yes or no for `check` and `stop`."""


def point_of(values: Values) -> Point:
    return dict(zip(ascii_uppercase, map(Fraction, values), strict=False))


@dataclass(frozen=True)
class Row:
    """One observation, with its output as it is shown."""

    values: Values
    result: Fraction
    law: int | None = None
    """For `explore`: the number of the law that gave it, from 1."""


@dataclass(frozen=True)
class Question:
    """All that a prompt is made from."""

    skill: Skill
    rows: tuple[Row, ...]
    formulas: tuple[str, ...] = ()
    """The laws for `explore`, and the one hypothesis for `check` and `stop`."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: len(self.rows[0].values)])

    @property
    def output(self) -> str:
        return ascii_uppercase[len(self.inputs)]


@dataclass(frozen=True)
class Item:
    question: Question
    difficulty: Difficulty
    key: Answer
    """The right answer or, for `explore`, one of the best."""
    chance: float
    """The expected score of a blind guess."""
    reason: str
    """Why the key is right, for a reader of the log."""


@dataclass(frozen=True)
class Order:
    """What an item is drawn to be. The same order always gives the same item."""

    seed: str
    difficulty: Difficulty
    split: str | None
    is_larger: bool
    """Which of the difficulty's two sizes it has."""
    is_yes: bool
    """The key, where that is yes or no."""
