"""A table as typed columns, and as features with a target."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import OptionError, TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import as_categories, in_order
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frames import from_values
from treeviz.tables.limits import MAX_CATEGORIES, MAX_LABEL
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, auto_name, brief
from treeviz.tables.sources import open_table
from treeviz.tables.table import MISSING, Column, Examples, Table
from treeviz.tables.targets import as_target, without_target
from treeviz.tables.text import tidy

DEFAULT = Reading()
# In a smaller table, values may all differ by chance.
FEWEST_ID_ROWS = 10

_ID_NAME = re.compile(
    r"(?i:id|no\.?|nr\.?|#|index|row|row ?(?:number|names?)|unnamed: 0|.*[ _.-]id)"
    r"|.*[a-z](?:Id|ID)|.*(?:编号|序号|学号)"
)


class _Columns:
    """A raw table with the user's options tied to its columns."""

    def __init__(self, table: RawTable, reading: Reading) -> None:
        if not table.rows:
            raise TableError(f"{table.source} has no rows of data")
        self.table, self.reading = table, reading
        self.names = Names(table.names, table.source)
        self.categorical, self.numeric, self.ignored = (
            {self.position(name, f" (in {option(keyword)})") for name in getattr(reading, keyword)}
            for keyword in ("categorical", "numeric", "ignore")
        )
        self.orders = {self.position(name, f" (in {option('ordered')})"): own for name, own in reading.ordered.items()}
        self.categorical.update(self.orders)
        for position in self.categorical & self.numeric:
            other = option("ordered" if position in self.orders else "categorical")
            raise OptionError(f"{table.names[position]!r} is in both {other} and {option('numeric')}; choose one")
        self.kept = [position for position in range(len(table.columns)) if position not in self.ignored]
        _check_names(table, self.kept)

    def position(self, name: str | int, purpose: str) -> int:
        """Columns without names may be given by their position, from 0."""
        name = str(name)
        if not self.table.named and name.lstrip("-").isdecimal() and -len(self.names.names) <= int(name):
            name = auto_name(int(name) % len(self.names.names) if int(name) < 0 else int(name))
        return self.names.require(name, purpose)

    def typed(self, position: int) -> Column:
        raw, typer = self.table.columns[position], ColumnTyper(self.table, self.reading)
        if position in self.categorical:
            if position in self.orders:
                raw = in_order(raw, self.orders[position], self.reading, self.table.decimal or ".")
            column = as_categories(raw, self.reading, report=True)
        elif position in self.numeric:
            column = typer.finite(raw, typer.measured(raw, "numeric", lenient=True))
        else:
            column = typer.infer(raw)
        return column if column.name else replace(column, name=auto_name(position))

    def features(self, positions: Sequence[int]) -> list[Column]:
        features = []
        for position in positions:
            raw = self.table.columns[position]
            asked_for = position in self.categorical or position in self.numeric
            # A million keys are not worth cleaning up one by one.
            is_key = raw.declared is None and FEWEST_ID_ROWS <= self.table.rows == len(raw.cells or ())
            if not asked_for and is_key and ColumnTyper(self.table, self.reading).is_text(raw):
                _leave_out(tidy(raw.name), "categorical")
            elif identifies_rows(column := self.typed(position)) and not asked_for:
                _leave_out(column.name, "categorical" if column.kind == "categorical" else "numeric")
            else:
                features.append(_within_limits(column))
        return features


def _leave_out(name: str, keyword: str) -> None:
    warn(f"left out {brief(name)}, which has a different value in every row; {option(keyword, name)} keeps it")


def read_table(table: Any, reading: Reading = DEFAULT) -> Table:
    """Every column that is not ignored, typed."""
    columns = _Columns(open_table(table, reading), reading)
    return Table(tuple(columns.typed(position) for position in columns.kept), columns.table.rows)


def read_examples(
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    weights: Any = None,
    task: str | None = None,
    reading: Reading = DEFAULT,
) -> Examples:
    """The rows to learn from. The target is `y`, which `target` may name, or else a column: by default the last.

    `weights` is a column's name or a number for each row. `task` may force "classification" or "regression".
    """
    if task not in (None, "classification", "regression"):
        raise OptionError(f"task is {task!r}; it must be 'classification' or 'regression'")
    if isinstance(y, str) and target is None:
        y, target = None, y
    expected = [name for name in (target, weights) if isinstance(name, str)]
    columns = _Columns(open_table(table, reading, expected), reading)
    taken = set()
    if isinstance(weights, str):
        taken.add(weighing := columns.position(weights, " (the weights)"))
    elif weights is not None:
        weighing = _append(columns, from_values("weights", weights))
    if y is not None:
        goal = _append(columns, from_values(_free_name(columns, target or getattr(y, "name", None) or "y"), y))
    else:
        goal = _target_position(columns, target, taken)
    positions = [position for position in columns.kept if position != goal and position not in taken]
    outcome = _target(columns, goal, task)
    features = columns.features(positions)
    if not features:
        raise TableError(
            f"{columns.table.source} has no column to learn from besides the target {brief(outcome.name)}; "
            "check the delimiter and the columns left out"
        )
    what = f"{len(outcome.categories):,} classes" if outcome.kind == "categorical" else "numbers, so regression"
    chosen = "the last column; " if y is None and target is None else ""
    note(f"target: {outcome.name} ({chosen}{what if len(outcome.categories) != 1 else '1 class'})")
    return Examples(tuple(features), outcome, None if weights is None else _weights(columns, weighing))


def _append(columns: _Columns, extra: RawColumn) -> int:
    table = columns.table
    if len(extra.values) != table.rows:
        raise TableError(f"{extra.name} has {len(extra.values):,} values, and {table.source} has {table.rows:,} rows")
    columns.table = replace(table, columns=(*table.columns, extra))
    return len(table.columns)


def _free_name(columns: _Columns, wanted: object) -> str:
    """A name for a target that was given apart, which no feature has."""
    name, taken = str(wanted), {tidy(columns.table.names[position]) for position in columns.kept}
    while tidy(name) in taken:
        name = "target" if name == "y" else f"{name}_"
    return name


def _target_position(columns: _Columns, target: str | None, taken: set[int]) -> int:
    if target is None:
        free = [position for position in columns.kept if position not in taken]
        if not free:
            raise TableError(f"{columns.table.source} has no columns left to learn from")
        return free[-1]
    position = columns.position(target, " (the target)")
    if position in columns.ignored or position in taken:
        raise OptionError(f"{target!r} is the target, so it cannot also be ignored or be the weights")
    return position


def _target(columns: _Columns, position: int, task: str | None) -> Column:
    """The typed target. Rows that have none leave `columns`, before any other column is typed."""
    raw = columns.table.columns[position]
    if task == "regression" and position not in columns.numeric:
        typer = ColumnTyper(columns.table, columns.reading)
        column = typer.finite(raw, typer.measured(raw, "numeric"))
    else:
        column = columns.typed(position)
    absent = column.absent()
    if absent.all():
        raise TableError(
            f"the target {brief(column.name)} has no values; choose another column with {option('target', ...)}"
        )
    if absent.any():
        warn(without_target(absent, column.name, columns.table))
        columns.table = columns.table.take(~absent)
        raw, column = columns.table.columns[position], replace(column, values=column.values[~absent])
    return _within_limits(as_target(raw, column, "regression" if not task and position in columns.numeric else task))


def _weights(columns: _Columns, position: int) -> NDArray[np.float64]:
    raw = columns.table.columns[position]
    values = ColumnTyper(columns.table, columns.reading).measured(raw, "numeric").values.astype(np.float64)
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        row = int(bad.argmax())
        raise TableError(
            f"{columns.table.where(raw, row)} is {raw.text_at(row) or 'empty'}; a weight must be a number, 0 or more"
        )
    if not values.any():
        raise TableError("every weight is zero, so there is nothing to learn from")
    return values


def identifies_rows(column: Column) -> bool:
    """Text that differs in every row; or whole numbers that do, under a name such as "id"."""
    if column.kind == "categorical":
        if len(column.categories) < FEWEST_ID_ROWS or column.labels is not None:
            return False
        present = int(np.count_nonzero(column.values != MISSING))
        return (
            FEWEST_ID_ROWS <= present <= len(column.categories) and int(np.bincount(column.values + 1)[1:].max()) == 1
        )
    values = column.values
    if column.kind == "date" or len(values) < FEWEST_ID_ROWS or not _ID_NAME.fullmatch(column.name[:200]):
        return False
    return not (values % 1).any() and len(np.unique(values)) == len(values)


def _within_limits(column: Column) -> Column:
    name = brief(column.name)
    if len(column.categories) > MAX_CATEGORIES:
        raise TableError(
            f"{name} has {len(column.categories):,} categories, and the limit is {MAX_CATEGORIES:,}; "
            f"leave it out with {option('ignore', ...)}"
        )
    if (longest := max(map(len, (column.name, *column.categories)))) > MAX_LABEL:
        raise TableError(
            f"{name} has a text of {longest:,} characters, and the limit is {MAX_LABEL:,}; "
            f"leave it out with {option('ignore', ...)}"
        )
    return column


def _check_names(table: RawTable, kept: Sequence[int]) -> None:
    names = [tidy(table.columns[position].name) or auto_name(position) for position in kept]
    for name, times in Counter(names).most_common(1):
        if times > 1:
            first, second, *_ = (position + 1 for position, own in zip(kept, names, strict=True) if own == name)
            raise TableError(
                f"columns {first} and {second} in the header row of {table.source} are both called {brief(name)}; "
                f"rename one, or name all the columns with {option('names', ...)}"
            )
