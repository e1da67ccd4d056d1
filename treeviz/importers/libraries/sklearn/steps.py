"""Following a table's columns through the steps of a scikit-learn pipeline.

Everything comes from fitted attributes, never from output names, which can collide: `a` + `b_c` and `a_b` + `c`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from treeviz.errors import ModelError
from treeviz.importers.common.columns import FLAG, ModelColumn
from treeviz.importers.common.source import is_a, numbered
from treeviz.importers.libraries.sklearn import encoders, scalers
from treeviz.importers.libraries.sklearn.arrays import Columns, scaled, stacked
from treeviz.importers.libraries.sklearn.category_encoders import encoded

RULES = scalers.RULES | encoders.RULES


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
            return stacked(step, self._side_by_side(step, columns))
        if is_a(step, "FeatureUnion"):
            made = self._union(step, columns)
            return made and stacked(step, made)
        if is_a(step, "SelectorMixin"):
            columns = stacked(step, columns)
            return [columns[index] for index in step.get_support(indices=True)]
        if type(step).__module__.startswith("category_encoders.") and (made := self._opaque(step, columns)):
            return encoded(step, columns, made)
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
    return [scaled(column, lambda values: values * weight) for column in columns]
