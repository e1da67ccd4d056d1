"""Against models that PySpark saved and the answers that it gave; fixtures/make_spark.py made both."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.importers.support import as_trees, branches, reached, values, whole, whole_importances

SAVED = Path(__file__).parent / "fixtures" / "spark"
ANSWERS = json.loads((SAVED / "answers.json").read_text("utf-8"))
PROBES = pd.DataFrame(ANSWERS["probes"], columns=ANSWERS["columns"])
# A model saved without its pipeline knows neither.
NAMES = {"feature_names": ["size", "age", "colour", "shape"], "categories": ANSWERS["indexed"]}


def leaf_numbers(tree, rows):
    """Spark counts leaves from the left."""
    order = sorted(node.source_id for node in tree.nodes if node.is_leaf)
    return [order.index(node.source_id) for node in reached(tree, rows)]


@pytest.mark.parametrize("name", ["tree", "pipeline", "forest", "boosted", "search", "min_max"])
def test_every_row_reaches_the_leaf_that_spark_reports(name):
    rows = PROBES
    if name == "pipeline":
        rows = pd.DataFrame(ANSWERS["probes"] + ANSWERS["odd"], columns=ANSWERS["columns"])
    trees = as_trees(SAVED / name, "all", **(NAMES if name in ("tree", "boosted") else {}))
    for index, (tree, theirs) in enumerate(zip(trees, ANSWERS["models"][name], strict=True)):
        assert leaf_numbers(tree, rows) == theirs["leaves"]
        ours = [node.value if node.label is None else node.label for node in reached(tree, rows)]
        weight = ANSWERS["tree_weights"][index] if name == "boosted" else 1
        assert ours == pytest.approx(np.multiply(theirs["predictions"], weight))


@pytest.mark.parametrize(("name", "names"), [("forest", {}), ("boosted", NAMES)])
def test_an_ensemble_answers_as_spark_does(name, names):
    theirs = json.loads((SAVED / "whole.json").read_bytes())[name]
    assert whole(SAVED / name, PROBES[:60], **names).proba() == pytest.approx(np.array(theirs["proba"]))
    assert sorted(whole_importances(SAVED / name)) == pytest.approx(sorted(theirs["importances"]))


def test_counts_entropy_and_gain_are_sparks():
    root = treeviz.load(SAVED / "tree", class_names=ANSWERS["labels"]).root
    training = pd.DataFrame(ANSWERS["training"], columns=ANSWERS["columns"])
    assert root.counts == training.groupby("kind").w.sum().to_dict()
    assert (root.samples, root.weight) == (300, training.w.sum())
    assert (root.entropy, root.gain) == pytest.approx((ANSWERS["root"]["entropy"], ANSWERS["root"]["gain"]))


def test_a_pipeline_gives_names_and_original_units():
    tree = treeviz.load(SAVED / "pipeline")
    assert (tree.target, tree.classes, tree.features) == ("kind", ANSWERS["labels"], ["colour", "size", "age", "shape"])
    assert branches(tree)[0][-5:] == " 1.85"
    assert "colour: 蓝" in branches(tree)
    recounted = treeviz.recount(tree, pd.DataFrame(ANSWERS["training"], columns=ANSWERS["columns"]))
    assert [node.counts for node in recounted.nodes] == [node.counts for node in tree.nodes]


def test_a_regression_tree_has_its_mean_and_variance():
    tree = treeviz.load(SAVED / "search")
    assert tree.target == "price"
    assert tree.root.variance > tree.root.error_reduction > 0


def test_boosted_trees_have_no_class_counts():
    tree = treeviz.load(SAVED / "boosted", tree=1)
    assert (tree.model.task, tree.root.samples, tree.root.entropy, tree.root.variance) == ("score", 300, None, None)


def test_models_of_the_rdd_api():
    names = {
        "feature_names": ["size", "age", "colour"],
        "categories": {"colour": ["red", "green", "蓝", "grey", "pink"]},
    }
    tree = treeviz.load(SAVED / "rdd_tree", **names)
    assert [tree.classes[node.label] for node in reached(tree, PROBES)] == ANSWERS["models"]["rdd_tree"]
    total = sum(values(tree, PROBES) for tree in as_trees(SAVED / "rdd_boosted", "all", **names))
    assert total == pytest.approx(ANSWERS["models"]["rdd_boosted"])


def test_what_is_not_a_tree_is_refused_by_name():
    with pytest.raises(treeviz.TreevizError, match="StandardScalerModel is not a tree"):
        treeviz.load(next((SAVED / "pipeline" / "stages").glob("*Scaler*")))


def test_a_pipeline_that_starts_from_a_vector(tmp_path):
    folder = shutil.copytree(SAVED / "search" / "bestModel", tmp_path / "model")
    file = next(folder.glob("metadata/part-*"))
    metadata = json.loads(file.read_text())
    del metadata["paramMap"]["stageUids"][0]
    file.write_text(json.dumps(metadata))
    assert treeviz.load(folder, feature_names=["size", "age", "doors"]) == treeviz.load(SAVED / "search")


def test_an_unknown_stage_leaves_features_numbered(tmp_path, caplog):
    folder = shutil.copytree(SAVED / "pipeline", tmp_path / "model")
    metadata = next(folder.glob("stages/*Scaler*/metadata/part-*"))
    metadata.write_text(metadata.read_text().replace("StandardScalerModel", "PCAModel"))
    assert treeviz.load(folder).features == [f"x{index} (transformed)" for index in range(8)]
    assert "through PCAModel" in caplog.text
    with pytest.raises(treeviz.TreevizError, match="no column"):
        treeviz.predict(folder, pd.DataFrame(np.ones((1, 8)), columns=list("abcdefgh")))


def test_a_lone_trees_class_thresholds_choose_its_labels(tmp_path):
    folder = shutil.copytree(SAVED / "tree", tmp_path / "model")
    file = next(folder.glob("metadata/part-*"))
    metadata = json.loads(file.read_text())
    metadata["paramMap"]["thresholds"] = [0.01, 0.98, 0.98]
    file.write_text(json.dumps(metadata))
    root = treeviz.load(folder).root
    assert (treeviz.load(SAVED / "tree").root.prediction, root.prediction) == (1, 0)


@pytest.mark.parametrize("part", ["data", "metadata", "treesMetadata"])
def test_a_folder_copied_in_part_is_refused(part, tmp_path):
    folder = shutil.copytree(SAVED / "boosted", tmp_path / "model")
    file = next((folder / part).iterdir())
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(treeviz.TreevizError, match="damaged"):
        treeviz.load(folder)
    file.unlink()
    with pytest.raises(treeviz.TreevizError, match="no part files"):
        treeviz.load(folder)
