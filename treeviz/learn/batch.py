"""A batch of nodes to be scored, and the scores that come back."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from treeviz.learn.data import Data
from treeviz.learn.parts import RowParts, Tally
from treeviz.model.segments import Array, Bools, Floats, Ints, Segments, fixed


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
        self.y = data.kind.for_sweeps(data.y.take(parts.rows), tally.table, self.runs, self.shares)

    def codes(self, columns: Ints) -> Array:
        """The rows' codes in some columns, a matrix row for each column."""
        first, last = columns[0], columns[-1]
        # Every index is in range. "wrap" spares NumPy a slower check, here and in the other hot gathers.
        if last - first + 1 == len(columns):
            return self.data.codes[first : last + 1].take(self.rows, axis=1, mode="wrap")
        return self.data.codes.ravel().take(columns[:, None] * len(self.data.y) + self.rows, mode="wrap")


class Ceilings(Protocol):
    """For a batch of evenly weighted rows, and numeric columns without missing values."""

    def __init__(self, batch: Batch) -> None: ...

    def of(self, column: int) -> Floats:
        """For each node, a gain that no cut of the column exceeds."""


class Sweep(ABC):
    """The gain of a cut after each of a batch's rows, by one criterion."""

    # If each target is a whole number below this, it can ride through a sort in place of its row's position.
    span = 0
    # What bounds a column's gains more quickly than a sweep finds them.
    ceilings: ClassVar[type[Ceilings] | None] = None
    # Whether `gains` takes each row's position in the batch, in place of its target.
    takes_positions = False

    def __init__(self, batch: Batch) -> None:
        self.batch, self.runs = batch, batch.runs
        self.before = counting(batch.runs)  # the rows up to and including each
        self.even_left = self.before * batch.shares

    @abstractmethod
    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        """`y` is `Batch.y` in order; `weights` is `Batch.units` likewise, or None if even; `left` is their sum."""

    def _right(self, left: Floats) -> Floats:
        return np.asarray(self.runs.spread(left[..., self.runs.lasts]) - left)


def counting(runs: Segments) -> Floats:
    """1, 2, 3, ... along each run."""
    return np.asarray(np.arange(1.0, runs.lasts[-1] + 2) - runs.spread(runs.starts))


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
