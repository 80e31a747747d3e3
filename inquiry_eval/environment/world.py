"""The hidden equation as a learner meets it: observations, verdicts and counter-examples."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from inquiry_eval import limits
from inquiry_eval.equations.answers.reading import read_answer, readable
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.evaluation import Point, measure
from inquiry_eval.equations.numeric.fitting import fits, with_noise
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import rounded, show_exactly
from inquiry_eval.errors import Unreadable, excerpt
from inquiry_eval.seeding import seeded_below
from inquiry_eval.steps import Chooser, Observation, Verdict

_COUNTEREXAMPLE_TRIES = 60


def checked_values(values: Mapping[str, object], inputs: Sequence[str], output: str) -> dict[str, Fraction]:
    """An experiment with proper names and exact values. Raises `Unreadable` with the cause."""
    names, checked = Names((*inputs, output)), dict[str, Fraction]()
    for written, value in values.items():
        name = names.variable(str(written))
        if name is None or name == output:
            raise Unreadable(f"{excerpt(str(written))} is not an input; the inputs are {', '.join(inputs)}")
        if name in checked:
            raise Unreadable(f"{name} is set twice")
        try:
            # A float stands for the decimal that it prints as: 0.1 is 1/10.
            checked[name] = Fraction(str(value)) if isinstance(value, float) else Fraction(value + 0)  # type: ignore[operator]
        except (TypeError, ValueError):
            raise Unreadable(f"the value of {name} is not a number") from None
        if max(abs(checked[name].numerator), checked[name].denominator) > 10**limits.INPUT_DIGITS:
            raise Unreadable(f"the value of {name} has more than {limits.INPUT_DIGITS} digits")
    if not checked:
        raise Unreadable("it sets no input")
    return checked


class World:
    def __init__(self, equation: Equation, noise: float, seed: object) -> None:
        self.equation = equation
        self.noise = noise
        self._seed = seed

    def checked(self, values: Mapping[str, object], current: Point) -> dict[str, Fraction]:
        """An experiment that may be run from where the inputs stand. Raises `Unreadable` with the cause."""
        equation = self.equation
        checked = checked_values(values, equation.inputs, equation.output)
        if equation.enforce_ranges:
            for name, (low, high) in equation.ranges.items():
                if not low <= checked.get(name, current[name]) <= high:
                    raise Unreadable(f"{name} needs a value from {show_exactly(low)} to {show_exactly(high)}")
        return checked

    def observe(self, point: Point, number: int, chosen_by: Chooser) -> Observation:
        value = with_noise(measure(self.equation.expression, point), self.noise, self._seed, number)
        return Observation(point, rounded(value, self.equation.digits), chosen_by)

    def verdict(self, claim: str, basis: Literal["truth", "data"], seen: Sequence[Observation]) -> Verdict:
        if basis == "truth":
            grade, problem = self.equation.grade_with_reason(claim, [one.values for one in seen])
            return Verdict(grade is Grade.CORRECT, basis, problem)
        # Unlike grading, reading cannot fail in a way that depends on the truth.
        try:
            read_answer(claim, self.equation.inputs, self.equation.output)
        except Unreadable as unreadable:
            return Verdict(False, basis, str(unreadable))
        return Verdict(self.first_misfit(claim, seen) is None, basis)

    def check_readable(self, claim: str) -> None:
        try:
            read_answer(claim, self.equation.inputs, self.equation.output)
        except Unreadable as problem:
            raise Unreadable(f"the equation cannot be read: {problem}") from None

    def first_misfit(self, claim: str, seen: Sequence[Observation]) -> Observation | None:
        """The first observation that a readable claim fails on. The truth, in any form, fails on none."""
        equation = self.equation
        expression = readable(claim, equation.inputs, equation.output)
        if expression is None:
            return None
        for one in seen:
            if not fits(expression, one.values, one.result, self.noise, equation.digits):
                is_true = equation.grade(claim, [each.values for each in seen]) is Grade.CORRECT
                return None if is_true else one
        return None

    def counterexample(self, claim: str, number: int) -> Observation | None:
        """A new observation, at small and simple values, that the claim fails on."""
        if self.equation.grade(claim) is not Grade.INCORRECT:
            return None
        tries = (self.observe(point, number, "verifier") for point in self._simple_points(number))
        return self.first_misfit(claim, [one for one in tries if one.result is not None])

    def _simple_points(self, number: int) -> Iterator[Point]:
        for attempt in range(_COUNTEREXAMPLE_TRIES):
            point = {}
            for name in self.equation.inputs:
                value = Fraction(1 + seeded_below(9, "counterexample", number, attempt, name))
                if bounds := self.equation.ranges.get(name):
                    value = bounds[0] + (bounds[1] - bounds[0]) * value / 10
                elif attempt >= _COUNTEREXAMPLE_TRIES // 2 and seeded_below(2, attempt, name):
                    value = -value
                point[name] = value
            yield point
