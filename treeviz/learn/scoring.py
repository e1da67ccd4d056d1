"""Scoring every column at every node of a depth, in tiles small enough for a processor's cache."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from treeviz.learn.batch import Batch, BestTests, Ceilings, Sides
from treeviz.learn.categories import best_runs, best_subsets, one_branch_each
from treeviz.learn.ceilings import suits
from treeviz.learn.cuts import best_cuts
from treeviz.learn.parts import RowParts, Tally
from treeviz.learn.rules import Rules
from treeviz.learn.sweeps import Sweep, sweep_for
from treeviz.learn.workers import ALONE, Workers
from treeviz.model.segments import Bools, Floats, Ints
from treeviz.outcomes.impurity import IMPURITIES

BATCH_ROWS = 1 << 15
TILE_CELLS = 1 << 17


def score(
    rules: Rules, parts: RowParts, tally: Tally, workers: Workers = ALONE, winners_only: bool = False
) -> tuple[BestTests, list[Sides]]:
    """Each column's best test at each node, and CART's subsets. `parts` has each node's rows together.

    With `winners_only`, a column that cannot win may be left without a test.
    """
    data = rules.data
    cells = len(parts.rows) * len(data.features)
    sizes = np.bincount(parts.nodes)
    edges = np.concatenate([[0], sizes.cumsum()])
    spans = list(pairwise(_batch_edges(sizes, edges)))
    adds_up = IMPURITIES[rules.training.criterion].cost is not None
    scores = BestTests.blank(len(data.features), parts.size)

    def make_batch(span: tuple[int, int]) -> tuple[Batch, Sweep | None]:
        first, end = span
        own = slice(edges[first], edges[end])
        fractions = None if parts.fractions is None else parts.fractions[own]
        some = RowParts(parts.rows[own], parts.nodes[own] - first, fractions, end - first)
        batch = Batch(data, some, tally.select(slice(first, end)))
        return batch, sweep_for(batch, rules.training.criterion) if data.numeric.any() or not adds_up else None

    def score_tile(tile: tuple[Ints, int]) -> Sides | None:
        columns, index = tile
        (batch, sweep), (first, end), sides = batches[index], spans[index], None
        if sweep and data.numeric[columns[0]]:
            found = best_cuts(sweep, rules, columns)
        elif rules.shares_missing:
            found = one_branch_each(batch, rules, columns)
        elif sweep and not adds_up:
            found, sides = best_runs(sweep, rules, columns)
        else:
            found, sides = best_subsets(batch, rules, columns)
        for whole, part in zip(scores, found, strict=True):
            whole[columns, first:end] = part
        return sides and sides._replace(nodes=sides.nodes + first)

    def score_columns(wanted: Bools) -> list[Sides]:
        """`wanted` has a row for each batch."""
        tiles = [
            (columns[start : start + width], index)
            for kind in (data.numeric, ~data.numeric)
            for index, (batch, _) in enumerate(batches)
            for columns, width in [((kind & wanted[index]).nonzero()[0], max(1, TILE_CELLS // len(batch.rows)))]
            for start in range(0, len(columns), width)
        ]
        # Taking a column's tiles one after another keeps its codes in the cache.
        tiles.sort(key=lambda tile: tile[0][0])
        return [sides for sides in workers.map(score_tile, tiles, cells) if sides]

    batches = workers.map(make_batch, spans, cells)
    plain = (data.numeric & ~data.gappy).nonzero()[0]
    large = {at: sweep for at, (_, sweep) in enumerate(batches) if winners_only and sweep and suits(sweep, plain)}
    ceilings = _ceilings(list(large.values()), plain, workers)
    # The most promising columns go first, and then only those that might still beat the best so far.
    wanted = np.ones((len(batches), len(data.features)), dtype=bool)
    for at, own in zip(large, ceilings, strict=True):
        wanted[at, plain] = np.isin(np.arange(len(plain)), own.argmax(axis=0))
    sides = score_columns(wanted)
    if large:
        wanted = ~wanted
        best = np.where(scores.ways > 0, scores.gain, 0).max(axis=0)
        for at, own in zip(large, ceilings, strict=True):
            wanted[at, plain] &= (own >= best[slice(*spans[at])]).any(axis=1)
        score_columns(wanted)
    return scores, sides


def _ceilings(sweeps: Sequence[Sweep], columns: Ints, workers: Workers) -> list[Floats]:
    """For each sweep's batch, a matrix with a row for each of these columns."""

    def counter(sweep: Sweep) -> Ceilings:
        assert sweep.ceilings is not None
        return sweep.ceilings(sweep.batch)

    cells = len(columns) * sum(len(sweep.batch.rows) for sweep in sweeps)
    counters = workers.map(counter, sweeps, cells)
    jobs = list(product(counters, columns.tolist()))
    found = workers.map(lambda job: job[0].of(job[1]), jobs, cells)
    return [np.array(found[at * len(columns) : (at + 1) * len(columns)]) for at in range(len(sweeps))]


def _batch_edges(sizes: Ints, edges: Ints) -> list[int]:
    """The first node of each batch, and the end. A large node stands alone, which bounds the bits of a sort key."""
    if edges[-1] <= BATCH_ROWS:
        return [0, len(sizes)]
    window = edges[:-1] // BATCH_ROWS
    opens = (window[1:] > window[:-1]) | (sizes[1:] > BATCH_ROWS)
    return [0, *(opens.nonzero()[0] + 1).tolist(), len(sizes)]
