"""Labels come back as they were given, and a name for a class changes nothing but what is shown."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.preprocessing import LabelEncoder
from sklearn.tree import DecisionTreeClassifier, export_graphviz

import treeviz

X, CODES = load_iris(return_X_y=True)
# Not in alphabetical order, so that sorting them would show.
NAMES = np.array(["wild", "blue", "tall"])
MODEL = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, CODES)
TARGETS = pytest.mark.parametrize("y", [CODES, NAMES[CODES]], ids=["labels", "names"])


@TARGETS
def test_a_target_may_hold_labels_or_names(y):
    named = {"class_names": NAMES}
    scores = treeviz.score(MODEL, X, y, **named)
    assert (scores.accuracy, scores.classes) == (MODEL.score(X, CODES), (0, 1, 2))
    assert "wild" in str(scores)
    assert treeviz.recount(MODEL, X, y, **named).nodes[1].counts == {0: 50, 1: 0, 2: 0}
    assert treeviz.explain(MODEL, X, y=y, **named).standing == "imported-alike"
    assert treeviz.compare(MODEL, MODEL, data=X, y=y, **named).scores[0].correct == 144
    assert "49" in str(treeviz.chart("confusion", MODEL, data=X, y=y, **named))
    drawn = treeviz.render(MODEL, format="svg", data=X, y=y, **named)
    assert drawn == treeviz.render(MODEL, format="svg", data=X, y=CODES, **named)
    assert drawn == treeviz.render(MODEL, format="svg", data=X, y=y, rename=dict(enumerate(NAMES)))
    assert b"wild" in drawn


def test_names_are_saved_and_change_no_prediction(tmp_path):
    treeviz.from_model(MODEL, class_names=NAMES).save(tmp_path / "named.json")
    tree = treeviz.load(tmp_path / "named.json")
    assert (tree.classes, tree.class_names) == ([0, 1, 2], list(NAMES))
    assert tree.predict(X).tolist() == MODEL.predict(X).tolist()
    assert treeviz.from_model(tree, class_names={"blue": "sky"}).class_names == ["wild", "sky", "tall"]


@pytest.mark.parametrize("y", [CODES, CODES + 1], ids=["labels", "names"])
def test_names_that_look_like_other_labels(y):
    assert treeviz.score(MODEL, X, y, class_names=["1", "2", "3"]).correct == 144


def test_codes_stand_for_the_labels_that_are_given_for_them():
    dot = treeviz.from_model(export_graphviz(MODEL), class_names=NAMES)
    assert dot.predict(X).tolist() == NAMES[MODEL.predict(X)].tolist()
    assert [treeviz.score(dot, X, y).correct for y in (CODES, NAMES[CODES])] == [144, 144]
    encoded = treeviz.from_model(MODEL, class_names=LabelEncoder().fit([10, 20, 30]))
    assert encoded.predict(X).tolist() == (10 * MODEL.predict(X) + 10).tolist()
    assert list(treeviz.score(encoded, X, 10 * CODES + 10).recall) == [10, 20, 30]


@TARGETS
def test_a_named_booster_is_recounted(y):
    booster = xgboost.XGBClassifier(n_estimators=1, max_depth=1).fit(X, CODES)
    tree = treeviz.recount(booster, X, y, tree=0, class_names=NAMES)
    assert tree.nodes[1].counts == {"wild": 50, "blue": 0, "tall": 0}
    assert "for class wild" in str(tree)


def test_a_named_tree_agrees_with_one_that_learned_the_names():
    other = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, NAMES[CODES])
    found = treeviz.compare(treeviz.from_model(MODEL, class_names=NAMES), other, data=X, y=NAMES[CODES])
    assert found.agreement == 1


def test_a_class_that_only_the_table_has_follows_the_named_ones(tmp_path, caplog):
    tree = treeviz.recount(MODEL, X, ["rare", *NAMES[CODES[1:]]], class_names=NAMES)
    assert "never predicts 'rare'" in caplog.text
    tree.save(tmp_path / "tree.json")
    assert treeviz.load(tmp_path / "tree.json").class_names == [*NAMES, "rare"]


@pytest.mark.parametrize(
    "call",
    [
        lambda y: treeviz.score(MODEL, X, y),
        lambda y: treeviz.recount(MODEL, X, y),
        lambda y: treeviz.explain(MODEL, X, y=y),
        lambda y: treeviz.compare(MODEL, MODEL, data=X, y=y),
        lambda y: treeviz.chart("confusion", MODEL, data=X, y=y),
        lambda y: treeviz.render(MODEL, format="svg", data=X, y=y),
        lambda y: treeviz.fit(X, CODES, validation=(X, y)),
    ],
)
def test_a_target_that_shares_no_label_is_an_error(call):
    with pytest.raises(treeviz.TreevizError, match="the tree's classes are"):
        call(NAMES[CODES])


@given(
    st.sampled_from([["1", "10%", "1E5"], ["01", "1", "1.0"], [3, 7, -1], [True, False], [0.5, 2.5], ["a", "b"]]),
    st.integers(0, 99),
    st.sampled_from(["id3", "c45", "cart"]),
)
def test_predict_gives_one_of_the_labels_given_for_each_row(labels, seed, algorithm):
    chance = np.random.default_rng(seed)
    y = [labels[at] for at in chance.integers(len(labels), size=30)]
    table = pd.DataFrame({"x": np.where(chance.random(30) < 0.2, np.nan, chance.random(30))})
    tree = treeviz.fit(table, y, algorithm=algorithm, task="classification")
    found = tree.predict(table).tolist()
    assert len(found) == 30
    assert {(type(label), label) for label in found} <= {(type(label), label) for label in y}
    assert treeviz.score(tree, table, y).correct == sum(a == b for a, b in zip(found, y, strict=True))
