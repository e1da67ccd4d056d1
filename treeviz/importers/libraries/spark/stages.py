"""What each stage of a Spark pipeline does to its columns, so that a tree can name the table's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import nan
from typing import Any

from treeviz.importers.common.checked import check_lengths, item, shaped
from treeviz.importers.common.columns import ModelColumn, Step, coded
from treeviz.importers.common.source import MAX_CATEGORIES, MAX_FEATURES, numbered, text_of, within
from treeviz.importers.libraries.spark.folders import Stage
from treeviz.importers.libraries.spark.records import (
    EncoderRow,
    IndexerRow,
    MapEntry,
    MinMaxRow,
    SavedVector,
    StandardRow,
    VectorIndexerRow,
)
from treeviz.notes import warn
from treeviz.options.spelling import option

Vector = list[ModelColumn]
# Given the stage, the position of one of its input columns and that column's entries.
Rule = Callable[[Stage, int, Vector], Vector | None]


class PipelineColumns:
    """The columns that a pipeline's stages make. None stands for one that cannot be followed."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.made: dict[str, Vector | None] = {}
        self.lost_in: list[str] = []
        self.inputs: list[str] = []
        for stage in stages:
            self._run(stage)

    def vector(self, name: str, size: int) -> Vector:
        """The entries of the feature vector, by the table's names where the stages tell them."""
        columns = self.made.get(name)
        if columns is not None and len(columns) == size:
            self.inputs = list(dict.fromkeys(column.feature for column in columns))
            return columns
        if name in self.made or self.lost_in:
            cause = " and ".join(dict.fromkeys(self.lost_in)) or "a column that was already a vector"
            warn(
                f"features are numbered, since names cannot be followed through {cause}; "
                f"{option('feature_names', ...)} gives them"
            )
        # Under a bare number, a table of the pipeline's inputs would be matched to them by position.
        suffix = " (transformed)" if name in self.made and self.lost_in else ""
        return [ModelColumn(own + suffix) for own in numbered(size)]

    def target(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        """The label's own column, and its class names if a StringIndexer coded them."""
        columns = self.made.get(name)
        if columns and columns[0].categories:
            return columns[0].feature, columns[0].categories
        # "label" is Spark's default, which says nothing of the user's table.
        return None if name in self.made or name == "label" else name, ()

    def _run(self, stage: Stage) -> None:
        params = stage.params
        inputs = params.input_cols or [params.input_col or ""]
        outputs = params.output_cols or [params.output_col or params.features_col or ""]
        given = [self.made.get(name, [ModelColumn(name)]) for name in inputs]
        if stage.kind == "VectorAssembler":
            self.made[outputs[0]] = None if None in given else [column for part in given for column in part or ()]
            return
        rule = RULES.get(stage.kind)
        for index, name in enumerate(outputs):
            part = item(given, index, "input column") if rule else None
            self.made[name] = rule(stage, index, part) if rule and part else None
            if self.made[name] is None and stage.kind in SCALAR:
                self.made[name] = [ModelColumn(name, made_by=stage.kind)]
            elif self.made[name] is None and (part or not rule):
                self.lost_in.append(stage.kind)


def _keeps(stage: Stage) -> bool:
    return stage.params.handle_invalid == "keep"


def _string_indexer(stage: Stage, index: int, given: Vector) -> Vector | None:
    if not given[0].plain:
        return None
    row = stage.first(IndexerRow)
    labels = row.labels if row.labels_array is None else item(row.labels_array, index, "list of labels")
    # Spark spells a double as 2.0, and a table as 2.
    if all(label.endswith(".0") and label[:-2].lstrip("-").isdecimal() for label in labels):
        labels = [label[:-2] for label in labels]
    extra = len(labels) if _keeps(stage) else nan
    column = coded(given[0].feature, labels, extra)
    return [replace(column, missing=column.codes.get(text_of(given[0].missing), extra), made_by=given[0].made_by)]


def _one_hot(stage: Stage, index: int, given: Vector) -> Vector | None:
    size = within(item(stage.first(EncoderRow).category_sizes, index, "column"), MAX_CATEGORIES, "categories")
    column = given[0]
    if column.categories is None:
        if column.steps:
            return None
        column = replace(coded(column.feature, range(size), size), missing=column.missing, made_by=column.made_by)

    def equals(code: int) -> Step:
        # A kept invalid value has one more code.
        return lambda values: values == code if code < size else ~(values < size)

    return [column.then(equals(code)) for code in range(size + _keeps(stage) - stage.params.drop_last)]


def _vector_indexer(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.first(VectorIndexerRow)
    given = _entries(given, row.num_features)
    if row.num_features != len(given):
        return None
    columns = list(given)
    for position, entries in shaped(_as_dict(row.category_maps), dict[int, Any]).items():
        codes = {text_of(value): shaped(code, int) for value, code in _as_dict(entries).items()}
        column = item(given, position, "feature")
        extra = len(codes) if _keeps(stage) else nan
        if column.categories is not None:
            columns[position] = column.then(_lookup(codes, extra))
        elif column.plain:
            missing = codes.get(text_of(column.missing), extra)
            columns[position] = replace(column, categories=tuple(codes), codes=codes, unseen=extra, missing=missing)
        else:
            return None
    return columns


def _entries(given: Vector, size: int) -> Vector:
    """The entries of a stage's input. Those of a column that was a vector in the table are known only by number."""
    return [ModelColumn(name) for name in numbered(size)] if len(given) == 1 < size and given[0].plain else given


def _lookup(codes: dict[str, int], extra: float) -> Step:
    return lambda values: [codes.get(text_of(value), extra) for value in values]


def _as_dict(entries: Any) -> dict[Any, Any]:
    """A Parquet map, which polars gives as a dict or as a list of pairs."""
    if isinstance(entries, dict):
        return entries
    return {entry.key: entry.value for entry in shaped(entries, list[MapEntry])}


def _imputer(stage: Stage, index: int, given: Vector) -> Vector | None:
    if stage.params.missing_value != "NaN":
        return None
    fills = list(stage.first(dict[str, float]).values())
    return [given[0].filled(item(fills, index, "imputed value"))]


def _dense(vector: SavedVector) -> list[float]:
    if vector.indices is None:
        return vector.values
    check_lengths("a vector's entries", vector.indices, vector.values)
    entries = dict(zip(vector.indices, vector.values, strict=True))
    return [entries.get(index, 0.0) for index in range(within(vector.size or 0, MAX_FEATURES, "features"))]


def _affine(given: Vector, shifts: Sequence[float], scales: Sequence[float], offset: float = 0.0) -> Vector | None:
    def step(shift: float, scale: float) -> Step:
        return lambda values: (values - shift) * scale + offset

    given = _entries(given, len(scales))
    if len(given) != len(scales):
        return None
    return [column.then(step(shift, scale)) for column, shift, scale in zip(given, shifts, scales, strict=True)]


def _standard(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.first(StandardRow)
    means = _dense(row.mean)
    spreads = _dense(row.std)
    check_lengths("means and deviations", means, spreads)
    shifts = means if stage.params.with_mean else [0.0] * len(means)
    if not stage.params.with_std:
        return _affine(given, shifts, [1.0] * len(spreads))
    return _affine(given, shifts, [1 / spread if spread else 0.0 for spread in spreads])


def _min_max(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.first(MinMaxRow)
    lows = _dense(row.original_min)
    highs = _dense(row.original_max)
    check_lengths("least and greatest values", lows, highs)
    span = stage.params.max - stage.params.min
    scales = [span / (high - low) if high != low else 0.0 for low, high in zip(lows, highs, strict=True)]
    return _affine(given, lows, scales, stage.params.min)


RULES: dict[str, Rule] = {
    "StringIndexerModel": _string_indexer,
    "OneHotEncoderModel": _one_hot,
    "VectorIndexerModel": _vector_indexer,
    "ImputerModel": _imputer,
    "StandardScalerModel": _standard,
    "MinMaxScalerModel": _min_max,
}
# Stages that make one number, so that the entries beside it keep their names.
SCALAR = ("StringIndexerModel", "ImputerModel", "Bucketizer", "Binarizer", "TargetEncoderModel")
