"""A world that is one formula."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, Self

import numpy as np

from inquiry_eval.equations.answers.coverage import check_cases
from inquiry_eval.equations.domains import Domain, read_domains, variable_name
from inquiry_eval.equations.equivalence.comparison import compare_as_shown
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.equivalence.points import defined_somewhere
from inquiry_eval.equations.equivalence.regions import regions
from inquiry_eval.equations.families.candidates import Candidates
from inquiry_eval.equations.families.members import Family
from inquiry_eval.equations.families.structure import signature, structure
from inquiry_eval.equations.grading import Grade
from inquiry_eval.equations.numeric.evaluation import Point, measure
from inquiry_eval.equations.numeric.floats import Floats, Points, fixed_points, values_at
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.syntax.tree import Expression, Number, plain, rename, variables, walk
from inquiry_eval.equations.user_formulas import read_user_formula, with_constants
from inquiry_eval.equations.world import Countable, World
from inquiry_eval.errors import InquiryError, Unreadable, excerpt

_POINTS_FOR_A_TOLERANCE = 300


@dataclass(frozen=True)
class Equation(World):
    """A hidden equation: its formula, its variables and what is told of them. Make one with `parse`."""

    kind = "equation"

    expression: Expression
    _: KW_ONLY
    family: Family | None = None
    as_shown: bool = False
    """Whether an answer's constants need only be right to the precision that the learner is shown."""

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        name: str = "",
        inputs: Sequence[str] | None = None,
        output: str | None = None,
        descriptions: Mapping[str, str] | None = None,
        ranges: Mapping[str, Domain] | None = None,
        constants: Mapping[str, float | str] | None = None,
        tolerance: float | None = None,
    ) -> "Equation":
        """Reads `v = d/t`, `v(d, t) = d/t`, or `d/t` with an `output`. Raises `InquiryError` with the cause.

        Args:
            text: The equation. It may hold conditions.
            name: Its id in a run.
            inputs: By default the formula's variables: first any in the output's bracket, and then the rest
                in alphabetical order, which says nothing of where each stands. A name such as `pi` is a
                variable only if it is listed here.
            output: Its name, if the text gives none.
            descriptions: What the variables mean.
            ranges: For any input, `(low, high)`, a `range` of whole numbers, or a list of named choices.
            constants: Values for names in the formula, which are then no inputs.
            tolerance: The relative error that a right answer may have; 0 is exact. By default a formula with
                a decimal constant is graded at the precision shown, and any other exactly.
        """
        values = {variable_name(key): value for key, value in (constants or {}).items()}
        listed = (
            None if inputs is None else tuple(one for one in map(variable_name, inputs) if one not in values)
        )
        bounds, choices = read_domains(ranges or {})
        try:
            expression, output, arguments = read_user_formula(
                text, listed and (*listed, *values), variable_name(output) if output else None, choices
            )
            expression = with_constants(expression, values)
            check_cases(expression, bounds, choices)
        except Unreadable as problem:
            raise InquiryError(f"cannot read the equation {excerpt(text, 60)!r}: {problem}") from None
        if listed is None:
            first = [one for one in arguments if one not in values]
            listed = (*first, *sorted(variables(expression) - {*first}, key=lambda v: (v.casefold(), v)))
        meanings = {
            variable_name(key): " ".join(str(one).split()) for key, one in (descriptions or {}).items()
        }
        has_decimal = any(isinstance(one, Number) and one.value.denominator > 1 for one in walk(expression))
        equation = cls(
            listed,
            output or next(free for free in ("y", "z", "out", "result_") if free not in listed),
            expression,
            name=name,
            descriptions={key: meaning for key, meaning in meanings.items() if key not in values},
            ranges=bounds,
            choices=choices,
            tolerance=tolerance or 0.0,
            as_shown=tolerance is None and has_decimal,
        )
        equation._validate()
        return equation

    @property
    def text(self) -> str:
        return f"{self.output} = {plain(self.expression)}"

    @property
    def structure(self) -> str:
        """Its form up to renaming, such as `x-x*x`."""
        return structure(self.expression)

    @property
    def signature(self) -> str:
        return signature(self.expression)

    @property
    def formula(self) -> Expression:
        return self.expression

    def facts(self) -> dict[str, dict[str, object]]:
        said = {"no_numbers": self.family and not self.family.intercept, "grammar": self.level}
        return super().facts() | {key: {} for key, applies in said.items() if applies}

    def candidates(self, noise: float) -> Countable | None:
        # Candidates are sifted at the usual precision, which would rule out too many at fewer digits.
        return Candidates.of(self.family, self.inputs, noise) if self.family and not self.digits else None

    def value_at(self, point: Point) -> Fraction | None:
        return measure(self.expression, point)

    def is_right(self, answer: Expression, observed: Sequence[Point] = ()) -> bool:
        """Whether it is the same function or, where that is enough, close to it."""
        same = partial(equivalent, answer, self.expression, self.ranges, observed, self.choices)
        if same() or (self.as_shown and same(partial(compare_as_shown, digits=self.digits))):
            return True
        return bool(self.tolerance) and super().is_right(answer)

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(super().renamed(names), expression=rename(self.expression, names))

    def to_json(self) -> dict[str, Any]:
        own = {"formula": plain(self.expression), "family": asdict(self.family) if self.family else None}
        return super().to_json() | own | ({"as_shown": True} if self.as_shown else {})

    @classmethod
    def _own_fields(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "expression": parse_expression(data["formula"], Names(data["inputs"])),
            "family": Family(**data["family"]) if data.get("family") else None,
            "as_shown": data.get("as_shown", False),
        }

    def _held_out(self) -> tuple[Points, Floats]:
        """For a tolerance it takes more points, and one in each box of its conditions, however small."""
        if not self.tolerance:
            points = fixed_points(self.inputs, self.ranges, self.choices)
        else:
            spread = fixed_points(self.inputs, self.ranges, self.choices, _POINTS_FOR_A_TOLERANCE)
            boxed = [box.point(1) for box, _ in regions([self.expression], self.ranges, self.choices)]
            points = {
                name: np.append(values, [float(one.get(name, values[0])) for one in boxed])
                for name, values in spread.items()
            }
        return points, values_at(self.expression, points)

    def _validate(self) -> None:
        if not (used := variables(self.expression)):
            raise InquiryError("the equation has no inputs")
        if self.output in used:
            raise InquiryError(f"the output {self.output} is also an input")
        self._check_variables()
        if not (
            np.isfinite(self.held_out[1]).any()
            if self.choices
            else defined_somewhere(self.expression, self.ranges)
        ):
            raise InquiryError("the equation is undefined at every point tried; check it and its ranges")
        if self.grade(self.text) is not Grade.CORRECT:
            raise InquiryError("the equation cannot be graded: it is too large, or a name hides a function")
