"""A user's rows, read the way a given tree needs them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import OptionError, TableError, listing
from treeviz.model.routing import MISSING, UNSEEN, Columns, router
from treeviz.model.splits import Categories
from treeviz.model.tree import Feature, Label, Tree
from treeviz.notes import note, warn
from treeviz.options import reading as options
from treeviz.tables.categories import UNKNOWN, Matcher, as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frames import from_values
from treeviz.tables.limits import MAX_CLASSES
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, brief, from_cells, recode
from treeviz.tables.sources import open_table
from treeviz.tables.targets import as_target, without_target
from treeviz.tables.text import name_key

# What libraries call the columns of a bare array.
_NUMBERED = re.compile(r"(?:x|f|column_|feature[_ ]?|x\[)?(\d+)\]?", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    # One array for each feature that the tree tests, as model.routing takes them.
    columns: Columns
    count: int
    # Positions in `classes`; or numbers, where `classes` is empty.
    target: NDArray[Any] | None = None
    # The tree's classes, then any that only these rows have.
    classes: tuple[Label, ...] = ()
    target_name: str | None = None
    # Each row's position in the table, where rows without a target have been left out.
    kept: NDArray[np.intp] | None = None
    # From `read_row`: the text of each cell that was given, by feature.
    given: Mapping[str, str] | None = None
    # The columns named in `keep`, as the table has them.
    carried: tuple[RawColumn, ...] = ()


def read_rows(
    tree: Tree,
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    labelled: bool = False,
    keep: Sequence[str] = (),
    **reading: Any,
) -> Rows:
    """The columns that the tree tests and, if `labelled`, the target: `y`, or the column `target`, or the tree's."""
    chosen = options.reading(**reading)
    if isinstance(y, str) and target is None:
        y, target = None, y
    raw = open_for([tree], table, target, replace(chosen, categorical=(*chosen.categorical, *keep)))
    rows, raw, _ = match_rows(tree, ColumnTyper(raw, chosen), y, target=target, labelled=labelled)
    names = Names(raw.names, raw.source)
    return replace(rows, carried=tuple(raw.columns[names.require(name, " (in --keep)")].as_cells() for name in keep))


def open_for(trees: Sequence[Tree], table: Any, target: str | None, reading: options.Reading) -> RawTable:
    """A table read once, for `match_rows` to match to each of these trees."""
    features = [feature for tree in trees for feature in tree.features]
    as_text = [feature.name for feature in features if feature.kind == "categorical"]
    expected = filter(None, [target, *(tree.target for tree in trees), *(feature.name for feature in features)])
    raw = open_table(table, replace(reading, categorical=(*reading.categorical, *as_text)), list(expected))
    if not raw.columns and not raw.rows:
        raise TableError(f"{raw.source} has no rows of data")
    names = Names(raw.names, raw.source)
    ignored = {names.require(name, " (in --ignore)") for name in reading.ignore}
    return replace(raw, columns=tuple(column for at, column in enumerate(raw.columns) if at not in ignored))


def match_rows(
    tree: Tree, typer: ColumnTyper, y: Any = None, *, target: str | None = None, labelled: bool = False
) -> tuple[Rows, RawTable, dict[str, int]]:
    """The rows; the table without any that were left out; and the position of each feature that was found."""
    raw, tested = typer.table, router(tree).features
    goal = _target_position(tree, raw, target) if labelled and y is None else None
    places = _places(tree, tested, raw, goal)
    rows = Rows({}, raw.rows)
    if labelled:
        outcome = raw.columns[goal] if goal is not None else from_values(target or tree.target or "y", y)
        rows = _labels(tree, outcome, typer)
        if rows.kept is not None:
            raw = raw.take(np.isin(np.arange(raw.rows), rows.kept))
    typer = replace(typer, table=raw)
    columns = {feature.name: _values(feature, raw.columns[places[feature.name]], typer) for feature in tested}
    _count_unseen(tree, tested, columns, raw, places)
    return replace(rows, columns=columns), raw, places


def read_row(tree: Tree, row: Mapping[str, Any] | Iterable[str], **reading: Any) -> Rows:
    """One row, from a mapping or "COL=VALUE" strings. A column that is not given is missing."""
    names = Names([feature.name for feature in tree.features], "the tree")
    cells: dict[str, Any] = {}
    pairs = row.items() if hasattr(row, "items") else _pairs([row] if isinstance(row, str) else row, names)
    for name, value in pairs:
        if names.find(str(name)) is None and name_key(str(name)) == name_key(tree.target or ""):
            continue
        if (own := names.names[names.require(str(name))]) in cells:
            raise OptionError(f"the row gives {own!r} twice")
        cells[own] = value
    typer = ColumnTyper(RawTable((), 1, "--row"), options.reading(**reading))
    raw = {name: from_cells(name, [value], empty="") for name, value in cells.items()}
    columns = {}
    for feature in router(tree).features:
        column = raw.get(feature.name) or from_cells(feature.name, [None])
        values = columns[feature.name] = _values(feature, column, typer)
        if feature.kind == "categorical" and values[0] == UNSEEN:
            raise TableError(
                f"{feature.name!r} has no category {brief(column.text_at(0))}; it has {listing(feature.categories, 30)}"
            )
    return Rows(columns, 1, given={name: text for name, column in raw.items() if (text := column.text_at(0))})


def _pairs(texts: Iterable[str], names: Names) -> Iterable[tuple[str, str]]:
    for text in texts:
        # Either side may hold an equals sign, as in "balance=<=0".
        cuts = [sign.start() for sign in re.finditer("[=＝]", str(text))]
        if not cuts:
            raise OptionError(f"--row takes COL=VALUE, not {text!r}; the columns are {listing(names.names)}")
        cut = next((cut for cut in cuts if names.find(text[:cut]) is not None), cuts[0])
        yield text[:cut], text[cut + 1 :]


def _target_position(tree: Tree, raw: RawTable, target: str | None) -> int:
    names = Names(raw.names, raw.source)
    if target is not None:
        return names.require(str(target), " (the target)")
    if tree.target and (position := names.find(tree.target)) is not None:
        return position
    features = {name_key(feature.name) for feature in tree.features}
    spare = [position for position, name in enumerate(raw.names) if name_key(name) not in features]
    # A tree that was given its target as a bare array calls it y.
    if not spare or (raw.named and tree.target not in (None, "y", "target") and not _numbered([tree.target or ""])):
        wanted = f"no column {tree.target!r}" if tree.target else "no column"
        raise TableError(
            f"{raw.source} has {wanted} for the true values; name one of {listing(raw.names)} with --target"
        )
    if not raw.named and len(raw.columns) <= len(tree.features):
        raise TableError(f"{raw.source} has no column to spare for the true values; add one, or pass them as y")
    note(f"target: {raw.names[spare[-1]]} (the last column that is not a feature)")
    return spare[-1]


def _numbered(names: Iterable[str]) -> bool:
    return all(_NUMBERED.fullmatch(name) for name in names)


def _places(tree: Tree, tested: Sequence[Feature], raw: RawTable, goal: int | None) -> dict[str, int]:
    """Each tested feature's column: by name where both sides have names, otherwise by position."""
    names = Names(raw.names, raw.source)
    own = [feature.name for feature in tree.features]
    found = {feature.name: names.find(feature.name) for feature in tested}
    places = {name: position for name, position in found.items() if position is not None}
    if raw.named and len(places) == len(found):
        return places
    if raw.named and (places or not (_numbered(own) or _numbered(raw.names))):
        lacking = [name for name in found if name not in places]
        raise TableError(
            f"{raw.source} has no column {listing(lacking)}, which the tree tests; its columns are {listing(raw.names)}"
        )
    free = [position for position in range(len(raw.columns)) if position != goal]
    if len(free) != len(own):
        # The table that the tree was learned from, with its target and any columns that were left out.
        if not raw.named and all(name in raw.names for name in own):
            unused = [column for column in raw.columns if column.name not in (*own, tree.target)]
            if all(column.cells is not None for column in unused if raw.names.index(column.name) != goal):
                return places
        if len(free) != len(own) + 1 or goal is not None or (raw.lines is None and raw.columns[-1].cells is None):
            raise TableError(
                f"{raw.source} has {len(free)} columns, which are matched by position, and the tree has {len(own)} "
                f"features: {listing(own)}; give just those, or name the columns with --names"
            )
    if raw.named:
        note(f"matched the columns of {raw.source} to the tree's features by position")
    return dict(zip(own, free, strict=False))


def _values(feature: Feature, raw: RawColumn, typer: ColumnTyper) -> NDArray[Any]:
    if feature.kind != "categorical":
        lenient = name_key(raw.name) in map(name_key, typer.reading.numeric)
        return typer.measured(raw, feature.kind, lenient=lenient).values
    raw = raw.as_cells()
    positions = Matcher(feature.categories).positions(raw, typer.reading, typer.table.decimal or ".")
    return recode(raw.values, [UNSEEN if position == UNKNOWN else position for position in positions])


def _count_unseen(
    tree: Tree, tested: Sequence[Feature], columns: Columns, raw: RawTable, places: Mapping[str, int]
) -> None:
    unseen = {f.name: columns[f.name] == UNSEEN for f in tested if f.kind == "categorical"}
    unseen = {name: rows for name, rows in unseen.items() if rows.any()}
    if not unseen:
        return
    count = np.count_nonzero(np.logical_or.reduce(list(unseen.values())))
    cells = [
        f"{name} = {brief(raw.columns[places[name]].text_at(int(rows.argmax())))}" for name, rows in unseen.items()
    ]
    has_branch = any(
        isinstance(node.split, Categories) and node.split.other is not None and node.split.feature in unseen
        for node in tree.nodes
    )
    warn(
        f"{count:,} {'row has' if count == 1 else 'rows have'} a category that the tree has not seen "
        f"({', '.join(cells[:3])}); it {'takes the branch for other values' if has_branch else 'is routed as missing'}"
    )


def _labels(tree: Tree, raw: RawColumn, typer: ColumnTyper) -> Rows:
    """Each row's true class or number, for the rows that have one."""
    table = typer.table
    if len(raw.values) != table.rows:
        raise TableError(f"y has {len(raw.values):,} values, and {table.source} has {table.rows:,} rows")
    classes = tree.classes
    if tree.task == "regression":
        values = typer.finite(raw, typer.measured(raw, "numeric")).values
    elif classes:
        values, classes = _class_positions(classes, raw.as_cells(), typer)
    else:
        as_typed = name_key(raw.name) in map(name_key, typer.reading.categorical)
        column = as_target(raw, as_categories(raw, typer.reading) if as_typed else typer.infer(raw))
        values, classes = column.values, column.labels or column.categories
    if len(classes) > max(MAX_CLASSES, len(tree.classes)):
        raise TableError(f"{raw.name!r} has over {MAX_CLASSES:,} classes; name the right column with --target")
    absent = values == MISSING if classes else np.isnan(values)
    if absent.all():
        raise TableError(f"{table.source} has no rows with a value for the target {raw.name!r}")
    if not absent.any():
        return Rows({}, table.rows, values, classes, raw.name)
    warn(without_target(absent, raw.name, table))
    return Rows({}, int((~absent).sum()), values[~absent], classes, raw.name, np.flatnonzero(~absent))


def _class_positions(
    classes: tuple[Label, ...], raw: RawColumn, typer: ColumnTyper
) -> tuple[NDArray[Any], tuple[Label, ...]]:
    matcher = Matcher([str(label) for label in classes])
    values = recode(raw.values, matcher.positions(raw, typer.reading, typer.table.decimal or "."))
    if (new := values == UNKNOWN).any():
        others = as_categories(raw.take(new), replace(typer.reading, missing=()))
        used, positions = np.unique(others.values, return_inverse=True)
        values[new] = len(classes) + positions
        labels = [(others.labels or others.categories)[code] for code in used.tolist()]
        warn(f"the tree never predicts {listing(labels)}, which the target {raw.name!r} has")
        classes = (*classes, *labels)
    return values, classes
