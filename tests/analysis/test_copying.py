import copy
import pickle

import numpy as np
import pytest

import treeviz
from treeviz.analysis.distributions import distributions_of

pytestmark = pytest.mark.parametrize("copied", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
TABLE = {"x": [0.5, 1.5, 2.5, 3.5] * 3, "y": ["a", "b", "b", "a"] * 3}


def test_distributions_can_be_copied_part_way_down_the_tree(copied):
    tree = treeviz.fit(TABLE, algorithm="cart").model
    original = distributions_of(tree, {"x": np.array(TABLE["x"])}, np.array([0, 1, 1, 0] * 3))
    assert np.sum(original.of(tree.nodes[0]).bins) == 12
    twin = copied(original)
    assert [twin.of(node) for node in tree.nodes] == [original.of(node) for node in tree.nodes]


def test_a_cross_validation_can_be_copied(copied):
    original = treeviz.cross_validate(TABLE, algorithm="cart", cv=3)
    assert copied(original).scores == original.scores == [1, 1, 1]
