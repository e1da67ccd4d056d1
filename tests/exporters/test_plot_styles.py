"""A plot among a user's own styles, colours and annotations."""

import io
import warnings

import matplotlib
import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import treeviz
from tests.exporters.test_axes import saved
from treeviz.drawing.request import request
from treeviz.errors import OptionError
from treeviz.options.given import Options


def pixels(figure):
    return np.asarray(Image.open(io.BytesIO(saved(figure, "png", dpi=figure.dpi))).convert("RGB"), dtype=int)


@pytest.mark.parametrize(("style", "paper"), [("dark_background", (0, 0, 0)), ("Solarize_Light2", (253, 246, 227))])
def test_a_plot_has_no_slab_behind_it(tennis, style, paper):
    with matplotlib.style.context(style):
        figure = Figure()
        treeviz.plot(tennis, figure.subplots())
        picture = pixels(figure)
    assert (picture == paper).all(axis=2).mean() > 0.65
    assert np.abs(picture - paper).sum(axis=2).max() > 350  # the text


def test_a_theme_that_is_named_stays(tennis):
    with matplotlib.style.context("dark_background"):
        figure = Figure()
        treeviz.plot(tennis, figure.subplots(), theme="default")
        assert (pixels(figure) == 255).all(axis=2).mean() > 0.2


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        ({"No": "C0", "Yes": (1, 0, 0, 0.5)}, ["#1f77b4", "#ff7f7f"]),
        (["No=RED", "Yes=tab:green"], ["#ff0000", "#2ca02c"]),
        ("C1", ["#ff7f0e", "#2a72b0"]),
        ((0, 0, 1.0), ["#0000ff", "#2a72b0"]),
        (["red", (0, 1, 0)], ["#ff0000", "#00ff00"]),
        ("red,blue", ["#ff0000", "#0000ff"]),
        ("Set2", ["#66c2a5", "#fc8d62"]),
        (matplotlib.colormaps["tab10"], ["#1f77b4", "#ff7f0e"]),
    ],
)
def test_matplotlib_s_colours(tennis, colors, expected):
    assert request(tennis, Options.of(colors=colors)).trees[0].colours == expected
    assert expected[0].encode() in treeviz.render(tennis, format="svg", colors=colors)


def test_a_colormap_colours_a_regression_tree_s_values(steps, caplog):
    styled = request(steps, Options.of(colors="viridis")).trees[0]
    assert [styled.value_colour(value) for value in (1.5, 15)] == ["#440154", "#fde725"]
    assert not caplog.text


def test_what_is_no_colour_is_refused(tennis):
    with pytest.raises(OptionError, match="'viridian' is not a colour"):
        treeviz.render(tennis, format="svg", colors="viridian")


@pytest.mark.parametrize("size", [(6.4, 4.8), (12, 3), (3, 7)])
def test_node_boxes_stay_on_their_cards_after_a_resize(tennis, size):
    figure = Figure(layout="constrained")
    ax = treeviz.plot(tennis, figure.subplots(), colors={"Yes": "#0000ff", "No": "#ff0000"})
    boxes = treeviz.node_boxes(ax)
    assert sorted(boxes) == list(range(8))
    figure.set_size_inches(*size)
    picture = pixels(figure)[::-1]
    for leaf in (node for node in tennis.nodes if node.is_leaf):
        left, low, right, high = boxes[leaf.id].transformed(ax.transData).extents.round().astype(int)
        red, _, blue = np.moveaxis(picture[low:high, left:right], 2, 0)
        assert (np.sign(blue - red) == (1 if leaf.prediction == "Yes" else -1)).mean() > 0.85


def test_node_boxes_need_a_plot():
    with pytest.raises(OptionError, match=r"treeviz\.plot"):
        treeviz.node_boxes(Figure().subplots())


def test_the_font_has_chinese():
    figure = Figure()
    figure.suptitle("西瓜数据集 2.0", fontproperties=treeviz.font(size=14))
    with warnings.catch_warnings(action="error"):
        assert pixels(figure).min() == 0


@pytest.mark.parametrize(("height", "folds"), [(2.9, False), (2.2, True)])
def test_the_warning_of_folds_is_about_what_is_saved(tennis, caplog, height, folds):
    figure = Figure(figsize=(7.2, height), layout="constrained")
    for ax in figure.subplots(1, 3):
        treeviz.plot(tennis, ax)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert (b"folded" in saved(figure, "svg")) == ("folded" in caplog.text) == folds
