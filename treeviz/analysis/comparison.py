"""The sizes of two trees, and how their answers compare."""

from typing import NamedTuple

from treeviz.analysis.predictions import tree_predictions
from treeviz.model.columns import Columns
from treeviz.model.tree import Tree
from treeviz.outcomes.scores import Scores

# So many partings have a number, in the figure and in the table.
MOST_NUMBERED = 99


class Size(NamedTuple):
    nodes: int
    leaves: int
    depth: int
    features: int


class Agreement(NamedTuple):
    """How the trees do on the same rows."""

    rows: int
    agreed: int
    # Without true values, or for a booster's scores, these are None.
    scores: tuple[Scores, Scores] | None = None
    # The mean absolute difference of numeric answers.
    difference: float | None = None
    # Whether the rows are test rows, and not the table that a tree may have been learned from.
    is_of_test_rows: bool = False


def size(tree: Tree) -> Size:
    return Size(len(tree.nodes), tree.leaf_count(), max(tree.depths()), len(tree.tested_features()))


def agreement(trees: tuple[Tree, Tree], columns: tuple[Columns, Columns], rows: int) -> Agreement:
    """A row that a tree cannot answer is not agreed on."""
    one, other = (tree_predictions(tree, own, rows) for tree, own in zip(trees, columns, strict=True))
    agreed, difference = one.agreement(other)
    return Agreement(rows, agreed, difference=difference)
