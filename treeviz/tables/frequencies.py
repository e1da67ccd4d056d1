"""Rows that each stand for several cases, as in a table of counts."""

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.limits import MAX_CASES, check_shape


def cases(typer: ColumnTyper, position: int) -> NDArray[np.intp]:
    """The row of each case, where the column at `position` says how many cases each row has."""
    table = typer.table
    raw = table.columns[position]
    times = typer.measured(raw, "numeric").values
    is_count = (times >= 0) & (times == np.floor(times))
    if not is_count.all():
        row = int(is_count.argmin())
        cell = raw.text_at(row) or "empty"
        raise TableError(f"{table.where(raw, row)} is {cell}; a frequency must be a whole number, 0 or more")
    total = float(times.sum(dtype=np.float64))
    if not 0 < total <= MAX_CASES:
        limits = f"they must add up to between 1 and {MAX_CASES:,}"
        raise TableError(f"the frequencies of {table.source} add up to {total:,.0f}; {limits}")
    check_shape(int(total), len(table.columns), table.source)
    return np.arange(table.rows).repeat(times.astype(np.intp))
