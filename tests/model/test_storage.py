import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.trees import chain, grow, trees
from treeviz.errors import ModelError
from treeviz.model import storage

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs" / "model.schema.json").read_text("utf-8"))
VERSION_1 = ROOT / "tests" / "fixtures" / "version-1"


@given(trees())
def test_saving_and_loading_loses_nothing(tree):
    saved = storage.encode(tree.model)
    assert storage.decode(saved) == tree.model
    jsonschema.validate(json.loads(saved), SCHEMA)


def test_the_published_schema_is_the_current_one():
    assert json.loads(json.dumps(storage.schema())) == SCHEMA


def test_a_version_1_file_opens():
    tree = treeviz.load(VERSION_1 / "tennis.json")
    root = tree.root
    assert (root.feature, root.counts, len(tree.nodes)) == ("Outlook", {"No": 5, "Yes": 9}, 8)
    assert (root.entropy, root.gain, root.gain_ratio) == pytest.approx((0.940, 0.247, 0.156), abs=5e-4)
    assert list(tree.predict({"Outlook": ["Sunny"], "Humidity": ["High"], "Wind": ["Weak"]})) == ["No"]


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_version_1_files_open_whole(path):
    tree = treeviz.load(path)
    assert json.loads(storage.encode(tree.model)) == json.loads(path.read_bytes()) | {"version": 2}
    assert treeviz.render(tree, format="svg")


def test_a_deep_chain_is_a_flat_file():
    tree = chain(5000)
    assert storage.decode(storage.encode(tree.model)) == tree.model


def changed(change):
    document = json.loads((VERSION_1 / "tennis.json").read_bytes())
    change(document)
    return json.dumps(document)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=3), "format version 3.*upgrade"),
        (lambda d: d.pop("format"), 'no "format"'),
        (lambda d: d.update(nodes=[]), "0 nodes"),
        (lambda d: d["nodes"][1].update(children=[0, 3]), "node 1 has child 0"),
        (lambda d: d["nodes"].pop(), "child 7, which does not exist"),
        (lambda d: d["nodes"][2].update(counts=[1, 2, 0]), "node 2 has 3 counts where 2"),
        (lambda d: d["nodes"][2].update(counts=[2, 1]), "node 1 holds 3 of class 'No', but its children hold 2"),
        (lambda d: d["nodes"][2].update(samples=9), "node 2 has counts that add up to 3, not 9"),
        (lambda d: d["nodes"][2].update(samples=-3), r"nodes\[2\].samples"),
        (lambda d: d["nodes"][2].update(label=5), "node 2 has label 5"),
        (lambda d: d["nodes"][2].pop("label"), "node 2 is a leaf that predicts nothing"),
        (lambda d: d["nodes"][0]["split"].update(feature="Sky"), "node 0 tests 'Sky'"),
        (lambda d: d["nodes"][0]["split"].update(missing=3), "branch 3, which does not exist"),
        (lambda d: d["nodes"][3].update(colour="red"), r"colour.*nodes\[3\]"),
        (lambda d: d.update(classes=["No", "No"]), "class 'No' is listed twice"),
    ],
)
def test_a_damaged_file_says_where_and_why(change, message):
    with pytest.raises(ModelError, match=message):
        storage.decode(changed(change))


@given(st.data())
def test_any_damage_is_refused_or_harmless(data):
    saved = bytearray(storage.encode(grow(3).model))
    for _ in range(data.draw(st.integers(1, 3))):
        saved[data.draw(st.integers(0, len(saved) - 1))] = data.draw(st.sampled_from(b'0159-,"[]e.\xff'))
    try:
        tree = storage.decode(bytes(saved))
    except ModelError as error:
        assert "\n" not in str(error)
    else:
        assert treeviz.render(treeviz.Tree(tree), format="svg").startswith(b"<svg")


def test_a_truncated_file_is_named(tmp_path):
    (tmp_path / "cut.json").write_bytes((VERSION_1 / "tennis.json").read_bytes()[:400])
    with pytest.raises(ModelError, match=r"cut\.json.*truncated"):
        treeviz.load(tmp_path / "cut.json")
