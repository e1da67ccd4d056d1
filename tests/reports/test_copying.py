"""Fonts, reports and charts survive pickle and deepcopy."""

import copy
import pickle

import pytest

import treeviz
from treeviz.figure.fonts import Fonts

COPIERS = [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("copied", COPIERS)
def test_copied_fonts_measure_alike(copied):
    fonts = Fonts(script="zh")
    twin = copied(fonts)
    assert twin.width("gain 信息增益") == fonts.width("gain 信息增益") > 4


def test_a_copied_explanation_draws_the_same_pictures(data):
    report = treeviz.explain(treeviz.fit(data / "tennis.csv"), data / "tennis.csv")
    page = report._repr_html_()
    assert page.count("<svg") >= 2
    assert copy.deepcopy(report)._repr_html_() == page


@pytest.mark.parametrize("copied", COPIERS)
@pytest.mark.parametrize("kind", ["confusion", "importances"])
def test_a_copied_chart_is_the_same(copied, kind, data):
    chart = treeviz.chart(kind, treeviz.fit(data / "tennis.csv"), data / "tennis.csv")
    assert copied(chart).export("svg") == chart.export("svg")
