"""Finds the header in a grid of cells, and turns the rows under it into entries."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from inquiry_eval.datasets.files.cells import SPREADSHEET_ERROR, is_blank, looks_like_equation
from inquiry_eval.datasets.files.columns import column, field_of
from inquiry_eval.datasets.files.entries import Entry
from inquiry_eval.errors import InquiryError, excerpt

HEADER_WITHIN = 50


class Row(NamedTuple):
    place: str
    cells: Sequence[object]


def header_score(cells: Sequence[object]) -> int:
    """How many known columns the row names; 0 if it is no header."""
    fields = {field_of(cell) for cell in cells}
    if not fields & {"equation", "equation_fallback"} or any(map(looks_like_equation, cells)):
        return 0
    return sum(column(cell) is not None for cell in cells) + ("equation" in fields)


def filled(cells: Sequence[object]) -> list[object]:
    return [cell for cell in cells if not is_blank(cell)]


def table_entries(rows: Iterable[Row]) -> Iterator[Entry]:
    rest = (row for row in rows if filled(row.cells))
    top = list(islice(rest, HEADER_WITHIN))
    scores = [(header_score(row.cells), len(filled(row.cells))) for row in top]
    if not top or not max(scores)[0]:
        yield from _without_header(row for row in chain(top, rest) if not _is_comment(row.cells))
        return
    start = scores.index(max(scores))
    # Where tables follow one another, the first need not have the most columns.
    start = next((index for index in range(start) if scores[index][0] and scores[index][1] > 1), start)
    for place, cells in top[:start]:
        if not _is_comment(cells) and any(map(looks_like_equation, cells)):
            yield Entry(place, InquiryError("this equation is above the header; move it, or start it with #"))
    header: Sequence[object] = ()
    for place, cells in chain(top[start:], rest):
        if not header or list(cells) == list(header) or _is_new_header(cells):
            header = cells
            known = [str(cell).strip() for cell in cells if column(cell)]
            if twice := next((name for index, name in enumerate(known) if name in known[:index]), None):
                raise InquiryError(f"{place}: there are two columns called {twice!r}")
        elif not _is_comment(cells):
            yield Entry(place, _record(header, cells))


def _is_new_header(cells: Sequence[object]) -> bool:
    return header_score(cells) > 2 and not _is_comment(cells)


def _is_comment(cells: Sequence[object]) -> bool:
    first, *others = filled(cells)
    if not isinstance(first, str) or SPREADSHEET_ERROR.fullmatch(first.strip()):
        return False
    return bool(re.match(r"\s*#+\s+[^\s\d]" if others else r"\s*#", first))


def _record(header: Sequence[object], cells: Sequence[object]) -> object:
    record = {}
    first_heading = next(index for index, heading in enumerate(header) if not is_blank(heading))
    for index, (heading, cell) in enumerate(zip_longest(header, cells)):
        if not is_blank(heading):
            record[str(heading).strip()] = cell
        # An unnamed first column is the index that pandas and R write.
        elif not is_blank(cell) and (index > first_heading or looks_like_equation(cell)):
            return InquiryError(
                f"{excerpt(str(cell))!r} is in column {index + 1}, which has no heading; "
                "add one, or put quotes around a value that holds the separator"
            )
    return record


def _without_header(rows: Iterable[Row]) -> Iterator[Entry]:
    """Only an equation alone, or with a name beside it, can be told without headings."""
    for place, cells in rows:
        values = filled(cells)
        equations = [value for value in values if "=" in str(value)]
        if len(values) == 1:
            yield Entry(place, {"equation": values[0]})
        elif len(values) == 2 and equations == values[1:]:
            yield Entry(place, {"name": values[0], "equation": values[1]})
        elif len(values) == 2 and equations == values[:1] and re.fullmatch(r"[^\W\d][^*^]+", str(values[1])):
            yield Entry(place, {"name": values[1], "equation": values[0]})
        else:
            raise InquiryError(
                f"{place}: there is no header with a column called equation, formula or expression; "
                f"this row has: {excerpt(', '.join(map(str, values)), 80)}"
            )
