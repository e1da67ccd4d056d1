"""Each value of a categorical column against all its others, which is how textbooks have CART search for a test."""

from typing import NamedTuple

import numpy as np

from treeviz.analysis.candidates import CandidateScorer, NodeRows
from treeviz.learn.parts import RowParts, tally
from treeviz.outcomes.impurity import node_impurity

# Two values make only one test, and more than these make no small table.
FEWEST_VALUES, MOST_VALUES = 3, 16


class SingleValue(NamedTuple):
    # None for the missing value, which CART takes as one more category.
    category: str | None
    # Of the rows that have the value, and of the others.
    weights: list[float]
    impurities: list[float]

    @property
    def remainder(self) -> float:
        """The two sides' mean impurity: for Gini, the Gini index of the test."""
        return float(np.average(self.impurities, weights=self.weights))


def single_values(scorer: CandidateScorer, node: NodeRows, feature: str) -> list[SingleValue]:
    """Those that the node's rows have, in the column's order. Numbers and ordered categories have none."""
    data = scorer.data
    column = [own.name for own in data.features].index(feature)
    codes = data.codes[column].take(node.rows)
    present = np.unique(codes).tolist()
    if data.numeric[column] or not FEWEST_VALUES <= len(present) <= MOST_VALUES:
        return []
    names = [*data.features[column].categories, None]
    found = []
    for code in present:
        held = tally(data, RowParts(node.rows, (codes != code).astype(np.intp), node.fractions, 2))
        impurities = node_impurity(held.table, scorer.training.criterion)
        found.append(SingleValue(names[code], (held.weight / data.scale).tolist(), impurities.tolist()))
    return found
