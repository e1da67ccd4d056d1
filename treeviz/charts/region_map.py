"""A tree's answers as tinted boxes on a plane, with the borders between them and their names."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from treeviz.charts.plane import Plane
from treeviz.figure.colours import lightness, mix
from treeviz.figure.scene import Box, Line, Mark
from treeviz.model.segments import Floats

# Past so many boxes, lines between equal answers are left out; and then all lines, which would hide the boxes.
MOST_OUTLINED, MOST_BORDERED = 80, 1500
# Where a name is tried in its box, as shares of the free room.
SPOTS = np.array(sorted(product(np.linspace(0, 1, 9), repeat=2), key=lambda spot: np.hypot(*np.subtract(spot, 0.5))))
# In ems from the nearest row: far enough not to be taken for that row's label, and the least that will do.
CLEAR, NEAREST = 2.0, 0.7
MOST_NAMED = 40


class Tile(NamedTuple):
    """A box on the page: its two ends across, then down. Its answer is None where the tree has none."""

    ends: tuple[tuple[float, float], tuple[float, float]]
    answer: float | None

    @property
    def sides(self) -> tuple[float, float]:
        (left, right), (top, bottom) = self.ends
        return right - left, bottom - top


class Border(NamedTuple):
    """A line at `level` along the side `side`, which runs from `start` to `end` along the other."""

    side: int
    level: float
    start: float
    end: float
    parts_answers: bool

    def line(self, colour: str, thickness: float, dashed: bool = False) -> Line:
        points = [(own, self.level) if self.side else (self.level, own) for own in (self.start, self.end)]
        return Line(points, colour, thickness, dashed=dashed)


def borders(tiles: Sequence[Tile]) -> Iterator[Border]:
    """Wherever two tiles touch."""
    for side in (0, 1):
        meeting: dict[float, tuple[list[Tile], list[Tile]]] = defaultdict(lambda: ([], []))
        for tile in sorted(tiles, key=lambda tile: tile.ends[1 - side]):
            meeting[tile.ends[side][1]][0].append(tile)
            meeting[tile.ends[side][0]][1].append(tile)
        for level, (before, after) in meeting.items():
            while before and after:
                one, other = before[-1].ends[1 - side], after[-1].ends[1 - side]
                if (start := max(one[0], other[0])) < (end := min(one[1], other[1])):
                    yield Border(side, level, start, end, before[-1].answer != after[-1].answer)
                (before if one[0] >= other[0] else after).pop()


def filled(tiles: Sequence[Tile], fill: Callable[[float | None], str]) -> list[Mark]:
    """Among tiles too many to outline, each has a rim of its own colour, so that no seam shows."""
    rim = 0.2 if len(tiles) > MOST_OUTLINED else 0.0
    return [
        Box(tile.ends[0][0], tile.ends[1][0], *tile.sides, fill(tile.answer), fill(tile.answer) if rim else None, rim)
        for tile in tiles
    ]


def outlined(plane: Plane, found: Sequence[Border], count: int, strong: bool) -> list[Mark]:
    theme, few = plane.canvas.theme, count <= MOST_OUTLINED
    faint = [one.line(mix(theme.background, theme.border, 0.6), 0.4) for one in found if few and not one.parts_answers]
    look = (theme.ink if strong else theme.background, 0.9 if few else 0.35)
    return [*faint, *(one.line(*look) for one in found if one.parts_answers and count <= MOST_BORDERED)]


def named(
    plane: Plane, tiles: Sequence[Tile], rows: Floats, name: Callable[[float], str], fill: Callable[[float], str]
) -> list[Mark]:
    """Each answer, once, in the largest of its boxes that has a place clear of the rows."""
    pen, theme = plane.canvas.pen, plane.canvas.theme
    marks: list[Mark] = []
    said: set[float] = set()
    for tile in sorted(tiles, key=lambda tile: -tile.sides[0] * tile.sides[1])[:MOST_NAMED]:
        if tile.answer is None or tile.answer in said:
            continue
        lines = pen.wrap(name(tile.answer), max(tile.sides[0] - pen.em, 4 * pen.em), True, most=2, stretch=9)
        size = np.array([max(pen.width(line, True) for line in lines), len(lines) * pen.line])
        free = np.array(tile.sides) - size - 0.5 * pen.em
        if free.min() < 0 or lines[-1][-1] == "…":
            continue
        middles = np.array(tile.ends)[:, 0] + 0.25 * pen.em + size / 2 + free * SPOTS
        clear = (np.abs(rows - middles[:, None]) - size / 2).max(axis=2).min(axis=1).clip(None, CLEAR * pen.em)
        if clear.max() >= NEAREST * pen.em:
            x, y = middles[clear.argmax()].tolist()
            ground = lightness(fill(tile.answer))
            ink = max(theme.ink, theme.background, key=lambda one: abs(lightness(one) - ground))
            marks += pen.lines(x, y - len(lines) * pen.line / 2, lines, ink, True, "middle")
            said.add(tile.answer)
    return marks
