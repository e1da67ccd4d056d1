"""PowerPoint, with a slide of real shapes and text for each page."""

from functools import partial
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml

from treeviz.errors import OutputError
from treeviz.exporters.office import emu, name_file, saved
from treeviz.exporters.office_fonts import Typeface
from treeviz.exporters.slide_shapes import SlideShapes, rounding, steps
from treeviz.figure.scene import Figure
from treeviz.figure.space import PAPERS
from treeviz.notes import progress
from treeviz.options.spelling import option
from treeviz.options.values import MM
from treeviz.templates import fill

# PowerPoint's limits on a side, in points: 1 and 56 inches.
LEAST_SIDE, MOST_SIDE = 72, 4032
# A slide of a large tree takes over 2 MB of memory until the deck is saved.
MOST_SLIDES = 500
BLANK_LAYOUT = 6
ALIGNMENTS = {"start": "l", "middle": "ctr", "end": "r"}


def pptx(figure: Figure) -> bytes:
    if len(figure.pages) > MOST_SLIDES:
        mend = f"write a PDF, or limit the tree with {option('max_depth', ...)}"
        raise OutputError(f"this would take {len(figure.pages):,} slides, and the limit is {MOST_SLIDES}; {mend}")
    width, height = _slide_size(figure)
    deck = _blank_deck(width, height, figure.description)
    slides = [deck.slides.add_slide(deck.slide_layouts[BLANK_LAYOUT]) for _ in figure.pages]
    tools = {"emu": emu, "steps": steps, "rounding": rounding, "alignments": ALIGNMENTS}
    typeface = Typeface(figure.fonts)

    def relate(slide: Any, number: int) -> Any:
        return slide.part.relate_to(slides[number - 1].part, RELATIONSHIP_TYPE.SLIDE)

    with progress("Painting slides", len(slides)) as report:
        for done, (slide, page) in enumerate(zip(slides, figure.pages, strict=True), 1):
            if page.background:
                slide.background.fill.solid()
                slide.background.fill.fore_color.rgb = RGBColor.from_string(page.background[1:])
            shapes = SlideShapes(page, (width - page.width) / 2, (height - page.height) / 2).shapes
            # python-pptx reads every shape to add one more, and glues no connector to a shape that is in a group.
            markup = fill(
                "exporters/slide.xml", shapes=shapes, typeface=typeface, relate=partial(relate, slide), **tools
            )
            slide.shapes.element.extend(parse_xml(markup))
            report(done)
    return saved(deck)


def _slide_size(figure: Figure) -> tuple[float, float]:
    """That of a 16:9 slide if the pages fit on one, and otherwise their own."""
    width = max(page.width for page in figure.pages)
    height = max(page.height for page in figure.pages)
    if max(width, height) > MOST_SIDE:
        mend = f"use {option('page', 'slide')} or a smaller size"
        raise OutputError(f"PowerPoint opens no slide with a side over {MOST_SIDE / MM:,.0f} mm; {mend}")
    usual = PAPERS["slide"]
    return usual if width <= usual[0] and height <= usual[1] else (max(width, LEAST_SIDE), max(height, LEAST_SIDE))


def _blank_deck(width: float, height: float, title: str) -> Any:
    deck: Any = Presentation()
    # The template is 4:3. Its layouts are stretched with it, for the slides that a user adds.
    across = emu(width) / deck.slide_width
    down = emu(height) / deck.slide_height
    for layout in (deck.slide_master, *deck.slide_layouts):
        for place in layout.element.xpath(".//p:spPr/a:xfrm"):
            place.x = round(place.x * across)
            place.cx = round(place.cx * across)
            place.y = round(place.y * down)
            place.cy = round(place.cy * down)
    deck.slide_width = emu(width)
    deck.slide_height = emu(height)
    deck.element.sldSz.attrib.pop("type", None)
    name_file(deck, title)
    return deck
