"""Finds the equations in JSON, JSON Lines and YAML, whatever their outer shape."""

import json
import re
from collections.abc import Iterator
from typing import Any

from inquiry_eval.datasets.files.cells import Entry, looks_like_equation
from inquiry_eval.datasets.files.columns import column, field_of, folded, names_the_equation
from inquiry_eval.datasets.files.tables import table_entries
from inquiry_eval.datasets.files.unsupported import changes_the_task, refusal
from inquiry_eval.errors import InquiryError
from inquiry_eval.user_files import line_of, parse_json, parse_yaml

_WRAPPERS = ("data", "rows", "items", "records")
_STRING_COMMENT_OR_LAST_COMMA = re.compile(r'(?m)("(?:[^"\\\n]|\\.)*+"?)|//.*|^ *#.*|,(?=\s*+[\]}])')


def yaml_entries(text: str, source: str) -> Iterator[Entry]:
    document = parse_yaml(text, source)
    if document is not None:
        yield from _entries(document, source, f"{source}, line {line_of(document, None) or 1}")


def json_entries(text: str, source: str) -> Iterator[Entry]:
    """Reads one JSON document, or one on each line, whichever the text holds whatever its suffix."""
    for _ in range(2):  # a comment may hide a last comma
        text = _STRING_COMMENT_OR_LAST_COMMA.sub(lambda match: match[1] or " " * len(match[0]), text)
    if not text.strip():
        return
    is_one_document = re.match(r"\s*(?:\[|\{ *\n)", text)
    starts_with_whole_value = re.match(r'\s*(?:\{.*\}|".*") *\n\s*[{"]', text)
    if is_one_document or (source.lower().endswith(".json") and not starts_with_whole_value):
        documents = {source: text}
    else:
        lines = enumerate(text.split("\n"), 1)
        documents = {f"{source}, line {number}": line.rstrip(", ") for number, line in lines if line.strip()}
    for place, document in documents.items():
        try:
            value = parse_json(document)
        except json.JSONDecodeError as problem:
            where = f"{source}, line {problem.lineno}" if place == source else place
            yield where, InquiryError(f"this is not valid JSON ({problem.msg}: column {problem.colno})")
        except InquiryError as problem:
            yield place, problem
        else:
            yield from _entries(value, source, place, in_list=place != source)


def _entries(
    value: Any, source: str, place: str, name: object = None, in_list: bool = False
) -> Iterator[Entry]:
    """The equations in a value, which stands at `place`, and under the key `name` if it has one."""

    def place_of(key: object) -> str:
        if line := line_of(value, key):
            return f"{source}, line {line}"
        return f"{place}, item {key + 1}" if isinstance(key, int) else f"{place}, {key!r}"

    if isinstance(value, list) and all(isinstance(item, list) for item in value):
        yield from table_entries((place_of(index), cells) for index, cells in enumerate(value))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _entries(item, source, place_of(index), in_list=True)
    elif not isinstance(value, dict):
        yield place, value if name is None else {"name": name, "equation": value}
    elif _is_row(value) and (in_list or not _holds_more_equations(value)):
        is_named = name is None or "name" in map(folded, value)
        yield place, value if is_named else value | {"name": name}
    elif rows := _rows_of_columns(value):
        yield from ((f"{place}, row {number}", row) for number, row in enumerate(rows, 1))
    elif (wrapper := _wrapper(value)) is not None:
        # What stands beside the list, such as a title, must hold nothing that belongs in it.
        for key, other in value.items():
            if key != wrapper and (_holds_equation(other) or _is_about_variables(key)):
                cause = f"{key!r} is outside {wrapper!r}; move it into the equations that it is for"
                raise InquiryError(f"{place_of(key)}: {cause}")
            if key != wrapper and changes_the_task(key, other):
                raise InquiryError(f"{place_of(key)}: {refusal(key)}")
        yield from _entries(value[wrapper], source, place_of(wrapper))
    elif _is_by_name(value) and not (in_list and len(value) > 1):
        for key, item in value.items():
            yield from _entries(item, source, place_of(key), name=key)
    else:
        yield place, value  # a row without an equation, which is refused with its keys


def _is_about_variables(key: object) -> bool:
    found = column(key)
    return found is not None and found.field not in ("name", "description", "equation", "equation_fallback")


def _is_row(mapping: dict[Any, Any]) -> bool:
    return any(names_the_equation(key) and not isinstance(cell, list | dict) for key, cell in mapping.items())


def _holds_more_equations(mapping: dict[Any, Any]) -> bool:
    """Whether a seeming row is really equations by name, of which one is called `law` or `eq`."""
    return any(_holds_equation(value) for key, value in mapping.items() if not column(key))


def _holds_equation(value: object) -> bool:
    if isinstance(value, dict):
        return _is_row(value) or any(map(_holds_equation, value.values()))
    return any(map(_holds_equation, value)) if isinstance(value, list) else looks_like_equation(value)


def _is_by_name(mapping: dict[Any, Any]) -> bool:
    """Whether the keys are names of equations. Any key that could be a heading must then hold an equation."""
    return bool(mapping) and all(_holds_equation(value) for key, value in mapping.items() if column(key))


def _wrapper(mapping: dict[Any, Any]) -> object:
    """The key under which the equations stand, if there is one."""
    keys = [key for key, value in mapping.items() if isinstance(value, list | dict)]
    found = [key for key in keys if field_of(key) == "equation"] or [
        key for key in keys if folded(key) in _WRAPPERS
    ]
    return found[0] if found else None


def _rows_of_columns(mapping: dict[Any, Any]) -> list[dict[Any, Any]]:
    """The rows, if these are columns of equal length, as pandas and `datasets` write them."""
    columns = {
        key: dict(enumerate(cells)) if isinstance(cells, list) else cells for key, cells in mapping.items()
    }
    if sum(column(key) is not None for key in columns) < 2 or not all(
        isinstance(c, dict) for c in columns.values()
    ):
        return []
    indexes, *others = (list(cells) for cells in columns.values())
    if any(other != indexes for other in others):
        return []
    rows = [{key: cells[index] for key, cells in columns.items()} for index in indexes]
    return rows if all(map(_is_row, rows)) else []
