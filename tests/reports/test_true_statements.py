"""A report or a figure says only what is true of the rows that it was given."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import treeviz
from tests.reading import pdf_text
from treeviz.errors import ModelError, TableError

WIND = {"Wind": {"Weak": "Yes", "Strong": "No"}}
DOSES = {"dose": [1, 2, 3, 4, 5, 6] * 2, "y": (["low"] * 3 + ["high"] * 3) * 2}
SMOKERS = {"smoker": ["yes", "yes", "no", "no"], "n": [900, 100, 100, 900], "outcome": ["sick", "well"] * 2}


def test_a_hand_made_tree_is_set_against_every_column(data):
    report = treeviz.explain(WIND, data / "tennis.csv")
    assert report.nodes[0].winner == "Outlook"
    assert [one.feature for one in report.nodes[0].candidates] == ["Outlook", "Temperature", "Humidity", "Wind"]
    assert "Outlook" in str(treeviz.chart("candidates", WIND, data / "tennis.csv"))


def test_a_model_fitted_on_some_columns_is_set_against_all_but_the_keys():
    table = pd.DataFrame({"id": range(100, 112), "noise": [0, 1] * 6, "dose": DOSES["dose"]})
    table["y"] = np.where(table["dose"] > 3, 9, 1.5)
    model = DecisionTreeRegressor().fit(table[["noise"]], table["y"])
    report = treeviz.explain(model, table, target="y")
    assert report.nodes[0].winner == "dose"
    assert "also has id, left out of the scoring" in " ".join(str(report).split())


def test_a_column_that_the_learner_was_not_given_is_named(data):
    tree = treeviz.fit(data / "tennis.csv", algorithm="id3", ignore="Outlook")
    assert "also has Outlook, left out" in " ".join(str(treeviz.explain(tree, data / "tennis.csv")).split())


@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"weights": "w"}])
def test_counts_are_renewed_once_a_threshold_is_changed(tmp_path, options):
    table = DOSES if "weights" not in options else {"w": [1.5, 2] * 6, **DOSES}
    treeviz.fit(table, algorithm="cart", **options).save(path := tmp_path / "model.json")
    assert treeviz.explain(path, table).standing == "training"
    saved = json.loads(path.read_text())
    saved["nodes"][0]["split"]["threshold"] = 1.5
    path.write_text(json.dumps(saved))
    assert [row["samples"] for row in treeviz.leaves(path, data=table).rows] == [2, 10]
    assert treeviz.explain(path, table).standing == "edited"


def test_counts_are_renewed_once_two_categories_change_places(tmp_path):
    table = {"colour": ["red", "red", "blue", "blue"], "y": list("aabb")}
    treeviz.fit(table).save(path := tmp_path / "model.json")
    path.write_text(path.read_text().replace('[["red"], ["blue"]]', '[["blue"], ["red"]]'))
    assert [row["correct"] for row in treeviz.leaves(path, data=table, test=table).rows] == [0, 0]


def test_rows_without_weight_do_not_make_a_tree_edited():
    table = {"w": [0, 1, 1] * 4, **DOSES}
    assert treeviz.explain(treeviz.fit(table, weights="w"), table).standing == "training"


@pytest.mark.parametrize(
    "model",
    [DecisionTreeRegressor(criterion="absolute_error", max_depth=1), GradientBoostingRegressor(max_depth=1)],
)
def test_only_means_are_called_means(model):
    X, y = np.arange(6.0)[:, None], [1, 2, 9, 100, 101, 120]
    model.fit(X, y)
    with pytest.raises(ModelError, match="add data="):
        treeviz.leaves(model, event="mean", tree=0)
    assert [row["mean"] for row in treeviz.leaves(model, event="mean", tree=0, data=X, y=y).rows] == [4, 107]


def test_intervals_that_are_not_drawn_have_no_footnote():
    model = DecisionTreeRegressor(criterion="poisson", max_depth=1).fit(np.arange(6.0)[:, None], [1, 2.5, 3, 9, 9, 12])
    assert "interval" not in pdf_text(treeviz.render(model, format="pdf", event="mean"))
    assert not any("interval" in note for note in treeviz.leaves(model, event="mean").notes)


def test_a_recounted_dict_gives_its_leaves_shares(data):
    tree = treeviz.recount({"Humidity": {"High": "No", "Normal": "Yes"}}, data / "tennis.csv")
    assert tree.classes == ["No", "Yes"]
    assert tree.predict_proba({"Humidity": ["High", "Normal"]}) == pytest.approx(np.array([[4, 3], [1, 6]]) / 7)


@pytest.mark.parametrize("colour", ["green", "mauve"])
@pytest.mark.parametrize("keyword", ["test", "data"])
def test_a_branch_names_the_unlisted_categories_that_it_took(keyword, colour):
    rows = (
        [(1, "red", "a")] * 5
        + [(1, "blue", "b")] * 3
        + [(9, "green", "c")] * 6
        + [(9, "red", "c"), (9, "blue", "c")] * 3
    )
    tree = treeviz.fit(rows, names=["size", "colour", "y"], algorithm="cart")
    table = treeviz.leaves(tree, **{keyword: {"size": [1], "colour": [colour], "y": ["b"]}})
    (rule,) = (row["rule"] for row in table.rows if row["test_samples" if keyword == "test" else "samples"])
    assert rule.endswith(f"colour in {{red, {colour}}}")


def test_conditions_are_true_of_test_rows_that_are_not_whole():
    tree = treeviz.fit(DOSES)
    assert [row["rule"] for row in treeviz.leaves(tree).rows] == ["dose ≤ 3", "dose ≥ 4"]
    tested = treeviz.leaves(tree, test={"dose": [3.4, 3.6], "y": ["low", "high"]})
    assert [row["rule"] for row in tested.rows] == ["dose ≤ 3", "dose > 3"]


def test_a_short_threshold_gives_way_to_a_test_row():
    tree = treeviz.fit({"x": [1.1, 1.2, 2.4691357, 3], "y": list("aabb")}, algorithm="cart")
    assert treeviz.leaves(tree).rows[0]["rule"] == "x ≤ 1.83"
    assert treeviz.leaves(tree, test={"x": [1.832], "y": ["a"]}).rows[0]["rule"] == "x ≤ 1.834"


def test_a_mimics_rates_are_headed_as_predicted_and_have_no_interval():
    table = pd.DataFrame(DOSES)
    forest = RandomForestClassifier(5, random_state=0).fit(table[["dose"]], table["y"])
    tree = treeviz.fit(table[["dose"]], mimic=forest)
    leaves = treeviz.leaves(tree, event="high")
    assert {row["rate_low"] for row in leaves.rows} == {None}
    assert "predicted high" in str(leaves) and "95%" not in str(leaves)
    figure = pdf_text(treeviz.render(tree, format="pdf", event="high"))
    assert "predictedhigh" in figure and "95%" not in figure


def test_frequencies_are_cases():
    tree = treeviz.fit(SMOKERS, frequency="n")
    assert (tree.features, tree.root.samples) == (["smoker"], 2000)
    expected = binomtest(900, 1000).proportion_ci(method="wilson")
    for options in ({}, {"data": SMOKERS}, {"test": SMOKERS}):
        row = treeviz.leaves(tree, event="sick", **options).rows[0]
        assert (row["samples"], row["rate_low"], row["rate_high"]) == pytest.approx((1000, *expected))
    assert treeviz.score(tree, SMOKERS).correct == 1800
    assert len(tree.predict(SMOKERS)) == 4
    assert treeviz.explain(tree, SMOKERS).standing == "training"
    assert treeviz.describe(SMOKERS, frequency="n").counts == {"sick": 1000, "well": 1000}
    assert treeviz.recount({"smoker": {"yes": "sick", "no": "well"}}, SMOKERS, frequency="n").root.samples == 2000


def test_frequencies_beside_a_row_without_a_target():
    table = {**SMOKERS, "outcome": ["sick", None, "sick", "well"]}
    tree = treeviz.fit(table, frequency="n")
    assert (tree.root.samples, treeviz.score(tree, table).correct) == (1900, 1800)


@pytest.mark.parametrize("count", [1.5, -1, None, 10**12])
def test_a_frequency_that_is_no_count_is_refused(count):
    with pytest.raises(TableError, match="frequenc"):
        treeviz.fit({**SMOKERS, "n": [1, count, 1, 1]}, frequency="n")


def test_whole_weights_point_to_frequencies(notes):
    treeviz.fit(SMOKERS, weights="n")
    assert "give frequency='n' instead" in notes.text


def test_pruning_that_id3_cannot_do_is_reported(notes, data):
    treeviz.fit(data / "tennis.csv", algorithm="id3", prune=True)
    assert "prune has no effect on ID3" in notes.text


def test_a_branch_for_each_of_0_and_1_is_the_same_as_a_cut():
    table = {"fins": [1, 1, 1, 0, 0], "fish": ["yes", "yes", "yes", "no", "no"]}
    learned = treeviz.fit(table, algorithm="id3")
    assert treeviz.compare({"Fins": {0: "No", 1: "Yes"}}, learned).partings == []
    assert treeviz.compare(learned, {"fins": {1: "yes", 0: "no"}}, table).agreement == 1
    assert len(treeviz.compare(learned, {"fins": {0: "yes", 1: "no"}}).partings) == 2


def test_a_rounded_threshold_that_parts_the_rows_alike_is_no_parting():
    table = {"density": [0.243, 0.36, 0.403, 0.5], "ripe": ["no", "no", "yes", "yes"]}
    learned = treeviz.fit(table, algorithm="id3")
    report = treeviz.compare({"density": {"<= 0.381": "no", "> 0.381": "yes"}}, learned, table)
    assert report.partings == [] and "part the training rows alike" in " ".join(str(report).split())
    assert treeviz.compare({"density": {"<= 0.3": "no", "> 0.3": "yes"}}, learned, table).partings == [(0, 0)]
    assert treeviz.compare({"dose": {"<= 3": "low", "> 3": "high"}}, treeviz.fit(DOSES, algorithm="id3")).partings == []


def test_an_empty_branch_may_be_left_out_but_not_one_with_rows():
    rows = ["big red a", "big blue b", "big red a", "small green c", "small red c", "small blue c", "small red c"]
    learned = treeviz.fit([row.split() for row in rows], names=["size", "colour", "y"], algorithm="id3")
    report = treeviz.compare({"size": {"big": {"colour": {"red": "a", "blue": "b"}}, "small": "c"}}, learned)
    assert report.partings == [] and "holds no training rows" in " ".join(str(report).split())
    report = treeviz.compare({"size": {"big": {"colour": {"red": "a", "green": "a"}}, "small": "c"}}, learned)
    assert "with no branch for blue" in report.to_markdown() and "sets blue apart" in report.to_markdown()


def test_long_sets_of_categories_are_told_apart_by_what_differs():
    towns = [f"town number {number}" for number in range(30)]
    one, other = ({"town": {tuple(towns[:cut]): "a", tuple(towns[cut:]): "b"}} for cut in (14, 15))
    text = treeviz.compare(one, other).to_markdown()
    assert "puts town number 14 with town number 15" in text and "puts town number 14 with town number 0" in text


def test_a_label_that_cannot_run_comes_through_a_pipe_as_given(cli, tmp_path):
    labels = ["+ve", "-ve", "=1+1", "-cmd|x"]
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"k{at},{label}\n" * 2 for at, label in enumerate(labels)))
    cli("fit", "t.csv", "-o", "m.json")
    answers = [line.split(",")[0] for line in cli("predict", "m.json", "t.csv").out.splitlines()[1::2]]
    assert answers == ["+ve", "-ve", "'=1+1", "'-cmd|x"]


def test_two_mimics_each_have_their_own_agreement():
    X = np.random.default_rng(0).normal(size=(200, 2))
    forest = RandomForestClassifier(5, random_state=0).fit(X, X.sum(axis=1) > 0)
    small, large = (treeviz.fit(X, mimic=forest, max_leaves=leaves) for leaves in (2, 5))
    figure = pdf_text(treeviz.compare(small, large).export("pdf"))
    assert small.agreement != large.agreement
    assert all(f"agreeson{tree.agreement:.1%}" in figure for tree in (small, large))
