"""Giving a column its type: numbers, dates or categories."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.segments import Floats
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables import numbers
from treeviz.tables.categories import as_categories, report_placeholders
from treeviz.tables.cells import CellReader
from treeviz.tables.dates import days, is_date, moment_of
from treeviz.tables.floats import as_typed
from treeviz.tables.raw import RawColumn, RawTable, brief, text_of
from treeviz.tables.table import MISSING, Column, Kind
from treeviz.tables.text import MISSING_MARKERS, PLACEHOLDERS, missing_markers, name_key, tidy
from treeviz.tables.units import NO_THRESHOLDS, check_units, in_trees_scale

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
    notation: Notation


@dataclass(frozen=True)
class ColumnTyper:
    """Types the columns of one table."""

    table: RawTable
    reading: Reading
    # How a tree's own table had the column that is being read; None while a tree is still to be learned.
    learned: Notation | None = None

    def following(self, notation: Notation) -> "ColumnTyper":
        """Reads a column as a tree's own table was read, wherever the user's options leave the matter open."""
        given = self.reading
        missing = notation.missing if given.missing is None else given.missing
        tidies = not notation.exact if given.tidy is None else given.tidy
        return ColumnTyper(self.table, replace(given, missing=missing, tidy=tidies), notation)

    def infer(self, raw: RawColumn) -> Column:
        """The column as its cells show it to be. Raises where they could be numbers or categories."""
        if raw.cells is None:
            return self.finite(raw, self.measured(raw, raw.declared or "numeric"))
        if raw.declared == "categorical" or not (kind := self._likely_kind(raw)):
            return as_categories(raw, self.reading, report=True)
        measures = self._measures(raw, kind)
        if self._is_categories(raw, measures):
            return as_categories(raw, self.reading, report=True)
        return self.finite(raw, self._column(raw, measures))

    def is_text(self, raw: RawColumn) -> bool:
        """Whether a column is plainly neither numbers nor dates. Quick, however many cells it has."""
        return raw.cells is not None and self._likely_kind(raw) is None

    def measured(
        self,
        raw: RawColumn,
        kind: Kind,
        *,
        lenient: bool = False,
        notation: Notation | None = None,
        thresholds: Floats = NO_THRESHOLDS,
    ) -> Column:
        """The column as numbers or dates. A word in it is an error or, if `lenient`, a missing value.

        With a tree's `notation` the values are in that tree's unit and scale, and another unit is an error.
        The tree's `thresholds` show where percentages and fractions may have been mixed up.
        """
        if notation is None:
            return self._measured(raw, kind, lenient)
        column = self.following(notation)._measured(raw, kind, lenient or notation.lenient)
        if kind == "date" or name_key(raw.name) in map(name_key, self.reading.numeric):
            return column
        return in_trees_scale(column, notation, raw, self.table, thresholds)

    def _measured(self, raw: RawColumn, kind: Kind, lenient: bool) -> Column:
        raw.check()
        if raw.cells is None:
            if kind != (raw.declared or "numeric") and not (empty := raw.empty()).all():
                row = int(empty.argmin())
                what = "a number, where a date is needed" if kind == "date" else "a date, where a number is needed"
                raise TableError(f"{self.table.where(raw, row)} is {what}")
            if self.learned and self.learned.moment == "time" and (late := np.abs(raw.values) >= 1).any():
                raise TableError(
                    f"{self.table.where(raw, int(late.argmax()))} is a date, and the tree has times of day"
                )
            notation = CellReader(raw, self.table, self.reading).notation() if kind == "numeric" else PLAIN
            return self._noted(raw, kind, self._without_markers(raw.values), notation)
        measures = self._measures(raw, kind, truth=True)
        if measures.words.any():
            row = _first_row(raw, measures.words)
            if self.learned and kind == "numeric":
                check_units(raw, measures.words, self.learned, self.table, lenient)
            if not lenient:
                raise self._stray(raw, measures, "")
            count = np.count_nonzero(np.append(measures.words, False)[raw.values])
            warn(f"read {count:,} of the cells as missing, starting with {self.table.cell(raw, row)}")
            measures = replace(measures, notation=structs.replace(measures.notation, lenient=True))
        return self._column(raw, measures)

    def numbers_among(self, raw: RawColumn) -> Floats:
        """Each row's number, or NaN for any other cell, with no complaint."""
        return raw.values if raw.cells is None else np.append(self._measures(raw, "numeric").values, np.nan)[raw.values]

    def finite(self, raw: RawColumn, column: Column) -> Column:
        """The column as 64-bit floats, which a tree can be learned from."""
        values = as_typed(column.values)
        if column.values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
            row = int(infinite.argmax())
            raise TableError(
                f"{self.table.where(raw, row)} is infinite; mend it, or read it as missing with "
                f"{option('missing', raw.text_at(row))}"
            )
        notation = _with_range(column.notation, values) if column.kind == "numeric" else column.notation
        return replace(column, values=values, notation=notation)

    def _markers(self) -> frozenset[str]:
        chosen, usual = self.reading.missing, MISSING_MARKERS | PLACEHOLDERS
        # A later table may come from another program, and a usual marker is never a number.
        return frozenset(("", *map(tidy, chosen or ()), *(usual if chosen is None or self.learned else ())))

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
        if moment_of(texts):
            return "date"
        if all(map(numbers.GRADE.fullmatch, texts)) and len(texts) <= 2 * numbers.FEW_NUMBERS:
            return None
        dated = sum(map(is_date, texts))
        counted = max(numbers.parse(texts, mark).found for mark in (".", ","))
        if len(cells) > TRIED_CELLS and max(dated, counted) < PLANNED_SHARE * len(texts):
            return None
        if not dated + counted:
            return None
        return "date" if dated > counted else "numeric"

    def _measures(self, raw: RawColumn, kind: Kind, truth: bool = False) -> Measures:
        """With `truth`, true and false count as 1 and 0."""
        cells = raw.cells or ()
        markers = self._markers()
        values = np.full(len(cells), np.nan)
        present = [code for code, text in enumerate(raw.texts) if text not in markers]
        written = [code for code in present if type(cells[code]) is str]
        if len(written) < len(present):
            for code in present:
                cell = cells[code]
                if isinstance(cell, date) and kind == "date" and not (self.learned and self.learned.moment == "time"):
                    values[code] = days(cell)
                elif type(cell) in (int, float) and kind == "numeric":
                    values[code] = cell
        reader = CellReader(raw, self.table, self.reading, self.learned)
        values[written], notation = reader.dates(written) if kind == "date" else reader.amounts(written)
        words = np.zeros(len(cells), dtype=bool)
        words[present] = np.isnan(values[present])
        if truth and kind == "numeric":
            for code in np.flatnonzero(words).tolist():
                if raw.texts[code].lower() in ("true", "false"):
                    values[code] = raw.texts[code].lower() == "true"
                    words[code] = False
        return Measures(kind, self._without_markers(values), words, notation)

    def _is_categories(self, raw: RawColumn, measures: Measures) -> bool:
        name = brief(tidy(raw.name))
        found = ~np.isnan(measures.values)
        whole = np.array_equal(np.rint(measures.values), measures.values, equal_nan=True)
        if not measures.words.any():
            # In memory, text was given as text, and exact reading must not make one value of two.
            is_exact = self.reading.tidy is False and not self.table.is_file and measures.kind == "numeric"
            if is_exact and (twins := _same_number(raw, measures.values)):
                warn(f"read {name} as categories, since it has both {brief(twins[0])} and {brief(twins[1])} as text")
                return True
            code = _padded_code(list(compress(raw.texts, found))) or _long_key(raw, measures.values)
            if code is None or not whole:
                return False
            note(
                f"read {name} as categories, since it has codes such as {code}; "
                f"{option('numeric', ...)} reads it as numbers"
            )
            return True
        times = np.bincount(raw.values[raw.values != MISSING], minlength=len(found))
        kinds = int(found.sum())
        word_kinds = int(measures.words.sum())
        rows = int(times[found].sum())
        word_rows = int(times[measures.words].sum())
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
        what = {"time": "a time of day", "month": "a month"}.get(measures.notation.moment or "", what)
        lenient = f" ({option('numeric', tidy(raw.name))} does so for every word)" if measures.kind != "date" else ""
        return TableError(
            f"{self.table.cell(raw, row)} is not {what}; mend it, read it as missing with "
            f"{option('missing', raw.text_at(row))}{lenient}{other_mend}"
        )

    def _column(self, raw: RawColumn, measures: Measures) -> Column:
        if not self.learned and (unit := measures.notation.symbol):
            note(f"read {brief(tidy(raw.name))} as numbers, in {unit}")
        if self.reading.missing is None:
            report_placeholders(raw.name, missing_markers(raw.texts, None))
        return self._noted(raw, measures.kind, np.append(measures.values, np.nan)[raw.values], measures.notation)

    def _noted(self, raw: RawColumn, kind: Kind, values: NDArray[Any], notation: Notation) -> Column:
        notation = structs.replace(notation, missing=self.reading.missing, exact=self.reading.tidy is False)
        return Column(tidy(raw.name), kind, values, notation=structs.replace(notation, padded=raw.padded))


def _with_range(notation: Notation, values: Floats) -> Notation:
    """With whether the values are whole, and lie within 1. The first few usually rule out both."""
    whole = small = True
    for part in (values[:TRIED_CELLS], values):
        whole = whole and not (np.floor(part) < part).any()
        small = small and not (np.abs(part) > 1).any()
    if whole and np.isnan(values).all():
        return notation
    tally = whole and not (values < 0).any()
    return structs.replace(notation, whole=whole, flag=tally and small, tally=tally, fraction=small and not whole)


def _padded_code(texts: list[str]) -> str | None:
    """A number that starts with a zero, if a quarter of these do, or if all have one length of three or more."""
    padded = list(filter(numbers.LEADING_ZERO.fullmatch, texts))
    if not padded:
        return None
    is_fixed_width = len(padded[0]) >= 3 and all(len(text) == len(padded[0]) for text in texts)
    return padded[0] if is_fixed_width or 4 * len(padded) >= len(texts) else None


def _long_key(raw: RawColumn, values: Floats) -> str | None:
    """A whole number with so many digits that, as a float, it would be the same as another of the column."""
    seen: dict[float, str] = {}
    for code in np.flatnonzero(np.abs(values) >= 2**53).tolist():
        if (text := raw.texts[code]).isdecimal() and seen.setdefault(values[code], text) != text:
            return text
    return None


def _same_number(raw: RawColumn, values: Floats) -> tuple[str, str] | None:
    """Two texts that stand for one number, as 1.1 and 1.10 do."""
    seen: dict[float, str] = {}
    for cell, text, value in zip(raw.cells or (), raw.texts, values.tolist(), strict=True):
        if type(cell) is str and value == value and seen.setdefault(value, text) != text:
            return seen[value], text
    return None


def _first_row(raw: RawColumn, flagged: NDArray[np.bool_]) -> int:
    return int(np.append(flagged, False)[raw.values].argmax())
