import csv
import io

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.dataset.dataset import Dataset
from treeviz.dataset.one_row import read_row
from treeviz.errors import ModelError, OptionError, TableError
from treeviz.options.given import Options
from treeviz.options.reading import Reading

ROW = {"Outlook": "Sunny", "Temperature": "Hot", "Humidity": "High", "Wind": "Weak"}


def lookup(*categories):
    """A tree that predicts its one feature's category, as a position."""
    return treeviz.from_model({"v": {name: position for position, name in enumerate(categories)}})


def test_the_training_table(tennis, data):
    table = pd.read_csv(data / "tennis.csv")
    assert tennis.predict(data / "tennis.csv").tolist() == table["PlayTennis"].tolist()
    assert tennis.apply(table)[:3].tolist() == [2, 2, 4]


@pytest.mark.parametrize(
    "table",
    [
        ROW,
        [ROW],
        pd.Series(ROW),
        [list(ROW.values())],
        np.array([list(ROW.values())]),
        {"wind ": ["weak"], "extra": [1], "HUMIDITY": [" high"], "outlook": ["SUNNY"]},
        io.StringIO("Wind;Humidity;Outlook\nWeak;High;Sunny\n"),
    ],
)
def test_columns_match_by_name_or_else_by_position(tennis, table):
    assert tennis.apply(table).tolist() == [2]


def test_a_lacking_column_is_named(tennis):
    with pytest.raises(TableError, match="no column 'Humidity', 'Wind', which the tree tests"):
        tennis.predict({"Outlook": ["Sunny"]})
    with pytest.raises(TableError, match=r"3 columns.* by position.* 4 features"):
        tennis.predict([["Sunny", "High", "Weak"]])


def test_an_array_of_the_wrong_width_is_refused():
    tree = treeviz.fit(np.eye(4), list("abab"), algorithm="cart")
    assert tree.predict(pd.DataFrame(np.eye(4), columns=list("wxyz"))).tolist() == list("abab")
    with pytest.raises(TableError, match="5 columns"):
        tree.predict(np.eye(5))


def test_rows_are_predicted_as_they_were_given_to_fit():
    rows = [[f"name {index}", index % 2, "ab"[index % 2]] for index in range(12)]
    assert treeviz.fit(rows).predict(rows).tolist() == list("ab" * 6)


def test_a_missing_or_unseen_value_is_shared(tennis, notes):
    rows = [{**ROW, "Outlook": outlook, "Wind": "Strong"} for outlook in (None, "?", "Foggy")]
    # Sunny (5 of 14) and Rain (5) say No; Overcast (4) says Yes.
    assert tennis.predict_proba(rows) == pytest.approx(np.array([[10 / 14, 4 / 14]] * 3))
    assert tennis.apply(rows).tolist() == [-1] * 3
    assert "1 row has a category that the tree has not seen (Outlook = 'Foggy')" in notes.text


def test_an_empty_leaf_answers_as_its_parent():
    sky = pd.Categorical(["sun", "sun", "rain"], ["sun", "rain", "snow"])
    tree = treeviz.fit({"sky": sky, "y": ["a", "a", "b"]}, algorithm="id3")
    assert tree.predict_proba({"sky": "snow"}) == pytest.approx(np.array([[2 / 3, 1 / 3]]))


def test_a_tree_without_counts_gives_no_answer_for_a_missing_value():
    assert lookup("a", "b").predict({"v": ["b", None]}).tolist() == [1, None]


def test_exact_categories_come_before_loose_ones():
    tree = lookup("yes", "Yes", " Yes", "NA", "1", "1.0", "007", "True", "AA", "Aa")
    cells = ["Yes", " Yes", "yes", "NA", "1.0", "1", 7, "TRUE", "YES", "aa", "N/A"]
    assert tree.predict({"v": cells}).tolist() == [1, 2, 0, 3, 5, 4, 6, 7, None, None, None]


def test_numbers_match_categories_of_digits():
    tree = lookup("1", "2.5", "9007199254740993", "9007199254740992", "0.1")
    assert tree.predict({"v": [1.0, 1, "1.0", 2.5, "2.50"]}).tolist() == [0, 0, 0, 1, 1]
    assert tree.predict(np.array([[9007199254740993], [9007199254740992]])).tolist() == [2, 3]
    assert tree.predict(np.array([[0.1]], dtype=np.float32)).tolist() == [4]


def test_a_row_on_the_threshold_goes_where_the_model_sends_it(cli):
    table = pd.DataFrame({"x": [0.1, 0.2, 2, 3], "flag": [True, False, False, False]})
    estimator = DecisionTreeClassifier(random_state=0).fit(table[["x"]], list("abbc"))
    tree, edges = treeviz.from_model(estimator), pd.DataFrame({"x": [0.15, 2.5]})
    assert tree.predict(edges).tolist() == estimator.predict(edges).tolist() == ["b", "b"]
    tree.save("m.json")
    assert "x --(≤ 2.5)-->" in cli("predict", "m.json", "--row", "x=2.5").out
    assert "x --(≥ 0.15)-->" in cli("predict", "m.json", "--row", "x=0.15").out
    flagged = treeviz.from_model(DecisionTreeClassifier().fit(table[["flag"]], list("abbb")))
    assert flagged.predict(table).tolist() == flagged.predict(io.StringIO(table.to_csv())).tolist() == list("abbb")


def test_a_word_where_the_tree_needs_a_number(steps):
    with pytest.raises(TableError, match="'two' in row 2, column 'x'"):
        steps.predict({"x": [1, "two"]})
    assert steps.predict({"x": ["1,000", "two"]}, numeric="x")[0] == 15


def test_dates_are_ordered():
    days = ["2024-01-09", "2024-01-10", "2023-12-31", "2024-02-01"]
    tree = treeviz.fit({"day": days, "y": list("abab")}, algorithm="id3")
    assert "2024-01-09" in tree.root.children[0].branch
    assert tree.predict({"day": ["13/01/2024", "02/01/2024"]}).tolist() == ["b", "a"]
    with pytest.raises(TableError, match="where a date is needed"):
        tree.predict({"day": np.array([45300])})


def test_regression(steps):
    assert steps.predict({"x": [2.5, 2.6]}).tolist() == [1.5, 15]
    with pytest.raises(ModelError, match="not probabilities"):
        steps.predict_proba({"x": [1]})


def test_labelled_rows_add_new_classes_and_drop_the_unlabelled(tennis):
    table = [{**ROW, "playtennis": label} for label in ("YES", "", "Maybe")]
    rows = Dataset([tennis.model], Options.of({"data": table})).rows(tennis.model)
    assert (rows.count, rows.truth.tolist(), rows.classes) == (2, [1, 2], ("No", "Yes", "Maybe"))
    assert len(rows.columns["Wind"]) == 2


def test_one_row():
    tree = treeviz.from_model({"a=b": {"<=0": 0, "=1": 1, "x": 0}}).model
    assert read_row(tree, ["a=b==1"], Reading())["a=b"].tolist() == [1]
    with pytest.raises(OptionError, match="COL=VALUE"):
        read_row(tree, ["a"], Reading())


def test_the_route_of_a_row(cli, model):
    assert cli("predict", model, "--row", "outlook=sunny", "--row", "Humidity=High").out.splitlines() == [
        "Outlook --(Sunny)--> Humidity --(High)--> No",
        "prediction: No  (leaf 2)",
        "probabilities: P(No) = 1.000, P(Yes) = 0.000",
    ]
    assert cli("predict", model, "--row", "Outlook=Rain").out.splitlines() == [
        "Outlook --(Rain)--> Wind --(missing: 60% to Weak)--> Yes  [60%]",
        "Outlook --(Rain)--> Wind --(missing: 40% to Strong)--> No  [40%]",
        "prediction: Yes  (2 leaves)",
        "probabilities: P(No) = 0.400, P(Yes) = 0.600",
    ]


def test_routes_in_chinese_and_without_counts(cli, glasses):
    glasses.save("g.json")
    assert cli("predict", "g.json", "--row", "是否戴眼镜＝没眼镜").out.startswith(
        "是否戴眼镜 --(没眼镜)--> 男\n预测：男"
    )
    lookup("a", "b").save("d.json")
    assert "no answer: v is missing" in cli("predict", "d.json", "--row", "v=").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--row", "Sky=Sunny"], "no column 'Sky'; its columns are 'Outlook', 'Temperature'"),
        (["--row", "Outlook=Foggy"], "no category 'Foggy'; it has 'Sunny', 'Overcast', 'Rain'"),
        (["--row", "Wind=Weak", "--row", "wind=Strong"], "twice"),
        ([], "either a TABLE or --row"),
        (["nowhere.csv"], "cannot read nowhere.csv"),
        (["--row", "Wind=Weak", "-o", "out.xlsx"], "name a .csv file"),
    ],
)
def test_mistakes(cli, model, arguments, cause):
    result = cli("predict", model, *arguments)
    assert result.code and cause in result.err and not result.out


def test_csv(cli, model, tmp_path):
    (tmp_path / "new.csv").write_text("id,Outlook,Humidity,Wind\n007,Overcast,,\n,Rain,High,\n9,Overcast,High,Weak\n")
    assert cli("predict", model, "new.csv", "--keep", "ID").out.splitlines() == [
        "id,prediction,P(No),P(Yes),leaf",
        "007,Yes,0,1,4",
        ",Yes,0.4,0.6,",
        "9,Yes,0,1,4",
    ]
    assert cli("predict", model, "--row", "Outlook=Overcast", "--format", "csv").out.endswith("leaf\nYes,0,1,4\n")
    assert "is an input" in cli("predict", model, "new.csv", "-o", "new.csv").err


def test_csv_for_regression(cli, steps, tmp_path):
    steps.save("r.json")
    (tmp_path / "new.csv").write_text("x\n1\n4\n")
    assert cli("predict", "r.json", "new.csv").out == "prediction,leaf\n1.5,1\n15.0,2\n"


def test_labels_do_not_become_formulas(cli, tmp_path):
    labels = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "a;=1", "-1", "+", 'x,"y"', "是"]
    keys = [f"k{index}" for index in range(len(labels))]
    treeviz.from_model({"v": dict(zip(keys, labels, strict=True))}).save("m.json")
    (tmp_path / "new.csv").write_text("v,=note\n" + "".join(f"{key},=A1\n" for key in keys))
    assert cli("predict", "m.json", "new.csv", "--keep", "=note", "-o", "out.csv").code == 0
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header[0], rows[0][0]) == ("'=note", "'=A1")
    assert [row[1] for row in rows] == ["'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "' =1", "a;'=1", *labels[6:]]
