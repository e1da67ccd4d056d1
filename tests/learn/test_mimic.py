"""A small tree that is learned from another model's predictions."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import treeviz
from treeviz.errors import ModelError, OptionError, TableError


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(18, 80, 300), "dose": random.normal(size=300).round(2)})
    frame["ward"] = random.choice(["east", "west"], 300)
    frame["result"] = np.where(frame.age / 20 + frame.dose + random.normal(size=300) > 2.5, "ill", "well")
    return frame


@pytest.fixture(scope="module")
def forest(table):
    return RandomForestClassifier(10, max_depth=4, random_state=0).fit(table[["age", "dose"]], table.result)


class Rule:
    def __init__(self, answer):
        self.answer = answer

    def predict(self, rows):
        self.given = rows
        return self.answer(rows)


def test_counts_are_the_models_answers_and_the_target_is_no_feature(table, forest):
    tree = treeviz.fit(table, mimic=forest)
    assert tree.features == ["age", "dose"]
    assert tree.root.counts == pd.Series(forest.predict(table[["age", "dose"]])).value_counts().to_dict()
    assert tree.root.counts != table.result.value_counts().to_dict()


def test_agreement_is_of_rows_that_the_tree_has_not_seen(table):
    noise = np.random.default_rng(1).integers(0, 2, len(table))
    tree = treeviz.fit(table[["dose", "age"]], mimic=Rule(lambda _: noise), max_depth=50, prune=False)
    assert (tree.predict(table) == noise).mean() > 0.99
    assert 0.35 < tree.agreement < 0.65


def test_the_size_is_small_unless_it_is_given(table):
    rule = Rule(lambda rows: rows.age * rows.dose)
    leaves = [
        treeviz.fit(table, target="result", mimic=rule, prune=False, **size).model.leaf_count()
        for size in ({}, {"max_leaves": 12}, {"max_depth": 4})
    ]
    assert leaves[:2] == [8, 12]
    assert leaves[2] > 8


@pytest.mark.parametrize("convert", [pd.DataFrame, lambda frame: pl.DataFrame(frame.to_dict("list")), dict])
def test_an_object_gets_the_users_own_table_less_the_target(table, convert):
    rule, given = Rule(lambda rows: np.asarray(rows["age"]) > 40), convert(table)
    tree = treeviz.fit(given, target="result", mimic=rule)
    assert type(rule.given) is type(given)
    assert list(getattr(rule.given, "columns", rule.given)) == tree.features == ["age", "dose", "ward"]
    assert (tree.root.feature, tree.target) == ("age", "result")


@pytest.mark.parametrize("labels", [("1", "10%"), (3, 7), (False, True), (0.5, 1.5)])
def test_labels_come_back_as_the_model_gave_them(table, labels):
    rule = Rule(lambda rows: [labels[int(age > 40)] for age in rows.age])
    rule.classes_ = labels
    found = treeviz.fit(table[["age"]], mimic=rule).predict({"age": [20, 70]}).tolist()
    assert [(own, type(own)) for own in found] == [(own, type(own)) for own in labels]


def test_a_regressor_of_few_whole_numbers_is_still_one(table):
    rows, y = np.column_stack([table.age // 10, table.dose]), 5.0 * (table.age >= 40)
    model = RandomForestRegressor(1, bootstrap=False).fit(rows, y)
    with pytest.raises(TableError, match="name the spare one"):
        treeviz.fit(np.column_stack([y, rows]), mimic=model)
    tree = treeviz.fit(rows, mimic=model)
    assert (tree.model.task, tree.features) == ("regression", ["x0", "x1"])
    assert "predictions of RandomForestRegressor; R² against them is 1.000" in str(tree)


def test_a_column_hidden_from_the_tree_still_reaches_the_model(table, forest):
    assert treeviz.fit(table, mimic=forest, ignore="age").features == ["dose"]


def test_a_file_reaches_a_pipeline_as_a_frame(table, tmp_path):
    steps = make_column_transformer((OneHotEncoder(), ["ward"]), remainder="passthrough")
    model = make_pipeline(steps, LogisticRegression()).fit(table.iloc[:, :3], table.result)
    table.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    tree = treeviz.fit(tmp_path / "t.csv", mimic=tmp_path / "m.pkl", trust_pickle=True)
    assert list(tree.mimicked) == list(model.predict(table.iloc[:, :3]))
    assert tree.model.mimics.model == "LogisticRegression"
    with pytest.raises(ModelError, match="is a pickle"):
        treeviz.fit(tmp_path / "t.csv", mimic=tmp_path / "m.pkl")


def test_the_command_mimics_a_boosters_file_and_saves_whose_answers_it_shows(table, cli):
    xgboost = pytest.importorskip("xgboost")
    rows = table[["age", "dose"]].to_numpy()
    model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(rows, table.result == "ill")
    model.save_model("m.ubj")
    table.drop(columns="ward").to_csv("t.csv", index=False)
    done = cli("fit", "t.csv", "--mimic", "m.ubj", "-o", "tree.json")
    assert done.code == 0, done.err
    tree = treeviz.load("tree.json")
    assert tree.features == ["age", "dose"]
    assert tree.root.counts[1] == model.predict(rows).sum()
    for form in ("tree", "rules", "mermaid"):
        assert f"it agrees on {100 * tree.model.mimics.agreement:.1f}" in treeviz.show(tree, form)
    assert "predictions of XGB" in treeviz.to_dot(tree)


def test_true_labels_are_never_passed_off_as_the_models(table, forest, caplog):
    tree = treeviz.fit(table, target="result", mimic=forest)
    assert "not of observed values" in treeviz.show(tree, data=table, y=tree.mimicked)
    assert treeviz.explain(tree, table, y=tree.mimicked).standing == "classes-only"
    assert "measured against" not in caplog.text
    counted = treeviz.show(tree, data=table)
    assert "the given rows’ own target values" in counted
    assert "not of observed values" not in counted
    assert "measured against the column 'result'" in caplog.text
    assert "test rows’ own target" in treeviz.show(tree, event="ill", test=table)
    with pytest.raises(TableError, match="predictions of RandomForestClassifier, which it does not keep"):
        treeviz.explain(tree, table[["age", "dose"]])


def test_validation_rows_are_labelled_by_the_model_too(table):
    flipped = table.assign(result=np.where(table.age > 40, "well", "ill"))
    rule = Rule(lambda rows: np.where(rows.age > 40, "ill", "well"))
    assert treeviz.fit(table, target="result", mimic=rule, validation=flipped).root.feature == "age"


def test_a_likely_target_that_nobody_named_gets_a_warning(table, caplog):
    treeviz.fit(table, mimic=Rule(lambda rows: np.where(rows.age > 40, "ill", "well")))
    assert "the column 'result' holds the labels" in caplog.text


def test_refusals(table, forest):
    with pytest.raises(OptionError, match="takes the targets from the model"):
        treeviz.fit(table, table.result, mimic=forest)
    with pytest.raises(TableError, match="no column 'dose'"):
        treeviz.fit(table[["age", "ward"]], mimic=forest)
    with pytest.raises(ModelError, match="for 300 rows"):
        treeviz.fit(table, mimic=Rule(lambda _: [1, 2]))
    with pytest.raises(OptionError, match="output_index"):
        treeviz.fit(table, mimic=Rule(lambda rows: rows[["age", "dose"]]))
    with pytest.raises(ModelError, match="could not predict"):
        treeviz.fit(table, mimic=Rule(lambda rows: rows.height))


def test_a_figure_with_rows_shows_the_models_answers_for_them(table, forest, cli):
    treeviz.fit(table, mimic=forest).save("m.json")
    table.to_csv("t.csv", index=False)
    assert cli("fit", "t.csv", "--mimic", "m.json", "--cards", "distribution", "-o", "t.svg", "-o", "t.json").code == 0
    assert not treeviz.load("t.json").model.recounted
    assert "another model's predictions" in cli("show", "t.json", "--as", "sql").out
    assert "these are other rows or values" in cli("explain", "t.json", "--data", "t.csv").err


class Churn:
    """The contract drives the probability most, and only a few callers ever pass one half."""

    classes_ = np.array(["stays", "leaves"])

    def predict_proba(self, X):
        leaves = 0.02 + 0.35 * (X["contract"] == "monthly") + np.where(X["calls"] > 18, 0.5, 0.0)
        return np.column_stack([1 - leaves, leaves])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
@pytest.mark.parametrize("most_calls", [20, 10])
def test_a_model_is_imitated_by_its_probabilities(algorithm, most_calls, tmp_path):
    X = pd.DataFrame({"calls": np.arange(400) // 2 % most_calls, "contract": ["monthly", "yearly"] * 200})
    model = Churn()
    tree = treeviz.fit(X, mimic=model, algorithm=algorithm, min_leaf=5)
    assert tree.root.feature == "contract"
    assert tree.root.counts["leaves"] == (model.predict(X) == "leaves").sum()
    assert tree.predict_proba(X)[:, tree.classes.index("leaves")] == pytest.approx(model.predict_proba(X)[:, 1])
    assert "P(leaves)" in str(tree)
    assert "0.370" in str(tree)
    assert treeviz.explain(tree, X, y=tree.mimicked).standing == "classes-only"
    tree.save(tmp_path / "m.json")
    assert treeviz.load(tmp_path / "m.json") == tree
