"""Folders saved by Spark MLlib: JSON metadata and Parquet node tables, read with no JVM."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.columns import ModelColumn, restore
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import (
    MAX_CATEGORIES,
    OpenedModel,
    at,
    class_numbers,
    member_of,
    numbered,
    numeric,
    text_of,
    whole,
    within,
)
from treeviz.importers.libraries.spark.folders import Stage, stages_in
from treeviz.importers.libraries.spark.stages import PipelineColumns
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.tree import Node, Tree, in_preorder

Json = Mapping[str, Any]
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
    if ".mllib." in model.metadata["class"]:
        return _rdd_source(model)
    return _source(model, PipelineColumns(stages[: found[-1]]))


def _source(model: Stage, flow: PipelineColumns) -> OpenedModel:
    boosted, classifies = model.kind.startswith("GBT"), "Classification" in model.kind
    weights = None if model.kind.startswith("DecisionTree") else _tree_weights(model)
    names = numbered(model.metadata["numFeatures"])
    classes = class_numbers(model.metadata.get("numClasses", 2) if classifies else 0)
    target, labels = flow.target(model.params["labelCol"])
    classes = (*labels, *classes[len(labels) :]) if classes else ()
    columns = flow.vector(model.params["featuresCol"], len(names))

    def read_member(index: int, output: int) -> Tree:
        rows = model.rows() if weights is None else [row["nodeData"] for row in model.rows(treeID=index)]
        weighted = any(row.get("rawCount", -1) >= 0 and row["rawCount"] != _total(row, model) for row in rows)
        nodes = {row["id"]: _node(row, model, names, weighted) for row in rows}
        member = None if weights is None else Member(index, len(weights))
        if boosted and weights:
            member = member_of(index, len(weights), classes)
            nodes = {key: _as_score(node, weights[index]) for key, node in nodes.items()}
        tree = Tree(
            task="score" if boosted else "classification" if classifies else "regression",
            target=target,
            classes=classes,
            features=numeric(names),
            origin=Origin(LIBRARY, model.kind, None if boosted else model.params["impurity"], member),
            nodes=in_preorder(nodes),
        )
        sizes = {row["split"]["featureIndex"]: row["split"]["numCategories"] for row in rows}
        own = [_with_codes(column, sizes.get(position, -1)) for position, column in enumerate(columns)]
        return restore(tree, own, flow.inputs)

    if weights is None:
        return OpenedModel(read_member)
    how = Combination(in_turn(len(weights)), "mean")
    if boosted:
        how = how._replace(rule="sum", base=(0.0,), importance="total_gain")
        how = how._replace(link="logistic", scale=2.0) if classifies else how
    if len(set(model.params.get("thresholds", ()))) > 1:
        how = how._replace(obstacle="its class thresholds")
    return OpenedModel(read_member, len(weights), combine=lambda _: how)


def _tree_weights(model: Stage) -> list[float]:
    # The columns are an id, metadata and a weight; Spark 4 stopped naming them.
    return [weight for _, _, weight in sorted(tuple(row.values()) for row in model.rows("treesMetadata"))]


def _with_codes(column: ModelColumn, size: int) -> ModelColumn:
    """A categorical column that no saved stage explains keeps its codes as names."""
    if size < 0 or not column.plain:
        return column
    codes = numbered(within(size, MAX_CATEGORIES, "categories"), "")
    return ModelColumn(
        column.feature, tuple(codes), {code: int(code) for code in codes}, unseen=-1, missing=column.missing
    )


def _total(row: Json, model: Stage) -> float:
    """The statistics are each class's weight, or else the weight, the sum and the sum of squares."""
    statistics = row["impurityStats"]
    return whole(statistics[0] if model.params["impurity"] == "variance" else sum(statistics))


def _node(row: Json, model: Stage, names: Sequence[str], weighted: bool) -> Node:
    total = _total(row, model)
    node = Node(row["id"], samples=row["rawCount"] if weighted else total, source_id=row["id"])
    node = replace(node, weight=total if weighted else None)
    if model.params["impurity"] == "variance":
        node = replace(node, value=row["prediction"], variance=max(row["impurity"], 0.0))
    else:
        node = replace(node, label=int(row["prediction"]), counts=tuple(max(0.0, n) for n in row["impurityStats"]))
    if row["leftChild"] < 0:
        return node
    column, values, size = (row["split"][key] for key in ("featureIndex", "leftCategoriesOrThreshold", "numCategories"))
    # Spark tests membership of the smaller side, so NaN and unknown codes take the larger.
    split = _threshold(at(names, column), values[0]) if size < 0 else _set(at(names, column), values, size)
    gain = row["gain"] * total if model.kind.startswith("GBT") else None
    return replace(node, split=split, children=(row["leftChild"], row["rightChild"]), loss_gain=gain)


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
    settings = model.metadata.get("metadata", model.metadata)
    weights, boosted = settings.get("treeWeights"), model.kind.startswith("GradientBoosted")
    classifies = settings["algo"] == "Classification"
    everything = model.rows()
    splits = [row["split"] for row in everything if not row["isLeaf"]]
    names = numbered(max((split["feature"] + 1 for split in splits), default=0))
    last = 1 if boosted or not classifies else max(int(row["predict"]["predict"]) for row in everything)
    classes = class_numbers(max(last, 1) + 1) if classifies else ()
    features = list(numeric(names))
    for split in splits:
        if split["featureType"]:
            feature = at(features, split["feature"])
            codes = dict.fromkeys([*feature.categories, *map(text_of, split["categories"])])
            features[split["feature"]] = replace(feature, kind="categorical", categories=tuple(codes))

    def read_member(index: int, output: int) -> Tree:
        rows = [row for row in everything if row["treeId"] == index]
        nodes = {row["nodeId"]: _rdd_node(row, names, classifies and not boosted) for row in rows}
        member = Member(index, len(weights)) if weights else None
        if boosted:
            member = member_of(index, len(weights), classes)
            nodes = {key: _as_score(node, weights[index]) for key, node in nodes.items()}
        return Tree(
            task="score" if boosted else "classification" if classifies else "regression",
            classes=classes,
            features=tuple(features),
            origin=Origin(LIBRARY, model.kind, member=member),
            nodes=in_preorder(nodes, 1),
        )

    if not weights:
        return OpenedModel(read_member, all_features=False)
    how = Combination(
        in_turn(len(weights)), "sum" if boosted else "vote" if classifies else "mean", importance="splits"
    )
    return OpenedModel(read_member, len(weights), all_features=False, combine=lambda _: how)


def _rdd_node(row: Json, names: Sequence[str], classifies: bool) -> Node:
    node, prediction = Node(row["nodeId"], source_id=row["nodeId"]), row["predict"]["predict"]
    node = (
        replace(node, label=int(prediction))
        if classifies
        else replace(node, value=prediction, variance=row["impurity"])
    )
    if row["isLeaf"]:
        return node
    test, name = row["split"], at(names, row["split"]["feature"])
    split = _set(name, test["categories"]) if test["featureType"] else _threshold(name, test["threshold"])
    return replace(node, split=split, children=(row["leftNodeId"], row["rightNodeId"]))
