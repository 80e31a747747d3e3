"""Gathers a row's inputs, descriptions and ranges from the shapes in which they are written."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from inquiry_eval.datasets.files import notations
from inquiry_eval.datasets.files.cells import is_blank, is_missing, kind_of, number_text, text_of
from inquiry_eval.datasets.files.columns import field_of, folded
from inquiry_eval.datasets.files.unsupported import NOT_REAL, says_real
from inquiry_eval.equations.domains import variable_name
from inquiry_eval.errors import InquiryError, excerpt

_PASSED_OVER = ("name", "symbol", "variables", "unit", "units")


@dataclass
class Variables:
    """What a row has said about its variables so far."""

    inputs: list[str] | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    ranges: dict[str, tuple[str, str]] = field(default_factory=dict)
    shared_range: tuple[str, str] | None = None  # for each input that has none of its own

    def read(self, cell: object, kind: str) -> list[str]:
        """Notes a cell of `output`, `inputs`, `ranges` or `descriptions`. Returns the names in it."""
        value = notations.decoded(cell)
        if kind == "ranges" and _is_one_range(value):
            self.shared_range = _ends(value, "the range")
            return []
        if isinstance(value, list | tuple) and any(_lacks_name(item, kind) for item in value):
            if len(value) != len(self.inputs or ()):
                raise InquiryError(f"a list of {kind} needs a list of inputs of the same length")
            value = dict(zip(self.inputs or (), value, strict=True))
        names = []
        for name, details in _named(value, kind):
            if isinstance(details, Mapping):
                names.append(self.note(name, details))
            elif kind in ("ranges", "descriptions"):
                names.append(self.note(name, {kind: details}))
            else:
                is_words = isinstance(details, str) and not re.match(r"[-+−\d.\[(]", details)
                names.append(self.note(name, {"description" if is_words else "range": details}))
        return names

    def note(self, name: object, details: Mapping[Any, Any]) -> str:
        """Notes one variable's range, description or both. Returns its name."""
        variable = variable_name(text_of(name, "a variable's name"))
        for key, value in details.items():
            meaning = field_of(key) or folded(key)
            if meaning in ("type", "dtype") or (meaning == "description" and NOT_REAL.fullmatch(str(value))):
                if not (is_missing(value) or says_real(value)):
                    raise InquiryError(
                        f"{variable} has the type {excerpt(str(value))!r}, but only real numbers are allowed"
                    )
            elif meaning in ("description", "descriptions") and not is_blank(value):
                text = text_of(value, f"the description of {variable}")
                if self.descriptions.setdefault(variable, text) != text:
                    raise InquiryError(f"{variable} has two different descriptions")
            elif meaning in ("ranges", "low", "high") and not is_missing(value):
                ends = _ends(value if meaning == "ranges" else details, f"the range of {variable}")
                if self.ranges.setdefault(variable, ends) != ends:
                    raise InquiryError(f"{variable} has two different ranges")
            elif meaning not in _PASSED_OVER and not is_missing(value):
                raise InquiryError(
                    f"{variable} has the unknown key {excerpt(str(key))!r}; "
                    "use description, range, low or high"
                )
        return variable


def _named(value: object, kind: str) -> Iterator[tuple[object, object]]:
    """Yields each variable in a cell, with whatever is said about it."""
    if isinstance(value, str):
        if kind == "ranges" or (kind == "inputs" and notations.NAMED_RANGE.match(value)):
            yield from notations.typed_ranges(value)
        elif kind == "descriptions" or re.search(r"[=:∈]|\w\s*[\[(]", value):
            yield from notations.typed_descriptions(value)
        else:
            yield from ((name, None) for name in re.findall(r"(?:_\{\w+\}|[^\s,;|'\"\[\](){}])+", value))
    elif isinstance(value, Mapping):
        if kind == "output" and _own_name(value):
            yield _own_name(value), value
        else:
            yield from value.items()
    elif isinstance(value, list | tuple):
        for item in value:
            if name := _own_name(item):
                yield name, item
            elif isinstance(item, tuple) and len(item) == 2:  # of an Arrow map
                yield item
            else:
                yield from _named(notations.decoded(item), kind)
    else:
        raise InquiryError(f"the {kind} cannot be {kind_of(value)}")


def _own_name(item: object) -> object:
    """The `m` of `{name: m, range: 1..5}`, or None."""
    keys = {folded(key): value for key, value in item.items()} if isinstance(item, Mapping) else {}
    return keys.get("symbol") or keys.get("name") or keys.get("variable")


def _lacks_name(item: object, kind: str) -> bool:
    """Whether an item of a list can be matched to its variable only by its position."""
    if kind == "descriptions":
        return isinstance(item, str) and not notations.STARTS_WITH_NAME.match(item)
    return kind == "ranges" and isinstance(item, list | tuple) and _is_one_range(item)


def _is_one_range(value: object) -> bool:
    """Whether the value is a range that names no variable."""
    if isinstance(value, Mapping):
        return {field_of(key) for key, end in value.items() if _is_end(end)} == {"low", "high"}
    if isinstance(value, list | tuple):
        return all(map(_is_end, value))
    return not isinstance(value, str) or bool(notations.BARE_RANGE.match(value))


def _is_end(value: object) -> bool:
    if isinstance(value, str):
        return not notations.NAMED_RANGE.match(value)
    return not isinstance(value, Mapping | list | tuple)


def _ends(value: object, what: str) -> tuple[str, str]:
    if isinstance(value, Mapping):
        by_field = {field_of(key): end for key, end in value.items()}
        value = [by_field.get("low"), by_field.get("high")]
    ends = value if isinstance(value, list | tuple) else notations.typed_ends(text_of(value, what))
    if len(ends) != 2 or any(map(is_missing, ends)):
        raise InquiryError(f"{what} must have a low and a high end, as in 1..5")
    return number_text(ends[0]), number_text(ends[1])
