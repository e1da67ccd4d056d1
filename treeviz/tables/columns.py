"""Giving a column its type: numbers, dates or categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables import numbers
from treeviz.tables.categories import as_categories
from treeviz.tables.dates import date_in, days, is_date
from treeviz.tables.raw import RawColumn, RawTable, brief, text_of
from treeviz.tables.table import MISSING, Column, Kind
from treeviz.tables.text import MISSING_MARKERS, tidy

Floats = NDArray[np.float64]

# A text column is judged on this many of its distinct cells, before all of them are parsed.
TRIED_CELLS = 200
# Words are part of a column's plan, not slips, once they fill this share of its rows.
PLANNED_SHARE = 0.1
MANY_WORDS = 20


@dataclass(frozen=True)
class Measures:
    """A column's distinct cells read as numbers or dates."""

    kind: Kind
    values: Floats  # NaN for a missing cell and for a word
    words: NDArray[np.bool_]
    unit: str = ""


@dataclass(frozen=True)
class ColumnTyper:
    """Types the columns of one table."""

    table: RawTable
    reading: Reading

    def infer(self, raw: RawColumn) -> Column:
        """The column as its cells show it to be. Raises where they could be numbers or categories."""
        if raw.cells is None:
            return self.finite(raw, self.measured(raw, raw.declared or "numeric"))
        if raw.declared == "categorical" or not (kind := self._likely_kind(raw)):
            return as_categories(raw, self.reading)
        measures = self._measures(raw, kind)
        if self._is_categories(raw, measures):
            return as_categories(raw, self.reading)
        return self.finite(raw, self._column(raw, measures))

    def is_text(self, raw: RawColumn) -> bool:
        """Whether a column is plainly neither numbers nor dates. Quick, however many cells it has."""
        return raw.cells is not None and self._likely_kind(raw) is None

    def measured(self, raw: RawColumn, kind: Kind, *, lenient: bool = False) -> Column:
        """The column as numbers or dates. A word in it is an error or, if `lenient`, a missing value."""
        if raw.cells is None:
            if kind != (raw.declared or "numeric") and not (empty := raw.empty()).all():
                row = int(empty.argmin())
                what = "a number, where a date is needed" if kind == "date" else "a date, where a number is needed"
                raise TableError(f"{self.table.where(raw, row)} is {what}")
            return Column(tidy(raw.name), kind, self._without_markers(raw.values))
        measures = self._measures(raw, kind, truth=True)
        if measures.words.any():
            row = _first_row(raw, measures.words)
            if not lenient:
                raise self._stray(raw, measures, "")
            count = np.count_nonzero(np.append(measures.words, False)[raw.values])
            warn(f"read {count:,} of the cells as missing, starting with {self._cell(raw, row)}")
        return self._column(raw, measures)

    def finite(self, raw: RawColumn, column: Column) -> Column:
        """The column as 64-bit floats, which a tree can be learned from."""
        values = column.values.astype(np.float64, copy=False)
        if column.values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
            row = int(infinite.argmax())
            raise TableError(
                f"{self.table.where(raw, row)} is infinite; mend it, or read it as missing with "
                f"{option('missing', raw.text_at(row))}"
            )
        return Column(column.name, column.kind, values)

    def _cell(self, raw: RawColumn, row: int) -> str:
        return f"{brief(raw.text_at(row))} in {self.table.where(raw, row)}"

    def _markers(self) -> frozenset[str]:
        chosen = self.reading.missing
        return (MISSING_MARKERS if chosen is None else frozenset(map(tidy, chosen))) | {""}

    def _without_markers(self, values: NDArray[Any]) -> NDArray[Any]:
        marked = [number for text in self.reading.missing or () if (number := numbers.number_in(text)) is not None]
        return np.where(np.isin(values, marked), np.nan, values) if marked else values

    def _likely_kind(self, raw: RawColumn) -> Kind | None:
        """Numbers or dates if any cell is one, or if there are no cells at all."""
        cells = raw.cells or []
        tried = (*cells[:TRIED_CELLS], *cells[:: max(1, len(cells) // TRIED_CELLS)])
        texts = sorted({tidy(text_of(cell)) for cell in tried} - self._markers())
        if all(map(numbers.PLAIN.fullmatch, texts)):
            return "numeric"
        dated = sum(map(is_date, texts))
        counted = max(numbers.parse(texts, mark).found for mark in ".,")
        if len(cells) > TRIED_CELLS and max(dated, counted) < PLANNED_SHARE * len(texts):
            return None
        return None if not dated + counted else "date" if dated > counted else "numeric"

    def _measures(self, raw: RawColumn, kind: Kind, truth: bool = False) -> Measures:
        """With `truth`, true and false count as 1 and 0."""
        cells, markers = raw.cells or (), self._markers()
        values, unit = np.full(len(cells), np.nan), ""
        present = [code for code, text in enumerate(raw.texts) if text not in markers]
        written = [code for code in present if type(cells[code]) is str]
        if len(written) < len(present):
            for code in present:
                cell = cells[code]
                if isinstance(cell, date) and kind == "date":
                    values[code] = days(cell)
                elif type(cell) in (int, float) and kind == "numeric":
                    values[code] = cell
        if kind == "date":
            values[written] = self._dates(raw, written)
        else:
            values[written], unit = self._numbers(raw, written)
        words = np.zeros(len(cells), dtype=bool)
        words[present] = np.isnan(values[present])
        for code in np.flatnonzero(words).tolist() if truth and kind == "numeric" else ():
            if raw.texts[code].lower() in ("true", "false"):
                values[code], words[code] = raw.texts[code].lower() == "true", False
        return Measures(kind, self._without_markers(values), words, unit)

    def _numbers(self, raw: RawColumn, codes: list[int]) -> numbers.Parsed:
        texts = [raw.texts[code] for code in codes]
        if self.reading.decimal:
            return numbers.parse(texts, self.reading.decimal)
        joined = "".join(texts)
        points_are_plain = self.table.decimal == "." or (self.table.decimal is None and self.table.delimiter != ";")
        if (points_are_plain or "." not in joined) and all(map(numbers.PLAIN.fullmatch, texts)):
            return numbers.Parsed(list(map(float, texts)))
        if self.table.decimal and (usual := numbers.parse(texts, self.table.decimal)).found == len(texts):
            return usual
        point, comma = numbers.parse(texts, "."), numbers.parse(texts, ",")
        if point.found != comma.found:
            return point if point.found > comma.found else comma
        differ = (index for index, number in enumerate(point.numbers) if number == number != comma.numbers[index])
        if (index := next(differ, None)) is None:
            return point
        mark = self.table.decimal or _customary_mark(self.table.delimiter, texts[index], texts)
        if mark is None:
            raise TableError(
                f"{self._cell(raw, _row_of(raw, codes[index]))} could be {text_of(point.numbers[index])} or "
                f"{text_of(comma.numbers[index])}; "
                f"name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}"
            )
        return point if mark == "." else comma

    def _dates(self, raw: RawColumn, codes: list[int]) -> Floats:
        def read(order: str, among: Sequence[int]) -> Floats:
            return np.array([date_in(raw.texts[code], order) for code in among], dtype=float)

        day_first = read(self.reading.date_order or "dmy", codes)
        if self.reading.date_order or all(raw.texts[code][:4].isdecimal() for code in codes):
            return day_first
        month_first = read("mdy", codes)
        only_day, only_month = np.isnan(month_first) > np.isnan(day_first), np.isnan(day_first) > np.isnan(month_first)
        if only_day.any() != only_month.any():
            return day_first if only_day.any() else month_first
        doubtful = only_month if only_month.any() else ~np.isnan(day_first) & (day_first != month_first)
        # Nobody who writes dates with points puts the month first.
        if not doubtful.any() or (not only_month.any() and "." in raw.texts[codes[doubtful.argmax()]][:3]):
            return day_first
        problem = "has the month first, and others the day" if only_month.any() else "could have the day or month first"
        raise TableError(
            f"{self._cell(raw, _row_of(raw, codes[doubtful.argmax()]))} {problem}; "
            f"use {option('date_order', 'dmy')} or {option('date_order', 'mdy')}, or write dates as 2024-12-31"
        )

    def _is_categories(self, raw: RawColumn, measures: Measures) -> bool:
        name = brief(tidy(raw.name))
        found = ~np.isnan(measures.values)
        whole = np.array_equal(np.rint(measures.values), measures.values, equal_nan=True)
        if not measures.words.any():
            code = next(filter(numbers.LEADING_ZERO.fullmatch, raw.texts), None)
            if code is None or not whole:
                return False
            note(
                f"read {name} as categories, since it has codes such as {code}; "
                f"{option('numeric', ...)} reads it as numbers"
            )
            return True
        times = np.bincount(raw.values[raw.values != MISSING], minlength=len(found))
        kinds, word_kinds = int(found.sum()), int(measures.words.sum())
        rows, word_rows = int(times[found].sum()), int(times[measures.words].sum())
        if kinds <= word_kinds and rows <= word_rows:
            return True
        # Levels such as 2, 4 and "more"; or references, some of which have no letter in them.
        levels = kinds <= numbers.FEW_NUMBERS and word_rows >= 3 * word_kinds and whole
        if word_rows < PLANNED_SHARE * (rows + word_rows) or not (levels or word_kinds > MANY_WORDS):
            raise self._stray(raw, measures, f", or keep it as typed with {option('categorical', tidy(raw.name))}")
        word = brief(raw.texts[measures.words.argmax()])
        warn(
            f"read {name} as categories, since it mixes numbers with words such as {word}; "
            f"{option('numeric', ...)} reads numbers"
        )
        return True

    def _stray(self, raw: RawColumn, measures: Measures, other_mend: str) -> TableError:
        row = _first_row(raw, measures.words)
        what = "a date" if measures.kind == "date" else "a number"
        lenient = f" ({option('numeric', tidy(raw.name))} does so for every word)" if measures.kind != "date" else ""
        return TableError(
            f"{self._cell(raw, row)} is not {what}; mend it, read it as missing with "
            f"{option('missing', raw.text_at(row))}{lenient}{other_mend}"
        )

    def _column(self, raw: RawColumn, measures: Measures) -> Column:
        if measures.unit:
            note(f"read {brief(tidy(raw.name))} as numbers, in {measures.unit}")
        return Column(tidy(raw.name), measures.kind, np.append(measures.values, np.nan)[raw.values])


def _customary_mark(delimiter: str | None, doubtful: str, texts: Sequence[str]) -> str | None:
    """The decimal mark of a column that holds only the likes of 1,234 or 1.234, where custom settles it."""
    # Three decimals in every number are one thing; among plain whole numbers they are likelier to be thousands.
    some_whole = any(text.lstrip("-").isdecimal() for text in texts)
    if delimiter == ";":
        return "," if "," in doubtful and not some_whole else None
    return "." if delimiter in (None, ",") or "." in doubtful or some_whole else None


def _row_of(raw: RawColumn, code: int) -> int:
    return int(np.argmax(raw.values == code))


def _first_row(raw: RawColumn, flagged: NDArray[np.bool_]) -> int:
    return int(np.append(flagged, False)[raw.values].argmax())
