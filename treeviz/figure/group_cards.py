"""A card that is a group of rows, headed by its whole condition. Lengths are in ems unless they come with a pen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from treeviz.figure.card import Card
from treeviz.figure.class_bars import Counts, card_bar, has_bar
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.fact_grid import FactGrid, grid_of
from treeviz.figure.layout import SizedMarks, faded, reference_run
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark, Part
from treeviz.figure.text_flow import Flow, Run, flow
from treeviz.figure.view import Item
from treeviz.wording.facts import Fact
from treeviz.wording.nodes import UNKNOWN

PADDING, TOP, BOTTOM, STRIP_PADDING = 0.36, 0.14, 0.14, 0.04
BAR, BAR_ROOM = 0.36, 0.52
NARROWEST = 3.6
# A heading wraps beyond the first of these widths, and is tried at the others for a narrower card.
HEADING_WIDTHS = (17.0, 10.5, 7.2)
RADIUS, BORDER, MARKED_BORDER = 0.22, 0.075, 0.17
STRIP_TINT = 0.16
LEAD_SPACE = 0.55
# The width and the height of a leaf's survival curve.
CURVE = (7.5, 3.8)


class Form(NamedTuple):
    width: float
    height: float


class Band(NamedTuple):
    """A part of a card that draws itself, such as the class counts or a plot."""

    width: float
    # From a pen, and the left, top and width in points: the marks, and their height.
    draw: Callable[[Pen, float, float, float], tuple[list[Mark], float]]


class Parts(Part, frozen=True):
    """A card's contents, from top to bottom. Cards whose `pattern` is the same take the same room."""

    heading: tuple[Run, ...]
    has_bar: bool
    counts: Band | None
    # A risk tree's figure, and the rows that it is of.
    lead: tuple[str, str] | None
    facts: FactGrid
    remarks: tuple[Run, ...]
    # The strip, which is about the split that follows.
    split_runs: tuple[Run, ...]
    split_facts: FactGrid
    plot: Band | None
    pattern: object


class GroupCards:
    """Measures and draws the cards of one tree. `linked` keeps room on folds for the page where they continue."""

    def __init__(self, styled: StyledTree, linked: bool) -> None:
        self._styled = styled
        self._ruler = styled.ruler
        self._linked = linked
        self._is_short = styled.style.cards != "full"
        asks_for_counts = styled.style.cards == "full" or styled.style.stats is not None
        self._has_counts = asks_for_counts and "counts" in styled.writer.shown
        self._strip = mix(styled.theme.card, styled.theme.border, STRIP_TINT)
        self._parts: dict[Item, Parts] = {}
        self._forms: dict[object, list[Form]] = {}
        self._heights: dict[tuple[object, float], float] = {}

    def forms(self, item: Item) -> list[Form]:
        """The sizes that the card can take, from the lowest to the narrowest."""
        parts = self._parts_of(item)
        if parts.pattern not in self._forms:
            self._forms[parts.pattern] = forms = self._measure(parts)
            self._heights.update(((parts.pattern, form.width), form.height) for form in forms)
        return self._forms[parts.pattern]

    def height(self, item: Item, width: float) -> float:
        parts = self._parts_of(item)
        key = parts.pattern, width
        if key not in self._heights:
            self._heights[key] = self._form(parts, width - 2 * PADDING, width - 2 * PADDING).height
        return self._heights[key]

    def _parts_of(self, item: Item) -> Parts:
        if (parts := self._parts.get(item)) is None:
            parts = self._parts[item] = self._take_apart(self._styled.card(item))
        return parts

    def _take_apart(self, card: Card) -> Parts:
        styled = self._styled
        heading = heading_runs(styled, card)
        facts = self._own_facts(card)
        lead = self._lead(card) if card.lead else None
        grid = grid_of(styled, facts, self._is_short)
        split_grid = grid_of(styled, card.split_facts, self._is_short)
        counts = self._counts(card) if self._has_counts and styled.writer.counts_say_more(card) else None
        plot = self._plot(card) if styled.distributions and card.node.id == card.item.node else None
        if styled.plot == "curves" and card.item.kind != "split":
            plot = self._curve(card)
        remarks = card.remarks if card.name or card.notes else ()
        if card.foot:
            remarks += (Run(card.foot, "title"), *reference_run(styled, self._linked))
        split_runs: tuple[Run, ...] = ()
        if card.value is not None:
            split_runs = (Run(styled.words["row value"].format(card.feature, card.value), "accent"),)
        elif plot and card.feature:
            split_runs = (Run(card.feature),)
        is_barred = has_bar(styled, card)
        pattern: object = card.item
        if not (heading[1:] or counts or plot or remarks or split_runs):
            texts = styled.fonts.pattern("\t".join([heading[0].text, *(lead or ())]))
            pattern = (texts, is_barred, grid, split_grid)
        return Parts(heading, is_barred, counts, lead, grid, remarks, split_runs, split_grid, plot, pattern)

    @staticmethod
    def _own_facts(card: Card) -> Sequence[Fact]:
        return [fact for fact in card.facts if fact.key != "samples"] if card.lead else card.facts

    def _lead(self, card: Card) -> tuple[str, str]:
        assert card.lead is not None and self._styled.risk is not None
        samples = next((fact.text for fact in card.facts if fact.key == "samples"), None)
        assert self._styled.wording.measured is not None
        figure = self._styled.wording.measured.titled(card.lead.text)
        if samples is None:
            return figure, ""
        if self._styled.risk.is_share:
            return figure, self._styled.words["out of"].format(samples)
        return figure, f"{self._styled.wording.caption('samples', self._is_short)} {samples}"

    def _counts(self, card: Card) -> Band:
        def made(pen: Pen) -> Counts:
            return Counts(self._styled, pen, card, HEADING_WIDTHS[-1] * pen.em)

        return Band(made(self._ruler).width, lambda pen, *place: made(pen).draw(*place))

    def _plot(self, card: Card) -> Band | None:
        from treeviz.figure.card_plots import CardPlot

        width = CardPlot(self._styled, self._ruler, card.node).width
        return Band(width, lambda pen, *place: CardPlot(self._styled, pen, card.node).draw(*place)) if width else None

    def _curve(self, card: Card) -> Band:
        from treeviz.figure.curve_plot import CurvePanel

        def made(pen: Pen) -> CurvePanel:
            return CurvePanel(self._styled, pen, card.item, CURVE)

        return Band(made(self._ruler).width, lambda pen, *place: made(pen).draw(*place))

    def _measure(self, parts: Parts) -> list[Form]:
        least = self._least_width(parts)
        runs = (*parts.heading, *parts.remarks, *parts.split_runs)
        whole = flow(self._ruler, runs, HEADING_WIDTHS[0]).width
        rooms = {*parts.facts.widths, *parts.split_facts.widths, *(min(width, whole) for width in HEADING_WIDTHS)}
        forms = [self._form(parts, room, least) for room in {least, *(room for room in rooms if room > least)}]
        kept: list[Form] = []
        for form in sorted(forms, key=lambda form: (round(form.height, 6), form.width)):
            if not kept or form.width < kept[-1].width - 0.05:
                kept.append(form)
        return kept

    def _least_width(self, parts: Parts) -> float:
        widths = [NARROWEST, parts.facts.widths[-1], parts.split_facts.widths[-1]]
        widths += [band.width for band in (parts.counts, parts.plot) if band]
        if parts.lead:
            widths.append(self._ruler.width(parts.lead[0], True) + LEAD_SPACE + self._ruler.width(parts.lead[1]))
        return max(widths)

    def _form(self, parts: Parts, room: float, least: float) -> Form:
        """The card when its contents have so much room. It is only as wide as they then need."""
        inner = max(least, parts.facts.used(room), parts.split_facts.used(room))
        lines = 1 if parts.lead else 0
        for runs in (parts.heading, parts.remarks, parts.split_runs):
            if runs:
                text = flow(self._ruler, runs, room)
                inner = max(inner, text.width)
                lines += text.lines
        height = TOP + lines * self._ruler.line + parts.facts.height(inner) + parts.split_facts.height(inner) + BOTTOM
        height += BAR_ROOM * parts.has_bar + 2 * STRIP_PADDING * self._has_strip(parts)
        for band in (parts.counts, parts.plot):
            if band:
                height += band.draw(self._ruler, 0, 0, inner)[1]
        return Form(inner + 2 * PADDING, height)

    @staticmethod
    def _has_strip(parts: Parts) -> bool:
        return bool(parts.split_runs or parts.split_facts.widths[0] or parts.plot)

    def draw(
        self, pen: Pen, card: Card, width: float, height: float, is_root: bool, withheld: bool = False
    ) -> SizedMarks:
        """A `withheld` card shows only what is known before its split is chosen."""
        styled = self._styled
        em = pen.em
        look = card.look
        parts = self._parts_of(card.item)
        inner = width - 2 * PADDING
        is_marked = look.bold or is_root
        stroke = styled.theme.ink if is_root and not look.bold else look.stroke
        border = (MARKED_BORDER if is_marked else BORDER) * em
        frame = Box(0, 0, width * em, height * em, look.fill, stroke, border, RADIUS * em, look.dashed)
        marks, y = self._of_rows(pen, card, parts, inner)
        corner = None
        if parts.remarks:
            remarks = flow(self._ruler, parts.remarks, inner)
            marks += [] if withheld else self._text(pen, remarks, y)
            corner = remarks.reference(pen, PADDING * em, y * em)
            y += remarks.lines * self._ruler.line
        if self._has_strip(parts):
            y += STRIP_PADDING
            if card.feature:
                size = frame.width - border, (height - y) * em - border / 2
                marks.append(Box(border / 2, y * em, *size, self._strip, radius=RADIUS * em - border / 2))
            y += STRIP_PADDING
            if withheld:
                marks.append(pen.text(width * em / 2, y * em, UNKNOWN, styled.theme.ink, True, "middle"))
            else:
                marks += self._of_split(pen, card, parts, y, inner)
        marks.insert(0, frame)
        return SizedMarks(frame.width, frame.height, faded(styled, marks) if look.faded else marks, corner)

    def _of_rows(self, pen: Pen, card: Card, parts: Parts, inner: float) -> tuple[list[Mark], float]:
        """The marks above the remarks, and where they end."""
        em = pen.em
        theme = self._styled.theme
        left = PADDING * em
        heading = flow(self._ruler, parts.heading, inner)
        marks = self._text(pen, heading, TOP)
        y = TOP + heading.lines * self._ruler.line
        if parts.has_bar:
            marks += card_bar(self._styled, card, left, (y + 0.08) * em, inner * em, BAR * em)
            y += BAR_ROOM
        if parts.counts:
            counts, height = parts.counts.draw(pen, left, y * em, inner * em)
            marks += counts
            y += height / em
        if parts.lead:
            figure, rows = parts.lead
            marks.append(pen.text(left, y * em, figure, theme.ink, True))
            marks += [pen.text(left + inner * em, y * em, rows, theme.muted, anchor="end")] if rows else []
            y += self._ruler.line
        marks += parts.facts.marks(pen, self._own_facts(card), PADDING, y, inner)
        return marks, y + parts.facts.height(inner)

    def _of_split(self, pen: Pen, card: Card, parts: Parts, y: float, inner: float) -> list[Mark]:
        marks: list[Mark] = []
        if parts.split_runs:
            runs = flow(self._ruler, parts.split_runs, inner)
            marks += self._text(pen, runs, y)
            y += runs.lines * self._ruler.line
        if parts.plot:
            plot, height = parts.plot.draw(pen, PADDING * pen.em, y * pen.em, inner * pen.em)
            marks += plot
            y += height / pen.em
        return marks + parts.split_facts.marks(pen, card.split_facts, PADDING, y, inner)

    def _text(self, pen: Pen, text: Flow, top: float) -> list[Mark]:
        return text.marks(pen, self._styled.theme, PADDING * pen.em, top * pen.em)


def heading_runs(styled: StyledTree, card: Card, with_answer: bool = True) -> tuple[Run, ...]:
    """A card's number and condition and, unless a table has it, its answer."""
    runs = (Run(card.condition, "title", True),)
    if with_answer and card.answer is not None:
        return (*heading_runs(styled, card, False), Run(f"→ {styled.wording.of_target(card.answer)}", "title"))
    return (Run(card.tag, "muted"), *runs) if card.tag else runs
