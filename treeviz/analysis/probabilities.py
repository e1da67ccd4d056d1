"""How good a model's probabilities are: ROC curves, the area under them, the Brier score and calibration.

Rows that have the same probabilities and the same class are taken together, so a tree's cost follows its leaves.
"""

from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np

from treeviz.analysis.intervals import Estimate, Z, student, wilson
from treeviz.analysis.predictions import Predictions, RowAnswers
from treeviz.model.segments import Array, Floats, Ints, distinct, totals

# A probability is held for each class and each leaf that is reached. Past this many there are no such scores.
MOST_PROBABILITIES = 1 << 25
# With no more different probabilities than this, each is a point of a calibration curve.
MOST_UNBINNED, BINS = 12, 10


class Probabilities(NamedTuple):
    """Row `i` has the probabilities `table[groups[i]]`, which are NaN if it has no answer."""

    table: Floats
    groups: Ints


def probabilities_of(found: RowAnswers, most: int = MOST_PROBABILITIES) -> Probabilities | None:
    """None for a model that gives none, or a tree that gives more different ones than `most`."""
    if not found.gives_probabilities:
        return None
    if not isinstance(found, Predictions):
        table = found.proba()
        return Probabilities(table, np.arange(len(table)))
    # The rows of a leaf have the same probabilities, and a row that is shared among leaves has its own.
    nodes = len(found.tree.nodes)
    keys = found.stops.astype(np.intp)
    keys[found.shared] = nodes + np.arange(len(found.shared))
    distinct_keys, groups = distinct(keys, nodes + len(found.shared))
    if len(distinct_keys) * len(found.tree.classes) > most:
        return None
    examples = np.empty(len(distinct_keys), np.intp)
    examples[groups] = np.arange(len(groups))
    return Probabilities(found.proba(examples), groups)


class RocCurve(NamedTuple):
    """Point `i` calls a row positive if its probability is at least `thresholds[i]`. The first calls none so."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    thresholds: Floats
    auc: Estimate


class CalibrationCurve(NamedTuple):
    """A point for each group of rows, from the lowest probability up."""

    predicted: tuple[float, ...]  # the mean probability
    observed: tuple[Estimate, ...]  # the rate of the event
    # Whether the groups are bins, and not each one probability.
    is_binned: bool
    brier: Estimate


class Forecasts:
    """The probabilities of some rows, beside their true classes. Rows with no answer or no weight are left out."""

    def __init__(self, probabilities: Probabilities, truth: Array, weights: Floats | None = None) -> None:
        table, groups = probabilities
        is_silent = np.asarray(np.isnan(table).any(axis=1))
        counts = ~is_silent.take(groups)
        self.unanswered = len(truth) - int(np.count_nonzero(counts))
        if weights is not None:
            counts &= weights > 0
            # Their squares must neither overflow nor vanish.
            weights = weights[counts] / (weights.max() or 1.0)
        # The table may have classes that the model lacks.
        self.classes = max(table.shape[1], int(truth.max()) + 1)
        self._table = np.where(is_silent[:, None], 0.0, table) if is_silent.any() else table
        # A cell is the rows of one group that have one class.
        cells, place = distinct(groups[counts] * self.classes + truth[counts], len(table) * self.classes)
        self._groups, self._truth = np.divmod(cells, self.classes)
        self._rows = totals(place, None, len(cells))
        self._weights = self._rows if weights is None else totals(place, weights, len(cells))
        self._squares = self._rows if weights is None else totals(place, weights**2, len(cells))
        self.rows = len(place)
        self.class_rows: list[int] = totals(self._truth, self._rows, self.classes).astype(int).tolist()

    def can_rank(self, event: int) -> bool:
        """Whether there are rows with this class, and rows without it."""
        return event < self.classes and 0 < self.class_rows[event] < self.rows

    def roc(self, event: int) -> RocCurve:
        """Of one class against the rest, which must both have rows."""
        levels, _, positive, negative = self._ranked(event)
        rates = [np.append(0, side[::-1].cumsum()) for side in (negative, positive)]
        false, true = (own / own[-1] for own in rates)
        return RocCurve(false, true, np.append(np.inf, levels[::-1]), self.auc(event))

    def auc(self, event: int) -> Estimate:
        """With the interval of DeLong, DeLong and Clarke-Pearson (1988)."""
        area, influence = self._placements(event)
        return self._area_estimate(area, influence, (self._truth == event).astype(np.intp))

    @cached_property
    def _all_areas(self) -> tuple[list[float | None], Floats]:
        areas: list[float | None] = [None] * self.classes
        influence = np.zeros(len(self._rows))
        for event in filter(self.can_rank, range(self.classes)):
            areas[event], own = self._placements(event)
            influence += own
        return areas, influence / self.classes

    def class_aucs(self) -> list[float | None]:
        """Each class's area against the rest."""
        return self._all_areas[0]

    def macro_auc(self) -> Estimate | None:
        """The mean of `class_aucs`, if every class has one. Its interval is DeLong's, from the mean placements."""
        if not all(map(self.can_rank, range(self.classes))):
            return None
        if self.classes == 2:
            return self.auc(1)
        areas, influence = self._all_areas
        return self._area_estimate(float(np.mean(np.array(areas))), influence, self._truth)

    def brier(self, event: int | None = None) -> Estimate:
        """The mean squared error of the event's probability, with Student's interval.

        With no event and over two classes, each row's errors are summed over the classes, and so reach 2.
        """
        event = 1 if event is None and self.classes == 2 else event
        if event is None:
            squares = np.einsum("ij,ij->i", self._table, self._table).take(self._groups)
            losses = squares - 2 * self._probability(self._truth) + 1
        else:
            losses = (self._probability(event) - (self._truth == event)) ** 2
        whole = self._weights.sum()
        mean = max(0.0, float(losses @ self._weights / whole))
        error = self._standard_error((losses - mean) / whole, np.zeros_like(self._truth))
        if not error:
            return Estimate(self.rows, mean)
        half = student(self.rows - 1) * error
        return Estimate(self.rows, mean, max(0.0, mean - half), min(mean + half, 2.0 if event is None else 1.0))

    def calibration(self, event: int, bins: int | None = None) -> CalibrationCurve:
        """Bins lie between quantiles of the rows' probabilities, so that they hold about equally many rows."""
        said = self._probability(event)
        levels, places = np.unique(said, return_inverse=True)
        is_binned = bins is not None or len(levels) > MOST_UNBINNED
        if is_binned:
            shares = np.linspace(0, 1, (bins or BINS) + 1)[1:-1]
            edges = np.percentile(said.repeat(self._rows.astype(np.intp)), 100 * shares)
            levels, places = np.unique(edges.searchsorted(said), return_inverse=True)
        events = self._weights * (self._truth == event)
        sums = (self._weights * said, self._weights, events, self._rows)
        expected, weights, observed, rows = (totals(places, own, len(levels)) for own in sums)
        rates = map(wilson, observed.tolist(), weights.tolist(), rows.astype(int).tolist())
        if self._weights is not self._rows:
            rates = map(_without_events, rates)
        return CalibrationCurve(tuple((expected / weights).tolist()), tuple(rates), is_binned, self.brier(event))

    def _probability(self, classes: int | Ints) -> Floats:
        """Each cell's probability of one class, or of a class of its own."""
        known = self._table.shape[1]
        return np.where(np.less(classes, known), self._table[self._groups, np.minimum(classes, known - 1)], 0.0)

    def _ranked(self, event: int) -> tuple[Floats, Ints, Floats, Floats]:
        """The rising probabilities of the event, each cell's place among them, and their weight with it and without."""
        levels, ranks = np.unique(self._probability(event), return_inverse=True)
        sides = totals(2 * ranks + (self._truth == event), self._weights, 2 * len(levels))
        return levels, ranks, sides[1::2], sides[::2]

    def _placements(self, event: int) -> tuple[float, Floats]:
        """The area under the curve, and how far a unit of weight in each cell moves it."""
        _, ranks, positive, negative = self._ranked(event)
        # Mann and Whitney's share of the pairs that are in order, where a tie is half a pair.
        beaten = (negative.cumsum() - negative / 2) / negative.sum()
        beating = 1 - (positive.cumsum() - positive / 2) / positive.sum()
        area = float(positive @ beaten / positive.sum())
        if_positive = (beaten - area) / positive.sum()
        if_negative = (beating - area) / negative.sum()
        return min(area, 1.0), np.where(self._truth == event, if_positive[ranks], if_negative[ranks])

    def _area_estimate(self, area: float, influence: Floats, strata: Ints) -> Estimate:
        error = self._standard_error(influence, strata)
        if not error:
            return Estimate(self.rows, area)
        return Estimate(self.rows, area, max(0.0, area - Z * error), min(area + Z * error, 1.0))

    def _standard_error(self, influence: Floats, strata: Ints) -> float | None:
        """Of a figure that each row moves by its weight times its cell's influence.

        None if a stratum has one row, or if no row moves the figure: an interval of no width would claim certainty.
        """
        rows = np.bincount(strata, self._rows)
        if rows.min() < 2:
            return None
        centres = np.bincount(strata, influence * self._weights) / np.bincount(strata, self._weights)
        squares = np.bincount(strata, (influence - centres[strata]) ** 2 * self._squares)
        error = sqrt(squares @ (rows / (rows - 1)))
        return error if error > 1e-12 else None


def _without_events(rate: Estimate) -> Estimate:
    return rate._replace(events=None)
