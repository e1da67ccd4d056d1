"""The vectorised router against a plain one that takes a row at a time."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.routed_trees import CLASSES, chain, plain_visits, random_rows, trees
from treeviz.analysis.paths import route
from treeviz.analysis.predictions import predict, predict_proba
from treeviz.model import routing

ROWS = 120
COLUMNS = random_rows(ROWS)
# Small enough that these rows need several blocks and batches, and that categories are searched for.
CRAMPED = {"BLOCK_ROWS": 16, "FEWEST_BLOCK_ROWS": 16, "BATCH": 8, "MOST_LISTED": 0}


@given(trees())
def test_walk(tree):
    found = [({}, set()) for _ in range(ROWS)]
    for visits in routing.walk(tree, COLUMNS, ROWS):
        for row, node, fraction, shared in zip(*visits, strict=True):
            found[row][0][node] = fraction
            found[row][1].update([node] if shared else [])
    assert found == [plain_visits(tree, COLUMNS, row) for row in range(ROWS)]


@given(trees(), st.booleans())
def test_leaves_and_predictions(tree, cramped):
    with mock.patch.multiple(routing, **(CRAMPED if cramped else {"STEPS": routing.STEPS})):
        leaves, proba, labels = (call(tree, COLUMNS, ROWS) for call in (routing.leaves, predict_proba, predict))
    for row in range(ROWS):
        visits, shared = plain_visits(tree, COLUMNS, row)
        ends = {tree.nodes[node]: fraction for node, fraction in visits.items() if not tree.nodes[node].split}
        assert leaves[row] == next((node.id for node, fraction in ends.items() if fraction == 1), -1)
        if sum(ends.values()) < 1 - 1e-9:
            assert labels[row] is None and np.isnan(proba[row]).all()
            continue
        wanted = sum(fraction * leaf_proba(tree, node) for node, fraction in ends.items())
        assert proba[row] == pytest.approx(wanted)
        assert labels[row] == CLASSES[np.argmax(wanted.round(9)) if shared else next(iter(ends)).label]


def leaf_proba(tree, leaf):
    node, parents = leaf, tree.parents()
    while node.samples == 0 and node.id:
        node = tree.nodes[parents[node.id]]
    return (
        np.divide(node.counts, node.samples)
        if node.samples
        else np.eye(len(CLASSES))[leaf.label if node is leaf else 0]
    )


@given(trees(), st.integers(0, ROWS - 1))
def test_a_route(tree, row):
    found = route(tree, COLUMNS, row)
    assert (found.fractions, found.shared) == plain_visits(tree, COLUMNS, row)
    assert [line[-1] for line in found.lines()] == found.ends


def test_a_chain_of_5000():
    values = np.arange(0, 5001, 7)
    assert predict(chain(5000, 1), {"x": values}, len(values)).tolist() == (values % 2).tolist()


def test_no_rows(tennis):
    columns = {name: np.zeros(0, int) for name in tennis.features}
    assert predict_proba(tennis.model, columns, 0).shape == (0, 2)
