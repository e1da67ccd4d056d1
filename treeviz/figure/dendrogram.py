"""Left to right, with the leaves as the rows of a table and each split tucked between its children's subtrees.

Every subtree has a slot, a band of the figure's height that nothing else enters. Splits are then placed from the
table leftwards, each as near to it as its own subtree allows. The table's left edge is at x = 0.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from statistics import median_low
from typing import Any, NamedTuple

from treeviz.figure.cards import NO_LABEL, Cards, SizedMarks
from treeviz.figure.edges import ELBOW_GAIN, edge, elbow, path_on_top
from treeviz.figure.layout import Links, placed
from treeviz.figure.leaf_table import LeafRows
from treeviz.figure.scene import Drawing, Group, Point
from treeviz.figure.view import View

# In ems. A stem leaves the top or the foot of a card; a fork leaves its right side.
GAP, LABEL_PAD, LABEL_LIFT, STEM_INSET, LEAST_STEM, FORK, PORT_INSET = 0.28, 0.4, 0.1, 0.8, 0.55, 0.6, 0.7
# The least room between two cards side by side, and between a label beside a stem and any other.
BETWEEN, LABEL_CLEAR = 0.8, 1.4
LABEL_WRAP, WIDEST_SHARED_LABEL, LEAST_PITCH, MOST_PITCH, MOST_AIR = 9.0, 6.0, 1.9, 3.4, 2.5
MOST_PLOT = 8.0
# How much width a stem has to save, since a fork is plainer: where there is room to spare, and where there is not.
EASY, THRIFTY = 7.0, 2.0
# The room that a split may get between its children's slots, as shares of its own height.
SPREADS = (0.45, 0.75, 1.05, 1.7)
# A tree that is still this many times too wide is not spread further.
HOPELESS = 1.6
POLISH = {"along": True, "worth_a_stem": EASY, "aligned": True, "counts": True}
# With more cards, a tree is better narrow than polished.
MOST_POLISHED = 100


class Finish(NamedTuple):
    """What spare room is spent on."""

    # A column for each class's count.
    counts: bool = False
    # One width for the splits and one for the labels, so that cards share columns.
    aligned: bool = False
    # The least height of a leaf's slot, and the extra length of each edge, in points.
    pitch: float = 0.0
    air: float = 0.0
    # The extra width of the plot of intervals.
    plot: float = 0.0
    worth_a_stem: float = THRIFTY
    # Whether every label lies along its edge, and none beside a stem.
    along: bool = False


class Branch(NamedTuple):
    """Where an edge leaves its parent and turns, the height at which it runs to the child, and its label's corner."""

    start: list[Point]
    port: float
    label: Point


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Dendrogram:
    """If the tree is wider than `room`, where that is given, slots part to take splits in, and it grows taller."""

    def __init__(self, cards: Cards, room: float | None, placement: "_Placement | None" = None) -> None:
        self.cards, self.pen, self._room, self._latest = cards, cards.pen, room, placement

    def may_fit(self, view: View, width: float, height: float) -> bool:
        ends, em = sum(item.kind != "split" for item in view.items), self.pen.em
        return ends * LEAST_PITCH * em <= height and (8 + 2 * max(view.depths)) * em <= width

    def size(self, view: View) -> tuple[float, float]:
        placement = self._placement(view)
        return placement.width(), placement.height

    def free_corner(self, view: View) -> tuple[float, float]:
        placement = self._placement(view)
        return -placement.rects[0].left, placement.table.head_height

    def finished(self, view: View, width: float, height: float, fills: tuple[bool, bool]) -> "Dendrogram":
        em, best = self.pen.em, self._placement(view)
        heights = [rect.height for rect, item in zip(best.rects, view.items, strict=True) if item.kind == "split"]
        # Two leaves then have just the height of their parent, so that the rows are evenly spaced.
        even = min((median_low(heights or [0.0]) + GAP * em) / 2, MOST_PITCH * em)

        def improved(**change: Any) -> _Placement:
            trial = _Placement(self.cards, view, best.finish._replace(**change), best)
            trial.place(best.spread)
            return trial if trial.width() <= width + 1e-6 and trial.height <= height + 1e-6 else best

        # A little more than that keeps cards from crowding each other.
        if (best := improved(pitch=even + GAP * em)).finish.pitch == 0:
            best = improved(pitch=even)
        if self.cards.intervals:
            best = improved(plot=min(width - best.width(), MOST_PLOT * em))
        # A tree that had to spread has no width to spend.
        if not best.spread and len(view.items) <= MOST_POLISHED:
            # All at once is quickest, where there is room for that.
            polished = improved(**POLISH) if best.width() < 0.75 * width else best
            for name, value in POLISH.items() if polished is best else ():
                polished = best = improved(**{name: value}) if best.width() < width - em else best
            best = polished
        if fills[1] and best.finish.pitch:
            best = improved(
                pitch=min(best.finish.pitch + (height - best.height) / len(best.table.contents or [0]), MOST_PITCH * em)
            )
        if fills[0] and self.cards.intervals:
            best = improved(plot=best.finish.plot + min(width - best.width(), MOST_PLOT * em))
        if fills[0]:
            best = improved(air=min((width - best.width()) / max(1, *view.depths), MOST_AIR * em))
        return Dendrogram(self.cards, self._room, best)

    def draw(self, view: View, links: Links) -> Drawing:
        placement, styled, em = self._placement(view), self.cards.styled, self.pen.em
        table, edges, groups = placement.table, [], []
        if table.contents:
            head = table.head()
            groups.append(Group(0, 0, head.width, head.height, head.marks, "head"))
        for index, (item, rect) in enumerate(zip(view.items, placement.rects, strict=True)):
            if index:
                branch, label = placement.branches[index], placement.labels[index]
                run = elbow([*branch.start, (rect.left, branch.port)], em)
                edges.append(edge(styled, view, index, [run], em, ELBOW_GAIN))
                groups.append(Group(*branch.label, label.width, label.height, label.marks, "label", item.node))
            card = table.row(item, rect.height) if item.kind == "leaf" else self.cards.card(item, rect.width)
            groups.append(placed(styled, self.pen, item, card, rect.left, rect.top, links))
        whole = Drawing(placement.width(), placement.height, [*path_on_top(styled, edges), *groups])
        return Drawing(whole.width, whole.height, whole.at(-placement.rects[0].left, 0))

    def _placement(self, view: View) -> "_Placement":
        if self._latest is None or self._latest.view is not view:
            known = self.cards.styled.measured
            if (placement := known.get(self.cards)) is None or placement.view != view:
                placement = known[self.cards] = _Placement(self.cards, view, Finish())
                placement.place({})
            self._latest = placement = copy(placement)
            placement.view = view
            if self._room and placement.width() > self._room:
                # Spreading gains less than it aims at, so the last try aims narrower.
                wide, wider = placement.too_wide(self._room), placement.too_wide(0.88 * self._room)
                for splits, share in (*((wide, share) for share in SPREADS), (wider, SPREADS[-1])):
                    placement.place(dict.fromkeys(splits, share))
                    if placement.width() <= self._room or placement.width() > HOPELESS * self._room:
                        break
        return self._latest


class _Placement:
    def __init__(self, cards: Cards, view: View, finish: Finish, like: "_Placement | None" = None) -> None:
        """`like` is a placement of the same view, whose measurements serve again."""
        self.view, self.finish, self._em, self._pitch = view, finish, cards.pen.em, finish.pitch
        em, items = self._em, view.items
        self.table: LeafRows = (
            like.table
            if like and (like.finish.counts, like.finish.plot) == (finish.counts, finish.plot)
            else LeafRows(cards, items, finish.counts, finish.plot)
        )
        self.labels: list[SizedMarks] = (
            like.labels if like else [NO_LABEL, *(cards.label(item, False, LABEL_WRAP * em) for item in items[1:])]
        )
        self._children, table = view.children(), self.table
        self._sizes = [
            (table.width, table.least_height(item)) if item.kind == "leaf" else cards.card(item)[:2] for item in items
        ]
        shared_label = 0.0
        if finish.aligned:
            widest = max((size[0] for size, own in zip(self._sizes, self._children, strict=True) if own), default=0.0)
            self._sizes = [(widest, s[1]) if own else s for s, own in zip(self._sizes, self._children, strict=True)]
            shared_label = min(max(label.width for label in self.labels), WIDEST_SHARED_LABEL * em)
        # The length of each edge's last stretch, and the height of the label on it.
        self._runs = [max(label.width, shared_label) + 2 * LABEL_PAD * em + finish.air for label in self.labels]
        self._rises = [label.height + LABEL_LIFT * em for label in self.labels]

    def width(self) -> float:
        ends = (rect.width for rect, own in zip(self.rects, self._children, strict=True) if not own)
        return max(ends) - self.rects[0].left

    def too_wide(self, room: float) -> set[int]:
        """The splits that need rows of their own for the tree to be no wider than `room`."""
        allowed, spread = {0: room - self.width() - self.rects[0].left}, set()
        for index, children in enumerate(self._children):
            if index in allowed and children and -self.rects[index].left > allowed[index]:
                step = min(self.rects[child].left for child in children) - self.rects[index].left
                if step > (least := STEM_INSET * self._em + max(self._runs[child] for child in children)) + self._em:
                    spread.add(index)
                allowed |= dict.fromkeys(children, allowed[index] - min(step, least))
        return spread

    def place(self, spread: Mapping[int, float]) -> None:
        """`spread` gives some splits room between their children's slots, as a share of their own height."""
        self.spread, worth = spread, self.finish.worth_a_stem * self._em
        self._slots = self._lay_slots(spread)
        self.rects = [Rect(0, 0, 0, 0)] * len(self._slots)
        self.branches: dict[int, Branch] = {}
        # For each subtree, the top, the bottom and the left end of all that can be seen from its left.
        skylines: dict[int, list[tuple[float, float, float]]] = {}
        for index in reversed(range(len(self._slots))):
            (top, bottom), (width, height), children = self._slots[index], self._sizes[index], self._children[index]
            if not children:
                height = bottom - top - GAP * self._em if self.view.items[index].kind == "leaf" else height
                self.rects[index] = Rect(0.0, (top + bottom - height) / 2, width, height)
                skylines[index] = [(top, bottom, 0.0)]
                continue
            skyline = [part for child in children for part in skylines.pop(child)]
            rect, branches = self._forked(index)
            # Leaves that lie close together are best reached by a fork.
            if len(children) > 1 and bottom - top > height + self._em:
                for stemmed in self._stemmed(index, skyline):
                    rect, branches = stemmed if stemmed[0].left > rect.left + worth else (rect, branches)
            self.rects[index] = rect
            self.branches.update(zip(children, branches, strict=True))
            low = min(branches[0].label[1], rect.top)
            high = max(branches[-1].port, branches[-1].label[1] + self.labels[children[-1]].height)
            skylines[index] = [part for part in skyline if part[0] < low or part[1] > high]
            stem = min(branch.start[-1][0] for branch in branches)
            skylines[index] += [(low, high, stem), (rect.top, rect.top + height, rect.left)]

    def _lay_slots(self, spread: Mapping[int, float]) -> list[tuple[float, float]]:
        count, gap = len(self._sizes), GAP * self._em
        # Each slot's height; the room above it for a tall label, or for its parent; and how much its parent adds.
        heights, above, stretch = [0.0] * count, [0.0] * count, [0.0] * count
        self.parted = {index: share * (self._sizes[index][1] + gap) for index, share in spread.items()}
        for index in reversed(range(count)):
            own, children = self._sizes[index][1] + gap, self._children[index]
            heights[index] = max(own, self._pitch)
            if children:
                if index in spread and len(children) > 1:
                    above[children[len(children) // 2]] += self.parted[index]
                below = sum([heights[child] + above[child] for child in children])
                heights[index] = max(own, below)
                for child in children:
                    stretch[child] = (heights[index] - below) / len(children)
            above[index] = max(0.0, self._rises[index] - (own if children else heights[index]) / 2) if index else 0.0
        self._above, self.height = above, self.table.head_height + heights[0]
        slots = [(self.table.head_height, self.height)] * count
        for index, children in enumerate(self._children):
            y = slots[index][0] + stretch[index] / 2
            for child in children:
                y += above[child]
                slots[child] = (y, y := y + heights[child] + stretch[child])
        return slots

    def _within_slot(self, index: int, middle: float) -> float:
        """The top of a split's card that is centred as near to `middle` as its slot allows."""
        (top, bottom), height, gap = self._slots[index], self._sizes[index][1], GAP * self._em / 2
        return min(max(middle - height / 2, top + gap), bottom - gap - height)

    def _middle(self, index: int) -> float:
        return self.rects[index].top + self.rects[index].height / 2

    def _forked(self, index: int) -> tuple[Rect, list[Branch]]:
        """The card to the left of all its subtree, with one line out of its side that then forks."""
        (width, height), children, em = self._sizes[index], self._children[index], self._em
        trunk = min([self.rects[child].left - self._runs[child] for child in children])
        top = self._within_slot(index, (self._middle(children[0]) + self._middle(children[-1])) / 2)
        rect, level = Rect(trunk - FORK * em - width, top, width, height), top + height / 2
        branches = []
        for child in children:
            port = self._middle(child)
            start = [(trunk - FORK * em, level), (trunk, level), (trunk, port)]
            branches.append(Branch(start, port, (trunk + LABEL_PAD * em, port - self._rises[child])))
        return rect, branches

    def _stemmed(self, index: int, skyline: list[tuple[float, float, float]]) -> Iterator[tuple[Rect, list[Branch]]]:
        """The card on the border between two children's slots, as far in as their subtrees leave room.

        Its labels lie along their edges or, in a second way, stand beside the stems just above and below the card.
        """
        (width, height), children, em = self._sizes[index], self._children[index], self._em
        after, inset, pad = children[len(children) // 2], STEM_INSET * em, LABEL_PAD * em
        top = self._within_slot(index, self._slots[after][0] - self._above[after] + self.parted.get(index, 0.0) / 2)
        bottom, clear = top + height, BETWEEN * em / 2

        def wall(top: float, bottom: float) -> float:
            top, bottom = top - clear, bottom + clear
            return min([0.0, *[x for low, high, x in skyline if low < bottom and high > top]])

        def placed_at(left: float, ports: list[tuple[float, float]]) -> tuple[Rect, list[Branch]]:
            branches = []
            for port, label_top in ports:
                stem = [(left + inset, top if port < top else bottom), (left + inset, port)]
                start = [(left + width, port)] if top < port < bottom else stem
                branches.append(Branch(start, port, (start[0][0] + pad, label_top)))
            return Rect(left, top, width, height), branches

        nearest = wall(top, bottom) - BETWEEN * em - width
        ports = list(filter(None, (next(self._ports(child, top, bottom), None) for child in children)))
        if len(ports) == len(children):
            starts = (
                self.rects[child].left - self._runs[child] - (width if top < port < bottom else inset)
                for child, (port, _) in zip(children, ports, strict=True)
            )
            yield placed_at(min(nearest, *starts), ports)
        if not self.finish.along and len(children) == 2:
            first, second = children
            upper, lower, lift = (
                top - self._rises[first] - LABEL_LIFT * em,
                bottom + self._rises[second],
                LEAST_STEM * em,
            )
            if self._middle(first) < upper - lift and self._middle(second) > lower + lift:
                left = min(
                    nearest,
                    min(self.rects[first].left, self.rects[second].left) - 2 * inset,
                    wall(upper - LABEL_CLEAR * em, top) - self.labels[first].width - 2 * pad - inset,
                    wall(bottom, lower + LABEL_CLEAR * em) - self.labels[second].width - 2 * pad - inset,
                )
                yield placed_at(
                    left, [(self._middle(first), upper), (self._middle(second), bottom + 2 * LABEL_LIFT * em)]
                )

    def _ports(self, child: int, top: float, bottom: float) -> Iterator[tuple[float, float]]:
        """The heights at which an edge from a card between `top` and `bottom` can reach a child, with its label's."""
        em, rect, rise, middle = self._em, self.rects[child], self._rises[child], self._middle(child)
        # An edge meets a row in its middle, and a card anywhere along its side.
        slack = 0.0 if self.view.items[child].kind == "leaf" else max(0.0, rect.height / 2 - PORT_INSET * em)
        slot_top, slot_bottom = self._slots[child]
        first, last = max(middle - slack, min(middle, slot_top + rise)), middle + slack
        if (port := min(middle, top - LEAST_STEM * em)) >= first:
            yield port, port - rise
        if (port := max(middle, bottom + rise + LABEL_LIFT * em)) <= last:
            yield port, port - rise
        if (port := max(middle, bottom + LEAST_STEM * em)) <= min(last, slot_bottom - rise - LABEL_LIFT * em):
            yield port, port + 2 * LABEL_LIFT * em
        if top + GAP * em < middle < bottom - GAP * em:
            yield middle, middle - rise
