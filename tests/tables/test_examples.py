"""The target, the weights, columns that are left out, and the limits."""

import numpy as np
import pandas as pd
import pytest

import treeviz
from treeviz.errors import OptionError, TableError
from treeviz.options.declarations import filled
from treeviz.options.reading import Reading
from treeviz.tables import limits
from treeviz.tables.examples import read_examples


def names(examples):
    return [column.name for column in examples.features]


def test_the_target_is_the_last_column_and_is_announced(data, notes):
    assert read_examples(data / "tennis.csv").target.categories == ("No", "Yes")
    assert "target: PlayTennis (the last column; 2 classes)" in notes.text
    assert names(read_examples(data / "tennis.csv", target=" WIND")) == [
        "Outlook",
        "Temperature",
        "Humidity",
        "PlayTennis",
    ]


@pytest.mark.parametrize(
    ("y", "labels"),
    [
        ([1, 0, 0, 1], (1, 0)),
        (np.array([1.0, 0.0, 0.0, 1.0]), (1, 0)),
        ([True, False, False, True], (True, False)),
        ([-1, 1], (-1, 1)),
        ([0, 1, 2], (0, 1, 2)),
        (list(range(26)) * 5, tuple(range(26))),
        ([0.5, 1.5, 0.5, 1.5], None),
        ([120, 80, 95, 60, 80], None),
        (list(range(0, 300, 3)) * 5, None),
    ],
)
def test_a_few_whole_numbers_are_classes(y, labels):
    target = read_examples(np.zeros((len(y), 1)), y).target
    assert repr(target.labels) == repr(labels)
    assert target.kind == ("categorical" if labels else "numeric")


def test_task_overrides_the_guess():
    features = np.zeros((4, 1))
    assert read_examples(features, [1, 0, 0, 1], task="regression").target.values.tolist() == [1, 0, 0, 1]
    assert read_examples(features, [0.5, 2, 2, 0.5], task="classification").target.labels == (0.5, 2)
    with pytest.raises(TableError, match=r"'a' in row 1.* not a number"):
        read_examples(features, list("abab"), task="regression")


def test_labels_are_kept_as_typed(saved):
    tree = treeviz.fit(saved("code,flag,kind\n007,TRUE,none\n7,FALSE,None yet\n007,FALSE,none\n"), algorithm="id3")
    assert tree.classes == ["None yet", "none"]
    assert [child.branch for child in tree.root.children] == ["007", "7"]


def test_rows_without_a_target_leave_no_trace(saved, notes):
    path = saved("n,sky,w,play\noops,fog,1,?\n1,sun,2,no\n2,rain,3,\n3,sun,4,yes\n")
    examples = read_examples(path, weights="w")
    assert examples.features[0].values.tolist() == [1, 3]
    assert examples.features[1].categories == ("sun",)
    assert examples.weights.tolist() == [2, 4]
    assert "left out 2 rows (the first is row 2)" in notes.text


def test_y_and_weights_given_apart_lose_the_same_rows():
    examples = read_examples({"y": [1, 2, 3]}, ["a", None, "b"], weights=np.array([5, 6, 7]))
    assert (examples.weights.tolist(), examples.features[0].values.tolist()) == ([5, 7], [1, 3])
    assert (names(examples), examples.target.name) == (["y"], "target")
    assert read_examples(np.eye(2), pd.Series(["a", "b"], name="kind")).target.name == "kind"


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, -1], "row 2.* 0 or more"), ([1, None], "row 2.* empty"), ([0, 0], "zero"), ([1], "1 values"), ("w", "'w'")],
)
def test_bad_weights(weights, cause):
    with pytest.raises(TableError, match=cause):
        read_examples(np.eye(2), ["a", "b"], weights=weights)


def test_columns_that_identify_rows_are_left_out(notes):
    table = {
        "name": [f"p{index}" for index in range(10)],
        "code": [f"00{index}" for index in range(10)],
        "PassengerId": range(10),
        "age": range(10),
        "y": ["a", "b"] * 5,
    }
    assert names(read_examples(table)) == ["age"]
    assert "left out 'name'" in notes.text
    kept = filled(Reading, {"categorical": "name", "numeric": "passenger id"})
    assert names(read_examples(table, reading=kept)) == ["name", "PassengerId", "age"]
    assert names(read_examples({name: list(cells)[:4] for name, cells in table.items()})) == ["age"]


def test_choices_that_leave_nothing_or_contradict():
    table = {"a": [1, 2], "b": [None, None], "c": ["x", "y"]}
    with pytest.raises(TableError, match="'b' has no values"):
        read_examples(table, target="b")
    with pytest.raises(TableError, match="no column to learn from"):
        read_examples(table, reading=filled(Reading, {"ignore": ["a", "b"]}))
    with pytest.raises(OptionError, match="is the target"):
        read_examples(table, target="c", reading=filled(Reading, {"ignore": "c"}))
    with pytest.raises(OptionError, match="both"):
        read_examples(table, reading=filled(Reading, {"categorical": "a", "numeric": "a"}))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(TableError, match="limit of 2,048 MB"):
        read_examples(tmp_path / "big.csv")


def test_other_limits(saved):
    many = [f"c{index}" for index in range(limits.MAX_CATEGORIES + 1)] * 2
    long = "x" * (limits.MAX_LABEL + 1)
    for table, cause in [
        ({"a": many, "y": [0] * len(many)}, "100,001 categories.*ignore="),
        ({"a": [0] * 1001, "y": many[:1001]}, "1,001 classes"),
        ({"a": [long, "b"], "y": [0, 1]}, "10,001 characters"),
        (saved("a,b\n" + long * 20 + ",1\n"), "row 2 .* limit of 10,000"),
        (saved("a," * limits.MAX_COLUMNS + "a\n", "wide.csv"), "100,001 columns"),
        (saved("a," * (limits.MAX_LINE // 2 + 1), "line.csv"), "a line of more than"),
        (np.broadcast_to(0.0, (limits.MAX_CELLS, 2)), "1,000,000,000 cells"),
    ]:
        with pytest.raises(TableError, match=cause):
            read_examples(table)


def test_the_command_line_has_the_same_options(cli, saved):
    path = saved("1;a;x\n2;b;y\n3;-;x\n")
    result = cli("fit", path, "--names", "n,word,kind", "--missing", "-", "--ignore", "N", "--algorithm", "id3")
    tree = treeviz.fit(path, names=["n", "word", "kind"], missing="-", ignore="N", algorithm="id3")
    assert (result.code, result.out.rstrip()) == (0, str(tree))
    assert tree.model.features[0].categories == ("a", "b")
