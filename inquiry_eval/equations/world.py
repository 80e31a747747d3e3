"""The thing that a learner must discover, and all that the engine and the scorers may ask of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from inquiry_eval import limits
from inquiry_eval.equations.answers.coverage import check_cases
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.equations.equivalence.points import Choices, Ranges
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.numeric.floats import Floats, Points, values_at
from inquiry_eval.equations.syntax.numbers import Choice, show_exactly, value_from
from inquiry_eval.equations.syntax.tree import Expression
from inquiry_eval.errors import InquiryError, Unreadable

_OPTIONAL = ("level", "digits", "enforce_ranges", "tolerance", "budget")
_FINEST_TOLERANCE = 1e-9  # floating point may lose that much of an exact answer


class Countable(Protocol):
    """The worlds that fit the observations so far. Any of these may raise `TooManyCandidates`."""

    @property
    def count(self) -> int: ...

    def after(self, point: Point, result: Fraction | None, /) -> "Countable":
        """Those that could also have shown this result at this point."""

    def examples(self, most: int) -> list[Expression]: ...

    def probes(self) -> Sequence[Point]:
        """Good experiments, against which the learner's own is measured."""


class Pieces(NamedTuple):
    """The laws and the boundaries of a world of regimes, by whether an answer has them."""

    laws_found: list[str]
    laws_missed: list[str]
    boundaries_found: list[str]
    boundaries_pinned: list[str]
    """Missed, although every world that fits the observations has them."""
    boundaries_open: list[str]
    """Missed where the observations left a choice, so that the answer was a guess."""


@dataclass(frozen=True)
class World(ABC):
    """Gives an output for each experiment, and grades answers. `Equation` and `Simulator` are kinds of it."""

    kind: ClassVar[str]
    """Names the class in a log."""

    inputs: tuple[str, ...]
    output: str
    _: KW_ONLY
    name: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict, hash=False)
    ranges: Ranges = field(default_factory=dict, hash=False)
    enforce_ranges: bool = False
    """Whether an experiment outside the ranges is refused."""
    choices: Choices = field(default_factory=dict, hash=False)
    """The inputs that take only listed values, always enforced. One of whole numbers has a range too."""
    level: int | None = None
    """Its rung, in a set that has levels."""
    digits: int | None = None
    """The significant digits that its output shows, if not the usual precision."""
    tolerance: float = 0.0
    """The relative error that a right answer may have."""
    budget: int | None = None
    """The observations that every guide gets, unless the user sets a number."""
    opening: tuple[Point, ...] = field(default=(), hash=False)
    """The points that are observed before the guide starts, at no cost."""

    @property
    @abstractmethod
    def text(self) -> str:
        """The truth in one line, for people to read."""

    @property
    @abstractmethod
    def structure(self) -> str:
        """Its form up to renaming. It decides the split, and groups worlds for clustered statistics."""

    @property
    @abstractmethod
    def signature(self) -> str:
        """A short text that is the same for one function under any names or arrangement."""

    @property
    def formula(self) -> Expression | None:
        """The truth as a tree, if it has one."""
        return None

    @abstractmethod
    def value_at(self, point: Point) -> Fraction | None:
        """The output before noise and rounding, or None where it is undefined."""

    @abstractmethod
    def _held_out(self) -> tuple[Points, Floats]: ...

    @cached_property
    def held_out(self) -> tuple[Points, Floats]:
        """Fixed points, and the output at each. It is not finite where the output is undefined."""
        return self._held_out()

    def facts(self) -> dict[str, dict[str, object]]:
        """What the opening says beyond the inputs' domain: prompts by key, with their own placeholders."""
        return {"cases": {}} if self.named else {}

    def candidates(self, noise: float) -> Countable | None:
        """All that the truth could be after the opening, if that can be counted."""
        return None

    def pieces(self, answer: Expression | None, observed: Sequence[Point]) -> Pieces:
        """What an answer found of the laws and boundaries, if the world has any. None finds nothing."""
        return Pieces([], [], [], [], [])

    def picture(self, answer: str | None, observed: Sequence[Point]) -> str | None:
        """SVG of the truth beside an answer and its experiments, where a picture says more than formulas."""
        return None

    @property
    def named(self) -> Choices:
        """The inputs that take names and not numbers, with those names."""
        return {name: listed for name, listed in self.choices.items() if not isinstance(listed, range)}

    def read(self, answer: str) -> Expression:
        """The answer as a tree. Raises `Unreadable`, for a cause that never depends on the truth."""
        expression = read_answer(answer, self.inputs, self.output)
        check_cases(expression, self.ranges, self.choices)
        return expression

    @np.errstate(all="ignore")
    def is_right(self, answer: Expression, observed: Sequence[Point] = ()) -> bool:
        """Whether the answer is within the tolerance at every held-out point where the truth has a value.

        No answer can keep a relative error small where the output crosses 0. So an output counts as at least
        a tenth of the median size.
        """
        points, truth = self.held_out
        defined = np.isfinite(truth)
        sizes, errors = np.abs(truth[defined]), np.abs(values_at(answer, points) - truth)[defined]
        floor = np.median(sizes[sizes > 0]) / 10 if sizes.any() else 0
        allowed = max(self.tolerance, _FINEST_TOLERANCE) * np.maximum(sizes, floor)
        return bool(defined.any() and (errors <= allowed).all())

    def grade(self, answer: str, observed: Sequence[Point] = ()) -> Grade:
        """Whether `answer` is the truth. An exact grade also asks that it agree at the `observed` points."""
        return self.grade_with_reason(answer, observed)[0]

    def grade_with_reason(self, answer: str, observed: Sequence[Point] = ()) -> tuple[Grade, str]:
        """The grade, and for an unreadable answer the reason."""
        try:
            expression = self.read(answer)
        except Unreadable as problem:
            return Grade.UNREADABLE, str(problem)
        return Grade.CORRECT if self.is_right(expression, observed) else Grade.INCORRECT, ""

    def renamed(self, names: Mapping[str, str]) -> Self:
        def keyed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {names[name]: value for name, value in values.items()}

        return replace(
            self,
            inputs=tuple(names[name] for name in self.inputs),
            output=names[self.output],
            descriptions=keyed(self.descriptions),
            ranges=keyed(self.ranges),
            choices=keyed(self.choices),
            opening=tuple(map(keyed, self.opening)),
        )

    def to_json(self) -> dict[str, Any]:
        """All that a scorer needs. An optional field is left out while it is empty."""
        optional = {name: getattr(self, name) for name in _OPTIONAL} | {
            "choices": {
                name: {"range": [one.start, one.stop, one.step]}
                if isinstance(one, range)
                else [*map(str, one)]
                for name, one in self.choices.items()
            },
            "opening": [{name: show_exactly(one[name]) for name in one} for one in self.opening],
        }
        return {
            "kind": self.kind,
            "name": self.name,
            "inputs": list(self.inputs),
            "output": self.output,
            "descriptions": dict(self.descriptions),
            "ranges": {name: [show_exactly(bound) for bound in pair] for name, pair in self.ranges.items()},
        } | {name: value for name, value in optional.items() if value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            inputs=tuple(data["inputs"]),
            output=data["output"],
            name=data["name"],
            descriptions=data["descriptions"],
            ranges={name: (Fraction(low), Fraction(high)) for name, (low, high) in data["ranges"].items()},
            choices={
                name: range(*one["range"]) if isinstance(one, Mapping) else tuple(map(Choice, one))
                for name, one in data.get("choices", {}).items()
            },
            opening=tuple({name: value_from(one[name]) for name in one} for one in data.get("opening", ())),
            **{name: data[name] for name in _OPTIONAL if name in data},
            **cls._own_fields(data),
        )

    @classmethod
    @abstractmethod
    def _own_fields(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        """Reads back the fields that a kind adds to `to_json`."""

    def _check_variables(self) -> None:
        """Raises `InquiryError` if what a user said of the variables does not hold together."""
        if self.output in self.inputs:
            raise InquiryError(f"the output {self.output} is also an input")
        if len(set(self.inputs)) < len(self.inputs):
            raise InquiryError(f"an input is listed twice in {', '.join(self.inputs)}")
        if len(self.inputs) > limits.INPUTS:
            raise InquiryError(f"the equation has more than {limits.INPUTS} inputs")
        if not 0 <= self.tolerance < 1:
            raise InquiryError(f"tolerance is a share below 1, such as 0.01 for 1%, and not {self.tolerance}")
        for what, keys, allowed in (
            ("range", self.ranges, self.inputs),
            ("list of choices", self.choices, self.inputs),
            ("description", self.descriptions, (*self.inputs, self.output)),
        ):
            if stray := sorted(set(keys) - set(allowed)):
                raise InquiryError(
                    f"there is a {what} for {stray[0]}, which is not among {', '.join(allowed)}"
                )
