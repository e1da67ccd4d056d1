"""Spreadsheets: xlsx, xls, xlsb and ods."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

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
from treeviz.tables.expected import Expected
from treeviz.tables.grid import read_grid
from treeviz.tables.limits import MAX_SHEET_CELLS, check_parsed_size
from treeviz.tables.raw import RawTable
from treeviz.tables.sheet_xml import PERCENT, SheetXml, shown
from treeviz.tables.text import name_key

ZIP = b"PK\x03\x04"


def read_workbook(data: bytes, source: str, reading: Reading, expected: Expected) -> RawTable:
    try:
        xml = None
        if data.startswith(ZIP):
            archive = zipfile.ZipFile(io.BytesIO(data))
            check_parsed_size(sum(part.file_size for part in archive.infolist()), source)
            xml = SheetXml(archive, source)
            xml.check_repeats()
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        load = partial(_sheet, book, xml)
        sheet = (
            _first_table(book, load, source) if reading.sheet is None else load(_chosen(book, reading.sheet, source))
        )
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise TableError(
                f"the sheet {sheet.name!r} of {source} spans {sheet.height:,} rows and {sheet.width:,} columns, and "
                f"the limit is {MAX_SHEET_CELLS:,} cells; delete any stray far-off cell, or save it as CSV"
            )
        rows = _rows(sheet)
        has_percentages = _apply_formats(rows, sheet, xml.formats(sheet.name) if xml else ())
        _fill_merged(rows, sheet, xml)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, NotImplementedError) as cause:
        raise TableError(f"{source} cannot be read as a workbook ({cause}); save it again as xlsx or CSV") from None
    table = read_grid(enumerate(rows, 1 + (sheet.start or (0, 0))[0]), source, reading, expected)
    return replace(table, stores_fractions=has_percentages)


def _sheet(book: CalamineWorkbook, xml: SheetXml | None, name: str) -> CalamineSheet:
    if xml:
        xml.check_reach(name)
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _chosen(book: CalamineWorkbook, wanted: str | int, source: str) -> str:
    names = book.sheet_names
    wanted = str(wanted)
    found = [name for name in names if name == wanted] or [name for name in names if name_key(name) == name_key(wanted)]
    if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        found = [names[int(wanted) - 1]]
    if not found:
        raise TableError(f"{source} has no sheet {wanted!r}; its sheets, counted from 1, are {listing(names)}")
    return found[0]


def _first_table(book: CalamineWorkbook, load: Callable[[str], CalamineSheet], source: str) -> CalamineSheet:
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
    sheets = map(load, names)
    sheet = next((sheet for sheet in sheets if min(sheet.height, sheet.width) > 1), None)
    sheet = sheet or load(names[0])
    if len(names) > 1:
        note(f"read the sheet {sheet.name!r} of {source}; {option('sheet', ...)} chooses among {listing(names)}")
    return sheet


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=True)
    for row in rows:
        if bool in map(type, row):
            row[:] = [str(cell).upper() if isinstance(cell, bool) else cell for cell in row]
    return rows


def _apply_formats(rows: list[list[Any]], sheet: CalamineSheet, formats: Iterable[tuple[int, int, str]]) -> bool:
    """Write percentages and zero-padded codes as the sheet shows them. Returns whether there were percentages."""
    (top, left) = sheet.start or (0, 0)
    height = len(rows)
    width = sheet.width
    applied = set()
    for row, column, format in formats:
        if 0 <= row - top < height and 0 <= column - left < width:
            cells = rows[row - top]
            if type(cells[column - left]) in (int, float):
                cells[column - left] = shown(cells[column - left], format)
                applied.add(format)
    return PERCENT in applied


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet, xml: SheetXml | None) -> None:
    """A cell that is merged down a column stands in each of its rows."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in _merged(sheet, xml):
        if column == last_column and 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def _merged(sheet: CalamineSheet, xml: SheetXml | None) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    in_ods = list(xml.merged(sheet.name)) if xml else []
    try:
        return sheet.merged_cell_ranges or in_ods
    except CalamineError:
        return in_ods
