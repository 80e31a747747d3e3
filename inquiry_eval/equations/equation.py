"""One hidden equation, with all that is known about it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from typing import Any

from inquiry_eval import limits
from inquiry_eval.equations.equivalence.points import Ranges, defined_somewhere
from inquiry_eval.equations.families.members import Family
from inquiry_eval.equations.families.structure import structure
from inquiry_eval.equations.grading import Grade, grade_against
from inquiry_eval.equations.numeric.evaluation import Point, evaluate, measure
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise
from inquiry_eval.equations.syntax.numbers import show_exactly
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.syntax.tree import Expression, plain, rename, variables
from inquiry_eval.equations.user_formulas import NAME, read_user_formula
from inquiry_eval.errors import InquiryError, Unreadable, excerpt

_OPTIONAL = ("level", "digits", "enforce_ranges")


@dataclass(frozen=True)
class Equation:
    """A hidden equation: its formula, its variables and what is told of them. Make one with `parse`."""

    inputs: tuple[str, ...]
    output: str
    expression: Expression
    name: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict, hash=False)
    ranges: Ranges = field(default_factory=dict, hash=False)
    family: Family | None = None
    level: int | None = None
    """Its rung on the ladder, if it is from there."""
    digits: int | None = None
    """The significant digits that its output shows, if not the usual precision."""
    enforce_ranges: bool = False
    """Whether an experiment outside the ranges is refused."""

    @classmethod
    def parse(
        cls,
        text: str,
        *,
        name: str = "",
        inputs: Sequence[str] | None = None,
        output: str | None = None,
        descriptions: Mapping[str, str] | None = None,
        ranges: Mapping[str, Sequence[float | Fraction | str]] | None = None,
    ) -> "Equation":
        """Reads `v = d/t`, `v(d, t) = d/t`, or `d/t` with an `output`. Raises `InquiryError` with the cause.

        Without `inputs`, they are the formula's variables: first any in the output's bracket, and then the
        rest in alphabetical order, which says nothing of where each stands. A name such as `pi` is a variable
        only if `inputs` lists it.
        """
        listed = None if inputs is None else tuple(map(variable_name, inputs))
        try:
            expression, output, arguments = read_user_formula(
                text, listed, variable_name(output) if output else None
            )
        except Unreadable as problem:
            raise InquiryError(f"cannot read the equation {excerpt(text, 60)!r}: {problem}") from None
        if listed is None:
            others = variables(expression) - set(arguments)
            listed = (*arguments, *sorted(others, key=lambda v: (v.casefold(), v)))
        equation = cls(
            listed,
            output or next(free for free in ("y", "z", "out", "result_") if free not in listed),
            expression,
            name,
            {variable_name(key): " ".join(str(value).split()) for key, value in (descriptions or {}).items()},
            {variable_name(key): _bounds(key, pair) for key, pair in (ranges or {}).items()},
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

    def value_at(self, point: Point) -> Fraction | None:
        """The output at a point, or None where it is undefined."""
        return measure(self.expression, point)

    def grade(self, answer: str, observed: Sequence[Point] = ()) -> Grade:
        """Whether `answer` is this equation. It must also agree at the `observed` points, in range or not."""
        return self.grade_with_reason(answer, observed)[0]

    def grade_with_reason(self, answer: str, observed: Sequence[Point] = ()) -> tuple[Grade, str]:
        """The grade, and for an unreadable answer the reason."""
        return grade_against(answer, self.expression, self.inputs, self.output, self.ranges, observed)

    def renamed(self, names: Mapping[str, str]) -> "Equation":
        return replace(
            self,
            inputs=tuple(names[name] for name in self.inputs),
            output=names[self.output],
            expression=rename(self.expression, names),
            descriptions={names[name]: text for name, text in self.descriptions.items()},
            ranges={names[name]: bounds for name, bounds in self.ranges.items()},
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "inputs": list(self.inputs),
            "output": self.output,
            "formula": plain(self.expression),
            "descriptions": dict(self.descriptions),
            "ranges": {name: [show_exactly(bound) for bound in pair] for name, pair in self.ranges.items()},
            "family": asdict(self.family) if self.family else None,
        } | {name: value for name in _OPTIONAL if (value := getattr(self, name))}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Equation":
        return cls(
            tuple(data["inputs"]),
            data["output"],
            parse_expression(data["formula"], Names(data["inputs"])),
            data["name"],
            data["descriptions"],
            {name: (Fraction(low), Fraction(high)) for name, (low, high) in data["ranges"].items()},
            Family(**data["family"]) if data.get("family") else None,
            **{name: data[name] for name in _OPTIONAL if name in data},
        )

    def _validate(self) -> None:
        used = variables(self.expression)
        if not used:
            raise InquiryError("the equation has no inputs")
        if self.output in used or self.output in self.inputs:
            raise InquiryError(f"the output {self.output} is also an input")
        if len(set(self.inputs)) < len(self.inputs):
            raise InquiryError(f"an input is listed twice in {', '.join(self.inputs)}")
        if len(self.inputs) > limits.INPUTS:
            raise InquiryError(f"the equation has more than {limits.INPUTS} inputs")
        for what, keys, allowed in (
            ("range", self.ranges, self.inputs),
            ("description", self.descriptions, (*self.inputs, self.output)),
        ):
            if stray := sorted(set(keys) - set(allowed)):
                raise InquiryError(
                    f"there is a {what} for {stray[0]}, which is not among {', '.join(allowed)}"
                )
        if not defined_somewhere(self.expression, self.ranges):
            raise InquiryError("the equation is undefined at every point tried; check it and its ranges")
        if self.grade(self.text) is not Grade.CORRECT:
            raise InquiryError("the equation cannot be graded: it is too large, or a name hides a function")


def variable_name(text: str) -> str:
    """A user's name for a variable in plain letters: `ρ` is `rho`, and `m₁` is `m_1`."""
    name = normalise(str(text)).strip()
    if not NAME.fullmatch(name):
        raise InquiryError(
            f"{excerpt(str(text))!r} is not a variable name: use a letter, then letters, digits or _"
        )
    return name


def _bounds(name: str, pair: Sequence[float | Fraction | str]) -> tuple[Fraction, Fraction]:
    if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
        raise InquiryError(f"the range of {name} must be two numbers, low and high")
    values = []
    for bound in pair:
        try:
            value = evaluate(parse_expression(str(bound), Names(())), {}, digits=15)
        except Unreadable:
            value = None
        if value is None:
            raise InquiryError(f"the range of {name} has {excerpt(str(bound))!r}, which is not a number")
        values.append(value)
    if values[0] >= values[1]:
        raise InquiryError(f"the range of {name} must go from low to high")
    return values[0], values[1]
