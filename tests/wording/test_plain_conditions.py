"""What is printed is plain, and true of the values that take the branch."""

import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from treeviz.errors import OptionError
from treeviz.model.notation import Notation
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Threshold, to_float32
from treeviz.model.tree import Feature, Node, Tree
from treeviz.options.style import make_style
from treeviz.wording.conditions import branch_texts
from treeviz.wording.nodes import Wording

SIGNS = {"≤": operator.le, "<": operator.lt, ">": operator.gt, "≥": operator.ge}


def edges(split, feature, **options):
    nodes = (Node(0, split, (1, 2)), Node(1, label=0), Node(2, label=1))
    tree = Tree(task="classification", classes=(0, 1), features=(feature,), nodes=nodes)
    wording = Wording(tree, make_style(**options))
    return [wording.branch(1), wording.branch(2)]


@given(
    st.integers(-(10**12), 10**12) | st.integers(20240101, 20241231), st.integers(1, 300), st.sampled_from(["<=", "<"])
)
def test_a_32_bit_threshold_is_true_of_every_whole_number(low, gap, op):
    split = Threshold("x", (to_float32(low) + to_float32(low + gap)) / 2, op=op, precision="float32")
    plain, whole = Feature("x", "numeric"), Feature("x", "numeric", notation=Notation(whole=True))
    for texts in (branch_texts(split, plain), edges(split, plain), edges(split, whole)):
        middle = int(float(texts[0].split()[1]))
        for value in (low, low + gap, *range(middle - 2, middle + 3)):
            sign, number = texts[0 if split.takes_first(value) else 1].split()
            assert SIGNS[sign](value, float(number))


@pytest.mark.parametrize(
    ("threshold", "notation", "options", "texts"),
    [
        (3.5, Notation(whole=True), {}, ["≤ 3", "≥ 4"]),
        (0.5, Notation(whole=True, flag=True), {}, ["= 0", "= 1"]),
        (20240122.0, Notation(), {}, ["≤ 20240122", "> 20240122"]),
        (5e6, Notation(), {"unit": ["x=$"]}, ["≤ $5,000,000", "> $5,000,000"]),
        (2.5, Notation(), {"unit": {"x": "kg"}}, ["≤ 2.5 kg", "> 2.5 kg"]),
    ],
)
def test_numbers_are_plain(threshold, notation, options, texts):
    assert edges(Threshold("x", threshold), Feature("x", "numeric", notation=notation), **options) == texts


def test_all_others_only_where_no_category_is_left_over():
    split = Categories("x", (("a",), ("b", "c", "d")))
    assert edges(split, Feature("x", "categorical", tuple("abcd"))) == ["a", "all others"]
    assert edges(split, Feature("x", "categorical", tuple("abcde"))) == ["a", "b, c, d"]


def test_ordered_categories_read_as_a_cut():
    feature = Feature("x", "categorical", tuple("abcd"), Notation(ordered=True))
    assert edges(Categories("x", (("c", "d"), ("a", "b"))), feature) == ["> b", "≤ b"]
    assert edges(Categories("x", (("a", "c"), ("b", "d"))), feature) == ["a, c", "b, d"]


def test_renaming_a_class_leaves_a_category_alone():
    split, feature = Categories("x", (("0",), ("1",))), Feature("x", "categorical", ("0", "1"))
    assert edges(split, feature, rename=["0=Died"]) == ["0", "1"]
    assert edges(split, feature, rename=["0=Died", "x:0=no"]) == ["no", "1"]
    assert edges(split, feature, rename={"x": {1: "yes"}}) == ["0", "yes"]


def test_captions_and_footnotes_are_reworded(tennis):
    text = treeviz.show(tennis, node=5, captions=["samples=days", "subtree=Below {node} {"])
    assert "days" in text and "samples" not in text and text.endswith("Below 5 {")
    assert "subtree" not in treeviz.show(tennis, node=5, captions={"subtree": ""})


@pytest.mark.parametrize("captions", [{"sampels": "n"}, {"subtree": "{node.__class__}"}, {"samples": ""}])
def test_bad_captions_are_refused(tennis, captions):
    with pytest.raises(OptionError, match="captions"):
        treeviz.show(tennis, captions=captions)


def test_a_split_without_an_answer_has_a_rule():
    tree = treeviz.from_model({"sky": {"sun": "go", "rain": "stay"}})
    wanted = "Node 0: IF sky = sun THEN go to node 1; IF sky = rain THEN go to node 2"
    assert treeviz.show(tree, "rules", node=0) == wanted


def test_a_long_imported_threshold_is_rounded_down_with_a_footnote():
    nodes = (Node(0, Threshold("x", 0.12345678901234567), (1, 2)), Node(1, value=1.0), Node(2, value=2.0))
    tree = Tree(task="score", features=(Feature("x", "numeric"),), origin=Origin("lightgbm"), nodes=nodes)
    text = treeviz.show(treeviz.Tree(tree), "rules")
    assert "IF x ≤ 0.123456 THEN" in text and "rounded down" in text
