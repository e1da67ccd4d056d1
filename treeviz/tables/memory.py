"""Tables that are already in memory: frames, arrays, dicts of columns, rows and records."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.expected import NOTHING, Expected
from treeviz.tables.frames import from_array, from_values, library_of
from treeviz.tables.grid import read_grid
from treeviz.tables.limits import check_shape
from treeviz.tables.raw import IN_MEMORY, RawColumn, RawTable, auto_name
from treeviz.tables.text import name_key

ACCEPTED = "give a path, a data frame, a dict of columns, a 2-D array or a list of rows"


def read_memory(table: Any, reading: Reading, expected: Expected, source: str = IN_MEMORY) -> RawTable:
    raw = replace(_read(table, reading, expected), source=source)
    if reading.names and not raw.named:
        reading = replace(reading, names=tuple(expected.completed(reading.names, len(raw.columns))))
    return renamed(raw, reading)


def renamed(raw: RawTable, reading: Reading) -> RawTable:
    if not reading.names:
        return raw
    if len(reading.names) != len(raw.columns):
        raise TableError(
            f"{option('names', ...)} gives {len(reading.names)} names, and {raw.source} has {len(raw.columns)} columns"
        )
    columns = (replace(column, name=name) for column, name in zip(raw.columns, reading.names, strict=True))
    return replace(raw, columns=tuple(columns), named=True)


def _read(table: Any, reading: Reading, expected: Expected) -> RawTable:
    library = library_of(table)
    if library == "polars" and hasattr(table, "collect"):
        table = table.collect()
    if library and len(table.shape) == 2:
        check_shape(*table.shape, IN_MEMORY)  # type: ignore[call-arg]
        pairs = list(table.items() if library == "pandas" else zip(table.columns, table, strict=True))
        return _of_columns([from_values(str(name), series) for name, series in pairs], table.shape[0])
    if library == "pandas" and all(isinstance(key, str) for key in table.index):
        return _of_records([dict(zip(table.index, table.to_numpy(), strict=True))])
    if isinstance(table, Mapping):
        if table and all(
            value is None or np.isscalar(value) or hasattr(value, "isoformat") for value in table.values()
        ):
            return _of_records([table])
        return _of_columns([from_values(str(name), values) for name, values in table.items()])
    if hasattr(table, "toarray"):
        check_shape(*table.shape, IN_MEMORY)  # type: ignore[call-arg]
        table = table.toarray()
    if hasattr(table, "__arrow_c_stream__") and not library:
        import polars as pl

        return _read(pl.DataFrame(table), reading, expected)
    if hasattr(table, "__array__"):
        return _of_array(table if isinstance(table, np.ma.MaskedArray) else np.asarray(table))
    if not isinstance(table, Iterable) or isinstance(table, bytes):
        raise TableError(f"a {type(table).__name__} is not a table; {ACCEPTED}")
    return _of_rows(list(table), reading, expected)


def read_parquet(data: bytes, source: str) -> RawTable:
    import polars as pl

    try:
        frame = pl.scan_parquet(io.BytesIO(data))
        check_shape(frame.select(pl.len()).collect().item(), len(frame.collect_schema()), source)
        table = frame.select(pl.exclude(r"^__index_level_\d+__$")).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as cause:
        raise TableError(f"{source} cannot be read as Parquet: {str(cause).splitlines()[0]}") from None
    return read_memory(table, Reading(), NOTHING, source)


def _of_columns(columns: Sequence[RawColumn], rows: int | None = None, named: bool = True) -> RawTable:
    rows = len(columns[0].values) if columns else rows or 0
    for column in columns:
        if len(column.values) != rows:
            raise TableError(
                f"column {column.name!r} has {len(column.values):,} values, and {columns[0].name!r} has {rows:,}"
            )
    return RawTable(tuple(columns), rows, named=named)


def _of_array(array: Any) -> RawTable:
    if array.dtype.names:
        return _of_columns([from_array(name, array[name]) for name in array.dtype.names])
    if array.ndim != 2:
        raise TableError(
            f"the array has the shape {array.shape}; it must have rows and columns, as in [[1, 2], [3, 4]]"
        )
    check_shape(len(array), array.shape[1], IN_MEMORY)
    columns = [from_array(auto_name(position), array[:, position]) for position in range(array.shape[1])]
    return _of_columns(columns, len(array), named=False)


def _of_records(records: Sequence[Mapping[Any, Any]]) -> RawTable:
    keys = dict.fromkeys(chain.from_iterable(records))
    check_shape(len(records), len(keys), IN_MEMORY)
    return _of_columns([from_values(str(key), [record.get(key) for record in records]) for key in keys], len(records))


def _of_rows(rows: list[Any], reading: Reading, expected: Expected) -> RawTable:
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _of_records(rows)
    if rows and all(hasattr(row, "_asdict") for row in rows):
        return _of_records([row._asdict() for row in rows])
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | bytes | Mapping) or not hasattr(row, "__len__"):
            raise TableError(f"row {number} is a {type(row).__name__}, not a list of cells; one row is [[1, 2]]")
        if len(row) != len(rows[0]):
            raise TableError(f"row {number} has {len(row)} cells, and row 1 has {len(rows[0])}")
    if rows and (_starts_with_header(rows, expected) if reading.header is None else reading.header):
        cells = (["" if cell is None else cell for cell in row] for row in rows)
        return read_grid(enumerate(cells, 1), IN_MEMORY, replace(reading, header=True, skip=0, names=()), expected)
    columns = [from_values(auto_name(position), cells) for position, cells in enumerate(zip(*rows, strict=True))]
    return _of_columns(columns, len(rows), named=False)


def _starts_with_header(rows: list[Any], expected: Expected) -> bool:
    """Rows are data, unless the first is all text and names a column that the caller asked for, just once."""
    if len(rows) < 2 or not all(isinstance(cell, str) for cell in rows[0]):
        return False
    keys = set(map(name_key, expected.names))
    return any(
        name_key(cell) in keys and all(row[position] != cell for row in rows[1:])
        for position, cell in enumerate(rows[0])
    )
