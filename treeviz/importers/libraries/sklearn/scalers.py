"""Transformers that map each column on its own, in rising order, with the arithmetic that scikit-learn uses."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
import sklearn

from treeviz.importers.common.columns import ModelColumn, Step, is_missing
from treeviz.importers.libraries.sklearn.arrays import Columns, in_one_array, scaled

RISING = (np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1, np.arcsinh, np.tanh)
# Since version 1.8, StandardScaler rounds its mean and its scale to the type of its input.
ROUNDS_ITS_SCALE = tuple(map(int, re.findall(r"\d+", sklearn.__version__)[:2])) >= (1, 8)


def _each(make: Callable[[Any, int, bool], Step]) -> Callable[[Any, Columns], Columns]:
    """The rule for a transformer that maps each column on its own, in rising order."""

    def rule(step: Any, columns: Columns) -> Columns:
        floats = (replace(column, keeps_none=False) for column in in_one_array(columns))
        return [scaled(column, make(step, index, column.sparse)) for index, column in enumerate(floats)]

    return rule


def _in_place(operation: np.ufunc, values: Any, operand: Any) -> Any:
    """As `values -= operand` and its like, which work in the wider type and round to that of the values."""
    return operation(values, operand).astype(values.dtype, copy=False)


def _shift_and_divide(shift: Any, scale: Any, index: int, sparse: bool, rounds: bool = False) -> Step:
    """With `rounds`, the shift and the scale are first rounded to the type of the values."""
    centre = np.zeros(1, np.float32) if shift is None else shift[index : index + 1]
    spread = np.ones(1, np.float32) if scale is None else scale[index : index + 1]

    def step(values: Any) -> Any:
        if sparse:
            # scikit-learn multiplies a sparse matrix by the inverse, which can differ in the last bit.
            return _in_place(np.multiply, values, 1.0 / spread)
        if rounds:
            return (values - centre.astype(values.dtype)) / spread.astype(values.dtype)
        return _in_place(np.divide, _in_place(np.subtract, values, centre), spread)

    return step


def _standard(step: Any, index: int, sparse: bool) -> Step:
    return _shift_and_divide(step.mean_ if step.with_mean else None, step.scale_, index, sparse, ROUNDS_ITS_SCALE)


def _robust(step: Any, index: int, sparse: bool) -> Step:
    return _shift_and_divide(step.center_, step.scale_, index, sparse)


# Clipping, in the next two, moves no value across a threshold, which lies inside the range learned from.
def _max_abs(step: Any, index: int, sparse: bool) -> Step:
    return _shift_and_divide(None, step.scale_, index, sparse)


def _min_max(step: Any, index: int, sparse: bool) -> Step:
    scale, least = step.scale_[index : index + 1], step.min_[index : index + 1]
    return lambda values: _in_place(np.add, _in_place(np.multiply, values, scale), least)


def _power(step: Any, index: int, sparse: bool) -> Step:
    from scipy import special, stats

    # Older versions have their own Yeo-Johnson, whose last bits differ from SciPy's.
    power = special.boxcox if step.method == "box-cox" else getattr(step, "_yeo_johnson_transform", stats.yeojohnson)
    scale = _standard(step._scaler, index, False) if step.standardize else np.asarray
    return lambda values: scale(power(values, step.lambdas_[index]).astype(values.dtype))


def _quantiles(step: Any, columns: Columns) -> Columns | None:
    """Of a sparse matrix only the stored values are transformed, so zero stays zero wherever that ranks."""

    def output(index: int, column: ModelColumn) -> ModelColumn | None:
        def ranked(values: Any) -> Any:
            return step._transform_col(values.copy(), step.quantiles_[:, index], False)

        if ranked(np.zeros(1))[0] == 0:
            return scaled(column, ranked)
        if not column.sparse:
            # The pipeline does not record whether its input was sparse, and this setting is the only sign.
            column = replace(column, matrix="sparse" if step.ignore_implicit_zeros else "dense")
        if not (column.sparse or step.ignore_implicit_zeros):
            return scaled(column, ranked)
        if column.categories is not None:
            return scaled(column, lambda values: np.where(values == 0, 0, ranked(values)))
        # Zero is out of order now. A split can send it only where it sends missing values.
        zero, missing = column.through([0.0, column.missing])
        if zero != 0 or not (is_missing(missing) or missing == 0):
            return None
        column = scaled(column, lambda values: np.where(np.isnan(values), 0, ranked(values)))
        return replace(column, missing=nan, zero_is_missing=True)

    made = [own for index, column in enumerate(in_one_array(columns)) if (own := output(index, column))]
    return made if len(made) == len(columns) else None


def _binarizer(step: Any, index: int, sparse: bool) -> Step:
    return lambda values: values > step.threshold


def _bins(step: Any, columns: Columns) -> Columns | None:
    def position(step: Any, index: int, sparse: bool) -> Step:
        return lambda values: np.searchsorted(step.bin_edges_[index][1:-1], values, side="right")

    return _each(position)(step, columns) if step.encode == "ordinal" else None


def _function(step: Any, columns: Columns) -> Columns | None:
    if step.validate:
        columns = in_one_array(columns)
    if step.func is None:
        return columns
    if step.func not in RISING or step.kw_args:
        return None
    return [scaled(column, step.func) for column in columns]


RULES: dict[str, Callable[[Any, Columns], Columns | None]] = {
    "StandardScaler": _each(_standard),
    "RobustScaler": _each(_robust),
    "MaxAbsScaler": _each(_max_abs),
    "MinMaxScaler": _each(_min_max),
    "PowerTransformer": _each(_power),
    "QuantileTransformer": _quantiles,
    "Binarizer": _each(_binarizer),
    "KBinsDiscretizer": _bins,
    "FunctionTransformer": _function,
}
