"""Columns are matched by position only if there is exactly one for each feature, apart from the target."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, export_text

import treeviz
from treeviz.dataset.one_row import read_row
from treeviz.errors import TableError
from treeviz.options.reading import Reading

X = np.array([[20, 100], [30, 900], [60, 100], [70, 900]])
Y = ["young", "young", "old", "old"]
MODEL = DecisionTreeClassifier().fit(X, Y)
WITH_ID = "id,age,income\n1,20,100\n2,70,900\n3,65,100\n"


def test_an_id_is_not_taken_for_the_first_feature(cli, tmp_path):
    treeviz.from_model(MODEL).save("m.json")
    (tmp_path / "rows.csv").write_text(WITH_ID)
    refused = cli("predict", "m.json", "rows.csv")
    assert refused.code and "3 columns" in refused.err and "--ignore" in refused.err
    for mend in (["--ignore", "id"], ["--names", "id,x0,x1"]):
        lines = cli("predict", "m.json", "rows.csv", *mend).out.splitlines()[1:]
        assert [line.split(",")[0] for line in lines] == ["young", "old", "old"]


@pytest.mark.parametrize("source", [MODEL, treeviz.fit(X, Y, algorithm="cart"), export_text(MODEL)], ids=range(3))
@pytest.mark.parametrize(
    "text", [WITH_ID, WITH_ID.partition("\n")[2], "id,age,member\n1,20,true\n2,70,false\n"], ids=range(3)
)
def test_a_spare_column_is_refused_whatever_the_tree_and_the_header(source, text):
    with pytest.raises(TableError, match="by position"):
        treeviz.predict(source, io.StringIO(text))


def test_a_spare_column_is_refused_in_one_row_and_beside_given_targets():
    frame = pd.read_csv(io.StringIO(WITH_ID))
    tree = treeviz.from_model(MODEL)
    for row in (frame.iloc[1], frame.iloc[[1]]):
        with pytest.raises(TableError, match="by position"):
            read_row(tree.model, row, Reading())
    with pytest.raises(TableError, match="by position"):
        treeviz.score(tree, frame, ["young", "old", "old"])
    assert read_row(tree.model, frame.iloc[1, 1:], Reading())["x0"].tolist() == [70]


def test_a_target_is_set_aside_by_its_name_or_by_its_words():
    tree = treeviz.from_model(MODEL, target="group")
    assert tree.predict({"group": [0], "age": [70], "income": [1]}).tolist() == ["old"]
    assert tree.predict({"age": [70], "income": [1], "kind": ["young"]}).tolist() == ["old"]
    with pytest.raises(TableError, match="1 columns"):
        tree.predict({"age": [70], "group": [0]})


def test_a_last_column_of_the_last_features_categories_is_no_target():
    tree = treeviz.fit([["a", "u", "p"], ["b", "v", "q"], ["a", "v", "q"], ["b", "u", "p"]], algorithm="id3")
    assert tree.predict([["a", "v", "p"]]).tolist() == ["q"]
    with pytest.raises(TableError, match="by position"):
        tree.predict([["7", "a", "v"]])


def test_a_file_without_names_may_be_laid_out_as_the_training_file_was():
    text = "20,100,0\n30,900,0\n60,100,1\n70,900,1\n"
    tree = treeviz.fit(io.StringIO(text), algorithm="cart")
    assert tree.predict(io.StringIO(text)).tolist() == [0, 0, 1, 1]
    with pytest.raises(TableError, match="by position"):
        tree.predict(io.StringIO(WITH_ID.partition("\n")[2]))


def test_columns_that_are_numbered_otherwise_are_refused():
    tree = treeviz.from_model(DecisionTreeClassifier().fit(X[:, ::-1], Y))
    assert tree.predict({"x1": [70]}).tolist() == ["old"]
    with pytest.raises(TableError, match="numbers its features from 'x0'"):
        tree.predict({"x1": [100], "x2": [20]})
    with pytest.raises(TableError, match="numbers its features from 'x0'"):
        read_row(tree.model, {"x1": 100, "x2": 20}, Reading())
    with pytest.raises(TableError, match="out of order"):
        tree.predict(pd.DataFrame(X, columns=[1, 0]))
