"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import zipfile
from collections.abc import Collection
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from treeviz.errors import TableError, listing
from treeviz.notes import note
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.grid import read_grid
from treeviz.tables.limits import MAX_SHEET_CELLS, check_parsed_size
from treeviz.tables.raw import RawTable
from treeviz.tables.text import name_key

ZIP = b"PK\x03\x04"


def read_workbook(data: bytes, source: str, reading: Reading, expected: Collection[str]) -> RawTable:
    try:
        if data.startswith(ZIP):
            check_parsed_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _first_table(book, source) if reading.sheet is None else _chosen(book, reading.sheet, source)
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise TableError(
                f"the sheet {sheet.name!r} of {source} spans {sheet.height:,} rows and {sheet.width:,} columns, and "
                f"the limit is {MAX_SHEET_CELLS:,} cells; delete any stray far-off cell, or save it as CSV"
            )
        rows = _rows(sheet)
    except (CalamineError, zipfile.BadZipFile) as cause:
        raise TableError(f"{source} cannot be read as a workbook ({cause}); save it again as xlsx or CSV") from None
    return read_grid(enumerate(rows, 1 + (sheet.start or (0, 0))[0]), source, reading, expected)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _chosen(book: CalamineWorkbook, wanted: str | int, source: str) -> CalamineSheet:
    names, wanted = book.sheet_names, str(wanted)
    found = [name for name in names if name == wanted] or [name for name in names if name_key(name) == name_key(wanted)]
    if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        found = [names[int(wanted) - 1]]
    if not found:
        raise TableError(f"{source} has no sheet {wanted!r}; its sheets, counted from 1, are {listing(names)}")
    return _sheet(book, found[0])


def _first_table(book: CalamineWorkbook, source: str) -> CalamineSheet:
    """The first visible sheet with rows and columns, which passes over a page of notes."""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not names:
        raise TableError(
            f"{source} has no visible sheet of cells; "
            f"choose one of {listing(book.sheet_names)} with {option('sheet', ...)}"
        )
    sheets = (_sheet(book, name) for name in names)
    sheet = next((sheet for sheet in sheets if min(sheet.height, sheet.width) > 1), None)
    sheet = sheet or _sheet(book, names[0])
    if len(names) > 1:
        note(f"read the sheet {sheet.name!r} of {source}; {option('sheet', ...)} chooses among {listing(names)}")
    return sheet


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """The cells as the sheet shows them. One that is merged down a column stands in each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=True)
    for row in rows:
        if bool in map(type, row):
            row[:] = [str(cell).upper() if isinstance(cell, bool) else cell for cell in row]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in _merged(sheet):
        if column == last_column and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _merged(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges or []
    except CalamineError:  # ods does not give them
        return []
