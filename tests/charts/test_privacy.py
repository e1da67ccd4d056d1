"""A chart holds no cell of a column that its tree does not test, unless that column was asked for."""

import re

import pytest

import treeviz
from tests.reading import svg_texts
from treeviz.charts.kinds import KINDS

ROWS = range(60)
# The outcome follows from bmi alone. The other columns have values that nothing else on a chart looks like.
TABLE = {
    "policy": [908_300_000 + 7919 * (row * 37 % 60) for row in ROWS],
    "born": [f"{1931 + row * 23 % 60}-03-17" for row in ROWS],
    "surname": [f"Zzyzx{'abc'[row * 7 % 3]}" for row in ROWS],
    "bmi": [20 + row / 4 for row in ROWS],
    "outcome": ["sick" if row >= 40 else "well" for row in ROWS],
}
PLANTED = re.compile(r"908,?\d{3}|19[3-9]\d|Zzyzx")


def shown(chart):
    return " ".join([str(chart), *svg_texts(chart.export("svg"))])


def fitted(table=TABLE, **options):
    tree = treeviz.fit(table, **options)
    assert [feature.name for feature in tree.model.tested_features()] == ["bmi"]
    return tree


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "survival"])
def test_no_chart_shows_an_untested_column(kind, algorithm):
    assert not PLANTED.search(shown(treeviz.chart(kind, fitted(algorithm=algorithm), TABLE)))


def test_candidates_name_and_score_an_untested_column():
    lines = str(treeviz.chart("candidates", fitted(algorithm="id3"), TABLE)).splitlines()
    # 20 against 40 rows have 0.918 bits, and the cut takes them all.
    assert lines[2].split() == ["bmi", "≤", "29.875", "0.918", "1.000"]
    assert sorted(line.split()[0] for line in lines[3:]) == ["born", "policy", "surname"]
    assert all(re.fullmatch(r"\w+ +0\.\d+ +0\.\d+", line) for line in lines[3:])


def test_a_tree_of_two_features_is_shown_over_the_one_that_it_tests():
    table = {name: TABLE[name] for name in ("policy", "bmi", "outcome")}
    assert not PLANTED.search(shown(treeviz.chart("regions", fitted(table), table)))


def test_thresholds_at_a_leaf_keep_to_a_tested_column_though_another_is_better():
    table = TABLE | {"outcome": ["sick" if row >= 40 or TABLE["policy"][row] > 908_730_000 else "well" for row in ROWS]}
    chart = treeviz.chart("thresholds", fitted(table, max_depth=1), table, node=1)
    assert str(chart).startswith("Cuts of bmi at node 1")


@pytest.mark.parametrize("kind", ["thresholds", "regions"])
def test_a_column_is_shown_only_when_it_is_named(cli, tmp_path, kind):
    rows = zip(*([name, *map(str, cells)] for name, cells in TABLE.items()), strict=True)
    (tmp_path / "table.csv").write_text("\n".join(map(",".join, rows)))
    treeviz.fit("table.csv", max_depth=0).save("leaf.json")
    refused = cli("chart", kind, "leaf.json", "--data", "table.csv")
    assert refused.code == 1
    assert "--feature" in refused.err
    assert not PLANTED.search(refused.err)
    assert PLANTED.search(shown(treeviz.chart(kind, "leaf.json", "table.csv", feature="born")))


def test_columns_that_the_tree_lacks_are_scored_and_stay_private(caplog):
    tree = {"bmi": {"<= 30": "well", "> 30": "sick"}}
    candidates = shown(treeviz.chart("candidates", tree, TABLE, rename={"policy": "Number"}))
    assert "Number" in candidates
    assert caplog.text == ""
    assert not PLANTED.search(candidates + shown(treeviz.chart("thresholds", tree, TABLE)))
    assert PLANTED.search(shown(treeviz.chart("thresholds", tree, TABLE, feature="born")))


def test_the_pruning_chart_leaves_out_what_the_tree_left_out():
    tree = treeviz.fit(TABLE, ignore="bmi", algorithm="cart", max_depth=1, prune=False)
    # With bmi, two leaves would make no mistake.
    assert treeviz.chart("pruning", tree, TABLE).numbers.chosen.training_error > 0
