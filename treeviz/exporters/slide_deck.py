"""The deck that slides are added to: a blank one, or a copy of the user's."""

import io
import zlib
from collections.abc import Sequence
from copy import deepcopy
from math import ceil
from typing import Any
from zipfile import BadZipFile, ZipFile

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.util import Pt

from treeviz.errors import OptionError, OutputError
from treeviz.exporters.office import emu, name_file, saved
from treeviz.exporters.office_fonts import Typeface
from treeviz.exporters.slide_layouts import FOOTERS, Design, plainest_layout
from treeviz.exporters.text.columns import width as cells
from treeviz.figure.fonts import Fonts
from treeviz.figure.space import PAPERS
from treeviz.files import PathLike, read_file
from treeviz.options.spelling import option
from treeviz.options.style import Style

# A slide of a large tree takes over 2 MB of memory until the deck is saved.
MOST_SLIDES = 500
# Packed or unpacked.
MOST_BYTES = 500 << 20
TYPES = "[Content_Types].xml"
# The size of a title in a blank deck, in points.
TITLE_SIZE = 28
LEAST_TITLE_SIZE = 12
# In ems: the width of a title's average letter, and the height of its line.
TITLE_LETTER, TITLE_LINE = 0.48, 1.2
BLANK_LAYOUT = 6
# lxml's errors are SyntaxErrors, and those of a zip with a password or a rare packing RuntimeErrors.
DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    SyntaxError,
    LookupError,
    ValueError,
    AttributeError,
    TypeError,
    PythonPptxError,
)


class Deck:
    def __init__(self, presentation: Any, is_users: bool) -> None:
        self._presentation = presentation
        self._is_users = is_users
        # Scripts delete a slide by unlisting it. python-pptx would then save two slides under one name.
        listed = presentation.element.xpath("p:sldIdLst/p:sldId/@r:id")
        for name, relation in list(presentation.part.rels.items()):
            if relation.reltype == RELATIONSHIP_TYPE.SLIDE and name not in listed:
                presentation.part.rels.pop(name)
        self._layout = plainest_layout(presentation)
        self.design = Design(self._layout, presentation.slide_width.pt, presentation.slide_height.pt)
        # How much larger than on PowerPoint's usual slide a text must be to look the same.
        self.zoom: float = (
            min(presentation.slide_width, presentation.slide_height).pt / PAPERS["slide"][1] if is_users else 1.0
        )
        shapes = [shape for slide in presentation.slides for shape in slide.placeholders]
        self._footers = {kind: shape for shape in shapes if (kind := shape.placeholder_format.type) in FOOTERS}

    @classmethod
    def blank(cls, width: float, height: float, title: str) -> "Deck":
        presentation: Any = Presentation()
        # python-pptx's deck is 4:3. Its layouts are stretched with it, for the slides that a user adds.
        across = emu(width) / presentation.slide_width
        down = emu(height) / presentation.slide_height
        for layout in (presentation.slide_master, *presentation.slide_layouts):
            for place in layout.element.xpath(".//p:spPr/a:xfrm"):
                place.x = round(place.x * across)
                place.cx = round(place.cx * across)
                place.y = round(place.y * down)
                place.cy = round(place.cy * down)
        presentation.slide_width = emu(width)
        presentation.slide_height = emu(height)
        presentation.element.sldSz.attrib.pop("type", None)
        name_file(presentation, title)
        return cls(presentation, False)

    @classmethod
    def for_style(cls, style: Style) -> "Deck":
        """A copy of the style's template."""
        path = style.template
        assert path
        if style.own.page not in (None, "slide") or style.own.orientation:
            raise OptionError(
                f"the template gives the slides their size; leave out {option('page')} and {option('orientation')}"
            )
        data = read_file(path, MOST_BYTES, OptionError)
        try:
            return cls(Presentation(_as_presentation(data, path)), True)
        # python-pptx checks nothing as it reads, so a damaged deck may fail in any of these ways.
        except DAMAGE as error:
            mend = "save it from PowerPoint as .pptx or .potx"
            raise OptionError(f"{path} is not a PowerPoint deck that can be read; {mend}") from error

    def typeface(self, style: Style, script: str) -> Typeface:
        """The font that the style names, or else the theme's own, which text then follows if the theme changes."""
        if style.font or not self._is_users:
            return Typeface(Fonts(style.font, script))
        typeface = Typeface(Fonts(self.design.font, script, by_name=True))
        typeface.latin, typeface.east_asian, typeface.complex = "+mn-lt", "+mn-ea", "+mn-cs"
        return typeface

    def add_slides(self, titles: Sequence[str], background: str | None = None, ink: str = "#000000") -> list[Any]:
        """New slides at the end, one for each title. In the user's deck they keep its own colours."""
        count = len(titles)
        if count > MOST_SLIDES:
            mend = f"limit the tree with {option('max_depth', ...)}, or write another format"
            raise OutputError(f"this would take {count:,} slides, and the limit is {MOST_SLIDES}; {mend}")
        presentation = self._presentation
        layout = self._layout if any(titles) or self._is_users else presentation.slide_layouts[BLANK_LAYOUT]
        slides = [presentation.slides.add_slide(layout) for _ in titles]
        for slide, title in zip(slides, titles, strict=True):
            self._fill_in(slide, title, ink)
            if background and not self._is_users:
                slide.background.fill.solid()
                slide.background.fill.fore_color.rgb = RGBColor.from_string(background[1:])
        # In a deck that has sections, every slide belongs to one.
        for last in presentation.element.xpath("(.//*[local-name()='section']/*[local-name()='sldIdLst'])[last()]"):
            for entry in presentation.element.sldIdLst[-count:]:
                last.append(last.makeelement(last.tag.removesuffix("Lst"), id=entry.get("id")))
        return slides

    def _fill_in(self, slide: Any, title: str, ink: str) -> None:
        heading = slide.shapes.title
        for shape in list(slide.placeholders):
            if heading is None or shape.shape_id != heading.shape_id:
                shape.element.getparent().remove(shape.element)
        if heading is not None:
            if self.design.moves_title and self.design.title_area:
                heading.left, heading.top, heading.width, heading.height = map(emu, self.design.title_area)
            run = heading.text_frame.paragraphs[0].add_run()
            run.text = title
            size = self._title_size(title)
            if size != self.design.title_size:
                run.font.size = Pt(size)
            if not self._is_users:
                run.font.color.rgb = RGBColor.from_string(ink[1:])
        # Where the deck's own slides have a footer or a number, so do ours.
        for place in slide.slide_layout.placeholders:
            if model := self._footers.get(place.placeholder_format.type):
                self._copy_footer(slide, place, model)

    def _title_size(self, title: str) -> float:
        """PowerPoint shrinks a title that overflows only once it is edited."""
        size = self.design.title_size if self._is_users else TITLE_SIZE
        area = self.design.title_area
        ems = TITLE_LETTER * cells(title)
        while area and size > LEAST_TITLE_SIZE:
            lines = ceil(ems * size / max(area.width - size, size))
            if lines == 1 or lines * TITLE_LINE * size <= area.height:
                break
            size = int(0.9 * size)
        return size

    def _copy_footer(self, slide: Any, place: Any, model: Any) -> None:
        slide.shapes.clone_placeholder(place)
        made = slide.shapes[-1].text_frame._txBody
        made[:] = deepcopy(model.text_frame._txBody)[:]
        for link in made.xpath(".//a:hlinkClick | .//a:hlinkMouseOver"):
            link.getparent().remove(link)

    def saved(self) -> bytes:
        return saved(self._presentation)


def add_shapes(slide: Any, markup: str) -> None:
    """python-pptx reads every shape to add one more, and glues no connector to a shape that is in a group."""
    slide.shapes.element.extend(parse_xml(markup))


def first_free_id(slide: Any) -> int:
    return 1 + max(map(int, slide.element.xpath(".//p:cNvPr/@id")))


def _as_presentation(data: bytes, path: PathLike) -> io.BytesIO:
    """A .potx differs from a .pptx only in the type that it declares, which python-pptx refuses."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise OptionError(f"{path} unpacks to more than {MOST_BYTES >> 20} MB; use a deck with fewer slides")
        types = archive.read(TYPES).decode()
        if "macroEnabled.main" in types:
            raise OptionError(f"{path} may hold macros, which a .pptx cannot; save it from PowerPoint as .pptx")
        if CONTENT_TYPE.PML_TEMPLATE_MAIN not in types:
            return io.BytesIO(data)
        with ZipFile(copy := io.BytesIO(), "w") as changed:
            changed.writestr(TYPES, types.replace(CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_PRESENTATION_MAIN))
            for name in archive.namelist():
                if name != TYPES:
                    changed.writestr(name, archive.read(name))
    return copy
