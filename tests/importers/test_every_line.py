"""Each line, edge and label of hand-made DOT and of printed text is understood, shown or named in a message."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, export_graphviz, export_text

import treeviz
from treeviz.errors import ModelError

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

FILES = Path(__file__).parent / "fixtures" / "handmade"
REPORT = (FILES / "c45-report.txt").read_text()
J48 = (FILES / "j48.txt").read_text()
STUMP = DecisionTreeClassifier().fit([[1], [2], [4], [5]], list("aabb"))
LOW_IS_A = "{'x': {'<= 3': 'a', '> 3': 'b'}}"


def dot(root="x <= 3", first="a", second="b", edges=("yes", "no")):
    nodes = f'r [label="{root}"] p [label="{first}"] q [label="{second}"]'
    return f'digraph {{ {nodes} r -> p [label="{edges[0]}"] r -> q [label="{edges[1]}"] }}'


def as_dict(source):
    return treeviz.show(source, "dict")


def test_a_heading_above_each_answer(cli):
    assert cli("show", FILES / "heading-leaf.dot", "--as", "dict").out == "{'size': {'<= 4': 'no', '> 4': 'yes'}}\n"
    refused = cli("show", FILES / "heading-leaf2.dot")
    assert refused.code == 1 and "every leaf starts with 'Effect'" in refused.err
    mended = (FILES / "heading-leaf2.dot").read_text().replace("Effect", "Effect:")
    assert treeviz.from_model(mended).predict({"size": [4, 5]}).tolist() == [-2, 4]


@pytest.mark.parametrize(
    "text",
    [
        dot(first=r"Leaf 1\nclass = a", second=r"Leaf 2\nclass = b"),
        dot(first=r"Leaf\na", second=r"Leaf\nb"),
        dot(first=r"Group I\nprediction: a", second=r"Group II\nprediction: b"),
        dot(first=r"a\nresult: good", second=r"b\nclass = 1"),
        dot(first="Play = a", second="Play = b"),
        dot(first="a (n=3)", second="b (n=2)"),
        dot(first="a: 3, b: 0", second="a: 1, b: 4"),
        dot(r"Node 0\nx <= 3"),
        dot(r"x\n> 3?", edges=("no", "yes")),
        dot(r"Feature: x\nThreshold: 3", edges=("<=", ">")),
        dot("x", edges=(r"<= 3\nn = 5", r"> 3\nn = 4")),
        'digraph { r [label="x <= 3"] edge [label=no] r -> b edge [label=yes] r -> a }',
        'digraph { r [label="x <= 3"] { edge [label=no] r -> b } r -> a [label=yes] r -> gap [style=invis] }',
        'digraph { r [label="x <= 3"] r -> b [label="n=4" headlabel=False] r -> a [label="n=5" headlabel=True] }',
        r'digraph { node [shape=record] r [label="{x \<= 3|n = 9}"] a [label="{<f>\N|n = 4}"] r -> a r -> b }',
    ],
)
def test_labels_as_people_write_them(text):
    assert as_dict(text) == LOW_IS_A


@pytest.mark.parametrize(
    "leaves",
    [("2.5", "4"), (r"samples = 5\nmse = 0.1\nvalue = 2.5", r"samples = 4\nvalue = 4"), ("risk: 2.5", "risk: 4")],
)
def test_leaves_that_answer_with_numbers(leaves):
    tree = treeviz.from_model(dot("x <= 3", *leaves))
    assert (tree.model.task, tree.predict({"x": [3, 4]}).tolist()) == ("regression", [2.5, 4])


def test_counts_on_lines_of_their_own_and_in_brackets():
    tree = treeviz.from_model(dot(first=r"a\na: 3\nb: 1", second=r"b\na: 0\nb: 2"))
    assert (tree.root.samples, tree.root.counts) == (6, {"a": 3, "b": 3})
    tree = treeviz.from_model('digraph { f -> "a (3)" [label=p] f -> "a (2)" [label=q] f -> "b (4)" [label=r] }')
    assert (tree.classes, tree.model.nodes[1].notes) == (["a", "b"], ("(3)",))
    assert treeviz.from_model(dot(first="Low (0)", second="High (1)")).classes == ["High (1)", "Low (0)"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (dot(first=r"Income\n<=50K", second=r"Income\n>50K"), "every leaf starts with 'Income'"),
        (dot(first=r"Effect\nCATE = 2", second=r"Effect\nCATE = 3"), "every leaf starts with 'Effect'"),
        (dot(first="samples = 3"), "leaf p gives no one answer"),
        (dot(first=r"class = a\nprediction = b"), "gives the answers 'a', 'b'"),
        (dot(first=""), "node p has an empty label"),
        (dot(r"Decision\nx <= 3"), "may test 'Decision' or 'x <= 3'"),
        (dot(r"x\nThreshold: 3"), "does not say how it is compared"),
        ("digraph { r -> a [label=p xlabel=q] r -> b [label=s] }", "has the labels 'p', 'q'"),
        ("digraph { r -> a [label=very hot] r -> b [label=cold] }", "'hot' is no attribute"),
        ("digraph { r -> a [label=p] a [name=x] }", "attribute 'name'"),
        (dot(edges=("no", "yes")).replace("}", 'p [label="y <= 1"] p -> c p -> d }'), "an edge has no label"),
        (dot() + " r -> s", "not valid DOT"),
    ],
)
def test_labels_that_could_mean_two_things(text, words):
    with pytest.raises(ModelError, match=words):
        treeviz.from_model(text)


def test_what_is_no_part_of_the_tree_is_reported(notes):
    assert as_dict(FILES / "repeated-edges.dot") == "{'size': {'< 4': 'no', '>= 4': 'yes'}}"
    assert as_dict(FILES / "trailing-text.dot") == "{'size': {'<= 4': 'no', '> 4': 'yes'}}"
    assert as_dict(dot().replace("}", "forgotten }")) == LOW_IS_A
    assert all(text in notes.text for text in ("'start'", "'Rules found: 2'", "'forgotten'"))


def test_export_graphviz_that_was_changed_by_hand():
    text = export_graphviz(STUMP, feature_names=["x"], class_names=["a", "b"])
    swapped = text.replace("True", "@").replace("False", "True").replace("@", "False")
    assert treeviz.from_model(swapped).predict({"x": [1, 5]}).tolist() == ["b", "a"]
    assert treeviz.from_model(text.replace("[2, 0]\\nclass = a", "[2, 0]\\nclass = c")).nodes[1].prediction == "c"
    shares = text.replace("[2, 2]", "[0.5, 0.5]").replace("[2, 0]", "[1, 0]").replace("[0, 2]", "[0, 1]")
    root = treeviz.from_model(shares).model.nodes[0]
    assert (root.samples, root.weight, root.counts) == (4, None, None)


def test_thresholds_that_rounding_has_merged():
    rows = np.array([[1e-5], [2e-5], [3e-5]])
    model = DecisionTreeClassifier().fit(rows, list("aba"))
    for export, keyword in (export_text, "decimals"), (export_graphviz, "precision"):
        with pytest.raises(ModelError, match=f"export it with {keyword}=8"):
            treeviz.from_model(export(model))
        assert treeviz.from_model(export(model, **{keyword: 8})).apply(rows).tolist() == model.apply(rows).tolist()


def test_export_text_gives_weights(cli):
    tree = treeviz.load(FILES / "balanced-weights.txt")
    assert [(node.samples, node.weight) for node in tree.nodes] == [(None, 10), (None, 5), (None, 5)]
    model = DecisionTreeClassifier(max_depth=1, class_weight="balanced").fit([[1], [2], [3], [4]], [0, 1, 0, 0])
    Path("t.txt").write_text(export_text(model, show_weights=True))
    shown = cli("show", "t.txt").out
    assert "weight" in shown.splitlines()[0] and not re.search("samples|missing", shown)
    assert treeviz.load("t.txt").root.counts == pytest.approx({0: 2, 1: 2})
    assert cli("render", "t.txt", "-o", "t.svg", "-o", "t.html", "-o", "t.dot").code == 0


def test_quinlans_tree(cli):
    assert cli("predict", FILES / "c45.txt", FILES / "c45.csv").out.count("\nDon't Play,") == 2
    tree = treeviz.load(FILES / "c45.txt")
    assert tree.predict(FILES / "c45.csv").tolist() == ["Don't Play"] * 2
    assert (tree.root.counts, tree.root.gain) == ({"Play": 9, "Don't Play": 5}, pytest.approx(0.247, abs=5e-4))


def test_quinlans_report_with_subtrees_and_sets(notes):
    tree = treeviz.from_model(REPORT)
    rows = {"soil": ["dry"] * 4, "heat": [21, 22, 22, 22], "month": ["may", "may", "june", "june"]}
    assert tree.predict(rows | {"depth": [0, 0, 100, 101]}).tolist() == ["wait", "plant", "wait", "plant"]
    assert [node.samples for node in tree.nodes] == [40, 10, 30, 12, 18, 7, 11, 8, 3]
    assert "the simplified one" in notes.text
    # The simplified tree's second numbers are not rows that it gets wrong.
    for own in tree, treeviz.from_model(REPORT.partition("Simplified Decision Tree:")[2]):
        assert (own.model.nodes[1].errors, own.model.nodes[1].notes) == (None, ("estimated errors = 1.3",))
    unpruned = treeviz.from_model(REPORT.partition("Simplified")[0])
    assert [node.errors for node in unpruned.model.nodes[3:]] == [5, 7]


def test_quinlans_lone_leaf_and_a_subtree_too_many():
    assert treeviz.from_model("Decision Tree:\n Play (14.0/5.0)\n").root.samples == 14
    tree = treeviz.from_model("a = x: yes (2.0)\na = y:[S??]\na = z: no (1.0)\n")
    assert tree.predict({"a": ["x", "y"]}).tolist() == ["yes", None]


def test_a_missing_value_is_answered_by_the_leaves_shares():
    # Of 20 rows, 12 * 5/12 + 8 = 13 are no, though the larger leaf says yes.
    tree = treeviz.from_model("a = x: yes (12.0/5.0)\na = y: no (8.0)\n")
    assert tree.predict({"a": [None, "x"]}).tolist() == ["no", "yes"]
    assert tree.predict_proba({"a": [None, "x"]})[0].tolist() == pytest.approx([13 / 20, 7 / 20])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (REPORT.replace("Subtree [S2]", "Subtree [S3]"), r"lacks the subtree \[S2\]"),
        (REPORT.replace(":[S2]", ": wait (11.0)"), r"no branch leads to the subtree \[S2\]"),
        (REPORT.replace(":[S2]", ":[S1]"), r"lacks the subtree \[S1\]"),
        (REPORT.replace("21.5 :", "21.5 [20,23]:"), "is soft"),
        (REPORT.replace("> 21.5", "> 25"), "not two sides of one threshold"),
        (REPORT * 2, "holds 4 trees"),
        (J48 * 2, "holds 2 trees"),
        (J48 + "Size of the tree : \t6\n", "has 6 nodes, and the text has 5"),
        (J48.replace("(5.0)\n", "(5.0)\n\nsoil = icy: wait (2.0)\n"), "'soil = icy: wait .2.0.' stands apart"),
        (export_text(STUMP) + "\nTree 2\n" + export_text(STUMP), "stands apart"),
        (export_text(STUMP) + "Tree 2\n" + export_text(STUMP), "stands apart"),
        (export_text(STUMP) * 2, "not two sides of one threshold"),
    ],
    ids=range(12),
)
def test_printed_trees_that_would_lose_lines(text, words):
    with pytest.raises(ModelError, match=words):
        treeviz.from_model(text)


@pytest.mark.parametrize(
    ("name", "answers"),
    [("rpart", ["no", "yes"]), ("ctree", ["no", "yes"]), ("c50", ["no", "yes"]), ("spark-debug", [0, 1])],
)
def test_other_programs_printouts(name, answers):
    table = [[4], [31]] if name == "spark-debug" else {"size": [4, 31], "colour": ["red", "red"]}
    assert list(treeviz.predict(FILES / f"{name}.txt", table)) == answers
