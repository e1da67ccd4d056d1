"""The growth loop: all the nodes of one depth at a time, for every algorithm."""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from treeviz.errors import TableError
from treeviz.learn.batch import Sides
from treeviz.learn.data import Data
from treeviz.learn.parts import (
    CUT,
    LEAF,
    SHARED,
    RowParts,
    Subsets,
    Tally,
    blank_tests,
    check_copies,
    descend,
    row_counts,
    tally,
    weights_apart,
)
from treeviz.learn.rules import Rules
from treeviz.learn.scoring import score
from treeviz.learn.significance import Significance
from treeviz.learn.workers import Workers
from treeviz.model.checks import MAX_NODES
from treeviz.model.segments import Array, Bools, Floats, Ints
from treeviz.options.spelling import option
from treeviz.outcomes.impurity import node_impurity, xlogx


class Level(NamedTuple):
    """The nodes of one depth that hold rows; or a run of them, where shared rows would fill memory."""

    depth: int
    parents: Ints  # positions in the latest level of the depth above
    branches: Ints
    parts: RowParts
    tally: Tally


class Decision(NamedTuple):
    tests: Array  # one for each node of the level
    parts: RowParts  # of the nodes that are split, numbered among themselves, as in `subsets`
    subsets: Subsets | None = None


class Draft(NamedTuple):
    """A tree as arrays, in order of depth and then of parent and branch. Branches without rows are left out.

    Making a node's test a leaf's cuts off its subtree, whose nodes stay in the arrays.
    """

    parents: Ints
    branches: Ints
    tests: Array
    tally: Tally
    rows: Floats | None  # of each class, where the tally has weights
    unknown: dict[int, Floats]  # at nodes with rows that lack the tested value, the weight of those in each class
    subsets: Subsets | None
    levels: list[slice]


class _Decided(NamedTuple):
    """A level's share of a draft. Positions count from the first node of their depth."""

    parents: Ints
    branches: Ints
    tests: Array
    tally: Tally
    rows: Floats | None
    unknown: dict[int, Floats]
    subsets: Subsets | None


def unfold(data: Data, decide: Callable[[Level], Decision]) -> Draft:
    """Send the rows down from the root, asking `decide` for the tests of each depth.

    Where a depth comes in several runs, all that lies below one is finished before the next.
    """
    found: dict[int, list[_Decided]] = {}
    nodes = Counter[int]()
    parts_seen = Counter[int]()
    # The depth, where the level above starts in its own depth, the parents, the branches, and what makes the parts.
    pending: list[tuple[int, int, Ints, Ints, Callable[[], RowParts]]]
    pending = [(0, 0, np.full(1, -1), np.zeros(1, dtype=np.intp), lambda: RowParts.at_one_node(data.rows))]
    size = 0
    while pending:
        depth, above, parents, branches, make_parts = pending.pop()
        parts = make_parts()
        first = nodes[depth]
        nodes[depth] += parts.size
        parts_seen[depth] += len(parts.rows)
        check_copies(data, parts_seen[depth])
        check_size(size := size + parts.size)
        level = Level(depth, parents, branches, parts, tally(data, parts))
        tests, onward, subsets = decide(level)
        split = (tests["column"] != LEAF).nonzero()[0]
        unknown = {}
        if len(split):
            below = descend(data, onward, tests[split], subsets)
            for run, make_parts in reversed(below.runs):
                pending.append((depth + 1, first, split[below.parents[run]], below.branches[run], make_parts))
            unknown = _unknown(data, below.unknown, first + split)
        if subsets:
            node, code = np.divmod(subsets.keys, data.stride)
            subsets = Subsets((first + split[node]) * data.stride + code, subsets.branches)
        rows = row_counts(data, parts)
        found.setdefault(depth, []).append(
            _Decided(above + parents, branches, tests, level.tally, rows, unknown, subsets)
        )
    return _joined(data, found, [0, *accumulate(nodes.values())])


def _unknown(data: Data, lacking: RowParts | None, nodes: Ints) -> dict[int, Floats]:
    if lacking is None:
        return {}
    weights = weights_apart(data, lacking)
    some = weights.any(axis=1)
    return dict(zip(nodes[some].tolist(), weights[some], strict=True))


def _joined(data: Data, found: dict[int, list[_Decided]], edges: list[int]) -> Draft:
    """`edges` has the first node of each depth, and the end."""
    placed = [(depth, own) for depth, runs in found.items() for own in runs]
    subsets = [(s.keys + edges[depth] * data.stride, s.branches) for depth, own in placed if (s := own.subsets)]
    rows = [own.rows for _, own in placed if own.rows is not None]
    return Draft(
        np.concatenate([own.parents + edges[max(depth - 1, 0)] for depth, own in placed]),
        np.concatenate([own.branches for _, own in placed]),
        np.concatenate([own.tests for _, own in placed]),
        Tally(*map(np.concatenate, zip(*(own.tally for _, own in placed), strict=True))),
        np.concatenate(rows) if rows else None,
        {edges[depth] + node: part for depth, own in placed for node, part in own.unknown.items()},
        Subsets(*map(np.concatenate, zip(*subsets, strict=True))) if subsets else None,
        [slice(*pair) for pair in pairwise(edges)],
    )


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        mend = f"limit it with {option('max_depth')} or {option('min_leaf')}"
        raise TableError(f"the tree would have over {MAX_NODES:,} nodes; {mend}")


class Grower:
    """Decides each depth by scoring the columns and applying an algorithm's rules."""

    def __init__(self, rules: Rules, workers: Workers, report: Callable[[float], None]) -> None:
        self.rules, self.workers, self.report = rules, workers, report
        self.data, self.training = rules.data, rules.training
        self.total = self.data.total
        self.work = max(float(xlogx(np.array([float(len(self.data.rows))]))[0]), 1.0)
        # Under a leaf budget, the least worth of any split on the way to each node of the last depth, and of all.
        self.reach: Floats = np.full(1, np.inf)
        self.reaches: Floats = np.empty(0)

    def __call__(self, level: Level) -> Decision:
        tests = blank_tests(level.parts.size)
        live = ~np.logical_or.reduce(list(self.rules.stops(level.tally, level.depth).values()))
        if self.training.max_leaves and level.depth + 1 >= self.training.max_leaves:
            live[:] = False
        if not live.any() or not self.data.features:
            return Decision(tests, level.parts)
        parts = level.parts.select(live).by_node()
        held = level.tally.select(live)
        self.report(1 - float(xlogx(np.maximum(held.samples, 1)).sum()) / self.work)
        tests[live], sides = self._best_tests(parts, held, None if level.depth else self.rules.forced)
        if self.training.max_leaves and self.rules.is_binary:
            tests["column"][~self._within_budget(level, tests)] = LEAF
        columns = tests["column"][live]
        return Decision(tests, parts.select(columns != LEAF), _winning_subsets(self.data, sides, columns))

    def _best_tests(self, parts: RowParts, held: Tally, forced: int | None) -> tuple[Array, list[Sides]]:
        rules = self.rules
        if isinstance(rules, Significance):
            return rules.best_tests(parts, forced)
        tests = blank_tests(parts.size)
        scores, sides = score(rules, parts, held, self.workers, winners_only=forced is None)
        columns, usable = rules.winners(rules.judge(scores, held.weight))
        if forced is not None:
            columns = np.array([forced])
            usable = scores.ways[forced] > 0
        at = (columns, np.arange(parts.size))
        tests["gain"] = gain = scores.gain[at] * self.data.kind.gain_unit(held.table)
        tests["low"], tests["high"] = low, high = scores.low[at], scores.high[at]
        tests["missing"] = SHARED if rules.shares_missing else scores.missing[at]
        if not rules.is_binary:
            tests["branches"] = np.where(self.data.numeric[columns], 2, self.data.sizes[columns])
        if forced is None:
            usable &= rules.gains_enough(gain)
        numeric = usable & self.data.numeric[columns]
        tests["cut"][numeric] = rules.cut_codes(columns[numeric], low[numeric], high[numeric])
        if self.training.alpha and not self.training.max_leaves and forced is None:
            # No subtree saves more than its root's cost, so pruning would cut whatever grew here.
            cost = node_impurity(held.table, self.training.criterion) * held.weight / self.total
            doomed = usable & (cost < self.training.alpha)
            tests["mark"][doomed] = CUT
            usable &= ~doomed
        tests["column"][usable] = columns[usable]
        return tests, sides

    def _within_budget(self, level: Level, tests: Array) -> Bools:
        """Best-first growth reaches a split only after all those whose whole path is worth more."""
        worth = np.where(tests["column"] == LEAF, -np.inf, self.rules.worth(tests, level.tally.weight))
        self.reach = np.minimum(self.reach[level.parents], worth)
        splits = (self.training.max_leaves or 1) - 1
        self.reaches = np.sort(np.concatenate([self.reaches, self.reach]))[-splits:]
        return np.asarray(self.reach >= self.reaches[0])


def _winning_subsets(data: Data, sides: list[Sides], winners: Ints) -> Subsets | None:
    if not sides:
        return None
    position = (winners != LEAF).cumsum() - 1
    keys, second = [], []
    for some in sides:
        won = (winners[some.nodes] == some.columns).nonzero()[0]
        keys.append(position[some.nodes[won]] * data.stride + some.codes[won])
        second.append(some.second[won])
    together = np.concatenate(keys)
    order = together.argsort()
    return Subsets(together[order], np.concatenate(second)[order])
