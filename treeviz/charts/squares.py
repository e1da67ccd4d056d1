"""Square plots with a diagonal, one for each class, and the score of each line in or above them."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from math import ceil, dist, inf
from typing import NamedTuple

import numpy as np

from treeviz.charts.canvas import Canvas, Evidence, TooSmall, series_key, side_by_side
from treeviz.charts.plot_area import Axis, ticks
from treeviz.charts.sides import Side
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import drawing
from treeviz.figure.scene import Box, Drawing, Group, Line, Mark, Point

# In ems: a single square's side where nothing else sets it, and one under which smaller text is worth trying.
USUAL_SIDE, ROOMY_SIDE = 26.0, 15.0
# In ems: a side that does for several squares, and the least that is readable.
ENOUGH_SIDE, LEAST_SIDE = 8.0, 7.0
# In points, between the key within a square and any mark.
CLEAR = 3.0
# In ems: between squares, between a square's frame and its values, and the least width for notes beside the squares.
GAP, INSET, MARGINAL = 1.4, 0.55, 16.0


class Square:
    """Places values from 0 to `top` in a square whose top left corner is the origin."""

    def __init__(self, side: float, top: float, inset: float) -> None:
        self.side, self.top, self.inset = side, top, inset

    def along(self, value: float) -> float:
        return self.inset + value / self.top * (self.side - 2 * self.inset)

    def at(self, x: float, y: float) -> Point:
        return self.along(x), self.side - self.along(y)


class Entry(NamedTuple):
    """A line of a square's key."""

    is_strong: bool
    name: str
    rows: str
    score: str
    # The score without its interval.
    brief: str


class Panel(NamedTuple):
    title: str
    entries: Sequence[Entry]


class Squares(Evidence):
    """A chart of square plots. If they do not all fit, the last are left out."""

    # The greatest value on either axis.
    top = 1.0
    is_dotted = is_joined = True

    @abstractmethod
    def panels(self, styled: StyledTree) -> list[Panel]: ...

    @abstractmethod
    def captions(self, styled: StyledTree) -> tuple[str, str, str]:
        """Of the axis across, of the axis up, and of the score."""

    @abstractmethod
    def marks(self, canvas: Canvas, square: Square, panel: int) -> list[Mark]: ...

    @abstractmethod
    def drawn_notes(self, styled: StyledTree, shown: int) -> list[str]:
        """What to say of the marks, where so many of the panels are shown."""

    def key(self, canvas: Canvas, entry: Entry, top: float) -> list[Mark]:
        return series_key(canvas, entry.is_strong, self.is_dotted, top, self.is_joined)

    def draw(self, canvas: Canvas) -> Drawing:
        panels = self.panels(canvas.styled)
        for count in range(len(panels), 0, -1):
            notes = [*self.drawn_notes(canvas.styled, count), *self.notes(canvas.styled)]
            fitting = [self._arranged(canvas, panels[:count], len(panels) > 1, notes, own) for own in (False, True)]
            side, drawn = max(fitting, key=lambda pair: pair[0])
            if drawn:
                canvas.abridged = count < len(panels) or (count == 1 and side < ROOMY_SIDE * canvas.pen.em)
                return drawn
        raise TooSmall

    def _arranged(
        self, canvas: Canvas, panels: Sequence[Panel], is_titled: bool, notes: Sequence[str], is_beside: bool
    ) -> tuple[float, Drawing | None]:
        """The side of the largest squares that fit with the notes below them or beside them, and the whole drawing."""
        em, nothing = canvas.pen.em, Drawing(0, 0, [])
        if is_beside and not canvas.fills:
            return 0.0, None
        keys = [(self.key(canvas, own, 0.0), _named(canvas, own)) for own in panels[0].entries]
        head = canvas.keys(keys) if is_titled else nothing
        if is_beside:
            aside = MARGINAL * em if is_titled else max(MARGINAL * em, 0.4 * canvas.width)
            width = canvas.width - aside - GAP * em
            table = nothing if is_titled else self._table(canvas, panels[0].entries, aside)
            foot = canvas.stacked(table, canvas.notes(notes, aside))
            grid = _Grid(self, canvas, panels, is_titled, nothing, width, canvas.room(head))
        else:
            width = canvas.width if canvas.fills or is_titled else min(canvas.width, (USUAL_SIDE + 2.5) * em)
            table = nothing if is_titled else self._table(canvas, panels[0].entries, width)
            foot = canvas.notes(notes, width)
            grid = _Grid(self, canvas, panels, is_titled, table, width, canvas.room(head, foot))
            if table.height and not grid.corner:
                head = table
                grid = _Grid(self, canvas, panels, is_titled, nothing, width, canvas.room(head, foot))
        if grid.side < LEAST_SIDE * em or foot.height > canvas.room(head):
            return 0.0, None
        body = grid.drawing()
        if not is_beside:
            return grid.side, canvas.stacked(head, body, foot)
        # The notes end where the squares do.
        drop = max(0.0, body.height - grid.below - foot.height)
        lowered = Drawing(foot.width, drop + foot.height, foot.at(0, drop))
        return grid.side, canvas.stacked(head, side_by_side(body, lowered, GAP * em))

    def _table(self, canvas: Canvas, entries: Sequence[Entry], width: float) -> Drawing:
        """The key of a single square, with each line's rows and score. The intervals go where there is room."""
        pen, theme, caption = canvas.pen, canvas.theme, self.captions(canvas.styled)[2]
        if not canvas.styled.style.legend:
            return Drawing(0, 0, [])
        sizes = [canvas.words["n"], *(own.rows for own in entries)]
        names_end = 1.85 * pen.em + max(pen.width(own.name) for own in entries)
        sizes_end = names_end + 0.8 * pen.em + max(map(pen.width, sizes))
        start = sizes_end + 0.9 * pen.em
        scores = [canvas.words["with interval"].format(caption, canvas.words["interval"])]
        scores += [own.score for own in entries]
        if start + max(map(pen.width, scores)) > width or all(own.score == own.brief for own in entries):
            scores = [caption, *(own.brief for own in entries)]
        marks: list[Mark] = []
        for line, (size, score) in enumerate(zip(sizes, scores, strict=True)):
            colour = theme.ink if line else theme.muted
            marks.append(pen.text(sizes_end, line * pen.line, size, colour, anchor="end"))
            marks.append(pen.text(start, line * pen.line, score, colour))
        for line, entry in enumerate(entries, 1):
            marks += self.key(canvas, entry, line * pen.line)
            marks.append(pen.text(1.85 * pen.em, line * pen.line, entry.name, theme.ink))
        if (end := start + max(map(pen.width, scores))) > width:
            raise TooSmall
        return drawing(end, len(sizes) * pen.line, marks, "legend")


class _Grid:
    """The squares in rows and columns, within a width and a height. `inlay` goes into a `corner`, if one is free."""

    def __init__(
        self,
        chart: Squares,
        canvas: Canvas,
        panels: Sequence[Panel],
        is_titled: bool,
        inlay: Drawing,
        width: float,
        height: float,
    ) -> None:
        pen = canvas.pen
        self.chart, self.canvas, self.panels, self.is_titled = chart, canvas, panels, is_titled
        self.inlay, self.width, self.height = inlay, width, height
        across, up, _ = chart.captions(canvas.styled)
        self.up = pen.wrap(up, width, most=2)
        self.across = pen.wrap(across, width, most=2)
        self.left = max(pen.width(text) for _, text in self._ticks(5)) + 0.6 * pen.em
        self.above = len(self.up) * pen.line + 0.35 * pen.em
        self.below = (1 + len(self.across)) * pen.line + 0.5 * pen.em
        # Over each of several squares stand its title and its scores.
        self.heading = (1 + len(panels[0].entries)) * pen.line + 0.3 * pen.em if is_titled else 0.0
        self.columns = max(range(1, len(panels) + 1), key=self._merit)
        self.side = self._side(self.columns)
        self.square = Square(self.side, chart.top, INSET * pen.em)
        self.corner = self._free_corner() if inlay.height and self.side >= LEAST_SIDE * pen.em else None

    def _side(self, columns: int) -> float:
        gap = GAP * self.canvas.pen.em
        rows = ceil(len(self.panels) / columns)
        wide = (self.width - self.left - 0.5 - gap * (columns - 1)) / columns
        high = (self.height - self.above - self.below - gap * (rows - 1)) / rows - self.heading
        return min(wide, high)

    def _merit(self, columns: int) -> tuple[float, int]:
        """A given height is for the largest squares. Otherwise the fewest rows of readable ones are best."""
        enough = inf if self.canvas.fills else ENOUGH_SIDE * self.canvas.pen.em
        return min(self._side(columns), enough), -ceil(len(self.panels) / columns)

    def drawing(self) -> Drawing:
        canvas, pen, side = self.canvas, self.canvas.pen, self.side
        groups = []
        for at, panel in enumerate(self.panels):
            row, column = divmod(at, self.columns)
            x = self.left + column * (side + GAP * pen.em)
            y = self.above + self.heading + row * (side + self.heading + GAP * pen.em)
            marks = self._frame(column == 0, at + self.columns >= len(self.panels))
            marks += self._heading(panel) if self.is_titled else []
            if self.corner:
                marks.append(Box(*self.corner, self.inlay.width, self.inlay.height, canvas.theme.background))
            groups.append(Group(x, y, side, side, [*marks, *self.chart.marks(canvas, self.square, at)], "chart"))
        right = self.left + self.columns * (side + GAP * pen.em) - GAP * pen.em
        half = max(map(pen.width, self.across)) / 2
        middle = min(max((self.left + right) / 2, half), self.width - half)
        captions = pen.lines(0, 0, self.up, canvas.theme.ink)
        captions += pen.lines(
            middle, y + side + pen.line + 0.5 * pen.em, self.across, canvas.theme.ink, anchor="middle"
        )
        whole = drawing(max(right + 0.5, *(own.x + own.width for own in captions)), y + side + self.below, captions)
        if self.corner:
            groups += self.inlay.at(x + self.corner[0], y + self.corner[1])
        if not self.is_titled:
            margin = self.chart.top * self.square.inset / (side - 2 * self.square.inset)
            axis = Side(-margin, self.chart.top + margin)
            groups.append(canvas.plot_frame(x, y, x + side, y + side, (axis, axis)))
        return Drawing(whole.width, whole.height, [*groups, *whole.groups])

    def _ticks(self, count: int) -> list[tuple[float, str]]:
        return ticks(Axis("", 0.0, self.chart.top), count)

    def _frame(self, is_first: bool, is_lowest: bool) -> list[Mark]:
        canvas, pen, theme, square, side = self.canvas, self.canvas.pen, self.canvas.theme, self.square, self.side
        faint = mix(theme.background, theme.edge, 0.4)
        marks: list[Mark] = []
        count = next((own for own in (5, 3) if len(self._ticks(own)) * (self.left + 0.5 * pen.em) <= side), 2)
        for value, text in self._ticks(count):
            x, y = square.at(value, value)
            marks += [Line([(x, 0), (x, side)], faint, 0.4), Line([(0, y), (side, y)], faint, 0.4)]
            if is_first:
                marks.append(pen.text(-0.45 * pen.em, y - pen.line / 2, text, theme.muted, anchor="end"))
            if is_lowest:
                half = pen.width(text) / 2
                x = min(max(x, half), side - half)
                marks.append(pen.text(x, side + 0.2 * pen.em, text, theme.muted, anchor="middle"))
        ends = [square.at(0, 0), square.at(square.top, square.top)]
        diagonal = Line(ends, theme.edge, canvas.stroke(0.7), dashed=True)
        return [*marks, diagonal, Box(0, 0, side, side, None, theme.border, 0.6)]

    def _heading(self, panel: Panel) -> list[Mark]:
        canvas, pen, ink = self.canvas, self.canvas.pen, self.canvas.theme.ink
        marks: list[Mark] = [pen.text(0, -self.heading, pen.clip(panel.title, self.side, True), ink, True)]
        widest = max(pen.width(entry.score) for own in self.panels for entry in own.entries)
        for line, entry in enumerate(panel.entries, 1):
            top = line * pen.line - self.heading
            text = entry.score if widest + 1.85 * pen.em <= self.side else entry.brief
            marks += [*self.chart.key(canvas, entry, top), pen.text(1.85 * pen.em, top, text, ink)]
        return marks

    def _free_corner(self) -> Point | None:
        """A place for the inlay that no mark crosses: the lower right corner, or else the upper left one."""
        width, height, pad = self.inlay.width, self.inlay.height, 1.6 * self.square.inset
        ends = [self.square.at(0, 0), self.square.at(self.square.top, self.square.top)]
        marks = self.chart.marks(self.canvas, self.square, 0)
        courses = [ends, *(own.points for own in marks if isinstance(own, Line))]
        inked = [np.linspace(*pair, 2 + int(dist(*pair) / 2)) for own in courses for pair in pairwise(own)]
        inked += [np.array([(own.x + own.width / 2, own.y + own.height / 2)]) for own in marks if isinstance(own, Box)]
        xs, ys = np.concatenate(inked).T
        for x, y in ((self.side - pad - width, self.side - pad - height), (pad, pad)):
            is_within = (abs(xs - x - width / 2) < width / 2 + CLEAR) & (abs(ys - y - height / 2) < height / 2 + CLEAR)
            if width + 2 * pad <= self.side and not is_within.any():
                return x, y
        return None


def _named(canvas: Canvas, entry: Entry) -> str:
    return canvas.words["sample size"].format(entry.name, entry.rows)
