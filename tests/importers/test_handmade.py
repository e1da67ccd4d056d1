"""Trees as people write them, and as other programs print them."""

import json
import pickle
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

import treeviz
from tests.importers.support import branches, numbers
from treeviz.errors import NotAModel
from treeviz.importers.recognise import open_found, open_path

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

FILES = Path(__file__).parent / "fixtures" / "handmade"
X, Y = numbers(200)
MODEL = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, Y)
SKY = {"sky": {"sun": "no", "rain": {"wind": {"weak": "yes", "strong": "no"}}}}
AGE = {"age": {"<= 30": "young", "> 30": "old"}}
WIND = {"feature": "wind", "children": {"weak": {"label": "yes"}, "strong": {"label": "no"}}}
BINARY = {"feature": "age", "threshold": 30, "left": {"value": "young"}, "right": {"value": "old"}}


def d3(name, *children, **fields):
    return {"name": name, "children": list(children), **fields}


SHAPES = [
    ({"feature": "sky", "children": {"sun": {"label": "no"}, "rain": WIND}}, SKY),
    ({"tree": SKY, "accuracy": 0.9}, SKY),
    ({"sky": {"sun": {"label": "no"}, "rain": WIND}}, SKY),
    ({"attribute": "sky", "branches": [{"value": "sun", "node": "no"}, {"value": "rain", "node": WIND}]}, SKY),
    (d3("sky", d3("no", edge="sun"), d3("wind", d3("yes", edge="weak"), d3("no", edge="strong"), edge="rain")), SKY),
    (d3("sky", d3("sun", d3("no")), d3("rain", d3("wind", d3("weak", d3("yes")), d3("strong", d3("no"))))), SKY),
    (BINARY, AGE),
    ({"root": BINARY | {"feature": 1}, "feature_names": ["id", "age"]}, AGE),
    (d3("age > 30", d3("old"), d3("young")), AGE),
    ({"nodes": [BINARY | {"left": 1, "right": 2}, {"class": "young"}, {"class": "old", "left": -1, "right": -1}]}, AGE),
]


def saved(document, tmp_path):
    (tmp_path / "file.json").write_text(json.dumps(document))
    return tmp_path / "file.json"


@pytest.mark.parametrize(("document", "same"), SHAPES)
def test_home_made_json(document, same, tmp_path):
    assert treeviz.show(treeviz.load(saved(document, tmp_path)), "dict") == repr(same)


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": 0.9, "f1": 0.8},
        {"score": 0.9},
        {"accuracy": {"train": 0.9, "test": 0.8}},
        {"forest": {"a": 0.91, "b": 0.85}},
        {"model": {"lr": 0.1, "optimiser": "adam"}},
        {"compilerOptions": {"strict": True, "noEmit": False}},
        {"name": "app", "version": "1.0.0", "scripts": {"test": "jest"}},
        {"dependencies": {"d3": "^7.0.0", "vue": "^3.1.0"}},
        [{"name": "a", "label": "x"}, {"name": "b", "label": "y"}],
        {"scripts": {"test": "jest", "build": "tsc"}},
        {"rules": {"semi": "off", "quotes": "off", "eqeqeq": "error"}},
        {"name": "app", "nodes": {"web": {"name": "web", "env": {"PORT": "80"}}}},
        {"data": [{"a": 1}, {"a": 2}]},
        d3("flare", {"name": "a", "value": 3}, {"name": "b", "value": 4}),
    ],
    ids=str,
)
def test_other_json_that_was_only_found_is_no_tree(document, tmp_path):
    with pytest.raises(NotAModel, match=r'a tree is \{"outlook"'):
        open_found(saved(document, tmp_path))


def test_labels_of_several_lines():
    tree = treeviz.load(FILES / "two-line-labels.dot")
    assert (tree.classes, [node.samples for node in tree.nodes]) == (["drop", "keep"], [30, 12, 18, 7, 11])
    assert (branches(tree)[0], tree.root.entropy) == ("width: ≤ 4", None)
    tree = treeviz.load(FILES / "statistics-in-labels.dot")
    assert (tree.root.feature, tree.root.samples, tree.root.counts) == ("纹理", 17, None)
    assert tree.model.nodes[0].notes == ("entropy = 0.998", "gain = 0.381")
    tree = treeviz.load(FILES / "escape-in-name.dot")
    assert (tree.root.feature, tree.classes, tree.model.nodes[1].notes) == ("Soil", ["plant", "wait"], ("k2",))


def test_a_statistic_is_dropped_only_where_the_counts_give_it():
    text = r'digraph{a[label="f\nentropy = 1.0\ngain = 0.5"] b[label="p\n[2, 0]"] c[label="q\n[0, 2]"] %s}'
    tree = treeviz.from_model(text % "a->b[label=x] a->c[label=y]")
    assert (tree.root.counts, tree.model.nodes[0].notes) == ({"p": 2, "q": 2}, ("gain = 0.5",))


def test_samples_that_do_not_add_up_stay_as_notes():
    tree = treeviz.from_model(BINARY | {"n": 9, "left": {"label": "a", "n": 2}, "right": {"label": "b", "n": 3}})
    assert [(node.samples, node.notes) for node in tree.model.nodes] == [(None, (f"n = {n}",)) for n in (9, 2, 3)]


@pytest.mark.parametrize(
    "source",
    [
        {"纹理": {"清晰": "是", "!=清晰": "否"}},
        {"纹理==清晰": {"否": "否", "是": "是"}},
        {"纹理=?": {"清晰": "是", "模糊": "否"}},
        {"密度": {"小于0.381": "是", "大于0.381": "否"}},
        "{‘纹理’：{‘清晰’：‘是’，‘模糊’：‘否’}}",
    ],
    ids=str,
)
def test_chinese_conditions(source):
    assert treeviz.from_model(source).predict({"纹理": ["清晰", "模糊"], "密度": [0.2, 0.5]}).tolist() == ["是", "否"]


def test_a_column_by_position_in_a_wider_table():
    tree = treeviz.recount(FILES / "by-position.dot", FILES / "by-position.csv")
    assert [node.counts for node in tree.nodes[1:]] == [{0: 2, 1: 0}, {0: 0, 1: 2}]


def test_weka_text():
    tree = treeviz.load(FILES / "j48.txt")
    assert branches(tree) == ["soil: wet", "soil: dry", "heat: ≤ 21", "heat: > 21"]
    assert [(node.samples, node.errors) for node in tree.model.nodes[2:]] == [(8, None), (3, 1), (5, 0)]


def test_export_text():
    rows = pd.DataFrame(X).add_prefix("x")
    tree = treeviz.from_model(export_text(MODEL, decimals=7, show_weights=True))
    assert tree.predict(rows).tolist() == MODEL.predict(X).tolist()
    assert [node.counts for node in tree.nodes] == [node.counts for node in treeviz.from_model(MODEL).nodes]
    means = DecisionTreeRegressor(max_depth=2).fit(X, X[:, 0])
    assert treeviz.from_model(export_text(means, decimals=7)).predict(rows) == pytest.approx(means.predict(X), abs=1e-6)


def test_what_max_depth_cut_off_is_marked_and_answers_nothing():
    for text in export_graphviz(MODEL, max_depth=0), export_text(MODEL, max_depth=0):
        nodes = treeviz.from_model(text).model.nodes
        assert [(node.truncated, node.label, node.samples) for node in nodes[1:]] == [(True, None, None)] * 2


def test_a_pickle_opens_only_when_trusted(tmp_path):
    (tmp_path / "plain").write_bytes(pickle.dumps(MODEL))
    joblib.dump(MODEL, tmp_path / "packed", 3)
    for path in tmp_path / "plain", tmp_path / "packed":
        assert len(open_path(path, trust_pickle=True).read(0, 0).nodes) == MODEL.tree_.node_count
        with pytest.raises(treeviz.TreevizError, match="trust_pickle=True"):
            open_path(path)


@dataclass
class Own:
    attribute: str | None = None
    label: str | None = None
    kids: dict = field(default_factory=dict)


def test_node_objects():
    root = Own("sky", None, {"sun": Own(label="no"), "rain": Own("wind", None, {"weak": "yes", "strong": "no"})})
    assert treeviz.show(treeviz.from_nodes(root, children=lambda node: node.kids), "dict") == repr(SKY)
    root.kids["rain"].kids["weak"] = root
    with pytest.raises(treeviz.TreevizError, match="contains itself"):
        treeviz.from_nodes(root, "kids")


def test_nodes_that_are_positions_in_arrays():
    own = MODEL.tree_
    tree = treeviz.from_nodes(
        0,
        lambda i: [own.children_left[i], own.children_right[i]] if own.children_left[i] > 0 else [],
        feature=own.feature.__getitem__,
        threshold=own.threshold.__getitem__,
        label=lambda i: own.value[i].argmax(),
        samples=own.n_node_samples.__getitem__,
    )
    assert (tree.predict(pd.DataFrame(X).add_prefix("x")).tolist(), tree.root.samples) == (list(MODEL.predict(X)), 200)


def test_node_objects_5000_deep():
    root = Own(label="end")
    for _ in range(5000):
        root = Own("f", None, {"a": "leaf", "b": root})
    assert treeviz.from_nodes(root, "kids").depth == 5000


@pytest.mark.parametrize("kind", ["j48", "export_text", "dot", "own dot", "tree", "list", "json", "table"])
def test_random_damage(kind, tennis):
    text = {
        "j48": (FILES / "j48.txt").read_text(),
        "export_text": export_text(MODEL, show_weights=True),
        "dot": (FILES / "two-line-labels.dot").read_text(),
        "own dot": (FILES / "released-tennis.dot").read_text(),
        "tree": treeviz.show(tennis),
        "list": treeviz.show(tennis, "list"),
        "json": json.dumps(BINARY | {"left": WIND, "samples": 4, "right": {"counts": {"yes": 1, "no": 2}}}),
        "table": json.dumps(SHAPES[-1][0]),
    }[kind]
    pick, outcomes = random.Random(0), set()
    for _ in range(15 if "dot" in kind else 100):
        words = re.findall(r"[\w.]+|\W", text)
        place = pick.randrange(len(words))
        words[place : place + pick.choice([1, 1, 4])] = [
            pick.choice(["-1", "1e999", "", "\n", "[]", "null", *words[:9]])
        ]
        try:
            outcomes.add(bool(str(treeviz.from_model("".join(words) + "\n"))))
        except treeviz.TreevizError as error:
            outcomes.add("\n" in str(error) and "a message of several lines")
    assert outcomes == {True, False}
