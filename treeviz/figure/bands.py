"""The tree from left to right, with its leaves as the rows of a table.

Each split owns the band of rows below it, so nothing can overlap and one pass places everything. Lengths are in ems
until the marks are made.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from treeviz.figure.card import Card
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.edges import fork, path_on_top
from treeviz.figure.group_cards import Form, GroupCards
from treeviz.figure.layout import Layout, Links, SizedMarks, faded, placed
from treeviz.figure.leaf_table import Density, LeafTable, table_of
from treeviz.figure.pen import SLACK, Pen
from treeviz.figure.rows import INSET, ROW_GAP, Rows, row_frame
from treeviz.figure.scene import Drawing
from treeviz.figure.view import Item, Reach, View

# The height that each row may take, from ease to need. A card takes the narrowest form that its rows have the height
# for, so rows part only as far as the width demands. At 0, every card has its lowest form.
PITCHES = (0.0, 2.4, 2.9, 3.5, 4.3, 5.4, inf)
# Up to this one of them, cards turn narrow without making the tree taller.
FREE = 1
# Between a card and its children, at the least and at the most.
GAP, WIDEST_GAP = 0.9, 3.2
CARD_GAP = 0.3
# Where there is height to spare, a tree of up to so many rows gives each this much, and is thicker.
FEW_ROWS, EASY_PITCH, EASY_PADDING = 40, 2.3, 0.35
MOST_STRETCH, LITTLE = 4.0, 1.6
# A node is opened if this much is left for its children's conditions.
ROW_TEXT = 9.0
EDGE_SHADE = 0.55


class Ease(NamedTuple):
    """What spare room is spent on: columns, longer edges, a longer bar, and air between the rows."""

    aligned: bool = False
    gap: float = GAP
    stretch: float = 0.0
    airy: bool = False


NO_EASE = Ease()


class Extents:
    """The width that each subtree of a view needs before the table, at each of the `PITCHES`."""

    def __init__(self, view: View, forms: Sequence[Sequence[Form]]) -> None:
        self.view = view
        self.forms = forms
        self.children = view.children()
        self.rows = [1] * len(forms)
        for index in reversed(range(len(forms))):
            if self.children[index]:
                self.rows[index] = sum([self.rows[child] for child in self.children[index]])
        self._narrowest = self.reaches([own[-1].width for own in forms], GAP)[0]
        # For each pitch that has been asked for: the width of each card, and of each subtree.
        self._widths: list[list[float]] = []
        self._needs: list[list[float]] = []

    def needs(self, step: int) -> list[float]:
        while len(self._needs) <= step:
            self._add(PITCHES[len(self._needs)])
        return self._needs[step]

    def _add(self, pitch: float) -> None:
        widths = []
        for forms, rows in zip(self.forms, self.rows, strict=True):
            allowed = rows * pitch - ROW_GAP
            width = forms[0].width
            for form in forms:
                if form.height <= allowed:
                    width = form.width
            widths.append(width)
        self._widths.append(widths)
        self._needs.append(self.reaches(widths, GAP))

    def reaches(self, widths: Sequence[float], gap: float) -> list[float]:
        """How far each subtree reaches, with cards of these widths."""
        below = [0.0] * len(widths)
        reaches = list(widths)
        parents = self.view.parents
        for index in range(len(widths) - 1, 0, -1):
            reaches[index] = reach = widths[index] + below[index]
            if reach + gap > below[parents[index]]:
                below[parents[index]] = reach + gap
        reaches[0] = widths[0] + below[0]
        return reaches

    def step_for(self, room: float) -> int | None:
        """The least pitch at which the tree fits."""
        if self._narrowest > room + SLACK:
            return None
        return next(step for step in range(len(PITCHES)) if self.needs(step)[0] <= room + SLACK)

    def widths(self, room: float, step: int) -> list[float]:
        """Each card's width. A subtree with room to spare takes a lower pitch than its parent."""
        count = len(self.forms)
        rooms = [room] * count
        steps = [step] * count
        widths = [0.0] * count
        for index in range(count):
            own = steps[index]
            left = rooms[index] + SLACK
            while own and self._needs[own - 1][index] <= left:
                own -= 1
            width = self._widths[own][index]
            if own:
                width = self._eased(index, width, left - self._needs[own][index])
            widths[index] = width
            for child in self.children[index]:
                rooms[child] = rooms[index] - width - GAP
                steps[child] = own
        return widths

    def _eased(self, index: int, width: float, spare: float) -> float:
        """A card takes spare width to stop its rows parting, or a little of it to keep a line whole."""
        fitting = [form for form in self.forms[index] if form.width <= width + spare]
        free = self.rows[index] * PITCHES[FREE] - ROW_GAP
        enough = min((form for form in fitting if form.height <= free), default=fitting[0]).width
        return next(form.width for form in fitting if form.width <= enough + LITTLE)


class Plan(NamedTuple):
    extents: Extents
    table: LeafTable | None
    # Each card's left edge and width, and its band's height. A row's width is that of its text.
    lefts: list[float]
    widths: list[float]
    heights: list[float]
    bands: list[float]
    # Where the table starts.
    end: float


class Bands(Layout):
    """`room` is the width in points. Without a `density` the leaves are cards too, and no table.

    With `at_ease`, a tree that would have to grow taller in order to fit counts as too wide.
    """

    def __init__(
        self,
        styled: StyledTree,
        em: float,
        room: float,
        density: Density | None,
        linked: bool = False,
        at_ease: bool = False,
    ) -> None:
        self._styled = styled
        self.pen = Pen(styled.fonts, em, styled.ruler.line)
        self._room = room / em
        self._density = density
        self._linked = linked
        self._at_ease = at_ease
        self._cards = styled.cached(GroupCards, linked)
        self._rows = styled.cached(Rows, linked)
        self._ease = NO_EASE
        self._latest: tuple[View, Plan | None] | None = None

    def may_fit(self, view: View, width: float, height: float) -> bool:
        rows = len(view.items) - len(set(view.parents)) + 1
        is_low_enough = rows * (self._rows.height(1) + ROW_GAP) * self.pen.em <= height + ROW_GAP * self.pen.em
        return is_low_enough and max(view.depths) * (4 + GAP) * self.pen.em <= width

    def size(self, view: View) -> tuple[float, float]:
        plan = self._plan(view)
        if plan is None:
            return inf, inf
        table = plan.table
        width = plan.end + (table.width + self._ease.stretch if table else 0.0)
        height = plan.bands[0] + (table.head_height if table else 0.0)
        return width * self.pen.em, height * self.pen.em

    def natural_width(self, view: View) -> float:
        """The least width, in points, at which rows need not part."""
        table = self._table(view)
        return (self._extents(view).needs(FREE)[0] + (table.width if table else 0.0)) * self.pen.em

    def free_corner(self, view: View) -> tuple[float, float]:
        plan = self._plan(view)
        return (plan.end * self.pen.em, plan.table.head_height * self.pen.em) if plan and plan.table else (0.0, 0.0)

    def plots_intervals(self, view: View) -> bool:
        return self._styled.plot == "curves" or bool(self._density and self._density.plot)

    def drops_intervals(self, view: View) -> bool:
        table = self._table(view)
        return table is not None and table.drops_intervals

    def opening(self, root: int, height: float) -> tuple[Reach, int]:
        """Which nodes can be opened with every card at its narrowest, and about how many the height holds."""
        parents = self._styled.wording.parents
        ends: dict[int, float] = {}
        # The table grows a little with the rows that it holds.
        cards = self._styled.typical_cards(root)
        room = self._room - (table_of(self._styled, cards, self._density).width if self._density else 0.0)

        def reaches(node: int) -> bool:
            ends[node] = ends.get(parents[node], 0.0) + self._cards.forms(Item(node, "split"))[-1].width + GAP
            return ends[node] + ROW_TEXT <= room

        return reaches, int(height / (PITCHES[FREE + 1] * self.pen.em))

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Bands":
        """Depths line up in columns as far as the width allows, and what is then left goes to the edges."""
        if self._extents(view).rows[0] > FEW_ROWS:
            return self
        best = self._eased(Ease(aligned=True, airy=True), width)
        if best.size(view)[1] > height:
            best = self._eased(Ease(aligned=True), width)
        spare = (width - best.size(view)[0]) / self.pen.em
        depth = max(1, *view.depths)
        gap = min(GAP + spare / (depth + 1), WIDEST_GAP)
        stretch = min(spare - depth * (gap - GAP), MOST_STRETCH) if fills[0] and self._density else 0.0
        plan = best._plan(view)
        if plan is None or gap <= GAP:
            return best
        best._ease = best._ease._replace(gap=gap, stretch=stretch)
        best._latest = view, best._spread(plan.extents, plan.table, plan.widths)
        return best

    def _eased(self, ease: Ease, width: float) -> "Bands":
        eased = Bands(self._styled, self.pen.em, width, self._density, self._linked)
        eased._ease = ease
        return eased

    def _is_row(self, item: Item) -> bool:
        return item.kind != "split" and self._density is not None

    def _forms(self, item: Item) -> list[Form]:
        return self._rows.forms(item) if self._is_row(item) else self._cards.forms(item)

    def _extents(self, view: View) -> Extents:
        """Layouts of any size and density share the latest view's."""
        latest: list[Extents] = self._styled.cached(_shelf, self._linked, self._density is None)
        if not latest or latest[0].view is not view:
            latest[:] = [Extents(view, [self._forms(item) for item in view.items])]
        return latest[0]

    def _table(self, view: View) -> LeafTable | None:
        if self._density is None:
            return None
        card = self._styled.card
        return table_of(self._styled, [card(item) for item in view.items if item.kind != "split"], self._density)

    def _plan(self, view: View) -> Plan | None:
        if self._latest is None or self._latest[0] is not view:
            self._latest = view, self._new_plan(view)
        return self._latest[1]

    def _new_plan(self, view: View) -> Plan | None:
        extents = self._extents(view)
        table = self._table(view)
        room = self._room - (table.width if table else 0.0)
        if self._at_ease and extents.needs(FREE)[0] > room:
            return None
        step = extents.step_for(room)
        if step is None:
            return None
        widths = extents.widths(room, step)
        if self._ease.aligned:
            self._align(extents, widths, room)
        return self._spread(extents, table, widths)

    def _align(self, extents: Extents, widths: list[float], room: float) -> None:
        """Give all the cards at a depth one width, from the root on, for as long as the tree still fits."""
        view = extents.view
        reaches = extents.reaches(widths, GAP)
        levels: list[list[int]] = [[] for _ in range(max(view.depths) + 1)]
        for index, item in enumerate(view.items):
            if not self._is_row(item):
                levels[view.depths[index]].append(index)
        for level in filter(None, levels):
            width = max(widths[index] for index in level)
            if width + max(reaches[index] - widths[index] for index in level) > room + SLACK:
                return
            room -= width + GAP
            for index in level:
                widths[index] = width

    def _spread(self, extents: Extents, table: LeafTable | None, widths: list[float]) -> Plan:
        view = extents.view
        items = view.items
        gap = self._ease.gap
        lefts = [0.0] * len(items)
        for index in range(1, len(items)):
            parent = view.parents[index]
            lefts[index] = lefts[parent] + widths[parent] + gap
        end = max([left + width for left, width in zip(lefts, widths, strict=True)])
        heights = [0.0] * len(items)
        bands = [0.0] * len(items)
        least = EASY_PITCH if self._ease.airy else 0.0
        for index in reversed(range(len(items))):
            item = items[index]
            if table and item.kind != "split":
                heights[index] = self._row_height(extents.forms[index], item, table, end - lefts[index])
                band = max(heights[index] + ROW_GAP, least)
            else:
                heights[index] = self._cards.height(item, widths[index])
                band = max(heights[index] + CARD_GAP, bands[index])
            bands[index] = band
            if index:
                bands[view.parents[index]] += band
        return Plan(extents, table, lefts, widths, heights, bands, end)

    def _row_height(self, forms: Sequence[Form], item: Item, table: LeafTable, room: float) -> float:
        is_whole = forms[0].width <= room and forms[0].height == self._rows.height(1)
        lines = 1 if is_whole else self._rows.text(item, room).lines
        height = self._rows.height(max(lines, table.lines(self._styled.card(item))))
        is_thick = self._ease.airy or (table.intervals and table.intervals.band > 1)
        return height + EASY_PADDING if is_thick and lines == 1 else height

    def _middles(self, plan: Plan) -> list[float]:
        """A row lies in the middle of its share of its parent's band, and a card between its outer children."""
        children = plan.extents.children
        tops = [plan.table.head_height if plan.table else 0.0] * len(children)
        bands = list(plan.bands)
        for index, own in enumerate(children):
            if own:
                spare = (bands[index] - sum([bands[child] for child in own])) / len(own)
                top = tops[index]
                for child in own:
                    tops[child] = top
                    bands[child] += spare
                    top += bands[child]
        middles = [top + band / 2 for top, band in zip(tops, bands, strict=True)]
        for index in reversed(range(len(children))):
            if own := children[index]:
                half = (plan.heights[index] + CARD_GAP) / 2
                between = (middles[own[0]] + middles[own[-1]]) / 2
                middles[index] = min(max(between, tops[index] + half), tops[index] + bands[index] - half)
        return middles

    def draw(self, view: View, links: Links) -> Drawing:
        styled = self._styled
        pen = self.pen
        em = pen.em
        plan = self._plan(view)
        assert plan is not None
        middles = self._middles(plan)
        ink = mix(styled.theme.edge, styled.theme.border, EDGE_SHADE)
        edges = []
        groups = []
        for index, item in enumerate(view.items):
            left = plan.lefts[index]
            card = styled.card(item)
            if plan.table and item.kind != "split":
                block = self._row(card, plan.table, plan.end - left, plan.heights[index])
            else:
                block = self._cards.draw(pen, card, plan.widths[index], plan.heights[index], not index)
            groups.append(placed(styled, pen, item, block, left * em, middles[index] * em - block.height / 2, links))
            if index:
                parent = view.parents[index]
                start = (left - self._ease.gap) * em, middles[parent] * em
                way = self._ease.gap * em, (middles[index] - middles[parent]) * em
                edges.append(fork(styled, card, view.items[parent].node, start, way, em, ink))
        width, height = self.size(view)
        if table := plan.table:
            top = table.head_height * em
            groups.insert(0, table.head(pen, plan.end * em, 0.0, self._ease.stretch))
            groups += table.overall(pen, plan.end * em, top, height - top, self._ease.stretch)
        return Drawing(width, height, [*path_on_top(styled, edges), *groups])

    def _row(self, card: Card, table: LeafTable, room: float, height: float) -> SizedMarks:
        styled = self._styled
        pen = self.pen
        em = pen.em
        text = self._rows.text(card.item, room)
        width = (room + table.width + self._ease.stretch) * em
        top = (height * em - text.lines * pen.line) / 2
        marks = [
            row_frame(styled, pen, card, 0.0, width, height * em),
            *text.marks(pen, styled.theme, INSET * em, top),
            *table.marks(pen, card, room * em, height * em / 2, self._ease.stretch),
        ]
        corner = text.reference(pen, INSET * em, top) if card.foot else None
        return SizedMarks(width, height * em, faded(styled, marks) if card.look.faded else marks, corner)

    def undecided(self, view: View, item: Item, width: float) -> SizedMarks:
        width /= self.pen.em
        height = self._cards.height(item, width)
        return self._cards.draw(self.pen, self._styled.card(item), width, height, item == view.items[0], withheld=True)


def _shelf(styled: StyledTree, *kind: bool) -> list[Extents]:
    return []
