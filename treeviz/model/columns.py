"""Rows as a tree takes them.

Rows come as one array for each tested feature, by name. Numbers and dates are numbers with NaN for a missing
value. Categories are positions in `Feature.categories`, or MISSING or UNSEEN. The features' treatments have been
applied, so a value that they reject is INVALID, or INVALID_NUMBER among numbers.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.model.splits import Threshold
from treeviz.model.tree import Feature, Tree

MISSING = -1
UNSEEN = -2
INVALID = -3
INVALID_NUMBER = -np.inf
# LightGBM's kZeroThreshold, a 32-bit float: smaller magnitudes are zero.
ZERO = float(np.float32(1e-35))

Columns = Mapping[str, NDArray[Any]]


def rejected_rows(features: Iterable[Feature], columns: Columns) -> NDArray[np.bool_] | None:
    """Which rows have an invalid value of one of these features. None if no row has."""
    invalid = [
        columns[feature.name] == (INVALID if feature.kind == "categorical" else INVALID_NUMBER)
        for feature in features
        if feature.name in columns and feature.can_be_invalid()
    ]
    rejected: NDArray[np.bool_] = np.logical_or.reduce(invalid)
    return rejected if rejected.any() else None


def packed_for(trees: Collection[Tree], columns: Columns) -> Columns:
    """The columns as many trees read them fastest: contiguous, and in 32 bits if every split rounds to that."""
    splits = (split for tree in trees for split in tree.splits())
    wide = {split.feature for split in splits if not isinstance(split, Threshold) or split.precision != "float32"}
    # In 32 bits, a huge number would overflow to INVALID_NUMBER.
    wide.update(feature.name for tree in list(trees)[:1] for feature in tree.features if feature.treatments)
    with np.errstate(over="ignore"):
        return {name: np.ascontiguousarray(own, None if name in wide else np.float32) for name, own in columns.items()}
