"""A scene as PowerPoint's shapes: each card a group, and each edge a connector that is glued to two cards."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from math import dist
from typing import ClassVar, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from treeviz.figure.pen import BASELINE
from treeviz.figure.scene import Box, Group, Line, Mark, Point, Scene, Text

CARDS = {"split", "leaf", "fold", "rest"}
# The points of a rectangle that take a connector, in PowerPoint's order: top, left, bottom and right.
SITES = ((0.5, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 0.5))
# Distances under this many points are not seen.
NEAR = 0.6
# As a share of a connector's way.
MOST_OFF_CENTRE = 0.1
# Of a text's box, in ems. Calibri centred in it has its baseline where ours is.
TEXT_HEIGHT = 1.22


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def at(self, across: float, down: float) -> Point:
        return self.x + across * self.width, self.y + down * self.height

    def distance(self, point: Point) -> float:
        x, y = point
        return dist(point, (min(max(x, self.x), self.x + self.width), min(max(y, self.y), self.y + self.height)))


def around(points: Iterable[Point]) -> Area:
    xs, ys = zip(*points, strict=True)
    return Area(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


class Shape(NamedTuple):
    id: int
    name: str
    kind: str  # "text", "box" or "line"
    area: Area
    mark: Mark
    # The slide, counted from 1, that a click leads to.
    link: int | None = None


class ShapeGroup(Struct):
    kind: ClassVar[str] = "group"
    id: int
    name: str
    members: list[Shape]

    @property
    def area(self) -> Area:
        return around(member.area.at(corner, corner) for member in self.members for corner in (0, 1))


class Site(NamedTuple):
    shape: int
    side: int
    point: Point
    # The shape's own number for it. An ellipse has eight sites, and a box four.
    number: int


class Route(NamedTuple):
    """A preset connector leaves the top left corner of its area to the right. It is flipped, and then turned."""

    preset: str
    area: Area
    degrees: int
    flip_across: bool
    flip_down: bool
    # Of a connector with two corners: the share of the way at which they lie.
    bend: float | None


class Connector(Struct):
    kind: ClassVar[str] = "connector"
    id: int
    name: str
    start: Site
    end: Site
    route: Route
    line: Line
    has_arrow: bool


class SlideShapes:
    """The shapes of a page whose top left corner is at `left` and `top` on the slide."""

    def __init__(self, page: Scene, left: float, top: float, first_id: int) -> None:
        self._ids = count(first_id)
        groups = [group.moved(left, top) for group in page.groups if group.marks]
        # A page may hold several trees, or a node twice, so a node's number alone does not say which card is meant.
        self._cards: dict[int | None, list[tuple[Area, ShapeGroup]]] = defaultdict(list)
        cards = {index: self._group(group) for index, group in enumerate(groups) if group.role in CARDS}
        for index, card in cards.items():
            group = groups[index]
            self._cards[group.node].append((Area(group.x, group.y, group.width, group.height), card))
        self.shapes: list[Shape | ShapeGroup | Connector] = []
        for index, group in enumerate(groups):
            if index in cards:
                self.shapes.append(cards[index])
            elif group.role == "label" and group.node in self._cards:  # it moves with its card
                self._card(group.node, (group.x + group.width / 2, group.y + group.height)).members += self._marks(
                    group
                )
            elif group.role == "edge" and group.parent in self._cards and group.node in self._cards:
                self.shapes.append(self._connector(group))
            else:
                self.shapes += [self._group(group)] if group.marks[1:] else self._marks(group)

    def _group(self, group: Group) -> ShapeGroup:
        name = group.role if group.node is None else f"{group.role} {group.node}"
        return ShapeGroup(next(self._ids), name, self._marks(group))

    def _marks(self, group: Group) -> list[Shape]:
        shapes = []
        for mark in group.marks:
            kind = type(mark).__name__.lower()
            (x, y, width, height) = _area(mark)
            area = Area(group.x + x, group.y + y, width, height)
            name = mark.text if isinstance(mark, Text) else kind
            shapes.append(Shape(next(self._ids), name, kind, area, mark, group.link[0] if group.link else None))
        return shapes

    def _card(self, node: int | None, near: Point) -> ShapeGroup:
        return min(self._cards[node], key=lambda entry: entry[0].distance(near))[1]

    def _connector(self, edge: Group) -> Connector:
        line, *others = edge.marks
        assert isinstance(line, Line)
        points = [(edge.x + x, edge.y + y) for x, y in line.points]
        parent = self._card(edge.parent, points[0])
        child = self._card(edge.node, points[-1])
        # Past a label that interrupts it, an edge goes on as a curve, which moves with the label and the card.
        # Any other line is an arrowhead.
        runs = [mark for mark in others if isinstance(mark, Line) and mark.curved]
        child.members += self._marks(replace(edge, marks=runs))
        sides = (_side(points), _side(points[::-1]))
        ends = [points[0], points[-1]]
        bend = _bend(points, sides)
        if bend is not None and 0 < bend < 1 and abs(bend - 0.5) > MOST_OFF_CENTRE and others == runs:
            # LibreOffice bends a connector halfway, which may be on a label. So the longer leg starts as a plain line.
            at = int(bend < 0.5)
            axis = 1 - sides[0] % 2
            x, y = ends[at]
            shift = (2 * bend - 1) * (points[-1][axis] - points[0][axis])
            ends[at] = (x, y + shift) if axis else (x + shift, y)
            bend = 0.5
            leg = replace(line, points=[(x, y), ends[at]], curved=False)
            (parent, child)[at].members += self._marks(replace(edge, x=0, y=0, marks=[leg]))
        start, end = map(self._site, (parent, child), ends, sides)
        name = f"edge {edge.parent} to {edge.node}"
        return Connector(next(self._ids), name, start, end, _route(start, end, bend), line, others != runs)

    def _site(self, card: ShapeGroup, end: Point, side: int) -> Site:
        """Where a connector that ends at this point is glued."""
        x, y = end
        for member in card.members:
            if member.kind == "box" and dist(point := member.area.at(*SITES[side]), (x, y)) < NEAR:
                return Site(member.id, side, point, 2 * side if getattr(member.mark, "oval", False) else side)
        # The line ends at a label, or off the middle of a side, so the card gets an unseen shape to hold it there.
        area = Area(x - SITES[side][0], y - SITES[side][1], 1, 1)
        card.members.append(Shape(next(self._ids), "glue point", "box", area, Box(*area, None)))
        return Site(card.members[-1].id, side, (x, y), side)


def _area(mark: Mark) -> Area:
    if isinstance(mark, Text):
        height = TEXT_HEIGHT * mark.size
        return Area(mark.x, mark.y - BASELINE * mark.size - height / 2, mark.width, height)
    return Area(mark.x, mark.y, mark.width, mark.height) if isinstance(mark, Box) else around(mark.points)


def _side(points: Sequence[Point]) -> int:
    """The side of its card that a line leaves, as an index of `SITES`."""
    x, y = points[0]
    dx, dy = next(((u - x, v - y) for u, v in points if dist((x, y), (u, v)) > 0.01), (0.0, 1.0))
    if abs(dx) > abs(dy):
        return 3 if dx > 0 else 1
    return 2 if dy > 0 else 0


def _bend(points: Sequence[Point], sides: tuple[int, int]) -> float | None:
    """Of a line between parallel sides: the share of its way at which it crosses over, on average."""
    turned = [point if sides[0] % 2 else point[::-1] for point in points]
    along, across = (last - first for first, last in zip(turned[0], turned[-1], strict=True))
    if sides[0] % 2 != sides[1] % 2 or min(abs(along), abs(across)) < NEAR:
        return None
    moves = [((one[0] + other[0]) / 2, abs(other[1] - one[1])) for one, other in pairwise(turned)]
    crossing = sum(place * length for place, length in moves) / sum(length for _, length in moves)
    return (crossing - turned[0][0]) / along


def _route(start: Site, end: Site, bend: float | None) -> Route:
    """PowerPoint reroutes only its preset connectors, so an edge becomes the elbow that is most like it."""
    (x, y) = start.point
    (u, v) = end.point
    is_upright = start.side % 2 == 0
    along, across = (v - y, x - u) if is_upright else (u - x, v - y)
    area = Area((x + u - abs(along)) / 2, (y + v - abs(across)) / 2, abs(along), abs(across))
    if bend is not None:
        preset = "bentConnector3"
    else:
        preset = "straightConnector1" if min(area.width, area.height) < 2 * NEAR else "bentConnector2"
    return Route(preset, area, 90 if is_upright else 0, along < 0, across < 0, bend)


def steps(line: Line) -> list[tuple[str, Sequence[Point]]]:
    """The steps of a line's path, from the corner of its area."""
    area = around(line.points)
    size = 3 if line.curved else 1
    start, *rest = [(x - area.x, y - area.y) for x, y in line.points]
    verb = "cubicBezTo" if line.curved else "lnTo"
    return [("moveTo", [start]), *((verb, rest[at : at + size]) for at in range(0, len(rest), size))]


def rounding(box: Box) -> int:
    """The radius of a box's corners, in hundred-thousandths of its shorter side."""
    return round(100_000 * box.radius / max(min(box.width, box.height), 2 * box.radius))
