"""Folders saved by Spark MLlib: JSON metadata and Parquet node tables, read with no JVM."""

from collections.abc import Sequence
from math import inf, isnan
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import check_lengths, damaged, item, shaped
from treeviz.importers.common.columns import ModelColumn, restore
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import (
    MAX_CATEGORIES,
    OpenedModel,
    class_numbers,
    member_of,
    numbered,
    numeric,
    text_of,
    whole,
    within,
)
from treeviz.importers.libraries.spark.folders import Stage, stages_in
from treeviz.importers.libraries.spark.records import MemberRow, NodeRow, RddRow, RddSettings
from treeviz.importers.libraries.spark.stages import PipelineColumns
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.tree import Node, Tree, in_preorder

LIBRARY = "Spark MLlib"
TREES = ("DecisionTree", "RandomForest", "GBT", "GradientBoostedTrees")


def read(folder: Path) -> OpenedModel:
    stages = stages_in(folder)
    found = [index for index, stage in enumerate(stages) if stage.kind.startswith(TREES)]
    if not found:
        raise ModelError(f"Spark's {stages[-1].kind} is not a tree or an ensemble of trees")
    model = stages[found[-1]]
    if not model.kind.endswith("Model"):
        raise ModelError(f"this {model.kind} is not fitted yet; save the model that its fit method returns")
    if ".mllib." in model.metadata.java_class:
        return _rdd_source(model)
    return _source(model, PipelineColumns(stages[: found[-1]]))


def _task(boosted: bool, classifies: bool) -> Literal["classification", "regression", "score"]:
    if boosted:
        return "score"
    return "classification" if classifies else "regression"


def _source(model: Stage, flow: PipelineColumns) -> OpenedModel:
    boosted = model.kind.startswith("GBT")
    classifies = "Classification" in model.kind
    weights = None if model.kind.startswith("DecisionTree") else _tree_weights(model)
    if model.metadata.num_features is None:
        raise damaged("it does not say how many features it has")
    names = numbered(model.metadata.num_features)
    classes = class_numbers(model.metadata.num_classes if classifies else 0)
    target, labels = flow.target(model.params.label_col)
    if classes:
        classes = (*labels, *classes[len(labels) :])
    columns = flow.vector(model.params.features_col or "features", len(names))
    # A boosted tree fits numbers, whatever its model predicts.
    fits_numbers = boosted or not classifies

    def read_member(index: int, output: int) -> Tree:
        if weights is None:
            rows = model.rows(NodeRow)
        else:
            rows = [row.node_data for row in model.rows(MemberRow, treeID=index)]
        weighted = any(0 <= row.raw_count != _total(row, fits_numbers) for row in rows)
        nodes = {row.id: _node(row, names, fits_numbers, weighted, boosted) for row in rows}
        member = None if weights is None else Member(index, len(weights))
        if boosted and weights:
            member = member_of(index, len(weights), classes)
            nodes = {key: _as_score(node, weights[index]) for key, node in nodes.items()}
        tree = Tree(
            task=_task(boosted, classifies),
            target=target,
            classes=classes,
            features=numeric(names),
            origin=Origin(LIBRARY, model.kind, None if boosted else model.params.impurity, member),
            nodes=in_preorder(nodes),
        )
        sizes = {row.split.feature_index: row.split.num_categories for row in rows}
        own = [_with_codes(column, sizes.get(position, -1)) for position, column in enumerate(columns)]
        return restore(tree, own, flow.inputs)

    if weights is None:
        if len(set(model.params.thresholds)) > 1:
            return OpenedModel(lambda index, output: _by_thresholds(read_member(0, 0), model.params.thresholds))
        return OpenedModel(read_member)
    how = Combination(in_turn(len(weights)), "mean")
    if boosted:
        how = how._replace(rule="sum", base=(0.0,), importance="total_gain")
        how = how._replace(link="logistic", scale=2.0) if classifies else how
    if len(set(model.params.thresholds)) > 1:
        how = how._replace(obstacle="its class thresholds")
    return OpenedModel(read_member, len(weights), combine=lambda _: how)


def _by_thresholds(tree: Tree, thresholds: Sequence[float]) -> Tree:
    """The tree as Spark predicts with class thresholds: each node's class has the most share for its threshold."""

    def relabelled(node: Node) -> Node:
        check_lengths("classes", thresholds, node.counts or ())
        pairs = zip(node.counts or (), thresholds, strict=True)
        scaled = [count / threshold if threshold else count * inf for count, threshold in pairs]
        # A class with neither rows nor a threshold gives NaN, which never wins.
        scaled = [0.0 if isnan(own) else own for own in scaled]
        return replace(node, label=scaled.index(max(scaled)))

    return replace(tree, nodes=tuple(map(relabelled, tree.nodes)))


def _tree_weights(model: Stage) -> list[float]:
    # The columns are an id, metadata and a weight; Spark 4 stopped naming them.
    cells = [tuple(row.values()) for row in model.rows(dict[str, Any], "treesMetadata")]
    if not cells:
        raise ModelError("it has no trees")
    return [weight for _, _, weight in sorted(shaped(cells, list[tuple[int, str, float]]))]


def _with_codes(column: ModelColumn, size: int) -> ModelColumn:
    """A categorical column that no saved stage explains keeps its codes as names."""
    if size < 0 or not column.plain:
        return column
    codes = numbered(within(size, MAX_CATEGORIES, "categories"), "")
    return ModelColumn(
        column.feature, tuple(codes), {code: int(code) for code in codes}, unseen=-1, missing=column.missing
    )


def _total(row: NodeRow, fits_numbers: bool) -> float:
    """The weight of the node's rows."""
    return whole(row.impurity_stats[0] if fits_numbers else sum(row.impurity_stats))


def _node(row: NodeRow, names: Sequence[str], fits_numbers: bool, weighted: bool, boosted: bool) -> Node:
    total = _total(row, fits_numbers)
    node = Node(row.id, samples=total, source_id=row.id)
    if weighted:
        node = replace(node, samples=row.raw_count, weight=total)
    if fits_numbers:
        node = replace(node, value=row.prediction, variance=max(row.impurity, 0.0))
    else:
        node = replace(node, label=int(row.prediction), counts=tuple(max(0.0, n) for n in row.impurity_stats))
    if row.left_child < 0:
        return node
    name = item(names, row.split.feature_index, "feature")
    values, size = row.split.left_categories_or_threshold, row.split.num_categories
    # Spark tests membership of the smaller side, so NaN and unknown codes take the larger.
    split = _threshold(name, item(values, 0, "threshold")) if size < 0 else _set(name, values, size)
    gain = row.gain * total if boosted else None
    return replace(node, split=split, children=(row.left_child, row.right_child), loss_gain=gain)


def _threshold(name: str, threshold: float) -> Split:
    # NaN is not below any threshold.
    return Threshold(name, threshold, missing=1, shown=without_noise(threshold))


def _set(name: str, left: Sequence[float], size: int | None = None) -> Split:
    codes = tuple(map(text_of, left))
    if size is None or len(left) <= size // 2:
        return Categories(name, (codes, ()), missing=1, other=1)
    right = set(numbered(within(size, MAX_CATEGORIES, "categories"), "")).difference(codes)
    return Categories(name, ((), tuple(right)), missing=0, other=0)


def _as_score(node: Node, weight: float) -> Node:
    """A boosted tree fits residuals, whose mean and variance say nothing of the target."""
    return replace(node, value=None if node.children or node.value is None else node.value * weight, variance=None)


def _rdd_source(model: Stage) -> OpenedModel:
    """The older `pyspark.mllib` models, which keep no counts and do not say how many features or classes they had."""
    settings = shaped(model.document.get("metadata", model.document), RddSettings)
    weights = settings.tree_weights
    boosted = model.kind.startswith("GradientBoosted")
    classifies = settings.algo == "Classification"
    everything = model.rows(RddRow)
    if not everything or (not weights and not model.kind.startswith("DecisionTree")):
        raise ModelError("it has no trees")
    splits = [row.split for row in everything if row.split and not row.is_leaf]
    names = numbered(max((split.feature + 1 for split in splits), default=0))
    last = 1 if boosted or not classifies else max(int(row.predict.predict) for row in everything)
    classes = class_numbers(max(last, 1) + 1) if classifies else ()
    features = list(numeric(names))
    for split in splits:
        if split.feature_type:
            feature = item(features, split.feature, "feature")
            codes = dict.fromkeys([*feature.categories, *map(text_of, split.categories)])
            features[split.feature] = replace(feature, kind="categorical", categories=tuple(codes))

    def read_member(index: int, output: int) -> Tree:
        rows = [row for row in everything if row.tree_id == index]
        nodes = {row.node_id: _rdd_node(row, names, classifies and not boosted) for row in rows}
        member = Member(index, len(weights)) if weights else None
        if boosted:
            member = member_of(index, len(weights), classes)
            nodes = {key: _as_score(node, weights[index]) for key, node in nodes.items()}
        return Tree(
            task=_task(boosted, classifies),
            classes=classes,
            features=tuple(features),
            origin=Origin(LIBRARY, model.kind, member=member),
            nodes=in_preorder(nodes, 1),
        )

    if not weights:
        return OpenedModel(read_member, all_features=False)
    how = Combination(in_turn(len(weights)), "vote" if classifies else "mean", importance="splits")
    if boosted:
        how = how._replace(rule="sum")
    return OpenedModel(read_member, len(weights), all_features=False, combine=lambda _: how)


def _rdd_node(row: RddRow, names: Sequence[str], classifies: bool) -> Node:
    if classifies:
        node = Node(row.node_id, label=int(row.predict.predict), source_id=row.node_id)
    else:
        node = Node(row.node_id, value=row.predict.predict, variance=row.impurity, source_id=row.node_id)
    if row.is_leaf:
        return node
    if row.split is None or row.left_node_id is None or row.right_node_id is None:
        raise damaged(f"node {row.node_id} is neither a leaf nor a split")
    name = item(names, row.split.feature, "feature")
    split = _set(name, row.split.categories) if row.split.feature_type else _threshold(name, row.split.threshold)
    return replace(node, split=split, children=(row.left_node_id, row.right_node_id))
