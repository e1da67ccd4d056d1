import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import treeviz
from tests.trees import chain, grow, names, trees
from treeviz.errors import ModelError
from treeviz.model import storage
from treeviz.model.counts import SparseCounts
from treeviz.model.notation import Notation
from treeviz.model.training import Training

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs" / "model.schema.json").read_text("utf-8"))
VERSION_1 = ROOT / "tests" / "fixtures" / "version-1"


@given(trees())
def test_saving_and_loading_loses_nothing(tree):
    saved = storage.encode(tree.model)
    assert storage.decode(saved) == tree.model
    jsonschema.validate(json.loads(saved), SCHEMA)


notations = st.builds(Notation, prefix=names, unit=names, whole=st.booleans(), missing=st.none() | st.tuples(names))


@st.composite
def version_2_trees(draw):
    """Trees with every field that version 2 added."""
    tree = draw(trees(most_splits=6)).model
    size, sparse = len(tree.classes), draw(st.booleans())
    factors = draw(st.tuples(*[st.sampled_from([0.5, 1.0, 3.0])] * size))

    def counts(amounts):
        at = tuple(position for position, amount in enumerate(amounts) if amount)
        return SparseCounts(size, at, tuple(amounts[position] for position in at)) if sparse else tuple(amounts)

    def weighted(node):
        weights = [count * factor for count, factor in zip(node.counts, factors, strict=True)]
        node = replace(node, rows=counts(node.counts), counts=counts(weights), weight=sum(weights))
        if not node.children and draw(st.booleans()):
            return replace(node, truncated=True, label=None, notes=draw(st.tuples(names)))
        return node

    def noted(feature):
        return replace(feature, notation=replace(draw(notations), ordered=feature.kind == "categorical"))

    return replace(
        tree,
        class_names=tuple(draw(st.lists(names, min_size=size, max_size=size, unique=True))),
        decoded=draw(st.sampled_from([(), tuple(range(size)), tuple(at / 2 for at in range(size))])),
        features=tuple(map(noted, tree.features)),
        target_notation=draw(notations),
        training=Training("cart", "gini", class_weight="balanced", class_factors=factors),
        nodes=tuple(map(weighted, tree.nodes)),
    )


@given(version_2_trees())
def test_saving_and_loading_loses_nothing_of_version_2(tree):
    saved = storage.encode(tree)
    loaded = storage.decode(saved)
    assert loaded == tree
    assert list(map(type, loaded.labels())) == list(map(type, tree.labels()))
    jsonschema.validate(json.loads(saved), SCHEMA)


def test_sparse_counts_read_as_a_tuple_does():
    counts, size = (0.0, 2.0, 0.0, 5.0), 4
    sparse = SparseCounts(size, (1, 3), (2.0, 5.0))
    assert (tuple(sparse), sparse[1:3], sparse.index(5.0)) == (counts, counts[1:3], 3)
    assert [sparse[at] for at in range(-size, size)] == [*counts, *counts]
    with pytest.raises(IndexError):
        sparse[size]


def test_rows_that_reach_a_truncated_node_get_no_answer():
    tree = treeviz.Tree(storage.decode(changed(lambda d: d["nodes"][2].update(truncated=True))))
    rows = {"Outlook": ["Sunny", "Sunny", "Sunny"], "Humidity": ["High", "Normal", None], "Wind": ["Weak"] * 3}
    assert tree.predict(rows).tolist() == [None, "Yes", None]
    assert np.isnan(tree.predict_proba(rows)).all(axis=1).tolist() == [True, False, True]
    assert treeviz.score(tree, rows, ["No", "Yes", "No"]).unanswered == 2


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
    assert json.loads(storage.encode(tree.model)) == json.loads(path.read_bytes()) | {"version": 3}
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
        (lambda d: d.update(version=4), "format version 4.*upgrade"),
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
        (lambda d: d.update(class_names=["a"]), "1 class names for 2 classes"),
        (lambda d: d.update(class_names=["a", "a"]), "class name 'a' is listed twice"),
        (lambda d: d["features"][0].update(notation={"moment": "time"}), "'Outlook' is categorical"),
        (lambda d: d["nodes"][1].update(truncated=True), "node 1 is marked as truncated"),
        (lambda d: d["nodes"][2].update(rows=[3, 0]), "node 2 has rows, which belong beside"),
        (lambda d: d["nodes"][2].update(rows=[2, 0], weight=3), "node 2 has rows that add up to 2, not 3"),
        (lambda d: d["nodes"][2].update(counts={"size": 2, "at": [2], "amounts": [3]}), "node 2 has counts whose"),
        (lambda d: d["nodes"][2].update(counts={"size": 2, "at": [0], "amounts": []}), "node 2 has counts whose"),
        (lambda d: d["nodes"][2].update(counts={"size": 10**30, "at": [], "amounts": []}), "where 2 are needed"),
        (lambda d: d["nodes"][1].update(counts={"size": 2, "at": [0], "amounts": [5]}), "node 0 holds 5 of class"),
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
