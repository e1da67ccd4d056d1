"""Against models that CatBoost saved and the answers that it gave; fixtures/make_catboost.py made both."""

import json
import random
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.importers.support import source_ids, whole, whole_importances

SAVED = Path(__file__).parent / "fixtures" / "catboost"
ANSWERS = json.loads((SAVED / "answers.json").read_bytes())
ROWS = pd.DataFrame(ANSWERS["rows"])


def document(name):
    return json.loads((SAVED / f"{name}.json").read_bytes())


@pytest.mark.parametrize(("name", "theirs"), ANSWERS["models"].items(), ids=list(ANSWERS["models"]))
def test_the_answers_are_catboosts(name, theirs):
    ours = whole(SAVED / f"{name}.json", ROWS)
    assert ours.labels().tolist() == pytest.approx(theirs["predictions"])
    if theirs["proba"]:
        assert ours.proba() == pytest.approx(np.array(theirs["proba"]), abs=1e-8)
    if "oblivious_trees" in document(name):
        assert source_ids(treeviz.load(SAVED / f"{name}.json", tree=0), ROWS) == theirs["leaves"]


@pytest.mark.parametrize("name", ["RMSE", "Logloss", "MultiClass"])
def test_importances_are_catboosts(name):
    assert whole_importances(SAVED / f"{name}.json") == pytest.approx(ANSWERS["models"][name]["importances"])


def test_what_is_not_read_is_refused_by_name():
    hashed, strange, deep = document("RMSE"), document("RMSE"), document("RMSE")
    del hashed["features_info"]["cat_features_hash"]
    strange["model_info"]["params"]["loss_function"]["type"] = "Cox"
    deep["oblivious_trees"][1]["splits"] *= 20
    for source, words in [
        (SAVED / "joined.json", "no column 'target rate of"),
        (hashed, "pool="),
        (strange, "loss 'Cox'"),
        (deep, "limit is 16"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            whole(source, ROWS)


def test_a_split_on_a_combination_of_features_is_drawn_under_a_name_of_its_own(caplog):
    assert "target rate of colour × size" in "".join(
        str(treeviz.load(SAVED / "joined.json", tree=at)) for at in range(3)
    )
    assert "train with max_ctr_complexity=1" in caplog.text


def test_a_binary_file_names_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    (tmp_path / "model.cbm").write_bytes(b"CBM1" + bytes(40))
    with pytest.raises(treeviz.TreevizError, match="pip install catboost"):
        treeviz.load(tmp_path / "model.cbm")


def test_damaged_counters():
    text = (SAVED / "Logloss-counters.json").read_text("utf-8")
    numbers = [found.span() for found in re.finditer(r"-?\d[\d.]*", text)]
    pick = random.Random(0)
    for start, end in pick.sample(numbers, 80):
        try:
            assert whole(text[:start] + pick.choice(["0", "-1", "1e300", "99", "null"]) + text[end:], ROWS)
        except treeviz.TreevizError as error:
            assert "\n" not in str(error)


def test_weights_that_the_drawn_conditions_do_not_explain_are_left_out():
    assert {node.weight for node in treeviz.load(SAVED / "counters.json", tree=0).model.nodes} == {None}
