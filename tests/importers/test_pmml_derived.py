"""PMML's derived fields are followed back to the table's own columns, and SPSS's statistics are kept."""

import json
import math
import random
import re
from pathlib import Path

import pandas as pd
import pytest

import treeviz
from tests.importers.pmml_documents import compound, simple, tag
from treeviz.errors import ModelError

FILES = Path(__file__).parent / "fixtures" / "derived"
SIZE = tag("FieldRef", field="size")


def apply(function, *arguments, **attributes):
    parts = (own if isinstance(own, str) else tag("Constant", str(own), dataType="double") for own in arguments)
    return tag("Apply", *parts, function=function, **attributes)


def document(fields, root, function="classification", derived=""):
    names = re.findall(r'DataField name="(\w+)"', fields)
    schema = (tag("MiningField", name=name, usageType="predicted" if name == "y" else "active") for name in names)
    model = tag("TreeModel", tag("MiningSchema", *schema), root, functionName=function)
    return tag("PMML", "\n", tag("DataDictionary", fields), tag("TransformationDictionary", derived), model)


def field(name, kind="double", *values, optype="continuous"):
    return tag("DataField", *values, name=name, optype=optype, dataType=kind)


def derived(expression, operator, value, kind="double"):
    """A tree that answers yes where the expression passes the test."""
    yes = tag("Node", simple("d", operator, value), score="yes")
    root = tag("Node", "<True/>", yes, tag("Node", "<True/>", score="no"))
    made = tag("DerivedField", expression, name="d", optype="continuous", dataType=kind)
    return document(field("size") + field("age") + field("y", "string"), root, derived=made)


def answers(text, sizes):
    return [None if pd.isna(own) else own for own in treeviz.from_model(text).predict({"size": sizes})]


@pytest.mark.parametrize("name", ["tree", "forest"])
def test_scalers_and_encoders_predict_as_scikit_learn_does(name):
    recorded = json.loads((FILES / "answers.json").read_text("utf-8"))
    ours = list(treeviz.predict(FILES / f"{name}.pmml", recorded["rows"]))
    assert ours == (recorded[name] if name == "tree" else pytest.approx(recorded[name]))


def test_thresholds_are_shown_in_the_tables_own_units():
    tree = treeviz.load(FILES / "tree.pmml").model
    assert {feature.name for feature in tree.tested_features()} == {*"abcdef", "size", "colour"}
    # The table had whole numbers, so each cut lies on a half or a whole.
    assert {"a", "b", "c", "d", "f"} < set(
        re.findall(r"(\w+) [<>≤≥]", rules := treeviz.show(treeviz.Tree(tree), "rules"))
    )
    assert "d ≤ 45 " in rules
    assert all(float(own) % 0.5 == 0 for own in re.findall(r"\b[abcf] [<>≤≥] ([\d.]+)", rules))


@pytest.mark.parametrize(
    ("expression", "function"),
    [
        (apply("ln", SIZE), math.log),
        (apply("sqrt", apply("-", SIZE, 0.1)), lambda size: math.sqrt(size - 0.1)),
        (apply("-", 9.3, SIZE), lambda size: 9.3 - size),
        (apply("/", apply("-", SIZE, 7.7), -0.3), lambda size: (size - 7.7) / -0.3),
        (apply("exp", apply("*", 0.1, SIZE)), lambda size: math.exp(0.1 * size)),
    ],
)
@pytest.mark.parametrize("operator", ["lessThan", "lessOrEqual"])
def test_the_numbers_on_each_side_of_a_threshold_go_as_the_formula_says(expression, function, operator):
    text = derived(expression, operator, 2)
    sizes = [treeviz.from_model(text).model.nodes[0].split.threshold]
    for _ in range(3):
        sizes = [math.nextafter(sizes[0], 0), *sizes, math.nextafter(sizes[-1], 99)]
    expected = [
        "yes" if (function(size) < 2 if operator == "lessThan" else function(size) <= 2) else "no" for size in sizes
    ]
    assert answers(text, sizes) == expected and set(expected) == {"yes", "no"}


def test_a_number_that_a_function_cannot_take_gets_no_answer():
    assert answers(derived(apply("ln", SIZE), "lessOrEqual", 2), [-1, 0, 7, 8]) == [None, None, "yes", "no"]
    assert answers(derived(apply("sqrt", apply("-", 9, SIZE)), "lessOrEqual", 2), [4, 5, 9, 10]) == [
        "no",
        "yes",
        "yes",
        None,
    ]


def test_a_stand_in_for_a_missing_value_is_followed():
    assert answers(derived(apply("ln", SIZE, mapMissingTo=1), "lessOrEqual", 2), [None, 9]) == ["yes", "no"]
    assert answers(derived(apply("ln", SIZE), "lessOrEqual", 2), [None, 1]) == ["no", "yes"]


def test_bins_with_names():
    low = tag("DiscretizeBin", tag("Interval", closure="openOpen", rightMargin=3), binValue="small")
    text = derived(tag("Discretize", low, field="size", defaultValue="large"), "equal", "small", "string")
    assert answers(text, [2.9, 3]) == ["yes", "no"]


def test_a_value_that_a_table_of_codes_lacks_gets_no_answer():
    rows = (tag("row", tag("in", code), tag("out", value)) for code, value in (("1.0", "5"), ("2", "0")))
    pair = tag("FieldColumnPair", field="size", column="in")
    text = derived(tag("MapValues", pair, tag("InlineTable", *rows), outputColumn="out"), "greaterThan", 1)
    assert answers(text, [1, 2, 3]) == ["yes", "no", None]


@pytest.mark.parametrize("expression", [apply("/", SIZE, tag("FieldRef", field="age")), apply("abs", SIZE)])
def test_what_cannot_be_undone_is_a_feature_of_its_own(expression, caplog):
    tree = treeviz.from_model(derived(expression, "lessOrEqual", 2))
    assert "'d' cannot be undone" in caplog.text
    assert list(tree.predict({"d": [2, 3]})) == ["yes", "no"]
    with pytest.raises(treeviz.TreevizError, match="no column 'd'"):
        tree.predict({"size": [1], "age": [2]})


def spss_node(predicate, takes_missing, *children, counts=None, **statistics):
    """A node as SPSS writes one: a range is an `and`, and a last surrogate says where missing values go."""
    tests = tag("Extension", tag("X-Node", tag("X-NodeStats", **statistics))) if statistics else ""
    if predicate:
        predicate = compound("surrogate", predicate, "<True/>" if takes_missing else "<False/>")
    shares = (tag("ScoreDistribution", value=code, recordCount=count) for code, count in enumerate(counts, 1))
    score = 1 + counts.index(max(counts))
    return tag("Node", tests, predicate or "<True/>", *shares, *children, score=score, recordCount=sum(counts))


def chaid(top="lessOrEqual", bottom="greaterThan", missing=""):
    ranges = [
        spss_node(compound("and", "<True/>", simple("age", top, 30)), False, counts=[18, 2]),
        spss_node(compound("and", simple("age", bottom, 30), simple("age", top, 50)), not missing, counts=[12, 8]),
        spss_node(compound("and", simple("age", bottom, 50), "<True/>"), False, counts=[3, 17]),
    ]
    root = spss_node("", False, *ranges, missing, counts=[33, 27], adjPValue="3.6e-004", chiSquare=23.03, df1=2)
    labels = (tag("Value", value=code, displayValue=name) for code, name in ((1, "stayed"), (2, "left")))
    return document(field("age") + field("y", "integer", *labels, optype="categorical"), root)


def test_an_spss_node_keeps_its_ranges_together_with_their_test():
    tree = treeviz.from_model(chaid())
    root = tree.model.nodes[0]
    assert (len(root.children), root.p_value, root.statistic) == (3, 0.00036, 23.03)
    assert tree.model.shown_classes() == ("stayed", "left")
    leaves = tree.apply({"age": [30, 30.5, 50, 51, None]})
    assert [tree.model.nodes[leaf].counts for leaf in leaves] == [(18, 2), (12, 8), (12, 8), (3, 17), (12, 8)]


def test_missing_values_may_have_a_branch_of_their_own():
    alone = spss_node(simple("age", "isMissing"), False, counts=[0, 4])
    tree = treeviz.from_model(chaid(missing=alone))
    assert len(tree.root.children) == 4 and list(tree.predict({"age": [None, 40]})) == [2, 1]


def test_a_test_of_several_branches_is_not_put_on_one_link_of_a_chain():
    root = treeviz.from_model(chaid("lessThan", "greaterOrEqual")).model.nodes[0]
    assert (len(root.children), root.p_value, root.notes) == (2, None, ("adjusted p of all 3 branches = 0.00036",))


def test_ranges_of_codes_take_names():
    tree = treeviz.from_model(chaid(), categories={"age": {20: "young", 40: "middle", 60: "old"}})
    assert list(tree.apply({"age": ["young", "middle", "old"]})) == [1, 2, 3]


def test_spss_gives_a_mean_its_spread_and_an_f():
    def node(predicate, rows, mean, deviation, *children, **test):
        stated = tag("X-RegInfo", mean=mean, stdDev=deviation) + (tag("X-NodeStats", **test) if test else "")
        return tag("Node", tag("Extension", tag("X-Node", stated)), predicate, *children, score=mean, recordCount=rows)

    # The rows are 1, 2, 3 and 5, 6, 7.
    low, high = node(simple("age", "lessOrEqual", 3), 3, 2, 1), node(simple("age", "greaterThan", 3), 3, 6, 1)
    root = node("<True/>", 6, 4, math.sqrt(5.6), low, high, adjPValue=0.008, fStats=24, df1=1, df2=4)
    nodes = treeviz.from_model(document(field("age") + field("y"), root, "regression")).model.nodes
    assert [own.variance for own in nodes] == pytest.approx([28 / 6, 2 / 3, 2 / 3])
    assert (nodes[0].p_value, nodes[0].statistic) == (0.008, 24)


def test_an_ordinal_field_of_words_is_cut_in_its_order():
    sizes = field("size", "string", *(tag("Value", value=own) for own in "SML"), optype="ordinal")
    root = tag(
        "Node", "<True/>", tag("Node", simple("size", "lessThan", "L"), score="yes"), tag("Node", "<True/>", score="no")
    )
    assert answers(document(sizes + field("y", "string"), root), list("SML")) == ["yes", "yes", "no"]


@pytest.mark.parametrize("name", ["tree", "forest", "spss"])
def test_damaged_files(name, tries=60):
    text = chaid() if name == "spss" else (FILES / f"{name}.pmml").read_text("utf-8")
    pick = random.Random(name)
    # A tree's many nodes would otherwise take nearly all of the damage.
    end = len(text) if name == "spss" else text.index("<Node") + 600
    values = [found.span(1) for found in re.finditer(r'(?:="|>)([^"<>\n]++)(?:"|</)', text[:end])]
    odd = ["", "0", "-1", "1e308", "1e-320", "NaN", "INF", "x", "ln", "sqrt", "exp", "float", "integer", "string"]
    for _ in range(tries):
        start, stop = pick.choice(values)
        value = pick.choice([pick.choice(odd), text[slice(*pick.choice(values))]])
        try:
            assert str(treeviz.from_model(text[:start] + value + text[stop:]))
        except ModelError as error:
            assert "\n" not in str(error)
