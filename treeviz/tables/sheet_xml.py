"""What calamine does not tell of a workbook: how far a sheet reaches before it is loaded, and how numbers are shown."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from treeviz.errors import TableError
from treeviz.tables.limits import MAX_SHEET_CELLS, MAX_SPARSE_CELLS, check_parsed_size
from treeviz.tables.numbers import shifted
from treeviz.tables.raw import text_of

PERCENT = "%"
# The two built-in formats of ECMA-376 that are percentages.
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>(?!</)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class _Block(NamedTuple):
    """A filled cell of an ods sheet, with the rows and columns over which it is repeated."""

    sheet: str | None
    rows: range
    columns: range
    is_percentage: bool
    characters: int
    # The rows over which it is merged, if it is merged down its own column alone.
    merged_rows: int


class SheetXml:
    """The parts of an xlsx or ods file. Of any other archive it knows nothing."""

    def __init__(self, archive: ZipFile, source: str) -> None:
        self._archive, self._source = archive, source

    def check_repeats(self) -> None:
        """Refuse an ods file whose repeated cells would fill memory. calamine loads every sheet as it opens one."""
        cells = 0
        for _, grouped in groupby(self._ods_blocks, lambda block: block.sheet):
            blocks = list(grouped)
            height = blocks[-1].rows.stop - blocks[0].rows.start
            width = max(block.columns.stop for block in blocks) - min(block.columns.start for block in blocks)
            cells += height * width
        if cells > MAX_SHEET_CELLS:
            raise TableError(
                f"the sheets of {self._source} span {cells:,} cells, and the limit is {MAX_SHEET_CELLS:,}; "
                "delete any stray far-off cell, or save it as CSV"
            )
        check_parsed_size(sum(block.characters for block in self._ods_blocks), self._source)

    def check_reach(self, sheet: str) -> None:
        """Refuse a sheet that is too large or nearly empty, since every cell up to its last would be held in memory."""
        part = self._parts.get(sheet, "")
        stated = _DIMENSION.search(self._read(part, 4096))
        if stated and (_column(stated[1]) + 1) * int(stated[2]) <= MAX_SPARSE_CELLS:
            return
        filled = 0
        letters = set()
        top = 1 << 30
        bottom = 0
        for cell in _FILLED.finditer(self._read(part)):
            letters.add(cell[1])
            filled = filled + 1
            top = min(top, row := int(cell[2]))
            bottom = max(bottom, row)
        if not filled:
            return
        rows = bottom - top + 1
        columns = max(map(_column, letters)) - min(map(_column, letters)) + 1
        if rows * columns > min(MAX_SHEET_CELLS, max(MAX_SPARSE_CELLS, 10 * filled)):
            raise TableError(
                f"the sheet {sheet!r} of {self._source} spans {rows:,} rows and {columns:,} columns, out to row "
                f"{bottom} and column {max(letters, key=_column).decode()}, and {filled:,} of those cells are filled, "
                "which is past the limit; delete any stray far-off cell, or save it as CSV"
            )

    def formats(self, sheet: str) -> Iterator[tuple[int, int, str]]:
        """The row and column, from 0, of each cell that is shown as PERCENT or padded to a run of zeros, and which."""
        for block in self._ods_blocks:
            if block.sheet == sheet and block.is_percentage:
                yield from ((row, column, PERCENT) for row in block.rows for column in block.columns)
        if not (styles := self._styles):
            return
        styled = re.compile(rb'<(?:\w+:)?c\s(?=[^>]*?\bs="(%s)")[^>]*?\br="([A-Z]{1,3})(\d+)"' % b"|".join(styles))
        for cell in styled.finditer(self._read(self._parts.get(sheet, ""))):
            yield int(cell[3]) - 1, _column(cell[2]), styles[cell[1]]

    def merged(self, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """The first and last cell of each merge down a column of an ods sheet, which calamine does not give."""
        for block in self._ods_blocks:
            if block.sheet == sheet and block.merged_rows > 1:
                top, left = block.rows.start, block.columns.start
                yield (top, left), (top + block.merged_rows - 1, left)

    def _read(self, part: str, size: int = -1) -> bytes:
        return self._archive.open(part).read(size) if part in self._archive.namelist() else b""

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        xml = self._read(part)
        return ElementTree.fromstring(xml).findall(path) if xml else []

    @cached_property
    def _ods_blocks(self) -> list[_Block]:
        if "content.xml" not in self._archive.namelist():
            return []
        return list(_filled_blocks(self._archive.open("content.xml")))

    @cached_property
    def _parts(self) -> dict[str, str]:
        """Each sheet's file in the archive."""
        targets = {link.get("Id"): link.get("Target", "") for link in self._elements("xl/_rels/workbook.xml.rels", "*")}
        parts = {}
        for sheet in self._elements("xl/workbook.xml", "{*}sheets/*"):
            target = targets.get(next((value for key, value in sheet.items() if key.endswith("}id")), None), "")
            parts[sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
        return parts

    @cached_property
    def _styles(self) -> dict[bytes, str]:
        own = self._elements("xl/styles.xml", "{*}numFmts/*")
        codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in own}
        styles = {}
        for index, style in enumerate(self._elements("xl/styles.xml", "{*}cellXfs/*")):
            code = codes.get(style.get("numFmtId", ""), "").partition(";")[0]
            if PERCENT in _LITERAL.sub("", code):
                styles[b"%d" % index] = PERCENT
            elif re.fullmatch("00+", code):
                styles[b"%d" % index] = code
        return styles


def shown(number: float, format: str) -> str | float:
    """A cell as one of the formats of `SheetXml.formats` shows it, but not rounded."""
    if format == PERCENT:
        # Excel keeps 15 digits; the rest are the noise of its division by 100.
        return text_of(shifted(float(f"{number:.15g}"), 2)) + PERCENT
    return text_of(number).zfill(len(format)) if number >= 0 and not number % 1 else number


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _filled_blocks(content: IO[bytes]) -> Iterator[_Block]:
    sheet, top = None, 0
    for event, element in ElementTree.iterparse(content, ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            sheet = element.get(f"{_TABLE}name")
            top = 0
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            rows = range(top, top + _number(element, "rows-repeated"))
            left = 0
            for cell in element:
                columns = range(left, left + _number(cell, "columns-repeated"))
                if kind := cell.get(_VALUE_TYPE):
                    characters = sum(map(len, cell.itertext())) * len(rows) * len(columns)
                    merged = _number(cell, "rows-spanned") if _number(cell, "columns-spanned") == 1 else 1
                    yield _Block(sheet, rows, columns, kind == "percentage", characters, merged)
                left = columns.stop
            top = rows.stop
            element.clear()


def _number(element: ElementTree.Element, what: str) -> int:
    times = element.get(f"{_TABLE}number-{what}", "1")
    if not times.isdecimal() or len(times) > 9:
        raise ElementTree.ParseError(f"number-{what} is {times[:20]!r}")
    return int(times)
