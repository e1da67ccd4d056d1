"""Cards joined by curves, top-down or left to right. Each depth has its own band, and curves keep between bands."""

from typing import NamedTuple

from treeviz.figure.cards import Cards, SizedMarks
from treeviz.figure.layout import Links, placed
from treeviz.figure.scene import Drawing, Group, Line, Point
from treeviz.figure.tidy import tidy
from treeviz.figure.view import View

NO_LABEL = SizedMarks(0.0, 0.0, ())
MOST_AIR = 4.5  # ems


class Spot(NamedTuple):
    """A label's and a card's top left corners, and where edges arrive and leave."""

    label: Point
    card: Point
    entry: Point
    exit: Point


class Placement(NamedTuple):
    width: float
    height: float
    spots: list[Spot]
    # Where the band of each depth starts and ends, along the direction of growth.
    bands: list[tuple[float, float]]


class Diagram:
    """`air` is extra room between bands, in points."""

    def __init__(self, cards: Cards, name: str, air: float = 0.0) -> None:
        self.cards, self.name, self.pen, self._air = cards, name, cards.pen, air
        self._down = name == "down"
        self._room = cards.proportions.padding * cards.pen.em

    def size(self, view: View) -> tuple[float, float]:
        placement = self._place(view)
        return placement.width, placement.height

    def draw(self, view: View, links: Links) -> Drawing:
        styled, placement = self.cards.styled, self._place(view)
        edges, groups = [], []
        for index, (item, label, spot) in enumerate(zip(view.items, self._labels(view), placement.spots, strict=True)):
            if index:
                colour, share = styled.edge(item)
                depth, start = view.depths[index], placement.spots[view.parents[index]].exit
                points = self._curve(start, placement.bands[depth - 1][1], placement.bands[depth][0], spot.entry)
                bold = colour == styled.theme.accent
                line = Line(points, colour, ((0.18 if bold else 0.08) + 0.46 * share) * self.pen.em, curved=True)
                edges.append(
                    (bold, Group(0, 0, 0, 0, [line], "edge", item.node, parent=view.items[view.parents[index]].node))
                )
                groups.append(Group(*spot.label, label.width, label.height, label.marks, "label", item.node))
            groups.append(placed(styled, self.pen, item, self.cards.card(item), *spot.card, links))
        edges.sort(key=lambda edge: edge[0])
        return Drawing(placement.width, placement.height, [*(edge for _, edge in edges), *groups])

    def loosened(self, view: View, spare_width: float, spare_height: float) -> "Diagram":
        """The same diagram, with some of the spare room given to its curves."""
        spare = (spare_height if self._down else spare_width) / max(1, *view.depths)
        return Diagram(self.cards, self.name, min(max(spare, 0.0), MOST_AIR * self.pen.em))

    def _labels(self, view: View) -> list[SizedMarks]:
        return [NO_LABEL, *(self.cards.label(item, self._down) for item in view.items[1:])]

    def _place(self, view: View) -> Placement:
        blocks = list(zip(self._labels(view), map(self.cards.card, view.items), strict=True))
        return self._place_down(view, blocks) if self._down else self._place_right(view, blocks)

    def _place_down(self, view: View, blocks: list[tuple[SizedMarks, SizedMarks]]) -> Placement:
        halves = [max(label.width, card.width) / 2 for label, card in blocks]
        gap = 1.4 * self._room + 0.1 * self.pen.em
        across, width = self._across(view, list(zip(halves, halves, strict=True)), gap, 1.35 * gap)
        above = _greatest(view.depths, [label.height for label, _ in blocks])
        below = _greatest(view.depths, [card.height for _, card in blocks])
        bands = self._bands(view, across, [one + other for one, other in zip(above, below, strict=True)])
        spots = []
        for x, depth, (label, card) in zip(across, view.depths, blocks, strict=True):
            top = bands[depth][0] + above[depth]
            corner = (x - label.width / 2, top - label.height)
            spots.append(Spot(corner, (x - card.width / 2, top), (x, corner[1] - 0.1), (x, top + card.height)))
        return Placement(width, bands[-1][1], spots, bands)

    def _place_right(self, view: View, blocks: list[tuple[SizedMarks, SizedMarks]]) -> Placement:
        reach = [(label.height + card.height / 2, card.height / 2) for label, card in blocks]
        gap = 0.9 * self._room + 0.1 * self.pen.em
        across, height = self._across(view, reach, gap, 1.3 * gap)
        inset = self._room
        widths = [max(label.width + inset, card.width) for label, card in blocks]
        bands = self._bands(view, across, _greatest(view.depths, widths))
        spots = []
        for y, depth, (label, card) in zip(across, view.depths, blocks, strict=True):
            x, top = bands[depth][0], y - card.height / 2
            spots.append(Spot((x + inset, top - label.height), (x, top), (x, y), (x + card.width, y)))
        return Placement(bands[-1][1], height, spots, bands)

    @staticmethod
    def _across(view: View, reach: list[tuple[float, float]], gap: float, kin_gap: float) -> tuple[list[float], float]:
        positions = tidy(view.parents, reach, gap, kin_gap)
        start = min([position - before for position, (before, _) in zip(positions, reach, strict=True)])
        end = max([position + after for position, (_, after) in zip(positions, reach, strict=True)])
        return [position - start for position in positions], end - start

    def _bands(self, view: View, across: list[float], depths: list[float]) -> list[tuple[float, float]]:
        """Curves that travel far get more room, so that they do not run flat and merge."""
        em = self.pen.em
        travel = _greatest(view.depths, [abs(own - across[up]) for own, up in zip(across, view.parents, strict=True)])
        bands = [(0.0, depths[0])]
        for far, depth in zip(travel[1:], depths[1:], strict=True):
            start = bands[-1][1] + 0.6 * em + 2.2 * self._room + min(0.16 * far * self._room / em, 9 * self._room)
            bands.append((start + self._air, start + self._air + depth))
        return bands

    def _curve(self, start: Point, leave: float, arrive: float, end: Point) -> list[Point]:
        """Straight out of the parent's band, an S between the bands, and straight on to the child."""
        (source, begin), (target, finish) = (start, end) if self._down else (start[::-1], end[::-1])
        arrive = min(arrive, finish)
        middle = (leave + arrive) / 2
        points = [(source, begin)]
        if leave > begin + 0.01:
            points += [(source, begin), (source, leave), (source, leave)]
        points += [
            (source, middle + 0.15 * (arrive - leave)),
            (target, middle - 0.15 * (arrive - leave)),
            (target, arrive),
        ]
        if finish > arrive + 0.01:
            points += [(target, arrive), (target, finish), (target, finish)]
        return points if self._down else [(along, side) for side, along in points]


def _greatest(depths: list[int], values: list[float]) -> list[float]:
    """The greatest value at each depth."""
    greatest = [0.0] * (max(depths) + 1)
    for depth, value in zip(depths, values, strict=True):
        if value > greatest[depth]:
            greatest[depth] = value
    return greatest
