"""Properties of every figure: nothing overlaps or leaves its place, order is kept, and no node is lost."""

import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeviz
from tests.reading import MM
from tests.trees import chain, grow, trees
from treeviz.drawing.request import request
from treeviz.errors import OptionError
from treeviz.figure.compose import compose
from treeviz.figure.scene import Line, Text
from treeviz.figure.tidy import tidy
from treeviz.options.given import Options

CARDS = ("split", "leaf", "fold", "rest")
SLACK = 0.05

styles = st.fixed_dictionaries(
    {},
    optional={
        "width": st.integers(20, 260).map("{}mm".format),
        "height": st.integers(20, 300).map("{}mm".format),
        "layout": st.sampled_from(["auto", "down", "right", "outline"]),
        "cards": st.sampled_from(["full", "compact", "plain"]),
        "leaves": st.sampled_from(["auto", "cards", "table"]),
        "merge": st.booleans(),
        "note": st.just({0: "A line of the author's own"}),
        "percentages": st.booleans(),
        "node_ids": st.booleans(),
        "title": st.just("A title that is long enough to need a second line"),
    },
).filter(lambda style: (style.get("cards"), style.get("leaves")) != ("plain", "table"))


def pages_of(tree, paged=False, **style):
    return compose(request(tree, Options.of(**style)).trees[0], paged).pages


def ink(group, text):
    x, y = group.x + text.x, group.y + text.y
    return x, y - 0.8 * text.size, x + text.width, y + 0.15 * text.size


def frame(group):
    return group.x, group.y, group.x + group.width, group.y + group.height


def inside(inner, outer):
    return all(inner[i] >= outer[i] - SLACK and inner[i + 2] <= outer[i + 2] + SLACK for i in (0, 1))


def assert_apart(boxes):
    boxes = np.array(boxes).reshape(-1, 4)
    overlap = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    assert not np.triu((overlap > SLACK).all(axis=2), 1).any()


def points_on(group, line):
    points = np.array(line.points) + np.array([group.x, group.y])
    t = np.linspace(0, 1, 15)[:, None]
    if not line.curved:
        return np.concatenate([a + (b - a) * t for a, b in pairwise(points)])
    quads = (points[start : start + 4] for start in range(0, len(points) - 1, 3))
    return np.concatenate(
        [(1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d for a, b, c, d in quads]
    )


def assert_clean(page):
    texts = [(group, mark) for group in page.groups for mark in group.marks if isinstance(mark, Text)]
    inks = np.array([ink(group, text) for group, text in texts])
    for (group, text), box in zip(texts, inks, strict=True):
        assert text.size >= 7
        assert inside(box, (0, 0, page.width, page.height)), text
        assert group.role not in CARDS or inside(box, frame(group)), text
    assert_apart(inks)
    assert_apart([frame(group) for group in page.groups if group.role in (*CARDS, "label")])
    inks = (
        np.array([*inks, *map(frame, cards(page))]) if any(group.parent is not None for group in page.groups) else inks
    )
    for group in page.groups:
        for line in (mark for mark in group.marks if group.role == "edge" and isinstance(mark, Line)):
            points = points_on(group, line)[:, None]
            assert not ((points > inks[:, :2] + SLACK) & (points < inks[:, 2:] - SLACK)).all(axis=2).any()


def cards(page):
    return [group for group in page.groups if group.role in CARDS]


def merged_into(tree, card, drawn, merge):
    """The other nodes that a leaf's card stands for: its own subtree, and siblings that are like it and not drawn."""
    sizes, parent = tree.model.sizes(), tree.model.parents()[card.node]

    def answers(node):
        return {own.prediction for own in tree.nodes[node : node + sizes[node]] if own.is_leaf}

    def is_joinable(node):
        return merge or (tree.nodes[node].is_leaf and not tree.nodes[node].samples)

    assert len(answers(card.node)) == 1 and (merge or sizes[card.node] == 1)
    siblings = [child.id for child in tree.nodes[parent].children] if card.node and is_joinable(card.node) else []
    alike = [one for one in siblings if one not in drawn and is_joinable(one) and answers(one) == answers(card.node)]
    return sum(sizes[node] for node in (card.node, *alike)) - 1


def counted_in(group):
    text = " ".join(mark.text for mark in group.marks if isinstance(mark, Text))
    return int(re.findall(r"\+([\d,]+) (?:node|个节点)", text)[-1].replace(",", ""))


@settings(max_examples=120)
@given(trees(), styles)
def test_one_picture(tree, style):
    try:
        (page,) = pages_of(tree, **style)
    except OptionError as error:
        width, height = re.search(r"smallest size that can is (\d+) × (\d+) mm", str(error)).groups()
        style |= {"width": f"{width}mm", "height": f"{height}mm"}
        (page,) = pages_of(tree, **style)
    assert_clean(page)
    assert "width" not in style or page.width == pytest.approx(int(style["width"][:-2]) * MM)
    assert "height" not in style or page.height <= int(style["height"][:-2]) * MM + SLACK
    drawn = {card.node: card for card in cards(page) if card.role != "rest"}
    hidden = sum(counted_in(card) for card in cards(page) if card.role in ("fold", "rest"))
    hidden += sum(merged_into(tree, card, drawn, style.get("merge")) for card in drawn.values() if card.role == "leaf")
    assert len(drawn) + hidden == len(tree.nodes)
    for node in drawn:
        for one, other in pairwise(drawn[child.id] for child in tree.nodes[node].children if child.id in drawn):
            assert one.x + one.width <= other.x + SLACK or one.y + one.height <= other.y + SLACK


@settings(max_examples=25)
@given(
    trees(60),
    st.sampled_from(["auto", "down", "right"]),
    st.sampled_from([{"page": "a4"}, {"width": "130mm"}, {"page": "a4", "cards": "plain"}]),
)
def test_pages_hold_every_node_and_links_lead_to_them(tree, layout, size):
    composed = compose(request(tree, Options.of(layout=layout, **size)).trees[0], paged=True)
    for page in composed.pages:
        assert_clean(page)
    if layout != "auto" and composed.folded:
        return  # the width has no room for a parent and its children as cards
    shown = {card.node for page in composed.pages for card in cards(page) if card.role in ("split", "leaf")}
    leaves = {card.node: card for page in composed.pages for card in cards(page) if card.role == "leaf"}
    assert len(shown) + sum(merged_into(tree, card, shown, False) for card in leaves.values()) == len(tree.nodes)
    for card in (card for page in composed.pages for card in cards(page) if card.role in ("fold", "rest")):
        number, y = card.link
        assert any(g.role == "heading" and (g.node, g.y) == (card.node, y) for g in composed.pages[number - 1].groups)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 60), st.integers(1, 60)), max_size=60))
def test_tidy_keeps_boxes_apart_and_parents_centred(steps):
    parents, depths, line = [-1], [0], [0]
    for share, _, _ in steps:
        del line[int(share * (len(line) - 1)) + 1 :]
        parents.append(line[-1])
        depths.append(len(line))
        line.append(len(parents) - 1)
    reach = [(5, 5), *((before, after) for _, before, after in steps)]
    at = tidy(parents, reach, 3, 3)
    for one, other in combinations(range(len(at)), 2):
        assert depths[one] != depths[other] or at[one] + reach[one][1] + 3 <= at[other] - reach[other][0] + 1e-6
    for parent in set(parents[1:]):
        children = [at[child] for child, own in enumerate(parents) if own == parent]
        assert at[parent] == pytest.approx((children[0] + children[-1]) / 2, abs=1e-6)


def test_tidy_tucks_a_leaf_over_its_neighbour_s_children():
    assert tidy([-1, 0, 0, 2, 2, 2], [(5, 5)] * 6, 2, 2) == [0, -6, 6, -6, 6, 18]


def test_layouts_give_way_in_order_as_room_shrinks(tennis):
    def chosen(**size):
        return compose(request(tennis, Options.of(**size)).trees[0]).summary

    assert "top-down with full cards at 8 pt" in chosen(width="170mm")
    assert "top-down with compact cards" in chosen(width="70mm")
    assert "left to right" in compose(request(chain(4), Options.of(width="170mm", height="80mm")).trees[0]).summary
    assert "8 nodes, left to right" in chosen(width="85mm", height="55mm")
    assert "8 nodes, an outline" in chosen(width="85mm", height="65mm", layout="outline")
    assert "an outline" in compose(request(grow(14, features=["a"], seed=1), Options.of(width="85mm")).trees[0]).summary
    assert "folded" in chosen(width="60mm", height="30mm")


def test_the_heaviest_subtrees_stay_open():
    tree = grow(80, features=["a"], seed=3)
    (page,) = pages_of(tree, width="85mm", height="120mm", layout="outline")
    samples = {role: [tree.nodes[card.node].samples for card in cards(page) if card.role == role] for role in CARDS}
    assert min(samples["split"]) >= max(samples["fold"])


def test_200_postcodes_fold_into_one_card():
    rows = {"postcode": [f"N{row % 200}" for row in range(600)], "y": [row % 200 % 3 for row in range(600)]}
    tree = treeviz.fit(rows, algorithm="id3")
    assert len(tree.root.children) == 200
    (page,) = pages_of(tree, width="170mm", height="100mm")
    assert_clean(page)
    assert [card.role for card in cards(page)].count("rest") == 1


def test_many_classes_are_named_not_listed():
    classes = [f"disease {letter}" for letter in "abcdefghijklmnopqrs"]
    (page,) = pages_of(grow(2, classes=classes, features=["a"]))
    root = [mark.text for mark in cards(page)[0].marks if isinstance(mark, Text)]
    assert sum(text in classes for text in root) == 3
    assert any(text.endswith("others") for text in root)
    assert len({group.marks[0].fill for group in page.groups if group.role == "legend"}) == 19


def test_a_small_tree_grows_to_fill_a_page(tennis):
    (page,) = pages_of(tennis, page="letter", orientation="landscape")
    assert (page.width, page.height) == (792, 612)
    assert min(text.size for text in page.texts()) > 11


def test_a_part_picked_by_hand(tennis):
    (page,) = pages_of(tennis, root=5)
    assert [card.node for card in cards(page)] == [5, 6, 7]
    assert any("Outlook = Rain" in text.text for text in page.texts())
    (page,) = pages_of(tennis, paged=True, max_depth=1)
    assert [(card.node, card.role) for card in cards(page)] == [(0, "split"), (1, "fold"), (4, "leaf"), (5, "fold")]


def test_a_chain_of_5000_levels_pages():
    pages = pages_of(chain(5000), paged=True)
    assert len({card.node for page in pages for card in cards(page)}) == 10_001
    assert_clean(pages[100])


@pytest.mark.parametrize("target", ["kind", "price"])
def test_distribution_cards_are_clean_and_do_not_grow_with_the_rows(target):
    def drawn(rows):
        random = np.random.default_rng(0)
        table = {"x": random.normal(size=rows), "town": random.choice(list("abcdefghi"), rows)}
        price = 1000 * ((table["x"] > 0) + 2 * (table["town"] < "d") + random.random(rows))
        table[target] = price if target == "price" else np.char.mod("%d", price // 1500)
        tree = treeviz.fit(table, algorithm="cart", max_depth=2)
        (page,) = pages_of(tree, data=table, cards="distribution")
        assert_clean(page)
        assert sum(len(card.marks) for card in cards(page)) > sum(len(card.marks) for card in cards(pages_of(tree)[0]))
        return sum(len(group.marks) for group in page.groups)

    assert drawn(100_000) < 1.5 * drawn(10_000)


@pytest.mark.parametrize("paged", [False, True])
def test_an_outline_with_no_size_widens_for_wide_columns(paged):
    tree = treeviz.fit({"x": range(8), "y": list("aabababb")}, algorithm="cart", class_weight="balanced")
    (page,) = pages_of(tree, paged, layout="outline", percentages=True, digits=12)
    assert_clean(page)
    assert len(cards(page)) == len(tree.nodes)


def test_a_folded_figure_takes_the_layout_that_shows_the_row_s_whole_path():
    tree = grow(40, features=["a"], seed=3, deep=0.5)
    (page,) = pages_of(tree, width="85mm", height="100mm", row={"a": 0})
    assert tree.apply({"a": [0]})[0] in [card.node for card in cards(page)]


def test_15_nodes_with_long_lists_of_categories_fit_a_journal_column():
    purposes = [f"{kind} for {use}" for kind in ("loan", "hire") for use in ("cars", "schools", "repairs", "trade")]
    random = np.random.default_rng(0)
    rows = {name: random.choice(purposes, 2000) for name in ("purpose", "credit_history")}
    rows["duration"] = random.integers(6, 60, 2000)
    tree = treeviz.fit(rows, random.choice(["good", "bad"], 2000), algorithm="cart", max_depth=3, prune=False)
    (page,) = pages_of(tree, paged=True, width="85mm", height="130mm")
    assert_clean(page)
    assert len(cards(page)) == 15
    assert {"n", "gain", "ratio"} <= (texts := {text.text for text in page.texts()})
    assert "entropy" in texts or ("H" in texts and any("H: entropy" in text for text in texts))
