"""A table as features and a target."""

import csv
import os
from pathlib import Path
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.notes import note
from treeviz.tables.options import Reading
from treeviz.tables.table import Column, Examples, Table

DEFAULT = Reading()


def raw_columns(table: Any) -> dict[str, Any]:
    if isinstance(table, str | os.PathLike):
        head, *rows = csv.reader(Path(table).read_text("utf-8").splitlines())
        return dict(zip(head, map(list, zip(*rows, strict=True)), strict=True))
    if isinstance(table, dict):
        return {str(name): values for name, values in table.items()}
    if hasattr(table, "columns"):
        return {str(name): table[name].to_numpy() for name in table.columns}
    if isinstance(table[0], dict):
        return {name: [row.get(name) for row in table] for name in table[0]}
    array = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    return {f"x{index}": array[:, index] for index in range(array.shape[1])}


def typed(name: str, values: Any, categorical: bool) -> Column:
    if not categorical and isinstance(values, np.ndarray) and values.dtype.kind in "fiu":
        return Column(name, "numeric", values.astype(float, copy=False))
    cells = values.tolist() if isinstance(values, np.ndarray) else values
    cells = [None if cell != cell or cell == "" else cell for cell in cells]
    if not categorical and not any(isinstance(cell, bool) for cell in cells):
        try:
            return Column(name, "numeric", np.array([np.nan if cell is None else float(cell) for cell in cells]))
        except ValueError:
            pass
    labels = {cell: code for code, cell in enumerate(cell for cell in dict.fromkeys(cells) if cell is not None)}
    codes = np.array([labels.get(cell, -1) for cell in cells], dtype=np.int32)
    return Column(name, "categorical", codes, tuple(map(str, labels)), tuple(labels))


def read_table(table: Any, reading: Reading = DEFAULT) -> Table:
    """Every column of a table, typed."""
    columns = tuple(typed(name, values, name in reading.categorical) for name, values in raw_columns(table).items())
    return Table(columns, len(columns[0].values))


def read_examples(
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    weights: Any = None,
    task: str | None = None,
    reading: Reading = DEFAULT,
) -> Examples:
    """The rows to learn from."""
    raw = {name: values for name, values in raw_columns(table).items() if name not in reading.ignore}
    if isinstance(weights, str):
        weights = raw.pop(weights)
    if y is None:
        if target is None:
            target = list(raw)[-1]
            note(f"target: {target} (the last column)")
        if target not in raw:
            raise TableError(f"there is no column {target!r}")
        y = raw.pop(target)
    y = y.to_numpy() if hasattr(y, "to_numpy") else y
    column = typed(target or "y", y, task == "classification" or target in reading.categorical)
    if column.kind == "numeric" and task != "regression":
        distinct = np.unique(column.values)
        if len(distinct) <= 30 and not (distinct % 1).any():
            column = typed(column.name, y, True)
    features = tuple(typed(name, values, name in reading.categorical) for name, values in raw.items())
    return Examples(features, column, None if weights is None else np.asarray(weights, dtype=float))
