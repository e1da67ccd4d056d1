"""What only the newest libraries make. fixtures/make_newest.py recorded it, so that any version can test it."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.preprocessing import OrdinalEncoder

import treeviz
from tests.importers.support import source_ids, whole

WEATHER = np.random.default_rng(0).choice(np.array(["晴", "雨", "café", "fog", np.nan], dtype=object), 60)
FRAME = pd.DataFrame({"hour": np.arange(60.0) % 7, "weather": pd.Categorical(WEATHER)})
Y = FRAME.hour / 4 + 3 * FRAME.weather.isin(["晴", "fog"]) + (FRAME.weather == "雨")
ROWS = FRAME.assign(weather=FRAME.weather.cat.add_categories("snow").mask(FRAME.index % 9 == 0, "snow"))
MODELS = [
    tree.DecisionTreeClassifier(),
    tree.ExtraTreeClassifier(),
    ensemble.RandomForestClassifier(3),
    ensemble.ExtraTreesClassifier(3),
]


@pytest.fixture(scope="module")
def saved():
    return json.loads((Path(__file__).parent / "fixtures" / "newest.json").read_bytes())


@pytest.mark.parametrize("kind", [tree.DecisionTreeRegressor, tree.ExtraTreeRegressor])
def test_scikit_learns_listed_and_hashed_categories(kind, saved):
    model, record = kind().fit(FRAME.assign(weather=0), Y), saved[kind.__name__]
    model.tree_ = SimpleNamespace(
        n_outputs=1, **{name: np.array(own, dtype) for name, (dtype, own) in record["arrays"].items()}
    )
    model.is_categorical_ = np.array([False, True])
    model._categorical_encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan).fit(
        FRAME[["weather"]]
    )
    imported = treeviz.from_model(model)
    assert set(imported.model.features[1].categories) == {"晴", "雨", "café", "fog"}
    assert source_ids(imported, ROWS) == record["leaves"]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_a_categorical_column_in_whichever_way_this_version_takes_it(model):
    frame, rows = FRAME, ROWS
    if "categorical_features" in model.get_params():
        model.set_params(categorical_features="from_dtype")
    else:
        frame = rows = FRAME.assign(weather=FRAME.weather.cat.codes)
    model.set_params(random_state=0).fit(frame, Y > 2)
    ours = (
        whole(model, rows).proba() if hasattr(model, "estimators_") else treeviz.from_model(model).predict_proba(rows)
    )
    assert ours == pytest.approx(model.predict_proba(rows))


def test_xgboosts_names_beyond_ascii(saved, caplog):
    found = whole(saved["xgboost"]["model"], FRAME.astype({"weather": object}))
    assert found.row_answers() == pytest.approx(saved["xgboost"]["predictions"])
    assert set(found.ensemble.features[1].categories) == {"晴", "雨", "café", "fog"}
    assert not caplog.text
