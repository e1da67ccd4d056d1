"""A tree made ready for one picture format: in the room that it leaves, and measured in the font that it will use."""

from copy import copy

from treeviz.exporters.formats import TREES
from treeviz.figure.content import StyledTree


def sized_for(styled: StyledTree, name: str) -> StyledTree:
    """The tree with the format's own page or room, if the style names no size."""
    style = styled.style
    own = TREES[name]
    if style.width or style.height or style.page or not (own.page or (own.room and not style.orientation)):
        return styled
    return copy(styled).restyled(page=own.page, room=own.room)
