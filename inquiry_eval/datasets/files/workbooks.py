"""Reads the cells of .xlsx, .xls and .ods workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from inquiry_eval import limits
from inquiry_eval.datasets.files.cells import SPREADSHEET_ERROR, Row, SheetFormula, filled
from inquiry_eval.datasets.files.columns import column
from inquiry_eval.errors import InquiryError, excerpt
from inquiry_eval.user_files import check_unpacked_size, read_bytes

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_MOST_CELLS = 5_000_000


def sheet_rows(path: str) -> dict[str, list[Row]]:
    """Each sheet's rows that are not blank, by its title. Hidden sheets and rows are included."""
    data = read_bytes(path, limits.EQUATION_FILE_BYTES)
    try:
        return dict(_sheets(data, path))
    except InquiryError:
        raise
    except Exception as problem:  # neither library has one error for every damaged file
        raise InquiryError(
            f"{path}: this is not a readable workbook ({excerpt(str(problem), 80)}); "
            "save it again as .xlsx or CSV, without a password"
        ) from None


def _sheets(data: bytes, path: str) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineWorkbook

    # Calamine gives neither a formula's text nor its error: either would pass for a blank cell.
    formulas = {}
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()), path)
            if "content.xml" not in archive.namelist():
                formulas = _xlsx_formulas(data)
            elif b'value-type="error"' in archive.read("content.xml"):
                raise InquiryError(f"{path}: a cell shows an error such as #NAME?; mend it, or save as .xlsx")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for title in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(title)
        height, width = sheet.end or (0, 0)
        _check_span((height + 1) * (width + 1))
        cells: dict[tuple[int, int], Any] = {
            (row, index): value
            for row, values in enumerate(sheet.to_python(skip_empty_area=False))
            for index, value in enumerate(values)
            if value != ""
        }
        for position, typed in formulas.get(title, {}).items():
            result = cells.get(position)
            # A formula that gives text was meant as one. Any other may be an equation.
            if not isinstance(result, str) or SPREADSHEET_ERROR.fullmatch(result):
                cells[position] = SheetFormula(typed)
                cells[position].result = result
        rows = {row for row, _ in cells}
        # A cell merged down over several rows belongs to each of them, unless it is a heading.
        for (first, index), (last, _) in sheet.merged_cell_ranges or ():
            if (value := cells.get((first, index))) is not None and not column(value):
                cells |= {(row, index): value for row in range(first, min(last, height) + 1) if row in rows}
        indexes = range(1 + max((index for _, index in cells), default=0))
        grid = {row + 1: [cells.get((row, index)) for index in indexes] for row in sorted(rows)}
        place = f"{path}, sheet {title!r}, row"
        yield title, [(f"{place} {row}", values) for row, values in grid.items() if filled(values)]


def _xlsx_formulas(data: bytes) -> dict[str, dict[tuple[int, int], str]]:
    """Each sheet's formulas and errors as they were typed, by row and column from 0."""
    import openpyxl

    formulas: dict[str, dict[tuple[int, int], str]] = {}
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True)) as workbook,
    ):
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs record too small a size
            found = formulas[sheet.title] = {}
            visited = width = 0
            for row, cells in enumerate(sheet.iter_rows()):
                visited += 1 + len(cells)
                _check_span(visited)
                for index, cell in enumerate(cells):
                    if cell.value is not None:
                        # Calamine would allocate the whole rectangle, and cannot be stopped.
                        width = max(width, index + 1)
                        _check_span((row + 1) * width)
                    if cell.data_type in ("f", "e"):
                        found[row, index] = getattr(cell.value, "text", cell.value)
    return formulas


def _check_span(cells: int) -> None:
    if cells > _MOST_CELLS:
        raise ValueError(f"a sheet spans more than the limit of {_MOST_CELLS:,} cells")
