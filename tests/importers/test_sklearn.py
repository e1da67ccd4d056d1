import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor

import treeviz
from tests.importers.support import as_trees, branches, mixed, numbers, probes, reached, source_ids, values
from treeviz.sklearn import TreeClassifier


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor]
)
def test_every_row_reaches_the_leaf_that_apply_reports(kind, weighted, missing):
    X, y = numbers(missing=missing)
    weights = np.random.default_rng(1).choice([0, 0.3, 1, 2.7], len(y)) if weighted else None
    model = kind(random_state=0).fit(X, y, sample_weight=weights)
    tree = treeviz.from_model(model)
    rows = probes(tree, X)
    assert source_ids(tree, rows) == model.apply(rows).tolist()
    assert tree.predict(rows).tolist() == model.predict(rows).tolist()


def test_best_first_trees_are_renumbered_in_preorder():
    X, y = numbers()
    model = DecisionTreeClassifier(max_leaf_nodes=12, random_state=0).fit(X, y)
    tree = treeviz.from_model(model)
    assert [node.source_id for node in tree.nodes] != [node.id for node in tree.nodes]
    assert source_ids(tree, X) == model.apply(X).tolist()


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 0.3, 1: 5}])
def test_entropy_and_gain_equal_those_of_an_entropy_tree(class_weight):
    X, y = numbers()
    model = DecisionTreeClassifier(criterion="entropy", class_weight=class_weight, random_state=0).fit(X, y)
    impurity, weight = model.tree_.impurity, model.tree_.weighted_n_node_samples
    tree = treeviz.from_model(model)
    for node in tree.nodes:
        assert node.entropy == pytest.approx(impurity[node.source_id], abs=1e-9)
        if not node.is_leaf:
            left = sum(impurity[c.source_id] * weight[c.source_id] for c in node.children) / weight[node.source_id]
            assert node.gain == pytest.approx(impurity[node.source_id] - left, abs=1e-9)
    assert tree.predict_proba(X) == pytest.approx(model.predict_proba(X))


def test_counts_are_whole_and_no_missing_side_is_marked_without_missing_values():
    X, y = numbers()
    tree = treeviz.from_model(DecisionTreeClassifier(random_state=0).fit(X, y))
    assert all(count % 1 == 0 for node in tree.nodes for count in node.counts.values())
    assert tree.root.counts == dict(enumerate(np.bincount(y)))
    assert not any("missing" in text for text in branches(tree))


def test_missing_side_is_marked_only_where_missing_values_arrive():
    X = np.array([[0], [1], [2], [3], [4], [5], [6], [7], [8], [np.nan]])
    tree = treeviz.from_model(DecisionTreeClassifier(random_state=0).fit(X, [0, 0, 0, 1, 1, 1, 1, 2, 2, 0]))
    assert branches(tree) == ["x0: ≤ 2.5 or missing", "x0: > 2.5", "x0: ≤ 6.5", "x0: > 6.5"]


def test_a_row_on_the_threshold_goes_left():
    tree = treeviz.from_model(DecisionTreeClassifier().fit(np.arange(6)[:, None], [0, 0, 0, 1, 1, 1]))
    assert branches(tree) == ["x0: ≤ 2.5", "x0: > 2.5"]
    assert tree.predict(np.array([[2.5]])).tolist() == [0]
    assert tree.classes == [0, 1]


def test_the_printed_operator_follows_32_bit_rounding():
    model = DecisionTreeClassifier().fit([[0.1], [0.2]], ["low", "high"])
    tree = treeviz.from_model(model)
    assert model.predict([[0.15]]).tolist() == tree.predict(np.array([[0.15]])).tolist() == ["high"]
    assert branches(tree) == ["x0: < 0.15", "x0: ≥ 0.15"]


@pytest.mark.parametrize(("low", "high", "text"), [(1e-5, 4e-5, "0.000025"), (22480, 22490, "22485")])
def test_small_and_large_thresholds_keep_their_digits(low, high, text):
    tree = treeviz.from_model(DecisionTreeClassifier().fit([[low], [high]], [0, 1]))
    assert tree.root.children[0].branch.split()[1] == text


def test_rows_and_weights_are_kept_apart():
    tree = treeviz.from_model(DecisionTreeClassifier(class_weight="balanced").fit([[0], [1], [2], [3]], [0, 0, 0, 1]))
    assert [(node.samples, node.weight) for node in tree.nodes] == [(4, 4), (3, 2), (1, 2)]
    assert tree.root.counts == {0: 2, 1: 2}


def test_a_class_decided_by_missingness():
    X, y = np.array([[1], [2], [np.nan], [np.nan]] * 10), [0, 0, 1, 1] * 10
    for model in DecisionTreeClassifier(), ensemble.HistGradientBoostingClassifier(max_iter=1, min_samples_leaf=1):
        assert branches(treeviz.from_model(model.fit(X, y))) == ["x0: present", "x0: missing"]


def test_one_leaf_and_labels_as_typed():
    assert len(treeviz.from_model(DecisionTreeClassifier().fit([[0], [1]], ["none", "none"])).nodes) == 1
    for labels in (["007", "TRUE", "none"], [False, True], [1.0, 2.0]):
        classes = treeviz.from_model(DecisionTreeClassifier().fit([[i] for i in range(len(labels))], labels)).classes
        assert repr(classes) == repr(labels)


def test_regression_has_a_variance_only_under_squared_error():
    X, y = [[0], [1], [2], [3]], [1.0, 1.0, 2.0, 8.0]
    root = treeviz.from_model(DecisionTreeRegressor().fit(X, y)).root
    assert (root.prediction, root.variance, root.entropy) == (3, 8.5, None)
    root = treeviz.from_model(DecisionTreeRegressor(criterion="absolute_error").fit(X, y)).root
    assert (root.prediction, root.variance) == (1.5, None)


def test_monotonic_constraints_leave_no_counts_but_the_same_probabilities():
    X, y = numbers(classes=2)
    model = DecisionTreeClassifier(monotonic_cst=[1, 1, 0, 1], random_state=0).fit(X, y)
    tree = treeviz.from_model(model)
    assert tree.root.counts is None
    assert tree.predict_proba(X) == pytest.approx(model.predict_proba(X))


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, ensemble.RandomForestClassifier])
def test_one_output_of_several(kind):
    X, y = numbers()
    model = kind(max_depth=4, random_state=0).fit(X, np.c_[y + 10, X[:, 1] > 0])
    own = getattr(model, "estimators_", [model])[0]
    for output, classes in enumerate([[10, 11, 12], [0, 1]]):
        tree = treeviz.from_model(model, output_index=output)
        assert tree.classes == classes
        assert tree.predict_proba(X) == pytest.approx(own.predict_proba(X)[output])
    with pytest.raises(treeviz.TreevizError, match="no output 2"):
        treeviz.from_model(model, output_index=2)


def test_regression_outputs_share_no_variance():
    X, y = numbers()
    model = DecisionTreeRegressor(max_depth=3).fit(X, np.c_[y, X[:, 3]])
    tree = treeviz.from_model(model, output_index=1)
    assert tree.root.variance is None
    assert values(tree, X).tolist() == model.predict(X)[:, 1].tolist()


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(3, random_state=0),
        ensemble.ExtraTreesClassifier(3, random_state=0),
        ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=3, random_state=0),
        ensemble.BaggingClassifier(n_estimators=3, max_features=3, bootstrap_features=True, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_members_take_the_ensembles_names(model):
    X, y = numbers()
    frame, labels = pd.DataFrame(X, columns=list("abcd")), np.array(["x", "y", "z"])
    model.fit(frame, labels[y])
    tree, member = treeviz.from_model(model, tree=2), model.estimators_[2]
    rows = probes(tree, frame, nan=False)
    own = rows.to_numpy()[:, getattr(model, "estimators_features_", [slice(None)] * 3)[2]]
    assert source_ids(tree, rows) == member.apply(own).tolist()
    assert tree.predict_proba(rows) == pytest.approx(member.predict_proba(own))
    assert (tree.features, tree.classes) == (list("abcd"), ["x", "y", "z"])
    origin = tree.model.origin
    assert (origin.model, origin.member.index, origin.member.count) == (type(model).__name__, 2, 3)


def test_a_forest_member_counts_distinct_rows_and_weighs_draws():
    X, y = numbers()
    model = ensemble.RandomForestClassifier(1, random_state=0).fit(X, y)
    root = treeviz.from_model(model).root
    assert (root.samples, root.weight) == (len(set(model.estimators_samples_[0])), 400)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        ensemble.GradientBoostingClassifier(n_estimators=3, subsample=0.7, init="zero", random_state=0),
        ensemble.HistGradientBoostingClassifier(max_iter=3),
    ],
    ids=["exact", "histogram"],
)
def test_a_boosters_members_add_up_to_its_score(model, classes):
    histogram = hasattr(model, "max_iter")
    X, y = numbers(classes=classes, missing=0.1 * histogram)
    trees = as_trees(model.fit(X, np.array(["a", "b", "c"])[y]), "all")
    rows = np.vstack([probes(tree, X[:150], nan=histogram, most=10) for tree in trees[:3]])
    scores = {}
    for tree in trees:
        name = tree.model.origin.member.for_class
        scores[name] = scores.get(name, 0) + values(tree, rows)
    assert list(scores) == (["b"] if classes == 2 else ["a", "b", "c"])
    expected = model.decision_function(rows).reshape(len(rows), -1) - getattr(model, "_baseline_prediction", 0)
    assert np.column_stack(list(scores.values())) == pytest.approx(expected)
    root = trees[0].root
    assert (root.entropy, root.gain, root.prediction, root.samples) == (None, None, None, 400 if histogram else 280)


def test_histogram_categories_keep_their_columns_and_names():
    frame, y = mixed(missing=0.1)
    frame["size"] = pd.Categorical(frame["size"], ["small", "medium", "large"])
    frame["colour"] = frame.colour.astype("category")
    model = ensemble.HistGradientBoostingClassifier(max_iter=1, min_samples_leaf=5).fit(frame, y)
    tree = treeviz.from_model(model)
    rows = probes(tree, frame)
    rows["colour"] = rows.colour.cat.add_categories("gold").mask(rows.index % 9 == 0, "gold")
    assert values(tree, rows) == pytest.approx(model.decision_function(rows) - model._baseline_prediction.item())
    assert tree.features == list(frame)
    assert any(text.startswith("size: medium") for text in branches(tree))


def test_searches_and_frozen_models_are_opened():
    X, y = numbers()
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3]}, cv=2).fit(X, y)
    assert treeviz.from_model(search) == treeviz.from_model(search.best_estimator_)
    assert treeviz.from_model(FrozenEstimator(search)).depth == 3


def test_no_training_row_travels_with_the_tree(tmp_path):
    sizes = []
    for rows in (1_000, 30_000):
        treeviz.from_model(DecisionTreeClassifier(max_depth=3).fit(*numbers(rows))).save(tmp_path / "tree.json")
        sizes.append((tmp_path / "tree.json").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0]


def test_a_chain_5000_deep():
    X = np.arange(5001.0)[:, None]
    model = DecisionTreeClassifier().fit(X, np.arange(5001) % 2)
    tree = treeviz.from_model(model)
    assert tree.depth == 5000
    assert [node.source_id for node in reached(tree, X[-2:])] == model.apply(X[-2:]).tolist()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (LinearRegression(), "LinearRegression is not a tree"),
        (ensemble.IsolationForest(n_estimators=2), "IsolationForest is not supported"),
        (ensemble.BaggingRegressor(LinearRegression(), 2), "LinearRegression is not a tree"),
        (ensemble.BaggingRegressor(ensemble.RandomForestRegressor(2), 2), "ensemble of ensembles"),
        (ensemble.VotingRegressor([("a", DecisionTreeRegressor())]), r"pass its \.estimators_\[0\]"),
        (CalibratedClassifierCV(DecisionTreeClassifier(), cv=2), "pass its .calibrated_classifiers_"),
        (GridSearchCV(DecisionTreeClassifier(), {}, refit=False, cv=2), "no best model"),
    ],
)
def test_other_estimators_are_refused_by_name(model, words):
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(model.fit(*numbers(40)))


def test_an_unfitted_model_is_refused():
    with pytest.raises(treeviz.TreevizError, match="DecisionTreeClassifier: it is not fitted"):
        treeviz.from_model(DecisionTreeClassifier())


def test_treeviz_s_own_estimator_gives_its_tree():
    search = GridSearchCV(TreeClassifier(), {"algorithm": ["id3", "cart"]}, cv=2)
    search.fit(np.arange(8.0)[:, None], list("aaaabbbb"))
    assert treeviz.from_model(search) == search.best_estimator_.tree_
    assert "≤ 3 " in treeviz.to_dot(search.best_estimator_)
