"""The body of a large text file, split by polars. It gives the columns that the row-by-row reader would."""

import csv
import io
import re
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
from treeviz.tables.expected import Expected
from treeviz.tables.frames import from_polars
from treeviz.tables.grid import Blanks, holds
from treeviz.tables.layout import Row, TableLayout
from treeviz.tables.limits import MAX_CELLS, check_shape
from treeviz.tables.numbers import PLAIN, decimal_mark
from treeviz.tables.raw import RawColumn, RawTable, from_codes
from treeviz.tables.text import MISSING_MARKERS, name_key

SCAN_BYTES = 1 << 18

# Too many digits for a float to keep.
_LONG = re.compile(r"[+-]?\d{16,}")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d(?:\.\d{1,6})?)?(Z|[+-]\d\d:?\d\d)?)?")


@dataclass(frozen=True)
class Bulk:
    layout: TableLayout
    # The first rows of data.
    sample: Sequence[Row]
    delimiter: str
    decimal: str | None
    reading: Reading
    source: str
    expected: Expected

    def read_file(self, data: bytes, blanks: Blanks) -> RawTable | None:
        """The table straight from the file's bytes, or None if a row needs a closer look. Fills in `blanks`."""
        first, cells = self.sample[0]
        width = len(self.layout.names)
        if not self.delimiter.isascii() or len(cells) < width or not self._splits_alike(data):
            return None
        try:
            frame = self._frame(data, self.delimiter, len(cells), first - 1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        start = 0
        for _ in range(first - 1):
            start = data.index(b"\n", start) + 1
        body = memoryview(data)[start:]
        lines = np.arange(first, first + frame.height)
        empty = _empty_lines(body, frame, self.delimiter)
        if empty is None:
            return None
        if empty:
            kept = np.ones(frame.height, dtype=bool)
            kept[list(empty)] = False
            lines = lines[kept]
            frame = frame[: len(lines)] if min(empty) == len(lines) else frame.filter(pl.Series(kept))
        if not self._is_even(body, b'"' in data, frame, sum(empty.values())):
            return None
        frame = frame[:, :width]
        if frame.is_empty() or (width > 1 and not any(map(holds, frame.row(-1)[1:]))):
            return None  # perhaps a note under the table
        if _has_blank_row(table := self._table(frame, lines)):
            return None
        blanks.last_filled = int(lines[-1])
        blanks.rows = [row for row in blanks.rows if row[0] < first]
        blanks.rows += [(first + row, [""] * (count + 1) if count else []) for row, count in empty.items()]
        return table

    def read_rows(self, rows: Iterable[Row]) -> RawTable:
        """The table from rows that have been checked one by one, and are written out again for polars to type."""
        lines = array("q")
        buffer = io.BytesIO()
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
        found = {}
        for name, texts in self._sampled.items():
            numbers = [text.replace(self.decimal or ".", ".") for text in texts - self._markers]
            if all(map(PLAIN.fullmatch, numbers)) and not any(map(_LONG.fullmatch, numbers)):
                found[name] = texts
        return found

    @cached_property
    def _sampled(self) -> dict[str, set[str]]:
        """The sampled texts of each column that need not stay text, by its name in the frame."""
        reading = self.reading
        keys = list(map(name_key, self.layout.names))
        as_text = set(map(name_key, (*reading.categorical, *reading.ordered)))
        if self.expected.ends_in_classes:
            as_text.update([key for key in keys if key not in map(name_key, reading.ignore)][-1:])
        return {
            str(position): {cells[position].strip() for _, cells in self.sample if position < len(cells)}
            for position, key in enumerate(keys)
            if key not in as_text
        }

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

    def _is_even(self, body: memoryview, has_quotes: bool, frame: pl.DataFrame, spare: int) -> bool:
        """Polars refuses a long row but pads a short one, which only a count of the delimiters reveals.

        `spare` of them are in the empty rows that `frame` no longer has.
        """
        width = len(self.layout.names)
        gaps = frame.null_count().row(0)
        if any(count < frame.height for count in gaps[width:]):
            return False
        if self.delimiter == " ":
            return not any(gaps[:width])
        if not gaps[width - 1]:
            return True
        found = _count(body, self.delimiter) - spare
        if has_quotes and pl.String in frame.dtypes:
            inside = frame.select(pl.col(pl.String).str.count_matches(self.delimiter, literal=True).sum())
            found -= sum(inside.row(0))
        return found == (frame.width - 1) * frame.height

    def _table(self, frame: pl.DataFrame, lines: NDArray[np.int64]) -> RawTable:
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            columns = tuple(pool.map(self._column, self.layout.names, frame.get_columns()))
        return RawTable(columns, frame.height, self.source, self.layout.named, lines)

    def _column(self, name: str, series: pl.Series) -> RawColumn:
        if series.dtype == pl.String and series.name in self._numeric:
            series = self._as_numbers(series)
        elif series.dtype == pl.String and series.name in self._sampled:
            series = self._as_moments(series)
        column = from_polars(name, series)
        if column.cells and "" in column.cells:
            return from_codes(name, column.values, [cell or None for cell in column.cells])
        return column

    def _as_moments(self, text: pl.Series) -> pl.Series:
        """Timestamps if each cell is one in the same ISO form, or missing. Otherwise the text."""
        forms = [_STAMP.fullmatch(cell) for cell in self._sampled[text.name] - self._markers]
        if not forms or not all(forms) or not forms[0] or not forms[0][1]:
            return text
        gap, seconds, zone = forms[0].groups()
        form = f"%Y-%m-%d{gap}%H:%M{':%S%.f' if seconds else ''}{'%#z' if zone else ''}"
        moments = text.str.to_datetime(form, time_unit="us", strict=False, cache=False)
        odd = text.filter(moments.is_null()).drop_nulls().unique()
        return moments if len(odd) <= len(self._markers) and self._markers.issuperset(odd) else text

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


def _empty_lines(body: memoryview, frame: pl.DataFrame, delimiter: str) -> dict[int, int] | None:
    """The rows that are only delimiters, and how many each has. Polars cannot tell them from rows of missing values.

    None if the rows cannot be matched to lines.
    """
    if not all(frame.null_count().row(0)):
        return {}
    rows = np.flatnonzero(frame.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy())
    if not len(rows):
        return {}
    breaks = [np.flatnonzero(piece == ord("\n")) + at * SCAN_BYTES + 1 for at, piece in enumerate(_pieces(body))]
    starts = np.concatenate([[0], *breaks, *([] if body[-1] == ord("\n") else [[len(body)]])])
    if len(starts) != frame.height + 1:
        return None
    lines = {row: bytes(body[starts[row] : starts[row + 1]]) for row in rows.tolist()}
    if any(line.strip(f"{delimiter}\r\n".encode()) for line in lines.values()):
        return None
    return {row: line.count(delimiter.encode()) for row, line in lines.items()}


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
