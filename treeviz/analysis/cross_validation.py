"""How well a way of learning does on rows that it has not seen."""

from dataclasses import dataclass
from math import sqrt
from statistics import stdev

import numpy as np

from treeviz.analysis.predictions import predict, predict_proba
from treeviz.analysis.scores import Scores, class_scores, number_scores
from treeviz.learn.assembly import majority
from treeviz.learn.data import Data
from treeviz.learn.held_out import HeldOut, deal_folds, losses
from treeviz.learn.learner import Learner, Report, silent
from treeviz.learn.segments import Array, Floats, Ints
from treeviz.model.tree import Label, Tree


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Each row was predicted once, by a tree learned from the other folds."""

    classes: tuple[Label, ...]  # empty for regression
    seed: int
    # One for each row that has a target and a weight: its fold, and positions in `classes` or numbers.
    fold: Ints
    actual: Array
    predicted: Array
    weights: Floats  # as given; class weights shape the trees, but do not count here
    leaves: tuple[int, ...]  # of each fold's tree

    @property
    def folds(self) -> int:
        return len(self.leaves)

    @property
    def error(self) -> float:
        """The error rate, or the mean squared error, of all the rows together."""
        return float(np.average(self._losses, weights=self.weights))

    @property
    def errors(self) -> list[float]:
        """`error` within each fold."""
        return (np.bincount(self.fold, self._losses * self.weights) / np.bincount(self.fold, self.weights)).tolist()  # type: ignore[no-any-return]

    @property
    def accuracy(self) -> float | None:
        return 1 - self.error if self.classes else None

    @property
    def rmse(self) -> float | None:
        return None if self.classes else sqrt(self.error)

    @property
    def scores(self) -> list[float]:
        """Each fold's accuracy, or its RMSE."""
        return [1 - error if self.classes else sqrt(error) for error in self.errors]

    @property
    def pooled(self) -> Scores:
        """The confusion matrix and the other scores of all the predictions together, with every row counted once."""
        if self.classes:
            return class_scores(self.actual, self.predicted, self.classes)
        return number_scores(self.actual, self.predicted)

    @property
    def _losses(self) -> Floats:
        return losses(self.actual, self.predicted, bool(self.classes))

    def __repr__(self) -> str:
        if self.classes:
            score = f"accuracy {1 - self.error:.3f}, standard deviation {stdev(self.scores):.3f}"
        else:
            score = f"RMSE {self.rmse:.5g}, standard deviation {stdev(self.scores):.3g}"
        return f"{self.folds}-fold cross-validation: {score} among folds; {np.mean(self.leaves):.1f} leaves on average"


def cross_validate(learner: Learner, data: Data, folds: int, seed: int, report: Report = silent) -> CrossValidation:
    """Pruning, the choice of alpha included, is done afresh within each fold."""
    dealt = deal_folds(learner.examples, data.rows, folds, seed)
    predicted, leaves = np.zeros(len(data.y), dtype=np.intp if data.classes else np.float64), []
    for fold in range(folds):
        own = learner.prepare((dealt >= 0) & (dealt != fold))
        tree = learner.learn(own, lambda done, fold=fold: report((fold + done) / folds))  # type: ignore[misc]
        predicted[dealt == fold] = predictions(tree, HeldOut.of(data, dealt == fold))
        leaves.append(tree.leaf_count())
    given, rows = learner.examples.weights, data.rows
    weights = np.ones(len(rows)) if given is None else given[rows]
    actual = data.y[rows].astype(predicted.dtype)
    return CrossValidation(data.classes, seed, dealt[rows], actual, predicted[rows], weights, tuple(leaves))


def predictions(tree: Tree, rows: HeldOut) -> Array:
    """Positions in the tree's classes, or numbers."""
    if tree.classes:
        return majority(predict_proba(tree, rows.columns, len(rows.y)))
    return predict(tree, rows.columns, len(rows.y))
