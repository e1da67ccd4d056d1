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
from treeviz.outcomes.medians.target import MedianTarget
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.events import count_target, paired_target, survival_target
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
    table: Any, reading: Reading, target: str | None, task: str | None, weights: object = None, has_y: bool = False
) -> ChosenColumns:
    """A table to learn from. A target that is said to hold classes is read as it is typed."""
    names = [name for name in (target, weights) if isinstance(name, str)]
    of_classes = task == "classification"
    as_text = replace(reading, categorical=(*reading.categorical, str(target))) if of_classes and target else reading
    expected = Expected(names, None, of_classes and not target, last_name=None if has_y else target or "class")
    return ChosenColumns(open_table(table, as_text, expected), reading)


def read_examples(
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    weights: Any = None,
    task: str | None = None,
    time: str | None = None,
    exposure: str | None = None,
    criterion: str | None = None,
    reading: Reading = DEFAULT,
) -> Examples:
    """The rows to learn from. The target is `y`, which `target` may name, or else a column: by default the last.

    `weights` is a column's name or a number for each row. `task` may force "classification" or "regression".
    `time`, `exposure` and `criterion` may make the target an event flag, counts, or numbers to take medians of.
    """
    if task not in (None, "classification", "regression"):
        raise OptionError(f"task is {task!r}; it must be 'classification' or 'regression'")
    if isinstance(y, str) and target is None:
        y, target = None, y
    paired = paired_target(y)
    _check_together(task, "y" if paired else time, exposure, criterion)
    if paired and time:
        raise OptionError(f"y holds its own times; leave out {option('time')}")
    columns = open_columns(table, reading, target, task if y is None else None, weights, y is not None)
    taken = set()
    beside = None
    if time or exposure:
        taken.add(beside := _beside(columns, "time" if time else "exposure", time or exposure or ""))
    if isinstance(weights, str):
        taken.add(weighing := columns.position(weights, " (the weights)"))
    elif weights is not None:
        weighing = columns.append(from_values("weights", weights))
    if paired:
        goal = columns.append(replace(paired[0], name=_free_name(columns, target or paired[0].name)))
        beside = columns.append(paired[1])
    elif y is not None:
        goal = columns.append(from_values(_free_name(columns, target or getattr(y, "name", None) or "y"), y))
    else:
        goal = target_position(columns, target, taken)
    positions = [position for position in columns.kept if position != goal and position not in taken]
    outcome = _known(columns, _typed(columns, goal, beside, task, "log-rank" if paired or time else criterion))
    if y is None and target is None and not task and not outcome.outcome:
        check_default_target(columns, goal, outcome)
    features = _features(columns, positions)
    if not features:
        raise TableError(
            f"{columns.table.source} has no column to learn from besides the target {brief(outcome.name)}; "
            "check the delimiter and the columns left out"
        )
    chosen = "the last column; " if y is None and target is None else ""
    row_weights = None if weights is None else _weights(columns, weighing)
    examples = Examples(tuple(features), outcome, row_weights)
    if (rows := columns.cases()) is not None:
        examples = examples.at(rows)
    note(f"target: {outcome.name} ({chosen}{outcome.as_target().summary(examples.target.values)})")
    return examples


def _check_together(task: str | None, time: str | None, exposure: str | None, criterion: str | None) -> None:
    if time and exposure:
        raise OptionError(f"a survival tree has no {option('exposure')}; give only one of it and {option('time')}")
    if criterion == "log-rank" and not time:
        raise OptionError(f"log-rank compares times to an event; name their column with {option('time', 'COL')}")
    if exposure and criterion not in (None, "poisson"):
        raise OptionError(f"{option('exposure')} is for counts; use {option('criterion', 'poisson')}, or leave it out")
    if time and task:
        raise OptionError(f"the target of a survival tree is an event flag; leave out {option('task')}")
    if exposure and task == "classification":
        raise OptionError(f"{option('exposure')} is for counts, and not classes; leave out {option('task')}")


def _beside(columns: ChosenColumns, keyword: str, name: str) -> int:
    """The position of the times or the exposures."""
    position = columns.position(name, f" (in {option(keyword)})")
    if position in columns.ignored:
        raise OptionError(f"{name!r} is in {option(keyword)}, so it cannot also be ignored, or be the frequencies")
    return position


def _typed(
    columns: ChosenColumns, position: int, beside: int | None, task: str | None, criterion: str | None
) -> Column:
    raw = columns.table.columns[position]
    other = None if beside is None else columns.table.columns[beside]
    if other and criterion == "log-rank":
        return survival_target(raw, other, columns.typer)
    if task == "classification" or not (other or criterion in ("squared-error", "absolute-error", "poisson")):
        return typed_target(columns, position, task)
    if other or criterion == "poisson":
        counts = count_target(raw, other, columns.typer)
        if (broken := counts.values["events"] % 1 > 0).any():
            warn(f"{columns.table.cell(raw, int(broken.argmax()))} is not a whole count, so rates have no intervals")
        return counts
    numbers = typed_target(columns, position, "regression")
    return replace(numbers, outcome=MedianTarget()) if criterion == "absolute-error" else numbers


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
        others = "the weights, frequencies, times or exposures"
        raise OptionError(f"{target!r} is the target, so it cannot also be ignored, or be {others}")
    return position


def _known(columns: ChosenColumns, column: Column) -> Column:
    """The target of the rows that have one. The others leave `columns`, before any other column is typed."""
    absent = column.absent()
    if absent.all():
        raise TableError(
            f"the target {brief(column.name)} has no values; choose another column with {option('target', ...)}"
        )
    if absent.any():
        warn(without_target(absent, column.name, columns.table, column.as_target()))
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
