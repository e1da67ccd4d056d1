"""A hash by which a training table is recognised, however it was saved."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from treeviz.tables.table import Column, Examples

Hashes = NDArray[np.uint64]

# SplitMix64's odd multipliers.
MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
CHUNK = 1 << 14


def fingerprint(examples: Examples) -> str:
    """The same for the same feature and target cells, whatever the order of rows and columns or the case of text.

    Numbers count to 32-bit precision, which every file format keeps. Weights do not count.
    """
    return f"{int(row_hashes(examples).sum()):016x}"


def row_hashes(examples: Examples) -> Hashes:
    """A hash of each row's cells, which does not depend on the other rows."""
    columns = [(column, _hash(column.name)) for column in examples.features]
    columns += [(column, at) for at, column in enumerate(examples.target.parts())]
    names = [np.array([*map(_hash, column.categories), 0], dtype=np.uint64) for column, _ in columns]
    hashes = np.zeros(len(examples.target.values), dtype=np.uint64)
    for start in range(0, len(hashes), CHUNK):
        rows = slice(start, start + CHUNK)
        for (column, salt), categories in zip(columns, names, strict=True):
            hashes[rows] += mix(_cells(column, rows, categories) ^ np.uint64(salt))
    return mix(hashes)


def _cells(column: Column, rows: slice, categories: Hashes) -> Hashes:
    values = column.values[rows]
    if column.kind == "categorical":
        return categories.take(values)
    with np.errstate(over="ignore"):
        single = values.astype(np.float32) + np.float32(0)  # -0 is 0
    single[np.isnan(single)] = np.nan  # of which there are many bit patterns
    return single.view(np.uint32).astype(np.uint64)


def _hash(text: str) -> int:
    plain = "".join(text.casefold().split())
    return int.from_bytes(blake2b(plain.encode(errors="replace"), digest_size=8).digest())


def mix(hashes: Hashes) -> Hashes:
    """Scrambles the bits, in place."""
    for mixer in MIXERS:
        hashes ^= hashes >> np.uint64(30)
        hashes *= mixer
    return hashes
