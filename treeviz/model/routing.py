"""Sending rows down a tree: the one routine behind prediction, paths and recounting.

Rows come as one array for each tested feature, by name. Numbers and dates are floats with NaN for a missing
value. Categories are positions in `Feature.categories`, or MISSING or UNSEEN.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.model.splits import Categories, Presence, Threshold
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Tree

MISSING = -1
UNSEEN = -2
# LightGBM's kZeroThreshold, a 32-bit float: smaller magnitudes are zero.
ZERO = float(np.float32(1e-35))

Columns = Mapping[str, NDArray[Any]]
Ints = NDArray[np.intp]
Floats = NDArray[np.float64]


class Visits(NamedTuple):
    """Parallel arrays: this fraction of this row is at this node."""

    rows: Ints
    nodes: Ints
    fractions: Floats
    # Whether the node's split gives the row no single branch, so that it is shared or stops there.
    shared: NDArray[np.bool_]


class Router:
    """A tree as flat arrays, for moving all rows down one level at a time."""

    def __init__(self, tree: Tree) -> None:
        self.features = tree.tested_features()
        column_of = {feature.name: index for index, feature in enumerate(self.features)}
        codes = {f.name: {name: code for code, name in enumerate(f.categories)} for f in self.features}
        count = len(tree.nodes)
        self.stride = max(map(len, codes.values()), default=0) - UNSEEN
        self.fanout = np.array([len(node.children) for node in tree.nodes])
        self.first = np.cumsum(self.fanout) - self.fanout
        self.children = np.array([child for node in tree.nodes for child in node.children], dtype=np.intp)
        self.shares = np.zeros(len(self.children))
        self.column = np.zeros(count, dtype=np.intp)
        self.bound = np.full(count, np.inf)
        self.missing = np.full(count, -1)
        self.other = np.full(count, -1)
        self.by_category, self.single, self.no_zero = np.zeros((3, count), dtype=bool)
        branch_of = {-1: -1}
        for node in tree.nodes:
            if (split := node.split) is None:
                continue
            self.column[node.id] = column_of[split.feature]
            if split.missing is not None:
                self.missing[node.id] = split.missing
            elif shares := tree.missing_shares(node):
                self.shares[self.first[node.id] : self.first[node.id] + len(shares)] = shares
            match split:
                case Threshold():
                    bound = split.threshold
                    self.bound[node.id] = bound if split.op == "<=" else np.nextafter(bound, -np.inf)
                    self.single[node.id] = split.precision == "float32"
                    self.no_zero[node.id] = split.zero_is_missing
                case Categories():
                    self.by_category[node.id] = True
                    self.other[node.id] = self.missing[node.id] if split.other is None else split.other
                    base, code_of = node.id * self.stride - UNSEEN, codes[split.feature]
                    for branch, group in enumerate(split.groups):
                        branch_of.update((base + code_of[name], branch) for name in group)
                case Presence():
                    pass  # every present value is within the infinite bound
        self.keys, self.branches = np.array(sorted(branch_of.items())).T

    def walk(self, columns: Columns, rows: int) -> Iterator[Visits]:
        """The visits at each depth, from the root down."""
        values = np.empty((max(1, len(self.features)), rows))
        for index, feature in enumerate(self.features):
            values[index] = columns[feature.name]
            if feature.kind == "categorical":
                values[index, columns[feature.name] == MISSING] = np.nan
        row, node, fraction = np.arange(rows), np.zeros(rows, dtype=np.intp), np.ones(rows)
        while len(row):
            inner = self.fanout[node] > 0
            branch = self._branch(node, values[self.column[node], row])
            shared = inner & (branch < 0)
            yield Visits(row, node, fraction, shared)
            sure = inner & ~shared
            fanout = self.fanout[node[shared]]
            source = np.repeat(np.flatnonzero(shared), fanout)
            slot = self.first[node[source]] + np.arange(len(source)) - np.repeat(np.cumsum(fanout) - fanout, fanout)
            taken = self.shares[slot] > EPSILON
            source, slot = source[taken], slot[taken]
            row = np.concatenate([row[sure], row[source]])
            fraction = np.concatenate([fraction[sure], fraction[source] * self.shares[slot]])
            node = self.children[np.concatenate([self.first[node[sure]] + branch[sure], slot])]

    def _branch(self, node: Ints, value: Floats) -> Ints:
        """The branch each value takes at its node, or -1."""
        absent = np.isnan(value) | (self.no_zero[node] & (np.abs(value) <= ZERO))
        with np.errstate(over="ignore"):
            rounded = np.where(self.single[node], value.astype(np.float32), value)
        branch = (rounded > self.bound[node]).astype(np.intp)
        at = np.flatnonzero(self.by_category[node] & ~absent)
        key = node[at] * self.stride - UNSEEN + value[at].astype(np.intp)
        found = np.searchsorted(self.keys, key, side="right") - 1
        branch[at] = np.where(self.keys[found] == key, self.branches[found], self.other[node[at]])
        return np.where(absent, self.missing[node], branch)


def walk(tree: Tree, columns: Columns, rows: int) -> Iterator[Visits]:
    """Every node that each row visits, a depth at a time."""
    return Router(tree).walk(columns, rows)


def leaves(tree: Tree, columns: Columns, rows: int) -> Ints:
    """The leaf that each row reaches; -1 for a row that is shared among branches or stops short."""
    router = Router(tree)
    reached = np.full(rows, -1)
    for visits in router.walk(columns, rows):
        whole = (router.fanout[visits.nodes] == 0) & (visits.fractions == 1)
        reached[visits.rows[whole]] = visits.nodes[whole]
    return reached
