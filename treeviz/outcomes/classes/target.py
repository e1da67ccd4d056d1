"""The arithmetic on classes. A table holds the weight of each class."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from treeviz.model.packing import packed
from treeviz.model.routing import Visits
from treeviz.model.segments import Array, Bools, Floats, Ints, Segments, distinct, row_leaders, totals
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Label, Node, Tree
from treeviz.outcomes.impurity import TINY
from treeviz.outcomes.scores import Scores, class_scores
from treeviz.outcomes.target import Counter, Fields, NodeLosses, Target

# A table of nodes by classes is copied no more than this many cells at a time.
BLOCK_CELLS = 1 << 20
POWER_STEPS = 8


class ClassTarget(Target):
    task = "classification"
    answer_field = "label"
    holds = "holds classes"
    criteria = ("gain", "gain-ratio", "gini", "entropy")
    algorithm = "c45"
    plainest = ("id3", "gain")
    loss_name = "error rate"
    score_name = "accuracy"
    score_formats = (".3f", ".3f")
    purity = "pure"
    dtype = np.intp

    def __init__(self, classes: tuple[Label, ...]) -> None:
        self.classes = classes
        self.cut_suffices = len(classes) <= 2

    def summary(self, y: Array) -> str:
        return "1 class" if len(self.classes) == 1 else f"{len(self.classes):,} classes"

    def tally(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> tuple[Floats, Floats]:
        counts = self.weights_apart(nodes, y, weights, size)
        return counts.sum(axis=1), counts

    def joined(self, table: Floats, weights: Floats) -> Floats:
        return np.asarray(table.sum(axis=0))

    def table_of(self, nodes: Sequence[Node]) -> Floats:
        return np.array([node.counts for node in nodes], dtype=np.float64)

    def answers(self, table: Floats) -> Ints:
        """Each node's heaviest class; the first on a tie."""
        blocks = np.array_split(table, min(len(table), 1 + table.size // BLOCK_CELLS) or 1)
        shares = (block / np.clip(block.sum(axis=1, keepdims=True), TINY, 1) for block in blocks)
        return np.concatenate([row_leaders(block, EPSILON) for block in shares])

    def fields(self, table: Floats, ids: Ints, size: int, scale: float) -> Fields:
        nodes, classes = table.nonzero()
        return {"counts": packed(ids[nodes], classes, table[nodes, classes] / scale, (size, len(self.classes)))}

    def group_figures(self, row: Floats, scale: float) -> dict[str, Any]:
        return {"counts": tuple((row / scale).tolist())}

    def row_counts(self, nodes: Ints, y: Array, fractions: Floats | None, size: int) -> Floats:
        return self.weights_apart(nodes, y, fractions, size)

    def weights_apart(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        count = len(self.classes)
        return totals(nodes * count + y, weights, size * count).reshape(size, count)

    def is_pure(self, table: Floats) -> Bools:
        return np.asarray((table > 0).sum(axis=1) < 2)

    def gain_unit(self, table: Floats) -> Floats:
        return np.ones(len(table))

    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        return y

    def cell_table(self, cells: Ints, y: Array, shares: Floats | None, weights: Floats) -> Floats:
        slots = cells + y.astype(np.intp) * len(weights)
        table = totals(slots.ravel(), shares, len(self.classes) * len(weights)).reshape(len(self.classes), -1)
        if shares is None:
            table /= weights
        return table

    def cell_weights(self, table: Floats) -> Floats:
        return np.asarray(table.sum(axis=0))

    def orderings(self, table: Floats, runs: Segments) -> Iterator[Floats]:
        weight = np.maximum(table.sum(axis=0), TINY)
        if self.cut_suffices:
            yield table[-1] / weight
            return
        whole = runs.sum(table)
        apart = table / weight - runs.spread(whole)
        key = apart[runs.spread(whole.argmax(axis=0)), np.arange(len(weight))]
        yield key
        # Power iteration towards the first principal component of the categories' class shares. It starts from the
        # category that stands out most, since the commonest class may be spread evenly and point nowhere.
        direction = apart[:, runs.leaders((apart**2).sum(axis=0) * weight, 0.0)]
        for _ in range(POWER_STEPS):
            key = (apart * runs.spread(direction)).sum(axis=0)
            direction = runs.sum(apart * (key * weight))
            direction /= np.maximum(np.abs(direction).max(axis=0), TINY)
        yield key

    def counter(self, size: int) -> Counter:
        return _ClassCounter(size, len(self.classes))

    def stratified(self, order: Ints, y: Array) -> Ints:
        """Classes go in the order of their first rows, so the folds do not depend on how they are numbered."""
        _, first, positions = np.unique(y, return_index=True, return_inverse=True)
        return order[first[positions[order]].argsort(kind="stable")]

    def absent(self, y: Array) -> Bools:
        return np.asarray(y < 0)

    def losses(self, actual: Array, predicted: Array) -> Floats:
        return np.asarray(actual != predicted, dtype=np.float64)

    @property
    def forecast_loss_name(self) -> str:
        return "Brier score"

    def forecast_losses(self, tree: Tree) -> NodeLosses:
        """The squared distance from the node's probabilities to the truth, which for two classes is halved.

        The truth is each row's class or, where another model is imitated, a row of its probabilities.
        """
        counts = self.table_of(tree.nodes)
        empty = np.flatnonzero(~counts.any(axis=1))
        counts[empty] = counts[np.array(tree.parents())[empty]]
        shares = counts / counts.sum(axis=1, keepdims=True)
        squares = (shares**2).sum(axis=1)
        scale = 0.5 if len(self.classes) == 2 else 1.0

        def losses(truth: Array, nodes: Ints) -> Floats:
            if truth.ndim > 1:
                return np.asarray(scale * ((shares[nodes] - truth) ** 2).sum(axis=1))
            return np.asarray(scale * (squares[nodes] - 2 * shares[nodes, truth] + 1))

        return losses

    def score(self, error: float) -> float:
        return max(0.0, 1 - error)

    validation_score = score

    def scores(self, actual: Array, predicted: Array) -> Scores:
        return class_scores(actual, predicted, self.classes)


class _ClassCounter:
    """Only the cells `node * classes + class` that have rows are kept, since a tree may have a thousand classes."""

    def __init__(self, size: int, classes: int) -> None:
        self._shape = size, classes
        # For each call: the cells, their rows, and those of them that their node's split shares out.
        self._added: list[tuple[Ints, Floats, Floats]] = []

    def add(self, visits: Visits, y: Array) -> None:
        size, classes = self._shape
        cells, place = distinct(visits.nodes * classes + y, size * classes)
        shared = totals(place[visits.shared], visits.fractions[visits.shared], len(cells))
        self._added.append((cells, totals(place, visits.fractions, len(cells)), shared))

    def fields(self) -> Fields:
        nodes, classes, counts, unknown = self._cells()
        some = unknown > 0
        lacking = packed(nodes[some], classes[some], unknown[some], self._shape)
        has_lacking = np.bincount(nodes[some], minlength=len(lacking)).tolist()
        return {
            "counts": packed(nodes, classes, counts, self._shape),
            "unknown": [own if has else None for own, has in zip(lacking, has_lacking, strict=True)],
        }

    def answers(self) -> Ints:
        nodes, classes, counts, _ = self._cells()
        runs = Segments(np.unique(nodes, return_counts=True)[1])
        answers = np.zeros(self._shape[0], dtype=np.intp)
        answers[nodes[runs.starts]] = classes[runs.leaders(counts, EPSILON)]
        return answers

    def _cells(self) -> tuple[Ints, Ints, Floats, Floats]:
        size, classes = self._shape
        cells, counts, unknown = map(np.concatenate, zip(*self._added, strict=True))
        cells, place = distinct(cells, size * classes)
        nodes, positions = np.divmod(cells, classes)
        return nodes, positions, totals(place, counts, len(cells)), totals(place, unknown, len(cells))
