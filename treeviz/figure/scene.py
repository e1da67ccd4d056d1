"""A finished figure: placed text and shapes, in points, with y running down. Painters decide nothing."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from treeviz.figure.fonts import Fonts

Anchor = Literal["start", "middle", "end"]
Point = tuple[float, float]

ANCHOR_SHARE = {"start": 0.0, "middle": 0.5, "end": 1.0}
# The dashes of a dashed stroke and the gaps between them.
DASH = (2.4, 1.6)


class Part(Struct, frozen=True, gc=False):
    """Small, immutable and quick to make, since a figure has many."""


class Text(Part, frozen=True):
    x: float  # the left end, whatever the anchor
    y: float  # the baseline
    text: str
    size: float
    colour: str
    bold: bool
    width: float
    # What stays put if a viewer's font has other widths.
    anchor: Anchor = "start"


class Box(Part, frozen=True):
    x: float
    y: float
    width: float
    height: float
    fill: str | None
    stroke: str | None = None
    thickness: float = 0.0
    radius: float = 0.0
    dashed: bool = False
    # Whether it is the ellipse that these bounds hold.
    oval: bool = False

    @property
    def radii(self) -> tuple[float, float]:
        """Of a corner, across and down."""
        round = min(self.radius, self.width / 2, self.height / 2)
        return (self.width / 2, self.height / 2) if self.oval else (round, round)


class Line(Part, frozen=True):
    # A curved line is a start, then two controls and an end for each cubic segment.
    points: Sequence[Point]
    stroke: str
    thickness: float
    curved: bool = False
    dashed: bool = False


Mark = Text | Box | Line


class Group(Part, frozen=True):
    """Marks that belong together, in coordinates relative to the group's top left corner."""

    x: float
    y: float
    width: float
    height: float
    marks: Sequence[Mark]
    # "split", "leaf", "fold" and "rest" are cards; others are "label", "edge", "legend", "note" and so on.
    role: str = ""
    node: int | None = None
    # The page, counted from 1, and the height on it that a click leads to.
    link: tuple[int, float] | None = None
    # Of an edge: the node that it leaves. Its first mark is the line from that node's card to the card of `node`.
    parent: int | None = None

    def moved(self, dx: float, dy: float) -> "Group":
        return replace(self, x=self.x + dx, y=self.y + dy)


class Drawing(Struct, frozen=True):
    """Groups that fill a rectangle, yet to be put on a page."""

    width: float
    height: float
    groups: Sequence[Group]

    def at(self, x: float, y: float) -> list[Group]:
        return [group.moved(x, y) for group in self.groups]


class Bookmark(Part, frozen=True):
    title: str
    y: float


class Scene(Part, frozen=True):
    """One page. Groups are painted in order."""

    width: float
    height: float
    background: str | None
    groups: Sequence[Group]
    bookmarks: Sequence[Bookmark] = ()

    def texts(self) -> Iterator[Text]:
        return (mark for group in self.groups for mark in group.marks if isinstance(mark, Text))

    def strings(self) -> list[tuple[str, bool]]:
        """Each text, and whether it is bold."""
        return [(mark.text, mark.bold) for group in self.groups for mark in group.marks if type(mark) is Text]


class Figure(Struct, frozen=True):
    pages: Sequence[Scene]
    fonts: "Fonts"
    # One sentence for readers who cannot see it: a PDF's title, an SVG's alternative text.
    description: str


def bind(parts: Sequence[Sequence[Scene]]) -> list[Scene]:
    """Several runs of pages as one, with each run's links still leading to its own pages."""
    pages: list[Scene] = []
    for part in parts:
        before = len(pages)
        for page in part:
            groups = [replace(g, link=(g.link[0] + before, g.link[1])) if g.link else g for g in page.groups]
            pages.append(replace(page, groups=groups))
    return pages
