"""Drawing the survival chart: its curves, the numbers at risk under them, and the key to its groups."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial

from treeviz.analysis.survival_groups import (
    SurvivalGroup,
)
from treeviz.charts.canvas import Canvas, TooSmall, chart_words, side_by_side
from treeviz.charts.plot_area import INSET, Axis, PlotArea, Room
from treeviz.charts.survival_groups import Panel, SurvivalGroups, rule_parts
from treeviz.figure.colours import CLASS_COLOURS, along, leaf_stroke, lightness, mix, opaque
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import drawing, legend, stack
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Drawing, Line, Mark, Point
from treeviz.options.colours import LONGEST_LIST

# In ems: the least width at which parts stand side by side, the gap between them, and the least for a group's rule.
WIDE, GAP, LEAST_RULE = 44.0, 2.0, 8.0
# Of the width, the share that the table of groups has beside a single plot.
TABLE_SHARE = 0.46
# In points: steps that are nearer together than this are drawn as one.
GRAIN = 0.25
# A curve's number is tried at this many places along it.
SPOTS = 40
# The plot's height as a share of its width.
SHAPE = 0.6
# In ems, the least height of a plot with many curves.
LEAST_PLOT = 9.0
# Positions in the classes' colours: from cool to warm as the risk rises, and each unlike its neighbours.
COLOUR_ORDER = (1, 6, 9, 2, 7, 3, 0, 5)


class SurvivalPlots:
    """With `has_figures`, the key is a table that gives each group's events and median."""

    def __init__(self, canvas: Canvas, groups: SurvivalGroups, has_figures: bool) -> None:
        self.canvas, self.groups, self.nodes, self.panels = canvas, groups, groups.nodes, groups.panels
        self._key = self._table if has_figures else self._list
        self.badge_width = max(canvas.pen.width(str(node), True) for node in self.nodes) + 0.55 * canvas.pen.em

    def drawing(self) -> Drawing:
        """On a wide page two plots stand side by side, and a single one beside the key."""
        canvas = self.canvas
        gap = GAP * canvas.pen.em
        notes = self.groups.notes(canvas.styled)
        is_wide = canvas.width >= WIDE * canvas.pen.em
        if is_wide and len(self.panels) == 1 and canvas.styled.style.legend:
            width = TABLE_SHARE * canvas.width
            aside = canvas.stacked(self._key(width), canvas.notes(notes, width))
            if aside.height > canvas.height:
                raise TooSmall
            return side_by_side(self._plot(self.panels[0], canvas.width - width - gap, canvas.height), aside, gap)
        foot = canvas.stacked(self._key(canvas.width), canvas.notes(notes))
        room = canvas.room(foot)
        if is_wide and len(self.panels) == 2:
            left, right = (self._plot(own, (canvas.width - gap) / 2, room) for own in self.panels)
            return canvas.stacked(side_by_side(left, right, gap), foot)
        each = (room - gap / 2 * (len(self.panels) - 1)) / len(self.panels)
        return canvas.stacked(stack([self._plot(own, canvas.width, each) for own in self.panels], gap / 2), foot)

    def _plot(self, panel: Panel, width: float, room: float) -> Drawing:
        """The curves, and under them the numbers at risk."""
        pen, words, styled = self.canvas.pen, self.canvas.words, self.canvas.styled
        is_counted = panel.is_counted
        pitch = 1.08 * pen.line
        below = pen.line + len(self.nodes) * pitch if is_counted else 0.0
        counts = [text for node in self.nodes for text in panel.at_risk(node, panel.ticks)] if is_counted else []
        widest = max(map(pen.width, counts), default=0.0)
        left = self.badge_width + 0.5 * pen.em + max(0.0, widest / 2 - INSET * pen.em) if is_counted else 0.0
        caption = words["survival up"]
        if self.panels[1:] or panel.role != "training":
            caption = words["sample caption"].format(caption, words[f"{panel.role} rows"])
        across = Axis(_time_caption(styled), 0.0, self.groups.end, ticks=panel.ticks)
        plot = PlotArea(
            self.canvas, across, Axis(caption, 0.0, 1.0, "percent"), room - below, Room(width, left, widest, SHAPE)
        )
        if plot.bottom - plot.top < min(LEAST_PLOT, 2 + 1.2 * len(self.nodes)) * pen.em:
            raise TooSmall
        if self.groups.at is not None and self.groups.at <= self.groups.end:
            x = plot.x(self.groups.at)
            plot.marks.append(Line([(x, plot.top), (x, plot.bottom)], self.canvas.theme.border, 0.6, dashed=True))
        courses = {node: _steps(plot, group) for node, group in panel.groups.items()}
        for node, points in courses.items():
            plot.marks.append(Line(points, self._colour(node), self.canvas.stroke(1.2)))
        for node, spot in _spots(courses, self.badge_width, pen.line).items():
            plot.marks += self._badge(node, spot)
        if is_counted:
            plot.marks.append(pen.text(0, plot.height, words["at risk"], self.canvas.theme.ink, True))
            ticks = [value for value, _, _ in plot.ticks]
            for row, node in enumerate(self.nodes):
                middle = plot.height + pen.line + (row + 0.5) * pitch
                plot.marks += self._badge(node, (self.badge_width / 2 + 0.5, middle))
                for tick, text in zip(ticks, panel.at_risk(node, ticks), strict=True):
                    x = min(plot.x(tick), width - pen.width(text) / 2)
                    plot.marks.append(pen.text(x, middle - pen.line / 2, text, self.canvas.theme.ink, anchor="middle"))
            plot.height += below
        return plot.drawing(is_only=len(self.panels) == 1)

    def _table(self, width: float) -> Drawing:
        """The key: each group's rule and figures. Where it is narrow, the figures go under the rule."""
        pen, theme, styled, words = self.canvas.pen, self.canvas.theme, self.canvas.styled, self.canvas.words
        if not styled.style.legend:
            return Drawing(0, 0, [])
        head, figures = self._figures(is_wide=width >= WIDE * pen.em)
        space = 0.8 * pen.em
        start = self.badge_width + 0.6 * pen.em
        columns = zip(*(line for lines in figures for line in lines), strict=True)
        widths = [max(map(pen.width, cells)) for cells in columns]
        headings = [[*own[:-1], *_heading_lines(pen, own[-1], room)] for own, room in zip(head, widths, strict=True)]
        widths = [
            max(own, *(pen.width(line, True) for line in lines)) for own, lines in zip(widths, headings, strict=True)
        ]
        ends = [width - sum(widths[at + 1 :]) - space * (len(widths) - at - 1) for at in range(len(widths))]
        spare = ends[0] - widths[0] - space - start
        if spare < -space - 1e-6:
            raise TooSmall
        is_under = spare < LEAST_RULE * pen.em
        y = max(map(len, headings)) * pen.line
        marks: list[Mark] = [] if is_under else [pen.text(start, y - pen.line, words["group"], theme.ink, True)]
        for end, lines in zip(ends, headings, strict=True):
            marks += pen.lines(end, y - len(lines) * pen.line, lines, theme.ink, True, "end")
        for node, rows in zip(self.nodes, figures, strict=True):
            marks.append(Line([(0, y + 0.15 * pen.em), (width, y + 0.15 * pen.em)], theme.edge, 0.3))
            y += 0.35 * pen.em
            name = self._rule_lines(node, width - start if is_under else spare)
            marks += self._badge(node, (self.badge_width / 2 + 0.5, y + pen.line / 2))
            marks += pen.lines(start, y, name, theme.ink)
            top = y + len(name) * pen.line if is_under else y
            for line, cells in enumerate(rows):
                marks += [
                    pen.text(end, top + line * pen.line, text, theme.ink, anchor="end")
                    for end, text in zip(ends, cells, strict=True)
                ]
            y = max(y + len(name) * pen.line, top + len(rows) * pen.line)
        return drawing(width, y, marks, "legend")

    def _figures(self, is_wide: bool) -> tuple[list[list[str]], list[list[list[str]]]]:
        """The lines of each heading, and each group's lines of cells. A second table has columns or lines."""
        styled = self.canvas.styled
        headings = self.groups.headings(styled)
        roles = [self.canvas.words[f"{panel.role} rows"] for panel in self.panels]
        cells = [[self.groups.cells(styled, panel, node) for panel in self.panels] for node in self.nodes]
        if len(roles) == 1:
            return [[text] for text in headings], cells
        if is_wide and self.groups.at is None:
            return [[role, text] for role in roles for text in headings], [[[*one, *other]] for one, other in cells]
        lines = [[[role, *line] for role, line in zip(roles, own, strict=True)] for own in cells]
        return [[text] for text in ("", *headings)], lines

    def _list(self, width: float) -> Drawing:
        """The key with only the rules."""
        pen, entries = self.canvas.pen, []
        if not self.canvas.styled.style.legend:
            return Drawing(0, 0, [])
        start = self.badge_width + 0.6 * pen.em
        for node in self.nodes:
            lines = pen.lines(start, 0, self._rule_lines(node, width - start), self.canvas.theme.ink)
            marks = [*self._badge(node, (self.badge_width / 2 + 0.5, pen.line / 2)), *lines]
            entries.append(
                drawing(start + max(own.width for own in lines), (len(lines) + 0.1) * pen.line, marks, "legend")
            )
        widest = max(own.width for own in entries)
        return legend(pen, [Drawing(widest, own.height, own.groups) for own in entries], width)

    def _rule_lines(self, node: int, width: float) -> list[str]:
        pen = self.canvas.pen
        first, *rest = rule_parts(self.canvas.styled, node)
        runs = [first]
        for part in rest:
            if pen.width(runs[-1] + part) <= width:
                runs[-1] += part
            else:
                runs.append(part.lstrip())
        return [line for run in runs for line in pen.wrap(run, width, most=4)]

    def _badge(self, node: int, at: Point) -> list[Mark]:
        """The node's number in its curve's colour. It names the curve in grey print too."""
        pen, colour = self.canvas.pen, self._colour(node)
        width, height = self.badge_width, 1.08 * pen.em
        ink = "#ffffff" if lightness(colour) < 0.55 else "#000000"
        plate = Box(at[0] - width / 2, at[1] - height / 2, width, height, colour, radius=0.3 * pen.em)
        return [plate, pen.text(at[0], at[1] - pen.line / 2, str(node), ink, True, "middle")]

    def _colour(self, node: int) -> str:
        styled = self.canvas.styled
        at, theme = self.nodes.index(node), styled.theme
        last = max(1, len(self.nodes) - 1)
        if palette := styled.style.palette:
            is_scale = len(palette) > LONGEST_LIST
            return opaque(along(palette, at / last) if is_scale else palette[at % len(palette)], theme)
        if styled.style.theme == "greyscale":
            return ("#111111", "#9a9a9a", "#555555")[at % 3]
        count = len(COLOUR_ORDER)
        colour = CLASS_COLOURS[COLOUR_ORDER[round(at * (count - 1) / last) if last < count else at % count]]
        return leaf_stroke(theme, colour) if lightness(theme.card) > 0.5 else mix(colour, "#ffffff", 0.3)


def _time_caption(styled: StyledTree) -> str:
    column = styled.wording.outcome.unit_column
    name = styled.wording.name(column) if column else styled.words["time"]
    unit = styled.wording.measure(1).removeprefix("1").strip()
    return chart_words(styled)["axis caption"].format(name, unit) if unit and unit != name else name


def _heading_lines(pen: Pen, text: str, width: float) -> list[str]:
    """A heading that is much wider than its column has its interval on a second line."""
    name, bracket, rest = text.rpartition(" (")
    return [name, bracket.strip() + rest] if name and pen.width(text, True) > width + pen.em else [text]


def _steps(plot: PlotArea, group: SurvivalGroup) -> list[Point]:
    points = [(plot.x(0.0), plot.y(1.0))]
    for time, share in zip(group.times, group.survival, strict=True):
        x = plot.x(time)
        y = plot.y(share)
        if len(points) > 1 and x - points[-1][0] < GRAIN:
            points[-1] = points[-1][0], y
        else:
            points += [(x, points[-1][1]), (x, y)]
    return [*points, (plot.x(group.end), points[-1][1])]


def _spots(courses: Mapping[int, Sequence[Point]], width: float, height: float) -> dict[int, Point]:
    """For each curve, a place on it for a badge of this size, as far as can be from other curves and badges."""
    across = {node: [x for x, _ in points] for node, points in courses.items()}

    def level(node: int, x: float) -> float:
        return courses[node][max(0, bisect_right(across[node], x) - 1)][1]

    def clearance(node: int, spot: Point) -> float:
        x, y = spot
        gaps = [3 * height]
        for other in courses.keys() - {node}:
            if x - width <= across[other][-1]:
                gaps.append(max(level(other, x - width) - y, y - level(other, x + width), 0.0))
        covers = any(abs(x - own[0]) < 1.1 * width and abs(y - own[1]) < height for own in found.values())
        return min(gaps) - 10 * height * covers

    found: dict[int, Point] = {}
    # Short curves have the least choice.
    for node in sorted(courses, key=lambda node: across[node][-1]):
        start, end = across[node][0], across[node][-1]
        tried = [start + (end - start) * step / SPOTS for step in range(2, SPOTS - 1)]
        tried.sort(key=lambda x: abs(x - start - 0.6 * (end - start)))
        found[node] = max(((x, level(node, x)) for x in tried), key=partial(clearance, node))
    return found
