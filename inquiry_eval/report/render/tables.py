"""A table, how it is cut to fit a page, and its CSV form."""

import csv
import re
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil
from typing import Any

import pandas as pd

from inquiry_eval.report.text import MISSING, in_words, one_line, printable

_SPREADSHEET_WOULD_CHANGE = re.compile(r"[\s\x00-\x1f]*[-=+@＝＋－＠]|[\t\r]|\d+(?:[-/]\d+)+$")
# Widths are in ems, and err on the wide side for LaTeX's own font.
_WIDTHS = {
    **dict.fromkeys(" .,:;!'|[]ijlf-", 0.36),
    **dict.fromkeys("()rstI", 0.43),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZw&+=<>#^~", 0.83),
    **dict.fromkeys("MWm%@±…", 1.1),
}
_USUAL_WIDTH, _COLUMN_GAP, _WIDEST_TEXT = 0.56, 0.8, 15.0


@dataclass(frozen=True)
class Line:
    """Some cells of one row. Lines with the same heading and labels make one row together."""

    heading: str
    labels: Mapping[str, str]
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Table:
    """The same figures twice: as data for a CSV file, and as text for the page and LaTeX."""

    data: list[dict[str, Any]]
    """For CSV: one value in each cell, unrounded."""
    header: list[str]
    groups: dict[str, list[list[str]]]
    """For people: rows, under headings. A cell's lines after the first are set smaller."""
    labels: int
    """How many of the columns name the row."""
    prose: Collection[str] = ()
    """The other columns that hold words, not figures."""
    note: str = ""
    """A sentence that gives the value of each column that was dropped for never varying."""

    @property
    def rows(self) -> list[list[str]]:
        return [row for rows in self.groups.values() for row in rows]

    def is_text(self, column: int) -> bool:
        return column < self.labels or self.header[column] in self.prose

    def with_columns(self, columns: Sequence[int]) -> "Table":
        groups = {name: [[row[at] for at in columns] for row in rows] for name, rows in self.groups.items()}
        labels = sum(at < self.labels for at in columns)
        return replace(self, header=[self.header[at] for at in columns], groups=groups, labels=labels)


def table_of(
    data: list[dict[str, Any]],
    lines: Iterable[Line],
    *,
    order: Iterable[str] = (),
    prose: Collection[str] = (),
    optional: Collection[str] = (),
) -> Table:
    """Builds a table. A column with nothing in it is dropped.

    Args:
        data: The rows of the CSV file.
        lines: What people see.
        order: Columns in their order, where the first line may not have them all.
        prose: The columns that hold words.
        optional: The columns that give way to a note if they never vary.
    """
    merged: dict[tuple[str, ...], dict[str, str]] = {}
    labels: list[str] = []
    columns = dict.fromkeys(order)
    for line in lines:
        labels = list(line.labels)
        merged.setdefault((line.heading, *line.labels.values()), {}).update(line.cells)
        columns |= dict.fromkeys(line.cells)
    groups: dict[str, list[list[str]]] = {}
    for (heading, *names), cells in merged.items():
        groups.setdefault(heading, []).append([*names, *(cells.get(name, MISSING) for name in columns)])
    table = Table(data, [*labels, *columns], groups, len(labels), prose)

    kept, constants = [], []
    for at, (title, *column) in enumerate(zip(table.header, *table.rows, strict=True)):
        if set(column) <= {"", MISSING}:
            continue
        if title in optional and len(set(column)) == 1:
            constants.append(f"{title} ({one_line(column[0])})")
        else:
            kept.append(at)
    note = f"The same in every row: {in_words(constants)}." if constants else ""
    return replace(table.with_columns(kept), note=note)


def blocks(table: Table, room: float) -> list[Table]:
    """Cuts a table that is wider than `room` ems into several, each with the labels of the rows."""
    widths = [width + _COLUMN_GAP for width in column_widths(table)]
    labels, others = list(range(table.labels)), range(table.labels, len(widths))
    left = room - sum(widths[: table.labels])
    parts = [list(others)]
    for count in range(2, len(others) + 1):
        if all(sum(widths[at] for at in part) <= left for part in parts):
            break
        size = ceil(len(others) / count)
        parts = [list(others[start : start + size]) for start in range(0, len(others), size)]
    return [table.with_columns(labels + part) for part in parts]


def column_widths(table: Table) -> list[float]:
    """Each column's width in ems, given that titles and long text wrap."""
    widths = []
    for at, (title, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        widest = max((width_of(line) for cell in set(cells) for line in cell.split("\n")), default=0.0)
        if table.is_text(at):
            widest = min(widest, _WIDEST_TEXT)
        longest_word = min(max(map(width_of, title.split()), default=0.0), _WIDEST_TEXT)
        widths.append(max(widest, longest_word))
    return widths


def wrapped(text: str, room: float) -> list[str]:
    """The fewest lines that each fit in `room` ems."""
    if width_of(text) <= room:
        return [text]
    for characters in range(min(len(text), int(room / min(_WIDTHS.values()))), 0, -1):
        parts = textwrap.wrap(text, characters)
        if all(width_of(part) <= room for part in parts):
            return parts
    return [text]


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    return sum(_WIDTHS.get(character, _USUAL_WIDTH) for character in text)


def as_csv(frame: pd.DataFrame) -> bytes:
    """The frame as a CSV file, with the byte-order mark that Excel needs to read UTF-8."""
    safe = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map(lambda value: _csv_text(str(value)), na_action="ignore")
    safe = safe.rename(columns=_csv_text)
    text: str = safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    return text.encode("utf-8-sig")


@lru_cache(maxsize=4096)
def _csv_text(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would take for a formula or a date."""
    return printable(f"'{text}" if _SPREADSHEET_WOULD_CHANGE.match(text) else text)
