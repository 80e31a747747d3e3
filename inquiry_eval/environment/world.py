"""What the engine needs of the thing that a learner must discover."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Protocol

from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.evaluation import Point


class World(Protocol):
    """Gives an output for each experiment, and grades answers. An `Equation` is one."""

    @property
    def inputs(self) -> tuple[str, ...]: ...

    @property
    def output(self) -> str: ...

    @property
    def ranges(self) -> Mapping[str, tuple[Fraction, Fraction]]: ...

    @property
    def enforce_ranges(self) -> bool: ...

    @property
    def digits(self) -> int | None: ...

    @property
    def level(self) -> int | None: ...

    def value_at(self, point: Point) -> Fraction | None:
        """The output before noise and rounding, or None where it is undefined."""

    def grade_with_reason(self, answer: str, observed: Sequence[Point] = ()) -> tuple[Grade, str]:
        """The grade, and for an unreadable answer the reason."""
