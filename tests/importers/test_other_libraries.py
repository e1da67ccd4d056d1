"""category_encoders and imodels, through stand-ins. fixtures/check_others.py checks the real ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.importers.support import mixed


class MeanEncoder(TransformerMixin, BaseEstimator):
    __module__ = "category_encoders.target_encoder"
    cols = ("colour", "size")

    def fit(self, X, y):
        self.feature_names_in_ = list(X.columns)
        self.mapping = {name: pd.Series(y == "good").groupby(X[name]).mean() for name in self.cols}
        return self

    def transform(self, X):
        return X.assign(**{name: X[name].map(self.mapping[name]).fillna(0.5).astype(float) for name in self.cols})

    def get_feature_names_out(self, names=None):
        return np.array(self.feature_names_in_)


def test_an_encoders_codes_become_categories_and_other_columns_pass():
    X, y = mixed(missing=0.05)
    model = make_pipeline(MeanEncoder(), DecisionTreeClassifier(max_depth=5, random_state=0)).fit(X, y)
    later = mixed(200, seed=1, missing=0.1)[0].replace({"colour": {"pink": "gold"}})
    tree = treeviz.from_model(model)
    assert tree.features == list(X.columns) and "red" in str(tree)
    assert list(tree.predict(later)) == list(model.predict(later))


class HSTree(BaseEstimator):
    __module__ = "imodels.tree.hierarchical_shrinkage"

    def fit(self, X, y):
        self.feature_names_in_ = list(X.columns)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator_ = DecisionTreeClassifier().fit(X.to_numpy(), codes)
        shares = self.estimator_.tree_.value
        shares[1:] = (shares[1:] + shares[0]) / 2
        return self


def test_shrunk_shares_are_not_taken_for_counts():
    tree = treeviz.from_model(HSTree().fit(pd.DataFrame({"age": [1, 2, 3, 4]}), list("aabb")))
    assert [(node.samples, node.counts) for node in tree.model.nodes] == [(4, None), (2, None), (2, None)]
    assert tree.model.nodes[1].proba == (0.75, 0.25) and list(tree.predict({"age": [1, 4]})) == ["a", "b"]


def test_imodels_own_trees_are_named():
    figs = type("FIGSClassifier", (BaseEstimator,), {"__module__": "imodels.tree.figs", "fit": None, "trees_": []})()
    figs.n_features_in_ = 1
    with pytest.raises(treeviz.TreevizError, match=r"imodels keeps a FIGSClassifier.*mimic=model"):
        treeviz.from_model(figs)
