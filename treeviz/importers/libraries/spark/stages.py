"""What each stage of a Spark pipeline does to its columns, so that a tree can name the table's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import nan
from typing import Any

from treeviz.importers.common.columns import ModelColumn, Step, coded
from treeviz.importers.common.source import MAX_CATEGORIES, numbered, text_of, within
from treeviz.importers.libraries.spark.folders import Stage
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
        return [ModelColumn(name) for name in numbered(size)]

    def target(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        """The label's own column, and its class names if a StringIndexer coded them."""
        columns = self.made.get(name)
        if columns and columns[0].categories:
            return columns[0].feature, columns[0].categories
        # "label" is Spark's default, which says nothing of the user's table.
        return None if name in self.made or name == "label" else name, ()

    def _run(self, stage: Stage) -> None:
        params = stage.params
        inputs = params.get("inputCols") or [params.get("inputCol")]
        outputs = params.get("outputCols") or [params.get("outputCol") or params.get("featuresCol")]
        given = [self.made.get(name, [ModelColumn(name)]) for name in inputs]
        if stage.kind == "VectorAssembler":
            self.made[outputs[0]] = None if None in given else [column for part in given for column in part or ()]
            return
        rule = RULES.get(stage.kind)
        for index, name in enumerate(outputs):
            part = given[index] if rule else None
            self.made[name] = rule(stage, index, part) if rule and part else None
            if self.made[name] is None and stage.kind in SCALAR:
                self.made[name] = [ModelColumn(name, made_by=stage.kind)]
            elif self.made[name] is None and (part or not rule):
                self.lost_in.append(stage.kind)


def _keeps(stage: Stage) -> bool:
    return bool(stage.params.get("handleInvalid") == "keep")


def _string_indexer(stage: Stage, index: int, given: Vector) -> Vector | None:
    if not given[0].plain:
        return None
    row = stage.rows()[0]
    labels = row["labelsArray"][index] if "labelsArray" in row else row["labels"]
    # Spark spells a double as 2.0, and a table as 2.
    if all(label.endswith(".0") and label[:-2].lstrip("-").isdecimal() for label in labels):
        labels = [label[:-2] for label in labels]
    extra = len(labels) if _keeps(stage) else nan
    column = coded(given[0].feature, labels, extra)
    return [replace(column, missing=column.codes.get(text_of(given[0].missing), extra), made_by=given[0].made_by)]


def _one_hot(stage: Stage, index: int, given: Vector) -> Vector | None:
    size = within(stage.rows()[0]["categorySizes"][index], MAX_CATEGORIES, "categories")
    column = given[0]
    if column.categories is None:
        if column.steps:
            return None
        column = replace(coded(column.feature, range(size), size), missing=column.missing, made_by=column.made_by)

    def equals(code: int) -> Step:
        # A kept invalid value has one more code.
        return lambda values: values == code if code < size else ~(values < size)

    return [column.then(equals(code)) for code in range(size + _keeps(stage) - stage.params["dropLast"])]


def _vector_indexer(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.rows()[0]
    given = _entries(given, row["numFeatures"])
    if row["numFeatures"] != len(given):
        return None
    columns = list(given)
    for position, entries in _as_dict(row["categoryMaps"]).items():
        codes = {text_of(value): code for value, code in _as_dict(entries).items()}
        column, extra = given[position], len(codes) if _keeps(stage) else nan
        if column.categories is not None:
            columns[position] = column.then(_lookup(codes, extra))
        elif column.plain:
            missing = codes.get(text_of(column.missing), extra)
            columns[position] = replace(column, categories=tuple(codes), codes=codes, unseen=extra, missing=missing)
        else:
            return None
    return columns


def _entries(given: Vector, size: int) -> Vector:
    """A column of the table that a stage takes as a vector already was one, and its entries have only numbers."""
    return [ModelColumn(name) for name in numbered(size)] if len(given) == 1 < size and given[0].plain else given


def _lookup(codes: dict[str, int], extra: float) -> Step:
    return lambda values: [codes.get(text_of(value), extra) for value in values]


def _as_dict(entries: Any) -> dict[Any, Any]:
    """A Parquet map, which polars gives as a dict or as a list of pairs."""
    return entries if isinstance(entries, dict) else {entry["key"]: entry["value"] for entry in entries}


def _imputer(stage: Stage, index: int, given: Vector) -> Vector | None:
    if str(stage.params["missingValue"]) != "NaN":
        return None
    return [given[0].filled(list(stage.rows()[0].values())[index])]


def _dense(vector: dict[str, Any]) -> list[float]:
    if vector["indices"] is None:
        return list(vector["values"])
    entries = dict(zip(vector["indices"], vector["values"], strict=True))
    return [entries.get(index, 0.0) for index in range(len(numbered(vector["size"])))]


def _affine(given: Vector, shifts: Sequence[float], scales: Sequence[float], offset: float = 0.0) -> Vector | None:
    def step(shift: float, scale: float) -> Step:
        return lambda values: (values - shift) * scale + offset

    given = _entries(given, len(scales))
    if len(given) != len(scales):
        return None
    return [column.then(step(shift, scale)) for column, shift, scale in zip(given, shifts, scales, strict=True)]


def _standard(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.rows()[0]
    means, spreads = _dense(row["mean"]), _dense(row["std"])
    shifts = means if stage.params["withMean"] else [0.0] * len(means)
    return _affine(given, shifts, [(1 / s if s else 0.0) if stage.params["withStd"] else 1.0 for s in spreads])


def _min_max(stage: Stage, index: int, given: Vector) -> Vector | None:
    row = stage.rows()[0]
    lows, highs = _dense(row["originalMin"]), _dense(row["originalMax"])
    span = stage.params["max"] - stage.params["min"]
    scales = [span / (high - low) if high != low else 0.0 for low, high in zip(lows, highs, strict=True)]
    return _affine(given, lows, scales, stage.params["min"])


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
