"""scikit-learn's trees and ensembles, alone or inside pipelines and searches."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.columns import ModelColumn, restore
from treeviz.importers.common.source import OpenedModel, is_a, label_of, member_of, numbered, numeric, single
from treeviz.importers.libraries.sklearn import imodels, sums, trees
from treeviz.importers.libraries.sklearn.arrays import in_one_array
from treeviz.importers.libraries.sklearn.steps import Tracer, check_fitted, input_names
from treeviz.model import stats
from treeviz.model.ensemble import Combination
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Threshold
from treeviz.model.tree import Label, Tree
from treeviz.notes import warn

LIBRARY = "scikit-learn"
# Their trees fit random numbers, so no node predicts anything.
UNSUPERVISED = ("IsolationForest", "RandomTreesEmbedding")
ENSEMBLES = ("BaseForest", "BaseBagging", "BaseWeightBoosting")
# Where other wrappers keep the model to pass instead.
INSIDE = {
    "estimators_": "estimators_[0]",
    "calibrated_classifiers_": "calibrated_classifiers_[0].estimator",
    "estimator_": "estimator_",
}


def read(estimator: Any) -> OpenedModel:
    estimator = _unwrapped(estimator)
    inputs = input_names(estimator) or []
    columns = [ModelColumn(name) for name in inputs] or None
    return _source(estimator, columns, inputs)


def _unwrapped(estimator: Any) -> Any:
    while is_a(estimator, "BaseSearchCV", "FrozenEstimator"):
        if is_a(estimator, "BaseSearchCV") and not hasattr(estimator, "best_estimator_"):
            raise ModelError("the search has no best model; fit it, with refit left on")
        estimator = estimator.best_estimator_ if is_a(estimator, "BaseSearchCV") else estimator.estimator
    return estimator


def _source(estimator: Any, columns: Sequence[ModelColumn] | None, inputs: Sequence[str]) -> OpenedModel:
    """The trees of an estimator whose input is `columns`; None where an earlier step does not say what they are."""
    estimator = _unwrapped(estimator)
    tracer = Tracer(inputs)
    transformed = False
    while is_a(estimator, "Pipeline"):
        if not estimator.steps:
            raise ModelError("the pipeline has no steps")
        transformed |= len(estimator.steps) > 1
        columns = tracer.through_all([step for _, step in estimator.steps[:-1]], columns)
        estimator = _unwrapped(estimator.steps[-1][1])
    check_fitted(estimator)
    if is_a(estimator, "_TreeEstimator"):
        if transformed:
            warn("the tree tests the columns that the last step gets; it needs no encoder or scaler before it")
        return single(estimator.tree_.model)
    known = tracer.settle(estimator, columns)
    if is_a(estimator, "TransformedTargetRegressor"):
        return _in_target_units(_source(estimator.regressor_, known, inputs), estimator.transformer_)
    known = tracer.inside_tree(estimator, known)
    if is_a(estimator, "BaseHistGradientBoosting"):
        known = tracer.inside_booster(estimator, known)
    return _with_input_rules(_last_step(estimator, known, inputs), known)


def _with_input_rules(source: OpenedModel, columns: Sequence[ModelColumn]) -> OpenedModel:
    """The source, with trees that record how their input must be read for the pipeline's steps to see it alike."""
    arrays: dict[str, list[int]] = defaultdict(list)
    for number, array in enumerate(dict.fromkeys(array for column in columns for array in column.scaled_in)):
        for name in array:
            arrays[name].append(number)
    # A blank that an imputer lets through to a test of numbers has no route, so it is refused as a word.
    blanks = {column.feature: column.unfilled for column in columns if column.unfilled and column.categories is None}
    blanks |= {column.feature: column.blank for column in columns if column.blank}
    matrix = next((column.matrix for column in columns if column.matrix), None)
    if not (arrays or blanks or matrix):
        return source

    def read_member(index: int, output: int) -> Tree:
        tree = source.read(index, output)
        assert tree.origin
        features = tuple(
            replace(own, arrays=tuple(arrays.get(own.name, own.arrays)), blank=blanks.get(own.name, own.blank))
            for own in tree.features
        )
        return replace(tree, features=features, origin=replace(tree.origin, matrix=matrix or tree.origin.matrix))

    return source._replace(read=read_member)


def _last_step(estimator: Any, known: Sequence[ModelColumn], inputs: Sequence[str]) -> OpenedModel:
    if is_a(estimator, "BaseDecisionTree"):
        return OpenedModel(
            lambda _, output: restore(_tree(estimator, output), known, inputs), outputs=estimator.n_outputs_
        )
    if is_a(estimator, "SurvivalTree"):
        return OpenedModel(lambda *_: restore(_survival_tree(estimator), known, inputs))
    if is_a(estimator, "GradientBoostingSurvivalAnalysis"):
        raise ModelError("survival boosters are not supported; survival trees and forests are")
    if is_a(estimator, *ENSEMBLES) and not is_a(estimator, *UNSUPERVISED):
        return _ensemble(estimator, known, inputs)
    if is_a(estimator, "BaseGradientBoosting", "BaseHistGradientBoosting"):
        return _booster(estimator, known, inputs)
    if is_a(estimator, "XGBModel", "LGBMModel", "CatBoost"):
        return _foreign_booster(estimator, known, inputs)
    if type(estimator).__module__.startswith("imodels."):
        return imodels.read(estimator, lambda inner: _last_step(inner, known, inputs))
    name = type(estimator).__name__
    if is_a(estimator, *UNSUPERVISED):
        raise ModelError(f"{name} is not supported: its trees split at random and predict nothing")
    inside = next(
        (f"; if it wraps a tree, pass its .{way}" for key, way in INSIDE.items() if hasattr(estimator, key)), ""
    )
    raise ModelError(f"{name} is not a tree or an ensemble of trees{inside}")


def _in_target_units(source: OpenedModel, transformer: Any) -> OpenedModel:
    """A lone tree's values are transformed back. An ensemble's are combined first, so its members keep theirs."""
    if source.outputs > 1:
        raise ModelError("a transformed target with several outputs is not supported; pass its .regressor_")

    def inverse(values: Any) -> Any:
        return np.asarray(transformer.inverse_transform(np.reshape(values, (-1, 1))), dtype=float).ravel()

    def read_member(index: int, output: int) -> Tree:
        tree = source.read(index, output)
        origin = tree.origin or Origin(LIBRARY)
        if source.combine:
            return replace(tree, origin=replace(origin, values="transformed"))
        # A variance on the other scale says nothing of the target, but its fall is what chose the split.
        falls = (stats.error_reduction(tree, node) for node in tree.nodes)
        unknown: dict[str, Any] = dict.fromkeys(("variance", "impurity", "events", "exposure"))
        nodes = (
            replace(node, value=value, **unknown, loss_gain=fall * (node.total or 0) if fall else node.loss_gain)
            for node, value, fall in zip(
                tree.nodes, inverse([n.value for n in tree.nodes]).tolist(), falls, strict=True
            )
        )
        return replace(tree, origin=replace(origin, values="back-transformed"), nodes=tuple(nodes))

    def combine(output: int) -> Combination:
        assert source.combine
        inner = (how := source.combine(output)).inverse
        return how._replace(inverse=(lambda values: inverse(inner(values))) if inner else inverse)

    return source._replace(read=read_member, combine=combine if source.combine else None)


def _classes(estimator: Any, output: int = 0) -> tuple[Label, ...]:
    classes = getattr(estimator, "classes_", ())
    return tuple(map(label_of, classes[output] if isinstance(classes, list) else classes))


def _tree(estimator: Any, output: int) -> Tree:
    classes = _classes(estimator, output)
    nodes = trees.class_nodes(estimator, output, len(classes)) if classes else trees.regression_nodes(estimator, output)
    criterion = estimator.criterion if isinstance(estimator.criterion, str) else None
    is_clipped = np.any(getattr(estimator, "monotonic_cst", None))
    return Tree(
        task="classification" if classes else "regression",
        classes=classes,
        features=numeric(numbered(estimator.n_features_in_)),
        origin=Origin(LIBRARY, type(estimator).__name__, criterion, values="clipped" if is_clipped else None),
        nodes=nodes,
    )


def _survival_tree(estimator: Any) -> Tree:
    return Tree(
        task="survival",
        features=numeric(numbered(estimator.n_features_in_)),
        origin=Origin("scikit-survival", type(estimator).__name__, "log-rank"),
        nodes=trees.survival_nodes(estimator),
    )


def _ensemble(ensemble: Any, columns: Sequence[ModelColumn], inputs: Sequence[str]) -> OpenedModel:
    """Forests, bagging and AdaBoost, whose members are whole trees."""
    count = len(ensemble.estimators_)
    # The ensemble makes one array of its input, for members that may be pipelines.
    columns = in_one_array(columns)

    def read_member(index: int, output: int) -> Tree:
        own = columns
        if hasattr(ensemble, "estimators_features_"):
            own = [columns[position] for position in ensemble.estimators_features_[index]]
        source = _source(ensemble.estimators_[index], own, inputs)
        tree = source.read(0, output)
        origin = tree.origin
        if not origin or origin.member:
            raise ModelError("an ensemble of ensembles is not supported; pass one of its .estimators_")
        if tree.classes and not is_a(ensemble, "BaseWeightBoosting"):
            tree = _with_classes(tree, _classes(ensemble, output))
        return replace(tree, origin=replace(origin, model=type(ensemble).__name__, member=Member(index, count)))

    # A survival forest counts each time as an output.
    outputs = 1 if is_a(ensemble, "SurvivalAnalysisMixin") else getattr(ensemble, "n_outputs_", 1)
    return OpenedModel(read_member, count, outputs, combine=partial(sums.of_whole_trees, ensemble))


def _with_classes(tree: Tree, classes: tuple[Label, ...]) -> Tree:
    """A member knows the ensemble's classes by position, and only those that its own sample held."""
    if len(tree.classes) == len(classes):
        return replace(tree, classes=classes)
    positions = [int(label) for label in tree.classes]

    def spread(values: tuple[float, ...] | None) -> tuple[float, ...] | None:
        known = dict(zip(positions, values or (), strict=False))
        return values and tuple(known.get(position, 0.0) for position in range(len(classes)))

    nodes = (
        replace(n, label=positions[n.label or 0], counts=spread(n.counts), rows=spread(n.rows), proba=spread(n.proba))
        for n in tree.nodes
    )
    return replace(tree, classes=classes, nodes=tuple(nodes))


def _booster(booster: Any, columns: Sequence[ModelColumn], inputs: Sequence[str]) -> OpenedModel:
    """Both gradient boosters. Each round has a tree for every class, or just one where there are two."""
    histogram = is_a(booster, "BaseHistGradientBoosting")
    rounds = booster._predictors if histogram else booster.estimators_
    width = len(rounds[0])
    classes = _classes(booster)
    count = len(rounds) * width

    def read_member(index: int, output: int) -> Tree:
        own = rounds[index // width][index % width]
        nodes = trees.histogram_nodes(own) if histogram else trees.gradient_nodes(own, booster.learning_rate)
        member = member_of(index, count, classes, index % width if width > 1 else None)
        tree = Tree(
            task="score",
            classes=classes,
            features=numeric(numbered(len(columns))),
            origin=Origin(LIBRARY, type(booster).__name__, member=member),
            nodes=nodes,
        )
        return restore(tree, columns, inputs)

    return OpenedModel(read_member, count, combine=lambda _: sums.of_booster(booster, count, width))


def _foreign_booster(booster: Any, columns: Sequence[ModelColumn], inputs: Sequence[str]) -> OpenedModel:
    from treeviz.importers.libraries import catboost
    from treeviz.importers.libraries.lightgbm import model as lightgbm
    from treeviz.importers.libraries.xgboost import model as xgboost

    is_xgboost = is_a(booster, "XGBModel")
    if is_xgboost:
        source = xgboost.from_object(booster)
    elif is_a(booster, "CatBoost"):
        source = catboost.from_object(booster)
    else:
        source = lightgbm.from_object(booster)
    if source.knowing:
        raise ModelError("CatBoost's own categories inside a pipeline are not supported; pass the last step alone")

    def read_member(index: int, output: int) -> Tree:
        tree = source.read(index, output)
        if is_xgboost and len(tree.features) == len(columns):
            # XGBoost takes what a sparse matrix leaves out as missing, where the others take it as zero.
            sparse = {own.name for own, column in zip(tree.features, columns, strict=True) if column.sparse}
            nodes = (
                replace(node, split=replace(node.split, zero_is_missing=True))
                if isinstance(node.split, Threshold) and node.split.feature in sparse
                else node
                for node in tree.nodes
            )
            tree = replace(tree, nodes=tuple(nodes))
        return restore(tree, columns, inputs)

    return source._replace(read=read_member)
