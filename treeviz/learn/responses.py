"""The target as tests of significance see it: as classes, or as one score for each row.

A *table* has a group of rows on its last axis but one, and figures that can be added on its last. A group may be empty.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from treeviz.learn import tails
from treeviz.learn.data import Data
from treeviz.learn.parts import RowParts
from treeviz.model.segments import Array, Floats, Ints, Segments, totals

# A sum of squares that is no more than this share of those it came from is only rounding.
NOISE = 1e-13


class Association(NamedTuple):
    """How closely the target goes with a column."""

    share: Floats  # the variation accounted for: R², or for classes Pearson's chi-square over the number of cases
    dimensions: Array  # in how many ways the target varies: one fewer than its classes, or 1 for a score


class Test(NamedTuple):
    statistic: Floats
    df: Array
    residual_df: Floats  # of an F test; NaN for a chi-square
    log_p: Floats


class Response(ABC):
    """The rows at some nodes, each node's together. A row of weight w counts as w cases."""

    width: int  # of a table

    def __init__(self, data: Data, parts: RowParts) -> None:
        self.rows, self.nodes = parts.rows, parts.nodes
        self.runs = Segments(np.bincount(parts.nodes))
        weights = parts.weights(data)
        self.weights = np.ones(len(parts.rows)) if weights is None else weights

    def at(self, node: int) -> Ints:
        """The positions of a node's rows."""
        return np.arange(self.runs.starts[node], self.runs.lasts[node] + 1)

    def tables(self, codes: Array, size: int) -> Floats:
        """A table of `size` groups for each column and node. `codes` has each row's group in each column."""
        cells = self.nodes * size
        count = len(self.runs) * size
        tables = [self.table(cells + own, count, slice(None)) for own in codes]
        return np.array(tables).reshape(len(codes), len(self.runs), size, self.width)

    @abstractmethod
    def table(self, groups: Array, size: int, at: Ints | slice) -> Floats:
        """The table of the rows at these positions, which belong to these of `size` groups."""

    @abstractmethod
    def cases(self, table: Floats) -> Floats:
        """The weight of each group."""

    @abstractmethod
    def with_groups(self, table: Floats) -> Association: ...

    @abstractmethod
    def with_numbers(self, centred: Floats, weights: Floats) -> Association:
        """`centred` has a row for each column, with a weighted sum of 0 and of squares 1 at each node."""

    @abstractmethod
    def difference(self, table: Floats) -> Test:
        """Pearson's chi-square test, or the F test, of whether the groups are alike."""

    @abstractmethod
    def departures(self, table: Floats) -> Floats:
        """How far each group's sums are from the expected, scaled so that every dimension counts alike."""

    @abstractmethod
    def running_departure(self, at: Ints) -> Floats:
        """The squared length of the departure of the first row of these, of the first two, and so on."""


class Classes(Response):
    def __init__(self, data: Data, parts: RowParts) -> None:
        self.width = len(data.kind.classes)
        keys = parts.nodes * self.width + data.y.take(parts.rows)
        order = keys.astype(np.min_scalar_type(parts.size * self.width)).argsort(kind="stable")
        super().__init__(data, parts.take(order))
        self.y = data.y.take(self.rows)
        sizes = np.bincount(keys)
        present = sizes.nonzero()[0]
        # The rows of one class at one node, and those runs node by node.
        self.alike = Segments(sizes[present])
        self.classes = Segments(np.bincount(present // self.width))

    def table(self, groups: Array, size: int, at: Ints | slice) -> Floats:
        cells = groups.astype(np.intp, copy=False) * self.width + self.y[at]
        return totals(cells, self.weights[at], size * self.width).reshape(size, self.width)

    def cases(self, table: Floats) -> Floats:
        return np.asarray(table.sum(axis=-1))

    def with_groups(self, table: Floats) -> Association:
        groups = table.sum(axis=-1, keepdims=True)
        classes = table.sum(axis=-2, keepdims=True)
        whole = classes.sum(axis=-1, keepdims=True)
        # Written without a division, groups of whole counts in the same proportions differ by exactly nothing.
        expected = groups * classes
        terms = quotient(quotient(table * whole - expected, whole) ** 2, expected)
        return Association(terms.sum(axis=(-2, -1)), np.maximum((classes > 0).sum(axis=(-2, -1)) - 1, 0))

    def with_numbers(self, centred: Floats, weights: Floats) -> Association:
        sizes = self.alike.sum(weights)
        share = self.classes.sum(quotient(self.alike.sum(centred * weights) ** 2, sizes))
        return Association(share, np.maximum(self.classes.sum((sizes > 0).astype(np.intp)) - 1, 0))

    def difference(self, table: Floats) -> Test:
        share, dimensions = self.with_groups(table)
        cases = self.cases(table)
        statistic = share * cases.sum(axis=-1)
        df = ((cases > 0).sum(axis=-1) - 1) * dimensions
        return Test(statistic, df, np.full(df.shape, np.nan), tails.log_chi_square(statistic, df))

    def departures(self, table: Floats) -> Floats:
        table = table[:, table.any(axis=0)]
        classes = table.sum(axis=0)
        return np.asarray((table - np.outer(table.sum(axis=1), classes / classes.sum())) / np.sqrt(classes))

    def running_departure(self, at: Ints) -> Floats:
        # A row changes only its own class's term of Σ left² / whole, so the cost ignores the number of classes.
        y, weights = self.y[at], self.weights[at]
        order = y.argsort(kind="stable")
        sizes = np.bincount(y)
        alike = Segments(sizes[sizes > 0])
        own = weights[order]
        steps = np.empty(len(at))
        steps[order] = own * (2 * alike.running(own) - own) / alike.spread(alike.sum(own))
        left = weights.cumsum()
        return np.asarray(steps.cumsum() - left**2 / left[-1])


class Scores(Response):
    """A table holds the weight, and the weighted sums of the scores and of their squares."""

    width = 3

    def __init__(self, data: Data, parts: RowParts, scores: Floats) -> None:
        super().__init__(data, parts)
        self.y = standardised(scores.take(parts.rows), self.weights, self.runs)
        self.terms = np.array([self.weights, self.weights * self.y, self.weights * self.y**2])

    def table(self, groups: Array, size: int, at: Ints | slice) -> Floats:
        return np.stack([totals(groups, terms[at], size) for terms in self.terms], axis=1)

    def cases(self, table: Floats) -> Floats:
        return table[..., 0]

    def with_groups(self, table: Floats) -> Association:
        between, within = self._squares(table)
        return Association(quotient(between, between + within), between + within > 0)

    def with_numbers(self, centred: Floats, weights: Floats) -> Association:
        weighted = weights * self.y
        squares = self.runs.sum(weighted * self.y)
        spread = squares - quotient(self.runs.sum(weighted) ** 2, self.runs.sum(weights))
        varies = spread > NOISE * squares
        return Association(quotient(self.runs.sum(centred * weighted) ** 2, spread * varies), varies)

    def difference(self, table: Floats) -> Test:
        between, within = self._squares(table)
        cases = self.cases(table)
        groups = (cases > 0).sum(axis=-1)
        residual_df = np.maximum(cases.sum(axis=-1) - groups, 0)
        # Groups that each hold one value would have an infinite F.
        statistic = quotient(between * residual_df, np.maximum(within, NOISE * between) * (groups - 1))
        return Test(statistic, groups - 1, residual_df, tails.log_f(statistic, groups - 1, residual_df))

    def departures(self, table: Floats) -> Floats:
        weight, total, _ = table.sum(axis=0)
        return np.asarray(table[:, 1:2] - table[:, :1] * (total / weight))

    def running_departure(self, at: Ints) -> Floats:
        left, sums = self.terms[:2, at].cumsum(axis=1)
        return np.asarray((sums - left * (sums[-1] / left[-1])) ** 2)

    def _squares(self, table: Floats) -> tuple[Floats, Floats]:
        """The sums of squares between the groups and within them."""
        weights, sums, squares = np.moveaxis(table, -1, 0)
        means = quotient(sums, weights)
        mean = quotient(sums.sum(axis=-1, keepdims=True), weights.sum(axis=-1, keepdims=True))
        between = (weights * (means - mean) ** 2).sum(axis=-1)
        within = (squares - sums * means).sum(axis=-1)
        noise = NOISE * squares.sum(axis=-1)
        return between * (between > noise * NOISE), within * (within > noise)


def standardised(values: Floats, weights: Floats, runs: Segments) -> Floats:
    """The values with a weighted sum of 0, and of squares 1, in each run. NaN, which has no weight, becomes 0.

    A run of one value becomes exactly 0, however large or small that is.
    """
    low = np.fmin.reduceat(values, runs.starts, axis=-1) / 2
    width = np.fmax.reduceat(values, runs.starts, axis=-1) / 2 - low
    values = values / 2 - runs.spread(low)
    values /= runs.spread(np.where(width > 0, width, 1))
    np.fmax(values, 0, out=values)
    values -= runs.spread(quotient(runs.sum(values * weights), runs.sum(weights)))
    squares = runs.sum(values * values * weights)
    values *= runs.spread(quotient(np.ones_like(squares), np.sqrt(squares)))
    return values


def quotient(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, np.inf))
