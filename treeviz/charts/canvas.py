"""What every chart has: its size, its title, a legend above and notes below."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from treeviz.charts.sides import Side
from treeviz.errors import OptionError
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import drawing, legend, paragraph, stack, title
from treeviz.figure.page_fit import background
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Drawing, Figure, Group, Line, Mark, Point, Scene
from treeviz.figure.shapes import SLIDE_SIZES, SMALLEST_SIZE, USUAL_SIZE
from treeviz.figure.space import NATURAL_MARGIN, Space, given_space
from treeviz.options.style import Style
from treeviz.options.values import MM
from treeviz.wording import catalogue

# In ems: a chart's width when none is given, and the least that any can take.
NATURAL_WIDTH, LEAST_WIDTH = 40.0, 17.0
PAGE_SIZE = 11.0
# A chart on a slide has text this large if it loses nothing by that.
LARGE_SIZE = 18.0
PLOT_FRAME = "plot frame"


class TooSmall(Exception):
    """The chart cannot be drawn readably in the room that it was given."""


class Canvas:
    """The room for a chart. `fills` says to use all the height, as on matplotlib Axes, and not just what is needed."""

    def __init__(self, styled: StyledTree, em: float, width: float, height: float, fills: bool, loose: bool) -> None:
        self.styled, self.theme, self.name = styled, styled.theme, styled.wording.name
        self.words = chart_words(styled)
        self.pen = Pen(styled.fonts, em)
        self.height, self.fills = height, fills
        # Set by a chart that left something out for want of room, and so would do better with smaller text.
        self.abridged = False
        # Whether there is no smaller size of text to try.
        self.is_last = True
        # Where no width was asked for, a chart that needs more may take up to `widest`.
        self.width = min(width, NATURAL_WIDTH * em) if loose else width
        self.widest = width
        # Across and up. Set by a chart that plots one quantity against another.
        self.sides: tuple[Side, Side] | None = None

    def stroke(self, thickness: float) -> float:
        """A line's thickness, which grows with text that is larger than usual."""
        return thickness * max(1.0, self.pen.em / PAGE_SIZE)

    def plot_frame(self, left: float, top: float, right: float, bottom: float, sides: tuple[Side, Side]) -> Group:
        """An empty group that goes wherever the plot does, and so tells `ChartPage` where these sides lie."""
        self.sides = sides
        return Group(left, top, right - left, bottom - top, [], PLOT_FRAME)

    def keys(self, entries: Sequence[tuple[Sequence[Mark], str]], heading: str | None = None) -> Drawing:
        """A legend. Each entry has marks within 1.5 ems, and its words."""
        pen, drawn = self.pen, []
        if not self.styled.style.legend:
            return Drawing(0, 0, [])
        if heading:
            drawn.append(paragraph(pen, heading, self.width, self.theme.ink, True))
        for marks, text in entries:
            lines = pen.lines(1.85 * pen.em, 0, pen.wrap(text, self.width - 1.85 * pen.em), self.theme.ink)
            width = max(line.x + line.width for line in lines)
            drawn.append(drawing(width, len(lines) * pen.line, [*marks, *lines], "legend"))
        return legend(pen, drawn, self.width)

    def notes(self, sentences: Sequence[str], width: float | None = None) -> Drawing:
        """Sentences share a line where they fit on it whole."""
        width, runs = width or self.width, list[str]()
        for sentence in sentences:
            if runs and self.pen.width(both := runs[-1] + self.words["space"] + sentence) <= width:
                runs[-1] = both
            else:
                runs.append(sentence)
        return stack([paragraph(self.pen, text, width, self.theme.muted) for text in runs], 0)

    def room(self, *parts: Drawing) -> float:
        """The height that is left beside these parts."""
        return self.height - sum(part.height + 0.6 * self.pen.em for part in parts if part.height)

    def stacked(self, *parts: Drawing) -> Drawing:
        return stack([part for part in parts if part.height], 0.6 * self.pen.em)


class Painter(Protocol):
    @property
    def lacks(self) -> Collection[str]:
        """The options that every chart takes, and that have nothing to change in this one."""

    def description(self, styled: StyledTree) -> str:
        """What the chart shows, in a few words."""

    def table(self, styled: StyledTree) -> list[list[str]]:
        """Its numbers, under a row of headings. An empty row starts another table."""

    def draw(self, canvas: Canvas) -> Drawing:
        """Raises TooSmall if the canvas cannot hold it."""


class Evidence(ABC):
    """A painter of findings that a paper would quote. Its command prints them, and a program gets them as `numbers`."""

    numbers: Any
    lacks: Collection[str] = ()

    @abstractmethod
    def notes(self, styled: StyledTree) -> list[str]:
        """What a reader of the numbers must know."""


class ChartPage(NamedTuple):
    figure: Figure
    # Of a chart that plots one quantity against another: the plot's place on the page, and what its sides measure.
    frame: Group | None
    sides: tuple[Side, Side] | None


def chart_figure(
    styled: StyledTree, painter: Painter, space: Space | None = None, fills: bool = False, about: str | None = None
) -> Figure:
    """The figure of `chart_page`."""
    return chart_page(styled, painter, space, fills, about).figure


def chart_page(
    styled: StyledTree, painter: Painter, space: Space | None = None, fills: bool = False, about: str | None = None
) -> ChartPage:
    """The chart in the given space or the style's, at the largest usual size of text that fits.

    `about` says which model, or which of its trees, is shown.
    """
    style = styled.style
    fills = fills or bool(not space and (style.height or style.page == "slide"))
    space = space or given_space(style) or Space(190 * MM, 260 * MM, NATURAL_MARGIN)
    sizes = _text_sizes(style, space)
    for em in sizes:
        if space.inner[0] < LEAST_WIDTH * em:
            continue
        canvas = Canvas(styled, em, *space.inner, fills, not space.fixed_width)
        canvas.is_last = em == sizes[-1]
        head = canvas.stacked(title(styled, em, canvas.width), canvas.notes([about] if about else []))
        canvas.height = canvas.room(head)
        try:
            body = painter.draw(canvas)
        except TooSmall:
            continue
        if canvas.abridged and em == sizes[0] > USUAL_SIZE and not style.font_size:
            continue
        if body.height <= canvas.height + 1e-6:
            page = on_page(styled, canvas.stacked(head, body), space)
            frame = next((group for group in page.groups if group.role == PLOT_FRAME), None)
            page = replace(page, groups=[group for group in page.groups if group is not frame])
            return ChartPage(Figure([page], styled.fonts, painter.description(styled)), frame, canvas.sides)
    raise too_small(space)


def _text_sizes(style: Style, space: Space) -> tuple[float, ...]:
    """The sizes to try, from the largest."""
    if style.font_size:
        return (style.font_size,)
    if style.page == "slide":
        return (LARGE_SIZE, *SLIDE_SIZES)
    return (PAGE_SIZE, USUAL_SIZE, SMALLEST_SIZE) if space.fixed_height else (USUAL_SIZE, SMALLEST_SIZE)


def on_page(styled: StyledTree, whole: Drawing, space: Space) -> Scene:
    width = space.inner[0] if space.fixed_width else whole.width
    height = space.inner[1] if space.fixed_height else whole.height
    groups = whole.at(space.margin + (width - whole.width) / 2, space.margin)
    return Scene(width + 2 * space.margin, height + 2 * space.margin, background(styled), groups)


def too_small(space: Space) -> OptionError:
    size = f"{space.width / MM:.0f} × {space.height / MM:.0f} mm"
    return OptionError(f"{size} cannot hold this figure with readable text; give a larger width or height")


def dot(at: Point, radius: float, fill: str | None, stroke: str | None = None, thickness: float = 0.0) -> Box:
    return Box(at[0] - radius, at[1] - radius, 2 * radius, 2 * radius, fill, stroke, thickness, radius)


def series(
    canvas: Canvas, points: Sequence[Point], dots: Sequence[Point], is_strong: bool, size: float = 1.0
) -> list[Mark]:
    """Held-out rows have the strong line. That of training rows is thin, with hollow dots, to differ in grey too."""
    theme, radius = canvas.theme, 0.22 * size * canvas.pen.em
    thin = canvas.stroke(0.7)
    line = Line(points, theme.high, canvas.stroke(1.3)) if is_strong else Line(points, theme.border, thin)
    look = (theme.high, None, 0.0) if is_strong else (theme.background, theme.border, thin)
    marks: list[Mark] = [dot(point, radius, *look) for point in dots]
    return [line, *marks] if len(points) > 1 else marks


def series_key(
    canvas: Canvas, is_strong: bool, is_dotted: bool, top: float = 0.0, is_joined: bool = True
) -> list[Mark]:
    em, middle = canvas.pen.em, top + canvas.pen.line / 2
    ends = [(0.0, middle), (1.5 * em, middle)] if is_joined else []
    return series(canvas, ends, [(0.75 * em, middle)] if is_dotted else [], is_strong)


def ring(canvas: Canvas, at: Point) -> Box:
    return dot(at, 0.45 * canvas.pen.em, None, canvas.theme.accent, canvas.stroke(1.1))


def side_by_side(left: Drawing, right: Drawing, gap: float) -> Drawing:
    groups = [*left.groups, *right.at(left.width + gap, 0)]
    return Drawing(left.width + gap + right.width, max(left.height, right.height), groups)


def chart_words(styled: StyledTree) -> catalogue.Words:
    return styled.wording.phrases("charts", "evidence")


def counted(words: catalogue.Words, count: int, thing: str) -> str:
    return words[f"one {thing}" if count == 1 else f"{thing} count"].format(count)
