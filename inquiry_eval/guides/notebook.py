"""The notebook: all that a guide may know of an episode, worked out by the same code as the scorers use."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import gcd
from typing import TypeVar

from inquiry_eval.equations.answers.reading import readable
from inquiry_eval.equations.equivalence.points import Choices
from inquiry_eval.equations.numeric.evaluation import measure
from inquiry_eval.equations.numeric.fitting import allowing
from inquiry_eval.equations.syntax.numbers import value_from
from inquiry_eval.errors import InquiryError
from inquiry_eval.evidence.hypotheses import first_misfit
from inquiry_eval.evidence.labelling import Labeller
from inquiry_eval.guides.moves import Move
from inquiry_eval.prompts import fill
from inquiry_eval.step_lines import line_of
from inquiry_eval.steps import Advice, Finish, Hypothesis, Observation, Polled, ReadOnly, Set, Step, Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class Notebook:
    """A live, read-only view of the episode so far. It has no link to the hidden equation."""

    inputs: tuple[str, ...]
    output: str
    ranges: Mapping[str, tuple[Fraction, Fraction]]
    choices: Choices
    """The inputs that take only listed values: a `range` of whole numbers, or named choices."""
    tolerance: float
    """The relative error that a right answer may have."""
    noise: float
    """The relative error of the output."""
    digits: int | None
    """The significant digits to which the output is rounded, if not the usual precision."""
    schedule: tuple[int, ...]
    """The experiments in each cycle."""
    budget: int | None
    """The number of observations that the user or the ladder set, if any."""
    max_observations: int
    """The engine allows no more than this."""
    memory: tuple[str, ...]
    """The Thoughts in the debriefs of an earlier run, under `memory=LOG`."""
    _operators: str
    _prompts: Mapping[str, str]
    _steps: Sequence[Step]

    def __post_init__(self) -> None:
        object.__setattr__(self, "ranges", ReadOnly(self.ranges))
        object.__setattr__(self, "choices", ReadOnly(self.choices))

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
    def observations_used(self) -> int:
        """The observations that count against the budget: all but those with which the world opened."""
        return sum(seen.chosen_by != "world" for seen in self.observations)

    @property
    def observations_left(self) -> int:
        return self.max_observations - self.observations_used

    @property
    def solved(self) -> bool:
        """Whether a verdict has said that a hypothesis is the hidden equation."""
        return any(verdict.correct and verdict.basis == "truth" for verdict in self.verdicts)

    @property
    def finished(self) -> bool:
        """Whether the final answer is locked. All that follows is the debrief."""
        return Finish in map(type, self._steps)

    @property
    def answer(self) -> str | None:
        """The final answer, once it is locked."""
        return next((step.equation for step in self._all(Finish)), None)

    @property
    def planned(self) -> Set | None:
        """The experiment that has been chosen and not yet run."""
        for step in reversed(self._steps):
            if isinstance(step, Set):
                return step
            if isinstance(step, Observation) and step.chosen_by != "verifier":
                break
        return None

    def misfit(self, hypothesis: Hypothesis | str) -> Observation | None:
        """The first observation that refutes it, within noise and rounding; None if it is unreadable too."""
        return first_misfit(
            _text_of(hypothesis),
            self._steps,
            self.inputs,
            self.output,
            allowing(self.noise, self.tolerance),
            self.digits,
        )

    def predict(
        self, hypothesis: Hypothesis | str, values: Mapping[str, Fraction | float | str]
    ) -> Fraction | None:
        """Its value at a point. None if it is undefined there, or is unreadable."""
        if missing := [name for name in self.inputs if name not in values]:
            raise InquiryError(f"predict needs a value for every input, and has none for {missing[0]}.")
        formula = readable(_text_of(hypothesis), self.inputs, self.output)
        point = {name: value_from(str(values[name])) for name in self.inputs}
        return None if formula is None else measure(formula, point)

    def labels(self, step: Step) -> tuple[str, ...]:
        """The behaviour labels of one of `steps`. An experiment's labels are on its `Observation`."""
        for position in reversed(range(len(self._steps))):
            if self._steps[position] is step:
                return self._labeller.labels(self._steps)[position].words
        raise InquiryError("labels takes one of the notebook's own steps.")

    def text(self, steps: Iterable[Step] | None = None) -> str:
        """These steps, or all so far, as the learner saw them, one on each line."""
        lines = (
            line_of(step, self.output, self.prompt) for step in (self._steps if steps is None else steps)
        )
        return "\n".join(filter(None, lines))

    def prompt(self, key: str, **values: object) -> str:
        """One of the prompts in use, filled in.

        Args:
            key: Its name, as `inquiry show --templates` lists it.
            **values: Values for its own placeholders.
        """
        names = {"inputs": ", ".join(self.inputs), "output": self.output, "operators": self._operators}
        return fill(self._prompts[key], names | values)

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.inputs, self.output, self.noise, self.digits, ranges=self.ranges)

    def _all(self, kind: type[T]) -> tuple[T, ...]:
        return tuple([step for step in self._steps if isinstance(step, kind)])


Guide = Callable[[Notebook], Iterator[Move]]


def _text_of(hypothesis: Hypothesis | str) -> str:
    return hypothesis if isinstance(hypothesis, str) else hypothesis.equation


def into_range(
    value: Fraction,
    bounds: tuple[Fraction, Fraction] | None,
    listed: Sequence[int] | Sequence[Fraction] | None = None,
) -> Fraction:
    """A value inside the bounds, if there are any. Different small whole numbers give different values.

    With `listed` it is one of those, and whole numbers in a row go through them all before any repeats.
    """
    if listed:
        stride = next(step for step in count(len(listed) * 37 // 100) if gcd(step, len(listed)) == 1)
        chosen = listed[int(value) * stride % len(listed)]
        return Fraction(chosen) if isinstance(chosen, int) else chosen
    if bounds is None:
        return value
    low, high = bounds
    return low + (high - low) * (value * 37 % 99 + 1) / 100
