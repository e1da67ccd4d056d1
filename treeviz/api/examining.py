"""A user's table, read so that the learner can go over a given tree again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from treeviz.analysis.inquiry import Inquiry
from treeviz.api.rows import Rows, _count_unseen, _labels, _places, _target_position, _values
from treeviz.api.subjects import Data
from treeviz.errors import TableError, listing
from treeviz.model.routing import UNSEEN
from treeviz.model.tree import Feature, Tree
from treeviz.tables import options
from treeviz.tables.categories import as_categories
from treeviz.tables.columns import Typing
from treeviz.tables.frames import from_values
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable
from treeviz.tables.sources import open_table
from treeviz.tables.table import Column, Examples


class Source:
    """A table that is read once, for one tree or several."""

    def __init__(self, data: Data, trees: Sequence[Tree]) -> None:
        self.y, self.target = (None, data.target or data.y) if isinstance(data.y, str) else (data.y, data.target)
        self.reading = reading = options.reading(**data.reading)
        features = [feature for tree in trees for feature in tree.features]
        as_text = [feature.name for feature in features if feature.kind == "categorical"]
        expected = [self.target, *(tree.target for tree in trees), *(feature.name for feature in features)]
        wanted = replace(reading, categorical=(*reading.categorical, *as_text))
        raw = open_table(data.table, wanted, list(filter(None, expected)))
        if not raw.rows:
            raise TableError(f"{raw.source} has no rows of data")
        ignored = {Names(raw.names, raw.source).require(name, " (in --ignore)") for name in reading.ignore}
        self.raw = replace(raw, columns=tuple(own for at, own in enumerate(raw.columns) if at not in ignored))

    def rows(self, tree: Tree, labelled: bool = True) -> Rows:
        """The columns that the tree tests and, if `labelled`, its target."""
        return self._read(tree, labelled)[0]

    def inquiry(self, tree: Tree, weights: Any = None) -> Inquiry:
        """The tree with every one of its features that the table has, tested or not."""
        rows, raw, places = self._read(tree, True)
        assert rows.target is not None
        typing, names = Typing(raw, self.reading), Names(raw.names, raw.source)
        by_name = all(names.find(name) == place for name, place in places.items())
        features = []
        for feature in tree.features:
            place = names.find(feature.name) if by_name else places.get(feature.name)
            if place is not None:
                features.append(_column(feature, raw.columns[place], rows, typing))
        name = tree.target or rows.target_name or "y"
        kind = "categorical" if rows.classes else "numeric"
        target = Column(name, kind, rows.target, tuple(map(str, rows.classes)), rows.classes or None)  # type: ignore[arg-type]
        return Inquiry(tree, Examples(tuple(features), target, self._weights(tree, weights, rows)), rows.columns)

    def _read(self, tree: Tree, labelled: bool) -> tuple[Rows, RawTable, dict[str, int]]:
        raw, tested, rows = self.raw, tree.tested_features(), Rows({}, self.raw.rows)
        goal = _target_position(tree, raw, self.target) if labelled and self.y is None else None
        places = _places(tree, tested, raw, goal)
        if labelled:
            outcome = from_values(self.target or tree.target or "y", self.y) if goal is None else raw.columns[goal]
            # A booster's file only numbers its classes, so the table's own names stand instead.
            own = structs.replace(tree, classes=()) if tree.task == "score" else tree
            rows = _labels(own, outcome, Typing(raw, self.reading))
            _check_classes(own, rows)
            if rows.kept is not None:
                raw = raw.take(np.isin(np.arange(raw.rows), rows.kept))
        typing = Typing(raw, self.reading)
        columns = {feature.name: _values(feature, raw.columns[places[feature.name]], typing) for feature in tested}
        _count_unseen(tree, tested, columns, raw, places)
        return replace(rows, columns=columns), raw, places

    def _weights(self, tree: Tree, given: Any, rows: Rows) -> Any:
        """Those given, or else the column that the tree was learned with, if the table has it."""
        raw, names = self.raw, Names(self.raw.names, self.raw.source)
        if given is None:
            given = tree.training and tree.training.weights
            if not isinstance(given, str) or names.find(given) is None:
                return None
        named = isinstance(given, str)
        column = raw.columns[names.require(given, " (the weights)")] if named else from_values("weights", given)
        if len(column.values) != raw.rows:
            raise TableError(f"weights has {len(column.values):,} values, and {raw.source} has {raw.rows:,} rows")
        values = Typing(raw, self.reading).measured(column, "numeric").values
        values = values if rows.kept is None else values[rows.kept]
        if not (np.isfinite(values) & (values >= 0)).all():
            raise TableError(f"{column.name!r} has an empty or negative cell; a weight must be a number, 0 or more")
        return values


def _check_classes(tree: Tree, rows: Rows) -> None:
    if tree.classes and rows.target is not None and rows.target.min() >= len(tree.classes):
        raise TableError(
            f"the tree's classes are {listing(tree.classes, 4)}, and those of {rows.target_name!r} are "
            f"{listing(rows.classes[len(tree.classes) :], 4)}; name the tree's in order with --class-names, "
            "or pick another column with --target"
        )


def _column(feature: Feature, raw: RawColumn, rows: Rows, typing: Typing) -> Column:
    """A feature under the tree's name. Categories that only the table has follow the tree's own."""
    values = rows.columns.get(feature.name)
    if feature.kind != "categorical":
        values = _values(feature, raw, typing) if values is None else values
        return Column(feature.name, feature.kind, np.where(np.isinf(values), np.nan, values).astype(np.float64))
    if values is None:
        return replace(as_categories(raw, typing.reading), name=feature.name)
    if not (new := values == UNSEEN).any():
        return Column(feature.name, "categorical", values, feature.categories)
    others, values = as_categories(raw.take(new), replace(typing.reading, missing=())), values.copy()
    values[new] = len(feature.categories) + others.values
    return Column(feature.name, "categorical", values, (*feature.categories, *others.categories))
