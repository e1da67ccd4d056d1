"""CHAID: Kass (1980), with the F test for a numeric target."""

from collections.abc import Iterator
from functools import cache
from math import comb, factorial, log
from typing import NamedTuple

import numpy as np

from treeviz.learn.data import Data
from treeviz.learn.merging import Merging
from treeviz.learn.responses import Response
from treeviz.learn.significance import Division, Findings, Significance, tiles
from treeviz.model.segments import Array, Floats, Ints, totals
from treeviz.model.stats import EPSILON
from treeviz.model.training import Training

BINS = 10
PAIRS_AT_ONCE = 1 << 23


class Merged(NamedTuple):
    """Parallel arrays: the categories of this column at this node, and what merging made of them."""

    columns: Ints
    nodes: Ints
    cells: Ints  # a row each: the bins or codes that the node has, in order, and then others
    counts: Ints  # how many it has
    tables: Floats  # before any merge
    merging: Merging


class CHAID(Significance):
    def __init__(self, data: Data, training: Training) -> None:
        super().__init__(data, training)
        # Each row's cell in each column: its bin or its category. A column's last cell is that of missing values.
        self.cells = np.empty(data.codes.shape, dtype=np.int16)
        self.last_codes = []
        for column, codes in enumerate(data.codes):
            lasts = self._last_codes(column)
            self.cells[column] = np.arange(len(lasts)).repeat(np.diff(lasts, prepend=-1)).take(codes)
            self.last_codes.append(lasts)
        self.sizes = np.array([len(lasts) - 1 for lasts in self.last_codes], dtype=np.intp)

    def examine(self, response: Response) -> Findings:
        merges = list(self.merges(response))
        # For each column and node, which of the merges has it, and where.
        places = np.zeros((len(self.sizes), len(response.runs), 2), dtype=np.intp)

        def division(column: int, node: int) -> Division:
            which, at = places[column, node]
            return self._division(merges[which], at)

        findings = Findings.blank(len(self.sizes), len(response.runs), division)
        least = self._least(response)
        for which, (columns, nodes, _, counts, _, merging) in enumerate(merges):
            places[columns, nodes, 0] = which
            places[columns, nodes, 1] = np.arange(len(columns))
            test = response.difference(merging.tables)
            for whole, part in zip(findings.test, test, strict=True):
                whole[columns, nodes] = part
            is_small = merging.standing & (response.cases(merging.tables) < least[nodes, None])
            findings.tested[columns, nodes] = ~is_small.any(axis=1)
            figures = (counts, merging.standing.sum(axis=1), merging.in_order, merging.floating >= 0)
            multipliers = [log(groupings(*own)) for own in zip(*(own.tolist() for own in figures), strict=True)]
            findings.log_adjusted[columns, nodes] = np.minimum(test.log_p + multipliers, 0)
        return findings

    def merges(self, response: Response) -> Iterator[Merged]:
        """Those of every column at every node where it has two categories or more."""
        least = self._least(response)
        for tile, groups in tiles(np.arange(len(self.sizes)), self.sizes, response):
            tables = response.tables(np.array([self.cells[column].take(response.rows) for column in tile]), groups)
            present = response.cases(tables) > 0
            for within, nodes in _of_like_size(present.sum(axis=-1)):
                columns, own = tile[within], present[within, nodes]
                counts = own.sum(axis=1)
                cells = (~own).argsort(axis=1, kind="stable")[:, : counts.max()]
                packed = tables[within[:, None], nodes[:, None], cells]
                has_missing = present[within, nodes, self.sizes[columns]]
                merging = Merging(response, packed, self.data.numeric[columns], np.where(has_missing, counts - 1, -1))
                merging.run(self.log_level, least[nodes])
                yield Merged(columns, nodes, cells, counts, packed, merging)

    def _least(self, response: Response) -> Floats:
        return self.least_branch(response.runs.sum(response.weights)) - EPSILON

    def _division(self, merged: Merged, at: int) -> Division:
        column, count, merging = merged.columns[at], merged.counts[at], merged.merging
        codes = self.last_codes[column][merged.cells[at, :count]]
        branches = (merging.standing[at].cumsum() - 1)[merging.groups[at, :count]]
        # Where no row lacks the value, a later one that does goes with the most cases.
        missing = merging.response.cases(merging.tables[at, merging.standing[at]]).argmax()
        if merging.floating[at] >= 0:
            codes, branches, missing = codes[:-1], branches[:-1], branches[-1]
        if not self.data.numeric[column]:
            return Division(codes, branches, int(missing))
        ends = np.append(branches[1:] != branches[:-1], True)
        high = codes[ends][0] + 1 if branches[-1] else self.data.sizes[column]
        return Division(codes[ends], branches[ends], int(missing), int(high))

    def _last_codes(self, column: int) -> Ints:
        """The last code of each cell. A number is in the tenth of all the cases in which the middle of its own lies."""
        data, size = self.data, int(self.data.sizes[column])
        if not data.numeric[column] or data.ordered[column] or size <= BINS:
            return np.arange(size + 1)
        weights = None if data.weights is None else data.weights[data.rows]
        cases = totals(data.codes[column].take(data.rows), weights, size + 1)[:size]
        # A branch that is grown again may have no value at all.
        known = cases.sum() or 1
        bins = np.minimum(np.floor((cases.cumsum() - cases / 2) * BINS / known), BINS - 1)
        return np.append(np.diff(bins).nonzero()[0], [size - 1, size])


@cache
def groupings(categories: int, groups: int, in_order: bool, has_missing: bool) -> int:
    """In how many ways so many categories, missing included, can be merged into so many groups: Kass's multiplier."""
    if not in_order:
        signed = ((-1) ** at * comb(groups, at) * (groups - at) ** categories for at in range(groups))
        return int(sum(signed)) // factorial(groups)
    if has_missing:
        return comb(categories - 2, groups - 2) + groups * comb(categories - 2, groups - 1)
    return comb(categories - 1, groups - 1)


def _of_like_size(counts: Array) -> Iterator[tuple[Ints, Ints]]:
    """The rows and columns of the counts above 1, a few of like size at a time, so that their pairs fit in memory."""
    rows, columns = (counts > 1).nonzero()
    counts = counts[rows, columns]
    scales = np.floor(np.log2(np.maximum(counts, 15)))
    for scale in np.unique(scales):
        alike = (scales == scale).nonzero()[0]
        step = max(1, PAIRS_AT_ONCE // int(counts[alike].max()) ** 2)
        for start in range(0, len(alike), step):
            yield rows[alike[start : start + step]], columns[alike[start : start + step]]
