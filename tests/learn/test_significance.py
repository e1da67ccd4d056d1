"""What ctree and CHAID have in common: their options, and their trees in the rest of treeviz."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

import treeviz
from tests.learn.support import leaves, outline, sound
from tests.learn.tested_tables import fitted, table
from treeviz.errors import OptionError, TableError
from treeviz.learn import significance
from treeviz.sklearn import TreeClassifier, TreeRegressor

pytestmark = pytest.mark.parametrize("algorithm", ["ctree", "chaid"])
COLUMNS = table(3, 700, 2, gaps=0.1)


def p_values(tree):
    return [node.p_value for node in tree.model.nodes if node.split]


def test_the_level_bounds_every_p_value(algorithm):
    usual, strict = (fitted(COLUMNS, algorithm, significance=level) for level in (None, 1e-4))
    assert max(p_values(strict)) <= 1e-4 < max(p_values(usual)) <= 0.05
    assert {node.p_value for node in usual.model.nodes if not node.split} == {None}


def test_limits(algorithm):
    assert fitted(COLUMNS, algorithm, max_depth=2).depth == 2
    assert min(node.samples for node in leaves(fitted(COLUMNS, algorithm))) < 40
    assert min(node.samples for node in leaves(fitted(COLUMNS, algorithm, min_leaf=40))) >= 40
    assert min(node.samples for node in leaves(fitted(COLUMNS, algorithm, min_share=0.1))) >= 70


def test_a_limit_on_leaves_keeps_the_most_significant_splits(algorithm):
    whole = fitted(COLUMNS, algorithm).model
    root = whole.nodes[0]
    best = min((whole.nodes[at] for at in root.children if whole.nodes[at].split), key=lambda node: node.p_value)
    tree = fitted(COLUMNS, algorithm, max_leaves=len(root.children) + len(best.children) - 1)
    assert p_values(sound(tree)) == [root.p_value, best.p_value]


def test_a_forced_root_shows_its_own_p_value(algorithm):
    tree = fitted(COLUMNS, algorithm, root_split="noise")
    assert tree.root.feature == "noise"
    assert p_values(tree)[0] > 0.05
    assert "as was asked" in str(treeviz.explain(tree, COLUMNS, node=0))


@pytest.mark.parametrize(
    "options", [{"validation": table(3, 900, 2)}, {"max_leaves": "auto", "cv": 3}, {"alpha": 0.03}]
)
def test_pruning_leaves_no_p_value_on_a_leaf(algorithm, options):
    tree = sound(fitted(COLUMNS, algorithm, **options))
    assert len(tree.nodes) < len(fitted(COLUMNS, algorithm).nodes)
    assert all((node.p_value is None) == (node.split is None) for node in tree.model.nodes)
    assert "Pruning cut" in str(treeviz.explain(tree, COLUMNS))


@pytest.mark.parametrize("target", [3, "number"])
def test_weights_count_as_cases(algorithm, target, notes):
    columns = table(4, 200, target, weighted=True)
    repeated = {name: np.repeat(cells, columns["w"]).tolist() for name, cells in columns.items() if name != "w"}
    weighted, plain = fitted(columns, algorithm), fitted(repeated, algorithm)
    assert [node[:3] for node in outline(weighted)] == [node[:3] for node in outline(plain)]
    assert p_values(weighted) == pytest.approx(p_values(plain), rel=1e-8, abs=0)
    assert f"numbers of cases, {sum(columns['w'])} in 200 rows" in notes.text


def test_class_weights_change_the_answers_and_not_the_tests(algorithm):
    plain, weighted = (fitted(COLUMNS, algorithm, class_weight=own) for own in (None, {"k0": 0.02}))
    assert p_values(weighted) == p_values(plain)
    assert "The root holds 700 rows: k0 (350), k1 (350)" in str(treeviz.explain(weighted, COLUMNS, node=0))
    assert (weighted.predict(COLUMNS) == "k1").sum() > (plain.predict(COLUMNS) == "k1").sum()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_gain": 0.1}, "min_gain does not apply"),
        ({"criterion": "gini"}, "by their p-values"),
        ({"confidence": 0.1}, "confidence does not apply"),
        ({"root_split": "region", "min_leaf": 400}, "lower min_leaf"),
    ],
)
def test_options_that_cannot_apply(algorithm, options, message):
    with pytest.raises(OptionError, match=message):
        fitted(COLUMNS, algorithm, **options)


def test_the_level_is_for_these_learners_only(algorithm):
    assert fitted(COLUMNS, None, significance=0.05) == fitted(COLUMNS, "ctree")
    with pytest.raises(OptionError, match=f"does not apply to CART.*{algorithm}"):
        fitted(COLUMNS, "cart", significance=0.05)


def test_too_many_categories(algorithm):
    columns = {"code": [f"c{at % 1001}" for at in range(9000)], "y": ["a", "b"] * 4500}
    with pytest.raises(TableError, match="'code' has 1,001 categories"):
        treeviz.fit(columns, algorithm=algorithm)


def test_a_single_leaf_says_why(algorithm, cli, tmp_path):
    (tmp_path / "few.csv").write_text("x,y\n" + "a,no\nb,yes\n" * 8, "utf-8")
    (tmp_path / "dull.csv").write_text("x,y\n" + "a,no\nb,yes\na,yes\nb,no\n" * 8, "utf-8")
    assert "a split needs 20 rows; lower --min-leaf" in cli("fit", "few.csv", "--algorithm", algorithm).err
    assert "x?" in cli("fit", "few.csv", "--algorithm", algorithm, "--min-leaf", "5").out
    assert "significant at 0.05" in cli("fit", "dull.csv", "--algorithm", algorithm).err


def test_small_batches_give_the_same_tree(algorithm, monkeypatch):
    whole = fitted(COLUMNS, algorithm)
    monkeypatch.setattr(significance, "TILE_CELLS", 100)
    assert outline(fitted(COLUMNS, algorithm)) == outline(whole)


def test_the_estimators(algorithm):
    x = np.array([COLUMNS["age"], COLUMNS["noise"]]).T
    y = np.array(COLUMNS["age"]) // 20 + np.arange(700) % 2 / 3
    assert TreeRegressor(algorithm).fit(x, y).score(x, y) > 0.8
    search = GridSearchCV(TreeClassifier(algorithm), {"significance": [1e-300, 0.05]}, cv=2).fit(x, y > 2)
    assert search.best_params_ == {"significance": 0.05}


def test_editing(algorithm):
    tree = fitted(COLUMNS, algorithm)
    assert outline(treeviz.edit(tree, COLUMNS, grow=[0])) == outline(tree)
    edited = sound(treeviz.edit(tree, COLUMNS, split={0: "dose <= 0"}, grow=[0]))
    assert p_values(edited)[0] is None
    assert max(p_values(edited)[1:]) <= 0.05
    assert "would choose" in str(treeviz.explain(edited, COLUMNS, node=0))
