"""What each scikit-learn transformer does to the columns that pass through it.

Everything comes from fitted attributes, never from output names, which can collide: `a` + `b_c` and `a_b` + `c`.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np
import sklearn

from treeviz.errors import ModelError
from treeviz.importers.common.columns import FLAG, WHOLE, ModelColumn, Step, is_missing
from treeviz.importers.common.source import is_a, numbered, text_of
from treeviz.model.treatments import BLANK_CATEGORIES, Blank

Columns = Sequence[ModelColumn]
RISING = (np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1, np.arcsinh, np.tanh)
# Since version 1.8, StandardScaler rounds its mean and its scale to the type of its input.
ROUNDS_ITS_SCALE = tuple(map(int, re.findall(r"\d+", sklearn.__version__)[:2])) >= (1, 8)


def input_names(estimator: Any) -> list[str] | None:
    """The columns that an estimator was fitted on; None if it does not say."""
    while is_a(estimator, "Pipeline"):
        estimator = next((step for _, step in estimator.steps if not _skipped(step)), None)
    if hasattr(estimator, "feature_names_in_"):
        return [str(name) for name in estimator.feature_names_in_]
    return numbered(estimator.n_features_in_) if hasattr(estimator, "n_features_in_") else None


def check_fitted(estimator: Any, subject: str = "it") -> None:
    """Raise unless an estimator whose fitted attributes are about to be read has them."""
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    if not is_a(estimator, "BaseEstimator") or not hasattr(estimator, "fit"):
        return
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise ModelError(f"{subject} is not fitted yet; call its fit method first") from None


def _skipped(step: Any) -> bool:
    # imbalanced-learn's samplers change which rows are learned from, and no column.
    return step is None or isinstance(step, str) or hasattr(step, "fit_resample")


class Tracer:
    """Follows columns through transformers. What one makes beyond undoing becomes a feature with a new name."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.taken = set(inputs)
        self.lost_in = "an earlier step"

    def through_all(self, steps: Sequence[Any], columns: Columns | None) -> Columns | None:
        for step in steps:
            if not _skipped(step):
                columns = self.through(step, self.settle(step, columns))
        return columns

    def settle(self, step: Any, columns: Columns | None) -> Columns:
        """`columns`, or where they were lost, those that the next step says it was given."""
        return self._new(input_names(step) or [], self.lost_in) if columns is None else columns

    def through(self, step: Any, columns: Columns) -> Columns | None:
        """The step's output; None if not even its width is known."""
        if is_a(step, "FrozenEstimator"):
            return self.through(step.estimator, columns)
        if is_a(step, "Pipeline"):
            return self.through_all([inner for _, inner in step.steps], columns)
        # Another library's step may learn nothing, and then has no fitted attributes.
        if type(step).__module__.startswith("sklearn."):
            check_fitted(step, f"its {type(step).__name__}")
        if is_a(step, "ColumnTransformer"):
            return _stacked(step, self._side_by_side(step, columns))
        if is_a(step, "FeatureUnion"):
            made = self._union(step, columns)
            return made and _stacked(step, made)
        if is_a(step, "SelectorMixin"):
            columns = _stacked(step, columns)
            return [columns[index] for index in step.get_support(indices=True)]
        # By exact class, since a subclass may transform otherwise.
        rule = RULES.get(type(step).__name__) if type(step).__module__.startswith("sklearn.") else None
        return (rule and rule(step, columns)) or self._opaque(step, columns)

    def inside_booster(self, booster: Any, columns: Columns) -> Columns:
        """HistGradientBoosting encodes its categorical columns and moves them to the front."""
        if getattr(booster, "_preprocessor", None) is None:
            return columns
        kinds = list(zip(columns, booster.is_categorical_, strict=True))
        encoder = booster._preprocessor.named_transformers_["encoder"]
        encoded = self.through(encoder, [column for column, categorical in kinds if categorical]) or []
        return [*encoded, *(column for column, categorical in kinds if not categorical)]

    def inside_tree(self, estimator: Any, columns: Columns) -> Columns:
        """Since scikit-learn 1.10, a tree or a forest encodes its categorical columns, and leaves them in place."""
        if (encoder := getattr(estimator, "_categorical_encoder", None)) is None:
            return columns
        kinds = list(zip(columns, estimator.is_categorical_, strict=True))
        encoded = iter(self.through(encoder, [column for column, categorical in kinds if categorical]) or [])
        return [next(encoded) if categorical else column for column, categorical in kinds]

    def _side_by_side(self, step: Any, columns: Columns) -> Columns:
        output: list[ModelColumn] = []
        for name, inner, _ in step.transformers_:
            place = step.output_indices_[name]
            if width := place.stop - place.start:
                own = [columns[index] for index in step._transformer_to_input_indices[name]]
                made = self.through_all([inner], own)
                if made is None or len(made) != width:
                    made = self._new(numbered(width, name), self.lost_in)
                output += _weighted(made, step, name)
        return [replace(column, sparse=step.sparse_output_) for column in output]

    def _union(self, step: Any, columns: Columns) -> Columns | None:
        output: list[ModelColumn] = []
        for name, inner in step.transformer_list:
            made = [] if inner == "drop" else self.through_all([inner], columns)
            if made is None:
                return None
            output += _weighted(made, step, name)
        sparse = any(column.sparse for column in output)
        return [replace(column, sparse=sparse) for column in output]

    def _opaque(self, step: Any, columns: Columns) -> Columns | None:
        self.lost_in = type(step).__name__
        given = getattr(step, "feature_names_in_", [column.feature for column in columns] or None)
        try:
            names = step.get_feature_names_out(given)
        except (AttributeError, ValueError):
            return None
        sparse = is_a(step, "_VectorizerMixin", "TfidfTransformer")
        made = [replace(column, sparse=sparse) for column in self._new(names, self.lost_in)]
        if is_a(step, "OneHotEncoder", "MissingIndicator") or getattr(step, "encode", "") in ("onehot", "onehot-dense"):
            return [replace(column, notation=FLAG) for column in made]
        return made

    def _new(self, names: Sequence[Any], maker: str) -> Columns:
        """A made column never takes an input's name, or a table of inputs would be routed as if transformed."""
        columns = []
        for name in map(str, names):
            while name in self.taken:
                name += " (transformed)"
            self.taken.add(name)
            columns.append(ModelColumn(name, made_by=maker))
        return columns


def _weighted(columns: Columns, step: Any, name: str) -> Columns:
    weight = (step.transformer_weights or {}).get(name)
    if weight is None:
        return columns
    if weight <= 0:
        return [ModelColumn(f"{name} {index}", made_by="a weight below zero") for index in range(len(columns))]
    return [_scaled(column, lambda values: values * weight) for column in columns]


def _stacked(step: Any, columns: Columns) -> Columns:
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


def _scaled(column: ModelColumn, step: Step) -> ModelColumn:
    """The column after a step of arithmetic, whose rounding depends on the type of the array that it is in."""
    array = _array_of(column)
    if array is not None and array not in column.scaled_in:
        column = replace(column, scaled_in=(*column.scaled_in, array))
    return column.then(step)


def _each(make: Callable[[Any, int, bool], Step]) -> Callable[[Any, Columns], Columns]:
    """The rule for a transformer that maps each column on its own, in rising order."""

    def rule(step: Any, columns: Columns) -> Columns:
        floats = (replace(column, keeps_none=False) for column in in_one_array(columns))
        return [_scaled(column, make(step, index, column.sparse)) for index, column in enumerate(floats)]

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
            return _scaled(column, ranked)
        if not column.sparse:
            # The pipeline does not record whether its input was sparse, and this setting is the only sign.
            column = replace(column, matrix="sparse" if step.ignore_implicit_zeros else "dense")
        if not (column.sparse or step.ignore_implicit_zeros):
            return _scaled(column, ranked)
        if column.categories is not None:
            return _scaled(column, lambda values: np.where(values == 0, 0, ranked(values)))
        # Zero is out of order now. A split can send it only where it sends missing values.
        zero, missing = column.through([0.0, column.missing])
        if zero != 0 or not (is_missing(missing) or missing == 0):
            return None
        column = _scaled(column, lambda values: np.where(np.isnan(values), 0, ranked(values)))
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
    return [_scaled(column, step.func) for column in columns]


def _imputer(step: Any, columns: Columns) -> Columns | None:
    marker = step.missing_values
    zeros = not is_missing(marker)
    if zeros and (marker != 0 or step.add_indicator or not all(column.plain for column in columns)):
        return None
    columns = in_one_array(columns)
    flags = _indicator(step.indicator_, columns) if step.add_indicator else []
    # An imputer does not record which columns had missing values, unless it has an indicator for each.
    had = set(step.indicator_.features_.tolist()) if step.add_indicator else set()
    kept = []
    for index, (column, fill) in enumerate(zip(columns, step.statistics_, strict=True)):
        # A column that was empty throughout has no statistic, and is dropped.
        if step.keep_empty_features or fill is None or not is_missing(fill):
            if column.plain and step._fit_dtype.kind in "iu":
                column = replace(column, notation=WHOLE)
            # A word of the user's own that an encoder then meets can only have come from here.
            is_word = step.strategy == "constant" and isinstance(fill, str)
            if isinstance(fill, np.floating) and getattr(step, "_fill_dtype", None) == np.float32:
                fill = np.float32(fill)
            unfilled = _unfilled(column, step)
            if column.plain and column.unfilled not in (None, unfilled) and column.missing != fill:
                # One imputer has filled NaN and another None, differently, and a tree has one missing value.
                return None
            if column.plain:
                column = replace(column, keeps_none=unfilled is not None, unfilled=unfilled)
            column = column.filled(fill, index in had or is_word)
            kept.append(replace(column, zero_is_missing=zeros or column.zero_is_missing))
    return None if flags is None else [*kept, *flags]


def _unfilled(column: ModelColumn, step: Any) -> Blank | None:
    """The blank that is still in the column after an imputer. Among objects, None is not NaN."""
    marker = step.missing_values
    if step._fit_dtype.kind != "O" or not column.keeps_none or str(marker) == "<NA>":
        return None
    passed: Blank = "NaN" if marker is None else "None"
    return passed if column.unfilled in (None, passed) else None


def _indicator(step: Any, columns: Columns) -> Columns | None:
    if not is_missing(step.missing_values):
        return None
    flagged = [columns[index] for index in step.features_]
    return [
        ModelColumn(column.feature, (), unseen=0, missing=1, made_by=column.made_by, array=column.array)
        if column.categories is None
        else column.then(np.isnan)
        for column in flagged
    ]


def _groups(step: Any, index: int) -> tuple[list[list[Any]], bool]:
    """The categories behind each code, and whether the last code pools the infrequent ones."""
    rare = getattr(step, "infrequent_categories_", [None] * (index + 1))[index]
    pooled = [] if rare is None else list(rare)
    names = set(map(_category, pooled))
    groups = [[category] for category in step.categories_[index] if _category(category) not in names]
    return [*groups, pooled] if pooled else groups, bool(pooled)


def _category(value: Any) -> str:
    """A category's name. Each of Python's blanks has its own, since an encoder tells them apart."""
    if not is_missing(value):
        return text_of(value)
    return BLANK_CATEGORIES["None" if value is None else "NaN"]


def _blanks(column: ModelColumn, known: Collection[str]) -> tuple[str, Blank | None]:
    """The category that a missing value reaches an encoder as, and the blank that does not count as missing."""
    if not is_missing(column.missing):
        return text_of(column.missing), column.unfilled
    if not column.keeps_none:
        return BLANK_CATEGORIES["NaN"], None
    # Where training met only None, that is what the table's missing values were.
    if BLANK_CATEGORIES["None"] in known and BLANK_CATEGORIES["NaN"] not in known:
        return BLANK_CATEGORIES["None"], "NaN"
    return BLANK_CATEGORIES["NaN"], "None"


def _encoder(
    step: Any, column: ModelColumn, categories: Sequence[Any]
) -> Callable[[Sequence[tuple[Any, float]], float, float], ModelColumn]:
    """A function that makes one column of an encoded feature.

    It takes `(category, code)` pairs, the code of the other known categories, and that of an unknown one.
    """
    known = dict.fromkeys(map(_category, categories))
    stands_in, blank = _blanks(column, known)
    is_blank = stands_in in BLANK_CATEGORIES.values()
    names = tuple(name for name in known if name != stands_in or not is_blank)
    # A placeholder such as "missing_value" already says what it is.
    marked = stands_in in known and (is_blank or (column.marked and "missing" not in stands_in.lower()))
    # An unknown blank is an error to the encoder, or else goes where an unknown missing value does.
    is_unknown = blank is not None and BLANK_CATEGORIES[blank] not in known
    is_number = getattr(categories, "dtype", np.dtype(object)).kind != "O"
    if is_number or (is_unknown and (step.handle_unknown == "error" or stands_in not in known)):
        blank = None
    array = frozenset[str]() if np.result_type(step.dtype, np.float32) == np.float32 else None

    def make(pairs: Sequence[tuple[Any, float]], rest: float, unseen: float) -> ModelColumn:
        codes = {_category(category): code for category, code in pairs}

        def code_of(name: str) -> float:
            return codes.get(name, rest) if name in known else unseen

        if column.categories is not None:
            # What an earlier encoder or indicator gave is a number here, whatever type this encoder met it as.
            by_number = {text_of(float(category)): code_of(_category(category)) for category in categories}
            recoded = column.then(lambda values: [by_number.get(text_of(value), unseen) for value in values])
            return replace(recoded, array=array)
        made = ModelColumn(column.feature, names, codes, rest, unseen, code_of(stands_in), (), marked)
        return replace(made, made_by=column.made_by, array=array, blank=blank)

    return make


def _encodable(columns: Columns) -> bool:
    return all((column.plain and not column.zero_is_missing) or column.categories is not None for column in columns)


def _one_hot(step: Any, columns: Columns) -> Columns | None:
    def outputs() -> Iterator[ModelColumn]:
        for index, column in enumerate(columns):
            make = _encoder(step, column, step.categories_[index])
            groups, pooled = _groups(step, index)
            pools_unseen = pooled and step.handle_unknown in ("infrequent_if_exist", "warn")
            drop = None if step.drop_idx_ is None else step.drop_idx_[index]
            dropped = None if drop is None else _category(step.categories_[index][drop])
            for group in groups:
                if all(_category(category) != dropped for category in group):
                    made = make([(category, 1) for category in group], 0, int(pools_unseen and group is groups[-1]))
                    yield replace(made, sparse=step.sparse_output)

    return list(outputs()) if _encodable(columns) else None


def _ordinal(step: Any, columns: Columns) -> Columns | None:
    def output(index: int, column: ModelColumn) -> ModelColumn:
        # NaN has its own code; None is a category like any other.
        groups = [group for group in _groups(step, index)[0] if group[0] == group[0]]
        pairs = [(category, code) for code, group in enumerate(groups) for category in group]
        unseen = step.unknown_value if step.handle_unknown == "use_encoded_value" else nan
        return _encoder(step, column, step.categories_[index])(pairs, step.encoded_missing_value, unseen)

    return [output(index, column) for index, column in enumerate(columns)] if _encodable(columns) else None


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
    "SimpleImputer": _imputer,
    "MissingIndicator": _indicator,
    "OneHotEncoder": _one_hot,
    "OrdinalEncoder": _ordinal,
}
