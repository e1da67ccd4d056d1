"""The test on categorical columns, at every node of a batch: a branch for each category, or the best two subsets."""

from functools import cache
from typing import NamedTuple

import numpy as np

from treeviz.learn.batch import Batch, BestTests, Sides, Sweep
from treeviz.learn.cuts import best_of, cuts_along
from treeviz.learn.rules import Rules
from treeviz.model.segments import Bools, Floats, Ints, Segments, distinct, row_leaders, totals
from treeviz.model.stats import EPSILON
from treeviz.outcomes.impurity import IMPURITIES, TIE, entropy_cost, xlogx

# Every subset is tried while subsets times classes stay within this: 12 categories for 3 or 4 classes, 11 up to 8.
SUBSET_BUDGET = 8192
ALWAYS_TRIED = 8
CHUNK = 1 << 17


class Cells(NamedTuple):
    """The categories that rows have, missing included: a run of them for each column and node in turn."""

    runs: Segments
    owners: Ints  # each cell's run
    codes: Ints
    rows: Floats
    weights: Floats  # of the cell's node
    table: Floats  # a column a cell, as `Impurity.cost` takes it, in shares of the node's weight


def _cells_of(batch: Batch, columns: Ints) -> tuple[Ints, Ints, Ints]:
    """Each cell's run and code; and each row's cell, in one column after another."""
    nodes = len(batch.runs)
    stride = int(batch.data.sizes[columns].max()) + 1
    keys = batch.codes(columns) + batch.nodes * stride
    keys += np.arange(len(columns))[:, None] * (nodes * stride)
    found, cell = distinct(keys.ravel(), len(columns) * nodes * stride)
    owners, codes = np.divmod(found, stride)
    return owners, codes, cell


def count_cells(batch: Batch, columns: Ints) -> Cells:
    owners, codes, cell = _cells_of(batch, columns)
    rows = totals(cell, None, len(codes))
    shares = None if batch.even else np.tile(batch.shares, len(columns))
    node_weights = batch.weight[owners % len(batch.runs)]
    table = batch.data.kind.cell_table(cell.reshape(len(columns), -1), batch.y, shares, node_weights)
    return Cells(Segments(np.bincount(owners)), owners, codes, rows, node_weights, table)


def one_branch_each(batch: Batch, rules: Rules, columns: Ints) -> BestTests:
    runs, owners, codes, _, node_weights, table = count_cells(batch, columns)
    scores = BestTests.blank(len(columns), len(batch.runs))
    weight = np.tile(batch.weight, len(columns))
    table *= codes != batch.data.sizes[columns].repeat(len(batch.runs))[owners]
    shares = table.sum(axis=0)
    known = runs.sum(shares)
    gain = entropy_cost(runs.sum(table)) - runs.sum(entropy_cost(table))
    scores.gain.flat[:] = np.where(gain * known * weight < (EPSILON if rules.counts_cuts else 0), 0, gain)
    scores.split_info.flat[:] = -runs.sum(xlogx(shares)) - xlogx(1 - known)
    scores.ways.flat[:] = rules.admits_branches(shares * node_weights, runs)
    return scores


def best_subsets(batch: Batch, rules: Rules, columns: Ints) -> tuple[BestTests, Sides]:
    """A missing value counts as one more category. The first branch is the one with the earliest category."""
    cells = count_cells(batch, columns)
    runs = cells.runs
    gain = np.full(len(runs), -np.inf)
    second = np.zeros(len(cells.codes), dtype=bool)
    # A minimum may bar the cut of the sorted categories that would otherwise be the best subset.
    cut_suffices = batch.data.kind.cut_suffices and rules.min_rows <= 1 and not rules.min_weight
    most = max(ALWAYS_TRIED, (SUBSET_BUDGET // len(cells.table)).bit_length())
    tried = runs.sizes <= (1 if cut_suffices else most)
    for size in np.unique(runs.sizes[tried & (runs.sizes > 1)]):
        _try_all(cells, rules, (runs.sizes == size).nonzero()[0], gain, second)
    if not tried.all():
        _try_orders(cells, rules, ~tried, gain, second)
    return _as_tests(batch, columns, runs, cells.codes, gain, second)


def best_runs(sweep: Sweep, rules: Rules, columns: Ints) -> tuple[BestTests, Sides]:
    """As `best_subsets`, where only a sweep can score: the best cut of the categories in the order of their answers."""
    batch = sweep.batch
    owners, codes, cell = _cells_of(batch, columns)
    shares = None if batch.even else np.tile(batch.shares, len(columns))
    _, table = batch.data.kind.tally(cell, np.tile(batch.y, len(columns)), shares, len(codes))
    runs = Segments(np.bincount(owners))
    ranks = np.empty(len(codes), dtype=np.int32)
    ranks[np.lexsort((batch.data.kind.answers(table), owners))] = np.arange(len(codes)) - runs.spread(runs.starts)
    best = best_of(sweep, rules, cuts_along(sweep, rules, columns, ranks.take(cell).reshape(len(columns), -1)), 0)
    gain = np.where(best.ways > 0, best.gain, -np.inf).ravel()
    return _as_tests(batch, columns, runs, codes, gain, ranks > runs.spread(best.low.ravel()))


def _as_tests(
    batch: Batch, columns: Ints, runs: Segments, codes: Ints, gain: Floats, second: Bools
) -> tuple[BestTests, Sides]:
    """From each run's gain, and the side of each of its cells."""
    second ^= runs.spread(second[runs.starts])
    scores = BestTests.blank(len(columns), len(batch.runs))
    scores.ways.flat[:] = gain > -np.inf
    scores.gain.flat[:] = np.maximum(gain, 0)
    # Missing has the last code. Where no row has it, the branch recorded here is never used.
    scores.missing.flat[:] = second[runs.lasts]
    column, node = np.divmod(runs.spread(np.arange(len(runs))), len(batch.runs))
    return scores, Sides(columns[column], node, codes, second)


def _gains(rules: Rules, left: Floats, whole: Floats, rows: tuple[Floats, Floats], weight: Floats) -> Floats:
    """`rows` counts those on the left and all of them; `weight` is the node's."""
    cost = IMPURITIES[rules.training.criterion].cost
    assert cost is not None
    allowed = np.minimum(rows[0], rows[1] - rows[0]) >= rules.min_rows
    if rules.min_weight:
        share = rules.data.kind.cell_weights(left)
        allowed &= np.minimum(share, 1 - share) * weight > rules.min_weight - EPSILON
    return np.where(allowed, cost(whole) - cost(left) - cost(whole - left), -np.inf)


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
        gain[chunk] = gains[np.arange(len(chunk)), best]
        second[at] = members.T[best]


def _try_orders(cells: Cells, rules: Rules, wanted: Bools, gain: Floats, second: Bools) -> None:
    """Fill in `gain` and `second` for the wanted runs, from the cuts of their categories in promising orders."""
    at = wanted[cells.owners].nonzero()[0]
    runs = Segments(cells.runs.sizes[wanted])
    owners = cells.owners[at]
    table, rows = cells.table[:, at], cells.rows[at]
    whole = runs.spread(runs.sum(table))
    all_rows = runs.spread(runs.sum(rows))
    for key in rules.data.kind.orderings(table, runs):
        order = np.lexsort((key, owners))
        gains = _gains(
            rules, runs.running(table[:, order]), whole, (runs.running(rows[order]), all_rows), cells.weights[at]
        )
        best = runs.leaders(gains, TIE)
        better = gains[best] > gain[wanted] + TIE
        gain[wanted] = np.where(better, gains[best], gain[wanted])
        moved = runs.spread(better)
        second[at[order[moved]]] = (np.arange(len(at)) > runs.spread(best))[moved]
