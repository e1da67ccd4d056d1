"""Trees as R, C5.0 and Spark really printed them, against those programs' own answers."""

import json
import math
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import treeviz
from treeviz.errors import ModelError, OptionError

FILES = Path(__file__).parent / "fixtures" / "printed"
TABLE = FILES / "table.csv"
LEVELS = {
    "region": ["North East", "South", "West", "Mid", "华东", "Far Isles 2"],
    "grade": ["low", "mid", "high", "top-10"],
    "place": ["Lyon, France", "Paris, France", "Paris, Texas", "Rome"],
}


@cache
def recorded():
    return {name: own for path in FILES.glob("*.json") for name, own in json.loads(path.read_text("utf-8")).items()}


@cache
def complete():
    """Whether each row has all of its values."""
    return pd.read_csv(TABLE).notna().all(axis=1).tolist()


def load(name, *factors, **options):
    return treeviz.load(FILES / f"{name}.txt", categories={own: LEVELS[own] for own in factors} or None, **options)


def assert_predicts_as_recorded(tree, name, answers_all=False):
    """A row with a missing value may get no answer, but never another than the program's."""
    answers = list(tree.predict(TABLE))
    for ours, theirs, is_complete in zip(answers, recorded()[name]["predicted"], complete(), strict=True):
        if pd.isna(ours):
            assert not is_complete and not answers_all
        elif isinstance(theirs, str):
            assert str(ours) == theirs
        else:
            assert ours == pytest.approx(theirs, rel=5e-4)


def by_number(tree):
    return {node.source_id: node for node in tree.model.nodes}


@pytest.mark.parametrize(
    ("name", "factors"),
    [
        *((f"rpart-{own}", ()) for own in ("three", "two", "five", "commas", "costs", "priors", "weights", "root")),
        *((f"rpart-{own}", ()) for own in ("stopping", "means", "rates", "hazards")),
        ("rpart-letters", ("region", "grade")),
        ("rpart-abbreviated", ("region", "grade")),
        ("rpart-commas", ("place",)),
        ("tree-classes", ()),
        ("tree-means", ()),
        ("ctree-classes", ("grade",)),
        ("ctree-means", ("grade",)),
        ("ctree-multiway", ("place",)),
        ("party-of-rpart", ()),
        ("c50-three", ("grade",)),
        ("c50-subtrees", ("grade",)),
    ],
)
def test_a_printout_predicts_as_r_does(name, factors):
    assert_predicts_as_recorded(load(name, *factors), name)


@pytest.mark.parametrize(
    ("name", "factors"),
    [("summary-classes", ("region", "grade")), ("summary-means", ()), ("summary-rates", ()), ("c50-gaps", ())],
)
def test_rows_with_missing_values_are_answered_where_the_printout_says_how(name, factors):
    assert_predicts_as_recorded(load(name, *factors), name, answers_all=True)


def test_a_summary_whose_call_may_change_the_use_of_surrogates_gives_no_answer_for_a_missing_value():
    text = (FILES / "summary-means.txt").read_text("utf-8").replace("xval = 0", "control = mine")
    assert pd.isna(treeviz.from_model(text).predict({"age": [None], "income": [9000], "years": [30]})[0])


@pytest.mark.parametrize(
    "name", ["rpart-three", "rpart-two", "rpart-five", "rpart-costs", "tree-classes", "summary-classes"]
)
def test_class_counts_are_those_of_r(name):
    tree, theirs = load(name), recorded()[name]
    assert list(map(str, tree.model.classes)) == theirs["classes"]
    assert {number: list(node.counts) for number, node in by_number(tree).items()} == dict(
        zip(theirs["node"], theirs["counts"], strict=True)
    )


@pytest.mark.parametrize("name", ["rpart-priors", "rpart-weights"])
def test_shares_that_come_from_priors_or_weights_are_not_made_into_counts(name):
    nodes, theirs = by_number(load(name)), recorded()[name]
    assert [nodes[number].samples for number in theirs["node"]] == theirs["samples"]
    assert all(node.counts is None and node.errors is None and node.proba for node in nodes.values())


def test_shares_with_two_digits_give_errors_and_no_counts_for_many_rows():
    text = """1) root 5000 3600 A (0.28 0.19 0.17 0.16 0.2)
      2) x< 1 1000 7 A (0.99 0.007 0 0 0) *
      3) x>=1 4000 3000 E (0.1 0.24 0.21 0.2 0.25) *"""
    tree = treeviz.from_model(text).model
    assert tree.classes == ("A", "class 2", "class 3", "class 4", "E")
    assert [(node.errors, node.counts) for node in tree.nodes] == [(3600, None), (7, None), (3000, None)]


def test_rows_that_stop_at_a_split_are_reported(caplog):
    tree, theirs = load("rpart-stopping"), recorded()["rpart-stopping"]
    stopped = theirs["samples"][0] - tree.model.nodes[0].samples
    assert stopped > 0 and f"{stopped:.0f} of its rows stopped" in caplog.text


@pytest.mark.parametrize("name", ["rpart-means", "tree-means", "summary-means"])
def test_a_mean_has_its_variance(name):
    nodes, theirs = by_number(load(name)), recorded()[name]
    ours = [nodes[number].variance * nodes[number].samples for number in theirs["node"]]
    assert ours == pytest.approx(theirs["deviance"], rel=1e-3)


def test_survival_trees_keep_their_medians_or_hazards():
    nodes, theirs = by_number(tree := load("ctree-survival")), recorded()["ctree-survival"]
    assert [nodes[number].samples for number in theirs["node"]] == theirs["samples"]
    assert [nodes[number].survival.median for number in theirs["node"]] == [80, None, 96, 35]
    assert tree.model.task == load("rpart-hazards").model.task == "survival"


@pytest.mark.parametrize("name", ["rpart-rates", "rpart-hazards", "summary-rates"])
def test_a_rate_is_not_called_a_mean(name):
    tree = load(name)
    assert all(node.variance is None for node in tree.model.nodes)
    assert "mean" not in str(tree).split("\n")[0].replace("mean deviance", "")


@pytest.mark.parametrize("name", ["ctree-classes", "ctree-multiway", "party-of-rpart"])
def test_partykit_gives_each_leaf_its_rows_and_errors(name):
    nodes, theirs = by_number(load(name)), recorded()[name]
    assert [nodes[number].samples for number in theirs["node"]] == theirs["samples"]
    assert [nodes[number].errors for number in theirs["node"]] == theirs["errors"]
    # Another class may be in the rows, though no leaf predicts it.
    assert nodes[1].counts is None and nodes[1].samples == 400


def test_partykits_splits_pool_their_leaves():
    root, spend = load("ctree-means").model.nodes[0], pd.read_csv(TABLE).spend[:400]
    assert (root.value, root.variance) == pytest.approx((spend.mean(), spend.var(ddof=0)), rel=1e-5)


def test_errors_that_a_percentage_does_not_settle_stay_a_note():
    text = "[1] root\n|   [2] x <= 1: a (n = 50000, err = 12.3%)\n|   [3] x > 1: b (n = 40, err = 12.5%)"
    assert [(n.errors, n.notes) for n in treeviz.from_model(text).model.nodes[1:]] == [
        (None, ("err = 12.3%",)),
        (5, ()),
    ]


def test_the_tests_that_sctest_prints_below_a_tree_are_kept():
    ours = {str(number): node for number, node in by_number(load("ctree-classes")).items() if node.split}
    theirs = recorded()["ctree-classes"]["tests"]
    assert ours.keys() == theirs.keys()
    for number, node in ours.items():
        assert node.p_value == pytest.approx(theirs[number]["p"][0], rel=1e-4, abs=1e-6)
        assert node.statistic == pytest.approx(theirs[number]["statistic"][0], rel=1e-5)


def test_two_classes_in_c50s_report_give_counts():
    tree, table = load("c50-gaps").model, pd.read_csv(TABLE)[200:]
    assert tree.target == "sold" and tree.classes == ("no", "yes")
    assert tree.nodes[0].counts == pytest.approx(table.sold.value_counts()[["no", "yes"]].tolist(), abs=0.3)


def test_boosted_c50_trees_are_members():
    assert_predicts_as_recorded(load("c50-boosted", tree=0), "c50-boosted")
    last = load("c50-boosted", tree=2).model
    assert last.leaf_count() == 8 and last.nodes[0].samples is None and last.nodes[0].weight
    with pytest.raises(ModelError, match="the weights of C5"):
        treeviz.predict(FILES / "c50-boosted.txt", TABLE)


@pytest.mark.parametrize("name", ["rpart-letters", "summary-classes", "ctree-classes", "c50-three"])
def test_levels_that_are_not_printed_must_be_given_before_a_table(name, tmp_path):
    with pytest.raises(ModelError, match=r"does not name each level.*levels\(\)"):
        treeviz.predict(FILES / f"{name}.txt", TABLE)
    tree = load(name)
    tree.save(tmp_path / "tree.json")
    levels = {own: LEVELS[own] for own in tree.model.origin.coded}
    assert_predicts_as_recorded(treeviz.load(tmp_path / "tree.json", categories=levels), name)


def test_an_ordered_column_gives_its_levels():
    table = pd.read_csv(TABLE)[:400]
    ordered = table.assign(grade=pd.Categorical(table.grade, LEVELS["grade"], ordered=True))
    assert list(treeviz.predict(FILES / "c50-three.txt", ordered)) == recorded()["c50-three"]["predicted"][:400]
    with pytest.raises(ModelError, match="does not name each level"):
        treeviz.predict(FILES / "c50-three.txt", table.astype({"grade": "category"}))


def test_an_ordered_factor_is_shown_as_printed():
    text = treeviz.show(load("ctree-classes"), "rules")
    assert "grade ≤ high" in text and "grade > high" in text


@pytest.mark.parametrize(
    ("name", "levels", "message"),
    [
        ("rpart-letters", ["low", "mid"], "tests level 3"),
        ("rpart-three", ["low", "mid", "high", "best"], "'top-10', which is not among"),
        ("rpart-abbreviated", ["low", "mid", "high", "top-10", "tip-10"], "may be short for"),
        ("ctree-classes", ["a", "b"], "not among the levels"),
        ("c50-three", ["top-10", "high", "mid", "low"], "in order"),
    ],
)
def test_levels_that_do_not_fit_are_refused(name, levels, message):
    with pytest.raises(OptionError, match=message):
        treeviz.load(FILES / f"{name}.txt", categories={"grade": levels})


def test_levels_that_look_like_comparisons():
    party = """[1] root
|   [2] age < 30, 30-40: a (n = 5, err = 0.0%)
|   [3] age in 41-60, >60: b (n = 5, err = 0.0%)"""
    rpart = "1) root 10 5 a (0.5 0.5)\n2) age=< 30,30-40 5 0 a (1 0) *\n3) age=41-60,>60 5 0 b (0 1) *"
    for text in (party, rpart):
        assert list(treeviz.from_model(text).predict({"age": ["< 30", "30-40", ">60"]})) == ["a", "a", "b"]


def test_a_name_may_look_like_a_comparison():
    text = "1) root 10 5 a (0.5 0.5)\n2) `pay<=50K`< 0.5 5 0 a (1 0) *\n3) `pay<=50K`>=0.5 5 0 b (0 1) *"
    assert list(treeviz.from_model(text).predict({"pay<=50K": [0, 1]})) == ["a", "b"]


def test_the_columns_that_caret_makes_of_a_factor_are_joined():
    text = "1) root 10 5 a (0.5 0.5)\n2) sexmale>=0.5 5 0 a (1 0) *\n3) sexmale< 0.5 5 0 b (0 1) *"
    tree = treeviz.from_model(text, categories={"sex": ["female", "male"]})
    assert list(tree.predict({"sex": ["male", "female"]})) == ["a", "b"]


@pytest.mark.parametrize(
    "name", ["tree", "means", "forest-means", "boosted", "boosted-means", "rdd-tree", "rdd-forest"]
)
def test_a_debug_string_predicts_as_spark_does(name):
    rows = [[math.nan if cell is None else cell for cell in row] for row in recorded()["rows"]]
    ours = treeviz.predict(FILES / f"spark-{name}.txt", rows)
    assert list(ours) == pytest.approx(recorded()[f"spark-{name}"], rel=1e-12)


def test_a_spark_forest_of_classes_has_members_and_no_answer_of_its_own():
    assert load("spark-forest", tree=2).model.origin.member.count == 3
    with pytest.raises(ModelError, match="class counts"):
        treeviz.predict(FILES / "spark-forest.txt", recorded()["rows"])


def test_sparks_positions_and_codes_take_names():
    names = {"feature_names": ["size", "colour", "drift", "flat"], "class_names": ["low", "mid", "high"]}
    colours = ["red", "green", "blue", "grey"]
    tree = treeviz.load(FILES / "spark-tree.txt", categories={"colour": colours}, **names)
    rows = [{"size": size, "colour": colours[int(code)], "drift": drift} for size, code, drift, _ in recorded()["rows"]]
    assert list(tree.predict(rows)) == [names["class_names"][int(own)] for own in recorded()["spark-tree"]]
