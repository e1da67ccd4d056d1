"""How the rows at each node are distributed, binned so that the result does not grow with the rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.axis import Axis, axis_of
from treeviz.model.columns import Columns
from treeviz.model.routing import walk
from treeviz.model.segments import Floats, Ints
from treeviz.model.splits import Categories, Ranges, Threshold
from treeviz.model.tree import Node, Tree
from treeviz.outcomes.kinds import outcome_of

BINS = 22
GRID = (36, 18)
MOST_CATEGORIES, MOST_SPLIT_OFF = 6, 12


class Histogram(NamedTuple):
    """Class weights in bins that are equal on the axis. None straddles the threshold, which lies before bin `cut`."""

    axis: Axis
    # The threshold's position on the axis, and a bin's share of it.
    edge: float
    width: float
    cut: int
    bins: list[list[float]]


class Scatter(NamedTuple):
    """The target against a feature. Positions run from 0 to 1 over its axis and over the target's."""

    axis: Axis
    cut: float
    # Each occupied cell of a grid: its position, and its weight as a share of the fullest cell's.
    cells: list[tuple[float, float, float]]
    means: list[float | None]


class Spread(NamedTuple):
    """The least, the quartiles and the greatest of the target, and its mean, on the shared scale from 0 to 1."""

    quantiles: list[float]
    mean: float


class Bars(NamedTuple):
    """The categories split off and the commonest, each with its class weights or spread. None names the others."""

    names: list[str | None]
    weights: list[list[float]]
    spreads: list[Spread]
    # For a split into ranges there is a bar for each of these children instead, and there are no names.
    children: tuple[int, ...] = ()


Distribution = Histogram | Scatter | Spread | Bars


class Distributions(ABC):
    """`target` holds positions in the tree's classes, or numbers if it has none."""

    # The axis of the target, and whether a plot prints its ends.
    scale: Axis
    shows_scale = False

    def __init__(self, tree: Tree, columns: Columns, target: NDArray[Any]) -> None:
        self._tree, self._columns, self._target = tree, columns, target
        self._features = tree.features_by_name()
        self._depths = tree.depths()
        self._walk = walk(tree, columns, len(target))
        self._levels: list[tuple[Ints, Ints, Floats]] = []
        self._axes: dict[str, Axis] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A walk that is under way cannot be copied, so a copy starts its own."""
        return type(self), (self._tree, self._columns, self._target)

    def of(self, node: Node) -> Distribution | None:
        """None where there is nothing to add to the class bar."""
        rows, weights = self._rows(node.id)
        if not node.split:
            return self._of_leaf(rows, weights) if len(rows) else None
        values = self._columns[node.split.feature][rows]
        known = self._known(node.split.feature, rows)
        rows, weights, values = rows[known], weights[known], values[known]
        if len(rows) and isinstance(node.split, Categories):
            return self._bars(node.split, rows, weights, values)
        if len(rows) and isinstance(node.split, Ranges):
            taken, slots = np.unique(np.searchsorted(node.split.thresholds, values), return_inverse=True)
            bars = self._by_category([None] * len(taken), slots, rows, weights)
            return bars._replace(names=[], children=tuple(node.children[at] for at in taken))
        if len(rows) and isinstance(node.split, Threshold):
            first = np.isin(rows, self._rows(node.children[0])[0])
            return self._along(self._axis(node.split.feature), node.split.threshold, first, rows, weights, values)
        return None

    def quartiles(self) -> dict[int, tuple[float, float, float]]:
        """Of the target at each node that has rows, as NumPy gives them. Shared rows count by their parts."""
        found = {}
        for node in self._tree.nodes:
            rows, parts = self._rows(node.id)
            if len(rows):
                shared: Any = {} if (parts == 1).all() else {"weights": parts, "method": "inverted_cdf"}
                found[node.id] = tuple(np.quantile(self._target[rows], [0.25, 0.5, 0.75], **shared).tolist())
        return found

    def unplotted(self, node: Node) -> float:
        """How many of a split's rows have no value of its feature to plot."""
        rows, weights = self._rows(node.id)
        return float(weights[~self._known(node.split.feature, rows)].sum()) if node.split else 0.0

    def _axis(self, feature: str) -> Axis:
        if feature not in self._axes:
            splits = (node.split for node in self._tree.nodes if isinstance(node.split, Threshold))
            thresholds = [split.threshold for split in splits if split.feature == feature]
            self._axes[feature] = axis_of(self._columns[feature], thresholds, self._features[feature].kind != "date")
        return self._axes[feature]

    def _known(self, feature: str, rows: Ints) -> NDArray[np.bool_]:
        values = self._columns[feature][rows]
        return np.asarray(values >= 0 if self._features[feature].kind == "categorical" else np.isfinite(values))

    def _rows(self, node: int) -> tuple[Ints, Floats]:
        """Rows go down only as deep as a figure asks."""
        while len(self._levels) <= self._depths[node]:
            if (visits := next(self._walk, None)) is None:
                return np.zeros(0, dtype=np.intp), np.zeros(0)
            order = np.argsort(visits.nodes, kind="stable")
            self._levels.append((visits.nodes[order], visits.rows[order], visits.fractions[order]))
        nodes, rows, fractions = self._levels[self._depths[node]]
        start, end = np.searchsorted(nodes, [node, node + 1])
        return rows[start:end], fractions[start:end]

    def _bars(self, split: Categories, rows: Ints, weights: Floats, codes: Ints) -> Bars:
        categories = self._features[split.feature].categories
        mass = np.bincount(codes, weights)
        common = np.argsort(-mass, kind="stable")[: np.count_nonzero(mass)]
        shortest = min(filter(None, split.groups), key=len, default=()) if len(split.groups) == 2 else ()
        split_off = np.array([categories[code] in shortest for code in common], dtype=bool)
        most = max(MOST_CATEGORIES, min(int(split_off.sum()) + 2, MOST_SPLIT_OFF))
        pooled = len(common) > most
        common = np.sort(np.concatenate([common[split_off], common[~split_off]])[: most - 1 if pooled else most])
        slot = np.full(len(mass), len(common))
        slot[common] = np.arange(len(common))
        names: list[str | None] = [*(categories[code] for code in common), *([None] if pooled else [])]
        return self._by_category(names, slot[codes], rows, weights)

    def _of_leaf(self, rows: Ints, weights: Floats) -> Distribution | None:
        return None

    @abstractmethod
    def _along(
        self, axis: Axis, threshold: float, first: Any, rows: Ints, weights: Floats, values: Floats
    ) -> Distribution:
        """The rows along a split's feature. `first` says which take its first branch."""

    @abstractmethod
    def _by_category(self, names: list[str | None], slots: Ints, rows: Ints, weights: Floats) -> Bars:
        """`slots` has each row's position in `names`."""


class ClassDistributions(Distributions):
    scale = Axis(0.0, 1.0)

    def _by_category(self, names: list[str | None], slots: Ints, rows: Ints, weights: Floats) -> Bars:
        return Bars(names, self._tally(slots, len(names), rows, weights), [])

    def _tally(self, bins: Ints, count: int, rows: Ints, weights: Floats) -> list[list[float]]:
        classes = len(self._tree.classes)
        tally = np.bincount(bins * classes + self._target[rows], weights, count * classes)
        return list(tally.astype(float).reshape(count, classes).tolist())

    def _along(
        self, axis: Axis, threshold: float, first: Any, rows: Ints, weights: Floats, values: Floats
    ) -> Histogram:
        width = 1 / BINS
        if axis.step:
            # Rounded values fill bins unevenly unless a bin is a whole number of their steps.
            step = axis.step / (axis.high - axis.low + axis.step)
            width = ceil(width / step) * step
            threshold = (floor(threshold / axis.step + 1e-4) + 0.5) * axis.step
        edge = float(axis.position(threshold))
        bins = np.floor((np.minimum(axis.position(values), 1 - 1e-9) - edge) / width).astype(np.intp)
        bins = np.where(first, np.minimum(bins, -1), np.maximum(bins, 0))
        start = min(int(bins.min()), 0)
        return Histogram(
            axis, edge, width, -start, self._tally(bins - start, int(bins.max()) - start + 1, rows, weights)
        )


class NumberDistributions(Distributions):
    shows_scale = True

    def __init__(self, tree: Tree, columns: Columns, target: NDArray[Any]) -> None:
        super().__init__(tree, columns, target)
        self.scale = axis_of(target)

    def _of_leaf(self, rows: Ints, weights: Floats) -> Spread:
        return self._spread(rows, weights)

    def _by_category(self, names: list[str | None], slots: Ints, rows: Ints, weights: Floats) -> Bars:
        members = [slots == index for index in range(len(names))]
        return Bars(names, [], [self._spread(rows[one], weights[one]) for one in members])

    def _along(self, axis: Axis, threshold: float, first: Any, rows: Ints, weights: Floats, values: Floats) -> Scatter:
        across = axis.position(values)
        up = self.scale.position(self._target[rows])
        cell = (np.round(across * GRID[0]) * (GRID[1] + 1) + np.round(up * GRID[1])).astype(np.intp) * 2 + first
        mass = np.bincount(cell, weights)
        used = np.flatnonzero(mass)
        x, y = (np.bincount(cell, weights * side)[used] / mass[used] for side in (across, up))
        cells = list(zip(x.tolist(), y.tolist(), (mass[used] / mass.max()).tolist(), strict=True))
        means = [self._mean(rows[side], weights[side]) if side.any() else None for side in (first, ~first)]
        return Scatter(axis, float(axis.position(threshold)), cells, means)

    def _spread(self, rows: Ints, weights: Floats) -> Spread:
        # NumPy 1 has no weighted quantiles. Each is the least value that has such a share of the weight up to it.
        order = np.argsort(self._target[rows])
        order = order[weights[order] > 0]
        reached = np.cumsum(weights[order])
        quantiles = self._target[rows[order[np.searchsorted(reached / reached[-1], [0, 0.25, 0.5, 0.75, 1])]]]
        return Spread(self.scale.position(quantiles).tolist(), self._mean(rows, weights))

    def _mean(self, rows: Ints, weights: Floats) -> float:
        return float(self.scale.position(np.average(self._target[rows], weights=weights)))


# By the task of the rows' target.
DISTRIBUTIONS: dict[str, Callable[[Tree, Columns, NDArray[Any]], Distributions]] = {
    "classification": ClassDistributions,
    "regression": NumberDistributions,
}


def distributions_of(tree: Tree, columns: Columns, target: NDArray[Any]) -> Distributions:
    kind = outcome_of(tree).target
    plotted = kind.plotted(target)
    return DISTRIBUTIONS[kind.task](tree, columns, plotted)
