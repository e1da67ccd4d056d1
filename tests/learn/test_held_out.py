import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.learn.support import leaves, mixed, numbers, outline, sound
from treeviz import pruning_curve
from treeviz.errors import OptionError, TableError

TRAINING = {"a": list("ppppqqqq"), "b": list("uuuvuuuv"), "y": list("aaabcccd")}


@pytest.mark.parametrize("options", [{"algorithm": "id3"}, {"algorithm": "cart"}, {"min_leaf": 1}])
def test_reduced_error_pruning_keeps_only_what_the_validation_rows_bear_out(options):
    validation = {"a": list("ppqq"), "b": list("uvuv"), "y": list("abcc")}
    tree = sound(treeviz.fit(TRAINING, validation=validation, **options))
    assert [node.feature for node in tree.nodes] == ["a", "b", None, None, None]
    assert (tree.model.nodes[4].pruning, tree.model.training.pruning) == ("cut", "reduced-error")


def test_a_column_that_pruning_leaves_untested_loses_its_categories():
    tree = treeviz.fit(TRAINING, algorithm="id3", validation={"a": ["p", "q"], "b": ["v", "v"], "y": ["a", "c"]})
    assert [feature.categories for feature in tree.model.features] == [("p", "q"), ()]


def test_a_regression_tree_is_pruned_on_arrays():
    x, y = numbers(0, rows=600, classes=0)
    full, pruned = (
        treeviz.fit(x[:400], y[:400], prune=False),
        treeviz.fit(x[:400], y[:400], validation=(x[400:], y[400:])),
    )
    assert len(leaves(pruned)) < len(leaves(full)) / 2
    assert ((pruned.predict(x[400:]) - y[400:]) ** 2).sum() < ((full.predict(x[400:]) - y[400:]) ** 2).sum()


def test_a_fault_in_the_validation_table_is_laid_at_its_door():
    with pytest.raises(TableError, match=r"in the validation table.*'b'"):
        treeviz.fit(TRAINING, algorithm="id3", validation={"a": ["p"], "y": ["a"]})


def test_folds_are_stratified_and_seeded():
    x, y = numbers(1, rows=90, classes=3)
    found = treeviz.cross_validate(x, y, cv=5)
    assert np.bincount(found.fold * 3 + y).tolist() == [6] * 15
    assert found.fold.tolist() == treeviz.cross_validate(x, y, cv=5, algorithm="cart").fold.tolist()
    assert found.fold.tolist() != treeviz.cross_validate(x, y, cv=5, seed=1).fold.tolist()


@pytest.mark.parametrize(("algorithm", "classes"), [("id3", 3), ("c45", 3), ("cart", 0)])
def test_each_fold_is_predicted_by_a_tree_of_the_others(algorithm, classes):
    x, y = numbers(2, classes=classes)
    found, predicted = treeviz.fit(x, y, algorithm=algorithm, cv=3).cv, np.empty_like(y)
    for fold in range(3):
        held = found.fold == fold
        predicted[held] = treeviz.fit(x[~held], y[~held], algorithm=algorithm).predict(x[held])
    if classes:
        assert (
            found.accuracy == pytest.approx((predicted == y).mean()) == np.mean(found.scores) == found.pooled.accuracy
        )
    else:
        assert found.rmse == pytest.approx(((predicted - y) ** 2).mean() ** 0.5)


def test_more_folds_than_rows(data):
    with pytest.raises(OptionError, match="14 rows"):
        treeviz.cross_validate(data / "tennis.csv", cv=15)


def test_the_curve_agrees_with_scikit_learn_refitted_at_each_alpha():
    x, y = numbers(3, rows=400, classes=0)
    curve, folds = pruning_curve(x, y, min_leaf=30, cv=4, alpha="cv"), treeviz.cross_validate(x, y, cv=4).fold
    for larger, point in zip(curve.points, curve.points[1:], strict=False):
        model = DecisionTreeRegressor(min_samples_leaf=30, ccp_alpha=(point.alpha * larger.alpha) ** 0.5)
        assert point.leaves == model.fit(x, y).get_n_leaves()
        assert point.training_error == pytest.approx(((model.predict(x) - y) ** 2).mean())
        errors = [model.fit(x[folds != k], y[folds != k]).predict(x[folds == k]) - y[folds == k] for k in range(4)]
        assert point.held_out_error == pytest.approx((np.concatenate(errors) ** 2).mean())
    assert curve.points[0].leaves == 1
    assert curve.chosen == min(curve.points, key=lambda point: point.held_out_error)


def test_a_cross_validated_alpha_is_recorded():
    x, y = numbers(4)
    tree = sound(treeviz.fit(x, y, alpha="cv"))
    assert 1 < len(leaves(tree)) < len(leaves(treeviz.fit(x, y, algorithm="cart", prune=False)))
    assert outline(tree) == outline(treeviz.fit(x, y, alpha=tree.model.training.alpha))


def test_the_curve_of_c45_marks_its_own_pruned_tree():
    table = mixed(5)
    tree, chosen = treeviz.fit(table, cv=10), pruning_curve(table).chosen
    assert (chosen.leaves, chosen.held_out_error) == (len(leaves(tree)), pytest.approx(tree.cv.error))
    assert chosen.training_error == pytest.approx((tree.predict(table) != table["y"]).mean())


def test_the_curve_uses_a_validation_table():
    curve = pruning_curve(
        TRAINING, algorithm="id3", validation={"a": list("ppqq"), "b": list("uvuv"), "y": list("abcc")}
    )
    assert [point[:3] for point in curve.points] == [(1, 5 / 8, 3 / 4), (2, 2 / 8, 1 / 4), (4, 0, 1 / 4)]
    assert (curve.chosen[:3], curve.folds) == ((3, 1 / 8, 0), None)
