"""The figures of each column's best test, at any number of nodes at once, from the code that grows trees."""

import numpy as np

from treeviz.learn.assembly import thresholds
from treeviz.learn.parts import RowParts, tally
from treeviz.learn.rules import C45, Rules
from treeviz.learn.scoring import score
from treeviz.model.segments import Floats
from treeviz.outcomes.impurity import TIE


class SplitScores:
    """Matrices with a row for each column and a column for each node. `Candidate` says what each figure means."""

    def __init__(self, rules: Rules, parts: RowParts) -> None:
        data = rules.data
        held = tally(rules.data, parts)
        self.tests, self.sides = tests, _ = score(rules, parts, held)
        self.verdict = verdict = rules.judge(tests, held.weight)
        self.unit = data.kind.gain_unit(held.table)
        self.gain = without_noise(tests.gain) * self.unit
        self.merit = np.where(verdict.merit > -np.inf, without_noise(verdict.merit) * self.unit, np.nan)
        self.deduction = np.zeros_like(self.gain) if verdict.deduction is None else verdict.deduction
        self.net_gain = self.gain - self.deduction
        self.split_info = without_noise(tests.split_info)
        self.eligible = verdict.valid
        if verdict.average is not None:
            self.eligible = verdict.valid & C45.eligible(tests.gain - self.deduction, verdict.average)

        # NaN for a test of categories, or of whether a value is present. Ordered categories are cut by position.
        self.threshold = np.full(self.gain.shape, np.nan)
        cut = data.numeric[:, None] & (tests.ways > 0) & (tests.low >= 0) & (tests.high < data.sizes[:, None])
        columns = cut.nonzero()[0]
        low = tests.low[cut]
        high = tests.high[cut]
        snapped = rules.cut_codes(columns, low, high) if isinstance(rules, C45) else None
        self.threshold[cut] = thresholds(data, columns, low, high, snapped)

    def ratio(self, gain: Floats) -> Floats:
        """A gain over the split information; 0 where there is none."""
        return np.divide(gain, self.split_info, out=np.zeros_like(gain), where=self.split_info > 0)


def without_noise(figures: Floats) -> Floats:
    return np.where(figures > TIE, figures, 0.0)


def best_first(figure: float) -> float:
    """A key to sort by. Rounding keeps a tie in column order."""
    return -float(f"{figure:.9g}")
