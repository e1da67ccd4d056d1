"""A shape for each class, so that rows can be told apart without colour."""

from math import cos, pi, sin

from treeviz.charts.canvas import dot
from treeviz.figure.scene import Box, Line, Mark, Point

# After the circle: each polygon's corners, the turn of its first corner from the top, and its size beside the circle.
POLYGONS = ((3, 0.0, 1.35), (4, 0.125, 1.2), (4, 0.0, 1.25), (3, 0.5, 1.35), (3, 0.25, 1.35), (3, 0.75, 1.35))


def marker(shape: int, at: Point, radius: float, fill: str, stroke: str) -> list[Mark]:
    rim, shape = min(0.55, 0.2 * radius), shape % (len(POLYGONS) + 1)
    if not shape:
        return [dot(at, radius, fill, stroke, rim)]
    corners, turn, size = POLYGONS[shape - 1]
    if (corners, turn) == (4, 0.125):
        half = 0.88 * radius
        return [Box(at[0] - half, at[1] - half, 2 * half, 2 * half, fill, stroke, rim)]
    # A scene fills only boxes, so a polygon is a smaller one whose stroke is thick enough to close its middle.
    reach = 0.72 * size * radius
    angles = [2 * pi * (turn + corner / corners) for corner in range(corners + 2)]
    points = [(at[0] + reach * sin(angle), at[1] - reach * cos(angle)) for angle in angles]
    thickness = 0.56 * size * radius
    return [Line(points, stroke, thickness + rim), Line([*points, at], fill, thickness - rim), dot(at, reach / 2, fill)]
