"""Each kind of outcome works wherever a tree does, and its figures are clean."""

import polars as pl
import pytest

import treeviz
from tests.figure.test_layout import assert_clean, pages_of
from tests.figure.test_reading import said
from tests.outcomes.followed import followed
from treeviz.figure.colours import THEMES
from treeviz.figure.scene import Line

KINDS = {
    "survival": ("--target", "died", "--time", "days"),
    "rates": ("--target", "died", "--exposure", "days"),
    "medians": ("--target", "days", "--criterion", "absolute-error"),
}
TABLE = followed(rows=400, step=1)
WITH_TABLE = [
    ("render", "-o", "t.svg", "--row", "3"),
    ("render", "-o", "t.html"),
    ("render", "-o", "t.dot", "--sort", "--merge"),
    ("leaves", "--test", "t.csv", "-o", "t.md"),
    ("show", "--as", "rules", "--lang", "zh"),
    ("explain", "--node", "0", "--node", "1"),
    ("explain", "--node", "0", "--lang", "zh"),
    ("compare", "m.json"),
    ("edit", "--cut", "1", "-o", "e.json"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_commands(kind, cli):
    pl.DataFrame(TABLE).write_csv("t.csv")
    assert cli("fit", "t.csv", *KINDS[kind], "--max-leaves", "auto", "--cv", 3, "--test", 0.3, "-o", "t.svg").code == 0
    assert cli("fit", "t.csv", *KINDS[kind], "--max-leaves", 4, "-o", "m.json").code == 0
    for command, *flags in WITH_TABLE:
        assert cli(command, "m.json", *flags, "--data", "t.csv").code == 0, command
    for chart in ("candidates", "importances", "regions", "thresholds"):
        assert cli("chart", chart, "m.json", "--data", "t.csv", "-o", "c.svg").code == 0, chart
    assert "has no confusion matrix" in cli("chart", "confusion", "m.json", "--data", "t.csv").err
    assert "training" in cli("explain", "m.json", "--data", "t.csv", "--node", 0).out


def test_predictions_have_each_rows_median_and_survival(cli):
    pl.DataFrame({"x": [1, 1, 1, 2, 2, 2], "days": [1, 2, 3, 4, 5, 6], "died": [1, 1, 0, 1, 0, 0]}).write_csv("t.csv")
    cli("fit", "t.csv", "--time", "days", "--min-leaf", 3, "--no-prune", "-o", "m.json")
    lines = [line.split(",")[1:] for line in cli("predict", "m.json", "t.csv", "--at", 0.5).out.splitlines()]
    assert (lines[0], lines[1], lines[-1]) == (["median", "survival", "leaf"], ["2.0", "1.0", "1"], ["", "1.0", "2"])
    assert "median 2" in cli("predict", "m.json", "--row", "x=1").out


@pytest.fixture(scope="module")
def survival():
    return treeviz.fit(TABLE, target="died", time="days", max_leaves=4, prune=False).model


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"width": "85mm"},
        {"layout": "down", "cards": "full"},
        {"layout": "down", "cards": "compact", "node_ids": True},
        {"layout": "right"},
        {"layout": "right", "leaves": "cards"},
        {"layout": "outline", "width": "85mm"},
        {"page": "slide", "lang": "zh"},
    ],
    ids=str,
)
def test_each_leaf_has_its_curve_on_the_same_axes(survival, style):
    (page,) = pages_of(survival, **style)
    assert_clean(page)
    frames = set()
    for leaf in (group for group in page.groups if group.role == "leaf"):
        lines = [mark for mark in leaf.marks if isinstance(mark, Line)]
        (curve,) = (line.points for line in lines if line.stroke == THEMES["default"].high)
        (left, top), (_, bottom), (right, _) = next(line.points for line in lines if len(line.points) == 3)
        frames.add((round(right - left, 6), round(bottom - top, 6)))
        time, share = treeviz.Tree(survival).nodes[leaf.node].curve[0]
        assert curve[2] == pytest.approx(
            (left + (right - left) * time / TABLE["days"].max(), bottom - share * (bottom - top))
        )
    assert len(frames) == 1


def test_a_figure_does_not_grow_with_the_rows():
    tree = treeviz.fit(followed(rows=20_000), target="died", time="days", max_depth=1).model
    (page,) = pages_of(tree)
    assert sum(len(getattr(mark, "points", "1")) for group in page.groups for mark in group.marks) < 2500


def test_a_rates_interval_comes_right_below_the_rate():
    tree = treeviz.fit(TABLE, target="died", exposure="days", max_depth=1, prune=False)
    words = said(pages_of(tree, layout="down", leaves="table")[0])
    at = words.index("95% CI")
    assert words[at + 1 : at + 4] == ["samples", "events", "exposure"]


def test_an_outline_of_its_own_width_has_room_for_the_plot():
    tree = treeviz.fit(TABLE, target="days", criterion="absolute-error", max_depth=1, prune=False)
    (page,) = pages_of(tree, layout="outline", test=TABLE)
    assert "overall" in [group.role for group in page.groups]
