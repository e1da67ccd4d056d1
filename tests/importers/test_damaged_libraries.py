"""Damage to a library's file gives a sound model or one line. A bug of ours is never taken for damage."""

import copy
import io
import json
import random
import re
import shutil
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
import pytest
import xgboost
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.importers.pmml_documents import document
from tests.importers.support import mixed, numbers
from treeviz.analysis.ensembles import ensemble_predictions
from treeviz.importers.libraries import recognise as libraries
from treeviz.importers.opening import open_trees, open_whole
from treeviz.model import storage
from treeviz.model.ensemble import Ensemble
from treeviz.options.given import Options

FIXTURES = Path(__file__).parent / "fixtures"
TRIALS = 150
ODD_VALUES = [None, True, 0, -1, 1, 2, 99, 2**70, 10**400, 0.5, 1e308, np.nan, -np.inf, "", "x\ny", "7", [], [0], {}]
ODD_WORDS = ["0", "-1", "2", "99", "1e999", "nan", "9" * 30, "9" * 5000, "0.5", "", "x", "²", "\n", "[", "=", '"']

# A damaged number may overflow in an answer, which is NumPy's to warn of.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def is_read(source):
    """Whether the trees can be read, saved and asked, alone and as a whole. Anything but a refusal is raised."""
    try:
        for tree in open_trees(source, Options.of(tree="all")):
            assert storage.decode(storage.encode(tree)) == tree
        model = open_whole(source, Options.of())
        if isinstance(model, Ensemble) and not model.combination.obstacle:
            columns = {own.name: np.zeros(1, int if own.kind == "categorical" else float) for own in model.features}
            ensemble_predictions(model, columns, 1).labels()
    except treeviz.TreevizError as error:
        assert "\n" not in str(error)
        return False
    return True


def is_recognised(document):
    """Whether a library's reader takes the document. Damage to the keys that tell it apart makes it a hand-made one."""
    try:
        return libraries.open_document(document) is not None
    except treeviz.TreevizError:
        return True


def assert_some_of_each(outcomes):
    assert set(outcomes) == {True, False}


def with_damage(document, pick):
    """A copy with one value replaced, removed or repeated. Every kind of place is as likely as any other."""
    document = copy.deepcopy(document)
    places, pending = {}, [(document, "")]
    while pending:
        holder, kind = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            own = key if isinstance(key, str) else f"{kind}[]"
            places.setdefault(own, []).append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append((holder[key], own))
    holder, key = pick.choice(pick.choice(list(places.values())))
    way = pick.random()
    if way < 0.2:
        del holder[key]
    elif way < 0.3 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[key] = copy.deepcopy(pick.choice(ODD_VALUES))
    return document


def with_damaged_words(text, pick):
    words = re.findall(r"[\w.]+|\W", text)
    place = pick.choice([at for at, word in enumerate(words) if word[0].isdigit() or pick.random() < 0.1])
    words[place : place + pick.choice([1, 1, 1, 1, 5, 30])] = [pick.choice([*ODD_WORDS, pick.choice(words)])]
    return "".join(words)


def with_damaged_xml(text, pick):
    """The text with one attribute or one element changed, removed or moved, which mostly leaves it well formed."""
    attributes = list(re.finditer(r' \w+="([^"]*)"', text))
    elements = list(re.finditer(r"<(\w+)[^<>]*(?:/>|>[^<]*</\1>)", text))
    way = pick.random()
    if way < 0.6:
        found = pick.choice(attributes)
        value = pick.choice([*ODD_WORDS[:-1], pick.choice(attributes)[1]])
        return text[: found.start(1)] + value + text[found.end(1) :]
    found = pick.choice(attributes if way < 0.75 else elements)
    new = pick.choice(elements)[0] if way > 0.9 else ""
    return text[: found.start()] + new + text[found.end() :]


@pytest.fixture(scope="module")
def boosters():
    frame, y = mixed(200, missing=0.1)
    frame = frame.astype({"colour": "category", "size": "category"}).assign(flag=frame.age > 40)
    small = {"n_estimators": 2, "max_depth": 2, "n_jobs": 1}
    X, three = numbers(100)
    return {
        "categories": xgboost.XGBClassifier(**small, enable_categorical=True).fit(frame, y == "good").get_booster(),
        "dart": xgboost.XGBClassifier(**small, booster="dart").fit(X, three).get_booster(),
        "vectors": xgboost.XGBRegressor(**small, multi_strategy="multi_output_tree").fit(X, X[:, :2]).get_booster(),
        "light": lightgbm.LGBMClassifier(**small, min_data_per_group=5, verbose=-1).fit(frame, y).booster_,
    }


@pytest.fixture(scope="module")
def documents(boosters):
    catboost = {path.stem: json.loads(path.read_bytes()) for path in (FIXTURES / "catboost").glob("*.json")}
    return {
        **{name: json.loads(boosters[name].save_raw("json")) for name in ("categories", "dart", "vectors")},
        "dump": list(map(json.loads, boosters["categories"].get_dump(dump_format="json", with_stats=True))),
        "light": boosters["light"].dump_model(),
        "symmetric": catboost["MultiClass"],
        "nested": next(own for own in catboost.values() if "trees" in own),
    }


@pytest.mark.parametrize("kind", ["categories", "dart", "vectors", "dump", "light", "symmetric", "nested"])
def test_damaged_json(kind, documents):
    pick = random.Random(kind)
    damaged = (with_damage(documents[kind], pick) for _ in range(TRIALS))
    assert_some_of_each([is_read(own) for own in damaged if is_recognised(own)])


@pytest.mark.parametrize("kind", ["dump", "dot", "light"])
def test_damaged_text(kind, boosters):
    text = {
        "dump": "".join(f"booster[0]:\n{own}" for own in boosters["categories"].get_dump(with_stats=True)),
        "dot": boosters["categories"].get_dump(dump_format="dot", with_stats=True)[0],
        "light": re.sub("(?s)parameters:.*end of parameters", "", boosters["light"].model_to_string()),
    }[kind]
    # The start is kept, by which the format is recognised.
    start = {"dump": 15, "dot": text.find("color"), "light": 15}[kind]
    pick = random.Random(kind)
    assert_some_of_each([is_read(text[:start] + with_damaged_words(text[start:], pick)) for _ in range(TRIALS)])


def test_damaged_ubjson(boosters, tmp_path):
    pick, outcomes = random.Random(0), []
    for _ in range(TRIALS):
        data = bytearray(boosters["categories"].save_raw("ubj"))
        data[pick.randrange(20, len(data))] = pick.choice([0, 1, 127, 255, *b"{}[]SdlZT"])
        (tmp_path / "model.ubj").write_bytes(data[: pick.choice([len(data)] * 9 + [500])])
        outcomes.append(is_read(tmp_path / "model.ubj"))
    assert_some_of_each(outcomes)


@pytest.mark.parametrize(
    "name", ["tree", "boosted_two", "boosted_three", "like_votes", "like_chaid", "rules", "forest"]
)
def test_damaged_pmml(name):
    pick = random.Random(name)
    if name in ("rules", "forest"):
        texts = [document(seed, forest=name == "forest") + "\n" for seed in range(5)]
    else:
        texts = [(FIXTURES / "pmml" / f"{name}.pmml").read_text("utf-8")]
    assert_some_of_each([is_read(with_damaged_xml(pick.choice(texts), pick)) for _ in range(TRIALS)])


def damaged_part(path, pick):
    """The bytes of one of Spark's files, with one value changed. None if Parquet cannot hold the change."""
    if path.suffix != ".parquet":
        return json.dumps(with_damage(json.loads(path.read_bytes()), pick)).encode()
    frame = pl.read_parquet(path)
    if not frame.height:
        return None
    file = io.BytesIO()
    try:
        pl.DataFrame(with_damage(frame.to_dicts(), pick), infer_schema_length=None).write_parquet(file)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, TypeError, OverflowError, AttributeError):
        return None
    return file.getvalue()


@pytest.mark.parametrize("name", ["pipeline", "min_max", "search", "boosted", "rdd_tree", "rdd_boosted"])
def test_damaged_spark_folders(name, tmp_path):
    folder = shutil.copytree(FIXTURES / "spark" / name, tmp_path / "model")
    pick, outcomes = random.Random(name), []
    parts = sorted(folder.rglob("part-*"))
    for _ in range(TRIALS // 3):
        path = pick.choice(parts)
        sound = path.read_bytes()
        if data := damaged_part(path, pick):
            path.write_bytes(data)
            outcomes.append(is_read(folder))
            path.write_bytes(sound)
    assert_some_of_each(outcomes)


def test_objects_that_were_not_fitted_throughout():
    tree = DecisionTreeClassifier().fit(*numbers())
    for model, words in [
        (xgboost.Booster(), "train it"),
        (make_pipeline(pre.StandardScaler(), tree), "its StandardScaler is not fitted"),
        (make_pipeline(SimpleImputer(), tree), "its SimpleImputer is not fitted"),
        (make_pipeline(make_column_transformer(("passthrough", [0])), tree), "its ColumnTransformer is not fitted"),
        (make_pipeline(pre.StandardScaler().fit([[0]]), tree), "give 1 columns"),
        (Pipeline([("nothing", "passthrough")]), "not a tree"),
        (Pipeline([]), "no steps"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            treeviz.from_model(model)


@pytest.mark.parametrize("error", [KeyError, TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError])
@pytest.mark.parametrize(
    ("place", "source"),
    [
        ("libraries.xgboost.trees.saw_missing", "categories"),
        ("libraries.xgboost.trees.in_preorder", "categories"),
        ("libraries.xgboost.dumps.in_preorder", "dump"),
        ("libraries.lightgbm.model.match_categories", "light"),
        ("libraries.catboost._weighed", "symmetric"),
        ("libraries.pmml.trees.totalled", FIXTURES / "pmml" / "tree.pmml"),
        ("libraries.spark.model.restore", FIXTURES / "spark" / "tree"),
        ("libraries.sklearn.trees.nodes_from", DecisionTreeClassifier().fit([[0], [1]], [0, 1])),
        ("common.finishing.check_tree", "light"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bug_of_ours_comes_out_as_itself(place, source, error, documents, monkeypatch):
    planted = error("planted")

    def fail(*arguments):
        raise planted

    monkeypatch.setattr(f"treeviz.importers.{place}", fail)
    with pytest.raises(error) as raised:
        treeviz.from_model(documents[source] if isinstance(source, str) else source)
    assert raised.value is planted
