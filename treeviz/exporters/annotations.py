"""The annotations that scikit-learn's `plot_tree` returns, as handles on the cards of our figure."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox
from matplotlib.typing import ColorType
from msgspec.structs import replace

from treeviz.exporters.axes import CARDS, SceneArtist
from treeviz.figure.scene import Box, Group, Line, Mark, Scene, Text
from treeviz.notes import warn

# In ems
ROUNDED = 0.55
# A box that lacks less than this share of its card's width lies along the card's sides, and follows its corners.
INSET = 0.08


class CardAnnotation(Annotation):
    """It draws nothing itself. The tree's artist paints its card, and the edge into it, in the colours that it has."""

    def __init__(self, artist: SceneArtist, card: Group, edge: Group | None, text: str) -> None:
        frame = _frame(card)
        line = edge.marks[0] if edge else None
        self._artist = artist
        self._node = card.node
        first = next(mark for mark in card.marks if isinstance(mark, Text))
        super().__init__(
            text,
            (0.0, 0.0),
            (0.0, 0.0),
            xycoords="axes fraction",
            color=first.colour,
            fontsize=first.size,
            parse_math=False,
            bbox={"fc": frame.fill or "none", "ec": frame.stroke or "none", "lw": frame.thickness},
            arrowprops={"arrowstyle": "-", "ec": line.stroke, "lw": line.thickness} if isinstance(line, Line) else None,
        )
        self.set_in_layout(False)
        self._wording = self._words()
        self._ink = to_hex(first.colour)

    def draw(self, renderer: RendererBase) -> None:
        self.stale = False

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:  # type: ignore[override]
        return self._artist.extent_of(self._node)

    def take_rewording(self) -> bool:
        """Whether the text or its font has been changed since this was last asked."""
        before = self._wording
        self._wording = self._words()
        return self._wording != before

    def _words(self) -> tuple[str, Any]:
        return self.get_text(), self.get_fontproperties().copy()

    def painted_card(self, card: Group) -> list[Mark]:
        patch = self.get_bbox_patch()
        assert patch is not None
        frame = _frame(card)
        fill = _colour(patch.get_facecolor())
        painted = replace(frame, fill=fill, stroke=_colour(patch.get_edgecolor()), thickness=patch.get_linewidth())
        marks = [painted, *(mark for mark in card.marks if mark is not frame)]
        if (colour := to_hex(self.get_color())) == self._ink:
            return marks
        return [replace(mark, colour=colour) if isinstance(mark, Text) else mark for mark in marks]

    def painted_edge(self, edge: Group) -> list[Mark]:
        arrow = self.arrow_patch
        stroke = _colour(arrow.get_edgecolor()) if arrow and arrow.get_visible() else None
        if not arrow or not stroke:
            return []
        return [replace(mark, stroke=stroke, thickness=arrow.get_linewidth()) for mark in edge.marks]


class Annotations:
    """Those of one tree. Called with a page, it gives the page as they now ask for it."""

    def __init__(self, artist: SceneArtist, axes: Axes, texts: Mapping[int, str], rounded: bool) -> None:
        self._rounded = rounded
        (page,) = artist.drawing.pages
        edges = {group.node: group for group in page.groups if group.role == "edge"}
        self.by_node = {
            group.node: CardAnnotation(artist, group, edges.get(group.node), texts[group.node])
            for group in page.groups
            if group.role in CARDS and group.node is not None
        }
        self._untouched = {node: _paint(one) for node, one in self.by_node.items()}
        for annotation in self.by_node.values():
            axes.add_artist(annotation)

    def __call__(self, page: Scene) -> Scene:
        reworded = [one for one in self.by_node.values() if one.take_rewording()]
        if reworded:
            warn(
                "a new text or font on the annotations of plot_tree has no effect; give it fontsize, "
                "or use treeviz.plot with stats, rename, note or font"
            )
        touched = {node: one for node, one in self.by_node.items() if _paint(one) != self._untouched[node]}
        return replace(page, groups=[self._painted(group, touched) for group in page.groups])

    def _painted(self, group: Group, touched: Mapping[int, CardAnnotation]) -> Group:
        annotation = None if group.node is None else touched.get(group.node)
        if annotation and not annotation.get_visible():
            return replace(group, marks=[])
        if annotation and group.role == "edge":
            return replace(group, marks=annotation.painted_edge(group))
        if group.role not in CARDS:
            return group
        marks = annotation.painted_card(group) if annotation else group.marks
        em = min(mark.size for mark in marks if isinstance(mark, Text))
        radius = ROUNDED * em if self._rounded else 0.0
        least = (1 - INSET) * _frame(group).width
        cornered = [
            replace(mark, radius=radius) if isinstance(mark, Box) and mark.radius and mark.width > least else mark
            for mark in marks
        ]
        return replace(group, marks=cornered)


def _paint(annotation: Annotation) -> list[object]:
    """All that a user can set on an annotation and have drawn."""
    patches = filter(None, (annotation.get_bbox_patch(), annotation.arrow_patch))
    of_patches = [(one.get_facecolor(), one.get_edgecolor(), one.get_linewidth(), one.get_visible()) for one in patches]
    return [to_hex(annotation.get_color()), annotation.get_visible(), *of_patches]


def _frame(card: Group) -> Box:
    """A split in an outline has none, and so gets one that is not painted."""
    first = card.marks[0]
    return first if isinstance(first, Box) else Box(0, 0, card.width, card.height, None)


def _colour(colour: ColorType) -> str | None:
    return to_hex(colour) if to_rgba(colour)[3] else None
