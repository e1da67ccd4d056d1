"""PowerPoint, with a slide of real shapes and text for each page."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from pptx.opc.constants import RELATIONSHIP_TYPE

from treeviz.errors import OutputError
from treeviz.exporters.office import emu
from treeviz.exporters.slide_deck import Deck, add_shapes, first_free_id
from treeviz.exporters.slide_shapes import Area, SlideShapes, rounding, steps
from treeviz.figure.scene import Box, Figure, Group, Scene
from treeviz.figure.space import PAPERS
from treeviz.notes import progress
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.options.values import MM
from treeviz.templates import fill
from treeviz.wording.names import printable

# PowerPoint's limits on a side, in points: 1 and 56 inches.
LEAST_SIDE, MOST_SIDE = 72, 4032
ALIGNMENTS = {"start": "l", "middle": "ctr", "end": "r"}


def pptx(figure: Figure, style: Style) -> bytes:
    """In a template, each slide's title is the style's or else the figure's description."""
    pages = figure.pages
    if style.template:
        deck = Deck.for_style(style)
        slides = deck.add_slides([printable(style.title) if style.title else figure.description] * len(pages))
        pages = [_on_panel(page, deck.design.background) for page in pages]
        room = deck.design.room
    else:
        room = Area(0, 0, *_slide_size(figure))
        deck = Deck.blank(room.width, room.height, figure.description)
        slides = deck.add_slides([""] * len(pages), pages[0].background)
    zoom = zoom_of(deck, style)
    typeface = deck.typeface(style, figure.fonts.script)
    tools = {"steps": steps, "rounding": rounding, "alignments": ALIGNMENTS, "typeface": typeface, "zoom": zoom}
    across, down = room.at(0.5, 0.5)

    def relate(slide: Any, number: int) -> Any:
        return slide.part.relate_to(slides[number - 1].part, RELATIONSHIP_TYPE.SLIDE)

    def zoomed(points: float) -> int:
        return emu(points * zoom)

    with progress("Painting slides", len(slides)) as report:
        for done, (slide, page) in enumerate(zip(slides, pages, strict=True), 1):
            left = across / zoom - page.width / 2
            top = down / zoom - page.height / 2
            shapes = SlideShapes(page, left, top, first_free_id(slide)).shapes
            add_shapes(
                slide, fill("exporters/slide.xml", shapes=shapes, relate=partial(relate, slide), emu=zoomed, **tools)
            )
            report(done)
    return deck.saved()


def zoom_of(deck: Deck, style: Style) -> float:
    """A figure grows with the slide, unless the user gave a size of its own to it or to its text."""
    return 1.0 if style.width or style.height or style.font_size else deck.zoom


def _on_panel(page: Scene, behind: str) -> Scene:
    """A figure in a theme of its own brings its background, where the deck's is another."""
    if page.background in (None, behind):
        return page
    panel = Group(0, 0, page.width, page.height, [Box(0, 0, page.width, page.height, page.background)], "background")
    return replace(page, groups=[panel, *page.groups])


def _slide_size(figure: Figure) -> tuple[float, float]:
    """That of a 16:9 slide if the pages fit on one, and otherwise their own."""
    width = max(page.width for page in figure.pages)
    height = max(page.height for page in figure.pages)
    if max(width, height) > MOST_SIDE:
        mend = f"use {option('page', 'slide')} or a smaller size"
        raise OutputError(f"PowerPoint opens no slide with a side over {MOST_SIDE / MM:,.0f} mm; {mend}")
    usual = PAPERS["slide"]
    return usual if width <= usual[0] and height <= usual[1] else (max(width, LEAST_SIDE), max(height, LEAST_SIDE))
