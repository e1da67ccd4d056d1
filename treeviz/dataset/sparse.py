"""A sparse matrix as XGBoost sees it: an entry that is not stored is missing, where other libraries take it as 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.model.tree import Tree
from treeviz.tables.limits import check_shape
from treeviz.tables.raw import IN_MEMORY


def with_gaps(trees: Sequence[Tree], table: Any) -> Any:
    """The table, with NaN for the entries that a sparse matrix leaves out if these trees are XGBoost's."""
    theirs = [tree for tree in trees if tree.origin and tree.origin.library == "XGBoost"]
    if not theirs or not hasattr(table, "tocoo") or len(table.shape) != 2:
        return table
    if len(theirs) < len(trees):
        raise TableError("a sparse matrix's zeros are missing to XGBoost, and 0 to the other tree; give a dense table")
    check_shape(table.shape[0], table.shape[1], IN_MEMORY)
    stored = table.tocsr().tocoo()
    dense = np.full(table.shape, np.nan, np.result_type(stored.dtype, np.float32))
    dense[stored.row, stored.col] = stored.data
    return dense
