"""A column's texts as numbers or dates, where the decimal mark or the order of day and month must be found out.

The user's option decides first, then what the cells prove, then how a tree's own table was written, then custom.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import structs

from treeviz.errors import TableError
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.segments import Floats
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables import numbers
from treeviz.tables.dates import date_in, moment_of, month_in, time_in
from treeviz.tables.raw import RawColumn, RawTable, text_of

TRIED_MOMENTS = 200


@dataclass(frozen=True)
class CellReader:
    """Its methods take positions among the column's distinct cells, and give NaN for one that is a word."""

    raw: RawColumn
    table: RawTable
    reading: Reading
    learned: Notation | None = None

    def notation(self) -> Notation:
        """That of numbers which show no mark of their own."""
        return Notation(decimal=self.reading.decimal or ("," if self.table.sampled_decimal == "," else None))

    def amounts(self, codes: list[int]) -> tuple[list[float], Notation]:
        texts = [self.raw.texts[code] for code in codes]
        parsed = self._parsed(codes, texts)
        joined = "".join(texts)
        prefix, unit = numbers.affixes(texts, parsed.unit) if parsed.unit else ("", "")
        notation = structs.replace(self.notation(), prefix=prefix, unit=unit)
        if parsed.mark in joined and not self.reading.decimal:
            notation = structs.replace(notation, decimal="," if parsed.mark == "," else None)
        other = "," if parsed.mark == "." else "."
        if other in joined and any(other in text and x == x for text, x in zip(texts, parsed.numbers, strict=True)):
            notation = structs.replace(notation, thousands=other)
        return parsed.numbers, notation

    def _parsed(self, codes: list[int], texts: list[str]) -> numbers.Parsed:
        table = self.table
        learned = self.learned or PLAIN
        wanted = self.learned.symbol if self.learned else None
        if self.reading.decimal:
            return numbers.parse(texts, self.reading.decimal, wanted)
        points_are_plain = table.decimal == "." or not (table.decimal or table.delimiter == ";" or learned.thousands)
        if (points_are_plain or "." not in "".join(texts)) and all(map(numbers.PLAIN.fullmatch, texts)):
            return numbers.Parsed(list(map(float, texts)))
        if table.decimal:
            usual = numbers.parse(texts, "," if table.decimal == "," else ".", wanted)
            if usual.found == len(texts):
                return usual
        point = numbers.parse(texts, ".", wanted)
        comma = numbers.parse(texts, ",", wanted)
        if point.found != comma.found:
            return point if point.found > comma.found else comma
        differ = (index for index, number in enumerate(point.numbers) if number == number != comma.numbers[index])
        if (index := next(differ, None)) is None:
            return point
        mark = table.decimal or self._likely_mark(texts[index], texts)
        if mark is None:
            raise TableError(
                f"{self._cell(codes[index])} could be {text_of(point.numbers[index])} or "
                f"{text_of(comma.numbers[index])}; "
                f"name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}"
            )
        return point if mark == "." else comma

    def _likely_mark(self, doubtful: str, texts: list[str]) -> str | None:
        """That of the tree's own table, or else the customary one. None if this file's delimiter says otherwise."""
        learned = self._learned_mark(doubtful)
        customary = _customary_mark(self.table.delimiter, doubtful, texts)
        has_custom = self.table.delimiter in (",", ";") and len(self.table.columns) > 1
        if learned and customary and has_custom and learned != customary:
            return None
        return learned or customary

    def _learned_mark(self, doubtful: str) -> str | None:
        """The decimal mark, if the tree's own table shows what the one mark in this text is for."""
        learned = self.learned or PLAIN
        if learned.thousands and learned.thousands in doubtful:
            return "," if learned.thousands == "." else "."
        return learned.decimal if learned.decimal and learned.decimal in doubtful else None

    def dates(self, codes: list[int]) -> tuple[Floats, Notation]:
        texts = [self.raw.texts[code] for code in codes]
        moment = moment_of(texts[:TRIED_MOMENTS])
        if self.learned and "time" in (moment, self.learned.moment):
            moment = self.learned.moment
        if moment:
            read = time_in if moment == "time" else month_in
            return np.array(list(map(read, texts)), dtype=float), Notation(moment=moment)
        order = self.reading.date_order
        values = np.array([date_in(text, order or "dmy") for text in texts], dtype=float)
        if not order and not all(text[:4].isdecimal() for text in texts):
            month_first = np.array([date_in(text, "mdy") for text in texts], dtype=float)
            order = self._order(codes, values, month_first)
            values = month_first if order == "mdy" else values
        return values, Notation(date_order=order)

    def _order(self, codes: list[int], day_first: Floats, month_first: Floats) -> Literal["dmy", "mdy"] | None:
        """None where it makes no difference."""
        only_day = np.isnan(month_first) > np.isnan(day_first)
        only_month = np.isnan(day_first) > np.isnan(month_first)
        if only_day.any() != only_month.any():
            return "dmy" if only_day.any() else "mdy"
        doubtful = only_month if only_month.any() else ~np.isnan(day_first) & (day_first != month_first)
        if not doubtful.any():
            return None
        code = codes[doubtful.argmax()]
        if not only_month.any() and self.learned and self.learned.date_order:
            return self.learned.date_order
        # Nobody who writes dates with points puts the month first.
        if not only_month.any() and "." in self.raw.texts[code][:3]:
            return "dmy"
        problem = "has the month first, and others the day" if only_month.any() else "could have the day or month first"
        raise TableError(
            f"{self._cell(code)} {problem}; "
            f"use {option('date_order', 'dmy')} or {option('date_order', 'mdy')}, or write dates as 2024-12-31"
        )

    def _cell(self, code: int) -> str:
        return self.table.cell(self.raw, int(np.argmax(self.raw.values == code)))


def _customary_mark(delimiter: str | None, doubtful: str, texts: Sequence[str]) -> str | None:
    """The decimal mark of a column that holds only the likes of 1,234 or 1.234, where custom settles it."""
    # Three decimals in every number are one thing; among plain whole numbers they are likelier to be thousands.
    some_whole = any(text.lstrip("-").isdecimal() for text in texts)
    if delimiter == ";":
        return "," if "," in doubtful and not some_whole else None
    return "." if delimiter in (None, ",") or "." in doubtful or some_whole else None
