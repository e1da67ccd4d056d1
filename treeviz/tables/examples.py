"""A table as typed columns, and as features with a target."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import OptionError, TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.expected import Expected
from treeviz.tables.frames import from_values
from treeviz.tables.identifiers import FEWEST_ROWS, names_rows
from treeviz.tables.limits import MAX_CATEGORIES, MAX_LABEL
from treeviz.tables.raw import brief
from treeviz.tables.sources import open_table
from treeviz.tables.table import Column, Examples, Table
from treeviz.tables.targets import typed_target, without_target
from treeviz.tables.text import tidy

DEFAULT = Reading()


def read_table(table: Any, reading: Reading = DEFAULT) -> Table:
    """Every column that is not ignored, typed."""
    columns = ChosenColumns(open_table(table, reading), reading)
    return Table(tuple(columns.typed(position) for position in columns.kept), columns.table.rows)


def open_columns(
    table: Any, reading: Reading, target: str | None, task: str | None, weights: object = None
) -> ChosenColumns:
    """A table to learn from. A target that is said to hold classes is read as it is typed."""
    names = [name for name in (target, weights) if isinstance(name, str)]
    of_classes = task == "classification"
    as_text = replace(reading, categorical=(*reading.categorical, str(target))) if of_classes and target else reading
    return ChosenColumns(open_table(table, as_text, Expected(names, None, of_classes and not target)), reading)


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
    columns = open_columns(table, reading, target, task if y is None else None, weights)
    taken = set()
    if isinstance(weights, str):
        taken.add(weighing := columns.position(weights, " (the weights)"))
    elif weights is not None:
        weighing = columns.append(from_values("weights", weights))
    if y is not None:
        goal = columns.append(from_values(_free_name(columns, target or getattr(y, "name", None) or "y"), y))
    else:
        goal = target_position(columns, target, taken)
    positions = [position for position in columns.kept if position != goal and position not in taken]
    outcome = _target(columns, goal, task)
    if y is None and target is None and not task:
        check_default_target(columns, goal, outcome)
    features = _features(columns, positions)
    if not features:
        raise TableError(
            f"{columns.table.source} has no column to learn from besides the target {brief(outcome.name)}; "
            "check the delimiter and the columns left out"
        )
    what = f"{len(outcome.categories):,} classes" if outcome.kind == "categorical" else "numbers, so regression"
    chosen = "the last column; " if y is None and target is None else ""
    note(f"target: {outcome.name} ({chosen}{what if len(outcome.categories) != 1 else '1 class'})")
    row_weights = None if weights is None else _weights(columns, weighing)
    examples = Examples(tuple(features), outcome, row_weights)
    rows = columns.cases()
    return examples if rows is None else examples.at(rows)


def check_default_target(columns: ChosenColumns, position: int, target: Column) -> None:
    """Names or keys in the last column would make each row a class of its own."""
    is_meant = position in columns.categorical or target.name.lower() in ("y", "class", "label", "target")
    if len(target.values) >= FEWEST_ROWS and not is_meant and names_rows(target):
        raise TableError(
            f"the last column, {brief(target.name)}, has a different value in most rows; "
            f"name the column to predict with {option('target', ...)}"
        )


def _features(columns: ChosenColumns, positions: Sequence[int]) -> list[Column]:
    features = []
    for column, is_key in columns.features(positions):
        if is_key:
            keeper = option("categorical" if column.kind == "categorical" else "numeric", column.name)
            warn(f"left out {brief(column.name)}, which has a different value in most rows; {keeper} keeps it")
        else:
            features.append(_within_limits(column))
    return features


def _free_name(columns: ChosenColumns, wanted: object) -> str:
    """A name for a target that was given apart, which no feature has."""
    name = str(wanted)
    taken = {tidy(columns.table.names[position]) for position in columns.kept}
    while tidy(name) in taken:
        name = "target" if name == "y" else f"{name}_"
    return name


def target_position(columns: ChosenColumns, target: str | None, taken: Collection[int] = ()) -> int:
    """The column that `target` names, or else the last that is neither ignored nor `taken`."""
    if target is None:
        free = [position for position in columns.kept if position not in taken]
        if not free:
            raise TableError(f"{columns.table.source} has no columns left to learn from")
        return free[-1]
    position = columns.position(target, " (the target)")
    if position in columns.ignored or position in taken:
        raise OptionError(f"{target!r} is the target, so it cannot also be ignored, or be the weights or frequencies")
    return position


def _target(columns: ChosenColumns, position: int, task: str | None) -> Column:
    """The typed target. Rows that have none leave `columns`, before any other column is typed."""
    column = typed_target(columns, position, task)
    absent = column.absent()
    if absent.all():
        raise TableError(
            f"the target {brief(column.name)} has no values; choose another column with {option('target', ...)}"
        )
    if absent.any():
        warn(without_target(absent, column.name, columns.table))
        columns.table = columns.table.take(~absent)
        column = replace(column, values=column.values[~absent])
    return _within_limits(column)


def _weights(columns: ChosenColumns, position: int) -> NDArray[np.float64]:
    raw = columns.table.columns[position]
    values = columns.typer.measured(raw, "numeric").values.astype(np.float64)
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        row = int(bad.argmax())
        raise TableError(
            f"{columns.table.where(raw, row)} is {raw.text_at(row) or 'empty'}; a weight must be a number, 0 or more"
        )
    if not values.any():
        raise TableError("every weight is zero, so there is nothing to learn from")
    if position < len(columns.names.names) and values.max() > 1 and not (values % 1).any():
        counts = option("frequency", raw.name)
        note(f"intervals go by the number of rows; if {brief(raw.name)} counts cases, give {counts} instead")
    return values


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
