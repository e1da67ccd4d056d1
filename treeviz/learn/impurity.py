"""The criteria, on tables whose first axis holds class weights, or for regression a weight and a weighted sum."""

import numpy as np

from treeviz.learn.segments import Floats
from treeviz.model.training import Criterion

TINY = 1e-300
# Gains this close are equal, apart from rounding. Regression gains are measured in the node's variance.
TIE = 1e-10


def xlogx(x: Floats) -> Floats:
    """x·log2(x), which is 0 at 0."""
    logs = np.maximum(x, TINY)
    np.log2(logs, out=logs)
    logs *= x
    return logs


def cost(table: Floats, criterion: Criterion) -> Floats:
    """Weight times impurity. For regression this lacks the sum of squares, which no split changes."""
    if criterion == "squared-error":
        return np.asarray(-(table[1] ** 2) / np.maximum(table[0], 1e-15))
    weight = table.sum(axis=0)
    if criterion == "gini":
        return np.asarray(weight - (table**2).sum(axis=0) / np.maximum(weight, 1e-15))
    return np.asarray(xlogx(weight) - xlogx(table).sum(axis=0))


def node_impurity(table: Floats, criterion: Criterion) -> Floats:
    """Entropy, Gini or variance, from the rows of a `Tally.table`."""
    if criterion == "squared-error":
        return table[:, 1]
    weight = table.sum(axis=1)
    return np.maximum(cost(table.T / np.maximum(weight, TINY), criterion), 0)
