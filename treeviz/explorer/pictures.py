"""Each part as SVG, and the colour that each of its colours has on a dark screen."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from treeviz.explorer.parts import TreePart
from treeviz.exporters import svg
from treeviz.figure.bands import Bands
from treeviz.figure.cards import Cards
from treeviz.figure.content import StyledTree
from treeviz.figure.diagram import Diagram
from treeviz.figure.proportions import COMPACT, FULL, PLAIN, Proportions
from treeviz.figure.scene import Box, Drawing, Group, Line, Text
from treeviz.figure.view import Item
from treeviz.options.values import MAX_SIDE

# The size of a card's text, in the units of a picture.
EM = 10.0
CARDS = ("split", "leaf", "fold", "rest")
PROPORTIONS: dict[str | None, Proportions] = {"compact": COMPACT, "plain": PLAIN}


class PlacedCard(Struct):
    node: int
    kind: str
    # The position of the card above it; -1 for the first.
    parent: int
    box: tuple[float, ...]
    # The part that it opens; -1 for none.
    opens: int = -1
    # Of a card for further branches: its position among all such cards.
    rest: int = -1


class PartPicture(Struct):
    width: float
    height: float
    svg: str
    cards: list[PlacedCard]
    above: int
    fold: int


class SvgColour(NamedTuple):
    """A colour as one attribute of one kind of SVG element."""

    element: str
    attribute: str
    colour: str


class PartPainter:
    """Draws parts, and gathers their texts and colours. `dark` is the same tree in the dark theme, if wanted."""

    def __init__(self, styled: StyledTree, dark: StyledTree | None) -> None:
        self._styled, self._dark = styled, dark
        self.direction = "right" if styled.style.layout == "right" else "down"
        self.texts: set[tuple[str, bool]] = set()
        self.dark_colours: dict[SvgColour, str] = {}
        self.rests: list[Item] = []
        self._painter = svg.Painter()

    def pictures(self, parts: Iterable[TreePart]) -> list[PartPicture]:
        pictures: list[PartPicture] = []
        for part in parts:
            if pictures:
                pictures[part.above].cards[part.fold].opens = len(pictures)
            pictures.append(self._picture(part))
        return pictures

    def _picture(self, part: TreePart) -> PartPicture:
        drawing = self._draw(self._styled, part)
        self.texts.update((m.text, m.bold) for group in drawing.groups for m in group.marks if isinstance(m, Text))
        # Both themes give the same shapes, so a part is drawn again only to learn a new colour.
        if self._dark and not self.dark_colours.keys() >= set(_paints(drawing)):
            for light, dark in zip(_paints(drawing), _paints(self._draw(self._dark, part)), strict=True):
                self.dark_colours.setdefault(SvgColour(*light), dark[2])
        groups = [group for group in drawing.groups if group.role in CARDS]
        cards = [
            PlacedCard(
                item.node, item.kind, parent, tuple(round(v, 1) for v in (group.x, group.y, group.width, group.height))
            )
            for item, parent, group in zip(part.view.items, part.view.parents, groups, strict=True)
        ]
        for card, item in zip(cards, part.view.items, strict=True):
            if item.kind == "rest":
                card.rest = len(self.rests)
                self.rests.append(item)
        splits = {group.node: group for group in groups if group.role == "split"}
        markup = "".join(self._painter.group(_owned(group, splits.get(group.node))) for group in drawing.groups)
        return PartPicture(round(drawing.width, 1), round(drawing.height, 1), markup, cards, part.above, part.fold)

    def _draw(self, styled: StyledTree, part: TreePart) -> Drawing:
        if self.direction == "right" and styled.style.cards != "plain":
            layout = Bands(styled, EM, MAX_SIDE, None)
            return layout.finished(part.view, MAX_SIDE, MAX_SIDE, (False, False)).draw(part.view, {})
        proportions = PROPORTIONS.get(styled.style.cards, FULL)
        return Diagram(Cards(styled, proportions, EM), self.direction).draw(part.view, {})


def _owned(group: Group, card: Group | None) -> Group:
    """The edge to a node's further branches bears its number too. The script wants only the edge into the node."""
    if card and group.role == "edge" and isinstance(line := group.marks[0], Line):
        x, y = line.points[-1]
        if group.x + x > card.x + card.width or group.y + y > card.y + card.height:
            return replace(group, node=None)
    return group


def _paints(drawing: Drawing) -> Iterator[tuple[str, str, str]]:
    for group in drawing.groups:
        for mark in group.marks:
            if isinstance(mark, Text):
                yield "text", "fill", mark.colour
            elif isinstance(mark, Box):
                yield "rect", "fill", mark.fill or "none"
                yield "rect", "stroke", mark.stroke or "none"
            else:
                yield "path", "stroke", mark.stroke
