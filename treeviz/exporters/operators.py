"""A scene in PDF's drawing operators, with y running down. EPS defines the same names, and so shares them."""

from collections.abc import Callable
from functools import lru_cache

from treeviz.figure.scene import DASH, Box, Line, Point, Scene, Text

# How far from its corner a quarter circle's control points lie, in radii.
CORNER = 1 - 0.5523


def operators(page: Scene, written: Callable[[Text], str]) -> str:
    """`written` gives the operators of a text."""
    lines = [f"1 0 0 -1 0 {page.height:.3f} cm 1 j"]
    if page.background:
        # It reaches past the page, whose edge may lie inside a pixel.
        lines.append(_box(Box(-1, -1, page.width + 2, page.height + 2, page.background)))
    for group in page.groups:
        lines.append(f"q 1 0 0 1 {group.x:.2f} {group.y:.2f} cm")
        for mark in group.marks:
            if type(mark) is Text:
                lines.append(written(mark))
            elif type(mark) is Box:
                lines.append(_box(mark))
            elif type(mark) is Line:
                lines.append(
                    f"{_pen(mark.stroke, mark.thickness, mark.dashed)} {_path(tuple(mark.points), mark.curved)}"
                )
        lines.append("Q")
    return "\n".join(lines)


@lru_cache(maxsize=1024)
def rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.4f}".rstrip("0") + "0" for part in bytes.fromhex(colour[1:]))


def _box(box: Box) -> str:
    if box.radius or box.oval:
        path = _rounded(box.x, box.y, box.width, box.height, box.radius, box.oval)
    else:
        path = _square(box)
    fill = f"{rgb(box.fill)} rg " if box.fill else ""
    if box.stroke and box.thickness:
        return f"{fill}{_pen(box.stroke, box.thickness, box.dashed)} {path} {'B' if fill else 'S'}"
    return f"{fill}{path} f" if fill else ""


def _square(box: Box) -> str:
    """One side is a straight curve. PDFium grows a rectangle to whole pixels, which closes the gaps in a class bar."""
    left = f"{box.x:.2f}"
    right = f"{box.x + box.width:.2f}"
    top = f"{box.y:.2f}"
    bottom = f"{box.y + box.height:.2f}"
    start = f"{left} {top}"
    last = f"{left} {bottom}"
    return f"{start} m {right} {top} l {right} {bottom} l {last} l {last} {start} {start} c h"


@lru_cache(maxsize=1024)
def _rounded(x: float, y: float, width: float, height: float, radius: float, is_oval: bool) -> str:
    across, down = Box(x, y, width, height, None, radius=radius, oval=is_oval).radii
    x0, x1, x2, x3, x4, x5 = _stops(x, width, across)
    y0, y1, y2, y3, y4, y5 = _stops(y, height, down)
    return (
        f"{x2} {y0} m {x3} {y0} l {x4} {y0} {x5} {y1} {x5} {y2} c {x5} {y3} l {x5} {y4} {x4} {y5} {x3} {y5} c\n"
        f"{x2} {y5} l {x1} {y5} {x0} {y4} {x0} {y3} c {x0} {y2} l {x0} {y1} {x1} {y0} {x2} {y0} c h"
    )


@lru_cache(maxsize=1024)
def _stops(start: float, side: float, radius: float) -> list[str]:
    """Along one axis: a side, a control point and the end of a corner, then the same from the far side."""
    return [f"{start + step:.2f}" for step in (0, CORNER * radius, radius, side - radius, side - CORNER * radius, side)]


@lru_cache(maxsize=512)
def _path(points: tuple[Point, ...], is_curved: bool) -> str:
    start, *rest = [f"{x:.2f} {y:.2f}" for x, y in points]
    if is_curved:
        steps = [f"{rest[at]} {rest[at + 1]} {rest[at + 2]} c" for at in range(0, len(rest), 3)]
    else:
        steps = [f"{point} l" for point in rest]
    return "\n".join([f"{start} m", *steps, "S"])


@lru_cache(maxsize=256)
def _pen(colour: str, thickness: float, dashed: bool) -> str:
    return f"{rgb(colour)} RG {thickness:.2f} w [{f'{DASH[0]} {DASH[1]}' if dashed else ''}] 0 d"
