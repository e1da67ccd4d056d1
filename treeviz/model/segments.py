"""Array operations on many consecutive runs at once: this is what lets one call serve every node of a depth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

# Counting into a table beats sorting while the table is no more than this many times longer than the keys.
DENSE = 8
# Running sums are taken in whole numbers of this unit. That is ten times as fast as in floats, and exact: no rounding
# carries over from one node to the next, and two columns that part the rows alike get the very same gain.
UNIT = 2.0**-58


def fixed(values: Floats) -> Array:
    """Numbers between -32 and 32 as whole numbers of `UNIT`."""
    return (values * (1 / UNIT)).astype(np.int64)


class Segments:
    """Consecutive, non-empty runs of a flat array."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes
        ends = sizes.cumsum()
        self.starts, self.lasts = ends - sizes, ends - 1
        self._tiled: dict[int, Segments] = {}

    def __len__(self) -> int:
        return len(self.sizes)

    def tiled(self, times: int) -> "Segments":
        """The runs of a matrix with `times` such rows, read flat."""
        if times == 1:
            return self
        if times not in self._tiled:
            self._tiled[times] = Segments(np.tile(self.sizes, times))
        return self._tiled[times]

    def sum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Array) -> Array:
        """Each run's value at every position of the run."""
        return values.repeat(self.sizes, axis=-1)

    def running(self, values: Array) -> Array:
        """Cumulative sums that start again in each run."""
        # Cancelling each run before the next begins keeps the sums small, and so keeps their digits.
        sums = values.copy()
        sums[..., self.starts[1:]] -= self.sum(values)[..., :-1]
        return sums.cumsum(axis=-1, out=sums)

    def leaders(self, scores: Floats, tolerance: float) -> Ints:
        """Where each run's best score is. A later score takes over only by beating the leader by over `tolerance`."""
        best = np.maximum.reduceat(scores, self.starts)
        floor = best - 2 * tolerance
        hopeless = best == -np.inf
        floor[hopeless] = np.inf
        near = scores >= self.spread(floor)
        near[self.starts[hopeless]] = True
        close = near.nonzero()[0]
        leaders: Ints = close[close.searchsorted(self.starts)]
        for run in (scores[leaders] < best - tolerance).nonzero()[0]:
            start = self.starts[run]
            leaders[run] = start + _last_leader(scores[start : self.lasts[run] + 1], tolerance)
        return leaders


def _last_leader(scores: Floats, tolerance: float) -> int:
    """The rule of `leaders` followed step by step, for scores that creep up by less than the tolerance."""
    before = np.concatenate([[-np.inf], np.maximum.accumulate(scores)[:-1]])
    leader = int((scores > before + tolerance).nonzero()[0][-1])
    for rival in leader + (scores[leader:] > before[leader:]).nonzero()[0]:
        if scores[rival] - scores[leader] > tolerance:
            leader = int(rival)
    return leader


def row_leaders(scores: Floats, tolerance: float) -> Ints:
    """The column of each row's best score, by the rule of `Segments.leaders`."""
    rows = Segments(np.full(len(scores), scores.shape[1]))
    return np.asarray(rows.leaders(scores.ravel(), tolerance) - rows.starts)


def distinct(keys: Ints, span: int) -> tuple[Ints, Ints]:
    """The sorted distinct keys, all below `span`, and each key's position among them."""
    if span > DENSE * len(keys) + 1024:
        return np.unique(keys, return_inverse=True)
    present = np.zeros(span, dtype=bool)
    present[keys] = True
    found = present.nonzero()[0]
    if len(found) == span:
        return found, keys
    position = np.empty(span, dtype=np.intp)
    position[found] = np.arange(len(found))
    return found, position.take(keys)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`start, start + 1, ...` for each start and size, end to end."""
    return np.asarray(np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes))


def totals(groups: Array, weights: Array | None, count: int) -> Floats:
    """The weight in each of `count` groups; None weighs everything as 1."""
    return np.bincount(groups, weights, count).astype(np.float64, copy=False)
