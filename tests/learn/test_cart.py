from itertools import combinations

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.learn.support import leaves, mixed, numbers, outline, sound
from treeviz.learn.complexity import PruningPath
from treeviz.model.splits import Presence

CRITERIA = [("gini", 2), ("gini", 4), ("entropy", 2), ("entropy", 4), ("squared_error", 0)]


def cart(table, y=None, **options):
    return sound(treeviz.fit(table, y, **{"algorithm": "cart", "prune": "alpha" in options, **options}))


def peer(criterion, **options):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    return kind(criterion=criterion, random_state=0, **options)


def assert_same(tree, model):
    """scikit-learn settles ties at random, so two splits may differ only where they leave the same impurity."""
    arrays, pending, agreed = model.tree_, [(tree.root, 0)], 0
    own = {"gini": "gini", "entropy": "entropy", "squared_error": "variance"}[model.criterion]
    while pending:
        node, theirs = pending.pop()
        children = [arrays.children_left[theirs], arrays.children_right[theirs]]
        # With weights, rounding makes scikit-learn split some pure nodes.
        is_leaf = children[0] < 0 or arrays.impurity[theirs] < 1e-12
        assert (node.samples, node.is_leaf) == (arrays.n_node_samples[theirs], is_leaf)
        value = np.divide(list(node.counts.values()), node.weight) if node.counts else [node.prediction]
        assert value == pytest.approx(arrays.value[theirs, 0])
        agreed += 1
        if is_leaf:
            continue
        if (node.feature, node.threshold) == (f"x{arrays.feature[theirs]}", arrays.threshold[theirs]):
            pending += zip(node.children, children, strict=True)
        else:
            left_over = arrays.impurity[children] @ arrays.weighted_n_node_samples[children]
            assert sum(getattr(child, own) * child.weight for child in node.children) == pytest.approx(left_over)
    assert agreed > 0.8 * len(tree.nodes)


@pytest.mark.parametrize(("criterion", "classes"), CRITERIA)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_depth": 3}, {"max_depth": 3}),
        ({"min_leaf": 60}, {"min_samples_leaf": 60}),
        ({"min_share": 0.04}, {"min_weight_fraction_leaf": 0.04}),
        ({"max_leaves": 14}, {"max_leaf_nodes": 14}),
        ({"alpha": 0.006}, {"ccp_alpha": 0.006}),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_splits_and_values_are_scikit_learns(criterion, classes, ours, theirs, weighted):
    x, y = numbers(0, rows=1500, classes=classes)
    weights = np.random.default_rng(1).uniform(0.1, 3, len(y)) if weighted else None
    assert_same(cart(x, y, criterion=criterion, weights=weights, **ours), peer(criterion, **theirs).fit(x, y, weights))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.0, 1: 0.5}])
def test_class_weights_are_scikit_learns(class_weight):
    x, y = numbers(0, rows=1000, classes=5)
    y, options = np.minimum(y, 2), {"class_weight": class_weight, "max_depth": 3}
    assert_same(cart(x, y, **options), peer("gini", **options).fit(x, y))


@pytest.mark.parametrize(("criterion", "classes"), CRITERIA)
def test_missing_numbers_take_scikit_learns_side(criterion, classes):
    x, y = numbers(2, rows=1500, classes=classes)
    x[np.random.default_rng(0).random(x.shape) < [0.2, 0.1, 0, 0.01]] = np.nan
    tree, model = cart(x, y, criterion=criterion, max_depth=3), peer(criterion, max_depth=3).fit(x, y)
    rows = np.where(np.random.default_rng(1).random(x.shape) < 0.3, np.nan, x)
    assert tree.apply(rows).tolist() == model.apply(rows).tolist()


@pytest.mark.parametrize(("criterion", "classes"), CRITERIA)
def test_the_pruning_path_is_scikit_learns(criterion, classes):
    x, y = numbers(3, rows=400, classes=classes)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    path = PruningPath(cart(x, y, criterion=criterion, weights=weights, min_leaf=12).model)
    theirs = peer(criterion, min_samples_leaf=12).cost_complexity_pruning_path(x, y, weights)
    real = (theirs.ccp_alphas == 0) | (theirs.ccp_alphas > 1e-12)
    assert path.alphas == pytest.approx(theirs.ccp_alphas[real])
    assert path.over_leaves(path.costs, path.alphas) == pytest.approx(theirs.impurities[real])


def test_a_full_regression_tree_prunes_as_scikit_learns_does():
    x, y = numbers(4, classes=0)
    theirs = peer("squared_error").cost_complexity_pruning_path(x, y)
    assert PruningPath(cart(x, y).model).alphas == pytest.approx(theirs.ccp_alphas)


def test_the_default_alpha_is_a_hundredth_of_the_roots_cost():
    x, y = numbers(5, classes=0)
    tree = sound(treeviz.fit(x, y))
    assert tree.model.training.alpha == pytest.approx(y.var() / 100)
    assert_same(tree, peer("squared_error", ccp_alpha=y.var() / 100).fit(x, y))
    assert tree.model.nodes == PruningPath(cart(x, y).model).subtree(tree.model.training.alpha).nodes


def cost(y, weights, criterion):
    if criterion == "squared_error":
        return (weights * (y - np.average(y, weights=weights)) ** 2).sum()
    shares = np.bincount(y, weights) / weights.sum()
    return weights.sum() * (1 - shares @ shares if criterion == "gini" else -sum(p * np.log2(p) for p in shares if p))


@pytest.mark.parametrize(("criterion", "classes"), CRITERIA)
@pytest.mark.parametrize("seed", range(8))
def test_a_subset_is_the_best_of_all(criterion, classes, seed):
    random = np.random.default_rng(seed)
    codes, least = random.integers(-1, 2 + seed, 90), 30 if seed % 3 == 0 else 1
    y = random.integers(0, classes, 90) if classes else random.normal(size=90)
    weights = random.uniform(0.2, 2, 90) if seed % 2 else np.ones(90)
    table = {"x": [f"v{code}" if code >= 0 else None for code in codes]}
    tree = cart(table, y, criterion=criterion, max_depth=1, min_leaf=least, weights=weights if seed % 2 else None)

    def left_over(side):
        return cost(y[side], weights[side], criterion) + cost(y[~side], weights[~side], criterion)

    sides = (np.isin(codes, some) for size in range(1, 3 + seed) for some in combinations(range(-1, 2 + seed), size))
    best = min(left_over(side) for side in sides if least <= side.sum() <= 90 - least)
    assert left_over(tree.apply(table) == 1) == pytest.approx(best)


def test_many_categories_and_classes_are_still_parted_well():
    # The commonest class is spread evenly, so ordering by it alone would find nothing.
    codes = np.repeat(np.arange(60), 10)
    y = np.where(np.arange(600) % 10 < 6, 0, 1 + codes % 2)
    tree = cart({"x": [f"v{code}" for code in codes]}, y, max_depth=1)
    assert tree.model.nodes[0].split.groups[0] == tuple(f"v{code}" for code in range(0, 60, 2))


@pytest.mark.parametrize("cells", [[1.0, 2.0, 3.0], ["p", "q", "r"]])
def test_missingness_itself_can_be_the_test(cells):
    tree = cart({"x": [None, None, *cells], "y": list("bbaaa")})
    assert tree.model.nodes[0].split == Presence("x")
    assert [(child.branch, child.prediction) for child in tree.root.children] == [("present", "a"), ("missing", "b")]


def test_a_missing_value_takes_the_learned_side_or_else_the_larger():
    learned = cart({"x": [1, 2, 3, 4, None], "y": list("abbba")}).model.nodes[0].split
    unseen = cart({"x": [1, 2, 3, 4], "y": list("aaab")}).model.nodes[0].split
    assert (learned.missing, learned.saw_missing, unseen.missing, unseen.saw_missing) == (0, True, 0, False)


def test_rows_and_weights_are_kept_apart():
    root = cart({"x": [1, 2, 3, 4], "y": [0, 0, 0, 1]}, class_weight="balanced").root
    assert (root.counts, [(child.samples, child.weight) for child in root.children]) == ({0: 2, 1: 2}, [(3, 2), (1, 2)])


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_rows_without_weight_play_no_part(algorithm):
    x, y = numbers(6)
    kept = np.arange(len(y)) % 3 > 0
    kept[:20] = True
    weighted = treeviz.fit(x, y, algorithm=algorithm, weights=kept * 1.0)
    assert outline(weighted) == outline(treeviz.fit(x[kept], y[kept], algorithm=algorithm))


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-100, 0), (2.0**100, 0), (1, 2.0**45)])
def test_regression_does_not_depend_on_the_targets_units(scale, shift):
    x, y = numbers(7, classes=0)
    y = np.round(y * 64) / 64
    moved = cart(x, y * scale + shift, min_leaf=5, task="regression")
    assert [node[:3] for node in outline(moved)] == [node[:3] for node in outline(cart(x, y, min_leaf=5))]


def test_equal_targets_are_a_leaf_with_exactly_their_value():
    tree = cart({"x": range(9), "y": [0.1] * 6 + [0.7] * 3})
    assert [(leaf.prediction, leaf.variance) for leaf in leaves(tree)] == [(0.1, 0), (0.7, 0)]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_weights_of_every_magnitude_still_give_pure_leaves(criterion):
    x, y = numbers(8)
    tree = cart(x, y, criterion=criterion, weights=10.0 ** np.random.default_rng(0).uniform(-30, 0, len(y)))
    assert tree.predict(x).tolist() == y.tolist()


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_training_rows_reach_the_leaves_that_counted_them(classes):
    table = mixed(9, classes=classes)
    tree = cart(table)
    reached = np.bincount(tree.apply(table), minlength=len(tree.nodes))
    assert [reached[leaf.id] for leaf in leaves(tree)] == [leaf.samples for leaf in leaves(tree)]
