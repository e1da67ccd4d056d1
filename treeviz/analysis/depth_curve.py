"""Error against the depth at which a tree is cut off, as plain data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.cross_validation import cross_validate, mean_error
from treeviz.analysis.predictions import tree_predictions
from treeviz.learn.cutting import cut
from treeviz.learn.data import Data
from treeviz.learn.held_out import HeldOut, deal_folds, node_errors
from treeviz.learn.learner import Learner, Report
from treeviz.learn.sizing import FoldSums
from treeviz.model.segments import Floats, totals
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of

# Trees are grown to this depth, or to that of the user's tree if it is deeper.
DEEPEST = 20

# Gives some rows as a tree needs them.
RowsFor = Callable[[Tree], HeldOut]


class DepthPoint(NamedTuple):
    depth: int
    training_error: float
    held_out_error: float
    standard_error: float | None  # of the held-out error, among folds
    leaves: int


class DepthCurve(NamedTuple):
    # The unpruned tree, cut off at each depth from 0 on.
    points: tuple[DepthPoint, ...]
    # The tree that the options give, with its pruning and its limits.
    chosen: DepthPoint
    measure: str
    # Of the cross-validation behind the held-out errors; None where they come from a table.
    folds: int | None


def cut_curve(whole: Tree, chosen: Tree, training: RowsFor, held_out: RowsFor) -> DepthCurve:
    """The errors of `whole` at each depth, and those of `chosen`, on two sets of rows."""
    leaves = _leaves_by_depth(whole)
    errors = [_mean_errors(whole, rows(whole), len(leaves)) for rows in (training, held_out)]
    points = tuple(map(DepthPoint, range(len(leaves)), *errors, [None] * len(leaves), leaves))
    trained, held = (mean_error(chosen, own) for own in (training(chosen), held_out(chosen)))
    own = DepthPoint(max(chosen.depths()), trained, held, None, chosen.leaf_count())
    return DepthCurve(points, own, outcome_of(whole).target.loss_name, None)


def tested_curve(learner: Learner, data: Data, chosen: Tree, held_out: RowsFor) -> DepthCurve:
    """`chosen` is what the learner gives on `data`."""
    everything = HeldOut.of_training(data)
    return cut_curve(_unpruned(learner, chosen).learn(data), chosen, lambda _: everything, held_out)


def cross_validated_curve(
    learner: Learner, data: Data, chosen: Tree, folds: int, seed: int, report: Report
) -> DepthCurve:
    """Each fold's tree is grown once, since a tree with a limit on its depth is the top of one without."""
    grower = _unpruned(learner, chosen)
    everything = HeldOut.of_training(data)
    whole = grower.learn(data)
    leaves = _leaves_by_depth(whole)
    dealt = deal_folds(learner.examples, data.rows, folds, seed)
    sums = np.empty((folds, len(leaves)))
    for fold in range(folds):
        tree = grower.learn(grower.prepare((dealt >= 0) & (dealt != fold)))
        sums[fold] = _errors_by_depth(tree, HeldOut.of(data, dealt == fold), len(leaves))
        report((fold + 1) / folds / 2)
    found = cross_validate(learner, data, folds, seed, lambda done: report((1 + done) / 2))
    own = totals(found.fold, data.kind.losses(found.actual, found.predicted) * everything.weights, folds)
    pooled = FoldSums(np.column_stack([sums, own]), totals(found.fold, everything.weights, folds))
    trained = _mean_errors(whole, everything, len(leaves))
    trained.append(mean_error(chosen, everything))
    depths = [*range(len(leaves)), max(chosen.depths())]
    held_out = pooled.means().tolist(), pooled.standard_errors().tolist()
    *points, last = map(DepthPoint, depths, trained, *held_out, [*leaves, chosen.leaf_count()])
    return DepthCurve(tuple(points), last, data.kind.loss_name, folds)


def _unpruned(learner: Learner, chosen: Tree) -> Learner:
    deepest = max(DEEPEST, *chosen.depths())
    free = replace(learner.training, pruning="none", alpha=None, confidence=None, folds=None)
    return Learner(learner.examples, replace(free, max_depth=deepest, max_leaves=None), learner.workers)


def _leaves_by_depth(tree: Tree) -> list[int]:
    return list(_over_leaves(tree, np.ones(len(tree.nodes)), max(tree.depths()) + 1).astype(int).tolist())


def _over_leaves(tree: Tree, values: Floats, count: int) -> Floats:
    """For each of the first `count` depths, the sum of the nodes' values over the leaves of the tree cut off there."""
    depths = np.array(tree.depths())
    is_leaf = np.array([not node.children for node in tree.nodes])
    at_splits, at_leaves = (totals(depths, values * own, count)[:count] for own in (~is_leaf, is_leaf))
    return np.asarray(at_splits + at_leaves.cumsum())


def _mean_errors(tree: Tree, rows: HeldOut, count: int) -> list[float]:
    return list((_errors_by_depth(tree, rows, count) / rows.weights.sum()).tolist())


def _errors_by_depth(tree: Tree, rows: HeldOut, count: int) -> Floats:
    if not len(tree_predictions(tree, rows.columns, len(rows.y)).shared):
        return _over_leaves(tree, node_errors(tree, rows), count)
    # A shared row's answer is a blend of its leaves', so its error is no sum over them.
    errors = np.empty(count)
    for depth in reversed(range(count)):
        tree = cut(tree, [own >= depth for own in tree.depths()])
        errors[depth] = mean_error(tree, rows) * rows.weights.sum()
    return errors
