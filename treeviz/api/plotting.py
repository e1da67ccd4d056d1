"""What a matplotlib user needs in order to add to a plot."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontProperties
    from matplotlib.transforms import Bbox


def node_boxes(ax: "Axes") -> "dict[int, Bbox]":
    """Where each node's card lies, by node id, in the data coordinates of the Axes `ax` that `plot` drew on.

    From then on the tree keeps its layout and only scales with the Axes, so the boxes stay true after a resize.
    """
    from treeviz.exporters.axes import node_boxes

    return node_boxes(ax)


def font(size: float | None = None, bold: bool = False) -> "FontProperties":
    """The bundled font that has Chinese, for your own titles: `size` is in points, and `bold` picks the bold face."""
    from matplotlib.font_manager import FontProperties

    from treeviz.figure.fonts import Fonts

    ((face, _),) = Fonts(None, "zh").runs("树", bold)
    return FontProperties(family=[face.family], fname=face.path, size=size)
