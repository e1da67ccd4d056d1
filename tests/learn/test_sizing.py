"""Choosing a tree's size, holding rows out, and the advice that follows a fit."""

import itertools
import logging

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.cli.main import run
from treeviz.errors import OptionError, TableError
from treeviz.learn.complexity import PruningPath
from treeviz.learn.sizing import FoldSums, choose_size


def rare_event(rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    happens = rng.random(rows) < np.array([0.03, 0.13, 0.31])[group]
    noise = {name: rng.choice(list("pqr"), rows) for name in ("a", "b", "c")}
    return pd.DataFrame({"group": np.array(list("xyz"))[group], **noise, "event": np.where(happens, "yes", "no")})


def noisy(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return table.assign(y=np.where(table.a + table.b / 2 + rng.normal(size=rows) > 0.6, "yes", "no"))


def leaves(tree):
    return sum(node.is_leaf for node in tree.nodes)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize("asked", [{"max_leaves": "auto"}, {"alpha": "cv"}])
def test_a_rare_event_keeps_its_groups(algorithm, asked):
    tree = treeviz.fit(rare_event(), algorithm=algorithm, **asked)
    assert (leaves(tree), {node.feature for node in tree.nodes}) == (3, {"group", None})


def test_auto_takes_the_smallest_tree_within_a_standard_error_of_the_best(caplog):
    table = noisy()
    with caplog.at_level(logging.INFO):
        tree = treeviz.fit(table, algorithm="cart", max_leaves="auto")
    curve = treeviz.pruning_curve(table, algorithm="cart", max_leaves="auto")
    best = min(curve.points, key=lambda point: point.held_out_error)
    choice = tree.model.training.size_choice
    assert leaves(tree) < best.leaves == leaves(treeviz.fit(table, alpha="cv"))
    assert 0 < curve.chosen.held_out_error - best.held_out_error <= choice.standard_error
    assert f"chose {leaves(tree)} leaves" in caplog.text
    assert f"of the best, {best.leaves} leaves (Brier score {best.held_out_error:.4g}" in caplog.text


def test_the_standard_error_is_that_of_the_difference_from_the_best():
    path = PruningPath(treeviz.fit({"x": range(6), "y": list("aabbbc")}, algorithm="cart", prune=False).model)
    # Two folds of one row each. Two leaves are 1 and 3 behind three: 2 on average, with a standard error of 1.
    behind = FoldSums(np.array([[10.0, 11, 40], [50, 53, 70]]), np.ones(2))
    assert choose_size(path, behind, behind, True)[1].chosen.leaves == 3
    # Now they are -1 and 3 behind: 1 on average, with a standard error of 2.
    close = FoldSums(np.array([[10.0, 9, 40], [50, 53, 70]]), np.ones(2))
    choice = choose_size(path, close, close, True)[1]
    assert (choice.chosen.leaves, choice.best.leaves, choice.standard_error) == (2, 3, pytest.approx(2))


def test_the_cross_validated_brier_score_is_scikit_learns():
    table = noisy()
    X, y = table[list("abcd")], table.y == "yes"
    options = {"algorithm": "cart", "max_depth": 1, "cv": 5}
    fold = treeviz.cross_validate(table, **options).fold
    said = np.empty(len(table))
    for own in range(5):
        model = DecisionTreeClassifier(max_depth=1).fit(X[fold != own], y[fold != own])
        said[fold == own] = model.predict_proba(X[fold == own])[:, 1]
    curve = treeviz.pruning_curve(table, max_leaves="auto", **options)
    assert (curve.measure, curve.points[1].held_out_error) == ("Brier score", pytest.approx(brier_score_loss(y, said)))


def subtree_costs(node, alpha):
    """Li Hang's cost, the sum of rows × entropy plus alpha × leaves, of every subtree."""
    alone = [node.samples * (node.entropy or 0) + alpha]
    if node.is_leaf:
        return alone
    return alone + [sum(own) for own in itertools.product(*(subtree_costs(one, alpha) for one in node.children))]


@pytest.mark.parametrize("algorithm", ["id3", "c45"])
@pytest.mark.parametrize("alpha", [0.5, 2, 3, 7, 12])
def test_alpha_gives_id3_and_c45_the_subtree_of_least_cost(algorithm, alpha):
    table, options = "gallery/data/lenses.csv", {"algorithm": algorithm, "min_leaf": 1}
    whole = treeviz.fit(table, alpha=0, **options)
    tree = treeviz.fit(table, alpha=alpha / 24, **options)
    cost = sum(node.samples * (node.entropy or 0) + alpha for node in tree.nodes if node.is_leaf)
    assert cost == pytest.approx(min(subtree_costs(whole.root, alpha)))


def test_held_out_shares_are_stratified_seeded_and_unseen():
    table = noisy()
    tree = treeviz.fit(table, algorithm="cart", test=0.3, validation="20%")
    parts = tree.parts(table)
    for name, share in (("test", 0.3), ("validation", 0.2), ("training", 0.5)):
        assert (parts == name).sum() == 500 * share
        assert abs((table.y[parts == name] == "yes").sum() - share * (table.y == "yes").sum()) <= 1
    by_hand = treeviz.fit(table[parts == "training"], algorithm="cart", validation=table[parts == "validation"])
    assert by_hand.model.nodes == tree.model.nodes
    test = table[parts == "test"]
    assert tree.test.accuracy == treeviz.score(tree, table).accuracy == (tree.predict(test) == test.y).mean()
    assert (treeviz.fit(table, test=0.3, seed=1).parts(table) == "test").tolist() != (parts == "test").tolist()


def test_later_commands_find_the_rows_in_a_table_that_was_sorted_and_saved(tmp_path, capsys):
    table = noisy().round(3)
    tree = treeviz.fit(table, algorithm="cart", test=0.3, validation=0.2)
    parts = pd.Series(tree.parts(table))
    model, again = str(tmp_path / "m.json"), str(tmp_path / "again.csv")
    tree.save(model)
    shuffled = table.sort_values("c")
    shuffled[list("ydcba")].to_csv(again, index=False, sep=";", decimal=",")
    assert run(["predict", model, again]) == 0
    assert [line.split(",")[0] for line in capsys.readouterr().out.split()] == ["part", *parts[shuffled.index]]
    assert treeviz.leaves(model, data=again).rows == treeviz.leaves(model, test=table[parts == "test"]).rows
    working = treeviz.explain(model, again)
    assert (working.standing, working.pruning.made_tree) == ("training", True)
    assert treeviz.score(model, table[:400]).rows == 400
    with pytest.raises(TableError, match="held no whole rows out of this table"):
        tree.parts(table[:400])


def test_cases_of_one_row_of_counts_are_held_out_one_by_one():
    table = {"sex": ["f", "f", "m", "m"], "n": [300, 100, 100, 500], "lived": ["yes", "no", "yes", "no"]}
    tree = treeviz.fit(table, frequency="n", test=0.3)
    assert (tree.root.samples, treeviz.score(tree, table).rows) == (700, 300)
    assert tree.root.children[0].counts["yes"] == pytest.approx(210, abs=15)


def test_numbers_are_held_out_evenly():
    table = {"x": np.arange(200) % 7, "y": np.arange(200) / 3}
    is_test = treeviz.fit(table, test=0.25).parts(table) == "test"
    assert is_test.reshape(10, 20).sum(axis=1).tolist() == [5] * 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": 30}, "between 0 and 1"),
        ({"test": 0.6, "validation": 0.4}, "no rows"),
        ({"test": 1e-4}, "none to hold"),
    ],
)
def test_a_bad_share_is_named(options, message):
    with pytest.raises(OptionError, match=message):
        treeviz.fit(noisy(), **options)


def test_a_share_is_refused_after_the_tree_has_seen_the_rows():
    table = noisy()
    with pytest.raises(OptionError, match="give it to fit"):
        treeviz.leaves(treeviz.fit(table), data=table, test=0.3)
    with pytest.raises(OptionError, match=r"held out 0\.2 of its rows"):
        treeviz.leaves(treeviz.fit(table, test=0.2), data=table, test=0.3)


CARS = {
    "name": [f"Model {row // 3}" for row in range(90)],
    "price": [row // 3 * 7919 % 1000 + 0.5 for row in range(90)],
}
DAYS = {"Day": [1, 2, 8, 9, 12], "Play": ["No", "No", "No", "Yes", "Yes"]}
ANIMALS = [{"a": row & 1, "b": row & 2, "c": row & 4, "animal": f"kind {row}"} for row in range(6)]


@pytest.mark.parametrize(
    ("table", "options", "advice", "mend"),
    [
        (noisy(3000), {"algorithm": "id3"}, "max_leaves='auto'", {"max_depth": 9}),
        (CARS, {}, "ignore='name'", {"categorical": "name"}),
        (DAYS, {"algorithm": "id3"}, "ignore='Day'", {"numeric": "Day"}),
        (ANIMALS, {"target": "animal"}, "min_leaf=1", {"min_leaf": 1}),
    ],
)
def test_advice_is_given_once_and_not_to_one_who_has_chosen(table, options, advice, mend, caplog):
    caplog.set_level(logging.INFO)
    treeviz.fit(table, **options)
    assert caplog.text.count(advice) == 1
    caplog.clear()
    treeviz.fit(table, **options, **mend)
    assert advice not in caplog.text
