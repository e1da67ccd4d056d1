"""econml's trees. The models and their answers are those that record_econml.py recorded from econml 0.17."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import treeviz
from treeviz.errors import ModelError

RECORD = json.loads((Path(__file__).parent / "fixtures" / "econml.json").read_text())
ROWS = np.array(RECORD["rows"])
PICKED = {"interpreter": {"output_index": 1}, "causal forest": {"tree": 2}}


def rebuilt(value):
    if isinstance(value, list):
        return list(map(rebuilt, value))
    if isinstance(value, dict) and "arrays" in value:
        return SimpleNamespace(**{name: np.array(own)[()] for name, own in value["arrays"].items()})
    if not isinstance(value, dict) or "classes" not in value:
        return value
    kind = object
    for name in reversed(value["classes"]):
        kind = type(name, (kind,), {"__module__": "econml"})
    model = kind()
    vars(model).update({name: rebuilt(own) for name, own in value["attributes"].items()})
    return model


def imported(name):
    return treeviz.from_model(rebuilt(RECORD["cases"][name]["model"]), **PICKED.get(name, {}))


@pytest.mark.parametrize("name", RECORD["cases"])
def test_each_row_gets_econmls_answer_and_the_tree_is_saved_whole(name, tmp_path):
    tree = imported(name)
    assert tree.predict(ROWS) == pytest.approx(RECORD["cases"][name]["answers"])
    treeviz.render(tree, [tmp_path / f"t.{kind}" for kind in ("json", "pdf", "dot", "html")])
    assert treeviz.load(tmp_path / "t.json") == tree


def test_groups_have_econmls_intervals_at_its_level():
    tree = imported("interpreter")
    nodes = RECORD["cases"]["interpreter"]["model"]["attributes"]["node_dict_"]
    for row in treeviz.leaves(tree).rows:
        own = nodes[tree.nodes[row["node"]].source_id]
        expected = [own["mean"][1], own["ci"][0][1], own["ci"][1][1]]
        assert [row["effect"], row["effect_low"], row["effect_high"]] == pytest.approx(expected)
    figure = treeviz.render(tree, format="svg").decode()
    assert "90% CI" in figure
    assert "95%" not in figure
    assert "dashes mark no effect" in figure


def test_a_policys_splits_show_effects_before_costs_as_its_leaves_do():
    tree = imported("policy interpreter")
    assert tree.model.nodes[0].value == pytest.approx(max(RECORD["overall effects"]))
    assert tree.class_names == ["control", "treatment 1", "treatment 2"]
    assert "best treatment, against control" in str(tree)


def test_an_honest_tree_says_whose_rows_it_counts():
    assert "half of the rows that did not choose the splits" in str(imported("policy tree"))


@pytest.mark.parametrize("call", [treeviz.score, treeviz.explain, treeviz.recount])
def test_what_needs_true_values_is_refused(call):
    with pytest.raises(ModelError, match="true effect"):
        call(imported("interpreter"), ROWS, y=np.zeros(len(ROWS)))


def test_an_estimator_without_trees_is_sent_to_the_interpreter():
    with pytest.raises(ModelError, match="SingleTreeCateInterpreter"):
        treeviz.from_model(rebuilt({"classes": ["LinearDML"], "attributes": {}}))


def test_a_leaf_table_gives_each_effect_once_and_a_policys_choice_too():
    assert str(treeviz.leaves(imported("interpreter"))).splitlines()[0].count("Effect") == 1
    assert "Treatment" in str(treeviz.leaves(imported("policy interpreter"))).splitlines()[0]
