"""What a column heading or a key means, however it is spelled."""

import difflib
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SYNONYMS = {
    "equation": "equation equations formula formulas formulae expression expressions expr eqn eq",
    # These hold the equation only in a row that has none of the above.
    "equation_fallback": "function rhs latex law text",
    "name": "name names equationname formulaname title label filename id equationid",
    "output": "output outputs outputname outputvariable outputsymbol target lhs dependentvariable",
    "inputs": "inputs input inputnames inputvariables independentvariables",
    "variables": "variables variable vars variablenames symbols",
    "descriptions": "descriptions variabledescriptions inputdescriptions meanings symboldescs",
    "roles": "roles symbolproperties symbolroles variableroles",
    "description": "description desc meaning",
    "output_description": "outputdescription outputdesc outputmeaning",
    "ranges": "ranges range inputranges inputrange variableranges bounds domain domains interval limits",
    "low": "low min minimum lower lo lowerbound",
    "high": "high max maximum upper hi upperbound",
    "choices": "choices",
    "constants": "constants",
    "tolerance": "tolerance",
    "digits": "digits",
    "enforce_ranges": "enforceranges",
}
_FIELDS = {word: field for field, words in _SYNONYMS.items() for word in words.split()}
NAME_WORDS = _SYNONYMS["name"].split()  # where a row has several, the earlier word wins
_PART = "low|lower|min|high|upper|max|ranges?|descriptions?|desc|meaning"
_PART_LAST = re.compile(rf"(?P<owner>[^\W\d]\w*(?: \d+)?)[\s_.-]+(?P<part>{_PART})", re.IGNORECASE)
_PART_FIRST = re.compile(rf"(?P<part>{_PART})[\s_.-]+(?:of )?(?P<owner>[^\W\d]\w*)", re.IGNORECASE)
_NUMBERED = re.compile(rf"(?:v|var|variable|input)(?P<number>\d{{1,3}})(?:name|symbol|(?P<part>{_PART}))?")
_LONGEST_HEADING = 80


class Column(NamedTuple):
    """The meaning of a heading."""

    field: str
    owner: str = ""  # the one variable that the column is about: `x` of `x_low`, or `v1` of `v1_low`
    number: int | None = None  # 1 of `v1_low`


def folded(heading: object) -> str:
    """A heading without case, punctuation or remark: `Input ranges (optional):` gives `inputranges`."""
    text = unicodedata.normalize("NFKC", str(heading)[:_LONGEST_HEADING]).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\s*[(\[].*[)\]]", "", text))


def column(heading: object) -> Column | None:
    """What a heading means, or None if it is not known."""
    return _column(heading.strip()) if isinstance(heading, str) and len(heading) < _LONGEST_HEADING else None


def field_of(heading: object) -> str | None:
    """The field that a heading names, unless it is unknown or is about a single variable."""
    found = column(heading)
    return found.field if found and not found.owner else None


def names_the_equation(heading: object) -> bool:
    return field_of(heading) in ("equation", "equation_fallback")


@lru_cache(maxsize=4096)
def misspelt(heading: str) -> str | None:
    """The field that an unknown heading nearly names. To ignore such a column would lose its data."""
    word = folded(heading)
    near = difflib.get_close_matches(word, ("output", "inputs", "ranges", "descriptions"), n=1, cutoff=0.8)
    return near[0] if near and not word.startswith(near[0]) and not word.endswith(near[0]) else None


@lru_cache(maxsize=4096)
def _column(heading: str) -> Column | None:
    # `# variables` is a count, and would otherwise be folded to `variables`.
    if "=" in heading or re.match(r"# ?(?:of )?(?:var|input)", heading, re.IGNORECASE):
        return None
    if field := _FIELDS.get(folded(heading)):
        return Column(field)
    if match := _NUMBERED.fullmatch(folded(heading)):
        return Column(_FIELDS[match["part"] or "name"], f"v{match['number']}", int(match["number"]))
    heading = re.sub(r"(?<=[^\W_])(?=[A-Z][a-z]+$)", "_", heading)  # xLow
    match = _PART_LAST.fullmatch(heading) or _PART_FIRST.fullmatch(heading)
    if not match or folded(match["owner"]) in ("output", "equation", "formula"):
        return None
    is_for_all = folded(match["owner"]) in ("range", "input", "inputs")
    return Column(_FIELDS[folded(match["part"])], "" if is_for_all else match["owner"])
