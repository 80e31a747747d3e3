"""Writes a question as a prompt, and reads a prompt back for the reference learners.

The words that never change come first, so that a server can reuse its work on them.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from inquiry_eval.chat.writing.tool_calls import tool_schemas
from inquiry_eval.equations.syntax.numbers import show_observed
from inquiry_eval.profile.items import Answer, Question, Row, Skill, point_of
from inquiry_eval.steps import Finish

ANSWER_TOOL = "answer"

_FAMILY = (
    "A hidden equation uses each input exactly once, with + - * / and no brackets or numbers. "
    "It may start with a minus sign."
)
_OPENINGS: dict[Skill, str] = {
    "explore": "A, B and C are whole numbers from 1 to 100. Hidden boundaries divide that space into "
    "regimes, one for each law. A boundary cuts one regime in two by comparing one input with a number. "
    "A regime is at least 5 values wide in every input.",
    "infer": _FAMILY,
    "check": "Check a hypothesis against observations.",
    "stop": _FAMILY,
}
_REQUESTS: dict[Skill, str] = {
    # Asked only to choose an experiment, a small model picks one of the observations.
    "explore": "You may now run one new experiment, at any values of A, B and C. Choose the values that are "
    "expected to tell you most about where the boundaries are.",
    "infer": "Find the equation.",
    "check": "Does the hypothesis fit every observation exactly?",
    "stop": "The hypothesis fits. Is it the only such equation that fits? (A + B and B + A count as one.)",
}
_FORMULA = re.compile(r"^(?:Hypothesis|Law \d+): (.+)$", re.MULTILINE)
_ROW = re.compile(r"^\{(.+)\}(?: law (\d+))?$", re.MULTILINE)


def prompt_for(question: Question, with_tools: bool) -> str:
    label = "Law {}" if question.skill == "explore" else "Hypothesis"
    lines = [
        _OPENINGS[question.skill],
        f"Inputs: {', '.join(question.inputs)}. Output: {question.output}.",
        *(f"{label.format(number)}: {text}" for number, text in enumerate(question.formulas, 1)),
        "Observations:",
        *(
            show_observed(point_of(row.values), question.output, row.result)
            + (f" law {row.law}" if row.law else "")
            for row in question.rows
        ),
        _REQUESTS[question.skill],
        f"You may reason first. {form_of_reply(question, with_tools)}",
    ]
    return "\n".join(lines)


def question_in(prompt: str) -> Question | None:
    """The reverse of `prompt_for`. None for any other text."""
    skill = next((skill for skill, request in _REQUESTS.items() if f"\n{request}\n" in prompt), None)
    if skill is None:
        return None
    shown, rows = prompt.partition(_REQUESTS[skill])[0], []
    for pairs, law in _ROW.findall(shown):
        *values, result = (pair.partition(": ")[2] for pair in pairs.split(", "))
        rows.append(Row(tuple(map(int, values)), Fraction(result), int(law) if law else None))
    return Question(skill, tuple(rows), tuple(_FORMULA.findall(shown)))


def form_of_reply(question: Question, with_tools: bool) -> str:
    if with_tools:
        return f"End your reply with a call to the tool `{tool_for(question)['name']}`."
    if question.skill == "explore":
        return "End your reply with `Action: set(A=<number>, B=<number>, C=<number>)`"
    if question.skill == "infer":
        return f"End your reply with `Action: finish({question.output} =` followed by your formula and `)`"
    return "End your reply with `Answer:` followed by yes or no."


def tool_for(question: Question) -> dict[str, Any]:
    """The one tool on offer under the protocol `tools`, as a name, a description and JSON Schema."""
    if question.skill == "infer":
        return tool_schemas({Finish}, question.inputs, question.output, choices={})[0]
    if question.skill == "explore":
        values = {name: {"type": "integer", "description": "From 1 to 100."} for name in question.inputs}
        return _tool("set", "Choose the experiment.", values)
    choice = {"type": "string", "enum": ["yes", "no"], "description": "Your answer."}
    return _tool(ANSWER_TOOL, "Answer the question.", {"answer": choice})


def _tool(name: str, description: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    strict = {"required": list(properties), "additionalProperties": False}
    parameters = {"type": "object", "properties": properties} | strict
    return {"name": name, "description": description, "parameters": parameters}


def answer_text(answer: Answer) -> str:
    """An answer as a person reads it."""
    if isinstance(answer, tuple):
        return ", ".join(f"{name}={value}" for name, value in point_of(answer).items())
    return answer if isinstance(answer, str) else "yes" if answer else "no"
