"""What an ensemble says of each row, and how much each feature matters to it, as its own library has them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from treeviz.analysis.importances import importances
from treeviz.analysis.predictions import (
    NO_ANSWER,
    Predictions,
    RowAnswers,
    RowClasses,
    has_probabilities,
    tree_predictions,
)
from treeviz.errors import ModelError
from treeviz.learn.workers import Workers
from treeviz.model.columns import Columns, packed_for, rejected_rows
from treeviz.model.ensemble import Ensemble
from treeviz.model.origin import Link
from treeviz.model.segments import Floats, Ints
from treeviz.model.tree import Node, Tree
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of

# Each thread takes a block of rows through every tree in order, so sums do not depend on the number of threads.
BLOCK_ROWS = 1 << 16
# A median needs every tree's answer for a block at once.
MEDIAN_CELLS = 1 << 22


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


LINKS: dict[Link, Callable[[Floats], Floats]] = {
    "identity": lambda scores: scores,
    "logistic": lambda scores: np.exp(-np.logaddexp(0, -scores)),
    "softmax": _softmax,
    "exp": np.exp,
    "square": lambda scores: scores * np.abs(scores),
    "softplus": lambda scores: np.logaddexp(0, scores),
}


class EnsemblePredictions(RowAnswers):
    """Rows sent down every tree once."""

    def __init__(self, ensemble: Ensemble, columns: Columns, rows: int) -> None:
        self.ensemble = ensemble
        self.tree = ensemble.stand_in
        self._columns = packed_for(ensemble.trees, columns)
        self._how = ensemble.combination
        if self._how.obstacle:
            raise ModelError(
                f"treeviz cannot reproduce this model's predictions, because of {self._how.obstacle}; "
                f"{option('tree', 0)} gives the answers of one tree alone"
            )
        self._weights = np.array([term.weight for term in self._how.terms])
        most = max(1, MEDIAN_CELLS // len(ensemble.trees)) if self._how.rule == "median" else BLOCK_ROWS
        count = max(1, -(-rows // most))
        blocks = [range(rows * index // count, rows * (index + 1) // count) for index in range(count)]
        with Workers() as workers:
            # Before the link, with a column for each score or class. NaN where the model has no answer.
            self.scores: Floats = np.concatenate(workers.map(self._combined, blocks, rows * len(ensemble.trees)))

    def _combined(self, block: range) -> Floats:
        columns = {name: values[block.start : block.stop] for name, values in self._columns.items()}
        answers = (tree_predictions(tree, columns, len(block)) for tree in self.ensemble.trees)
        if self._how.rule == "median":
            scores = _weighted_median(np.array([own.row_answers() for own in answers]), self._weights)[:, None]
        else:
            scores = self._scores(answers, len(block))
        # An invalid value rejects its row, even for the members that do not test it.
        if (rejected := rejected_rows(self.ensemble.features, columns)) is not None:
            scores[rejected] = np.nan
        return scores

    def _scores(self, answers: Iterable[Predictions], rows: int) -> Floats:
        """The members' numbers, added up or averaged."""
        how = self._how
        sums = np.zeros((len(how.base) or 1, rows))
        silent = np.zeros(rows)
        for own, term in zip(answers, how.terms, strict=True):
            values = self._heard(own, own.row_answers(), term.weight, silent)
            sums[term.score] += values if term.weight == 1 else values * term.weight
        if how.silent_member == "skip":
            answering = self._answering_weight(silent)
            sums = sums / answering if how.rule == "mean" else np.where(np.isnan(answering), np.nan, sums)
        elif how.rule == "mean":
            sums /= np.bincount([term.score for term in how.terms], self._weights)[:, None]
        scores = np.asarray(sums.T + (how.base or 0.0))
        return scores if how.rank is None else np.sort(scores)[:, [how.rank]]

    def _heard(self, member: Predictions, answers: Floats, weight: float, silent: Floats) -> Floats:
        """A member's answers. If the model skips those that it lacks, they become 0 and add its weight to `silent`."""
        if self._how.silent_member != "skip" or not len(answers):
            return answers
        lacking = np.isnan(answers)
        silent += _silence(member, weight, lacking.reshape(len(silent), -1).any(axis=1))
        return np.where(lacking, 0.0, answers)

    def _answering_weight(self, silent: Floats) -> Floats:
        """For each row, the weight of the members that answered. NaN where too much of it is silent."""
        # Added up in the same order as `silent`, so that the two are equal where no member answers.
        whole = self._weights.cumsum()[-1]
        most = 0.0 if self._how.silent_member == "abstain" else self._how.most_silent
        return np.where((silent / whole > most) | (silent >= whole), np.nan, whole - silent)

    def _linked(self, rows: Ints | slice = slice(None)) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return LINKS[self._how.link](self.scores[rows] * self._how.scale)


class EnsembleOfNumbers(EnsemblePredictions):
    def row_answers(self) -> Floats:
        values = self._linked()[:, 0]
        return self._how.inverse(values) if self._how.inverse and len(values) else values


class BoosterOfClasses(RowClasses, EnsemblePredictions):
    """Its members give scores, and the class with the highest sum wins."""

    @property
    def gives_probabilities(self) -> bool:
        return self._how.link in ("logistic", "softmax")

    @property
    def _one_score_for_two(self) -> bool:
        return self.scores.shape[1] == 1 and len(self.ensemble.classes) == 2

    def row_answers(self) -> Ints:
        best = self.scores[:, 0] > self._how.cut if self._one_score_for_two else self.scores.argmax(axis=1)
        return np.where(np.isnan(self.scores).any(axis=1), NO_ANSWER, best).astype(np.intp)

    def proba(self, rows: Ints | slice = slice(None)) -> Floats:
        if not self.gives_probabilities:
            raise ModelError("this model predicts classes, not probabilities; use predict")
        linked = self._linked(rows)
        return np.hstack([1 - linked, linked]) if self._one_score_for_two else linked


class ForestOfClasses(BoosterOfClasses):
    """Its members give classes, and a class's score is its share of their votes or probabilities."""

    @property
    def gives_probabilities(self) -> bool:
        return self._how.rule == "vote" or has_probabilities(self.ensemble.trees[0])

    def _scores(self, answers: Iterable[Predictions], rows: int) -> Floats:
        how = self._how
        total = np.zeros((rows, len(self.ensemble.classes)))
        silent = np.zeros(rows)
        for own, weight in zip(answers, self._weights, strict=True):
            if how.rule == "vote":
                positions = own.row_answers()
                answered = positions != NO_ANSWER
                total[np.arange(rows), positions] += weight * answered
                silent += _silence(own, weight, ~answered)
            else:
                total += self._heard(own, own.proba(), weight, silent) * weight
        shares: Floats = total / self._answering_weight(silent)[:, None]
        if how.silent_member == "vote":
            shares[silent > total.max(axis=1)] = np.nan
        return shares


# By the task of the whole model, and the field of a member's node that holds its answer.
ENSEMBLES: dict[tuple[str, str], Callable[[Ensemble, Columns, int], EnsemblePredictions]] = {
    ("regression", "value"): EnsembleOfNumbers,
    ("survival", "value"): EnsembleOfNumbers,
    ("classification", "value"): BoosterOfClasses,
    ("classification", "label"): ForestOfClasses,
}


def ensemble_predictions(ensemble: Ensemble, columns: Columns, rows: int) -> EnsemblePredictions:
    return ENSEMBLES[ensemble.task, outcome_of(ensemble.trees[0]).answer_field](ensemble, columns, rows)


def _silence(member: Predictions, weight: float, lacking: Any) -> Floats:
    """The weight that a member withholds from each row. It is infinite if its source may have had an answer."""
    is_partial = member.tree.origin and member.tree.origin.partial
    return np.where(lacking, np.inf if is_partial else weight, 0.0)


def _weighted_median(answers: Floats, weights: Floats) -> Floats:
    """For each column, the least answer that has half of the weight at or below it."""
    order = answers.argsort(axis=0)
    below = weights[order].cumsum(axis=0)
    each = np.arange(answers.shape[1])
    median = answers[order[(below >= below[-1] / 2).argmax(axis=0), each], each]
    return np.where(np.isnan(answers).any(axis=0), np.nan, median)


def ensemble_importances(ensemble: Ensemble) -> dict[str, float]:
    """Each feature's share of `combination.importance`, in column order. All are 0 where no tree has a split."""
    kind = ensemble.combination.importance
    sums = dict.fromkeys((feature.name for feature in ensemble.features), 0.0)
    splits: Counter[str] = Counter()
    for tree, term in zip(ensemble.trees, ensemble.combination.terms, strict=True):
        if kind == "shares":
            for name, share in importances(tree).items():
                sums[name] += share * term.weight
            continue
        for name, amount in _amounts(tree, kind):
            sums[name] += amount
            splits[name] += 1
    if kind.startswith("mean_"):
        sums = {name: amount / (splits[name] or 1) for name, amount in sums.items()}
    total = sum(sums.values()) or 1.0
    return {name: amount / total for name, amount in sums.items()}


def _amounts(tree: Tree, kind: str) -> Iterator[tuple[str, float]]:
    for node in tree.nodes:
        if not node.split:
            continue
        if kind == "splits":
            amount: float | None = 1.0
        elif kind == "value_change":
            amount = _value_change(tree, node)
        else:
            amount = node.hessian if kind.endswith("_cover") else node.loss_gain
        if amount is None:
            raise ModelError("this model was saved without the statistics that its importances are worked out from")
        yield node.split.feature, amount / (tree.nodes[0].total or 1.0) if kind == "gain_per_row" else amount


def _value_change(tree: Tree, node: Node) -> float | None:
    """In a symmetric tree, the weighted squared spread of each two leaves that this split alone sets apart."""
    first, second = node.children
    left, right = tree.nodes[first].split, tree.nodes[second].split
    if (left and left.feature) != (right and right.feature):
        raise ModelError("CatBoost's importances are worked out only for symmetric trees, its default")
    change = 0.0
    for one, other in zip(tree.nodes[first:second], tree.nodes[second : 2 * second - first], strict=True):
        if one.value is not None and other.value is not None:
            if one.total is None or other.total is None:
                return None
            if one.total and other.total:
                change += (one.value - other.value) ** 2 * one.total * other.total / (one.total + other.total)
    return change
