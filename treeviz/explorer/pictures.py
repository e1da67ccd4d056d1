"""Each part as SVG, and the colour that each of its colours has on a dark screen."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from treeviz.explorer.parts import TreePart
from treeviz.exporters import svg
from treeviz.figure.bands import Bands
from treeviz.figure.cards import Cards
from treeviz.figure.content import StyledTree
from treeviz.figure.diagram import Diagram
from treeviz.figure.frame import caption_key
from treeviz.figure.layout import Layout
from treeviz.figure.leaf_table import ROOMY, TIGHT
from treeviz.figure.proportions import COMPACT, DENSE, FULL, PLAIN, SNUG, Proportions
from treeviz.figure.scene import Box, Drawing, Group, Text
from treeviz.figure.shapes import choices
from treeviz.figure.view import Item, View
from treeviz.options.values import MAX_SIDE

# The size of a card's text, in the units of a picture.
EM = 10.0
CARDS = ("split", "leaf", "fold", "rest")
# The room that a laptop has for a picture with text of 12 pixels, and the widths that suit a phone.
WIDE, HIGH = 76 * EM, 44 * EM
NARROW = (33 * EM, 37 * EM, 41 * EM, 46 * EM, 52 * EM)
# A picture that is wider than the laptop is tried at these shares of its width, which part its rows.
SQUEEZES = (1.0, 0.88, 0.77)
# Top-down cards are the roomiest of these in which the first part takes up to 1.3 screens, or else the smallest.
PROPORTIONS: dict[str | None, Sequence[Proportions]] = {
    "compact": [COMPACT, DENSE],
    "plain": [PLAIN],
    "full": [FULL, SNUG],
}
USUAL_PROPORTIONS = (FULL, SNUG, COMPACT, DENSE)
SHRINKING = 1.3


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


class PartPicture(Struct, omit_defaults=True):
    width: float
    height: float
    svg: str
    cards: list[PlacedCard]
    above: int
    fold: int
    # The height of the leaves' headings.
    head: float
    direction: str
    # What its short captions, strips and plots stand for.
    key: list[str]
    # Of the first part: the same cards in the same order, for a phone.
    narrow: "PartPicture | None" = None


class SvgColour(NamedTuple):
    """A colour as one attribute of one kind of SVG element."""

    element: str
    attribute: str
    colour: str


class PartPainter:
    """Draws parts, and gathers their texts and colours. `dark` is the same tree in the dark theme, if wanted."""

    def __init__(self, styled: StyledTree, dark: StyledTree | None, first: View) -> None:
        self._styled, self._dark = styled, dark
        style = styled.style
        self._direction = "down" if style.layout == "down" or self._reads_best_down(first) else "right"
        # Those of cards with labelled edges. Without them, each card is headed by its condition.
        is_labelled = self._direction == "down" or style.cards == "plain"
        self._proportions = self._fitting(first, self._direction)[0] if is_labelled else None
        self.texts: set[tuple[str, bool]] = set()
        self.dark_colours: dict[SvgColour, str] = {}
        # Each card for further branches, with its position among them.
        self.rests: dict[Item, int] = {}
        self._painter = svg.Painter()

    def pictures(self, parts: Sequence[TreePart]) -> list[PartPicture]:
        pictures = [self._picture(part, self._wide) for part in parts]
        if self._narrow(self._styled, parts[0].view):
            pictures[0].narrow = self._picture(parts[0], self._narrow)
        for index, part in enumerate(parts[1:], 1):
            for picture in filter(None, (pictures[part.above], pictures[part.above].narrow)):
                picture.cards[part.fold].opens = index
        return pictures

    def _picture(self, part: TreePart, lay_out: Callable[[StyledTree, View], Layout | None]) -> PartPicture:
        layout = lay_out(self._styled, part.view)
        assert layout is not None
        drawing = layout.draw(part.view, {})
        self.texts.update((m.text, m.bold) for group in drawing.groups for m in group.marks if isinstance(m, Text))
        # Both themes give the same shapes, so a part is drawn again only to learn a new colour.
        if self._dark and not self.dark_colours.keys() >= set(_paints(drawing)):
            dark_layout = lay_out(self._dark, part.view)
            assert dark_layout is not None
            for light, dark in zip(_paints(drawing), _paints(dark_layout.draw(part.view, {})), strict=True):
                self.dark_colours.setdefault(SvgColour(*light), dark[2])
        groups = [group for group in drawing.groups if group.role in CARDS]
        cards = list(map(self._placed, part.view.items, part.view.parents, groups))
        markup = "".join(self._painter.group(_named(group)) for group in drawing.groups)
        head = next((group.height for group in drawing.groups if group.role == "head"), 0.0)
        width, height, head = (round(length, 1) for length in (drawing.width, drawing.height, head))
        direction = layout.name if isinstance(layout, Diagram) else "right"
        key = self._key(layout, part.view)
        return PartPicture(width, height, markup, cards, part.above, part.fold, head, direction, key)

    def _key(self, layout: Layout, view: View) -> list[str]:
        styled = self._styled
        has_strips = not isinstance(layout, Diagram)
        is_short = (
            layout.cards.proportions.short_captions if isinstance(layout, Diagram) else styled.style.cards != "full"
        )
        measured = styled.wording.measured
        plotted = measured.plot_key() if measured and styled.plot and layout.plots_intervals(view) else []
        return [line for line in (*styled.cached(caption_key, is_short, has_strips), *plotted) if line]

    def _placed(self, item: Item, parent: int, group: Group) -> PlacedCard:
        box = tuple(round(length, 1) for length in (group.x, group.y, group.width, group.height))
        rest = self.rests.setdefault(item, len(self.rests)) if item.kind == "rest" else -1
        return PlacedCard(item.node, item.kind, parent, box, rest=rest)

    def _reads_best_down(self, first: View) -> bool:
        """A textbook's tree is top-down, as its figure is, if a laptop holds all of it so."""
        styled = self._styled
        if styled.style.layout == "right" or styled.style.cards == "plain":
            return styled.style.layout != "right"
        if first.folds() or choices(styled)[0].layout != "down":
            return False
        proportions, screens = self._fitting(first, "down")
        return screens <= SHRINKING and not proportions.short_captions

    def _fitting(self, view: View, direction: str) -> tuple[Proportions, float]:
        """The proportions for cards with labelled edges, and how many screens the view then takes."""
        found = {}
        for proportions in PROPORTIONS.get(self._styled.style.cards, USUAL_PROPORTIONS):
            found[proportions] = _screens(Diagram(self._styled.cached(Cards, proportions, EM), direction), view)
            if found[proportions] <= SHRINKING:
                break
        return min(found.items(), key=lambda pair: pair[1])

    def _wide(self, styled: StyledTree, view: View) -> Layout:
        if self._proportions:
            return Diagram(styled.cached(Cards, self._proportions, EM), self._direction)
        natural = Bands(styled, EM, MAX_SIDE, ROOMY).natural_width(view) + 1
        widths = dict.fromkeys(max(share * natural, WIDE) for share in SQUEEZES)
        tried = {width: Bands(styled, EM, width, ROOMY) for width in widths}
        width = min(tried, key=lambda own: _screens(tried[own], view)) if natural > WIDE else WIDE
        return tried[width].finished(view, width, HIGH, (False, False))

    def _narrow(self, styled: StyledTree, view: View) -> Layout | None:
        """None where other cards were asked for, or the view is far wider than a phone in any case."""
        if styled.style.layout == "down" or styled.style.cards == "plain":
            return None
        for width in NARROW:
            bands = Bands(styled, EM, width, TIGHT)
            if bands.size(view)[0] <= width:
                return bands.finished(view, width, 1.3 * width, (False, False))
        return None


def _screens(layout: Layout, view: View) -> float:
    """How many times too large for a laptop the picture is."""
    width, height = layout.size(view)
    return max(width / WIDE, height / HIGH)


def _named(group: Group) -> Group:
    """The edge to a node's further branches bears that node's number, so it is told from the edge into it."""
    return replace(group, role="rest-edge") if group.role == "edge" and group.parent == group.node else group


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
