"""Tables that a library reads in a way of its own give that library's answers."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from treeviz.errors import TableError

DENSE = np.random.default_rng(0).normal(size=(200, 3))
Y = (DENSE[:, 0] > 0.9).astype(int) | (np.abs(DENSE[:, 1]) < 0.7)
MATRIX = sparse.csr_matrix(np.where(np.abs(DENSE) > 0.7, DENSE, 0))
MATRIX.data[::9] = 0  # stored zeros are values


@pytest.mark.parametrize("steps", [[], [MaxAbsScaler()]], ids=["alone", "scaled"])
def test_xgboost_takes_what_a_sparse_matrix_leaves_out_as_missing(steps):
    model = make_pipeline(*steps, xgboost.XGBClassifier(n_estimators=4)).fit(MATRIX, Y)
    assert (model.predict(MATRIX) != model.predict(MATRIX.toarray())).any()
    assert treeviz.score(model, MATRIX, model.predict(MATRIX)).accuracy == 1
    assert treeviz.score(model, MATRIX.toarray(), model.predict(MATRIX.toarray())).accuracy == 1


def test_trees_that_read_a_sparse_matrix_differently_do_not_share_one():
    booster = treeviz.from_model(xgboost.XGBClassifier(n_estimators=1).fit(MATRIX, Y))
    with pytest.raises(TableError, match="give a dense table"):
        treeviz.compare(booster, DecisionTreeRegressor().fit(MATRIX, Y), MATRIX, y=Y)


def test_durations_as_categories():
    # With the newest NumPy, scikit-learn itself can encode only nanoseconds.
    table, y = pd.DataFrame({"wait": pd.to_timedelta([1, 2, 3] * 2, unit="h").as_unit("ns")}), [0, 1, 2] * 2
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(table, y)
    assert treeviz.from_model(model).predict(table).tolist() == y
