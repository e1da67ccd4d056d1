"""Choosing one of a tree's cost-complexity subtrees by how trees of each size do on held-out folds."""

from typing import NamedTuple

import numpy as np

from treeviz.learn.complexity import PruningPath
from treeviz.model.segments import Floats
from treeviz.model.training import SizeChoice, SizeTrial
from treeviz.outcomes.impurity import TIE


class FoldSums(NamedTuple):
    """Weighted sums over held-out rows, with a row for each fold and a column for each subtree."""

    sums: Floats
    weights: Floats  # of each fold

    def means(self) -> Floats:
        """Of all the folds together."""
        return np.asarray(self.sums.sum(axis=0) / self.weights.sum())

    def standard_errors(self) -> Floats:
        """Of `means`, from how the folds differ."""
        return np.asarray((self.sums / self.weights[:, None]).std(axis=0, ddof=1) / len(self.weights) ** 0.5)


def choose_size(
    path: PruningPath, errors: FoldSums, losses: FoldSums, within_standard_error: bool
) -> tuple[float, SizeChoice]:
    """The alpha of the smallest subtree with the least loss, or with a loss within one standard error of the least.

    The standard error is that of the difference between the two, fold by fold. That of the loss itself is mostly how
    the folds differ for any tree, and would hide a real difference between rates of 3% and 13%.
    """
    means = losses.means()
    leaves = path.leaves().tolist()
    error_means = errors.means().tolist()

    def smallest_within(margins: Floats | float) -> int:
        return int(np.flatnonzero(means - means.min() <= margins + TIE * abs(means.min()))[-1])

    def trial(at: int) -> SizeTrial:
        return SizeTrial(leaves[at], float(means[at]), error_means[at])

    best = smallest_within(0.0)
    margins = losses._replace(sums=losses.sums - losses.sums[:, [best]]).standard_errors()
    chosen = smallest_within(margins) if within_standard_error else best
    return float(path.alphas[chosen]), SizeChoice(trial(chosen), trial(best), trial(0), float(margins[chosen]))
