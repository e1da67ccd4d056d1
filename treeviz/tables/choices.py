"""A raw table with the user's options tied to its columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import OptionError, TableError
from treeviz.notes import note
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import as_categories, in_order
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frequencies import cases
from treeviz.tables.identifiers import FEWEST_ROWS, counts_rows, names_rows, numbers_rows
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, auto_name, brief
from treeviz.tables.table import Column
from treeviz.tables.text import tidy


class ChosenColumns:
    """Columns are given by their position in `table`."""

    def __init__(self, table: RawTable, reading: Reading) -> None:
        if not table.rows:
            raise TableError(f"{table.source} has no rows of data")
        self.table, self.reading, self._whole = table, reading, table
        self.names = Names(table.names, table.source)
        self.categorical, self.numeric = (
            {self.position(name, f" (in {option(keyword)})") for name in getattr(reading, keyword)}
            for keyword in ("categorical", "numeric")
        )
        self.ignored = {
            position
            for name in reading.ignore
            for position in self.names.twins(name) or [self.position(name, f" (in {option('ignore')})")]
        }
        self.orders = {self.position(name, f" (in {option('ordered')})"): own for name, own in reading.ordered.items()}
        self.categorical.update(self.orders)
        for position in self.categorical & self.numeric:
            other = option("ordered" if position in self.orders else "categorical")
            raise OptionError(f"{table.names[position]!r} is in both {other} and {option('numeric')}; choose one")
        self.frequency = None
        if reading.frequency is not None:
            self.frequency = self.position(reading.frequency, f" (in {option('frequency')})")
            self.ignored.add(self.frequency)
        self.kept = [position for position in range(len(table.columns)) if position not in self.ignored]
        _check_names(table, self.kept)
        for position in self.kept:
            table.columns[position].check()

    @property
    def typer(self) -> ColumnTyper:
        return ColumnTyper(self.table, self.reading)

    def position(self, name: str | int, purpose: str) -> int:
        """Columns without names may be given by their position, from 0."""
        name = str(name)
        if not self.table.named and name.lstrip("-").isdecimal() and -len(self.names.names) <= int(name):
            name = auto_name(int(name) % len(self.names.names) if int(name) < 0 else int(name))
        return self.names.require(name, purpose)

    def cases(self) -> NDArray[np.intp] | None:
        """The row of each case, if a column gives frequencies."""
        return None if self.frequency is None else cases(self.typer, self.frequency)

    def append(self, extra: RawColumn) -> int:
        """Add a column that was given apart."""
        table = self.table
        if len(extra.values) != table.rows:
            raise TableError(
                f"{extra.name} has {len(extra.values):,} values, and {table.source} has {table.rows:,} rows"
            )
        self.table = replace(table, columns=(*table.columns, extra))
        return len(table.columns)

    def typed(self, position: int) -> Column:
        raw, typer = self.table.columns[position], self.typer
        if position in self.categorical:
            if position in self.orders:
                raw = in_order(raw, self.orders[position], self.reading, self.table.decimal or ".")
            column = as_categories(raw, self.reading, report=True)
        elif position in self.numeric:
            column = typer.finite(raw, typer.measured(raw, "numeric", lenient=True))
        else:
            column = typer.infer(raw)
        return column if column.name else replace(column, name=auto_name(position))

    def features(self, positions: Sequence[int]) -> Iterator[tuple[Column, bool]]:
        """Each column, and whether it only identifies rows."""
        is_alone = len(positions) == 1
        return (self.feature(position, position == 0 and not is_alone, is_alone) for position in positions)

    def feature(self, position: int, is_first: bool, is_alone: bool) -> tuple[Column, bool]:
        """`is_first` is for the first of several features, and `is_alone` for the only one."""
        raw = self.table.columns[position]
        if position in self.categorical or position in self.numeric:
            return self.typed(position), False
        if self._is_plainly_key(raw):
            # A million keys are not worth cleaning up one by one.
            cells: tuple[str, ...] = tuple(raw.cells or ())  # type: ignore[arg-type]
            return Column(tidy(raw.name) or auto_name(position), "categorical", raw.values, cells), True
        column = self.typed(position)
        return column, self._identifies_rows(column, is_first, is_alone)

    def _is_plainly_key(self, raw: RawColumn) -> bool:
        is_varied = 100 * FEWEST_ROWS <= self.table.rows < 1.1 * len(raw.cells or ())
        return is_varied and raw.declared is None and self.typer.is_text(raw)

    def _identifies_rows(self, column: Column, is_first: bool, is_alone: bool) -> bool:
        if column.kind == "categorical":
            return names_rows(column, is_alone)
        whole = self._whole
        if is_first and whole.rows > self.table.rows and column.notation.whole:
            # Rows that were left out for want of a target leave gaps in the count.
            column = replace(column, values=ColumnTyper(whole, self.reading).numbers_among(whole.columns[0]))
        if numbers_rows(column, is_first, whole.is_file and not whole.named):
            return True
        if is_first and whole.rows >= FEWEST_ROWS and counts_rows(column.values):
            mend = f"if it only numbers the rows, add {option('ignore', column.name)}"
            note(f"kept {brief(column.name)}, which counts up; {mend}")
        return False


def _check_names(table: RawTable, kept: Sequence[int]) -> None:
    names = [tidy(table.columns[position].name) or auto_name(position) for position in kept]
    for name, times in Counter(names).most_common(1):
        if times > 1:
            first, second, *_ = (position + 1 for position, own in zip(kept, names, strict=True) if own == name)
            raise TableError(
                f"columns {first} and {second} in the header row of {table.source} are both called {brief(name)}; "
                f"rename one, or name all the columns with {option('names', ...)}"
            )
