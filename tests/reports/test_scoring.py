import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from treeviz.errors import ModelError, TableError

X = np.random.default_rng(0).normal(size=(400, 4))
AMOUNTS = X[:, 0] + X[:, 1] * X[:, 2]


def test_classification_agrees_with_scikit_learn():
    y = np.digitize(AMOUNTS, [-1, 0, 1])
    estimator = DecisionTreeClassifier(max_depth=4, random_state=0).fit(X[:200], y[:200])
    scores, said = treeviz.score(estimator, X[200:], y[200:]), estimator.predict(X[200:])
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(y[200:], said)) == 1 - scores.error_rate
    assert np.array(scores.confusion).tolist() == metrics.confusion_matrix(y[200:], said).tolist()
    assert (
        pytest.approx(np.array(metrics.precision_recall_fscore_support(y[200:], said)))
        == np.array(list(scores.by_class.values())).T
    )


def test_regression_agrees_with_scikit_learn():
    estimator = DecisionTreeRegressor(max_depth=4, random_state=0).fit(X[:200], AMOUNTS[:200])
    scores, pair = treeviz.score(estimator, X[200:], AMOUNTS[200:]), (AMOUNTS[200:], estimator.predict(X[200:]))
    wanted = metrics.root_mean_squared_error(*pair), metrics.mean_absolute_error(*pair), metrics.r2_score(*pair)
    assert (scores.rmse, scores.mae, scores.r2) == pytest.approx(wanted)
    assert scores.accuracy is None


def test_what_is_not_defined_is_none(steps):
    tree = treeviz.from_model({"v": {"p": "a", "q": "b"}})
    scores = treeviz.score(tree, {"v": ["p", "p", None], "truth": ["a", "c", "a"]})
    assert (scores.correct, scores.rows, scores.unanswered) == (1, 3, 1)
    assert (scores.precision, scores.recall) == ({"a": 0.5, "b": None, "c": None}, {"a": 0.5, "b": None, "c": 0})
    assert treeviz.score(steps, {"x": [1, 4], "y": [2, 2]}).r2 is None


def test_the_report(cli, glasses, data):
    glasses.save("g.json")
    assert cli("score", "g.json", data / "glasses.csv", "--lang", "en").out.splitlines() == [
        "rows                    7       95% CI",
        "accuracy            0.857  6/7  0.487–0.974",
        "error rate          0.143  1/7",
        "balanced accuracy   0.875",
        "sensitivity for 男  0.750  3/4  0.301–0.954",
        "specificity         1.000  3/3  0.439–1.000",
        "AUC                 0.958       0.843–1.000",
        "Brier score         0.071       0.000–0.184",
        "",
        "class  precision  recall     F1  rows",
        "女         0.750   1.000  0.857     3",
        "男         1.000   0.750  0.857     4",
        "",
        "true \\ predicted  女  男",
        "女                 3   0",
        "男                 1   3",
    ]
    assert "准确率" in str(treeviz.score(glasses, data / "glasses.csv"))


def test_the_report_for_regression(steps):
    # The errors are 0, 0, 5 and 5, and the variance is 58.0625.
    report = str(treeviz.score(steps, {"x": [1, 2, 3, 4], "y": [1.5, 1.5, 10, 20]}))
    assert report.split() == ["rows", "4", "RMSE", "3.536", "MAE", "2.5", "R²", "0.785"]


def test_the_target_is_asked_for(tennis):
    table = {"Outlook": ["Overcast"], "Humidity": ["High"], "Wind": ["Weak"], "played": ["yes"]}
    with pytest.raises(TableError, match=r"no column 'PlayTennis'.*target="):
        treeviz.score(tennis, table)
    assert treeviz.score(tennis, table, target="played").accuracy == 1


def test_a_boosters_tree_has_no_score():
    with pytest.raises(ModelError, match="no accuracy of its own"):
        treeviz.score(GradientBoostingRegressor(n_estimators=2).fit(X, AMOUNTS), X, AMOUNTS, tree=1)
