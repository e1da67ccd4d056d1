"""Editing a tree by hand. Expected counts come from filtering the table with pandas."""

import logging
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.cli.main import run
from treeviz.errors import ModelError, OptionError
from treeviz.model.splits import Threshold

TENNIS = "gallery/data/tennis.csv"


def patients(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "glucose": rng.integers(70, 200, rows),
            "bmi": rng.normal(30, 6, rows).round(1),
            "town": rng.choice(["north", "south", "east", "west"], rows),
        }
    )
    risk = (table.glucose - 133) / 18 + (table.bmi - 30) / 5 + (table.town == "east")
    return table.assign(ill=np.where(rng.random(rows) < 1 / (1 + np.exp(-risk)), "yes", "no"))


TABLE = patients()


def filtered(tree, table):
    """Each node's rows, by its conditions alone."""
    found = {0: table}
    for node in tree.model.nodes:
        rows, split = found[node.id], node.split
        for branch, child in enumerate(node.children):
            if isinstance(split, Threshold):
                values = rows[split.feature]
                first = values <= split.threshold if split.op == "<=" else values < split.threshold
                found[child] = rows[first != bool(branch)]
            else:
                found[child] = rows[rows[split.feature].isin(split.groups[branch])]
    return found


def shape(tree):
    return [(node.feature, node.threshold, pytest.approx(node.samples), node.prediction) for node in tree.nodes]


@pytest.mark.parametrize("seed", range(9))
def test_after_any_edits_the_counts_are_those_of_the_filtered_table(seed, tmp_path):
    chance = random.Random(seed)
    tree = treeviz.fit(TABLE, algorithm=["cart", "c45", "id3"][seed % 3], max_depth=3)
    made = 0
    for _ in range(12):
        node = chance.choice(tree.nodes).id
        tests = ["bmi", "town", f"glucose <= {chance.randrange(90, 180)}", f"bmi >= {chance.randrange(24, 36)}"]
        test = {node: chance.choice([*tests, "town in north,west"])}
        change = chance.choice([{"cut": [node]}, {"grow": [node]}, {"split": test}, {"split": test, "grow": [node]}])
        try:
            tree = treeviz.edit(tree, TABLE, **change)
        except OptionError:
            continue
        made += 1
        tree.save(tmp_path / f"{made}.json")
        assert treeviz.load(tmp_path / f"{made}.json") == tree
        for at, rows in filtered(tree, TABLE).items():
            counts = {label: int((rows.ill == label).sum()) for label in tree.classes}
            assert tree.nodes[at].counts == counts
            assert not len(rows) or counts[tree.nodes[at].prediction] == max(counts.values())
    assert made >= 5


def test_a_rounder_threshold_keeps_the_subtrees_and_renews_their_probabilities():
    tree = treeviz.fit(TABLE, algorithm="cart", max_depth=2)
    edited = treeviz.edit(tree, TABLE, split={0: "glucose <= 140"})
    assert [node.feature for node in edited.nodes] == [node.feature for node in tree.nodes]
    assert (edited.root.threshold, edited.root.edit, tree.root.edit) == (140, "test", None)
    expected = TABLE.groupby(edited.apply(TABLE)).ill.transform(lambda own: (own == "yes").mean())
    assert edited.predict_proba(TABLE)[:, 1] == pytest.approx(expected)


def test_a_student_builds_the_tennis_tree_from_one_leaf():
    leaf = treeviz.fit(TENNIS, algorithm="id3", max_depth=0)
    gains = {name: treeviz.edit(leaf, TENNIS, split={0: name}).root.gain for name in leaf.features}
    # Mitchell (1997), section 3.4.2, to more digits.
    expected = {"Outlook": 0.2467, "Temperature": 0.0292, "Humidity": 0.1518, "Wind": 0.0481}
    assert gains == pytest.approx(expected, abs=1e-4)
    built = treeviz.edit(leaf, TENNIS, split={0: "outlook"})
    built = treeviz.edit(built, TENNIS, split={1: "Humidity", 3: "Wind"})
    assert shape(built) == shape(treeviz.fit(TENNIS, algorithm="id3"))


@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"algorithm": "cart", "max_leaves": 7}, {"max_depth": 4}])
@pytest.mark.parametrize("weights", [{}, {"class_weight": {"yes": 3}}])
def test_growing_a_cut_tree_again_gives_the_learned_tree(options, weights):
    table = TABLE.assign(bmi=TABLE.bmi.mask(TABLE.index % 9 == 0))
    tree = treeviz.fit(table, **options, **weights)
    again = treeviz.edit(tree, table, cut=[0], grow=[0])
    assert shape(again) == shape(tree)
    assert again.predict_proba(table) == pytest.approx(tree.predict_proba(table))


def test_cart_grows_the_same_subtree_below_the_root():
    tree = treeviz.fit(TABLE, algorithm="cart", min_share=0.02)
    assert shape(treeviz.edit(tree, TABLE, grow=[tree.root.children[1]])) == shape(tree)


def test_growth_keeps_a_split_that_was_set_and_the_limit_on_leaves():
    tree = treeviz.fit(TABLE, algorithm="cart", max_leaves=6, prune=False)
    by_hand = treeviz.edit(tree, TABLE, split={0: "town in east"})
    assert [child.is_leaf for child in by_hand.root.children] == [True, True]
    grown = treeviz.edit(by_hand, TABLE, grow=[0])
    assert (grown.root.feature, sum(node.is_leaf for node in grown.nodes)) == ("town", 6)
    assert not any(child.is_leaf for child in grown.root.children)


def test_a_lower_split_that_the_new_test_makes_idle_is_taken_out():
    table = {"x": list(range(12)), "y": list("aaaabbbbcccc")}
    tree = treeviz.fit(table, algorithm="cart")
    assert [node.threshold for node in tree.nodes if node.threshold] == [3.5, 7.5]
    assert [node.samples for node in treeviz.edit(tree, table, split={0: "x > 9"}).nodes] == [12, 10, 2]


def test_imported_and_hand_made_trees_are_edited():
    numbers = TABLE[["glucose", "bmi"]]
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(numbers, TABLE.ill)
    edited = treeviz.edit(model, TABLE, target="ill", split={0: "glucose < 140", 2: "town"})
    assert edited.root.children[0].samples == (TABLE.glucose < 140).sum()
    assert edited.nodes[2].feature == "town"
    wrong = {"Wind": {"Weak": "No", "Strong": "No"}}
    mended = treeviz.edit(wrong, TENNIS, target="PlayTennis", split={2: "Outlook"})
    assert (mended.nodes[1].prediction, mended.nodes[1].counts) == ("Yes", {"No": 2, "Yes": 6})


def test_regression_means_dates_and_prices():
    table = {
        "day": ["2024-01-05", "2024-02-01", "2024-03-01", "2024-03-09"],
        "price": ["$900", "$1,500", "$1,100", "$2,000"],
        "y": [1.5, 2.5, 6.5, 9.5],
    }
    leaf = treeviz.fit(table, max_depth=0)
    for test, means in (("day <= 2024-03-01", [3.5, 9.5]), ("price ≤ $1,200", [4.0, 6.0])):
        children = treeviz.edit(leaf, table, split={0: test}).root.children
        assert [child.prediction for child in children] == pytest.approx(means)


def test_no_report_passes_an_edited_tree_off_as_learned():
    tree = treeviz.fit(TABLE, algorithm="cart", max_leaves="auto")
    edited = treeviz.edit(tree, TABLE, split={0: "glucose <= 100"})
    assert edited.model.training.size_choice is None
    said = "Edited by hand: a split on glucose was set."
    assert said in str(edited)
    assert said in treeviz.to_dot(edited)
    assert "CART, edited" in str(treeviz.compare(tree, edited, TABLE))
    working = " ".join(str(treeviz.explain(edited, TABLE, node=0, digits=4)).split())
    assert "was learned with" not in working

    def fall(threshold):
        sides = TABLE.groupby(TABLE.glucose <= threshold).ill
        gini = [1 - (own.value_counts(normalize=True) ** 2).sum() for own in (TABLE.ill, *dict(list(sides)).values())]
        return gini[0] - np.average(gini[1:], weights=sides.size())

    assert f"That costs {fall(tree.root.threshold) - fall(100):.4f}" in working
    with pytest.raises((ModelError, OptionError), match="edited"):
        treeviz.chart("pruning", edited, TABLE)


def test_held_out_rows_stay_out_of_an_edit():
    tree = treeviz.fit(TABLE, algorithm="cart", test=0.25)
    edited = treeviz.edit(tree, TABLE, split={0: "glucose <= 140"})
    assert (edited.root.samples, treeviz.score(edited, TABLE).rows) == (300, 100)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "say what to change"),
        ({"cut": [99]}, "there is no node 99"),
        ({"split": {0: "glucos <= 3"}}, "did you mean 'glucose'"),
        ({"split": {0: "glucose <= 900"}}, "sends all its rows one way"),
        ({"split": {0: "glucose <= high"}}, "'high' is not a number"),
        ({"split": {0: "glucose <= 100 and bmi > 3"}}, "give one test"),
        ({"split": {0: "glucose in 1,2"}}, "compare it with"),
        ({"split": {0: "town <= east"}}, "in no order"),
        ({"split": {0: "town in up"}}, "no category 'up'"),
        ({"split": ["0=bmi", "0=town"]}, "two tests"),
        ({"cut": [1], "split": {2: "bmi"}}, "node 2 is below node 1"),
        ({"grow": [0], "split": {1: "town"}}, "edit in two steps"),
    ],
)
def test_a_bad_edit_is_named(change, message):
    with pytest.raises(OptionError, match=message):
        treeviz.edit(treeviz.fit(TABLE, algorithm="cart", max_depth=2), TABLE, **change)


def test_a_limit_without_growth_is_reported(caplog):
    with caplog.at_level(logging.WARNING):
        treeviz.edit(treeviz.fit(TABLE), TABLE, cut=[1], max_depth=2)
    assert "max_depth has no effect without grow" in caplog.text


def test_the_command_saves_a_new_model_and_never_the_old_one(tmp_path):
    table, old, new = (str(tmp_path / name) for name in ("t.csv", "old.json", "new.json"))
    TABLE.to_csv(table, index=False)
    assert run(["fit", table, "--algorithm", "cart", "-o", old]) == 0
    edit = ["edit", old, "--data", table, "--split", "0=glucose <= 140", "--cut", "1"]
    assert run([*edit, "-o", new]) == 0
    assert treeviz.load(new) == treeviz.edit(old, TABLE, split={0: "glucose <= 140"}, cut=[1])
    assert run([*edit, "-o", old]) != 0
    assert treeviz.load(old).root.edit is None
