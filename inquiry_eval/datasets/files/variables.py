"""Gathers a row's inputs, descriptions and ranges from the many shapes in which they are written."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from inquiry_eval.datasets.files.cells import is_blank, is_missing, kind_of, number_text, text_of
from inquiry_eval.datasets.files.columns import field_of, folded
from inquiry_eval.equations.equation import variable_name
from inquiry_eval.errors import InquiryError, excerpt

Bounds = tuple[str, str]
_LONGEST_CELL = 20_000
_LONGEST_RANGE = 2_500
_NAME = r"\\?[^\W\d]\w{0,63}"
_IS = r"\s*(?:[=:∈]|\bin\b|\bfrom\b)\s*"
_BELOW = r"\s*(?:<=?|≤)\s*"
_NEXT_RANGE = re.compile(
    rf"[;\n|]|,\s*(?={_NAME}(?:{_IS}|\s*\[)|[-\d.]{{1,30}}{_BELOW})|(?<=[\d\])])\s+(?={_NAME}\s*[=:])"
)
_NEXT_DESCRIPTION = re.compile(rf"[;,\n|]\s*(?={_NAME}\s*[=:])")
_PLAIN_NUMBER = r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?"


@dataclass
class Variables:
    inputs: list[str] | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    ranges: dict[str, Bounds] = field(default_factory=dict)
    shared_range: Bounds | None = None  # for each input that has none of its own

    def read_inputs(self, value: object) -> None:
        if self.inputs is not None:
            raise InquiryError("the inputs are listed in two places")
        value = _decoded(value)
        self.inputs = []
        if isinstance(value, str):
            self._read_typed_inputs(value)
            return
        for name, details in _named(value, "inputs"):
            self.inputs.append(self.read_details(name, details))

    def _read_typed_inputs(self, text: str) -> None:
        if re.search(r"[=:<∈≤]|\w\s*[\[(]", text):
            pairs = list(_typed_ranges(text) if _holds_ranges(text) else _typed_descriptions(text))
        else:
            pairs = [(name, "") for name in re.findall(r"[^\s,;|'\"\[\](){}]+", text)]
        self.inputs = [self.read_details(name, details) for name, details in pairs]

    def read_details(self, name: object, details: object) -> str:
        """Notes a variable's range, description or both, and returns its name."""
        variable = variable_name(text_of(name, "a variable's name"))
        if isinstance(details, Mapping):
            parts = {_detail(key, variable): value for key, value in details.items() if not is_missing(value)}
            if "description" in parts:
                self.describe(variable, parts["description"])
            if "ranges" in parts:
                self.bound(variable, parts["ranges"])
            if "low" in parts or "high" in parts:
                self.bound(variable, [parts.get("low"), parts.get("high")])
        elif isinstance(details, str) and not is_blank(details) and not re.match(r"[-+−\d.\[(]", details):
            self.describe(variable, details)
        elif not is_blank(details):
            self.bound(variable, details)
        return variable

    def read_output(self, value: Any) -> str:
        value = _decoded(value)
        if isinstance(value, str):
            described = re.search(r"[:(]", value)
            pairs: list[tuple[Any, Any]] = list(_typed_descriptions(value)) if described else [(value, None)]
        else:
            pairs = list(_named([value] if _own_name(value) else value, "output"))
        if len(pairs) != 1:
            raise InquiryError("an equation has exactly one output")
        return self.read_details(*pairs[0])

    def read_descriptions(self, value: object) -> None:
        value = _decoded(value)
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
            labelled = all(re.match(rf"{_NAME}\s*[=:]", item) for item in value)
            value = "\n".join(value) if labelled else self._by_position(value, "descriptions")
        pairs = _typed_descriptions(value) if isinstance(value, str) else _named(value, "descriptions")
        for name, text in pairs:
            if isinstance(text, Mapping):
                self.read_details(name, text)
            elif text is not None:
                self.describe(name, text)

    def read_ranges(self, value: object) -> None:
        value = _decoded(value)
        if isinstance(value, list | tuple) and all(map(_is_pair_of_ends, value)):
            value = self._by_position(value, "ranges")
        elif isinstance(value, list | tuple) and all(_holds_ranges(item) for item in value):
            value = "\n".join(value)
        if _is_one_range(value):
            self.shared_range = _bounds(value, "the range")
            return
        for name, bounds in _typed_ranges(value) if isinstance(value, str) else _named(value, "ranges"):
            if isinstance(bounds, Mapping):
                self.read_details(name, bounds)
            elif not is_missing(bounds):
                self.bound(name, bounds)

    def describe(self, name: object, text: object) -> None:
        _note(self.descriptions, name, text_of(text, f"the description of {name}"), "descriptions")

    def bound(self, name: object, value: object) -> None:
        _note(self.ranges, name, _bounds(value, f"the range of {excerpt(str(name))}"), "ranges")

    def _by_position(self, values: Any, what: str) -> dict[str, object]:
        if len(values) != len(self.inputs or ()):
            raise InquiryError(f"a list of {what} needs a list of inputs of the same length")
        return dict(zip(self.inputs or (), values, strict=True))


def _note(notes: dict[str, Any], name: object, value: object, what: str) -> None:
    variable = variable_name(text_of(name, "a variable's name"))
    if notes.setdefault(variable, value) != value:
        raise InquiryError(f"{variable} has two different {what}")


def _detail(key: object, variable: str) -> str:
    meaning = field_of(key) or folded(key)
    if meaning not in ("name", "symbol", "description", "ranges", "low", "high", "unit", "units", "type"):
        raise InquiryError(
            f"{variable} has the unknown key {excerpt(str(key))!r}; use description, range, low or high"
        )
    return meaning


def _decoded(value: object) -> Any:
    """A cell may hold JSON, or a list or dict as Python prints it."""
    if not isinstance(value, str):
        return value
    text = text_of(value)
    if len(text) > _LONGEST_CELL:
        raise InquiryError(f"a value is longer than {_LONGEST_CELL:,} characters")
    if text.startswith(("{", "[")) and not re.fullmatch(r"\[[^\[\]{}\"']*\]", text):
        for attempt in (text, text.translate(str.maketrans("'“”", '"""')), _python_as_json(text)):
            try:
                return json.loads(attempt, parse_float=str, parse_int=str, object_pairs_hook=_once_each)
            except (json.JSONDecodeError, RecursionError):
                continue
    text = text[1:-1] if text[:1] + text[-1:] == "{}" else text
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text)


def _python_as_json(text: str) -> str:
    return re.sub(r"(?<=[:,] )\(([^()]*)\)", r"[\1]", text).replace("'", '"').replace(": None", ": null")


def _once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(dict(pairs)) < len(pairs):
        raise InquiryError("a value has the same key twice")
    return dict(pairs)


def _own_name(item: object) -> object:
    keys = {folded(key): value for key, value in item.items()} if isinstance(item, Mapping) else {}
    return keys.get("symbol") or keys.get("name") or keys.get("variable")


def _named(value: object, what: str) -> Iterator[tuple[object, object]]:
    """Each variable of a mapping or a list, with whatever is said about it."""
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple):
        for item in value:
            if name := _own_name(item):
                yield name, {key: part for key, part in item.items() if folded(key) != "variable"}
            elif isinstance(item, Mapping):
                yield from item.items()
            elif isinstance(item, tuple) and len(item) == 2:  # an Arrow map
                yield item
            elif what in ("inputs", "output"):
                yield item, None
            else:
                raise InquiryError(f"each of the {what} needs the name of its variable")
    else:
        raise InquiryError(f"the {what} cannot be {kind_of(value)}")


def _typed_descriptions(text: str) -> Iterator[tuple[str, str]]:
    """`m: mass; a: acceleration`, or `m (mass), a (acceleration)`."""
    text = text.strip(" ;\n")
    if re.match(rf"{_NAME}\s*\(", text):
        pieces = re.split(rf"(?<=\))\s*[;,\n]\s*(?={_NAME}\s*\()", text)
        shape = rf"({_NAME})\s*\((.*)\)"
    else:
        pieces, shape = _NEXT_DESCRIPTION.split(text), rf"({_NAME})\s*[=:]\s*(.*)"
    for piece in pieces:
        if not (match := re.fullmatch(shape, piece.strip(), re.DOTALL)):
            raise InquiryError(f"cannot read {excerpt(piece)!r}; write descriptions as m: mass; v: speed")
        yield match[1], match[2]


def _holds_ranges(value: object) -> bool:
    return isinstance(value, str) and bool(re.match(rf"{_NAME}(?:{_IS}|\s*(?=\[))[-+−\d.\[(]|.*[<≤]", value))


def _typed_ranges(text: str) -> Iterator[tuple[str, str]]:
    # A semicolon inside brackets parts the ends of a range, where the comma marks decimals.
    text = re.sub(r"([\[(][^\[\]();]*);(?=[^\[\]();]*[\])])", r"\1..", text)
    for piece in filter(None, map(str.strip, _NEXT_RANGE.split(text))):
        if match := re.fullmatch(rf"([^<≤]+){_BELOW}({_NAME}){_BELOW}([^<≤]+)", piece):
            yield match[2], f"{match[1].strip()}..{match[3]}"
        elif match := re.fullmatch(rf"({_NAME})(?:{_IS}|\s*(?=[\[(])|\s+)(.+)", piece):
            yield match[1], match[2]
        else:
            raise InquiryError(f"cannot read {excerpt(piece)!r}; write ranges as x=1..5; y=0..2")


def _is_pair_of_ends(value: object) -> bool:
    return isinstance(value, list | tuple) and _is_one_range(value)


def _is_one_range(value: object) -> bool:
    if isinstance(value, Mapping):
        ends = {field_of(key) for key, end in value.items() if not isinstance(end, list | tuple | Mapping)}
        return ends == {"low", "high"}
    if isinstance(value, list | tuple):
        return not any(isinstance(item, Mapping | list | tuple) for item in value)
    return not isinstance(value, str) or bool(re.fullmatch(r"[-+−\d.\[(][^<≤=]*", value))


def _bounds(value: object, what: str) -> Bounds:
    if isinstance(value, Mapping):
        by_field = {field_of(key): end for key, end in value.items()}
        value = [by_field.get("low"), by_field.get("high")]
    ends = value if isinstance(value, list | tuple) else _typed_ends(text_of(value, what))
    if len(ends) != 2 or any(map(is_missing, ends)):
        raise InquiryError(f"{what} must have a low and a high end, as in 1..5")
    return number_text(ends[0]), number_text(ends[1])


def _typed_ends(text: str) -> list[str]:
    if len(text) > _LONGEST_RANGE:
        return []
    bracketed = re.fullmatch(r"[\[(](.*)[\])]", text)
    if bracketed and not re.match(r"[^(]*\)", bracketed[1]):
        text = bracketed[1].strip()
    for separator in (r"\.{2,3}|…|\bto\b|[;:]", r",\s", *([","] if bracketed else [])):
        if len(ends := re.split(separator, text)) > 1:
            return ends
    dashed = re.fullmatch(rf"({_PLAIN_NUMBER})(?:\s*[–—]\s*|-|\s-\s|\s+)({_PLAIN_NUMBER})", text)
    return list(dashed.groups()) if dashed else []
