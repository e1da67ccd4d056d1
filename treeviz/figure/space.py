"""The room that a figure may take."""

from typing import NamedTuple

from treeviz.errors import OptionError
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.options.values import MM

PAPERS = {"a4": (210 * MM, 297 * MM), "letter": (612.0, 792.0), "slide": (960.0, 540.0)}
PAPER_MARGIN = 14 * MM
# Keeps strokes off the edge of a figure that goes into a column.
COLUMN_MARGIN = 1.5
NATURAL_MARGIN = 7.0
# A column with no height given is as tall as a page's text.
COLUMN_HEIGHT = 240 * MM


class Space(NamedTuple):
    """The outer size. A fixed side is kept exactly; another is a limit, and shrinks to the figure."""

    width: float
    height: float
    margin: float
    fixed_width: bool = False
    fixed_height: bool = False
    area: float = float("inf")

    @property
    def inner(self) -> tuple[float, float]:
        return self.width - 2 * self.margin, self.height - 2 * self.margin


def paper(name: str, orientation: str | None = None) -> Space:
    sides = PAPERS[name] if orientation is None else sorted(PAPERS[name], reverse=orientation == "landscape")
    return Space(sides[0], sides[1], PAPER_MARGIN, True, True)


# With no size given, a tree is whole while it would make a poster, and past that folds to an A3 sheet.
# At 300 dpi this area stays under the 89 million pixels at which Pillow suspects a decompression bomb.
NATURAL = Space(1500 * MM, 1500 * MM, NATURAL_MARGIN, area=600_000 * MM**2)
# It is no wider than this if any shape of tree allows that.
NATURAL_WIDTH = 180 * MM
FOLDED = Space(420 * MM, 297 * MM, NATURAL_MARGIN)


def given_space(style: Style) -> Space | None:
    """The space that the style asks for, if it names a size."""
    if style.page and (style.width or style.height):
        raise OptionError(f"give either {option('page')}, or {option('width')} and {option('height')}")
    if style.room:
        fills = style.page == "slide"
        return Space(*style.room, COLUMN_MARGIN, fills, fills)
    if style.width:
        return Space(style.width, style.height or max(COLUMN_HEIGHT, style.width), COLUMN_MARGIN, fixed_width=True)
    if style.height:
        return Space(max(FOLDED.width, 2 * min(style.height, NATURAL.width)), style.height, COLUMN_MARGIN)
    if style.page or style.orientation:
        return paper(style.page or "a4", style.orientation)
    return None
