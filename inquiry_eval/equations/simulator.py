"""A world whose output comes from a user's own function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from inspect import signature
from typing import Any, Self

import numpy as np

from inquiry_eval.equations.domains import Domain, read_domains, variable_name
from inquiry_eval.equations.numeric.evaluation import Point
from inquiry_eval.equations.numeric.floats import Floats, Points, fixed_points
from inquiry_eval.equations.syntax.numbers import Choice
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, excerpt

_HELD_OUT_POINTS = 300


class SimulatorError(InquiryError):
    """A user's function raised an exception, or returned something that is not a number."""


@dataclass(frozen=True, init=False)
class Simulator(World):
    """A world that a Python function computes. An answer is right if it is close at fixed held-out points.

    Args:
        function: Takes each input by its name: a float, an int or, for a named choice, a str. It returns a
            number, or None where the output is undefined. The same inputs must give the same output.
        inputs: For each input, `(low, high)`, a `range` of whole numbers, or a list of names.
        output: The name of the output.
        tolerance: The relative error that a right answer may have.
        name: Its id in a run. The default is the function's name.
        descriptions: What the variables mean, which `context=true` shows.
    """

    kind = "simulator"

    function: Callable[..., float | None] | None = field(default=None, compare=False)
    """None in one that was read from a log."""
    parameters: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The function's name for each input that it takes."""
    logged: tuple[Points, Floats] | None = field(default=None, compare=False)
    """The held-out points and values of one that was read from a log."""

    def __init__(
        self,
        function: Callable[..., float | None] | None,
        *,
        inputs: Mapping[str, Domain] | tuple[str, ...],
        output: str = "y",
        tolerance: float = 0.01,
        name: str = "",
        descriptions: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        # A copy or a log gives every field, with the inputs as a tuple of names.
        if "parameters" not in fields:
            fields |= _fields_from(function, inputs)
            inputs = tuple(fields["parameters"])
        object.__setattr__(self, "function", function)
        object.__setattr__(self, "parameters", fields.pop("parameters"))
        object.__setattr__(self, "logged", fields.pop("logged", None))
        super().__init__(
            tuple(inputs),
            variable_name(output),
            name=name or getattr(function, "__name__", "simulator").strip("<>"),
            descriptions={variable_name(key): str(text) for key, text in (descriptions or {}).items()},
            tolerance=tolerance,
            **fields,
        )
        self._check_variables()

    @property
    def text(self) -> str:
        return f"{self.output} = {self.name}({', '.join(self.parameters)})"

    @property
    def structure(self) -> str:
        return f"simulator {self.name}"

    @property
    def signature(self) -> str:
        """Its name, since a function has no form to compare."""
        return self.structure

    def facts(self) -> dict[str, dict[str, object]]:
        return {"cases": {}}

    def value_at(self, point: Point) -> Fraction | None:
        value = self._called({name: self._argument(name, point[name]) for name in self.parameters})
        return Fraction(str(value)) if math.isfinite(value) else None

    def renamed(self, names: Mapping[str, str]) -> Self:
        parameters = {names[name]: own for name, own in self.parameters.items()}
        return replace(super().renamed(names), parameters=parameters)

    def to_json(self) -> dict[str, Any]:
        points, values = self.held_out
        columns = {name: [self._argument(name, one) for one in points[name]] for name in self.inputs}
        columns[self.output] = [one if math.isfinite(one) else None for one in values.tolist()]  # type: ignore[misc]
        return super().to_json() | {"parameters": dict(self.parameters), "held_out": columns}

    @classmethod
    def _own_fields(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        columns = {
            name: np.array([Choice(one) if isinstance(one, str) else one for one in column], dtype=float)
            for name, column in data["held_out"].items()
        }
        values = columns.pop(data["output"])
        own = {"function": None, "parameters": data["parameters"], "logged": (columns, values)}
        return own if "tolerance" in data else own | {"tolerance": 0.0}

    def _held_out(self) -> tuple[Points, Floats]:
        if self.logged:
            return self.logged
        points = fixed_points(self.inputs, self.ranges, self.choices, _HELD_OUT_POINTS)
        rows = (
            {name: self._argument(name, points[name][row]) for name in self.parameters}
            for row in range(_HELD_OUT_POINTS)
        )
        values = np.array(list(map(self._called, rows)))
        if not np.isfinite(values).any():
            raise SimulatorError(f"The simulator {self.name} returned no value at any held-out point.")
        return points, values

    def _argument(self, name: str, value: Fraction | float) -> float | str:
        """An input's value as the function takes it."""
        listed = self.choices.get(name)
        if listed is None:
            return float(value)
        return int(value) if isinstance(listed, range) else next(str(one) for one in listed if one == value)

    def _called(self, values: Mapping[str, float | str]) -> float:
        """The function's result, or NaN for None."""
        if self.function is None:
            raise InquiryError(f"A log holds the held-out values of {self.name}, but not its function.")
        arguments = {self.parameters[name]: value for name, value in values.items()}
        try:
            result = self.function(**arguments)
            return math.nan if result is None else float(result + 0)
        except Exception as error:
            point = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
            raise SimulatorError(
                f"The simulator {self.name} failed at {point}. "
                f"{type(error).__name__}: {excerpt(str(error), 300)}"
            ) from error


def _fields_from(function: object, inputs: object) -> dict[str, Any]:
    if not callable(function):
        raise InquiryError("A Simulator takes a function first.")
    if not isinstance(inputs, Mapping) or not inputs:
        raise InquiryError('A Simulator needs inputs such as {"mass": (1, 10), "surface": ["ice", "wood"]}.')
    try:
        signature(function).bind(**inputs)
    except TypeError as problem:
        raise InquiryError(f"The function cannot take the inputs {', '.join(inputs)}: {problem}.") from None
    ranges, choices = read_domains(inputs)
    parameters = {variable_name(name): name for name in inputs}
    return {"parameters": parameters, "ranges": ranges, "choices": choices, "enforce_ranges": True}
