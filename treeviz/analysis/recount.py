"""The same tree with the statistics of other rows. What it predicts does not change."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.analysis.predictions import Answers, has_probabilities
from treeviz.learn.segments import distinct, totals
from treeviz.model.categories import unlisted_branch
from treeviz.model.counts import Counts, amounts, positions
from treeviz.model.packing import packed
from treeviz.model.routing import MISSING, Columns, Floats, Ints, Visits, walk, walk_in_blocks
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.thresholds import EXACT_DIGITS, shorten
from treeviz.model.tree import Feature, Label, Node, Tree


class _Tally:
    """What reaches each node."""

    def __init__(self, tree: Tree, columns: Columns, rows: int, classes: int) -> None:
        size = len(tree.nodes)
        self.samples, self.means, self.squares = np.zeros((3, size))
        self.shape = size, classes
        # For each call, the cells `node * classes + class` that have rows, their rows, and those that are shared.
        self._cells: list[tuple[Ints, Floats, Floats]] = []
        self.missing = np.zeros(size, dtype=bool)
        # The values nearest each node's threshold, on its first and second branch.
        self.lows, self.highs = np.full(size, -np.inf), np.full(size, np.inf)
        features = tree.tested_features()
        place = {feature.name: index for index, feature in enumerate(features)}
        self.values = np.empty((max(1, len(features)), rows))
        for index, feature in enumerate(features):
            self.values[index] = columns[feature.name]
            if feature.kind == "categorical":
                self.values[index, columns[feature.name] == MISSING] = np.nan
        # For each node: its parent, the row of `values` that its parent tests, and whether it is the first child.
        self.parents = np.array(tree.parents())
        tested = np.array([place[node.split.feature] if node.split else 0 for node in tree.nodes])
        self.tested_above, self.first = tested[self.parents], self.parents == np.arange(size) - 1
        no_zero = [isinstance(node.split, Threshold) and node.split.zero_is_missing for node in tree.nodes]
        self.no_zero = np.array(no_zero)
        # The cells `node * self.stride + code` of the categories that come to a node from a split of categories.
        self.stride = max((len(feature.categories) for feature in features), default=0)
        self._by_category = np.array([isinstance(node.split, Categories) for node in tree.nodes])
        self._arrivals: list[Ints] = []

    def add(self, visits: Visits, target: NDArray[Any]) -> None:
        """For a numeric target, one call must bring all the rows of the nodes that it touches."""
        nodes, fractions, own = visits.nodes, visits.fractions, target[visits.rows]
        np.add.at(self.samples, nodes, fractions)
        if classes := self.shape[1]:
            cells, place = distinct(nodes * classes + own, len(self.samples) * classes)
            shared = totals(place[visits.shared], fractions[visits.shared], len(cells))
            self._cells.append((cells, totals(place, fractions, len(cells)), shared))
        else:
            # Measured from one of the node's own targets, so that equal targets have no variance at all.
            self.means[nodes] = own
            shifts = np.bincount(nodes, fractions * (own - self.means[nodes]))
            self.means[nodes] += shifts[nodes] / self.samples[nodes]
            np.add.at(self.squares, nodes, fractions * (own - self.means[nodes]) ** 2)
        if nodes[0]:
            self._add_values(visits)

    def by_class(self) -> tuple[list[Counts], list[Counts], list[Counts]]:
        """For each node: its rows of each class, their shares of it, and those that its split shares out."""
        cells, counts, unknown = map(np.concatenate, zip(*self._cells, strict=True))
        cells, place = distinct(cells, self.shape[0] * self.shape[1])
        counts, unknown = (totals(place, own, len(cells)) for own in (counts, unknown))
        nodes, classes = np.divmod(cells, self.shape[1])
        some = unknown > 0
        return (
            packed(nodes, classes, counts, self.shape),
            packed(nodes, classes, counts / np.bincount(nodes, counts)[nodes], self.shape),
            packed(nodes[some], classes[some], unknown[some], self.shape),
        )

    def arrivals(self) -> dict[int, list[int]]:
        """For each child of a split of categories, the codes of those that came to it."""
        found = defaultdict(list)
        for cell in np.unique(np.concatenate([np.empty(0, np.intp), *self._arrivals])).tolist():
            found[cell // self.stride].append(cell % self.stride)
        return found

    def _add_values(self, visits: Visits) -> None:
        parents, first = self.parents[visits.nodes], self.first[visits.nodes]
        values = self.values[self.tested_above[visits.nodes], visits.rows]
        self.missing[parents[np.isnan(values)]] = True
        if self.no_zero.any():
            values[self.no_zero[parents] & (values == 0)] = np.nan
        present = values == values
        if self.stride:
            named = self._by_category[parents] & (values >= 0)
            cells = visits.nodes[named] * self.stride + values[named].astype(np.intp)
            self._arrivals.append(distinct(cells, len(self.samples) * self.stride)[0])
        np.maximum.at(self.lows, parents, np.where(present & first, values, -np.inf))
        np.minimum.at(self.highs, parents, np.where(present & ~first, values, np.inf))


def recount(tree: Tree, columns: Columns, count: int, target: NDArray[Any], classes: Sequence[Label]) -> Tree:
    """`tree` with the counts of these rows, and with thresholds shortened as far as the rows allow.

    `target` holds positions in `classes`, which begin with a classifier's own; or numbers, if there are none.
    """
    tally = _Tally(tree, columns, count, len(classes))
    for visits in (walk_in_blocks if classes else walk)(tree, columns, count):
        tally.add(visits, target)
    nothing: Sequence[Counts | None] = [None] * len(tree.nodes)
    counted, mixes, lacking = tally.by_class() if classes else (nothing, nothing, nothing)
    nodes = []
    for node, split, counts, mix, before, unknown, samples, mean, squares in zip(
        tree.nodes,
        _splits(tree, tally),
        counted,
        mixes,
        _probabilities(tree, len(classes)) if has_probabilities(tree) else nothing,
        lacking,
        *(own.tolist() for own in (tally.samples, tally.means, tally.squares)),
        strict=True,
    ):
        shares = tree.missing_shares(node) if node.split and node.split.missing is None else None
        nodes.append(
            replace(
                node,
                split=split,
                # What the node predicted before is kept, where the new counts would say otherwise.
                proba=before if before != mix and any(amounts(before or ())) else None,
                shares=shares and tuple(shares),
                samples=samples,
                weight=None,
                counts=counts,
                rows=None,
                unknown=unknown if shares and any(amounts(unknown or ())) else None,
                errors=None,
                loss_gain=None,
                hessian=None,
                mean=mean if samples and not classes else None,
                variance=squares / samples if samples and not classes else None,
            )
        )
    return replace(with_classes(tree, tuple(classes)), recounted=True, nodes=tuple(nodes))


def has_same_rows(tree: Tree, counted: Tree) -> bool:
    """Whether a recount found at every node the rows that the tree says it has."""
    return all(map(_holds_alike, tree.nodes, counted.nodes))


def _holds_alike(own: Node, other: Node) -> bool:
    if not _same_rows(own, other):
        return False
    if rows := own.counts if own.weight is None else own.rows:
        return own.counts == other.counts or np.allclose(list(rows), list(other.counts or ())[: len(rows)], atol=1e-9)
    if own.weight is None and own.variance is not None and other.variance is not None:
        return isclose(own.variance, other.variance, rel_tol=1e-4, abs_tol=1e-9 * (other.mean or 1.0) ** 2)
    return True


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
    notation = replace(
        own.notation,
        whole=own.notation.whole and tested.notation.whole,
        flag=own.notation.flag and tested.notation.flag,
        ordered=tested.notation.ordered,
    )
    return replace(own, categories=tested.categories, notation=notation)


def with_own_weights(tree: Tree, counted: Tree) -> Tree | None:
    """A weighted tree with what its recount adds: plain rows, short thresholds and notations.

    None unless the recount gave every node the rows that it has, as only its training table would.
    """
    if tree.nodes[0].weight is None or counted.classes != tree.classes or (tree.classes and not tree.nodes[0].counts):
        return None
    pairs = list(zip(tree.nodes, counted.nodes, strict=True))
    if not all(_same_rows(own, other) for own, other in pairs):
        return None
    nodes = tuple(replace(own, split=other.split, rows=own.counts and other.counts) for own, other in pairs)
    return replace(counted, recounted=False, nodes=nodes)


def _same_rows(own: Node, other: Node) -> bool:
    if own.samples is None or not isclose(own.samples, other.samples or 0.0, rel_tol=1e-6, abs_tol=1e-9):
        return False
    return not own.counts or _present(own.counts, 1e-9 * (own.weight or 0.0)) <= _present(other.counts or (), 0.0)


def _present(counts: Counts, noise: float) -> set[int]:
    return {position for position, amount in zip(positions(counts), amounts(counts), strict=True) if amount > noise}


def with_classes(tree: Tree, classes: tuple[Label, ...]) -> Tree:
    """The tree with a table's further classes after its own, or with a table's in place of a booster's codes."""
    if classes[: len(tree.classes)] != tree.classes:
        return replace(tree, classes=classes, class_names=(), decoded=())
    more, training = classes[len(tree.classes) :], tree.training
    if training and training.class_factors:
        training = replace(training, class_factors=(*training.class_factors, *(1.0 for _ in more)))
    return replace(
        tree,
        classes=classes,
        class_names=tree.class_names and (*tree.class_names, *map(str, more)),
        decoded=tree.decoded and (*tree.decoded, *more),
        training=training,
    )


def _probabilities(tree: Tree, classes: int) -> list[Counts]:
    return packed(*Answers(tree).shares.of(np.arange(len(tree.nodes))), (len(tree.nodes), classes))


def _splits(tree: Tree, tally: _Tally) -> list[Split | None]:
    """Each split with a short number to print, and its missing side marked if these rows took it."""
    splits = [node.split for node in tree.nodes]
    dates = {feature.name for feature in tree.features if feature.kind == "date"}
    numeric = {node.id: node.split for node in tree.nodes if isinstance(node.split, Threshold)}
    shorter: Floats = shorten(np.array([split.threshold for split in numeric.values()]), tally.lows[list(numeric)])
    # In 32 bits, 0.15 itself is above the threshold 0.1500000022, so `≤` needs a number from further down.
    lower: Floats = shorten(shorter - np.abs(shorter) * 2.0**-22, tally.lows[list(numeric)])
    for (index, split), short, below in zip(numeric.items(), shorter.tolist(), lower.tolist(), strict=True):
        short = below if split.op == "<=" and not split.takes_first(short) else short
        offered = None if split.feature in dates or short != short or not split.takes_first(short) else short
        low, high = float(tally.lows[index]), float(tally.highs[index])
        shown = _shown(split, offered, low, high)
        # A library that rounds its inputs to 32 bits can send a value from beyond the threshold to either side.
        if shown is None and not low <= split.threshold <= high:
            shown = low if low > split.threshold else high
        splits[index] = replace(split, shown=shown)
    features, arrivals = tree.features_by_name(), tally.arrivals()
    for node in tree.nodes:
        if isinstance(node.split, Categories):
            splits[node.id] = _with_arrivals(node, node.split, features[node.split.feature].categories, arrivals)
    for index in np.flatnonzero(tally.missing).tolist():
        if isinstance(marked := splits[index], Threshold | Categories) and marked.missing is not None:
            splits[index] = replace(marked, saw_missing=True)
    return splits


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
