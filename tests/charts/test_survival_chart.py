"""The survival chart against SciPy, and every chart on every kind of tree."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import treeviz
from tests.reading import svg_texts
from tests.reporting import assert_printable, prose
from treeviz.charts.kinds import KINDS


def patients(seed, count=300):
    chance = np.random.default_rng(seed)
    age, stage = chance.integers(30, 90, count), chance.choice(["I", "II", "III"], count)
    life = chance.exponential(900 / (1 + 3 * (age > 60)) / (1 + 4 * (stage == "III")))
    seen = chance.uniform(50, 1200, count)
    return {"age": age, "stage": stage, "days": np.ceil(np.minimum(life, seen)), "died": (life <= seen).astype(int)}


TABLE, TEST = patients(0), patients(1, 200)


def censored(table, rows):
    return stats.CensoredData.right_censored(table["days"][rows], table["died"][rows] == 0)


@pytest.fixture(scope="module")
def tree():
    return treeviz.fit(TABLE, target="died", time="days")


def leaves_of(tree, table):
    return np.asarray(tree.apply(table))


def test_the_curves_and_the_numbers_at_risk_are_those_of_each_leafs_rows(tree):
    chart = treeviz.chart("survival", tree, TABLE, test=TEST, at=100)
    for role, table in (("training", TABLE), ("test", TEST)):
        leaves = leaves_of(tree, table)
        assert set(chart.numbers[role]) == set(leaves) and len(set(leaves)) > 2
        for node, group in chart.numbers[role].items():
            rows = leaves == node
            curve = stats.ecdf(censored(table, rows)).sf
            assert group.survival == pytest.approx(curve.evaluate(group.times))
            assert group.at.value == pytest.approx(curve.evaluate(100))
            assert group.at_risk == {tick: (table["days"][rows] >= tick).sum() for tick in group.at_risk}
            assert f"{table['died'][rows].sum()}/{rows.sum()}" in prose(chart)


def test_the_test_rows_have_a_log_rank_test(tree):
    chart = treeviz.chart("survival", tree, TABLE, test=TEST, top=2)
    is_first = leaves_of(tree, TEST) < tree.model.nodes[0].children[1]
    wanted = stats.logrank(censored(TEST, is_first), censored(TEST, ~is_first))
    assert f"χ² = {wanted.statistic**2:.1f}, df = 1, p < 0.001" in prose(chart)
    assert "leaves are joined in 2 groups" in prose(chart)
    assert "Log-rank" not in prose(treeviz.chart("survival", tree, TABLE))


def test_with_one_time_the_log_rank_test_is_pearsons(tree):
    table = TEST | {"days": np.full(200, 10), "died": np.arange(200) % 3 == 0}
    found = stats.chi2_contingency(stats.contingency.crosstab(leaves_of(tree, table), table["died"]).count)
    chi_square = found.statistic * 199 / 200
    wanted = f"χ² = {chi_square:.1f}, df = {found.dof}, p = {stats.chi2.sf(chi_square, found.dof):.3f}"
    assert wanted in prose(treeviz.chart("survival", tree, test=table))


@pytest.mark.parametrize(
    "look", [{"width": "85mm", "lang": "zh", "at": 365}, {"width": "170mm", "theme": "greyscale"}, {"page": "slide"}]
)
def test_it_is_fit_to_print(tree, look):
    for test in (None, TEST):
        assert_printable(treeviz.chart("survival", tree, test=test, **look).export("pdf"))


def test_a_saved_tree_needs_no_table_and_no_numpy(tree, tmp_path):
    tree.save(tmp_path / "tree.json")
    leaf = next(node.id for node in tree.nodes if node.is_leaf)
    code = f"treeviz.chart('survival', 'tree.json', None, 's.svg', leaf_name={{{leaf}: 'The young'}})"
    subprocess.run(
        [sys.executable, "-c", f"import sys, treeviz; {code}; assert 'numpy' not in sys.modules"],
        cwd=tmp_path,
        check=True,
    )
    assert {"The young", "number at risk", "days"} <= set(svg_texts((tmp_path / "s.svg").read_bytes()))


TREES = {
    "survival": {"target": "died", "time": "days"},
    "survival ctree": {"target": "died", "time": "days", "algorithm": "ctree"},
    "rates": {"target": "died", "exposure": "days", "criterion": "poisson"},
    "medians": {"target": "days", "ignore": "died", "criterion": "absolute-error", "max_depth": 2},
    "ctree": {"target": "died", "ignore": "days", "algorithm": "ctree"},
    "chaid": {"target": "days", "ignore": "died", "algorithm": "chaid"},
}
REFUSED = {
    "survival": {"roc", "calibration", "confusion"},
    "survival ctree": {"roc", "calibration", "confusion", "thresholds"},
    "rates": {"roc", "calibration", "confusion", "survival"},
    "medians": {"roc", "calibration", "confusion", "survival"},
    "ctree": {"thresholds", "survival"},
    "chaid": {"roc", "calibration", "confusion", "thresholds", "survival"},
}


@pytest.mark.parametrize("name", TREES)
def test_every_chart_is_drawn_or_refused(name):
    tree, refused = treeviz.fit(TABLE, **TREES[name]), set()
    for kind in KINDS:
        quick = {"stability": {"refits": 3}, "depth": {"cv": 2}, "pruning": {"cv": 2}}.get(kind, {})
        try:
            chart = treeviz.chart(kind, tree, TABLE, **quick)
        except treeviz.TreevizError:
            refused.add(kind)
        else:
            assert "nan" not in prose(chart) and chart.export("svg")
    assert refused == REFUSED[name]


@pytest.mark.parametrize(
    ("name", "attribute", "caption"),
    [("survival", "concordance", "C-index"), ("rates", "deviance", "mean deviance"), ("medians", "mae", "MAE")],
)
def test_scores_and_cross_validation(name, attribute, caption):
    tree = treeviz.fit(TABLE, **TREES[name], cv=3, alpha=0.03, min_leaf=20)
    assert caption in str(treeviz.score(tree, TEST)) and caption in str(tree.cv)
    assert getattr(tree.cv, attribute) == pytest.approx(getattr(tree.cv.pooled, attribute))
    assert treeviz.chart("depth", tree, TABLE, cv=3).numbers.chosen.held_out_error == pytest.approx(tree.cv.error)
