import json
import pprint

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.importers.support import branches
from treeviz.importers.handmade.dicts import literals

FISH = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}
MELON = {"纹理": {"清晰": {"根蒂": {"蜷缩": "是", "硬挺": "否"}}, "模糊": "否"}}


def test_the_same_label_in_two_places_is_two_nodes():
    tree = treeviz.from_model(FISH)
    assert [(node.feature, node.branch, node.prediction) for node in tree.nodes] == [
        ("no surfacing", None, None),
        (None, "0", "no"),
        ("flippers", "1", None),
        (None, "0", "no"),
        (None, "1", "yes"),
    ]
    assert (tree.root.samples, tree.root.entropy, tree.root.gain) == (None, None, None)
    assert tree.predict({"no surfacing": [1, 1, 0], "flippers": [1, 0, 1]}).tolist() == ["yes", "no", "no"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "write",
    [
        repr,
        json.dumps,
        lambda tree: json.dumps(tree, ensure_ascii=False, indent=2),
        lambda tree: f"# ID3\nmy_tree = {pprint.pformat(tree, width=20, sort_dicts=False)}\n",
    ],
)
def test_a_dict_as_people_save_it(write, encoding, tmp_path):
    (tmp_path / "tree.txt").write_text(write(MELON), encoding)
    assert treeviz.load(tmp_path / "tree.txt") == treeviz.from_model(MELON)


def test_numpy_scalars_as_objects_and_as_printed():
    tree = {np.str_("a"): {np.int64(1): np.True_, np.float64(2.5): np.False_}}
    for source in tree, repr(tree):
        imported = treeviz.from_model(source)
        assert (branches(imported), repr(imported.classes)) == (["a: 1", "a: 2.5"], "[False, True]")


def test_values_are_kept_as_typed():
    source = {"R&D <5": {"None": "none", "TRUE": "<b>", "007": "C:\\new\\"}}
    for tree in map(treeviz.from_model, (source, repr(source), json.dumps(source))):
        assert branches(tree) == ["R&D <5: None", "R&D <5: TRUE", "R&D <5: 007"]
        assert tree.classes == ["<b>", "C:\\new\\", "none"]


@pytest.mark.parametrize(
    ("source", "texts", "at_threshold"),
    [
        ({"d": {"<=0.381": "low", ">0.381": "high"}}, ["d: ≤ 0.381", "d: > 0.381"], "low"),
        ({"d": {"≥ 0.381": "high", "< 0.381": "low"}}, ["d: < 0.381", "d: ≥ 0.381"], "high"),
        ({"d <= 0.381?": {"否": "high", "是": "low"}}, ["d: ≤ 0.381", "d: > 0.381"], "low"),
        ({"d>=0.381": {True: "high", False: "low"}}, ["d: < 0.381", "d: ≥ 0.381"], "high"),
    ],
)
def test_numeric_tests(source, texts, at_threshold):
    tree = treeviz.from_model(source)
    assert branches(tree) == texts
    assert tree.predict({"d": [0.1, 0.381, 0.9]}).tolist() == ["low", at_threshold, "high"]


def test_bands_are_categories():
    tree = treeviz.from_model({"age": {"<=30": {"age": {"<=30": 0, ">30": 1}}, "31-40": 1, ">40": 0}})
    assert tree.model.features[0].categories == ("<=30", "31-40", ">40", ">30")


def test_fractional_leaves_make_a_regression_tree():
    assert treeviz.from_model({"a": {"x": 1.5, "y": 2}}).model.task == "regression"
    assert treeviz.from_model({"a": {"x": 1, "y": 0}}).classes == [0, 1]


def test_a_chain_5000_deep():
    tree = "end"
    for _ in range(5000):
        tree = {"f": {"a": "leaf", "b": tree}}
    text = '{"f": {"a": "leaf", "b": ' * 5000 + '"end"' + "}}" * 5000
    assert treeviz.from_model(tree).depth == 5000
    assert treeviz.from_model(text) == treeviz.from_model(text.replace('"', "'")) == treeviz.from_model(tree)


def test_a_dict_that_holds_itself_or_doubles_endlessly_is_refused(monkeypatch):
    monkeypatch.setattr("treeviz.importers.handmade.labels.nodes.MAX_NODES", 1000)
    loop = {"f": {}}
    loop["f"]["a"] = loop
    doubling = "leaf"
    for _ in range(60):
        doubling = {"f": {"a": doubling, "b": doubling}}
    for source, words in (loop, "contains itself"), (doubling, "limit of 1,000"):
        with pytest.raises(treeviz.TreevizError, match=words):
            treeviz.from_model(source)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({}, "an empty dict"),
        ({"a": {"x": 1}, "b": {"y": 2}}, "keys 'a', 'b' where one feature should be"),
        ({"a": "yes"}, "no dict of branches"),
        ({"a": {"x": None}}, "a leaf holds NoneType"),
        ({"a": {"x": [1, 2]}}, "a leaf holds list"),
        ({"a": {1: "x", "1": "y"}}, "two branches for '1'"),
        ("{'a': {'x': 'y'}", "cut short"),
        ("{'a': {'x' 'y'}}", "neither JSON nor a printed dict"),
        ("{'a': {'x': print('y')}}", "neither JSON nor a printed dict: .print"),
    ],
)
def test_other_shapes_are_refused(source, words):
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(source)


SCALARS = st.text() | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.none()


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12))
def test_whatever_python_or_json_prints_reads_back(value):
    assert literals.parse(repr(value)) == literals.parse(json.dumps(value)) == value
