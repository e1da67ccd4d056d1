"""Cost-complexity pruning: the smallest subtree that minimises impurity + alpha × leaves.

A node's cost is its impurity times its share of the weight, as in scikit-learn, so that alphas carry over.
"""

from heapq import heappop, heappush

import numpy as np

from treeviz.learn.cutting import cut
from treeviz.learn.rules import impurities
from treeviz.model.segments import Floats, Ints, totals
from treeviz.model.tree import Tree
from treeviz.outcomes.impurity import TINY
from treeviz.outcomes.kinds import outcome_of

# The default alpha, as a share of the root's cost.
DEFAULT_SHARE = 0.01
# Alphas that differ by less than this share are the same, apart from rounding.
SAME = 1e-9


class PruningPath:
    """The nested subtrees that pruning gives as alpha rises, from the whole tree to its root."""

    def __init__(self, tree: Tree) -> None:
        assert tree.training is not None
        self.tree = tree
        target = outcome_of(tree).target
        weights = np.array([node.total for node in tree.nodes])
        self.costs: Floats = impurities(target, target.table_of(tree.nodes), tree.training) * weights / weights[0]
        # A node is a leaf from its own critical alpha until its parent's.
        self.critical = _critical_alphas(tree, self.costs.tolist())
        self.until = np.append(self.critical, np.inf)[tree.parents()]
        alphas = np.unique(np.append(self.critical[self.critical < np.inf], 0))
        self.alphas: Floats = alphas[np.append(alphas[1:] > alphas[:-1] * (1 + SAME), True)]

    def over_leaves(self, values: Floats, alphas: Floats) -> Floats:
        """For each of the rising `alphas`, the sum of the nodes' `values` over the leaves of its subtree."""
        reach = alphas * (1 + SAME)
        steps = len(alphas) + 1
        start = reach.searchsorted(self.critical)
        end = reach.searchsorted(self.until)
        values = values * (start < end)
        sums: Floats = (totals(start, values, steps) - totals(end, values, steps)).cumsum()[:-1]
        return sums.clip(0)

    def leaves(self) -> Ints:
        """How many each subtree has."""
        return self.over_leaves(np.ones(len(self.costs)), self.alphas).astype(np.intp)

    def typical_alphas(self) -> Floats:
        """For each subtree, an alpha from the middle of its range: the geometric mean, as Breiman uses."""
        roots = np.sqrt(self.alphas)
        return np.append(roots[:-1] * roots[1:], np.finfo(float).max / 2)

    def subtree(self, alpha: float) -> Tree:
        return cut(self.tree, (self.critical <= alpha * (1 + SAME)).tolist())


def _critical_alphas(tree: Tree, costs: list[float]) -> Floats:
    """The alpha from which each node is a leaf, or gone.

    Each subtree keeps a heap of the groups of splits that would be pruned together, most valuable on top. A split
    worth less per leaf than a group below it only stands as long as that group does, and so joins it.
    """
    critical = [0.0] * len(costs)
    heaps: dict[int, list[tuple[float, float, int]]] = {}
    for node in reversed(tree.nodes):
        if not node.children:
            continue
        *smaller, heap = sorted((heaps.pop(child, []) for child in node.children), key=len)
        for other in smaller:
            for group in other:
                heappush(heap, group)
        saving = costs[node.id] - sum(costs[child] for child in node.children)
        leaves = len(node.children) - 1
        while heap and -heap[0][0] * leaves > saving:
            _, more_saving, more_leaves = heappop(heap)
            saving, leaves = saving + more_saving, leaves + more_leaves
        # Alpha 0 keeps even the splits that save nothing.
        critical[node.id] = max(saving / leaves, TINY)
        heappush(heap, (-critical[node.id], saving, leaves))
        heaps[node.id] = heap
    if tree.training and tree.training.root_split and tree.nodes[0].children:
        critical[0] = np.inf
    for node in tree.nodes:
        for child in node.children:
            critical[child] = min(critical[child], critical[node.id])
    return np.array(critical)
