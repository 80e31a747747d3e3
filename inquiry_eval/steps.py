"""The steps of an episode, as frozen records."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Literal

Chooser = Literal["learner", "guide", "replay", "verifier"]


@dataclass(frozen=True)
class Set:
    """Chooses the next experiment. An input that is not named keeps its value."""

    values: Mapping[str, Fraction]
    chosen_by: Chooser = "learner"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", MappingProxyType(dict(self.values)))


@dataclass(frozen=True)
class Observation:
    """Every input's value, and the output as it was shown: rounded, noisy if so set, None if undefined."""

    values: Mapping[str, Fraction]
    result: Fraction | None
    chosen_by: Chooser = "learner"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", MappingProxyType(dict(self.values)))


@dataclass(frozen=True)
class Thought:
    """`tag` is that of the request. Tagged steps stay out of the behaviour labels."""

    text: str
    tag: str | None = None


@dataclass(frozen=True)
class Hypothesis:
    equation: str
    tag: str | None = None


@dataclass(frozen=True)
class Verdict:
    """On the latest hypothesis: whether it is the truth, or whether it fits the data."""

    correct: bool
    basis: Literal["truth", "data"] = "truth"
    unreadable: str = ""


@dataclass(frozen=True)
class Finish:
    equation: str


@dataclass(frozen=True)
class Calculate:
    expression: str


@dataclass(frozen=True)
class Note:
    """A line from the environment: a calculator's result, or the words before a counter-example."""

    text: str


@dataclass(frozen=True)
class Unusable:
    """A reply from which nothing was taken, and why."""

    problem: str


LearnerStep = Set | Thought | Hypothesis | Finish | Calculate
Step = LearnerStep | Observation | Verdict | Note | Unusable
ACTIONS = (Set, Finish, Calculate)


@dataclass(frozen=True)
class Malformed:
    """An attempt at a step that could not be read. It is never stored."""

    kind: type
    problem: str


def is_learners(step: Step) -> bool:
    return isinstance(step, LearnerStep) and not (isinstance(step, Set) and step.chosen_by != "learner")
