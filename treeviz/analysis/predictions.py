"""What a tree says of each row: a class with its probabilities, or a number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.model.routing import Columns, Floats, walk
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Tree


def predict(tree: Tree, columns: Columns, rows: int) -> NDArray[Any]:
    """Each row's class, or its value."""
    mixed = _mixed(tree, columns, rows)
    if tree.task != "classification":
        return mixed[:, 0]
    return np.array(tree.classes)[np.argmax(mixed >= mixed.max(axis=1, keepdims=True) - EPSILON, axis=1)]


def predict_proba(tree: Tree, columns: Columns, rows: int) -> Floats:
    """Each row's probability of each class."""
    return _mixed(tree, columns, rows)


def _mixed(tree: Tree, columns: Columns, rows: int) -> Floats:
    table = np.zeros((len(tree.nodes), len(tree.classes) or 1))
    for node, parent in zip(tree.nodes, tree.parents(), strict=True):
        weights = node.proba or node.counts
        if tree.task != "classification":
            table[node.id] = node.value
        elif weights:
            table[node.id] = np.divide(weights, sum(weights)) if any(weights) else table[parent]
        elif node.label is not None:
            table[node.id, node.label] = 1
    leaf = np.array([not node.children for node in tree.nodes])
    mixed = np.zeros((rows, table.shape[1]))
    for visits in walk(tree, columns, rows):
        at = leaf[visits.nodes]
        np.add.at(mixed, visits.rows[at], visits.fractions[at, None] * table[visits.nodes[at]])
    return mixed
