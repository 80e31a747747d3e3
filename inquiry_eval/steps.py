"""The steps of an episode, as frozen records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeVar

Chooser = Literal["learner", "guide", "replay", "verifier", "world"]
T = TypeVar("T")


class ReadOnly(Mapping[str, T]):
    """A mapping that cannot be changed. Unlike MappingProxyType, it can be pickled."""

    def __init__(self, items: Mapping[str, T]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> T:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __or__(self, other: Mapping[str, T]) -> dict[str, T]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, T]) -> dict[str, T]:
        return {**other, **self}

    def __repr__(self) -> str:
        return repr(self._items)

    def copy(self) -> dict[str, T]:
        return dict(self._items)


@dataclass(frozen=True)
class Set:
    """Chooses the next experiment. An input that is not named keeps its value."""

    values: Mapping[str, Fraction]
    chosen_by: Chooser = "learner"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", ReadOnly(self.values))


@dataclass(frozen=True)
class Observation:
    """Every input's value, and the output as it was shown: rounded, noisy if so set, None if undefined."""

    values: Mapping[str, Fraction]
    result: Fraction | None
    chosen_by: Chooser = "learner"

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", ReadOnly(self.values))


@dataclass(frozen=True)
class Thought:
    """Reasoning in words. `tag` is that of the request; tagged steps stay out of the behaviour labels."""

    text: str
    tag: str | None = None
    chosen_by: Chooser = "learner"


@dataclass(frozen=True)
class Hypothesis:
    """A guess at the equation, as it was written. `tag` is that of the request."""

    equation: str
    tag: str | None = None
    chosen_by: Chooser = "learner"


@dataclass(frozen=True)
class Verdict:
    """On the latest hypothesis: whether it is the truth, or whether it fits the data."""

    correct: bool
    basis: Literal["truth", "data"] = "truth"
    unreadable: str = ""


@dataclass(frozen=True)
class Finish:
    """The final answer, as it was written. It ends the episode."""

    equation: str
    chosen_by: Chooser = "learner"


@dataclass(frozen=True)
class Calculate:
    """A use of the calculator. A `Note` with the result follows it."""

    expression: str


@dataclass(frozen=True)
class ToolUse:
    """A call to a tool other than our own, such as `python`, and what came back."""

    name: str
    arguments: Mapping[str, Any]
    result: str = ""


@dataclass(frozen=True)
class Advice:
    """What a guide asked of the model in another role, and its answer. The learner sees neither."""

    role: str
    prompt: str
    text: str


@dataclass(frozen=True)
class Polled:
    """The equations or Thoughts that a guide drew from the learner, outside the conversation."""

    answers: tuple[str, ...]


@dataclass(frozen=True)
class Note:
    """A line from the environment: a calculator's result, or the words before a counter-example."""

    text: str


@dataclass(frozen=True)
class Hint:
    """Help that the guide gave: the words of a `Tell`, or the hint of an `Ask`."""

    text: str
    tag: str | None = None
    in_request: bool = False
    """Whether it was the hint of an `Ask`, which the learner reads as part of that request."""


@dataclass(frozen=True)
class Unusable:
    """A reply from which nothing was taken, and why."""

    problem: str
    reply: str = ""
    """The start of the reply, as the model wrote it."""


LearnerStep = Set | Thought | Hypothesis | Finish | Calculate | ToolUse
Step = LearnerStep | Observation | Verdict | Note | Hint | Unusable | Advice | Polled
ACTIONS = (Set, Finish, Calculate, ToolUse)


@dataclass(frozen=True)
class Malformed:
    """An attempt at a step that could not be read. It is never stored."""

    kind: type
    problem: str


Offer = LearnerStep | Malformed


def is_learners(step: Step) -> bool:
    return isinstance(step, LearnerStep) and getattr(step, "chosen_by", "learner") == "learner"
