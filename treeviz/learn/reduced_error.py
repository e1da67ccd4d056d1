"""Pruning on a validation table, before a subtree grows or after, as a list of decisions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from treeviz.learn.cutting import cut
from treeviz.learn.held_out import HeldOut, node_errors
from treeviz.model.training import Training
from treeviz.model.tree import Tree
from treeviz.outcomes.impurity import TIE


class PruningDecision(NamedTuple):
    """Errors are misclassified weight, or weighted squared error, on the validation rows."""

    node: int  # of the unpruned tree
    # Of the rows that reach the node: with a leaf there, and with its split.
    as_leaf: float
    as_split: float
    # Of the whole tree as it then stood, and with the change that was tried: a cut, or in pre-pruning the split.
    before: float
    after: float
    kept: bool  # whether the split stays


def decisions(tree: Tree, rows: HeldOut, training: Training) -> Iterator[PruningDecision]:
    """In the textbook's order: a depth at a time and left to right, from the bottom up or for pre-pruning top down.

    A node's test does not depend on what grows elsewhere, so pre-pruning can try the splits of the grown tree.
    """
    errors = node_errors(tree, rows).tolist()
    depths = tree.depths()
    top_down = training.pre_pruned
    splits = sorted(
        (node for node in tree.nodes if node.children), key=lambda node: depths[node.id] * (1 if top_down else -1)
    )
    total = errors[0] if top_down else sum(errors[node.id] for node in tree.nodes if not node.children)
    reached = {0}
    for node in splits:
        if top_down and node.id not in reached:
            continue
        leaf = errors[node.id]
        split = sum(errors[child] for child in node.children)
        kept = leaf >= split * (1 - TIE) if training.keep_ties else leaf > split * (1 + TIE)
        kept = kept or (node.id == 0 and training.root_split is not None)
        tried = max(0.0, total + (split - leaf if top_down else leaf - split))
        yield PruningDecision(node.id, leaf, split, total, tried, kept)
        if kept == top_down:
            total = tried
        if kept:
            errors[node.id] = split
            reached.update(node.children)


def pruned(tree: Tree, made: Iterable[PruningDecision]) -> Tree:
    doomed = {decision.node for decision in made if not decision.kept}
    return cut(tree, [node.id in doomed for node in tree.nodes])
