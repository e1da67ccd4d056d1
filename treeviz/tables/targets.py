"""Whether a target holds classes or amounts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import as_categories
from treeviz.tables.limits import MAX_CLASSES
from treeviz.tables.raw import RawColumn, RawTable, brief
from treeviz.tables.table import Column

FEW_CLASSES, NUMBERED_CLASSES = 20, 50


def as_target(raw: RawColumn, column: Column, task: str | None = None) -> Column:
    """A typed column as a target: categories if it holds classes, otherwise numbers."""
    if column.kind == "date":
        column = as_categories(RawColumn(column.name, column.values, declared="date"), Reading())
    elif column.kind == "numeric" and (task == "classification" or (not task and _are_classes(column.values))):
        # The source's own numbers are exact, where 64-bit floats may not be.
        exact = raw.cells is None and not np.isnan(column.values).any()
        column = as_categories(RawColumn(column.name, raw.values if exact else column.values), Reading())
    if len(column.categories) > MAX_CLASSES:
        raise TableError(
            f"the target {brief(column.name)} has {len(column.categories):,} classes, and the limit is "
            f"{MAX_CLASSES:,}; choose another column with {option('target', ...)}"
        )
    return column


def without_target(absent: NDArray[Any], name: str, table: RawTable) -> str:
    """The note on rows that have no target."""
    count, first = int(absent.sum()), table.line(int(absent.argmax()))
    rows = f"1 row (row {first})" if count == 1 else f"{count:,} rows (the first is row {first})"
    return f"left out {rows} with no value for the target {brief(name)}"


def _are_classes(values: NDArray[np.float64]) -> bool:
    """Whether numbers are a few whole ones that come again and again, rather than amounts."""
    values = values[~np.isnan(values)]
    if not len(values) or (np.rint(values) != values).any() or len(np.unique(values[:1000])) > NUMBERED_CLASSES:
        return False
    distinct = np.unique(values)
    count, rows = len(distinct), len(values)
    if count <= 2 or (count <= FEW_CLASSES and rows >= 2 * count):
        return True
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == count - 1
    return bool(numbered and (count <= 3 or count < min(rows, 6) or (count <= NUMBERED_CLASSES and rows >= 5 * count)))
