"""The gain of cutting after each row, for rows in a column's order, at a cost that ignores the number of classes.

Moving one row across the cut changes only its own class's term of the criterion. Each row's change is found with the
rows grouped by class, put back in the column's order, and summed up. Where all rows weigh the same, the changes of
"the third row of this class" are the same for every column, and are worked out once.

Arguments and results are matrices with a row for each column. Weights are shares of the node's weight.
"""

from typing import Generic, TypeVar

import numpy as np

from treeviz.learn.batch import Batch
from treeviz.learn.impurity import xlogx
from treeviz.learn.segments import Array, Floats, Segments
from treeviz.model.training import Criterion

Terms = TypeVar("Terms")
# A side lighter than this share of its node is lost in rounding.
LIGHTEST = 1e-15


class Sweep:
    def __init__(self, batch: Batch) -> None:
        self.batch, self.runs = batch, batch.runs
        # The rows up to and including each, and the rows after it.
        self.before = np.arange(1.0, len(batch.rows) + 1) - self.runs.spread(self.runs.starts)
        self.after = self.runs.spread(self.runs.sizes) - self.before
        self.even_left = self.before * batch.shares

    def gains(self, y: Array, weights: Floats | None, left: Floats) -> Floats:
        """`y` is `Batch.y` in order, and `left` the running sum of `weights`, which are None if they are even."""
        raise NotImplementedError

    def _right(self, left: Floats) -> Floats:
        return np.asarray(self.runs.spread(left[..., self.runs.lasts]) - left)


class ErrorSweep(Sweep):
    """With the target centred, a cut removes S² / (L·R) of the variance, where S is the sum on the left."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.even_factor = self._factor(self.even_left)

    def gains(self, y: Array, weights: Floats | None, left: Floats) -> Floats:
        # Each node's sum is zero, so one running sum serves them all.
        sums = y.ravel().cumsum().reshape(y.shape)
        sums *= sums
        sums *= self.even_factor if weights is None else self._factor(left)
        return sums

    def _factor(self, left: Floats) -> Floats:
        return 1 / np.maximum(left * self._right(left), LIGHTEST)


class ClassSweep(Sweep, Generic[Terms]):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        sizes = np.bincount(batch.y.astype(np.intp) * len(self.runs) + batch.nodes)
        present = sizes.nonzero()[0]
        # The rows of one class at one node, once the rows are sorted by class.
        self.groups = Segments(sizes[present])
        self.group_nodes = present % len(self.runs)
        if batch.even:
            so_far = np.arange(1.0, len(batch.rows) + 1) - self.groups.spread(self.groups.starts)
            self.even_terms = self._even_terms(so_far)

    def gains(self, y: Array, weights: Floats | None, left: Floats) -> Floats:
        order = y.argsort(axis=1, kind="stable")
        if len(y) > 1:
            order += np.arange(0, y.size, y.shape[1])[:, None]
        if weights is None:
            return self._sum_up(order, self.even_terms)
        so_far = self.groups.tiled(len(y)).running(weights.take(order).ravel()).reshape(y.shape)
        return self._sum_up(order, self._terms(so_far, left))

    def _even_terms(self, so_far: Floats) -> Terms:
        """As `_terms`, with `so_far` in rows."""
        raise NotImplementedError

    def _terms(self, so_far: Floats, left: Floats) -> Terms:
        """What `_sum_up` needs, from the weight of each row's class up to and including the row."""
        raise NotImplementedError

    def _sum_up(self, order: Array, terms: Terms) -> Floats:
        raise NotImplementedError

    def _changes(self, levels: Floats, initial: Floats | float) -> Floats:
        """What each row adds to its class's term, from the term after each row and before the class's first."""
        changes = np.empty_like(levels)
        np.subtract(levels.ravel()[1:], levels.ravel()[:-1], out=changes.ravel()[1:])
        changes[..., self.groups.starts] = levels[..., self.groups.starts] - initial
        return changes

    @staticmethod
    def _unsort(order: Array, changes: Floats) -> Floats:
        result = np.empty(order.shape)
        result.ravel()[order] = changes
        return result


class EntropySweep(ClassSweep[tuple[Floats, Floats]]):
    """With f(x) = x·log2(x), the gain is Σ [f(left) + f(right) − f(both)] over classes, less the same of the totals."""

    def _even_terms(self, so_far: Floats) -> tuple[Floats, Floats]:
        return self._terms(so_far / self.groups.spread(self.runs.sizes[self.group_nodes]), self.even_left)

    def _terms(self, so_far: Floats, left: Floats) -> tuple[Floats, Floats]:
        whole = so_far[..., self.groups.lasts]
        levels = xlogx(so_far)
        levels += xlogx(self.groups.spread(whole) - so_far)
        sides = xlogx(left)
        sides += xlogx(self._right(left))
        sides -= self.runs.spread(xlogx(left[..., self.runs.lasts]))
        return self._changes(levels, xlogx(whole)), sides

    def _sum_up(self, order: Array, terms: tuple[Floats, Floats]) -> Floats:
        changes, sides = terms
        gains = self._unsort(order, changes)
        # Each node's changes add up to zero, so one running sum serves them all.
        gains.ravel().cumsum(out=gains.ravel())
        gains -= sides
        return gains


class GiniSweep(ClassSweep[tuple[Floats, ...]]):
    """The gain is Σ left² / L + Σ right² / R − Σ both², over classes."""

    def _even_terms(self, so_far: Floats) -> tuple[Floats, ...]:
        # Counted in rows, the squares are exact.
        shares = self.batch.shares
        return *self._squares(so_far), shares / self.before, shares / np.maximum(self.after, 1), shares**2

    def _terms(self, so_far: Floats, left: Floats) -> tuple[Floats, ...]:
        # Rounding in the squares must not be magnified by a side that weighs next to nothing.
        least = LIGHTEST**0.5
        return *self._squares(so_far), 1 / np.maximum(left, least), 1 / np.maximum(self._right(left), least), np.ones(1)

    def _squares(self, so_far: Floats) -> tuple[Floats, Floats, Floats]:
        whole = so_far[..., self.groups.lasts]
        rising = self._changes(so_far**2, 0.0)
        falling = self._changes((self.groups.spread(whole) - so_far) ** 2, whole**2)
        return rising, falling, np.bincount(self.group_nodes, np.atleast_2d(whole)[0] ** 2).astype(np.float64)

    def _sum_up(self, order: Array, terms: tuple[Floats, ...]) -> Floats:
        rising, falling, squares, per_left, per_right, unit = terms
        left, right = self._unsort(order, rising), self._unsort(order, falling)
        starts, each = self.runs.tiled(len(order)).starts, np.tile(squares, len(order))
        left.ravel()[starts[1:]] -= each[:-1]
        right.ravel()[starts] += each
        for sums, factor in ((left, per_left), (right, per_right)):
            sums.ravel().cumsum(out=sums.ravel())
            sums *= factor
        left += right
        left -= self.runs.spread(squares) * unit
        return left


def sweep_for(batch: Batch, criterion: Criterion) -> Sweep:
    return {"squared-error": ErrorSweep, "gini": GiniSweep}.get(criterion, EntropySweep)(batch)
