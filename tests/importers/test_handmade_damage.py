"""A reader of hand-made trees refuses bad input itself, in one line, and lets no error of Python's through."""

import json
import re
import time
from functools import cache
from math import inf, nan
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

import treeviz
from treeviz.errors import ModelError
from treeviz.importers.handmade.dicts import fields

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

FILES = Path(__file__).parent / "fixtures"
ODD = ["0", "-1", "0.5", "1e999", "1e308", "NaN", "null", "true", "9" * 30, "9" * 400, "9" * 5000, "²", "٣", "[]", "{}"]
ODD += [
    "[[]]",
    "(1, [2])",
    '""',
    '"\\ud800"',
    '"\\x"',
    "\\",
    "->",
    "",
    " ",
    "  ",
    "\n",
    "\n\n",
    "|   ",
    ":",
    "=",
    "<",
    "?",
]


@cache
def texts():
    rows = [[1, 5], [2, 4], [3, 9], [4, 1], [5, 2], [6, 7]]
    classes = DecisionTreeClassifier(class_weight="balanced", random_state=0).fit(rows, list("aabcca"))
    means = DecisionTreeRegressor(max_depth=2, random_state=0).fit(rows, [1, 2, 4, 8, 9, 3])
    own = treeviz.fit({"x": [1, 2, 3, 4, None, 6], "c": list("ppqrrs"), "y": list("abbaab")}, algorithm="cart")
    leaf = {"label": "a", "counts": {"a": 2, "b": 1}, "samples": 3}
    split = {"feature": 0, "threshold": 1.5, "operator": "<", "missing": "left", "left": leaf, "right": leaf}
    stored = ["tagged.json", "c45-report.txt", "j48.txt", "two-line-labels.dot", "released-tennis.dot"]
    return {name: (FILES / "handmade" / name).read_text() for name in stored} | {
        "rep": (FILES / "weka" / "rep_regression.txt").read_text(),
        "weka dot": (FILES / "weka" / "j48.dot").read_text(),
        "export_text": export_text(classes, show_weights=True),
        "export_text of means": export_text(means),
        "export_graphviz": export_graphviz(classes, class_names=list("abc")),
        "export_graphviz of means": export_graphviz(means, max_depth=1),
        "by hand": r'digraph { r [label="x\n<= 3"] r -> "a (n=2)" [label="yes"] r -> "mean = 2\nsd = 1" [label=no] }',
        "cards": treeviz.to_dot(own, max_depth=1),
        "plain": treeviz.to_dot(treeviz.from_model(split), cards="plain"),
        "text": treeviz.show(own),
        "text of means": treeviz.show(means),
        "list": treeviz.show(own, "list"),
        "dict": treeviz.show(own, "dict"),
        "records": json.dumps({"tree": split, "feature_names": ["x"], "class_names": ["a", "b"]}),
        "table": json.dumps([split | {"id": 0, "left": 1, "right": 2}, leaf | {"id": 1}, {"id": 2, "value": [[1, 2]]}]),
    }


def check(source):
    """Fail unless the source gives a tree that prints, or a refusal that a reader raised."""
    try:
        tree = treeviz.from_model(source)
    except ModelError as error:
        assert "\n" not in str(error) and error.__cause__ is None
    else:
        assert str(tree)


@pytest.mark.parametrize("kind", texts())
@settings(max_examples=40)
@given(st.randoms(use_true_random=False))
def test_damaged_text(kind, pick):
    words = re.findall(r"[\w.]+|\W", texts()[kind])
    for _ in range(pick.choice([1, 1, 2, 3])):
        place = pick.randrange(len(words))
        words[place : place + pick.choice([0, 1, 1, 1, 5, len(words)])] = [pick.choice([*ODD, pick.choice(words)])]
    check("".join(words) + "\n")


KEYS = [*fields.TEST[:3], *fields.LABEL[:3], "name", "value", "threshold", "operator", "children", "left", "right"]
KEYS += ["yes", "no", "id", "nodes", "node", "edge", "is_leaf", "leaf", "counts", "samples", "sd", "notes", "type"]
KEYS += ["tree", "features", "classes", "target", "task", "missing", "truncated", "split", "<= 3", "> 3", 0, None]
VALUES = st.sampled_from([0, 1, 2, -1, 2.5, 10**400, inf, nan, True, None, "", "a", "x <= 3", "<", "left"])
ANYTHING = st.recursive(
    VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
)


@settings(max_examples=300)
@given(st.sampled_from(["records", "table", "tagged.json"]), st.data())
def test_any_value_under_any_key(kind, data):
    document = json.loads(texts()[kind])
    holders = [document]
    for holder in holders:
        inside = holder.values() if isinstance(holder, dict) else holder
        holders += [value for value in inside if isinstance(value, dict | list)]
    for _ in range(data.draw(st.integers(1, 3))):
        holder = holders[data.draw(st.integers(0, len(holders) - 1))]
        keys = [*holder, *KEYS] if isinstance(holder, dict) else range(len(holder))
        holder[data.draw(st.sampled_from(keys))] = data.draw(ANYTHING)
    check(document)


@pytest.mark.parametrize("kind", [kind for kind in texts() if kind != "released-tennis.dot"])
def test_long_runs_take_no_long_time(kind):
    text = texts()[kind]
    started = time.process_time()
    for run in " ", "1", "a = ", ": (", '\\"', "| ", " [", "\n":
        for place in 0, len(text) // 3, len(text) * 2 // 3, len(text) - 3:
            check(text[:place] + run * (60_000 // len(run)) + text[place:] + "\n")
    assert time.process_time() - started < 20
