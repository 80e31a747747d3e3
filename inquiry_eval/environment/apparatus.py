"""The hidden world as a learner meets it: observations, verdicts and counter-examples."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from inquiry_eval import limits
from inquiry_eval.equations.equivalence.points import Choices, snapped
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.numeric.fitting import allowing, with_noise
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import Choice, rounded, show_exactly
from inquiry_eval.equations.world import World
from inquiry_eval.errors import Unreadable, excerpt
from inquiry_eval.evidence.hypotheses import first_misfit
from inquiry_eval.seeding import seeded_below
from inquiry_eval.steps import Chooser, Observation, Verdict

_COUNTEREXAMPLE_TRIES = 60


def checked_values(
    values: Mapping[str, object], inputs: Sequence[str], output: str, named: Choices | None = None
) -> dict[str, Fraction]:
    """An experiment with proper names and exact values. Raises `Unreadable` with the cause."""
    names, checked = Names((*inputs, output)), dict[str, Fraction]()
    for written, value in values.items():
        name = names.variable(str(written))
        if name is None or name == output:
            raise Unreadable(f"{excerpt(str(written))} is not an input; the inputs are {', '.join(inputs)}")
        if name in checked:
            raise Unreadable(f"{name} is set twice")
        if named and name in named:
            choice = Choice(str(value))
            checked[name] = next(
                (one for one in named[name] if isinstance(one, Choice) and one == choice), choice
            )
            continue
        if isinstance(value, Choice):
            raise Unreadable(f"{name} needs a number as its value")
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


def in_words(listed: Sequence[int] | Sequence[Fraction]) -> str:
    """The values that an input may take: "a whole number from 1 to 9", or "one of ice, wood"."""
    if not isinstance(listed, range):
        return f"one of {', '.join(map(str, listed))}"
    steps = f" in steps of {listed.step}" if listed.step > 1 else ""
    return f"a whole number from {listed[0]} to {listed[-1]}{steps}"


class Apparatus:
    """Measures a world, with seeded noise and rounding. All that leaves the world passes through here."""

    def __init__(self, world: World, noise: float, seed: object) -> None:
        self._world = world
        self.noise = noise
        self._seed = seed

    def checked(self, values: Mapping[str, object], current: Point) -> dict[str, Fraction]:
        """An experiment that may be run from where the inputs stand. Raises `Unreadable` with the cause."""
        world = self._world
        checked = checked_values(values, world.inputs, world.output, world.named)
        for name, listed in world.choices.items():
            value = checked.get(name, current[name])
            if value.denominator > 1 or value.numerator not in listed:
                raise Unreadable(f"{name} needs {in_words(listed)}")
        if world.enforce_ranges:
            for name, (low, high) in world.ranges.items():
                if not low <= checked.get(name, current[name]) <= high:
                    raise Unreadable(f"{name} needs a value from {show_exactly(low)} to {show_exactly(high)}")
        return checked

    def observe(self, point: Point, number: int, chosen_by: Chooser) -> Observation:
        value = with_noise(self._world.value_at(point), self.noise, self._seed, number)
        return Observation(point, rounded(value, self._world.digits), chosen_by)

    def verdict(self, claim: str, basis: Literal["truth", "data"], seen: Sequence[Observation]) -> Verdict:
        if basis == "truth":
            grade, problem = self._world.grade_with_reason(claim, [one.values for one in seen])
            return Verdict(grade is Grade.CORRECT, basis, problem)
        # Unlike grading, reading cannot fail in a way that depends on the truth.
        try:
            self._world.read(claim)
        except Unreadable as unreadable:
            return Verdict(False, basis, str(unreadable))
        return Verdict(self.first_misfit(claim, seen) is None, basis)

    def check_readable(self, claim: str) -> None:
        try:
            self._world.read(claim)
        except Unreadable as problem:
            raise Unreadable(f"the equation cannot be read: {problem}") from None

    def first_misfit(self, claim: str, seen: Sequence[Observation]) -> Observation | None:
        """The first observation that a readable claim fails on. The truth, in any form, fails on none."""
        world = self._world
        misfit = first_misfit(
            claim, seen, world.inputs, world.output, allowing(self.noise, world.tolerance), world.digits
        )
        if misfit and world.grade_with_reason(claim, [one.values for one in seen])[0] is Grade.CORRECT:
            return None
        return misfit

    def counterexample(self, claim: str, number: int) -> Observation | None:
        """A new observation, at small and simple values, that the claim fails on."""
        if self._world.grade_with_reason(claim)[0] is not Grade.INCORRECT:
            return None
        tries = (self.observe(point, number, "verifier") for point in self._simple_points(number))
        return self.first_misfit(claim, [one for one in tries if one.result is not None])

    def _simple_points(self, number: int) -> Iterator[Point]:
        for attempt in range(_COUNTEREXAMPLE_TRIES):
            point = {}
            for name in self._world.inputs:
                value = Fraction(1 + seeded_below(9, "counterexample", number, attempt, name))
                if bounds := self._world.ranges.get(name):
                    value = bounds[0] + (bounds[1] - bounds[0]) * value / 10
                elif attempt >= _COUNTEREXAMPLE_TRIES // 2 and seeded_below(2, attempt, name):
                    value = -value
                point[name] = value
            yield snapped(point, self._world.choices)
