"""PMML's rules for missing, invalid and outlying values, against JPMML's recorded answers and the standard."""

import json
from pathlib import Path

import numpy as np
import pytest

import treeviz
from tests.exporters.test_code import by_python, by_sql
from tests.importers.pmml_documents import CLASSES, compound, document, rows, simple, tag
from treeviz.importers.opening import open_trees
from treeviz.model import storage
from treeviz.options.given import Options

JPMML = json.loads((Path(__file__).parent / "fixtures" / "pmml" / "rules.json").read_bytes())
ROWS = rows()


def plain(answers):
    """Answers as they were recorded: None for no answer, and numbers rounded."""
    return [None if own != own else round(own, 6) if isinstance(own, float) else own for own in list(answers)]


def reloaded(tree):
    return treeviz.Tree(storage.decode(storage.encode(tree.model)))


def assert_as_jpmml(text, recorded):
    """A row gets JPMML's answer. It may get none if it has an invalid value, or if the tree says that it is partial."""
    is_partial = any(tree.origin.partial for tree in open_trees(text, Options.of(tree="all")))
    for row, ours, theirs in zip(ROWS, plain(treeviz.predict(text, ROWS).tolist()), recorded, strict=True):
        allowed = [*theirs, None] if isinstance(theirs, list) else [theirs, *[None] * is_partial]
        assert ours in allowed, row


@pytest.mark.parametrize("seed", range(len(JPMML["trees"])))
def test_a_tree_answers_as_jpmml_does_in_every_form(seed):
    text = document(seed) + "\n"
    assert_as_jpmml(text, JPMML["trees"][seed])
    wanted = plain(treeviz.predict(text, ROWS).tolist())
    tree = reloaded(treeviz.from_model(text))
    counted = reloaded(treeviz.recount(tree, ROWS, [CLASSES[at % 3] if tree.classes else at for at in range(40)]))
    assert plain(tree.predict(ROWS).tolist()) == wanted
    assert plain(counted.predict(ROWS).tolist()) == wanted
    assert plain(by_python(tree, ROWS)) == wanted
    assert plain(by_sql(tree, ROWS)) == wanted
    if tree.classes:
        assert np.allclose(counted.predict_proba(ROWS), tree.predict_proba(ROWS), equal_nan=True)


@pytest.mark.parametrize("seed", range(len(JPMML["forests"])))
def test_a_forest_answers_as_jpmml_does(seed):
    assert_as_jpmml(document(seed, forest=True) + "\n", JPMML["forests"][seed])


def leaf(predicate, score, *inside, **attributes):
    return tag("Node", predicate, *inside, score=score, **attributes)


def shares(low, high, **attributes):
    counts = {"low": low, "high": high}
    return "".join(tag("ScoreDistribution", value=name, recordCount=n, **attributes) for name, n in counts.items())


AT_1 = leaf(simple("x", "lessOrEqual", 1), "low") + leaf(simple("x", "greaterThan", 1), "high")


def tree_model(nodes=AT_1, mining=None, root=None, **attributes):
    fields = [tag("MiningField", name="x", **(mining or {})), tag("MiningField", name="z")]
    schema = tag("MiningSchema", tag("MiningField", name="y", usageType="target"), *fields)
    return tag(
        "TreeModel", schema, tag("Node", "<True/>", nodes, **(root or {})), functionName="classification", **attributes
    )


def pmml(model, declared="", kind="double"):
    fields = [tag("DataField", declared, name="x", dataType=kind), tag("DataField", name="z", dataType="double")]
    classes = tag("Value", value="low") + tag("Value", value="high")
    return tag("PMML", tag("DataDictionary", *fields, tag("DataField", classes, name="y")), model) + "\n"


SENTINEL = tag("Value", value=-999, property="missing")
INTERVAL = tag("Interval", closure="closedClosed", leftMargin=0, rightMargin=10)
FILL = {"missingValueReplacement": 5}


@pytest.mark.parametrize(
    ("declared", "mining", "first"),
    [
        (SENTINEL, FILL, "high"),
        (SENTINEL, {}, ""),
        ("", FILL | {"outliers": "asMissingValues", "lowValue": 0, "highValue": 10}, "high"),
        ("", {"outliers": "asExtremeValues", "lowValue": 0.2, "highValue": 10}, "low"),
        (INTERVAL, FILL | {"invalidValueTreatment": "asMissing"}, "high"),
        (INTERVAL, {"invalidValueTreatment": "asValue", "invalidValueReplacement": 3}, "high"),
        (INTERVAL, {"invalidValueTreatment": "asIs"}, "low"),
        (INTERVAL, FILL, ""),
    ],
)
def test_odd_values_on_the_command_line(declared, mining, first, cli, tmp_path):
    (tmp_path / "m.pmml").write_text(pmml(tree_model(mining=mining), declared))
    (tmp_path / "x.csv").write_text("x\n-999\n0.5\n")
    assert cli("render", "m.pmml", "-o", "m.json").code == 0
    for model in ("m.pmml", "m.json"):
        lines = cli("predict", model, "x.csv").out.splitlines()[1:]
        assert [line.split(",")[0] for line in lines] == [first, "low"]
        one = cli("predict", model, "--row", "x=-999")
        assert (f"prediction: {first}" if first else "no answer") in one.out + one.err


def test_invalid_rows_are_reported_and_counted_only_at_the_root(caplog):
    tree = treeviz.recount(pmml(tree_model(), INTERVAL), {"x": [11, 0, 5], "y": ["high", "low", "high"]})
    assert [node.samples for node in reloaded(tree).nodes] == [3, 1, 1]
    assert "1 row has a value that the model declares invalid (x = '11')" in caplog.text


def test_a_word_that_stands_for_a_missing_number():
    tree = treeviz.from_model(pmml(tree_model(mining=FILL), tag("Value", value="not asked", property="missing")))
    table = [{"x": "not asked"}, {"x": "0"}]
    assert tree.predict(table).tolist() == by_python(tree, table) == ["high", "low"]


@pytest.mark.parametrize(("treatment", "answer"), [("returnInvalid", None), ("asMissing", "high"), ("asIs", "low")])
def test_a_fraction_is_no_valid_integer(treatment, answer):
    tree = treeviz.from_model(pmml(tree_model(mining=FILL | {"invalidValueTreatment": treatment}), kind="integer"))
    table = [{"x": 0.5}, {"x": 1}]
    assert tree.predict(table).tolist() == by_python(tree, table) == by_sql(tree, table) == [answer, "low"]


def with_surrogates(**attributes):
    sides = [("lessThan", "low", 6), ("greaterOrEqual", "high", 4)]
    nodes = "".join(
        leaf(compound("surrogate", simple("x", sign, 5), simple("z", sign, 5)), score, id=score, recordCount=count)
        for sign, score, count in sides
    )
    return pmml(tree_model(nodes, root={"score": "low", "defaultChild": "low"}, **attributes))


def test_a_surrogate_comes_before_the_default_child(cli, tmp_path):
    tree = treeviz.from_model(with_surrogates(missingValueStrategy="defaultChild"), feature_names={"z": "spare"})
    table = {"x": [None, None, None, 1], "spare": [9, 1, None, 9]}
    assert tree.predict(table).tolist() == ["high", "low", "low", "low"]
    assert [node.samples for node in treeviz.recount(tree, table, ["high"] * 4).nodes] == [4, 3, 1]
    tree.save(tmp_path / "m.json")
    assert cli("predict", "m.json", "--row", "spare=9").out.startswith("x --(missing, so ≥ 5)--> high\n")


COUNTED = shares(5, 7) + "".join(
    leaf(simple("x", sign, 1), score, shares(*counts))
    for sign, score, counts in [("lessOrEqual", "low", (4, 0)), ("greaterThan", "high", (1, 7))]
)


@pytest.mark.parametrize(
    ("strategy", "no_child", "answer", "proba"),
    [
        # The node's score is the answer, though the other class has more of its rows.
        ("lastPrediction", None, "low", [5 / 12, 7 / 12]),
        ("none", "returnLastPrediction", "low", [5 / 12, 7 / 12]),
        # 4/12 of (1, 0) and 8/12 of (1/8, 7/8).
        ("weightedConfidence", None, "high", [5 / 12, 7 / 12]),
        ("none", None, None, [np.nan] * 2),
        ("nullPrediction", "returnLastPrediction", None, [np.nan] * 2),
        ("aggregateNodes", None, None, [np.nan] * 2),
    ],
)
def test_each_strategy_for_a_missing_value(strategy, no_child, answer, proba, cli, tmp_path):
    model = tree_model(COUNTED, root={"score": "low"}, missingValueStrategy=strategy, noTrueChildStrategy=no_child)
    treeviz.from_model(pmml(model)).save(tmp_path / "m.json")
    tree = treeviz.load(tmp_path / "m.json")
    assert tree.predict({"x": [None, 0]}).tolist() == [answer, "low"]
    assert tree.predict_proba({"x": [None]})[0] == pytest.approx(proba, nan_ok=True)
    told = cli("predict", "m.json", "--row", "x=").out
    assert (f"prediction: {answer}" if answer else "no answer\n") in told


def test_confidences_that_are_not_shares_give_no_answer(caplog):
    nodes = COUNTED.replace('recordCount="4"', 'recordCount="4" confidence="0.8"')
    tree = treeviz.from_model(pmml(tree_model(nodes, missingValueStrategy="weightedConfidence")))
    assert tree.predict({"x": [None]}).tolist() == [None]
    assert "cannot follow all of the file's rules" in caplog.text


def forest(*trees, **rules):
    schema = tree_model()[: tree_model().index("<Node")].partition(">")[2]
    segments = tag("Segmentation", *(tag("Segment", "<True/>", own) for own in trees), **rules)
    return pmml(tag("MiningModel", schema, segments, functionName="classification"))


@pytest.mark.parametrize(
    ("silent", "rules", "answer"),
    [
        (1, {}, "high"),
        (3, {}, None),
        (3, {"missingPredictionTreatment": "skipSegment"}, "high"),
        (3, {"missingPredictionTreatment": "skipSegment", "missingThreshold": 0.5}, None),
        (1, {"missingPredictionTreatment": "returnMissing"}, None),
    ],
)
def test_trees_without_an_answer_in_a_vote(silent, rules, answer):
    trees = [tree_model()] * silent + [tree_model(AT_1.replace('"x"', '"z"'))] * 2
    text = forest(*trees, multipleModelMethod="majorityVote", **rules)
    assert treeviz.predict(text, {"x": [None], "z": [2]}).tolist() == [answer]


def test_a_tree_that_treeviz_cannot_follow_is_not_left_out_of_the_vote():
    on_z = tree_model(AT_1.replace('"x"', '"z"'))
    text = forest(tree_model(missingValueStrategy="aggregateNodes"), on_z, on_z, multipleModelMethod="majorityVote")
    assert treeviz.predict(text, {"x": [None, 0], "z": [2, 2]}).tolist() == [None, "high"]


def test_trees_that_treat_a_field_differently_answer_only_alone():
    clipped = tree_model(mining={"outliers": "asExtremeValues", "lowValue": 2, "highValue": 3})
    text = forest(tree_model(), clipped, multipleModelMethod="majorityVote")
    assert [treeviz.predict(text, {"x": [0]}, tree=tree)[0] for tree in (0, 1)] == ["low", "high"]
    with pytest.raises(treeviz.TreevizError, match="treat the values of 'x' differently"):
        treeviz.predict(text, {"x": [0]})


def stated(counts, probabilities):
    pairs = zip(("low", "high"), counts, probabilities, strict=True)
    return "".join(tag("ScoreDistribution", value=name, recordCount=n, probability=p) for name, n, p in pairs)


def stated_tree(root, first, second):
    nodes = stated(*root) + leaf(simple("x", "lessOrEqual", 1), "low", stated(*first))
    return treeviz.from_model(pmml(tree_model(nodes + leaf("<True/>", "high", stated(*second)))))


def test_counts_that_each_hold_the_nodes_total():
    tree = stated_tree(((12, 12), (0.5, 0.5)), ((3, 3), (1, 0)), ((9, 9), (0.333, 0.667)))
    assert [tuple(node.counts.values()) for node in tree.nodes] == [(6, 6), (3, 0), (3, 6)]
    assert tree.root.gain == pytest.approx(1 - 0.75 * 0.918296)


def test_counts_that_contradict_the_probabilities_are_dropped():
    tree = stated_tree(((6, 6), (0.5, 0.5)), ((1, 2), (1, 0)), ((5, 4), (0.25, 0.75)))
    assert {node.counts for node in tree.nodes} == {None}
    assert tree.predict_proba({"x": [2]}).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('<MiningField name="x"', '<MiningField name="x" winsorise="1"', "'winsorise' of PMML's MiningField"),
        ('<MiningField name="x"', '<MiningField name="x" outliers="asZero"', "outliers='asZero'"),
        ('<DataField name="x"', '<DataField name="x" unit="kg"', "'unit' of PMML's DataField"),
        ('property="missing"', 'property="odd"', "property='odd'"),
        ('<Node score="low">', '<Node score="low" cost="2">', "'cost' of PMML's Node"),
        ('<Node score="low">', '<Node score="low"><Regression/>', "Regression in PMML's Node"),
        ('operator="lessOrEqual"', 'operator="lessOrEqual" tolerance="1"', "'tolerance' of PMML's SimplePredicate"),
        ('operator="lessOrEqual"', 'operator="near"', "operator='near'"),
        ("<Node><True/>", "<Node><False/>", "root Node whose predicate is True"),
        ("<TreeModel", '<TreeModel missingValueStrategy="guess"', "missingValueStrategy='guess'"),
        ("<TreeModel", '<TreeModel isScorable="false"', "isScorable"),
    ],
)
def test_what_is_not_understood_is_named(old, new, words):
    text = pmml(tree_model(), SENTINEL)
    assert old in text
    with pytest.raises(treeviz.TreevizError, match=words):
        treeviz.from_model(text.replace(old, new))


def test_what_is_harmless_is_passed_over():
    text = pmml(tree_model())
    extra = '<Extension name="a"><Node score="odd"/></Extension><Partition name="p"/>'
    assert treeviz.from_model(text.replace("<True/>", "<True/>" + extra)) == treeviz.from_model(text)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda split, x: split["surrogates"][0].update(leads_to=[0, 2]), "branch 2, which does not exist"),
        (lambda split, x: split["surrogates"][0].update(leads_to=[0]), "where each of its branches leads"),
        (lambda split, x: split["surrogates"][0]["split"].update(feature="w"), "'w', which is not among"),
        (lambda split, x: split.update(missing_stop="abstain"), "both a branch and a stop"),
        (lambda split, x: x.update(treatments=[{"of": "unseen", "becomes": "missing"}]), "does not suit"),
        (lambda split, x: x.update(treatments=[{"of": "range", "becomes": "value"}]), "not one of its values"),
    ],
)
def test_saved_rules_that_do_not_hang_together_are_refused(edit, words):
    saved = json.loads(storage.encode(treeviz.from_model(with_surrogates(missingValueStrategy="defaultChild")).model))
    edit(saved["nodes"][0]["split"], saved["features"][0])
    with pytest.raises(treeviz.TreevizError, match=words):
        storage.decode(json.dumps(saved))
