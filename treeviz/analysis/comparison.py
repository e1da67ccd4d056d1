"""The sizes of two trees, and how their answers compare."""

from typing import NamedTuple

import numpy as np

from treeviz.analysis.alignment import CLOSE, same_classes
from treeviz.analysis.predictions import Predictions
from treeviz.model.routing import Columns
from treeviz.model.tree import Tree
from treeviz.outcomes.scores import Scores
from treeviz.tables.categories import UNKNOWN

# So many partings have a number, in the figure and in the table.
MOST_NUMBERED = 99


class Size(NamedTuple):
    nodes: int
    leaves: int
    depth: int
    features: int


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


def agreement(trees: tuple[Tree, Tree], columns: tuple[Columns, Columns], rows: int) -> Outcome:
    """A row that a tree cannot answer is not agreed on."""
    found = [Predictions(tree, own, rows) for tree, own in zip(trees, columns, strict=True)]
    if trees[0].task == "classification":
        same = np.array([*same_classes(*trees), UNKNOWN])
        return Outcome(rows, int((same[found[0].positions()] == found[1].positions()).sum()))
    one, other = (own.values() for own in found)
    gaps = np.abs(one - other)
    difference = None if np.isnan(gaps).all() else float(np.nanmean(gaps))
    return Outcome(rows, int(np.isclose(one, other, rtol=CLOSE, atol=0).sum()), difference=difference)
