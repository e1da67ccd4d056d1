"""The gain of cutting after each row, for rows in a column's order, at a cost that ignores the number of classes.

Moving one row across the cut changes only its own class's term of the criterion. Each row's change is found with the
rows grouped by class, put back in the column's order, and summed up. Where all rows weigh the same, the change that
"the third row of this class" makes is the same for every column, and is worked out once.

Arguments and results are matrices with a row for each column. Weights are shares of the node's weight.
"""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from treeviz.learn.batch import Batch, Sweep, counting
from treeviz.learn.ceilings import ErrorCeilings
from treeviz.learn.rank_sweeps import AbsoluteSweep, LogRankSweep
from treeviz.model.segments import UNIT, Array, Floats, Segments, fixed
from treeviz.model.training import Criterion
from treeviz.outcomes.impurity import poisson_cost, xlogx

__all__ = ["Sweep", "sweep_for"]

# Dividing by the weight of a side lighter than this would magnify the rounding to `UNIT`.
LIGHTEST = 1e-9

# Puts values that belong to the rows grouped by class into each column's order.
Ungroup = Callable[[Array], Array]


class ErrorSweep(Sweep):
    """With the target centred, a cut removes S² / (L·R) of the variance, where S is the sum on the left."""

    ceilings = ErrorCeilings

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.even_factor = self._factor(self.even_left)

    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        gains = _sum_along(y).astype(np.float64)
        gains *= gains
        gains *= self.even_factor if weights is None else self._factor(left)
        return gains

    def _factor(self, left: Floats) -> Floats:
        return UNIT**2 / np.maximum(left * self._right(left), LIGHTEST**2)


class PoissonSweep(Sweep):
    """The gain is the divergence of the two sides' shares of the events from their shares of the exposure."""

    takes_positions = True

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.shares = [fixed(batch.y[name]) for name in ("events", "exposure")]
        self.wholes = [self.runs.spread(self.runs.sum(own)) for own in self.shares]

    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        sums = [self.runs.running(own.take(y, mode="wrap")) for own in self.shares]
        gains = poisson_cost(*(own * UNIT for own in sums))
        gains += poisson_cost(*((whole - own) * UNIT for whole, own in zip(self.wholes, sums, strict=True)))
        return np.negative(gains, out=gains)


class ClassSweep(Sweep):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.span = len(batch.data.kind.classes)
        sizes = np.bincount(batch.y.astype(np.intp) * len(self.runs) + batch.nodes)
        present = sizes.nonzero()[0]
        # The rows of one class at one node, once the rows are grouped by class.
        self.groups = Segments(sizes[present])
        self.group_nodes = present % len(self.runs)
        if batch.even:
            so_far = counting(self.groups) / self.groups.spread(self.runs.sizes[self.group_nodes])
            self.even_terms = self._terms(so_far, self.even_left)

    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        if weights is None and self.span == 2:
            places = _places_by_class(y)
            return self._sum_up(lambda grouped: grouped.take(places, mode="wrap"), self.even_terms)
        order = y.argsort(axis=1, kind="stable")
        order[1:] += np.arange(y.shape[1], y.size, y.shape[1])[:, None]

        def ungroup(grouped: Array) -> Array:
            result = np.empty(y.shape, dtype=grouped.dtype)
            result.ravel()[order] = grouped
            return result

        if weights is None:
            return self._sum_up(ungroup, self.even_terms)
        so_far = self.groups.tiled(len(y)).running(weights.take(order, mode="wrap").ravel()).reshape(y.shape)
        return self._sum_up(ungroup, self._terms(so_far * UNIT, left))

    @abstractmethod
    def _terms(self, so_far: Floats, left: Floats) -> tuple[Array, ...]:
        """What `_sum_up` needs, from the weight of each row's class up to and including the row."""

    @abstractmethod
    def _sum_up(self, ungroup: Ungroup, terms: tuple[Array, ...]) -> Floats:
        """The gains."""

    def _changes(self, levels: Floats, initial: Array | int) -> Array:
        """What each row adds to its class's term, from the term after each row and before the class's first."""
        steps = fixed(levels)
        changes = np.empty_like(steps)
        np.subtract(steps.ravel()[1:], steps.ravel()[:-1], out=changes.ravel()[1:])
        changes[..., self.groups.starts] = steps[..., self.groups.starts] - initial
        return changes


class EntropySweep(ClassSweep):
    """With f(x) = x·log2(x), the gain is Σ [f(left) + f(right) − f(both)] over classes, less the same of the totals."""

    def _terms(self, so_far: Floats, left: Floats) -> tuple[Array, ...]:
        whole = so_far[..., self.groups.lasts]
        levels = xlogx(so_far)
        levels += xlogx(self.groups.spread(whole) - so_far)
        sides = xlogx(left)
        sides += xlogx(self._right(left))
        sides -= self.runs.spread(xlogx(left[..., self.runs.lasts]))
        return self._changes(levels, fixed(xlogx(whole))), sides

    def _sum_up(self, ungroup: Ungroup, terms: tuple[Array, ...]) -> Floats:
        changes, sides = terms
        gains: Floats = _sum_along(ungroup(changes)) * UNIT
        gains -= sides
        return gains


class GiniSweep(ClassSweep):
    """The gain is Σ left² / L + Σ right² / R − Σ both², over classes."""

    def _terms(self, so_far: Floats, left: Floats) -> tuple[Array, ...]:
        whole = so_far[..., self.groups.lasts]
        initial = fixed(whole**2)
        squares = np.zeros(len(self.runs), dtype=np.int64)
        np.add.at(squares, self.group_nodes, np.atleast_2d(initial)[0])
        return (
            self._changes(so_far**2, 0),
            self._changes((self.groups.spread(whole) - so_far) ** 2, initial),
            squares,
            UNIT / np.maximum(left, LIGHTEST),
            UNIT / np.maximum(self._right(left), LIGHTEST),
        )

    def _sum_up(self, ungroup: Ungroup, terms: tuple[Array, ...]) -> Floats:
        rising, falling, squares, per_left, per_right = terms
        left = ungroup(rising)
        right = ungroup(falling)
        left[:, self.runs.starts[1:]] -= squares[:-1]
        left[1:, 0] -= squares[-1]
        right[:, self.runs.starts] += squares
        gains: Floats = _sum_along(left) * per_left
        gains += _sum_along(right) * per_right
        gains -= self.runs.spread(squares * UNIT)
        return gains


SWEEPS: dict[Criterion, type[Sweep]] = {
    "gain": EntropySweep,
    "gain-ratio": EntropySweep,
    "entropy": EntropySweep,
    "gini": GiniSweep,
    "squared-error": ErrorSweep,
    "absolute-error": AbsoluteSweep,
    "poisson": PoissonSweep,
    "log-rank": LogRankSweep,
}


def sweep_for(batch: Batch, criterion: Criterion) -> Sweep:
    return SWEEPS[criterion](batch)


def _places_by_class(y: Array) -> Array:
    """Where a stable sort would put each row of two classes. Counting finds that in half the time."""
    rows = y.shape[1]
    ones: Array = y.astype(np.int32).cumsum(axis=1, dtype=np.int32)
    places: Array = np.arange(rows, dtype=np.int32) - ones  # right for the first class
    ones += rows - 1 - ones[0, -1]  # right for the second
    ones -= places
    ones *= y
    places += ones
    return places


def _sum_along(changes: Array) -> Array:
    """Running sums within each node. Each node's changes add up to exactly zero, so one pass serves them all."""
    return changes.ravel().cumsum().reshape(changes.shape)
