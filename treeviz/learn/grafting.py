"""Learning a part of a tree: from the rows at one node, and into that node's place."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from heapq import heappop, heappush

import numpy as np
from msgspec import structs

from treeviz.learn.complexity import PruningPath
from treeviz.learn.cutting import cut
from treeviz.learn.data import Data
from treeviz.learn.learner import Learner, default_alpha
from treeviz.model.segments import Floats, Ints
from treeviz.model.training import Training
from treeviz.model.tree import Node, Tree, in_preorder


def learned_at(learner: Learner, data: Data, training: Training, rows: Ints, fractions: Floats | None) -> Tree:
    """The subtree for these parts of rows. Shares and prices in `training` are of the whole table, as at its root."""
    weights = data.weights
    if fractions is not None:
        weights = np.ones(len(data.y)) if weights is None else weights.copy()
        weights[rows] *= fractions
    own = replace(data, rows=np.sort(rows), weights=weights)
    factor = data.total / own.total
    if training.pruning == "cost-complexity" and not training.folds:
        alpha = default_alpha(data, training) if training.alpha is None else training.alpha
        training = structs.replace(training, alpha=alpha * factor)
    if training.min_share:
        training = structs.replace(training, min_share=training.min_share * factor)
    return Learner(learner.examples, training, learner.workers).learn(own)


def grafted(tree: Tree, subtrees: dict[int, Sequence[Node]]) -> Tree:
    """The tree with each of these subtrees, whose nodes are numbered from 0, in place of a node's own."""
    nodes = list(tree.nodes)
    for place, subtree in subtrees.items():
        start = len(nodes)
        nodes += [structs.replace(own, children=tuple(start + child for child in own.children)) for own in subtree]
        nodes[place] = nodes[start]
    return structs.replace(tree, nodes=in_preorder(nodes))


def within_budget(tree: Tree, tops: Collection[int], leaves: int) -> Tree:
    """The tree with as many of the splits from `tops` down as `leaves` allows, the most useful first."""
    costs = PruningPath(tree).costs
    sizes = tree.sizes()
    doomed = np.zeros(len(tree.nodes), dtype=bool)
    waiting: list[tuple[float, int]] = []

    def offer(node: Node) -> None:
        if node.children:
            heappush(waiting, (costs[list(node.children)].sum() - costs[node.id], node.id))

    for top in tops:
        doomed[top : top + sizes[top]] = True
        offer(tree.nodes[top])
    spare = leaves - cut(tree, doomed.tolist()).leaf_count()
    while waiting:
        node = tree.nodes[heappop(waiting)[1]]
        if len(node.children) - 1 <= spare:
            doomed[node.id] = False
            spare -= len(node.children) - 1
            for child in node.children:
                offer(tree.nodes[child])
    return cut(tree, doomed.tolist())
