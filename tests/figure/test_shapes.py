"""Everyday trees stay trees, and can be read at a glance."""

import re
from functools import cache

import pytest
from matplotlib.figure import Figure
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.figure.test_layout import assert_clean, cards, pages_of
from tests.reading import MM
from tests.trees import grow
from treeviz.drawing.request import request
from treeviz.figure.colours import CLASS_COLOURS, lightness
from treeviz.figure.compose import compose
from treeviz.figure.scene import Box, Text
from treeviz.options.given import Options

TABLES = ["iris", "wine", "breast_cancer", "diabetes", "digits"]
LAYOUTS = [{"layout": "down"}, {"leaves": "table", "layout": "down"}, {"layout": "right"}, {"layout": "outline"}]
SIZES = {
    "slide": ({"max_depth": 3}, {"page": "slide"}, 12),
    "half a page": ({"max_depth": 4}, {"width": "170mm", "height": "150mm"}, 7),
    "a page": ({"max_depth": 5}, {"width": "170mm", "height": "240mm"}, 7),
    "a column": ({"max_leaf_nodes": 6}, {"width": "85mm"}, 7),
}


@cache
def scikit_learn(name, **limits):
    table = getattr(datasets, f"load_{name}")(as_frame=True)
    if name == "diabetes":
        return treeviz.from_model(DecisionTreeRegressor(random_state=0, **limits).fit(table.data, table.target))
    model = DecisionTreeClassifier(random_state=0, **limits).fit(table.data, table.target)
    return treeviz.from_model(model, class_names=table.target_names)


def texts(group):
    return [mark.text for mark in group.marks if isinstance(mark, Text)]


def from_counts(*leaves, **options):
    """One split on a column of letters, with these numbers of no and yes under each."""
    rows = [
        (chr(97 + at), label) for at, counts in enumerate(leaves) for label in ["no"] * counts[0] + ["yes"] * counts[1]
    ]
    (page,) = pages_of(treeviz.fit(rows, algorithm="id3"), **options)
    return [card for card in cards(page) if card.role == "leaf"], page


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("size", SIZES)
def test_scikit_learn_s_default_trees_fit_whole_as_trees(name, size):
    limits, options, least = SIZES[size]
    tree = scikit_learn(name, **limits)
    composed = compose(request(tree, Options.of(**options)).trees[0])
    assert not re.search("outline|folded", composed.summary)
    (page,) = composed.pages
    assert_clean(page)
    assert min(text.size for text in page.texts()) >= least
    for card in cards(page):
        node = tree.nodes[card.node]
        figures = [own for own in (node.entropy, node.gini, node.gain, node.gain_ratio) if own and own > 0.0005]
        assert {str(node.samples), *(f"{own:.3f}" for own in figures)} <= set(texts(card))


def test_with_no_size_a_tree_grows_in_height():
    composed = compose(request(scikit_learn("digits", max_depth=6), Options.of()).trees[0])
    assert not re.search("outline|folded", composed.summary)
    assert composed.pages[0].width <= 180 * MM < composed.pages[0].height


def test_a_chinese_teaching_tree_is_a_tree_on_default_axes(caplog):
    tree = grow(
        4,
        classes=["是", "否"],
        features=["密度", "纹理", "含糖率", "根蒂"],
        categories=["清晰", "稍糊", "模糊"],
        seed=5,
    )
    with caplog.at_level("INFO", "treeviz"):
        treeviz.plot(tree, Figure().subplots())
    assert "the plot" in caplog.text and not re.search("outline|folded", caplog.text)


@pytest.mark.parametrize("layout", ["down", "right"])
def test_a_table_of_leaves_writes_each_caption_once(tennis, layout):
    (page,) = pages_of(tennis, leaves="table", layout=layout)
    leaves = [card for card in cards(page) if card.role == "leaf"]
    assert len({card.y if layout == "down" else round(card.x + card.width, 6) for card in leaves}) == 1
    assert [texts(card)[-4:] for card in leaves][:2] == [["No", "100%", "0.000", "3"], ["Yes", "100%", "0.000", "2"]]
    (head,) = [group for group in page.groups if group.role == "head"]
    assert texts(head)[-3:] == (["correct", "entropy", "samples"] if layout == "down" else ["correct", "H", "n"])


def test_a_pure_leaf_gives_its_count_once_and_an_impure_one_its_classes():
    (pure, mixed), _ = from_counts((7, 0), (2, 9))
    assert (texts(pure).count("7"), texts(mixed)[1:5]) == (1, ["2", "9", "samples", "11"])


@pytest.mark.parametrize("theme", ["default", "greyscale", "dark"])
def test_a_leaf_s_shade_follows_its_purity_in_grey_too(theme):
    leaves, page = from_counts((95, 5), (51, 49), (5, 95), (49, 51), theme=theme)
    shades = [abs(lightness(card.marks[0].fill) - lightness(page.background)) for card in leaves]
    assert min(shades[0] - shades[1], shades[2] - shades[3]) > 0.06


@pytest.mark.parametrize("options", [*LAYOUTS, {"leaves": "cards", "layout": "right"}])
def test_a_leaf_shows_its_size_and_its_share_correct(options):
    leaves, _ = from_counts((300, 100), (50, 0), (20, 180), **options)
    colours = CLASS_COLOURS[:2]
    lengths = [
        sum(mark.width for mark in card.marks if isinstance(mark, Box) and mark.fill in colours and not mark.radius)
        for card in leaves
    ]
    assert [length / lengths[0] for length in lengths] == pytest.approx([1, 50 / 400, 200 / 400], abs=0.02)
    assert [next(text for text in texts(card) if "%" in text) for card in leaves] == ["75%", "100%", "90%"]


def test_merging_joins_siblings_with_one_answer():
    leaves, page = from_counts((5, 1), (0, 4), (3, 0), merge=True)
    assert [texts(card)[:2] for card in leaves] == [["no", "2 leaves"], ["yes", "samples"]]
    assert {"8", "1", "9", "0.503"} <= set(texts(leaves[0]))  # the entropy of 8 and 1
    assert leaves[0].marks[0].dashed and "a, c" in [text.text for text in page.texts()]


def test_merging_folds_a_subtree_whose_leaves_agree():
    tree = treeviz.fit({"x": range(12), "y": list("aaabaaabbbbb")}, algorithm="cart", min_leaf=3, prune=False)
    assert [node.prediction for node in tree.nodes if node.is_leaf] == ["a", "a", "b"]
    composed = compose(request(tree, Options.of(merge=True)).trees[0])
    assert [(card.node, card.role) for card in cards(composed.pages[0])] == [(0, "split"), (1, "leaf"), (4, "leaf")]
    assert "2 of them folded" in composed.summary and not composed.folded


def test_empty_siblings_always_share_a_card():
    rows = [("p", "a", "no"), ("p", "b", "yes"), *(("q", own, "maybe") for own in "aabbcd")]
    tree = treeviz.fit(rows, algorithm="id3")
    assert sum(node.samples == 0 for node in tree.nodes) == 2
    (page,) = pages_of(tree)
    assert len(cards(page)) == len(tree.nodes) - 1
    assert {"c, d", "2 empty branches"} <= {text.text for text in page.texts()}


@pytest.mark.parametrize("options", LAYOUTS)
def test_notes_and_highlights(tennis, options):
    (page,) = pages_of(tennis, note=["4=always", "5=n = 5"], highlight=[4], **options)
    assert_clean(page)
    by_node = {card.node: card for card in cards(page)}
    assert "always" in texts(by_node[4]) and "n = 5" in texts(by_node[5])
    marked = [node for node, card in by_node.items() if "#b0234b" in repr(card.marks)]
    assert marked == [4]
    with pytest.raises(treeviz.TreevizError, match="no node 99"):
        pages_of(tennis, highlight=99)


def test_a_narrow_outline_keeps_every_count():
    _, page = from_counts((1234, 4321), (4000, 3), layout="outline", width="120mm", percentages=True, stats="counts")
    assert_clean(page)
    assert {"1234 (22%)", "4321 (78%)"} <= {text.text for text in page.texts()}
    assert "…" not in [text.text for text in page.texts()]


def test_the_parts_of_a_paged_tree_are_trees():
    pages = pages_of(scikit_learn("digits", max_depth=8), paged=True, page="a4")
    assert len(pages) > 2 and all(any(group.parent is not None for group in page.groups) for page in pages)
