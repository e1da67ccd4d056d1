"""A tree and a table, set up so that the learner can score the columns at any node again."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from treeviz.analysis.candidates import CandidateScorer, NodeRows
from treeviz.model.training import Criterion, Training
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.table import Examples

# How the table stands to the tree: the one that treeviz learned it from, or that `edit` counted it on; that one with
# other weights, or with a file that was changed since; another one; or, for a tree from elsewhere, one that does or
# does not give its counts.
# A tree that was learned from another model's probabilities is given only that model's classes.
TableRelation = Literal[
    "training", "by-hand", "classes-only", "reweighted", "edited", "other", "imported", "imported-alike"
]


class SplitAudit:
    """`counted` is the tree with the statistics of the examples, and `unscored` names the table's further columns."""

    def __init__(
        self, tree: Tree, examples: Examples, standing: TableRelation, counted: Tree, unscored: Sequence[str] = ()
    ) -> None:
        self.unscored = unscored
        self.tree, self.examples, self.standing, self.counted = tree, examples, standing, counted
        self.training = tree.training or nearest_training(tree, examples)
        self.scorer = CandidateScorer(examples, self.training)
        given = {column.name for column in examples.features}
        self.lacking = [feature.name for feature in tree.features if feature.name not in given]

    def rows_at(self, nodes: Collection[int]) -> Iterator[NodeRows]:
        """The rows at those of these nodes that have any, shallowest first."""
        depths = self.tree.depths()
        deepest = max((depths[node] for node in nodes), default=-1)
        for found in self.scorer.rows_at_nodes(self.tree):
            if found.depth > deepest:
                return
            if found.node in nodes:
                yield found


def nearest_training(tree: Tree, examples: Examples) -> Training:
    """The algorithm whose tests are most like those of a tree that was learned elsewhere."""
    kind = examples.target.as_target()
    if kind.algorithm == "cart":
        return Training(*kind.plainest)
    named = tree.origin and tree.origin.criterion
    categorical = all(feature.kind == "categorical" for feature in tree.features)
    has_many_ways = any(len(node.children) > 2 for node in tree.nodes)
    if has_many_ways or (categorical and not named and outcome_of(tree).is_prediction):
        return Training("id3", "gain")
    criterion: Criterion = "gini" if named == "gini" else "entropy"
    return Training("cart", criterion)
