"""A damaged model gives a tree that hangs together or a message of one line, and nothing else."""

import json
import random
import re
from pathlib import Path

import lightgbm
import pytest
import xgboost
from sklearn.tree import DecisionTreeClassifier, export_graphviz

import treeviz
from tests.importers.support import mixed, numbers
from treeviz.model import storage

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

ODD = [
    "0",
    "-1",
    "2",
    "99",
    "1e999",
    "1e308",
    "NaN",
    "null",
    "9" * 30,
    "[]",
    "{}",
    '""',
    '"\\ud800"',
    "\\",
    "->",
    "²",
    "",
]


@pytest.fixture(scope="module")
def files():
    frame, y = mixed(200, missing=0.1)
    frame = frame.astype({"colour": "category", "size": "category"})
    tree = DecisionTreeClassifier(max_depth=2, class_weight="balanced", random_state=0).fit(*numbers(80, missing=0.1))
    boosted = xgboost.XGBClassifier(n_estimators=1, max_depth=2, enable_categorical=True).fit(frame, y == "good")
    light = (
        lightgbm.LGBMClassifier(n_estimators=1, num_leaves=5, min_data_per_group=5, verbose=-1).fit(frame, y).booster_
    )
    return {
        "treeviz": storage.encode(treeviz.recount(light, frame, y).model).decode(),
        "xgboost": boosted.get_booster().save_raw("json").decode(),
        "lightgbm text": re.sub("(?s)parameters:.*end of parameters", "", light.model_to_string()),
        "lightgbm json": json.dumps(light.dump_model()),
        "dict": repr({"a": {"x": {"d": {"<=1.5": "p", ">1.5": "q"}}, 3: "q"}}),
        "scikit-learn dot": export_graphviz(tree, class_names=list("abc")),
        "weka dot": (Path(__file__).parent / "fixtures" / "weka" / "j48_pure.dot").read_text(),
    }


@pytest.mark.parametrize(
    "kind", ["treeviz", "xgboost", "lightgbm text", "lightgbm json", "dict", "scikit-learn dot", "weka dot"]
)
def test_random_damage(kind, files, tmp_path):
    pick, refused, read = random.Random(0), 0, 0
    for _ in range(60 if "dot" in kind else 300):
        words = re.findall(r"[\w.]+|\W", files[kind])
        place = pick.choice([index for index, word in enumerate(words) if word[0].isdigit() or pick.random() < 0.1])
        words[place : place + pick.choice([1, 1, 1, 5, len(words)])] = [pick.choice([*ODD, pick.choice(words)])]
        (tmp_path / "model").write_text("".join(words), "utf-8")
        try:
            tree = treeviz.load(tmp_path / "model")
        except treeviz.TreevizError as error:
            assert "\n" not in str(error)
            refused += 1
        else:
            assert storage.decode(storage.encode(tree.model)) == tree.model
            assert str(tree)
            read += 1
    assert refused and read


@pytest.mark.parametrize(
    ("kind", "pattern", "damage", "words"),
    [
        ("xgboost", r'"left_children":\[1', '"left_children":[0', "reached twice"),
        ("xgboost", r'"split_indices":\[\d', '"split_indices":[-1', "damaged"),
        ("xgboost", r'"num_class":"0"', '"num_class":"999999999999"', "limit is 100,000"),
        ("xgboost", r'"trees":', '"tress":', "missing required field `trees`"),
        ("lightgbm text", r"left_child=-?\d+", "left_child=0", "reached twice"),
        ("lightgbm text", r"left_child=-?\d+", "left_child=77", "does not exist"),
        ("lightgbm text", r"leaf_count=\d+", "leaf_count=-5", "no tree can have"),
        ("lightgbm text", r"leaf_value=\S+", "leaf_value=nan", "predicts nothing"),
        ("lightgbm text", r"leaf_count=\d+", "leaf_count=9000", "its children have"),
        pytest.param("weka dot", "N0->N1", "9" * 5000 + "->N1", r"no edge leads to '9+…', 'N0'$", id="long name"),
        ("dict", "'p'", r"'\\ud800'", "no tree can have"),
        ("scikit-learn dot", r"\d+ -> 2 ;", "", "not as export_graphviz writes"),
    ],
)
def test_damage_is_named(kind, pattern, damage, words, files):
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(re.sub(pattern, damage, files[kind], count=1))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        # Each of these once took time that grew with the square of its length.
        pytest.param('digraph{"' + '\\"' * 200_000, "not valid DOT", id="unclosed quote"),
        pytest.param('digraph{0[label="1\\n[' + " " * 200_000 + ']"]}', "damaged", id="blank value"),
        pytest.param(
            "digraph{" + "".join(f"n{i}->n{i + 1}[label=a] n{i}->n{i + 1}[label=b] " for i in range(60)) + "}",
            "limit of 1,000",
            id="doubling",
        ),
        pytest.param(
            "digraph{{" + " ".join(f"a{i}" for i in range(40)) + "}->{" + " ".join(f"b{i}" for i in range(40)) + "}}",
            "limit of 1,000",
            id="all to all",
        ),
        pytest.param('{"a":' * 20_000, "cut short", id="deep dict"),
        pytest.param('{"format":"treeviz","version":' + "[" * 100_000, "not a valid treeviz model", id="deep model"),
    ],
)
def test_short_texts_that_stand_for_much_work(text, words, monkeypatch):
    monkeypatch.setattr("treeviz.importers.handmade.labels.nodes.MAX_NODES", 1000)
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(text)
