"""Everyday models on which an import is easily led to another leaf, or another word, than its library's."""

import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.importers.support import branches, mixed, numbers, whole
from treeviz.importers.opening import open_tree
from treeviz.options.given import Options
from treeviz.wording.bounds import rounded_thresholds

LIGHT = {"n_estimators": 3, "min_child_samples": 5, "n_jobs": 1, "verbose": -1}


def learner():
    return DecisionTreeRegressor(max_depth=6, random_state=0)


def assert_same_predictions(model, rows):
    assert treeviz.from_model(model).predict(rows) == pytest.approx(model.predict(rows))


def graded(levels):
    random = np.random.default_rng(0)
    grade = random.integers(0, len(levels), 300)
    frame = pd.DataFrame({"flag": random.integers(0, 2, 300), "grade": pd.Categorical.from_codes(grade, levels, True)})
    return frame, grade + 3.0 * frame.flag


def test_lightgbms_ordered_category_beside_a_flag(caplog):
    frame, y = graded([1, 2, 3, 4, 5])
    model = lightgbm.LGBMRegressor(**LIGHT).fit(frame, y)
    flag, grade = treeviz.from_model(model, tree=0).model.features
    assert (flag.notation.flag, grade.categories) == (True, tuple("12345"))
    assert whole(model, frame.astype(int)).row_answers() == pytest.approx(model.predict(frame))
    assert not caplog.text


def test_an_ordered_category_that_could_be_either_column_is_not_guessed(caplog):
    frame, y = graded([1, 2])
    model = lightgbm.LGBMRegressor(**LIGHT).fit(frame, y)
    treeviz.from_model(model, tree=0)
    assert "lost the category names" in caplog.text
    plain = frame.astype(int).to_dict("list")
    with pytest.raises(treeviz.TreevizError, match="lost the category names"):
        whole(model, plain)
    for found in whole(model, frame), whole(model, plain, categories={"grade": [1, 2]}):
        assert found.row_answers() == pytest.approx(model.predict(frame))


def test_a_share_from_zero_to_one_is_no_flag():
    X = np.linspace(0, 1, 100)[:, None]
    assert not treeviz.from_model(lightgbm.LGBMRegressor(**LIGHT).fit(X, X[:, 0])).model.features[0].notation.flag


def test_lightgbms_thresholds_are_short_and_part_the_rows_alike():
    X = np.random.default_rng(0).normal(size=(500, 2)) + np.array([0, 1e4])
    tree = treeviz.from_model(lightgbm.LGBMRegressor(**LIGHT).fit(X, X.sum(axis=1)))
    for split in (node.split for node in tree.model.nodes if node.split):
        column = X[:, int(split.feature[-1])]
        printed = rounded_thresholds(tree.model)[split]
        assert len(repr(printed)) <= 12
        assert np.array_equal(column <= printed, column <= split.threshold)


def without_names(model):
    """The model as XGBoost saved it before 3.1."""
    document = json.loads(model.get_booster().save_raw("json"))
    document["learner"]["gradient_booster"]["model"].pop("cats", None)
    return document


def test_codes_are_never_taken_for_a_tables_numbers(caplog, tmp_path):
    frame = pd.DataFrame({"doors": pd.Categorical(np.arange(200) % 4 + 2)})
    model = xgboost.XGBRegressor(n_estimators=1, enable_categorical=True).fit(frame, frame.doors.cat.codes**2)
    treeviz.from_model(without_names(model)).save(tmp_path / "tree.json")
    assert "lost the category names of 'doors'" in caplog.text
    tree = treeviz.Tree(open_tree(tmp_path / "tree.json", Options.of(data=frame)))
    assert tree.predict(frame) + tree.model.origin.member.base == pytest.approx(model.predict(frame))
    with pytest.raises(treeviz.TreevizError, match="lost the category names"):
        treeviz.recount(tmp_path / "tree.json", frame.astype(int), np.ones(200))
    found = whole(without_names(model), frame.astype(int), categories={"doors": [2, 3, 4, 5]})
    assert found.row_answers() == pytest.approx(model.predict(frame))


def test_xgboosts_column_types_give_flags_and_whole_numbers():
    frame = pd.DataFrame({"b": np.arange(40) % 2 == 0, "i": np.arange(40), "f": np.arange(40.0)})
    features = treeviz.from_model(xgboost.XGBRegressor(n_estimators=1).fit(frame, frame.i)).model.features
    assert [(own.notation.flag, own.notation.whole) for own in features] == [
        (True, True),
        (False, True),
        (False, False),
    ]


@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
@pytest.mark.parametrize("blanks", [10, 60])
def test_none_passes_an_imputer_of_nan(strategy, blanks):
    X = np.array([["a"]] * 30 + [["b"]] * 20 + [[None]] * blanks, dtype=object)
    steps = SimpleImputer(strategy=strategy), pre.OneHotEncoder(), learner()
    assert_same_predictions(make_pipeline(*steps).fit(X, [1] * 30 + [2] * 20 + [7] * blanks), X)


def test_categories_that_are_32_bit_floats():
    frame = pd.DataFrame({"dose": np.float32([0.1, 0.2, 0.7] * 5)})
    model = make_pipeline(pre.OneHotEncoder(), learner()).fit(frame, [1, 5, 9] * 5)
    assert treeviz.from_model(model).predict({"dose": [0.1, 0.2, 0.7]}).tolist() == [1, 5, 9]
    assert_same_predictions(model, frame)


@pytest.mark.parametrize("distribution", ["uniform", "normal"])
@pytest.mark.parametrize("ignore", [False, True])
def test_quantiles_of_a_sparse_matrix_leave_zero_alone(distribution, ignore):
    frame, y = mixed()
    frame["age"] = frame.age.where(frame.index % 3 > 0, 0)
    columns = make_column_transformer((pre.OneHotEncoder(), ["colour"]), ("passthrough", ["age"]), sparse_threshold=1)
    ranks = pre.QuantileTransformer(n_quantiles=40, output_distribution=distribution, ignore_implicit_zeros=ignore)
    model = make_pipeline(columns, ranks, learner()).fit(frame, (y == "good") + frame.age / 20)
    assert sparse.issparse(model[:-1].transform(frame))
    assert_same_predictions(model, frame)


def test_a_monotonic_trees_values_are_known_to_be_clipped():
    X, y = numbers()
    models = (DecisionTreeRegressor(max_depth=3, monotonic_cst=own).fit(X, y) for own in ([1, 0, 0, 0], [0] * 4, None))
    assert [treeviz.from_model(model).model.origin.values for model in models] == ["clipped", None, None]


def test_or_missing_is_said_only_where_values_were_missing():
    X, y = numbers()
    X[::5, 1] = np.nan

    def marked(tree):
        return {text.partition(":")[0] for text in branches(tree) if "or missing" in text}

    plain = make_pipeline(SimpleImputer(), learner()).fit(X, y)
    assert marked(treeviz.from_model(plain)) == set()
    assert marked(treeviz.recount(plain, X, y)) == {"x1"}
    assert marked(treeviz.from_model(make_pipeline(SimpleImputer(add_indicator=True), learner()).fit(X, y))) == {"x1"}


@pytest.mark.parametrize("class_weight", ["balanced", {0: 2.5, 2: 0.3}])
def test_plain_rows_are_given_where_class_weights_alone_hide_them(class_weight):
    X, y = numbers()
    y[:90] = 0
    model = DecisionTreeClassifier(max_depth=4, class_weight=class_weight)
    nodes = treeviz.from_model(model.fit(X, y)).model.nodes
    assert [list(node.rows) for node in nodes] == (model.decision_path(X).T @ np.eye(3)[y]).tolist()
    model.fit(X, y, sample_weight=np.arange(400) % 3 + 1)
    assert {node.rows for node in treeviz.from_model(model).model.nodes} == {None}
