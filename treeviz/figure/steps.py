"""A tree that grows by a split on each page. Every page is the last one with some of it withheld, so nothing moves.

Where the candidates are known, a small table of them stands beside the node that the next page splits.
"""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from math import dist, inf
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.analysis.candidate_rows import CandidateRows
from treeviz.errors import OptionError
from treeviz.figure.colours import Theme
from treeviz.figure.frame import standing_notes
from treeviz.figure.layout import Links
from treeviz.figure.page_fit import Fit, Sheet, whole
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Group, Line, Mark, Point, Scene
from treeviz.figure.shapes import SMALLEST_SIZE, choices
from treeviz.figure.space import given_space
from treeviz.figure.view import View
from treeviz.notes import warn
from treeviz.options.spelling import option

MOST_STEPS = 100
MOST_NEIGHBOURS = 12
# The size of a table's notes, beside that of its rows.
NOTE_SIZE = 0.8
# In ems: within a table of candidates, and between it and anything else.
PADDING, COLUMN_GAP, WIDEST_NAME, NARROWEST_NOTE, CLEARANCE = 0.5, 0.8, 14.0, 13.0, 0.7


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def meets(self, other: "Area") -> bool:
        is_level = self.top < other.bottom and other.top < self.bottom
        return is_level and self.left < other.right and other.left < self.right


def with_room(fit: Fit) -> Fit:
    """The fit, or a narrower one if that alone leaves room for the candidates on a page of this width."""
    styled = fit.sheet.styled
    space = fit.sheet.space
    if not styled.emphasis.candidates or not _can_step(fit) or _pages(fit)[1]:
        return fit
    strip = _strip(fit)
    trees = [choice for choice in choices(styled) if choice.layout != "outline"]
    narrower = whole(styled, space._replace(width=space.width - strip), trees) if space.width > 2 * strip else None
    if narrower is None:
        return fit
    # The tree keeps to the left, and the page has its whole width again.
    return Fit(_Widened(narrower.sheet, strip), narrower.view)


class _Widened(Sheet):
    """A sheet with an empty strip on its right."""

    def __init__(self, sheet: Sheet, strip: float) -> None:
        super().__init__(sheet.styled, sheet.choice, sheet.space, standing_notes(sheet.styled))
        self._strip = strip

    def scene(self, view: View, links: Links | None = None) -> Scene:
        scene = super().scene(view, links)
        return replace(scene, width=scene.width + self._strip)


def steps(fit: Fit | None) -> list[Scene]:
    """The splits are made in the order of the working: each subtree is finished before the next is begun."""
    if fit is None or not _can_step(fit):
        mend = f"show less with {option('max_depth', ...)}, {option('root', 'NODE')} or {option('stats', ...)}"
        raise OptionError(
            f"{option('steps')} needs a tree of cards, with up to {MOST_STEPS} splits, on one page; {mend}"
        )
    pages, is_complete = _pages(fit)
    if not is_complete:
        warn(f"some steps have no room for their candidates; use a larger page, or fewer {option('stats')}")
    return pages


def _can_step(fit: Fit) -> bool:
    return fit.sheet.choice.layout != "outline" and sum(item.kind == "split" for item in fit.view.items) <= MOST_STEPS


def _pages(fit: Fit) -> tuple[list[Scene], bool]:
    """The pages, and whether every table of candidates found room."""
    pages = _grown(fit)
    panels = _panels(fit)
    space = fit.sheet.space
    em = fit.sheet.choice.em
    width = pages[0].width
    if panels and not space.fixed_width:
        # A size that the user gave is a limit. Without one, the page grows as far as the candidates need.
        widest = space.width if given_space(fit.sheet.styled.style) else inf
        width = max(width, min(widest, width + _strip(fit)))
    height = max([pages[0].height, *(panel.height + 2 * space.margin for panel in panels.values())])
    room = Area(space.margin, space.margin, width - space.margin, min(height, space.height) - space.margin)
    placed = {step: _beside(pages[step], panel, room, em) for step, panel in panels.items()}
    reached = [group for groups in placed.values() for group in groups]
    width = max([pages[0].width, *(group.x + group.width + space.margin for group in reached)])
    height = max([pages[0].height, *(group.y + group.height + space.margin for group in reached)])
    pages = [replace(page, groups=[*page.groups, *placed.get(step, ())]) for step, page in enumerate(pages)]
    return [replace(page, width=width, height=height) for page in pages], all(placed.values())


def _grown(fit: Fit) -> list[Scene]:
    view = fit.view
    splits = [item for item in view.items if item.kind == "split"]
    last = fit.sheet.scene(view)
    order = {item.node: at for at, item in enumerate(splits)}
    # A node appears when its parent is split. The further branches of a split bear its number.
    parents = {item.node: view.items[up].node for item, up in zip(view.items[1:], view.parents[1:], strict=True)}

    def at_step(group: Group, made: int) -> Group | None:
        if group.node is None:
            # The captions of the leaves come with the first of them.
            first = min((order[parents[item.node]] for item in view.items[1:] if item.kind == "leaf"), default=-1)
            return group if group.role not in ("head", "overall") or first < made else None
        if group.node in parents and order[parents[group.node]] >= made:
            return None
        if group.role == "split" and order[group.node] >= made:
            return replace(group, marks=fit.sheet.layout.undecided(view, splits[order[group.node]], group.width).marks)
        return group

    pages = ([at_step(group, made) for group in last.groups] for made in range(len(splits) + 1))
    return [replace(last, groups=list(filter(None, groups))) for groups in pages]


def _strip(fit: Fit) -> float:
    """The width in which any of the tables of candidates has room."""
    return max(panel.width for panel in _panels(fit).values()) + 2 * CLEARANCE * fit.sheet.choice.em


def _panels(fit: Fit) -> dict[int, Group]:
    """Each table of candidates, by the page that it is for."""
    styled = fit.sheet.styled
    tables = styled.emphasis.candidates
    pen = Pen(styled.fonts, fit.sheet.choice.em)
    splits = (item for item in fit.view.items if item.kind == "split")
    return {
        step: _panel(pen, styled.theme, styled.card(item).condition, tables[item.node], item.node)
        for step, item in enumerate(splits)
        if item.node in tables
    }


def _panel(pen: Pen, theme: Theme, title: str, table: CandidateRows, node: int) -> Group:
    """At the origin. `title` says which rows the scores are of."""
    pad = PADDING * pen.em
    gap = COLUMN_GAP * pen.em
    lines = [[pen.clip(name, WIDEST_NAME * pen.em, True), *scores] for name, *scores in (table.head, *table.rows)]
    widths = [max(pen.width(text, True) for text in column) for column in zip(*lines, strict=True)]
    inner = max(sum(widths) + gap * (len(widths) - 1), NARROWEST_NOTE * pen.em if table.notes else 0.0)
    marks: list[Mark] = [*pen.lines(pad, pad / 2, pen.wrap(title, inner, True, most=3), theme.accent, True)]
    y = pad / 2 + len(marks) * pen.line
    for row, (name, *scores) in enumerate(lines, -1):
        colour = theme.muted if row < 0 else theme.ink
        is_chosen = 0 <= row == table.chosen
        marks.append(pen.text(pad, y, name, colour, is_chosen))
        right = pad + inner
        for text, width in zip(reversed(scores), reversed(widths), strict=False):
            marks.append(pen.text(right, y, text, colour, is_chosen, "end"))
            right -= width + gap
        y += pen.line
        if row < 0:
            marks.append(Line([(pad, y), (pad + inner, y)], theme.edge, 0.05 * pen.em))
    small = Pen(pen.fonts, max(NOTE_SIZE * pen.em, min(pen.em, SMALLEST_SIZE)))
    notes = [line for note in table.notes for line in small.wrap(note, inner)]
    marks += small.lines(pad, y, notes, theme.muted)
    height = y + len(notes) * small.line + pad / 2
    frame = Box(0, 0, inner + 2 * pad, height, theme.card, theme.accent, 0.075 * pen.em, 0.2 * pen.em)
    return Group(0, 0, frame.width, height, [frame, *marks], "candidates", node)


def _beside(page: Scene, panel: Group, room: Area, em: float) -> list[Group]:
    """The panel in the free place nearest to its node, and a ring round that node. Nothing if there is no place."""
    card = next(group for group in page.groups if group.role == "split" and group.node == panel.node)
    taken = [area for group in page.groups for area in _areas(group, CLEARANCE * em)]
    middle = (card.x + card.width / 2, card.y + card.height / 2)
    # The nearest place is in line with the card, or touches the page's side or something near the card.
    near = nsmallest(MOST_NEIGHBOURS, taken, key=lambda area: dist(middle, area.middle))
    lefts = {middle[0] - panel.width / 2, room.left, room.right - panel.width}
    lefts |= {left for area in near for left in (area.right, area.left - panel.width - 1e-6)}
    tops = {middle[1] - panel.height / 2, room.top, room.bottom - panel.height}
    tops |= {top for area in near for top in (area.bottom, area.top - panel.height - 1e-6)}
    places = [
        Area(left, top, left + panel.width, top + panel.height)
        for left in sorted(lefts)
        if room.left <= left <= room.right - panel.width
        for top in sorted(tops)
        if room.top <= top <= room.bottom - panel.height
    ]
    places.sort(key=lambda area: dist(middle, area.middle))
    place = next((area for area in places if not any(map(area.meets, taken))), None)
    if place is None:
        return []
    frame = panel.marks[0]
    assert isinstance(frame, Box)
    ring = replace(frame, width=card.width, height=card.height, fill=None, thickness=0.18 * em)
    marked = Group(card.x, card.y, card.width, card.height, [ring], "ring", panel.node)
    return [marked, panel.moved(place.left, place.top)]


def _areas(group: Group, clearance: float) -> Iterator[Area]:
    """What a group covers, with a clear space round it. An edge has no size of its own."""
    corners: Sequence[Point] = [(0.0, 0.0), (group.width, group.height)]
    lines = [mark.points for mark in group.marks if isinstance(mark, Line)] if group.role == "edge" else [corners]
    for points in lines:
        across, down = zip(*points, strict=True)
        left = group.x + min(across) - clearance
        top = group.y + min(down) - clearance
        yield Area(left, top, group.x + max(across) + clearance, group.y + max(down) + clearance)
