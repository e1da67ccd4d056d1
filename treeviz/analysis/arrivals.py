"""Which values come down each branch of a tree, so that its printed conditions can be made true of them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from treeviz.model.categories import unlisted_branch
from treeviz.model.columns import MISSING, Columns
from treeviz.model.notation import OF_ALL_VALUES
from treeviz.model.routing import Visits
from treeviz.model.segments import Floats, Ints, distinct
from treeviz.model.splits import Categories, Ranges, Split, Threshold
from treeviz.model.thresholds import EXACT_DIGITS, shorten
from treeviz.model.tree import Feature, Node, Tree


class Arrivals:
    """Is shown each visit of some rows to the tree's nodes, and then gives the splits."""

    def __init__(self, tree: Tree, columns: Columns, rows: int) -> None:
        self._tree = tree
        size = len(tree.nodes)
        # Whether a row came to each node with no value for its test.
        self._met_missing = np.zeros(size, dtype=bool)
        # The values nearest each node's threshold, on its first and second branch.
        self._lows = np.full(size, -np.inf)
        self._highs = np.full(size, np.inf)
        features = tree.tested_features()
        self._values = np.empty((max(1, len(features)), rows))
        for index, feature in enumerate(features):
            self._values[index] = columns[feature.name]
            if feature.kind == "categorical":
                self._values[index, columns[feature.name] == MISSING] = np.nan
        # For each node: its parent, the row of `_values` that its parent tests, and whether it is the first child.
        self._parents = np.array(tree.parents())
        place = {feature.name: index for index, feature in enumerate(features)}
        tested = np.array([place[node.split.feature] if node.split else 0 for node in tree.nodes])
        self._tested_above = tested[self._parents]
        self._is_first = self._parents == np.arange(size) - 1
        splits = [node.split for node in tree.nodes]
        self._zero_is_missing = np.array([isinstance(own, Threshold) and own.zero_is_missing for own in splits])
        self._by_category = np.array([isinstance(own, Categories) for own in splits])
        # The cells `node * stride + code` of the categories that come to a node from a split of categories.
        self._stride = max((len(feature.categories) for feature in features), default=0)
        self._cells: list[Ints] = [np.empty(0, np.intp)]

    def add(self, visits: Visits) -> None:
        if not visits.nodes[0]:
            return  # no test leads to the root
        parents, is_first = self._parents[visits.nodes], self._is_first[visits.nodes]
        values = self._values[self._tested_above[visits.nodes], visits.rows]
        self._met_missing[parents[np.isnan(values)]] = True
        if self._zero_is_missing.any():
            values[self._zero_is_missing[parents] & (values == 0)] = np.nan
        if self._stride:
            named = self._by_category[parents] & (values >= 0)
            cells = visits.nodes[named] * self._stride + values[named].astype(np.intp)
            self._cells.append(distinct(cells, len(self._parents) * self._stride)[0])
        present = values == values
        np.maximum.at(self._lows, parents, np.where(present & is_first, values, -np.inf))
        np.minimum.at(self._highs, parents, np.where(present & ~is_first, values, np.inf))

    def splits(self) -> list[Split | None]:
        """Each node's split with a short number to print, all its categories, and any missing side that was taken."""
        splits = [node.split for node in self._tree.nodes]
        ranges = {index: split for index, split in enumerate(splits) if isinstance(split, Ranges)}
        for index, split in (self._thresholds() | self._categories() | ranges).items():
            is_taken = self._met_missing[index] and split.missing is not None
            splits[index] = replace(split, saw_missing=True) if is_taken else split
        return splits

    def _thresholds(self) -> dict[int, Threshold | Categories]:
        dates = {feature.name for feature in self._tree.features if feature.kind == "date"}
        numeric = {node.id: node.split for node in self._tree.nodes if isinstance(node.split, Threshold)}
        lows = self._lows[list(numeric)]
        shorter: Floats = shorten(np.array([split.threshold for split in numeric.values()]), lows)
        # In 32 bits, 0.15 itself is above the threshold 0.1500000022, so `≤` needs a number from further down.
        lower: Floats = shorten(shorter - np.abs(shorter) * 2.0**-22, lows)
        found: dict[int, Threshold | Categories] = {}
        for (index, split), short, below in zip(numeric.items(), shorter.tolist(), lower.tolist(), strict=True):
            short = below if split.op == "<=" and not split.takes_first(short) else short
            offered = None if split.feature in dates or short != short or not split.takes_first(short) else short
            low = float(self._lows[index])
            high = float(self._highs[index])
            shown = _shown(split, offered, low, high)
            # A library that rounds its inputs to 32 bits can send a value from beyond the threshold to either side.
            if shown is None and not low <= split.threshold <= high:
                shown = low if low > split.threshold else high
            found[index] = replace(split, shown=shown)
        return found

    def _categories(self) -> dict[int, Threshold | Categories]:
        arrivals = defaultdict(list)
        for cell in np.unique(np.concatenate(self._cells)).tolist():
            arrivals[cell // self._stride].append(cell % self._stride)
        features = self._tree.features_by_name()
        return {
            node.id: _with_arrivals(node, node.split, features[node.split.feature].categories, arrivals)
            for node in self._tree.nodes
            if isinstance(node.split, Categories)
        }


def _with_arrivals(node: Node, split: Categories, names: Sequence[str], arrivals: dict[int, list[int]]) -> Categories:
    """The split with every category that takes a branch among those that the branch lists. No row changes its way."""
    branch = unlisted_branch(split)
    if branch is None or not split.groups[branch]:
        return split
    listed = set(split.groups[branch])
    unlisted = [names[code] for code in arrivals.get(node.children[branch], ()) if names[code] not in listed]
    groups = list(split.groups)
    groups[branch] = (*groups[branch], *unlisted)
    return replace(split, groups=tuple(groups))


def _shown(split: Threshold, offered: float | None, low: float, high: float) -> float | None:
    """The number that the tree already printed, if it is short and true of these rows; else the one offered."""
    own = split.shown
    rounded = float(f"{split.threshold if own is None else own:.{EXACT_DIGITS}g}")
    if own is None and split.precision == "float32" and abs(rounded - split.threshold) <= 2.0**-23 * abs(rounded):
        own = rounded
    if own is None or not (low <= own if split.takes_first(own) else own <= high):
        return offered
    # A `<` among tests that say `≤` gives way to the offered number, unless it is a test of the sign.
    is_odd = split.op == "<=" and not split.takes_first(own) and own != 0
    return split.shown if offered is None or (own == rounded and not is_odd) else offered


def true_of_both(tree: Tree, tested: Tree) -> Tree:
    """The tree with its own statistics, and with conditions that also hold of the rows of its recount `tested`."""
    nodes = (
        replace(own, split=_widened(own.split, other.split))
        for own, other in zip(tree.nodes, tested.nodes, strict=True)
    )
    features = map(_with_values_of, tree.features, tested.features)
    return replace(tree, features=tuple(features), nodes=tuple(nodes))


def _widened(own: Split | None, tested: Split | None) -> Split | None:
    """Of two numbers to print, the one nearer the threshold is true of both sets of rows."""
    if not isinstance(own, Threshold) or not isinstance(tested, Threshold):
        return tested
    if own.shown is None or tested.shown is None:
        return replace(tested, shown=None)
    return replace(tested, shown=min(own.shown, tested.shown, key=lambda shown: abs(shown - own.threshold)))


def _with_values_of(own: Feature, tested: Feature) -> Feature:
    holds = {name: getattr(own.notation, name) and getattr(tested.notation, name) for name in OF_ALL_VALUES}
    notation = replace(own.notation, ordered=tested.notation.ordered, **holds)
    return replace(own, categories=tested.categories, notation=notation)
