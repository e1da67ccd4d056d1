"""The charts that learn a tree again, against trees that are fitted one by one."""

import time
from contextlib import nullcontext
from functools import partial
from operator import getitem

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.reading import svg_texts
from tests.reporting import assert_printable, noisy, prose
from treeviz import notes
from treeviz.analysis.stability import bootstrap_rows
from treeviz.errors import ModelError, OptionError
from treeviz.learn import processes

TABLE, TEST = noisy(classes=2), noisy(1, classes=2)
GAPPY = noisy(gaps=0.1)


def rows_of(table, rows):
    return {name: [cells[row] for row in rows] for name, cells in table.items()}


@pytest.mark.parametrize("options", [{"algorithm": "cart", "alpha": 0.01}, {"algorithm": "id3", "max_depth": 2}])
def test_stability_counts_trees_that_are_fitted_to_the_same_samples(options):
    tree = treeviz.fit(GAPPY, **options)
    found = treeviz.chart("stability", tree, GAPPY, refits=12, seed=3).numbers
    refits = [treeviz.fit(rows_of(GAPPY, bootstrap_rows(200, 3, at)), **options).model for at in range(12)]
    assert found.leaves == tuple(own.leaf_count() for own in refits)
    for name, use in found.columns.items():
        assert use.root == np.mean([own.nodes[0].split.feature == name for own in refits])
        assert use.used == np.mean([name in [split.feature for split in own.splits()] for own in refits])


def test_a_threshold_is_found_wherever_a_refit_has_it():
    """Either column may come first. Only a refit that starts as the tree does has its second split on the same rows."""
    a, b = np.random.default_rng(0).uniform(0, 100, (2, 400)).round(1)
    table = {"a": a, "b": b, "y": np.where((a > 70) & (b > 70), "p", "q")}
    tree = treeviz.fit(table, algorithm="cart")
    root, second = treeviz.chart("stability", tree, table, refits=20).numbers.splits
    wanted = []
    for at in range(20):
        rows = bootstrap_rows(400, 0, at)
        own = DecisionTreeClassifier(random_state=0).fit(np.c_[a, b][rows], table["y"][rows]).tree_
        wanted.append(own.threshold[0] if "ab"[own.feature[0]] == root.feature else np.nan)
    assert root.thresholds == pytest.approx(wanted, nan_ok=True, abs=1e-4)
    assert 0 < root.found == second.found == np.isfinite(wanted).mean() < 1
    assert (root.low, root.high) == pytest.approx((np.nanmin(wanted), np.nanmax(wanted)), abs=1e-4)


def test_one_split_of_a_refit_stands_for_only_one_of_the_trees():
    """The second cut parts off two rows, so its node has nearly the rows of the root, and some samples lack them."""
    table = {"x": range(100), "y": ["p"] * 10 + ["q"] * 88 + ["r"] * 2}
    tree = treeviz.fit(table, algorithm="cart", prune=False)
    root, second = treeviz.chart("stability", tree, table, refits=30).numbers.splits
    assert root.found == 1
    assert second.found == np.mean([bootstrap_rows(100, 0, at)[-1] >= 98 for at in range(30)]) < 1


def test_stability_does_not_depend_on_the_cores(monkeypatch):
    tree = treeviz.fit(GAPPY, max_depth=3)
    alone = treeviz.chart("stability", tree, GAPPY, refits=10, threads=1)
    done_here = []

    def wait_for_the_helpers(count):
        """The first refit in this process that is reported waits until the helpers have done all the others."""
        done_here.append(count)
        deadline = time.monotonic() + 60
        while len(results) < 10 and time.monotonic() < deadline:
            time.sleep(0.01)

    def watched(self, start, numbers, own):
        nonlocal results
        results = own
        made(self, start, numbers, own)

    results, made = {}, processes._Helper.__init__
    monkeypatch.setattr(processes, "START", 1e-9)
    monkeypatch.setattr(processes._Helper, "__init__", watched)
    monkeypatch.setattr(notes, "progress", lambda *_: nullcontext(wait_for_the_helpers))
    shared = treeviz.chart("stability", tree, GAPPY, refits=10, threads=3)
    assert len(done_here) == 1
    assert (str(alone), alone.export("svg")) == (str(shared), shared.export("svg"))
    assert str(alone) != str(treeviz.chart("stability", tree, GAPPY, refits=10, seed=1, threads=1))


def test_an_error_in_a_helper_is_raised_here(monkeypatch):
    monkeypatch.setattr(processes, "START", 1e-9)
    with pytest.raises(IndexError):
        processes.on_all_cores(partial(getitem, [1, 2, 3]), 4, 2, lambda _: time.sleep(0.3))


@pytest.mark.parametrize("look", [{"width": "85mm", "lang": "zh"}, {"width": "60mm"}, {"page": "slide"}])
def test_dates_and_long_names_are_fit_to_print(look):
    days = np.datetime64("2020-01-01") + (np.array(TABLE["a"]) * 200).astype(int)
    table = {"the day on which the letter was sent": days.astype(str).tolist(), "b": TABLE["b"], "y": TABLE["y"]}
    chart = treeviz.chart("stability", treeviz.fit(table, algorithm="cart", max_depth=2), table, refits=10, **look)
    assert_printable(chart.export("pdf"))


@pytest.mark.parametrize(("table", "algorithm"), [(TABLE, "cart"), (GAPPY, "id3"), (TABLE | {"y": TEST["a"]}, "cart")])
def test_each_depth_has_the_errors_of_a_tree_with_that_limit(table, algorithm):
    tree = treeviz.fit(table, algorithm=algorithm, max_depth=2)
    curve = treeviz.chart("depth", tree, table, cv=3, seed=2).numbers
    assert len(curve.points) > 6
    for point in curve.points[:6]:
        own = treeviz.fit(table, algorithm=algorithm, max_depth=point.depth, prune=False, cv=3, seed=2)
        scores = treeviz.score(own, table)
        wanted = scores.rmse**2 if scores.rmse else scores.error_rate, own.cv.error, own.model.leaf_count()
        assert (point.training_error, point.held_out_error, point.leaves) == pytest.approx(wanted)
    found = treeviz.cross_validate(table, algorithm=algorithm, max_depth=2, cv=3, seed=2)
    assert curve.chosen.held_out_error == pytest.approx(found.error)


def test_depth_on_test_rows_and_on_a_held_out_share():
    curve = treeviz.chart("depth", treeviz.fit(TABLE, algorithm="cart"), TABLE, test=TEST).numbers
    cut = treeviz.fit(TABLE, algorithm="cart", max_depth=5, prune=False)
    assert curve.points[5].held_out_error == pytest.approx(treeviz.score(cut, TEST).error_rate)
    tree = treeviz.fit(TABLE, test=0.3)
    chart = treeviz.chart("depth", tree, TABLE)
    assert chart.numbers.chosen.held_out_error == pytest.approx(treeviz.score(tree, TABLE).error_rate)
    assert "test" in svg_texts(chart.export("svg"))


def test_an_imported_tree_is_cut_off():
    x, test = (np.c_[table["a"], table["b"]] for table in (TABLE, TEST))
    model = DecisionTreeClassifier(random_state=0).fit(x, TABLE["y"])
    curve = treeviz.chart("depth", model, x, y=TABLE["y"], test=(test, TEST["y"])).numbers
    stump = DecisionTreeClassifier(max_depth=1).fit(x, TABLE["y"])
    for point, own in ((curve.points[1], stump), (curve.points[-1], model)):
        assert point[1:3] == pytest.approx((1 - own.score(x, TABLE["y"]), 1 - own.score(test, TEST["y"])))
    with pytest.raises(OptionError, match="add its test rows"):
        treeviz.chart("depth", model, x, y=TABLE["y"])


@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_each_printed_alpha_prunes_to_its_subtree(algorithm):
    chart = treeviz.chart("pruning", treeviz.fit(TABLE, algorithm=algorithm, max_depth=5), TABLE, cv=2)
    rows = [line.split()[:2] for line in str(chart).splitlines()[2 : 2 + len(chart.numbers.points)]]
    for leaves, alpha in rows:
        pruned = treeviz.fit(TABLE, algorithm=algorithm, max_depth=5, alpha=float(alpha))
        assert pruned.model.leaf_count() == int(leaves)
    assert {"alpha", rows[0][1]} <= set(svg_texts(chart.export("svg")))


@pytest.mark.parametrize("kind", ["pruning", "depth", "stability"])
def test_a_validation_share_is_found_again_and_an_edited_tree_is_refused(kind):
    tree = treeviz.fit(TABLE, algorithm="id3", validation=0.3)
    text = prose(treeviz.chart(kind, tree, TABLE, **({"refits": 4} if kind == "stability" else {})))
    assert "given rows" not in text and "same options" not in text
    with pytest.raises(ModelError, match="was edited"):
        treeviz.chart(kind, treeviz.edit(tree, TABLE, split={0: "a <= 1"}), TABLE)


def test_stability_on_other_rows_with_new_categories():
    other = TEST | {"c": [name.replace("c2", "new") for name in TEST["c"]]}
    assert "The refits are of the given rows" in prose(treeviz.chart("stability", treeviz.fit(TABLE), other, refits=3))
