"""How well a way of learning does on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import stdev

import numpy as np

from treeviz.analysis.predictions import tree_predictions
from treeviz.analysis.probabilities import MOST_PROBABILITIES, Forecasts, Probabilities, probabilities_of
from treeviz.analysis.scoring import completed
from treeviz.learn.data import Data
from treeviz.learn.held_out import HeldOut, deal_folds
from treeviz.learn.learner import Learner, Report, silent
from treeviz.model.segments import Array, Bools, Floats, Ints
from treeviz.model.tree import Label, Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.scores import Scores
from treeviz.outcomes.target import Target


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Each row was predicted once, by a tree learned from the other folds."""

    kind: Target
    seed: int
    # One for each row that has a target and a weight: its fold, and positions in `classes` or numbers.
    fold: Ints
    actual: Array
    predicted: Array
    weights: Floats  # as given; class weights shape the trees, but do not count here
    leaves: tuple[int, ...]  # of each fold's tree
    # None unless the trees predict classes.
    probabilities: Probabilities | None = None

    @property
    def classes(self) -> tuple[Label, ...]:
        """Empty for regression."""
        return self.kind.classes

    @property
    def folds(self) -> int:
        return len(self.leaves)

    @property
    def error(self) -> float:
        """The error rate, or the mean of the loss that the tree was learned by, of all the rows together."""
        return float(np.average(self._losses, weights=self.weights))

    @property
    def errors(self) -> list[float]:
        """`error` within each fold."""
        return (np.bincount(self.fold, self._losses * self.weights) / np.bincount(self.fold, self.weights)).tolist()  # type: ignore[no-any-return]

    @property
    def accuracy(self) -> float | None:
        return self._score_called("accuracy")

    @property
    def rmse(self) -> float | None:
        return self._score_called("RMSE")

    @property
    def mae(self) -> float | None:
        """Of a tree of medians."""
        return self._score_called("MAE")

    @property
    def deviance(self) -> float | None:
        """The mean deviance of a tree of rates or of survival."""
        return self._score_called("mean deviance")

    @property
    def concordance(self) -> float | None:
        """The C-index of a survival tree, on all the rows together, with each counted once."""
        return self.pooled.concordance

    @property
    def proba(self) -> Floats | None:
        """Each row's probability of each of `classes`."""
        return self.probabilities and self.probabilities.table[self.probabilities.groups]

    @cached_property
    def auc(self) -> float | None:
        """Of all the rows' probabilities together; for over two classes, the mean of each one's against the rest."""
        return self._auc_of(slice(None))

    @property
    def aucs(self) -> list[float | None]:
        """`auc` within each fold; None for one that lacks a class."""
        return [self._auc_of(self.fold == fold) for fold in range(self.folds)]

    @property
    def brier(self) -> float | None:
        """The Brier score of all the rows' probabilities together."""
        return self.probabilities and Forecasts(self.probabilities, self.actual, self.weights).brier().value

    @property
    def scores(self) -> list[float]:
        """Each fold's accuracy, or else its RMSE, MAE or mean deviance."""
        return list(map(self.kind.score, self.errors))

    @cached_property
    def pooled(self) -> Scores:
        """The confusion matrix and the other scores of all the predictions together, with every row counted once."""
        return completed(self.kind.scores(self.actual, self.predicted), self.actual, self.probabilities)

    def _auc_of(self, rows: Bools | slice) -> float | None:
        if self.probabilities is None:
            return None
        own = self.probabilities._replace(groups=self.probabilities.groups[rows])
        found = Forecasts(own, self.actual[rows], self.weights[rows]).macro_auc()
        return found and found.value

    @property
    def _losses(self) -> Floats:
        return self.kind.losses(self.actual, self.predicted)

    def _score_called(self, name: str) -> float | None:
        return self.kind.score(self.error) if self.kind.score_name == name else None

    def __repr__(self) -> str:
        form, spread_form = self.kind.score_formats
        score = f"{self.kind.score_name} {self.kind.score(self.error):{form}}"
        spread = f"standard deviation {stdev(self.scores):{spread_form}} among folds"
        parts = [f"{score}, {spread}", f"{np.mean(self.leaves):.1f} leaves on average"]
        if self.auc is not None:
            parts.insert(1, f"AUC {self.auc:.3f}")
        elif not self.classes and self.concordance is not None:
            parts.insert(0, f"C-index {self.concordance:.3f}")
        return f"{self.folds}-fold cross-validation: {'; '.join(parts)}"


def cross_validate(learner: Learner, data: Data, folds: int, seed: int, report: Report = silent) -> CrossValidation:
    """Pruning, the choice of alpha included, is done afresh within each fold."""
    dealt = deal_folds(learner.examples, data.rows, folds, seed)
    predicted: Array = np.zeros(len(data.y), dtype=data.kind.dtype)
    leaves = []
    probabilities = []
    for fold in range(folds):
        own = learner.prepare((dealt >= 0) & (dealt != fold))
        tree = learner.learn(own, lambda done, fold=fold: report((fold + done) / folds))  # type: ignore[misc]
        held = HeldOut.of(data, dealt == fold)
        found = tree_predictions(tree, held.columns, len(held.y))
        predicted[dealt == fold] = found.row_answers()
        probabilities.append(probabilities_of(found, MOST_PROBABILITIES // folds))
        leaves.append(tree.leaf_count())
    given, rows = learner.examples.weights, data.rows
    weights = np.ones(len(rows)) if given is None else given[rows]
    actual = data.y[rows].astype(np.intp) if data.kind.classes else data.y[rows]
    joined = _joined(probabilities, dealt[rows])
    return CrossValidation(data.kind, seed, dealt[rows], actual, predicted[rows], weights, tuple(leaves), joined)


def _joined(by_fold: Sequence[Probabilities | None], fold: Ints) -> Probabilities | None:
    """The folds' probabilities, with the rows in the table's order."""
    groups = np.empty(len(fold), dtype=np.intp)
    tables = []
    first = 0
    for number, own in enumerate(by_fold):
        if own is None:
            return None
        groups[fold == number] = first + own.groups
        tables.append(own.table)
        first += len(own.table)
    return Probabilities(np.concatenate(tables), groups)


def predictions(tree: Tree, rows: HeldOut) -> Array:
    """Positions in the tree's classes, or numbers."""
    return tree_predictions(tree, rows.columns, len(rows.y)).row_answers()


def mean_error(tree: Tree, rows: HeldOut) -> float:
    """Of the tree's answers. That of a shared row is a blend of its leaves'."""
    losses = outcome_of(tree).target.losses(rows.y, predictions(tree, rows))
    return float(np.average(losses, weights=rows.weights))
