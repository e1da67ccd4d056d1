"""How large a picture is on a web page, and how far it may shrink before the page scrolls it instead."""

import io
import re
from typing import NamedTuple

from treeviz.errors import OutputError

# Pixels to a point, at which a figure's 8 pt text reads well on a screen, and at which a browser shows an SVG file.
SCREEN_SCALE, CSS_SCALE = 1.6, 4 / 3
# The height in pixels of the smallest text that is still readable, and the size in points of text that names none.
LEAST_TEXT, USUAL_TEXT = 9.5, 8.0
# For a bitmap that names no resolution.
USUAL_DPI = 96


class Picture(NamedTuple):
    file: str
    # In pixels.
    width: int
    height: int
    least_width: int
    # How far across and down the root's card is, from 0 to 1: the part to show first.
    root: tuple[float, float] = (0.0, 0.0)


def measured(file: str, data: bytes) -> Picture:
    """The sizes of an SVG or PNG file."""
    if not file.endswith(".svg"):
        width, height = _png_points(data)
        return _picture(file, width, height, USUAL_TEXT)
    box = re.search(rb'<svg\b[^>]*\bviewBox=["\']\S+?[ ,]+\S+?[ ,]+([\d.]+)[ ,]+([\d.]+)', data)
    box = box or re.search(rb'<svg\b(?=[^>]*\swidth=["\']([\d.]+))(?=[^>]*\sheight=["\']([\d.]+))', data)
    if not box or not (width := float(box[1])):
        raise OutputError(f"{file} has no viewBox to give its size")
    text = min(filter(None, map(float, re.findall(rb' font-size="([\d.]+)"', data))), default=USUAL_TEXT)
    picture, height = _picture(file, width, float(box[2]), text), float(box[2]) or 1.0
    if root := re.search(rb'data-node="0" transform="translate\(([\d.]+) ([\d.]+)', data):
        return picture._replace(root=(round(float(root[1]) / width, 3), round(float(root[2]) / height, 3)))
    return picture


def refuse_damaged(file: str, data: bytes) -> None:
    """Raise OutputError for a ready-made file that is empty, or a picture that no viewer would show whole."""
    if not data.strip():
        raise OutputError(f"{file} is empty")
    is_whole = {"svg": _is_xml, "png": _is_whole_png, "pdf": _is_whole_pdf}.get(file.rpartition(".")[2])
    if is_whole and not is_whole(data):
        raise OutputError(f"{file} is damaged or cut short; make it again")


def _is_xml(data: bytes) -> bool:
    from xml.parsers import expat

    try:
        expat.ParserCreate().Parse(data, True)
    except expat.ExpatError:
        return False
    return True


def _is_whole_png(data: bytes) -> bool:
    from PIL.PngImagePlugin import PngImageFile

    try:
        PngImageFile(io.BytesIO(data)).verify()
    except (SyntaxError, OSError):
        return False
    return True


def _is_whole_pdf(data: bytes) -> bool:
    """Readers look for the header and the last marker within 1,024 bytes of each end."""
    return b"%PDF-" in data[:1024] and b"%%EOF" in data[-1024:]


def _picture(file: str, width: float, height: float, text: float) -> Picture:
    least = width * min(CSS_SCALE, LEAST_TEXT / text)
    return Picture(file, round(width * SCREEN_SCALE), round(height * SCREEN_SCALE), round(least))


def _png_points(data: bytes) -> tuple[float, float]:
    from PIL.PngImagePlugin import PngImageFile

    with PngImageFile(io.BytesIO(data)) as image:
        dpi = image.info.get("dpi", (0,))[0] or USUAL_DPI
        return image.width * 72 / dpi, image.height * 72 / dpi
