"""Which column of a table is each feature of a tree, and its values as the tree has them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.dataset.durations import as_libraries_count
from treeviz.dataset.sparse import with_gaps
from treeviz.errors import TableError, listing
from treeviz.model.routing import UNSEEN, Columns
from treeviz.model.splits import Categories, Presence
from treeviz.model.tree import Feature, Tree
from treeviz.notes import note, warn
from treeviz.options.declarations import warn_unused
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import UNKNOWN, Matcher, as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.expected import Expected
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, brief, recode
from treeviz.tables.sources import open_table
from treeviz.tables.table import Column
from treeviz.tables.text import name_key

# What libraries call the columns of a bare array.
_NUMBERED = re.compile(r"(?:x|f|column_|feature[_ ]?|x\[)?(\d+)\]?", re.IGNORECASE)


def open_for(trees: Sequence[Tree], table: Any, target: str | None, reading: Reading, keep: Sequence[str]) -> RawTable:
    """A table read once, for `match_rows` to match to each of these trees."""
    features = [feature for tree in trees for feature in tree.features]
    categories: dict[str, set[str]] = {}
    for feature in features:
        if feature.kind == "categorical":
            categories.setdefault(feature.name, set()).update(feature.categories)
    # Left to itself, a fast reader would take the class 1.10 for 1.1, and a grouped 1.250 for a fraction.
    labelled = [target or tree.target or "" for tree in trees if any(isinstance(label, str) for label in tree.classes)]
    grouped = [feature.name for feature in features if feature.notation.thousands == "."]
    as_text = (*reading.categorical, *categories, *filter(None, labelled), *grouped, *keep)
    wanted = filter(None, [target, *(tree.target for tree in trees), *(feature.name for feature in features)])
    table = with_gaps(trees, as_libraries_count(trees, table))
    raw = open_table(table, replace(reading, categorical=as_text), Expected(list(wanted), categories))
    ordered = {name_key(feature.name) for feature in features if feature.notation.ordered}
    if not ordered.union(name_key(tree.target or "") for tree in trees).issuperset(map(name_key, reading.ordered)):
        warn_unused(["ordered"], "on a tree that has been learned already")
    if not raw.columns and not raw.rows:
        raise TableError(f"{raw.source} has no rows of data")
    names = Names(raw.names, raw.source)
    ignored = {
        at for name in reading.ignore for at in names.twins(name) or [names.require(name, f" (in {option('ignore')})")]
    }
    return replace(raw, columns=tuple(column for at, column in enumerate(raw.columns) if at not in ignored))


def are_numbered(names: Iterable[str]) -> bool:
    return all(_NUMBERED.fullmatch(name) for name in names)


def _may_have_more_columns(tree: Tree) -> bool:
    """A drawing or a printout that says `X[1]` does not say how many columns follow the last one tested."""
    sources = {tree.origin.library, tree.origin.model} if tree.origin else set()
    printed = not sources.isdisjoint(("export_graphviz", "export_text", "DOT", "nested dict"))
    return printed and are_numbered(feature.name for feature in tree.features)


def feature_places(tree: Tree, tested: Sequence[Feature], raw: RawTable, goal: int | None) -> dict[str, int]:
    """Each tested feature's column: by name where both sides have names, otherwise by position."""
    names = Names(raw.names, raw.source)
    own = [feature.name for feature in tree.features]
    found = {feature.name: names.find(feature.name) for feature in tested}
    places = {name: position for name, position in found.items() if position is not None}
    if raw.named and len(places) == len(found):
        return places
    if raw.named and (places or not (are_numbered(own) or are_numbered(raw.names))):
        lacking = [name for name in found if name not in places]
        raise TableError(
            f"{raw.source} has no column {listing(lacking)}, which the tree tests; its columns are {listing(raw.names)}"
        )
    free = [position for position in range(len(raw.columns)) if position != goal]
    if len(free) != len(own) and not (len(free) > len(own) and _may_have_more_columns(tree)):
        # The table that the tree was learned from, with its target and any columns that were left out.
        if not raw.named and all(name in raw.names for name in own):
            unused = [column for column in raw.columns if column.name not in (*own, tree.target)]
            is_text = (column.cells is not None for column in unused if raw.names.index(column.name) != goal)
            if raw.lines is not None or all(is_text):
                return places
        if len(free) != len(own) + 1 or goal is not None or (raw.lines is None and raw.columns[-1].cells is None):
            raise TableError(
                f"{raw.source} has {len(free)} columns, which are matched by position, and the tree has {len(own)} "
                f"features: {listing(own)}; give just those, or name the columns with {option('names', ...)}"
            )
    if raw.named:
        note(f"matched the columns of {raw.source} to the tree's features by position")
    return dict(zip(own, free, strict=False))


def tested_values(tree: Tree, feature: Feature, raw: RawColumn, typer: ColumnTyper) -> NDArray[Any]:
    """A source that only asks whether a feature is present does not say what it holds, so words will do."""
    if feature.kind == "numeric" and not tree.training and typer.is_text(raw):
        splits = (node.split for node in tree.nodes if node.split and node.split.feature == feature.name)
        if all(isinstance(split, Presence) for split in splits):
            return np.where(as_categories(raw, typer.reading).absent(), np.nan, 0.0)
    return feature_values(feature, raw, typer)


def feature_values(feature: Feature, raw: RawColumn, typer: ColumnTyper) -> NDArray[Any]:
    if feature.kind != "categorical":
        lenient = name_key(raw.name) in map(name_key, typer.reading.numeric)
        return typer.measured(raw, feature.kind, lenient=lenient, notation=feature.notation).values
    raw, typer = raw.as_cells(), typer.following(feature.notation)
    positions = Matcher(feature.categories).positions(raw, typer.reading, typer.table.decimal or ".")
    return recode(raw.values, [UNSEEN if position == UNKNOWN else position for position in positions])


def feature_columns(tree: Tree, tested: Columns, places: Mapping[str, int], typer: ColumnTyper) -> tuple[Column, ...]:
    """Every feature that the table has, tested or not."""
    raw, names = typer.table, Names(typer.table.names, typer.table.source)
    by_name = all(names.find(name) == place for name, place in places.items())
    found = ((own, names.find(own.name) if by_name else places.get(own.name)) for own in tree.features)
    return tuple(_column(own, raw.columns[at], tested.get(own.name), typer) for own, at in found if at is not None)


def _column(feature: Feature, raw: RawColumn, values: NDArray[Any] | None, typer: ColumnTyper) -> Column:
    """A feature under the tree's name. Categories that only the table has follow the tree's own."""
    if feature.kind != "categorical":
        if values is None:
            values = feature_values(feature, raw, typer)
        return typer.finite(raw, Column(feature.name, feature.kind, values.astype(np.float64, copy=False)))
    typer = typer.following(feature.notation)
    if values is None:
        return replace(as_categories(raw, typer.reading), name=feature.name)
    if not (new := values == UNSEEN).any():
        return Column(feature.name, "categorical", values, feature.categories)
    others, values = as_categories(raw.take(new), replace(typer.reading, missing=())), values.copy()
    values[new] = len(feature.categories) + others.values
    return Column(feature.name, "categorical", values, (*feature.categories, *others.categories))


def lists_all_categories(tree: Tree) -> bool:
    """CatBoost keeps only the categories that it tests, so one that it lacks may well have been in its rows."""
    return not tree.origin or tree.origin.library != "CatBoost"


def warn_unseen(
    tree: Tree, tested: Sequence[Feature], columns: Columns, raw: RawTable, places: Mapping[str, int]
) -> None:
    unseen = {f.name: columns[f.name] == UNSEEN for f in tested if f.kind == "categorical"}
    unseen = {name: rows for name, rows in unseen.items() if rows.any()}
    if not unseen or not lists_all_categories(tree):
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


def check_codes(tree: Tree, columns: Columns) -> None:
    """A model that knows only codes would send every named category one way, and the counts would look real."""
    for feature in tree.tested_features():
        if feature.kind == "categorical" and all(name.isdecimal() for name in feature.categories):
            codes = columns[feature.name]
            if len(feature.categories) > 1 and codes.max() < 0 and (codes == UNSEEN).sum() > len(feature.categories):
                raise TableError(
                    f"the tree knows {feature.name!r} by the codes {listing(feature.categories, 4)}, and the table "
                    f"has none of them; name the codes in order with {option('categories', f'{feature.name}=A,B,...')}"
                )
