"""The card of one node, and the label above it."""

from collections.abc import Collection, Sequence
from math import ceil
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from treeviz.figure.card_plots import CardPlot
from treeviz.figure.class_bars import Counts, bar, gauge
from treeviz.figure.content import Content, StyledTree
from treeviz.figure.interval_plot import interval_plot
from treeviz.figure.pen import Pen
from treeviz.figure.plain import OF_THE_SPLIT, PlainLine, plain_card, plain_lines, wrapped
from treeviz.figure.scene import Box, Line, Mark, Point, Text
from treeviz.figure.view import Item
from treeviz.outcomes.statistics import about
from treeviz.wording.nodes import UNKNOWN, Fact

# The widest page reference that a fold keeps room for.
WIDEST_PAGE = 9999
# The statistics of an event, which are as wide as two columns.
SPANNING = about("measure", "test")


class Proportions(NamedTuple):
    """The proportions of a card. Lengths are in ems."""

    padding: float
    leading: float
    title: float
    # The least inner width, and the width at which names wrap.
    narrowest: float
    wrap: float
    short_captions: bool = False
    # Of a split's statistics, and of a leaf's.
    columns: int = 1
    leaf_columns: int = 1
    # A flat split has its class bar without the counts, which its leaves have, and elbows for edges.
    flat: bool = False
    plain: bool = False


FULL = Proportions(padding=0.65, leading=1.24, title=1.16, narrowest=6.9, wrap=12.0)
SNUG = Proportions(padding=0.42, leading=1.17, title=1.1, narrowest=5.0, wrap=8.0)
COMPACT = Proportions(padding=0.32, leading=1.1, title=1.0, narrowest=3.0, wrap=6.4, short_captions=True)
FLAT = COMPACT._replace(wrap=11.0, columns=2, leaf_columns=2)
SLIM = COMPACT._replace(padding=0.24, wrap=4.4, flat=True)
# A split spans at least two leaves, so it can be wide and low while they are narrow.
WIDE = Proportions(padding=0.45, leading=1.16, title=1.08, narrowest=4.0, wrap=13.0, columns=2, flat=True)
DENSE = WIDE._replace(padding=0.32, leading=1.07, title=1.0, narrowest=3.0, wrap=11.5, short_captions=True)
LOW = DENSE._replace(wrap=14.0, columns=3)
PLAIN = Proportions(padding=0.55, leading=1.17, title=1.0, narrowest=3.0, wrap=12.0, plain=True)
TERSE = PLAIN._replace(padding=0.32, leading=1.08, wrap=6.4, short_captions=True)
TERSE_LOW = TERSE._replace(wrap=17.0, columns=3)
TERSE_WIDE = TERSE._replace(wrap=11.0, columns=2)


class SizedMarks(NamedTuple):
    width: float
    height: float
    marks: Sequence[Mark]
    # The top right corner of the room kept for a page reference.
    reference: Point | None = None


NO_LABEL = SizedMarks(0.0, 0.0, ())


class Section(Protocol):
    """A band of a card. `width` is the least that it needs."""

    width: float

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The marks, and the height that they take."""


class Cards:
    """Cards of the same proportions and text size. `linked` keeps room on folds for the page where they continue."""

    def __init__(self, styled: StyledTree, proportions: Proportions, em: float, linked: bool = False) -> None:
        self.styled, self.proportions, self.linked = styled, proportions, linked
        self.pen = Pen(styled.fonts, em, proportions.leading)
        self._title_pen = Pen(styled.fonts, em * proportions.title, min(proportions.leading, 1.16))
        self.intervals = interval_plot(styled)
        self._cards: dict[tuple[Item, float], SizedMarks] = {}
        self._in_ems: dict[Item, tuple[float, float]] = styled.measured.setdefault((proportions, linked), {})
        self._labels: dict[tuple[Item, bool, float], SizedMarks] = {}

    def card(self, item: Item, width: float = 0.0) -> SizedMarks:
        """The card at the width that it needs, or at `width` if that is more."""
        if (card := self._cards.get((item, width))) is None:
            card = self._cards.get((item, 0.0))
            if card is None or width > card.width + 1e-6:
                card = self._cards[item, width] = self._card(item, self.styled.content(item), width)
                if not width:
                    self._in_ems[item] = card.width / self.pen.em, card.height / self.pen.em
        return card

    def size(self, item: Item) -> tuple[float, float]:
        """A card's width and height, from any size of text at which it has been measured."""
        if item not in self._in_ems:
            self.card(item)
        width, height = self._in_ems[item]
        return width * self.pen.em, height * self.pen.em

    def undecided(self, item: Item, width: float) -> SizedMarks:
        """A split's card in its final size, with only what is known before the split is chosen."""
        return self._card(item, self.styled.content(item), width, withheld=True)

    def label(self, item: Item, centred: bool, room: float) -> SizedMarks:
        """The condition on the edge into a card, wrapped to about `room`."""
        if (label := self._labels.get((item, centred, room))) is None:
            pen, content, theme = self.pen, self.styled.content(item), self.styled.theme
            bold = bool(self.styled.emphasis.path) and not content.faded
            wrap = max(room, self.proportions.wrap * pen.em * (0.5 if self.proportions.flat else 0.8))
            lines = pen.wrap(self.styled.condition(item), wrap, bold, stretch=1.4)
            width = max([pen.width(line, bold) for line in lines])
            colour = theme.accent if bold else self.styled.fade(theme.ink) if content.faded else theme.ink
            marks = pen.lines(width / 2 if centred else 0.0, 0, lines, colour, bold, "middle" if centred else "start")
            label = self._labels[item, centred, room] = SizedMarks(width, len(lines) * pen.line + 0.1 * pen.em, marks)
        return label

    def _card(self, item: Item, content: Content, least_width: float, withheld: bool = False) -> SizedMarks:
        if self.proportions.plain:
            return self._plain_card(item, content, least_width, withheld)
        styled, pen, proportions, theme = self.styled, self.pen, self.proportions, self.styled.theme
        pad, node = proportions.padding * pen.em, styled.tree.nodes[item.node]
        plot = CardPlot(styled, pen, node) if styled.distributions and item.kind != "rest" else None
        plots: list[Section] = [plot] if plot and plot.width else []
        is_leaf, is_bold = item.kind == "leaf", not content.minor
        wrap = proportions.wrap * pen.em * (0.6 if is_leaf and proportions.columns > proportions.leaf_columns else 1)
        columns = proportions.leaf_columns if is_leaf else max(proportions.columns, 2 if plots else 1)
        notes = [line for note in content.notes for line in pen.wrap(note, wrap, stretch=1.5)]
        spanning = [fact for fact in content.facts if fact.key in SPANNING and columns > 1]
        title = _Lines(
            self._title_pen, self._title_pen.wrap(content.title, wrap, is_bold, stretch=1.5), theme.ink, is_bold
        )
        # What a split keeps back until it is made.
        telling: list[Section] = []
        if content.value:
            telling.append(_Lines(pen, pen.wrap(content.value, wrap, True, most=3), theme.accent))
        if notes:
            telling.append(_Lines(pen, notes, theme.ink, False))
        sections: list[Section] = [_Lines(pen, [content.tag], theme.muted, False)] if content.tag else []
        sections += [title, *telling, _Bar(self, item, content, None if plots or item.kind == "rest" else node.value)]
        facts: list[Section] = [_Facts(self, spanning, 1, ())] if spanning else []
        others = [fact for fact in content.facts if fact not in spanning] if spanning else content.facts
        facts.append(_Facts(self, others, columns, OF_THE_SPLIT if withheld else ()))
        # A class bar under a histogram would read as part of its axis.
        sections += facts + plots if content.shares else plots + facts
        if content.foot:
            sections.append(_Foot(self, content.foot))
        inner = max(proportions.narrowest * pen.em, least_width - 2 * pad, *[section.width for section in sections])
        marks: list[Mark] = []
        y = 0.7 * pad
        for section in sections:
            drawn, height = section.draw(pad, y, inner)
            if withheld and section is title:
                drawn = [self._title_pen.text(pad + inner / 2, y, UNKNOWN, theme.ink, True, "middle")]
            elif withheld and section in (*telling, *plots):
                drawn = []
            marks += drawn
            y += height
        width, height = inner + 2 * pad, y + 0.7 * pad
        marks.insert(0, frame(self, item, width, height))
        corner = (pad + inner, y - pen.line) if content.foot else None
        return SizedMarks(width, height, faded(styled, marks) if content.faded else marks, corner)

    def _plain_card(self, item: Item, content: Content, least_width: float, withheld: bool) -> SizedMarks:
        styled, pen, own = self.styled, self.pen, self.proportions
        given = plain_lines(styled, item, own.short_captions)
        lines = wrapped(given, pen, own.wrap * pen.em, own.columns > 1, styled.words["comma"])
        if has_reference := self.linked and content.foot:
            lines.append(PlainLine(""))
            least_width = max(least_width, pen.width(styled.words["page"].format(WIDEST_PAGE)) + pen.em)
        box, texts = plain_card(styled, pen, item, lines, own.padding * pen.em, least_width, withheld)
        corner = (box.width - own.padding * pen.em, box.height - pen.line - 0.7 * own.padding * pen.em)
        marks = faded(styled, [box, *texts]) if content.faded else [box, *texts]
        return SizedMarks(box.width, box.height, marks, corner if has_reference else None)


def frame(cards: Cards, item: Item, width: float, height: float) -> Box:
    em, content = cards.pen.em, cards.styled.content(item)
    radius = (0.3 + 0.75 * cards.proportions.padding if item.kind == "leaf" else 0.2) * em
    thickness = (0.18 if content.bold else 0.04 if content.minor else 0.075) * em
    return Box(0, 0, width, height, content.fill, content.stroke, thickness, radius, content.dashed)


class _Lines:
    def __init__(self, pen: Pen, lines: list[str], colour: str, bold: bool = True) -> None:
        self._pen, self._lines, self._colour, self._bold = pen, lines, colour, bold
        self.width = max([pen.width(line, bold) for line in lines], default=0.0)

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        lines = self._pen.lines(x + width / 2, top, self._lines, self._colour, self._bold, "middle")
        return [*lines], len(lines) * self._pen.line


class _Bar:
    """The class bar with its counts or, where there are no classes, the gauge of `value`."""

    def __init__(self, cards: Cards, item: Item, content: Content, value: float | None) -> None:
        self._cards, self._shares, self._value = cards, content.shares, value
        is_leaf, proportions = item.kind == "leaf", cards.proportions
        is_counted = content.counted and (is_leaf or not proportions.flat or bool(cards.styled.style.stats))
        self._counts = Counts(
            cards.styled, cards.pen, content.shares if is_counted else [], proportions.wrap * cards.pen.em
        )
        self._item = item if is_leaf and cards.intervals else None
        self._slimming = 0.45 if content.minor else 1.0
        self.width = self._counts.width

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        em, padding = self._cards.pen.em, self._cards.proportions.padding
        above, thickness = 0.35 * padding * em, (0.3 + 0.36 * padding) * em
        if self._item and (plot := self._cards.intervals):
            top, band = top + above, plot.band * em
            track = Line([(x, top + band / 2), (x + width, top + band / 2)], self._cards.styled.theme.edge, 0.4)
            return [track, *plot.marks(self._item, x, top, width, band, em)], above + band + 0.2 * em
        if self._shares:
            used = above + thickness + 0.08 * em
            counts, height = self._counts.draw(x, top + used, width)
            marks = bar(self._shares, x, top + above, width, thickness * self._slimming)
            return marks + counts, used + (height or 0.35 * padding * em)
        if self._value is None:
            return [], above
        knob = gauge(self._cards.styled, self._value, x, top + above + 0.1 * em, width, thickness)
        return knob, above + thickness + (0.1 + 0.55 * padding) * em


class _Foot:
    """What a fold hides, and room for the page where it continues."""

    def __init__(self, cards: Cards, text: str) -> None:
        self._pen, self._theme, self._text = cards.pen, cards.styled.theme, text
        self._reference = cards.pen.width(cards.styled.words["page"].format(WIDEST_PAGE)) if cards.linked else 0.0
        self.width = max(self._reference, cards.pen.width(text, True))

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen, rule, y = self._pen, top + 0.2 * self._pen.em, top + 0.35 * self._pen.em
        beside = pen.width(self._text, True) + self._reference <= width
        if self._reference:
            text = pen.text(x, y, self._text, self._theme.ink, True)
        else:
            text = pen.text(x + width / 2, y, self._text, self._theme.ink, True, "middle")
        height = y - top + pen.line * (1 if beside else 2)
        return [Line([(x, rule), (x + width, rule)], self._theme.edge, 0.4), text], height


class _Facts:
    """Captions and numbers, in columns."""

    def __init__(self, cards: Cards, given: Sequence[Fact], columns: int, withheld: Collection[str]) -> None:
        pen = cards.pen
        self._pen, self._theme = pen, cards.styled.theme
        caption, short = cards.styled.wording.caption, cards.proportions.short_captions
        facts = [(caption(fact.key, short), fact.text) for fact in given]
        self._withheld = {caption(key, short) for key in withheld}
        rows = ceil(len(facts) / columns)
        self._columns = [facts[start : start + rows] for start in range(0, len(facts), rows or 1)]
        if columns > 2:  # read across, so that gain and its ratio stay side by side
            self._columns = [facts[start::columns] for start in range(min(columns, len(facts)))]
        space, self._gap = (0.2 + 0.7 * cards.proportions.padding) * pen.em, (0.6 if short else 0.8) * pen.em
        self._widths = [max([pen.width(name) + space + pen.width(text) for name, text in one]) for one in self._columns]
        self.width = sum(self._widths) + self._gap * (len(self._widths) - 1)
        self._height = rows * pen.line

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen, theme = self._pen, self._theme
        marks: list[Mark] = []
        for facts, own in zip(self._columns, self._widths, strict=True):
            right = x + own + (width - self.width) / len(self._columns)
            for row, (name, text) in enumerate(facts):
                y = top + row * pen.line
                if name not in self._withheld:
                    marks += [pen.text(x, y, name, theme.muted), pen.text(right, y, text, theme.ink, anchor="end")]
            x = right + self._gap
        return marks, self._height


def faded(styled: StyledTree, marks: Sequence[Mark]) -> list[Mark]:
    fade = styled.fade

    def one(mark: Mark) -> Mark:
        if isinstance(mark, Text):
            return replace(mark, colour=fade(mark.colour))
        if isinstance(mark, Line):
            return replace(mark, stroke=fade(mark.stroke))
        return replace(mark, fill=mark.fill and fade(mark.fill), stroke=mark.stroke and fade(mark.stroke))

    return list(map(one, marks))
