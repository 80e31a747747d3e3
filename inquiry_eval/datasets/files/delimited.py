"""CSV and TSV, with whichever separator the file really has."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from inquiry_eval.datasets.files.entries import Entry
from inquiry_eval.datasets.files.tables import HEADER_WITHIN, Row, filled, header_score, table_entries
from inquiry_eval.errors import InquiryError

_SEPARATORS = "\t;,|"
_ONE_COLUMN = "\x1f"
_SNIFFED_CHARACTERS = 100_000
_MOST_COLUMNS = 16_384


def delimited_entries(text: str, source: str) -> Iterator[Entry]:
    if declared := re.match(r'"?sep=([^\w\n"])"?[,;\t]*(?=\n)', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = header_separator(text) or _common_separator(text)
    return table_entries(_rows(text, separator, source))


def header_separator(text: str) -> str | None:
    """The separator that gives the best header of two or more columns."""
    score, _, separator = max(
        (
            (header_score(cells), len(filled(cells)), separator)
            for separator in _SEPARATORS
            for cells in _first_rows(text, separator)
            if len(cells) > 1
        ),
        default=(0, 0, ""),
    )
    return separator if score else None


def _common_separator(text: str) -> str:
    """Without a header, a separator is in every row, and is not a comma inside a formula."""
    for separator in _SEPARATORS.removesuffix("|"):
        rows = [cells for cells in _first_rows(text, separator) if not cells[0].startswith("#")]
        if rows and all(len(cells) > 1 and not _cuts_formula(cells, separator) for cells in rows):
            return separator
    return _ONE_COLUMN


def _cuts_formula(cells: list[str], separator: str) -> bool:
    first, second = cells[:2]
    in_number = separator == "," and first[-1:].isdigit() and second[:1].isdigit() and "=" not in second
    return (in_number and bool(re.search(r"[-=+*/^]", first + second))) or first.count("(") > first.count(")")


def _first_rows(text: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text[:_SNIFFED_CHARACTERS]), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # `_rows` reports it, with its line
        rows.extend(islice(filter(filled, reader), HEADER_WITHIN))
    return rows


def _rows(text: str, separator: str, source: str) -> Iterator[Row]:
    # A space after a closing quote is harmless, but the strict reader would refuse it.
    text = re.sub(rf'(?<=[^"{re.escape(separator)}\n]") +(?={re.escape(separator)}|\n|\Z)', "", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > _MOST_COLUMNS:
                raise InquiryError(f"{source}, line {line}: there are more than {_MOST_COLUMNS:,} columns")
            if any(cells):
                yield Row(f"{source}, line {line}", cells)
            line = reader.line_num + 1
    except csv.Error as problem:
        raise InquiryError(
            f"{source}, line {line}: a quote is not closed, or a value is too long ({problem})"
        ) from None
