"""The best cut of numeric columns, at every node of a batch."""

from typing import NamedTuple

import numpy as np

from treeviz.learn.batch import Batch, BestTests
from treeviz.learn.rules import Rules
from treeviz.learn.sweeps import Sweep
from treeviz.model.segments import UNIT, Array, Bools, Floats, Ints
from treeviz.outcomes.impurity import TIE, xlogx


class Cuts(NamedTuple):
    """A cut after every row, with each node's rows in the column's order: a matrix row for each column."""

    codes: Array
    gains: Floats
    left: Floats  # the share of the node's weight up to the cut; one row serves all columns if weights are even
    barred: Bools


def all_cuts(sweep: Sweep, rules: Rules, columns: Ints, missing_first: bool = False) -> Cuts:
    """A missing value sorts after every number, or as code -1 before them."""
    codes = sweep.batch.codes(columns)
    if not missing_first:
        return cuts_along(sweep, rules, columns, codes)
    missing = sweep.batch.data.sizes[columns, None]
    cuts = cuts_along(sweep, rules, columns, np.where(codes == missing, 0, codes + 1))
    return cuts._replace(codes=cuts.codes - 1)


def cuts_along(sweep: Sweep, rules: Rules, columns: Ints, codes: Array) -> Cuts:
    """With the rows in the order of these codes, which are overwritten."""
    batch, runs = sweep.batch, sweep.runs
    data, missing = batch.data, batch.data.sizes[columns, None]
    leave_out = rules.shares_missing and bool(data.gappy[columns].any())
    weights, left = None, sweep.even_left
    if batch.even and sweep.span and not leave_out:
        codes, y = _sort(batch, codes, batch.y, sweep.span)
        y = y.astype(batch.y.dtype)
    else:
        codes, order = _sort(batch, codes, np.arange(len(batch.rows)), len(batch.rows))
        y = order if sweep.takes_positions else batch.y.take(order, mode="wrap")
        if leave_out or not batch.even:
            weights = batch.units.take(order, mode="wrap")
            if leave_out:
                weights *= codes != missing
            left = runs.tiled(len(columns)).running(weights.ravel()).reshape(codes.shape) * UNIT
    barred = np.empty(codes.shape, dtype=bool)
    np.equal(codes.ravel()[1:], codes.ravel()[:-1], out=barred.ravel()[:-1])
    barred[:, runs.lasts] = True
    if leave_out:
        barred[:, :-1] |= codes[:, 1:] == missing
    rules.bar_cuts(sweep, columns, codes, left, barred)
    return Cuts(codes, sweep.gains(y, weights, left), left, barred)


def best_cuts(sweep: Sweep, rules: Rules, columns: Ints) -> BestTests:
    scores = best_of(sweep, rules, all_cuts(sweep, rules, columns), missing=1)
    gappy = sweep.batch.data.gappy[columns]
    if not rules.shares_missing and gappy.any():
        other = best_of(sweep, rules, all_cuts(sweep, rules, columns[gappy], missing_first=True), missing=0)
        better = (other.ways > 0) & ((other.gain > scores.gain[gappy] + TIE) | (scores.ways[gappy] == 0))
        for own, theirs in zip(scores, other, strict=True):
            own[gappy] = np.where(better, theirs, own[gappy])
    return scores


def best_of(sweep: Sweep, rules: Rules, cuts: Cuts, missing: int) -> BestTests:
    shape = (len(cuts.codes), len(sweep.runs))
    runs = sweep.runs.tiled(shape[0])
    gains = cuts.gains.ravel()
    barred = cuts.barred.ravel()
    np.putmask(gains, barred, -np.inf)
    at = runs.leaders(gains, rules.tolerance)
    ways = runs.sizes - np.add.reduceat(barred, runs.starts, dtype=np.intp) if rules.counts_cuts else ~barred[at]
    split_info = np.zeros(len(at))
    if rules.shares_missing:
        left, known = (cuts.left.take(places % cuts.left.size) for places in (at, runs.lasts))
        split_info = -xlogx(np.array([left, known - left, 1 - known])).sum(axis=0)
    low = cuts.codes.take(at)
    high = cuts.codes.take(at + 1, mode="clip")
    found: tuple[Array, ...] = (ways, np.maximum(gains[at], 0), split_info, low, high, np.full(len(at), missing))
    return BestTests(*(values.reshape(shape) for values in found))


def _sort(batch: Batch, codes: Array, cargo: Array, span: int) -> tuple[Array, Array]:
    """The codes sorted within each node, and the whole numbers below `span` that travel with them.

    Node, code and cargo are packed into one integer: sorting those outright is quicker than keeping each
    column's order from depth to depth, and needs no extra work for shared rows or many branches.
    """
    cargo_bits = (span - 1).bit_length()
    code_bits = batch.data.stride.bit_length()
    narrow = (len(batch.runs) - 1).bit_length() + code_bits + cargo_bits <= 32
    kind = np.uint32 if narrow else np.int64
    keys = codes.view(np.uint32) if narrow else codes.astype(np.int64)
    keys <<= cargo_bits
    keys |= (batch.nodes << (code_bits + cargo_bits)).astype(kind) | cargo.astype(kind)
    keys.sort(axis=1)
    carried = keys & ((1 << cargo_bits) - 1)
    keys >>= cargo_bits
    keys &= (1 << code_bits) - 1
    return keys.view(np.int32) if narrow else keys, carried
