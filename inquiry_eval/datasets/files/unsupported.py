"""Refuses the keys of a file that ask for another task than the one that would be run.

An unknown key is usually a note, such as a source or a unit, and is ignored. But to ignore `params` would
turn a constant into an input, and the user would publish a score for a task that they did not set.
"""

import difflib
import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from inquiry_eval.datasets.files.cells import is_missing
from inquiry_eval.errors import InquiryError, excerpt

# A heading is judged by its words, each without a plural s.
_SETTING = re.compile(
    "const(ant)?|param(eter)?|coeff(icient)?|tolerance|[ra]?tol|precision|noise|constraint|distractor|budget"
)
_PROPERTY = re.compile("d?type|kind|value|default|choice|level|step|scale|distribution|sampling|integer")
_OWNER = re.compile(r"(v|var|variable|input|symbol|output)\d*")
_COUNT = re.compile("n|num|number|no|nb|ha|total")  # "ha" is has
_NOTE = re.compile("note|comment|example|sample|data|unit|dimension|source|desc(ription)?")

_NUMBER = r"[-+−]?\d[\d.,]*(?:[eE][-+]?\d+)?"
_SETS_OR_BOUNDS = re.compile(
    rf"\W*(?:{_NUMBER}\s*[<≤]=?\s*)?(\w+)[\"']?\s*[=:<>≤≥]=?\s*{_NUMBER}(?![\d.]|\s*[-+*/^])"
)
_REAL = re.compile(r"(?i)(?:real|float\d*|double|number|numeric|continuous|scalar)s?")
WHOLE = re.compile(r"(?i)u?int\d*|integers?|whole(?: numbers?)?")
NAMED = re.compile(r"(?i)categorical|category|choices?|enum|str|string")
NOT_REAL = re.compile(r"(?i)\b(?:u?int\d*|integers?|whole|bool(?:ean)?|categorical|discrete|choice|enum)\b")


def refusal(key: object) -> InquiryError:
    """The error for a key that changes the task."""
    return InquiryError(
        f"{excerpt(str(key))!r} would change the task, and is not supported here; give each equation its own "
        "'constants', 'tolerance', 'types' or 'choices', or call this 'note' if it is one"
    )


def changes_the_task(key: object, value: object, inputs: Collection[str] = ()) -> bool:
    """Whether the key names a setting, or gives an input a value, a bound or a property other than a unit."""
    words = _words(str(key))
    if is_missing(value) or not words or any(map(_NOTE.fullmatch, words)):
        return False
    if _names_a_setting(words):
        return str(value).strip().casefold() not in ("0", "0.0", "false", "[]", "{}")
    if str(key).strip() in inputs:  # a list under an input's name is a column of data
        return bool(re.fullmatch(_NUMBER, str(value).strip()))
    if _PROPERTY.fullmatch(words[-1]):
        owner = re.sub(rf"(?i)[\W_]*{words[-1]}s?$", "", str(key))
        names_an_input = isinstance(value, Mapping) and any(name in inputs for name in value)
        if (
            owner.casefold() in map(str.casefold, inputs)
            or _OWNER.fullmatch("".join(words[:-1]))
            or names_an_input
        ):
            return not says_real(value)
        if len(words) == 1 and NOT_REAL.search(str(value)):
            return True
    if isinstance(value, Mapping):
        return any(changes_the_task(inner, cell, inputs) for inner, cell in value.items())
    setting = _SETS_OR_BOUNDS.match(value[:200]) if isinstance(value, str) else None
    return bool(setting and setting[1] in inputs)


def may_change_the_task(heading: str) -> bool:
    """Whether a column must be loaded so that it can be judged, where loading them all would be slow."""
    words = _words(heading)
    return bool(words and (_names_a_setting(words) or _PROPERTY.fullmatch(words[-1])))


def says_real(value: object) -> bool:
    """Whether a type, or each of several, is the real numbers."""
    if isinstance(value, Mapping | list | tuple):
        parts = value.values() if isinstance(value, Mapping) else value
        return all(is_missing(part) or says_real(part) for part in parts)
    words = re.findall(r"\b\w+\b(?![\"']?\s*[=:])", str(value))
    return bool(words) and all(map(_REAL.fullmatch, words))


@lru_cache(maxsize=4096)
def _words(heading: str) -> tuple[str, ...]:
    """`Input Types (optional)` and `inputTypes` both give `input`, `type`. A `#` is the word `number`."""
    text = re.sub(r"(?<=\w)\s*\(.*\)", "", heading[:80]).replace("#", "number ")
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    return tuple(word.casefold().removesuffix("s") for word in words)


@lru_cache(maxsize=4096)
def _names_a_setting(words: tuple[str, ...]) -> bool:
    """True of `noise_level`, `rel_tol` and the slip `tolerence`, but not of the count `n_constants`."""
    last = words[-2] if words[1:] and words[-1] in ("value", "level", "std") else words[-1]
    is_near = bool(difflib.get_close_matches(last, ("constant", "tolerance"), cutoff=0.85))
    return bool(_SETTING.fullmatch(last) or is_near) and not _COUNT.fullmatch(words[0])
