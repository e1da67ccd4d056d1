import json

import numpy as np
import pandas as pd
import pytest
import xgboost

import treeviz
from tests.importers.support import (
    COLOURS,
    as_trees,
    branches,
    mixed,
    numbers,
    probes,
    source_ids,
    values,
    xgboost_leaves,
)

SMALL = {"n_estimators": 3, "max_depth": 4, "n_jobs": 1, "random_state": 0}
VERSION = tuple(map(int, xgboost.__version__.split(".")[:2]))


def scores(model, rows, groups):
    """The sum of the imported members, for each class."""
    total = np.zeros((len(rows), groups))
    for tree in as_trees(model, "all"):
        total[:, int(tree.model.origin.member.for_class) if groups > 1 else 0] += values(tree, rows)
    return total


def margins(model, rows, groups):
    zeros = np.zeros((len(rows), groups))
    rounds = (0, getattr(model, "best_iteration", -1) + 1)
    matrix = xgboost.DMatrix(rows, base_margin=zeros)
    return model.get_booster().predict(matrix, output_margin=True, iteration_range=rounds).reshape(zeros.shape)


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(
    "options", [{}, {"tree_method": "approx"}, {"tree_method": "exact", "gamma": 3}, {"missing": 0}]
)
def test_every_row_reaches_the_leaf_that_xgboost_reports(options, missing):
    X, y = numbers(missing=missing)
    weights = np.random.default_rng(1).choice([0.3, 1, 2.7], len(y))
    model = xgboost.XGBClassifier(**SMALL, **options).fit(X, y, sample_weight=weights)
    for index in (0, 8):
        tree = treeviz.from_model(model, tree=index)
        rows = probes(tree, X)
        assert source_ids(tree, rows) == model.apply(rows)[:, index].tolist()


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_a_missing_side_is_marked_only_if_it_was_learned(method):
    for missing in (0, 0.2):
        model = xgboost.XGBClassifier(**SMALL, tree_method=method).fit(*numbers(missing=missing))
        assert any("missing" in text for text in branches(treeviz.from_model(model))) == bool(missing)


@pytest.mark.parametrize("options", [{}, {"num_parallel_tree": 2}, {"booster": "dart", "rate_drop": 0.5}])
@pytest.mark.parametrize("classes", [2, 3])
def test_members_add_up_to_each_classes_margin(options, classes):
    X, y = numbers(classes=classes)
    model, groups = xgboost.XGBClassifier(**SMALL, **options).fit(X, y), 1 if classes == 2 else 3
    if classes == 2:
        assert treeviz.from_model(model).model.origin.member.for_class == "1"
    assert scores(model, X, groups) == pytest.approx(margins(model, X, groups), abs=1e-5)


def test_statistics_keep_their_own_names():
    X, y = numbers(classes=2)
    model = xgboost.XGBClassifier(**SMALL).fit(X, y)
    tree, theirs = treeviz.from_model(model), model.get_booster().trees_to_dataframe().iloc[0]
    root = tree.model.nodes[0]
    assert (root.hessian, root.loss_gain) == pytest.approx((100, theirs.Gain))
    assert (tree.root.samples, tree.root.counts, tree.root.entropy, tree.root.gain) == (None,) * 4


def test_the_operator_is_strict_and_the_threshold_short():
    X = np.repeat([[0.1], [0.7]], 5, axis=0)
    tree = treeviz.from_model(xgboost.XGBRegressor(**SMALL).fit(X, X[:, 0]))
    assert branches(tree) == ["f0: < 0.7", "f0: ≥ 0.7"]
    assert tree.apply(np.array([[0.7]])).tolist() == [2]


def test_rounds_after_the_best_are_left_out():
    X, y = numbers()
    model = xgboost.XGBClassifier(n_estimators=60, learning_rate=1, early_stopping_rounds=3, n_jobs=1)
    model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    assert model.get_booster().num_boosted_rounds() == model.best_iteration + 4
    assert treeviz.from_model(model).model.origin.member.count == 3 * (model.best_iteration + 1)
    assert scores(model, X, 3) == pytest.approx(margins(model, X, 3), abs=1e-5)


def test_vector_leaves_give_one_output():
    X, y = numbers()
    model = xgboost.XGBRegressor(**SMALL, multi_strategy="multi_output_tree").fit(X, np.c_[y, X[:, 1]])
    for output in (0, 1):
        total = sum(values(tree, X) for tree in as_trees(model, "all", output_index=output))
        assert total == pytest.approx(margins(model, X, 2)[:, output], abs=1e-5)


def categorical(names=COLOURS):
    frame, y = mixed(missing=0.1)
    frame["colour"] = pd.Categorical(frame.colour, COLOURS).rename_categories(names)
    return frame.astype({"size": "category"}), y == "good"


@pytest.mark.parametrize("one_hot", [1, 10])
@pytest.mark.parametrize("names", [COLOURS, [30, 10, 20, 5, 7, 0]])
def test_categories_keep_their_names(one_hot, names, tmp_path):
    frame, y = categorical(names)
    model = xgboost.XGBClassifier(**SMALL, enable_categorical=True, max_cat_to_onehot=one_hot).fit(frame, y)
    model.save_model(tmp_path / "model.json")
    given = (
        {"categories": {name: frame[name].cat.categories for name in ("colour", "size")}} if VERSION < (3, 1) else {}
    )
    tree = treeviz.load(tmp_path / "model.json", **given)
    # Without saved names, a tree lists first the codes that it tests.
    order = sorted if given else list
    assert order(tree.model.features[1].categories) == order(map(str, names))
    assert tree.model.nodes == treeviz.from_model(model.get_booster(), **given).model.nodes
    assert source_ids(tree, frame) == xgboost_leaves(model, frame)[:, 0].tolist()


# Cut to their length in characters, the second set's bytes still read as other, valid names.
@pytest.mark.parametrize("names", [list("红绿蓝灰粉青"), [f"{name}颜色" for name in "红绿蓝灰粉青"]])
def test_names_that_xgboost_cuts_short_are_asked_for(names, caplog):
    frame, y = categorical()
    model = xgboost.XGBClassifier(**SMALL, enable_categorical=True).fit(frame[["age", "colour"]], y)
    theirs, frame = xgboost_leaves(model, frame[["age", "colour"]])[:, 0].tolist(), categorical(names)[0]
    # As 3.1 to 3.3 save them.
    offsets = [len(names[0]) * index for index in range(7)]
    cut = {"offsets": offsets, "values": np.frombuffer("".join(names).encode(), np.int8)[: offsets[-1]].tolist()}
    document = json.loads(model.get_booster().save_raw("json")) | {"version": [3, 2, 0]}
    document["learner"]["gradient_booster"]["model"]["cats"] = {"enc": [{"offsets": [], "values": []}, cut]}
    assert all(name.isdecimal() for name in treeviz.from_model(document).model.features[1].categories)
    assert "categories={'colour': [...]}" in caplog.text
    caplog.clear()
    tree = treeviz.from_model(document, tree=0, categories={"colour": frame.colour.cat.categories})
    assert source_ids(tree, frame) == theirs
    assert not caplog.text


def test_categories_given_as_codes():
    X, y = numbers(missing=0.1)
    X[:, 2] += 3
    model = xgboost.XGBRegressor(**SMALL, enable_categorical=True, feature_types=list("qqcq")).fit(X, y)
    tree = treeviz.from_model(model)
    X[::5, 2] = 40
    assert tree.model.features[2].kind == "categorical"
    assert source_ids(tree, X) == model.apply(X)[:, 0].tolist()


def test_older_files_hold_nan_at_categorical_splits(tmp_path):
    frame, y = categorical()
    document = json.loads(
        xgboost.XGBClassifier(**SMALL, enable_categorical=True).fit(frame, y).get_booster().save_raw("json")
    )
    expected = treeviz.from_model(document)
    arrays = document["learner"]["gradient_booster"]["model"]["trees"][0]
    arrays["split_conditions"][arrays["categories_nodes"][0]] = float("nan")
    (tmp_path / "old.json").write_text(json.dumps(document))
    assert treeviz.load(tmp_path / "old.json") == expected


def test_what_is_not_read_is_refused_by_name():
    X, y = numbers(60)
    for source, words in [
        (xgboost.XGBRegressor(booster="gblinear", n_estimators=1).fit(X, y), "gblinear"),
        (xgboost.XGBRegressor(**SMALL, missing=-999).fit(X, y), "missing=-999"),
        (xgboost.XGBRegressor(), "not fitted"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            treeviz.from_model(source)
