"""Kass's merging of a column's categories, for many columns and nodes at once."""

from typing import NamedTuple

import numpy as np

from treeviz.learn.responses import Response
from treeviz.model.segments import Bools, Floats, Ints

PAIR_CELLS = 1 << 18
# P-values that agree to this many decimals of their logarithms tie, and the earlier pair is merged.
DECIMALS = 10


class Step(NamedTuple):
    """Parallel arrays: in this table, these two groups became one. Each is known by its first category."""

    tables: Ints
    first: Ints
    second: Ints
    # Whether they differ, and were merged only because one has too few cases.
    is_forced: Bools


class Merging:
    """Merges the groups of each of `tables`, whose categories come first and whose empty places last.

    In a table that is `in_order`, only neighbours merge, and the category at `floating` with any; -1 stands for none.
    """

    def __init__(self, response: Response, tables: Floats, in_order: Bools, floating: Ints) -> None:
        self.response, self.in_order, self.floating = response, in_order, floating
        self.tables = tables.copy()
        self.standing = response.cases(tables) > 0
        count, size = self.standing.shape
        # For each category, the first of its group.
        self.groups = np.tile(np.arange(size), (count, 1))
        self.steps: list[Step] = []
        # The logarithm of each pair's p-value; minus infinity for two that cannot be merged.
        self.likeness = np.full((count, size, size), -np.inf)
        first, second = np.triu_indices(size, 1)
        may_meet = ~in_order[:, None] | (second == first + 1) | (second == floating[:, None])
        has_several = self.standing.sum(axis=1, keepdims=True) > 2
        table, pair = (may_meet & self.standing[:, second] & has_several).nonzero()
        self._compare(table, first[pair], second[pair])
        # The greatest of each group's, which spares each step a search of all pairs.
        self.closest = self.likeness.max(axis=2)

    def run(self, log_level: float, least: Floats) -> None:
        """Merge until two groups are left, or until all differ and each has its table's `least` cases."""
        pending = (self.standing.sum(axis=1) > 2).nonzero()[0]
        while len(pending):
            first = self.closest[pending].argmax(axis=1)
            second = self.likeness[pending, first].argmax(axis=1)
            differ = self.likeness[pending, first, second] <= log_level
            cases = np.where(self.standing[pending], self.response.cases(self.tables[pending]), np.inf)
            smallest = cases.argmin(axis=1)
            nearest = self.likeness[pending, smallest].argmax(axis=1)
            first = np.where(differ, np.minimum(smallest, nearest), first)
            second = np.where(differ, np.maximum(smallest, nearest), second)
            goes_on = ~differ | (cases.min(axis=1) < least[pending])
            step = Step(pending[goes_on], first[goes_on], second[goes_on], differ[goes_on])
            pending = self._merge(step)

    def _merge(self, step: Step) -> Ints:
        """Take the step, and return the tables that still have more than two groups."""
        self.steps.append(step)
        tables, first, second, _ = step
        self.tables[tables, first] += self.tables[tables, second]
        self.tables[tables, second] = 0
        self.standing[tables, second] = False
        groups = self.groups[tables]
        self.groups[tables] = np.where(groups == second[:, None], first[:, None], groups)
        lost = np.maximum(self.likeness[tables, first], self.likeness[tables, second])
        self.likeness[tables, second] = self.likeness[tables, :, second] = self.closest[tables, second] = -np.inf
        several = self.standing[tables].sum(axis=1) > 2
        tables, first, lost = tables[several], first[several], lost[several]
        self._compare_with_others(tables, first)
        closest = self.closest[tables]
        self.closest[tables] = np.maximum(closest, self.likeness[tables, first])
        is_stale = self.standing[tables] & (lost >= closest)
        is_stale[np.arange(len(tables)), first] = True
        table, group = is_stale.nonzero()
        self.closest[tables[table], group] = self.likeness[tables[table], group].max(axis=1)
        return np.asarray(tables)

    def _compare_with_others(self, tables: Ints, first: Ints) -> None:
        standing = self.standing[tables]
        places = standing.cumsum(axis=1)
        distances = np.abs(places - places[np.arange(len(tables)), first, None])
        floats = np.arange(standing.shape[1]) == self.floating[tables, None]
        may_meet = ~self.in_order[tables, None] | (distances == 1) | floats
        table, other = (may_meet & standing & (distances > 0)).nonzero()
        self._compare(tables[table], first[table], other)

    def _compare(self, tables: Ints, first: Ints, second: Ints) -> None:
        step = max(1, PAIR_CELLS // self.response.width)
        for start in range(0, len(tables), step):
            own, one, other = (values[start : start + step] for values in (tables, first, second))
            pairs = self.tables[own[:, None], np.stack([one, other], axis=1)]
            log_p = self.response.difference(pairs).log_p.round(DECIMALS)
            self.likeness[own, one, other] = self.likeness[own, other, one] = log_p
