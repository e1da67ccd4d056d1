"""C4.5's two ways of simplifying a grown tree: collapsing, and pessimistic pruning with subtree raising."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from treeviz.learn.data import Data
from treeviz.learn.growth import Decision, Draft, Level, unfold
from treeviz.learn.parts import (
    COLLAPSED,
    CUT,
    LEAF,
    RAISED,
    RowParts,
    blank_tests,
    descend,
    tested_codes,
    weights_apart,
)
from treeviz.model.segments import Bools, Floats, Ints, Segments, totals
from treeviz.model.stats import EPSILON

COLLAPSE_SLACK = 1e-3
# The simpler tree is preferred unless it is estimated to make this many more errors.
PRUNE_SLACK = 0.1 + EPSILON


def collapse(draft: Draft, keep_root: bool) -> None:
    """Make a leaf of each node whose subtree makes no fewer training errors than it would itself."""
    own = draft.tally.weight - draft.tally.table.max(axis=1)
    inner = draft.tests["column"] != LEAF
    below = np.where(inner, 0.0, own)
    for level in draft.levels[:0:-1]:
        parents = draft.parents[level]
        np.add.at(below, parents, below[level] * inner[parents])
    useless = inner & (below >= own - COLLAPSE_SLACK)
    useless[0] &= not keep_root
    draft.tests["column"][useless], draft.tests["mark"][useless] = LEAF, COLLAPSED


def estimated_errors(counts: Floats, confidence: float) -> Floats:
    """For leaves with these class weights, the upper confidence limit of the weight that they misclassify."""
    weight = counts.sum(axis=1)
    errors = weight - counts.max(axis=1)
    n = np.maximum(weight, EPSILON)
    z = NormalDist().inv_cdf(1 - confidence)
    some = np.maximum(errors, 1)
    p = np.minimum((some + 0.5) / n, 1)
    rate = (p + z * z / (2 * n) + z * np.sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
    extra = np.where(some + 0.5 >= n, np.maximum(n - some, 0), n * rate - some)
    # The normal approximation fails below one error, so that stretch is a line from the exact limit for none.
    flawless = n * (1 - confidence ** (1 / n))
    extra = np.where(errors < 1, flawless + errors * (extra - flawless), extra)
    return np.where(weight < EPSILON, 0, errors + extra)


def prune(data: Data, draft: Draft, confidence: float, keep_root: bool) -> Draft:
    """The pruned tree, with the rows counted afresh where a subtree was raised."""
    if draft.tests["column"][0] == LEAF:
        return draft
    pruner = _Pruner(data, draft, confidence, keep_root)
    # A node is decided after its subtrees, and again after one is raised. Generators on a stack stand in for recursion.
    root = RowParts.at_one_node(data.rows)
    as_leaf = estimated_errors(weights_apart(data, root), confidence)
    pending = [pruner.prune(np.zeros(1, dtype=np.intp), root, as_leaf)]
    while pending:
        if (first := next(pending[-1], None)) is None:
            pending.pop()
        else:
            pending.append(pruner.prune(*first))
    return unfold(data, pruner.replay)


class _Step(NamedTuple):
    """The branches that some nodes' rows reach."""

    parents: Ints
    children: Ints  # nodes of the draft; -1 for a branch that had no rows when it grew
    weight: Floats
    as_leaves: Floats  # estimated errors
    further: Bools  # whether the child is a subtree whose estimate is not known for these rows


class _Pruner:
    def __init__(self, data: Data, draft: Draft, confidence: float, keep_root: bool) -> None:
        self.keep_root = keep_root
        self.data, self.tests, self.confidence, self.stride = data, draft.tests, confidence, data.stride
        self.keys = draft.parents * self.stride + draft.branches
        # Each array has a spare last place, for the child -1.
        count = len(draft.tests)
        # The node whose test and children each node now has, or LEAF.
        self.source = np.append(np.where(draft.tests["column"] == LEAF, LEAF, np.arange(count)), LEAF)
        self.marks = np.append(draft.tests["mark"], np.int8(0))
        # A pruned subtree's estimate, and the number of whole rows that it holds for.
        self.estimate = np.zeros(count + 1)
        self.pruned_for = np.full(count + 1, -1)
        # For each depth, the nodes of the level that was last replayed.
        self.replayed = {0: np.zeros(1, dtype=np.intp)}

    def prune(self, nodes: Ints, parts: RowParts, as_leaves: Floats) -> Iterator[tuple[Ints, RowParts, Floats]]:
        """Prune some subtrees together. Yields those that must be pruned before going on."""
        steps = []
        for make_step in self._steps(nodes, parts):
            step, below = make_step()
            steps.append(step)
            if below.size:
                yield step.children[step.further], below, step.as_leaves[step.further]
        raised = self._decide(nodes, parts, as_leaves, _Step(*map(np.concatenate, zip(*steps, strict=True))))
        if raised.any():
            yield nodes[raised], parts.select(raised), as_leaves[raised]

    def replay(self, level: Level) -> Decision:
        """The pruned tree's tests, for `unfold`."""
        if level.depth:
            self.replayed[level.depth] = self._children(self.replayed[level.depth - 1][level.parents], level.branches)
        nodes = self.replayed[level.depth]
        source = self.source[nodes]
        inner = source != LEAF
        tests = blank_tests(len(source))
        parts = level.parts.select(inner)
        kept = self.tests[source[inner]]
        codes = tested_codes(self.data, parts, kept)
        np.maximum.at(kept["low"], parts.nodes, np.where(codes <= kept["cut"].take(parts.nodes), codes, 0))
        tests[inner] = kept
        tests["mark"] = self.marks[nodes]
        return Decision(tests, parts)

    def _decide(self, nodes: Ints, parts: RowParts, as_leaves: Floats, step: _Step) -> Bools:
        """Cut, raise or keep each node, and say which were raised."""
        if self.keep_root and nodes[0] == 0:
            return np.zeros(1, dtype=bool)
        runs = Segments(np.bincount(step.parents))
        subtree = self.source[step.children] != LEAF
        as_trees = runs.sum(np.where(subtree, self.estimate[step.children], step.as_leaves))
        heaviest = step.weight > runs.spread(np.maximum.reduceat(step.weight, runs.starts)) - EPSILON
        largest = np.maximum.reduceat(np.arange(len(heaviest)) * heaviest, runs.starts)
        heirs, raisable = step.children[largest], subtree[largest]
        as_heirs = as_leaves.copy()
        if raisable.any():
            as_heirs[raisable] = self._trial(heirs[raisable], parts.select(raisable))
        cut = (as_leaves < as_trees + PRUNE_SLACK) & (as_leaves < as_heirs + PRUNE_SLACK)
        raised = ~cut & (as_heirs < as_trees + PRUNE_SLACK)
        self.estimate[nodes] = as_trees
        self.pruned_for[nodes] = np.bincount(parts.nodes) if parts.fractions is None else -1
        self.source[nodes[cut]], self.marks[nodes[cut]] = LEAF, CUT
        self.source[nodes[raised]], self.marks[nodes[raised]] = self.source[heirs[raised]], RAISED
        return np.asarray(raised)

    def _trial(self, nodes: Ints, parts: RowParts) -> Floats:
        """The estimated errors of these subtrees if they held these rows."""
        errors = np.zeros(len(nodes))
        pending = [(np.arange(len(nodes)), make_step) for make_step in self._steps(nodes, parts)]
        while pending:
            owners, make_step = pending.pop()
            step, parts = make_step()
            owners = owners[step.parents]
            settled = np.where(self.source[step.children] == LEAF, step.as_leaves, self.estimate[step.children])
            errors += totals(owners, settled * ~step.further, len(errors))
            if parts.size:
                pending += [(owners[step.further], own) for own in self._steps(step.children[step.further], parts)]
        return errors

    def _steps(self, nodes: Ints, parts: RowParts) -> list[Callable[[], tuple[_Step, RowParts]]]:
        """For each run of these nodes' branches, what makes its step and the parts that go further."""
        parents, branches, runs, _ = descend(self.data, parts, self.tests[self.source[nodes]])
        children = self._children(nodes[parents], branches)
        return [partial(self._step, parents[run], children[run], make_parts) for run, make_parts in runs]

    def _step(self, parents: Ints, children: Ints, make_parts: Callable[[], RowParts]) -> tuple[_Step, RowParts]:
        parts = make_parts()
        counts = weights_apart(self.data, parts)
        further = self.source[children] != LEAF
        if parts.fractions is None:
            # Raising only ever adds rows, so as many rows as before are the same rows.
            further &= self.pruned_for[children] != np.bincount(parts.nodes)
        step = _Step(parents, children, counts.sum(axis=1), estimated_errors(counts, self.confidence), further)
        return step, parts.select(further)

    def _children(self, nodes: Ints, branches: Ints) -> Ints:
        keys = self.source[nodes] * self.stride + branches
        found = self.keys.searchsorted(keys, side="right") - 1
        return np.where(self.keys[found] == keys, found, -1)
