"""The indented outline: a row for each node, with the leaves' table. It suits narrow columns and long trees.

Lengths are in ems unless they come with a pen.
"""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from treeviz.figure.card import Card
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.fact_grid import FactGrid, grid_of
from treeviz.figure.group_cards import STRIP_TINT
from treeviz.figure.layout import Layout, Links, SizedMarks, faded, placed
from treeviz.figure.leaf_table import BARE, ROOMY, TIGHT, LeafTable, table_of
from treeviz.figure.pen import Pen
from treeviz.figure.rows import BEFORE_TABLE, INSET, PADDING, RADIUS, ROW_GAP, Rows, row_frame
from treeviz.figure.scene import Box, Drawing, Group, Line, Mark
from treeviz.figure.text_flow import Flow
from treeviz.figure.view import Item, Reach, View

# A deep tree gets the smaller indent, and folds where less than NARROWEST would be left before the table.
INDENT, SMALLEST_INDENT, NARROWEST = 1.25, 0.62, 4.0
# The room for conditions that a table of each density must leave.
TEXT_ROOMS = ((ROOMY, 26.0), (TIGHT, 12.0), (BARE, -inf))
# A condition of more lines runs on above the table.
MOST_BESIDE = 2
# With no width given, the conditions get enough room for the roomy table.
NATURAL, NATURAL_TEXT = 56.0, 28.0
STRIP_PADDING = 0.3


class Grid(NamedTuple):
    indent: float
    table: LeafTable
    # Where the table starts.
    end: float


class Row(NamedTuple):
    """Where the parts of a row go, counted in lines."""

    text: Flow
    # The first line of the cells, and how many they take.
    cells_from: int
    cells: int
    # The figures of the split that follows: their left edge, width and first line.
    strip: FactGrid | None
    strip_at: tuple[float, float, float]
    height: float
    # How far the text is moved down, to stand beside the middle of a curve.
    lowered: float = 0.0


class Outline(Layout):
    def __init__(self, styled: StyledTree, em: float, width: float, linked: bool = False) -> None:
        self._styled = styled
        self.pen = Pen(styled.fonts, em, styled.ruler.line)
        self._width = width / em
        self._texts = styled.cached(Rows, linked)
        self._rows: dict[tuple[Item, int, Grid], Row] = {}

    def may_fit(self, view: View, width: float, height: float) -> bool:
        return len(view.items) * self.pen.line <= height

    def size(self, view: View) -> tuple[float, float]:
        grid = self.grid(view.items, max(view.depths))
        if max(view.depths) > self.deepest(grid):
            return inf, inf
        return self._width * self.pen.em, self.head_height(grid) + sum(self.heights(view, grid))

    def plots_intervals(self, view: View) -> bool:
        table = self.grid(view.items, max(view.depths)).table
        return bool(table.intervals or table.curves)

    def drops_intervals(self, view: View) -> bool:
        return self.grid(view.items, max(view.depths)).table.drops_intervals

    def opening(self, root: int, height: float) -> tuple[Reach | None, int]:
        depths = self._styled.views.depths
        items = [card.item for card in self._styled.typical_cards(root)]
        deepest = depths[root] + self.deepest(self.grid(items, len(depths)))
        return lambda node: depths[node] < deepest, max(1, int(height / (4 * self.pen.line)))

    def draw(self, view: View, links: Links) -> Drawing:
        grid = self.grid(view.items, max(view.depths))
        body = self.body(view, range(len(view.items)), grid, links)
        top = self.head_height(grid)
        return Drawing(body.width, top + body.height, [self.head(grid), *body.at(0, top)])

    def grid(self, items: Iterable[Item], depth: int) -> Grid:
        """Columns that suit these cards, down to this depth."""
        cards = list(map(self._styled.card, items))
        tables = ((table_of(self._styled, cards, density), room) for density, room in TEXT_ROOMS)
        table = next(table for table, room in tables if self._width - table.width >= room)
        end = self._width - table.width
        indent = min(max((end - 1.5 * NARROWEST) / max(depth, 1), SMALLEST_INDENT), INDENT)
        # Rounded, so that views of about the same depth share their measured rows.
        return Grid(int(16 * indent) / 16, table, end)

    def deepest(self, grid: Grid) -> int:
        return int((grid.end - NARROWEST) // grid.indent)

    def head_height(self, grid: Grid) -> float:
        return grid.table.head_height * self.pen.em

    def head(self, grid: Grid) -> Group:
        return grid.table.head(self.pen, grid.end * self.pen.em, 0.0)

    def heights(self, view: View, grid: Grid) -> list[float]:
        """Of each row with the gap below it, in points."""
        pairs = zip(view.items, view.depths, strict=True)
        return [(self._row(item, depth, grid).height + ROW_GAP) * self.pen.em for item, depth in pairs]

    def body(self, view: View, span: Sequence[int], grid: Grid, links: Links) -> Drawing:
        """A run of a view's rows, with the lines that join them. Lines run on past either end of the run."""
        pen = self.pen
        em = pen.em
        groups = []
        rails = []
        y = 0.0
        feet: dict[int, float] = {}
        for index in span:
            item = view.items[index]
            depth = view.depths[index]
            block = self._drawn(item, depth, grid)
            groups.append(placed(self._styled, pen, item, block, depth * grid.indent * em, y, links))
            if depth:
                x = self._rail(depth, grid)
                level = y + PADDING * em / 2 + (self._row(item, depth, grid).lowered + 0.5) * pen.line
                points = [(x, feet.get(view.parents[index], 0.0)), (x, level), (depth * grid.indent * em, level)]
                rails.append(self._line(item, points))
            feet[index] = y + block.height
            y += block.height + ROW_GAP * em
        for index in _next_branches(view, span[-1]):
            x = self._rail(view.depths[index], grid)
            rails.append(self._line(view.items[index], [(x, feet.get(view.parents[index], 0.0)), (x, y)]))
        rails.sort(key=lambda line: line.stroke == self._styled.theme.accent)
        groups += grid.table.overall(pen, grid.end * em, 0.0, y)
        return Drawing(self._width * em, y, [*groups, Group(0, 0, 0, 0, rails, "edge")])

    def _row(self, item: Item, depth: int, grid: Grid) -> Row:
        if (row := self._rows.get((item, depth, grid))) is None:
            row = self._rows[item, depth, grid] = self._arranged(self._styled.card(item), depth * grid.indent, grid)
        return row

    def _arranged(self, card: Card, left: float, grid: Grid) -> Row:
        """A split has no answer, so its text and its strip may run on into those columns."""
        room = grid.end + grid.table.room_before(card) - left
        whole = self._width - left
        text = self._texts.text(card.item, room, longest_word=0.0)
        cells = grid.table.lines(card)
        cells_from = 0
        if text.lines > max(MOST_BESIDE, cells) or self._texts.forms(card.item)[-1].width > room:
            text = self._texts.text(card.item, whole, longest_word=0.0)
            cells_from = text.lines - (INSET + text.end + BEFORE_TABLE <= room)
        else:
            cells = max(cells, text.lines)
        lines: float = max(text.lines, cells_from + cells)
        if not card.split_facts:
            lowered = (lines - text.lines) / 2 if grid.table.curves and not cells_from else 0.0
            return Row(text, cells_from, cells, None, (0, 0, 0), self._texts.height(lines), lowered)
        strip = grid_of(self._styled, card.split_facts, grid.table.is_short)
        width = strip.widths[0] + 2 * STRIP_PADDING
        if lines == 1 and INSET + text.width + BEFORE_TABLE + width + BEFORE_TABLE <= room:
            return Row(text, 0, 1, strip, (room - BEFORE_TABLE - width, width, 0), self._texts.height(1))
        fitting = (own + 2 * STRIP_PADDING for own in strip.widths if own + 2 * STRIP_PADDING <= whole - INSET)
        width = next(fitting, whole - INSET)
        below = strip.height(width - 2 * STRIP_PADDING) / self._styled.ruler.line
        return Row(text, cells_from, cells, strip, (INSET, width, lines), self._texts.height(lines + below))

    def _drawn(self, item: Item, depth: int, grid: Grid) -> SizedMarks:
        styled = self._styled
        pen = self.pen
        em = pen.em
        card = styled.card(item)
        row = self._row(item, depth, grid)
        left = depth * grid.indent
        width = (self._width - left) * em
        top = PADDING * em / 2
        is_framed = item.kind != "split" or card.look.bold or card.look.dashed
        marks: list[Mark] = [row_frame(styled, pen, card, 0.0, width, row.height * em)] if is_framed else []
        marks += row.text.marks(pen, styled.theme, INSET * em, top + row.lowered * pen.line)
        middle = top + (row.cells_from + row.cells / 2) * pen.line
        marks += grid.table.marks(pen, card, (grid.end - left) * em, middle)
        if row.strip:
            x, across, line = row.strip_at
            y = PADDING / 2 + line * styled.ruler.line
            inner = across - 2 * STRIP_PADDING
            fill = mix(styled.theme.card, styled.theme.border, STRIP_TINT)
            marks.append(Box(x * em, y * em, across * em, row.strip.height(inner) * em, fill, radius=RADIUS * em))
            marks += row.strip.marks(pen, card.split_facts, x + STRIP_PADDING, y, inner)
        corner = row.text.reference(pen, INSET * em, top + row.lowered * pen.line)
        return SizedMarks(width, row.height * em, faded(styled, marks) if card.look.faded else marks, corner)

    def _rail(self, depth: int, grid: Grid) -> float:
        return ((depth - 1) * grid.indent + min(0.6, 0.55 * grid.indent)) * self.pen.em

    def _line(self, item: Item, points: list[tuple[float, float]]) -> Line:
        colour, share = self._styled.edge(self._styled.card(item))
        return Line(points, colour, round((0.075 + 0.2 * share) * self.pen.em, 1))


def natural_width(styled: StyledTree, em: float) -> float:
    table = table_of(styled, styled.typical_cards(styled.scope.root), ROOMY)
    return max(NATURAL, table.width + NATURAL_TEXT) * em


def _next_branches(view: View, last: int) -> list[int]:
    """The first row after `last` of each node at or before it."""
    found = []
    depth = view.depths[last] + 2
    for index in range(last + 1, len(view.items)):
        if view.depths[index] < depth:
            found.append(index)
            depth = view.depths[index]
            if depth <= 1:
                break
    return found
