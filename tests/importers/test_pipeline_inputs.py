"""A pipeline's answers depend on its input's precision, on None against NaN, and on sparseness. So do its tree's."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.exporters.test_code import by_python, by_sql
from tests.importers.support import mixed, numbers
from treeviz.dataset.one_row import read_row
from treeviz.model import routing, storage
from treeviz.options.reading import Reading


def booster():
    return xgboost.XGBClassifier(n_estimators=8, max_depth=4, n_jobs=1)


def reloaded(tree):
    return treeviz.Tree(storage.decode(storage.encode(tree.model)))


def assert_same_proba(model, table):
    assert treeviz.predict(model, table, proba=True) == pytest.approx(model.predict_proba(table), abs=1e-5)


SCALINGS = [
    [pre.StandardScaler()],
    [pre.MinMaxScaler()],
    [pre.MaxAbsScaler()],
    [pre.RobustScaler()],
    [pre.PowerTransformer()],
    [pre.QuantileTransformer(n_quantiles=50, output_distribution="normal")],
    [pre.FunctionTransformer(np.arcsinh), pre.StandardScaler()],
    [SimpleImputer(add_indicator=True), pre.StandardScaler()],
    [pre.StandardScaler(), SimpleImputer(strategy="median"), pre.MinMaxScaler()],
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("steps", SCALINGS, ids=lambda steps: "+".join(type(step).__name__ for step in steps))
def test_xgboost_behind_a_scaler_in_either_precision(steps, dtype):
    X, y = numbers(missing=0.1)
    X = X.astype(dtype)
    # Older releases of scikit-learn overflow as they fit a PowerTransformer in 32 bits.
    learned_from = X.astype(float) if isinstance(steps[0], pre.PowerTransformer) else X
    assert_same_proba(make_pipeline(*steps, booster()).fit(learned_from, y), X)


def test_the_tables_precision_decides_and_not_the_training_tables():
    X, y = numbers()
    X = X.astype(np.float32)
    model = make_pipeline(pre.StandardScaler(), booster()).fit(X, y)
    assert np.abs(model.predict_proba(X) - model.predict_proba(X.astype(float))).max() > 0.01
    for table in (X, X.astype(float), [list(row) for row in X]):
        assert_same_proba(model, table)


@pytest.mark.parametrize("third", ["int64", "int8", "float32", "bool"])
@pytest.mark.parametrize("apart", [False, True])
def test_columns_that_are_scaled_together_share_a_precision(third, apart):
    X, y = numbers()
    frame = pd.DataFrame(X, columns=list("abcd")).astype("float32").astype({"c": third})
    scaler = pre.StandardScaler()
    if apart:
        scaler = make_column_transformer((scaler, list("abd")), remainder=pre.MinMaxScaler())
    model = make_pipeline(scaler, booster()).fit(frame, y)
    assert_same_proba(model, frame)
    if not apart:
        assert_same_proba(model, pl.DataFrame({name: frame[name].to_numpy() for name in frame}))


@pytest.mark.parametrize("codes", [np.float32, np.float64])
def test_codes_beside_32_bit_numbers(codes):
    frame, y = mixed()
    frame = frame.astype({"age": "float32", "income": "float32"})
    encoder = pre.OneHotEncoder(sparse_output=False, dtype=codes)
    columns = make_column_transformer((encoder, ["colour", "size"]), remainder="passthrough")
    assert_same_proba(make_pipeline(columns, pre.StandardScaler(), booster()).fit(frame, y == "good"), frame)


def test_precisions_that_cannot_be_followed_are_refused():
    X, y = numbers()
    frame = pd.DataFrame(X, columns=list("abcd")).astype({"a": "float32"})
    first = make_column_transformer((pre.StandardScaler(), ["a"]), remainder="passthrough")
    model = make_pipeline(first, pre.MinMaxScaler(), booster()).fit(frame, y)
    with pytest.raises(treeviz.TreevizError, match="'a' in float32 and float64"):
        treeviz.predict(model, frame)
    for dtype in ("float32", "float64"):
        assert_same_proba(model, frame.astype(dtype))


def test_32_bit_answers_survive_saving_recounting_and_code(cli, tmp_path):
    X, y = numbers(missing=0.1)
    frame = pd.DataFrame(X + 0.3, columns=list("abcd")).astype("float32")
    model = make_pipeline(
        SimpleImputer(), pre.StandardScaler(), xgboost.XGBRegressor(n_estimators=1, max_depth=9, n_jobs=1)
    )
    tree = reloaded(treeviz.from_model(model.fit(frame, y)))
    single, double = (model.predict(own) - tree.model.origin.member.base for own in (frame, frame.astype(float)))
    assert not np.allclose(single, double, atol=1e-5)
    rows = [dict(zip(frame, row, strict=True)) for row in frame.to_numpy()]
    assert tree.predict(frame) == pytest.approx(single, abs=1e-5)
    assert by_python(tree, rows) == pytest.approx(single, abs=1e-5)
    assert by_python(tree, frame.to_dict("records")) == pytest.approx(double, abs=1e-5)
    assert by_sql(tree, frame.to_dict("records")) == pytest.approx(double, abs=1e-5)
    leaves = tree.apply(frame)
    assert [routing.leaves(tree.model, read_row(tree.model, row, Reading()), 1)[0] for row in rows] == list(leaves)
    counted = treeviz.recount(tree, frame, y)
    assert all(node.samples == np.sum(leaves == node.id) for node in counted.nodes if node.is_leaf)
    tree.save(tmp_path / "m.json")
    pl.DataFrame({name: frame[name].to_numpy() for name in frame}).write_parquet(tmp_path / "rows.parquet")
    lines = cli("predict", "m.json", "rows.parquet").out.splitlines()[1:]
    assert [int(line.split(",")[1]) for line in lines] == list(leaves)


CELLS = ["a"] * 4 + ["b"] * 3
ASKED = np.array([["a"], ["b"], [None], [np.nan]], dtype=object)


@pytest.mark.parametrize("blanks", [[None] * 2 + [np.nan] * 2, [None] * 2, [np.nan] * 2, []], ids=str)
@pytest.mark.parametrize(
    "imputer", ["passthrough", SimpleImputer(strategy="most_frequent"), SimpleImputer(strategy="constant")]
)
@pytest.mark.parametrize(
    "encoder",
    [
        pre.OneHotEncoder(handle_unknown="ignore"),
        pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    ],
    ids=["one-hot", "ordinal"],
)
def test_none_is_not_nan(encoder, imputer, blanks):
    cells = CELLS + blanks
    y = [{"a": 1, "b": 5, None: 20}.get(cell, 100) for cell in cells]
    model = make_pipeline(imputer, encoder, DecisionTreeRegressor(random_state=0))
    wanted = pytest.approx(model.fit(np.array(cells, dtype=object)[:, None], y).predict(ASKED))
    tree = reloaded(treeviz.from_model(model))
    records = [{"x0": cell} for (cell,) in ASKED]
    for table in (ASKED, ASKED.tolist(), pd.DataFrame(ASKED, dtype=object), records, {"x0": list(ASKED[:, 0])}):
        assert tree.predict(table) == wanted
    assert by_python(tree, records) == wanted
    leaves = [routing.leaves(tree.model, read_row(tree.model, row, Reading()), 1)[0] for row in records]
    assert [tree.nodes[leaf].prediction for leaf in leaves] == wanted


def test_an_empty_cell_in_a_file_is_imputed_as_nan_is(tmp_path):
    frame = pd.DataFrame({"c": pd.Series([*CELLS, None, None, np.nan], dtype=object), "k": 1})
    model = make_pipeline(SimpleImputer(strategy="most_frequent"), pre.OneHotEncoder(), DecisionTreeRegressor())
    model.fit(frame, [1] * 4 + [5] * 3 + [20, 20, 1])
    (tmp_path / "rows.csv").write_text("c,k\n,1\nb,1\n")
    assert treeviz.predict(model, tmp_path / "rows.csv").tolist() == [1, 5]


def test_none_that_an_imputer_leaves_among_numbers_is_refused():
    X = np.array([[1.0], [1.0], [2.0], [np.nan]], dtype=object)
    model = make_pipeline(SimpleImputer(strategy="most_frequent"), DecisionTreeRegressor()).fit(X, [1, 1, 2, 1])
    assert treeviz.predict(model, X).tolist() == [1, 1, 2, 1]
    with pytest.raises(treeviz.TreevizError, match=r"'<None>'.* is not a number"):
        treeviz.predict(model, np.array([[1.0], [None]]))


DENSE = np.random.default_rng(0).normal(size=(200, 2)).round(1) * (np.arange(200)[:, None] % 3 > 0)


@pytest.mark.filterwarnings("ignore:'ignore_implicit_zeros' takes effect only")
@pytest.mark.parametrize("ignore", [False, True])
def test_quantiles_answer_only_for_the_kind_of_matrix_that_the_tree_stands_for(ignore):
    own, other = (sparse.csr_matrix(np.abs(DENSE)), np.abs(DENSE))[:: 1 if ignore else -1]
    ranks = pre.QuantileTransformer(n_quantiles=20, output_distribution="normal", ignore_implicit_zeros=ignore)
    model = make_pipeline(ranks, DecisionTreeRegressor(max_depth=4)).fit(own, np.abs(DENSE).sum(axis=1))
    tree = reloaded(treeviz.from_model(model))
    assert tree.predict(own) == pytest.approx(model.predict(own))
    assert not np.allclose(model.predict(other), model.predict(own))
    with pytest.raises(treeviz.TreevizError, match="ignore_implicit_zeros"):
        tree.predict(other)


def test_xgboost_behind_a_scaler_refuses_a_sparse_matrix_of_32_bits():
    X = sparse.csr_matrix(DENSE, dtype=np.float32)
    model = make_pipeline(pre.MaxAbsScaler(), booster()).fit(X, DENSE[:, 0] > 0)
    with pytest.raises(treeviz.TreevizError, match="sparse matrix of float32"):
        treeviz.predict(model, X)
