"""Where two trees part, and how their answers compare."""

from itertools import product
from math import isclose
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.predictions import Predictions
from treeviz.analysis.scores import Scores
from treeviz.model.routing import Columns
from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Node, Tree

# One library's 32-bit number and another's 64-bit one are the same within this share.
CLOSE = 1e-6
# So many partings have a number, in the figure and in the table.
MOST_NUMBERED = 99

Pair = tuple[int, int]


class Size(NamedTuple):
    nodes: int
    leaves: int
    depth: int
    features: int


class Alignment(NamedTuple):
    # The nodes that the same conditions lead to, and at which the trees first test or predict differently.
    partings: list[Pair]
    # Those whose thresholds differ, but only within a gap between training rows, so that the branches still match.
    shifted: list[Pair]


class Outcome(NamedTuple):
    """How the trees do on the same rows."""

    rows: int
    agreed: int
    # Without true values, or for a booster's scores, these are None.
    scores: tuple[Scores, Scores] | None = None
    # The mean absolute difference of numeric answers.
    difference: float | None = None


def size(tree: Tree) -> Size:
    return Size(len(tree.nodes), tree.leaf_count(), max(tree.depths()), len(tree.tested_features()))


def in_common_terms(first: Tree, second: Tree) -> tuple[Tree, Tree]:
    """Each tree with its labels, codes or names as its classes, whichever give the two most in common."""
    spellings = ([tuple(map(str, own)) for own in (t.labels(), t.classes, t.shown_classes())] for t in (first, second))
    one, other = max(product(*spellings), key=lambda pair: len(set(pair[0]) & set(pair[1])))
    return replace(first, classes=one), replace(second, classes=other)


def align(first: Tree, second: Tree) -> Alignment:
    """Both trees walked from the root for as long as they agree. The pairs are in the first tree's preorder."""
    first, second = in_common_terms(first, second)
    found, pending = Alignment([], []), [(0, 0)]
    while pending:
        pair = pending.pop()
        one, other = first.nodes[pair[0]], second.nodes[pair[1]]
        branches = _matching_branches(first, one, second, other)
        if branches is None:
            found.partings.append(pair)
            continue
        if isinstance(one.split, Threshold) and not _same_threshold(one, other):
            found.shifted.append(pair)
        pending += reversed(branches)
    return found


def agreement(trees: tuple[Tree, Tree], columns: tuple[Columns, Columns], rows: int) -> Outcome:
    """A row that a tree cannot answer is not agreed on."""
    found = [Predictions(tree, own, rows) for tree, own in zip(trees, columns, strict=True)]
    if trees[0].task == "classification":
        first, second = in_common_terms(*trees)
        theirs = {str(label): position for position, label in enumerate(second.classes)}
        same = np.array([*(theirs.get(str(label), -2) for label in first.classes), -2])
        return Outcome(rows, int((same[found[0].positions()] == found[1].positions()).sum()))
    one, other = (own.values() for own in found)
    gaps = np.abs(one - other)
    difference = None if np.isnan(gaps).all() else float(np.nanmean(gaps))
    return Outcome(rows, int(np.isclose(one, other, rtol=CLOSE, atol=0).sum()), difference=difference)


def _matching_branches(first: Tree, one: Node, second: Tree, other: Node) -> list[Pair] | None:
    """The children that the same condition leads to; None if the nodes differ."""
    a, b = one.split, other.split
    if a is None or b is None:
        return [] if a is b and _same_answer(first, one, second, other) else None
    if a.feature != b.feature or type(a) is not type(b):
        return None
    pairs = list(zip(one.children, other.children, strict=False))
    if isinstance(a, Categories) and isinstance(b, Categories):
        theirs = dict(zip(map(frozenset, b.groups), other.children, strict=True))
        if set(map(frozenset, a.groups)) != theirs.keys():
            return None
        pairs = [(child, theirs[frozenset(group)]) for child, group in zip(one.children, a.groups, strict=True)]
    elif isinstance(a, Threshold) and not _same_threshold(one, other):
        held = [(_held(first, left), _held(second, right)) for left, right in pairs]
        if first.recounted or second.recounted or not all(own and own == theirs for own, theirs in held):
            return None
    learned = getattr(a, "saw_missing", False) and getattr(b, "saw_missing", False)
    if learned and a.missing is not None and b.missing is not None and pairs[a.missing][1] != other.children[b.missing]:
        return None
    return pairs


def _same_threshold(one: Node, other: Node) -> bool:
    assert isinstance(one.split, Threshold) and isinstance(other.split, Threshold)
    rounded = "float32" in (one.split.precision, other.split.precision)
    return isclose(one.split.threshold, other.split.threshold, rel_tol=CLOSE if rounded else 1e-14)


def _same_answer(first: Tree, one: Node, second: Tree, other: Node) -> bool:
    if one.label is not None and other.label is not None:
        return str(first.classes[one.label]) == str(second.classes[other.label])
    return one.value is not None and other.value is not None and isclose(one.value, other.value, rel_tol=CLOSE)


def _held(tree: Tree, node: int) -> dict[str, float]:
    """What a node holds of the training rows; empty if that is not known."""
    own = tree.nodes[node]
    if own.counts:
        return {str(label): round(count, 6) for label, count in zip(tree.classes, own.counts, strict=True) if count}
    return {"samples": own.samples, "mean": float(f"{own.value or 0:.6g}")} if own.samples else {}
