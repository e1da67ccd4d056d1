"""Weights, the plain rows beside them, and what a table adds to a tree."""

import json
import logging

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from treeviz.dataset.dataset import Dataset
from treeviz.model import storage
from treeviz.model.stats import event_counts, has_row_weights
from treeviz.options.given import Options

TABLE = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": list("aaabaabb")})
WEIGHTS = np.array([1, 2, 3, 4, 1, 1, 2, 0.5])


def counted(tree, table=TABLE, **options):
    return Dataset([tree.model], Options.of({"data": table, **options})).counted(tree.model)


def fit(**options):
    return treeviz.fit(TABLE, algorithm="cart", numeric="x", max_depth=1, **options)


@pytest.mark.parametrize(
    ("options", "events"),
    [
        ({}, (5, 3)),
        ({"class_weight": "balanced"}, (5, 3)),
        ({"class_weight": "balanced", "alpha": "cv", "cv": 2}, (5, 3)),
        ({"class_weight": {"b": 7}}, (5, 3)),
        ({"weights": WEIGHTS}, (8, 6.5)),
        ({"weights": WEIGHTS, "class_weight": "balanced"}, (8, 6.5)),
        ({"weights": WEIGHTS / 100, "class_weight": {"b": 0.3}}, (0.08, 0.065)),
    ],
)
def test_class_weights_never_reach_event_counts(options, events):
    tree = fit(**options)
    model = storage.decode(storage.encode(tree.model))
    assert event_counts(model, model.nodes[0]) == pytest.approx(events)
    assert has_row_weights(model) == ("weights" in options)
    assert tree.root.rows == {"a": 5, "b": 3}
    assert counted(tree) == model


def test_a_class_without_weight_has_no_event_counts():
    model = fit(class_weight={"b": 0}).model
    assert event_counts(model, model.nodes[0]) is None


def as_version_1(tree):
    saved = json.loads(storage.encode(tree.model)) | {"version": 1}
    del saved["training"]["class_factors"]
    for node in saved["nodes"]:
        del node["rows"]
    return treeviz.Tree(storage.decode(json.dumps(saved)))


def test_version_1_knows_named_class_weights_and_needs_the_table_for_balanced_ones():
    named = as_version_1(fit(class_weight={"b": 7}, weights=WEIGHTS)).model
    assert event_counts(named, named.nodes[0]) == (8, 6.5)
    balanced = as_version_1(fit(class_weight="balanced"))
    assert event_counts(balanced.model, balanced.model.nodes[0]) is None
    model = counted(balanced)
    assert (event_counts(model, model.nodes[0]), model.nodes[0].counts) == ((5, 3), pytest.approx((4, 4)))


@pytest.mark.parametrize(("class_weight", "weights"), [("balanced", None), (None, WEIGHTS)])
def test_a_weighted_import_keeps_its_weights_on_its_own_table(class_weight, weights):
    estimator = DecisionTreeClassifier(max_depth=2, class_weight=class_weight).fit(TABLE[["x"]], TABLE.y, weights)
    tree = treeviz.from_model(estimator)
    # The importer can take class weights back out, but not row weights.
    assert event_counts(tree.model, tree.model.nodes[0]) == ((5, 3) if class_weight else None)
    model = storage.decode(storage.encode(counted(tree)))
    assert [node.counts for node in model.nodes] == [node.counts for node in tree.model.nodes]
    assert (event_counts(model, model.nodes[0]), model.recounted) == ((5, 3), False)
    other = counted(tree, TABLE[1:])
    assert (other.nodes[0].counts, other.nodes[0].weight, other.recounted) == ((4, 3), None, True)


def test_a_weighted_regression_import_keeps_its_variance():
    tree = treeviz.from_model(DecisionTreeRegressor(max_depth=1).fit(TABLE[["x"]], TABLE.x**2, WEIGHTS))
    assert counted(tree, TABLE[["x"]], y=TABLE.x**2).nodes[0].variance == tree.root.variance


def test_rows_without_weight_are_counted_in_a_note(caplog):
    with caplog.at_level(logging.INFO, "treeviz"):
        assert fit(weights=[0, 0, 1, 1, 1, 1, 1, 1]).root.samples == 6
    assert "left out 2 rows with a weight of zero" in caplog.text


def notation(source, values, y=(0, 0, 1, 1)):
    return treeviz.recount(source, pd.DataFrame({"x": values}), y).model.features[0].notation


def stump(values):
    return DecisionTreeClassifier().fit(pd.DataFrame({"x": values}), [0, 0, 1, 1])


def test_a_table_teaches_an_import_its_notation():
    assert notation(stump([0, 0, 1, 1]), [0, 0, 1, 1]).flag
    assert not notation(stump([1, 1, 2, 2]), [0, 0, 1, 1]).flag
    found = notation(stump([50, 60, 70, 80]), ["50 kg", "60 kg", "70 kg", "80 kg"])
    assert (found.unit, found.whole, found.flag) == (" kg", True, False)


def test_other_rows_may_show_that_values_are_not_whole():
    tree = treeviz.fit({"x": [2, 2, 5, 5]}, [0, 0, 1, 1], algorithm="cart")
    assert notation(tree, [2, 3, 4, 5]).whole
    assert not notation(tree, [2, 3.2, 4, 5]).whole


def test_the_threshold_to_print_is_true_of_rows_that_were_rounded():
    # In 32 bits, 1700000100 is 1700000128, and so is 1700000150.
    estimator = stump([1.7e9, 1.7e9, 1700000256, 1700000256])
    values = [1700000100, 1700000150, 1700000200, 1700000256]
    assert estimator.predict(pd.DataFrame({"x": values})).tolist() == [0, 0, 1, 1]
    split = treeviz.recount(estimator, {"x": values}, [0, 0, 1, 1]).model.nodes[0].split
    assert 1700000150 <= split.shown < 1700000200
