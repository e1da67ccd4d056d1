"""The card of one node, and the label above it."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.figure.bars import Counts, bar, gauge
from treeviz.figure.content import Content, Subject
from treeviz.figure.pen import Pen
from treeviz.figure.plots import Plot
from treeviz.figure.scene import Box, Line, Mark, Point, Text
from treeviz.figure.view import Item

# The widest page reference that a fold keeps room for.
WIDEST_PAGE = 9999


class Cut(NamedTuple):
    """The proportions of a card. Lengths are in ems."""

    padding: float
    leading: float
    title: float
    # The least inner width, and the width at which names wrap.
    narrowest: float
    wrap: float
    short_captions: bool = False
    columns: int = 1


FULL = Cut(padding=0.65, leading=1.24, title=1.16, narrowest=6.9, wrap=12.0)
SNUG = Cut(padding=0.42, leading=1.17, title=1.1, narrowest=5.0, wrap=8.0)
COMPACT = Cut(padding=0.32, leading=1.1, title=1.0, narrowest=3.0, wrap=6.4, short_captions=True)
FLAT = COMPACT._replace(wrap=11.0, columns=2)


class Block(NamedTuple):
    width: float
    height: float
    marks: Sequence[Mark]
    # The top right corner of the room kept for a page reference.
    reference: Point | None = None


class Cards:
    """Cards of one cut and text size. `linked` keeps room on folds for the page where they continue."""

    def __init__(self, subject: Subject, cut: Cut, em: float, linked: bool = False) -> None:
        self.subject, self.cut, self.linked = subject, cut, linked
        self.pen = Pen(subject.fonts, em, cut.leading)
        self._title_pen = Pen(subject.fonts, em * cut.title, min(cut.leading, 1.16))
        self._cards: dict[Item, Block] = {}
        self._labels: dict[tuple[Item, float], Block] = {}

    def card(self, item: Item) -> Block:
        if (card := self._cards.get(item)) is None:
            card = self._cards[item] = self._card(item, self.subject.content(item))
        return card

    def label(self, item: Item, centred: bool) -> Block:
        """The condition on the edge into a card, wrapped to about the card's width."""
        if (label := self._labels.get((item, centred))) is None:
            pen, content, theme = self.pen, self.subject.content(item), self.subject.theme
            bold = bool(self.subject.emphasis.path) and not content.faded
            room = max(self.card(item).width, self.cut.wrap * pen.em * 0.8)
            lines = pen.wrap(self.subject.condition(item), room, bold, stretch=1.4)
            width = max([pen.width(line, bold) for line in lines])
            colour = theme.accent if bold else self.subject.fade(theme.ink) if content.faded else theme.ink
            marks = pen.lines(width / 2 * centred, 0, lines, colour, bold, "middle" if centred else "start")
            label = self._labels[item, centred] = Block(width, len(lines) * pen.line + 0.1 * pen.em, marks)
        return label

    def _card(self, item: Item, content: Content) -> Block:
        subject, pen, cut, theme = self.subject, self.pen, self.cut, self.subject.theme
        em, pad, node = pen.em, cut.padding * pen.em, subject.tree.nodes[item.node]
        titles = self._title_pen.wrap(content.title, cut.wrap * em, True, stretch=1.5)
        values = pen.wrap(content.value, cut.wrap * em, True, most=3) if content.value else []
        counts = Counts(subject, pen, content.shares, item.kind == "leaf", cut.wrap * em)
        plot = Plot(subject, pen, node) if subject.distributions and item.kind != "rest" else None
        table = _Facts(self, content, 2 if plot and plot.width > 11 * em else cut.columns)
        reference = pen.width(subject.words["page"].format(WIDEST_PAGE)) if self.linked and content.foot else 0.0
        inner = max(
            cut.narrowest * em,
            counts.width,
            table.width,
            reference,
            plot.width if plot else 0.0,
            *(self._title_pen.width(line, True) for line in titles),
            *(pen.width(line, True) for line in (*values, content.tag or "", content.foot or "")),
        )
        middle, y = pad + inner / 2, pad * 0.7
        marks: list[Mark] = []
        if content.tag:
            marks.append(pen.text(middle, y, content.tag, theme.muted, anchor="middle"))
            y += pen.line
        marks += self._title_pen.lines(middle, y, titles, theme.ink, True, "middle")
        y += len(titles) * self._title_pen.line
        marks += pen.lines(middle, y, values, theme.accent, True, "middle")
        y += len(values) * pen.line + 0.35 * pad
        if plot and plot.width:
            drawn, height = plot.draw(pad, y, inner)
            marks, y = marks + drawn, y + height
        thickness = (0.3 + 0.36 * cut.padding) * em
        if content.shares:
            drawn, height = counts.draw(pad, y + thickness + 0.08 * em, inner)
            marks += bar(content.shares, pad, y, inner, thickness) + drawn
            y += thickness + (height or 0.3 * em) + 0.08 * em
        elif node.value is not None and item.kind != "rest" and not (plot and plot.width):
            marks += gauge(subject, node.value, pad, y + 0.1 * em, inner, thickness)
            y += thickness + 0.45 * em
        marks += table.draw(pad, y, inner)
        y += table.height
        corner = None
        if content.foot:
            y += 0.2 * em
            marks.append(Line([(pad, y), (pad + inner, y)], theme.edge, 0.4))
            y += 0.15 * em
            beside = reference and pen.width(content.foot, True) + reference < inner
            marks.append(
                pen.text(
                    pad if reference else middle, y, content.foot, theme.ink, True, "start" if reference else "middle"
                )
            )
            y += pen.line * (2 if reference and not beside else 1)
            corner = (pad + inner, y - pen.line)
        width, height = inner + 2 * pad, y + pad * 0.7
        marks.insert(0, self._frame(item, content, width, height))
        return Block(width, height, faded(subject, marks) if content.faded else marks, corner)

    def _frame(self, item: Item, content: Content, width: float, height: float) -> Box:
        em = self.pen.em
        radius = (0.3 + 0.75 * self.cut.padding if item.kind == "leaf" else 0.2) * em
        thickness = (0.18 if content.bold else 0.075) * em
        return Box(0, 0, width, height, content.fill, content.stroke, thickness, radius, content.foot is not None)


class _Facts:
    """Captions and numbers, in one column or two."""

    def __init__(self, cards: Cards, content: Content, columns: int) -> None:
        self._pen, self._theme = pen, _ = cards.pen, cards.subject.theme
        caption, short = cards.subject.wording.caption, cards.cut.short_captions
        facts = [(caption(fact.key, short), fact.text) for fact in content.facts]
        rows = ceil(len(facts) / columns)
        self._columns = [facts[start : start + rows] for start in range(0, len(facts), rows or 1)]
        space, self._gap = (0.2 + 0.7 * cards.cut.padding) * pen.em, 0.8 * pen.em
        self._widths = [max([pen.width(name) + space + pen.width(text) for name, text in one]) for one in self._columns]
        self.width = sum(self._widths) + self._gap * (len(self._widths) - 1)
        self.height = rows * pen.line

    def draw(self, x: float, top: float, width: float) -> list[Mark]:
        pen, theme = self._pen, self._theme
        marks: list[Mark] = []
        for facts, own in zip(self._columns, self._widths, strict=True):
            right = x + own + (width - self.width) / len(self._columns)
            for row, (name, text) in enumerate(facts):
                y = top + row * pen.line
                marks += [pen.text(x, y, name, theme.muted), pen.text(right, y, text, theme.ink, anchor="end")]
            x = right + self._gap
        return marks


def faded(subject: Subject, marks: Sequence[Mark]) -> list[Mark]:
    fade = subject.fade

    def one(mark: Mark) -> Mark:
        if isinstance(mark, Text):
            return replace(mark, colour=fade(mark.colour))
        if isinstance(mark, Line):
            return replace(mark, stroke=fade(mark.stroke))
        return replace(mark, fill=mark.fill and fade(mark.fill), stroke=mark.stroke and fade(mark.stroke))

    return list(map(one, marks))
