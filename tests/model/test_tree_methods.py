import copy
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from treeviz.model.routing import router
from treeviz.model.splits import Threshold
from treeviz.model.stats import gini_gain
from treeviz.model.tree import Feature, Node, Tree


def five_nodes():
    nodes = (
        Node(0, Threshold("x", 1.0), (1, 4), counts=(4, 4)),
        Node(1, Threshold("x", 1.0), (2, 3), counts=(4, 2)),
        Node(2, counts=(2, 1)),
        Node(3, counts=(2, 1)),
        Node(4, counts=(0, 2)),
    )
    return Tree(task="classification", classes=("a", "b"), features=(Feature("x", "numeric"),), nodes=nodes)


def test_lines_from_the_root_and_the_number_of_leaves():
    tree = five_nodes()
    assert [tree.line_to(node) for node in range(5)] == [[0], [0, 1], [0, 1, 2], [0, 1, 3], [0, 4]]
    assert tree.leaf_count() == 3


def test_gini_gain():
    tree = five_nodes()
    assert [gini_gain(tree, node) for node in tree.nodes[:3]] == [pytest.approx(1 / 2 - 6 / 8 * 4 / 9), 0, None]


def test_trees_that_are_used_in_turn_each_keep_one_router_across_threads():
    trees = [five_nodes(), five_nodes()]
    with ThreadPoolExecutor(4) as pool:
        routers = list(pool.map(router, trees * 20))
    assert routers == routers[:2] * 20
    assert routers[0] is not routers[1]


def test_a_router_is_not_saved_or_copied_and_dies_with_its_tree():
    tree = five_nodes()
    before = pickle.dumps(tree), msgspec.json.encode(tree)
    kept = weakref.ref(router(tree))
    assert (pickle.dumps(tree), msgspec.json.encode(tree)) == before
    for twin in copy.copy(tree), copy.deepcopy(tree), msgspec.structs.replace(tree, target="y"):
        assert router(twin) is not kept()
    assert kept() is not None
    del tree
    assert kept() is None
