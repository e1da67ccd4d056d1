"""An imported tree reads and prints its columns as its library saw them."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz

DAYS = np.array([1, 2, 3, 4], dtype="m8[D]")


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"wait": DAYS.astype("m8[ns]")}),
        pd.DataFrame({"wait": DAYS.astype("m8[s]"), "other": np.zeros(4, dtype="m8[ms]")}),
        pd.DataFrame({"wait": np.array(["NaT", "NaT", 3, 4], dtype="m8[ms]")}),
        pl.DataFrame({"wait": DAYS.astype("m8[ms]"), "other": [1.0] * 4}),
        DAYS.astype("m8[h]")[:, None],
    ],
)
def test_durations_reach_scikit_learns_leaf(table):
    model = DecisionTreeClassifier().fit(table, [0, 0, 1, 1])
    assert treeviz.from_model(model).predict(table).tolist() == model.predict(table).tolist() == [0, 0, 1, 1]


def test_a_dump_takes_names_for_columns_after_the_last_that_it_tests():
    tree = treeviz.from_model("0:[f1<2] yes=1,no=2,missing=1\n\t1:leaf=1\n\t2:leaf=2\n", feature_names=["a", "b", "c"])
    assert (tree.features, tree.root.feature) == (["a", "b", "c"], "b")


def test_lightgbms_thresholds_in_a_narrow_column_keep_enough_digits():
    lightgbm = pytest.importorskip("lightgbm")
    X = 45.123 + np.random.default_rng(0).random((200, 1)) / 200
    model = lightgbm.LGBMRegressor(n_estimators=1, num_leaves=2, verbose=-1, n_jobs=1).fit(X, X[:, 0] > 45.125)
    tree = treeviz.from_model(model)
    printed = re.search(r"≤ ([\d.]+)", str(tree))[1]
    assert len(printed) <= 11
    assert 0 <= tree.root.threshold - float(printed) < 1e-8


def test_a_recount_prefers_the_trees_usual_operators():
    xgboost = pytest.importorskip("xgboost")
    X = np.random.default_rng(0).normal(size=(200, 2)).round(1) + 10
    y = X[:, 0] * X[:, 1]
    model = xgboost.XGBRegressor(n_estimators=1, max_depth=3, n_jobs=1).fit(X, y)
    assert set(re.findall("[<>≤≥]", treeviz.show(model, data=X, y=y))) == {"<", "≥"}
    X, y = [[0.1], [0.2], [0.7], [0.9]], [0, 1, 1, 2]
    model = DecisionTreeClassifier().fit(X, y)
    assert set(re.findall(r"< [\d.]+", treeviz.show(model))) == {"< 0.15", "< 0.8"}
    assert set(re.findall(r"[<≤] [\d.]+", treeviz.show(model, data=X, y=y))) == {"≤ 0.149", "≤ 0.799"}
