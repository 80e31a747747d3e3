"""What a guide is: a generator of moves that reads a notebook."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set as AbstractSet
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

from inquiry_eval.errors import InquiryError
from inquiry_eval.prompts import fill
from inquiry_eval.steps import Finish, Hypothesis, Observation, Set, Step, Thought, Verdict

ASKABLE = (Thought, Hypothesis, Set, Finish)


@dataclass(frozen=True)
class Ask:
    """Asks the learner for one step, of any of `kinds`. `hint` follows `prompt`; a wrapper can drop it."""

    kinds: AbstractSet[type]
    prompt: str = ""
    tag: str | None = None
    hint: str = ""

    def __post_init__(self) -> None:
        if (
            not isinstance(self.kinds, AbstractSet | Sequence)
            or not self.kinds
            or set(self.kinds) - set(ASKABLE)
        ):
            raise InquiryError("Ask needs a set of Thought, Hypothesis, Set or Finish, as in Ask({Thought}).")
        if not all(isinstance(text, str) for text in (self.prompt, self.tag or "", self.hint)):
            raise InquiryError("The prompt, tag and hint of an Ask must be text.")
        object.__setattr__(self, "kinds", frozenset(self.kinds))

    @property
    def is_final(self) -> bool:
        """Whether the reply must finish, since no other action is on offer."""
        return Finish in self.kinds and Set not in self.kinds


@dataclass(frozen=True)
class Run:
    """Runs the experiment that the learner chose or, with `values`, one that the guide chooses."""

    values: Mapping[str, Fraction | int | float] | None = None


@dataclass(frozen=True)
class Verify:
    """Gives a verdict on the latest hypothesis."""


@dataclass(frozen=True)
class Refute:
    """Shows a counter-example to the latest hypothesis, if it is wrong. A new one costs an observation."""


Move = Ask | Run | Verify | Refute


@dataclass(frozen=True)
class Notebook:
    """A live, read-only view of what the learner has seen. It has no link to the hidden equation."""

    inputs: tuple[str, ...]
    output: str
    ranges: Mapping[str, tuple[Fraction, Fraction]]
    schedule: tuple[int, ...]
    """The experiments in each cycle."""
    budget: int | None
    """The number of observations that the user set, if any."""
    max_observations: int
    """The engine allows no more than this."""
    _operators: str
    _prompts: Mapping[str, str]
    _steps: Sequence[Step]

    def __post_init__(self) -> None:
        object.__setattr__(self, "ranges", MappingProxyType(dict(self.ranges)))

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    @property
    def observations(self) -> tuple[Observation, ...]:
        return tuple(step for step in self._steps if isinstance(step, Observation))

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return tuple(step for step in self._steps if isinstance(step, Hypothesis))

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(step for step in self._steps if isinstance(step, Verdict))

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

    def prompt(self, key: str, **values: object) -> str:
        """One of the prompts in use, filled in."""
        names = {"inputs": ", ".join(self.inputs), "output": self.output, "operators": self._operators}
        return fill(self._prompts[key], names | values)


Guide = Callable[[Notebook], Iterator[Move]]
