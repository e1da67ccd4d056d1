import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.importers.support import branches, mixed, numbers, probes, source_ids, values

TEXT, NUMBERS = ["size", "colour"], ["income", "age"]


def learner():
    return DecisionTreeClassifier(max_depth=7, random_state=0)


def assert_same_leaves(pipeline, rows, **names):
    tree = treeviz.from_model(pipeline, **names)
    assert source_ids(tree, rows) == pipeline[-1].apply(pipeline[:-1].transform(rows)).tolist()


def with_unseen(rows):
    return rows.assign(colour=rows.colour.mask(rows.index % 7 == 0, "gold"))


@pytest.mark.parametrize(
    "steps",
    [
        [pre.StandardScaler()],
        [pre.StandardScaler(with_mean=False)],
        [pre.StandardScaler(with_std=False)],
        [pre.MinMaxScaler((-2, 5), clip=True)],
        [pre.MaxAbsScaler()],
        [pre.RobustScaler()],
        [pre.RobustScaler(with_centering=False)],
        [pre.PowerTransformer()],
        [pre.QuantileTransformer(n_quantiles=50)],
        [pre.FunctionTransformer(np.arcsinh), pre.StandardScaler()],
        [SimpleImputer(), pre.StandardScaler(), SelectKBest(k=3), pre.MinMaxScaler()],
        [pre.StandardScaler(), SimpleImputer(strategy="median", add_indicator=True)],
        [SimpleImputer(), pre.KBinsDiscretizer(4, encode="ordinal", strategy="uniform")],
        [SimpleImputer(), pre.Binarizer(threshold=1)],
        [
            FeatureUnion(
                [("a", pre.StandardScaler()), ("b", "drop"), ("c", "passthrough")], transformer_weights={"c": 3}
            )
        ],
        ["passthrough"],
    ],
    ids=lambda steps: "+".join(type(step).__name__ for step in steps),
)
def test_scaled_thresholds_part_all_numbers_as_the_pipeline_does(steps):
    X, y = numbers(missing=0.1)
    pipeline = make_pipeline(*steps, learner()).fit(X, y)
    tree = treeviz.from_model(pipeline)
    assert tree.features == ["x0", "x1", "x2", "x3"]
    assert_same_leaves(pipeline, probes(tree, X))


@pytest.mark.parametrize("scaler", [pre.StandardScaler(), pre.MinMaxScaler(), pre.RobustScaler()])
def test_scaled_thresholds_print_as_those_of_the_unscaled_tree(scaler):
    X, y = numbers()
    X = X[:, [0, 2]]
    scaled, plain = (treeviz.from_model(model.fit(X, y)) for model in (make_pipeline(scaler, learner()), learner()))
    assert [text.split()[::2] for text in branches(scaled)] == [text.split()[::2] for text in branches(plain)]


def test_a_bin_prints_its_edge():
    bins = pre.KBinsDiscretizer(4, encode="ordinal", strategy="uniform")
    booster = xgboost.XGBRegressor(n_estimators=1, max_depth=1, n_jobs=1)
    X = np.arange(11.0)[:, None]
    assert branches(treeviz.from_model(make_pipeline(bins, booster).fit(X, X[:, 0] > 2.5))) == [
        "x0: < 2.5",
        "x0: ≥ 2.5",
    ]


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize(
    "steps",
    [
        [pre.OneHotEncoder(handle_unknown="ignore")],
        [pre.OneHotEncoder(handle_unknown="ignore", drop="first")],
        [pre.OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=30)],
        [pre.OneHotEncoder(handle_unknown="ignore", max_categories=3, drop="first")],
        [pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)],
        [pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, encoded_missing_value=-2)],
        [pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=9, min_frequency=30), pre.MinMaxScaler()],
        [SimpleImputer(strategy="most_frequent"), pre.OneHotEncoder(handle_unknown="ignore")],
        [SimpleImputer(strategy="constant"), pre.OneHotEncoder(handle_unknown="ignore"), pre.MaxAbsScaler()],
        [
            pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
            SimpleImputer(strategy="most_frequent", add_indicator=True),
            pre.OneHotEncoder(handle_unknown="ignore"),
        ],
    ],
    ids=lambda steps: "+".join(type(step).__name__ for step in steps),
)
def test_encoded_columns_become_categories(steps, missing):
    frame, y = mixed(missing=missing)
    numeric = make_pipeline(SimpleImputer(add_indicator=True), pre.StandardScaler())
    columns = make_column_transformer((make_pipeline(*steps), TEXT), (numeric, NUMBERS))
    pipeline = make_pipeline(columns, learner()).fit(frame, y)
    tree = treeviz.from_model(pipeline)
    assert [(feature.name, feature.kind) for feature in tree.model.features] == [
        ("age", "numeric"),
        ("colour", "categorical"),
        ("income", "numeric"),
        ("size", "categorical"),
    ]
    assert_same_leaves(pipeline, pd.concat([with_unseen(probes(tree, frame, most=8)), mixed(200, 1, 0.3)[0]]))


def test_one_hot_edges_name_only_the_categories_that_can_arrive():
    frame = pd.DataFrame({"c": list("aaaaabbbcde")})
    pipeline = make_pipeline(pre.OneHotEncoder(), learner()).fit(frame, list("xxxxxyyyzzz"))
    assert branches(treeviz.from_model(pipeline)) == ["c: not a", "c: a", "c: c, d, e", "c: b"]


def test_colliding_one_hot_names():
    frame = pd.DataFrame({"a": ["b_c", "x"] * 4, "a_b": ["c", "c", "y", "y"] * 2})
    pipeline = make_pipeline(pre.OneHotEncoder(), learner()).fit(frame, [0, 1, 1, 0] * 2)
    assert set(branches(treeviz.from_model(pipeline))) == {"a: b_c", "a: x", "a_b: c", "a_b: y"}
    assert_same_leaves(pipeline, frame)


def test_declared_ordinal_order_and_passthrough_columns():
    frame, y = mixed()
    ordinal = pre.OrdinalEncoder(categories=[["small", "medium", "large"]])
    columns = make_column_transformer((ordinal, ["size"]), ("drop", ["colour"]), remainder="passthrough")
    search = GridSearchCV(make_pipeline(columns, RandomForestClassifier(2, random_state=0)), {}, cv=2).fit(frame, y)
    tree, best = treeviz.from_model(search, tree=1), search.best_estimator_
    assert tree.model.features_by_name()["size"].categories == ("small", "medium", "large")
    assert tree.features == list(frame)
    assert source_ids(tree, frame) == best[-1].apply(best[0].transform(frame))[:, 1].tolist()


def test_a_bagged_pipeline_whose_sample_lacked_a_class():
    X, y = numbers(60)
    y = y + 1
    y[0] = 0
    bag = BaggingClassifier(make_pipeline(pre.StandardScaler(), learner()), 1, max_samples=20, random_state=1).fit(X, y)
    assert bag.estimators_[0].classes_.tolist() == [1, 2, 3]
    assert treeviz.from_model(bag).predict_proba(X) == pytest.approx(bag.predict_proba(X))


def test_numbers_encoded_as_categories():
    X, y = numbers()
    pipeline = make_pipeline(pre.OneHotEncoder(), learner()).fit(X[:, [2]], y)
    assert treeviz.from_model(pipeline).model.features[0].categories == ("-3", "-2", "-1", "0", "1", "2", "3")
    assert_same_leaves(pipeline, X[:, [2]])


@pytest.mark.parametrize(
    "steps", [[SimpleImputer(strategy="most_frequent", add_indicator=True), pre.OneHotEncoder()], [pre.OneHotEncoder()]]
)
def test_a_column_for_missing_values_becomes_presence(steps):
    frame = pd.DataFrame({"c": ["a", "a", "b", "b", np.nan, np.nan]})
    pipeline = make_pipeline(*steps, learner()).fit(frame, [0, 0, 0, 0, 1, 1])
    assert branches(treeviz.from_model(pipeline)) == ["c: present", "c: missing"]
    assert_same_leaves(pipeline, frame)


def test_zeros_imputed():
    X, y = numbers()
    pipeline = make_pipeline(
        SimpleImputer(missing_values=0, strategy="constant", fill_value=9), pre.StandardScaler(), learner()
    )
    assert_same_leaves(pipeline.fit(X, y), X)


@pytest.mark.parametrize("threshold", [0, 1], ids=["dense", "sparse"])
@pytest.mark.parametrize("scaler", ["passthrough", pre.StandardScaler(), pre.MaxAbsScaler()])
def test_xgboost_takes_the_zeros_of_a_sparse_matrix_as_missing(threshold, scaler):
    frame, y = mixed(missing=0.05)
    frame["age"] -= 40
    columns = make_column_transformer(
        (pre.OneHotEncoder(handle_unknown="ignore"), TEXT), (scaler, NUMBERS), sparse_threshold=threshold
    )
    pipeline = make_pipeline(columns, xgboost.XGBClassifier(n_estimators=2, n_jobs=1)).fit(frame, y == "good")
    tree = treeviz.from_model(pipeline, tree=1)
    rows = with_unseen(probes(tree, frame))
    assert source_ids(tree, rows) == pipeline[-1].apply(pipeline[0].transform(rows))[:, 1].tolist()


def test_a_value_that_scaling_makes_missing_is_refused():
    frame, y = mixed()
    columns = make_column_transformer((pre.OneHotEncoder(), TEXT), (pre.RobustScaler(), ["age"]), sparse_threshold=1)
    pipeline = make_pipeline(columns, xgboost.XGBClassifier(n_estimators=1, n_jobs=1)).fit(frame, y == "good")
    with pytest.raises(treeviz.TreevizError, match=f"takes age = {frame.age.median():g} as missing"):
        treeviz.from_model(pipeline)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("library", ["lightgbm", "histogram"])
def test_native_categories_behind_an_encoder(library):
    frame, y = mixed(missing=0.05)
    ordinal = pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    columns = make_column_transformer((pre.StandardScaler(), NUMBERS), (ordinal, TEXT))
    if library == "lightgbm":
        booster = lightgbm.LGBMClassifier(n_estimators=1, min_data_per_group=5, verbose=-1, n_jobs=1)
        pipeline = make_pipeline(columns, booster).fit(frame, y, lgbmclassifier__categorical_feature=[2, 3])
    else:
        booster = HistGradientBoostingClassifier(max_iter=1, categorical_features=[2, 3])
        pipeline = make_pipeline(columns, booster).fit(frame, y)
    tree = treeviz.from_model(pipeline)
    rows = with_unseen(probes(tree, frame))
    baseline = np.ravel(getattr(booster, "_baseline_prediction", 0))
    assert values(tree, rows) == pytest.approx(pipeline.decision_function(rows) - baseline)
    assert any("medium" in text for text in branches(tree))


def test_what_cannot_be_undone_keeps_its_own_name_beside_the_rest(caplog):
    frame, y = mixed()
    columns = make_column_transformer((pre.OneHotEncoder(), TEXT), (PCA(1), NUMBERS))
    pipeline = make_pipeline(columns, learner()).fit(frame, y)
    assert_same = source_ids(treeviz.from_model(pipeline), frame.assign(pca0=columns.transform(frame)[:, -1]))
    assert assert_same == pipeline[-1].apply(columns.transform(frame)).tolist()
    assert "PCA cannot be undone" in caplog.text


@pytest.mark.parametrize("step", [pre.Normalizer(), pre.FunctionTransformer(lambda frame: -frame)])
def test_a_changed_column_never_passes_for_the_original(step):
    frame, y = mixed()
    tree = treeviz.from_model(make_pipeline(step, learner()).fit(frame[NUMBERS], y))
    assert {node.feature for node in tree.nodes} <= {None, "age (transformed)", "income (transformed)"}
    with pytest.raises(treeviz.TreevizError, match="transformed"):
        tree.predict(frame)


def test_words_of_a_vectoriser_are_features():
    pipeline = make_pipeline(CountVectorizer(), learner()).fit(
        ["win cash", "win", "lunch cash", "lunch"] * 2, [1, 1, 0, 0] * 2
    )
    assert treeviz.from_model(pipeline).features == ["cash", "lunch", "win"]
