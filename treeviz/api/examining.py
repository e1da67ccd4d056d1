"""A user's table, read so that the learner can go over a given tree again."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from msgspec import structs

from treeviz.analysis.audit import SplitAudit
from treeviz.api.recounting import counted_with_rows
from treeviz.api.subjects import Data
from treeviz.dataset.rows import Rows, match_rows, open_for
from treeviz.errors import OptionError, TableError
from treeviz.model.routing import UNSEEN
from treeviz.model.tree import Feature, Tree
from treeviz.options import reading as options
from treeviz.tables.categories import as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frames import from_values
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable
from treeviz.tables.table import Column, Examples
from treeviz.tables.text import name_key


class Source:
    """A table that is read once, for one tree or several."""

    def __init__(self, data: Data, trees: Sequence[Tree]) -> None:
        self.y, self.target = data.y, data.target
        if isinstance(data.y, str):
            self.y, self.target = None, data.target or data.y
        self.reading = options.reading(**data.reading)
        self.raw = open_for(trees, data.table, self.target, self.reading)
        self._matched: dict[tuple[int, bool], tuple[Rows, RawTable, dict[str, int]]] = {}

    def has_target(self, tree: Tree) -> bool:
        """Whether there are true values. A target that was named counts as there, and is an error if it is not."""
        if self.y is not None or self.target is not None:
            return True
        if tree.target and Names(self.raw.names, self.raw.source).find(tree.target) is not None:
            return True
        return tree.target in (None, "y", "target") and len(self.raw.columns) > len(tree.features)

    def rows(self, tree: Tree, labelled: bool = True) -> Rows:
        """The columns that the tree tests and, if `labelled`, its target."""
        return self._match(tree, labelled)[0]

    def audit(self, tree: Tree, weights: Any = None) -> SplitAudit:
        """The tree with every one of its features that the table has, tested or not."""
        rows, raw, places = self._match(tree, True)
        assert rows.target is not None
        typer, names = ColumnTyper(raw, self.reading), Names(raw.names, raw.source)
        by_name = all(names.find(name) == place for name, place in places.items())
        features = []
        for feature in tree.features:
            place = names.find(feature.name) if by_name else places.get(feature.name)
            if place is not None:
                features.append(_column(feature, raw.columns[place], rows, typer))
        name = tree.target or rows.target_name or "y"
        target = Column(name, "numeric", rows.target)
        if rows.classes:
            target = Column(name, "categorical", rows.target, tuple(map(str, rows.classes)), rows.classes)
        examples = Examples(tuple(features), target, self._weights(tree, weights, rows))
        return SplitAudit(tree, examples, lambda: counted_with_rows(tree, lambda _: rows, self.y is None)[0])

    def _match(self, tree: Tree, labelled: bool) -> tuple[Rows, RawTable, dict[str, int]]:
        if (key := (id(tree), labelled)) not in self._matched:
            # A booster's file only numbers its classes, so the table's own names stand instead.
            own = structs.replace(tree, classes=()) if tree.task == "score" else tree
            typer = ColumnTyper(self.raw, self.reading)
            self._matched[key] = match_rows(own, typer, self.y, target=self.target, labelled=labelled)
        return self._matched[key]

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
        values = ColumnTyper(raw, self.reading).measured(column, "numeric").values
        values = values if rows.kept is None else values[rows.kept]
        if not (np.isfinite(values) & (values >= 0)).all():
            raise TableError(f"{column.name!r} has an empty or negative cell; a weight must be a number, 0 or more")
        return values


def check_whole(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} is {value!r}; it must be a whole number, {least} or more")
    return int(value)


def node_id(tree: Tree, node: Any) -> int:
    """The id of a node that is given as itself or by its id."""
    number = check_whole("node", getattr(node, "id", node), 0)
    if number >= len(tree.nodes):
        raise OptionError(f"there is no node {number}; this tree's nodes are 0 to {len(tree.nodes) - 1}")
    return number


def _column(feature: Feature, raw: RawColumn, rows: Rows, typer: ColumnTyper) -> Column:
    """A feature under the tree's name. Categories that only the table has follow the tree's own."""
    values = rows.columns.get(feature.name)
    if feature.kind != "categorical":
        if values is None:
            lenient = name_key(raw.name) in map(name_key, typer.reading.numeric)
            values = typer.measured(raw, feature.kind, lenient=lenient).values
        return typer.finite(raw, Column(feature.name, feature.kind, values.astype(np.float64, copy=False)))
    if values is None:
        return replace(as_categories(raw, typer.reading), name=feature.name)
    if not (new := values == UNSEEN).any():
        return Column(feature.name, "categorical", values, feature.categories)
    others, values = as_categories(raw.take(new), replace(typer.reading, missing=())), values.copy()
    values[new] = len(feature.categories) + others.values
    return Column(feature.name, "categorical", values, (*feature.categories, *others.categories))
