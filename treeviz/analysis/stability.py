"""How much of a tree comes back when it is learned again from bootstrap samples of its rows."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz import notes
from treeviz.analysis.predictions import Predictions
from treeviz.errors import OptionError, TableError
from treeviz.learn.learner import Learner, Validation
from treeviz.learn.processes import on_all_cores
from treeviz.learn.workers import Workers, core_count
from treeviz.model.routing import router
from treeviz.model.segments import Floats, Ints
from treeviz.model.splits import thresholds_of
from treeviz.model.training import Training
from treeviz.model.tree import Tree
from treeviz.tables.table import Examples

# The splits with the most rows are followed, up to this many. Nodes are compared on at most this many rows.
MOST_FOLLOWED, MOST_COMPARED = 50, 4_000
# Two nodes are alike if over this share of the rows that reach either one reach both.
LEAST_OVERLAP = 0.5
# Each process copies the table. Unless the user asks for more, together they hold at most this many cells.
MOST_CELLS = 100_000_000


class ColumnUse(NamedTuple):
    """The shares of the refits that test a column at their root, and anywhere."""

    root: float
    used: float


class SplitSpread(NamedTuple):
    """One of the tree's splits, or one of the thresholds of a split that has several."""

    node: int
    feature: str
    # The share of the refits that test the same column on mostly the same rows.
    found: float
    # The rest is None for a split that has no threshold.
    threshold: float | None = None
    # One for each refit; NaN where it lacks the split.
    thresholds: Floats | None = None
    # The median of those, and the ends of their middle 95%. None too if no refit has the split.
    median: float | None = None
    low: float | None = None
    high: float | None = None
    # What the thresholds are drawn against: the 1st and 99th percentiles of the column among the node's rows.
    span: tuple[float, float] | None = None


class Stability(NamedTuple):
    refits: int
    seed: int
    # From the column that is most often the root.
    columns: dict[str, ColumnUse]
    # From the split with the most rows.
    splits: tuple[SplitSpread, ...]
    leaves: tuple[int, ...]  # of each refit


class _Refit(NamedTuple):
    root: str | None
    used: set[str]
    # For each followed node that it has a match for, that match's thresholds.
    matches: dict[int, list[float]]
    leaves: int


def bootstrap_rows(count: int, seed: int, refit: int) -> Ints:
    """Each refit has a generator of its own, so it does not matter which process takes it."""
    return np.sort(np.random.default_rng([seed, refit]).integers(count, size=count))


def stability(
    routed: Predictions, examples: Examples, validation: Validation | None, refits: int, seed: int, threads: int | None
) -> Stability:
    """`routed` has the tree, and where it sends the examples.

    An alpha that folds chose is kept. Copies of a row would lie in several folds, and so favour large trees.
    """
    tree = routed.tree
    assert tree.training is not None
    training = replace(tree.training, folds=None)
    count = len(examples.target.values)
    rows = np.arange(count) if examples.weights is None else np.flatnonzero(examples.weights > 0)
    if not len(rows):
        raise TableError("every row has a weight of zero; at least one must weigh more")
    probes = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_COMPARED)).astype(np.intp)]
    matcher = _Matcher(tree, examples.at(probes), routed.stops[probes])

    refit = partial(_refit, examples, rows, training, validation, matcher, seed)
    affordable = max(1, MOST_CELLS // (count * max(1, len(examples.features))))
    # A validation table is read for each refit, by a reader that cannot be sent to another process.
    cores = 1 if validation else threads or min(core_count(), affordable)
    with notes.progress("Refitting", refits) as report:
        found = on_all_cores(refit, refits, cores, report)
    roots = Counter(own.root for own in found)
    used = Counter(name for own in found for name in own.used)
    names = sorted((column.name for column in examples.features), key=lambda name: (-roots[name], -used[name]))
    columns = {name: ColumnUse(roots[name] / refits, used[name] / refits) for name in names}
    splits = tuple(spread for node in matcher.followed for spread in matcher.spreads(node, found))
    return Stability(refits, seed, columns, splits, tuple(own.leaves for own in found))


def _refit(
    examples: Examples,
    rows: Ints,
    training: Training,
    validation: Validation | None,
    matcher: "_Matcher",
    seed: int,
    number: int,
) -> _Refit:
    with Workers(1) as alone:
        learner = Learner(examples.at(rows[bootstrap_rows(len(rows), seed, number)]), training, alone, validation)
        try:
            return matcher.summary(learner.learn(learner.prepare()))
        except OptionError:  # this sample has no test on the column that the root is made to test
            return _Refit(None, set(), {}, 1)


class _Matcher:
    """Finds a tree's splits in other trees, by the rows that reach them.

    Nodes are in preorder, so a row reaches a node if the node where it stops lies in that node's run of numbers.
    """

    def __init__(self, tree: Tree, probes: Examples, stops: Ints) -> None:
        self.tree = tree
        self._count = len(probes.target.values)
        self._columns = {column.name: column.values for column in probes.features}
        splits = sorted((node for node in tree.nodes if node.split), key=lambda node: -(node.samples or 0))
        self._features = {node.id: node.split.feature for node in splits[:MOST_FOLLOWED] if node.split}
        self.followed = list(self._features)
        sizes = tree.sizes()
        self._rows = {node: np.flatnonzero((stops >= node) & (stops < node + sizes[node])) for node in self.followed}

    def summary(self, other: Tree) -> _Refit:
        testing: dict[str, list[int]] = {}
        for node in other.nodes:
            if node.split:
                testing.setdefault(node.split.feature, []).append(node.id)
        root = other.nodes[0].split
        matches: dict[int, list[float]] = {}
        taken = set()
        # The closest pairs go first, so that a split cannot stand for both a node and its child.
        for _, own, theirs in sorted(self._alike(other, testing)):
            if own not in matches and theirs not in taken:
                matches[own] = [cut.threshold for cut in thresholds_of(other.nodes[theirs].split)]
                taken.add(theirs)
        return _Refit(root.feature if root else None, set(testing), matches, other.leaf_count())

    def _alike(self, other: Tree, testing: dict[str, list[int]]) -> list[tuple[float, int, int]]:
        """The pairs of nodes that test one column on mostly the same rows: how far they differ, and their numbers."""
        stops = router(other).suiting(self._columns).stops(self._columns, self._count)
        sizes = np.array(other.sizes())

        def within(rows: Ints | slice, nodes: Ints) -> Ints:
            before = np.append(0, np.bincount(stops[rows], minlength=len(sizes)).cumsum())
            return np.asarray(before[nodes + sizes[nodes]] - before[nodes])

        reaching = within(slice(None), np.arange(len(sizes)))
        pairs = []
        for own, feature in self._features.items():
            if feature in testing and len(rows := self._rows[own]):
                nodes = np.array(testing[feature])
                both = within(rows, nodes)
                overlaps = both / (len(rows) + reaching[nodes] - both)
                pairs += [(1 - overlaps[at], own, int(nodes[at])) for at in np.flatnonzero(overlaps > LEAST_OVERLAP)]
        return pairs

    def spreads(self, node: int, refits: Sequence[_Refit]) -> list[SplitSpread]:
        feature = self._features[node]
        found = sum(node in own.matches for own in refits) / len(refits)
        cuts = [cut.threshold for cut in thresholds_of(self.tree.nodes[node].split)]
        return [self._spread(node, cut, refits) for cut in cuts] or [SplitSpread(node, feature, found)]

    def _spread(self, node: int, cut: float, refits: Sequence[_Refit]) -> SplitSpread:
        """Of a match that has several thresholds, the nearest is taken."""
        feature = self._features[node]
        nearest = (min(own.matches.get(node, ()), key=lambda one: abs(one - cut), default=np.nan) for own in refits)
        thresholds = np.fromiter(nearest, float)
        known = thresholds[~np.isnan(thresholds)]
        spread = SplitSpread(node, feature, len(known) / len(refits), cut, thresholds)
        if not len(known):
            return spread
        low, median, high = np.quantile(known, [0.025, 0.5, 0.975], method="inverted_cdf").tolist()
        values = np.append(self._columns[feature][self._rows[node]], cut)
        least, most = np.nanquantile(values, [0.01, 0.99]).tolist()
        return spread._replace(median=median, low=low, high=high, span=(min(least, low, cut), max(most, high, cut)))
