"""What a tree answers over one or two features, while its other features are held still."""

from collections.abc import Mapping, Sequence
from itertools import chain, combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.importances import importances
from treeviz.analysis.predictions import tree_predictions
from treeviz.errors import ModelError
from treeviz.model.bounds import exact_bounds
from treeviz.model.columns import MISSING, UNSEEN, Columns
from treeviz.model.routing import walk_in_blocks
from treeviz.model.segments import Bools, Floats, Ints
from treeviz.model.splits import thresholds_of
from treeviz.model.tree import Feature, Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.table import Column

# Stands for no bound, and still has a midpoint with any other number.
FAR = float(np.finfo(float).max / 4)
# The default pair is sought among this many of the most important features.
MOST_TRIED = 5

Held = Mapping[str, float]


class Regions(NamedTuple):
    """Boxes that tile the features' whole range, one in each row of the arrays, with a column for each feature.

    A box holds the numbers above `low` and up to `high`. For a category or a missing value, both are that value.
    """

    low: Floats
    high: Floats
    # A position in the tree's classes, or a number. NaN where the tree has no answer.
    answers: Floats
    # The nodes whose thresholds part the boxes, the shallowest first.
    cuts: list[int]
    # The held features that some box's way down the tree tests.
    consulted: list[str]


def regions(tree: Tree, axes: Sequence[Column], held: Held) -> Regions:
    """A point of each box is routed, and each threshold on its way trims the box. The offcuts are the next boxes."""
    names = [column.name for column in axes]
    tests = {node.id: node.split for node in tree.nodes if node.split and node.split.feature in names}
    splits = {node: made for node, split in tests.items() if (made := thresholds_of(split))}
    # A row for each node, with its thresholds.
    bound = np.full((len(tree.nodes), max(map(len, splits.values()), default=1)), np.nan)
    places = [(node, at) for node, own in splits.items() for at in range(len(own))]
    bound[tuple(np.array(places, dtype=np.intp).reshape(-1, 2).T)] = exact_bounds(list(chain(*splits.values())))
    side = np.zeros(len(tree.nodes), dtype=np.intp)
    side[list(splits)] = [names.index(own[0].feature) for own in splits.values()]
    boxes = np.array(list(product(*map(_strips, axes))), dtype=float)
    done = []
    (visited, cuts) = np.zeros((2, len(tree.nodes)), dtype=bool)
    while len(boxes):
        points = _inside(boxes)
        offcuts = [boxes[:0]]
        for rows, nodes, *_ in walk_in_blocks(tree, _placed(tree, axes, points, held), len(boxes)):
            visited[nodes] = True
            # A point that is shared among branches meets several thresholds at one depth, and takes them in turn.
            while (crossed := _crossed(boxes[rows, side[nodes]], bound[nodes])).any():
                crossing, which = crossed.nonzero()
                own, first = np.unique(rows[crossing], return_index=True)
                at = nodes[crossing[first]]
                edge = bound[at, which[first]]
                below = (points[own, side[at]] <= edge).astype(np.intp)
                rest = boxes[own]
                boxes[own, side[at], below] = rest[np.arange(len(own)), side[at], 1 - below] = edge
                offcuts.append(rest)
                cuts[at] = True
        done.append(boxes)
        boxes = np.concatenate(offcuts)
    boxes = np.concatenate(done)
    tested = {split.feature for at in np.flatnonzero(visited) if (split := tree.nodes[at].split)}
    found = answers(tree, _placed(tree, axes, _inside(boxes), held), len(boxes))
    consulted = [name for name in held if name in tested and name not in names]
    shallowest = sorted(np.flatnonzero(cuts).tolist(), key=tree.depths().__getitem__)
    return Regions(boxes[..., 0], boxes[..., 1], found, shallowest, consulted)


def _crossed(ends: Floats, bounds: Floats) -> Bools:
    return (ends[:, :1] < bounds) & (bounds < ends[:, 1:])


def _strips(column: Column) -> list[tuple[float, float]]:
    if column.kind == "categorical":
        codes = [*range(len(column.categories)), *([MISSING] if column.absent().any() else [])]
        return [(code, code) for code in codes]
    return [(-FAR, FAR), (np.nan, np.nan)] if column.absent().any() else [(-FAR, FAR)]


def _inside(boxes: Floats) -> Floats:
    """A point in each box. It avoids zero, which some models take for a missing value."""
    low, high = boxes[..., 0], boxes[..., 1]
    middle = (low + high) / 2
    return np.where((middle == 0) | (middle == low), high, middle)


def _placed(tree: Tree, axes: Sequence[Column], points: Floats, held: Held) -> Columns:
    """Rows to route: these points, with the held value of every other feature."""
    columns = {name: np.broadcast_to(value, len(points)) for name, value in held.items()}
    features = tree.features_by_name()
    for column, values in zip(axes, points.T, strict=True):
        known = len(features[column.name].categories)
        columns[column.name] = np.where(values >= known, UNSEEN, values) if column.kind == "categorical" else values
    return columns


def answers(tree: Tree, columns: Columns, rows: int) -> Floats:
    """Each row's class as a position, or its number; NaN where the tree has no answer."""
    found = tree_predictions(tree, columns, rows)
    return np.where(found.silent(), np.nan, found.row_answers())


def usual_value(feature: Feature, values: NDArray[Any]) -> float:
    """The median or, of unordered categories, the most common one. It is missing only if every value is."""
    if feature.kind == "categorical":
        if not len(known := values[values >= 0]):
            return MISSING
        return float(
            np.quantile(known, 0.5, method="lower") if feature.notation.ordered else np.bincount(known).argmax()
        )
    if not len(known := values[np.isfinite(values)]):
        return np.nan
    if feature.kind == "date" or feature.notation.whole or feature.notation.flag:
        return float(np.quantile(known, 0.5, method="lower"))
    # The value that is held is the one that is printed.
    median = float(np.median(known))
    if median % 1 == 0:
        return median
    return float(f"{median:.6g}" if abs(median) < 1e4 else f"{median:.2f}")


def misplacement(tree: Tree, axes: Sequence[Column], held: Held, columns: Columns, rows: Ints) -> Floats:
    """For each of these rows, how far the tree's answer is from that of its region: 0 or 1, or a squared distance."""
    own = answers(tree, {name: values[rows] for name, values in columns.items()}, len(rows))
    points = np.column_stack([column.values[rows] for column in axes]).astype(float)
    shown = answers(tree, _placed(tree, axes, points, held), len(rows))
    gaps = np.nan_to_num(own - shown)
    return np.asarray(gaps != 0 if outcome_of(tree).answer_field == "label" else gaps**2, dtype=np.float64)


def by_importance(tree: Tree) -> list[Feature]:
    """The tested features. Without statistics to go by, the one that is tested nearest the root comes first."""
    try:
        weights = importances(tree)
    except ModelError:
        weights = {}
        for node, depth in zip(tree.nodes, tree.depths(), strict=True):
            if node.split:
                weights[node.split.feature] = weights.get(node.split.feature, 0.0) + 0.5**depth
    return sorted(tree.tested_features(), key=lambda feature: -weights.get(feature.name, 0.0))


def truest_pair(tree: Tree, ranked: Sequence[Column], held: Held, columns: Columns, rows: Ints) -> Sequence[Column]:
    """The two whose regions best match what the tree says of these rows; of equals, those with numbers."""

    def fault(pair: Sequence[Column]) -> tuple[float, int]:
        return misplacement(tree, pair, held, columns, rows).sum(), sum(one.kind == "categorical" for one in pair)

    return min(combinations(ranked[:MOST_TRIED], 2), key=fault, default=ranked)
