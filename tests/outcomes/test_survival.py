"""Survival trees, against scikit-survival's and R's recorded answers."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import treeviz
from tests.outcomes.followed import AT, CASES, LIMITS, features, followed, grouping, records
from treeviz.errors import ModelError, OptionError, TableError
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.survival.concordance import concordance

RECORDED = json.loads(Path(__file__).with_name("survival.json").read_text("utf-8"))
EACH = pytest.mark.parametrize(("case", "expected"), list(zip(CASES, RECORDED["cases"], strict=True)))
FIGURES = ("events", "median", "median_low", "median_high", "survival", "survival_low", "survival_high")
SMALL = {"x": [1, 1, 1, 2, 2, 2], "days": [1, 2, 3, 4, 5, 6], "died": [1, 1, 0, 1, 0, 1]}


def fit(table, **options):
    return treeviz.fit(table, target="died", time="days", weights="w" if "w" in table else None, **options)


@EACH
def test_the_groups_are_those_of_scikit_survival(case, expected):
    table = followed(**case)
    assert grouping(fit(table, **LIMITS).apply(table)) == expected["groups"]


@EACH
def test_the_c_index_is_that_of_scikit_survival(case, expected):
    table = followed(**case)
    assert concordance(table["days"], table["died"] > 0, table["age"] // 10) == pytest.approx(expected["concordance"])


@pytest.mark.parametrize("at", [at for at, case in enumerate(CASES) if not case.get("weighted")])
def test_a_saved_trees_curves_medians_and_tests_are_those_of_r(at, tmp_path):
    table, expected = followed(**CASES[at]), RECORDED["cases"][at]
    fit(table, **LIMITS).save(tmp_path / "tree.json")
    tree = treeviz.load(tmp_path / "tree.json")
    rows = {row["node"]: row for row in treeviz.leaves(tree, at=AT).rows}
    leaves = tree.apply(table)
    for leaf, figures, curve in zip(dict.fromkeys(leaves), expected["figures"], expected["curves"], strict=True):
        assert [share for _, share in tree.nodes[leaf].curve] == pytest.approx(curve, abs=1e-10)
        if figures[4] == 1:
            figures = [*figures[:5], None, None]
        elif table["days"][leaves == leaf].max() < AT and figures[4]:
            figures = [*figures[:4], None, None, None]
        assert [rows[leaf][name] for name in FIGURES] == pytest.approx(figures, abs=1e-9)
    assert outcome_of(tree.model).log_rank(tree.model.nodes[0]) == pytest.approx(expected["log_rank"])


def test_a_small_table_by_hand():
    tree = fit(SMALL, min_leaf=3, prune=False)
    assert np.allclose(tree.root.curve, [(1, 5 / 6), (2, 4 / 6), (4, 4 / 9), (6, 0)])
    assert [(node.events, node.median) for node in tree.nodes] == [(4, 4), (2, 2), (2, 6)]
    # The hazard of all the rows comes to 1/6 at the first time, and 1/6 + 1/5 at the second and third.
    assert tree.nodes[1].prediction == pytest.approx(2 / (3 / 6 + 2 / 5))
    assert treeviz.predict(tree, {"x": [1, 2]}, at=2) == pytest.approx([1 / 3, 1])
    # Of 11 pairs, 6 are in order and 5 share a leaf.
    assert treeviz.score(tree, SMALL).concordance == pytest.approx(8.5 / 11)


def test_the_scale_of_the_weights_changes_no_interval_or_test():
    table = followed(**CASES[4])
    trees = [fit(table | {"w": table["w"] * scale}) for scale in (1e-4, 1, 1e4)]
    shown = {treeviz.show(tree, stats=["median", "interval", "log_rank"]) for tree in trees}
    assert len(shown) == 1


def test_categories_are_parted_as_their_order_of_hazard_would_be():
    table = followed(7, 600)
    names = np.array(["b", "d", "a", "c"])[np.digitize(table["marker"], [-0.7, 0, 0.7])]
    tree = fit({"kind": names, "days": table["days"], "died": table["died"]}, max_depth=1)
    ranks = {"kind": np.digitize(table["marker"], [-0.7, 0, 0.7])}
    ordered = fit(ranks | {"days": table["days"], "died": table["died"]}, max_depth=1)
    assert tree.depth == 1
    assert grouping(tree.apply({"kind": names})) == grouping(ordered.apply(ranks))


def test_the_usual_tree_is_small_and_finds_little_in_noise():
    assert 3 <= fit(followed(1, 5000)).model.leaf_count() <= 10
    noise = np.random.default_rng(0).permutation(1000)
    table = followed(2, 1000)
    assert fit(table | {"days": table["days"][noise], "died": table["died"][noise]}).model.leaf_count() == 1


def test_records_are_a_survival_target():
    table = followed()
    tree = treeviz.fit(features(table), records(table))
    assert list(tree.apply(features(table))) == list(fit(table).apply(table))
    assert (
        treeviz.score(tree, features(table), records(table)).concordance == treeviz.score(fit(table), table).concordance
    )


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ((False, True), {}),
        (("no", "Yes"), {}),
        (("alive", "dead"), {}),
        (("存活", "死亡"), {}),
        ((1, 2), {}),
        ((2, 1), {"ordered": {"died": [2, 1]}}),
        (("stayed", "left"), {"ordered": {"died": ["stayed", "left"]}}),
    ],
)
def test_flags_are_read_alike_in_later_tables(flags, options, tmp_path):
    table = SMALL | {"died": [flags[own] for own in SMALL["died"]]}
    fit(table, min_leaf=3, prune=False, **options).save(tmp_path / "tree.json")
    assert treeviz.load(tmp_path / "tree.json").root.events == 4
    only_events = {name: values[:2] for name, values in table.items()}
    assert treeviz.score(tmp_path / "tree.json", only_events).events == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"days": [1, 2, -3, 4, 5, 6]}, "row 3, column 'days'.* is -3; a time must be 0 or more"),
        ({"days": [1, 2, 3, np.inf, 5, 6]}, "row 4, column 'days'.* is infinite"),
        ({"days": [1, 2, 3, 4, "soon", 6]}, "row 5, column 'days'"),
        ({"died": [1, 0, 0, 2, 0, 1]}, "row 4, column 'died'.* is 2; an event flag has two values"),
        ({"died": list("aabbab")}, "row 1, column 'died'.*ordered='died=a,b'"),
    ],
)
def test_bad_cells_are_named(change, message):
    with pytest.raises(TableError, match=message):
        fit(SMALL | change)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "c45"}, "leave out algorithm"),
        ({"criterion": "gini"}, "leave out criterion"),
        ({"exposure": "x"}, "has no exposure"),
        ({"task": "regression"}, "leave out task"),
        ({"ignore": "days"}, "cannot also be ignored"),
    ],
)
def test_options_that_do_not_suit_survival(options, message):
    with pytest.raises(OptionError, match=message):
        fit(SMALL, **options)


def test_rows_without_a_time_or_a_flag_are_left_out(notes):
    tree = fit(SMALL | {"days": [1, None, 3, 4, 5, 6], "died": [1, 1, 0, None, 0, 1]})
    assert (tree.root.samples, tree.root.events) == (4, 2)
    assert "left out 2 rows (the first is row 2)" in notes.text


def test_a_later_table_needs_its_times_and_at_needs_a_time_within_them():
    tree = fit(SMALL)
    with pytest.raises(TableError, match="no column 'days' for the times"):
        treeviz.score(tree, {"x": [1], "died": [1]})
    assert treeviz.score(tree, {"x": [1], "died": [1], "t": [3]}, time="t").events == 1
    with pytest.raises(OptionError, match="no row was followed beyond 6"):
        treeviz.leaves(tree, at=7)


def test_test_rows_that_die_sooner_are_marked():
    table = followed(3, 800)
    tree = fit(table, max_depth=1)
    assert [row["holds_up"] for row in treeviz.leaves(tree, test=table).rows] == [True, True]
    rows = treeviz.leaves(tree, test=table | {"days": table["days"] / 2}).rows
    assert [(row["holds_up"], 2 * row["test_median"]) for row in rows] == [(False, row["median"]) for row in rows]


def test_sorting_puts_the_highest_risk_first():
    risks = [row["prediction"] for row in treeviz.leaves(fit(followed(**CASES[2]), **LIMITS), sort=True).rows]
    assert risks == sorted(risks, reverse=True)


def test_a_model_holds_each_event_once_and_no_censoring_time_but_a_groups_last(tmp_path):
    table = followed()
    tree = fit(table, **LIMITS)
    tree.save(tmp_path / "tree.json")
    saved = [
        node["survival"] for node in json.loads((tmp_path / "tree.json").read_bytes())["nodes"] if "survival" in node
    ]
    assert len(saved) == tree.model.leaf_count()
    assert not {time for own in saved for time in own["times"]} & set(table["days"][table["died"] == 0])
    assert treeviz.load(tmp_path / "tree.json") == tree
    outcome = outcome_of(tree.model)
    at_risk = [outcome.curve(tree.model.nodes[0]).at_risk(tick) for tick in outcome.ticks]
    assert at_risk == [(table["days"] >= tick).sum() for tick in outcome.ticks]


def test_a_damaged_life_table_is_refused(tmp_path):
    fit(SMALL).save(tmp_path / "tree.json")
    model = json.loads((tmp_path / "tree.json").read_bytes())
    model["nodes"][-1]["survival"]["events"][0] += 5
    (tmp_path / "tree.json").write_text(json.dumps(model), "utf-8")
    with pytest.raises(ModelError, match="life table that adds up to"):
        treeviz.load(tmp_path / "tree.json")


def test_a_saved_tree_draws_its_curves_without_numpy(tmp_path):
    fit(followed()).save(tmp_path / "tree.json")
    code = "import sys, treeviz; treeviz.render('tree.json', 'tree.pdf', at=100); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


class SurvivalTree(BaseEstimator):
    """Holds the recorded attributes of scikit-survival's estimator of this name."""

    def fit(self):
        recorded = RECORDED["tree"]
        self.tree_ = SimpleNamespace(**{name: np.array(own) for name, own in recorded["arrays"].items()})
        self.unique_times_, self.is_event_time_ = np.array(recorded["times"]), np.array(recorded["is_event"])
        self.n_features_in_, self.low_memory = 3, False
        return self


def test_scikit_survivals_tree_answers_as_it_does():
    model, expected, table = SurvivalTree().fit(), RECORDED["tree"], followed(**CASES[1])
    x, y = features(table), records(table)
    assert treeviz.predict(model, x[:30]) == pytest.approx(expected["risks"])
    assert treeviz.predict(model, x[:30], at=AT) == pytest.approx(expected["survival"])
    assert treeviz.score(model, x, y).concordance == pytest.approx(expected["score"])
    bare, counted = (treeviz.leaves(model, **given).rows for given in ({}, {"data": x, "y": y}))
    assert [row["median"] for row in bare] == [row["median"] for row in counted]
    assert {(row["events"], row["median_low"]) for row in bare} == {(None, None)}
    assert sum(row["events"] for row in counted) == table["died"].sum()


def test_a_forest_of_them_answers_as_a_whole():
    forest = type("BaseForest", (BaseEstimator,), {"fit": None})
    mixin = type("SurvivalAnalysisMixin", (), {})
    model = type("RandomSurvivalForest", (mixin, forest), {})()
    model.estimators_, model.n_features_in_, model.n_outputs_ = [SurvivalTree().fit(), SurvivalTree().fit()], 3, 20
    table = followed(**CASES[1])
    assert treeviz.score(model, features(table), records(table)).concordance == pytest.approx(RECORDED["tree"]["score"])
    assert treeviz.load(model, tree=1).root.median == treeviz.load(model.estimators_[1]).root.median
