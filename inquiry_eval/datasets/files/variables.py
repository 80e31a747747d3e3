"""Gathers a row's inputs, descriptions and ranges from the shapes in which they are written."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from inquiry_eval.datasets.files import notations
from inquiry_eval.datasets.files.cells import is_blank, is_missing, kind_of, number_text, text_of
from inquiry_eval.datasets.files.columns import field_of, folded
from inquiry_eval.datasets.files.unsupported import NAMED, NOT_REAL, WHOLE, says_real
from inquiry_eval.equations.domains import Domain, is_a_name, number_in, variable_name
from inquiry_eval.errors import InquiryError, excerpt

_PASSED_OVER = ("name", "symbol", "variables", "unit", "units")


@dataclass
class Variables:
    """What a row has said about its variables so far."""

    inputs: list[str] | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    ranges: dict[str, tuple[str, ...]] = field(default_factory=dict)  # two ends, or the names of choices
    shared_range: tuple[str, ...] | None = None  # for each input that has none of its own
    types: dict[str, str] = field(default_factory=dict)  # of the inputs that are not real numbers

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
            elif kind in ("ranges", "descriptions", "choices", "type"):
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
                    self.types[variable] = text_of(value, f"the type of {variable}")
            elif meaning in ("description", "descriptions") and not is_blank(value):
                text = text_of(value, f"the description of {variable}")
                if self.descriptions.setdefault(variable, text) != text:
                    raise InquiryError(f"{variable} has two different descriptions")
            elif meaning in ("ranges", "low", "high", "choices") and not is_missing(value):
                if meaning == "choices" and not _names(value):
                    raise InquiryError(f"the choices of {variable} must be names, as in [ice, wood]")
                ends = _ends(details if meaning in ("low", "high") else value, f"the range of {variable}")
                if self.ranges.setdefault(variable, ends) != ends:
                    raise InquiryError(f"{variable} has two different ranges")
            elif meaning not in _PASSED_OVER and not is_missing(value):
                raise InquiryError(
                    f"{variable} has the unknown key {excerpt(str(key))!r}; "
                    "use description, range, low, high, type or choices"
                )
        return variable

    def domains(self, inputs: Sequence[str]) -> dict[str, Domain]:
        """Each input's range or choices, as its type has it. `inputs` are those that share a range."""
        domains: dict[str, Domain] = dict.fromkeys(inputs, self.shared_range) if self.shared_range else {}
        domains |= self.ranges
        for name, kind in self.types.items():
            domain = domains.get(name, ())
            if WHOLE.fullmatch(kind):
                ends = [
                    int(end) for end in map(number_in, domain) if end is not None and end.denominator == 1
                ]
                if len(ends) != 2:
                    raise InquiryError(f"{name} takes whole numbers, so it needs a range of them, as in 1..9")
                domains[name] = range(ends[0], ends[1] + 1)
            elif not (NAMED.fullmatch(kind) and _names(domain)):
                raise InquiryError(
                    f"{name} has the type {excerpt(kind)!r}; use real or integer, or list its choices"
                )
        return domains


def constants_in(cell: object) -> dict[str, str]:
    """Each name and value in a mapping, or in text such as `g=9.81; k=2`."""
    value = notations.decoded(cell)
    if isinstance(value, str) and notations.STARTS_WITH_NAME.match(value):
        value = dict(notations.typed_descriptions(value))
    if not isinstance(value, Mapping):
        raise InquiryError("write constants with their names and values, as in g=9.81; k=2")
    return {variable_name(name): number_text(one) for name, one in value.items() if not is_missing(one)}


def _names(value: object) -> tuple[str, ...]:
    """The names in a list, or in text such as `ice, wood` or `{ice, wood}`. Empty if it holds others."""
    items = value.strip("{[()]}").split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or len(items) < 2:
        return ()
    words = tuple(item.strip(" '\"") if isinstance(item, str) else "" for item in items)
    return words if all(map(is_a_name, words)) else ()


def _named(value: object, kind: str) -> Iterator[tuple[object, object]]:
    """Yields each variable in a cell, with whatever is said about it."""
    if isinstance(value, str):
        if kind == "ranges" or (kind == "inputs" and notations.NAMED_RANGE.match(value)):
            yield from notations.typed_ranges(value)
        elif kind in ("descriptions", "choices", "type") or re.search(r"[=:∈]|\w\s*[\[(]", value):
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


def _ends(value: object, what: str) -> tuple[str, ...]:
    if names := _names(value):
        return names
    if isinstance(value, Mapping):
        by_field = {field_of(key): end for key, end in value.items()}
        value = [by_field.get("low"), by_field.get("high")]
    ends = value if isinstance(value, list | tuple) else notations.typed_ends(text_of(value, what))
    if len(ends) != 2 or any(map(is_missing, ends)):
        raise InquiryError(f"{what} must have a low and a high end, as in 1..5")
    return number_text(ends[0]), number_text(ends[1])
