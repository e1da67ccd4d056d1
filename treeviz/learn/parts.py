"""Training rows at nodes, and passing them down one depth.

Unlike prediction, this works out the share of a missing value that each branch takes from the rows at hand.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treeviz.errors import TableError
from treeviz.learn.data import Data
from treeviz.model.segments import Array, Bools, Floats, Ints, distinct, ranges, totals
from treeviz.model.stats import EPSILON
from treeviz.options.spelling import option

# Sharing missing values copies rows. Past this many copies at one depth, time runs out.
MAX_COPIES = 20_000_000
# The copies are made for a few branches at a time, about this many in all, so that memory does not grow with them.
COPIES_AT_ONCE = 1 << 17

LEAF = SHARED = -1
MARKS = (None, "collapsed", "cut", "raised")
COLLAPSED, CUT, RAISED = 1, 2, 3

TEST = np.dtype(
    [
        ("column", np.intp),  # or LEAF
        ("cut", np.int32),  # the last code of a numeric column that takes the first branch
        ("low", np.int32),  # the codes on either side of the cut among the node's own rows
        ("high", np.int32),
        ("branches", np.int32),  # how many, empty ones included
        ("missing", np.int16),  # the branch of a missing value, or SHARED
        ("mark", np.int8),  # a position in MARKS
        ("gain", np.float64),
        ("statistic", np.float64),  # of a test of significance, with the logarithm of its adjusted p-value
        ("log_p", np.float64),
    ],
    align=True,
)


class Subsets(NamedTuple):
    """The branch of each category, missing included, at nodes that put their categories into groups.

    A node that cuts a column into more than two branches lists the last code of each.
    """

    keys: Ints  # sorted: node * Data.stride + code
    branches: Array


class RowParts(NamedTuple):
    """Parallel arrays: this fraction of this row is at this one of `size` nodes."""

    rows: Ints
    nodes: Ints
    fractions: Floats | None  # None while every row is whole
    size: int

    @classmethod
    def at_one_node(cls, rows: Ints, fractions: Floats | None = None) -> "RowParts":
        return cls(rows, np.zeros(len(rows), dtype=np.intp), fractions, 1)

    def weights(self, data: Data) -> Floats | None:
        if data.weights is None:
            return self.fractions
        weights = data.weights.take(self.rows)
        return weights if self.fractions is None else weights * self.fractions

    def take(self, positions: Ints) -> "RowParts":
        fractions = None if self.fractions is None else self.fractions.take(positions)
        return RowParts(self.rows.take(positions), self.nodes.take(positions), fractions, self.size)

    def select(self, wanted: Bools) -> "RowParts":
        """The parts at the wanted nodes, which are numbered afresh."""
        if wanted.all():
            return self
        rows, nodes, fractions, _ = self.take(wanted.take(self.nodes).nonzero()[0])
        return RowParts(rows, (wanted.cumsum() - 1).take(nodes), fractions, int(np.count_nonzero(wanted)))

    def by_node(self) -> "RowParts":
        """The same parts with each node's together."""
        return self.take(self.nodes.astype(np.min_scalar_type(self.size)).argsort(kind="stable"))


class Tally(NamedTuple):
    """What each of some nodes holds."""

    samples: Floats
    weight: Floats
    # A row for each node, as `Target.tally` makes it.
    table: Floats

    def select(self, wanted: Array | slice) -> "Tally":
        return Tally(self.samples[wanted], self.weight[wanted], self.table[wanted])


class Descent(NamedTuple):
    """The branches that rows reached, in order, and the rows in them. Other branches are empty."""

    parents: Ints
    branches: Ints
    # Runs of those branches, each with what makes its parts. There is one run unless rows are copied many times.
    runs: list[tuple[slice, Callable[[], RowParts]]]
    unknown: RowParts | None  # the parts, as they were at the parents, whose tested value is missing


def blank_tests(count: int) -> Array:
    tests = np.zeros(count, dtype=TEST)
    tests["column"] = LEAF
    tests["branches"] = 2
    return tests


def weights_apart(data: Data, parts: RowParts) -> Floats:
    """A row for each node, with the weight of each class if there are classes."""
    return data.kind.weights_apart(parts.nodes, data.y.take(parts.rows), parts.weights(data), parts.size)


def row_counts(data: Data, parts: RowParts) -> Floats | None:
    """What a weighted tree keeps of its unweighted rows."""
    if data.weights is None:
        return None
    return data.kind.row_counts(parts.nodes, data.y.take(parts.rows), parts.fractions, parts.size)


def tally(data: Data, parts: RowParts) -> Tally:
    weight, table = data.kind.tally(parts.nodes, data.y.take(parts.rows), parts.weights(data), parts.size)
    samples = weight if data.weights is None else totals(parts.nodes, parts.fractions, parts.size)
    return Tally(samples, weight, table)


def tested_codes(data: Data, parts: RowParts, tests: Array) -> Array:
    """Each part's code in the column that its node tests."""
    cells: Ints = (tests["column"] * len(data.y)).take(parts.nodes) + parts.rows
    return data.codes.ravel().take(cells, mode="wrap")


def descend(data: Data, parts: RowParts, tests: Array, subsets: Subsets | None = None) -> Descent:
    """Pass the parts through their nodes' tests. Without `subsets`, each category has a branch of its own."""
    columns, nodes = tests["column"], parts.nodes
    codes = tested_codes(data, parts, tests)
    branch: Array = codes > tests["cut"].take(nodes)
    fanout = tests["branches"].astype(np.intp)
    is_listed = ~data.numeric[columns] | (fanout > 2)
    if is_listed.any():
        if subsets is None:
            branch = np.where(is_listed.take(nodes), codes, branch)
        else:
            at = is_listed.take(nodes).nonzero()[0]
            branch = branch.astype(subsets.branches.dtype, copy=False)
            branch[at] = subsets.branches[subsets.keys.searchsorted(nodes[at] * data.stride + codes[at])]
    unknown = shared = None
    if data.gappy[columns].any():
        absent = codes == data.sizes[columns].take(nodes)
        if absent.any():
            unknown = parts.take(absent.nonzero()[0])
            if tests["missing"][0] == SHARED:
                present = (~absent).nonzero()[0]
                parts = parts.take(present)
                branch = branch.take(present)
                shared = unknown
            else:
                branch[absent] = tests["missing"].take(unknown.nodes)
    first = fanout.cumsum() - fanout
    slots, children = distinct(first.take(parts.nodes) + branch, int(first[-1] + fanout[-1]))
    below = RowParts(parts.rows, children, parts.fractions, len(slots))
    runs: list[tuple[slice, Callable[[], RowParts]]] = [(slice(0, len(slots)), lambda: below)]
    if shared is not None:
        slots, runs = _share(data, shared, below, slots, first, fanout)
    parents = first.searchsorted(slots, side="right") - 1
    return Descent(parents, slots - first[parents], runs, unknown)


def _share(
    data: Data, unknown: RowParts, known: RowParts, slots: Ints, first: Ints, fanout: Ints
) -> tuple[Ints, list[tuple[slice, Callable[[], RowParts]]]]:
    """Add to each branch its share of the unknown parts. Node `n`'s branch `b` is slot `first[n] + b`."""
    weight = totals(known.nodes, known.weights(data), known.size)
    parents = first.searchsorted(slots, side="right") - 1
    # After a subtree is raised, a node may know no value at all. Its branches then share alike.
    blind = totals(parents, weight, unknown.size) < (EPSILON if data.weights is None else np.finfo(float).tiny)
    if blind.any():
        more = np.union1d(slots, ranges(first[blind], fanout[blind]))
        known = RowParts(known.rows, more.searchsorted(slots).take(known.nodes), known.fractions, len(more))
        slots = more
        parents = first.searchsorted(more, side="right") - 1
        weight = np.where(blind[parents], 1.0, totals(known.nodes, known.weights(data), known.size))
    shares = weight / totals(parents, weight, unknown.size)[parents]
    lacking = np.bincount(unknown.nodes, minlength=unknown.size)
    copies = np.where(shares > EPSILON, lacking[parents], 0)
    check_copies(data, int(copies.sum()) + len(known.rows))
    starts = (lacking.cumsum() - lacking)[parents]
    unknown = unknown.by_node()
    known = known.by_node()

    def parts_of(run: slice) -> RowParts:
        own = slice(*known.nodes.searchsorted([run.start, run.stop]))
        taken = ranges(starts[run], copies[run])
        size = run.stop - run.start
        fractions = shares[run].repeat(copies[run])
        if unknown.fractions is not None:
            fractions *= unknown.fractions.take(taken)
        whole = np.ones(own.stop - own.start) if known.fractions is None else known.fractions[own]
        return RowParts(
            np.concatenate([known.rows[own], unknown.rows.take(taken)]),
            np.concatenate([known.nodes[own] - run.start, np.arange(size).repeat(copies[run])]),
            np.concatenate([whole, fractions]),
            size,
        )

    window = (copies.cumsum() - copies) // max(COPIES_AT_ONCE, len(data.rows))
    edges = [0, *(np.diff(window).nonzero()[0] + 1).tolist(), len(slots)]
    return slots, [(slice(*ends), partial(parts_of, slice(*ends))) for ends in pairwise(edges)]


def check_copies(data: Data, parts: int) -> None:
    """`parts` counts those at one depth."""
    if parts - len(data.rows) > MAX_COPIES:
        raise TableError(
            f"sharing missing values among branches would copy rows over {MAX_COPIES:,} times; "
            f"use {option('algorithm', 'cart')}, set {option('max_depth')}, "
            "or ignore columns with many categories and missing values"
        )
