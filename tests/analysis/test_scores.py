"""Scores and pooled statistics, on rows few enough to work out by hand."""

import numpy as np
import pytest

import treeviz
from treeviz.analysis.probabilities import Forecasts, Probabilities
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.scores import number_scores


def test_a_tie_is_half_a_pair_in_order():
    """Of the four pairs of a positive and a negative row, three are in order and one is tied."""
    proba = np.array([[0.9, 0.1], [0.5, 0.5], [0.2, 0.8]])
    assert Forecasts(Probabilities(proba, np.array([0, 1, 1, 2])), np.array([0, 0, 1, 1])).auc(1).value == 3.5 / 4


def test_r2_compares_sums_of_squares():
    assert number_scores(np.array([1.0, 2.0, 3.0]), np.array([1.0, 2.0, 4.0])).r2 == pytest.approx(1 - 1 / 2)


def test_pooled_leaves_have_the_variance_of_their_rows_together():
    values = [1.5, 2.5, 10.5, 14.5]
    tree = treeviz.fit({"x": range(4), "y": values}, max_depth=1, prune=False).model
    pooled = outcome_of(tree).pooled(tree.nodes[1:])
    assert (pooled.samples, pooled.mean, pooled.variance) == pytest.approx((4, 7.25, np.var(values)))
