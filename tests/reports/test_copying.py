"""Fonts, reports and charts survive pickle and deepcopy."""

import copy
import io
import pickle

import pytest
from matplotlib.figure import Figure

import treeviz
from treeviz.figure.fonts import Fonts

COPIERS = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("copied", COPIERS)
def test_copied_fonts_measure_alike(copied):
    fonts = Fonts(script="zh")
    twin = copied(fonts)
    assert twin.width("gain 信息增益") == fonts.width("gain 信息增益") > 4


@pytest.mark.parametrize("copied", COPIERS)
def test_a_copied_explanation_draws_the_same_pictures(copied, data):
    report = treeviz.explain(treeviz.fit(data / "tennis.csv"), data / "tennis.csv")
    page = report._repr_html_()
    assert page.count("<svg") >= 2
    assert copied(report)._repr_html_() == page


@pytest.mark.parametrize("copied", COPIERS)
@pytest.mark.parametrize("kind", ["candidates", "confusion", "importances"])
def test_a_copied_chart_is_the_same(copied, kind, data):
    chart = treeviz.chart(kind, treeviz.fit(data / "tennis.csv"), data / "tennis.csv")
    assert copied(chart).export("svg") == chart.export("svg")


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own))])
def test_a_cross_validated_tree_and_a_plot_can_be_copied(data, copied):
    tree = treeviz.fit(data / "tennis.csv", cv=3)
    assert (copied(tree), copied(tree).cv.scores) == (tree, tree.cv.scores)
    figure, pixels = Figure(figsize=(6, 3)), [io.BytesIO(), io.BytesIO()]
    left, right = figure.subplots(1, 2)
    treeviz.plot(tree, left)
    treeviz.chart("importances", tree, ax=right)
    for own, file in zip((copied(figure), figure), pixels, strict=True):
        own.savefig(file, format="raw")
    assert pixels[0].getvalue() == pixels[1].getvalue()
