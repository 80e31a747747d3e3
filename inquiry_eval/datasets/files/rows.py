"""Makes an equation of one row, and a row of an equation."""

import datetime
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from inquiry_eval.datasets.files.cells import computed, is_blank, is_missing, kind_of, number_text, text_of
from inquiry_eval.datasets.files.columns import NAME_WORDS, Column, column, field_of, folded, misspelt
from inquiry_eval.datasets.files.formulas import formula_text, is_prose
from inquiry_eval.datasets.files.unsupported import NOT_REAL, changes_the_task, refusal
from inquiry_eval.datasets.files.variables import Variables, constants_in
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.notation import normalise
from inquiry_eval.equations.syntax.numbers import show_exactly
from inquiry_eval.equations.syntax.tree import variables as variables_in
from inquiry_eval.equations.user_formulas import read_user_formula
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, Unreadable, excerpt

_Owned = dict[str, dict[str, Any]]  # the cells that are about one variable, by their owner and field

_TYPES = re.compile(r"(?:(?:input|variable|(?P<owner>\w+))[ _])?types?", re.IGNORECASE)
_OUTPUT_ROLES = ("o", "output", "target", "dependent")
_INPUT_ROLES = ("v", "i", "variable", "input", "independent")


class _Options(BaseModel):
    """The cells that go to the `Equation` as they are."""

    digits: int | None = Field(None, ge=1, le=6)
    enforce_ranges: bool = False


def equation_from(item: object) -> World:
    """Makes an equation of its text, or of a mapping with the columns of a file. A `World` is kept."""
    if isinstance(item, World):
        return item
    row = {"equation": item} if isinstance(item, str) else item
    if not isinstance(row, Mapping):
        raise InquiryError(f"expected an equation as text or as a mapping, not {kind_of(item)}")
    text = formula_text(_formula(row))
    cells = _cells(row, text)
    fields = {found.field: value for found, value in cells.items() if not found.owner}
    constants = constants_in(fields["constants"]) if "constants" in fields else {}
    output, variables = _variables(text, fields, cells, constants)
    typed = [heading for heading, value in row.items() if _read_types(heading, value, text, variables)]
    if not variables.inputs and is_prose(text):
        raise InquiryError(f"{excerpt(text)!r} is not an equation; start a title or a note with #")
    inputs = variables.inputs or (_names_in(text, None, output)[1] if variables.shared_range else ())
    no_inputs = {*constants, *(word for words in variables.ranges.values() for word in words)}
    equation = Equation.parse(
        text,
        name=_name(row),
        inputs=variables.inputs,
        output=output,
        descriptions=variables.descriptions,
        ranges=variables.domains(sorted(set(inputs) - no_inputs)),
        constants=constants,
        tolerance=_tolerance(fields["tolerance"]) if "tolerance" in fields else None,
    )
    for heading, value in row.items():
        if not column(heading) and heading not in typed and changes_the_task(heading, value, equation.inputs):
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


def to_row(equation: World) -> dict[str, Any]:
    """A row that `equation_from` reads back. Mappings are JSON text, so that all rows have one schema."""
    if equation.formula is None or any(getattr(one, "step", 1) > 1 for one in equation.choices.values()):
        raise InquiryError(
            f"{equation.name} is a simulator, or has an input in steps, so no file can hold it."
        )
    if equation.opening:
        raise InquiryError(f"{equation.name} opens with free observations, which no file can hold.")
    ranges: dict[str, object] = {
        name: [int(end) if end.denominator == 1 else show_exactly(end) for end in ends]
        for name, ends in equation.ranges.items()
    }
    for name, listed in equation.choices.items():
        is_whole = isinstance(listed, range)
        ranges[name] = {"range": ranges[name], "type": "integer"} if is_whole else [*map(str, listed)]
    return {
        "name": equation.name,
        "equation": equation.text,
        "inputs": list(equation.inputs),
        "output": equation.output,
        "descriptions": json.dumps(dict(equation.descriptions), ensure_ascii=False, sort_keys=True),
        "ranges": json.dumps(ranges, sort_keys=True),
        "digits": equation.digits,
        "enforce_ranges": equation.enforce_ranges,
        "tolerance": None if equation.to_json().get("as_shown") else equation.tolerance,
    }


def _tolerance(cell: object) -> float:
    """A share, from `0.01` or `1%`."""
    text = text_of(computed(cell), "the tolerance")
    try:
        return float(number_text(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InquiryError(f"the tolerance {excerpt(text)!r} must be a share such as 0.01 or 1%") from None


def _read_types(heading: object, value: object, text: str, variables: Variables) -> bool:
    """Reads a column such as `types` or `n_type`, if it says that an input is not real. Others are notes."""
    match = _TYPES.fullmatch(str(heading).strip())
    if not match or not NOT_REAL.search(str(value)):
        return False
    if match["owner"] in re.findall(r"\w+", text):
        variables.note(match["owner"], {"type": value})
    elif not match["owner"] and (isinstance(value, Mapping) or re.search("[=:]", str(value))):
        variables.read(value, "type")
    else:
        return False
    return True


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


def _variables(
    text: str, fields: dict[str, Any], cells: dict[Column, Any], constants: Mapping[str, str]
) -> tuple[str | None, Variables]:
    """The output, if a column names one, and all that the row says about its variables."""
    owned: _Owned = {}
    for found in sorted(cells, key=lambda found: found.number or 0):
        if found.owner:
            owned.setdefault(found.owner, {})[found.field] = cells[found]

    variables = Variables()
    listing = fields.get("inputs", fields.get("variables"))
    if listing is not None and not _is_number(listing):
        variables.inputs = variables.read(listing, "inputs")
    _read_numbered_columns(owned, variables)
    output = _output(fields, variables)
    named_output, used = _names_in(text, variables.inputs and [*{*variables.inputs, *constants}], output)
    _read_named_columns(owned, variables, Names({*(variables.inputs or used), named_output or "y"}))
    _read_shared_columns(fields, variables, text)

    # Unless the list is called `inputs`, it may well include the output.
    if variables.inputs and ("roles" in fields or "inputs" not in fields):
        if used and not named_output and (unused := [name for name in variables.inputs if name not in used]):
            raise InquiryError(
                f"{unused[0]} is listed but is not in the formula, so it may be the output; write "
                f"{unused[0]} = before the formula if it is, and otherwise call the list 'inputs'"
            )
        variables.inputs = [name for name in variables.inputs if name != named_output]
        variables.ranges.pop(named_output, None)
    return output, variables


def _output(fields: dict[str, Any], variables: Variables) -> str | None:
    """The output that the columns `output` and `roles` name, if the row has either."""
    outputs = variables.read(fields["output"], "output") if "output" in fields else []
    if "roles" in fields:
        outputs.append(_marked_output(fields["roles"], variables.inputs or []))
    if len(set(outputs)) > 1:
        raise InquiryError(f"an equation has exactly one output, not both {outputs[0]} and {outputs[-1]}")
    return outputs[0] if outputs else None


def _read_shared_columns(fields: dict[str, Any], variables: Variables, text: str) -> None:
    """Reads the columns that give the ranges or descriptions of several variables at once."""
    if "inputs" in fields and isinstance(fields.get("variables"), Mapping):
        variables.read(fields["variables"], "inputs")
    for kind in ("ranges", "descriptions", "choices"):
        if kind in fields:
            variables.read(fields[kind], kind)
    low, high = fields.get("low"), fields.get("high")
    if isinstance(low, list) and isinstance(high, list) and len(low) == len(high):
        variables.read(list(zip(low, high, strict=True)), "ranges")
    elif low is not None or high is not None:
        variables.read({"low": low, "high": high}, "ranges")
    if _describes_variables(fields.get("description"), text):
        variables.read(fields["description"], "descriptions")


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


def _read_numbered_columns(owned: _Owned, variables: Variables) -> None:
    """Reads the inputs from columns such as `v1_name` and `v1_low`."""
    numbered = []
    for owner, details in owned.items():
        if details.get("name") is not None:
            numbered.append(variables.note(details["name"], details))
        elif "name" in details and len(details) > 1:
            raise InquiryError(f"the variable in the {owner} columns has no name")
    if numbered and variables.inputs not in (None, numbered):
        raise InquiryError("the inputs are listed in two places")
    variables.inputs = numbered or variables.inputs


def _read_named_columns(owned: _Owned, variables: Variables, names: Names) -> None:
    """Reads columns such as `x_low`, in which `x` is one of the names, in any letter case."""
    for owner, details in owned.items():
        variable = names.variable(normalise(owner).strip())
        has_range = any(re.search(r"\d", str(details.get(part))) for part in ("low", "high", "ranges"))
        # If the owner is no variable, a description is a note, but a range is a slip that `parse` refuses.
        if "name" not in details and (variable or has_range):
            variables.note(variable or owner, details)


def _describes_variables(description: object, text: str) -> bool:
    """Whether a `description` is of the variables. More often it is a note on the whole equation."""
    if not isinstance(description, str):
        return description is not None
    first = re.match(r"\s*\{?[\"']?(\w+)[\"']?\s*[:=]", description)
    return first is not None and first[1] in re.findall(r"\w+", text)


def _names_in(text: str, inputs: list[str] | None, output: str | None) -> tuple[str, set[str]]:
    """The output that the row names, if any, and the formula's variables."""
    try:
        formula = read_user_formula(text, tuple(inputs) if inputs else None, output)
    except Unreadable:  # `Equation.parse` reports it
        return "", set()
    return formula.output or "", variables_in(formula.expression)
