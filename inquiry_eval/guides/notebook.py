"""What a guide reads, and so what a guide is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from inquiry_eval.guides.moves import Move
from inquiry_eval.prompts import fill
from inquiry_eval.step_lines import line_of
from inquiry_eval.steps import Advice, Hypothesis, Observation, Polled, ReadOnly, Set, Step, Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class Notebook:
    """A live, read-only view of the episode so far. It has no link to the hidden equation."""

    inputs: tuple[str, ...]
    output: str
    ranges: Mapping[str, tuple[Fraction, Fraction]]
    schedule: tuple[int, ...]
    """The experiments in each cycle."""
    budget: int | None
    """The number of observations that the user or the ladder set, if any."""
    max_observations: int
    """The engine allows no more than this."""
    _operators: str
    _prompts: Mapping[str, str]
    _steps: Sequence[Step]

    def __post_init__(self) -> None:
        object.__setattr__(self, "ranges", ReadOnly(self.ranges))

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    @property
    def observations(self) -> tuple[Observation, ...]:
        return self._all(Observation)

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return self._all(Hypothesis)

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return self._all(Verdict)

    @property
    def advice(self) -> tuple[str, ...]:
        """The answer to each `Consult` so far."""
        return tuple(step.text for step in self._all(Advice))

    @property
    def polled(self) -> tuple[str, ...]:
        """The answers to the latest `Poll`."""
        polls = self._all(Polled)
        return polls[-1].answers if polls else ()

    @property
    def observations_left(self) -> int:
        return self.max_observations - len(self.observations)

    @property
    def solved(self) -> bool:
        """Whether a verdict has said that a hypothesis is the hidden equation."""
        return any(verdict.correct and verdict.basis == "truth" for verdict in self.verdicts)

    @property
    def planned(self) -> Set | None:
        """The experiment that has been chosen and not yet run."""
        for step in reversed(self._steps):
            if isinstance(step, Set):
                return step
            if isinstance(step, Observation) and step.chosen_by != "verifier":
                break
        return None

    def text(self) -> str:
        """The steps so far as the learner saw them, one on each line, with the numbers as they were shown."""
        lines = (line_of(step, self.output, self.prompt) for step in self._steps)
        return "\n".join(filter(None, lines))

    def prompt(self, key: str, **values: object) -> str:
        """One of the prompts in use, filled in.

        Args:
            key: Its name, as `inquiry show --templates` lists it.
            **values: Values for its own placeholders.
        """
        names = {"inputs": ", ".join(self.inputs), "output": self.output, "operators": self._operators}
        return fill(self._prompts[key], names | values)

    def _all(self, kind: type[T]) -> tuple[T, ...]:
        return tuple([step for step in self._steps if isinstance(step, kind)])


Guide = Callable[[Notebook], Iterator[Move]]


def into_range(value: Fraction, bounds: tuple[Fraction, Fraction] | None) -> Fraction:
    """A value inside the bounds, if there are any. Different small whole numbers give different values."""
    if bounds is None:
        return value
    low, high = bounds
    return low + (high - low) * (value * 37 % 99 + 1) / 100
