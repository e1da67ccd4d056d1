"""The textbook's cards: a box that asks or an ellipse that answers, with the statistics as plain lines."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark
from treeviz.figure.view import Item
from treeviz.outcomes.statistics import about
from treeviz.wording.counts import class_counts
from treeviz.wording.nodes import UNKNOWN

# The statistics that give a split away.
OF_THE_SPLIT = about("split")
# An ellipse is this many times as tall as its text.
TALLER = 1.34


class PlainLine(NamedTuple):
    text: str
    is_title: bool = False
    tells_split: bool = False
    is_fact: bool = False


def plain_lines(styled: StyledTree, item: Item, short: bool = False) -> list[PlainLine]:
    """`short` asks for short captions."""
    content, caption = styled.content(item), styled.wording.caption
    asks = item.kind != "rest" and styled.tree.nodes[item.node].split and item.kind != "leaf"
    title = styled.words["question"].format(content.title) if asks else content.title
    facts = [
        PlainLine(f"{caption(fact.key, short)} = {fact.text}", False, fact.key in OF_THE_SPLIT, True)
        for fact in content.facts
    ]
    if content.counted:
        facts.insert(0 if short else bool(facts), PlainLine(class_counts(styled.wording, styled.node(item))))
    remarks = [PlainLine(text or "", tells_split=True) for text in (content.value, *content.notes)]
    lines = [PlainLine(content.tag or ""), PlainLine(title, True), *remarks, *facts, PlainLine(content.foot or "")]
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
    styled: StyledTree, pen: Pen, item: Item, lines: Sequence[PlainLine], pad: float, width: float, withheld: bool
) -> tuple[Box, list[Mark]]:
    """The outline, at least `width` wide, and the text. A `withheld` split shows only what is known before it."""
    content, theme, is_oval = styled.content(item), styled.theme, item.kind == "leaf"
    widths, block = [pen.width(line.text, line.is_title) for line in lines], len(lines) * pen.line
    height = TALLER * block + pad if is_oval else block + 1.4 * pad
    if is_oval:
        # Each line's far corner lies inside the ellipse.
        reaches = (abs((row + 0.5) * pen.line - block / 2) + 0.52 * pen.em for row in range(len(lines)))
        widths = [own / sqrt(1 - (2 * reach / height) ** 2) for own, reach in zip(widths, reaches, strict=True)]
    width = max(width, max(widths) + (pad if is_oval else 2 * pad), 1.25 * height if is_oval else 0.0)
    top = (height - block) / 2
    texts: list[Mark] = [
        pen.text(width / 2, top + row * pen.line, text, theme.ink, line.is_title, "middle")
        for row, line in enumerate(lines)
        if (text := line.text if not withheld else UNKNOWN if line.is_title else "" if line.tells_split else line.text)
    ]
    stroke, thickness = (theme.accent, 0.18) if content.bold else (theme.ink, 0.08)
    return Box(0, 0, width, height, content.fill, stroke, thickness * pen.em, 0.0, content.dashed, is_oval), texts
