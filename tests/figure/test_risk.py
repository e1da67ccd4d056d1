"""A tree of rates, with its leaf table and its rules."""

import io

import numpy as np
import pytest
from pdfminer.high_level import extract_text

import treeviz
from tests.figure.test_layout import assert_clean, cards, pages_of
from tests.figure.test_reading import rgb, said
from tests.figure.test_shapes import LAYOUTS, texts
from treeviz.figure.scene import Box, Line


def wards(**counts):
    """For each ward, its patients and its deaths."""
    rows = [(ward, "yes" if row < deaths else "no") for ward, (size, deaths) in counts.items() for row in range(size)]
    return {"ward": [ward for ward, _ in rows], "died": [died for _, died in rows]}


TABLE = wards(east=(200, 4), north=(50, 20), south=(100, 10), west=(40, 30))
TREE = treeviz.fit(TABLE, algorithm="id3")


def patients(seed, rows=2000):
    random = np.random.default_rng(seed)
    table = {name: random.integers(20, 90, rows) for name in ("age", "BMI", "pulse")}
    risk = 0.1 + 0.6 * ((table["age"] > 80) & (table["BMI"] > 70)) + 0.002 * (table["pulse"] - 20)
    return table | {"ill": np.where(random.random(rows) < risk, "yes", "no")}


def test_it_leads_with_the_rate_and_the_count():
    (page,) = pages_of(TREE, event="yes")
    assert_clean(page)
    root, east, *_ = cards(page)
    assert texts(root) == ["all rows", "16%", "of 390"]
    assert texts(east) == ["ward = east", "200", "2%", "0.8–5%"]
    assert said(page)[0] == "Rate of died"


@pytest.mark.parametrize("options", LAYOUTS)
def test_entropy_gain_and_the_class_come_only_when_asked_for(options):
    technical = {"no", f"{TREE.root.entropy:.3f}", f"{TREE.root.gain:.3f}"}
    assert technical.isdisjoint(said(pages_of(TREE, event="yes", **options)[0]))
    (page,) = pages_of(TREE, event="yes", stats="prediction,entropy,gain", **options)
    assert technical | {"75%"} <= set(said(page))


@pytest.mark.parametrize("event", ["yes", "no"])
def test_the_event_has_the_strong_colour(event):
    root = cards(pages_of(TREE, event=event)[0])[0]
    own, rest = (mark for mark in root.marks[1:] if hasattr(mark, "fill"))
    assert own.fill == "#d55e00" and max(rgb(rest.fill)) - min(rgb(rest.fill)) < 10
    assert own.width / (own.width + rest.width) == pytest.approx(64 / 390 if event == "yes" else 326 / 390, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_depth_3_is_a_whole_tree_in_one_column(seed):
    tree = treeviz.fit(patients(seed), algorithm="cart", max_depth=3, prune=False)
    (page,) = pages_of(tree, event="yes", width="85mm", height="100mm")
    assert_clean(page)
    assert sum(group.parent is not None for group in page.groups) == len(tree.nodes) - 1 == 14


def test_the_riskiest_group_stays_open():
    table = patients(0)
    tree = treeviz.fit(table, algorithm="cart", min_leaf=30, prune=False)
    riskiest = max((node for node in tree.nodes if node.is_leaf), key=lambda node: node.counts["yes"] / node.samples)
    (page,) = pages_of(tree, event="yes", width="120mm", height="50mm")
    roles = {card.node: card.role for card in cards(page)}
    assert roles[riskiest.id] == "leaf" and "fold" in roles.values()


def test_an_interval_that_leaves_its_axis_ends_in_an_arrow():
    tree = treeviz.fit(wards(east=(400, 8), north=(400, 20), west=(3, 0)), algorithm="id3")
    leaves = cards(pages_of(tree, event="yes")[0])[1:]
    arrows = [sum(isinstance(mark, Line) and len(mark.points) == 3 for mark in card.marks) for card in leaves]
    assert arrows == [0, 0, 1]


def test_test_rows_take_two_lines_of_notes():
    (page,) = pages_of(TREE, event="yes", test=wards(east=(200, 60), north=(50, 20)), width="170mm")
    notes = [texts(group) for group in page.groups if group.role == "note"][1:]
    assert sum(map(len, notes)) == 2 and "30%*" in said(page)


@pytest.mark.parametrize("options", LAYOUTS)
def test_sorted_branches_and_named_groups(options):
    (page,) = pages_of(TREE, event="yes", sort=True, leaf_name={4: "High risk"}, **options)
    assert_clean(page)
    leaves = sorted(cards(page)[1:], key=lambda card: (round(card.y), card.x))
    assert [card.node for card in leaves] == [4, 2, 3, 1]
    assert "High risk" in texts(leaves[0])


def test_sorted_dot_reads_back_with_the_same_answers():
    table = {"x": range(8), "y": list("aaaabbbb")}
    source = treeviz.to_dot(treeviz.fit(table), sort=True)
    assert source.index("n0 -> n2") < source.index("n0 -> n1")
    assert list(treeviz.load(source).predict(table)) == table["y"]


def test_the_leaf_table_sorts_merges_and_names():
    rows = treeviz.leaves(TREE, event="yes", sort=True, leaf_name={4: "High risk"}).rows
    assert [(row["name"], row["rate"]) for row in rows] == [("High risk", 0.75), (None, 0.4), (None, 0.1), (None, 0.02)]
    low, high = treeviz.leaves(TREE, event="yes", merge=True, test=TABLE).rows
    assert (low["rule"], low["samples"], low["events"], low["test_samples"]) == (
        "ward in {east, north, south}",
        350,
        34,
        350,
    )
    assert (high["rule"], high["prediction"]) == ("ward = west", "yes")


def test_rules_sort_and_merge():
    first, second = treeviz.show(TREE, "rules", merge=True, sort=True).splitlines()
    assert "IF ward = west THEN died = yes" in first
    assert "IF ward in {east, north, south} THEN died = no" in second and "316/350" in second


def test_a_subtree_whose_leaves_agree_is_one_rule():
    tree = treeviz.fit({"x": range(12), "y": list("aaabaaabbbbb")}, algorithm="cart", min_leaf=3, prune=False)
    assert [(row["rule"], row["samples"]) for row in treeviz.leaves(tree, merge=True).rows] == [
        ("x ≤ 6", 7),
        ("x ≥ 7", 5),
    ]


def test_a_chinese_heading_breaks_between_its_words():
    assert {"95%", "置信区间"} <= set(said(pages_of(TREE, event="yes", lang="zh")[0]))


def test_a_name_for_a_split_is_reported_where_only_leaves_are_listed(caplog):
    treeviz.leaves(TREE, leaf_name={0: "Everyone"})
    treeviz.show(TREE, "rules", leaf_name={0: "Everyone"})
    assert caplog.text.count("on node 0, which is no leaf") == 2


# By hand, z is 1.65 in the east and 1.61 in the west, but 2.24 for all the rows.
TWO_WARDS = treeviz.fit(wards(east=(200, 40), west=(200, 80)), algorithm="id3")
A_LITTLE_WORSE = {"event": "yes", "test": wards(east=(200, 54), west=(200, 96))}
FORMS = {
    "figure": lambda **options: " ".join(said(pages_of(TWO_WARDS, **options)[0])),
    "dot": lambda **options: treeviz.to_dot(TWO_WARDS, **options),
    "leaves": lambda **options: str(treeviz.leaves(TWO_WARDS, **options)),
    "rules": lambda **options: treeviz.show(TWO_WARDS, as_="rules", **options),
    "tree": lambda **options: treeviz.show(TWO_WARDS, **options),
    "mermaid": lambda **options: treeviz.show(TWO_WARDS, as_="mermaid", **options),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_star_is_explained_only_where_it_is_shown(form):
    assert "Test rows differ" not in FORMS[form](**A_LITTLE_WORSE)
    assert "Test rows differ" in FORMS[form](event="yes", test=wards(east=(200, 100), west=(200, 80)))


@pytest.mark.parametrize("form", ["figure", "dot", "leaves"])
def test_the_star_of_a_fold_is_explained(form):
    text = FORMS[form](max_depth=0, **A_LITTLE_WORSE)
    assert "Test rows differ" in text
    assert text.count("*") == 2


def test_a_numbered_event_reads_as_a_value_of_the_target():
    table = {"ward": TABLE["ward"], "died": [int(died == "yes") for died in TABLE["died"]]}
    tree = treeviz.fit(table, algorithm="id3")
    assert "Overall rate of died: 16%." in str(treeviz.leaves(tree, event=1))
    assert "Overall rate of died = 0: 84%." in str(treeviz.leaves(tree, event=0))
    assert "died 30 (75%)" in treeviz.show(tree, as_="rules", event=1)
    assert "died = 0: 10 (25%)" in treeviz.show(tree, as_="rules", event=0)
    assert "died = 0" in str(treeviz.leaves(tree)).splitlines()[0]


@pytest.mark.parametrize(("width", "is_dropped"), [("45mm", True), ("120mm", False)])
def test_an_outline_says_when_it_drops_the_intervals(width, is_dropped, caplog):
    caplog.set_level("INFO", "treeviz")
    svg = treeviz.render(TREE, format="svg", event="yes", layout="outline", width=width).decode()
    assert ("0.8–5%" not in svg) == is_dropped
    assert ("no room for intervals" in caplog.text) == is_dropped


def test_a_mean_has_no_bar_of_size_beside_it():
    tree = treeviz.fit({"x": [0] * 9 + [1] * 3, "cost": [1.5, 2, 3] * 3 + [91, 92, 93]})
    (page,) = pages_of(tree, event="mean", layout="outline", width="70mm")
    _, *leaves = cards(page)
    assert [sum(isinstance(mark, Box) for mark in leaf.marks) for leaf in leaves] == [1, 1]


def test_the_overview_explains_a_star_on_a_later_page():
    def beds(last):
        """120 groups of 50 rows. The last one has so many deaths."""
        deaths = [5 + 5 * (group % 7) for group in range(119)] + [last]
        cells = [(group, row < count) for group, count in enumerate(deaths) for row in range(50)]
        return {
            "ward": [f"w{group // 10}" for group, _ in cells],
            "bed": [f"b{group % 10}" for group, _ in cells],
            "died": ["yes" if died else "no" for _, died in cells],
        }

    tree = treeviz.fit(beds(5), algorithm="id3", root_split="ward")
    pdf = treeviz.render(tree, format="pdf", event="yes", test=beds(20), page="a4")
    overview, *later = extract_text(io.BytesIO(pdf)).split("\f")
    assert "%*" not in overview
    assert "%*" in "".join(later)
    assert "Test rows differ" in overview
