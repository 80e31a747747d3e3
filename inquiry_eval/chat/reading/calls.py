"""Reads a tool call as a step, and mends what servers and models do to its name and arguments."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from inquiry_eval.chat.messages import ToolCall
from inquiry_eval.chat.reading.arguments import read_set, set_from_call
from inquiry_eval.chat.reading.labels import is_blank_form
from inquiry_eval.chat.reading.literals import string_in, value_in
from inquiry_eval.chat.reading.plain_text import storable
from inquiry_eval.chat.reading.reasoning import without_reasoning
from inquiry_eval.equations.syntax.notation import without_special_tokens
from inquiry_eval.errors import excerpt
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Malformed, Offer, Set, Thought, ToolUse

KINDS: dict[str, type] = {
    "set": Set,
    "think": Thought,
    "hypothesis": Hypothesis,
    "calculate": Calculate,
    "finish": Finish,
    "python": ToolUse,
}
_TEXT_ARGUMENT = {
    "think": "thought",
    "hypothesis": "equation",
    "calculate": "expression",
    "finish": "equation",
    "python": "code",
}
ARGUMENTS_KEYS = (
    "arguments",
    "parameters",
    "args",
    "params",
    "input",
    "inputs",
    "action_input",
    "tool_input",
)

# A name may come with a namespace before it, and with tokens or marks on either side.
_NAME = re.compile(r"\W*(?:\w+[.:/]{1,2}(?=[A-Za-z]))*([\w-]+)")
# Inspect keeps arguments that are not JSON only in its message about them. It shortens very long ones.
_QUOTED_ARGUMENTS = re.compile(r"arguments:\n\n(.*)\n\nError details:", re.DOTALL)
_WRAPPED_OBJECT = re.compile(r"""[\s`]*(?:json[\s`]*)?(\{.*)""", re.DOTALL | re.IGNORECASE)
_KEYWORD = re.compile(r"""(?:equation|expression|answer|thought|code) ?[=:] ?(?=["'])""")
# JSON reads the start of `\frac`, `\times` or `\right` as a control character.
_SWALLOWED_COMMAND = re.compile(r"[\b\f\r\t](?=[a-z]{2})|\n(?=(?:u|eq?)\b)")
_BACKSLASHED = {"\b": r"\b", "\f": r"\f", "\r": r"\r", "\t": r"\t", "\n": r"\n"}
_MOST_WRAPPINGS = 4

# What vendors' formats put before a call. Several may stand in a row.
_CALL_MARKER = re.compile(
    r"<[|｜]?(?:\w{1,16}[:｜])?(?:start_|begin_)?(?:tool|function)[_▁]?(?:call|use)[\w▁]{0,30}[|｜]?>"
    r"|<\|(?:python_tag|start_action|action_start)\|>|\[TOOL_CALLS\]",
    re.IGNORECASE,
)
_NAMING_MARKER = re.compile(r"<function=\w|<[\w:｜]{0,20}(?:invoke|function) name=|\bto=functions\.\w")
_LOOKS_LIKE_A_CALL = re.compile(r"\s{0,40}(?:<\w|[\w.:]{1,64}\s{0,9}[<{\[(])")
_FORMAT_THAT_WE_READ = re.compile(rf"\s{{0,40}}(?:functions\.)?(?:action:|(?:{'|'.join(KINDS)})\()", re.I)


def read_call(call: ToolCall, others: Collection[str] = ()) -> Offer:
    """The step that a tool call stands for.

    Args:
        call: The call, as the provider parsed it.
        others: The names of further tools. A call to one of them is a `ToolUse`.
    """
    name = call.name if call.name in others else tool_name(call.name)
    if name not in KINDS and name not in others:
        return Malformed(Malformed, f"there is no tool called {storable(excerpt(call.name))!r}")
    arguments = _arguments_in_error(call.error) if call.error else call.arguments
    if arguments is None:
        return Malformed(KINDS.get(name, ToolUse), f"the arguments of {name} are not valid JSON")
    if name not in KINDS:
        return ToolUse(name, dict(arguments))
    arguments = _unwrapped(arguments, name)
    if name == "set":
        return _set(arguments)
    return _step_with_text(name, arguments)


def holds_unread_call(text: str) -> bool:
    """Whether the text holds a call in a vendor's format that we do not read: the server lacks its parser."""
    answer = without_reasoning(text)
    return bool(_NAMING_MARKER.search(answer)) or any(
        _LOOKS_LIKE_A_CALL.match(answer, marker.end())
        and not _FORMAT_THAT_WE_READ.match(answer, marker.end())
        for marker in _CALL_MARKER.finditer(answer)
    )


def read_written_call(name: str, arguments: object) -> Offer:
    """A call that stands in a reply's text. Its arguments are a mapping, or the text between its brackets."""
    if isinstance(arguments, Mapping):
        return read_call(ToolCall(name, arguments))
    if isinstance(arguments, str):
        arguments = unquoted(arguments)
    return read_call(ToolCall(name, {_TEXT_ARGUMENT.get(tool_name(name), "inputs"): arguments}))


def tool_name(written: str) -> str:
    """The bare name: `set` from `functions.set`, `Set` or `set<|channel|>commentary`."""
    if re.fullmatch("final[ _]?answer", written, re.IGNORECASE):
        return "finish"  # its name in LangChain and smolagents
    match = _NAME.match(without_special_tokens(written[:200]))
    return match[1].lower() if match else ""


def unquoted(argument: str) -> str:
    """Takes `x` from `"x"` or `equation="x"`. Any other text stays as it is."""
    text = argument.strip()
    keyword = _KEYWORD.match(text)
    string = string_in(text[keyword.end() :] if keyword else text)
    return argument if string is None else string


def _arguments_in_error(error: str) -> Mapping[str, Any] | None:
    quoted = _QUOTED_ARGUMENTS.search(error)
    return _object_in(quoted[1]) if quoted else None


def _object_in(value: object) -> Mapping[str, Any] | None:
    """The value as a mapping: itself, its only item, or what it says as JSON. None if it is no such thing."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        text = without_special_tokens(value).replace("</tool_call>", "").strip()
        wrapped = _WRAPPED_OBJECT.match(string_in(text) or text)
        if not wrapped:
            return None
        spelled = wrapped[1].rstrip("`\"' \n")
        value = value_in(spelled) or value_in(spelled.removesuffix("}"))  # one brace too many is common
    return value if isinstance(value, Mapping) else None


def _unwrapped(arguments: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """The arguments out of any object that wraps them. Inspect wraps those that are not an object."""
    for _ in range(_MOST_WRAPPINGS):
        values = [value for key, value in arguments.items() if (key, value) != ("name", name)]
        inner = _object_in(values[0]) if len(values) == 1 else None
        if inner is None or (name == "python" and "code" in arguments and "code" not in inner):
            break
        arguments = inner
    return arguments


def _set(arguments: Mapping[str, Any]) -> Set | Malformed:
    values = list(arguments.values())
    if len(values) == 1 and isinstance(values[0], str) and re.search("[=:]", values[0]):
        return read_set(storable(values[0]))
    return set_from_call((storable(str(name)), value) for name, value in arguments.items())


def _step_with_text(name: str, arguments: Mapping[str, Any]) -> Offer:
    kind, argument = KINDS[name], _TEXT_ARGUMENT[name]
    text = arguments.get(argument)
    if len(arguments) != 1 or not isinstance(text, str):
        return Malformed(kind, f"{name} takes one text argument, {argument}")
    text = storable(text)
    if is_blank_form(text):
        return Malformed(kind, f"the {argument} is not filled in")
    if kind is ToolUse:
        return ToolUse(name, {argument: text})
    if kind is not Thought:
        text = _SWALLOWED_COMMAND.sub(lambda control: _BACKSLASHED[control[0]], text)
    step: Offer = kind(text.strip())
    return step
