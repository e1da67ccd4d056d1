"""Pre-pruning, post-pruning, preferences and a forced root, on a table small enough to work by hand.

ID3 grows: a = p → b (u: yes, v: no), where yes leads 3 to 1; a = q → b (u: no, v: yes), where no leads 4 to 1.
The root has 4 yes and 5 no.
"""

import numpy as np
import pytest

import treeviz
from tests.learn.support import leaves, mixed, numbers, sound
from treeviz.analysis.rankings import rankings
from treeviz.analysis.training_run import TrainingRun
from treeviz.dataset.dataset import Dataset
from treeviz.errors import OptionError
from treeviz.learn.plan import asked_for
from treeviz.options.given import Options
from treeviz.tables.examples import read_examples


def table(*rows):
    return [dict(zip("aby", row.split(), strict=True)) for row in rows]


TRAINING = table(*["p u yes"] * 3, "p v no", *["q u no"] * 4, "q v yes")
# Under p the split on b costs a row. Under q it changes nothing.
VALIDATION = table("p u yes", "p v yes", "p u yes", "q u no", "q u yes")


@pytest.mark.parametrize(
    ("options", "splits", "accuracy"),
    [
        ({}, ["a"], 4 / 5),
        ({"keep_ties": True}, ["a", "b"], 4 / 5),
        ({"pruning": "pre"}, ["a"], 4 / 5),
        ({"pruning": "pre", "keep_ties": True}, ["a", "b"], 4 / 5),
    ],
)
def test_a_tie_is_cut_unless_ties_are_kept(options, splits, accuracy):
    tree = sound(treeviz.fit(TRAINING, algorithm="id3", validation=VALIDATION, **options))
    assert [node.feature for node in tree.nodes if not node.is_leaf] == splits
    assert tree.root.children[0].is_leaf
    assert treeviz.score(tree, VALIDATION).accuracy == pytest.approx(accuracy)


def test_pre_pruning_stops_at_a_split_that_only_pays_further_down():
    rows = table("p v no", "q v yes", "q u no", "p u yes")  # 2 of 4 right with no split and with one; all with three
    post, pre = (treeviz.fit(TRAINING, algorithm="id3", validation=rows, pruning=when) for when in ("post", "pre"))
    assert (len(leaves(post)), len(leaves(pre))) == (4, 1)
    assert "first split does no better" in pre.summary()


@pytest.mark.parametrize(("algorithm", "classes"), [("id3", 3), ("c45", 3), ("cart", 3), ("cart", 0)])
def test_pre_pruning_keeps_just_the_splits_that_beat_a_leaf(algorithm, classes):
    x, y = numbers(3, 600, classes=classes)
    options = {"algorithm": algorithm, "max_depth": 4}
    full = treeviz.fit(x[:400], y[:400], prune=False, **options)

    def error(node, rows):
        return ((y[rows] != node.prediction) if classes else (y[rows] - node.prediction) ** 2).sum()

    expected, pending = [], [(full.root, np.arange(400, 600))]
    while pending:
        node, rows = pending.pop()
        expected.append(None)
        if not node.is_leaf:
            low = x[rows, list(full.features).index(node.feature)] <= node.threshold
            sides = list(zip(node.children, (rows[low], rows[~low]), strict=True))
            if sum(error(*side) for side in sides) < error(node, rows):
                expected[-1] = node.threshold
                pending += sides[::-1]
    tree = treeviz.fit(x[:400], y[:400], validation=(x[400:], y[400:]), pruning="pre", **options)
    assert [node.threshold for node in tree.nodes] == expected
    assert 1 < len(expected) < len(full.nodes)


@pytest.mark.parametrize("options", [{"pruning": "pre"}, {"pruning": "post"}, {"keep_ties": True}])
def test_these_need_a_validation_table(options):
    with pytest.raises(OptionError, match="add validation"):
        treeviz.fit(TRAINING, **options)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_preferred_column_wins_ties_and_nothing_else(algorithm):
    twins = [{"a": row["a"], "b": row["b"], "c": row["a"], "d": row["a"], "y": row["y"]} for row in TRAINING]
    for prefer, root in [(None, "a"), ("c", "c"), (["D", "c"], "d"), ("b", "a")]:
        tree = sound(treeviz.fit(twins, algorithm=algorithm, prefer=prefer, prune=False))
        assert tree.root.feature == treeviz.explain(tree, twins, node=0).nodes[0].winner == root
        assert rankings(Dataset([tree.model], Options.of({"data": twins})).audit(tree.model), [0])[0][0].feature == root


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize("label", ["yes", "no"])
def test_a_preferred_class_wins_ties_in_leaves_and_in_shared_rows(algorithm, label):
    even = table("p u no", "p u yes")
    tree = sound(treeviz.fit([*even, *table("q u no", "q u yes")], algorithm=algorithm, prefer=label))
    assert list(tree.predict(even)) == [label, label]
    parted = treeviz.fit(table(*["p u no", "q u yes"] * 3), algorithm="id3", prefer=label)
    assert list(parted.predict([{"a": None}])) == [label]


def test_a_class_may_be_a_number():
    assert treeviz.fit({"x": [1.5, 2.5], "y": [0, 1]}, max_depth=0, prefer=1).root.prediction == 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"prefer": "maybe"}, "neither a column nor a class"),
        ({"root_split": "y"}, "the columns to learn from are"),
        ({"root_split": "b", "max_depth": 0}, "allows no split"),
        ({"root_split": "b", "max_leaves": 1}, "2 branches are more than"),
        ({"root_split": "b", "min_leaf": 3}, "lower min_leaf"),
    ],
)
def test_what_cannot_be_met_is_refused(options, said):
    with pytest.raises(OptionError, match=said):
        treeviz.fit(TRAINING, **options)


@pytest.mark.parametrize("column", ["c0", "c1", "noise"])
@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (3, {"algorithm": "id3", "min_gain": 0.9}),
        (3, {"algorithm": "c45", "confidence": 0.01}),
        (3, {"algorithm": "c45", "validation": mixed(1) | {"noise": [0.5] * 200}, "pruning": "pre"}),
        (3, {"alpha": 0.9}),
        (3, {"alpha": "cv", "cv": 2}),
        (0, {"max_leaves": 3}),
    ],
)
def test_the_forced_root_outlasts_every_limit_and_pruning(column, classes, options):
    rows = {"noise": np.random.default_rng(0).random(200).tolist()} | mixed(0, classes=classes)
    assert sound(treeviz.fit(rows, root_split=column, **options)).root.feature == column


def test_a_forced_root_has_its_own_best_cut_even_where_ceilings_would_skip_it():
    x, y = numbers(0, 3000, columns=5, classes=0)
    forced = treeviz.fit(x, y, root_split=list(treeviz.fit(x, y, max_depth=0).features)[2], max_depth=1)
    assert forced.root.threshold == treeviz.fit(x[:, [2]], y, max_depth=1, prune=False).root.threshold


def test_the_record_learns_the_tree_again_and_its_curve_ends_at_the_forced_split():
    options = {"algorithm": "cart", "prefer": ["c3", "k2"], "root_split": "c1"}
    tree = treeviz.fit(mixed(0), **options)
    assert TrainingRun(read_examples(mixed(0)), asked_for(tree.model.training)).fit() == tree.model
    assert treeviz.pruning_curve(mixed(0), cv=2, **options).points[0].leaves == 2
