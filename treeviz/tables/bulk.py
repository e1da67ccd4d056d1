"""The body of a large text file, split by polars. It gives the columns that the row-by-row reader would."""

import csv
import io
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from treeviz.errors import TableError
from treeviz.tables.frames import from_polars
from treeviz.tables.layout import Layout, Row
from treeviz.tables.limits import check_shape
from treeviz.tables.numbers import PLAIN, decimal_mark
from treeviz.tables.options import Reading
from treeviz.tables.raw import RawColumn, RawTable
from treeviz.tables.text import MISSING_MARKERS, name_key

# A target with no more values than this may be classes, whose names must stay as typed.
FEW_VALUES = 20


@dataclass(frozen=True)
class Bulk:
    layout: Layout
    # The first rows of data.
    sample: Sequence[Row]
    delimiter: str
    decimal: str | None
    reading: Reading
    source: str

    def read_file(self, data: bytes) -> RawTable | None:
        """The table straight from the file's bytes, or None if a row needs a closer look."""
        first, cells = self.sample[0]
        if not self.delimiter.isascii() or len(cells) < len(self.layout.names) or not self._splits_alike(data):
            return None
        try:
            frame = self._frame(data, self.delimiter, len(cells), first - 1)
        except pl.exceptions.PolarsError:
            return None
        blank = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
        if not self._is_even(data, frame, int(blank.sum())):
            return None
        lines = np.arange(first, first + frame.height)
        if blank.any():
            frame, lines = frame.filter(~blank), lines[~blank.to_numpy()]
        ends_in_note = frame.width > 1 and all(cell is None for cell in frame.row(-1)[1:])
        return None if ends_in_note else self._table(frame, lines)

    def read_rows(self, rows: Iterable[Row]) -> RawTable:
        """The table from rows that have been checked one by one, and are written out again for polars to type."""
        lines, buffer = array("q"), io.BytesIO()
        text = io.TextIOWrapper(buffer, encoding="utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        for line, cells in rows:
            lines.append(line)
            writer.writerow(cells)
        text.flush()
        if not lines:
            raise TableError(f"{self.source} has no rows")
        return self._table(self._frame(buffer.getvalue(), ",", len(self.layout.names), 0), np.array(lines))

    def _splits_alike(self, data: bytes) -> bool:
        """Polars ends a line only at a line feed, and sees a quote only straight after the delimiter."""
        if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
            return False
        return self.delimiter == " " or b'"' not in data or f'{self.delimiter} "'.encode() not in data

    def _frame(self, data: bytes, delimiter: str, width: int, skip: int) -> pl.DataFrame:
        check_shape(data.count(b"\n") if len(data) > 500_000_000 else 0, width, self.source)

        def read(decimals: bool) -> pl.DataFrame:
            return pl.read_csv(
                data,
                has_header=False,
                separator=delimiter,
                skip_lines=skip,
                schema={
                    str(position): pl.Float64 if decimals and self._holds_decimals(position) else pl.String
                    for position in range(width)
                },
                decimal_comma=self.decimal == "," != delimiter,
            )

        # With a decimal comma polars still reads 1.234 as a fraction.
        if self.decimal == "," and b"." in data:
            return read(False)
        try:
            return read(True)
        except pl.exceptions.ComputeError:
            return read(False)

    def _sampled(self, position: int) -> set[str]:
        return {cells[position].strip() for _, cells in self.sample if position < len(cells)} - {""}

    def _wants_text(self, position: int) -> bool:
        names = self.layout.names
        return position >= len(names) or name_key(names[position]) in map(name_key, self.reading.categorical)

    def _holds_decimals(self, position: int) -> bool:
        """Whether polars may parse the column as it reads. Whole numbers wait, since 007 would become 7."""
        texts, mark = self._sampled(position), self.decimal or "."
        if len(texts) <= FEW_VALUES or self._wants_text(position) or self.reading.missing is not None:
            return False
        plain = all(PLAIN.fullmatch(text.replace(mark, ".")) for text in texts)
        return plain and any(decimal_mark([text]) == mark for text in texts)

    def _is_even(self, data: bytes, frame: pl.DataFrame, blank: int) -> bool:
        """Polars refuses a long row but pads a short one, which only a count of the delimiters reveals."""
        extra = frame.columns[len(self.layout.names) :]
        if any(frame[name].null_count() < frame.height for name in extra):
            return False
        if self.delimiter != " " and frame[:, len(self.layout.names) - 1].null_count() == blank:
            return True
        if self.delimiter == " " and frame.null_count().sum_horizontal().item() > blank * frame.width:
            return False
        start = 0
        for _ in range(self.sample[0][0] - 1):
            start = data.index(b"\n", start) + 1
        found = data.count(self.delimiter.encode(), start)
        if b'"' in data and pl.String in frame.dtypes:
            inside = frame.select(pl.col(pl.String).str.count_matches(self.delimiter, literal=True).sum())
            found -= inside.sum_horizontal().item()
        return found == (frame.width - 1) * (frame.height - blank)

    def _table(self, frame: pl.DataFrame, lines: np.typing.NDArray[np.int64]) -> RawTable:
        frame = frame[:, : len(self.layout.names)]
        frame = frame.with_columns(self._whole_column_numbers(frame))
        columns: list[RawColumn] = []
        for name, series in zip(self.layout.names, frame, strict=True):
            columns.append(from_polars(name, series.replace("", None) if series.dtype == pl.String else series))
        return RawTable(tuple(columns), frame.height, self.source, self.layout.named, lines)

    def _whole_column_numbers(self, frame: pl.DataFrame) -> list[pl.Series]:
        """The text columns that hold nothing but plain numbers and missing values, as numbers."""
        markers = ["", *(MISSING_MARKERS if self.reading.missing is None else self.reading.missing)]
        numbers = {}
        for position, (name, kind) in enumerate(frame.schema.items()):
            texts = self._sampled(position).difference(markers)
            if kind != pl.String or self._wants_text(position):
                continue
            if all(PLAIN.fullmatch(text.replace(self.decimal or ".", ".")) for text in texts):
                padded = any(text != text.strip() for text in frame[name].head(len(self.sample)).drop_nulls())
                numbers[name] = self._number(pl.col(name), padded)
        if not numbers:
            return []
        parsed = frame.select(**numbers)
        sound = []
        for series in parsed:
            text = frame[series.name]
            if series.null_count() > text.null_count():
                failed = text.filter(series.is_null()).drop_nulls().unique()
                if not failed.str.strip_chars(" ").is_in(markers).all():
                    continue
            if not (self.reading.missing is not None and series.is_nan().any()):
                sound.append(series)
        return sound

    def _number(self, text: pl.Expr, padded: bool) -> pl.Expr:
        """Null for a cell that is no plain number, or whose reading depends on the rest of its column."""
        if padded:
            text = text.str.strip_chars(" ")
        doubtful = r"^0\d+$"
        if self.decimal == ",":
            doubtful += r"|\."
        elif self.decimal is None and self.delimiter == ";":
            doubtful += r"|\.\d{3}$"
        number = text.str.replace(",", ".", literal=True) if self.decimal == "," else text
        return pl.when(~text.str.contains(doubtful)).then(number.cast(pl.Float64, strict=False))
