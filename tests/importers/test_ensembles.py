"""A whole ensemble against its own library, on rows with ties, categories and missing values."""

import json
import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble as sk
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.importers.support import mixed, numbers, whole, whole_importances
from treeviz.analysis import ensembles
from treeviz.importers.opening import open_whole
from treeviz.model.tree import Tree
from treeviz.options.given import Options

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

FRAME = mixed(400, missing=0.1)[0].astype({"colour": "category", "size": "category"})
ROWS = mixed(300, seed=1, missing=0.1)[0].astype(FRAME.dtypes)
AMOUNT = (FRAME.age.fillna(30) / 20 + FRAME.colour.isin(["red", "grey"]) + (FRAME["size"] == "medium")).to_numpy()
AMOUNT = AMOUNT + np.random.default_rng(0).random(400)
TWO, THREE = (AMOUNT > 3.6).astype(int), np.digitize(AMOUNT, [3, 4.2])
XGB = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1, "enable_categorical": True, "tree_method": "hist"}
LGB = {"n_estimators": 4, "num_leaves": 7, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}


def encoded(model):
    steps = (OneHotEncoder(sparse_output=False), ["colour", "size"]), (SimpleImputer(), ["age", "income"])
    return make_pipeline(make_column_transformer(*steps), model)


def assert_same_answers(model, rows=ROWS, source=None, tolerance=1e-9):
    ours = whole(model if source is None else source, rows)
    if hasattr(model, "classes_"):
        assert ours.labels().tolist() == model.predict(rows).tolist()
        assert ours.proba() == pytest.approx(model.predict_proba(rows), abs=tolerance)
    else:
        assert ours.labels() == pytest.approx(model.predict(rows), rel=tolerance, abs=tolerance)


@pytest.mark.parametrize("y", [TWO, np.array(["c", "a", "b"])[THREE]], ids=["two", "three"])
@pytest.mark.parametrize(
    "model",
    [
        sk.RandomForestClassifier(4),  # an even number of pure leaves, so votes tie
        sk.ExtraTreesClassifier(3, max_depth=4, class_weight="balanced"),
        sk.BaggingClassifier(n_estimators=4, max_features=0.6, bootstrap_features=True, max_samples=0.2),
        sk.AdaBoostClassifier(n_estimators=6),
        sk.GradientBoostingClassifier(n_estimators=4, subsample=0.7),
        sk.GradientBoostingClassifier(n_estimators=2, init="zero"),
        sk.HistGradientBoostingClassifier(max_iter=4),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learns_classifiers(model, y):
    assert_same_answers(encoded(model.set_params(random_state=0)).fit(FRAME, y))


@pytest.mark.parametrize(
    "model",
    [
        sk.RandomForestRegressor(3, max_depth=5),
        sk.BaggingRegressor(n_estimators=3, max_features=0.5),
        sk.AdaBoostRegressor(n_estimators=6),
        *(sk.GradientBoostingRegressor(n_estimators=3, loss=own) for own in ("squared_error", "huber", "quantile")),
        *(sk.HistGradientBoostingRegressor(max_iter=3, loss=own) for own in ("absolute_error", "poisson", "gamma")),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learns_regressors(model):
    assert_same_answers(encoded(model.set_params(random_state=0)).fit(FRAME, AMOUNT))


def test_the_exponential_loss_and_native_categories():
    assert_same_answers(encoded(sk.GradientBoostingClassifier(n_estimators=3, loss="exponential")).fit(FRAME, TWO))
    assert_same_answers(sk.HistGradientBoostingClassifier(max_iter=3).fit(FRAME, THREE))


def test_a_score_of_zero_goes_as_each_booster_has_it():
    X, y = np.zeros((40, 1)), np.arange(40) % 2
    models = sk.GradientBoostingClassifier(n_estimators=1), sk.HistGradientBoostingClassifier(max_iter=1)
    assert [whole(model.fit(X, y), X).labels()[0] for model in models] == [m.predict(X)[0] for m in models] == [1, 0]


@pytest.mark.parametrize("options", [{"func": np.log1p, "inverse_func": np.expm1}, {"transformer": StandardScaler()}])
def test_a_transformed_target(options):
    forest = TransformedTargetRegressor(encoded(sk.RandomForestRegressor(3, max_depth=3)), **options)
    assert_same_answers(forest.fit(FRAME, AMOUNT))
    assert treeviz.from_model(forest, tree=0).model.origin.values == "transformed"
    lone = encoded(TransformedTargetRegressor(DecisionTreeRegressor(max_depth=3), **options)).fit(FRAME, AMOUNT)
    tree = treeviz.from_model(lone)
    assert tree.predict(ROWS) == pytest.approx(lone.predict(ROWS))
    assert (tree.model.origin.values, tree.root.variance) == ("back-transformed", None)


@pytest.mark.parametrize(
    "objective",
    "reg:squarederror reg:squaredlogerror reg:pseudohubererror reg:absoluteerror reg:logistic count:poisson "  # noqa: SIM905
    "reg:gamma reg:tweedie survival:cox survival:aft rank:pairwise rank:ndcg rank:map reg:quantileerror".split(),
)
def test_xgboosts_objectives_for_numbers(objective):
    y = TWO if objective.startswith("rank") else AMOUNT / 7
    matrix = xgboost.DMatrix(FRAME, y, enable_categorical=True, label_lower_bound=y, label_upper_bound=y + 1)
    extra = {"quantile_alpha": 0.3} if "quantile" in objective else {}
    booster = xgboost.train({"objective": objective, "max_depth": 3, "nthread": 1, **extra}, matrix, 3)
    theirs = booster.predict(xgboost.DMatrix(ROWS, enable_categorical=True))
    assert np.ptp(theirs) > 0
    assert whole(booster, ROWS).row_answers() == pytest.approx(theirs, rel=1e-5, abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*dart")
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize(
    "options", [{}, {"booster": "dart", "rate_drop": 0.5}, {"num_parallel_tree": 2, "subsample": 0.6}]
)
def test_xgboosts_classifiers(options, y, tmp_path):
    model = xgboost.XGBClassifier(**XGB, **options).fit(FRAME, y)
    model.save_model(tmp_path / "model.json")
    assert_same_answers(model, source=tmp_path / "model.json", tolerance=1e-6)


def test_xgboosts_other_ways_to_classes():
    assert_same_answers(xgboost.XGBClassifier(**XGB, objective="multi:softmax").fit(FRAME, THREE), tolerance=1e-6)
    X, y = numbers(missing=0.1)
    assert_same_answers(xgboost.XGBClassifier(**XGB, multi_strategy="multi_output_tree").fit(X, y), X, tolerance=1e-6)
    for objective in ("binary:hinge", "binary:logitraw"):
        model = xgboost.XGBClassifier(**XGB, objective=objective).fit(FRAME, TWO)
        assert whole(model, ROWS).labels().tolist() == model.predict(ROWS).tolist()
        with pytest.raises(treeviz.TreevizError, match="not probabilities"):
            whole(model, ROWS).proba()


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(**XGB),
        xgboost.XGBRegressor(**XGB, multi_strategy="multi_output_tree"),
        sk.RandomForestRegressor(3, max_depth=3),
    ],
)
def test_each_output_is_predicted_and_named(model):
    X, y = numbers()
    model.fit(X, np.c_[y, 100 + X[:, 1]])
    for output in (0, 1):
        assert whole(model, X, output_index=output).row_answers() == pytest.approx(
            model.predict(X)[:, output], abs=1e-4
        )
        assert treeviz.from_model(model, output_index=output).model.origin.member.output == str(output)


def test_several_quantiles():
    X, _ = numbers()
    model = xgboost.XGBRegressor(**XGB, objective="reg:quantileerror", quantile_alpha=[0.45, 0.5], learning_rate=1)
    model.fit(X, X[:, 0] + np.random.default_rng(0).normal(size=400))
    for output in (0, 1):
        assert whole(model, X, output_index=output).row_answers() == pytest.approx(
            model.predict(X)[:, output], abs=1e-5
        )
    assert treeviz.from_model(model, output_index=1).model.origin.member.output == "50%"


def test_a_tree_of_another_output_is_reported():
    X, y = numbers()
    model = xgboost.XGBRegressor(**XGB).fit(X, np.c_[y, -y])
    with pytest.raises(treeviz.TreevizError, match="tree 2 predicts output 0, not output 1"):
        treeviz.from_model(model, tree=2, output_index=1)


def test_after_early_stopping_a_booster_keeps_every_round_and_a_wrapper_the_best(tmp_path):
    X, y = numbers()
    model = xgboost.XGBRegressor(n_estimators=50, learning_rate=1, early_stopping_rounds=3, n_jobs=1)
    booster = model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False).get_booster()
    model.save_model(tmp_path / "wrapper.json")
    booster.save_model(tmp_path / "booster.json")
    best, last = model.predict(X), booster.predict(xgboost.DMatrix(X))
    assert np.abs(best - last).max() > 0.01
    for source, theirs in [
        (model, best),
        (tmp_path / "wrapper.json", best),
        (booster, last),
        (tmp_path / "booster.json", last),
    ]:
        assert whole(source, X).row_answers() == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        *({"objective": name} for name in ("l2", "l1", "huber", "fair", "quantile", "mape", "poisson", "gamma")),
        *({"objective": name} for name in ("tweedie", "cross_entropy", "cross_entropy_lambda")),
        {"objective": lambda y, score: (score - y, np.ones(len(y)))},
        {"reg_sqrt": True},
        {"boosting_type": "dart", "skip_drop": 0, "drop_rate": 0.5},
        {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1},
    ],
)
def test_lightgbms_objectives_for_numbers(options):
    assert_same_answers(lightgbm.LGBMRegressor(**LGB, **options).fit(FRAME, AMOUNT / 7))


@pytest.mark.parametrize("objective", ["lambdarank", "rank_xendcg"])
def test_lightgbms_rankers(objective):
    assert_same_answers(lightgbm.LGBMRanker(**LGB, objective=objective).fit(FRAME, THREE, group=[20] * 20))


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (TWO, {"sigmoid": 0.7}),
        (THREE, {}),
        (THREE, {"objective": "multiclassova"}),
        (TWO, {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
        (THREE, {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
    ],
)
def test_lightgbms_classifiers(y, options):
    model = lightgbm.LGBMClassifier(**LGB, **options).fit(FRAME, y)
    assert_same_answers(model)
    assert_same_answers(model, source=model.booster_.dump_model())


@pytest.mark.parametrize(
    "model",
    [
        sk.RandomForestClassifier(4, max_depth=4),
        sk.RandomForestClassifier(4, max_depth=4, criterion="entropy"),
        sk.ExtraTreesRegressor(4, max_depth=4),
        sk.AdaBoostClassifier(n_estimators=5),
        sk.GradientBoostingClassifier(n_estimators=3, subsample=0.5),
        *(
            xgboost.XGBClassifier(**XGB, importance_type=own)
            for own in (None, "weight", "cover", "total_gain", "total_cover")
        ),
        *(lightgbm.LGBMClassifier(**LGB, importance_type=own) for own in ("split", "gain")),
    ],
    ids=lambda model: type(model).__name__,
)
def test_importances_are_the_librarys(model):
    theirs = model.fit(*numbers(), sample_weight=np.arange(400) % 3 + 1).feature_importances_
    assert whole_importances(model) == pytest.approx(theirs / theirs.sum(), abs=1e-5)


def test_what_cannot_be_reproduced_is_refused_by_name():
    X, y = numbers(100, classes=2)
    document = json.loads(xgboost.XGBRegressor(**XGB).fit(X, y).get_booster().save_raw("json"))
    document["learner"]["objective"]["name"] = "reg:new"
    for model, words in [
        (document, "objective 'reg:new'"),
        (sk.GradientBoostingRegressor(n_estimators=2, init=LinearRegression()).fit(X, y), "init=LinearRegression"),
        (lightgbm.LGBMClassifier(**LGB, objective=lambda y, s: (s - y, np.ones(100))).fit(X, y), "objective 'custom'"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            whole(model, X)
        assert treeviz.from_model(model, tree=1).model.origin.member.link is None


def test_a_saved_member_states_its_base_score(tmp_path):
    X, y = numbers()
    model = xgboost.XGBRegressor(n_estimators=1).fit(X, 500.0 + y)
    treeviz.from_model(model).save(tmp_path / "tree.json")
    tree = treeviz.load(tmp_path / "tree.json")
    assert tree.predict(X) + tree.model.origin.member.base == pytest.approx(model.predict(X))
    for options, expected in [({}, [True, False]), ({"boost_from_average": False}, [False, False])]:
        light = lightgbm.LGBMRegressor(**LGB, **options).fit(X, 500.0 + y)
        assert [treeviz.from_model(light, tree=k).model.origin.member.includes_base for k in (0, 1)] == expected


def test_one_member_comes_with_a_warning_and_the_whole_without(caplog):
    forest = sk.RandomForestClassifier(5, max_depth=2).fit(*numbers())
    assert open_whole(forest, Options.of({})).members == 5
    assert isinstance(open_whole(forest, Options.of({"tree": 1})), Tree)
    assert isinstance(open_whole(forest.estimators_[0], Options.of()), Tree)
    assert not caplog.records
    treeviz.from_model(forest)
    assert [(own.levelname, "tree 0 alone" in own.message) for own in caplog.records] == [("WARNING", True)]


def test_blocks_of_rows_and_copies_change_nothing(monkeypatch):
    X, y = numbers()
    model = sk.AdaBoostRegressor(n_estimators=5).fit(X, y)
    monkeypatch.setattr(ensembles, "MEDIAN_CELLS", 350)
    assert_same_answers(model, X)
    ensemble = pickle.loads(pickle.dumps(open_whole(model, Options.of({}))))
    columns = pd.DataFrame(X).add_prefix("x")
    for rows in (0, 400):
        found = ensembles.ensemble_predictions(
            ensemble, {name: columns[name].to_numpy()[:rows] for name in columns}, rows
        )
        assert found.labels().tolist() == model.predict(X)[:rows].tolist()


def test_a_pickled_forest_answers_only_when_it_is_trusted(tmp_path):
    forest = sk.RandomForestClassifier(3, max_depth=2).fit(*numbers())
    (tmp_path / "forest.pkl").write_bytes(pickle.dumps(forest))
    assert open_whole(tmp_path / "forest.pkl", Options.of(trust_pickle=True)).members == 3
    with pytest.raises(treeviz.TreevizError, match="pickle"):
        open_whole(tmp_path / "forest.pkl", Options.of())
