"""What the layouts have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Drawing, Group, Line, Mark, Part, Point, Text
from treeviz.figure.text_flow import Run
from treeviz.figure.view import FIRST, Item, Reach, View

# Where each fold continues: a page, counted from 1, and the height on it.
Links = Mapping[Item, tuple[int, float]]


class SizedMarks(Part, frozen=True):
    width: float
    height: float
    marks: Sequence[Mark]
    # The top right corner of the room kept for a page reference.
    reference: Point | None = None


class Layout(ABC):
    pen: Pen

    @abstractmethod
    def size(self, view: View) -> tuple[float, float]:
        """The width and height that `draw` would take."""

    @abstractmethod
    def may_fit(self, view: View, width: float, height: float) -> bool:
        """False if the view is too large for this room, as far as can be told before any card is measured."""

    def free_corner(self, view: View) -> tuple[float, float]:
        """The width and height of the empty room at the top left, where a legend can go."""
        return 0.0, 0.0

    @abstractmethod
    def plots_intervals(self, view: View) -> bool:
        """Whether leaves that have intervals would show them as a plot."""

    def drops_intervals(self, view: View) -> bool:
        """Whether intervals are left out for want of room."""
        return False

    def opening(self, root: int, height: float) -> tuple[Reach | None, int]:
        """What `TreeViews.fullest` takes to open the subtree under `root` quickly."""
        return None, FIRST

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Layout":
        """The layout with the room that it does not need put to use. `fills` says which sides are kept anyway."""
        return self

    @abstractmethod
    def draw(self, view: View, links: Links) -> Drawing: ...

    def undecided(self, view: View, item: Item, width: float) -> SizedMarks:
        """A split's card in its final size, with only what is known before the split is chosen."""
        raise NotImplementedError("an outline has no cards, so it is never drawn in steps")


def placed(styled: StyledTree, pen: Pen, item: Item, block: SizedMarks, x: float, y: float, links: Links) -> Group:
    """A card or row on the page, with the reference to the page where it continues."""
    marks = block.marks
    link = links.get(item) if links else None
    if link and block.reference:
        text = styled.words["page"].format(link[0])
        marks = [*marks, pen.text(*block.reference, text, styled.theme.accent, anchor="end")]
    return Group(x, y, block.width, block.height, marks, item.kind, item.node, link)


def reference_run(styled: StyledTree, linked: bool) -> tuple[Run, ...]:
    """Room for the page where a fold continues. No figure has more pages than it has splits."""
    widest = min(len(styled.tree.nodes) // 2 + 1, 9999)
    return (Run(styled.words["page"].format("0" * len(str(widest))), "reference", True),) if linked else ()


def faded(styled: StyledTree, marks: Sequence[Mark]) -> list[Mark]:
    fade = styled.fade

    def one(mark: Mark) -> Mark:
        if isinstance(mark, Text):
            return replace(mark, colour=fade(mark.colour))
        if isinstance(mark, Line):
            return replace(mark, stroke=fade(mark.stroke))
        return replace(mark, fill=mark.fill and fade(mark.fill), stroke=mark.stroke and fade(mark.stroke))

    return list(map(one, marks))
