"""The indented outline: a row for each node, with the statistics in columns. It suits narrow columns and long trees."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.figure.cards import WIDEST_PAGE, SizedMarks, faded
from treeviz.figure.class_bars import MOST_UNDER_BAR, bar, gauge, swatch, under_segments
from treeviz.figure.colours import MOST_BY_COLOUR, mix
from treeviz.figure.content import Content, StyledTree
from treeviz.figure.interval_plot import interval_plot
from treeviz.figure.layout import Links, placed
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Drawing, Group, Line, Mark, Text
from treeviz.figure.text_flow import TextFlow
from treeviz.figure.view import Item, View
from treeviz.outcomes.statistics import STATISTICS

# In ems. A deep tree gets the smaller indent, and folds where the text would be narrower than NARROWEST.
INDENT, SMALLEST_INDENT, NARROWEST = 1.25, 0.62, 7.0
# From this width on, counts stand beside the bar and a row can be one line.
WIDE = 48.0
PADDING = 0.17
# With no width given: the usual one, and the least that the columns may leave for the text.
NATURAL, NATURAL_TEXT = 56.0, 22.0


class Grid(NamedTuple):
    """The columns, as distances from the left."""

    indent: float
    text_end: float
    bar_start: float
    bar_width: float
    # The room for counts beside the bar; 0 where they stand above it.
    counts_width: float
    # Each statistic's key and right edge.
    columns: tuple[tuple[str, float], ...]


class Outline:
    def __init__(self, styled: StyledTree, em: float, width: float, linked: bool = False) -> None:
        self.styled, self.width, self.linked = styled, width, linked
        self.pen = Pen(styled.fonts, em, 1.15)
        self.head_height = self.pen.line + 0.55 * em
        self._wide = width >= WIDE * em
        self._rows: dict[tuple[Item, int, Grid], SizedMarks] = {}
        self._needs: dict[Item, dict[str, float]] = {}

    def may_fit(self, view: View, width: float, height: float) -> bool:
        return len(view.items) * self.pen.line <= height

    def free_corner(self, view: View) -> tuple[float, float]:
        return 0.0, 0.0

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Outline":
        return self

    def size(self, view: View) -> tuple[float, float]:
        grid = self.grid(view.items, max(view.depths))
        if max(view.depths) > self.deepest(grid):
            return inf, inf
        rows = (self.row(item, depth, grid) for item, depth in zip(view.items, view.depths, strict=True))
        return self.width, self.head_height + sum([row.height for row in rows])

    def draw(self, view: View, links: Links) -> Drawing:
        grid = self.grid(view.items, max(view.depths))
        body = self.body(view, range(len(view.items)), grid, links)
        return Drawing(self.width, self.head_height + body.height, [self.head(grid), *body.at(0, self.head_height)])

    def grid(self, items: Iterable[Item], depth: int) -> Grid:
        """Columns that suit these cards, down to this depth."""
        pen, em = self.pen, self.pen.em
        needs: dict[str, float] = {}
        for item in items:
            for key, width in self._need(item).items():
                if width > needs.get(key, 0):
                    needs[key] = width
        counts, gap = needs.pop("counts", 0.0), (1.1 if self._wide else 0.52) * em
        columns, right = [], self.width - PADDING * em
        for key in reversed([key for key in STATISTICS if key in needs]):
            columns.append((key, right))
            right -= max(needs[key], pen.width(self._caption(key), True)) + gap
        beside = (
            min(counts, 9 * em if len(self.styled.colours) > MOST_BY_COLOUR else 18 * em) + 0.5 * em
            if self._wide and counts
            else 0.0
        )
        bar_width = 7 * em if self._wide else min(max(counts, 3.6 * em), 6.5 * em)
        if not self.styled.tree.nodes[0].counts and not self.styled.value_range:
            bar_width = 0.0
        bar_start = right - beside - bar_width
        text_end = bar_start - 0.5 * em
        indent = min(max((text_end - 1.8 * NARROWEST * em) / max(depth, 1), SMALLEST_INDENT * em), INDENT * em)
        # Rounded, so that views of about the same depth share their measured rows.
        return Grid(indent // (em / 16) * em / 16, text_end, bar_start, bar_width, beside, tuple(reversed(columns)))

    def deepest(self, grid: Grid) -> int:
        return int((grid.text_end - NARROWEST * self.pen.em) // grid.indent)

    def head(self, grid: Grid) -> Group:
        styled, pen, ink = self.styled, self.pen, self.styled.theme.ink
        marks: list[Mark] = []
        if grid.bar_width:
            root = styled.tree.nodes[0]
            is_weighted = root.weight is not None and not styled.outcomes
            key = "value" if not root.counts else "class weights" if is_weighted else "counts"
            marks.append(pen.text(grid.bar_start, 0, styled.words[key], ink, True))
        marks += [pen.text(right, 0, self._caption(key), ink, True, "end") for key, right in grid.columns]
        rule = pen.line + 0.25 * pen.em
        marks.append(Line([(0, rule), (self.width, rule)], ink, 0.5))
        return Group(0, 0, self.width, self.head_height, marks, "head")

    def body(self, view: View, span: Sequence[int], grid: Grid, links: Links) -> Drawing:
        """A run of a view's rows, with the lines that join them. Lines run on past either end of the run."""
        pen, em = self.pen, self.pen.em
        groups, rails, y = [], [], 0.0
        feet: dict[int, float] = {}
        for index in span:
            item, depth = view.items[index], view.depths[index]
            row = self.row(item, depth, grid)
            groups.append(placed(self.styled, pen, item, row, 0, y, links))
            if depth:
                x, level = self._rail(depth, grid), y + PADDING * em + pen.line / 2
                points = [(x, feet.get(view.parents[index], 0.0)), (x, level), (depth * grid.indent - 0.05 * em, level)]
                rails.append(self._line(item, points))
            y += row.height
            feet[index] = y - PADDING * em
        for index in _next_branches(view, span[-1]):
            x = self._rail(view.depths[index], grid)
            rails.append(self._line(view.items[index], [(x, feet.get(view.parents[index], 0.0)), (x, y)]))
        rails.sort(key=lambda line: line.stroke == self.styled.theme.accent)
        return Drawing(self.width, y, [*groups, Group(0, 0, 0, 0, rails, "edge")])

    def row(self, item: Item, depth: int, grid: Grid) -> SizedMarks:
        if (row := self._rows.get((item, depth, grid))) is None:
            row = self._rows[item, depth, grid] = self._row(item, self.styled.content(item), depth, grid)
        return row

    def _row(self, item: Item, content: Content, depth: int, grid: Grid) -> SizedMarks:
        styled, pen, theme = self.styled, self.pen, self.styled.theme
        pad, left = PADDING * pen.em, depth * grid.indent
        flow = TextFlow(pen, left + pad, grid.text_end, pad)
        self._write(flow, item, content, depth)
        counted = content.counted
        counts = self._counts(content, grid) if counted else []
        lines = (
            max(flow.lines, len(counts)) if self._wide else max(flow.lines, min(len(counts), 1) + 1) + len(counts[1:])
        )
        height, top = lines * pen.line + 2 * pad, pad + (lines - 1) * pen.line
        marks = flow.marks
        if content.fill != theme.card and not content.foot:
            fill = mix(theme.background, content.fill, 0.85)
            marks.insert(0, Box(left, 0.35, self.width - left, height - 0.7, fill, radius=0.25 * pen.em))
        place = (grid.bar_start, top + 0.24 * pen.line, grid.bar_width, 0.52 * pen.line)
        if (item.kind == "leaf" or not content.shares) and (intervals := interval_plot(styled)):
            marks += intervals.marks(item, grid.bar_start, top, grid.bar_width, pen.line, pen.em)
        elif content.shares:
            marks += bar(content.shares, *place)
        elif (value := styled.tree.nodes[item.node].value) is not None and item.kind != "rest":
            marks += gauge(styled, value, *place)
        for rise, line in enumerate(reversed(counts)):
            y = top - (rise + (0 if self._wide else 0.92)) * pen.line
            marks += [replace(mark, y=mark.y + y) for mark in line]
        texts = {fact.key: fact.text for fact in content.facts}
        marks += [pen.text(x, top, texts[key], theme.ink, False, "end") for key, x in grid.columns if key in texts]
        corner = (grid.text_end, pad + (flow.lines - 1) * pen.line) if content.foot else None
        return SizedMarks(self.width, height, faded(styled, marks) if content.faded else marks, corner)

    def _write(self, flow: TextFlow, item: Item, content: Content, depth: int) -> None:
        styled, theme = self.styled, self.styled.theme
        if content.tag:
            flow.add(content.tag, theme.muted)
        if not item.node and item.kind != "rest":
            flow.add(styled.words["all rows"], theme.muted)
        elif item.kind != "rest":
            bold = bool(styled.emphasis.path) and not content.faded
            condition, ink = styled.condition(item, named=self._wide), theme.accent if bold else theme.ink
            # The statistics stand beside the last two lines only, so a long condition can run on above them.
            condition = condition if self._wide else flow.overhang(condition, ink, bold, self.width - self.pen.em / 2)
            flow.add(condition, ink, bold)
        if item.kind != "rest" and self._wide:
            flow.add("→", theme.muted)
        elif item.kind != "rest":
            flow.new_line()
        title = styled.words["question"].format(content.title) if item.kind in ("split", "fold") else content.title
        title = content.title if content.title.endswith(("?", "？")) else title
        flow.add(title, theme.accent if content.bold else theme.ink, True, content.colour)
        for fact in content.facts:
            if fact.key == "correct":
                flow.add(f"({fact.text})", theme.muted)
        for note in content.notes:
            flow.add(note, theme.ink)
        if content.value:
            flow.add(content.value, theme.accent)
        if content.foot:
            flow.boxed(content.foot, theme.ink, content.fill, content.stroke)
            if self.linked:
                flow.keep(self.pen.width(styled.words["page"].format(WIDEST_PAGE // 10)))

    def _counts(self, content: Content, grid: Grid) -> list[Sequence[Text | Box]]:
        """Lines of counts, plain or each with its swatch. Of many classes, the largest and a mark for the others."""
        pen, shares, colour, gap = self.pen, content.shares, self.styled.theme.muted, 0.5 * self.pen.em
        left, room = grid.bar_start, grid.bar_width
        if self._wide:
            left, room = left + room + gap, grid.counts_width - gap
        if self._is_plain(content) and self._need_for_counts(content) <= room + 0.01:
            if self._wide:
                return [[pen.text(left, 0, " · ".join([share.text for share in shares]), colour)]]
            return [under_segments(pen, shares, left, 0, room, colour, gap)]
        # In a narrow row the counts stand above the statistics too.
        lines, x, end = [list[Text | Box]()], left, left + room if self._wide else self.width - PADDING * pen.em
        is_many = len(self.styled.colours) > MOST_BY_COLOUR
        for share in sorted(shares, key=lambda share: -share.weight) if is_many else shares:
            width = 0.9 * pen.em + pen.width(share.text)
            if x > left and x + width + (pen.em if is_many else 0) > end + 0.01:
                if is_many:
                    return [[*lines[0], pen.text(min(x, end - pen.width("…")), 0, "…", colour)]]
                lines, x = [*lines, []], left
            lines[-1] += [swatch(pen, x, 0, share.colour), pen.text(x + 0.9 * pen.em, 0, share.text, colour)]
            x += width + 0.35 * pen.em
        return [*lines]

    def _is_plain(self, content: Content) -> bool:
        most = MOST_UNDER_BAR + 1 if self._wide else MOST_UNDER_BAR
        return len(content.shares) <= (most if len(self.styled.colours) <= MOST_BY_COLOUR else 1)

    def _need_for_counts(self, content: Content) -> float:
        pen, texts = self.pen, [share.text for share in content.shares]
        if not self._is_plain(content):
            return sum(map(pen.width, texts)) + 1.25 * pen.em * len(texts)
        return (
            pen.width(" · ".join(texts)) if self._wide else sum(map(pen.width, texts)) + pen.em / 2 * (len(texts) - 1)
        )

    def _need(self, item: Item) -> dict[str, float]:
        if (need := self._needs.get(item)) is None:
            content = self.styled.content(item)
            need = self._needs[item] = {f.key: self.pen.width(f.text) for f in content.facts if f.key != "correct"}
            if content.counted:
                need["counts"] = self._need_for_counts(content)
        return need

    def _caption(self, key: str) -> str:
        wording = self.styled.wording
        # A column has room for this word, and then needs no key.
        return wording.caption(key, short=not self._wide and wording.caption(key) != "entropy")

    def _rail(self, depth: int, grid: Grid) -> float:
        return (depth - 1) * grid.indent + min(0.5 * self.pen.em, 0.45 * grid.indent)

    def _line(self, item: Item, points: list[tuple[float, float]]) -> Line:
        colour, share = self.styled.edge(item)
        return Line(points, colour, round((0.075 + 0.2 * share) * self.pen.em, 1))


def natural_width(styled: StyledTree, em: float) -> float:
    root = styled.views.view(styled.scope, {}).items
    room = Outline(styled, em, NATURAL * em).grid(root, 0).text_end
    return NATURAL * em + max(0.0, NATURAL_TEXT * em - room)


def _next_branches(view: View, last: int) -> list[int]:
    """The first row after `last` of each node at or before it."""
    found, depth = [], view.depths[last] + 2
    for index in range(last + 1, len(view.items)):
        if view.depths[index] < depth:
            found.append(index)
            depth = view.depths[index]
            if depth <= 1:
                break
    return found
