"""What a column heading or a key means, however it is spelled."""

import difflib
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# In each list the earlier word wins, where a row has several.
_SYNONYMS = {
    "equation": "equation equations formula formulas formulae expression expressions expr eqn eq",
    "equation_fallback": "function rhs latex law text",
    "name": "name names equationname formulaname title label filename id equationid",
    "output": "output outputs outputname outputvariable outputsymbol target lhs dependentvariable",
    "inputs": "inputs input inputnames inputvariables independentvariables",
    "variables": "variables variable vars variablenames symbols",
    "descriptions": "descriptions variabledescriptions inputdescriptions meanings",
    "description": "description desc meaning",
    "output_description": "outputdescription outputdesc outputmeaning",
    "ranges": "ranges range inputranges inputrange variableranges bounds domain domains interval limits",
    "low": "low min minimum lower lo lowerbound",
    "high": "high max maximum upper hi upperbound",
}
_FIELDS = {
    word: (field, rank) for field, words in _SYNONYMS.items() for rank, word in enumerate(words.split())
}
_PART = "name|symbol|low|lower|min|high|upper|max|ranges?|descriptions?|desc|meaning"
_PART_LAST = re.compile(rf"(?P<owner>[^\W\d]\w*(?: \d+)?)[\s_.-]+(?P<part>{_PART})", re.IGNORECASE)
_PART_FIRST = re.compile(rf"(?P<part>{_PART})[\s_.-]+(?:of )?(?P<owner>[^\W\d]\w*)", re.IGNORECASE)
_SLOT = re.compile(r"(?:v|var|variable|input)(\d{1,3})")
_SLOT_PART = re.compile(rf"{_SLOT.pattern}({_PART})?")
_LONGEST_HEADING = 80


class Column(NamedTuple):
    field: str
    rank: int = 0
    owner: str = ""  # the variable (`x` of `x_low`), or the numbered slot (`v1` of `v1_low`)
    slot: int | None = None


def folded(heading: object) -> str:
    """`Input ranges (optional):` is `inputranges`."""
    text = unicodedata.normalize("NFKC", str(heading)[:_LONGEST_HEADING]).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\s*[(\[].*[)\]]", "", text))


def column(heading: object) -> Column | None:
    """None for a heading that means nothing here."""
    return _column(heading.strip()) if isinstance(heading, str) and len(heading) < _LONGEST_HEADING else None


def field_of(heading: object) -> str | None:
    found = column(heading)
    return found.field if found and not found.owner else None


@lru_cache(maxsize=4096)
def _column(heading: str) -> Column | None:
    word = folded(heading)
    if "=" in heading or re.match(r"# ?(?:of )?(?:var|input)", heading, re.IGNORECASE):
        return None
    if word in _FIELDS:
        return Column(*_FIELDS[word])
    if match := _SLOT_PART.fullmatch(word):
        return Column(_part(match[2] or "name"), owner=f"v{match[1]}", slot=int(match[1]))
    match = _PART_LAST.fullmatch(heading) or _PART_FIRST.fullmatch(heading)
    if match and _part(match["part"]) != "name":
        if folded(match["owner"]) in ("range", "input", "inputs"):
            return Column(_part(match["part"]))
        if folded(match["owner"]) not in ("output", "equation", "formula"):
            return Column(_part(match["part"]), owner=match["owner"])
    return None


def _part(word: str) -> str:
    field = _FIELDS.get(word.casefold(), ("name",))[0]
    return "description" if field == "descriptions" else field


@lru_cache(maxsize=4096)
def misspelt(heading: str) -> str | None:
    """The field that an unknown heading nearly names. To ignore such a column would lose its data."""
    fields = ("equation", "output", "inputs", "ranges", "descriptions")
    word = folded(heading)
    near = difflib.get_close_matches(word, fields, n=1, cutoff=0.8)
    return near[0] if near and not word.startswith(near[0]) and not word.endswith(near[0]) else None
