import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.importers.support import branches, mixed, numbers
from treeviz.model import storage
from treeviz.model.splits import Threshold
from treeviz.wording.conditions import printed_bound

TENNIS = {
    "outlook": {
        "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        "overcast": "yes",
        "rainy": {"wind": {"weak": "yes", "strong": "no"}},
    }
}
ROWS = {
    "outlook": [
        "sunny",
        "sunny",
        "overcast",
        "rainy",
        "rainy",
        "rainy",
        "overcast",
        "sunny",
        "sunny",
        "rainy",
        "sunny",
        "overcast",
        "overcast",
        "rainy",
    ],
    "humidity": [
        "high",
        "high",
        "high",
        "high",
        "normal",
        "normal",
        "normal",
        "high",
        "normal",
        "normal",
        "normal",
        "high",
        "normal",
        "high",
    ],
    "wind": [
        "weak",
        "strong",
        "weak",
        "weak",
        "weak",
        "strong",
        "strong",
        "weak",
        "weak",
        "weak",
        "strong",
        "strong",
        "weak",
        "strong",
    ],
    "play": ["no", "no", "yes", "yes", "yes", "no", "yes", "no", "yes", "yes", "yes", "yes", "yes", "no"],
}


def recount(*arguments, **options):
    tree = treeviz.recount(*arguments, **options)
    assert storage.decode(storage.encode(tree.model)) == tree.model
    return tree


def test_a_nested_dict_gets_the_textbooks_figures():
    tree = recount(TENNIS, ROWS)
    assert (tree.target, tree.root.samples, tree.root.counts) == ("play", 14, {"no": 5, "yes": 9})
    assert (tree.root.entropy, tree.root.gain, tree.root.gain_ratio) == pytest.approx((0.940, 0.247, 0.156), abs=5e-4)


def test_the_training_rows_give_back_scikit_learns_counts():
    X, y = numbers(missing=0.1)
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    # With missing values, the counts that scikit-learn 1.6 stores can disagree with where it sends the rows.
    leaves = model.apply(X)
    for node in recount(treeviz.from_model(model), X, y).nodes:
        below = [list(child.counts.values()) for child in node.children]
        wanted = np.sum(below, axis=0) if below else np.bincount(y[leaves == node.source_id], minlength=3)
        assert list(node.counts.values()) == wanted.tolist()


def test_a_test_set_changes_the_counts_and_no_prediction():
    (X, y), (new, truth) = numbers(), numbers(60, seed=1)
    model = DecisionTreeClassifier(max_depth=6, class_weight="balanced", random_state=0).fit(X, y)
    tree = recount(model, new, truth)
    passed = model.decision_path(new).toarray()
    for node in tree.nodes:
        assert list(node.counts.values()) == np.bincount(truth, passed[:, node.source_id], 3).tolist()
        assert node.weight == node.samples
    assert any(node.samples == 0 and node.entropy is None for node in tree.nodes)
    for again in tree, recount(tree, X[:9], y[:9]):
        assert again.predict(X).tolist() == model.predict(X).tolist()
        assert again.predict_proba(X) == pytest.approx(model.predict_proba(X))


def test_shared_rows_keep_their_training_shares():
    tree = treeviz.fit(ROWS, algorithm="id3")
    new = {"outlook": [None, "overcast"], "humidity": ["high"] * 2, "wind": ["weak"] * 2, "play": ["no", "yes"]}
    counted = recount(tree, new)
    assert [child.samples for child in counted.root.children] == pytest.approx([5 / 14, 1 + 4 / 14, 5 / 14])
    assert counted.model.nodes[0].unknown == (1, 0)
    assert counted.root.gain == 0
    assert counted.predict_proba(new) == pytest.approx(tree.predict_proba(new))


def test_rows_that_a_tree_without_counts_cannot_route_stop():
    tree = recount(TENNIS, {**ROWS, "outlook": [None, *ROWS["outlook"][1:]]})
    assert (tree.root.samples, sum(child.samples for child in tree.root.children)) == (14, 13)


def test_a_class_that_the_tree_never_predicts_is_added():
    tree = recount(TENNIS, {**ROWS, "play": ["maybe", *ROWS["play"][1:]]})
    assert tree.root.counts == {"no": 4, "yes": 9, "maybe": 1}
    assert tree.predict(ROWS).tolist() == ROWS["play"]


def test_regression_gets_the_rows_mean_and_variance():
    (X, y), (new, truth) = numbers(), numbers(50, seed=1)
    model, truth = DecisionTreeRegressor(max_depth=5).fit(X, y + 0.5), truth / 10 + 1e9
    tree, passed = recount(model, new, truth), model.decision_path(new).toarray().astype(bool)
    for node in tree.model.nodes:
        own = truth[passed[:, node.source_id]]
        assert node.mean == (pytest.approx(own.mean(), abs=1e-6) if len(own) else None)
        assert node.variance == (None if not len(own) else pytest.approx(own.var(), rel=1e-4) if np.ptp(own) else 0)
    assert tree.predict(X).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize("names", [[0, 1], ["bad", "good"]])
def test_a_booster_gets_true_counts_and_keeps_its_scores(names):
    X, y = numbers(classes=2, missing=0.1)
    model = xgboost.XGBClassifier(n_estimators=2, max_depth=3, n_jobs=1).fit(X, y)
    plain = treeviz.from_model(model.get_booster(), tree=1)
    tree, leaves = recount(plain, X, np.array(names)[y]), model.apply(X)[:, 1]
    assert tree.classes == names
    for leaf in (node for node in tree.nodes if node.is_leaf):
        assert list(leaf.counts.values()) == np.bincount(y[leaves == leaf.source_id], minlength=2).tolist()
    assert (tree.root.entropy, tree.model.nodes[0].hessian, tree.model.nodes[0].loss_gain) == (1, None, None)
    assert tree.predict(X).tolist() == plain.predict(X).tolist()


def test_a_regression_booster_gets_a_mean():
    X, _ = numbers()
    root = recount(lightgbm.LGBMRegressor(n_estimators=1, verbose=-1).fit(X, X[:, 1]), X, X[:, 1]).model.nodes[0]
    assert (root.mean, root.variance, root.counts) == pytest.approx((X[:, 1].mean(), X[:, 1].var(), None))


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=5, random_state=0),
        xgboost.XGBClassifier(n_estimators=1, n_jobs=1),
        lightgbm.LGBMClassifier(n_estimators=1, verbose=-1, n_jobs=1),
    ],
    ids=["scikit-learn", "xgboost", "lightgbm"],
)
def test_printed_thresholds_shrink_and_still_part_the_rows(model):
    X, y = numbers(classes=2)
    plain = treeviz.from_model(model.fit(X, y))
    tree = recount(plain, X, y)
    assert [node.threshold for node in tree.nodes] == [node.threshold for node in plain.nodes]
    ours, before = (len("".join(branches(own))) for own in (tree, plain))
    assert ours < before
    leaves, sizes = tree.apply(X), tree.model.sizes()
    for node in tree.model.nodes:
        if isinstance(split := node.split, Threshold):
            here = X[(node.id <= leaves) & (leaves < node.id + sizes[node.id]), tree.features.index(split.feature)]
            assert [printed_bound(split).admits(value) for value in here] == list(map(split.takes_first, here))


def test_a_short_threshold_is_left_alone():
    X = np.array([[4.8], [5.1]])
    tree = treeviz.from_model(DecisionTreeClassifier().fit(X, [0, 1]))
    assert branches(recount(tree, X, [0, 1])) == branches(tree)


def test_a_shortened_threshold_that_new_rows_contradict_grows_again():
    model = lightgbm.LGBMRegressor(n_estimators=1, min_child_samples=1, min_data_in_bin=1, verbose=-1)
    X = np.array([[1.0], [1.4691357802]])
    once = recount(model.fit(X, [0.5, 1.5]), X, [0.5, 1.5])
    twice = recount(once, np.array([[1.2341], [1.3]]), [0.5, 1.5])
    assert (branches(once)[0], branches(twice)[0]) == ("Column_0: ≤ 1.23", "Column_0: ≤ 1.2345")


def test_the_side_that_missing_rows_took_is_marked():
    model = DecisionTreeClassifier().fit([[0], [1], [2]], [0, 1, 1])
    assert branches(recount(model, np.array([[0], [np.nan]]), [0, 1])) == ["x0: ≤ 0.5", "x0: > 0.5 or missing"]


def test_names_against_codes_are_refused_not_miscounted():
    frame, y = mixed()
    coded = frame[["colour"]].assign(colour=pd.factorize(frame.colour)[0])
    booster = lightgbm.LGBMClassifier(n_estimators=1, verbose=-1).fit(coded, y, categorical_feature=["colour"])
    with pytest.raises(treeviz.TreevizError, match="categories='colour="):
        treeviz.recount(booster, frame, y)
    model = DecisionTreeClassifier(max_depth=1).fit(frame[["age"]], (y == "good").astype(int))
    with pytest.raises(treeviz.TreevizError, match="class_names="):
        treeviz.recount(model, frame, y)
    assert recount(model, frame, y, class_names=["bad", "good"]).root.counts == {0: 250, 1: 250}
