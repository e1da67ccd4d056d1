"""What a tree says of each row: a class with its probabilities, or a number.

A row that is shared among branches gets the average of its leaves, weighted by its share of each, as in C4.5.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import ModelError
from treeviz.model.routing import Columns, Floats, Ints, router
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Label, Tree

NO_ANSWER = -1


class Answers:
    """What each node of a tree would answer, by id."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def labels(self) -> Ints:
        return np.array([NO_ANSWER if node.label is None else node.label for node in self.tree.nodes], dtype=np.intp)

    @cached_property
    def values(self) -> Floats:
        return np.array([node.value for node in self.tree.nodes], dtype=float)

    @cached_property
    def proba(self) -> Floats:
        """A node without rows answers as its parent does; one without counts is sure of its label."""
        nodes, nothing = self.tree.nodes, (0.0,) * len(self.tree.classes)
        table = np.array([node.proba or node.counts or nothing for node in nodes], dtype=float)
        totals = table.sum(axis=1, keepdims=True)
        np.divide(table, totals, out=table, where=totals > 0)
        empty = np.flatnonzero(totals == 0).tolist()
        parents = self.tree.parents() if empty else []
        for node in (nodes[index] for index in empty):
            if node.counts is not None and node.id and table[parents[node.id]].any():
                table[node.id] = table[parents[node.id]]
            elif node.label is not None:
                table[node.id, node.label] = 1
        return table


class Predictions:
    """Rows sent down a tree once, to be asked about in any way."""

    def __init__(self, tree: Tree, columns: Columns, rows: int) -> None:
        self.tree, self._columns, self._router = tree, columns, router(tree)
        self.answers = tree.cached(Answers)
        # Each row's leaf, or the split that gave it no single branch.
        self.stops = self._router.stops(columns, rows)
        self.shared = np.flatnonzero(~self._router.is_leaf.take(self.stops))

    @cached_property
    def mixed(self) -> Floats:
        """For each of `shared` its probabilities, or its one value; NaN if part of the row reaches no leaf."""
        table = self.answers.proba if self.tree.task == "classification" else self.answers.values[:, None]
        mixed = np.zeros((len(self.shared), table.shape[1]))
        for ends in self._router.ends(self._columns, self.shared):
            if len(ends.rows):
                first = int(ends.rows.min())
                fractions = np.where(ends.shared, np.nan, ends.fractions)
                for index, answers in enumerate(table.T):
                    sums = np.bincount(ends.rows - first, fractions * answers[ends.nodes])
                    mixed[first : first + len(sums), index] += sums
        return mixed

    def unanswered(self) -> int:
        """How many rows the tree cannot route."""
        return int(np.isnan(self.mixed[:, 0]).sum()) if len(self.shared) else 0

    def positions(self) -> Ints:
        """Each row's class as a position in the tree's classes, or NO_ANSWER."""
        positions = self.answers.labels.take(self.stops)
        if len(self.shared):
            best = self.mixed.max(axis=1, keepdims=True)
            leaders = np.argmax(self.mixed >= best - EPSILON, axis=1)
            positions[self.shared] = np.where(np.isnan(best[:, 0]), NO_ANSWER, leaders)
        return positions

    def labels(self) -> NDArray[Any]:
        """Each row's class, or its number. A row that the tree cannot route gets None, or NaN among numbers."""
        if self.tree.task != "classification":
            return self.values()
        positions = self.positions()
        return _label_array(self.tree.classes, bool((positions[self.shared] == NO_ANSWER).any()))[positions]

    def proba(self, rows: Ints | slice = slice(None)) -> Floats:
        if self.tree.task != "classification":
            raise ModelError(f"a {self.tree.task} tree predicts numbers, not probabilities; use predict")
        proba = self.answers.proba.take(self.stops[rows], axis=0)
        if len(self.shared):
            place = np.full(len(self.stops), -1)
            place[self.shared] = np.arange(len(self.shared))
            place = place[rows]
            proba[place >= 0] = self.mixed[place[place >= 0]]
        return proba

    def leaves(self) -> Ints:
        """Each row's leaf; -1 for one that reaches no single leaf."""
        return self._router.leaves(self._columns, self.stops)

    def values(self) -> Floats:
        values = self.answers.values.take(self.stops)
        values[self.shared] = self.mixed[:, 0]
        return values


def predict(tree: Tree, columns: Columns, rows: int) -> NDArray[Any]:
    return Predictions(tree, columns, rows).labels()


def predict_proba(tree: Tree, columns: Columns, rows: int) -> Floats:
    """Each row's probability of each class; NaN for a row that the tree cannot route."""
    return Predictions(tree, columns, rows).proba()


def _label_array(classes: tuple[Label, ...], with_none: bool) -> NDArray[Any]:
    if not with_none and {type(label) for label in classes} in ({int}, {float}, {bool}):
        return np.array(classes)
    return np.array([*classes, None], dtype=object)


def has_probabilities(tree: Tree) -> bool:
    """Whether the leaves know their mix of classes, and not just a label."""
    return tree.task == "classification" and any(node.counts or node.proba for node in tree.nodes if not node.split)
