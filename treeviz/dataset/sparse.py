"""Sparse matrices. XGBoost takes an entry that is not stored as missing, and other libraries take it as 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.model.tree import Tree
from treeviz.tables.limits import check_shape
from treeviz.tables.raw import IN_MEMORY


def with_gaps(trees: Sequence[Tree], table: Any) -> Any:
    """The table, with NaN for the entries that a sparse matrix leaves out if these trees are XGBoost's."""
    is_sparse = hasattr(table, "tocoo")
    for tree in trees:
        _check_kind(tree, table, is_sparse)
    theirs = [tree for tree in trees if tree.origin and tree.origin.library == "XGBoost"]
    if not theirs or not is_sparse or len(table.shape) != 2:
        return table
    # XGBoost's thresholds are training values, so the last bit decides, and a sparse matrix is scaled to another.
    if table.dtype == np.float32 and any(feature.arrays for tree in theirs for feature in tree.features):
        raise TableError(
            "treeviz cannot follow the pipeline's rounding of a sparse matrix of float32; "
            "fit the pipeline on float64, or pass its last step and the scaled matrix"
        )
    if len(theirs) < len(trees):
        raise TableError("a sparse matrix's zeros are missing to XGBoost, and 0 to the other tree; give a dense table")
    check_shape(table.shape[0], table.shape[1], IN_MEMORY)
    stored = table.tocsr().tocoo()
    dense = np.full(table.shape, np.nan, np.result_type(stored.dtype, np.float32))
    dense[stored.row, stored.col] = stored.data
    return dense


def _check_kind(tree: Tree, table: Any, is_sparse: bool) -> None:
    """A QuantileTransformer ranks the zeros of a dense matrix and leaves those of a sparse one, and a tree does one."""
    kind = tree.origin.matrix if tree.origin else None
    if kind == "dense" and is_sparse:
        raise TableError(
            "the pipeline's QuantileTransformer leaves a sparse matrix's zeros alone, and this tree ranks them; "
            "fit it with ignore_implicit_zeros=True, or pass the last step and the transformed matrix"
        )
    if kind == "sparse" and not is_sparse and hasattr(table, "shape"):
        raise TableError(
            "the pipeline's QuantileTransformer ranks a dense table's zeros, and this tree leaves them alone; "
            "give a sparse matrix, or fit it without ignore_implicit_zeros"
        )
