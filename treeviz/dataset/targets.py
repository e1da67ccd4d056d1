"""Which column of a table holds the true values for a tree, and those values as the tree has them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.dataset.features import are_numbered
from treeviz.errors import TableError, listing
from treeviz.model.columns import MISSING
from treeviz.model.tree import Label, Tree
from treeviz.notes import note, warn
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.target import Target
from treeviz.tables.categories import UNKNOWN, Matcher, as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.events import count_target, survival_target
from treeviz.tables.limits import MAX_CLASSES
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, recode
from treeviz.tables.table import Column
from treeviz.tables.targets import as_target, without_target
from treeviz.tables.text import name_key


class Truth(NamedTuple):
    # Positions in `classes`; or numbers, where `classes` is empty.
    values: NDArray[Any]
    # The tree's classes, then any that only these rows have.
    classes: tuple[Label, ...]
    # Each row's position in the table, where rows without a target have been left out.
    kept: NDArray[np.intp] | None = None


def target_position(tree: Tree, raw: RawTable, target: str | None) -> int:
    names = Names(raw.names, raw.source)
    if target is not None:
        return names.require(str(target), " (the target)")
    if tree.target and (position := names.find(tree.target)) is not None:
        return position
    features = {name_key(feature.name) for feature in tree.features}
    spare = [position for position, name in enumerate(raw.names) if name_key(name) not in features]
    # A tree that was given its target as a bare array calls it y.
    if not spare or (raw.named and tree.target not in (None, "y", "target") and not are_numbered([tree.target or ""])):
        wanted = f"no column {tree.target!r}" if tree.target else "no column"
        raise TableError(
            f"{raw.source} has {wanted} for the true values; "
            f"name one of {listing(raw.names)} with {option('target', ...)}"
        )
    if not raw.named and len(raw.columns) <= len(tree.features):
        raise TableError(f"{raw.source} has no column to spare for the true values; add one, or pass them as y")
    note(f"target: {raw.names[spare[-1]]} (the last column that is not a feature)")
    return spare[-1]


def read_target(tree: Tree, raw: RawColumn, typer: ColumnTyper, beside: RawColumn | None = None) -> Truth:
    """Each row's true class or number, for the rows that have one. `beside` has their times or exposures."""
    table = typer.table
    if len(raw.values) != table.rows:
        raise TableError(f"y has {len(raw.values):,} values, and {table.source} has {table.rows:,} rows")
    classes = tree.classes
    kind = outcome_of(tree).target
    if kind.paired_with:
        values = _paired(tree, kind, raw, beside, typer).values
    elif tree.task == "regression":
        values = typer.finite(raw, typer.measured(raw, "numeric", notation=tree.target_notation)).values
    elif tree.task == "score" and classes and not tree.class_names and classes == tuple(range(len(classes))):
        values, classes = _booster_classes(tree, raw, typer)
    elif classes:
        values, classes = _class_positions(tree, raw.as_cells(), typer.following(tree.target_notation))
    else:
        values, classes = _own_classes(raw, typer)
    if len(classes) > max(MAX_CLASSES, len(tree.classes)):
        raise TableError(
            f"{raw.name!r} has over {MAX_CLASSES:,} classes; name the right column with {option('target', ...)}"
        )
    numbers = values["events"] if kind.paired_with else values
    absent = values == MISSING if classes else np.isnan(numbers)
    if absent.all():
        raise TableError(f"{table.source} has no rows with a value for the target {raw.name!r}")
    if tree.classes and classes[: len(tree.classes)] == tree.classes and classes != tree.classes:
        _report_new_classes(tree, classes[len(tree.classes) :], values[~absent], raw.name)
    if not absent.any():
        return Truth(values, classes)
    warn(without_target(absent, raw.name, table, kind))
    return Truth(values[~absent], classes, np.flatnonzero(~absent))


def _paired(tree: Tree, kind: Target, raw: RawColumn, beside: RawColumn | None, typer: ColumnTyper) -> Column:
    if kind.paired_with == "exposure" and (beside or not kind.exposure):
        return count_target(raw, beside, typer)
    if beside:
        return survival_target(raw, beside, typer, kind.flags, tree.target_notation if tree.training else None)
    own = kind.time or kind.exposure
    raise TableError(
        f"{typer.table.source} has no column {f'{own!r} ' if own else ''}for the {kind.paired_with}s; "
        f"name one with {option(str(kind.paired_with), 'COL')}"
    )


def _report_new_classes(tree: Tree, new: Sequence[Label], truth: NDArray[Any], name: str) -> None:
    if truth.min() >= len(tree.classes):
        raise TableError(
            f"the tree's classes are {listing(tree.labels(), 4)}, and those of {name!r} are {listing(new, 4)}; "
            f"name the tree's in order with {option('class_names', ...)}, "
            f"or pick another column with {option('target', ...)}"
        )
    warn(f"the tree never predicts {listing(new)}, which the target {name!r} has")


def _own_classes(raw: RawColumn, typer: ColumnTyper) -> tuple[NDArray[Any], tuple[Label, ...]]:
    as_typed = name_key(raw.name) in map(name_key, typer.reading.categorical)
    column = as_target(raw, as_categories(raw, typer.reading) if as_typed else typer.infer(raw))
    return column.values, column.labels or column.categories


def _booster_classes(tree: Tree, raw: RawColumn, typer: ColumnTyper) -> tuple[NDArray[Any], tuple[Label, ...]]:
    """A booster's file only numbers its classes. Its scores predict none, so a table's own names can stand instead."""
    numbers = tree.classes
    (values, own) = _own_classes(raw, typer)
    if not own:
        return _class_positions(tree, raw.as_cells(), typer)
    classes = numbers if set(map(str, own)) <= set(map(str, numbers)) else tuple(sorted(own, key=str))
    position = {str(label): index for index, label in enumerate(classes)}
    return recode(values, [position[str(label)] for label in own]), classes


def _class_positions(tree: Tree, raw: RawColumn, typer: ColumnTyper) -> tuple[NDArray[Any], tuple[Label, ...]]:
    """The column may hold the labels, their codes or their names. Whichever fits most of its rows is tried first."""
    classes = tree.classes
    mark = typer.table.decimal or "."
    spellings = dict.fromkeys(tuple(map(str, own)) for own in (tree.labels(), classes, tree.shown_classes()))
    readings = [recode(raw.values, Matcher(own).positions(raw, typer.reading, mark)) for own in spellings]
    values, *rest = sorted(readings, key=lambda own: -np.count_nonzero(own >= 0))
    for other in rest:
        values = np.where((values < 0) & (other >= 0), other, values)
    if (new := values == UNKNOWN).any():
        others = as_categories(raw.take(new), replace(typer.reading, missing=()))
        used, positions = np.unique(others.values, return_inverse=True)
        values[new] = len(classes) + positions
        labels = [(others.labels or others.categories)[code] for code in used.tolist()]
        classes = (*classes, *labels)
    return values, classes
