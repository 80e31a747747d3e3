"""Finds the equations in JSON, JSON Lines and YAML, whatever their outer shape."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from inquiry_eval import limits
from inquiry_eval.datasets.files.cells import looks_like_equation
from inquiry_eval.datasets.files.columns import column, field_of, folded
from inquiry_eval.datasets.files.entries import Entry, too_many
from inquiry_eval.datasets.files.json_text import json_values
from inquiry_eval.datasets.files.tables import Row, table_entries
from inquiry_eval.errors import InquiryError
from inquiry_eval.yaml_files import line_of, parse_yaml

_WRAPPERS = ("data", "rows", "items", "records")


def yaml_entries(text: str, source: str) -> Iterator[Entry]:
    document = parse_yaml(text, source)
    return iter(()) if document is None else _collection(document, source, getattr(document, "line", 1))


def json_entries(text: str, source: str) -> Iterator[Entry]:
    # `Dataset.to_json` writes JSON Lines under this suffix too.
    values = list(islice(json_values(text, source), limits.EQUATIONS + 1))
    if len(values) > limits.EQUATIONS:
        raise too_many(source)
    for line, value in values:
        yield from (_item if len(values) > 1 and _is_row(value) else _collection)(value, source, line)


def json_lines_entries(text: str, source: str) -> Iterator[Entry]:
    if re.match(r"\s*(?:\[|\{ *\n)", text):
        yield from json_entries(text, source)
        return
    for number, line in enumerate(io.StringIO(text), 1):
        content = line.strip().removesuffix(",")
        if not content or content.startswith("#"):
            continue
        try:
            for _, value in json_values(content, source, number):
                yield from _item(value, source, number)
        except InquiryError as problem:
            place = f"{source}, line {number}"
            yield Entry(place, InquiryError(str(problem).removeprefix(f"{place}: ")))


def _is_row(value: object) -> bool:
    return isinstance(value, Mapping) and any(
        field_of(key) in ("equation", "equation_fallback") and not isinstance(cell, list | Mapping)
        for key, cell in value.items()
    )


def _is_only_row(mapping: Mapping[Any, object]) -> bool:
    """Equations keyed by name may include one that is called `law` or `eq`."""
    others = (value for key, value in mapping.items() if not column(key))
    return _is_row(mapping) and not any(map(_holds_equation, others))


def _item(value: object, source: str, line: int) -> Iterator[Entry]:
    if isinstance(value, Mapping) and not _is_row(value):
        is_named = len(value) == 1 and not column(next(iter(value)))
        if is_named or any(field_of(key) == "equation" for key in value):
            yield from _collection(value, source, line)
            return
    yield Entry(f"{source}, line {line}", value)


def _collection(value: object, source: str, line: int) -> Iterator[Entry]:
    if isinstance(value, list):
        lines = [line_of(value, index) or line for index in range(len(value))]
        if value and all(isinstance(item, list) for item in value):
            yield from table_entries(map(Row, (f"{source}, line {line}" for line in lines), value))
            return
        for item, item_line in zip(value, lines, strict=True):
            yield from _item(item, source, item_line)
    elif not isinstance(value, Mapping) or _is_only_row(value):
        yield Entry(f"{source}, line {line}", value)
    elif (key := _list_key(value)) is None:
        yield from _by_name(value, source, line)
    elif _is_by_column(value, key):
        yield from _by_column(value, key, source, line)
    else:
        yield from _wrapped(value, key, source, line)


def _list_key(mapping: Mapping[Any, object]) -> object:
    keys = [key for key, value in mapping.items() if isinstance(value, list | Mapping)]
    named = [key for key in keys if field_of(key) == "equation"]
    return next(iter(named or [key for key in keys if folded(key) in _WRAPPERS]), None)


def _holds_equation(value: object) -> bool:
    if isinstance(value, list | Mapping):
        return _is_row(value) or any(
            map(_holds_equation, value if isinstance(value, list) else value.values())
        )
    return looks_like_equation(value)


def _wrapped(mapping: Mapping[Any, Any], key: object, source: str, line: int) -> Iterator[Entry]:
    """The list under `equations`. What stands beside it, such as a title, must hold nothing of theirs."""
    for other, value in mapping.items():
        if other != key and (
            _holds_equation(value) or field_of(other) in ("ranges", "inputs", "descriptions")
        ):
            problem = InquiryError(f"{other!r} is outside {key!r}; move it into the equations that it is for")
            yield Entry(f"{source}, line {line_of(mapping, other) or line}", problem)
    yield from _collection(mapping[key], source, line_of(mapping, key) or line)


def _is_group(value: object) -> bool:
    if not isinstance(value, Mapping):
        return isinstance(value, list)
    if not value or _is_only_row(value):
        return False
    return not any(map(column, value)) or all(map(_holds_equation, value.values()))


def _by_name(mapping: Mapping[Any, object], source: str, line: int) -> Iterator[Entry]:
    for name, value in mapping.items():
        item_line = line_of(mapping, name) or line
        if _is_group(value):
            yield from _collection(value, source, item_line)
        elif isinstance(value, Mapping):
            has_name = any(folded(key) == "name" for key in value)
            yield from _item(
                value if has_name or not _is_row(value) else {**value, "name": name}, source, item_line
            )
        else:
            yield Entry(f"{source}, line {item_line}", {"name": name, "equation": value})


def _indexes(values: list[object] | Mapping[Any, object]) -> list[Any]:
    return list(range(len(values))) if isinstance(values, list) else list(values)


def _is_by_column(mapping: Mapping[Any, Any], key: object) -> bool:
    """As `DataFrame.to_json` and `Dataset.to_dict` write it."""
    cells = mapping[key] if isinstance(mapping[key], list) else mapping[key].values()
    return (
        field_of(key) == "equation"
        and len(mapping) > 1
        and not any(isinstance(cell, list | Mapping) for cell in cells)
        and all(type(values) is type(mapping[key]) for values in mapping.values())
        and all(_indexes(values) == _indexes(mapping[key]) for values in mapping.values())
        and any(column(other) for other in mapping if other != key)
    )


def _by_column(mapping: Mapping[Any, Any], key: object, source: str, line: int) -> Iterator[Entry]:
    for number, index in enumerate(_indexes(mapping[key]), 1):
        row = {heading: values[index] for heading, values in mapping.items()}
        yield Entry(f"{source}, line {line_of(mapping[key], index) or line}, row {number}", row)
