"""PDF and PNG, painted in this process by Typst."""

import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import typst

from treeviz.errors import OutputError
from treeviz.exporters import svg
from treeviz.exporters.fontfiles import font_folder
from treeviz.figure.scene import DASH, Figure, Scene, Text
from treeviz.notes import progress
from treeviz.options.spelling import option

TEMPLATE = Path(__file__).with_name("scene.typ")
MAX_PIXELS = 250_000_000
MAX_PIXELS_A_SIDE = 32_767
# The signature and the header chunk, which come first in every PNG file.
PNG_HEAD = 33
MOST_PAGES_AT_ONCE, BATCH = 120, 16


def pdf(figure: Figure) -> bytes:
    with _press(figure) as (folder, press):
        if len(figure.pages) <= MOST_PAGES_AT_ONCE:
            return press([_ink(page, True) | _links(page) for page in figure.pages], format="pdf", pdf_tags=False)
        # Typst holds 2 MB for each page that it lays out, and next to nothing for one that it copies from a PDF.
        copies = []
        with progress("Painting pages", len(figure.pages)) as report:
            for start in range(0, len(figure.pages), BATCH):
                pages, name = figure.pages[start : start + BATCH], f"{start}.pdf"
                (folder / name).write_bytes(press([_ink(page, True) for page in pages], format="pdf", pdf_tags=False))
                copies += [{"copy": (name, number)} | _links(page) for number, page in enumerate(pages, 1)]
                report(len(copies))
            return press(copies, format="pdf", pdf_tags=False)


def png(figure: Figure, dpi: float) -> bytes:
    (page,) = figure.pages
    check_pixels(page.width, page.height, dpi)
    with _press(figure) as (_, press):
        return with_dpi(press([_ink(page, False)], format="png", ppi=dpi), dpi)


def check_pixels(width: float, height: float, dpi: float) -> None:
    """Refuse a picture, of this size in points, that viewers could not open."""
    most = int(72 * min(MAX_PIXELS_A_SIDE / max(width, height), (MAX_PIXELS / (width * height)) ** 0.5))
    if dpi > most:
        size = f"{width * dpi / 72:,.0f} × {height * dpi / 72:,.0f} pixels"
        remedy = f"use {option('dpi', most)} or less, a smaller size, or a PDF"
        raise OutputError(f"a PNG of {size} is too large to open; {remedy}")


def with_dpi(image: bytes, dpi: float) -> bytes:
    """The PNG with its resolution recorded, so that a word processor places it at its true size."""
    per_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    return image[:PNG_HEAD] + struct.pack(">I", 9) + chunk + struct.pack(">I", zlib.crc32(chunk)) + image[PNG_HEAD:]


@contextmanager
def _press(figure: Figure) -> Iterator[tuple[Path, Callable[..., bytes]]]:
    """A folder with the figure's fonts, and a function that compiles pages there."""
    texts = {(text.text, text.bold) for page in figure.pages for text in page.texts()}
    with font_folder(figure.fonts, texts) as (folder, families):
        shared = {"title": figure.description, "families": families, "lang": figure.fonts.script, "dash": DASH}
        yield folder, lambda pages, **options: compiled(TEMPLATE, shared | {"pages": pages}, folder, **options)


def _ink(page: Scene, as_svg: bool) -> dict[str, Any]:
    """Shapes reach a PDF twice as fast as one SVG drawing; for a PNG, Typst would keep a second bitmap of that."""
    words: dict[tuple[str, float, str, bool], int] = {}  # each distinct text is built once, and placed by number
    texts, shapes = [], []
    for group in page.groups:
        for mark in group.marks:
            if isinstance(mark, Text):
                word = words.setdefault((mark.text, mark.size, mark.colour, mark.bold), len(words))
                texts.append((group.x + mark.x, group.y + mark.y, word))
            elif not as_svg:
                shapes.append((group.x, group.y, mark))
    ink = {"size": (page.width, page.height), "background": page.background, "words": list(words), "texts": texts}
    return ink | ({"drawing": svg.shapes(page)} if as_svg else {"shapes": shapes})


def _links(page: Scene) -> dict[str, Any]:
    links = [(one.x, one.y, one.width, one.height, *one.link) for one in page.groups if one.link]
    return {"size": (page.width, page.height), "links": links, "bookmarks": page.bookmarks}


def compiled(template: Path, given: object, fonts: Path, own_fonts: bool = False, **options: Any) -> bytes:
    """Compile a template that finds `given` as JSON in `sys.inputs.given`. `own_fonts` adds Typst's to the folder's."""
    compiler = typst.Compiler(
        template.read_bytes(),
        root=fonts,
        font_paths=typst.Fonts(False, own_fonts, [fonts]),
        sys_inputs={"given": msgspec.json.encode(given).decode()},
    )
    made = compiler.compile(**options)
    assert isinstance(made, bytes), "a picture has one page"
    return made
