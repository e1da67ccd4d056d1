"""A tree and a table, set up so that the learner can score the columns at any node again."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from math import isclose
from typing import Literal

from treeviz.analysis.candidates import CandidateScorer, NodeRows
from treeviz.learn.fingerprint import fingerprint
from treeviz.model.training import Criterion, Training
from treeviz.model.tree import Tree
from treeviz.tables.table import Examples

# How the table stands to the tree: the one that treeviz learned it from; that one with other weights; another one;
# or, for a tree from elsewhere, one that does or does not give the counts that the tree has.
TableRelation = Literal["training", "reweighted", "other", "imported", "imported-alike"]


class SplitAudit:
    """`recount` gives the tree with the statistics of the examples, which the training table does not need."""

    def __init__(self, tree: Tree, examples: Examples, recount: Callable[[], Tree]) -> None:
        self.tree, self.examples, self._recount = tree, examples, recount
        self.training = tree.training or _nearest_training(tree, examples)
        self.scorer = CandidateScorer(examples, self.training)
        given = {column.name for column in examples.features}
        self.lacking = [feature.name for feature in tree.features if feature.name not in given]

    @cached_property
    def standing(self) -> TableRelation:
        own = self.tree
        if own.training is None:
            pairs = zip(own.nodes, self._recounted.nodes, strict=True)
            alike = not own.recounted and all(_close(one.samples, other.samples) for one, other in pairs)
            alike = alike and all(map(_close, own.nodes[0].counts or (), self._recounted.nodes[0].counts or ()))
            return "imported-alike" if alike else "imported"
        if own.training.fingerprint != fingerprint(self.examples):
            return "other"
        data, root = self.scorer.data, own.nodes[0]
        return "training" if own.recounted or _close(root.total, data.total / data.scale) else "reweighted"

    @property
    def counted(self) -> Tree:
        """The tree with the statistics of the table's rows."""
        return self.tree if self.standing == "training" and not self.tree.recounted else self._recounted

    def rows_at(self, nodes: Collection[int]) -> Iterator[NodeRows]:
        """The rows at those of these nodes that have any, shallowest first."""
        depths = self.tree.depths()
        deepest = max((depths[node] for node in nodes), default=-1)
        for found in self.scorer.rows_at_nodes(self.tree):
            if found.depth > deepest:
                return
            if found.node in nodes:
                yield found

    @cached_property
    def _recounted(self) -> Tree:
        return self._recount()


def _nearest_training(tree: Tree, examples: Examples) -> Training:
    """The algorithm whose tests are most like those of a tree that was learned elsewhere."""
    if examples.target.kind != "categorical":
        return Training("cart", "squared-error")
    named = tree.origin and tree.origin.criterion
    categorical = all(feature.kind == "categorical" for feature in tree.features)
    if any(len(node.children) > 2 for node in tree.nodes) or (categorical and not named and tree.task != "score"):
        return Training("id3", "gain")
    criterion: Criterion = "gini" if named == "gini" else "entropy"
    return Training("cart", criterion)


def _close(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)
