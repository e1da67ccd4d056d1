"""Recognising files, picking members, and the user's names."""

import gzip
import json
import logging
import pickle
import subprocess
import sys

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import LabelEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.importers.support import as_trees, branches, mixed, numbers, source_ids
from treeviz.importers.naming import GivenNames
from treeviz.options.commands import NAMING
from treeviz.options.declarations import declared

X, Y = numbers(100)
FOREST = RandomForestClassifier(6, max_depth=2, random_state=0).fit(X, Y)
TREE = treeviz.from_model(FOREST, tree=3)


def members(wanted):
    return [tree.model.origin.member.index for tree in as_trees(FOREST, wanted)]


def test_picking_members():
    assert members(3) == members("3") == members(np.int64(3)) == [3]
    assert members("1-3") == members(range(1, 4)) == members([1, 2, 3]) == members("1, 2-3, 3") == [1, 2, 3]
    assert members("all") == list(range(6))


def test_no_pick_gives_the_first_with_a_note(caplog):
    with caplog.at_level(logging.INFO, "treeviz"):
        assert members(None) == [0]
    assert "6 trees" in caplog.text


@pytest.mark.parametrize("wanted", [6, -1, "0-6", "0-999999999", "4-2", "first", "", 1.5, range(0), []])
def test_a_bad_pick_is_refused(wanted):
    with pytest.raises(treeviz.TreevizError, match=r"numbered from 0 to 5|^tree=\.\.\. takes"):
        members(wanted)


def test_one_tree_is_not_a_range():
    with pytest.raises(treeviz.TreevizError, match="one tree is needed"):
        treeviz.from_model(FOREST, tree="0-2")


def test_a_tree_passes_through_and_keeps_its_number():
    assert treeviz.from_model(TREE).model is treeviz.from_model(TREE, 3, class_names=None).model is TREE.model
    with pytest.raises(treeviz.TreevizError, match="no tree 1"):
        treeviz.from_model(TREE, 1)


def test_options_and_keywords_agree():
    assert set(declared(NAMING)) == {*GivenNames.__dataclass_fields__, "trust_pickle"}
    with pytest.raises(treeviz.TreevizError, match="no option 'features'; did you mean 'feature_names'"):
        treeviz.from_model(FOREST, features=["a"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("sort_keys", [False, True])
def test_our_own_file_as_editors_leave_it(encoding, sort_keys, tmp_path):
    TREE.save(tmp_path / "a.json")
    text = json.dumps(json.loads((tmp_path / "a.json").read_text()), sort_keys=sort_keys, indent=1)
    (tmp_path / "b").write_text(text, encoding)
    assert treeviz.load(tmp_path / "b") == TREE


def test_a_truncated_file_of_ours_says_so(tmp_path):
    TREE.save(tmp_path / "a.json")
    (tmp_path / "a.json").write_bytes((tmp_path / "a.json").read_bytes()[:300])
    with pytest.raises(treeviz.TreevizError, match=r"a\.json is not a valid treeviz model.*truncated"):
        treeviz.load(tmp_path / "a.json")


def test_files_are_read_without_their_libraries_or_numpy(tmp_path):
    frame, y = mixed(100)
    frame = frame.astype({"colour": "category", "size": "category"})
    TREE.save(tmp_path / "ours")
    xgboost.XGBClassifier(n_estimators=1, enable_categorical=True).fit(frame, y == "good").save_model(
        tmp_path / "x.json"
    )
    lightgbm.LGBMClassifier(n_estimators=1, verbose=-1).fit(frame, y).booster_.save_model(tmp_path / "l")
    heavy = {"numpy", "polars", "pydot", "sklearn", "xgboost", "lightgbm"}
    code = f"import sys, treeviz; [treeviz.load(p) for p in ('ours', 'x.json', 'l')]; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "set()"


@pytest.mark.parametrize(
    "write",
    [
        *(lambda path, n=n: path.write_bytes(pickle.dumps(FOREST, n)) for n in range(6)),
        *(lambda path, n=n: path.write_bytes(pickle.dumps({"a": {0: "no"}}, n)) for n in range(3)),
        *(lambda path, how=how: joblib.dump(FOREST, path, how) for how in (0, 1, 3, 6, 9, "gzip", "bz2", "xz", "lzma")),
    ],
)
def test_a_pickle_is_refused_with_two_lines_that_convert_it(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "model")
    with pytest.raises(treeviz.TreevizError, match="pickle") as refusal:
        treeviz.load("model")
    exec("\n".join(str(refusal.value).split("`")[1::2]), {})
    assert treeviz.load("tree.json").root.children


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"graph,height\nbar,2\n", "treeviz fit"),
        (b"x^2,y\n1,2\n", "treeviz fit"),
        (b"class\nyes\nperhaps\n", "treeviz fit"),
        (b'[{"a": 1}, {"a": 2}]', "treeviz fit"),
        (b'{"a": 1, "b": "x"}\n{"a": 2, "b": "y"}\n', "treeviz fit"),
        (b"[m],[kg]\n1,2\n", "treeviz fit"),
        (b"PK\x03\x04\x00\xff\xfe\x00", "treeviz fit"),
        (gzip.compress(b"{}"), "is compressed"),
        (b"%PDF-1.7", "is a figure"),
        (b'<?xml version="1.0"?>\n<PMML>', "PMML"),
        (b'{"oblivious_trees": [], "model_info": {}}', "CatBoost"),
        (b'{"learner": {"attributes": {}, "gradient_bo', "damaged"),
        (b"tree\nversion=v4\nnum_class=1\n", "stops before its last tree"),
    ],
)
def test_other_files_are_refused_by_name(content, words, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.load(tmp_path / "file")


def test_other_things_are_refused_by_name(tmp_path):
    for source, words in [
        (tmp_path, "folder"),
        (tmp_path / "none", "No such file"),
        (X, "treeviz.fit"),
        (3, "the int"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=words):
            treeviz.from_model(source)


def test_names_by_position_or_by_old_name():
    listed = treeviz.from_model(FOREST, 3, feature_names=pd.Index(list("abcd")), class_names=np.array(list("xyz")))
    assert (listed.features, listed.class_names) == (list("abcd"), list("xyz"))
    assert source_ids(listed, X) == source_ids(TREE, X)
    mapped = treeviz.from_model(TREE, feature_names={"x0": "x1", "x1": "x0"}, class_names={2: "high"}, target="level")
    assert (mapped.features, mapped.class_names, mapped.target) == (
        ["x1", "x0", "x2", "x3"],
        ["0", "1", "high"],
        "level",
    )


def test_codes_take_the_names_of_a_label_encoder():
    frame, y = mixed()
    encoders, target = {name: LabelEncoder().fit(frame[name]) for name in ("colour", "size")}, LabelEncoder()
    coded = frame.assign(**{name: encoder.transform(frame[name]) for name, encoder in encoders.items()})
    model = DecisionTreeClassifier(random_state=0).fit(coded, target.fit_transform(y))
    tree = treeviz.from_model(model, categories=encoders, class_names=target)
    assert source_ids(tree, frame) == model.apply(coded).tolist()
    assert tree.predict(frame).tolist() == y.tolist()


@pytest.mark.parametrize("names", [{1: "male", 2: "female"}, {"male": 1, "female": 2}, [None, "male", "female"]])
def test_codes_named_in_either_direction(names):
    model = DecisionTreeClassifier().fit(pd.DataFrame({"sex": [1, 2]}), [0, 1])
    assert [text[-6:] for text in branches(treeviz.from_model(model, categories={"sex": names}))][1] == "female"


def test_dummy_columns_become_one_feature():
    frame, y = mixed()
    dummies = pd.get_dummies(frame, drop_first=True)
    model = DecisionTreeClassifier(random_state=0).fit(dummies, y)
    tree = treeviz.from_model(model, categories={name: frame[name].unique() for name in ("colour", "size")})
    assert tree.features == ["age", "income", "colour", "size"]
    assert source_ids(tree, frame) == model.apply(dummies).tolist()


def test_the_categories_of_a_nested_dict_are_renamed():
    tree = treeviz.from_model({"f": {1: "a", 0: "b"}}, categories={"f": ["off", "on"]})
    assert branches(tree) == ["f: on", "f: off"]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ({"feature_names": list("abcde")}, "5 names were given for 4 features"),
        ({"feature_names": "abcd"}, "as a list"),
        ({"feature_names": list("abca")}, "'a' is given twice"),
        ({"feature_names": {"x9": "a"}}, "'x9' is not among the features"),
        ({"class_names": ["a", "b"]}, "2 names were given for 3 classes"),
        ({"class_names": {"a", "b", "c"}}, "in the model's order"),
        ({"categories": ["a"]}, "takes a dict"),
        ({"categories": {"colour": ["a"]}}, "'colour', which is not among the features"),
        ({"categories": {TREE.root.feature: {-9: "a", -8: "b"}}}, "all lie on one side"),
        ({"output_index": 1}, "no output 1"),
    ],
)
def test_names_that_do_not_fit_are_refused(names, words):
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(FOREST, 3, **names)
