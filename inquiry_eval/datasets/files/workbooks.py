"""Excel workbooks: every sheet that holds equations."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from inquiry_eval import limits
from inquiry_eval.datasets.files.cells import SPREADSHEET_ERROR, SheetFormula, looks_like_equation
from inquiry_eval.datasets.files.entries import Entry, too_large
from inquiry_eval.datasets.files.tables import HEADER_WITHIN, Row, filled, header_score, table_entries
from inquiry_eval.errors import InquiryError, excerpt

_MOST_CELLS = 5_000_000
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')

_Grid = dict[int, list[object]]


def sheet_rows(data: bytes, source: str) -> list[list[Row]]:
    return [
        [Row(f"{source}, sheet {title!r}, row {number}", cells) for number, cells in grid.items()]
        for title, grid in _read(data, source).items()
    ]


def workbook_entries(data: bytes, source: str) -> Iterator[Entry]:
    sheets = sheet_rows(data, source)
    # A sheet of notes is passed over, unless there is nothing else and its errors are the best help.
    for rows in [rows for rows in sheets if _holds_equations(rows)] or sheets:
        yield from table_entries(rows)


def _holds_equations(rows: list[Row]) -> bool:
    return any(header_score(row.cells) for row in rows[:HEADER_WITHIN]) or any(
        looks_like_equation(cell) for row in rows for cell in row.cells
    )


def _read(data: bytes, source: str) -> dict[str, _Grid]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.EQUATION_FILE_BYTES:
                raise too_large(source)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which are not read
            typed = _grids(data, source, computed=False)
            if any(_formulas(grid) for grid in typed.values()):
                for title, grid in _grids(data, source, computed=True).items():
                    _add_results(typed[title], grid)
        return typed
    except InquiryError:
        raise
    except Exception as problem:  # openpyxl has no error of its own for a damaged file
        raise InquiryError(
            f"{source}: this is not a readable xlsx workbook ({excerpt(str(problem), 80)}); "
            "save it again as .xlsx or CSV, without a password"
        ) from None


def _grids(data: bytes, source: str, computed: bool) -> dict[str, _Grid]:
    import openpyxl

    grids: dict[str, _Grid] = {}
    cells_left = _MOST_CELLS
    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)) as workbook:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
            grid = grids[sheet.title] = {}
            for number, row in enumerate(sheet.iter_rows(), 1):
                cells_left -= 1 + len(row)
                if cells_left < 0:
                    raise InquiryError(f"{source}: it spans more than the limit of {_MOST_CELLS:,} cells")
                if row and filled(cells := [_value(cell) for cell in row]):
                    grid[number] = cells
            _fill_merged(sheet, grid)
    return grids


def _value(cell: Any) -> object:
    if cell.data_type == "f":
        return SheetFormula(getattr(cell.value, "text", cell.value))
    return cell.value.replace("_x000D_", "") if isinstance(cell.value, str) else cell.value


def _fill_merged(sheet: Any, grid: _Grid) -> None:
    """A cell merged down over several rows belongs to each of them."""
    from openpyxl.utils import column_index_from_string

    # The streaming reader leaves merges out, and the other one builds every cell that they cover.
    with sheet._get_source() as xml:
        merges = _MERGED.findall(xml.read())
    steps_left = _MOST_CELLS
    for letters, first, last in merges:
        index = column_index_from_string(letters.decode()) - 1
        top = grid.get(int(first), [])
        if index >= len(top) or header_score(top):
            continue
        covered = range(int(first) + 1, int(last) + 1)
        steps_left -= len(covered) * len(top)
        if steps_left < 0:
            raise ValueError("its merged cells are too large")
        for cells in filter(None, map(grid.get, covered)):
            cells.extend([None] * (index + 1 - len(cells)))
            cells[index] = top[index]


def _formulas(grid: _Grid) -> list[tuple[int, int, SheetFormula]]:
    return [
        (number, index, cell)
        for number, cells in grid.items()
        for index, cell in enumerate(cells)
        if isinstance(cell, SheetFormula)
    ]


def _add_results(typed: _Grid, computed: _Grid) -> None:
    """A formula that gives text was meant as one. One that gives an error was meant as text."""
    for number, index, formula in _formulas(typed):
        result = next(iter(computed.get(number, [])[index:]), None)
        if not isinstance(result, str):
            formula.value = result
        elif not SPREADSHEET_ERROR.fullmatch(result):
            typed[number][index] = result
