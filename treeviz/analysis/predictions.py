"""What a tree says of each row: a class with its probabilities, or a number.

A row that is shared among branches gets the average of its leaves, weighted by its share of each, as in C4.5.
A row that stops at a split gets that node's prediction or none, as the split says.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import ModelError
from treeviz.learn.workers import Workers
from treeviz.model.columns import Columns
from treeviz.model.counts import amounts, positions
from treeviz.model.routing import router
from treeviz.model.segments import Floats, Ints, distinct, ranges
from treeviz.model.splits import stops_of
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of

NO_ANSWER = -1
# Shared rows' probabilities are worked out for this many rows times classes at once.
MIXED_CELLS = 1 << 20
# A large table is shared among threads, so many rows at a time.
THREAD_ROWS = 1 << 16


class ClassShares(NamedTuple):
    """Each node's probabilities that are not 0: `sizes[node]` of them, from `starts[node]` on."""

    starts: Ints
    sizes: Ints
    classes: Ints
    shares: Floats

    def of(self, nodes: Ints) -> tuple[Ints, Ints, Floats]:
        """For each probability of these nodes: the position of its node among them, its class, and itself."""
        sizes = self.sizes[nodes]
        at = ranges(self.starts[nodes], sizes)
        return np.arange(len(nodes)).repeat(sizes), self.classes[at], self.shares[at]


class Answers:
    """What each node of a tree would answer, by id. A truncated one answers nothing."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.truncated = np.array([node.truncated for node in tree.nodes], dtype=bool)

    @cached_property
    def at_splits(self) -> NDArray[np.bool_]:
        """Whether each node is a split that answers for some rows itself."""
        return np.array([bool(node.split and "answer" in stops_of(node.split)) for node in self.tree.nodes])

    @cached_property
    def labels(self) -> Ints:
        labels = [NO_ANSWER if node.label is None or node.truncated else node.label for node in self.tree.nodes]
        return np.array(labels, dtype=np.intp)

    @cached_property
    def values(self) -> Floats:
        return np.array([None if node.truncated else node.value for node in self.tree.nodes], dtype=float)

    @cached_property
    def shares(self) -> ClassShares:
        """Each node's probabilities. An empty node has its parent's, and one without counts is sure of its label."""
        nodes, size = self.tree.nodes, len(self.tree.classes)
        held = [node.proba or node.counts or () for node in nodes]
        owners = np.arange(len(nodes)).repeat([len(amounts(own)) for own in held])
        classes = np.fromiter(chain.from_iterable(map(positions, held)), np.intp, len(owners))
        weights = np.fromiter(chain.from_iterable(map(amounts, held)), float, len(owners))
        some = weights > 0
        owners, classes, weights = owners[some], classes[some], weights[some]
        sizes = np.bincount(owners, minlength=len(nodes))
        starts = sizes.cumsum() - sizes
        empty = np.flatnonzero(sizes == 0).tolist()
        parents = self.tree.parents() if empty else []
        for node in (nodes[index] for index in empty):
            if node.counts is not None and node.id and sizes[parents[node.id]]:
                starts[node.id], sizes[node.id] = starts[parents[node.id]], sizes[parents[node.id]]
            elif node.label is not None:
                starts[node.id], sizes[node.id] = len(owners) + node.label, 1
        sizes[self.truncated] = 0
        shares = weights / np.bincount(owners, weights)[owners]
        # The arrays end with a certainty of each class, for the nodes that have only a label.
        return ClassShares(starts, sizes, np.append(classes, np.arange(size)), np.append(shares, np.ones(size)))

    def proba(self, nodes: Ints) -> Floats:
        """A row of probabilities for each of these nodes."""
        found, place = distinct(nodes, len(self.tree.nodes))
        table = np.zeros((len(found), len(self.tree.classes)))
        owners, classes, shares = self.shares.of(found)
        table[owners, classes] = shares
        table[self.truncated[found]] = np.nan
        return table.take(place, axis=0)


class RowAnswers(ABC):
    """What a tree or a whole ensemble says of each row."""

    # The tree that has the model's kind of outcome and its labels.
    tree: Tree

    @property
    def gives_probabilities(self) -> bool:
        return False

    @abstractmethod
    def row_answers(self) -> NDArray[Any]:
        """Each row's class as a position or NO_ANSWER; or its number or NaN."""

    def proba(self, rows: Ints | slice = slice(None)) -> Floats:
        """Each row's probability of each class; NaN for a row with no answer."""
        raise ModelError("this model predicts numbers, not probabilities; use predict")

    def labels(self) -> NDArray[Any]:
        """Each row's answer as the user gets it. A row without one gets None, or NaN among numbers."""
        return self.row_answers()

    def silent(self) -> NDArray[np.bool_]:
        """Which rows the model cannot route, or sends into a subtree that its source left out."""
        return np.asarray(np.isnan(self.row_answers()))

    def unanswered(self) -> int:
        return int(np.count_nonzero(self.silent()))


class RowClasses(RowAnswers):
    """Answers that are classes."""

    def labels(self) -> NDArray[Any]:
        found = self.row_answers()
        labels = self.tree.labels()
        is_uniform = {type(label) for label in labels} in ({int}, {float}, {bool})
        if is_uniform and not (found == NO_ANSWER).any():
            return np.array(labels).take(found)
        return np.array([*labels, None], dtype=object).take(found)

    def silent(self) -> NDArray[np.bool_]:
        return np.asarray(self.row_answers() == NO_ANSWER)


class Predictions(RowAnswers):
    """Rows sent down a tree once, to be asked about in any way."""

    def __init__(self, tree: Tree, columns: Columns, rows: int) -> None:
        self.tree = tree
        self._columns = columns
        self._router = router(tree).suiting(columns)
        self.answers = tree.cached(Answers)
        # Each row's leaf, or the split that gave it no single branch.
        self.stops = self._router.stops(columns, rows) if rows < 2 * THREAD_ROWS else self._stops_in_parts(rows)
        self.shared = np.flatnonzero(~self._router.is_leaf.take(self.stops))

    def _stops_in_parts(self, rows: int) -> Ints:
        def stops(start: int) -> Ints:
            part = {name: values[start : start + THREAD_ROWS] for name, values in self._columns.items()}
            return self._router.stops(part, min(THREAD_ROWS, rows - start))

        with Workers() as workers:
            return np.concatenate(workers.map(stops, range(0, rows, THREAD_ROWS), rows))

    def leaves(self) -> Ints:
        """Each row's leaf; -1 for one that reaches no single leaf."""
        return self._router.leaves(self._columns, self.stops)

    @abstractmethod
    def agreement(self, other: "Predictions") -> tuple[int, float | None]:
        """On how many rows another tree gives the same answer, and the mean distance if answers have one."""


class ClassPredictions(RowClasses, Predictions):
    @property
    def gives_probabilities(self) -> bool:
        return has_probabilities(self.tree)

    def row_answers(self) -> Ints:
        found = self.answers.labels.take(self.stops)
        if len(self.shared):
            found[self.shared] = self._mixed_positions
        return found

    def proba(self, rows: Ints | slice = slice(None)) -> Floats:
        stops = self.stops[rows]
        proba = self.answers.proba(stops)
        if len(self.shared):
            shared = np.flatnonzero(~self._router.is_leaf.take(stops))
            proba[shared] = self._mixed_proba(np.arange(len(self.stops))[rows][shared])
        return proba

    def agreement(self, other: Predictions) -> tuple[int, None]:
        from treeviz.analysis.alignment import same_classes

        # The last entry is for NO_ANSWER, which agrees with nothing.
        same = np.array([*same_classes(self.tree, other.tree), NO_ANSWER - 1])
        return int((same[self.row_answers()] == other.row_answers()).sum()), None

    def _mixed_proba(self, rows: Ints) -> Floats:
        """The probabilities of some shared rows; NaN if part of the row gets no answer."""
        size = len(self.tree.classes)
        mixed = np.zeros((len(rows), size))
        for ends in self._router.ends(self._columns, rows):
            owners, classes, shares = self.answers.shares.of(ends.nodes)
            np.add.at(mixed.reshape(-1), ends.rows[owners] * size + classes, ends.fractions[owners] * shares)
            mixed[ends.rows[ends.shared | self.answers.truncated[ends.nodes]]] = np.nan
        return mixed

    @cached_property
    def _mixed_positions(self) -> Ints:
        found = np.empty_like(self.shared)
        step = max(1, MIXED_CELLS // len(self.tree.classes))
        for start in range(0, len(found), step):
            mixed = self._mixed_proba(self.shared[start : start + step])
            best = mixed.max(axis=1, keepdims=True)
            leaders = np.argmax(mixed >= best - EPSILON, axis=1)
            found[start : start + step] = np.where(np.isnan(best[:, 0]), NO_ANSWER, leaders)
        # A node's own label need not be its likeliest class.
        stopped = np.flatnonzero(self.answers.at_splits[self.stops[self.shared]])
        for ends in self._router.ends(self._columns, self.shared[stopped]):
            whole = (ends.fractions == 1) & ~ends.shared
            found[stopped[ends.rows[whole]]] = self.answers.labels[ends.nodes[whole]]
        return found


class NumberPredictions(Predictions):
    def row_answers(self) -> Floats:
        values = self.answers.values.take(self.stops)
        values[self.shared] = self._mixed_values
        return values

    def agreement(self, other: Predictions) -> tuple[int, float | None]:
        from treeviz.analysis.alignment import CLOSE

        own = self.row_answers()
        theirs = other.row_answers()
        gaps = np.abs(own - theirs)
        distance = None if np.isnan(gaps).all() else float(np.nanmean(gaps))
        return int(np.isclose(own, theirs, rtol=CLOSE, atol=0).sum()), distance

    @cached_property
    def _mixed_values(self) -> Floats:
        mixed = np.zeros(len(self.shared))
        for ends in self._router.ends(self._columns, self.shared):
            np.add.at(mixed, ends.rows, np.where(ends.shared, np.nan, ends.fractions) * self.answers.values[ends.nodes])
        return mixed


# By the field of a node that holds its answer.
PREDICTIONS: dict[str, Callable[[Tree, Columns, int], Predictions]] = {
    "label": ClassPredictions,
    "value": NumberPredictions,
}


def tree_predictions(tree: Tree, columns: Columns, rows: int) -> Predictions:
    return PREDICTIONS[outcome_of(tree).answer_field](tree, columns, rows)


def predict(tree: Tree, columns: Columns, rows: int) -> NDArray[Any]:
    return tree_predictions(tree, columns, rows).labels()


def predict_proba(tree: Tree, columns: Columns, rows: int) -> Floats:
    return tree_predictions(tree, columns, rows).proba()


def has_probabilities(tree: Tree) -> bool:
    """Whether the leaves answer with classes and know their mix, and not just a label."""
    return any(node.label is not None and (node.counts or node.proba) for node in tree.nodes if not node.split)
