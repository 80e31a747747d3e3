"""Reads strings and objects as models write them: JSON, or nearly, or in Python's spelling."""

import json
import re

from inquiry_eval.equations.syntax.tokens import BRACKETS

# The closing quote is optional, so that a string that never closes is scanned only once.
_STRING = "|".join(
    [rf"{quote * 3}(?:[^\\]|\\.)*?(?:{quote * 3}|\\?\Z)" for quote in "\"'"]
    + [rf"{quote}(?:[^{quote}\\]|\\.)*{quote}?" for quote in "\"'"]
)
_WHOLE_STRING = re.compile(_STRING, re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[()\[\]{{}}]", re.DOTALL)
_NOT_YET_JSON = re.compile(rf"{_STRING}|,(?=\s*[}}\]])", re.DOTALL)
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|["'\\/bfnrt])""")
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def end_of_brackets(text: str, start: int) -> int | None:
    """The place just past the bracket that closes the one at `start`. Strings and comments are skipped."""
    opening, closing, depth = text[start], BRACKETS[text[start]], 0
    for match in _TOKEN.finditer(text, start):
        token = match[0].rstrip()
        if token == opening:
            depth += 1
        elif token == closing:
            depth -= 1
        elif depth == 1 and token[0] == "#" and token.endswith(closing):
            # As in `python(x = 1  # a remark)`.
            depth -= token.count(closing) > token.count(opening)
        if depth == 0:
            return match.start() + len(token)
    return None


def string_in(text: str) -> str | None:
    """The content of the text, if it is one quoted string. An unknown escape, as in `\\sqrt`, is kept."""
    match = _WHOLE_STRING.match(text)
    if not match or match.end() < len(text) or len(text) < 2 or text[-1] != text[0]:
        return None
    if text[:3] == text[0] * 3:
        return text[3:-3]
    return _ESCAPE.sub(_unescaped, text[1:-1])


def value_in(text: str) -> object:
    """The value of the text as JSON, allowing single quotes and trailing commas; or None."""
    try:
        return json.loads(_NOT_YET_JSON.sub(_as_json, text))
    except (ValueError, RecursionError):
        return None


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def _as_json(token: re.Match[str]) -> str:
    if token[0] == ",":
        return ""
    string = string_in(token[0])
    return token[0] if string is None else json.dumps(string)
