import pytest
from lightgbm import LGBMRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.learn.support import numbers
from treeviz.errors import ModelError


def test_tennis(data):
    # The leaves are pure, so the splits share the root's 14 × 0.940 bits: 14 × 0.247, and 5 × 0.971 twice.
    expected = {"Outlook": 0.2624, "Temperature": 0, "Humidity": 0.3688, "Wind": 0.3688}
    assert treeviz.fit(data / "tennis.csv").importances == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_learned_and_imported_trees_agree_with_scikit_learn(criterion):
    kind, classes = (DecisionTreeRegressor, 0) if criterion == "squared_error" else (DecisionTreeClassifier, 3)
    x, y = numbers(0, rows=1000, classes=classes)
    model = kind(criterion=criterion, max_depth=3).fit(x, y)
    for tree in (treeviz.from_model(model), treeviz.fit(x, y, criterion=criterion, max_depth=3, prune=False)):
        assert list(tree.importances.values()) == pytest.approx(model.feature_importances_)


def test_a_boosted_tree_shares_out_its_loss():
    model = LGBMRegressor(n_estimators=1, verbose=-1, importance_type="gain", n_jobs=1).fit(*numbers(0, classes=0))
    expected = model.feature_importances_ / model.feature_importances_.sum()
    assert list(treeviz.from_model(model, tree=0).importances.values()) == pytest.approx(expected, abs=1e-5)


def test_a_single_leaf_needs_no_feature():
    assert treeviz.fit({"x": [1, 2], "y": ["a", "a"]}).importances == {"x": 0}


def test_a_tree_without_statistics_says_how_to_get_them():
    with pytest.raises(ModelError, match="recount"):
        _ = treeviz.from_model({"x": {"p": "a", "q": "b"}}).importances
