"""Which column of a table is each feature of a tree, and its values as the tree has them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.dataset.durations import as_libraries_count
from treeviz.dataset.pipelines import as_pipeline_sees, likely_places
from treeviz.dataset.positions import are_numbered as are_numbered
from treeviz.dataset.positions import by_position, knows_only_positions
from treeviz.dataset.sparse import with_gaps
from treeviz.dataset.treatments import invalid_rows, treated_codes, treated_numbers, treated_words, with_markers
from treeviz.errors import TableError, listing
from treeviz.model.columns import MISSING, UNSEEN, Columns
from treeviz.model.segments import Floats
from treeviz.model.splits import Categories, Presence, thresholds_of
from treeviz.model.tree import Feature, Tree
from treeviz.notes import warn
from treeviz.options.declarations import warn_unused
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import UNKNOWN, Matcher, as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.expected import Expected
from treeviz.tables.floats import as_compared, is_narrow
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, brief, recode
from treeviz.tables.sources import open_table
from treeviz.tables.table import Column
from treeviz.tables.text import name_key
from treeviz.tables.units import NO_THRESHOLDS

LIBRARIES = ("scikit-learn", "XGBoost", "LightGBM", "CatBoost", "Spark MLlib", "PMML")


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
    for tree in trees:
        if any(feature.arrays or feature.blank for feature in tree.features):
            raw = as_pipeline_sees(tree, table, raw, likely_places(tree, raw, target, ignored))
    return replace(raw, columns=tuple(column for at, column in enumerate(raw.columns) if at not in ignored))


def feature_places(tree: Tree, tested: Sequence[Feature], raw: RawTable, goal: int | None) -> dict[str, int]:
    """Each tested feature's column: by name where both sides have names, otherwise by position."""
    if not raw.named:
        return by_position(tree, raw, goal)
    names = Names(raw.names, raw.source)
    found = {feature.name: names.find(feature.name) for feature in tested}
    places = {name: position for name, position in found.items() if position is not None}
    if len(places) == len(found):
        _check_numbering(tree, raw, places, goal)
        return places
    if places or not (are_numbered(feature.name for feature in tree.features) or are_numbered(raw.names)):
        lacking = [name for name in found if name not in places]
        raise TableError(
            f"{raw.source} has no column {listing(lacking)}, which the tree tests; its columns are {listing(raw.names)}"
        )
    return by_position(tree, raw, goal)


def _check_numbering(tree: Tree, raw: RawTable, places: Mapping[str, int], goal: int | None) -> None:
    """An array's x1 is its second column, but a table's x1 may be its first."""
    names = [name for position, name in enumerate(raw.names) if position != goal and name != tree.target]
    if not places or len(names) != len(tree.features) or not knows_only_positions(tree) or not are_numbered(names):
        return
    if Names(names, raw.source).find(first := tree.features[0].name) is None:
        raise TableError(
            f"the tree numbers its features from {first!r}, and the columns of {raw.source} are {listing(names)}; "
            f"give them the tree's names with {option('names', ...)}"
        )


def tested_values(tree: Tree, feature: Feature, raw: RawColumn, typer: ColumnTyper) -> NDArray[Any]:
    """A column as routing takes it, with the feature's treatments applied.

    Words will do for an imported feature that is tested only for presence.
    """
    if feature.kind == "numeric" and not tree.training and typer.is_text(raw):
        splits = (split for split in tree.splits() if split.feature == feature.name)
        if not feature.treatments and all(isinstance(split, Presence) for split in splits):
            return np.where(as_categories(raw, typer.reading).absent(), np.nan, 0.0)
    if feature.kind == "categorical":
        return _codes(feature, raw, typer)
    thresholds = tree.cached(_thresholds).get(feature.name, NO_THRESHOLDS)
    values = _numbers(feature, raw, typer, thresholds)
    return values if _follows_library(tree) else as_compared(values, thresholds)


def _thresholds(tree: Tree) -> dict[str, Floats]:
    found = defaultdict(list)
    for split in tree.splits():
        for cut in thresholds_of(split):
            found[split.feature].append(cut.threshold)
    return {name: np.unique(own) for name, own in found.items()}


def _follows_library(tree: Tree) -> bool:
    """Whether the tree takes a 32-bit float for its exact value, as libraries do, and not for the decimal typed."""
    return tree.origin is not None and tree.origin.library in LIBRARIES


def _numbers(feature: Feature, raw: RawColumn, typer: ColumnTyper, thresholds: Floats = NO_THRESHOLDS) -> NDArray[Any]:
    lenient = name_key(raw.name) in map(name_key, typer.reading.numeric)
    column = typer.measured(raw, feature.kind, lenient=lenient, notation=with_markers(feature), thresholds=thresholds)
    return treated_numbers(feature, column.values)


def _codes(feature: Feature, raw: RawColumn, typer: ColumnTyper) -> NDArray[Any]:
    raw = raw.as_cells()
    typer = typer.following(feature.notation)
    matcher = Matcher((*feature.categories, *treated_words(feature)))
    positions = matcher.positions(raw, typer.reading, typer.table.decimal or ".")
    codes = recode(raw.values, [UNSEEN if position == UNKNOWN else position for position in positions])
    return treated_codes(feature, codes)


def feature_columns(tree: Tree, tested: Columns, places: Mapping[str, int], typer: ColumnTyper) -> tuple[Column, ...]:
    """Every feature that the table has, tested or not."""
    raw = typer.table
    names = Names(raw.names, raw.source)
    by_name = all(names.find(name) == place for name, place in places.items())
    found = ((own, names.find(own.name) if by_name else places.get(own.name)) for own in tree.features)
    if _follows_library(tree):
        tested = {name: own.astype(np.float64) if is_narrow(own) else own for name, own in tested.items()}
    return tuple(_column(own, raw.columns[at], tested.get(own.name), typer) for own, at in found if at is not None)


def _column(feature: Feature, raw: RawColumn, values: NDArray[Any] | None, typer: ColumnTyper) -> Column:
    """A feature under the tree's name. Categories that only the table has follow the tree's own."""
    if feature.kind != "categorical":
        if values is None:
            values = _numbers(feature, raw, typer)
        if feature.treatments:
            values = np.where(invalid_rows(feature, values), np.nan, values)
        return typer.finite(raw, Column(feature.name, feature.kind, values))
    typer = typer.following(feature.notation)
    if values is None:
        return replace(as_categories(raw, typer.reading), name=feature.name)
    if feature.treatments:
        values = np.where(invalid_rows(feature, values), MISSING, values)
    if not (new := values == UNSEEN).any():
        return Column(feature.name, "categorical", values, feature.categories)
    others = as_categories(raw.take(new), replace(typer.reading, missing=()))
    values = values.copy()
    values[new] = len(feature.categories) + others.values
    return Column(feature.name, "categorical", values, (*feature.categories, *others.categories))


def lists_all_categories(tree: Tree) -> bool:
    """CatBoost keeps only the categories that it tests, so one that it lacks may well have been in its rows."""
    return not tree.origin or tree.origin.library != "CatBoost"


def warn_unseen(
    tree: Tree, tested: Sequence[Feature], columns: Columns, raw: RawTable, places: Mapping[str, int]
) -> None:
    """Warn of the rows that have an invalid value, and of those with a category that the tree does not know."""
    invalid = {own.name: invalid_rows(own, columns[own.name]) for own in tested if own.treatments}
    if found := _rows_with(invalid, raw, places):
        warn(f"{found[0]} a value that the model declares invalid ({found[1]}); it gives such a row no answer")
    unseen = {own.name: columns[own.name] == UNSEEN for own in tested if own.kind == "categorical"}
    if not lists_all_categories(tree) or not (found := _rows_with(unseen, raw, places)):
        return
    concerned = {name for name, rows in unseen.items() if rows.any()}
    splits = [own for own in tree.splits() if isinstance(own, Categories) and own.feature in concerned]
    fate = "is routed as missing"
    if any(split.other is not None for split in splits):
        fate = "takes the branch for other values"
    elif any(split.other_stop or split.missing_stop for split in splits):
        fate = "stops where it is tested"
    warn(f"{found[0]} a category that the tree has not seen ({found[1]}); it {fate}")


def _rows_with(
    flagged: Mapping[str, NDArray[np.bool_]], raw: RawTable, places: Mapping[str, int]
) -> tuple[str, str] | None:
    """For a warning on the rows flagged in any feature: the words "3 rows have", and a few of their cells."""
    flagged = {name: rows for name, rows in flagged.items() if rows.any()}
    if not flagged:
        return None
    count = np.count_nonzero(np.logical_or.reduce(list(flagged.values())))
    cells = [
        f"{name} = {brief(raw.columns[places[name]].text_at(int(rows.argmax())))}" for name, rows in flagged.items()
    ]
    return f"{count:,} {'row has' if count == 1 else 'rows have'}", ", ".join(cells[:3])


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
