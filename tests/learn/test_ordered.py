"""CART cuts ordered categories in order."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from treeviz.analysis.rankings import rankings
from treeviz.dataset.dataset import Dataset
from treeviz.options.given import Options

GRADES = ("none", "low", "fair", "good", "high", "best")


def graded(codes):
    return pd.DataFrame({"grade": pd.Categorical.from_codes(codes, GRADES, ordered=True)})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_the_tree_is_scikit_learns_on_the_positions(peer, seed):
    chance = np.random.default_rng(seed)
    codes = chance.integers(-1, 6, 400)
    y = chance.random(7)[codes] + chance.normal(0, 0.2, 400)
    y = y if peer is DecisionTreeRegressor else (y > np.median(y)).astype(int)
    positions = np.where(codes < 0, np.nan, codes)[:, None]
    tree = treeviz.fit(graded(codes), y, algorithm="cart", max_depth=2, prune=False)
    assert tree.predict(graded(codes)) == pytest.approx(peer(max_depth=2).fit(positions, y).predict(positions))
    for node in tree.model.nodes:
        if groups := getattr(node.split, "groups", None):
            assert groups[0] + groups[1] == GRADES


def test_absent_categories_go_to_the_nearer_side():
    tree = treeviz.fit(graded([1, 1, 4, 4]), list("aabb"), algorithm="cart")
    assert tree.model.nodes[0].split.groups == (GRADES[:3], GRADES[3:])
    assert tree.predict({"grade": list(GRADES)}).tolist() == list("aaabbb")


def test_the_working_keeps_the_order_even_of_a_column_that_lost():
    # Without an order, {low, high} against {fair} would be as pure as `side`.
    table = pd.DataFrame({"grade": ["fair", "high", "low"] * 4 + ["low"], "side": ["l", "r", "r"] * 4 + ["r"]})
    y = list("abb" * 4 + "b")
    tree = treeviz.fit(table, y, algorithm="cart", ordered={"grade": GRADES})
    report = treeviz.explain(tree, table, y=y)
    working = report.nodes[0]
    assert (report.standing, working.winner, working.ties) == ("training", "side", ())
    grade = working.candidates[0]
    assert [branch.categories for branch in grade.branches] == [("low",), ("fair", "high")]
    assert (grade.threshold, grade.gain) == (None, pytest.approx(72 / 169 - 4 / 13))
    assert "grade" in str(report)
    audit = Dataset([tree.model], Options.of({"data": table, "y": y})).audit(tree.model)
    assert [one.threshold for one in rankings(audit, [0])[0]] == [None, None]


def test_c45_gives_each_category_a_branch():
    tree = treeviz.fit(graded([1, 1, 2, 2, 4, 4]), list("aabbaa"), algorithm="c45", prune=False)
    assert tree.predict({"grade": ["low", "fair", "high"]}).tolist() == list("aba")
