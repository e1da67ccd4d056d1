"""Each key of a hand-made dict is understood, shown or named in a message."""

import json
from pathlib import Path
from types import SimpleNamespace as Node

import pytest

import treeviz
from treeviz.errors import ModelError, NotAModel, OptionError
from treeviz.importers.recognise import open_found

FILES = Path(__file__).parent / "fixtures" / "handmade"
A, B = {"label": "a"}, {"label": "b"}
X = {"feature": "x", "threshold": 3}
SIDES = {"left": A, "right": B}
LOW_IS_A = {"x": {"<= 3": "a", "> 3": "b"}}


def as_dict(source):
    return treeviz.show(source, "dict")


def test_nodes_wrapped_in_their_kind(cli):
    tree = treeviz.load(FILES / "tagged.json")
    assert [node.samples for node in tree.nodes] == [15, 10, 5]
    assert cli("show", FILES / "tagged.json", "--as", "dict").out == "{'size': {'<= 4.5': 0.1, '> 4.5': 0.8}}\n"


@pytest.mark.parametrize(
    ("source", "same"),
    [
        (X | {"left": {"Terminal": {"class": "a"}}, "right": {"Terminal": {"class": "b"}}}, LOW_IS_A),
        ({"x": {"<= 3": {"End": {"class": "a", "n": 2}}, "> 3": {"End": {"class": "b", "n": 1}}}}, LOW_IS_A),
        (X | {"left": {"counts": {"a": 3, "b": 1}}, "right": {"counts": {"b": 2}}}, LOW_IS_A),
        (X | SIDES | {"threshold": "3"}, LOW_IS_A),
        (X | SIDES | {"question": "x >= 3"}, {"x": {"< 3": "b", ">= 3": "a"}}),
        (X | SIDES | {"sign": ">"}, {"x": {"<= 3": "b", "> 3": "a"}}),
        (X | SIDES | {"decision_type": "<", "default_left": False}, {"x": {"< 3": "a", ">= 3 or missing": "b"}}),
        (X | SIDES | {"missing": "left"}, {"x": {"<= 3 or missing": "a", "> 3": "b"}}),
        (X | SIDES | {"split_type": "categorical"}, {"x": {"3": "a", (...,): "b"}}),
        ({"feature": "x", "condition": "> 3", "true": B, "false": A}, LOW_IS_A),
        ({"feature": "x", "split": 3, "value": 0.4} | SIDES, LOW_IS_A),
        (X | {"children": [B | {"edge": "> 3"}, A | {"edge": "<= 3"}]}, LOW_IS_A),
        (X | {"children": {">": B, "<=": A}}, LOW_IS_A),
        ({"name": "x <= 3", "children": {"right": B, "left": A}}, LOW_IS_A),
        (
            {"feature": "x", "branches": [{"op": ">", "value": 3, "node": B}, {"op": "<=", "value": 3, "node": A}]},
            LOW_IS_A,
        ),
        (X | {"left": A, "right": X | SIDES | B | {"is_leaf": True}}, LOW_IS_A),
        (X | {"left": {"label": "Leaf 1", "prediction": "a"}, "right": {"name": "leaf", "value": "b"}}, LOW_IS_A),
        ({"nodes": [A | {"id": 7}, B | {"id": 8}, X | {"id": 9, "left": 7, "right": 8}]}, LOW_IS_A),
        ({"tree": {1: {"<= 3": "a", "> 3": "b"}}, "feature_names": ["w", "x"]}, LOW_IS_A),
        (
            {"tree": X | {"left": {"value": [[3, 1]]}, "right": {"value": [[0, 2]]}}, "classes": [1, 2]},
            {"x": {"<= 3": 1, "> 3": 2}},
        ),
        ({"x": {float("nan"): "a", -1: "b", 1: "a"}}, {"x": {None: "a", "-1": "b", "1": "a"}}),
        ('// mine\n{"x": {"<= 3": "a", /* else */ "> 3": "b",}}', LOW_IS_A),
    ],
    ids=str,
)
def test_what_a_key_says_is_applied(source, same):
    assert as_dict(source) == as_dict(same)


@pytest.mark.parametrize(
    "source",
    [
        {"leaf": {"broad": "oak", "needle": "pine"}},
        {"counts": {"few": 1, "many": 0}},
        {"turn": {"left": "a", "right": "b", "test": "c"}},
        {"x": {"p": {"counts": {("few",): 1, ("many",): 0}}, "q": 1}},
        {"x": {"p": {"label": 1}, "q": {"label": "b"}}},
    ],
    ids=str,
)
def test_a_feature_may_have_a_fields_name(source):
    tree = treeviz.from_model(source)
    assert tree.root.feature == next(iter(source))
    assert treeviz.from_model(as_dict(tree)) == tree


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (X | {"left": A, "right": X | B | {"left": A, "right": None}}, "the child 'left', and none on the other"),
        (X | {"left": A, "right": X | B | {"lo": A, "hi": B}}, "'lo' is not understood"),
        (X | {"left": A, "right": X | {"value": 2, "lo": {"value": 1}}}, "'lo' is not understood"),
        (X | SIDES | {"otherwise": [A]}, "'otherwise' is not understood"),
        ({"x": {"p": {"y": {"m": "a", "n": "b"}, "label": "a"}, "q": "b"}}, "'y' is not understood"),
        (X | {"left": {"Leaf": {"odds": 0.1, "rows": 10}}, "right": B}, "keys 'odds', 'rows' has no label"),
        ({"x": {"p": {"Leaf": {"kind": "a", "odds": 2}}, "q": "b"}}, "mix text and numbers"),
        ({"x": {"p": {"counts": {"a": 3, "b": 1}}, "q": 1}}, "'counts' may be a feature or the classes"),
        (X | {"children": {"high": B, "low": A}}, "do not say which side each is"),
        (X | {"children": SIDES | {"missing": B}}, "do not say which side each is"),
        (X | {"left": {"name": "Yes", "value": 5}, "right": B}, "different answers under 'value', 'name'"),
        (X | {"left": {"label": "sunny", "class": "no"}, "right": B}, "different answers under 'label', 'class'"),
        (X | {"left": A | {"is_leaf": False}, "right": B}, "no leaf by its 'is_leaf'"),
        (X | SIDES | {"Threshold": 4}, "'threshold' twice"),
        (X | SIDES | {"operator": "about"}, "does not say how it is compared"),
        ('{"x": {"p": "a", "p": "b", "q": "c"}}', "the key 'p' twice"),
        ("{'x': {1: 'a', True: 'b'}}", "the key 1 twice"),
        ({"nodes": [X | {"left": 1, "right": 2}, A, B, A]}, "nodes 0, 3 are no node's children"),
        ({"nodes": [X | {"left": 1, "right": 2}, A, X | {"left": 1, "right": 5}]}, "node 5 is named as a child"),
        ({"tree": LOW_IS_A, "pruned_tree": LOW_IS_A}, "several trees"),
        ({"tree": X | SIDES, "operator": "<"}, "'operator' stands beside the tree"),
        ({"tree": {"x": {"p": 1, "q": 2}}, "class_names": ["a", "b"]}, "the class 2, and its 2 class names"),
        ({"tree": X | SIDES | {"feature": 2}, "feature_names": ["u"]}, "feature 2, and only 1 are named"),
        ({"x": {"p": Node(label="a"), "q": "b"}}, "a leaf holds SimpleNamespace"),
        ({"x": {"<=": "a", ">": "b"}}, "with no number"),
    ],
    ids=str,
)
def test_what_is_not_understood_is_named(source, words):
    with pytest.raises(ModelError, match=words):
        treeviz.from_model(source)


def test_other_keys_are_notes_or_are_reported(notes):
    split = X | SIDES | {"rule": "by law", "odds": {"a": 0.5}, "indices": [1, 2], "lineStyle": {"color": "red"}}
    tree = treeviz.from_model({"tree": split, "scaler": {"mean": 2}})
    assert tree.model.nodes[0].notes == ("rule = by law", "odds = {'a': 0.5}")
    warnings = [record.message for record in notes.records if record.levelname == "WARNING"]
    assert [text.rpartition(" ")[2] for text in warnings] == ["'lineStyle'", "'scaler'"] and "'indices'" in warnings[0]


@pytest.mark.parametrize("question", ["age > 30 and smoker", "18 < age <= 30", "age => 30", "sex = m or age > 3"])
def test_a_question_of_several_parts_is_no_threshold(question):
    assert treeviz.from_model({question: {"yes": "a", "no": "b"}}).root.feature == question


def test_an_open_threshold_is_reported(notes):
    treeviz.from_model({"x": {"< 3": "a", ">= 3": "b"}})
    assert not notes.text
    treeviz.from_model({"x": {"< 3": "a", "> 3": "b"}})
    assert "which takes a value on the threshold" in notes.text


@pytest.mark.parametrize(
    "document", [{"smoker": {"yes": 0.31, "no": 0.08}}, {"database": {"host": "up", "port": "down"}}], ids=str
)
def test_a_file_that_is_named_is_a_tree_and_one_that_is_found_must_show_it(document, cli):
    Path("t.json").write_text(json.dumps(document))
    assert cli("show", "t.json", "--as", "dict").out == f"{document}\n"
    with pytest.raises(NotAModel, match="could as well be settings"):
        open_found("t.json")


@pytest.mark.parametrize(
    "text",
    [
        '{"tree": {"smoker": {"yes": 0.31, "no": 0.08}}}',
        "{'smoker': {'yes': 0.31, 'no': 0.08}}",
        '{"sky": {"sun": "No", "rain": "Yes"}}',
        '{"x": {"<= 3": "a", "> 3": "b"}}',
        '{"sky": {"sun": "a", "rain": {"wind": {"weak": "b", "strong": "c"}}}}',
        json.dumps(X | SIDES),
    ],
)
def test_found_files_that_are_evidently_trees(text, tmp_path):
    (tmp_path / "t").write_text(text)
    assert open_found(tmp_path / "t").read(0, 0).nodes[0].split


def test_a_found_tree_with_a_fault_is_damaged_and_not_passed_over(tmp_path):
    (tmp_path / "t").write_text(json.dumps(X | {"left": A, "right": {"colour": "red"}}))
    with pytest.raises(ModelError, match="has no label") as refusal:
        open_found(tmp_path / "t")
    assert not isinstance(refusal.value, NotAModel)


def test_node_objects_whose_value_is_their_branch():
    root = Node(name="wind", children=[Node(name="go", value="weak"), Node(name="stay", value="strong")])
    assert as_dict(treeviz.from_nodes(root, branch="value")) == "{'wind': {'weak': 'go', 'strong': 'stay'}}"
    with pytest.raises(ModelError, match="say which with label="):
        treeviz.from_nodes(root)


def test_an_attribute_that_no_node_has():
    root = Node(name="wind", n=3, children={"weak": Node(name="go", n=1), "strong": Node(name="stay", n=2)})
    assert treeviz.from_nodes(root, samples="n").root.samples == 3
    with pytest.raises(OptionError, match="no node has the attribute 'count'"):
        treeviz.from_nodes(root, samples="count")
    with pytest.raises(OptionError, match="no node has the attribute 'children'"):
        treeviz.from_nodes(X | SIDES | A)
