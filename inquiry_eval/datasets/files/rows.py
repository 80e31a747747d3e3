"""Makes an equation of one row, and a row of an equation."""

import datetime
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from inquiry_eval.datasets.files.cells import computed, is_blank, is_missing, kind_of, text_of
from inquiry_eval.datasets.files.columns import NAME_WORDS, Column, column, field_of, folded, misspelt
from inquiry_eval.datasets.files.formulas import formula_text, is_prose
from inquiry_eval.datasets.files.unsupported import changes_the_task, refusal
from inquiry_eval.datasets.files.variables import Variables
from inquiry_eval.equations.equation import Equation, variable_name
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise
from inquiry_eval.equations.syntax.numbers import show_exactly
from inquiry_eval.equations.syntax.tree import variables as variables_in
from inquiry_eval.errors import InquiryError, excerpt

_OUTPUT_ROLES = ("o", "output", "target", "dependent")
_INPUT_ROLES = ("v", "i", "variable", "input", "independent")


class _Options(BaseModel):
    """The cells that go to the `Equation` as they are."""

    digits: int | None = Field(None, ge=1, le=6)
    enforce_ranges: bool = False


def equation_from(item: object) -> Equation:
    """Makes an equation of its text, or of a mapping with the columns of a file. An `Equation` is kept."""
    if isinstance(item, Equation):
        return item
    row = {"equation": item} if isinstance(item, str) else item
    if not isinstance(row, Mapping):
        raise InquiryError(f"expected an equation as text or as a mapping, not {kind_of(item)}")
    text = formula_text(_formula(row))
    cells = _cells(row, text)
    fields = {found.field: value for found, value in cells.items() if not found.owner}
    output, variables = _variables(text, fields, cells)
    if not variables.inputs and is_prose(text):
        raise InquiryError(f"{excerpt(text)!r} is not an equation; start a title or a note with #")
    parse = partial(Equation.parse, text, name=_name(row), inputs=variables.inputs, output=output)
    ranges = variables.ranges
    if variables.shared_range:
        ranges = (
            dict.fromkeys(variables.inputs or parse(ranges=ranges).inputs, variables.shared_range) | ranges
        )
    equation = parse(ranges=ranges, descriptions=variables.descriptions)
    if output is None and "=" not in text and "inputs" not in fields:
        _refuse_unmarked_output(equation)
    for heading, value in row.items():
        if not column(heading) and changes_the_task(heading, value, equation.inputs):
            raise refusal(heading)
    descriptions = dict(equation.descriptions)
    if "output_description" in fields:
        descriptions[equation.output] = _one_line(fields["output_description"], "the output's description")
    try:
        options = _Options.model_validate(fields).model_dump()
    except ValidationError as problem:
        fault = problem.errors()[0]
        raise InquiryError(f"{fault['loc'][0]} cannot be {kind_of(fault['input'])}. {fault['msg']}") from None
    return replace(equation, descriptions=descriptions, **options)


def to_row(equation: Equation) -> dict[str, Any]:
    """A row that `equation_from` reads back. Mappings are JSON text, so that all rows have one schema."""
    ranges = {
        name: [int(end) if end.denominator == 1 else show_exactly(end) for end in ends]
        for name, ends in equation.ranges.items()
    }
    return {
        "name": equation.name,
        "equation": equation.text,
        "inputs": list(equation.inputs),
        "output": equation.output,
        "descriptions": json.dumps(dict(equation.descriptions), ensure_ascii=False, sort_keys=True),
        "ranges": json.dumps(ranges, sort_keys=True),
        "digits": equation.digits,
        "enforce_ranges": equation.enforce_ranges,
    }


def _refuse_unmarked_output(equation: Equation) -> None:
    """Refuses a listed variable that the formula does not use, since it may be the output."""
    used = variables_in(equation.expression)
    if unused := [name for name in equation.inputs if name not in used]:
        raise InquiryError(
            f"{unused[0]} is listed but is not in the formula, so it may be the output; write "
            f"{unused[0]} = before the formula if it is, and otherwise call the list 'inputs'"
        )


def _formula(row: Mapping[Any, object]) -> object:
    """The cell that holds the equation."""
    for field in ("equation", "equation_fallback"):
        if headings := [heading for heading in row if field_of(heading) == field]:
            filled = [heading for heading in headings if not is_missing(row[heading])]
            if not filled:
                raise InquiryError("the equation is missing")
            if others := [heading for heading in filled if row[heading] != row[filled[0]]]:
                raise InquiryError(f"both {filled[0]!r} and {others[0]!r} could be the equation; rename one")
            return row[filled[0]]
    keys = excerpt(", ".join(map(str, row)), 80) or "an empty mapping"
    raise InquiryError(f"there is no 'equation', 'formula' or 'expression' among: {keys}")


def _name(row: Mapping[Any, object]) -> str:
    names = {folded(heading): value for heading, value in row.items() if field_of(heading) == "name"}
    name = computed(next((names[word] for word in NAME_WORDS if word in names), None))
    if isinstance(name, datetime.date):
        return name.isoformat()
    return "" if is_missing(name) or name == "NA" else _one_line(name, "the name")


def _one_line(value: object, what: str) -> str:
    return " ".join(text_of(value, what).split())


def _cells(row: Mapping[Any, Any], text: str) -> dict[Column, Any]:
    """The filled cells of known columns, but for the equation and its name."""
    cells: dict[Column, Any] = {}
    for heading, value in row.items():
        found = column(heading)
        if not found or field_of(heading) in ("equation", "equation_fallback", "name"):
            continue
        # NA is how R writes a blank, and also a variable in optics.
        if is_missing(value) or (str(value) == "NA" and "NA" not in text):
            if found.field == "name":
                cells.setdefault(found, None)  # so that `v1_low` is not taken for the range of a `v1`
        elif cells.setdefault(found, value) != value:
            raise InquiryError(f"{heading!r} means the same as another column; rename or remove one")
    for heading, value in row.items():
        near = None if column(heading) or is_blank(value) or _is_number(value) else misspelt(str(heading))
        if near and Column(near) not in cells:
            raise InquiryError(f"{heading!r} is not a known column; did you mean {near!r}?")
    return cells


def _is_number(value: object) -> bool:
    return bool(re.fullmatch(r"\d*(?:[.,]\d+)*\.?", str(value).strip()))


def _variables(text: str, fields: dict[str, Any], cells: dict[Column, Any]) -> tuple[str | None, Variables]:
    """The output, if the row names one, and all that it says about its variables."""
    variables = Variables()
    output = None
    if "output" in fields:
        outputs = variables.read(fields["output"], "output")
        if len(outputs) != 1:
            raise InquiryError("an equation has exactly one output")
        output = outputs[0]
    listing = fields.get("inputs", fields.get("variables"))
    if listing is not None and not _is_number(listing):
        variables.inputs = variables.read(listing, "inputs")
    if "roles" in fields:
        marked = _marked_output(fields["roles"], variables.inputs or [])
        if output and output != marked:
            raise InquiryError(f"both {output} and {marked} are marked as the output")
        output = marked
    known_output = output or _output_in(text)
    _read_own_columns(cells, variables, f"{text} {known_output or 'y'}")
    if "inputs" in fields and isinstance(fields.get("variables"), Mapping):
        variables.read(fields["variables"], "inputs")
    for kind in ("ranges", "descriptions"):
        if kind in fields:
            variables.read(fields[kind], kind)
    low, high = fields.get("low"), fields.get("high")
    if isinstance(low, list) and isinstance(high, list) and len(low) == len(high):
        variables.read(list(zip(low, high, strict=True)), "ranges")
    elif low is not None or high is not None:
        variables.read({"low": low, "high": high}, "ranges")
    if _describes_variables(fields.get("description"), text):
        variables.read(fields["description"], "descriptions")
    if variables.inputs and ("roles" in fields or "inputs" not in fields):
        # A list of the variables may well include the output.
        variables.inputs = [name for name in variables.inputs if name != known_output]
        variables.ranges.pop(known_output, None)
    return output, variables


def _marked_output(cell: object, names: list[str]) -> str:
    """The one name that a list of roles, such as `O, V, V`, marks as the output."""
    roles = re.findall(r"\w+", str(cell).casefold())
    outputs = [name for name, role in zip(names, roles, strict=False) if role not in _INPUT_ROLES]
    if len(roles) != len(names) or len(outputs) != 1 or roles[names.index(outputs[0])] not in _OUTPUT_ROLES:
        raise InquiryError(
            f"the roles {excerpt(', '.join(roles).upper())} must mark one listed variable O, for the output, "
            "and each other one V; write any constant into the formula as a number"
        )
    return outputs[0]


def _read_own_columns(cells: dict[Column, Any], variables: Variables, text: str) -> None:
    """Reads the columns that are about one variable in the text: `x_low`, or `v1_name` and `v1_low`."""
    owned: dict[str, dict[str, Any]] = {}
    for found in sorted(cells, key=lambda found: found.number or 0):
        if found.owner:
            owned.setdefault(found.owner, {})[found.field] = cells[found]
    numbered = [variables.note(own["name"], own) for own in owned.values() if own.get("name") is not None]
    if numbered:
        if variables.inputs not in (None, numbered):
            raise InquiryError("the inputs are listed in two places")
        variables.inputs = numbered
    for owner, details in owned.items():
        if "name" in details:
            if details["name"] is None and len(details) > 1:
                raise InquiryError(f"the variable in the {owner} columns has no name")
            continue
        names = Names({*re.findall(r"[A-Za-z]\w*", normalise(text)), *(variables.inputs or ())})
        variable = names.variable(normalise(owner).strip())  # in any letter case
        # If the owner is no variable, a description is a note, but a range is a slip that `parse` refuses.
        if variable or any(re.search(r"\d", str(details.get(part))) for part in ("low", "high", "ranges")):
            variables.note(variable or owner, details)


def _describes_variables(description: object, text: str) -> bool:
    """Whether a `description` is of the variables. More often it is a note on the whole equation."""
    if not isinstance(description, str):
        return description is not None
    first = re.match(r"\s*\{?[\"']?(\w+)[\"']?\s*[:=]", description)
    return first is not None and first[1] in re.findall(r"\w+", text)


def _output_in(text: str) -> str:
    """The name that stands alone on one side, as in `F = m*a`, `m*a = F` or `F(m, a) = m*a`; else nothing."""
    left, equals, right = text.partition("=")
    for side in (re.sub(r"(?:\\left)?\([^()]*\)\s*:?$|:$", "", left), right.lstrip("=")) if equals else ():
        with suppress(InquiryError):
            return variable_name(side)
    return ""
