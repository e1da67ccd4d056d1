"""Transformers that fill missing values, flag them, or give categories their codes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from treeviz.importers.common.columns import WHOLE, ModelColumn, is_missing
from treeviz.importers.common.source import text_of
from treeviz.importers.libraries.sklearn.arrays import Columns, in_one_array
from treeviz.model.treatments import BLANK_CATEGORIES, Blank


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
    "SimpleImputer": _imputer,
    "MissingIndicator": _indicator,
    "OneHotEncoder": _one_hot,
    "OrdinalEncoder": _ordinal,
}
