"""The same tree with the statistics of other rows. What it predicts does not change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.analysis.predictions import Answers
from treeviz.model.routing import MISSING, Columns, Floats, Visits, walk
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.thresholds import EXACT_DIGITS, shorten
from treeviz.model.tree import Label, Tree


class _Tally:
    """What reaches each node."""

    def __init__(self, tree: Tree, columns: Columns, rows: int, classes: int) -> None:
        size = len(tree.nodes)
        self.samples, self.means, self.squares = np.zeros((3, size))
        self.counts, self.unknown = np.zeros((2, size, classes))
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

    def add(self, visits: Visits, target: NDArray[Any]) -> None:
        """Every node is visited at one depth only, so one call completes the nodes that it touches."""
        nodes, fractions, own = visits.nodes, visits.fractions, target[visits.rows]
        np.add.at(self.samples, nodes, fractions)
        if classes := self.counts.shape[1]:
            cells = nodes * classes + own
            np.add.at(self.counts.reshape(-1), cells, fractions)
            np.add.at(self.unknown.reshape(-1), cells[visits.shared], fractions[visits.shared])
        else:
            # Measured from one of the node's own targets, so that equal targets have no variance at all.
            self.means[nodes] = own
            shifts = np.bincount(nodes, fractions * (own - self.means[nodes]))
            self.means[nodes] += shifts[nodes] / self.samples[nodes]
            np.add.at(self.squares, nodes, fractions * (own - self.means[nodes]) ** 2)
        if nodes[0]:
            self._add_values(visits)

    def _add_values(self, visits: Visits) -> None:
        parents, first = self.parents[visits.nodes], self.first[visits.nodes]
        values = self.values[self.tested_above[visits.nodes], visits.rows]
        self.missing[parents[np.isnan(values)]] = True
        if self.no_zero.any():
            values[self.no_zero[parents] & (values == 0)] = np.nan
        present = values == values
        np.maximum.at(self.lows, parents, np.where(present & first, values, -np.inf))
        np.minimum.at(self.highs, parents, np.where(present & ~first, values, np.inf))


def recount(tree: Tree, columns: Columns, count: int, target: NDArray[Any], classes: Sequence[Label]) -> Tree:
    """`tree` with the counts of these rows, and with thresholds shortened as far as the rows allow.

    `target` holds positions in `classes`, which begin with a classifier's own; or numbers, if there are none.
    """
    tally = _Tally(tree, columns, count, len(classes))
    for visits in walk(tree, columns, count):
        tally.add(visits, target)
    splits, probabilities = _splits(tree, tally), _probabilities(tree, tally.counts)
    nodes = []
    for node, samples, counts, unknown, mean, squares in zip(
        tree.nodes,
        *(own.tolist() for own in (tally.samples, tally.counts, tally.unknown, tally.means, tally.squares)),
        strict=True,
    ):
        shares = tree.missing_shares(node) if node.split and node.split.missing is None else None
        nodes.append(
            replace(
                node,
                split=splits[node.id],
                proba=probabilities[node.id],
                shares=shares and tuple(shares),
                samples=samples,
                weight=None,
                counts=tuple(counts) if classes else None,
                unknown=tuple(unknown) if shares and any(unknown) else None,
                errors=None,
                loss_gain=None,
                hessian=None,
                mean=mean if samples and not classes else None,
                variance=squares / samples if samples and not classes else None,
            )
        )
    return replace(tree, classes=tuple(classes), recounted=True, nodes=tuple(nodes))


def _probabilities(tree: Tree, counts: Floats) -> list[tuple[float, ...] | None]:
    """What each node predicted before, where the new counts would say otherwise."""
    if tree.task != "classification":
        return [None] * len(tree.nodes)
    before = np.zeros_like(counts)
    before[:, : len(tree.classes)] = Answers(tree).proba
    with np.errstate(invalid="ignore"):
        differs = (counts / counts.sum(axis=1, keepdims=True) != before).any(axis=1) & before.any(axis=1)
    return [tuple(own) if pin else None for own, pin in zip(before.tolist(), differs.tolist(), strict=True)]


def _splits(tree: Tree, tally: _Tally) -> list[Split | None]:
    """Each split with a short number to print, and its missing side marked if these rows took it."""
    splits = [node.split for node in tree.nodes]
    dates = {feature.name for feature in tree.features if feature.kind == "date"}
    numeric = {node.id: node.split for node in tree.nodes if isinstance(node.split, Threshold)}
    shorter: Floats = shorten(np.array([split.threshold for split in numeric.values()]), tally.lows[list(numeric)])
    for (index, split), short in zip(numeric.items(), shorter.tolist(), strict=True):
        offered = None if split.feature in dates or short != short or not split.takes_first(short) else short
        splits[index] = replace(split, shown=_shown(split, offered, tally.lows[index], tally.highs[index]))
    for index in np.flatnonzero(tally.missing).tolist():
        if isinstance(marked := splits[index], Threshold | Categories) and marked.missing is not None:
            splits[index] = replace(marked, saw_missing=True)
    return splits


def _shown(split: Threshold, offered: float | None, low: float, high: float) -> float | None:
    """The number that the tree already printed, if it is short and true of these rows; else the one offered."""
    own = split.shown
    rounded = float(f"{split.threshold if own is None else own:.{EXACT_DIGITS}g}")
    if own is None and split.precision == "float32" and abs(rounded - split.threshold) <= 2.0**-23 * abs(rounded):
        own = rounded
    if own is None or not (low <= own if split.takes_first(own) else own <= high):
        return offered
    return split.shown if own == rounded or offered is None else offered
