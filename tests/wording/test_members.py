"""What a tree says of the model that it is part of."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import treeviz

X = np.arange(40.0).reshape(-1, 1)
Y = 500 + X[:, 0]


def test_a_boosters_tree_states_its_base_score():
    model = GradientBoostingRegressor(n_estimators=2).fit(X, Y)
    assert "; base score 519.5" in treeviz.to_dot(model, tree=1)
    assert "；初始得分 519.5" in treeviz.show(model, tree=1, lang="zh")


def test_a_base_score_is_called_log_odds_only_where_it_is():
    fitted = {
        loss: treeviz.show(GradientBoostingClassifier(loss=loss, n_estimators=2).fit(X, Y >= 510), tree=0)
        for loss in ("log_loss", "exponential")
    }
    assert f"base score {np.log(3):.3f} (log-odds)" in fitted["log_loss"]
    assert f"base score {np.log(3) / 2:.4f}" in fitted["exponential"]
    assert "log-odds" not in fitted["exponential"]


def test_lightgbm_holds_its_base_score_in_leaves_and_may_average():
    lightgbm = pytest.importorskip("lightgbm")
    own = {"n_estimators": 2, "min_child_samples": 2, "verbose": -1, "n_jobs": 1}
    boosted = lightgbm.LGBMRegressor(**own).fit(X, Y)
    assert ["leaves include the base score" in treeviz.show(boosted, tree=at) for at in (0, 1)] == [True, False]
    forest = lightgbm.LGBMRegressor(boosting_type="rf", subsample=0.8, subsample_freq=1, **own).fit(X, Y)
    assert "averaged, not added" in treeviz.show(forest, tree=1)


def test_a_member_names_its_output():
    model = RandomForestRegressor(2, max_depth=1).fit(X, np.column_stack([Y, -Y]))
    assert ", output 1" in treeviz.show(model, tree=0, output_index=1)


def logged(regressor):
    return TransformedTargetRegressor(regressor, func=np.log, inverse_func=np.exp).fit(X, Y)


def test_values_that_are_not_means_are_not_called_so():
    clipped = DecisionTreeRegressor(max_depth=2, monotonic_cst=[1]).fit(X, Y)
    for model, caption in ((clipped, "constrained value"), (logged(DecisionTreeRegressor(max_depth=2)), "prediction")):
        heading = treeviz.show(model).splitlines()[0]
        assert caption in heading
        assert "mean" not in heading
        assert "mean" in treeviz.show(model, data=X, y=Y).splitlines()[0]
        assert treeviz.from_model(treeviz.show(model)).model.task == "regression"
    assert "scale of the transformed target" in treeviz.show(logged(RandomForestRegressor(2, max_depth=1)), tree=0)


def test_a_value_that_is_no_mean_gives_no_interval():
    model = logged(DecisionTreeRegressor(max_depth=1))
    with pytest.raises(treeviz.errors.ModelError, match="add data"):
        treeviz.show(model, event="mean")
    assert "519.5" in treeviz.show(model, event="mean", data=X, y=Y)
