"""Durations as scikit-learn sees them: a count of their dtype's ticks, where treeviz's own tables count days."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.model.tree import Tree
from treeviz.tables.frames import library_of


def as_libraries_count(trees: Sequence[Tree], table: Any) -> Any:
    """The table, with its durations in ticks if that is what these trees were fitted on."""
    theirs = [tree for tree in trees if tree.origin and tree.origin.library == "scikit-learn"]
    if not theirs:
        return table
    ticked = _in_ticks(table, {feature.name for tree in theirs for feature in tree.features})
    if ticked is not table and len(theirs) < len(trees):
        raise TableError("scikit-learn counts a duration in ticks, and the other tree in days; give numbers to both")
    return ticked


def _in_ticks(table: Any, features: set[str]) -> Any:
    """The table with durations as numbers, in the finest unit that any of them has. NaT becomes the least int64."""
    if isinstance(table, np.ndarray):
        return table.astype(np.int64).astype(float) if table.dtype.kind == "m" else table
    if not (library := library_of(table)) or len(table.shape) != 2:
        return table
    names = [
        name
        for name, dtype in zip(table.columns, table.dtypes, strict=True)
        if str(dtype).startswith(("timedelta64", "Duration"))
    ]
    if not (names := [name for name in names if str(name) in features] or names):
        return table
    spans = [table[name].to_numpy() for name in names]
    ticks = (own.astype(np.result_type(*spans)).astype(np.int64).astype(float) for own in spans)
    if library == "polars":
        import polars as pl

        return table.with_columns(map(pl.Series, names, ticks))
    table = table.copy(deep=False)
    for name, own in zip(names, ticks, strict=True):
        table[name] = own
    return table
