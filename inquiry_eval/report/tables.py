"""A table, and its CSV and LaTeX forms."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

from inquiry_eval.report.text import MISSING

_SPREADSHEET_WOULD_CHANGE = re.compile(r"[\s\x00-\x1f]*[-=+@＝＋－＠]|[\t\r]|\d+(?:[-/]\d+)+$")
_ROWS_ON_A_PAGE = 40
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*-"},  # no optional arguments and no ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "…": r"\ldots{}",
    MISSING: "--",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0307\u0308\u030a\u030c\u0327", "`'^~.\"rvc", strict=True))
_NEGATIVE_NUMBER = re.compile(r"(?<![^\s\[])-(?=\d)")


@dataclass(frozen=True)
class Table:
    data: list[dict[str, Any]]
    """For CSV: one value in each cell, unrounded."""
    header: list[str]
    rows: list[list[str]]
    """For people. A cell's lines after the first are set smaller."""
    labels: int
    """How many of the columns name the row."""


def table_of(
    data: list[dict[str, Any]], shown: Iterable[tuple[Mapping[str, Any], Mapping[str, str]]]
) -> Table:
    """`shown` holds a row's labels and some of its cells. Those with equal labels make one row."""
    merged: dict[tuple[tuple[str, Any], ...], dict[str, str]] = {}
    columns: dict[str, None] = {}
    for labels, cells in shown:
        merged.setdefault(tuple(labels.items()), {}).update(cells)
        columns |= dict.fromkeys(cells)
    used = {name for key in merged for name, value in key if value != ""}
    names = [name for name, _ in next(iter(merged)) if name in used]
    rows = [
        [*(str(dict(key)[name]) for name in names), *(cells.get(column, MISSING) for column in columns)]
        for key, cells in merged.items()
    ]
    return Table(data, [*names, *columns], rows, len(names))


def as_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue()


def as_latex(table: Table, caption: str) -> str:
    """To `\\input`. A table too long for a page is a longtable."""
    height = sum(1 + 0.7 * max(cell.count("\n") for cell in row) for row in table.rows)
    kind = "longtable" if height > _ROWS_ON_A_PAGE else "tabular"
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        f"% {_latex_line(caption)}",
        f"% Needs \\usepackage{{booktabs{',longtable' * (kind == 'longtable')}}}.",
        rf"\begin{{{kind}}}{{{columns}}}",
        r"\toprule",
        _latex_row(table.header),
        r"\midrule" + r"\endhead" * (kind == "longtable"),
        *map(_latex_row, table.rows),
        r"\bottomrule",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" * bool(_SPREADSHEET_WOULD_CHANGE.match(value)) + value.replace("\0", "\ufffd")
    return "" if isinstance(value, float) and isnan(value) else value


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_line(line: str) -> str:
    return "$-$".join("".join(map(_latex, part)) for part in _NEGATIVE_NUMBER.split(line))


def _latex_cell(cell: str) -> str:
    first, *rest = map(_latex_line, cell.split("\n"))
    if not rest:
        return first
    lines = r"\\".join([first, *(rf"\scriptsize {line}" for line in rest)])
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _latex(character: str) -> str:
    """Only ASCII comes out, so that any engine and font encoding can set it."""
    if character in _LATEX:
        return _LATEX[character]
    if " " <= character <= "~":
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
