"""Sweeps whose gain depends on the order of the targets, and not only on their sums: log-rank and absolute error.

Both sort the rows stably by the bits of the target's rank, from the highest bit down, as in a wavelet matrix (Claude
and Navarro, 2012). A pass for each bit then gives the exact gain of every cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treeviz.learn.batch import Batch, Sweep
from treeviz.learn.ceilings import AbsoluteCeilings
from treeviz.model.segments import Array, Floats, Ints, Segments, distinct, totals

# A smaller variance is rounding noise: the cut parts no rows that are at risk together at an event.
LEAST_VARIANCE = 1e-7


class LogRankSweep(Sweep):
    """The gain is U² / V, where U is the left side's events less those expected, and V its hypergeometric variance.

    With L of the n rows at risk at a time on the left, V is Σ c·L/n − Σ c·L²/n² over the times. The first sum has
    a term for each row. The second has one for each pair of rows: the sum of c/n² up to the earlier of their times.
    """

    takes_positions = True

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        events = batch.y["events"]
        # The test goes by the number of rows, so each node's weights have a mean of 1.
        self.weights = None if batch.even else batch.shares * self.runs.spread(self.runs.sizes)
        own = np.ones(len(events)) if self.weights is None else self.weights
        times, cell = _ranked(batch, batch.y["time"])
        held, died = (totals(cell, amounts, times.lasts[-1] + 1) for amounts in (own, own * events))
        at_risk = np.maximum(times.spread(times.sum(held)) - times.running(held) + held, held)
        hazard = died / at_risk
        spread = hazard * np.divide(at_risk - died, at_risk - 1, out=np.zeros_like(died), where=at_risk > 1 + 1e-9)
        self.residuals = own * (events - times.running(hazard).take(cell))
        # Rows that leave between the same two events are alike in every pair.
        self.ranks = times.running((died > 0).astype(np.int32)).take(cell)
        self.heights = times.running(spread / at_risk).take(cell)
        self.alone = own * (times.running(spread).take(cell) - own * self.heights)
        # The passes also pair rows of unlike groups, but alike in every order. Sorted rows show how much that adds.
        order = cell.argsort(kind="stable")
        terms = (own * self.heights).take(order)
        surplus = self._pairs(order[None])[0] - (self.runs.running(terms) - terms)
        self.alone[order] += 2 * own.take(order) * surplus

    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        pairs = self._pairs(y)
        pairs *= -2 if self.weights is None else -2 * self.weights.take(y, mode="wrap")
        pairs += self.alone.take(y, mode="wrap")
        variance = self.runs.running(pairs)
        gains = self.runs.running(self.residuals.take(y, mode="wrap"))
        gains *= gains
        variance[variance < LEAST_VARIANCE] = np.inf
        variance *= self.runs.spread(self.runs.sizes)
        gains /= variance
        return gains

    def _pairs(self, rows: Ints) -> Floats:
        """For each row, the sum over its node's earlier rows of their weight times the lesser of the two heights."""
        heights = self.heights.take(rows, mode="wrap")
        weights = None if self.weights is None else self.weights.take(rows, mode="wrap")
        width = rows.shape[1]
        starts = np.arange(0, rows.size, width)[:, None]
        # Where each row came from rides below its rank.
        keys = self.ranks.take(rows, mode="wrap").astype(np.int64) << 32 | (starts + np.arange(width))
        sums = np.zeros(rows.shape)
        for bit in reversed(range(int(self.ranks.max()).bit_length())):
            is_high = (keys & np.int64(1 << 32 + bit)).astype(bool).ravel()
            low, high = (side.nonzero()[0].reshape(len(rows), -1) for side in (~is_high, is_high))
            order = np.concatenate([low, high], axis=1)
            keys = keys.take(order, mode="wrap")
            heights = heights.take(order, mode="wrap")
            sums = sums.take(order, mode="wrap")
            lows = low.shape[1]
            # Each row's position becomes the number of rows of the other side that were before it.
            low -= starts + np.arange(lows)
            high -= starts + np.arange(width - lows)
            if weights is None:
                sums[:, :lows] += heights[:, :lows] * low
                sums[:, lows:] += _sums_before(heights[:, :lows], high)
            else:
                weights = weights.take(order, mode="wrap")
                sums[:, :lows] += heights[:, :lows] * _sums_before(weights[:, lows:], low)
                sums[:, lows:] += _sums_before(weights[:, :lows] * heights[:, :lows], high)
        sums += heights * (np.arange(width) if weights is None else weights.cumsum(axis=1) - weights)
        found = np.empty(rows.shape)
        found.ravel()[keys & 0xFFFFFFFF] = sums
        return found


class _Level(NamedTuple):
    """One bit's pass, which puts the rows whose bit is 0 first. Each sum starts from 0."""

    lows: Ints  # how many such rows came before each position
    # Running sums over those rows, of their weighted targets and, unless they are even, of their weights.
    terms: Floats
    shares: Floats | None
    rows: Ints  # in their new order


class AbsoluteSweep(Sweep):
    """A group's absolute error is its sum less twice that of its lower half, so only the lower halves make the gain."""

    takes_positions = True
    ceilings = AbsoluteCeilings

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        values, cell = _ranked(batch, batch.y)
        self.ranks = (cell - values.starts.take(batch.nodes)).astype(np.int32)
        self.terms = batch.y * batch.shares

    def gains(self, y: Array, weights: Array | None, left: Floats) -> Floats:
        runs = self.runs.tiled(len(y))
        cuts = np.arange(1, y.size + 1)
        rows = y.ravel()
        levels = list(self._levels(rows))
        gains = self._lower_halves(rows, levels, np.stack([runs.spread(runs.starts), cuts]))
        gains -= runs.spread(gains[runs.lasts])
        gains += self._lower_halves(rows, levels, np.stack([cuts, runs.spread(runs.lasts + 1)]))
        return 2 * gains.reshape(y.shape)

    def _levels(self, rows: Ints) -> Iterator[_Level]:
        for bit in reversed(range(int(self.ranks.max()).bit_length())):
            is_low = (self.ranks & (1 << bit) == 0).take(rows, mode="wrap")
            low = rows.compress(is_low)
            rows = np.concatenate([low, rows.compress(~is_low)])
            shares = None if self.batch.even else _running(self.batch.shares.take(low, mode="wrap"))
            yield _Level(_running(is_low, np.intp), _running(self.terms.take(low, mode="wrap")), shares, rows)

    def _lower_halves(self, rows: Ints, levels: list[_Level], ranges: Ints) -> Floats:
        """For each range of the rows, the weighted sum of the targets in the lower half of its weight."""
        batch = self.batch
        wanted = (_across(ranges) if batch.even else _across(_running(batch.shares.take(rows)).take(ranges))) / 2
        sums = np.zeros(len(wanted))
        for level in levels:
            lows = level.lows.take(ranges, mode="wrap")
            ranges -= lows
            if level.shares is None:
                held = _across(lows)
                goes_high = held < wanted
            else:
                held = _across(level.shares.take(lows, mode="wrap"))
                # Rounding must not lead into a side without rows.
                goes_high = ((held < wanted) & (ranges[0] < ranges[1])) | (lows[0] == lows[1])
            wanted -= held * goes_high
            sums += _across(level.terms.take(lows, mode="wrap")) * goes_high
            ranges += level.lows[-1] - lows
            ranges *= goes_high
            ranges += lows
        medians = (levels[-1].rows if levels else rows).take(ranges[0], mode="clip")
        return np.asarray(sums + wanted * (self.terms if batch.even else batch.y).take(medians))


def _ranked(batch: Batch, values: Floats) -> tuple[Segments, Ints]:
    """A run of distinct values for each node, in rising order, and each row's position in all the runs."""
    found, ranks = np.unique(values, return_inverse=True)
    cells, cell = distinct(batch.nodes * len(found) + ranks, len(batch.runs) * len(found))
    return Segments(np.bincount(cells // len(found))), cell


def _sums_before(values: Floats, counts: Ints) -> Array:
    """Along each matrix row, the sum of the first so many values."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    values.cumsum(axis=1, out=sums[:, 1:])
    return sums.take(counts + np.arange(0, sums.size, sums.shape[1])[:, None], mode="wrap")


def _running(values: Array, dtype: type = float) -> Array:
    sums: Array = np.zeros(len(values) + 1, dtype)
    values.cumsum(out=sums[1:])
    return sums


def _across(ends: Array) -> Array:
    return np.asarray(ends[1] - ends[0])
