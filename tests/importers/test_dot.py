import json
from itertools import product
from pathlib import Path

import graphviz
import numpy as np
import pandas as pd
import pydot
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz

import treeviz
from tests.importers.support import branches, numbers, source_ids

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

# fixtures/make_weka.py had Weka write these.
WEKA = Path(__file__).parent / "fixtures" / "weka"
ANSWERS = json.loads((WEKA / "answers.json").read_text())
X, Y = numbers(200)
MODEL = DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0).fit(X, Y)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"filled": True, "rounded": True, "node_ids": True, "class_names": True},
        {"special_characters": True, "node_ids": True},
        {"leaves_parallel": True, "rotate": True, "impurity": False},
        {"label": "root"},
        {"label": "none", "impurity": False, "node_ids": True},
    ],
    ids=str,
)
def test_export_graphviz_keeps_its_counts(options):
    tree, direct = treeviz.from_model(export_graphviz(MODEL, precision=7, **options)), treeviz.from_model(MODEL)
    for ours, theirs in zip(tree.nodes, direct.nodes, strict=True):
        assert (ours.feature, ours.samples, ours.counts, ours.gain) == (
            theirs.feature,
            theirs.samples,
            theirs.counts,
            theirs.gain,
        )
    assert source_ids(tree, pd.DataFrame(X).add_prefix("x")) == MODEL.apply(X).tolist()


@pytest.mark.parametrize("special", [False, True])
def test_names_in_export_graphviz(special):
    features, classes = ["湿度", "C:\\new", 'say "a"', "[x] <= 3 y"], ["none", "50K", "a b"]
    features[3] = "[x]" if special else features[3]
    text = export_graphviz(MODEL, feature_names=features, class_names=classes, special_characters=special)
    tree, direct = treeviz.from_model(text), treeviz.from_model(MODEL, feature_names=features, class_names=classes)
    assert [(n.feature, n.prediction) for n in tree.nodes] == [(n.feature, classes[n.prediction]) for n in direct.nodes]


def test_numbered_columns_take_names_by_position():
    stump = DecisionTreeClassifier(max_depth=1).fit(X, X[:, 1] > 0)
    tree = treeviz.from_model(export_graphviz(stump), feature_names=list("abcd"), class_names=["no", "yes"])
    assert (tree.root.feature, tree.features, tree.classes) == ("b", list("abcd"), ["no", "yes"])


def test_nineteen_classes_wrap_over_lines():
    y = np.arange(200) % 19
    text = export_graphviz(DecisionTreeClassifier(max_depth=1).fit(X, y), class_names=[f"c{i}" for i in range(19)])
    tree = treeviz.from_model(text)
    assert list(tree.root.counts.values()) == np.bincount(y).tolist()
    assert (tree.classes[0], tree.classes[18]) == ("c0", "class 18")


def test_weights_missing_values_and_one_leaf():
    model = DecisionTreeClassifier(class_weight="balanced").fit([[0], [1], [2], [np.nan]], [0, 0, 0, 1])
    tree = treeviz.from_model(export_graphviz(model))
    assert [(node.samples, node.weight) for node in tree.nodes] == [(4, 4), (3, 2), (1, 2)]
    assert branches(tree) == ["x0: present", "x0: missing"]
    (leaf,) = treeviz.from_model(export_graphviz(DecisionTreeClassifier().fit([[0], [1]], [7, 7]))).nodes
    assert leaf.counts == {0: 2}


def test_percentages_are_not_counts():
    tree = treeviz.from_model(export_graphviz(MODEL, proportion=True, precision=7))
    assert (tree.root.samples, tree.root.counts) == (None, None)
    assert tree.predict_proba(pd.DataFrame(X).add_prefix("x")) == pytest.approx(MODEL.predict_proba(X), abs=1e-6)


def test_regression_and_several_outputs():
    root = treeviz.from_model(export_graphviz(DecisionTreeRegressor().fit([[0], [1], [2], [3]], [1, 1, 2, 8]))).root
    assert (root.prediction, root.variance, root.samples) == (3, 8.5, 4)
    text = export_graphviz(DecisionTreeRegressor().fit([[0], [1]], [[1, -10], [2, -20]]))
    assert [node.prediction for node in treeviz.from_model(text, output_index=1).nodes] == [-15, -10, -20]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *product(["j48", "j48_pure", "j48_binary", "rep_tree", "rep_regression"], ["dot", "txt"]),
        ("random_tree", "txt"),
    ],
)
def test_weka_predicts_as_weka_does(name, form):
    rows = pd.DataFrame(ANSWERS["clean" if name == "j48_pure" else "noisy"], columns=["the sky", "humidity", "play"])
    tree = treeviz.load(WEKA / f"{name}.{form}")
    expected = pytest.approx(ANSWERS[name], abs=0.006) if name == "rep_regression" else ANSWERS[name]
    assert tree.predict(rows).tolist() == expected
    reached = np.bincount(tree.apply(rows), minlength=len(tree.nodes))
    assert all(node.samples == reached[node.id] for node in tree.nodes if node.is_leaf)
    assert tree.root.samples == 90


def test_weka_gives_counts_only_where_its_leaves_imply_them():
    pure = treeviz.load(WEKA / "j48_pure.dot")
    assert pure.root.counts == pd.Series([row[2] for row in ANSWERS["clean"]]).value_counts().to_dict()
    noisy = treeviz.load(WEKA / "j48.dot")
    wrong = sum(row[2] != predicted for row, predicted in zip(ANSWERS["noisy"], ANSWERS["j48"], strict=True))
    assert (noisy.root.counts, sum(node.errors or 0 for node in noisy.model.nodes)) == (None, wrong)
    assert branches(noisy)[:3] == ["the sky: sunny", 'the sky: it\'s "grey"', "the sky: a\\b 50%"]


def test_rounded_leaves_add_up_to_whole_rows():
    leaves = " ".join(f'N0->N{i} [label="= v{i}"] N{i} [label="c{i} (3.33/1.0)"]' for i in (1, 2, 3))
    assert treeviz.from_model(f'digraph J48Tree {{ N0 [label="f"] {leaves} }}').root.samples == 10


def test_weka_labels_without_single_quotes():
    quoted = (WEKA / "j48.dot").read_text()
    assert treeviz.from_model(quoted.replace("\"'", '"').replace("'\"", '"')) == treeviz.from_model(quoted)


TENNIS = {"outlook": {"sunny": {"湿度": {"high": "no", "normal": "yes"}}, "overcast": "yes", "rain": "yes"}}


@pytest.mark.parametrize(
    "text",
    [
        'digraph{outlook->湿度[label="sunny"] outlook->yes[label=overcast] outlook->yes[label="rain"]\n'
        '湿度->no[label="high"] 湿度->yes[label="normal"]}',
        """/* a tree */ strict digraph "my tree" { // with decoration
            node [shape=box]; title [label="Tennis"]; rankdir=LR
            1 -> 2 [label=sunny]; 1:s -> "3" [xlabel="overcast"]; 1 -> 3 [label=<<i>rain</i>>]
            subgraph cluster_a { 2 [label="湿度"]; 2 -> 4 [label="high\\n"]; 2 -> 5 [label="normal"] }
            1 [label="outlook"]; 1 [color=red]; 3 [label=yes]; 4 [label=no]; 5 [label=yes]; {rank=same; 3; 4}
        }""",
    ],
)
def test_by_hand(text, tmp_path):
    (tmp_path / "tree.gv").write_text(text, "utf-8")
    assert treeviz.load(tmp_path / "tree.gv").model.nodes == treeviz.from_model(TENNIS).model.nodes


def test_graph_objects_and_escaped_labels():
    graph = graphviz.Digraph()
    graph.node("a", "R&amp;D &lt;5 R&copy")
    graph.edge("a", "b", graphviz.escape("C:\\new\\"))
    graph.edge("a", "c", 'say "a:b"')
    for source in graph, pydot.graph_from_dot_data(graph.source)[0]:
        assert branches(treeviz.from_model(source)) == ["R&D <5 R&copy: C:\\new\\", 'R&D <5 R&copy: say "a:b"']


def test_a_test_in_the_node_with_yes_and_no():
    tree = treeviz.from_model('digraph{a[label="age < 30?"] a->old[label=No] a->young[label=Yes]}')
    assert tree.predict({"age": [29, 30]}).tolist() == ["young", "old"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("digraph { a -> b }", "an edge has no label"),
        ("digraph { }", "no nodes"),
        ("digraph { a -> b [label=x]; b -> a [label=y] }", "cycle"),
        ("digraph { r -> a [label=x]; a -> a [label=y] }", "cycle through 'a'"),
        ("digraph { r -> s [label=x]; a -> b [label=x]; b -> a [label=y] }", "does not lead to 'a', 'b'"),
        ("digraph { a -> b [label=x]; c -> d [label=y] }", "no edge leads to 'a', 'c'"),
        ("digraph { a -> {b c} [label=x] }", "two branches for 'x'"),
        ("digraph { a -> b [label=x]\n a -> [ }", "not valid DOT, at line 2"),
        ("digraph { a } digraph { b }", "2 graphs"),
        pytest.param("digraph " + "{" * 40 + "}" * 40, "nest deeper than the limit", id="braces"),
        pytest.param("digraph {" + "a->b;" * 20_001 + "}", "up to 20,000 nodes", id="edges"),
        pytest.param((WEKA / "lmt.dot").read_text(), "Weka's LMT is not supported", id="lmt"),
    ],
)
def test_what_is_not_one_tree_is_refused_and_nothing_is_printed(text, words, capsys):
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(text)
    assert not capsys.readouterr().out
