import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import treeviz
from tests.learn.support import mixed, numbers, outline
from treeviz.sklearn import TreeClassifier, TreeRegressor


@pytest.mark.parametrize(
    "estimator", [TreeClassifier(), TreeClassifier("id3"), TreeClassifier("cart"), TreeRegressor()], ids=str
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(("estimator", "classes"), [(TreeClassifier("cart"), 3), (TreeRegressor(), 0)], ids=str)
def test_a_frame_with_text_and_gaps_gives_the_tree_of_fit(frame, estimator, classes):
    table = mixed(0, classes=classes)
    expected, whole = treeviz.fit(table, algorithm="cart", tidy=False), frame(table)
    x = whole[list(table)[:-1]]
    assert estimator.fit(x, whole["y"]).tree_ == expected
    assert estimator.predict(x).tolist() == expected.predict(table).tolist()
    assert dict(zip(estimator.feature_names_in_, estimator.feature_importances_, strict=True)) == expected.importances


def test_labels_come_back_exactly_as_given():
    x, y = np.arange(8.0)[:, None], np.repeat(["Yes", "yes", "NA", " "], 2)
    assert TreeClassifier("id3").fit(x, y).predict(x).tolist() == y.tolist()


def test_a_column_that_is_left_out_has_no_importance():
    x = pd.DataFrame({"name": [f"person {at}" for at in range(12)], "size": range(12)})
    assert TreeClassifier().fit(x, np.arange(12) > 5).feature_importances_.tolist() == [0, 1]


def test_categorical_takes_positions():
    x, y = np.array([[1], [2], [3]] * 3), [0, 1, 0] * 3
    assert len(TreeClassifier(categorical=[0]).fit(x, y).tree_.root.children) == 3


def test_in_a_pipeline_and_a_search():
    x, y = numbers(0)
    grid = {"treeclassifier__max_depth": [0, 4], "treeclassifier__algorithm": ["id3"]}
    search = GridSearchCV(make_pipeline(SimpleImputer(), TreeClassifier()), grid, cv=3).fit(x, y)
    assert outline(search.best_estimator_[-1].tree_) == outline(treeviz.fit(x, y, algorithm="id3", max_depth=4))


def people():
    ages = np.arange(60) * 7 % 60
    frame = pd.DataFrame({"id": [f"p{at}" for at in range(60)], "town": ["a", "b", "c"] * 20, "age": ages})
    return frame, ages > 30


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("identifiers", [None, range(1, 61)])
def test_columns_go_by_position_when_an_identifier_was_left_out(identifiers):
    frame, y = people()
    frame = frame.assign(id=identifiers or frame.id)
    forms = [frame, frame.values, frame.set_axis([7, 8, 9], axis=1)]
    for fitted_on in forms:
        model = TreeClassifier().fit(fitted_on, y)
        assert model.feature_importances_.tolist() == [0, 0, 1]
        assert all(model.predict(table).tolist() == y.tolist() for table in forms)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"bootstrap_features": True}, {"max_features": 1, "n_estimators": 30}])
def test_inside_bagging(options):
    frame, y = people()
    model = BaggingClassifier(TreeClassifier(), random_state=0, **options).fit(frame, y)
    assert model.score(frame, y) > 0.9


@pytest.mark.parametrize("values", [["Yes", "yes"], ["a", "a "], ["NA", "EU"], ["y", "Y"], ["10²", "102"]])
def test_values_are_exact(values):
    frame, y = pd.DataFrame({"x": values * 5}), [0, 1] * 5
    assert TreeClassifier().fit(frame, y).predict(frame).tolist() == y
