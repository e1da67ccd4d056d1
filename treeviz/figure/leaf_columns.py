"""Leaves in one line below a tree. Each is a narrow card of numbers, and their captions stand at the left of all."""

from collections.abc import Sequence

from treeviz.figure.card import LEAD, Card
from treeviz.figure.cards import Cards, frame, interval_band, sized_bar
from treeviz.figure.class_bars import has_bar
from treeviz.figure.layout import SizedMarks, faded
from treeviz.figure.leaf_table import WORDED, LeafCells
from treeviz.figure.scene import Mark
from treeviz.figure.view import Item

# In ems.
NARROWEST, WRAP, LONGEST_CAPTION = 3.2, 6.5, 10.0


class LeafColumns:
    def __init__(self, cards: Cards, items: Sequence[Item], least_width: float) -> None:
        self._cards = cards
        self._styled = styled = cards.styled
        self._pen = pen = cards.pen
        self._cells = styled.cached(LeafCells)
        leaves = [styled.card(item) for item in items if item.kind == "leaf"]
        self._texts = {card.item: self._numbers_of(card) for card in leaves}
        held = {key for texts in self._texts.values() for key in texts}
        self.keys = [key for key in self._cells.order if key in held]
        if LEAD not in held and styled.risk and styled.risk.has_events_apart:
            # The interval is that of the title. After the exposure, it would seem to be the exposure's.
            self.keys.sort(key=lambda key: key != "interval")
        self._pad = 0.8 * cards.proportions.padding * pen.em
        self._titles = {card.item: self._title(card) for card in leaves}
        self._numbers = max((pen.width(text) for own in self._texts.values() for text in own.values()), default=0.0)
        widths = [pen.width(line, True) for own in self._titles.values() for line in own]
        widths += [pen.width(card.tag) for card in leaves if card.tag]
        widths.append((WRAP if any(card.remarks for card in leaves) else NARROWEST) * pen.em)
        self._curves = None
        if styled.plot == "curves":
            from treeviz.figure.curve_plot import CurvePlot

            self._curves = styled.cached(CurvePlot)
            widths.append(cards.proportions.curve[0] * pen.em)
        self.width = max(max(self._numbers, *widths) + 2 * self._pad, least_width)
        self._title_top = self._pad + (pen.line if styled.style.node_ids else 0.0)
        self._bar_top = self._title_top + pen.line * max(map(len, self._titles.values()), default=0)
        band = 0.9 if any(has_bar(styled, card) for card in leaves) else 0.1
        self._fields_top = self._bar_top + (cards.intervals.band + 0.3 if cards.intervals else band) * pen.em
        if self._curves:
            self._curve_top = self._bar_top + 0.25 * pen.em
            self._curve_height = cards.proportions.curve[1] * pen.em
            self._times_top = self._curve_top + self._curve_height + 0.22 * pen.em
            self._fields_top = self._times_top + (1 + self._curves.has_counts) * pen.line + 0.45 * pen.em

    def _numbers_of(self, card: Card) -> dict[str, str]:
        texts, (keys, _) = self._cells.of(card)
        titles = WORDED if card.answer is not None or self._styled.plot == "curves" else (*WORDED, LEAD)
        return {key: text for key, text in zip(keys, texts, strict=True) if key not in titles}

    def _title(self, card: Card) -> list[str]:
        if card.answer is None and self._styled.plot == "curves":
            return []
        return self._pen.wrap(self._styled.writer.title(card), WRAP * self._pen.em, True, stretch=1.4)

    def captions(self) -> SizedMarks:
        pen = self._pen
        marks: list[Mark] = []
        width = 0.0
        short = self._cards.proportions.short_captions
        rows = [(self._fields_top + at * pen.line, self._cells.caption(key, short)) for at, key in enumerate(self.keys)]
        if self._curves:
            rows.append((self._times_top, self._curves.caption))
            rows += [(self._times_top + pen.line, self._styled.words["at risk"])] if self._curves.has_counts else []
            width = self._curves.gutter(pen)
        for top, caption in rows:
            text = pen.clip(caption, LONGEST_CAPTION * pen.em)
            marks.append(pen.text(0, top, text, self._styled.theme.muted))
            width = max(width, pen.width(text) + 0.6 * pen.em)
        marks += self._curves.levels(pen, width, self._curve_top, self._curve_height) if self._curves else []
        return SizedMarks(width, self._fields_top + len(self.keys) * pen.line, marks)

    @property
    def has_captions(self) -> bool:
        return bool(self.keys or self._curves)

    def _curve(self, item: Item, width: float) -> list[Mark]:
        pen, plot, x = self._pen, self._curves, self._pad
        assert plot is not None
        return [
            *plot.marks(item, x, self._curve_top, width, self._curve_height, pen.em),
            *plot.ticks(pen, x, self._curve_top + self._curve_height, width),
            *plot.times(pen, x, self._times_top, width),
            *(plot.at_risk(pen, item, x, self._times_top + pen.line, width) if plot.has_counts else ()),
        ]

    def card(self, item: Item) -> SizedMarks:
        pen = self._pen
        theme = self._styled.theme
        card = self._styled.card(item)
        middle = self.width / 2
        inner = self.width - 2 * self._pad
        top = (self._title_top + self._bar_top - pen.line * len(self._titles[item])) / 2
        marks: list[Mark] = [*pen.lines(middle, top, self._titles[item], theme.ink, True, "middle")]
        if card.tag:
            marks.append(pen.text(middle, self._pad, card.tag, theme.muted, anchor="middle"))
        if self._curves:
            marks += self._curve(item, inner)
        elif plot := self._cards.intervals:
            marks += interval_band(plot, self._cards, card, self._pad, self._bar_top + 0.15 * pen.em, inner)
        else:
            marks += sized_bar(self._cards, card, self._pad, self._bar_top + 0.17 * pen.em, inner, 0.5 * pen.em)
        y = self._fields_top
        for key in self.keys:
            if text := self._texts[item].get(key):
                marks.append(pen.text(middle + self._numbers / 2, y, text, theme.ink, key == LEAD, "end"))
            y += pen.line
        for run in card.remarks:
            lines = pen.wrap(run.text, inner, run.is_bold)
            marks += pen.lines(middle, y, lines, theme.ink, run.is_bold, "middle")
            y += len(lines) * pen.line
        marks.insert(0, frame(self._cards, card, self.width, y + self._pad))
        return SizedMarks(self.width, y + self._pad, faded(self._styled, marks) if card.look.faded else marks)
