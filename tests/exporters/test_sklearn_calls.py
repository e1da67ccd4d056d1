"""Programs that were written for scikit-learn's `plot_tree` and `export_graphviz`, with one import changed."""

import inspect
import io
import json
import re
import subprocess

import graphviz
import numpy as np
import pydot
import pytest
import sklearn.tree
from matplotlib import pyplot
from matplotlib.text import Annotation
from pdfminer.high_level import extract_text
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from treeviz import export_graphviz, plot_tree
from treeviz.errors import OptionError

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

IRIS = load_iris()
NAMES = {"feature_names": IRIS.feature_names, "class_names": IRIS.target_names}


@pytest.fixture(scope="module")
def model():
    """Its leaves hold 50, 54 and 46 rows."""
    return DecisionTreeClassifier(max_depth=2, random_state=0).fit(IRIS.data, IRIS.target)


@pytest.fixture(scope="module")
def best_first():
    return DecisionTreeRegressor(max_leaf_nodes=6, random_state=0).fit(IRIS.data[:, 1:], IRIS.data[:, 0])


@pytest.fixture(autouse=True)
def no_open_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


def placed(source):
    """Each node's attributes by its name, as the real dot finds them."""
    done = subprocess.run(["dot", "-Tjson0"], input=source.encode(), capture_output=True, check=True)
    assert not done.stderr
    return {one["name"]: one for one in json.loads(done.stdout)["objects"] if "pos" in one}


def words(node):
    return " ".join(re.sub("<[^>]*>|&#160;", " ", node["label"]).split())


def position(node):
    return tuple(map(float, node["pos"].split(",")))


def pixels():
    canvas = pyplot.gcf().canvas
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def corner_of(annotation, inset):
    """The colour so many pixels inside a card's top left corner."""
    picture = pixels()
    box = annotation.get_window_extent()
    return tuple(picture[len(picture) - round(box.y1) + inset, round(box.x0) + inset])


@pytest.mark.parametrize("ours", [plot_tree, export_graphviz])
def test_the_signatures_are_scikit_learns(ours):
    def parameters(function):
        return {own.name: (own.kind, own.default) for own in inspect.signature(function).parameters.values()}

    since_1_10 = {"fill_colors": (inspect.Parameter.KEYWORD_ONLY, None)}
    assert parameters(ours) == since_1_10 | parameters(getattr(sklearn.tree, ours.__name__))


def test_the_tutorials_chains_give_our_figure_as_a_pdf(model, tmp_path):
    source = export_graphviz(model, out_file=None, filled=True, rounded=True, special_characters=True, **NAMES)
    graphviz.Source(source).render(tmp_path / "a")
    pydot.graph_from_dot_data(source)[0].write_pdf(tmp_path / "b.pdf")
    for name in ("a.pdf", "b.pdf"):
        text = extract_text(tmp_path / name)
        assert all(part in text for part in ("petal width (cm)", "≤ 0.8", "versicolor", "gain ratio", "0.918"))


def test_out_file_is_a_name_a_path_or_an_open_file(model, tmp_path):
    source = export_graphviz(model)
    buffer = io.StringIO()
    assert [export_graphviz(model, one) for one in (buffer, str(tmp_path / "tree"), tmp_path / "t.txt")] == [None] * 3
    assert buffer.getvalue() == (tmp_path / "tree").read_text() == (tmp_path / "t.txt").read_text() == source
    with pytest.raises(OptionError, match="out_file must be"):
        export_graphviz(model, 3)


def test_the_dot_is_ascii_without_special_characters_and_reads_back(model):
    source = export_graphviz(model, **NAMES)
    assert source.isascii() and "<= 0.8" in source
    table = dict(zip(IRIS.feature_names, IRIS.data.T, strict=True))
    assert list(treeviz.predict(source, table)) == list(IRIS.target_names[model.predict(IRIS.data)])


@pytest.mark.parametrize("max_depth", [None, 0, 1, 2])
def test_the_nodes_and_their_numbers_are_those_that_scikit_learn_draws(best_first, max_depth):
    theirs = placed(sklearn.tree.export_graphviz(best_first, max_depth=max_depth))
    ours = placed(export_graphviz(best_first, max_depth=max_depth, node_ids=True))
    assert ours.keys() == theirs.keys()
    expected = {(f"#{name}", str(best_first.tree_.n_node_samples[int(name)])) for name in theirs}
    assert {re.search(r"(#\d+) .*samples (\d+)", words(node)).groups() for node in ours.values()} == expected
    texts = [one.get_text() for one in plot_tree(best_first, max_depth=max_depth, node_ids=True)]
    assert {re.search(r"(?s)(#\d+)\n.*samples = (\d+)", text).groups() for text in texts} == expected


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({}, "1 49 5 samples 54 correct 91% entropy 0.445 Gini 0.168"),
        ({"impurity": False}, "1 49 5 samples 54 correct 91%"),
        ({"precision": 1}, "1 49 5 samples 54 correct 91% entropy 0.4 Gini 0.2"),
        ({"proportion": True, "impurity": False}, "1 49 (91%) 5 (9%) samples 54 (36%) correct 91%"),
        ({"label": "root", "class_names": True}, "y[1] 49 5 54 91% 0.445 0.168"),
    ],
)
def test_what_a_leaf_says(model, keywords, expected):
    assert words(placed(export_graphviz(model, **keywords))["3"]).replace("&#93;", "]") == expected


def test_label_says_whether_the_root_has_captions(model):
    assert "samples 150" in words(placed(export_graphviz(model, label="root"))["0"])
    assert "samples" not in words(placed(export_graphviz(model, label="none"))["0"])


def test_the_look_of_the_dot(model):
    bare = placed(export_graphviz(model))
    assert {(node["fillcolor"], node["style"]) for node in bare.values()} == {("#ffffff", "filled")}
    assert position(bare["0"])[1] > position(bare["1"])[1] > position(bare["3"])[1]
    nodes = placed(
        export_graphviz(model, filled=True, rounded=True, rotate=True, leaves_parallel=True, fontname="Fira")
    )
    assert all(node["fillcolor"] != "#ffffff" and "rounded" in node["style"] for node in nodes.values())
    assert {node["fontname"] for node in nodes.values()} == {"Fira"}
    assert position(nodes["0"])[0] < position(nodes["1"])[0] == position(nodes["3"])[0]


def test_plot_tree_clears_the_current_axes_and_returns_annotations(model):
    figure, (other, current) = pyplot.subplots(1, 2, figsize=(12, 6))
    current.plot([0, 1])
    annotations = plot_tree(model, **NAMES)
    assert pyplot.get_fignums() == [figure.number] and not current.lines and not other.artists
    assert all(isinstance(one, Annotation) and one.axes is current for one in annotations)
    assert [one.arrow_patch is None for one in annotations] == [True, False, False, False, False]
    assert annotations[1].get_text().startswith("petal width (cm) ≤ 0.8\nsetosa\nsamples = 50")
    root, leaf = (one.get_window_extent() for one in annotations[:2])
    assert leaf.y1 < root.y0 and current.bbox.contains(root.x0, root.y0)


def test_filled_rounded_and_fontsize_change_the_plot(model):
    pyplot.figure(figsize=(8, 10), dpi=150)
    white = (255, 255, 255)
    assert corner_of(plot_tree(model, fontsize=14)[1], 8) == white
    square = plot_tree(model, filled=True, fontsize=14)[1]
    assert square.get_fontsize() >= 14 and white not in (corner_of(square, 8), corner_of(square, 1))
    assert corner_of(plot_tree(model, filled=True, rounded=True, fontsize=14)[1], 1) == white


@pytest.mark.parametrize("colours", [["red", "#0000ff"], [(1, 0, 0), (0, 0, 1)], np.eye(3)[[0, 2]]])
@pytest.mark.parametrize("class_names", [None, ["9", "10"]])
def test_fill_colors_go_by_the_models_order_of_classes(colours, class_names):
    """As text, "10" comes before "9"."""
    model = DecisionTreeClassifier().fit([[0], [1]], ["10", "9"])
    source = export_graphviz(model, filled=True, fill_colors=colours, class_names=class_names)
    first, second = (bytes.fromhex(placed(source)[leaf]["fillcolor"][1:]) for leaf in "12")
    assert first[0] == 255 > first[2]
    assert second[2] == 255 > second[0]


def test_one_fill_colour_shades_a_regression_tree(best_first):
    leaf = plot_tree(best_first, filled=True, fill_colors=["#00ff00"])[-1]
    red, green, blue = corner_of(leaf, 3)
    assert red == blue < green


def test_fill_colors_must_suit_the_classes(model):
    with pytest.raises(OptionError, match="has 2 colours, and this tree takes 3"):
        export_graphviz(model, fill_colors=["red", "blue"])


def test_colours_set_on_annotations_are_drawn_and_new_text_is_reported(model, caplog):
    annotations = plot_tree(model)
    annotations[1].get_bbox_patch().set_facecolor("#00ff00")
    annotations[2].arrow_patch.set(edgecolor="#ff0000", linewidth=3)
    assert all((pixels() == colour).all(axis=2).any() for colour in ((0, 255, 0), (255, 0, 0)))
    assert not caplog.text
    annotations[0].set_text("mine")
    pixels()
    pixels()
    assert caplog.text.count("has no effect") == 1


def test_a_new_figure_is_large_enough_for_a_tree_and_not_an_outline(caplog):
    caplog.set_level("INFO", "treeviz")
    whole = DecisionTreeClassifier(random_state=0).fit(IRIS.data, IRIS.target)
    assert len(plot_tree(whole, **NAMES)) == whole.tree_.node_count
    assert "17 nodes" in caplog.text and "outline" not in caplog.text


def test_an_outline_takes_the_same_keywords():
    pyplot.figure(figsize=(5, 5))
    annotations = plot_tree(DecisionTreeClassifier(random_state=0).fit(IRIS.data, IRIS.target), rounded=True)
    annotations[0].get_bbox_patch().set_facecolor("#00ff00")
    assert len(annotations) == 17 and (pixels() == (0, 255, 0)).all(axis=2).any()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"label": "none"}, "label='none' has no effect"),
        ({"fontsize": 2}, "fontsize=2 is drawn as 4"),
        ({"precision": 0}, "precision=0 is drawn as 1"),
        ({"precision": 1}, "precision has no effect on thresholds such as 1.75"),
        ({"feature_names": [*IRIS.feature_names, "species"]}, "has 5 names, and the tree uses the first 4"),
    ],
)
def test_what_is_not_applied_is_reported(model, caplog, keywords, message):
    plot_tree(model, **keywords)
    assert message in caplog.text


def test_other_models_that_scikit_learn_draws(best_first, caplog):
    member = RandomForestClassifier(2, max_depth=1, random_state=0).fit(IRIS.data, IRIS.target).estimators_[0]
    assert "setosa" in export_graphviz(member, **NAMES) and not caplog.text
    export_graphviz(best_first, class_names=["a"])
    assert "class_names has no effect" in caplog.text
    export_graphviz(DecisionTreeRegressor(max_depth=1).fit(IRIS.data[:, :2], IRIS.data[:, 2:]))
    assert "first of the tree's 2 outputs" in caplog.text


@pytest.mark.parametrize(
    ("keyword", "ours"), [("fontsize", "font_size"), ("precision", "digits"), ("rotate", "layout='right'")]
)
def test_render_answers_a_scikit_learn_keyword_with_ours(model, keyword, ours):
    with pytest.raises(OptionError, match=f"scikit-learn's name, and ours is {ours}"):
        treeviz.render(model, format="svg", **{keyword: 1})


def test_plot_takes_a_figure_that_was_opened_for_it_and_leaves_a_used_one(tennis):
    figure = pyplot.figure(figsize=(9, 5))
    assert treeviz.plot(tennis).figure is figure and tuple(figure.get_size_inches()) == (9, 5)
    assert treeviz.plot(tennis).figure is not figure
    (line,) = pyplot.subplots()[1].plot([0, 1])
    assert treeviz.plot(tennis).figure is not line.figure
