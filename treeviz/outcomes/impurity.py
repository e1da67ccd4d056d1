"""What each criterion measures."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from treeviz.model.segments import Floats
from treeviz.model.training import Criterion

TINY = 1e-300
# Gains this close are equal, apart from rounding. Regression gains are measured in the node's variance.
TIE = 1e-10


class Impurity(NamedTuple):
    # Weight times impurity, of each cell of a cell table, up to a term that no split changes. None where cells
    # cannot be added up, so that only a sweep of the rows gives a gain.
    cost: Callable[[Floats], Floats] | None
    # Of each node of a table.
    of_nodes: Callable[[Floats], Floats]


def xlogx(x: Floats) -> Floats:
    """x·log2(x), which is 0 at 0."""
    logs = np.maximum(x, TINY)
    np.log2(logs, out=logs)
    logs *= x
    return logs


def entropy_cost(table: Floats) -> Floats:
    return np.asarray(xlogx(table.sum(axis=0)) - xlogx(table).sum(axis=0))


def _gini_cost(table: Floats) -> Floats:
    weight = table.sum(axis=0)
    return np.asarray(weight - (table**2).sum(axis=0) / np.maximum(weight, 1e-15))


def _squared_cost(table: Floats) -> Floats:
    return np.asarray(-(table[1] ** 2) / np.maximum(table[0], 1e-15))


def poisson_cost(events: Floats, exposure: Floats) -> Floats:
    """Of a group with these shares of its node's events and exposure."""
    return np.asarray(-events * (np.log(np.maximum(events, TINY)) - np.log(np.maximum(exposure, 1e-17))))


def _stated(table: Floats) -> Floats:
    return table[:, 1]


def _of_shares(cost: Callable[[Floats], Floats], table: Floats) -> Floats:
    return np.maximum(cost(table.T / np.maximum(table.sum(axis=1), TINY)), 0)


ENTROPY = Impurity(entropy_cost, partial(_of_shares, entropy_cost))
IMPURITIES: dict[Criterion, Impurity] = {
    "gain": ENTROPY,
    "gain-ratio": ENTROPY,
    "entropy": ENTROPY,
    "gini": Impurity(_gini_cost, partial(_of_shares, _gini_cost)),
    "squared-error": Impurity(_squared_cost, _stated),
    "absolute-error": Impurity(None, _stated),
    "poisson": Impurity(lambda table: poisson_cost(table[1], table[2]), _stated),
    "log-rank": Impurity(None, _stated),
}


def node_impurity(table: Floats, criterion: Criterion) -> Floats:
    """The entropy, Gini impurity, variance, mean absolute error or mean deviance of each node of a table."""
    return IMPURITIES[criterion].of_nodes(table)
