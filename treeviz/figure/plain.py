"""The textbook's cards: a box that asks or an ellipse that answers, with the statistics as plain lines."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark
from treeviz.wording.counts import class_counts
from treeviz.wording.nodes import UNKNOWN

# An ellipse is this many times as tall as its text.
TALLER = 1.34


class PlainLine(NamedTuple):
    text: str
    is_title: bool = False
    tells_split: bool = False
    is_fact: bool = False


def plain_lines(styled: StyledTree, card: Card, short: bool = False) -> list[PlainLine]:
    """`short` asks for short captions."""
    writer = styled.writer
    title = styled.words["question"].format(card.feature) if card.feature else writer.title(card)
    facts = [
        PlainLine(f"{writer.caption(fact, short)} = {fact.text}", False, fact in card.split_facts, True)
        for fact in writer.listed(card)
    ]
    if writer.counts_say_more(card):
        facts.insert(0 if short else bool(facts), PlainLine(class_counts(styled.wording, card.node)))
    texts = (card.value and f"= {card.value}", *(remark.text for remark in card.remarks))
    remarks = [PlainLine(text or "", tells_split=True) for text in texts]
    lines = [PlainLine(card.tag or ""), PlainLine(title, True), *remarks, *facts, PlainLine(card.foot or "")]
    return [line for line in lines if line.text]


def wrapped(lines: Sequence[PlainLine], pen: Pen, width: float, shared: bool, comma: str) -> list[PlainLine]:
    """A statistic is never broken. Where lines are `shared`, several stand on one."""
    done: list[PlainLine] = []
    for line in lines:
        alike = shared and line.is_fact and done and done[-1][1:] == line[1:]
        if alike and pen.width(joined := f"{done[-1].text}{comma}{line.text}") <= width:
            done[-1] = line._replace(text=joined)
        else:
            texts = [line.text] if line.is_fact else pen.wrap(line.text, width, line.is_title, stretch=1.5)
            done += [line._replace(text=text) for text in texts]
    return done


def plain_card(
    styled: StyledTree, pen: Pen, card: Card, lines: Sequence[PlainLine], pad: float, width: float, withheld: bool
) -> tuple[Box, list[Mark]]:
    """The outline, at least `width` wide, and the text. A `withheld` split shows only what is known before it."""
    look = card.look
    theme = styled.theme
    is_oval = card.item.kind == "leaf"
    widths = [pen.width(line.text, line.is_title) for line in lines]
    block = len(lines) * pen.line
    height = TALLER * block + pad if is_oval else block + 1.4 * pad
    if is_oval:
        # Each line's far corner lies inside the ellipse.
        reaches = (abs((row + 0.5) * pen.line - block / 2) + 0.52 * pen.em for row in range(len(lines)))
        widths = [own / sqrt(1 - (2 * reach / height) ** 2) for own, reach in zip(widths, reaches, strict=True)]
    width = max(width, max(widths) + (pad if is_oval else 2 * pad), 1.25 * height if is_oval else 0.0)
    top = (height - block) / 2
    shown = [_withheld(line) if withheld else line.text for line in lines]
    texts: list[Mark] = [
        pen.text(width / 2, top + row * pen.line, text, theme.ink, line.is_title, "middle")
        for row, (line, text) in enumerate(zip(lines, shown, strict=True))
        if text
    ]
    stroke, thickness = (theme.accent, 0.18) if look.bold else (theme.ink, 0.08)
    return Box(0, 0, width, height, look.fill, stroke, thickness * pen.em, 0.0, look.dashed, is_oval), texts


def _withheld(line: PlainLine) -> str:
    if line.is_title:
        return UNKNOWN
    return "" if line.tells_split else line.text
