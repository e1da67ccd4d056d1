"""A table as its source holds it, before any column has been given a type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.options.spelling import option
from treeviz.tables.dates import DAY, EPOCH
from treeviz.tables.floats import as_typed, is_narrow
from treeviz.tables.numbers import decimal_mark
from treeviz.tables.table import MISSING, Kind
from treeviz.tables.text import tidy

PROOF_CELLS = 50
IN_MEMORY = "the table"

Cell = str | bool | int | float | date


@dataclass(frozen=True)
class RawColumn:
    """Either an array of numbers, or each row's position among the column's distinct cells."""

    name: str
    # With `cells`, int32 positions in it and MISSING for an empty cell. Without, numbers and NaN.
    values: NDArray[Any]
    # In order of first appearance, or in the declared order.
    cells: Sequence[Cell] | None = None
    # What the source says the column is. Dates without `cells` are days since 1970.
    declared: Kind | None = None
    # Whether the source says that the order of `cells` means something.
    ordered: bool = False
    # Why the column cannot be read, which matters only if it is used.
    fault: str | None = None
    # Whether the reader may have dropped spaces before the cells.
    padded: bool = False

    def check(self) -> None:
        if self.fault:
            raise TableError(self.fault)

    @cached_property
    def texts(self) -> list[str]:
        """The tidy text of each of `cells`."""
        return [tidy(cell) if type(cell) is str else text_of(cell) for cell in self.cells or ()]

    def text_at(self, row: int) -> str:
        value = self.values[row].item()
        if self.cells is not None:
            return "" if value == MISSING else tidy(text_of(self.cells[value]))
        return "" if value != value else text_of(value)

    def empty(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(self.values) if self.cells is None else self.values == MISSING)

    def take(self, rows: NDArray[Any] | slice) -> "RawColumn":
        """Only these rows, as if the others had never been there."""
        values = self.values[rows]
        if self.cells is None or self.declared == "categorical":
            return replace(self, values=values)
        used, codes = factorize(values, values == MISSING)
        return replace(self, values=codes, cells=[self.cells[code] for code in used.tolist()])

    def as_cells(self) -> "RawColumn":
        """The same column, with numbers too listed as distinct cells."""
        self.check()
        if self.cells is not None:
            return self
        used, codes = factorize(self.values, self.empty())
        if self.declared == "date":
            return RawColumn(self.name, codes, [EPOCH + day * DAY for day in used.tolist()])
        cells = as_typed(used) if is_narrow(used) else used
        return RawColumn(self.name, codes, cells.tolist())


@dataclass(frozen=True)
class RawTable:
    columns: tuple[RawColumn, ...]
    rows: int
    source: str = IN_MEMORY
    # False where the columns have no names of their own, and are called x0, x1 and so on.
    named: bool = True
    # Each row's number in its file, for messages.
    lines: NDArray[Any] | None = None
    delimiter: str | None = None
    # The decimal mark that a text file's first rows prove.
    sampled_decimal: str | None = None
    # Whether its percentages are a workbook's, which stores the 45% that it shows as 0.45.
    stores_fractions: bool = False

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that the table's own cells prove."""
        if self.delimiter:
            return self.sampled_decimal
        cells = (cell for column in self.columns for cell in (column.cells or ())[:PROOF_CELLS])
        return decimal_mark(cell.strip() for cell in cells if isinstance(cell, str))

    @property
    def is_file(self) -> bool:
        return self.source != IN_MEMORY or self.delimiter is not None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def line(self, row: int) -> int:
        return row + 1 if self.lines is None else int(self.lines[row])

    def where(self, column: RawColumn, row: int) -> str:
        return f"row {self.line(row)}, column {brief(tidy(column.name))} of {self.source}"

    def cell(self, column: RawColumn, row: int) -> str:
        return f"{brief(column.text_at(row))} in {self.where(column, row)}"

    def take(self, keep: NDArray[np.bool_]) -> "RawTable":
        rows = np.flatnonzero(keep)
        return self if len(rows) == self.rows else self.at(rows)

    def at(self, rows: NDArray[np.intp]) -> "RawTable":
        """These rows, which may repeat."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(
            self, columns=columns, rows=len(rows), lines=rows + 1 if self.lines is None else self.lines[rows]
        )


def auto_name(position: int) -> str:
    return f"x{position}"


def brief(text: str) -> str:
    """Quoted for a message, and cut short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def text_of(cell: object) -> str:
    """A cell as a person would type it: 3 for 3.0, and a date without its midnight."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)


def factorize(values: NDArray[Any], absent: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct values in order of first appearance, and each row's position among them."""
    present = values[~absent] if absent.any() else values
    codes = np.full(len(values), MISSING, dtype=np.int32)
    if not len(present):
        return present, codes
    if _small_whole(present):
        low = int(present.min())
        inverse = present.astype(np.intp) - low
        distinct = np.arange(low, low + inverse.max() + 1).astype(values.dtype)
    else:
        distinct, inverse = np.unique(present, return_inverse=True)
    first = np.full(len(distinct), len(present))
    np.minimum.at(first, inverse, np.arange(len(present)))
    order = np.argsort(first)
    codes[~absent] = np.argsort(order)[inverse]
    return distinct[order[: np.count_nonzero(first < len(present))]], codes


def _small_whole(values: NDArray[Any]) -> bool:
    """Whether the values can index a table, which is quicker than sorting them."""
    if values.dtype.kind not in "biuf" or not -len(values) <= float(values.min()) <= float(values.max()) <= len(values):
        return False
    return values.dtype.kind != "f" or bool((np.rint(values) == values).all())


def from_cells(name: str, cells: Sequence[Any], empty: object = None) -> RawColumn:
    """A column from one Python value a row. `empty` is how the source writes an empty cell."""
    try:
        positions = dict.fromkeys(cells, MISSING)
    except TypeError:
        odd = next(cell for cell in cells if not np.isscalar(cell) and cell is not None)
        return nested(name, len(cells), type(odd).__name__)
    positions.pop(empty, None)
    distinct = list(positions)
    positions.update(zip(distinct, range(len(distinct)), strict=True))
    positions[empty] = MISSING
    return from_codes(name, np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), distinct)


def nested(name: str, rows: int, what: object) -> RawColumn:
    """A column of lists or records."""
    mend = f"each cell must be one value, so leave it out with {option('ignore', name)}"
    return RawColumn(name, np.full(rows, np.nan), fault=f"column {name!r} holds a {what}; {mend}")


def from_codes(name: str, codes: NDArray[Any], distinct: list[Any], declared: Kind | None = None) -> RawColumn:
    """A column from each row's position among distinct values, which may be of any library's types."""
    codes = codes.astype(np.int32, copy=False)
    if set(map(type, distinct)) <= {str}:
        return RawColumn(name, codes, distinct, declared)
    cells = [_cell(value) for value in distinct]
    present = np.array([cell is not None for cell in cells], dtype=bool)
    column = RawColumn(name, codes, [cell for cell in cells if cell is not None], declared)
    return (
        column if present.all() else replace(column, values=recode(codes, np.where(present, present.cumsum() - 1, -1)))
    )


def recode(codes: NDArray[Any], new: Any) -> NDArray[np.int32]:
    """Each row's new position; a MISSING one, being -1, finds the entry added at the end."""
    return np.append(np.asarray(new, dtype=np.int32), np.int32(MISSING)).take(codes)


def _cell(value: Any) -> Cell | None:
    if isinstance(value, np.generic):
        value = (value.astype("datetime64[us]") if isinstance(value, np.datetime64) else value).item()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if isinstance(value, bool | float | date) or (isinstance(value, int) and abs(value) < 1e300):
        return value
    if isinstance(value, Decimal):
        return int(value) if abs(value) < 1e300 and value == int(value) else float(value)
    if isinstance(value, timedelta):
        return value / DAY
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, time) else str(value)
