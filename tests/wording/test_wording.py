import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.model.splits import Threshold
from treeviz.model.tree import Feature
from treeviz.wording import numbers
from treeviz.wording.conditions import branch_texts
from treeviz.wording.nodes import Wording, language


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (numbers.statistic, 0.94029, "0.940"),
        (numbers.statistic, 0.0, "0.000"),
        (numbers.statistic, 0.00004, "0.00004"),
        (numbers.statistic, 3e-9, "3e-9"),
        (numbers.amount, 14.0, "14"),
        (numbers.amount, 253.41, "253.4"),
        (numbers.amount, 0.002, "0.002"),
        (numbers.measure, 22485.4, "22485"),
        (numbers.measure, 0.000025, "0.000025"),
        (numbers.exact, 2.5e-5, "0.000025"),
        (numbers.exact, 22485.0, "22485"),
        (numbers.percent, 0.001, "0.1%"),
        (numbers.percent, 0.999, "99.9%"),
        (numbers.percent, 0.004, "0.4%"),
        (numbers.percent, 0.00003, "0.003%"),
        (numbers.percent, 0.0099, "1%"),
        (numbers.fine_percent, 0.9997, "99.97%"),
        (numbers.date, 19723.0, "2024-01-01"),
        (numbers.date, 19723.5, "2024-01-01 12:00"),
    ],
)
def test_numbers(write, value, text):
    assert write(value) == text


def test_the_printed_operator_is_true_of_the_printed_number():
    model = DecisionTreeClassifier().fit([[0.1], [0.2]], ["low", "high"])
    assert model.predict([[0.15]]) == ["high"]
    assert [node.branch for node in treeviz.from_model(model).root.children] == ["< 0.15", "≥ 0.15"]


def test_a_row_on_the_threshold_takes_the_printed_side():
    tree = treeviz.fit(np.arange(6.0)[:, None], list("aaabbb"), algorithm="id3")
    assert [node.branch for node in tree.root.children] == ["≤ 2.5", "> 2.5"]
    assert list(tree.predict(np.array([[2.5]]))) == ["a"]


def test_a_row_between_the_short_and_the_true_threshold_gets_all_digits():
    split, feature = Threshold("x", 0.1234567, shown=0.123), Feature("x", "numeric")
    assert branch_texts(split, feature, value=0.1)[0] == "≤ 0.123"
    assert branch_texts(split, feature, value=0.1233)[0] == "≤ 0.1234567"


def test_rows_and_weights_have_their_own_names():
    model = DecisionTreeClassifier(class_weight={0: 1, 1: 3}).fit([[0], [1], [2], [3]], [0, 0, 0, 1])
    tree = treeviz.from_model(model).model
    assert [(fact.caption, fact.text) for fact in Wording(tree).facts(tree.nodes[0])[:2]] == [
        ("samples", "4"),
        ("weight", "6"),
    ]


def test_a_tied_leaf_is_marked_in_chinese(data):
    tree = treeviz.fit(data / "glasses.csv", algorithm="id3")
    leaf = next(tree.model.nodes[node.id] for node in tree.nodes if node.branch == "短发")
    wording = Wording(tree.model)
    assert wording.title(leaf) == "女（票数相同）"
    assert [(fact.caption, fact.text) for fact in wording.facts(leaf)] == [
        ("样本数", "2"),
        ("正确", "1/2"),
        ("信息熵", "1.000"),
    ]


@pytest.mark.parametrize(("name", "lang"), [("湿度", "zh"), ("天気はれ", "en"), ("날씨", "en"), ("sky", "en")])
def test_captions_are_chinese_only_for_chinese_names(name, lang):
    assert language(treeviz.from_model({name: {"a": "x", "b": "y"}}).model) == lang
