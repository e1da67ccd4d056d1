"""How well predictions match the truth. A figure that is not defined is None, never 0."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.model.tree import Label


class ClassScore(NamedTuple):
    precision: float | None  # None for a class that is never predicted
    recall: float | None  # None for a class that no row has
    f1: float | None
    rows: int


@dataclass(frozen=True, repr=False)
class Scores:
    rows: int
    # Rows that the tree could not route. They count as wrong in classification, and are left out in regression.
    unanswered: int = 0

    classes: tuple[Label, ...] = ()
    # confusion[true][predicted], by position in `classes`.
    confusion: tuple[tuple[int, ...], ...] = ()
    by_class: dict[Label, ClassScore] | None = None
    correct: int | None = None
    # Each `_low` and `_high` is an end of a 95% interval.
    accuracy_low: float | None = None
    accuracy_high: float | None = None
    # The area under the ROC curve; for several classes, the mean of `class_auc`, each one's against the rest.
    auc: float | None = None
    auc_low: float | None = None
    auc_high: float | None = None
    class_auc: dict[Label, float | None] | None = None
    # The mean squared error of the probabilities: from 0 to 1 for two classes, and to 2 for more.
    brier: float | None = None
    brier_low: float | None = None
    brier_high: float | None = None
    # The class that counts as positive, the share of its rows that are given it, and that of the others that are not.
    event: Label | None = None
    sensitivity: float | None = None
    sensitivity_low: float | None = None
    sensitivity_high: float | None = None
    specificity: float | None = None
    specificity_low: float | None = None
    specificity_high: float | None = None

    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None  # None where the true values are all alike

    # Of a survival tree: the rows that had the event, and Harrell's C-index.
    events: float | None = None
    concordance: float | None = None
    # Of a tree of rates: the mean Poisson deviance, and the share of that of one overall rate which the tree removes.
    deviance: float | None = None
    d2: float | None = None

    @property
    def accuracy(self) -> float | None:
        return None if self.correct is None else self.correct / self.rows

    @property
    def headline(self) -> float | None:
        """The one figure that says how good the predictions are, where 1 is perfect."""
        return self._headline[1]

    @property
    def headline_name(self) -> str:
        return self._headline[0]

    @property
    def _headline(self) -> tuple[str, float | None]:
        if self.correct is not None:
            return "accuracy", self.accuracy
        if self.events is not None:
            return "C-index", self.concordance
        return ("R²", self.r2) if self.deviance is None else ("D²", self.d2)

    @property
    def error_rate(self) -> float | None:
        return None if self.correct is None else (self.rows - self.correct) / self.rows

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean recall of the classes that some row has."""
        recalls = [recall for recall in self.recall.values() if recall is not None]
        return sum(recalls) / len(recalls) if recalls else None

    @property
    def precision(self) -> dict[Label, float | None]:
        return {label: score.precision for label, score in (self.by_class or {}).items()}

    @property
    def recall(self) -> dict[Label, float | None]:
        return {label: score.recall for label, score in (self.by_class or {}).items()}

    @property
    def class_specificity(self) -> dict[Label, float | None]:
        """For each class, the share of the other classes' rows that are not taken for it."""
        return {label: _ratio(*self.against_the_rest(at)[1]) for at, label in enumerate(self.classes)}

    def against_the_rest(self, event: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """For the class at this position and then for the others: the rows that are put on their side, and all."""
        assert self.by_class is not None
        positives = self.by_class[self.classes[event]].rows
        found = self.confusion[event][event]
        answered = self.rows - self.unanswered - sum(self.confusion[event])
        mistaken = sum(row[event] for row in self.confusion) - found
        return (found, positives), (answered - mistaken, self.rows - positives)


def class_scores(actual: NDArray[Any], predicted: NDArray[Any], classes: tuple[Label, ...]) -> Scores:
    """From positions in `classes`. A negative prediction is no answer."""
    size = len(classes)
    answered = predicted >= 0
    pairs = actual[answered].astype(np.intp) * size + predicted[answered]
    confusion = np.bincount(pairs, minlength=size * size).reshape(size, size)
    counts = zip(
        confusion.diagonal().tolist(),
        confusion.sum(axis=0).tolist(),
        np.bincount(actual, minlength=size).tolist(),
        strict=True,
    )
    by_class = [
        ClassScore(_ratio(right, said), _ratio(right, true), _ratio(2 * right, said + true), true)
        for right, said, true in counts
    ]
    return Scores(
        rows=len(actual),
        unanswered=int((~answered).sum()),
        classes=classes,
        confusion=tuple(map(tuple, confusion.tolist())),
        by_class=dict(zip(classes, by_class, strict=True)),
        correct=int(confusion.trace()),
    )


def number_scores(actual: NDArray[Any], predicted: NDArray[Any]) -> Scores:
    """A prediction of NaN is no answer."""
    answered = ~np.isnan(predicted)
    if not answered.any():
        return Scores(len(actual), len(actual))
    truth = actual[answered]
    errors = truth - predicted[answered]
    squared = float(np.mean(errors**2))
    return Scores(
        rows=len(actual),
        unanswered=len(actual) - len(truth),
        rmse=sqrt(squared),
        mae=float(np.mean(np.abs(errors))),
        r2=1 - squared / float(truth.var()) if truth.min() < truth.max() else None,
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
