"""Columns from NumPy, pandas and polars. Each library is touched only when the caller has used it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError, listing
from treeviz.tables.forking import polars_is_safe
from treeviz.tables.raw import RawColumn, factorize, from_cells, from_codes, nested
from treeviz.tables.table import MISSING

HEAD_ROWS, BLOCK_ROWS, HASH_SLOTS = 5_000, 1 << 15, 1 << 18


def library_of(value: object) -> str | None:
    """The library of a pandas or polars object, or of one of a subclass."""
    homes = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    return next((name for name in ("pandas", "polars") if name in homes), None)


def from_values(name: str, values: Any) -> RawColumn:
    """A column from a series, an array or any other sequence."""
    library = library_of(values)
    if library and len(values.shape) == 2 and values.shape[1] == 1:
        values = values.iloc[:, 0] if library == "pandas" else values.to_series()
    if library and len(values.shape) == 1:
        return from_pandas(name, values) if library == "pandas" else from_polars(name, values)
    if hasattr(values, "__array__"):
        return from_array(name, values if isinstance(values, np.ma.MaskedArray) else np.asarray(values))
    if isinstance(values, str | bytes | dict | set) or not hasattr(values, "__iter__"):
        raise TableError(f"column {name!r} is a {type(values).__name__}; it must be a list with a value for each row")
    cells = list(values)
    types = set(map(type, cells))
    if cells and (types <= {float, np.float64} or types in ({np.float32}, {np.float16})):
        return RawColumn(name, np.array(cells))
    return from_cells(name, cells)


def from_array(name: str, array: NDArray[Any]) -> RawColumn:
    """Numbers stay where they are, uncopied."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise TableError(f"{name!r} has the shape {array.shape}; it must have one value for each row")
    if array.dtype.names:
        raise TableError(f"{name!r} holds records of {listing(array.dtype.names)}; it must have one value for each row")
    kind = array.dtype.kind
    if kind == "c":
        raise TableError(f"column {name!r} holds complex numbers, which have no order to split on")
    if isinstance(array, np.ma.MaskedArray) or kind not in "fiubMm":
        return from_cells(name, array.tolist())
    if kind == "b":
        distinct, codes = factorize(array, np.zeros(len(array), dtype=bool))
        return RawColumn(name, codes, distinct.tolist())
    if kind == "M":
        since = array.astype("datetime64[us]") - np.datetime64(0, "us")
        return RawColumn(name, since / np.timedelta64(1, "D"), declared="date")
    return RawColumn(name, array / np.timedelta64(1, "D") if kind == "m" else array)


def from_pandas(name: str, series: Any) -> RawColumn:
    dtype = series.dtype
    if dtype.name == "category":
        values = getattr(series, "array", series)
        column = from_codes(name, np.asarray(values.codes), values.categories.tolist(), "categorical")
        return replace(column, ordered=bool(values.ordered))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return from_array(name, np.asarray(series))
    if dtype.kind == "f" or (dtype.kind in "iu" and not _is_long(series.dropna())):
        width = np.float32 if dtype.kind == "f" and dtype.itemsize == 4 else np.float64
        return RawColumn(name, series.to_numpy(dtype=width, na_value=np.nan))
    if dtype.kind == "M":
        return from_array(name, series.to_numpy(dtype="datetime64[us]"))
    try:
        codes, distinct = series.factorize()
    except TypeError:
        return from_cells(name, series.tolist())
    return from_codes(name, codes, distinct.tolist())


def from_polars(name: str, series: Any) -> RawColumn:
    import polars as pl

    dtype = series.dtype
    if isinstance(dtype, pl.Enum):
        return RawColumn(name, _enum_codes(series), dtype.categories.to_list(), "categorical", ordered=True)
    if dtype == pl.String and not polars_is_safe():
        return from_cells(name, series.to_list())
    if dtype in (pl.String, pl.Categorical):
        return RawColumn(name, *_factorize_text(series.cast(pl.String)), None if dtype == pl.String else "categorical")
    if str(dtype) in ("Int128", "UInt128") or (dtype.is_integer() and series.null_count() and _is_long(series)):
        return from_cells(name, series.to_list())
    if dtype.is_decimal():
        series = series.cast(pl.Float64)
    if dtype.is_nested():
        return nested(name, len(series), dtype.base_type())
    if dtype.is_numeric() or dtype in (pl.Date, pl.Datetime, pl.Duration) or dtype == pl.Boolean:
        return from_array(name, series.to_numpy())
    return from_cells(name, series.to_list())


def _is_long(whole: Any) -> bool:
    """Whether a series of whole numbers has some that a float would round."""
    return bool(len(whole)) and max(int(whole.max() or 0), -int(whole.min() or 0)) > 2**53


def _factorize_text(series: Any) -> tuple[NDArray[np.int32], list[str]]:
    """The first rows usually hold every value, and the rest are found by their hash, which is quicker than by text."""
    import polars as pl

    distinct = series.head(HEAD_ROWS).drop_nulls().unique(maintain_order=True)
    hashes = series.hash().to_numpy()
    if len(distinct) == HEAD_ROWS and not series.null_count() and np.diff(np.sort(hashes)).all():
        return np.arange(len(series), dtype=np.int32), series.to_list()  # names or IDs, all different
    codes, late = _look_up(hashes, pl.concat([distinct, distinct.clear(1)]).hash().to_numpy())
    if len(late):
        rest = series.gather(late)
        known = len(distinct)
        distinct = pl.concat([distinct, rest.drop_nulls()]).unique(maintain_order=True)
        all_new = len(distinct) == known + len(rest)
        codes[late] = np.arange(known, len(distinct)) if all_new else _enum_codes(rest.cast(pl.Enum(distinct)))
    return codes, distinct.to_list()


def _look_up(hashes: NDArray[np.uint64], known: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Each hash's position in `known`, whose last is that of a null; and the rows that were not found."""
    mask = min(HASH_SLOTS, 1 << (8 * len(known) ** 2).bit_length()) - 1
    # A slot that stays empty points at the first value, whose hash belongs in another slot and so cannot match.
    table = np.zeros(mask + 1, dtype=np.int32)
    table[known.view(np.int64) & mask] = [*range(len(known) - 1), MISSING]
    codes = np.empty(len(hashes), dtype=np.int32)
    found = np.empty(len(hashes), dtype=bool)
    for start in range(0, len(hashes), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        table.take(hashes[rows].view(np.int64) & mask, out=codes[rows], mode="clip")
        np.equal(known.take(codes[rows], mode="wrap"), hashes[rows], out=found[rows])
    return codes, np.flatnonzero(~found)


def _enum_codes(series: Any) -> NDArray[np.int32]:
    codes = np.array(series.to_physical().fill_null(0).to_numpy(), dtype=np.int32)
    if series.null_count():
        np.putmask(codes, series.is_null().to_numpy(), MISSING)
    return codes
