"""Error against tree size, as plain data."""

from typing import Literal, NamedTuple

import numpy as np

from treeviz.analysis.cross_validation import cross_validate, predictions
from treeviz.learn.data import Data
from treeviz.learn.held_out import HeldOut, node_errors
from treeviz.learn.learner import Learner, Report, silent
from treeviz.model.segments import Floats, totals
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of


class Point(NamedTuple):
    leaves: int
    training_error: float
    held_out_error: float
    standard_error: float | None = None  # of the held-out error, among folds
    alpha: float | None = None  # the least that prunes to this subtree
    impurity: float | None = None  # of the leaves, each by its share of the weight


class PruningCurve(NamedTuple):
    # The cost-complexity subtrees of the unpruned tree, from one leaf to all.
    points: tuple[Point, ...]
    # The tree that the options give. C4.5's pruning and reduced-error pruning need not land on one of `points`.
    chosen: Point
    measure: Literal["error rate", "mean squared error"]
    # Of the cross-validation behind the held-out errors; None where they come from the validation table.
    folds: int | None


def pruning_curve(learner: Learner, data: Data, folds: int, seed: int, report: Report = silent) -> PruningCurve:
    """Rows count by their weights, class weights included, as they do in pruning."""
    path = learner.path(data)
    tree = learner.learn(data)
    everything = HeldOut.of(data, np.isin(np.arange(len(data.y)), data.rows))

    def along_path(rows: HeldOut) -> Floats:
        return np.asarray(path.over_leaves(node_errors(path.tree, rows), path.alphas) / rows.weights.sum())

    if learner.validation:
        held_out = along_path(learner.validation_rows(data, path.tree)).tolist()
        spread: list[float | None] = [None] * len(held_out)
    else:
        held_out, spread = _pooled(*learner.fold_errors(data, path, folds, seed, report))
    leaves = path.over_leaves(np.ones(len(path.costs)), path.alphas).astype(int).tolist()
    impurities = path.over_leaves(path.costs, path.alphas).tolist()
    points = tuple(
        map(Point, leaves, along_path(everything).tolist(), held_out, spread, path.alphas.tolist(), impurities)
    )
    chosen = Point(tree.leaf_count(), _error(tree, everything), 0.0)
    if learner.validation:
        chosen = chosen._replace(held_out_error=_error(tree, learner.validation_rows(data, tree)))
    elif learner.training.algorithm == "cart" or learner.training.pruning == "none":
        chosen = points[leaves.index(chosen.leaves)]
    else:
        found = cross_validate(learner, data, folds, seed)
        weights = everything.weights
        errors = totals(found.fold, data.kind.losses(found.actual, found.predicted) * weights, folds)
        (error,), (deviation,) = _pooled(errors[:, None], totals(found.fold, weights, folds))
        chosen = chosen._replace(held_out_error=error, standard_error=deviation)
    return PruningCurve(points[::-1], chosen, data.kind.loss_name, None if learner.validation else folds)


def _pooled(errors: Floats, weights: Floats) -> tuple[list[float], list[float | None]]:
    """For each column of the folds' errors, the error of all the folds together and its standard error."""
    spread = (errors / weights[:, None]).std(axis=0, ddof=1) / len(weights) ** 0.5
    return (errors.sum(axis=0) / weights.sum()).tolist(), spread.tolist()


def _error(tree: Tree, rows: HeldOut) -> float:
    losses = outcome_of(tree).target.losses(rows.y, predictions(tree, rows))
    return float(np.average(losses, weights=rows.weights))
