"""Which columns share an array as they pass through a pipeline, since that decides their precision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.importers.common.columns import ModelColumn, Step

Columns = Sequence[ModelColumn]


def stacked(step: Any, columns: Columns) -> Columns:
    """A step's output, which is one array unless the step gives a frame."""
    from sklearn.utils._set_output import _get_output_config

    return in_one_array(columns) if _get_output_config("transform", step)["dense"] == "default" else columns


def in_one_array(columns: Columns) -> Columns:
    """The columns once they share a type, which has 32 bits only if none of them has more."""
    arrays = {_array_of(column) for column in columns}
    if None not in arrays:
        shared = frozenset[str]().union(*filter(None, arrays))
        return [replace(column, array=shared) for column in columns]
    widened = (
        column.then(np.float64) if column.scaled_in and column.array is not None else column for column in columns
    )
    return [replace(column, array=None) for column in widened]


def _array_of(column: ModelColumn) -> frozenset[str] | None:
    is_untouched = column.array == frozenset() and column.categories is None
    return frozenset([column.feature]) if is_untouched else column.array


def scaled(column: ModelColumn, step: Step) -> ModelColumn:
    """The column after a step of arithmetic, whose rounding depends on the type of the array that it is in."""
    array = _array_of(column)
    if array is not None and array not in column.scaled_in:
        column = replace(column, scaled_in=(*column.scaled_in, array))
    return column.then(step)
