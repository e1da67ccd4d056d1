"""The line into a card, as thick as its share of the samples."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import copysign, dist

from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Group, Line, Point
from treeviz.figure.view import View

# In ems: the thickness that all the samples add to a curve and to an elbow, which runs closer to text.
CURVE_GAIN, ELBOW_GAIN, ELBOW_RADIUS = 0.46, 0.26, 0.45
ARROWHEAD = 0.5


def edge(styled: StyledTree, view: View, index: int, runs: Iterable[Sequence[Point]], em: float, gain: float) -> Group:
    """The edge into a view's card. Each run is a curve; there are two where a label interrupts it."""
    item = view.items[index]
    colour, share = styled.edge(styled.card(item))
    thickness = (_least(styled, colour) + gain * share) * em
    lines = [Line(points, colour, thickness, True, item.node in styled.emphasis.ghosted) for points in runs]
    if styled.style.cards == "plain":
        lines.append(Line(_arrowhead(lines[-1].points, em), colour, thickness))
    return Group(0, 0, 0, 0, lines, "edge", item.node, parent=view.items[view.parents[index]].node)


def fork(styled: StyledTree, card: Card, parent: int, start: Point, way: Point, em: float, ink: str) -> Group:
    """The edge that leaves a card at `start`, on its right, and goes so far across and down to the next one's left."""
    colour, share = styled.edge(card, ink)
    thickness = (_least(styled, colour) + ELBOW_GAIN * share) * em
    # In tenths of a point, so that edges share their shapes.
    points = _forked(way[0], way[1] // 0.1 * 0.1 + 0.05, em)
    line = Line(points, colour, thickness // 0.1 * 0.1 + 0.05, True, card.item.node in styled.emphasis.ghosted)
    return Group(start[0], start[1], 0, 0, (line,), "edge", card.item.node, None, parent)


@lru_cache(maxsize=512)
def _forked(across: float, down: float, em: float) -> tuple[Point, ...]:
    """Straight on, round a corner, along the middle, round another, and straight on."""
    if abs(down) < 0.1:
        return (0.0, 0.0), (0.0, 0.0), (across, 0.0), (across, 0.0)
    middle = across / 2
    radius = min(ELBOW_RADIUS * em, middle, abs(down) / 2)
    turn = copysign(radius, down)
    first = (middle - radius, 0.0), (middle - 0.45 * radius, 0.0), (middle, 0.45 * turn), (middle, turn)
    second = (
        (middle, down - turn),
        (middle, down - 0.45 * turn),
        (middle + 0.45 * radius, down),
        (middle + radius, down),
    )
    corners = (*first, first[-1], second[0], *second)
    if radius == middle:
        return corners
    return (0.0, 0.0), (0.0, 0.0), first[0], *corners, second[-1], (across, down), (across, down)


def _least(styled: StyledTree, colour: str) -> float:
    """In ems, the thickness of an edge that no samples take."""
    return 0.18 if colour == styled.theme.accent else 0.08


def path_on_top(styled: StyledTree, edges: Iterable[Group]) -> list[Group]:
    """Edges share stretches, where a row's path must not be covered."""
    if not styled.emphasis.path:
        return list(edges)
    return sorted(edges, key=lambda one: getattr(one.marks[0], "stroke", None) == styled.theme.accent)


def elbow(corners: Sequence[Point], em: float) -> list[Point]:
    """The curve along these straight stretches, with its corners rounded."""
    corners = [corner for at, corner in enumerate(corners) if not at or dist(corner, corners[at - 1]) > 0.01]
    points = [corners[0]]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        radius = min(ELBOW_RADIUS * em, dist(before, corner) / 2, dist(corner, after) / 2)
        start = _toward(corner, before, radius)
        end = _toward(corner, after, radius)
        points += [points[-1], start, start, _toward(corner, before, 0.45 * radius)]
        points += [_toward(corner, after, 0.45 * radius), end]
    return [*points, points[-1], corners[-1], corners[-1]]


def _arrowhead(points: Sequence[Point], em: float) -> list[Point]:
    """Two barbs at the end of a line."""
    tip = points[-1]
    x, y = _toward(tip, next(point for point in reversed(points) if dist(point, tip) > 0.01), ARROWHEAD * em)
    across, down = 0.45 * (tip[1] - y), 0.45 * (x - tip[0])
    return [(x + across, y + down), tip, (x - across, y - down)]


def _toward(start: Point, end: Point, length: float) -> Point:
    share = length / dist(start, end)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
