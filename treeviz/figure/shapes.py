"""The shapes that a tree can take, and which of them a style allows, the most readable first."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.figure.cards import (
    COMPACT,
    DENSE,
    FLAT,
    FULL,
    LOW,
    PLAIN,
    SLIM,
    SNUG,
    TERSE,
    TERSE_LOW,
    TERSE_WIDE,
    WIDE,
    Proportions,
)
from treeviz.figure.content import StyledTree

USUAL_SIZE, SMALLEST_SIZE = 8.0, 7.0
SLIDE_SIZES = (14.0, 11.0)
# A teaching tree is this small, and was learned from no more rows than can be counted by hand.
TEACHING_NODES, TEACHING_ROWS = 20, 100
# With more nodes, leaves that are scattered over the levels are hard to compare.
MANY_NODES = 40


class Shape(NamedTuple):
    layout: str
    proportions: Proportions
    # How readable it is beside another shape at the same size of text.
    merit: float
    table: bool = False
    # Whether it may grow taller in order to be narrower.
    spreads: bool = False
    # Of the shapes in one direction, the one that ranks highest here is used for a tree that has to fold.
    folds: int = 0


SHAPES = (
    Shape("down", FULL, 1.0),
    Shape("down", SNUG, 0.93, folds=1),
    Shape("down", WIDE, 0.92, table=True),
    Shape("down", WIDE, 0.79),
    Shape("right", WIDE, 0.8, table=True),
    Shape("down", DENSE, 0.76, table=True, folds=2),
    Shape("right", DENSE, 0.72, table=True),
    Shape("down", LOW, 0.68, table=True),
    Shape("down", COMPACT, 0.64, folds=3),
    Shape("right", DENSE, 0.62, table=True, spreads=True, folds=3),
    Shape("right", LOW, 0.56, table=True, spreads=True),
    Shape("down", SLIM, 0.54),
    Shape("right", FULL, 0.45),
    Shape("right", SNUG, 0.44, folds=1),
    Shape("right", FLAT, 0.38),
    Shape("right", COMPACT, 0.37, folds=2),
    Shape("down", PLAIN, 1.0),
    Shape("down", TERSE, 0.7, folds=1),
    Shape("down", TERSE_WIDE, 0.68),
    Shape("down", TERSE_LOW, 0.64),
    Shape("right", PLAIN, 0.6),
    Shape("right", TERSE, 0.5),
    Shape("right", TERSE_WIDE, 0.48, folds=1),
    Shape("right", TERSE_LOW, 0.46),
)
OUTLINE = Shape("outline", COMPACT, 0.1)


class Choice(NamedTuple):
    shape: Shape
    em: float

    @property
    def layout(self) -> str:
        return self.shape.layout

    @property
    def family(self) -> tuple[str, bool]:
        return self.shape.layout, self.shape.table

    def describe(self, styled: StyledTree) -> str:
        if self.layout == "outline":
            return f"an outline at {self.em:.3g} pt"
        own = self.shape.proportions
        cards = styled.style.cards or ("compact" if own.short_captions else "full")
        how = f"{cards} cards and a table of leaves" if self.shape.table else f"{cards} cards"
        return f"{'top-down' if self.layout == 'down' else 'left to right'} with {how} at {self.em:.3g} pt"


def text_sizes(styled: StyledTree) -> tuple[float, float]:
    """The usual size and the least."""
    style = styled.style
    usual, least = SLIDE_SIZES if style.page == "slide" else (USUAL_SIZE, SMALLEST_SIZE)
    return style.font_size or usual, style.font_size or least


def is_teaching_tree(styled: StyledTree) -> bool:
    """Such a tree keeps its roomy cards for as long as they fit."""
    return len(styled.tree.nodes) <= TEACHING_NODES and (styled.tree.nodes[0].samples or 0) <= TEACHING_ROWS


def choices(styled: StyledTree) -> list[Choice]:
    """What the style allows, the most readable first."""
    shapes = [shape._replace(merit=_merit(styled, shape)) for shape in (*SHAPES, OUTLINE) if _allows(styled, shape)]
    usual, least = text_sizes(styled)
    # Roomy cards at a small size would look like tighter ones with weaker text, and spreading is a last resort.
    found = {Choice(shape, least if shape.spreads else usual): None for shape in shapes}
    found |= {Choice(shape, least): None for shape in shapes if shape.proportions is not FULL}
    return sorted(found, key=lambda choice: -choice.shape.merit * choice.em)


def narrowest_like(choice: Choice, allowed: Sequence[Choice]) -> Choice:
    """The allowed choice of the same kind whose cards need the least width."""
    alike = (other for other in allowed if (other.family, other.shape.spreads) == (choice.family, choice.shape.spreads))
    return min(alike, key=lambda one: (one.shape.proportions.padding, one.shape.proportions.wrap, one.em))


def _allows(styled: StyledTree, shape: Shape) -> bool:
    style = styled.style
    if "outline" in (shape.layout, style.layout):
        # The outline has no cards, so asking for a kind of card or of leaf rules it out.
        return shape.layout == style.layout or (style.layout == "auto" and not style.cards and style.leaves == "auto")
    if shape.proportions.plain or style.cards == "plain":
        return shape.proportions.plain and style.cards == "plain" and style.layout in ("auto", shape.layout)
    leaves = "cards" if style.leaves == "auto" and style.cards in ("full", "compact") else style.leaves
    is_short = shape.proportions.short_captions
    return (
        style.layout in ("auto", shape.layout)
        and leaves in ("auto", "table" if shape.table else "cards")
        and style.cards != ("full" if is_short else "compact")
    )


def _merit(styled: StyledTree, shape: Shape) -> float:
    if styled.style.path_only and shape.layout == "right" and not shape.table:
        return shape.merit + 1  # a chain reads best across the page
    if styled.style.steps and shape.table:
        return shape.merit * 0.7  # the drop to the leaves would tell how deep the tree will grow
    if styled.outcomes and styled.style.max_depth is None and shape.layout == "right" and shape.table:
        return shape.merit * 2  # only rows give the intervals one axis
    if shape.layout == "down" and not shape.table and styled.views.count(styled.scope, MANY_NODES) > MANY_NODES:
        return shape.merit * 0.6
    is_roomy = shape.layout == "down" and shape.proportions in (FULL, SNUG)
    return shape.merit * 1.2 if is_roomy and is_teaching_tree(styled) else shape.merit
