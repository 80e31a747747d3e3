"""Our tools as a model is offered them, and steps as calls to them. reading/calls.py reads them."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.equations.equivalence.points import Choices
from inquiry_eval.equations.syntax.numbers import Choice, show_exactly
from inquiry_eval.steps import Calculate, Finish, Hypothesis, LearnerStep, Set, Thought, ToolUse

PYTHON = "python"


class ToolSpec(NamedTuple):
    name: str
    description: str
    argument: str = ""
    meaning: str = ""


_EQUATION = ("equation", "The whole equation, starting with `{output} =`.")
TOOLS: dict[type, ToolSpec] = {
    Set: ToolSpec("set", "Run an experiment. An input that is null or left out keeps its value."),
    Thought: ToolSpec("think", "Note your reasoning about the observations.", "thought", "Your reasoning."),
    Hypothesis: ToolSpec("hypothesis", "State your current guess at the equation.", *_EQUATION),
    Calculate: ToolSpec(
        "calculate",
        "Work out an expression of plain numbers exactly.",
        "expression",
        "Numbers and operators.",
    ),
    ToolUse: ToolSpec(PYTHON, "Run Python code, and see what it prints.", "code", "The code to run."),
    Finish: ToolSpec("finish", "Give your final equation, and end the task.", *_EQUATION),
}


def tool_schemas(
    kinds: Collection[type], inputs: Sequence[str], output: str, choices: Choices
) -> list[dict[str, Any]]:
    """Each tool as a name, a description and JSON Schema parameters.

    Every property is required, as a server with strict schemas demands. So an input can be null.
    """
    schemas = []
    for kind, tool in TOOLS.items():
        properties: dict[str, Any]
        if kind is Set:
            properties = {
                one: {
                    "anyOf": [_schema(choices.get(one)), {"type": "null"}],
                    "description": f"The value of {one}.",
                }
                for one in inputs
            }
        else:
            properties = {
                tool.argument: {"type": "string", "description": tool.meaning.format(output=output)}
            }
        parameters = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
        if kind in kinds:
            schemas.append({"name": tool.name, "description": tool.description, "parameters": parameters})
    return schemas


def _schema(listed: Sequence[int] | Sequence[Fraction] | None) -> dict[str, Any]:
    if listed is None:
        return {"type": "number"}
    return (
        {"type": "integer"} if isinstance(listed, range) else {"type": "string", "enum": [*map(str, listed)]}
    )


def call_for(step: LearnerStep, id: str = "") -> ToolCall:
    tool = TOOLS[type(step)]
    match step:
        case Set(values):
            return ToolCall(tool.name, {name: _json_number(value) for name, value in values.items()}, id)
        case ToolUse(name, arguments):
            return ToolCall(name, arguments, id)
        case Thought(text) | Hypothesis(text) | Finish(text) | Calculate(text):
            return ToolCall(tool.name, {tool.argument: text}, id)


def _json_number(value: Fraction) -> int | float | str:
    """A JSON number where that is exact, else text such as 1/3."""
    if isinstance(value, Choice):
        return value.name
    if value.denominator == 1 and abs(value) < 2**53:
        return value.numerator
    return float(value) if Fraction(str(float(value))) == value else show_exactly(value)
