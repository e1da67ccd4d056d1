"""A batch of nodes to be scored, and the scores that come back."""

from typing import NamedTuple

import numpy as np

from treeviz.learn.data import Data
from treeviz.learn.parts import RowParts, Tally
from treeviz.learn.segments import Array, Bools, Floats, Ints, Segments

# Running sums are taken in whole numbers of this unit. That is ten times as fast as in floats, and exact: no rounding
# carries over from one node to the next, and two columns that part the rows alike get the very same gain.
UNIT = 2.0**-58


def fixed(values: Floats) -> Array:
    """Numbers between -32 and 32 as whole numbers of `UNIT`."""
    return (values * (1 / UNIT)).astype(np.int64)


class Batch:
    """Some nodes' rows, each node's together, in units that make every node alike."""

    def __init__(self, data: Data, parts: RowParts, tally: Tally) -> None:
        self.data, self.rows, self.nodes = data, parts.rows, parts.nodes
        self.runs = Segments(np.bincount(parts.nodes))
        self.weight = tally.weight
        weights = parts.weights(data)
        # Whether all rows weigh the same, which makes much of a sweep the same for every column.
        self.even = weights is None
        # Each row's share of its node's weight.
        self.shares: Floats = self.runs.spread(1 / tally.weight)
        if weights is not None:
            self.shares *= weights
        self.units = fixed(self.shares)
        # Classes; or in `UNIT`, the target in standard deviations from its node's mean, times the row's share.
        self.y: Array = data.y.take(parts.rows)
        if not data.classes:
            self.y = self._centred(self.y, *tally.table.T)

    def _centred(self, y: Floats, mean: Floats, variance: Floats) -> Array:
        runs = self.runs
        y = (y - runs.spread(mean)) * runs.spread(1 / np.sqrt(np.where(variance, variance, 1)))
        # Where targets differ only in their last digits, the mean is too coarse to centre them in one go.
        y -= runs.spread(runs.sum(y * self.shares))
        centred = fixed(y * self.shares)
        centred[runs.starts] -= runs.sum(centred)
        return centred

    def codes(self, columns: Ints) -> Array:
        """The rows' codes in some columns, a matrix row for each column."""
        first, last = columns[0], columns[-1]
        # Every index is in range. "wrap" spares NumPy a slower check, here and in the other hot gathers.
        if last - first + 1 == len(columns):
            return self.data.codes[first : last + 1].take(self.rows, axis=1, mode="wrap")
        return self.data.codes.ravel().take(columns[:, None] * len(self.data.y) + self.rows, mode="wrap")


class BestTests(NamedTuple):
    """The best test on each column at each node: matrices with a row for each column."""

    ways: Ints  # admissible cuts, or 1 for admissible categories; 0 where the column has no test to offer
    gain: Floats  # the fall in impurity; for regression, as a share of the node's variance
    split_info: Floats
    low: Ints  # the codes on either side of a cut
    high: Ints
    missing: Ints  # the branch that CART gives a missing value

    @classmethod
    def blank(cls, columns: int, nodes: int) -> "BestTests":
        ways, low, high, missing = np.zeros((4, columns, nodes), dtype=np.intp)
        gain, split_info = np.zeros((2, columns, nodes))
        return cls(ways, gain, split_info, low, high, missing)


class Sides(NamedTuple):
    """Parallel arrays: at this node, the best subset of this column sends this code down the second branch or not."""

    columns: Ints
    nodes: Ints
    codes: Ints
    second: Bools
