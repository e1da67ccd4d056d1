"""Against models that CatBoost saved and the answers that it gave; fixtures/make_catboost.py made both."""

import json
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
        (SAVED / "counters.json", "OnlineCtr"),
        (hashed, "pool="),
        (strange, "loss 'Cox'"),
        (deep, "limit is 16"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            whole(source, ROWS)
