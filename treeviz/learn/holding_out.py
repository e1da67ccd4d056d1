"""Which rows of a table are held out for testing and validation.

The draw goes by the rows' cells and the seed, so it finds the same rows after the table is sorted or saved otherwise.
"""

from typing import Literal, get_args

import numpy as np

from treeviz.errors import OptionError
from treeviz.learn.fingerprint import MIXERS, Hashes, mix, row_hashes
from treeviz.model.segments import Ints, Segments
from treeviz.model.training import HeldOutShares
from treeviz.options.spelling import option
from treeviz.tables.table import Column, Examples

Part = Literal["training", "test", "validation"]
PARTS: tuple[Part, ...] = get_args(Part)
# A target of numbers is held out evenly from this many bands of its values.
BANDS = 10


def parts_of(examples: Examples, shares: HeldOutShares) -> dict[Part, Ints]:
    """The rows of each part that has a share. Each class, or band of numbers, is divided alike to within a row."""
    if shares.test + shares.validation >= 1:
        raise OptionError(f"{option('test')} and {option('validation')} together leave no rows to learn from")
    left = np.lexsort((_draws(examples, shares.seed), _strata(examples.target)))
    count = len(left)
    parts: dict[Part, Ints] = {}
    wanted: dict[Part, float] = {"test": shares.test, "validation": shares.validation}
    for part, share in wanted.items():
        if not share:
            continue
        size = round(share * count)
        if not 0 < size < len(left):
            lacks = "to learn from" if size else "to hold out"
            raise OptionError(f"{option(part, share)} of {count:,} rows leaves none {lacks}")
        evenly = (2 * np.arange(size, dtype=np.int64) + 1) * len(left) // (2 * size)
        parts[part] = np.sort(left[evenly])
        left = np.delete(left, evenly)
    return {"training": np.sort(left), **parts}


def _draws(examples: Examples, seed: int) -> Hashes:
    """A random number for each row. Rows with the same cells are numbered, so that they need not stay together."""
    hashes = row_hashes(examples)
    order = np.lexsort((hashes,) if examples.weights is None else (examples.weights, hashes))
    alike = Segments(np.unique(hashes, return_counts=True)[1])
    repeats = np.empty(len(hashes), dtype=np.uint64)
    repeats[order] = np.arange(len(order)) - alike.spread(alike.starts)
    return mix(mix(hashes ^ np.uint64(seed % 2**64)) + repeats * MIXERS[0])


def _strata(target: Column) -> Hashes | Ints:
    if target.kind == "categorical":
        return row_hashes(Examples((), target))
    values = target.parts()[0].values.astype(np.float32)
    edges = np.sort(values)[np.arange(1, BANDS) * len(values) // BANDS]
    return edges.searchsorted(values, side="right")
