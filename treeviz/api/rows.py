"""A user's rows, read the way a given tree needs them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.model.routing import MISSING, UNSEEN, Columns
from treeviz.model.tree import Label, Tree
from treeviz.tables.examples import raw_columns, typed


class Rows(NamedTuple):
    columns: Columns
    count: int  # type: ignore[assignment]
    # Positions in `classes`, or numbers where there are no classes.
    target: NDArray[Any] | None = None
    # The tree's classes, then any that only these rows have.
    classes: tuple[Label, ...] = ()
    target_name: str | None = None


def read_rows(
    tree: Tree, table: Any, y: Any = None, *, target: str | None = None, labelled: bool = False, **reading: Any
) -> Rows:
    """The columns that the tree tests and, if `labelled`, each row's target."""
    raw = raw_columns(table)
    count = len(next(iter(raw.values())))
    if isinstance(table, np.ndarray):
        raw = dict(zip((feature.name for feature in tree.features), raw.values(), strict=False))
    columns = {}
    for feature in tree.tested_features():
        if feature.name not in raw:
            raise TableError(f"the table has no column {feature.name!r}")
        column = typed(feature.name, raw[feature.name], feature.kind == "categorical")
        columns[feature.name] = column.values
        if feature.kind == "categorical":
            codes = {name: code for code, name in enumerate(feature.categories)}
            found = [codes.get(name.removesuffix(".0"), codes.get(name, UNSEEN)) for name in column.categories]
            columns[feature.name] = np.array([*found, MISSING])[column.values]
    if not labelled:
        return Rows(columns, count)
    name = target or tree.target or (list(raw)[-1] if y is None else "y")
    column = typed(name, raw[name] if y is None else np.asarray(y), bool(tree.classes))
    if column.kind != "categorical":
        return Rows(columns, count, column.values, (), name)
    names = list(dict.fromkeys([*map(str, tree.classes), *column.categories]))
    positions = np.array([names.index(text) for text in column.categories])[column.values]
    return Rows(columns, count, positions, (*tree.classes, *names[len(tree.classes) :]), name)


def read_row(tree: Tree, row: Mapping[str, Any] | Iterable[str]) -> Rows:
    """One row, from a mapping or "COL=VALUE" strings. Columns that are not given are missing."""
    cells = row if isinstance(row, Mapping) else dict(text.split("=", 1) for text in row)
    return read_rows(tree, {feature.name: [cells.get(feature.name)] for feature in tree.features})
