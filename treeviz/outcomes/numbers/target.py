"""The arithmetic on numbers. A table holds a mean and a variance, and a cell table a weight and a weighted sum."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import Any, ClassVar

import numpy as np

from treeviz.model.routing import Visits
from treeviz.model.segments import UNIT, Array, Bools, Floats, Ints, Segments, distinct, fixed, totals
from treeviz.model.training import Algorithm, Criterion
from treeviz.model.tree import Node
from treeviz.outcomes.impurity import TINY
from treeviz.outcomes.scores import Scores, number_scores
from treeviz.outcomes.target import Counter, Fields, Target


class NumberTarget(Target):
    task = "regression"
    answer_field = "value"
    holds = "is continuous"
    criteria: ClassVar[tuple[Criterion, ...]] = ("squared-error",)
    algorithm = "cart"
    plainest: ClassVar[tuple[Algorithm, Criterion]] = ("cart", "squared-error")
    loss_name = "mean squared error"
    score_name = "RMSE"
    score_formats = (".5g", ".3g")
    summaries = ("mean",)
    purity = "constant"
    dtype = np.float64
    cut_suffices = True

    def summary(self, y: Array) -> str:
        return "numbers, so regression"

    def tally(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> tuple[Floats, Floats]:
        weight = totals(nodes, weights, size)

        def average(values: Floats) -> Floats:
            return totals(nodes, values if weights is None else values * weights, size) / weight

        # Measured from one of the node's own values, equal targets have exactly that mean and no variance.
        anchor = np.empty(size)
        anchor[nodes] = y
        y = y - anchor.take(nodes)
        shift = average(y)
        return weight, np.stack([anchor + shift, average((y - shift.take(nodes)) ** 2)], axis=1)

    def joined(self, table: Floats, weights: Floats) -> Floats:
        means, variances = table.T
        mean = np.average(means, weights=weights)
        return np.array([mean, np.average(variances + (means - mean) ** 2, weights=weights)])

    def table_of(self, nodes: Sequence[Node]) -> Floats:
        return np.array([(0, node.variance) for node in nodes], dtype=np.float64)

    def answers(self, table: Floats) -> Floats:
        return table[:, 0]

    def fields(self, table: Floats, ids: Ints, size: int, scale: float) -> Fields:
        variances = np.zeros(size)
        variances[ids] = table[:, 1]
        return {"variance": variances.tolist()}

    def group_figures(self, row: Floats, scale: float) -> dict[str, Any]:
        return {"mean": float(row[0])}

    def weights_apart(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        return totals(nodes, weights, size)[:, None]

    def is_pure(self, table: Floats) -> Bools:
        return np.asarray(table[:, 1] == 0)

    def gain_unit(self, table: Floats) -> Floats:
        return table[:, 1]

    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        """In `UNIT`: the target in standard deviations from its node's mean, times the row's share."""
        mean, variance = table.T
        y = (y - runs.spread(mean)) * runs.spread(1 / np.sqrt(np.where(variance, variance, 1)))
        # Where targets differ only in their last digits, the mean is too coarse to centre them in one go.
        y -= runs.spread(runs.sum(y * shares))
        centred = fixed(y * shares)
        centred[runs.starts] -= runs.sum(centred)
        return centred

    def cell_table(self, cells: Ints, y: Array, shares: Floats | None, weights: Floats) -> Floats:
        sums = totals(cells.ravel(), np.tile(y * UNIT, len(cells)), len(weights))
        held = totals(cells.ravel(), shares, len(weights))
        return np.array([held / weights if shares is None else held, sums])

    def cell_weights(self, table: Floats) -> Floats:
        return np.asarray(table[0])

    def orderings(self, table: Floats, runs: Segments) -> Iterator[Floats]:
        yield table[1] / np.maximum(table[0], TINY)

    def test_scores(self, y: Array) -> Floats:
        return y

    def counter(self, size: int) -> Counter:
        return _MomentCounter(self, size)

    def absent(self, y: Array) -> Bools:
        return np.asarray(np.isnan(y))

    def losses(self, actual: Array, predicted: Array) -> Floats:
        return np.asarray((actual - predicted) ** 2, dtype=np.float64)

    def score(self, error: float) -> float:
        return sqrt(error)

    def scores(self, actual: Array, predicted: Array) -> Scores:
        return number_scores(actual, predicted)


class _MomentCounter:
    def __init__(self, target: NumberTarget, size: int) -> None:
        self._target = target
        self._weights, self._means, self._squares = np.zeros((3, size))

    def add(self, visits: Visits, y: Array) -> None:
        """Joins the new rows' moments to the earlier ones, by the formula of Chan, Golub and LeVeque (1979)."""
        nodes, place = distinct(visits.nodes, len(self._weights))
        weight, table = self._target.tally(place, y, visits.fractions, len(nodes))
        before = self._weights[nodes]
        share, gap = weight / (before + weight), table[:, 0] - self._means[nodes]
        self._means[nodes] += gap * share
        self._squares[nodes] += table[:, 1] * weight + gap * before * share * gap
        self._weights[nodes] += weight

    def fields(self) -> Fields:
        is_empty = self._weights == 0
        variances = self._squares / np.where(is_empty, 1, self._weights)
        nothing = np.full(len(is_empty), None)
        return {
            "mean": np.where(is_empty, nothing, self._means).tolist(),
            "variance": np.where(is_empty, nothing, variances).tolist(),
        }

    def answers(self) -> Floats:
        return np.asarray(self._means)
