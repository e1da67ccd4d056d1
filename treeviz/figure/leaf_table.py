"""Leaves that line up as a table, with each caption written once. Lengths are in ems unless they come with a pen."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, cast

from treeviz.figure.card import LEAD, Card
from treeviz.figure.class_bars import card_bar, has_bar, swatch
from treeviz.figure.content import StyledTree
from treeviz.figure.interval_plot import IntervalPlot
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Group, Line, Mark, Text
from treeviz.figure.view import Item
from treeviz.outcomes.statistics import STATISTICS
from treeviz.wording.numbers import DOES_NOT_HOLD

if TYPE_CHECKING:
    from treeviz.analysis.distributions import Spread

# With more classes, their counts would be mostly zeros, and the bar has to do.
MOST_COUNTED = 4
NAME, ANSWER = "name", "answer"
# These hold words, which stand at the left and may wrap.
WORDED = (NAME, ANSWER)
SPREADS = ("interval", "quartiles", "survival_interval")
SWATCH, PADDING, HEAD_WRAP = 1.0, 0.35, 3.4
# A Chinese term of four characters stays on one line.
HAN_HEAD_WRAP = 4.05
BAR_THICKNESS, SPLIT_BAR_THICKNESS = 0.75, 0.32


class Density(NamedTuple):
    """How much room a table takes."""

    gap: float
    bar: float
    # Of the plot of intervals; 0 leaves it out, and draws the bar.
    plot: float
    # Where a name or an answer wraps.
    wrap: float
    # Whether the intervals are printed, unless the user asked for them.
    has_intervals: bool = True
    # The width of a survival curve, and the lines of text that are as tall.
    curve: tuple[float, int] = (10.0, 4)


ROOMY = Density(gap=1.0, bar=4.0, plot=7.5, wrap=11.0)
TIGHT = Density(gap=0.5, bar=1.9, plot=0.0, wrap=6.0, curve=(6.5, 3))
BARE = TIGHT._replace(bar=1.5, has_intervals=False, curve=(4.5, 2))


class Cells(NamedTuple):
    """What a card puts in a table. Cells of one `pattern` take the same room."""

    texts: tuple[str, ...]
    # The keys, and the texts with their digits alike.
    pattern: tuple[tuple[str, ...], str]


class LeafCells:
    """The cells of each card, and the caption and place of each key."""

    def __init__(self, styled: StyledTree) -> None:
        self._styled = styled
        style = styled.style
        is_few = style.cards == "full" and len(styled.colours) <= MOST_COUNTED
        has_counts = "counts" in styled.writer.shown and (is_few or style.stats is not None)
        self._counted = {f"count {at}": at for at in styled.class_order} if has_counts else {}
        self._cells: dict[Item, Cells] = {}
        numbers = [key for key in STATISTICS if key not in ("samples", "weight")]
        if styled.measure and styled.measure.has_events_apart:
            self.order = [*WORDED, "samples", "weight", *numbers]
            self.order.insert(self.order.index("interval"), LEAD)
        elif styled.measure:
            self.order = [*WORDED, "samples", "weight", LEAD, *self._counted, *numbers]
        else:
            # The samples stand beside the bar that shows them.
            self.order = [*WORDED, *self._counted, *numbers, "weight", "samples"]

    def of(self, card: Card) -> Cells:
        if (cells := self._cells.get(card.item)) is None:
            found = {fact.key: fact.text for fact in card.facts}
            if card.answer is not None:
                found[ANSWER] = card.answer
            if card.name:
                found[NAME] = card.name
            if card.lead:
                found[LEAD] = card.lead.text
            if self._counted and card.node.counts:
                counts = card.node.counts
                count = self._styled.wording.count
                found |= {key: count(counts[at], card.node.total) for key, at in self._counted.items()}
            texts = tuple(found.values())
            pattern = self._styled.fonts.pattern("\t".join(texts))
            cells = self._cells[card.item] = Cells(texts, (tuple(found), pattern))
        return cells

    def caption(self, key: str, is_short: bool) -> str:
        wording = self._styled.wording
        words = wording.words
        if key in self._counted:
            return wording.of_target(wording.classes[self._counted[key]])
        if key == NAME:
            return words["group"]
        if key == ANSWER:
            is_named = wording.has_numbered_classes or not wording.outcome.is_of_target
            return wording.answer_name if is_named else words["predicts"]
        if wording.measured and key in (LEAD, "test"):
            heading = wording.measured.heading
            return heading if key == LEAD else words["test"].format(heading)
        return wording.caption(key, is_short)

    def colour(self, key: str) -> str | None:
        """That of the class which a key counts."""
        return self._styled.colours[self._counted[key]] if key in self._counted else None


class Column(NamedTuple):
    key: str
    head: list[str]
    left: float
    width: float


class Slot(NamedTuple):
    """Where a cell's number goes."""

    position: int
    left: float
    width: float
    colour: str
    bold: bool


Pattern = tuple[tuple[str, ...], str]


def table_of(styled: StyledTree, cards: Iterable[Card], density: Density) -> "LeafTable":
    """The table that holds these cards. Most sets of cards have the same few patterns, and so share one."""
    cells = styled.cached(LeafCells)
    return styled.cached(LeafTable, frozenset([cells.of(card).pattern for card in cards]), density)


class LeafTable:
    """Columns at the right of some rows, which end in a bar or a plot. `stretch` widens that."""

    def __init__(self, styled: StyledTree, patterns: frozenset[Pattern], density: Density) -> None:
        self._styled = styled
        self._density = density
        self._cells = styled.cached(LeafCells)
        self._patterns = patterns
        self.intervals = styled.cached(IntervalPlot) if styled.plot == "intervals" and density.plot else None
        self.curves = None
        if styled.plot == "curves":
            from treeviz.figure.curve_plot import CurvePlot

            self.curves = styled.cached(CurvePlot)
        # A risk tree has few columns, and so room for whole words.
        self.is_short = styled.style.cards != "full" and not (styled.risk and density.plot)
        has_spreads = any(key in SPREADS for keys, _ in patterns for key in keys)
        self.drops_intervals = has_spreads and not density.has_intervals and styled.style.stats is None
        self._lines: dict[str, list[str]] = {}
        self.columns = self._columns()
        self._worded = [column for column in self.columns if column.key in WORDED]
        self._slots: dict[Pattern, list[Slot]] = {}
        self._bar_left = self.columns[-1].left + self.columns[-1].width + density.gap if self.columns else PADDING
        if not styled.measure:
            self._bar_left -= density.gap - min(density.gap, 0.5)
        self._bar_width = self._room_for_bars()
        self.width = self._bar_left + self._bar_width + PADDING
        head_lines = max((len(column.head) for column in self.columns), default=1 if self.intervals else 0)
        if self.curves:
            head_lines = max(head_lines, 2)
        self.head_height = head_lines and head_lines * styled.ruler.line + 0.55

    def _columns(self) -> list[Column]:
        ruler = self._styled.ruler
        widths: dict[str, float] = {}
        for keys, joined in self._patterns:
            for key, text in zip(keys, joined.split("\t"), strict=False):
                widths[key] = max(widths.get(key, 0.0), self._width(key, text))
        least = HEAD_WRAP if self._styled.wording.script == "en" else HAN_HEAD_WRAP
        columns = []
        left = 0.0
        for key in self._cells.order:
            if key in widths and not (self.drops_intervals and key in SPREADS):
                caption = self._cells.caption(key, self.is_short)
                head = ruler.wrap(caption, max(least, widths[key]), True, most=3, stretch=2.2)
                width = max(widths[key], *(ruler.width(line, True) for line in head))
                columns.append(Column(key, head, left, width))
                left += width + self._density.gap
        return columns

    def _width(self, key: str, text: str) -> float:
        ruler = self._styled.ruler
        if key not in WORDED:
            return ruler.width(text.removesuffix(DOES_NOT_HOLD), key == LEAD)
        return max(ruler.width(line, True) for line in self._wrapped(text)) + (SWATCH if self._has_swatch(key) else 0)

    def _has_swatch(self, key: str) -> bool:
        return key == ANSWER and self._styled.highest_rate is None

    def _wrapped(self, text: str) -> list[str]:
        if (lines := self._lines.get(text)) is None:
            lines = self._lines[text] = self._styled.ruler.wrap(text, self._density.wrap, True, stretch=1.5)
        return lines

    def _room_for_bars(self) -> float:
        styled = self._styled
        if self.intervals:
            return self._density.plot
        if self.curves:
            return self._gutter(styled.ruler) + self._density.curve[0]
        if styled.distributions and styled.distributions.shows_scale:
            return 2 * self._density.bar
        if styled.risk and not styled.risk.is_share:
            # Beside a mean or an effect, a plain bar of the group's size would seem to show that figure.
            return 0.0
        root, _ = styled.typical_cards(styled.scope.root)
        return self._density.bar if has_bar(styled, root) or root.node.samples or styled.value_range else 0.0

    def _gutter(self, pen: Pen) -> float:
        """The room for the labels of a curve's upright axis, which only a roomy table has."""
        return self.curves.gutter(pen) if self.curves and self._density.plot else 0.0

    def room_before(self, card: Card) -> float:
        """The width of the first columns, if the card has nothing in them."""
        keys = self._cells.of(card).pattern[0]
        return next((column.left for column in self.columns if column.key in keys), self._bar_left)

    def lines(self, card: Card) -> int:
        """The lines that a card's cells take."""
        lines = 1 if card.answer is None else len(self._wrapped(card.answer))
        if self.curves and card.item.kind != "split":
            lines = max(lines, self._density.curve[1])
        return max(lines, len(self._wrapped(card.name))) if card.name else lines

    def head(self, pen: Pen, x: float, top: float, stretch: float = 0.0) -> Group:
        em = pen.em
        ink = self._styled.theme.ink
        rule = (self.head_height - 0.3) * em
        bottom = rule - 0.25 * em
        marks: list[Mark] = []
        for key, head, left, width in self.columns:
            start = bottom - len(head) * pen.line
            if key in WORDED:
                marks += pen.lines(left * em, start, head, ink, True)
            else:
                marks += pen.lines((left + width) * em, start, head, ink, True, "end")
            if colour := self._cells.colour(key):
                marks.append(Box(left * em, rule - 0.22 * em, width * em, 0.22 * em, colour))
        if self.intervals:
            marks += self.intervals.axis(pen, self._bar_left * em, bottom - pen.line, (self._bar_width + stretch) * em)
        if self.curves:
            left, width = self._bar_left * em + self._gutter(pen), (self._bar_width + stretch) * em - self._gutter(pen)
            caption = pen.clip(self.curves.caption, width, True)
            marks.append(pen.text(left + width / 2, bottom - 2 * pen.line, caption, ink, True, "middle"))
            marks += self.curves.times(pen, left, bottom - pen.line, width)
            marks += self.curves.ticks(pen, left, rule - 0.22 * em, width)
        width = (self.width + stretch) * em
        marks += [Line([(0, rule), (width, rule)], ink, 0.5)] if self.columns else []
        return Group(x, top, width, self.head_height * em, marks, "head")

    def overall(self, pen: Pen, x: float, top: float, height: float, stretch: float = 0.0) -> list[Group]:
        """The line of the overall rate or mean, down through all the rows."""
        if not self.intervals:
            return []
        width = (self._bar_width + stretch) * pen.em
        marks = self.intervals.overall(0.0, 0.0, width, height, pen.em)
        return [Group(x + self._bar_left * pen.em, top, width, height, marks, "overall")]

    def marks(self, pen: Pen, card: Card, x: float, middle: float, stretch: float = 0.0) -> list[Mark]:
        """A card's cells and bar, in a table that starts at `x`."""
        em = pen.em
        texts, pattern = self._cells.of(card)
        y = middle - pen.line / 2 + pen.baseline
        marks = self._words(pen, card, x, middle)
        slots = self._slots.get(pattern) or self._slots.setdefault(pattern, self._place(pattern))
        marks += [Text(x + left * em, y, texts[at], em, ink, bold, width * em) for at, left, width, ink, bold in slots]
        if self._bar_width:
            marks += self._bar(pen, card, x + self._bar_left * em, middle, (self._bar_width + stretch) * em)
        return marks

    def _words(self, pen: Pen, card: Card, x: float, middle: float) -> list[Mark]:
        marks: list[Mark] = []
        for key, _, left, _ in self._worded:
            text = card.name if key == NAME else card.answer
            if text is not None:
                lines = self._wrapped(text)
                start = x + left * pen.em
                top = middle - len(lines) * pen.line / 2
                if self._has_swatch(key):
                    marks += [swatch(pen, start, top, card.look.colour)] if card.look.colour else []
                    start += SWATCH * pen.em
                for line in lines:
                    marks.append(pen.text(start, top, line, self._styled.theme.ink, True))
                    top += pen.line
        return marks

    def _place(self, pattern: Pattern) -> list[Slot]:
        theme = self._styled.theme
        keys, joined = pattern
        texts = joined.split("\t")
        slots = []
        for key, _, left, width in self.columns:
            if key in keys and key not in WORDED:
                at = keys.index(key)
                is_quiet = key in SPREADS or (key in STATISTICS and STATISTICS[key].is_technical)
                # A mark after the number hangs out of its column.
                start = left + width - self._width(key, texts[at])
                own = self._styled.ruler.width(texts[at], key == LEAD)
                slots.append(Slot(at, start, own, theme.muted if is_quiet else theme.ink, key == LEAD))
        return slots

    def _bar(self, pen: Pen, card: Card, x: float, middle: float, width: float) -> list[Mark]:
        styled = self._styled
        if self.intervals:
            return self.intervals.marks(card.item, x, middle, width, pen.em)
        if self.curves:
            return [] if card.item.kind == "split" else self._curve(pen, card, x, middle, width)
        if styled.distributions and card.item.kind == "leaf" and card.node.id == card.item.node:
            from treeviz.figure.card_plots import spread

            if quartiles := styled.distributions.of(card.node):
                return spread(styled, pen, cast("Spread", quartiles), x, middle, width)
        is_thin = card.size is None
        thickness = (SPLIT_BAR_THICKNESS if is_thin else BAR_THICKNESS) * pen.em
        return card_bar(styled, card, x, middle - thickness / 2, width, thickness)

    def _curve(self, pen: Pen, card: Card, x: float, middle: float, width: float) -> list[Mark]:
        assert self.curves is not None
        height = self._density.curve[1] * pen.line - 0.3 * pen.em
        top = middle - height / 2
        gutter = self._gutter(pen)
        marks = self.curves.marks(card.item, x + gutter, top, width - gutter, height, pen.em)
        return [*marks, *self.curves.levels(pen, x + gutter, top, height, is_confined=True)] if gutter else marks
