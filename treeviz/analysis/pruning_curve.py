"""Error against tree size, as plain data."""

from typing import NamedTuple

from treeviz.analysis.cross_validation import cross_validate, mean_error
from treeviz.learn.data import Data
from treeviz.learn.held_out import HeldOut, node_errors, node_errors_and_losses
from treeviz.learn.learner import Learner, Report, silent
from treeviz.learn.sizing import FoldSums
from treeviz.model.segments import totals
from treeviz.model.tree import Tree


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
    # What the errors are: an error rate, a mean squared error or, where folds chose the size by it, a Brier score.
    measure: str
    # Of the cross-validation behind the held-out errors; None where they come from the validation table.
    folds: int | None


def pruning_curve(
    learner: Learner, data: Data, folds: int, seed: int, report: Report = silent, marked: Tree | None = None
) -> PruningCurve:
    """Rows count by their weights, class weights included, as they do in pruning.

    `marked` is the tree that the options gave on these rows, if it is at hand. Other folds might choose another.
    """
    path = learner.path(data)
    tree = marked or learner.learn(data)
    everything = HeldOut.of_training(data)
    by_forecasts = learner.training.folds is not None

    def along_path(rows: HeldOut) -> list[float]:
        at_nodes = node_errors_and_losses(path.tree, rows)[1] if by_forecasts else node_errors(path.tree, rows)
        return list((path.over_leaves(at_nodes, path.alphas) / rows.weights.sum()).tolist())

    if learner.validation:
        held_out = along_path(learner.validation_rows(data, path.tree))
        spread: list[float | None] = [None] * len(held_out)
    else:
        errors, losses = learner.along_path(data, path, folds, seed, report)
        compared = losses if by_forecasts else errors
        held_out = compared.means().tolist()
        spread = compared.standard_errors().tolist()
    leaves = path.leaves().tolist()
    impurities = path.over_leaves(path.costs, path.alphas).tolist()
    points = tuple(map(Point, leaves, along_path(everything), held_out, spread, path.alphas.tolist(), impurities))
    chosen = Point(tree.leaf_count(), mean_error(tree, everything), 0.0)
    if learner.validation:
        chosen = chosen._replace(held_out_error=mean_error(tree, learner.validation_rows(data, tree)))
    elif learner.training.pruning in ("cost-complexity", "none"):
        chosen = points[leaves.index(chosen.leaves)]
    else:
        found = cross_validate(learner, data, folds, seed)
        weights = everything.weights
        wrong = totals(found.fold, data.kind.losses(found.actual, found.predicted) * weights, folds)
        own = FoldSums(wrong[:, None], totals(found.fold, weights, folds))
        chosen = chosen._replace(held_out_error=own.means().item(), standard_error=own.standard_errors().item())
    measure = data.kind.forecast_loss_name if by_forecasts else data.kind.loss_name
    return PruningCurve(points[::-1], chosen, measure, None if learner.validation else folds)
