import json
import re
from pathlib import Path

import numpy as np
import pytest

import treeviz
from tests.learn.support import leaves, mixed, outline, sound
from treeviz.errors import TableError
from treeviz.learn import assembly, parts
from treeviz.learn.pessimistic import estimated_errors

RECORDED = json.loads(Path(__file__).with_name("j48.json").read_text())
LINE = re.compile(r"(?:(\w+) (<=|>|=) ([^:]+))?(?:: (\w+) \(([\d.]+)(?:/([\d.]+))?\))?")


def assert_same_as_j48(tree, lines):
    parents = tree.model.parents()
    for node, line in zip(tree.nodes[1:] or tree.nodes, lines, strict=True):
        feature, operator, value, label, weight, errors = LINE.fullmatch(line).groups()
        if node.id:
            parent = tree.nodes[parents[node.id]]
            assert parent.feature == feature
            assert node.branch == value if operator == "=" else parent.threshold == float(value)
        assert node.is_leaf == bool(label)
        if label:
            assert node.prediction == label
            assert node.samples == pytest.approx(float(weight), abs=0.0051)
            assert node.samples - node.counts[label] == pytest.approx(float(errors or 0), abs=0.0051)


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: str(case["table"]["seed"]))
def test_the_tree_is_the_one_that_weka_printed(case):
    assert_same_as_j48(sound(treeviz.fit(mixed(**case["table"]), **case["options"])), case["tree"])


def test_the_recorded_trees_exercise_every_kind_of_pruning():
    trees = (treeviz.fit(mixed(**case["table"]), **case["options"]) for case in RECORDED)
    assert {node.pruning for tree in trees for node in tree.model.nodes} == {None, "collapsed", "cut", "raised"}


def test_pessimistic_estimates():
    # 6·(1 − 0.25^(1/6)), 9·(1 − 0.25^(1/9)) and 1 − 0.25 for leaves without errors; nothing for an empty one.
    counts = np.array([[6.0, 0], [0, 9], [1, 0], [0, 0]])
    assert estimated_errors(counts, 0.25) == pytest.approx([1.2378, 1.2848, 0.75, 0], abs=1e-4)


def test_a_tie_goes_to_the_class_seen_first():
    tree = treeviz.fit({"x": [1, 1], "y": ["b", "a"]})
    assert (tree.classes, tree.root.prediction, tree.root.is_tie) == (["b", "a"], "b", True)


def test_a_threshold_is_a_value_from_the_table():
    assert treeviz.fit({"x": [1, 2, 3, 7, 8, 9], "y": list("aaabbb")}).root.threshold == 3


@pytest.mark.parametrize("unit", [1e-300, 1e-7, 1e12, 1e300])
def test_columns_of_any_scale_are_split(unit):
    tree = treeviz.fit({"x": [value * unit for value in (1.0, 2, 3, 4, 5, 6)], "y": list("aaabbb")})
    assert tree.root.threshold == 3 * unit


def test_missing_values_are_shared_and_scale_the_gain():
    tree = sound(treeviz.fit({"x": [*"pppqq", None], "y": list("aaabba")}, prune=False))
    assert [child.samples for child in tree.root.children] == pytest.approx([3.6, 2.4])
    assert tree.model.nodes[0].unknown == (1, 0)
    assert tree.root.gain == pytest.approx(5 / 6 * 0.970951, abs=1e-6)


def test_whole_weights_are_repeated_rows():
    table = mixed(1)
    weights = np.random.default_rng(0).integers(1, 4, 200)
    repeated = {name: np.repeat(np.array(cells, dtype=object), weights).tolist() for name, cells in table.items()}
    assert outline(sound(treeviz.fit(table, weights=weights))) == outline(treeviz.fit(repeated))


def test_weights_that_add_up_to_one_still_give_the_tree():
    tree = sound(treeviz.fit(mixed(1), weights=np.full(200, 1 / 200)))
    assert outline(tree) == outline(treeviz.fit(mixed(1)))
    assert (tree.root.samples, tree.root.weight) == pytest.approx((200, 1))


def test_a_flood_of_empty_branches_is_joined(monkeypatch):
    table = {"a": [*"pppp", *"qqqqqq"], "b": [*"uuvv", *"uvwxyz"], "y": [*"aabb", *"cccccc"]}
    plain = treeviz.fit(table, algorithm="id3", criterion="gain-ratio")
    monkeypatch.setattr(assembly, "MAX_EMPTY", 2)
    joined = sound(treeviz.fit(table, algorithm="id3", criterion="gain-ratio"))
    assert (len(leaves(plain)), [leaf.branch for leaf in leaves(joined)]) == (7, ["u", "v", "other", "q"])
    row = {"a": ["p"], "b": ["z"]}
    assert joined.predict_proba(row).tolist() == plain.predict_proba(row).tolist()


def test_copying_rows_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(parts, "MAX_COPIES", 10)
    with pytest.raises(TableError, match="use algorithm='cart'"):
        treeviz.fit(mixed(0))


def test_a_chain_deeper_than_the_recursion_limit_is_pruned():
    x = np.arange(1050 * 25)
    assert sound(treeviz.fit(x[:, None], x // 25 % 2)).depth > 1000
