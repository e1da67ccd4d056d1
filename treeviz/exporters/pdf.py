"""PDF and PNG, painted in this process by Typst."""

import struct
import zlib
from pathlib import Path
from typing import Any

import msgspec
import typst

from treeviz.errors import OutputError
from treeviz.exporters import svg
from treeviz.exporters.fontfiles import font_folder
from treeviz.figure.scene import DASH, Figure, Scene, Text

TEMPLATE = Path(__file__).with_name("scene.typ")
MAX_PIXELS = 250_000_000
MAX_PIXELS_A_SIDE = 32_767
# The signature and the header chunk, which come first in every PNG file.
PNG_HEAD = 33

# Each distinct text, size, colour and weight, with its number. Typst builds and shapes it once.
Words = dict[tuple[str, float, str, bool], int]


def pdf(figure: Figure) -> bytes:
    return _compile(figure, as_svg=True, format="pdf", pdf_tags=False)


def png(figure: Figure, dpi: float) -> bytes:
    (page,) = figure.pages
    check_pixels(page.width, page.height, dpi)
    return with_dpi(_compile(figure, as_svg=False, format="png", ppi=dpi), dpi)


def check_pixels(width: float, height: float, dpi: float) -> None:
    """Refuse a picture, of this size in points, that viewers could not open."""
    most = int(72 * min(MAX_PIXELS_A_SIDE / max(width, height), (MAX_PIXELS / (width * height)) ** 0.5))
    if dpi > most:
        size = f"{width * dpi / 72:,.0f} × {height * dpi / 72:,.0f} pixels"
        raise OutputError(f"a PNG of {size} is too large to open; use --dpi {most} or less, a smaller size, or a PDF")


def with_dpi(image: bytes, dpi: float) -> bytes:
    """The PNG with its resolution recorded, so that a word processor places it at its true size."""
    per_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    return image[:PNG_HEAD] + struct.pack(">I", 9) + chunk + struct.pack(">I", zlib.crc32(chunk)) + image[PNG_HEAD:]


def _compile(figure: Figure, as_svg: bool, **options: Any) -> bytes:
    """Shapes reach a PDF twice as fast as one SVG drawing; for a PNG, Typst would keep a second bitmap of that."""
    words: Words = {}
    pages = [_page(page, as_svg, words) for page in figure.pages]
    with font_folder(figure.fonts, ((text, bold) for text, _, _, bold in words)) as (folder, families):
        given = {"pages": pages, "words": list(words), "title": figure.description, "families": families}
        return typeset(TEMPLATE, given | {"lang": figure.fonts.script, "dash": DASH}, folder, **options)


def _page(page: Scene, as_svg: bool, words: Words) -> dict[str, Any]:
    texts, marks = [], []
    for group in page.groups:
        for mark in group.marks:
            if isinstance(mark, Text):
                word = words.setdefault((mark.text, mark.size, mark.colour, mark.bold), len(words))
                texts.append((group.x + mark.x, group.y + mark.y, word))
            elif not as_svg:
                marks.append((group.x, group.y, mark))
    return {
        "size": (page.width, page.height),
        "background": page.background,
        "drawing": svg.shapes(page) if as_svg else None,
        "shapes": marks,
        "texts": texts,
        "links": [(one.x, one.y, one.width, one.height, *one.link) for one in page.groups if one.link],
        "bookmarks": page.bookmarks,
    }


def typeset(template: Path, given: object, fonts: Path, **options: Any) -> bytes:
    """Compile a template that finds `given` as JSON in `sys.inputs.figure`, with only the fonts in that folder."""
    compiler = typst.Compiler(
        template.read_bytes(),
        root=fonts,
        font_paths=typst.Fonts(False, False, [fonts]),
        sys_inputs={"figure": msgspec.json.encode(given).decode()},
    )
    made = compiler.compile(**options)
    assert isinstance(made, bytes), "a picture has one page"
    return made
