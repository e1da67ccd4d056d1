"""The arrays of one fitted scikit-learn tree, as nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz.importers.finishing import without_noise
from treeviz.importers.source import set_bits
from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.tree import Node, in_preorder, nodes_from

SQUARED_ERROR = ("squared_error", "friedman_mse")


def class_nodes(estimator: Any, output: int, classes: int) -> tuple[Node, ...]:
    arrays = estimator.tree_
    # With several outputs, the rows of `value` are padded to the most classes.
    shares = arrays.value[:, output, :classes]
    labels = shares.argmax(axis=1).tolist()
    if getattr(estimator, "monotonic_cst", None) is not None:
        # The constraint clips the shares, so they are no longer those of the rows.
        return _nodes(arrays, label=labels, proba=list(map(tuple, shares.tolist())))
    counts = shares / shares.sum(axis=1, keepdims=True) * arrays.weighted_n_node_samples[:, None]
    counts = np.where(np.isclose(counts, counts.round(), rtol=1e-12, atol=0), counts.round(), counts)
    # Weights are kept by subtraction, which can leave an absent class just below zero.
    counts[(counts < 0) & (counts > -1e-9)] = 0
    return _nodes(arrays, label=labels, counts=list(map(tuple, counts.tolist())))


def regression_nodes(estimator: Any, output: int) -> tuple[Node, ...]:
    arrays = estimator.tree_
    values = arrays.value[:, output, 0].tolist()
    # Other criteria keep another impurity, and several outputs keep only their average.
    if estimator.criterion not in SQUARED_ERROR or arrays.n_outputs > 1:
        return _nodes(arrays, value=values)
    # The variance is a difference of two large sums, so that of equal values comes out as noise.
    noise = 4 * np.finfo(float).eps * np.square(values)
    return _nodes(arrays, value=values, variance=np.where(arrays.impurity > noise, arrays.impurity, 0.0).tolist())


def gradient_nodes(estimator: Any, learning_rate: float) -> tuple[Node, ...]:
    """A GradientBoosting member. Only its leaves are on the scale of the score, once the rate is applied."""
    arrays = estimator.tree_
    left, right = arrays.children_left, arrays.children_right
    error = arrays.impurity * arrays.weighted_n_node_samples
    gains = np.maximum(error - error[left] - error[right], 0)
    scores = arrays.value[:, 0, 0] * learning_rate
    return _nodes(arrays, value=_where(left < 0, scores), loss_gain=_where(left >= 0, gains))


def histogram_nodes(predictor: Any) -> tuple[Node, ...]:
    """A HistGradientBoosting member, whose leaves already include the learning rate. Categories are codes."""
    table = predictor.nodes
    inner = table[table["is_leaf"] == 0]
    saw = _saw_missing(inner["feature_idx"], inner["missing_go_to_left"], table["count"], inner["left"], inner["right"])
    nodes = []
    for index, record in enumerate(table.tolist()):
        own = dict(zip(table.dtype.names, record, strict=True))
        node = Node(index, samples=own["count"], source_id=index)
        if own["is_leaf"]:
            nodes.append(replace(node, value=own["value"]))
            continue
        name, missing, marked = f"x{own['feature_idx']}", 1 - own["missing_go_to_left"], own["feature_idx"] in saw
        split: Split
        if own["is_categorical"]:
            codes = set_bits(predictor.raw_left_cat_bitsets[own["bitset_idx"]].tolist())
            split = Categories(name, (tuple(map(str, codes)), ()), missing, marked, other=1)
        elif own["num_threshold"] == np.inf:
            split = Presence(name)
        else:
            split = Threshold(name, own["num_threshold"], missing, marked, without_noise(own["num_threshold"]))
        nodes.append(replace(node, split=split, children=(own["left"], own["right"]), loss_gain=own["gain"]))
    return in_preorder(nodes)


def _where(condition: Any, values: Any) -> list[float | None]:
    return [value if holds else None for holds, value in zip(condition.tolist(), values.tolist(), strict=True)]


def _saw_missing(features: Any, goes_left: Any, rows: Any, left: Any, right: Any) -> set[int]:
    """Features that had missing values for certain: without any, the side is always that of the larger child."""
    return set(features[goes_left.astype(bool) != (rows[left] > rows[right])].tolist())


def _nodes(arrays: Any, **statistics: Sequence[Any]) -> tuple[Node, ...]:
    """Nodes that test the columns x0, x1, ..., with a list of values for each field in `statistics`."""
    left, right, rows = arrays.children_left, arrays.children_right, arrays.n_node_samples
    inner = left >= 0
    saw = _saw_missing(arrays.feature[inner], arrays.missing_go_to_left[inner], rows, left[inner], right[inner])
    splits: list[Split | None] = [
        None
        if column < 0
        else Presence(f"x{column}")
        if threshold == np.inf
        else Threshold(f"x{column}", threshold, 1 - goes_left, column in saw, precision="float32")
        for column, threshold, goes_left in zip(
            arrays.feature.tolist(), arrays.threshold.tolist(), arrays.missing_go_to_left.tolist(), strict=True
        )
    ]
    fields: dict[str, Sequence[Any]] = {
        "id": range(len(rows)),
        "source_id": range(len(rows)),
        "split": splits,
        "children": [pair if pair[0] >= 0 else () for pair in zip(left.tolist(), right.tolist(), strict=True)],
        "samples": rows.tolist(),
        **statistics,
    }
    if not np.array_equal(rows, arrays.weighted_n_node_samples):
        fields["weight"] = arrays.weighted_n_node_samples.tolist()
    nodes = nodes_from(fields)
    # Only a tree grown best first, under max_leaf_nodes, is in another order.
    return nodes if np.array_equal(left[inner], np.flatnonzero(inner) + 1) else in_preorder(nodes)
