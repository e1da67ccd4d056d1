"""A node's entropy, gain, gain ratio and the rest, worked out from the counts so that they cannot disagree."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from treeviz.model.counts import Counts, amounts
from treeviz.model.tree import Node, Tree

# Weights closer than this are equal, as in C4.5.
EPSILON = 1e-6
# Differences of entropies leave rounding noise of this relative size, which must not print as a small gain.
NOISE = 1e-12


class Gain(NamedTuple):
    gain: float
    split_info: float
    ratio: float


def information(weights: Sequence[float]) -> float:
    """Entropy in bits, times the total weight."""
    total = sum(weights)
    bits = 0.0
    for weight in weights:
        if weight > 0:
            bits += weight * log2(total / weight)
    return bits


def entropy(counts: Sequence[float] | None) -> float | None:
    """In bits. None where there are no counts or no rows."""
    held = amounts(counts or ())
    total = sum(held)
    return information(held) / total if total else None


def gini(counts: Sequence[float] | None) -> float | None:
    if not (total := sum(held := amounts(counts or ()))):
        return None
    return 1 - sum((count / total) ** 2 for count in held)


def gain_of(branches: Sequence[Sequence[float]], unknown: float = 0.0) -> Gain:
    """Quinlan's gain and gain ratio, from each branch's class weights among the rows with a known value.

    Unknown rows scale the gain by the known share, and count as one more branch in the split information.
    """
    sizes = list(map(sum, branches))
    total = sum(sizes) + unknown
    before = information(list(map(sum, zip(*branches, strict=True))))
    removed = before - sum(map(information, branches))
    gain = removed / total if removed > NOISE * total else 0.0
    split_info = information([*sizes, unknown]) / total
    return Gain(gain, split_info, gain / split_info if split_info > NOISE else 0.0)


def branch_counts(tree: Tree, node: Node) -> list[Counts]:
    """The class weights of each child; none unless every child has them."""
    branches = [counts for child in node.children if (counts := tree.nodes[child].counts)]
    return branches if len(branches) == len(node.children) else []


def split_gain(tree: Tree, node: Node) -> Gain | None:
    """The gain of a node's split on the rows that it holds. None for a leaf, or without counts or rows."""
    if not any(map(any, branches := branch_counts(tree, node))):
        return None
    shares = tree.missing_shares(node) if node.unknown else None
    if not node.unknown or not shares:
        return gain_of(branches)
    known = [
        [max(0.0, count - share * part) for count, part in zip(counts, node.unknown, strict=True)]
        for counts, share in zip(branches, shares, strict=True)
    ]
    return gain_of(known, sum(node.unknown))


def gini_gain(tree: Tree, node: Node) -> float | None:
    """How much a split lowers the Gini impurity of the rows in its branches. None for a leaf, or without counts."""
    if not (branches := branch_counts(tree, node)):
        return None
    whole = [sum(column) for column in zip(*branches, strict=True)]
    before, *after = ((gini(counts) or 0.0) * sum(counts) for counts in (whole, *branches))
    removed = before - sum(after)
    return removed / sum(whole) if removed > NOISE * before else 0.0


def error_reduction(tree: Tree, node: Node) -> float | None:
    """How much a regression split lowers the node's mean squared error."""
    if not node.children or node.variance is None or not node.total:
        return None
    left = 0.0
    for child in (tree.nodes[index] for index in node.children):
        if child.total is None or (child.total and child.variance is None):
            return None
        left += child.total * (child.variance or 0.0)
    reduction = node.variance - left / node.total
    return reduction if reduction > NOISE * node.variance else 0.0


def impurity_reduction(tree: Tree, node: Node) -> float | None:
    """How much a split lowers the mean absolute error or the mean deviance, where the nodes keep that."""
    children = [tree.nodes[child] for child in node.children]
    if not children or node.impurity is None or not node.total or any(own.impurity is None for own in children):
        return None
    reduction = node.impurity - sum((own.total or 0.0) * (own.impurity or 0.0) for own in children) / node.total
    return reduction if reduction > NOISE * node.impurity else 0.0


def has_row_weights(tree: Tree) -> bool:
    """Whether `event_counts` are weighted rows. An import does not say what its weights were, so it has none."""
    return bool(tree.training and tree.training.weights) and tree.nodes[0].weight is not None


def event_counts(tree: Tree, node: Node) -> tuple[float, ...] | None:
    """Each class's real rows, times their row weights if there are any, but never times a class weight.

    None where the tree cannot tell: it has no counts, only weights of unknown origin, or a class of weight 0.
    """
    if node.counts is None:
        return None
    if node.weight is None:
        return tuple(node.counts)
    training = tree.training
    if training and training.class_factors and not all(training.class_factors):
        return None
    if node.rows and not has_row_weights(tree):
        return tuple(node.rows)
    if training is None or (training.class_weight and not training.class_factors):
        return None
    factors = training.class_factors or (1.0,) * len(node.counts)
    # The rounding takes back that of the product, so that 3 rows are 3.
    return tuple(float(f"{count / factor:.12g}") for count, factor in zip(node.counts, factors, strict=True))


def is_tie(node: Node) -> bool:
    """Whether another class weighs as much as the predicted one, and none weighs more."""
    if not node.counts or node.label is None or not any(node.counts):
        return False
    most = max(node.counts)
    return most - node.counts[node.label] < EPSILON and sum(most - count < EPSILON for count in node.counts) > 1
