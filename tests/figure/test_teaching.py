"""The textbook's plain cards, a tree that grows in steps, and ghosts of what was pruned."""

import io
import zipfile

import pytest

import treeviz
from tests.figure.test_layout import assert_clean, cards, ink, pages_of
from tests.figure.test_shapes import texts
from treeviz.errors import OptionError
from treeviz.figure.compose import compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Text
from treeviz.figure.setting import Emphasis
from treeviz.options.style import make_style


@pytest.mark.parametrize("layout", ["down", "right"])
def test_plain_boxes_ask_ellipses_answer_and_arrows_reach_them(tennis, layout):
    (page,) = pages_of(tennis, cards="plain", layout=layout)
    assert_clean(page)
    drawn = {card.node: card for card in cards(page)}
    lines = ["Outlook?", "samples = 14", "No: 5, Yes: 9", "entropy = 0.940", "gain = 0.247", "gain ratio = 0.156"]
    assert texts(drawn[0]) == lines
    assert [card.marks[0].oval for card in drawn.values()] == [node.is_leaf for node in tennis.nodes]
    for edge in (group for group in page.groups if group.role == "edge"):
        card, (_, (x, y), _) = drawn[edge.node], edge.marks[-1].points
        side = (card.x + card.width / 2, card.y) if layout == "down" else (card.x, card.y + card.height / 2)
        assert (edge.x + x, edge.y + y) == pytest.approx(side)


@pytest.mark.parametrize("options", [{}, {"page": "slide"}, {"stats": "none"}, {"percentages": True}])
def test_text_stays_inside_its_ellipse(glasses, options):
    for card in (card for card in cards(pages_of(glasses, cards="plain", **options)[0]) if card.role == "leaf"):
        for left, top, right, bottom in (ink(card, mark) for mark in card.marks if isinstance(mark, Text)):
            for x, y in (left, top), (right, bottom):
                assert (2 * (x - card.x) / card.width - 1) ** 2 + (2 * (y - card.y) / card.height - 1) ** 2 < 1


def test_ellipses_are_ellipses_on_a_slide(tennis):
    slide = zipfile.ZipFile(io.BytesIO(treeviz.render(tennis, format="pptx", cards="plain")))
    assert slide.read("ppt/slides/slide1.xml").count(b'prst="ellipse"') == 5


def test_plain_leaves_make_no_table(tennis):
    with pytest.raises(OptionError, match="ellipses"):
        treeviz.render(tennis, format="svg", cards="plain", leaves="table")


@pytest.mark.parametrize("options", [{}, {"page": "slide"}, {"cards": "plain"}, {"leaves": "table", "layout": "right"}])
def test_steps_move_nothing_and_give_nothing_away(tennis, options):
    pages = pages_of(tennis, paged=True, steps=True, **options)
    # Outlook, then Humidity under Sunny, then Wind under Rain.
    assert [[card.node for card in cards(page)] for page in pages] == [[0], [0, 1, 4, 5], [*range(6)], [*range(8)]]
    final = {card.node: (card.x, card.y, card.width, card.height) for card in cards(pages[-1])}
    for page, told in zip(
        pages, [[], ["Outlook"], ["Outlook", "Humidity"], ["Outlook", "Humidity", "Wind"]], strict=True
    ):
        assert (page.width, page.height) == (pages[-1].width, pages[-1].height)
        assert all(final[card.node] == (card.x, card.y, card.width, card.height) for card in cards(page))
        words = " ".join(text.text for text in page.texts())
        assert [name for name in ("Outlook", "Humidity", "Wind") if name in words] == told
        assert ("0.247" in words, "0.940" in words) == (bool(told), True)


def test_steps_need_one_page(tennis, caplog):
    with pytest.raises(OptionError, match="on one page"):
        treeviz.render(tennis, format="pdf", steps=True, width="30mm", height="40mm")
    treeviz.render(tennis, format="png", steps=True, dpi=30)
    assert "steps has no effect" in caplog.text


def test_ghosts_are_faint_and_dashed(tennis):
    (page,) = compose(StyledTree(tennis.model, make_style(), Emphasis(ghosted={2, 3}))).pages
    dashed = {(group.role, group.node) for group in page.groups if getattr(group.marks[0], "dashed", False)}
    assert dashed == {("leaf", 2), ("leaf", 3), ("edge", 2), ("edge", 3)}
    inks = {card.node: card.marks[1].colour for card in cards(page)}
    assert inks[2] == inks[3] != inks[4] == inks[0]
