"""The body of a large text file, split by polars. It gives the columns that the row-by-row reader would."""

import csv
import io
from array import array
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.tables.frames import from_polars
from treeviz.tables.grid import holds
from treeviz.tables.layout import Row, TableLayout
from treeviz.tables.limits import MAX_CELLS, check_shape
from treeviz.tables.numbers import PLAIN, decimal_mark
from treeviz.tables.raw import RawColumn, RawTable, from_codes
from treeviz.tables.text import MISSING_MARKERS, name_key

SCAN_BYTES = 1 << 18


@dataclass(frozen=True)
class Bulk:
    layout: TableLayout
    # The first rows of data.
    sample: Sequence[Row]
    delimiter: str
    decimal: str | None
    reading: Reading
    source: str

    def read_file(self, data: bytes) -> RawTable | None:
        """The table straight from the file's bytes, or None if a row needs a closer look."""
        first, cells = self.sample[0]
        width = len(self.layout.names)
        if not self.delimiter.isascii() or len(cells) < width or not self._splits_alike(data):
            return None
        try:
            frame = self._frame(data, self.delimiter, len(cells), first - 1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        # Polars cannot tell an empty line from a row of missing values. Only empty ones at the end are simple.
        blank, end = _count_blank(frame), len(data)
        for _ in range(blank):
            end = data.rfind(b"\n", 0, end - 1) + 1
        if data[end:].strip(f"{self.delimiter}\r\n".encode()) or not self._is_even(data, end, frame, blank):
            return None
        frame = frame[: frame.height - blank, :width]
        if frame.is_empty() or (width > 1 and not any(map(holds, frame.row(-1)[1:]))):
            return None  # perhaps a note under the table
        table = self._table(frame, np.arange(first, first + frame.height))
        return None if _has_blank_row(table) else table

    def read_rows(self, rows: Iterable[Row]) -> RawTable:
        """The table from rows that have been checked one by one, and are written out again for polars to type."""
        lines, buffer = array("q"), io.BytesIO()
        text = io.TextIOWrapper(buffer, encoding="utf-8", newline="")
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        for line, cells in rows:
            lines.append(line)
            writer.writerow(cells)
        text.flush()
        if not lines:
            raise TableError(f"{self.source} has no rows of data")
        return self._table(self._frame(buffer.getvalue(), "\t", len(self.layout.names), 0), np.array(lines))

    def _splits_alike(self, data: bytes) -> bool:
        """Polars ends a line only at a line feed, needs quotes in pairs, and sees none that follows a space."""
        if b"\r" in data and _has_lone_return(data):
            return False
        if self.delimiter == " " and b"\t" in data:
            return False
        if b'"' not in data:
            return True
        return _count(data, '"') % 2 == 0 and not _has_spaced_quote(data, self.delimiter)

    @cached_property
    def _markers(self) -> frozenset[str]:
        return (MISSING_MARKERS if self.reading.missing is None else frozenset(self.reading.missing)) | {""}

    @cached_property
    def _numeric(self) -> dict[str, set[str]]:
        """The sampled texts of each column that looks like plain numbers, by its name in the frame."""
        as_text, found = set(map(name_key, (*self.reading.categorical, *self.reading.ordered))), {}
        for position, name in enumerate(self.layout.names):
            texts = {cells[position].strip() for _, cells in self.sample if position < len(cells)}
            numbers = (text.replace(self.decimal or ".", ".") for text in texts - self._markers)
            if name_key(name) not in as_text and all(map(PLAIN.fullmatch, numbers)):
                found[str(position)] = texts
        return found

    def _frame(self, data: bytes, delimiter: str, width: int, skip: int) -> pl.DataFrame:
        """Numbers are parsed as they are read, where that is sure to give what the text means."""
        if len(data) * width > MAX_CELLS:  # a row may be one line end
            check_shape(_count(data, "\n"), width, self.source)

        def read(numeric: Sequence[str]) -> pl.DataFrame:
            markers = {name: min(seen) for name in numeric if (seen := self._numeric[name] & self._markers - {""})}
            return pl.read_csv(
                data,
                has_header=False,
                separator=delimiter,
                skip_lines=skip,
                schema=dict.fromkeys(map(str, range(width)), pl.String) | dict.fromkeys(numeric, pl.Float64),
                null_values=markers or None,
                decimal_comma=self.decimal == "," != delimiter,
            )

        numeric = self._surely_numeric(data, delimiter)
        try:
            return read(numeric)
        except pl.exceptions.ComputeError:
            if not numeric:
                raise
            return read([])

    def _surely_numeric(self, data: bytes, delimiter: str) -> list[str]:
        """Polars would read 007 as 7, NaN as missing, and 1.234 as a fraction whatever the decimal mark."""
        points_doubtful = self.decimal == "," or (self.decimal is None and self.delimiter == ";")
        if self.reading.missing is not None or (points_doubtful and b"." in data):
            return []
        mark = self.decimal or "."
        proven = [name for name, texts in self._numeric.items() if any(decimal_mark([text]) == mark for text in texts)]
        if len(proven) == len(self._numeric) or _has_leading_zero(data, delimiter):
            return proven
        return [name for name, texts in self._numeric.items() if texts - self._markers]

    def _is_even(self, data: bytes, end: int, frame: pl.DataFrame, blank: int) -> bool:
        """Polars refuses a long row but pads a short one, which only a count of the delimiters reveals."""
        width, gaps = len(self.layout.names), frame.null_count().row(0)
        if any(count < frame.height for count in gaps[width:]):
            return False
        if self.delimiter == " ":
            return all(count == blank for count in gaps[:width])
        if gaps[width - 1] == blank:
            return True
        start = 0
        for _ in range(self.sample[0][0] - 1):
            start = data.index(b"\n", start) + 1
        found = _count(memoryview(data)[start:end], self.delimiter)
        if b'"' in data and pl.String in frame.dtypes:
            inside = frame.select(pl.col(pl.String).str.count_matches(self.delimiter, literal=True).sum())
            found -= sum(inside.row(0))
        return found == (frame.width - 1) * (frame.height - blank)

    def _table(self, frame: pl.DataFrame, lines: NDArray[np.int64]) -> RawTable:
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            columns = tuple(pool.map(self._column, self.layout.names, frame.get_columns()))
        return RawTable(columns, frame.height, self.source, self.layout.named, lines)

    def _column(self, name: str, series: pl.Series) -> RawColumn:
        if series.dtype == pl.String and series.name in self._numeric:
            series = self._as_numbers(series)
        column = from_polars(name, series)
        if column.cells and "" in column.cells:
            return from_codes(name, column.values, [cell or None for cell in column.cells])
        return column

    def _as_numbers(self, text: pl.Series) -> pl.Series:
        """Numbers if each cell is a plain one or missing, whatever the others hold. Otherwise the text."""
        bare = text.str.strip_chars(" ")
        doubtful = r"^0\d+$|(?i:nan)"
        if self.decimal == ",":
            doubtful += r"|\."
        elif self.decimal is None and self.delimiter == ";":
            doubtful += r"|\.\d{3}$"
        numbers = bare.str.replace(",", ".", literal=True) if self.decimal == "," else bare
        numbers = numbers.cast(pl.Float64, strict=False)
        odd = bare.filter(numbers.is_null() | bare.str.contains(doubtful)).drop_nulls().unique()
        return numbers if len(odd) <= len(self._markers) and self._markers.issuperset(odd) else text


def _count_blank(frame: pl.DataFrame) -> int:
    if not all(frame.null_count().row(0)):
        return 0
    return int(frame.select(pl.all_horizontal(pl.all().is_null()).sum()).item())


def _has_blank_row(table: RawTable) -> bool:
    blank = np.ones(table.rows, dtype=bool)
    for column in sorted(table.columns, key=lambda column: len(column.cells or ())):
        if column.cells is None:
            blank &= column.empty()
        else:
            blank &= np.array([*(not holds(cell) for cell in column.cells), True]).take(column.values)
        if not blank.any():
            return False
    return True


def _pieces(data: bytes | memoryview, overlap: int = 0) -> Iterable[NDArray[np.uint8]]:
    """The bytes in pieces that fit the processor's cache."""
    whole = np.frombuffer(data, np.uint8)
    return (whole[start : start + SCAN_BYTES + overlap] for start in range(0, len(whole), SCAN_BYTES))


def _count(data: bytes | memoryview, character: str) -> int:
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in _pieces(data))


def _has_lone_return(data: bytes) -> bool:
    return any(((piece[:-1] == ord("\r")) & (piece[1:] != ord("\n"))).any() for piece in _pieces(data, 1))


def _has_spaced_quote(data: bytes, delimiter: str) -> bool:
    for piece in _pieces(data, 2):
        starts = (piece[:-2] == ord(delimiter)) | (piece[:-2] <= ord(" "))
        if (starts & (piece[1:-1] == ord(" ")) & (piece[2:] == ord('"'))).any():
            return True
    return False


def _has_leading_zero(data: bytes, delimiter: str) -> bool:
    """Whether any cell starts with a zero and then a digit."""
    for piece in _pieces(data, 2):
        starts = (piece[:-2] == ord(delimiter)) | (piece[:-2] <= ord('"'))
        if (starts & (piece[1:-1] == ord("0")) & (piece[2:] - np.uint8(ord("0")) < 10)).any():
            return True
    return data[:1] == b"0" and data[1:2].isdigit()
