"""The arrays of one fitted scikit-learn tree, as nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import set_bits
from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.survival import Survival
from treeviz.model.tree import Node, in_preorder, nodes_from

SQUARED_ERROR = ("squared_error", "friedman_mse")
# Values of `split_kind`: the categories that go left are listed, or are picked by a hash of their codes.
BITSET, HASH = 1, 2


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
    fields = {"counts": list(map(tuple, counts.tolist()))}
    if (rows := _plain_rows(estimator, counts)) is not None:
        fields["rows"] = list(map(tuple, rows.tolist()))
    return _nodes(arrays, label=labels, **fields)


def _plain_rows(estimator: Any, counts: Any) -> Any:
    """The rows of each class at each node, where class weights alone made `counts`; otherwise None."""
    given, totals = estimator.class_weight, estimator.tree_.n_node_samples
    if given is None or estimator.n_outputs_ > 1 or np.array_equal(totals, estimator.tree_.weighted_n_node_samples):
        return None
    if isinstance(given, dict):
        per_weight = np.array([1 / (given.get(label, 1) or np.inf) for label in estimator.classes_.tolist()])
    else:
        # Balanced weights are not kept, but each node's rows give an equation in them.
        per_weight, _, rank, _ = np.linalg.lstsq(counts, totals, rcond=None)
        if rank < counts.shape[1] or not np.allclose(counts[0], totals[0] / counts.shape[1], rtol=1e-9, atol=0):
            return None
    rows = counts * per_weight
    is_exact = np.allclose(rows, rows.round(), rtol=0, atol=1e-6) and np.array_equal(rows.round().sum(axis=1), totals)
    return np.abs(rows.round()) if is_exact else None


def regression_nodes(estimator: Any, output: int) -> tuple[Node, ...]:
    arrays = estimator.tree_
    values = arrays.value[:, output, 0].tolist()
    # Several outputs keep only their average impurity.
    if arrays.n_outputs > 1:
        return _nodes(arrays, value=values)
    if estimator.criterion == "poisson":
        return _nodes(arrays, value=values, **_of_counts(estimator))
    if estimator.criterion == "absolute_error":
        return _nodes(arrays, value=values, impurity=np.maximum(arrays.impurity, 0).tolist())
    if estimator.criterion not in SQUARED_ERROR:
        return _nodes(arrays, value=values)
    # The variance is a difference of two large sums, so that of equal values comes out as noise.
    noise = 4 * np.finfo(float).eps * np.square(values)
    return _nodes(arrays, value=values, variance=np.where(arrays.impurity > noise, arrays.impurity, 0.0).tolist())


def _of_counts(estimator: Any) -> dict[str, list[float]]:
    """The deviances; and the events, where it is certain that the targets were counts, each of one row."""
    arrays = estimator.tree_
    # The library's impurity is half the mean deviance, and infinite where there is no event.
    fields = {"impurity": (2 * np.nan_to_num(arrays.impurity, posinf=0).clip(0)).tolist()}
    rows = arrays.n_node_samples
    events = arrays.value[:, 0, 0] * rows
    is_plain = np.array_equal(rows, arrays.weighted_n_node_samples) and not np.any(estimator.monotonic_cst)
    if is_plain and np.allclose(events, events.round(), rtol=1e-12, atol=1e-9):
        fields |= {"events": events.round().tolist(), "exposure": rows.astype(float).tolist()}
    return fields


def survival_nodes(estimator: Any) -> tuple[Node, ...]:
    """scikit-survival keeps each node's cumulative hazard and curve; with `low_memory`, only its risk score."""
    arrays = estimator.tree_
    if estimator.low_memory:
        return _nodes(arrays, value=arrays.value[:, 0, 0].tolist())
    risks = [float(hazards[estimator.is_event_time_].sum()) for hazards in arrays.value[:, :, 0]]
    curves = [_as_drops(estimator.unique_times_, shares) for shares in arrays.value[:, :, 1]]
    return _nodes(arrays, value=risks, survival=curves)


def _as_drops(times: Any, shares: Any) -> Survival:
    drops = -np.diff(shares, prepend=1.0)
    steps = np.flatnonzero(drops > 0)
    end = float(times[-1])
    if not len(steps):
        return Survival((0.0,), (0.0,), (1.0,), end, counted=False)
    left = (*[0.0] * (len(steps) - 1), max(float(shares[-1]), 0.0))
    return Survival(tuple(times[steps].astype(float).tolist()), tuple(drops[steps].tolist()), left, end, counted=False)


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


def _left_codes(arrays: Any) -> dict[int, list[int]]:
    """For each categorical split, which scikit-learn has had since 1.10, the codes that go left."""
    if not hasattr(arrays, "split_kind"):
        return {}
    kinds, bitsets, sizes, features = arrays.split_kind, arrays._left_cat_bitset, arrays._n_categories, arrays.feature
    codes = {node: set_bits(bitsets[node].tolist()) for node in np.flatnonzero(kinds == BITSET).tolist()}
    for node in np.flatnonzero(kinds == HASH).tolist():
        # The "lowbias32" hash of each code, with the split's seed.
        mixed = np.arange(sizes[features[node]], dtype=np.uint32) ^ bitsets[node][0]
        mixed = (mixed ^ mixed >> 16) * np.uint32(0x7FEB352D)
        mixed = (mixed ^ mixed >> 15) * np.uint32(0x846CA68B)
        codes[node] = np.flatnonzero((mixed ^ mixed >> 16) & 1).tolist()
    return codes


def _nodes(arrays: Any, **statistics: Sequence[Any]) -> tuple[Node, ...]:
    """Nodes that test the columns x0, x1, ..., with a list of values for each field in `statistics`."""
    left, right, rows = arrays.children_left, arrays.children_right, arrays.n_node_samples
    inner = left >= 0
    saw = _saw_missing(arrays.feature[inner], arrays.missing_go_to_left[inner], rows, left[inner], right[inner])
    tests = zip(arrays.feature.tolist(), arrays.threshold.tolist(), arrays.missing_go_to_left.tolist(), strict=True)
    splits: list[Split | None] = []
    for column, threshold, goes_left in tests:
        if column < 0:
            splits.append(None)
        elif threshold == np.inf:
            splits.append(Presence(f"x{column}"))
        else:
            splits.append(Threshold(f"x{column}", threshold, 1 - goes_left, column in saw, precision="float32"))
    for node, codes in _left_codes(arrays).items():
        column, missing = int(arrays.feature[node]), 1 - int(arrays.missing_go_to_left[node])
        splits[node] = Categories(f"x{column}", (tuple(map(str, codes)), ()), missing, column in saw, other=1)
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
