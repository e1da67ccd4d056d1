"""A tree made ready for one picture format: in the room that it leaves, and measured in the font that it will use."""

from copy import copy
from typing import Any

from treeviz.errors import OptionError
from treeviz.exporters.formats import TREES
from treeviz.figure.content import StyledTree
from treeviz.figure.fonts import Fonts
from treeviz.notes import note
from treeviz.options.values import MM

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
    elif output == "slides" and (styled.style.template or fonts.absent):
        fonts, more = _for_powerpoint(styled)
        changes |= more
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


def _for_powerpoint(styled: StyledTree) -> tuple[Fonts, dict[str, Any]]:
    """What measures the slide's font, and the changes to the style that a template makes."""
    from treeviz.exporters.office_fonts import Typeface
    from treeviz.exporters.slide_deck import Deck
    from treeviz.exporters.slides import zoom_of

    style = styled.style
    if absent := styled.fonts.absent:
        note(f"the font {absent!r} is not installed here, so the slide leaves room for one as wide as Arial")
    if not style.template:
        return Typeface(styled.fonts).fonts, {}
    deck = Deck.for_style(style)
    design = deck.design
    zoom = zoom_of(deck, style)
    width = design.room.width / zoom
    height = design.room.height / zoom
    # The title goes into the slide's own place for one.
    changes: dict[str, Any] = {"title": None} if design.title_area else {}
    if style.theme == "default":
        changes["surroundings"] = design.background, design.ink
    if not style.width and not style.height:
        changes |= {"page": "slide", "room": (width, height)}
    elif (style.width or 0) > width or (style.height or 0) > height:
        room = f"{int(width / MM)} × {int(height / MM)} mm"
        raise OptionError(f"a slide of {style.template} has room for {room}; give a smaller size, or none")
    elif style.width:
        changes["height"] = style.height or height
    else:
        changes["room"] = width, style.height
    return deck.typeface(style, styled.fonts.script).fonts, changes
