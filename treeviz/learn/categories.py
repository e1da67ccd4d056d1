"""The test on categorical columns, at every node of a batch: a branch for each category, or the best two subsets."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from treeviz.learn.batch import UNIT, Batch, BestTests, Sides
from treeviz.learn.impurity import TIE, TINY, cost, xlogx
from treeviz.learn.rules import Rules
from treeviz.learn.segments import Bools, Floats, Ints, Segments, distinct, row_leaders, totals
from treeviz.model.stats import EPSILON

# Every subset is tried while subsets times classes stay within this: 12 categories for 3 or 4 classes, 11 up to 8.
SUBSET_BUDGET = 8192
ALWAYS_TRIED = 8
CHUNK = 1 << 17
POWER_STEPS = 8


class Cells(NamedTuple):
    """The categories that rows have, missing included: a run of them for each column and node in turn."""

    runs: Segments
    owners: Ints  # each cell's run
    codes: Ints
    rows: Floats
    weights: Floats  # of the cell's node
    table: Floats  # a column a cell, as `impurity.cost` takes it, in shares of the node's weight


def count_cells(batch: Batch, columns: Ints) -> Cells:
    data, nodes = batch.data, len(batch.runs)
    stride = int(data.sizes[columns].max()) + 1
    keys = batch.codes(columns) + batch.nodes * stride
    keys += np.arange(len(columns))[:, None] * (nodes * stride)
    found, cell = distinct(keys.ravel(), len(columns) * nodes * stride)
    owners, codes = np.divmod(found, stride)
    rows, classes = totals(cell, None, len(found)), len(data.classes)
    weights = None if batch.even else np.tile(batch.shares, len(columns))
    if classes:
        slots = cell.reshape(keys.shape) + batch.y.astype(np.intp) * len(found)
        table = totals(slots.ravel(), weights, classes * len(found)).reshape(classes, -1)
    else:
        table = np.array(
            [totals(cell, weights, len(found)), totals(cell, np.tile(batch.y * UNIT, len(columns)), len(found))]
        )
    node_weights = batch.weight[owners % nodes]
    if batch.even:
        table[: classes or 1] /= node_weights
    return Cells(Segments(np.bincount(owners)), owners, codes, rows, node_weights, table)


def one_branch_each(batch: Batch, rules: Rules, columns: Ints) -> BestTests:
    runs, owners, codes, _, node_weights, table = count_cells(batch, columns)
    scores = BestTests.blank(len(columns), len(batch.runs))
    weight = np.tile(batch.weight, len(columns))
    table *= codes != batch.data.sizes[columns].repeat(len(batch.runs))[owners]
    shares = table.sum(axis=0)
    known = runs.sum(shares)
    gain = cost(runs.sum(table), "entropy") - runs.sum(cost(table, "entropy"))
    scores.gain.flat[:] = np.where(gain * known * weight < (EPSILON if rules.counts_cuts else 0), 0, gain)
    scores.split_info.flat[:] = -runs.sum(xlogx(shares)) - xlogx(1 - known)
    scores.ways.flat[:] = rules.admits_branches(shares * node_weights, runs)
    return scores


def best_subsets(batch: Batch, rules: Rules, columns: Ints) -> tuple[BestTests, Sides]:
    """A missing value counts as one more category. The first branch is the one with the earliest category."""
    cells = count_cells(batch, columns)
    runs, classes = cells.runs, len(batch.data.classes)
    gain, second = np.full(len(runs), -np.inf), np.zeros(len(cells.codes), dtype=bool)
    # For two classes or a number, the best subset is a cut of the sorted categories, unless a minimum bars that cut.
    most = max(ALWAYS_TRIED, (SUBSET_BUDGET // len(cells.table)).bit_length())
    tried = runs.sizes <= (most if classes > 2 or rules.min_rows > 1 or rules.min_weight else 1)
    for size in np.unique(runs.sizes[tried & (runs.sizes > 1)]):
        _try_all(cells, rules, (runs.sizes == size).nonzero()[0], gain, second)
    if not tried.all():
        _try_orders(cells, rules, ~tried, gain, second)
    second ^= runs.spread(second[runs.starts])
    scores = BestTests.blank(len(columns), len(batch.runs))
    scores.ways.flat[:] = gain > -np.inf
    scores.gain.flat[:] = np.maximum(gain, 0)
    # Missing has the last code. Where no row has it, the branch recorded here is never used.
    scores.missing.flat[:] = second[runs.lasts]
    column, node = np.divmod(cells.owners, len(batch.runs))
    return scores, Sides(columns[column], node, cells.codes, second)


def _gains(rules: Rules, left: Floats, whole: Floats, rows: tuple[Floats, Floats], weight: Floats) -> Floats:
    """`rows` counts those on the left and all of them; `weight` is the node's."""
    criterion = rules.training.criterion
    allowed = np.minimum(rows[0], rows[1] - rows[0]) >= rules.min_rows
    if rules.min_weight:
        share = left.sum(axis=0) if rules.data.classes else left[0]
        allowed &= np.minimum(share, 1 - share) * weight > rules.min_weight - EPSILON
    return np.where(allowed, cost(whole, criterion) - cost(left, criterion) - cost(whole - left, criterion), -np.inf)


@cache
def _memberships(size: int) -> Floats:
    """A column for each way to choose some of `size` categories, never the first."""
    return np.asarray((2 * np.arange(1, 2 ** (size - 1)) >> np.arange(size)[:, None]) & 1, dtype=np.float64)


def _try_all(cells: Cells, rules: Rules, alike: Ints, gain: Floats, second: Bools) -> None:
    """Fill in `gain` and `second` for the runs `alike`, which have the same number of categories."""
    size = int(cells.runs.sizes[alike[0]])
    members = _memberships(size)
    step = max(1, CHUNK // (members.shape[1] * len(cells.table)))
    for start in range(0, len(alike), step):
        chunk = alike[start : start + step]
        at = cells.runs.starts[chunk, None] + np.arange(size)
        table, rows = cells.table[:, at], cells.rows[at]
        whole = table.sum(axis=2, keepdims=True)
        gains = _gains(
            rules, table @ members, whole, (rows @ members, rows.sum(axis=1, keepdims=True)), cells.weights[at[:, :1]]
        )
        best = row_leaders(gains, TIE)
        gain[chunk], second[at] = gains[np.arange(len(chunk)), best], members.T[best]


def _try_orders(cells: Cells, rules: Rules, wanted: Bools, gain: Floats, second: Bools) -> None:
    """Fill in `gain` and `second` for the wanted runs, from the cuts of their categories in promising orders."""
    at = wanted[cells.owners].nonzero()[0]
    runs, owners = Segments(cells.runs.sizes[wanted]), cells.owners[at]
    table, rows = cells.table[:, at], cells.rows[at]
    whole, all_rows = runs.spread(runs.sum(table)), runs.spread(runs.sum(rows))
    for key in _orderings(table, runs, rules.training.criterion == "squared-error"):
        order = np.lexsort((key, owners))
        gains = _gains(
            rules, runs.running(table[:, order]), whole, (runs.running(rows[order]), all_rows), cells.weights[at]
        )
        best = runs.leaders(gains, TIE)
        better = gains[best] > gain[wanted] + TIE
        gain[wanted] = np.where(better, gains[best], gain[wanted])
        moved = runs.spread(better)
        second[at[order[moved]]] = (np.arange(len(at)) > runs.spread(best))[moved]


def _orderings(table: Floats, runs: Segments, regression: bool) -> Iterator[Floats]:
    weight = np.maximum(table[0] if regression else table.sum(axis=0), TINY)
    if regression or len(table) <= 2:
        yield table[-1] / weight
        return
    whole = runs.sum(table)
    apart = table / weight - runs.spread(whole)
    key = apart[runs.spread(whole.argmax(axis=0)), np.arange(len(weight))]
    yield key
    # Power iteration towards the first principal component of the categories' class shares. It starts from the
    # category that stands out most, since the commonest class may be spread evenly and point nowhere.
    direction = apart[:, runs.leaders((apart**2).sum(axis=0) * weight, 0.0)]
    for _ in range(POWER_STEPS):
        key = (apart * runs.spread(direction)).sum(axis=0)
        direction = runs.sum(apart * (key * weight))
        direction /= np.maximum(np.abs(direction).max(axis=0), TINY)
    yield key
