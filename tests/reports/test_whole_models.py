"""`predict` and `score` give a whole ensemble's results, which its own library confirms."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.preprocessing import LabelEncoder
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

import treeviz
from tests.importers.test_catboost import ANSWERS, SAVED
from treeviz.cli.commands import COMMANDS


def table(classes=2):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 6, (300, 3)).astype(float), columns=["a", "b", "c"])
    return X, np.digitize(X.a + X.b / 2 + random.normal(0, 1.5, 300), [4.5, 6][: classes - 1])


def run(command, *arguments):
    result = CliRunner().invoke(COMMANDS[command], list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=2),
        RandomForestClassifier(7, max_depth=3, random_state=0),
        GradientBoostingClassifier(n_estimators=5),
    ],
)
def test_scores_and_predictions_are_scikit_learns(model, classes):
    X, y = table(classes)
    proba = model.fit(X, y).predict_proba(X)
    scores = treeviz.score(model, X, y)
    assert treeviz.predict(model, X).tolist() == model.predict(X).tolist()
    assert treeviz.predict(model, X, proba=True) == pytest.approx(proba)
    assert scores.accuracy == model.score(X, y)
    assert scores.balanced_accuracy == pytest.approx(balanced_accuracy_score(y, model.predict(X)))
    assert scores.auc == pytest.approx(roc_auc_score(y, proba if classes > 2 else proba[:, 1], multi_class="ovr"))
    assert f"{scores.auc:.3f}" in next(line for line in str(scores).splitlines() if line.startswith("AUC"))


def test_auc_takes_a_shared_rows_own_probabilities():
    X, y = table()
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.2)
    tree = treeviz.fit(X, y, algorithm="c45")
    assert (tree.apply(X) == -1).any()
    second = y == tree.classes[1]
    assert treeviz.score(tree, X, y).auc == pytest.approx(roc_auc_score(second, tree.predict_proba(X)[:, 1]))


def test_auc_is_not_shown_where_it_is_undefined():
    X, y = table()
    one_class = treeviz.score(treeviz.fit(X, y), X[y == 1], y[y == 1])
    no_counts = treeviz.score({"a": {"x": "p", "y": "q"}}, {"a": ["x", "y"]}, ["p", "q"])
    assert one_class.auc is None and no_counts.auc is None
    assert "AUC" not in f"{one_class}{no_counts}"
    assert one_class.balanced_accuracy == one_class.recall[1]


def test_a_member_says_that_it_is_one(tmp_path, caplog):
    X, y = table()
    forest = RandomForestRegressor(5, max_depth=2, random_state=0).fit(X, y)
    assert treeviz.predict(forest, X) == pytest.approx(forest.predict(X))
    assert treeviz.predict(forest, X, tree=2) == pytest.approx(forest[2].predict(X.to_numpy()))
    assert "all 5 trees" in str(treeviz.score(forest, X, y))
    assert "tree 2 of 5" in str(treeviz.score(forest, X, y, tree=2))
    assert not caplog.text
    (tree := treeviz.from_model(forest)).save(tmp_path / "one.json")
    assert "tree 0 alone" in caplog.text and "tree 0 of 5" in repr(tree)
    treeviz.predict(tmp_path / "one.json", X)
    assert "only tree 0 of a model's 5" in caplog.text


def test_the_commands_answer_for_a_whole_booster(tmp_path):
    X, y = table()
    model, path, rows = XGBClassifier(n_estimators=6, max_depth=2).fit(X, y), tmp_path / "m.json", tmp_path / "t.csv"
    model.save_model(path)
    X.assign(id="=1", y=y).to_csv(rows, index=False)
    head, *lines = csv.reader(io.StringIO(run("predict", path, rows, "--keep", "id")))
    assert head == ["id", "prediction", "P(0)", "P(1)"] and lines[0][0] == "'=1"
    assert [int(line[1]) for line in lines] == model.predict(X).tolist()
    assert [float(line[3]) for line in lines] == pytest.approx(model.predict_proba(X)[:, 1], abs=1e-6)
    told = run("predict", path, *(f"--row={name}={value}" for name, value in X.iloc[0].items()), "--rename", "1=bad")
    assert f"P(bad) = {model.predict_proba(X)[0, 1]:.3f}" in told
    assert f"{(model.predict(X) == y).sum()}/300" in run("score", path, rows, "--target", "y")
    (numbers := XGBRegressor(n_estimators=3).fit(X, y)).save_model(path)
    head, *lines = run("predict", path, rows).split()
    assert head == "prediction" and list(map(float, lines)) == pytest.approx(numbers.predict(X), abs=1e-5)


def test_an_encoders_labels_come_back():
    X, y = table()
    encoder = LabelEncoder().fit(["bad", "good"])
    model = XGBClassifier(n_estimators=3).fit(X, y)
    assert list(treeviz.predict(model, X, class_names=encoder)) == list(encoder.inverse_transform(model.predict(X)))


def test_a_tree_that_knows_only_codes_does_not_guess():
    X = pd.DataFrame({"kind": pd.Categorical([3, 1, 2, 0] * 30, categories=[3, 2, 1, 0])})
    model = XGBRegressor(n_estimators=1, enable_categorical=True, max_cat_to_onehot=1).fit(X, [9, 0, 0, 0] * 30)
    tree = treeviz.from_model(model)

    features = (replace(tree.model.features[0], categories=("0", "1", "2", "3")),)
    coded = treeviz.Tree(replace(tree.model, features=features, origin=replace(tree.model.origin, coded=("kind",))))
    with pytest.raises(treeviz.TreevizError, match="lost the category names"):
        coded.predict({"kind": [3]})


def test_a_category_that_catboost_never_tests_is_not_called_unseen(caplog):
    path, rows = SAVED / "Logloss.json", pd.DataFrame(ANSWERS["rows"])
    theirs = ANSWERS["models"]["Logloss"]["predictions"]
    assert rows.colour[1] == "gold" and treeviz.predict(path, rows).tolist() == theirs
    assert "not seen" not in caplog.text
    told = run("predict", path, *(f"--row={name}={value}" for name, value in rows.iloc[1].items()))
    assert told.startswith(f"prediction: {theirs[1]}")


def test_score_shows_new_names_and_keeps_the_labels():
    X, y = table()
    scores = treeviz.score(treeviz.fit(X, y), X, y, rename={1: "sick"})
    assert str(scores).count("sick") == 4 and set(scores.classes) == {0, 1}


def test_a_table_is_described_in_its_own_notation_and_units(caplog):
    rows = {"at": ["06:00", "07:30", "18:00"], "mass": [1.5, 2, 4], "y": ["p", "p", "q"]}
    text = str(treeviz.describe(rows, unit={"mass": "kg"}))
    assert "07:30" in text and "1970" not in text and "1.5 kg" in text
    treeviz.describe(rows, unit={"y": "kg"})
    assert "not a column of numbers" in caplog.text
