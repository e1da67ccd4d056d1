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
        width, height = _png_points(file, data)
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


def _picture(file: str, width: float, height: float, text: float) -> Picture:
    least = width * min(CSS_SCALE, LEAST_TEXT / text)
    return Picture(file, round(width * SCREEN_SCALE), round(height * SCREEN_SCALE), round(least))


def _png_points(file: str, data: bytes) -> tuple[float, float]:
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(io.BytesIO(data)) as image:
            dpi = image.info.get("dpi", (0,))[0] or USUAL_DPI
            return image.width * 72 / dpi, image.height * 72 / dpi
    except SyntaxError:  # Pillow's word for a file of another kind
        raise OutputError(f"{file} is not a PNG file") from None
