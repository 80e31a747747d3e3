"""Finds the steps that a reply embeds as Python code, JSON, or a list of calls.

They are found first, since a label or a call inside one of them is not a step.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from inquiry_eval.chat.reading.actions import read_actions
from inquiry_eval.chat.reading.calls import ARGUMENTS_KEYS, KINDS, read_written_call, tool_name
from inquiry_eval.chat.reading.labels import ACTION_LABEL, INPUT_LABEL, LABEL, is_blank_form
from inquiry_eval.chat.reading.literals import end_of_brackets, value_in
from inquiry_eval.chat.reading.plain_text import PlainText
from inquiry_eval.steps import Malformed, Offer, ToolUse

_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_STEP_KEYS = {"thought": "think", "thoughts": "think", "reasoning": "think", "final_answer": "finish"} | {
    name: name for name in KINDS
}
_NESTING_KEYS = ("action", "function", "function_call", "tool_call", "tool_calls", "steps")
_FIRST_KEYS = "|".join(
    [*_NAME_KEYS, *_STEP_KEYS, *_NESTING_KEYS, *ARGUMENTS_KEYS, "type", "id", "tool_call_id"]
)
_MOST_NESTING = 4

_SPACE = r"\s{0,40}"
_TOOL = rf"(?:\w{{1,20}}\.)?(?:{'|'.join(KINDS)})"
_LABEL_AND_GAP = rf"{ACTION_LABEL}{_SPACE}(?:```\w{{0,20}}\n)?[*`]{{0,2}}"
_START = re.compile(
    rf"(?:(?P<label>{_LABEL_AND_GAP})|^[ \t]{{0,20}}(?:`|functools)?)"
    rf"""(?:(?P<json>(?:\[{_SPACE})?\{{{_SPACE}["'](?:{_FIRST_KEYS})["'] ?:)"""
    rf"|(?P<list>\[{_SPACE}{_TOOL}\()"
    rf"""|(?P<keyword>(?:think|hypothesis|python)(?=\({_SPACE}(?:thought|equation|code) ?= ?["']))"""
    r"|(?P<python>python\b[*`]{0,2}(?!`) ?|python(?=```)))",
    re.IGNORECASE | re.MULTILINE,
)
_LISTED_CALL = re.compile(rf"[\[,]\s*({_TOOL})(?=\()", re.IGNORECASE)
_BEFORE_CODE = re.compile(rf"(?:\(\)|:)?{_SPACE}(?P<input>{INPUT_LABEL})?{_SPACE}", re.IGNORECASE)
_OPENING_FENCE = re.compile(rf"(?:\({_SPACE})?(`{{3,9}})\w{{0,20}}[ \t]{{0,20}}\n")
_GOES_ON = re.compile(r"[ \t`]{0,9}[A-Za-z]")


class Embedded(NamedTuple):
    """A stretch of the plain text, and the steps in it."""

    start: int
    end: int
    offers: list[Offer]
    labelled: bool


def find_embedded(plain: PlainText, cut_off: bool) -> Iterator[Embedded]:
    """Each stretch of code, JSON or listed calls, in order. One that never closes runs to the end."""
    text, position = plain.text, 0
    while match := _START.search(text, position):
        labelled = bool(match["label"])
        offers: list[Offer] | None
        if match["python"]:
            offers, position = _python(plain, match.end(), cut_off) if labelled else (None, match.end())
        else:
            if match["keyword"]:
                offers, position = _keyword_call(plain, match["keyword"], match.end())
            else:
                offers, position = _bracketed(plain, match.start("json" if match["json"] else "list"))
            if not labelled and _GOES_ON.match(text, position) and not LABEL.match(text, position + 1):
                offers = None  # it is part of a sentence
        if offers is not None:
            yield Embedded(match.start(), position, offers, labelled)


def _python(plain: PlainText, start: int, cut_off: bool) -> tuple[list[Offer] | None, int]:
    """The code after `Action: python`, and where it ends."""
    text = plain.text
    unclosed: list[Offer] = [Malformed(ToolUse, "the code after python is never closed")]
    gap = _BEFORE_CODE.match(text, start)
    assert gap  # every part of it is optional
    if fence := _OPENING_FENCE.match(text, gap.end()):
        closing = re.compile(rf"{fence[1]}(?=\)?[ \t]*$)\)?", re.MULTILINE).search(text, fence.end())
        if not closing:
            return unclosed, len(text)
        code = plain.as_written(fence.end(), closing.start()).rstrip(" \t")
        return _code(code.removesuffix("\n").removesuffix("\r")), closing.end()
    if gap["input"]:
        label = LABEL.search(text, gap.end())
        if cut_off and not label:
            return unclosed, len(text)
        end = label.start() if label else len(text)
        return _code(plain.as_written(gap.end(), end).rstrip()), end
    if text.startswith("(", start):
        closed = end_of_brackets(text, start)
        if closed is None:
            return unclosed, len(text)
        return _code(plain.as_written(start, closed)[1:-1]), closed
    return [Malformed(ToolUse, "python needs its code in brackets, or in a fenced block")], start


def _code(code: str) -> list[Offer]:
    return [] if is_blank_form(code) else [read_written_call("python", code)]


def _keyword_call(plain: PlainText, name: str, bracket: int) -> tuple[list[Offer] | None, int]:
    """Reads `hypothesis(equation="D = A")`, which only a model that means to call the tool would write."""
    end = end_of_brackets(plain.text, bracket)
    if end is None:
        return [Malformed(KINDS[name.lower()], f"the bracket after {name} is never closed")], len(plain.text)
    return [read_written_call(name, plain.as_written(bracket, end)[1:-1])], end


def _bracketed(plain: PlainText, start: int) -> tuple[list[Offer] | None, int]:
    """The steps in the JSON or the list of calls that opens at `start`, and where it ends."""
    end = end_of_brackets(plain.text, start)
    if end is None:
        return [Malformed(Malformed, "a bracket in its tool call is never closed")], len(plain.text)
    written = plain.text[start:end]
    if _LISTED_CALL.match(written):
        return _listed_calls(written), end
    value = value_in(plain.as_written(start, end))
    if value is None:
        return [Malformed(Malformed, "its tool call is not valid JSON")], end
    return _json_steps(value) or None, end


def _listed_calls(text: str) -> list[Offer]:
    """Reads `[think(thought="..."), set(A=1)]`."""
    offers, position = [], 0
    while (call := _LISTED_CALL.match(text, position)) and (end := end_of_brackets(text, call.end())):
        offers.append(read_written_call(call[1], text[call.end() + 1 : end - 1]))
        position = end
    if text[position:].strip(", \n") != "]":
        return [Malformed(Malformed, "its list of tool calls holds something else too")]
    return offers


def _json_steps(value: object, depth: int = 0) -> list[Offer]:
    """The steps in a tool call, in an object whose keys are labels, or in a list of either."""
    if depth > _MOST_NESTING:
        return []
    if isinstance(value, list):
        return [offer for item in value for offer in _json_steps(item, depth + 1)]
    if not isinstance(value, Mapping):
        return []
    offers: list[Offer] = []
    for written_key, item in value.items():
        key = _key(written_key)
        if not item or (isinstance(item, str) and is_blank_form(item)):
            continue
        if key in _STEP_KEYS:
            offers.append(read_written_call(_STEP_KEYS[key], item))
        elif key in _NESTING_KEYS and not isinstance(item, str):
            offers += _json_steps(item, depth + 1)
        elif key == "action" and re.search("[(=]", item):
            offers += _written_action(item)
        elif key in _NAME_KEYS and isinstance(item, str):
            offers += _named_call(item, value)
    return offers


def _written_action(text: str) -> list[Offer]:
    name, _, rest = text.strip().partition("(")
    if tool_name(name) == "python" and rest.endswith(")"):
        return _code(rest[:-1])
    return read_actions(text, unfinished=False).offers


def _named_call(name: str, fields: Mapping[str, object]) -> list[Offer]:
    """The call in a JSON object. Its arguments are under a key of their own, or beside its name."""
    for key, value in fields.items():
        if _key(key) in ARGUMENTS_KEYS:
            return [read_written_call(name, value)]
    if tool_name(name) not in KINDS:
        return []
    beside = {key: value for key, value in fields.items() if _key(key) not in (*_NAME_KEYS, *_STEP_KEYS)}
    return [read_written_call(name, beside)]


def _key(written: str) -> str:
    return written.lower().replace(" ", "_")
