"""Leaves that line up as a table, with each caption written once: as columns below the tree, or rows beside it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from treeviz.figure.card_plots import spread
from treeviz.figure.cards import Cards, SizedMarks, faded, frame
from treeviz.figure.class_bars import bar, gauge, swatch
from treeviz.figure.content import Content
from treeviz.figure.scene import Box, Line, Mark
from treeviz.figure.view import Item
from treeviz.outcomes.statistics import STATISTICS

if TYPE_CHECKING:
    from treeviz.analysis.distributions import Spread

# With more classes, their counts would be mostly zeros, and the bar has to do.
MOST_COUNTED = 4
# In ems
PLOT = 6.5
BAR, THICKEST_BAR, COLUMN_WRAP, ROW_WRAP, HEAD_WRAP = 3.2, 0.72, 6.5, 9.0, 3.4


class Field(NamedTuple):
    caption: str
    # Of a class's count.
    colour: str | None
    texts: dict[Item, str]


class LeafTable:
    """`counts` gives each class a field, as asking for the statistic by name always does."""

    def __init__(self, cards: Cards, items: Sequence[Item], counts: bool) -> None:
        self.cards, self.pen, self.styled = cards, cards.pen, cards.styled
        styled, wording = self.styled, self.styled.wording
        self.contents = {item: styled.content(item) for item in items if item.kind == "leaf"}
        self.fields: list[Field] = []
        is_few = counts and len(styled.colours) <= MOST_COUNTED
        if "counts" in wording.shown and (is_few or styled.style.stats) and styled.tree.nodes[0].counts:
            for at in styled.class_order:
                texts = {item: styled.class_count(item, at) for item in self.contents}
                self.fields.append(Field(wording.classes[at], styled.colours[at], texts))
        by_key: dict[str, dict[Item, str]] = {}
        for item, content in self.contents.items():
            for fact in content.facts:
                by_key.setdefault(fact.key, {})[item] = fact.text
        for key in sorted(by_key, key=list(STATISTICS).index):
            self.fields.append(Field(wording.caption(key, cards.proportions.short_captions), None, by_key[key]))
        self.has_bars = any(content.shares for content in self.contents.values()) or bool(styled.value_range)

    def _text_width(self, field: Field) -> float:
        return max(map(self.pen.width, field.texts.values()), default=0.0)

    def _ink(self, field: Field, text: str) -> str:
        return self.styled.theme.muted if field.colour and text == "0" else self.styled.theme.ink

    def _bar(self, item: Item, x: float, middle: float, width: float, thickest: float, height: float) -> list[Mark]:
        """The class bar, thicker for a larger leaf; or where the leaf's values lie."""
        styled, content, node = self.styled, self.contents[item], self.styled.tree.nodes[item.node]
        if self.cards.intervals:
            return self.cards.intervals.marks(item, x, middle - height / 2, width, height, self.pen.em)
        if content.shares:
            thickness = thickest * (0.3 + 0.7 * content.size**0.5)
            return bar(content.shares, x, middle - thickness / 2, width, thickness)
        if styled.distributions and not node.split and (quartiles := styled.distributions.of(node)):
            return spread(styled, self.pen, cast("Spread", quartiles), x, middle, width)
        thickness = 0.5 * self.pen.em
        return [] if node.value is None else gauge(styled, node.value, x, middle - thickness / 2, width, thickness)

    def _finished(self, content: Content, width: float, height: float, marks: list[Mark]) -> SizedMarks:
        return SizedMarks(width, height, faded(self.styled, marks) if content.faded else marks)


class LeafColumns(LeafTable):
    """Each leaf is a narrow card of numbers, and their captions stand at the left of them all."""

    def __init__(self, cards: Cards, items: Sequence[Item], counts: bool, least_width: float) -> None:
        super().__init__(cards, items, counts)
        pen, em = self.pen, self.pen.em
        self._pad = 0.8 * cards.proportions.padding * em
        self._titles = {
            item: pen.wrap(content.title, COLUMN_WRAP * em, not content.minor, stretch=1.4)
            for item, content in self.contents.items()
        }
        self._numbers = max(map(self._text_width, self.fields), default=0.0)
        lines = [pen.width(line, True) for own in self._titles.values() for line in own]
        lines += [pen.width(content.tag) for content in self.contents.values() if content.tag]
        has_notes = any(content.notes for content in self.contents.values())
        self.width = max([self._numbers, (COLUMN_WRAP if has_notes else BAR) * em, *lines]) + 2 * self._pad
        self.width = max(self.width, least_width)
        self._title_top = self._pad + (pen.line if self.styled.style.node_ids else 0.0)
        self._bar_top = self._title_top + pen.line * max(map(len, self._titles.values()), default=0)
        self._band = (cards.intervals.band + 0.3 if cards.intervals else 0.9 if self.has_bars else 0.1) * em
        self._fields_top = self._bar_top + self._band
        self._cards: dict[Item, SizedMarks] = {}

    def captions(self) -> SizedMarks:
        pen, marks, width = self.pen, list[Mark](), 0.0
        for row, field in enumerate(self.fields):
            text = pen.clip(field.caption, 10 * pen.em)
            marks.append(pen.text(0, self._fields_top + row * pen.line, text, self.styled.theme.muted))
            width = max(width, pen.width(text) + 0.6 * pen.em)
        return SizedMarks(width, self._fields_top + len(self.fields) * pen.line, marks)

    def card(self, item: Item) -> SizedMarks:
        if (card := self._cards.get(item)) is None:
            card = self._cards[item] = self._card(item, self.contents[item])
        return card

    def _card(self, item: Item, content: Content) -> SizedMarks:
        pen, theme, middle, inner = self.pen, self.styled.theme, self.width / 2, self.width - 2 * self._pad
        top = (self._title_top + self._bar_top - pen.line * len(self._titles[item])) / 2
        marks: list[Mark] = [*pen.lines(middle, top, self._titles[item], theme.ink, not content.minor, "middle")]
        if content.tag:
            marks.append(pen.text(middle, self._pad, content.tag, theme.muted, anchor="middle"))
        if self.has_bars:
            marks += self._bar(
                item, self._pad, self._bar_top + 0.47 * self._band, inner, 0.55 * pen.em, 0.8 * self._band
            )
        y = self._fields_top
        for field in self.fields:
            if text := field.texts.get(item):
                marks.append(pen.text(middle + self._numbers / 2, y, text, self._ink(field, text), anchor="end"))
            y += pen.line
        notes = [line for note in content.notes for line in pen.wrap(note, inner)]
        marks += pen.lines(middle, y, notes, theme.ink, anchor="middle")
        height = y + len(notes) * pen.line + self._pad
        return self._finished(content, self.width, height, [frame(self.cards, item, self.width, height), *marks])


class LeafRows(LeafTable):
    """Each leaf is one row, under a head of captions."""

    def __init__(self, cards: Cards, items: Sequence[Item], counts: bool, wider_plot: float) -> None:
        super().__init__(cards, items, counts)
        pen, em, styled = self.pen, self.pen.em, self.styled
        self._pad, gap = 0.4 * em, (0.65 if cards.proportions.short_captions else 0.95) * em
        self._lines = {item: self._name_lines(content) for item, content in self.contents.items()}
        self._heading = styled.words["score" if styled.tree.task == "score" else "predicts"]
        tags = [pen.width(content.tag) + 0.4 * em for content in self.contents.values() if content.tag]
        self._swatch = self._pad + max(tags, default=0.0)
        names = [pen.width(line, bold) + 1.05 * em for own in self._lines.values() for line, bold in own]
        x = self._swatch + max([pen.width(self._heading, True), *names])
        self._heads = [
            pen.wrap(field.caption, max(HEAD_WRAP * em, self._text_width(field)), True, most=3, stretch=2.2)
            for field in self.fields
        ]
        self._rights, plot = [], PLOT + wider_plot / em
        for field, head in zip(self.fields, self._heads, strict=True):
            x += gap + max(self._text_width(field), *(pen.width(line, True) for line in head))
            self._rights.append(x)
        self._bar_left, self._bar_width = (
            x + gap,
            (plot if cards.intervals else 2 * BAR if styled.distributions and styled.value_range else BAR) * em,
        )
        self.width = (self._bar_left + self._bar_width if self.has_bars else x) + self._pad
        self.head_height = max(map(len, self._heads), default=1) * pen.line + 0.4 * em if self.contents else 0.0

    def _name_lines(self, content: Content) -> list[tuple[str, bool]]:
        wrap, bold = ROW_WRAP * self.pen.em, not content.minor
        lines = [(line, bold) for line in self.pen.wrap(content.title, wrap, bold, stretch=1.4)]
        return lines + [(line, False) for note in content.notes for line in self.pen.wrap(note, wrap)]

    def least_height(self, item: Item) -> float:
        return len(self._lines[item]) * self.pen.line + 0.35 * self.pen.em

    def head(self) -> SizedMarks:
        pen, ink, rule = self.pen, self.styled.theme.ink, self.head_height - 0.2 * self.pen.em
        bottom = rule - 0.2 * pen.em
        marks: list[Mark] = [pen.text(self._swatch, bottom - pen.line, self._heading, ink, True)]
        for field, lines, right in zip(self.fields, self._heads, self._rights, strict=True):
            marks += pen.lines(right, bottom - len(lines) * pen.line, lines, ink, True, "end")
            if field.colour:
                width = max(pen.width(line, True) for line in lines)
                marks.append(Box(right - width, rule - 0.22 * pen.em, width, 0.22 * pen.em, field.colour))
        if self.cards.intervals:
            marks += self.cards.intervals.axis(pen, self._bar_left, bottom - pen.line, self._bar_width)
        return SizedMarks(self.width, self.head_height, [*marks, Line([(0, rule), (self.width, rule)], ink, 0.5)])

    def row(self, item: Item, height: float) -> SizedMarks:
        pen, theme, content, lines = self.pen, self.styled.theme, self.contents[item], self._lines[item]
        top, level = (height - len(lines) * pen.line) / 2, (height - pen.line) / 2
        # Rows lie too close for outlines, but one that is marked, merged or without a fill needs its own.
        is_outlined = content.bold or content.dashed or content.fill == theme.card
        stroke, thickness = content.stroke if is_outlined else None, (0.18 if content.bold else 0.06) * pen.em
        marks: list[Mark] = [
            Box(0, 0, self.width, height, content.fill, stroke, thickness, 0.25 * pen.em, content.dashed)
        ]
        if content.tag:
            marks.append(pen.text(self._pad, top, content.tag, theme.muted))
        if content.colour:
            marks.append(swatch(pen, self._swatch, top, content.colour))
        for row, (line, bold) in enumerate(lines):
            marks.append(pen.text(self._swatch + 1.05 * pen.em, top + row * pen.line, line, theme.ink, bold))
        for field, right in zip(self.fields, self._rights, strict=True):
            if text := field.texts.get(item):
                marks.append(pen.text(right, level, text, self._ink(field, text), anchor="end"))
        if self.has_bars:
            marks += self._bar(item, self._bar_left, height / 2, self._bar_width, THICKEST_BAR * pen.em, height)
        return self._finished(content, self.width, height, marks)
