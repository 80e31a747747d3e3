"""Tables and lines of text: finds the separator and the header, and gives each row its headings."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from inquiry_eval.datasets.files.cells import (
    SPREADSHEET_ERROR,
    Entry,
    Row,
    filled,
    is_blank,
    looks_like_equation,
)
from inquiry_eval.datasets.files.columns import column, field_of, names_the_equation
from inquiry_eval.datasets.files.unsupported import changes_the_task, refusal
from inquiry_eval.datasets.files.workbooks import sheet_rows
from inquiry_eval.errors import InquiryError, excerpt

HeaderScore = Callable[[Sequence[object]], int]
"""How well a row would serve as the header; 0 if not at all."""

_HEADER_WITHIN = 50
_MOST_COLUMNS = 16_384
_ONE_COLUMN = "\x1f"  # a separator that no text has
_COMMENT = re.compile(r"^\s*(?:#|//|%)|\s#")
# A dash is a bullet only before `output =` or `name:`; elsewhere it is a minus.
_BULLET = r"(?:\d+[.)]|\(\d+\)|•|[-*](?=\s+(?:\w+\s*=|[^=:]+:(?!=))))\s+(?=[^-+*/^\s])"
_LINE = re.compile(
    rf"(?:{_BULLET})?(?:(?P<name>[^=;]{{1,200}}?):(?!=|$))?(?P<equation>.*?)(?:(?<!\\);(?P<ranges>.*))?"
)


def line_entries(text: str, source: str) -> Iterator[Entry]:
    """Reads `name: equation; ranges` from each line, of which only the equation is required."""
    if _header_separator(re.sub(r"(?m)^[ \t]*#.*", "", text), _header_score):
        yield from delimited_entries(text, source)  # Excel saves tab-separated tables as .txt
        return
    for number, line in enumerate(io.StringIO(text), 1):
        content = _COMMENT.split(line, maxsplit=1)[0].strip()
        is_heading = re.fullmatch(r"\w{4,}:?", content) and field_of(content) == "equation"
        if not (is_blank(content) or is_heading) and (parts := _LINE.fullmatch(content)):
            yield f"{source}, line {number}", parts.groupdict()


def delimited_entries(text: str, source: str) -> Iterator[Entry]:
    return table_entries(delimited_rows(text, source, _header_score))


def workbook_entries(path: str) -> Iterator[Entry]:
    sheets = sheet_rows(path)
    with_equations = {title: rows for title, rows in sheets.items() if _holds_equations(rows)}
    for title, rows in sheets.items():
        if title not in with_equations and changes_the_task(title, rows):
            raise InquiryError(f"{path}: the sheet {refusal(title)}")
    # A sheet of notes is passed over, unless there is nothing else and its errors are the best help.
    for rows in (with_equations or sheets).values():
        yield from table_entries(rows)


def delimited_rows(text: str, source: str, header_score: HeaderScore) -> Iterator[Row]:
    """The rows of CSV text that are not blank, with whichever separator gives the best header."""
    if declared := re.match(r'"?sep=([^\w\n"])"?[,;\t]*(?=\n)', text):
        return _rows(text[declared.end() :], declared[1], source)
    return _rows(text, _header_separator(text, header_score) or _common_separator(text), source)


def table_entries(rows: Iterable[Row]) -> Iterator[Entry]:
    """Finds the header, and yields each row under it as a mapping. A later header starts a new table."""
    rest = ((place, cells) for place, cells in rows if filled(cells))
    top = list(islice(rest, _HEADER_WITHIN))
    # The first good header wins: a title may be the word "Equations", and a later table may be wider.
    merits = {
        index: (len(filled(cells)) > 1, min(score, 3))
        for index, (_, cells) in enumerate(top)
        if (score := _header_score(cells))
    }
    start = max(merits, key=merits.__getitem__, default=None)
    header: Sequence[object] = ()
    for index, (place, cells) in enumerate(chain(top, rest)):
        if index != start and _is_comment(cells):
            continue
        if start is None:
            yield place, _without_header(place, filled(cells))
        elif index < start:
            if any(map(looks_like_equation, cells)):
                yield place, InquiryError("this equation is above the header; move it, or start it with #")
            elif len(pair := filled(cells)) == 2 and changes_the_task(pair[0], pair[1]):
                raise InquiryError(f"{place}: {refusal(pair[0])}")
        elif index == start or cells == header or _header_score(cells) > 2:
            header = cells
            known = [str(cell).strip() for cell in cells if column(cell)]
            if twice := [name for name in known if known.count(name) > 1]:
                raise InquiryError(f"{place}: there are two columns called {twice[0]!r}")
        else:
            yield place, by_heading(header, cells)


def by_heading(header: Sequence[object], cells: Sequence[object]) -> dict[str, object] | InquiryError:
    """A row's cells by heading, or the fault that it has a cell with none."""
    record: dict[str, object] = {}
    for number, (heading, cell) in enumerate(zip_longest(header, cells), 1):
        if not is_blank(heading):
            record[str(heading).strip()] = cell
        # An unnamed first column is the index that pandas and R write.
        elif not is_blank(cell) and (record or looks_like_equation(cell)):
            return InquiryError(
                f"{excerpt(str(cell))!r} is in column {number}, which has no heading; "
                "add one, or put quotes around a value that holds the separator"
            )
    return record


def _header_score(cells: Sequence[object]) -> int:
    """The number of known headings, if one names the equation; a plain word for it counts twice."""
    if not any(map(names_the_equation, cells)) or any(map(looks_like_equation, cells)):
        return 0
    return sum(column(cell) is not None for cell in cells) + ("equation" in map(field_of, cells))


def _holds_equations(rows: list[Row]) -> bool:
    has_header = any(_header_score(cells) for _, cells in rows[:_HEADER_WITHIN])
    return has_header or any(looks_like_equation(cell) for _, cells in rows for cell in cells)


def _is_comment(cells: Sequence[object]) -> bool:
    """Whether a row starts with #. But `#1` beside other cells is a name, and `#NAME?` an error."""
    first, *others = (str(cell).strip() for cell in filled(cells))
    return not SPREADSHEET_ERROR.fullmatch(first) and bool(
        re.match(r"#+\s+[^\s\d]" if others else "#", first)
    )


def _without_header(place: str, values: list[object]) -> dict[str, object]:
    """Reads a row of a table with no header: an equation, alone or with a name beside it."""
    match ["=" in str(value) for value in values]:
        case [_]:
            return {"equation": values[0]}
        case [False, True]:
            return {"name": values[0], "equation": values[1]}
        case [True, False] if re.fullmatch(r"[^\W\d][^*^]+", str(values[1])):
            return {"equation": values[0], "name": values[1]}
    raise InquiryError(
        f"{place}: there is no header with a column called equation, formula or expression; "
        f"this row has: {excerpt(', '.join(map(str, values)), 80)}"
    )


def _header_separator(text: str, header_score: HeaderScore) -> str | None:
    """The separator that gives the best header of several cells, if any gives one."""
    rows = [(cells, separator) for separator in "\t;,|" for cells in _first_rows(text, separator)]
    headers = [(header_score(cells), len(filled(cells)), separator) for cells, separator in rows if cells[1:]]
    score, _, best = max(headers, default=(0, 0, None))
    return best if score else None


def _common_separator(text: str) -> str:
    """The separator of a table with no header: one that is in every row, and cuts no formula."""
    for separator in "\t;,":
        rows = [cells for cells in _first_rows(text, separator) if not cells[0].startswith("#")]
        if rows and all(
            len(cells) > 1 and not _cuts_formula(cells[0], separator, cells[1]) for cells in rows
        ):
            return separator
    return _ONE_COLUMN


def _cuts_formula(first: str, separator: str, second: str) -> bool:
    """Whether the separator between two cells is really a decimal comma, or stands inside a bracket."""
    in_number = separator == "," and first[-1:].isdigit() and second[:1].isdigit() and "=" not in second
    return (in_number and bool(re.search(r"[-=+*/^]", first + second))) or first.count("(") > first.count(")")


def _first_rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # `_rows` reports it, with its line
        rows.extend(islice(filter(filled, reader), _HEADER_WITHIN))
    return rows


def _rows(text: str, separator: str, source: str) -> Iterator[Row]:
    # A space after a closing quote is harmless, but the strict reader would refuse it.
    text = re.sub(rf'(?<=[^"{re.escape(separator)}\n]") +(?={re.escape(separator)}|\n|\Z)', "", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    place = f"{source}, line 1"
    try:
        for cells in reader:
            if len(cells) > _MOST_COLUMNS:
                raise InquiryError(f"{place}: there are more than {_MOST_COLUMNS:,} columns")
            if filled(cells):
                yield place, cells
            place = f"{source}, line {reader.line_num + 1}"
    except csv.Error as problem:
        raise InquiryError(f"{place}: a quote is not closed, or a value is too long ({problem})") from None
