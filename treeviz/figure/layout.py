"""What the layouts have in common."""

from collections.abc import Mapping
from typing import Protocol

from treeviz.figure.cards import SizedMarks
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Drawing, Group
from treeviz.figure.view import Item, View

# Where each fold continues: a page, counted from 1, and the height on it.
Links = Mapping[Item, tuple[int, float]]


class Layout(Protocol):
    pen: Pen

    def size(self, view: View) -> tuple[float, float]:
        """The width and height that `draw` would take."""

    def may_fit(self, view: View, width: float, height: float) -> bool:
        """False if the view is too large for this room, as far as can be told before any card is measured."""

    def free_corner(self, view: View) -> tuple[float, float]:
        """The width and height of the empty room at the top left, where a legend can go."""

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Layout":
        """The layout with the room that it does not need put to use. `fills` says which sides are kept anyway."""

    def draw(self, view: View, links: Links) -> Drawing: ...


def placed(styled: StyledTree, pen: Pen, item: Item, block: SizedMarks, x: float, y: float, links: Links) -> Group:
    """A card or row on the page, with the reference to the page where it continues."""
    marks, link = block.marks, links.get(item)
    if link and block.reference:
        text = styled.words["page"].format(link[0])
        marks = [*marks, pen.text(*block.reference, text, styled.theme.accent, anchor="end")]
    return Group(x, y, block.width, block.height, marks, item.kind, item.node, link)
