"""Cards in a level for each depth, with labelled edges between them: top-down or, if plain, left to right."""

from itertools import accumulate
from typing import NamedTuple

from treeviz.figure.cards import NO_LABEL, Cards
from treeviz.figure.edges import CURVE_GAIN, ELBOW_GAIN, edge, elbow, path_on_top
from treeviz.figure.layout import Layout, Links, SizedMarks, placed
from treeviz.figure.leaf_columns import LeafColumns
from treeviz.figure.scene import Drawing, Group, Point
from treeviz.figure.tidy import tidy
from treeviz.figure.view import Item, View

MOST_AIR, MOST_GAP, WIDEST_COLUMN = 4.5, 2.0, 7.5  # ems
# In ems: between plain cards, the arrow from a label on to its card.
ARROW = 1.0


class Spot(NamedTuple):
    """A label and a card with their top left corners, and where edges arrive and leave."""

    label: SizedMarks
    label_at: Point
    card: SizedMarks
    card_at: Point
    entry: Point
    exit: Point


class Placement(NamedTuple):
    view: View
    width: float
    height: float
    spots: list[Spot]
    # Where the band of each depth starts and ends, along the direction of growth.
    bands: list[tuple[float, float]]
    captions: Group | None = None


class Ease(NamedTuple):
    """What spare room is spent on: one width for all splits, and more points between bands and between cards."""

    aligned: bool = False
    air: float = 0.0
    gap: float = 0.0


NO_EASE = Ease()


class Diagram(Layout):
    """With `table`, the leaves all stand in the last band."""

    def __init__(self, cards: Cards, name: str, table: bool = False, ease: Ease = NO_EASE) -> None:
        self.cards, self.name, self.pen = cards, name, cards.pen
        self._table, self._ease = table, ease
        self._down = name == "down"
        self._elbows = cards.proportions.flat
        self._plain = cards.proportions.plain
        self._room = cards.proportions.padding * cards.pen.em
        self._gap = (0.9 if table else 1.4) * self._room + 0.1 * self.pen.em + ease.gap
        self._latest: Placement | None = None

    def may_fit(self, view: View, width: float, height: float) -> bool:
        """Cards that must stand side by side, or one after another, are measured until they are too many."""
        em, is_down = self.pen.em, self._down
        abreast = [item for item in view.items if item.kind != "split"] if self._table else view.widest_level()
        least = self.cards.proportions.narrowest * em * (0.8 if self._table else 1) + 3 * self._room
        if len(abreast) * (least if is_down else 2 * em) > (width if is_down else height) + 2 * self._room + em:
            return False
        path = [item for item in view.longest_path() if not (self._table and item.kind == "leaf")]
        lines = [([] if self._table else abreast, 0.9 * self._room), (path, 0.3 * em + 2.2 * self._room)]
        for side, (items, gap) in enumerate(lines if is_down else reversed(lines)):
            sizes = accumulate(getattr(self.cards.card(item), ("width", "height")[side]) + gap for item in items)
            if any(size > (width, height)[side] + gap + 1e-6 for size in sizes):
                return False
        return True

    def size(self, view: View) -> tuple[float, float]:
        plan = self._plan(view)
        return plan.width, plan.height

    def plots_intervals(self, view: View) -> bool:
        return not self._plain

    def free_corner(self, view: View) -> tuple[float, float]:
        root = self._plan(view).spots[0]
        return (root.card_at[0], root.card.height) if self._elbows else (0.0, 0.0)

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Diagram":
        """Flat splits share one width if there is room, and what is then left goes to the edges."""
        best = self._eased(Ease(aligned=True)) if self._elbows else self
        if best.size(view)[0] > min(width, 1.3 * self.size(view)[0]) or best.size(view)[1] > height:
            best = self
        if self._elbows and fills[0]:
            ends = sum(item.kind != "split" for item in view.items)
            gap = min((width - best.size(view)[0]) / (ends + 1), MOST_GAP * self.pen.em)
            wider = self._eased(best._ease._replace(gap=gap))
            best = wider if wider.size(view)[0] <= width else best
        if not fills[self._down]:
            return best
        spare = ((width, height)[self._down] - best.size(view)[self._down]) / max(1, *view.depths)
        most = MOST_AIR * self.pen.em / (2 if self._elbows else 1)
        return self._eased(best._ease._replace(air=min(max(spare, 0.0), most)))

    def _eased(self, ease: Ease) -> "Diagram":
        return Diagram(self.cards, self.name, self._table, ease)

    def draw(self, view: View, links: Links) -> Drawing:
        styled = self.cards.styled
        plan = self._plan(view)
        em = self.pen.em
        edges = []
        groups = [plan.captions] if plan.captions else []
        for index, (item, spot) in enumerate(zip(view.items, plan.spots, strict=True)):
            if index:
                runs = self._runs(plan, index)
                edges.append(edge(styled, view, index, runs, em, ELBOW_GAIN if self._elbows else CURVE_GAIN))
                groups.append(
                    Group(*spot.label_at, spot.label.width, spot.label.height, spot.label.marks, "label", item.node)
                )
            groups.append(placed(styled, self.pen, item, spot.card, *spot.card_at, links))
        return Drawing(plan.width, plan.height, [*path_on_top(styled, edges), *groups])

    def undecided(self, view: View, item: Item, width: float) -> SizedMarks:
        return self.cards.drawn(item, width, withheld=True)

    def _plan(self, view: View) -> Placement:
        if self._latest is None or self._latest.view is not view:
            splits = [item for item in view.items if item.kind == "split"] if self._ease.aligned else []
            widest = max((self.cards.card(item).width for item in splits), default=0.0)
            table = None
            if self._table:
                # Two leaves then span their parent.
                span = min((widest - self._gap + self._ease.gap) / 2, WIDEST_COLUMN * self.pen.em)
                table = LeafColumns(self.cards, view.items, span)
            widths = [widest if item.kind == "split" else 0.0 for item in view.items]
            cards = [
                table.card(item) if table and item.kind == "leaf" else self.cards.card(item, width)
                for item, width in zip(view.items, widths, strict=True)
            ]
            labels = [
                self.cards.label(item, self._down, card.width)
                for item, card in zip(view.items[1:], cards[1:], strict=True)
            ]
            blocks = list(zip([NO_LABEL, *labels], cards, strict=True))
            self._latest = self._plan_down(view, blocks, table) if self._down else self._plan_right(view, blocks)
        return self._latest

    def _plan_down(
        self, view: View, blocks: list[tuple[SizedMarks, SizedMarks]], table: LeafColumns | None
    ) -> Placement:
        halves = [max(label.width, card.width) / 2 for label, card in blocks]
        parents = view.parents
        last = max(view.depths)
        # The band of each card. One that drops to the table keeps a lane for its line through the bands between.
        levels = [
            last if table and item.kind != "split" else own for item, own in zip(view.items, view.depths, strict=True)
        ]
        if table:
            parents = parents.copy()
            for index, (level, depth) in enumerate(zip(levels, view.depths, strict=True)):
                for band in range(depth + 1, level + 1):
                    parents.append(index if band == depth + 1 else len(parents) - 1)
                    halves.append(blocks[index][1].width / 2 if band == last else self._room)
        gap = self._gap
        across, width = self._across(parents, list(zip(halves, halves, strict=True)), gap, gap if table else 1.35 * gap)
        across = across[: len(blocks)]
        arrow = ARROW * self.pen.em if self._plain else 0.0
        above = _greatest(view.depths, [label.height and label.height + arrow for label, _ in blocks])
        below = _greatest(levels, [card.height for _, card in blocks])
        bands = self._bands(view, across, [one + other for one, other in zip(above, below, strict=True)])
        captions = None
        if table and table.has_captions:
            words = table.captions()
            left = min(
                x - card.width / 2 for x, level, (_, card) in zip(across, levels, blocks, strict=True) if level == last
            )
            shift = max(0.0, words.width - left)
            across = [x + shift for x in across]
            width = width + shift
            captions = Group(
                left + shift - words.width, bands[last][0] + above[last], words.width, words.height, words.marks, "head"
            )
        spots = []
        for x, depth, level, (label, card) in zip(across, view.depths, levels, blocks, strict=True):
            top = bands[level][0] + above[level]
            corner = (x - label.width / 2, bands[depth][0] + above[depth] - label.height - arrow)
            spots.append(
                Spot(label, corner, card, (x - card.width / 2, top), (x, corner[1] - 0.1), (x, top + card.height))
            )
        return Placement(view, width, bands[-1][1], spots, bands, captions)

    def _plan_right(self, view: View, blocks: list[tuple[SizedMarks, SizedMarks]]) -> Placement:
        """A label stands on its arrow."""
        gap = 0.9 * self._room + 0.1 * self.pen.em
        rises = [label.height + 0.25 * self.pen.em for label, _ in blocks]
        reach = [(max(rise, card.height / 2), card.height / 2) for rise, (_, card) in zip(rises, blocks, strict=True)]
        across, height = self._across(view.parents, reach, gap, 1.3 * gap)
        arrows = [label.width and label.width + 0.5 * self.pen.em for label, _ in blocks]
        leads = _greatest(view.depths, arrows)
        widths = [
            leads[depth] + max(label.width, card.width)
            for depth, (label, card) in zip(view.depths, blocks, strict=True)
        ]
        bands = self._bands(view, across, _greatest(view.depths, widths))
        spots = []
        for y, depth, rise, (label, card) in zip(across, view.depths, rises, blocks, strict=True):
            x, corner = bands[depth][0] + leads[depth], (bands[depth][0], y - rise)
            spots.append(Spot(label, corner, card, (x, y - card.height / 2), (x, y), (x + card.width, y)))
        return Placement(view, bands[-1][1], height, spots, bands)

    @staticmethod
    def _across(
        parents: list[int], reach: list[tuple[float, float]], gap: float, kin_gap: float
    ) -> tuple[list[float], float]:
        positions = tidy(parents, reach, gap, kin_gap)
        start = min([position - before for position, (before, _) in zip(positions, reach, strict=True)])
        end = max([position + after for position, (_, after) in zip(positions, reach, strict=True)])
        return [position - start for position in positions], end - start

    def _bands(self, view: View, across: list[float], depths: list[float]) -> list[tuple[float, float]]:
        """Curves that travel far get more room, so that they do not run flat and merge."""
        em = self.pen.em
        travel = _greatest(view.depths, [abs(own - across[up]) for own, up in zip(across, view.parents, strict=True)])
        bands = [(0.0, depths[0])]
        for far, depth in zip(travel[1:], depths[1:], strict=True):
            curves = 0.0 if self._elbows else 0.3 * em + min(0.16 * far * self._room / em, 9 * self._room)
            start = bands[-1][1] + (0.5 if self._elbows else 0.3) * em + 2.2 * self._room + curves + self._ease.air
            bands.append((start, start + depth))
        return bands

    def _runs(self, plan: Placement, index: int) -> list[list[Point]]:
        spot, depth, em = plan.spots[index], plan.view.depths[index], self.pen.em
        start, leave, arrive = plan.spots[plan.view.parents[index]].exit, plan.bands[depth - 1][1], plan.bands[depth][0]
        if not (self._elbows or self._plain):
            return [self._curve(start, leave, arrive, spot.entry)]
        (x, y), level, under = spot.entry, (leave + arrive) / 2, spot.label_at[1] + spot.label.height + 0.1
        if not self._down:
            return [elbow([start, (leave, start[1]), (arrive - 0.3 * em, y), spot.entry], em)]
        turns = [(start[0], leave), (x, min(arrive, y))] if self._plain else [(start[0], level), (x, level)]
        runs = [elbow([start, *turns, spot.entry], em)]
        return [*runs, elbow([(x, under), (x, spot.card_at[1])], em)] if spot.card_at[1] > under + 0.1 else runs

    def _curve(self, start: Point, leave: float, arrive: float, end: Point) -> list[Point]:
        """Straight out of the parent's band, an S between the bands, and straight on to the child."""
        source, begin = start
        target, finish = end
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
        return points


def _greatest(depths: list[int], values: list[float]) -> list[float]:
    """The greatest value at each depth."""
    greatest = [0.0] * (max(depths) + 1)
    for depth, value in zip(depths, values, strict=True):
        if value > greatest[depth]:
            greatest[depth] = value
    return greatest
