"""Files that were saved in version 2 of model.json. They never change, and every later release opens them whole."""

import json
from pathlib import Path

import pytest

import treeviz
from treeviz.model import storage

VERSION_2 = Path(__file__).parents[1] / "fixtures" / "version-2"
FILES = sorted(VERSION_2.glob("*.json"))
# The fields that version 2 added, under the key of the record that holds them.
ADDED = {
    "": "class_names decoded target_notation mimics",
    "features": "notation span",
    "notation": "prefix unit whole flag ordered moment fraction decimal thousands date_order missing lenient exact",
    "nodes": "rows notes truncated",
    "counts": "size at amounts",
    "training": "prefer root_split pre_pruned keep_ties class_factors",
    "origin": "values coded",
    "member": "output rule link base includes_base",
    "mimics": "model agreement folds rows",
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_version_2_files_open_whole(path):
    tree = treeviz.load(path)
    assert storage.encode(tree.model) == path.read_bytes().replace(b'"version": 2', b'"version": 3')
    assert treeviz.render(tree, format="svg")


def test_the_files_use_every_field_that_version_2_added():
    used, pending = set(), [("", json.loads(path.read_bytes())) for path in FILES]
    while pending:
        holder, value = pending.pop()
        if isinstance(value, dict):
            used.update((holder, key) for key in value)
            pending += value.items()
        elif isinstance(value, list):
            pending += [(holder, item) for item in value]
    assert {(holder, key) for holder, keys in ADDED.items() for key in keys.split()} - used == set()


def test_a_version_2_file_reads_rows_as_its_table_was_written():
    tree = treeviz.load(VERSION_2 / "notations.json")
    rows = {"price": ["€1.250", "€12.250"], "size": ["L", "L"]}
    assert tree.predict(rows).tolist() == [15.5, 55.5]  # the means of sizes M and L, under and over €6,750.50
