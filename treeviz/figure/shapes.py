"""The shapes that a tree can take, and which of them a style allows, the most readable first."""

from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.figure.leaf_table import BARE, ROOMY, TIGHT, Density
from treeviz.figure.proportions import COMPACT, DENSE, FULL, PLAIN, SLIM, SNUG, TERSE, TERSE_WIDE, WIDE, Proportions

USUAL_SIZE, SMALLEST_SIZE = 8.0, 7.0
SLIDE_SIZES = (14.0, 11.0)
# A teaching tree is this small, and was learned from no more rows than can be counted by hand.
TEACHING_NODES, TEACHING_ROWS = 20, 100
# Any other tree reads best from the top only while it is no deeper than this, and has no more nodes.
SHALLOW, FEW_NODES = 3, 11
# What the merit of roomy top-down cards is multiplied by: for a teaching tree, and for one that is not small.
TAUGHT, SECOND_CHOICE = 1.25, 0.6
# And that of leaves in one line, where that sets their survival curves side by side.
CURVES_ABREAST = 1.8


class Shape(NamedTuple):
    layout: str
    # How readable it is beside another shape at the same size of text.
    merit: float
    # Those of cards with labelled edges. Without them, each card is headed by its condition.
    proportions: Proportions | None = None
    table: bool = False
    density: Density | None = None
    # Of the shapes in one direction, the one that ranks highest here is used for a tree that has to fold.
    folds: int = 0

    @property
    def is_plain(self) -> bool:
        return self.proportions is not None and self.proportions.plain


SHAPES = (
    Shape("down", 1.0, FULL),
    Shape("down", 0.93, SNUG, folds=1),
    Shape("right", 0.85, table=True, density=ROOMY, folds=1),
    Shape("right", 0.78, table=True, density=TIGHT, folds=2),
    Shape("right", 0.72, table=True, density=BARE),
    Shape("down", 0.58, WIDE, table=True),
    Shape("down", 0.55, DENSE, table=True, folds=2),
    Shape("down", 0.52, COMPACT, folds=3),
    Shape("down", 0.45, SLIM),
    Shape("right", 0.4),
    Shape("down", 1.0, PLAIN),
    Shape("down", 0.7, TERSE, folds=1),
    Shape("down", 0.68, TERSE_WIDE),
    Shape("right", 0.6, PLAIN),
    Shape("right", 0.5, TERSE),
    Shape("right", 0.48, TERSE_WIDE, folds=1),
    Shape("outline", 0.1),
)


class Choice(NamedTuple):
    shape: Shape
    em: float
    # Whether it counts only if no row has to make room for a narrow card.
    at_ease: bool = False

    @property
    def layout(self) -> str:
        return self.shape.layout

    def has_short_captions(self, styled: StyledTree) -> bool:
        own = self.shape.proportions
        return own.short_captions if own else styled.style.cards != "full"

    def describe(self, styled: StyledTree, drops_intervals: bool) -> str:
        lack = ", with no room for intervals," if drops_intervals else ""
        if self.layout == "outline":
            return f"an outline{lack} at {self.em:.3g} pt"
        cards = styled.style.cards or ("compact" if self.has_short_captions(styled) else "full")
        how = f"{cards} cards and a table of leaves" if self.shape.table else f"{cards} cards"
        return f"{'top-down' if self.layout == 'down' else 'left to right'} with {how}{lack} at {self.em:.3g} pt"


def text_sizes(styled: StyledTree) -> tuple[float, float]:
    """The usual size and the least."""
    style = styled.style
    usual, least = SLIDE_SIZES if style.page == "slide" else (USUAL_SIZE, SMALLEST_SIZE)
    return style.font_size or usual, style.font_size or least


def choices(styled: StyledTree) -> list[Choice]:
    """What the style allows, the most readable first."""
    favour = _favour_for_top_down(styled)
    usual, least = text_sizes(styled)
    # A fold is no column of the table, so its curve would not stand in line.
    has_curves_abreast = styled.plot == "curves" and styled.style.max_depth is None
    found = []
    for shape in SHAPES:
        if _allows(styled, shape):
            if shape.proportions in (FULL, SNUG):
                shape = shape._replace(merit=shape.merit * favour)
            elif has_curves_abreast and shape.layout == "down" and shape.table:
                shape = shape._replace(merit=shape.merit * CURVES_ABREAST)
            # Roomy cards at a small size would look like tighter ones with weaker text.
            if usual > least and (shape.density in (None, ROOMY)):
                found.append(Choice(shape, usual, at_ease=shape.density is ROOMY))
            if shape.proportions is not FULL or usual == least:
                found.append(Choice(shape, least))
    return sorted(found, key=lambda choice: -choice.shape.merit * choice.em)


def _favour_for_top_down(styled: StyledTree) -> float:
    """Only rows give intervals one axis, and a row's path reads best across the page."""
    if styled.measure or styled.style.path_only or styled.views.exceeds(styled.scope, TEACHING_NODES):
        return SECOND_CHOICE
    if (styled.tree.nodes[0].samples or 0) <= TEACHING_ROWS:
        return TAUGHT
    view = styled.whole_view
    return 1.0 if max(view.depths) <= SHALLOW and len(view.items) <= FEW_NODES else SECOND_CHOICE


def _allows(styled: StyledTree, shape: Shape) -> bool:
    style = styled.style
    if "outline" in (shape.layout, style.layout):
        # The outline has no cards, so asking for a kind of card or of leaf rules it out.
        return shape.layout == style.layout or (style.layout == "auto" and not style.cards and style.leaves == "auto")
    if style.layout not in ("auto", shape.layout) or shape.is_plain != (style.cards == "plain"):
        return False
    if shape.is_plain:
        return True
    if shape.proportions is None:
        is_needed = shape.density is not BARE or (styled.measure is not None and style.stats is None)
        return is_needed and shape.table == (style.leaves != "cards")
    leaves = "cards" if style.leaves == "auto" and style.cards in ("full", "compact") else style.leaves
    other_cards = "full" if shape.proportions.short_captions else "compact"
    return leaves in ("auto", "table" if shape.table else "cards") and style.cards != other_cards
