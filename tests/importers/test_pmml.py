"""Against scikit-learn's answers for the models that it exported, and a PMML engine's for the hand-written ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.importers.support import whole

SAVED = Path(__file__).parent / "fixtures" / "pmml"
ANSWERS = json.loads((SAVED / "answers.json").read_bytes())
ROWS, GAPS = pd.DataFrame(ANSWERS["rows"]), pd.DataFrame(ANSWERS["gaps"])


@pytest.fixture
def edited(tmp_path):
    def edit(name, old, new, encoding="utf-8"):
        text = (SAVED / f"{name}.pmml").read_text("utf-8")
        assert old in text
        (tmp_path / "edited.xml").write_text(text.replace(old, new), encoding)
        return tmp_path / "edited.xml"

    return edit


@pytest.mark.parametrize("name", ["tree", "plain_tree", "flat_tree", "like_rpart", "like_chaid", "like_multiway"])
def test_a_tree_gives_its_sources_answers(name):
    tree, theirs = treeviz.load(SAVED / f"{name}.pmml"), ANSWERS[name]
    assert tree.predict(GAPS if name.startswith("like") else ROWS).tolist() == pytest.approx(theirs["predictions"])
    if theirs.get("proba"):
        assert tree.predict_proba(ROWS) == pytest.approx(np.array(theirs["proba"]), abs=1e-8)


@pytest.mark.parametrize(
    "name", ["forest", "regression_forest", "boosted", "boosted_two", "boosted_three", "like_votes"]
)
def test_an_ensemble_gives_its_sources_answers(name):
    ours, theirs = whole(SAVED / f"{name}.pmml", GAPS if name.startswith("like") else ROWS), ANSWERS[name]
    assert ours.labels().tolist() == pytest.approx(theirs["predictions"])
    if theirs.get("proba"):
        assert ours.proba() == pytest.approx(np.array(theirs["proba"]), abs=1e-8)


def test_a_split_that_covers_every_category_gets_no_leaf_for_the_rest():
    assert [node.source_id for node in treeviz.load(SAVED / "like_rpart.pmml").nodes] == [1, 2, 3, 6, 7]


def test_a_score_for_the_rows_that_no_child_takes_is_not_the_nodes_own():
    nodes = treeviz.load(SAVED / "flat_tree.pmml").model.nodes
    assert {node.value for node in nodes if node.split} == {None}


def test_shares_are_not_taken_for_rows():
    assert {node.samples for node in treeviz.load(SAVED / "tree.pmml").nodes} == {None}


def test_derived_fields(edited):
    def load(expression, kind, test):
        made = f'<DerivedField name="d" optype="continuous" dataType="{kind}">{expression}</DerivedField>'
        start = '<Node id="0"><True/>\n'
        first = f'<Node score="no"><SimplePredicate field="d" {test}/></Node><Node score="yes"><True/></Node>'
        return treeviz.load(
            edited("like_multiway", start, f"<LocalTransformations>{made}</LocalTransformations>{start}{first}")
        )

    flag = load('<NormDiscrete field="colour" value="grey"/>', "double", 'operator="greaterThan" value="0.5"')
    assert flag.predict({"colour": ["grey", "红"]}).tolist() == ["no", "yes"]
    cast = load('<FieldRef field="size"/>', "float", 'operator="lessOrEqual" value="0.1"')
    assert cast.predict({"size": [0.1, 0.100000002, 0.10000001]}).tolist() == ["no", "no", "yes"]


def test_counts_and_names_are_kept():
    tree = treeviz.load(SAVED / "like_chaid.pmml")
    assert (tree.target, tree.root.counts) == ("y", {"no": 9, "yes": 8, "maybe": 6})
    assert tree.root.children[1].counts == {"no": 1, "yes": 6, "maybe": 1}
    assert len(treeviz.load(SAVED / "like_multiway.pmml").root.children) == 3


@pytest.mark.parametrize("encoding", ["GBK", "UTF-16"])
def test_other_encodings(encoding, edited):
    path = edited("like_rpart", "UTF-8", encoding, encoding)
    assert "红" in treeviz.load(path).model.features[1].categories


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("like_rpart", "<PMML ", '<!DOCTYPE PMML [<!ENTITY a "b">]><PMML ', "entities"),
        ("like_rpart", "TreeModel", "NeuralNetwork", "NeuralNetwork is not a tree"),
        ("like_rpart", "</PMML>", "", "damaged"),
        ("like_chaid", 'field="age" operator="isMissing"', 'field="size" operator="isMissing"', "compound predicate"),
        ("like_votes", "weightedMajorityVote", "selectFirst", "selectFirst"),
        ("boosted_two", '"logit"', '"probit"', "probit"),
    ],
)
def test_what_is_not_read_is_refused_by_name(name, old, new, words, edited):
    with pytest.raises(treeviz.TreevizError, match=words):
        whole(edited(name, old, new), ROWS)


def test_depth_is_no_obstacle(edited):
    step = '<Node score="no"><SimplePredicate field="age" operator="lessThan" value="{}"/></Node><Node><True/>'
    deep = "".join(map(step.format, range(3000))) + '<Node score="yes"><True/></Node>' + "</Node>" * 3000
    assert len(treeviz.load(edited("like_multiway", '<Node id="1"', deep + '<Node id="1"')).nodes) == 6001
