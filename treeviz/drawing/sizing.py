"""A tree made ready for one picture format: in the room that it leaves, and measured in the font that it will use."""

from copy import copy
from typing import Any

from treeviz.exporters.formats import TREES
from treeviz.figure.content import StyledTree

# In points: the body of a Beamer frame under its title, if the frame were as large as PowerPoint's slide.
FRAME_BODY = (860.0, 410.0)


def sized_for(styled: StyledTree, name: str) -> StyledTree:
    """The tree as this format draws it. A size that the style names is kept."""
    output = TREES[name].output
    fonts = styled.fonts
    changes = _own_size(styled, name)
    if output == "tikz":
        from treeviz.exporters.stand_ins import COMPUTER_MODERN, StandIn

        fonts = StandIn(COMPUTER_MODERN, fonts.script)
        if styled.style.page == "slide" or (styled.style.steps and changes):
            changes = {"page": "slide", "room": FRAME_BODY}
    if not changes and fonts is styled.fonts:
        return styled
    styled = copy(styled)
    styled.fonts = fonts
    return styled.restyled(**changes)


def _own_size(styled: StyledTree, name: str) -> dict[str, Any]:
    style = styled.style
    own = TREES[name]
    if style.width or style.height or style.page:
        return {}
    if own.page:
        return {"page": own.page}
    return {"room": own.room} if own.room and not style.orientation else {}
