"""What ctree and CHAID share: each column is tested at each node, and growth stops where none is significant."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from treeviz.errors import TableError
from treeviz.learn.batch import Sides
from treeviz.learn.data import Data
from treeviz.learn.parts import RowParts, Tally, blank_tests
from treeviz.learn.responses import Classes, Response, Scores, Test, quotient
from treeviz.learn.rules import Rules
from treeviz.model.segments import Array, Bools, Floats, Ints
from treeviz.model.stats import EPSILON
from treeviz.model.training import Training
from treeviz.options.spelling import option

# partykit's minsplit and minprob. A node of fewer cases is not split, unless leaves may be very small.
SMALLEST_SPLIT, LEAVES_TO_SPLIT = 20.0, 3
BRANCH_SHARE = 0.01
# The work of grouping a column's categories grows with the cube of their number.
MOST_CATEGORIES = 1000
# The figures that are held at one time, for a batch of nodes and a tile of columns.
TILE_CELLS = 1 << 20
# Logarithms of p-values that differ by less than this share are the same, apart from rounding.
SAME = 1e-10


class Division(NamedTuple):
    """How a column parts a node's rows."""

    # Rising codes and the branch of each. In a column that is cut in order, a code stands for all down to the last.
    codes: Ints
    branches: Ints
    missing: int  # the branch of a missing value
    # In a column that is cut in order: the code that comes after the first branch's last.
    high: int = 0

    @property
    def size(self) -> int:
        """The number of branches."""
        return max(int(self.branches.max()), self.missing) + 1


class Findings(NamedTuple):
    """Each column's test at each node, as matrices with a row for each column."""

    tested: Bools  # False where the column offers no test, and the rest means nothing
    test: Test
    log_adjusted: Floats
    # For a column and a node. None if no division leaves enough cases in each branch.
    division: Callable[[int, int], Division | None]

    @classmethod
    def blank(cls, columns: int, nodes: int, division: Callable[[int, int], Division | None]) -> "Findings":
        *test, log_adjusted = np.zeros((5, columns, nodes))
        return cls(np.zeros((columns, nodes), dtype=bool), Test(*test), log_adjusted, division)


class Significance(Rules, ABC):
    shares_missing = False
    # How many of the most significant columns are asked for a division.
    tries = 1

    def __init__(self, data: Data, training: Training) -> None:
        self.class_factors = data.class_factors
        # That of the weights in the growth loop's tallies.
        self.tally_scale = data.scale
        super().__init__(data := as_cases(data), training)
        for at in (~(data.numeric & ~data.ordered) & (data.sizes > MOST_CATEGORIES)).nonzero()[0]:
            name = data.features[at].name
            raise TableError(
                f"{name!r} has {data.sizes[at]:,} categories, and a test of significance takes {MOST_CATEGORIES:,} "
                f"at most; leave it out with {option('ignore', name)}, or use {option('algorithm', 'cart')}"
            )
        assert training.significance is not None
        self.log_level = log(training.significance)
        self.min_weight = max(self.min_weight, training.min_leaf or 0.0)
        self.smallest_split = smallest_split(self.min_weight)
        self.scores = None
        if (scores := self._scores(data.y[data.rows])) is not None:
            self.scores = np.zeros(len(data.y))
            self.scores[data.rows] = scores

    @abstractmethod
    def examine(self, response: Response) -> Findings: ...

    def response(self, parts: RowParts) -> Response:
        return Classes(self.data, parts) if self.scores is None else Scores(self.data, parts, self.scores)

    def least_branch(self, weight: Floats) -> Floats:
        """The cases that each branch needs, at nodes of this many."""
        return np.maximum(self.min_weight, np.ceil(weight * BRANCH_SHARE))

    def worth(self, tests: Array, weight: Floats) -> Floats:
        return np.asarray(-tests["log_p"])

    def merit(self, findings: Findings) -> Floats:
        """What columns are ranked by, the greatest first."""
        return -findings.log_adjusted

    def ranking(self, merit: Floats, tested: Bools) -> list[int]:
        """The tested columns of one node, from the best down."""
        order = self.tie_order[tested[self.tie_order]]
        places = (-merit[order]).argsort()
        falling = merit[order[places]]
        ranks = (np.diff(falling, prepend=falling[:1]) < -SAME * np.abs(falling)).cumsum()
        return list(order[places[np.lexsort((places, ranks))]].tolist())

    def choice(self, findings: Findings, merit: Floats, node: int, forced: int | None) -> tuple[int, Division] | None:
        """The column that splits a node, and how. `merit` is that of the findings."""
        tested = findings.tested[:, node]
        if forced is None:
            tested = tested & (findings.log_adjusted[:, node] <= self.log_level)
        else:
            tested = tested & (np.arange(len(tested)) == forced)
        if not tested.any():
            return None
        for column in self.ranking(merit[:, node], tested)[: self.tries]:
            if division := findings.division(column, node):
                return column, division
        return None

    def best_tests(self, parts: RowParts, forced: int | None) -> tuple[Array, list[Sides]]:
        """Each node's test, and the branches of those that need a list. `parts` has each node's rows together."""
        tests = blank_tests(parts.size)
        sides = []
        for first, batch in self.batches(parts):
            findings = self.examine(self.response(batch))
            merit = self.merit(findings)
            for node in range(batch.size):
                if chosen := self.choice(findings, merit, node, forced):
                    column, division = chosen
                    test = tests[first + node]
                    test["log_p"] = findings.log_adjusted[column, node]
                    test["statistic"] = findings.test.statistic[column, node]
                    sides += self._record(test, first + node, column, division)
        return tests, sides

    def batches(self, parts: RowParts) -> Iterator[tuple[int, RowParts]]:
        """Runs of nodes whose tables fit in memory, each with its first node."""
        data = self.data
        cells = int(data.sizes[~data.numeric | data.ordered].max(initial=16)) * max(len(data.kind.classes), 3)
        firsts = [*range(0, parts.size, max(1, TILE_CELLS // cells)), parts.size]
        for first, end in pairwise(firsts):
            rows, nodes, fractions, _ = parts.take(np.arange(*parts.nodes.searchsorted([first, end])))
            yield first, RowParts(rows, nodes - first, fractions, end - first)

    def _record(self, test: np.void, node: int, column: int, division: Division) -> list[Sides]:
        codes, branches, missing, high = division
        test["column"], test["branches"], test["missing"] = column, division.size, missing
        if self.data.numeric[column] and division.size == 2:
            test["cut"] = test["low"] = codes[0]
            test["high"] = high
            return []
        codes = np.append(codes, self.data.sizes[column])
        return [Sides(np.full(len(codes), column), np.full(len(codes), node), codes, np.append(branches, missing))]

    def _scores(self, y: Array) -> Floats | None:
        return self.data.kind.test_scores(y)

    def _pure(self, tally: Tally) -> Bools:
        return self.data.kind.is_pure(tally.table)

    def _small(self, tally: Tally) -> Bools:
        cases = tally.weight
        if self.class_factors is not None:
            cases = quotient(tally.table, self.class_factors).sum(axis=1) * self.data.scale / self.tally_scale
        return cases < self.smallest_split - EPSILON


def as_cases(data: Data) -> Data:
    """The rows without their class weights, which would count a few rows of a rare class as much evidence."""
    if data.class_factors is None or data.weights is None:
        return data
    weights = quotient(data.weights / data.scale, data.class_factors[data.y])
    if np.allclose(weights[data.rows], 1, rtol=SAME, atol=0):
        return replace(data, weights=None, scale=1.0, class_factors=None)
    scale = max(1.0, 1 / float(weights[data.rows].mean()))
    return replace(data, weights=weights * scale, scale=scale, class_factors=None)


def smallest_split(least_leaf: float) -> float:
    """The cases that a node needs to be tested at all."""
    return max(2 * least_leaf, min(SMALLEST_SPLIT, LEAVES_TO_SPLIT * least_leaf))


def tiles(columns: Ints, sizes: Ints, response: Response) -> Iterator[tuple[Ints, int]]:
    """These columns of so many codes, a few of like size at a time, with the groups that their tables need."""
    scales = np.floor(np.log2(np.maximum(sizes[columns], 15)))
    for scale in np.unique(scales):
        alike = columns[scales == scale]
        groups = int(sizes[alike].max()) + 1
        step = max(1, TILE_CELLS // max(len(response.rows), len(response.runs) * groups * response.width))
        for start in range(0, len(alike), step):
            yield alike[start : start + step], groups
