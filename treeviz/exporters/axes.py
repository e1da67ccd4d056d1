"""A scene on matplotlib Axes, as one artist that scales with them. It changes no global setting."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import groupby
from math import inf
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex, to_rgba
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, Bbox

from treeviz.errors import OptionError
from treeviz.figure.colours import lightness
from treeviz.figure.fonts import Face, Fonts
from treeviz.figure.scene import DASH, Box, Figure, Line, Scene, Text
from treeviz.figure.shapes import SMALLEST_SIZE

Refit = Callable[[float, float], Figure]
# The roles of the groups that are one node's card.
CARDS = ("split", "leaf", "fold")
PATH_CODES = {"m": Path.MOVETO, "l": Path.LINETO, "c": Path.CURVE4, "h": Path.CLOSEPOLY}
# Before 3.11, matplotlib sets each character as its usual glyph, from left to right, in a file's first font.
SHAPES_TEXT = hasattr(TextArtist, "set_language")


class SceneArtist(Artist):
    """Draws a figure's page at the top of the Axes and as large as they allow, text and shapes by the same factor.

    `refit` gives a figure for a width and height in points. It is asked when scaling would make
    the text too small, or when more room might show what is `folded`. If it `keeps_size`, it never scales.
    """

    def __init__(self, figure: Figure, refit: Refit, folded: bool, keeps_size: bool = False) -> None:
        super().__init__()
        self._keeps_size = keeps_size
        self.drawing, self._refit, self._folded = figure, refit, folded
        smallest = min(text.size for text in figure.pages[0].texts())
        self._least_scale = 1.0 if keeps_size else min(1.0, SMALLEST_SIZE / smallest)
        self._fitted: tuple[tuple[float, float] | None, Figure] = (None, figure)
        # Once it is pinned, the page lies in the data coordinates, and keeps its layout.
        self._is_pinned = False
        # Changes the page each time that it is about to be painted.
        self.retouch: Callable[[Scene], Scene] | None = None
        self.set_in_layout(False)

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        assert self.axes is not None
        return self.axes.bbox

    @allow_rasterization  # type: ignore[untyped-decorator]
    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        point = float(renderer.points_to_pixels(1.0))  # type: ignore[arg-type]
        figure, (left, top, scale) = self._placed(point)
        page = self.retouch(figure.pages[0]) if self.retouch else figure.pages[0]
        brush = _Brush(renderer, figure.fonts, scale, point)
        renderer.open_group("treeviz", self.get_gid())
        # Left unpainted, a white page takes on whatever is behind the Axes, as other plots do.
        if page.background and (page.background != "#ffffff" or _is_dark(self.figure)):
            brush.shape(Box(0, 0, page.width, page.height, page.background), left, top)
        texts = []
        for group in page.groups:
            x, y = left + scale * group.x, top - scale * group.y
            for mark in group.marks:
                if isinstance(mark, Text):
                    texts.append((mark, x, y))
                else:
                    brush.shape(mark, x, y)
        brush.texts(texts)
        brush.finish()
        renderer.close_group("treeviz")
        self.stale = False

    def extent_of(self, node: int | None) -> Bbox:
        """Where a node's card lies now, in pixels. It is empty if the node is folded away."""
        assert self.axes is not None
        figure, (left, top, scale) = self._placed(self.axes.figure.dpi / 72)
        for card in figure.pages[0].groups:
            if card.node == node and card.role in CARDS:
                bottom = top - scale * (card.y + card.height)
                return Bbox.from_bounds(left + scale * card.x, bottom, scale * card.width, scale * card.height)
        return Bbox.null()

    def _placed(self, point: float) -> tuple[Figure, tuple[float, float, float]]:
        """The figure for the Axes' present size, and its `placement`. `point` is the pixels in a point."""
        frame = self.get_window_extent()
        figure = self._for_size(frame.width / point, frame.height / point)
        (page,) = figure.pages
        if self._is_pinned and self.axes:
            frame = Bbox.from_bounds(0, 0, page.width, page.height).transformed(self.axes.transData)
        return figure, placement(page, frame, point if self._keeps_size and not self._is_pinned else inf)

    def pin(self, axes: Axes) -> Scene:
        if not self._is_pinned:
            _settle(axes)
            self.drawing, self._is_pinned = self._for_size(*size_of(axes)), True
            axes.set(xlim=(0, self.drawing.pages[0].width), ylim=(0, self.drawing.pages[0].height))
            axes.set_aspect("equal", adjustable="box", anchor="N")
        return self.drawing.pages[0]

    def _for_size(self, width: float, height: float) -> Figure:
        if self._is_pinned:
            return self.drawing
        (page,) = self.drawing.pages
        if not self._folded and min(width / page.width, height / page.height) > self._least_scale - 1e-6:
            return self.drawing
        if self._fitted[0] != (width, height):
            try:
                self._fitted = (width, height), self._refit(width, height)
            except OptionError:  # too small for any layout
                self._fitted = (width, height), self.drawing
        return self._fitted[1]


class _Brush:
    def __init__(self, renderer: RendererBase, fonts: Fonts, scale: float, point: float) -> None:
        self._renderer, self._fonts, self._scale, self._points = renderer, fonts, scale, scale / point
        self._context: GraphicsContextBase = renderer.new_gc()
        self._context.set_joinstyle("round")
        self._context.set_snap(False)
        self._outline = cache(partial(_outline, fonts))
        self._height = renderer.get_canvas_width_height()[1] if renderer.flipy() else None
        # Renderers take the language, the font features and, for SVG text, the position from a Text artist.
        self._carrier = TextArtist(usetex=False, parse_math=False)
        if SHAPES_TEXT:
            self._carrier.set(language=fonts.language, fontfeatures=["-liga"])

    def shape(self, mark: Box | Line, x: float, y: float) -> None:
        context = self._context
        context.set_linewidth(mark.thickness * self._points if mark.stroke else 0)
        context.set_foreground(_rgba(mark.stroke or "#000000"), isRGBA=True)
        context.set_dashes(0, [length * self._points for length in DASH] if mark.dashed else None)
        transform = Affine2D.from_values(self._scale, 0, 0, -self._scale, x, y)
        fill = _rgba(mark.fill) if isinstance(mark, Box) and mark.fill else None
        self._renderer.draw_path(context, _path(mark), transform, fill)

    def texts(self, placed: list[tuple[Text, float, float]]) -> None:
        self._context.set_linewidth(0)
        self._context.set_dashes(0, None)
        # Each change of ink costs a vector format as much as a short word does.
        for colour, same in groupby(sorted(placed, key=lambda one: one[0].colour), lambda one: one[0].colour):
            self._context.set_foreground(_rgba(colour), isRGBA=True)
            for mark, left, top in same:
                x, y = left + self._scale * mark.x, top - self._scale * mark.y
                runs = self._fonts.runs(mark.text, mark.bold)
                if not self._sets_as_text(mark, runs):
                    size = mark.size * self._scale / 1000
                    place = Affine2D.from_values(size, 0, 0, size, x, y)
                    self._renderer.draw_path(self._context, self._outline(mark.text, mark.bold), place, _rgba(colour))
                    continue
                for face, run in runs:
                    self._run(mark, face, run, x, y)
                    x += face.width(run) * mark.size * self._scale if len(runs) > 1 else 0

    def _sets_as_text(self, mark: Text, runs: list[tuple[Face, str]]) -> bool:
        """Pixels need no real text. Other formats have it wherever matplotlib would choose the right glyphs."""
        if isinstance(self._renderer, RendererAgg):
            return False
        if SHAPES_TEXT:
            return True
        usual = [face.font.get_nominal_glyph(ord(character)) for face, run in runs for character in run]
        shaped = [glyph.id for _, glyphs in self._fonts.glyphs(mark.text, mark.bold) for glyph in glyphs]
        return usual == shaped and not any(face.index for face, _ in runs)

    def _run(self, mark: Text, face: Face, run: str, x: float, y: float) -> None:
        self._carrier.set_position((x, y))
        font = _font(face, mark.size * self._points)
        if self._height is not None:
            y = self._height - y
        self._renderer.draw_text(self._context, x, y, run, font, 0, ismath=False, mtext=self._carrier)

    def finish(self) -> None:
        self._context.restore()


def placement(page: Scene, frame: Bbox, most: float = inf) -> tuple[float, float, float]:
    """The left, the top and the scale of a page that is as large as the frame allows, and centred at its top."""
    scale = min(frame.width / page.width, frame.height / page.height, most)
    return (frame.x0 + frame.x1 - scale * page.width) / 2, frame.y1, scale


def size_of(axes: Axes) -> tuple[float, float]:
    """In points."""
    return axes.bbox.width * 72 / axes.figure.dpi, axes.bbox.height * 72 / axes.figure.dpi


def draw(axes: Axes, artist: SceneArtist) -> None:
    axes.add_artist(artist)
    axes.set_axis_off()


def node_boxes(axes: Axes) -> dict[int, Bbox]:
    # A chart's artist is of a subclass, and has no nodes.
    artists = [artist for artist in getattr(axes, "artists", ()) if type(artist) is SceneArtist]
    if not artists:
        raise OptionError("node_boxes needs the Axes that treeviz.plot returned")
    page = artists[-1].pin(axes)
    return {
        group.node: Bbox.from_bounds(group.x, page.height - group.y - group.height, group.width, group.height)
        for group in page.groups
        if group.node is not None and group.role in CARDS
    }


def surroundings(axes: Axes | None) -> tuple[str, str] | None:
    """The colours of the background and of text, on these Axes or in a new figure; None for black on white."""
    settings = matplotlib.rcParams
    face = to_rgba(settings["figure.facecolor"] if axes is None else axes.figure.get_facecolor())
    face = face if face[3] or axes is None else to_rgba(axes.figure.figure.get_facecolor())
    ink = to_hex(settings["text.color"])
    # An unpainted figure is meant for a page on which its text can be read.
    unpainted = "#000000" if lightness(ink) > 0.6 else "#ffffff"
    paper = to_hex(face) if face[3] else unpainted
    ink = ink if abs(lightness(ink) - lightness(paper)) > 0.4 else "#000000"
    return None if (paper, ink) == ("#ffffff", "#000000") else (paper, ink)


def _settle(axes: Axes) -> None:
    """Give the Axes the size that the figure's layout engine will."""
    if engine := axes.figure.figure.get_layout_engine():
        engine.execute(axes.figure.figure)


def _path(mark: Box | Line) -> Path:
    if isinstance(mark, Line):
        return Path(mark.points, [Path.MOVETO] + [Path.CURVE4 if mark.curved else Path.LINETO] * (len(mark.points) - 1))
    if mark.oval:
        across, down = mark.radii
        return Path.unit_circle().transformed(Affine2D().scale(across, down).translate(mark.x + across, mark.y + down))
    style = BoxStyle.Round(0, mark.radius) if mark.radius else BoxStyle.Square(0)
    return style(mark.x, mark.y, mark.width, mark.height, 1)


def _is_dark(figure: Any) -> bool:
    red, green, blue, alpha = to_rgba(figure.get_facecolor())
    return alpha > 0 and red + green + blue < 2


@lru_cache(maxsize=256)
def _font(face: Face, size: float) -> font_manager.FontProperties:
    file = font_manager.FontPath(face.path, face.index) if face.index else face.path
    return font_manager.FontProperties(family=[face.family], fname=file, size=size)


def _outline(fonts: Fonts, text: str, bold: bool) -> Path:
    """In thousandths of an em."""
    paths, x = [Path([(0, 0)], [Path.MOVETO])], 0.0
    for face, glyphs in fonts.glyphs(text, bold):
        for glyph in glyphs:
            own = _glyph_path(face, glyph.id)
            paths.append(Path(own.vertices + np.array([x + glyph.dx, glyph.dy]), own.codes))
            x += glyph.advance
    return Path.make_compound_path(*paths)


@lru_cache(maxsize=4096)
def _glyph_path(face: Face, index: int) -> Path:
    numbers: list[float] = []
    codes: list[Any] = []
    for operator, coordinates in face.outline(index):
        points = coordinates or [0, 0]
        numbers += points
        codes += [PATH_CODES[operator]] * (len(points) // 2)
    return Path(np.reshape(numbers, (-1, 2)), codes)


_rgba = lru_cache(maxsize=256)(to_rgba)
