"""Counting a user's rows through a tree."""

from collections.abc import Callable
from dataclasses import replace as changed
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz.analysis import recount as analysis
from treeviz.api.loading import NAME_KEYWORDS, as_tree
from treeviz.api.tree import Tree
from treeviz.dataset.rows import Rows, read_rows
from treeviz.errors import TableError, listing
from treeviz.model import tree as model
from treeviz.model.routing import UNSEEN


def recount(tree: Any, table: Any, y: Any = None, *, target: str | None = None, **reading: Any) -> Tree:
    """The same splits and predictions, with the counts, entropy, gain and gain ratio of these rows.

    `tree` is a Tree, or anything that `load` or `from_model` reads. The true classes or values are `y`, or the
    column `target`: by default the tree's own target, or else the last column.
    """
    names = {key: reading.pop(key) for key in NAME_KEYWORDS & reading.keys()}
    own = as_tree(tree, **names).model

    def read(tree: model.Tree) -> Rows:
        return read_rows(tree, table, y, target=target, labelled=True, **reading)

    return Tree(counted_with_rows(own, read, y is None)[0])


def counted_with_rows(own: model.Tree, read: Callable[[model.Tree], Rows], named: bool) -> tuple[model.Tree, Rows]:
    """The recounted tree and the rows that `read` gave for it. `named` says that the target is a column."""
    rows = _booster_rows(own, read) if own.task == "score" else read(own)
    assert rows.target is not None
    _check_categories(own, rows)
    if own.task == "classification" and rows.target.min() >= len(own.classes):
        raise TableError(
            f"the tree's classes are {listing(own.classes, 4)}, and those of {rows.target_name!r} are "
            f"{listing(rows.classes[len(own.classes) :], 4)}; name the tree's in order with --class-names, "
            "or pick another column with --target"
        )
    counted = analysis.recount(own, rows.columns, rows.count, rows.target, rows.classes)
    return replace(counted, target=own.target or (rows.target_name if named else None)), rows


def _booster_rows(tree: model.Tree, read: Callable[[model.Tree], Rows]) -> Rows:
    """A booster's file only numbers its classes. Its scores predict none, so a table's own names can stand instead."""
    if not tree.classes or tree.classes != tuple(range(len(tree.classes))):
        return read(tree)
    rows = read(replace(tree, classes=()))
    assert rows.target is not None
    if not rows.classes:
        return read(tree)
    names, numbers = list(map(str, rows.classes)), list(map(str, tree.classes))
    classes = tree.classes if set(names) <= set(numbers) else tuple(sorted(rows.classes, key=str))
    position = {str(label): index for index, label in enumerate(classes)}
    return changed(rows, target=np.array([position[name] for name in names])[rows.target], classes=classes)


def _check_categories(tree: model.Tree, rows: Rows) -> None:
    """A model that knows only codes would send every named category one way, and the counts would look real."""
    for feature in tree.tested_features():
        if feature.kind == "categorical" and all(name.isdecimal() for name in feature.categories):
            codes = rows.columns[feature.name]
            if len(feature.categories) > 1 and codes.max() < 0 and (codes == UNSEEN).sum() > len(feature.categories):
                raise TableError(
                    f"the tree knows {feature.name!r} by the codes {listing(feature.categories, 4)}, and the table "
                    f"has none of them; name the codes in order with --categories {feature.name}=A,B,..."
                )
