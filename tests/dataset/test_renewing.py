"""`recount` with `renew` gives a structure the tree that the learner would have made of it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import treeviz
from treeviz.errors import ModelError


def gappy(seed, rows=300):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"size": random.normal(size=rows).round(1), "kind": random.choice(list("pqr"), rows)})
    table["y"] = np.where(table["size"] + (table["kind"] == "p") + random.normal(size=rows) > 0.5, "hi", "lo")
    for name in ("size", "kind"):
        table.loc[random.random(rows) < 0.15, name] = None
    return table


def test_a_wrong_leaf_is_put_right(data):
    tree = treeviz.recount({"Humidity": {"High": "Yes", "Normal": "No", "Dry": "No"}}, data / "tennis.csv", renew=True)
    assert [node.prediction for node in tree.nodes] == ["Yes", "No", "Yes", "Yes"]


def test_values_become_the_means_of_the_rows(steps):
    table = {"x": [1, 2, 3, 4], "y": [1, 2, 30, 50]}
    assert [node.prediction for node in treeviz.recount(steps, table, renew=True).nodes] == [20.75, 1.5, 40]
    assert [node.prediction for node in treeviz.recount(steps, table).nodes] == [8.25, 1.5, 15]


@pytest.mark.parametrize("seed", range(3))
def test_missing_values_are_shared_as_the_learner_shares_them(seed):
    table = gappy(seed)
    learned = treeviz.fit(table, prune=False)
    elsewhere = treeviz.recount(learned, gappy(seed + 10), renew=True)
    again = treeviz.recount(elsewhere, table, renew=True)
    assert [node.samples for node in again.nodes] == pytest.approx([node.samples for node in learned.nodes])
    assert [node.gain for node in again.nodes] == pytest.approx([node.gain for node in learned.nodes])
    assert again.predict_proba(table) == pytest.approx(learned.predict_proba(table))


@pytest.mark.parametrize("options", [{}, {"algorithm": "id3"}, {"algorithm": "cart"}, {"class_weight": "balanced"}])
@pytest.mark.parametrize("seed", range(3))
def test_a_table_with_gaps_gives_the_counts_of_the_tree_that_was_learned_from_it(seed, options):
    table = gappy(seed)
    assert treeviz.explain(treeviz.fit(table, **options), table, node=0).standing == "training"


def test_a_boosters_scores_are_not_renewed():
    X, y = np.arange(6.0)[:, None], np.arange(6.0)
    with pytest.raises(ModelError, match="cannot be renewed"):
        treeviz.recount(GradientBoostingRegressor(n_estimators=2).fit(X, y), X, y, tree=0, renew=True)
