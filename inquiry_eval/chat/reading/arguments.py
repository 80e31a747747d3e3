"""Reads the arguments of a set action."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from inquiry_eval import limits
from inquiry_eval.equations.answers.reading import unwrap
from inquiry_eval.equations.numeric.evaluation import evaluate, is_rational
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise
from inquiry_eval.equations.syntax.numbers import CHOICE_NAME, Choice
from inquiry_eval.equations.syntax.parser import parse_normalised
from inquiry_eval.errors import Unreadable, excerpt
from inquiry_eval.steps import Malformed, Set

_NAME_AND_SIGN = re.compile(r"""(?<![\w.])["']?([A-Za-z]\w*)["']?\s*(?::=|[=:])""")
_SEPARATOR = re.compile(r"(?:[,;]\s*)?\band$|[,;]$")
# A small model writes its number inside the brackets of our `<number>`, and may not close them.
_IN_ANGLE_BRACKETS = re.compile(r"<([^<>]*\d[^<>]*)>?")
_NO_NAMES = Names(())


def read_set(text: str) -> Set | Malformed:
    """Reads `A=1, B=2`, `A: 1` or `{'A': 1}`."""
    try:
        if len(text) > 4 * limits.EXPRESSION_CHARACTERS:
            raise Unreadable("the set action is too long")
        text = unwrap(normalise(text))
        if text.startswith("{") and text.endswith("}"):
            text = text[1:-1]
        before, *rest = _NAME_AND_SIGN.split(text)
        if before.strip() or not rest:
            raise Unreadable("set needs each input's name with its value")
        values = [_SEPARATOR.sub("", value.strip()) for value in rest[1::2]]
        return _set_from(zip(rest[::2], values, strict=True))
    except Unreadable as problem:
        return Malformed(Set, str(problem))


def set_from_call(arguments: Iterable[tuple[str, object]]) -> Set | Malformed:
    """Reads the JSON arguments of a tool call, where null leaves an input as it is."""
    try:
        return _set_from((name, normalise(_as_text(value))) for name, value in arguments if value is not None)
    except Unreadable as problem:
        return Malformed(Set, str(problem))


def _as_text(value: object) -> str:
    if isinstance(value, int) and abs(value) > 10**limits.INPUT_DIGITS:
        raise Unreadable(f"a value has more than {limits.INPUT_DIGITS} digits")
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else "?"


def _set_from(pairs: Iterable[tuple[str, str]]) -> Set:
    values: dict[str, Fraction] = {}
    for name, text in pairs:
        if name in values:
            raise Unreadable(f"{excerpt(name)} is set twice")
        values[name] = _value(name, text)
    return Set(values)


@lru_cache(maxsize=4096)
def _value(name: str, text: str) -> Fraction:
    """A number or a name. The engine knows which of them the input takes."""
    if CHOICE_NAME.fullmatch(word := unwrap(text)):
        return Choice(word)
    value = None
    if len(text) <= 4 * limits.INPUT_DIGITS:
        text = inside[1] if (inside := _IN_ANGLE_BRACKETS.fullmatch(text.strip())) else text
        try:
            expression = parse_normalised(unwrap(text), _NO_NAMES)
            value = evaluate(expression, {}) if is_rational(expression) else None
        except Unreadable:
            pass
    if value is None:
        raise Unreadable(f"{excerpt(name)} needs a number as its value")
    return value
