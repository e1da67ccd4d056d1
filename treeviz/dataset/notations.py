"""What a table tells a tree about how its features are written."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from treeviz.dataset.features import feature_columns
from treeviz.dataset.rows import Rows
from treeviz.errors import TableError
from treeviz.model.columns import MISSING, UNSEEN, Columns
from treeviz.model.notation import OF_ALL_VALUES, Notation
from treeviz.model.privacy import category_hash
from treeviz.model.splits import thresholds_of
from treeviz.model.thresholds import are_cents
from treeviz.model.tree import Feature, Tree
from treeviz.options.reading import Reading
from treeviz.tables.categories import Matcher
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.raw import from_cells, recode
from treeviz.tables.table import Column


def with_new_categories(tree: Tree, rows: Rows, typer: ColumnTyper) -> tuple[Tree, Columns]:
    """The tree with the table's further categories among those of its tested features, and the rows coded by them."""
    features = tree.features_by_name()
    columns = dict(rows.columns)
    for own in tree.tested_features():
        if own.kind == "categorical" and (columns[own.name] == UNSEEN).any():
            tested = structs.replace(tree, features=(own,))
            (column,) = feature_columns(tested, columns, {own.name: rows.places[own.name]}, typer)
            columns[own.name] = column.values
            # A new category has no place in an order.
            notation = structs.replace(own.notation, ordered=False)
            features[own.name] = structs.replace(own, categories=column.categories, notation=notation)
    is_same = tuple(features.values()) == tree.features
    return tree if is_same else structs.replace(tree, features=tuple(features.values())), columns


def with_notations(tree: Tree, rows: Rows, typer: ColumnTyper) -> Tree:
    """The tree with notations that are true of these rows. An import gains theirs; a learned tree may lose its own."""
    splits = (cut for node in tree.nodes for cut in thresholds_of(node.split))
    not_flags = {split.feature for split in splits if split.takes_first(1) or not split.takes_first(0)}

    def noted(feature: Feature) -> Feature:
        if feature.kind != "numeric" or feature.name not in rows.columns:
            return feature
        own = feature.notation
        seen = _seen(feature, rows, typer)
        holds = {name: getattr(seen, name) for name in OF_ALL_VALUES}
        if tree.training:
            own = structs.replace(own, **{name: getattr(own, name) and holds[name] for name in holds})
        else:
            own = own if own.symbol else structs.replace(own, prefix=seen.prefix, unit=seen.unit)
            holds["flag"] &= feature.name not in not_flags
            holds["cents"] &= not seen.whole
            own = structs.replace(own, **holds)
        return structs.replace(feature, notation=own)

    return structs.replace(tree, features=tuple(map(noted, tree.features)))


def _seen(feature: Feature, rows: Rows, typer: ColumnTyper) -> Notation:
    raw, values = rows.table.columns[rows.places[feature.name]], rows.columns[feature.name]
    column = Column(feature.name, "numeric", np.where(np.isinf(values), np.nan, values))
    if raw.cells is not None:
        with suppress(TableError):
            # The unit holds only if the tree takes the numbers as they are written: 45% may have become 0.45.
            if np.array_equal((written := typer.measured(raw, "numeric")).values, values, equal_nan=True):
                column = replace(column, notation=written.notation)
    column = typer.finite(raw, column)
    return structs.replace(column.notation, cents=are_cents(column.values))


def in_declared_order(column: Column, feature: Feature) -> Column:
    """An ordered feature's column in the tree's order. A category that has no place in it is missing."""
    if not feature.notation.ordered or not (feature.categories or feature.notation.order):
        return column
    order = feature.categories or _named_order(column, feature.notation.order)
    names = from_cells(column.name, list(column.categories))
    found = recode(names.values, Matcher(order).positions(names, Reading()))
    values = recode(column.values, np.maximum(found, MISSING).tolist())
    return Column(column.name, "categorical", values, order, notation=feature.notation)


def _named_order(column: Column, hashes: tuple[str, ...]) -> tuple[str, ...]:
    """The column's categories that have these hashes, in their order."""
    names = {category_hash(name): name for name in column.categories}
    return tuple(names[hashed] for hashed in hashes if hashed in names)
