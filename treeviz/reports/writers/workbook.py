"""The leaf table as an Excel workbook, in which numbers are numbers and text is never a formula."""

from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from math import ceil
from typing import Any

from xlsxwriter import Workbook

from treeviz.analysis.leaves import Record
from treeviz.errors import OptionError
from treeviz.exporters.text.columns import width

# Excel's limits on the characters of a cell, and on a row's height in points.
LONGEST_TEXT, TALLEST_ROW = 32_767, 409
WIDEST_COLUMN, LINE_HEIGHT = 60, 15
SHOWN_AS = {"rate": "0.00%", "accuracy": "0.0%", "lift": "0.00"}


def workbook(rows: Sequence[Record], name: str, notes: Sequence[str], notes_name: str) -> bytes:
    """The notes have a sheet of their own, so that the first holds nothing but the table."""
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        # The same table gives the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet(name)
        for place, column in enumerate(rows[0]):
            values = [row[column] for row in rows]
            is_text = any(isinstance(value, str) for value in values)
            look = {"align": "left" if is_text else "right", "valign": "top", "indent": int(is_text)}
            shown_as = SHOWN_AS.get(column.removeprefix("test_").partition("_")[0], "General")
            body = book.add_format(look | {"num_format": "@" if is_text else shown_as, "text_wrap": is_text})
            widest = max(width(value) if isinstance(value, str) else 7 for value in (column, *values))
            sheet.set_column(place, place, min(widest + 3, WIDEST_COLUMN))
            sheet.write_string(0, place, column, book.add_format(look | {"bold": True, "bottom": 1}))
            for line, value in enumerate(values, 1):
                _write(sheet, line, place, value, body)
        # LibreOffice does not make a row taller for text that wraps.
        for line, row in enumerate(rows, 1):
            _make_room(sheet, line, max(width(str(value)) for value in row.values()))
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        if notes:
            sheet = book.add_worksheet(notes_name)
            wrapped = book.add_format({"text_wrap": True})
            sheet.set_column(0, 0, WIDEST_COLUMN)
            for line, note in enumerate(notes):
                _write(sheet, line, 0, note, wrapped)
                _make_room(sheet, line, width(note))
    return file.getvalue()


def _make_room(sheet: Any, line: int, cells: int) -> None:
    if cells > WIDEST_COLUMN - 3:
        sheet.set_row(line, min(LINE_HEIGHT * ceil(cells / (WIDEST_COLUMN - 6)), TALLEST_ROW))


def _write(sheet: Any, line: int, place: int, value: object, look: Any) -> None:
    if not isinstance(value, str):
        sheet.write(line, place, value, look)
    elif len(value) > LONGEST_TEXT:
        raise OptionError(f"a rule has {len(value):,} characters, and Excel's cells hold {LONGEST_TEXT:,}; use .csv")
    elif value.startswith("<r>"):
        # XlsxWriter would take it for the markup of rich text, and escapes it only as a part of such text.
        sheet.write_rich_string(line, place, value[:1], value[1:2], value[2:], look)
    else:
        sheet.write_string(line, place, value, look)
