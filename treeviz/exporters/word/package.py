"""A Word file with our styles, to which a template adds the text."""

import io
from typing import Any, NamedTuple

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.part import Part
from docx.oxml import parse_xml
from msgspec.structs import replace

from treeviz.exporters.office import emu, name_file, saved
from treeviz.exporters.office_fonts import Typeface
from treeviz.exporters.pdf import png
from treeviz.exporters.word.outlines import outlined_svg
from treeviz.figure.colours import THEMES, Theme, mix
from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Figure
from treeviz.notes import warn
from treeviz.templates import fill

# Parts of python-docx's blank document that are for Word 2010, or that show another document.
LEFTOVERS = ("stylesWithEffects", "customXml", "thumbnail", "numbering", "webSettings")


class Page(NamedTuple):
    """In points."""

    width: float
    height: float
    margin: float
    text_size: float


class Image(NamedTuple):
    """A picture in the file. `png` and `svg` are the names by which the text refers to its two forms."""

    number: int
    width: int
    height: int
    description: str
    png: str
    svg: str | None


def twips(points: float) -> int:
    return round(20 * points)


class WordFile:
    def __init__(self, title: str, page: Page, typeface: Typeface, theme: Theme = THEMES["default"]) -> None:
        self._document: Any = Document()
        self._images = 0
        for owner in (self._document.part, self._document.part.package):
            for name, relation in list(owner.rels.items()):
                if relation.reltype.endswith(LEFTOVERS):
                    del owner.rels[name]
        name_file(self._document, title)
        footer, footer_name = self._document.part.add_footer_part()
        self._values = {
            "page": page,
            "typeface": typeface,
            "theme": theme,
            "wash": mix(theme.background, theme.high, 0.08),
            "is_dark": theme.background != "#ffffff",
            "footer": footer_name,
            "twips": twips,
        }
        parts = parse_xml(fill("exporters/word/parts.xml", **self._values))
        for element, own in zip(
            (self._document.styles.element, self._document.settings.element, footer.element), parts, strict=True
        ):
            element[:] = list(own)

    def image(self, figure: Figure, dpi: float) -> Image:
        """Add a figure as SVG, which Word shows since 2016, and as a PNG for other programs."""
        (scene,) = figure.pages
        if absent := figure.fonts.absent:
            if not self._images:
                warn(f"the font {absent!r} is not installed here, so the text names it but pictures are in our own")
            figure = replace(figure, fonts=Fonts(None, figure.fonts.script))
        part = self._document.part
        pixels, _ = part.get_or_add_image(io.BytesIO(png(figure, dpi)))
        vector = None
        if outlines := outlined_svg(figure):
            name = part.package.next_partname("/word/media/figure%d.svg")
            vector = part.relate_to(Part(name, "image/svg+xml", outlines, part.package), RELATIONSHIP_TYPE.IMAGE)
        self._images += 1
        return Image(self._images, emu(scene.width), emu(scene.height), figure.description, pixels, vector)

    def written(self, template: str, **values: object) -> bytes:
        """The file, whose text is that of a template that extends document.xml."""
        # python-docx has no equations. Adding elements to its document, even all at once, takes quadratic time.
        text = serialize_part_xml(parse_xml(fill(template, **self._values, **values)))
        return saved(self._document, {self._document.part.partname.membername: text})
