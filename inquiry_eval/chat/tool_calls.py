"""Steps as native tool calls, and back."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from inquiry_eval.chat.arguments import set_from_call
from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.replies import storable
from inquiry_eval.equations.numbers import show_exactly
from inquiry_eval.errors import excerpt
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Malformed, Offer, Set, Step

# For each kind of step: its tool, what the tool does, and its one argument.
TOOLS: dict[type, tuple[str, str, str]] = {
    Set: ("set", "Run an experiment. An input that is left out keeps its value.", ""),
    Hypothesis: ("hypothesis", "State your current guess at the equation.", "equation"),
    Calculate: ("calculate", "Work out an expression of plain numbers exactly.", "expression"),
    Finish: ("finish", "Give your final equation, and end the task.", "equation"),
}
_KINDS = {name: kind for kind, (name, _, _) in TOOLS.items()}


def tool_schemas(kinds: frozenset[type], inputs: Sequence[str], output: str) -> list[dict[str, Any]]:
    """Each tool as a name, a description and JSON Schema parameters."""
    meanings = {"equation": f"The equation, as {output} = <formula>.", "expression": "Numbers and operators."}
    schemas = []
    for kind, (name, description, argument) in TOOLS.items():
        if argument:
            properties = {argument: {"type": "string", "description": meanings[argument]}}
        else:
            properties = {
                one: {"type": "number", "description": f"The new value of {one}."} for one in inputs
            }
        parameters = {"type": "object", "properties": properties, "required": [argument] if argument else []}
        if kind in kinds:
            schemas.append({"name": name, "description": description, "parameters": parameters})
    return schemas


def call_for(step: Step, id: str = "") -> ToolCall:
    name, _, argument = TOOLS[type(step)]
    if isinstance(step, Set):
        return ToolCall(name, {one: _json_number(value) for one, value in step.values.items()}, id)
    return ToolCall(name, {argument: getattr(step, argument)}, id)


def read_call(call: ToolCall) -> Offer:
    kind = _KINDS.get(call.name.lower())
    if kind is None:
        return Malformed(Malformed, f"there is no tool called {storable(excerpt(call.name))!r}")
    if call.error:
        return Malformed(kind, f"the arguments of {call.name} are not valid JSON")
    if kind is Set:
        return set_from_call((storable(name), value) for name, value in call.arguments.items())
    argument = TOOLS[kind][2]
    if set(call.arguments) != {argument} or not isinstance(call.arguments[argument], str):
        return Malformed(kind, f"{call.name} takes one text argument, {argument}")
    step: Offer = kind(storable(call.arguments[argument]).strip())
    return step


def _json_number(value: Fraction) -> int | float | str:
    """A JSON number where that is exact, else text such as 1/3."""
    if value.denominator == 1 and abs(value) < 2**53:
        return value.numerator
    return float(value) if Fraction(str(float(value))) == value else show_exactly(value)
