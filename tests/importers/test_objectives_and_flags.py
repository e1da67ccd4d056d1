"""A regressor gives numbers whatever its objective, and a flag of a sparse matrix is present or missing."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.importers.support import branches, numbers

X, Y = numbers(classes=2)


@pytest.mark.parametrize("objective", ["binary:logistic", "binary:logitraw", "binary:hinge"])
def test_xgboosts_regressor_with_a_binary_objective(objective, cli, tmp_path):
    model = xgboost.XGBRegressor(objective=objective, n_estimators=4, n_jobs=1).fit(X, Y)
    wanted = pytest.approx(model.predict(X), abs=1e-5)
    assert treeviz.predict(model, X) == wanted
    model.save_model(tmp_path / "m.json")
    np.savetxt(tmp_path / "x.csv", X, delimiter=",")
    assert list(map(float, cli("predict", "m.json", "x.csv").out.split()[1:])) == wanted


@pytest.mark.parametrize("objective", ["binary", "cross_entropy"])
def test_lightgbms_regressor_with_a_binary_objective(objective):
    model = lightgbm.LGBMRegressor(objective=objective, n_estimators=4, n_jobs=1, verbose=-1).fit(X, Y)
    assert treeviz.predict(model, X) == pytest.approx(model.predict(X))


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(objective="multi:softprob", num_class=3, n_estimators=1),
        lightgbm.LGBMRegressor(objective="multiclass", num_class=3, n_estimators=1, verbose=-1),
    ],
)
def test_a_regressor_that_predicts_a_matrix_does_not_give_classes(model):
    with pytest.raises(treeviz.TreevizError, match="in a regressor"):
        treeviz.predict(model.fit(*numbers()), X)


@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_a_regression_tree_records_its_criterion(criterion):
    for model in (DecisionTreeRegressor(criterion=criterion), RandomForestRegressor(1, criterion=criterion)):
        assert treeviz.from_model(model.fit(X, Y)).model.origin.criterion == criterion


GOLD = np.array([[1.0], [0.0]] * 10)


def flag_booster(matrix, method="hist", y=10 * GOLD[:, 0]):
    """One tree that gives 10 where the flag is 1, and otherwise 0."""
    data = xgboost.DMatrix(matrix, y, feature_names=["gold"], feature_types=["i"])
    return xgboost.train({"tree_method": method, "eta": 1, "lambda": 0, "base_score": 0}, data, 1)


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_a_sparse_flag_is_present_or_missing(method):
    tree = treeviz.from_model(flag_booster(sparse.csr_matrix(GOLD), method))
    assert branches(tree) == ["gold: present", "gold: missing"]
    assert tree.predict(sparse.csr_matrix(GOLD[:2])).tolist() == [10, 0]


def test_a_number_that_xgboost_would_send_with_missing_flags_gets_no_answer():
    booster = flag_booster(sparse.csr_matrix(GOLD))
    assert treeviz.predict(booster, {"gold": [1, 0, None, 3]}) == pytest.approx([10, 10, 0, np.nan], nan_ok=True)


def test_a_dump_that_cannot_tell_a_flags_sides_shows_yes_and_no():
    dense, thin = (flag_booster(matrix).get_dump() for matrix in (GOLD, sparse.csr_matrix(GOLD)))
    for dump, scores in ((dense, [0, 10]), (thin, [10, 0])):
        tree = treeviz.from_model(dump)
        assert branches(tree) == ["gold: yes", "gold: no"]
        assert [node.prediction for node in tree.root.children] == scores
        with pytest.raises(treeviz.TreevizError, match="does not say whether yes is 0 or 1"):
            treeviz.predict(dump, {"gold": [1]}, tree=0)
    assert treeviz.predict(dense, {"gold": [True, False]}, tree=0, categories={"gold": [0, 1]}).tolist() == [10, 0]


def test_a_dump_whose_missing_flags_go_left_can_tell():
    dump = flag_booster(GOLD, "exact").get_dump()
    assert treeviz.predict(dump, {"gold": [1, 0, None]}, tree=0).tolist() == [10, 0, 0]


def test_a_whole_ensemble_reads_true_and_false_as_numbers_and_refuses_words(cli, tmp_path):
    frame = pd.DataFrame({"member": [True, False] * 10})
    forest = RandomForestRegressor(3, random_state=0).fit(frame, 10 * GOLD[:, 0])
    assert treeviz.predict(forest, frame[:2]).tolist() == [10, 0]
    with pytest.raises(treeviz.TreevizError, match="is not a number"):
        treeviz.predict(forest, {"member": ["gold", "basic"]})
    flag_booster(GOLD).save_model(tmp_path / "m.json")
    (tmp_path / "rows.csv").write_text("gold\ntrue\nfalse\n")
    assert cli("predict", "m.json", "rows.csv").out.split() == ["prediction", "10.0", "0.0"]
