"""A split of a number into several ranges, in routing, wording, rules, code and model.json."""

import numpy as np
import pytest
from msgspec.structs import replace

import treeviz
from tests.exporters.test_code import by_python, by_sql
from treeviz.errors import ModelError
from treeviz.model import storage
from treeviz.model.notation import Notation
from treeviz.model.splits import Ranges, branch_count
from treeviz.model.tree import Feature, Node, Tree

VALUES = [-5.0, 1.5, 1.5000001, 3.0, 3.1, 7.0, 7.5, None]
ROWS = [{"x": value} for value in VALUES]


def tree_of(missing, thresholds=(1.5, 3.0, 7.0), **notation):
    split = Ranges("x", thresholds, missing, True)
    count = branch_count(split)
    leaves = [Node(1 + at, label=at, samples=1, counts=tuple(np.eye(5)[at].tolist())) for at in range(count)]
    root = Node(0, split, tuple(range(1, 1 + count)), 0, samples=count, counts=(1.0,) * count + (0.0,) * (5 - count))
    features = (Feature("x", "numeric", notation=Notation(**notation)),)
    return treeviz.Tree(Tree(task="classification", classes=tuple("abcde"), features=features, nodes=(root, *leaves)))


@pytest.mark.parametrize(("missing", "answers"), [(1, "aabbccdb"), (4, "aabbccde")])
def test_each_value_takes_its_range(missing, answers):
    tree = tree_of(missing)
    assert "".join(tree.predict({"x": VALUES})) == answers
    assert "".join(tree.predict({"x": VALUES * 1000})) == answers * 1000
    assert "".join(by_python(tree, ROWS)) == "".join(by_sql(tree, ROWS)) == answers
    assert storage.decode(storage.encode(tree.model)) == tree.model


@pytest.mark.parametrize("missing", [1, 4])
@pytest.mark.parametrize("form", ["tree", "dict", "list"])
def test_text_forms_read_back(missing, form, tmp_path):
    tree = tree_of(missing)
    path = tmp_path / "tree.txt"
    path.write_text(treeviz.show(tree, form), "utf-8")
    assert treeviz.load(path).predict({"x": VALUES}).tolist() == tree.predict({"x": VALUES}).tolist()


def test_branches_in_words():
    assert [node.branch for node in tree_of(1).nodes[1:]] == ["≤ 1.5", "> 1.5, ≤ 3 or missing", "> 3, ≤ 7", "> 7"]
    whole = tree_of(4, (1.0, 2.0, 7.0), whole=True)
    assert all(f"─ {text} →" in str(whole) for text in ("≤ 1", "= 2", "≥ 3, ≤ 7", "≥ 8", "missing"))


def test_a_distribution_card_has_a_bar_for_each_range(tmp_path):
    table = {"x": [0.5, 2.5, 2.6, 9.0, None], "y": list("abbdb")}
    treeviz.render(tree_of(1), tmp_path / "tree.svg", data=table, target="y", cards="distribution", layout="right")
    text = (tmp_path / "tree.svg").read_text("utf-8")
    assert "&gt; 1.5, ≤ 3<" in text
    assert "&gt; 3, ≤ 7<" not in text


def test_rules():
    rules = treeviz.show(tree_of(4), "rules")
    assert all(rule in rules for rule in ("IF x ≤ 1.5 ", "IF 1.5 < x ≤ 3 ", "IF x > 7 ", "IF x is missing "))


def test_trees_with_other_ranges_part_at_the_root():
    assert "They do not" in str(treeviz.compare(tree_of(1), tree_of(1)))
    assert "They do not" not in str(treeviz.compare(tree_of(1), tree_of(1, (1.5, 3.0, 8.0))))


@pytest.mark.parametrize("thresholds", [(3.0, 1.5, 7.0), (1.5, 1.5, 7.0)])
def test_thresholds_must_rise(thresholds):
    model = tree_of(1).model
    root = replace(model.nodes[0], split=Ranges("x", thresholds, 1))
    with pytest.raises(ModelError, match="rising order"):
        storage.decode(storage.encode(replace(model, nodes=(root, *model.nodes[1:]))))


def test_regions_have_a_box_for_each_range():
    columns = {"x": np.linspace(0, 9, 40), "y": ["a"] * 40}
    assert "> 3, ≤ 7" in str(treeviz.chart("regions", tree_of(1), columns, target="y", feature="x"))
