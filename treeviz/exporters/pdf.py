"""PNG and TIFF: a figure's PDF, turned into pixels by PDFium."""

import os
import struct
import zlib
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from treeviz.errors import OutputError
from treeviz.exporters.fontfiles import scratch_folder
from treeviz.exporters.pdf_document import pdf
from treeviz.figure.scene import Figure
from treeviz.options.spelling import option

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 250_000_000
MAX_PIXELS_A_SIDE = 32_767
# The signature and the header chunk, which come first in every PNG file.
PNG_HEAD = 33
PNG_COLOUR_TYPES = {"RGB": 2, "RGBA": 6}

# PDFium serves one thread at a time, and a process must not fork while it is at work.
_turn = Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release)


class Pixels(NamedTuple):
    """Rows from the top, with a byte for each letter of `mode`: RGB or RGBA."""

    mode: str
    width: int
    height: int
    data: memoryview

    def image(self) -> "Image":
        from PIL.Image import frombytes

        return frombytes(self.mode, (self.width, self.height), self.data)


def png(figure: Figure, dpi: float) -> bytes:
    """Pillow would take four times as long, in trying filters that gain nothing on flat colours."""
    mode, width, height, data = _pixels(figure, dpi)
    packer, row = zlib.compressobj(3), width * len(mode)
    rows = [packer.compress(b"\0" + data[start : start + row]) for start in range(0, len(data), row)]
    header = struct.pack(">IIBBxxx", width, height, 8, PNG_COLOUR_TYPES[mode])
    chunks = [_chunk(b"IHDR", header), _chunk(b"IDAT", b"".join([*rows, packer.flush()])), _chunk(b"IEND", b"")]
    return with_dpi(b"".join([b"\x89PNG\r\n\x1a\n", *chunks]), dpi)


def tiff(figure: Figure, dpi: float) -> bytes:
    """With LZW, the lossless compression that journals ask for."""
    # Saved to memory, a TIFF can have a byte of padding that is never set, and so differs from run to run.
    with scratch_folder() as folder:
        _pixels(figure, dpi).image().save(path := folder / "figure.tiff", dpi=(dpi, dpi), compression="tiff_lzw")
        return path.read_bytes()


def _pixels(figure: Figure, dpi: float) -> Pixels:
    (page,) = figure.pages
    check_pixels(page.width, page.height, dpi)
    (pixels,), _ = page_pixels(pdf(figure), dpi, 1, transparent=page.background is None)
    return pixels


def page_pixels(data: bytes, dpi: float, most: int, transparent: bool = False) -> tuple[list[Pixels], int]:
    """The first pages of a PDF, and how many it has."""
    import pypdfium2

    paper, pages = (255, 255, 255, 0 if transparent else 255), []
    with _turn, pypdfium2.PdfDocument(data) as document:
        for index in range(min(most, len(document))):
            page = document[index]
            # The sides are rounded up, so a hair is taken off for one that is a whole number of pixels.
            bitmap = page.render(dpi / 72 * (1 - 1e-6), fill_color=paper, rev_byteorder=True)
            pages.append(Pixels(bitmap.mode, bitmap.width, bitmap.height, memoryview(bitmap.buffer).cast("B")))
            bitmap.close()  # the buffer is Python's, and outlives it
        return pages, len(document)


def check_pixels(width: float, height: float, dpi: float) -> None:
    """Refuse a picture, of this size in points, that viewers could not open."""
    most = int(72 * min(MAX_PIXELS_A_SIDE / max(width, height), (MAX_PIXELS / (width * height)) ** 0.5))
    if dpi > most:
        size = f"{width * dpi / 72:,.0f} × {height * dpi / 72:,.0f} pixels"
        remedy = f"use {option('dpi', most)} or less, a smaller size, or a PDF"
        raise OutputError(f"a picture of {size} is too large to open; {remedy}")


def with_dpi(image: bytes, dpi: float) -> bytes:
    """The PNG with its resolution recorded, so that a word processor places it at its true size."""
    per_metre = round(dpi / 0.0254)
    return image[:PNG_HEAD] + _chunk(b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1)) + image[PNG_HEAD:]


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
