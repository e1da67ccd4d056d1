"""A stranger can follow one case through any figure."""

import io
import re
import zipfile

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.figure.test_layout import assert_clean, cards, pages_of, points_on
from tests.figure.test_shapes import LAYOUTS, TABLES, scikit_learn, texts
from tests.reading import MM
from tests.trees import chain, trees
from treeviz.figure.colours import lightness
from treeviz.figure.pen import PIECE


def said(page):
    return [text.text for text in page.texts()]


def rgb(colour):
    return tuple(bytes.fromhex(colour[1:]))


@settings(max_examples=60)
@given(trees(), st.sampled_from(["table", "cards"]), st.integers(120, 400))
def test_an_edge_leaves_a_card_on_the_right_and_enters_the_next_on_the_left(tree, leaves, width):
    (page,) = pages_of(tree, layout="right", leaves=leaves, width=f"{width}mm")
    drawn = {card.node: card for card in cards(page) if card.role != "rest"}
    assert drawn[0].x == min(card.x for card in cards(page))
    for edge in (group for group in page.groups if group.role == "edge" and group.node != group.parent):
        points = points_on(edge, edge.marks[0])
        parent, child = drawn[edge.parent], drawn[edge.node]
        assert points[0] == pytest.approx([parent.x + parent.width, parent.y + parent.height / 2], abs=0.11)
        assert points[-1] == pytest.approx([child.x, child.y + child.height / 2], abs=0.11)


@pytest.mark.parametrize("name", TABLES)
def test_depth_4_is_whole_and_each_condition_names_its_feature(name):
    tree = scikit_learn(name, max_depth=4)
    (page,) = pages_of(tree, width="180mm", height="130mm", layout="right" if name == "iris" else "auto")
    assert_clean(page)
    assert len(cards(page)) == len(tree.nodes)
    assert texts(cards(page)[0])[0] == "all rows"
    for card in cards(page)[1:]:
        heading = "".join(texts(card)).replace(" ", "")
        assert heading.startswith(tree.nodes[card.node].parent.feature.replace(" ", ""))


def test_the_conditions_on_a_row_s_way_are_true_of_it():
    random = np.random.default_rng(0)
    table = {"age": random.integers(18, 80, 600), "dose": random.random(600).round(2)}
    tree = treeviz.fit(table, (table["age"] > 50) ^ (table["dose"] > 0.3), algorithm="cart", max_depth=4, prune=False)
    (page,) = pages_of(tree, layout="right", width="300mm")
    headings = {card.node: texts(card)[0] for card in cards(page)}
    for row, leaf in enumerate(tree.apply(table)):
        node = tree.nodes[leaf]
        while node.parent:
            test = headings[node.id].replace("≤", "<=").replace("≥", ">=")
            assert eval(test, {name: values[row] for name, values in table.items()})
            node = node.parent


@pytest.mark.parametrize("cards_", ["full", "plain"])
def test_top_down_no_bare_number_or_yes_stands_on_another_feature(cards_):
    rows = [(smoker, age, smoker == "yes" and age > 40) for smoker in ("yes", "no") for age in (30, 35, 50, 55)]
    (page,) = pages_of(treeviz.fit(rows, names=["smoker", "age", "ill"], algorithm="id3"), layout="down", cards=cards_)
    assert {"smoker = yes", "no"} <= {texts(group)[0] for group in page.groups if group.role == "label"}
    (page,) = pages_of(scikit_learn("wine", max_depth=2), layout="down", cards=cards_)
    labels = {group.node: " ".join(texts(group)) for group in page.groups if group.role == "label"}
    assert labels[1].startswith("proline ≤") and labels[2].startswith(("≤", "<"))


def test_words_stay_bare_on_an_edge(tennis):
    assert "Sunny" in said(pages_of(tennis)[0])


@pytest.mark.parametrize("options", LAYOUTS)
def test_a_cart_tree_shows_the_fall_in_gini_that_chose_its_split(options):
    """Gini falls from 0.5 to half of 0.375 and half of 0.375."""
    tree = treeviz.fit({"x": list("ppppqqqq"), "y": list("aaababbb")}, algorithm="cart")
    assert "0.125" in texts(cards(pages_of(tree, **options)[0])[0])


@pytest.mark.parametrize("options", LAYOUTS)
def test_a_note_may_be_a_function_that_gives_several_lines(tennis, options):
    def note(node):
        return [f"depth {node.depth}", f"under {node.parent.feature}"] if node.is_leaf else None

    (page,) = pages_of(tennis, note=note, **options)
    assert_clean(page)
    by_node = {card.node: " ".join(texts(card)) for card in cards(page)}
    assert "depth 1 under Outlook" in by_node[4] and "depth" not in by_node[0]
    assert "under Outlook" in treeviz.to_dot(tennis, note=note)


def test_numbered_classes_read_as_values_of_the_target():
    tree = treeviz.fit({"x": range(8), "survived": [0] * 4 + [1] * 4})
    assert {"survived = 0", "survived = 1"} <= set(said(pages_of(tree)[0]))
    assert {"survived = 0", "survived = 1"} <= set(said(pages_of(tree, cards="plain")[0]))
    assert list(treeviz.load(treeviz.to_dot(tree, cards="plain")).predict({"x": [0, 7]})) == [0, 1]
    (head,) = [group for group in pages_of(tree, layout="right")[0].groups if group.role == "head"]
    assert texts(head)[0] == "survived"


def test_the_legend_has_the_target_s_name_beside_its_own_rows():
    rows = np.arange(8.0)[:, None]
    y = [0] * 4 + [1] * 4
    model = DecisionTreeClassifier().fit(rows, y)
    assert said(pages_of(model, data=rows, y=y, target="ill")[0])[0] == "ill"


def test_skewed_costs_have_short_numbers_and_shades_in_order():
    table = {"visits": [0] * 200 + [1] * 200 + [9] * 2, "cost": [100.5] * 200 + [3000.5] * 200 + [330000.5] * 2}
    (page,) = pages_of(treeviz.fit(table, prune=False), layout="right")
    shades = [lightness(card.marks[0].fill) for card in cards(page) if card.role == "leaf"]
    assert shades == sorted(shades, reverse=True)
    assert "visits = 0" in said(page)
    assert re.fullmatch(r"\d\.\d{1,3}e8", texts(cards(page)[0])[-1])


def test_zero_is_no_floor_for_a_column_with_negative_numbers():
    tree = treeviz.fit({"change": [-1, 0, 0, 1, 2, 3], "y": list("aaabbb")})
    assert "change ≤ 0" in said(pages_of(tree, layout="right")[0])


@pytest.mark.parametrize(("prices", "shown"), [((76.51, 76.52), "$76.51"), ((76.512, 76.518), "$76.515")])
def test_money_is_cut_at_a_cent_if_its_values_are_whole_cents(prices, shown):
    tree = treeviz.fit({"price": [1, *prices, 90], "y": list("aabb")}, algorithm="cart")
    assert f"price ≤ {shown}" in said(pages_of(tree, layout="right", unit={"price": "$"})[0])


def test_a_diverging_palette_is_centred_on_zero():
    tree = treeviz.fit({"x": range(3), "y": [-1.0, 1.0, 9.0]}, task="regression", prune=False)
    leaves = [card for card in cards(pages_of(tree, colors="RdBu")[0]) if card.role == "leaf"]
    is_red = [red > blue for red, _, blue in (rgb(card.marks[0].fill) for card in leaves)]
    assert is_red == [True, False, False]


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"pages": False}, "no pages=False"), ({"cards": "full", "layout": "down"}, "layout='outline'")],
)
def test_a_pdf_that_folds_is_not_told_to_be_a_pdf(caplog, options, advice):
    treeviz.render(scikit_learn("digits", max_depth=5), format="pdf", width="36mm", **options)
    assert advice in caplog.text and "PDF" not in caplog.text


def test_sibling_axes_match_under_one_layout_and_font_size():
    figure = Figure(figsize=(16, 5), layout="constrained")
    for depth, ax in enumerate(figure.subplots(1, 3), 1):
        treeviz.plot(scikit_learn("iris", max_depth=depth), ax, layout="right", font_size=7)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file := io.StringIO(), format="svg")
    assert set(re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", file.getvalue())) == {"7"}


def test_joined_letters_are_not_set_closer_on_a_slide():
    tree = treeviz.fit({"x": ["تعليم جامعي متقدم", "ثانوي"] * 2, "y": list("abab")})
    slide = zipfile.ZipFile(io.BytesIO(treeviz.render(tree, format="pptx"))).read("ppt/slides/slide1.xml").decode()
    assert re.findall(r'(?s)spc="(-?\d+)"(?:(?!spc=).)*?<a:t>.?تعليم', slide) == ["0"]


def test_a_plot_of_numbers_keeps_clear_of_its_feature_s_name():
    table = {"x": range(40), "y": [row**2 / 7 for row in range(40)]}
    assert_clean(pages_of(treeviz.fit(table, max_depth=2), data=table, cards="distribution", layout="right")[0])


def test_with_no_size_a_deep_tree_still_fits_a_page():
    (page,) = pages_of(chain(9))
    assert page.width <= 180 * MM + 0.01 and page.height <= 240 * MM


@pytest.mark.parametrize("cards_", ["full", "plain"])
def test_a_numbered_class_can_be_typed_over_in_dot(cards_):
    source = treeviz.to_dot(treeviz.fit({"x": range(8), "survived": [0] * 4 + [1] * 4}), cards=cards_)
    edited = source.replace("survived = 0", "survived = 1", 1)
    assert list(treeviz.load(edited).predict({"x": [0, 7]})) == [1, 1]


def test_a_closing_brace_stays_with_a_name_that_ends_in_digits():
    assert re.findall(PIECE, "{dna, lt-1/8} or missing") == ["{dna, ", "lt-1/8} ", "or ", "missing"]
