"""Small trees compare whole columns, and must send each row where a split's own test does."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from treeviz.model import routing
from treeviz.model.columns import packed_for
from treeviz.model.splits import Presence, Threshold
from treeviz.model.tree import Feature, Node, Tree, in_preorder

BOUNDS = [-1.0, 0.0, 0.1, float(np.float32(0.1)), 0.15, 2.0**24 + 1, 1e39]
NEAR = [np.nextafter(bound, side) for bound in BOUNDS for side in (-np.inf, np.inf)]
VALUES = np.array([*BOUNDS, *NEAR, np.nan, np.inf, -np.inf])


@st.composite
def trees(draw):
    nodes, precisions = {0: Node(0)}, draw(st.sampled_from([["float32"], ["float64"], ["float32", "float64"]]))
    for _ in range(draw(st.integers(1, 20))):
        at, name = draw(st.sampled_from([key for key in nodes if not nodes[key].split])), draw(st.sampled_from("ab"))
        op, precision = draw(st.sampled_from(["<", "<="])), draw(st.sampled_from(precisions))
        cut = Threshold(name, draw(st.sampled_from(BOUNDS[:-1])), draw(st.integers(0, 1)), op=op, precision=precision)
        pair = len(nodes), len(nodes) + 1
        nodes[at] = Node(at, Presence(name) if draw(st.integers(0, 19)) == 19 else cut, pair)
        nodes |= {child: Node(child) for child in pair}
    return Tree(task="score", features=(Feature("a", "numeric"), Feature("b", "numeric")), nodes=in_preorder(nodes))


def leaf_of(tree, row):
    node = tree.nodes[0]
    while split := node.split:
        value = row[split.feature]
        is_first = isinstance(split, Presence) or value != value or split.takes_first(value)
        node = tree.nodes[node.children[split.missing if value != value else int(not is_first)]]
    return node.id


@given(trees())
def test_rows_reach_the_leaf_that_the_splits_name(tree):
    a, b = (own.ravel() for own in np.meshgrid(VALUES, VALUES))
    times = routing.FEWEST_COMPARED_ROWS // len(a) + 1
    columns = {"a": np.tile(a, times), "b": np.tile(b, times)}
    expected = [leaf_of(tree, {"a": one, "b": other}) for one, other in zip(a.tolist(), b.tolist(), strict=True)]
    for own in (columns, packed_for([tree], columns)):
        assert routing.leaves(tree, own, len(a) * times).tolist() == expected * times
