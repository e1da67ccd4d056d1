"""A chart on matplotlib Axes, whose data coordinates are then those of the chart's own plot."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox, BboxTransformTo

from treeviz.charts.canvas import ChartPage
from treeviz.charts.sides import Side
from treeviz.errors import OptionError
from treeviz.exporters.axes import SceneArtist, draw, placement, size_of
from treeviz.figure.scene import Figure

# Lays a chart out for a width and a height in points.
LayOut = Callable[[float, float], ChartPage]


def draw_chart(axes: Axes, lay_out: LayOut) -> None:
    artist = ChartArtist(lay_out, size_of(axes))
    draw(axes, artist)
    if not artist.page.sides:
        return
    for axis, side in zip((axes.xaxis, axes.yaxis), artist.page.sides, strict=True):
        if side.names:
            axis.update_units(side.names)
    # matplotlib clips what is added later to the Axes' patch.
    axes.patch.set_transform(BboxTransformTo(artist.plot_box) + axes.transAxes)
    artist.align(axes)


class ChartArtist(SceneArtist):
    """Draws a chart over the whole of the Axes, and lays it out afresh whenever they change size.

    The legend and the labels lie within the Axes too, so the Axes' limits reach beyond the ends of the plot.
    """

    def __init__(self, lay_out: LayOut, size: tuple[float, float]) -> None:
        self._lay_out, self._size = lay_out, size
        self.page = lay_out(*size)
        super().__init__(self.page.figure, self._figure, True)
        # The plot within the Axes, from 0 to 1.
        self.plot_box = Bbox.unit()
        # Drawn first, since other artists need the limits that it sets.
        self.set_zorder(-inf)

    def draw(self, renderer: RendererBase) -> None:
        assert isinstance(self.axes, Axes)
        self.align(self.axes)
        super().draw(renderer)

    def align(self, axes: Axes) -> None:
        """Give the Axes the scales and limits that put a value where the chart has it, at their present size."""
        (scene,) = self._figure(*size_of(axes)).pages
        frame, sides = self.page.frame, self.page.sides
        if not frame or not sides or not axes.bbox.width or not axes.bbox.height:
            return
        left, top, scale = placement(scene, axes.bbox)
        corner = left + scale * frame.x, top - scale * (frame.y + frame.height)
        in_pixels = Bbox.from_bounds(*corner, scale * frame.width, scale * frame.height)
        self.plot_box.set(in_pixels.transformed(axes.transAxes.inverted()))
        _set_scale(axes.set_xscale, sides[0])
        _set_scale(axes.set_yscale, sides[1])
        # Axes that share an axis with these may hold a chart with other margins, so they are not told.
        axes.set_xlim(_limits(sides[0], *self.plot_box.intervalx), emit=False)
        axes.set_ylim(_limits(sides[1], *self.plot_box.intervaly), emit=False)

    def _figure(self, width: float, height: float) -> Figure:
        if not np.allclose((width, height), self._size):
            self._size = width, height
            with suppress(OptionError):  # too small for any layout, so the last one is scaled down
                self.page = self._lay_out(width, height)
        return self.page.figure


def _set_scale(set_scale: Callable[..., None], side: Side) -> None:
    if side.knee:
        set_scale("function", functions=(partial(_warped, side.knee), partial(_unwarped, side.knee)))
    else:
        set_scale("log" if side.is_log else "linear")


def _limits(side: Side, start: float, end: float) -> tuple[float, float]:
    """The values at the two edges of Axes in which the side runs from `start` to `end`, as shares of their length."""
    length = (side.end - side.start) / (end - start)
    edges = np.array([side.start - start * length, side.end + (1 - end) * length])
    if side.knee:
        edges = _unwarped(side.knee, edges)
    elif side.is_log:
        edges = 10**edges
    return edges[0], edges[1]


def _warped(knee: float, values: Any) -> Any:
    return np.sign(values) * np.log1p(np.abs(values) / knee)


def _unwarped(knee: float, places: Any) -> Any:
    return np.sign(places) * np.expm1(np.abs(places)) * knee
