"""Each text form that can be read back is the same tree."""

import ast
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import treeviz
from tests.routed_trees import trees
from treeviz.model.splits import Categories, Threshold

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

FILES = Path(__file__).parent / "fixtures" / "handmade"


def outline(tree):
    return [(node.feature, node.branch, node.prediction if node.is_leaf else None) for node in tree.nodes]


def again(tree, form="dict", **options):
    return treeviz.from_model(treeviz.to_dot(tree, **options) if form == "dot" else treeviz.show(tree, form, **options))


def as_learned(node):
    """With a missing side that training met, and no branch that nothing could take."""
    split = node.split
    if isinstance(split, Threshold):
        split = replace(split, missing=split.missing or 0, saw_missing=True)
    elif isinstance(split, Categories):
        groups = tuple(group or (f"only {index}",) for index, group in enumerate(split.groups))
        split = replace(split, groups=groups, saw_missing=split.missing is not None)
    return replace(node, split=split)


@settings(max_examples=40)
@given(trees())
def test_the_dict_has_every_split_exactly(model):
    model = replace(model, nodes=tuple(map(as_learned, model.nodes)))
    text = treeviz.show(treeviz.Tree(model), "dict")
    loaded = treeviz.from_model(text).model
    assert treeviz.from_model(ast.literal_eval(text)).model == loaded
    for ours, theirs in zip(loaded.nodes, model.nodes, strict=True):
        if isinstance(ours.split, Threshold | Categories):
            # How short a threshold is printed is no part of the test.
            split = replace(ours.split, shown=None) if isinstance(ours.split, Threshold) else ours.split
            # Below a branch that missing values do not take, their mark is dropped.
            assert replace(split, saw_missing=theirs.split.saw_missing) == theirs.split
        else:
            assert ours.split == theirs.split
        assert ours.split or loaded.classes[ours.label] == model.classes[theirs.label]


NAMES = st.sampled_from(["<=30", ">30", "= a", "a", "!=a", "yes", "no", "is present", "is missing", "a, b", "not a"])


@settings(max_examples=40)
@given(st.sampled_from(["f", "f <= 3", "f == a", "f=?", "label", "tree"]), st.lists(NAMES, min_size=2, unique=True))
def test_categories_that_look_like_conditions(feature, names):
    tree = treeviz.from_model({feature: {(name,): f"c{index}" for index, name in enumerate(names)}})
    for form in "dict", "list":
        assert again(tree, form).model.nodes[0].split == Categories(feature, tuple((name,) for name in names))


ROWS = st.lists(
    st.tuples(st.integers(0, 9), st.sampled_from([0.5, 1.25, 7.0, math.nan]), st.sampled_from("pqrs"), st.booleans()),
    min_size=8,
    max_size=30,
)


@settings(max_examples=40)
@given(ROWS, st.sampled_from(["id3", "c45", "cart"]), st.sampled_from(["en", "zh"]))
def test_learned_trees(rows, algorithm, lang):
    rows = [(0, 0.5, "p", True), (9, 7.0, "q", False), *rows]
    table = dict(zip(("n", "x", "c", "y"), map(list, zip(*rows, strict=True)), strict=True))
    tree = treeviz.fit(table, algorithm=algorithm, target="y")
    assert again(tree).predict(table).tolist() == tree.predict(table).tolist()
    whole = {name: [cell for cell, row in zip(own, rows, strict=True) if row[1] > 0] for name, own in table.items()}
    for form in ("tree", "list") if tree.root.children else ("tree",):
        loaded = again(tree, form, lang=lang)
        assert [(one[0], one[2]) for one in outline(loaded)] == [(one[0], one[2]) for one in outline(tree)]
        assert loaded.apply(whole).tolist() == tree.apply(whole).tolist()


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1, 2, 3, 4, None], "y": list("aabbb")},
        {"x": ["2024-01-01", "2024-01-04", "2024-02-01", "2024-03-01"], "y": list("aabb")},
        {"x": ["10%", "20%", "60%", "70%"], "y": ["1", "1", "02", "02"]},
        {"x": list("ppqqrrss"), "y": [True, True, False, False] * 2},
    ],
)
def test_the_dict_gives_the_models_answers(table):
    tree = treeviz.fit(table, algorithm="cart")
    assert tree.root.children and repr(again(tree).predict(table).tolist()) == repr(tree.predict(table).tolist())


@pytest.mark.parametrize(("task", "y"), [("regression", [1, 1, 15, 15]), ("classification", [0.5, 0.5, 1.5, 1.5])])
def test_numbers_keep_their_task(task, y):
    assert again(treeviz.fit({"x": [1, 2, 3, 4], "y": y}, algorithm="cart", task=task)).model.task == task


@pytest.mark.parametrize("form", ["tree", "dot"])
def test_counts_come_back(form, tennis, glasses):
    for tree in tennis, glasses:
        loaded = again(tree, form)
        assert (outline(loaded), loaded.model.target) == (outline(tree), tree.model.target)
        assert [node.counts for node in loaded.nodes] == [node.counts for node in tree.nodes]
        assert not any(node.notes for node in loaded.model.nodes)


def test_the_dot_of_the_first_release(tennis):
    loaded = treeviz.load(FILES / "released-tennis.dot")
    assert (outline(loaded), loaded.root.counts) == (outline(tennis), {"Yes": 9, "No": 5})


def test_ordered_categories_that_are_not_listed_are_refused():
    with pytest.raises(treeviz.TreevizError, match="ordered categories"):
        treeviz.from_model("node\n   0  stage?\n   1  ├─ ≤ F1 → a\n   2  └─ > F1 → b\n")


def test_notes_and_what_was_left_out_come_back():
    tree = treeviz.load(FILES / "statistics-in-labels.dot")
    assert again(tree, "tree").model.nodes == tree.model.nodes
    cut = treeviz.from_model({"x": {"<= 1": "a", "> 1": {"truncated": True}}})
    for form in "tree", "dict":
        assert again(cut, form).predict({"x": [0, 2]}).tolist() == ["a", None]


def test_rules_are_refused_with_the_reason(tennis):
    with pytest.raises(treeviz.TreevizError, match="rules merge"):
        again(tennis, "rules")
