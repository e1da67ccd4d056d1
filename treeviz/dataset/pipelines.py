"""Columns in memory as a scikit-learn pipeline sees them: in 32 bits or in 64, and with None apart from NaN."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.model.treatments import BLANK_CATEGORIES, Blank
from treeviz.model.tree import Feature, Tree
from treeviz.tables.frames import library_of
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable

IS_BLANK: dict[Blank, Callable[[object], bool]] = {
    "None": lambda cell: cell is None,
    "NaN": lambda cell: isinstance(cell, float | np.floating) and bool(cell != cell),
}


def as_pipeline_sees(tree: Tree, table: Any, raw: RawTable, places: Mapping[str, int]) -> RawTable:
    """`raw`, which was read from `table`, as this tree's pipeline takes it. `places` has each feature's column."""
    columns = list(raw.columns)
    features = [feature for feature in tree.features if feature.name in places]
    given = {feature.name: columns[places[feature.name]] for feature in features}
    for name, column in in_scaled_precision(features, given, _keeps_32_bits(table)).items():
        columns[places[name]] = column
    for feature in features:
        at = places[feature.name]
        if feature.blank and not raw.is_file and columns[at].empty().any():
            columns[at] = with_blanks(columns[at], _cells(table, raw, at), feature.blank)
    return replace(raw, columns=tuple(columns))


def _keeps_32_bits(table: Any) -> bool:
    """scikit-learn makes 64-bit floats of a polars frame and of a list of lists, whatever they hold."""
    is_rows = isinstance(table, Sequence) and not isinstance(table, str) and not _is_records(table)
    return not is_rows and library_of(table) != "polars"


def _is_records(table: Any) -> bool:
    return isinstance(table, Sequence) and all(isinstance(row, Mapping) for row in table[:1])


def in_scaled_precision(
    features: Sequence[Feature], columns: Mapping[str, RawColumn], keeps_32_bits: bool = True
) -> dict[str, RawColumn]:
    """The columns whose type a pipeline changes before it scales them, in that type.

    Routing takes a column of 32-bit floats as one that is scaled in 32 bits.
    """
    dtypes: dict[int, list[np.dtype[Any]]] = defaultdict(list)
    scaled = [feature for feature in features if feature.arrays and feature.name in columns]
    for feature in scaled:
        for array in feature.arrays:
            dtypes[array].append(_dtype(columns[feature.name]))
    joint = {array: np.result_type(*set(own)) if keeps_32_bits else np.dtype(float) for array, own in dtypes.items()}
    changed = {}
    for feature in scaled:
        column = columns[feature.name]
        kinds = {joint[array] if joint[array].kind == "f" else np.dtype(float) for array in feature.arrays}
        if len(kinds) > 1 or np.dtype(np.float16) in kinds:
            raise TableError(
                f"the pipeline would scale {feature.name!r} in {' and '.join(sorted(map(str, kinds)))}, whose "
                "rounding treeviz cannot follow; give all numbers as float64, or all as float32"
            )
        (kind,) = kinds
        if column.cells is None and column.values.dtype != kind and np.float32 in (kind, column.values.dtype):
            changed[feature.name] = replace(column, values=column.values.astype(kind))
        elif kind == np.float32 and _dtype(column) == np.bool_ and column.cells:
            changed[feature.name] = RawColumn(column.name, np.array(column.cells, kind)[column.values])
    return changed


def _dtype(column: RawColumn) -> np.dtype[Any]:
    if column.cells is None:
        return column.values.dtype
    is_truths = all(type(cell) is bool for cell in column.cells) and not column.empty().any()
    return np.dtype(bool if is_truths else object)


def with_blanks(column: RawColumn, given: Sequence[object], blank: Blank) -> RawColumn:
    """The column with a category for the cells that were given as this blank."""
    if len(given) != len(column.values):
        return column
    rows = [row for row in np.flatnonzero(column.empty()).tolist() if IS_BLANK[blank](given[row])]
    if not rows:
        return column
    column = column.as_cells()
    cells = [*(column.cells or ()), BLANK_CATEGORIES[blank]]
    values = column.values.copy()
    values[rows] = len(cells) - 1
    return replace(column, values=values, cells=cells)


def _cells(table: Any, raw: RawTable, position: int) -> Sequence[object]:
    """One column of a table in memory, as the Python objects that it was given as. Empty if they cannot be told."""
    library = library_of(table)
    if library and len(getattr(table, "shape", ())) == 2:
        series = table.iloc[:, position] if library == "pandas" else table.to_series(position)
        return list(series.to_numpy())
    if isinstance(table, np.ndarray):
        return list(table[:, position]) if table.ndim == 2 else []
    if isinstance(table, Mapping) or library == "pandas":
        cells = list(dict(table).values())[position]
        return list(cells) if np.iterable(cells) and not isinstance(cells, str) else [cells]
    if _is_records(table):
        keys = list(dict.fromkeys(key for row in table for key in row))
        # A key that a record lacks is neither blank.
        return [row.get(keys[position], "") for row in table]
    if isinstance(table, Sequence):
        return [row[position] for row in table[len(table) - raw.rows :]]
    return []


def likely_places(tree: Tree, raw: RawTable, target: str | None, ignored: Collection[int]) -> dict[str, int]:
    """Each feature's column, if the table matches the tree at all. Matching itself reports a table that does not."""
    names = Names(raw.names, raw.source)
    found = {feature.name: names.find(feature.name) for feature in tree.features if raw.named}
    if places := {name: at for name, at in found.items() if at is not None}:
        return places
    free = [at for at, name in enumerate(raw.names) if name != (target or tree.target) and at not in ignored]
    return dict(zip((feature.name for feature in tree.features), free, strict=False))
