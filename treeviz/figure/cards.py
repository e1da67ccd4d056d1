"""The card that is headed by what it tests or predicts, and the label on the edge into it."""

from collections.abc import Collection, Sequence
from math import ceil
from typing import Protocol

from msgspec.structs import replace

from treeviz.figure.card import Card
from treeviz.figure.card_plots import CardPlot
from treeviz.figure.class_bars import Counts, card_bar, has_bar
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.interval_plot import IntervalPlot
from treeviz.figure.layout import SizedMarks, faded, reference_run
from treeviz.figure.pen import Pen
from treeviz.figure.plain import PlainLine, plain_card, plain_lines, wrapped
from treeviz.figure.proportions import Proportions
from treeviz.figure.scene import Box, Line, Mark
from treeviz.figure.view import Item
from treeviz.outcomes.statistics import about
from treeviz.wording.nodes import UNKNOWN, Fact

TRACK_TINT = 0.6
# The statistics of an event, which are as wide as two columns.
SPANNING = about("measure", "test")


NO_LABEL = SizedMarks(0.0, 0.0, ())


class Section(Protocol):
    """A band of a card. `width` is the least that it needs."""

    width: float

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The marks, and the height that they take."""


class Cards:
    """Cards of the same proportions and text size. `linked` keeps room on folds for the page where they continue."""

    def __init__(self, styled: StyledTree, proportions: Proportions, em: float, linked: bool = False) -> None:
        self.styled = styled
        self.proportions = proportions
        self.linked = linked
        self.pen = Pen(styled.fonts, em, proportions.leading)
        self._title_pen = Pen(styled.fonts, em * proportions.title, min(proportions.leading, 1.16))
        self.intervals = styled.cached(IntervalPlot) if styled.plot == "intervals" else None
        self._cards: dict[tuple[Item, float], SizedMarks] = {}
        self._labels: dict[tuple[Item, bool, float], SizedMarks] = {}

    def card(self, item: Item, width: float = 0.0) -> SizedMarks:
        """The card at the width that it needs, or at `width` if that is more."""
        if (block := self._cards.get((item, width))) is None:
            block = self._cards.get((item, 0.0))
            if block is None or width > block.width + 1e-6:
                block = self._cards[item, width] = self.drawn(item, width)
        return block

    def label(self, item: Item, centred: bool, room: float) -> SizedMarks:
        """The condition on the edge into a card, wrapped to about `room`."""
        if (label := self._labels.get((item, centred, room))) is None:
            label = self._labels[item, centred, room] = self._label(self.styled.card(item), centred, room)
        return label

    def _label(self, card: Card, centred: bool, room: float) -> SizedMarks:
        styled = self.styled
        pen = self.pen
        bold = bool(styled.emphasis.path) and not card.look.faded
        wrap = max(room, self.proportions.wrap * pen.em * (0.5 if self.proportions.flat else 0.8))
        lines = pen.wrap(styled.writer.label(card), wrap, bold, stretch=1.4)
        width = max([pen.width(line, bold) for line in lines])
        colour = styled.theme.accent if bold else styled.theme.ink
        marks = pen.lines(width / 2 if centred else 0.0, 0, lines, colour, bold, "middle" if centred else "start")
        return SizedMarks(
            width, len(lines) * pen.line + 0.1 * pen.em, faded(styled, marks) if card.look.faded else marks
        )

    def drawn(self, item: Item, least_width: float, withheld: bool = False) -> SizedMarks:
        """A `withheld` split shows only what is known before it is chosen."""
        card = self.styled.card(item)
        draw = self._plain_card if self.proportions.plain else self._card
        block = draw(card, least_width, withheld)
        return replace(block, marks=faded(self.styled, block.marks)) if card.look.faded else block

    def _card(self, card: Card, least_width: float, withheld: bool) -> SizedMarks:
        styled = self.styled
        pen = self.pen
        theme = styled.theme
        pad = self.proportions.padding * pen.em
        wrap = self.proportions.wrap * pen.em
        plots = self._plots(card)
        heading = self._title_pen.wrap(styled.writer.title(card), wrap, True, stretch=1.5)
        title = _Lines(self._title_pen, heading, theme.ink)
        # What a split keeps back until it is made.
        telling: list[Section] = []
        if card.value:
            telling.append(_Lines(pen, pen.wrap(f"= {card.value}", wrap, True, most=3), theme.accent))
        for run in card.remarks:
            telling.append(_Lines(pen, pen.wrap(run.text, wrap, run.is_bold, stretch=1.5), theme.ink, run.is_bold))
        sections: list[Section] = [_Lines(pen, [card.tag], theme.muted, False)] if card.tag else []
        sections += [title, *telling, _Bar(self, card, has_plot=bool(plots))]
        facts = self._fact_sections(card, bool(plots), withheld)
        # A class bar under a histogram would read as part of its axis.
        sections += facts + plots if card.shares else plots + facts
        if card.foot:
            sections.append(_Foot(self, card.foot))
        inner = max(self.proportions.narrowest * pen.em, least_width - 2 * pad, *[own.width for own in sections])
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
        width = inner + 2 * pad
        height = y + 0.7 * pad
        corner = (pad + inner, y - pen.line) if card.foot else None
        return SizedMarks(width, height, [frame(self, card, width, height), *marks], corner)

    def _plots(self, card: Card) -> list[Section]:
        if self.styled.plot == "curves" and card.item.kind != "split":
            from treeviz.figure.curve_plot import CurvePanel

            return [CurvePanel(self.styled, self.pen, card.item, self.proportions.curve)]
        if not self.styled.distributions or card.node.id != card.item.node:
            return []

        plot = CardPlot(self.styled, self.pen, card.node)
        return [plot] if plot.width else []

    def _fact_sections(self, card: Card, has_plot: bool, withheld: bool) -> list[Section]:
        facts = self.styled.writer.listed(card)
        columns = 1 if card.item.kind == "leaf" else max(self.proportions.columns, 1 + has_plot)
        is_apart = self.styled.measure and self.styled.measure.has_events_apart
        spanning = [fact for fact in facts if fact.key in SPANNING and columns > 1 and not is_apart]
        others = _Facts(
            self, [fact for fact in facts if fact not in spanning], columns, card.split_facts if withheld else ()
        )
        return [_Facts(self, spanning, 1, ()), others] if spanning else [others]

    def _plain_card(self, card: Card, least_width: float, withheld: bool) -> SizedMarks:
        styled = self.styled
        pen = self.pen
        own = self.proportions
        pad = own.padding * pen.em
        given = plain_lines(styled, card, own.short_captions)
        lines = wrapped(given, pen, own.wrap * pen.em, own.columns > 1, styled.words["comma"])
        references = reference_run(styled, self.linked and card.foot is not None)
        for reference in references:
            lines.append(PlainLine(""))
            least_width = max(least_width, pen.width(reference.text) + pen.em)
        box, texts = plain_card(styled, pen, card, lines, pad, least_width, withheld)
        corner = (box.width - pad, box.height - pen.line - 0.7 * pad)
        return SizedMarks(box.width, box.height, [box, *texts], corner if references else None)


def frame(cards: Cards, card: Card, width: float, height: float) -> Box:
    look = card.look
    radius = 0.3 + 0.75 * cards.proportions.padding if card.item.kind == "leaf" else 0.2
    thickness = 0.18 if look.bold else 0.075
    return Box(
        0, 0, width, height, look.fill, look.stroke, thickness * cards.pen.em, radius * cards.pen.em, look.dashed
    )


def sized_bar(cards: Cards, card: Card, x: float, top: float, width: float, thickness: float) -> list[Mark]:
    """A card's bar. A leaf's lies on a line that is as long as the largest leaf's."""
    marks = card_bar(cards.styled, card, x, top, width, thickness)
    if card.size is None or card.size == 1:
        return marks
    middle = top + thickness / 2
    return [
        Line([(x, middle), (x + width, middle)], mix(card.look.fill, cards.styled.theme.border, TRACK_TINT), 0.4),
        *marks,
    ]


def interval_band(plot: IntervalPlot, cards: Cards, card: Card, x: float, top: float, width: float) -> list[Mark]:
    em = cards.pen.em
    middle = top + plot.band * em / 2
    track = Line([(x, middle), (x + width, middle)], cards.styled.theme.edge, 0.4)
    return [track, *plot.overall(x, top, width, plot.band * em, em), *plot.marks(card.item, x, middle, width, em)]


class _Lines:
    def __init__(self, pen: Pen, lines: list[str], colour: str, bold: bool = True) -> None:
        self._pen, self._lines, self._colour, self._bold = pen, lines, colour, bold
        self.width = max([pen.width(line, bold) for line in lines], default=0.0)

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        lines = self._pen.lines(x + width / 2, top, self._lines, self._colour, self._bold, "middle")
        return [*lines], len(lines) * self._pen.line


class _Bar:
    """The bar with its class counts or, for a leaf that is measured, its interval."""

    def __init__(self, cards: Cards, card: Card, has_plot: bool) -> None:
        styled = cards.styled
        self._cards = cards
        self._card = card
        is_leaf = card.item.kind == "leaf"
        self._intervals = cards.intervals if is_leaf else None
        # A plot of numbers says all that the gauge would.
        self._is_drawn = has_bar(styled, card) and bool(card.shares or card.size is not None or not has_plot)
        is_counted = is_leaf or not cards.proportions.flat or bool(styled.style.stats)
        self._counts = None
        if is_counted and styled.writer.counts_say_more(card):
            self._counts = Counts(styled, cards.pen, card, cards.proportions.wrap * cards.pen.em)
        self.width = self._counts.width if self._counts else 0.0

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        em = self._cards.pen.em
        padding = self._cards.proportions.padding
        above = 0.35 * padding * em
        thickness = (0.3 + 0.36 * padding) * em
        marks: list[Mark] = []
        used = above
        if self._intervals:
            marks = interval_band(self._intervals, self._cards, self._card, x, top + above, width)
            used += (self._intervals.band + 0.2) * em
        if self._is_drawn and (self._counts or not self._intervals):
            marks += sized_bar(self._cards, self._card, x, top + used, width, thickness)
            used += thickness + 0.08 * em + (0.0 if self._counts else above)
        counts, height = self._counts.draw(x, top + used, width) if self._counts else ([], 0.0)
        return marks + counts, used + height


class _Foot:
    """What a fold hides, and room for the page where it continues."""

    def __init__(self, cards: Cards, text: str) -> None:
        self._pen, self._theme, self._text = cards.pen, cards.styled.theme, text
        self._reference = sum(cards.pen.width(f" {run.text}") for run in reference_run(cards.styled, cards.linked))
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

    def __init__(self, cards: Cards, given: Sequence[Fact], columns: int, withheld: Collection[Fact]) -> None:
        pen = cards.pen
        self._pen = pen
        self._theme = cards.styled.theme
        short = cards.proportions.short_captions
        caption = cards.styled.writer.caption
        facts = [(caption(fact, short), fact.text) for fact in given]
        self._withheld = {caption(fact, short) for fact in withheld}
        rows = ceil(len(facts) / columns)
        self._columns = [facts[start : start + rows] for start in range(0, len(facts), rows or 1)]
        space = (0.2 + 0.7 * cards.proportions.padding) * pen.em
        self._gap = (0.6 if short else 0.8) * pen.em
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
