"""One row to one equation, and back."""

import datetime
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from inquiry_eval.datasets.files.cells import (
    SheetFormula,
    formula_text,
    is_blank,
    is_missing,
    is_prose,
    kind_of,
    text_of,
)
from inquiry_eval.datasets.files.columns import column, field_of, misspelt
from inquiry_eval.datasets.files.variables import Variables
from inquiry_eval.equations.equation import Equation, variable_name
from inquiry_eval.equations.numbers import show_exactly
from inquiry_eval.errors import InquiryError, excerpt


def equation_from(item: object) -> Equation:
    """An `Equation` as it is, its text, or a mapping with the columns of an equation file."""
    if isinstance(item, Equation):
        return item
    if isinstance(item, str):
        item = {"equation": item}
    if not isinstance(item, Mapping):
        raise InquiryError(f"expected an equation as text or as a mapping, not {kind_of(item)}")
    text = formula_text(_formula(item))
    fields, parts = _sorted_cells(item, text)
    variables = Variables()
    output = variables.read_output(fields["output"]) if "output" in fields else None
    listing = fields.get("inputs", fields.get("variables"))
    if listing is not None and not _is_count(listing):
        variables.read_inputs(listing)
    _read_parts(parts, variables)
    if "inputs" in fields and isinstance(fields.get("variables"), Mapping):
        for name, details in fields["variables"].items():
            variables.read_details(name, details)
    if "ranges" in fields:
        variables.read_ranges(fields["ranges"])
    if "low" in fields or "high" in fields:
        _read_ends(fields.get("low"), fields.get("high"), variables)
    if "descriptions" in fields:
        variables.read_descriptions(fields["descriptions"])
    if _describes_variables(fields.get("description"), text):
        variables.read_descriptions(fields["description"])
    if "inputs" not in fields and variables.inputs:
        # A list of the variables may well include the output.
        named_output = output or _output_in(text)
        variables.inputs = [name for name in variables.inputs if name != named_output]
        variables.ranges.pop(named_output or "", None)
    if not variables.inputs and is_prose(text):
        raise InquiryError(f"{excerpt(text)!r} is not an equation; start a title or a note with #")
    return _build(text, output, fields, variables)


def to_row(equation: Equation) -> dict[str, Any]:
    """The mappings are JSON text, so that every row has the same Arrow schema."""
    ranges = {name: [_shown(bound) for bound in pair] for name, pair in equation.ranges.items()}
    return {
        "name": equation.name,
        "equation": equation.text,
        "inputs": list(equation.inputs),
        "output": equation.output,
        "descriptions": json.dumps(dict(equation.descriptions), ensure_ascii=False),
        "ranges": json.dumps(ranges),
    }


def _shown(bound: Fraction) -> int | str:
    return int(bound) if bound.denominator == 1 else show_exactly(bound)


def _formula(row: Mapping[Any, object]) -> object:
    for field in ("equation", "equation_fallback"):
        headings = [heading for heading in row if field_of(heading) == field]
        filled = [heading for heading in headings if not is_missing(row[heading])]
        if any(row[heading] != row[filled[0]] for heading in filled[1:]):
            raise InquiryError(f"both {filled[0]!r} and {filled[1]!r} could be the equation; rename one")
        if filled:
            return row[filled[0]]
        if headings:
            raise InquiryError("the equation is missing")
    keys = excerpt(", ".join(map(str, row)), 80) or "an empty mapping"
    raise InquiryError(f"there is no 'equation', 'formula' or 'expression' among: {keys}")


def _sorted_cells(row: Mapping[Any, Any], text: str) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The filled cells by field, and those about one variable (`x_low`, `v1_name`) by owner and field."""
    fields: dict[str, Any] = {}
    parts: dict[str, dict[str, Any]] = {}
    known = [(found, heading) for heading in row if (found := column(heading))]
    names = sorted((found.rank, heading) for found, heading in known if field_of(heading) == "name")
    for found, heading in sorted(known, key=lambda pair: pair[0].slot or 0):
        value = row[heading]
        if found.field.startswith("equation") or (field_of(heading) == "name" and heading != names[0][1]):
            continue
        # NA is how R writes a blank, and also a variable in optics.
        if is_missing(value) or (isinstance(value, str) and value == "NA" and "NA" not in text):
            continue
        cells = parts.setdefault(found.owner, {}) if found.owner else fields
        if cells.setdefault(found.field, value) is not value and cells[found.field] != value:
            raise InquiryError(f"{heading!r} means the same as another column; rename or remove one")
    for heading, value in row.items():
        near = None if column(heading) or is_blank(value) else misspelt(str(heading))
        if near and near != "equation" and near not in fields and not _is_count(value):
            raise InquiryError(f"{heading!r} is not a known column; did you mean {near!r}?")
    if any(found.slot is not None and found.field == "name" for found, _ in known):
        for found, _ in known:
            if found.slot is not None and found.owner in parts:
                parts[found.owner].setdefault("name", None)
    return fields, parts


def _is_count(value: object) -> bool:
    return isinstance(value, int | float) or (
        isinstance(value, str) and bool(re.fullmatch(r"[\d.,\s]+", value))
    )


def _read_parts(parts: dict[str, dict[str, Any]], variables: Variables) -> None:
    slots = []
    for owner, cells in parts.items():
        name = cells.get("name", owner)
        if name is None:
            raise InquiryError(f"the variable in the {owner} columns has no name")
        variable = variables.read_details(name, cells)
        if "name" in cells:
            slots.append(variable)
    if slots and slots != variables.inputs:
        variables.read_inputs(slots)


def _read_ends(low: object, high: object, variables: Variables) -> None:
    if isinstance(low, list) and isinstance(high, list) and len(low) == len(high):
        variables.read_ranges([list(pair) for pair in zip(low, high, strict=True)])
    else:
        variables.read_ranges({"low": low, "high": high})


def _describes_variables(description: object, text: str) -> bool:
    """A column called `description` more often holds a note on the whole equation."""
    if not isinstance(description, str):
        return description is not None
    first = re.match(r"\s*\{?[\"']?(\w+)[\"']?\s*[:=]", description)
    return first is not None and first[1] in re.findall(r"\w+", text)


def _output_in(text: str) -> str | None:
    for side in text.split("=") if "=" in text else ():
        with suppress(InquiryError):
            return variable_name(side.removesuffix(":"))
    return None


def _build(text: str, output: str | None, fields: dict[str, Any], variables: Variables) -> Equation:
    def parse(ranges: Mapping[str, tuple[str, str]]) -> Equation:
        return Equation.parse(
            text,
            name=_name(fields.get("name", "")),
            inputs=variables.inputs,
            output=output,
            descriptions=variables.descriptions,
            ranges=ranges,
        )

    ranges = variables.ranges
    if variables.shared_range:
        ranges = dict.fromkeys(variables.inputs or parse(ranges).inputs, variables.shared_range) | ranges
    equation = parse(ranges)
    if "output_description" in fields:
        meaning = " ".join(text_of(fields["output_description"], "the output's description").split())
        return replace(equation, descriptions={**equation.descriptions, equation.output: meaning})
    return equation


def _name(value: object) -> str:
    if isinstance(value, SheetFormula) and value.value is not None:
        value = value.value
    if isinstance(value, datetime.date):
        value = value.isoformat().removesuffix("T00:00:00")
    return " ".join(text_of(value, "the name").split())
