"""ID3, C4.5 and CART as rules for the one growth loop: when to stop, which tests are allowed, and which one wins."""

from typing import Literal, NamedTuple

import numpy as np

from treeviz.learn.batch import BestTests
from treeviz.learn.data import Data
from treeviz.learn.parts import Tally
from treeviz.learn.sweeps import Sweep
from treeviz.model.segments import Array, Bools, Floats, Ints, Segments, row_leaders
from treeviz.model.stats import EPSILON
from treeviz.model.training import Training, preferred_first
from treeviz.outcomes.impurity import TIE, node_impurity
from treeviz.outcomes.target import Target

Stop = Literal["empty", "pure", "small", "depth", "no-test", "no-gain", "min-gain", "not-significant"]

# C4.5's constants.
GAP = 1e-5
SIDE_SHARE, SIDE_CAP = 0.1, 25.0
MANY_VALUED = 0.3
AVERAGE_SLACK = 1e-3


class Verdict(NamedTuple):
    """How the columns' tests compare. Matrices have a row for each column and a column for each node."""

    valid: Bools
    merit: Floats  # what is compared; minus infinity for a test that cannot win
    deduction: Floats | None = None
    average: Floats | None = None  # for each node; NaN where no test counts towards it


class Rules:
    """What the algorithms have in common."""

    shares_missing = True  # a missing value is shared among the branches, rather than given to one
    is_binary = False  # every split has two branches
    counts_cuts = False  # the choice depends on how many cuts were admissible
    tolerance = TIE

    def __init__(self, data: Data, training: Training) -> None:
        self.data, self.training = data, training
        # What a leaf must hold. ID3 and C4.5 count rows by their weights; CART counts the rows themselves.
        self.min_weight = (training.min_share or 0.0) * data.total
        self.min_rows = 1.0
        if self.shares_missing:
            self.min_weight = max(self.min_weight, training.min_leaf or 0.0)
        else:
            self.min_rows = max(self.min_rows, training.min_leaf or 0.0)
        self.many_valued = np.zeros(len(data.features), dtype=bool)
        names = [column.name for column in data.features]
        self.tie_order = np.array(preferred_first(names, training.prefer), dtype=np.intp)
        # The column that the root must test.
        self.forced = names.index(training.root_split) if training.root_split in names else None

    def stops(self, tally: Tally, depth: int) -> dict[Stop, Bools]:
        """The nodes that are leaves whatever the columns offer, by reason."""
        limit = self.training.max_depth
        deep = np.full(len(tally.weight), limit is not None and depth >= limit)
        return {"pure": self._pure(tally), "small": self._small(tally), "depth": deep}

    def least_side(self, known: Floats) -> Floats:
        """The weight that each side of a cut needs, at nodes that know this much weight."""
        return np.full_like(known, self.min_weight)

    def bar_cuts(self, sweep: Sweep, columns: Ints, codes: Array, left: Floats, barred: Bools) -> None:
        """Add to `barred` the cuts that the algorithm does not allow. The arguments are those of `Cuts`."""
        if self.min_weight:
            runs, weight = sweep.runs, sweep.batch.weight
            known = left[..., runs.lasts]
            least = (self.least_side(known * weight) - EPSILON) / weight
            barred |= (left <= runs.spread(least)) | (left >= runs.spread(known - least))

    def admits_branches(self, weights: Floats, runs: Segments) -> Bools:
        """Whether each run of branches, with these known weights, makes an admissible test."""
        filled = weights > 0
        return np.asarray((runs.sum(filled) > 1) & (runs.sum(filled & (weights <= self.min_weight - EPSILON)) == 0))

    def judge(self, scores: BestTests, weight: Floats) -> Verdict:
        valid = scores.ways > 0
        merit = scores.gain
        if self.training.criterion == "gain-ratio":
            merit = np.divide(merit, scores.split_info, out=np.zeros_like(merit), where=scores.split_info > TIE)
        return Verdict(valid, np.where(valid, merit, -np.inf))

    def winners(self, verdict: Verdict) -> tuple[Ints, Bools]:
        """Each node's best column, the preferred or else the leftmost on a tie, and whether it can be used."""
        best = self.tie_order[row_leaders(verdict.merit[self.tie_order].T, self.tolerance)]
        return best, verdict.merit[best, np.arange(len(best))] > -np.inf

    def gains_enough(self, gain: Floats) -> Bools:
        return gain >= (self.training.min_gain or 0.0) * (1 - TIE)

    def worth(self, tests: Array, weight: Floats) -> Floats:
        """What a limit on leaves keeps the greatest of: here, the impurity that each split removes."""
        return self.data.kind.worth(tests["gain"], weight)

    def cut_codes(self, columns: Ints, low: Ints, high: Ints) -> Ints:
        """The last code that takes the first branch of each cut."""
        return low

    def _pure(self, tally: Tally) -> Bools:
        return np.asarray(tally.weight - tally.table.max(axis=1) < EPSILON * np.minimum(tally.weight, 1))

    def _small(self, tally: Tally) -> Bools:
        return tally.weight < 2 * self.min_weight - EPSILON


class ID3(Rules):
    def _small(self, tally: Tally) -> Bools:
        # Slivers of shared rows could be split almost without end.
        return super()._small(tally) | (tally.samples < 1 + EPSILON)


class C45(Rules):
    """As Weka's J48, except that the tolerances on a column's values shrink with values below 1."""

    counts_cuts = True
    tolerance = EPSILON

    def __init__(self, data: Data, training: Training) -> None:
        super().__init__(data, training)
        self.many_valued = ~data.numeric & (data.sizes >= MANY_VALUED * data.total - EPSILON)
        self.averaged = ~self.many_valued | self.many_valued.all()
        # Only a column with two values too close to part needs its gaps looked at.
        crowded = _too_close(data.values[:-1], data.values[1:]) & (data.values[:-1] < np.inf)
        self.crowded = np.zeros(len(data.features), dtype=bool)
        self.crowded[data.offsets.searchsorted(crowded.nonzero()[0], side="right") - 1] = True

    def least_side(self, known: Floats) -> Floats:
        side = SIDE_SHARE * known / len(self.data.kind.classes)
        return np.where(side < self.min_weight + EPSILON, self.min_weight, np.minimum(side, SIDE_CAP))

    def bar_cuts(self, sweep: Sweep, columns: Ints, codes: Array, left: Floats, barred: Bools) -> None:
        super().bar_cuts(sweep, columns, codes, left, barred)
        if self.crowded[columns].any():
            values = self.data.values.take(codes + self.data.offsets[columns, None]).ravel()
            barred.ravel()[:-1] |= _too_close(values[:-1], values[1:])

    def admits_branches(self, weights: Floats, runs: Segments) -> Bools:
        return np.asarray(runs.sum((weights > 0) & (weights > self.min_weight - EPSILON)) > 1)

    def judge(self, scores: BestTests, weight: Floats) -> Verdict:
        deduction = np.log2(np.maximum(scores.ways, 1)) / weight
        gain = scores.gain - deduction
        valid = (scores.ways > 0) & ((gain >= EPSILON) | ~self.data.numeric[:, None])
        counted = valid & self.averaged[:, None]
        with np.errstate(invalid="ignore"):
            average = (gain * counted).sum(axis=0) / counted.sum(axis=0)
        ratio = np.divide(gain, scores.split_info, out=np.zeros_like(gain), where=scores.split_info * weight >= EPSILON)
        contends = valid & self.eligible(gain, average) & (ratio > EPSILON)
        merit = ratio if self.training.criterion == "gain-ratio" else gain
        return Verdict(valid, np.where(contends, merit, -np.inf), deduction, average)

    @staticmethod
    def eligible(gain: Floats, average: Floats) -> Bools:
        return gain >= average - AVERAGE_SLACK

    def cut_codes(self, columns: Ints, low: Ints, high: Ints) -> Ints:
        """The code of the largest value in the whole table that is not above the midpoint."""
        values, offsets = self.data.values, self.data.offsets[columns]
        low, high = low + offsets, high + offsets
        middle = values[low] / 2 + values[high] / 2
        slack = EPSILON * np.minimum(1, np.abs(middle))
        while (high - low > 1).any():
            probe = (low + high) // 2
            within = (values[probe] <= middle) | (values[probe] - middle < slack)
            low = np.where(within, probe, low)
            high = np.where(within, high, probe)
        return np.asarray(low - offsets)


class CART(Rules):
    shares_missing = False
    is_binary = True

    def bar_cuts(self, sweep: Sweep, columns: Ints, codes: Array, left: Floats, barred: Bools) -> None:
        super().bar_cuts(sweep, columns, codes, left, barred)
        if self.min_rows > 1:
            barred |= np.minimum(sweep.before, sweep.runs.spread(sweep.runs.sizes) - sweep.before) < self.min_rows

    def _pure(self, tally: Tally) -> Bools:
        return self.data.kind.is_pure(tally.table)

    def _small(self, tally: Tally) -> Bools:
        return super()._small(tally) | (tally.samples < 2 * self.min_rows)


def impurities(kind: Target, table: Floats, training: Training) -> Floats:
    """The impurity of each node of a table. A learner that goes by p-values has none, so it is the target's usual."""
    return node_impurity(table, kind.plainest[1] if training.criterion == "p-value" else training.criterion)


def _too_close(low: Floats, high: Floats) -> Bools:
    # Written as J48 writes it: `high - low > GAP` rounds otherwise, and gives other trees.
    return low + GAP * np.minimum(1, np.maximum(-low, high)) >= high
