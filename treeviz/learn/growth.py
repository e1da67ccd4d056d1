"""The growth loop: all the nodes of one depth at a time, for every algorithm."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treeviz.errors import TableError
from treeviz.learn.batch import Sides
from treeviz.learn.data import Data
from treeviz.learn.impurity import node_impurity, xlogx
from treeviz.learn.parts import CUT, LEAF, SHARED, RowParts, Subsets, Tally, blank_tests, descend, tally
from treeviz.learn.rules import Rules
from treeviz.learn.scoring import score
from treeviz.learn.segments import Array, Bools, Floats, Ints, totals
from treeviz.learn.workers import Workers
from treeviz.model.checks import MAX_NODES


class Level(NamedTuple):
    """The nodes of one depth that hold rows."""

    depth: int
    parents: Ints  # positions in the level above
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
    unknown: dict[int, Floats]  # at nodes with rows that lack the tested value, the weight of those in each class
    subsets: Subsets | None
    levels: list[slice]


def unfold(data: Data, decide: Callable[[Level], Decision]) -> Draft:
    """Send the rows down from the root, asking `decide` for the tests of each depth."""
    parts, parents, branches = RowParts.at_one_node(data.rows), np.full(1, -1), np.zeros(1, dtype=np.intp)
    edges, subsets = [0], []
    found: list[tuple[Array, ...]] = []
    unknown: dict[int, Floats] = {}
    while True:
        level = Level(len(found), parents, branches, parts, tally(data, parts))
        decision = decide(level)
        first = edges[-1]
        found.append((parents + (edges[-2] if found else 0), branches, decision.tests, *level.tally))
        edges.append(first + parts.size)
        check_size(edges[-1])
        split = (decision.tests["column"] != LEAF).nonzero()[0]
        if not len(split):
            break
        parents, branches, parts, lacking = descend(data, decision.parts, decision.tests[split], decision.subsets)
        parents = split[parents]
        if lacking is not None:
            classes = len(data.classes) or 1
            slots = lacking.nodes * classes + (data.y[lacking.rows] if data.classes else 0)
            weights = totals(slots, lacking.weights(data), len(split) * classes).reshape(-1, classes)
            some = weights.any(axis=1)
            unknown.update(zip((first + split[some]).tolist(), weights[some], strict=True))
        if decision.subsets:
            node, code = np.divmod(decision.subsets.keys, data.stride)
            subsets.append(((first + split[node]) * data.stride + code, decision.subsets.branches))
    parents, branches, tests, *tallies = map(np.concatenate, zip(*found, strict=True))
    together = Subsets(*map(np.concatenate, zip(*subsets, strict=True))) if subsets else None
    levels = [slice(*pair) for pair in pairwise(edges)]
    return Draft(parents, branches, tests, Tally(*tallies), unknown, together, levels)


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise TableError(f"the tree would have over {MAX_NODES:,} nodes; limit it with max_depth or min_leaf")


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
        parts, held = level.parts.select(live).by_node(), level.tally.select(live)
        self.report(1 - float(xlogx(np.maximum(held.samples, 1)).sum()) / self.work)
        tests[live], sides = self._best_tests(parts, held)
        if self.training.max_leaves and not self.rules.shares_missing:
            tests["column"][~self._within_budget(level, tests)] = LEAF
        columns = tests["column"][live]
        return Decision(tests, parts.select(columns != LEAF), _winning_subsets(self.data, sides, columns))

    def _best_tests(self, parts: RowParts, held: Tally) -> tuple[Array, list[Sides]]:
        rules, tests = self.rules, blank_tests(parts.size)
        scores, sides = score(rules, parts, held, self.workers)
        columns, usable = rules.winners(rules.judge(scores, held.weight))
        at = (columns, np.arange(parts.size))
        tests["gain"] = gain = scores.gain[at] * (1 if self.data.classes else held.table[:, 1])
        tests["low"], tests["high"] = low, high = scores.low[at], scores.high[at]
        tests["missing"] = SHARED if rules.shares_missing else scores.missing[at]
        usable &= rules.gains_enough(gain)
        numeric = usable & self.data.numeric[columns]
        tests["cut"][numeric] = rules.cut_codes(columns[numeric], low[numeric], high[numeric])
        if self.training.alpha and not self.training.max_leaves:
            # No subtree saves more than its root's cost, so pruning would cut whatever grew here.
            cost = node_impurity(held.table, self.training.criterion) * held.weight / self.total
            doomed = usable & (cost < self.training.alpha)
            tests["mark"][doomed] = CUT
            usable &= ~doomed
        tests["column"][usable] = columns[usable]
        return tests, sides

    def _within_budget(self, level: Level, tests: Array) -> Bools:
        """Best-first growth reaches a split only after all those whose whole path is worth more."""
        worth = np.where(tests["column"] == LEAF, -np.inf, tests["gain"] * level.tally.weight)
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
