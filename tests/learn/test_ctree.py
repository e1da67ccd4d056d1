"""Conditional inference, against partykit's recorded trees and by hand."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import treeviz
from tests.learn.support import sound
from tests.learn.tested_tables import fitted, grouping, table

RECORDED = json.loads(Path(__file__).with_name("ctree.json").read_text("utf-8"))


def splits(tree):
    return [node for node in tree.model.nodes if node.split]


@pytest.mark.parametrize("entry", RECORDED, ids=lambda entry: "{seed}-{target}".format(**entry["table"]))
def test_the_same_groups_and_p_values_as_partykit(entry):
    columns = table(**entry["table"])
    tree = sound(fitted(columns, "ctree", **entry["options"]))
    assert grouping(tree.apply(columns).tolist()) == entry["leaves"]
    ours = sorted([node.split.feature, node.samples, node.statistic, node.p_value] for node in splits(tree))
    for own, theirs in zip(ours, sorted(entry["splits"]), strict=True):
        assert own[:2] == theirs[:2]
        assert own[2:] == pytest.approx(theirs[2:], rel=1e-7, abs=0)


def test_the_statistic_by_hand():
    x = np.arange(40.0)
    y = x + np.tile([30, -30, 0, 10], 10)
    root = treeviz.fit({"x": x, "other": x % 3, "same": np.ones(40), "y": y}, algorithm="ctree").model.nodes[0]
    statistic = 39 * np.corrcoef(x, y)[0, 1] ** 2
    assert root.statistic == pytest.approx(statistic)
    # The constant column is no test, and so is not adjusted for.
    assert root.p_value == pytest.approx(1 - stats.chi2.cdf(statistic, 1) ** 2)


def test_a_threshold_is_a_value_of_the_table_or_a_short_number_above_it():
    y = [0] * 15 + [1] * 15
    assert treeviz.fit({"x": np.arange(30) * 10.5, "y": y}, algorithm="ctree").root.threshold == 147
    assert treeviz.fit({"x": np.arange(30) / 3, "y": y}, algorithm="ctree").root.threshold == 4.67


def test_the_second_column_is_tried_when_the_first_cannot_be_divided():
    y = np.array([50.5] * 4 + [3.5] * 26 + [0.5] * 30)
    columns = {"rare": ["a"] * 4 + ["b"] * 56, "half": ["c"] * 30 + ["d"] * 30, "y": y}
    assert treeviz.fit(columns, algorithm="ctree", task="regression").root.feature == "half"
    assert treeviz.fit(columns, algorithm="ctree", task="regression", min_leaf=4).root.feature == "rare"


def test_a_tie_goes_to_the_last_column_unless_another_is_preferred():
    columns = {"a": np.arange(30) // 2, "b": np.arange(30) // 2, "y": [0] * 14 + [1] * 16}
    assert treeviz.fit(columns, algorithm="ctree").root.feature == "b"
    assert treeviz.fit(columns, algorithm="ctree", prefer="a").root.feature == "a"


@pytest.mark.parametrize("unit", [1e-150, 1e-9, 1e90])
def test_units_do_not_matter(unit):
    columns = table(1, 300, "number")
    scaled = columns | {name: np.array(columns[name]) * unit for name in ("dose", "y")}
    assert fitted(scaled, "ctree").apply(scaled).tolist() == fitted(columns, "ctree").apply(columns).tolist()


def test_more_categories_than_subsets_can_be_tried_for():
    codes = np.arange(3000) % 60
    tree = treeviz.fit(
        {"x": [f"c{code}" for code in codes], "y": [f"k{code % 3}" for code in codes]}, algorithm="ctree"
    )
    assert sorted(node.samples for node in tree.nodes if node.is_leaf) == [1000] * 3


def test_p_values_too_small_for_a_float_are_ranked_and_never_zero():
    x = np.arange(20_000) % 1000
    tree = treeviz.fit({"near": x, "far": x // 2 + x % 7 * 9, "y": x * 1.5}, algorithm="ctree", max_depth=1)
    assert (tree.root.feature, tree.root.p_value) == ("near", 1e-300)
    assert "< 0.001" in str(tree)
