import json

import lightgbm
import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.importers.support import as_trees, branches, mixed, numbers, probes, source_ids, values

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

SMALL = {"n_estimators": 3, "min_child_samples": 5, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}


@pytest.fixture(params=["wrapper", "booster", "text", "windows text", "json"])
def form(request, tmp_path):
    """Gives a model in one of the forms that users have it in."""

    def convert(model):
        path = tmp_path / "model"
        if request.param == "json":
            path.write_text(json.dumps(model.booster_.dump_model()))
        else:
            path.write_text(
                model.booster_.model_to_string(), "utf-8", newline="\r\n" if "windows" in request.param else "\n"
            )
        return {"wrapper": model, "booster": model.booster_}.get(request.param, path)

    return convert


@pytest.mark.parametrize(
    ("missing", "options"), [(0, {}), (0.15, {}), (0.15, {"zero_as_missing": True}), (0.15, {"use_missing": False})]
)
def test_every_row_reaches_the_leaf_that_lightgbm_reports(form, missing, options):
    X, y = numbers(missing=missing)
    weights = np.random.default_rng(1).choice([0.3, 1, 2.7], len(y))
    model = lightgbm.LGBMClassifier(**SMALL, **options).fit(X, y, sample_weight=weights)
    tree = treeviz.from_model(form(model), tree=4)
    rows = probes(tree, X)
    assert source_ids(tree, rows) == model.predict(rows, pred_leaf=True)[:, 4].tolist()
    assert any("missing" in text for text in branches(tree)) == (missing > 0 and "use_missing" not in options)


def test_members_add_up_to_each_classes_score(form):
    X, y = numbers()
    model = lightgbm.LGBMClassifier(**SMALL).fit(X, y)
    total = np.zeros((len(X), 3))
    for tree in as_trees(form(model), "all"):
        total[:, int(tree.model.origin.member.for_class)] += values(tree, X)
    assert total == pytest.approx(model.predict(X, raw_score=True))
    assert (tree.root.samples, tree.root.entropy, tree.root.gain) == (400, None, None)


def test_only_the_wrapper_knows_class_labels():
    X, y = numbers(classes=2)
    model = lightgbm.LGBMClassifier(**SMALL).fit(X, np.array(["bad", "good"])[y])
    assert treeviz.from_model(model).model.origin.member.for_class == "good"
    assert treeviz.from_model(model.booster_).classes == [0, 1]
    assert treeviz.from_model(model.booster_, class_names=["B", "G"]).model.origin.member.for_class == "1"


@pytest.mark.parametrize("ordered", [False, True])
def test_categories_keep_their_names(form, ordered):
    frame, y = mixed(missing=0.1)
    frame["colour"] = frame.colour.replace("red", "红").astype("category")
    frame["size"] = pd.Categorical(frame["size"], ["small", "medium", "large"], ordered)
    frame["wide"] = pd.Categorical(np.arange(500) % 40).rename_categories(lambda code: f"w{code}")
    y[np.arange(500) % 40 > 33] = "good"
    model = lightgbm.LGBMClassifier(**SMALL, cat_smooth=1).fit(frame, y)
    tree = treeviz.from_model(form(model))
    frame["colour"] = frame.colour.cat.add_categories("gold").mask(frame.index % 9 == 0, "gold")
    assert source_ids(tree, frame) == model.predict(frame, pred_leaf=True)[:, 0].tolist()
    for name in ("colour", "size", "wide"):
        assert set(tree.model.features_by_name()[name].categories) == set(frame[name].cat.categories) - {"gold"}


def test_categories_given_as_codes(form):
    X, y = numbers()
    X[:, 2] += 3
    model = lightgbm.LGBMRegressor(**SMALL).fit(X, y, categorical_feature=[2])
    tree = treeviz.from_model(form(model))
    X[::5, 2], X[1::5, 2], X[2::15, 2] = 40, np.nan, -1
    assert source_ids(tree, X) == model.predict(X, pred_leaf=True)[:, 0].tolist()


def test_names_that_could_belong_to_two_columns_are_not_guessed(caplog):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"c": pd.Categorical(random.choice(["a", "b"], 200)), "flag": random.integers(0, 2, 200)})
    frame.insert(0, "other", frame.flag[::-1].to_numpy())
    frame["rank"] = pd.Categorical(random.choice(["x", "y"], 200), ordered=True)
    tree = treeviz.from_model(lightgbm.LGBMRegressor(**SMALL).fit(frame, frame.c == "a"))
    assert set(branches(tree)[:2]) == {"c: 0", "c: 1"}
    assert "categories={'c': [...]}" in caplog.text


def test_constant_columns_do_not_hide_the_names(form):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"zero": 0.0, "c": random.choice(["f", "t"], 200), "same": pd.Categorical(["f"] * 200, ["f", "t"])}
    )
    model = lightgbm.LGBMRegressor(**SMALL).fit(frame.astype({"c": "category"}), frame.c == "t")
    assert set(branches(treeviz.from_model(form(model)))) == {"c: f", "c: t"}


def test_thresholds_lose_their_noise(form):
    X = np.repeat([[-1.0], [0], [0.1], [0.2]], 10, axis=0)
    tree = treeviz.from_model(form(lightgbm.LGBMRegressor(**SMALL).fit(X, np.repeat([0, 1, 3, 9], 10))))
    assert {text.split(": ")[1] for text in branches(tree)} == {"< 0", "≥ 0", "≤ 0", "> 0", "≤ 0.15", "> 0.15"}
    X = np.repeat(np.float32([[5.4], [5.5]]), 10, axis=0)
    assert branches(treeviz.from_model(form(lightgbm.LGBMRegressor(**SMALL).fit(X, X[:, 0]))))[0].endswith(" 5.45")


def test_a_class_decided_by_missingness(form):
    X = np.array([[-1], [2], [np.nan], [np.nan]] * 10)
    tree = treeviz.from_model(form(lightgbm.LGBMClassifier(**SMALL).fit(X, np.isnan(X[:, 0]))))
    assert branches(tree)[:2] == ["Column_0: present", "Column_0: missing"]


def test_a_tree_of_one_leaf(form):
    (leaf,) = treeviz.from_model(form(lightgbm.LGBMRegressor(**SMALL).fit(np.zeros((20, 1)), np.full(20, 7)))).nodes
    assert leaf.prediction == 7


def test_a_column_name_with_spaces_still_finds_its_column():
    frame, y = mixed()
    frame = frame[["age", "income"]].rename(columns={"age": "age in years"})
    model = lightgbm.LGBMClassifier(**{**SMALL, "n_estimators": 1}).fit(frame, y)
    assert treeviz.from_model(model).predict(frame) == pytest.approx(model.predict(frame, raw_score=True))


def test_linear_leaves_are_refused(form):
    with pytest.raises(treeviz.TreevizError, match="linear_tree"):
        treeviz.from_model(form(lightgbm.LGBMRegressor(**SMALL, linear_tree=True).fit(*numbers())), tree=1)
