"""Reads ranges and descriptions as people type them into one cell."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from inquiry_eval.datasets.files.cells import text_of
from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.user_files import parse_json

_LONGEST_CELL = 20_000
_LONGEST_RANGE = 2_500
_NAME = r"\\?[^\W\d]\w{0,63}"
_IS = r"\s*(?:[=:∈]|\bin\b|\bfrom\b)\s*"
_BELOW = r"\s*(?:<=?|≤)\s*"
_NUMBER = r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?"
_QUOTED = r"'[^']*'|\"[^\"]*\""
_NEXT_RANGE = (
    rf"[;\n|]|,\s*(?={_NAME}(?:{_IS}|\s*\[)|[-\d.]{{1,30}}{_BELOW})|(?<=[\d\])])\s+(?={_NAME}\s*[=:])"
)

STARTS_WITH_NAME = re.compile(rf"{_NAME}\s*[=:]")
NAMED_RANGE = re.compile(rf"{_NAME}(?:{_IS}|\s*(?=\[))[-+−\d.\[(]|.*[<≤]")
BARE_RANGE = re.compile(r"[-+−\d.\[(][^<≤=]*\Z")


def decoded(cell: object) -> Any:
    """The list or mapping that a cell holds as JSON, or as Python or NumPy prints it; or else its text."""
    if not isinstance(cell, str):
        return cell
    text = text_of(cell)
    if len(text) > _LONGEST_CELL:
        raise InquiryError(f"a value is longer than {_LONGEST_CELL:,} characters")
    # `[1,5]` is left as text, where its comma can be judged.
    if text.startswith(("{", "[")) and not re.fullmatch(r"\[[^\[\]{}\"']*\]", text):
        requoted = re.sub("['“”]", '"', text)
        from_python = re.sub(r"(?<=[:,] )\(([^()]*)\)", r"[\1]", requoted).replace(": None", ": null")
        for attempt in (text, requoted, from_python):
            with suppress(json.JSONDecodeError):
                return parse_json(attempt)
    if re.fullmatch(rf"\[(?:(?:{_QUOTED}),?\s*)+\]", text):
        return [item[1:-1] for item in re.findall(_QUOTED, text)]
    if text.startswith("{") and text.endswith("}"):
        text = text[1:-1]
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text)


def typed_descriptions(text: str) -> Iterator[tuple[str, str]]:
    """Yields each name and description in `m: mass; a: acceleration` or `m (mass), a (acceleration)`."""
    text = text.strip(" ;\n")
    if re.match(rf"{_NAME}\s*\(", text):
        between, shape = rf"(?<=\))\s*[;,\n]\s*(?={_NAME}\s*\()", rf"({_NAME})\s*\((.*)\)"
    else:
        between, shape = rf"[;,\n|]\s*(?={_NAME}\s*[=:])", rf"({_NAME})\s*[=:]\s*(.*)"
    for piece in re.split(between, text):
        if not (match := re.fullmatch(shape, piece.strip(), re.DOTALL)):
            raise InquiryError(f"cannot read {excerpt(piece)!r}; write descriptions as m: mass; v: speed")
        yield match[1], match[2]


def typed_ranges(text: str) -> Iterator[tuple[str, str]]:
    """Yields each name and the text of its range in `m=1..5; a in [0, 2]` or `1 < m < 5`."""
    # A semicolon inside brackets parts the ends of a range, where the comma marks decimals.
    text = re.sub(r"([\[(][^\[\]();]*);(?=[^\[\]();]*[\])])", r"\1..", text)
    for piece in filter(None, map(str.strip, re.split(_NEXT_RANGE, text))):
        if match := re.fullmatch(rf"([^<≤]+){_BELOW}({_NAME}){_BELOW}([^<≤]+)", piece):
            yield match[2], f"{match[1].strip()}..{match[3]}"
        elif match := re.fullmatch(rf"({_NAME})(?:{_IS}|\s*(?=[\[(])|\s+)(.+)", piece):
            yield match[1], match[2]
        else:
            raise InquiryError(f"cannot read {excerpt(piece)!r}; write ranges as x=1..5; y=0..2")


def typed_ends(text: str) -> list[str]:
    """The ends of `1..5`, `1 to 5`, `[1, 5]` or `1-5`. Empty, if it is no range."""
    if len(text) > _LONGEST_RANGE:
        return []
    separators = [r"\.{2,3}|…|\bto\b|[;:]", r",\s"]
    bracketed = re.fullmatch(r"[\[(](.*)[\])]", text)
    if bracketed and not re.match(r"[^(]*\)", bracketed[1]):
        text, separators = bracketed[1].strip(), [*separators, ","]
    for separator in separators:
        if len(ends := re.split(separator, text)) > 1:
            return ends
    dashed = re.fullmatch(rf"({_NUMBER})(?:\s*[–—]\s*|-|\s-\s|\s+)({_NUMBER})", text)
    return list(dashed.groups()) if dashed else []
