"""Nodes' counts from arrays."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from treeviz.model.counts import Counts, SparseCounts
from treeviz.model.segments import Floats, Ints

# With no more classes than this, every count is kept. With more, a node that holds this share of them keeps all too.
FEW_CLASSES, DENSE_SHARE = 32, 0.25


def packed(nodes: Ints, classes: Ints, amounts: Floats, shape: tuple[int, int]) -> list[Counts]:
    """The rows of a table of nodes by classes, from its cells that are not 0. Each node's come in order of class."""
    count, size = shape
    if size <= FEW_CLASSES:
        table = np.zeros(shape)
        table[nodes, classes] = amounts
        return list(zip(*_shared_floats(table).T.tolist(), strict=True))
    order = nodes.argsort(kind="stable")
    at = tuple(np.arange(size).astype(object)[classes[order]].tolist())
    held = tuple(_shared_floats(amounts[order]).tolist())
    edges = nodes[order].searchsorted(np.arange(count + 1)).tolist()
    rows = (SparseCounts(size, at[start:end], held[start:end]) for start, end in pairwise(edges))
    return [row if len(row.at) < DENSE_SHARE * size else tuple(row) for row in rows]


def _shared_floats(amounts: Floats) -> NDArray[np.object_]:
    """Most counts are 0 or small, so they share one float each rather than fill memory with copies."""
    small = np.arange(256.0).astype(object)
    cells = small[np.minimum(amounts, len(small) - 1).astype(np.uint8)]
    other = (amounts >= len(small)) | (amounts != np.floor(amounts))
    cells[other] = amounts[other]
    return cells
