"""Rates and intervals, against SciPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.figure.test_layout import assert_clean, cards, pages_of
from tests.figure.test_shapes import texts
from treeviz.analysis.intervals import differ, student, wilson
from treeviz.drawing.request import request
from treeviz.errors import ModelError, OptionError
from treeviz.options.given import Options


def loans(seed, count=2000, risks=(0.02, 0.2)):
    random = np.random.default_rng(seed)
    debt, age = random.integers(0, 100, count), random.integers(18, 80, count)
    bad = random.random(count) < np.where(debt > 80, risks[1], risks[0])
    return {"debt": debt, "age": age, "status": np.where(bad, "bad", "good")}


TABLE = loans(0)
X = np.column_stack([TABLE["debt"], TABLE["age"]])


def outcomes(source, **options):
    return request(source, Options.of(**options)).trees[0].measure


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 99, 300, 301, 5000])
def test_student_s_percentile(freedom):
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-8)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rate_is_of_real_rows(class_weight):
    tree = treeviz.fit(TABLE, algorithm="cart", max_depth=2, class_weight=class_weight)
    found, leaves, is_bad = outcomes(tree, event="bad"), tree.apply(TABLE), TABLE["status"] == "bad"
    assert found.overall.value == pytest.approx(is_bad.mean())
    for leaf in set(leaves.tolist()):
        test = stats.binomtest(int(is_bad[leaves == leaf].sum()), int((leaves == leaf).sum()))
        own = found.training([leaf])
        assert own[:4] == pytest.approx((test.n, test.statistic, *test.proportion_ci(method="wilson")))
        assert found.lift(own) == pytest.approx(test.statistic / is_bad.mean())


def test_an_import_that_weighs_its_rows_unevenly_asks_for_the_table():
    model = DecisionTreeClassifier(max_depth=1).fit(X, TABLE["status"], sample_weight=1 + TABLE["age"] / 7)
    with pytest.raises(ModelError, match="data"):
        outcomes(model, event="bad")
    found = outcomes(model, event="bad", data=X, y=TABLE["status"])
    assert found.overall.value == pytest.approx((TABLE["status"] == "bad").mean())


def test_means_and_medians():
    table = {"debt": TABLE["debt"], "loss": TABLE["debt"] ** 2 + TABLE["age"] * 1.5}
    tree = treeviz.fit(table, max_depth=2)
    means, medians = outcomes(tree, event="mean"), outcomes(tree, event="median", data=table)
    for leaf in set(tree.apply(table).tolist()):
        own = table["loss"][tree.apply(table) == leaf]
        interval = stats.t.interval(0.95, len(own) - 1, own.mean(), stats.sem(own))
        assert means.training([leaf])[1:4] == pytest.approx((own.mean(), *interval))
        assert medians.training([leaf])[1:4] == pytest.approx(np.percentile(own, [50, 25, 75]))


def test_newcombe_s_own_example():
    """For 56/70 against 48/80 he gives 0.052 to 0.334, and for 5/56 against 0/29, -0.038 to 0.193."""
    assert differ(wilson(56, 70, 70), wilson(48, 80, 80))
    assert not differ(wilson(5, 56, 56), wilson(0, 29, 29))


@pytest.mark.parametrize("size", [{"width": "170mm"}, {"page": "slide"}, {"layout": "down", "leaves": "cards"}])
def test_the_figure_marks_the_leaf_that_does_not_hold_up(size):
    tree, test = treeviz.fit(TABLE, algorithm="cart", max_depth=1), loans(1, risks=(0.02, 0.02))
    (page,) = pages_of(tree, event="bad", test=test, **size)
    assert_clean(page)
    leaves = [" ".join(texts(card)) for card in cards(page) if card.role == "leaf"]
    assert ["*" in text for text in leaves] == [False, True]
    for table in TABLE, test:
        rate = (table["status"] == "bad")[tree.apply(table) == 2].mean()
        assert f"{rate:.1%}" in leaves[1]


def test_an_event_that_is_no_class_is_refused(tennis):
    with pytest.raises(OptionError, match="'No', 'Yes'"):
        treeviz.render(tennis, format="svg", event="Maybe")


def test_the_overall_accuracy_is_the_tree_s_own():
    tree = treeviz.fit(TABLE, algorithm="cart", max_depth=2, class_weight="balanced")
    assert outcomes(tree, test=loans(1)).overall.value == pytest.approx((tree.predict(TABLE) == TABLE["status"]).mean())


def test_plain_cards_do_not_speak_of_lines_that_they_lack(tennis):
    assert b"Wilson" in treeviz.render(tennis, format="svg", event="No")
    assert b"Wilson" not in treeviz.render(tennis, format="svg", event="No", cards="plain")


def test_a_folded_group_has_its_interval_and_test_rows():
    tree, test = treeviz.fit(TABLE, algorithm="cart", max_depth=2, prune=False), loans(1)
    (page,) = pages_of(tree, event="bad", test=test, max_depth=1)
    low = test["debt"] <= tree.root.threshold
    assert str(low.sum()) in texts(cards(page)[1])
    assert any("–" in text for text in texts(cards(page)[1]))


def test_a_mimic_s_leaves_are_not_judged_by_true_labels():
    forest = DecisionTreeClassifier(max_depth=2, class_weight="balanced").fit(X, TABLE["status"])
    tree = treeviz.fit(X, mimic=forest)
    assert b"*<" not in treeviz.render(tree, format="svg", event="bad", test=(X, TABLE["status"]))
