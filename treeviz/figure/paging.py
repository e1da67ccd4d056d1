"""A large tree on many pages: an overview, then the parts that it folds, linked both ways."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.figure.content import StyledTree
from treeviz.figure.frame import paragraph
from treeviz.figure.outline import Outline
from treeviz.figure.page_fit import PAGE_SLACK, Fit, Sheet, background, tightest
from treeviz.figure.scene import Bookmark, Drawing, Group, Line, Mark, Scene
from treeviz.figure.shapes import Choice, choices
from treeviz.figure.view import Item, Scope, View
from treeviz.notes import progress

# A part that must run on to the next page starts there instead, unless this many rows fit.
FEWEST_ROWS = 3
# The legend is repeated on every page if it takes no more than this share of it.
MOST_FOR_LEGEND = 0.06
# How many of the latest gaps are tried for a part before it gets a new page.
OPEN_GAPS = 24
# A part of no more cards is first tried whole.
FEW_CARDS = 31
# Parts are trees for up to this many nodes, on pages that are this many ems wide.
MOST_AS_TREES, LEAST_FOR_TREES = 600, 60.0


class Gap(NamedTuple):
    page: int
    x: float
    y: float
    width: float
    height: float


class Piece(NamedTuple):
    """A part, or as much of it as is on one page."""

    fold: Item
    view: View
    span: range
    heading: Drawing
    page: int
    x: float
    y: float


def part_choices(overview: Fit) -> list[Choice]:
    """The shapes to try for the parts. Very many nodes, or narrow pages, read better as outlines."""
    sheet = overview.sheet
    styled = sheet.styled
    allowed = tightest(choices(sheet.styled))
    if allowed[-1].layout != "outline" or len(allowed) == 1:
        return [sheet.choice]
    suits_trees = len(styled.tree.nodes) <= MOST_AS_TREES and sheet.space.inner[0] >= LEAST_FOR_TREES * sheet.choice.em
    return [choice for choice in allowed if choice.layout == "outline" or (suits_trees and choice.shape.density)]


class Pager:
    """Parts in the shape of a tree share pages, and outlines run on from page to page."""

    def __init__(self, overview: Fit, choice: Choice) -> None:
        self.overview = overview
        first = overview.sheet
        self.styled = first.styled
        self.space = first.space._replace(fixed_width=True, fixed_height=True)
        self.layout = Sheet(self.styled, choice, self.space, (), linked=True).layout
        self.pen = self.layout.pen
        self.width, height = self.space.inner
        self.bottom = height - 1.6 * self.pen.line
        self.legend = first.frame.head(self.width)
        if self.legend.height > MOST_FOR_LEGEND * height:
            self.legend = Drawing(0.0, 0.0, ())
        self.top = self.legend.height
        self.pieces: list[Piece] = []
        # The page that each fold is on.
        self.sources = dict.fromkeys(overview.view.folds(), 1)
        self.pending = deque(fold for fold in self.sources if self._continues(fold))
        self.page, self.y = 2, self.top

    def scenes(self) -> list[Scene] | None:
        """None if the space is too small for a part to get any further than its fold did."""
        with progress("Laying out pages", self.styled.views.hidden_in(self.overview.view)) as report:
            placed = self._flow(self.layout, report) if isinstance(self.layout, Outline) else self._pack(report)
        return self._draw() if placed and self.pieces else None

    def _flow(self, outline: Outline, report: Callable[[float], None]) -> bool:
        views, scope = self.styled.views, self.styled.scope
        everything = self.styled.whole_view
        self.grid = grid = outline.grid(everything.items, max(everything.depths))
        self.y = self.top = self.top + outline.head_height(grid)
        deepest = outline.deepest(grid)
        done = 0
        while self.pending and deepest > 0:
            fold = self.pending.popleft()
            floor = min(scope.floor, views.depths[fold.node] + deepest)
            view = views.view(Scope(fold.node, fold.branches, floor, scope.only))
            heights = outline.heights(view, grid)
            start = 0
            while start < len(heights):
                heading = self._heading(fold, view, start, self.width)
                end, y = start, self.y + heading.height
                while end < len(heights) and y + heights[end] <= self.bottom:
                    end, y = end + 1, y + heights[end]
                fresh = self.y == self.top
                if fresh and end == start:
                    return False
                if fresh or end - start >= min(FEWEST_ROWS, len(heights) - start):
                    self._add(Piece(fold, view, range(start, end), heading, self.page, 0.0, self.y))
                    report(done := done + end - start)
                    start, self.y = end, y + 0.6 * self.pen.line
                if start < len(heights):
                    self.page, self.y = self.page + 1, self.top
        return not self.pending

    def _pack(self, report: Callable[[float], None]) -> bool:
        """Each part is as much of a subtree as fits a page. Small ones fill the gaps beside and below others."""
        space = 1.5 * self.pen.line
        done = 0
        gaps: list[Gap] = []
        self.page = 1
        while self.pending:
            fold = self.pending.popleft()
            scope = self.styled.scope._replace(root=fold.node, branches=fold.branches)
            view = self._part(fold, scope)
            if view is None or len(view.items) == 1:
                return False
            width, height = self.layout.size(view)
            heading = self._heading(fold, view, 0, min(self.width, max(width, 16 * self.pen.em)))
            if heading.height + height > self.bottom - self.top:
                heading = self._heading(fold, view, 0, self.width)
            width, height = heading.width, heading.height + height
            roomy = (gap for gap in gaps if gap.width >= width and gap.height >= height)
            if not (gap := next((gap for gap in roomy if gap.page >= self.sources[fold]), None)):
                self.page += 1
                gaps.append(gap := Gap(self.page, 0.0, self.top, self.width, self.bottom - self.top))
            at = gaps.index(gap)
            gaps[at : at + 1] = [
                Gap(gap.page, gap.x + width + space, gap.y, gap.width - width - space, height),
                Gap(gap.page, gap.x, gap.y + height + space, gap.width, gap.height - height - space),
            ]
            del gaps[:-OPEN_GAPS]
            self._add(Piece(fold, view, range(len(view.items)), heading, gap.page, gap.x, gap.y))
            report(done := done + len(view.items) - 1)
        return True

    def _part(self, fold: Item, scope: Scope) -> View | None:
        """As much of a fold's subtree as fits on a page."""
        views = self.styled.views
        if not views.exceeds(scope, FEW_CARDS):
            whole = views.view(scope)
            width, height = self.layout.size(whole)
            if width <= self.width and 2 * height <= self.bottom - self.top:
                return whole
        alone = views.view(scope, {})
        room = self.bottom - self.top - self._heading(fold, alone, 0, self.width).height

        def fits(view: View) -> bool:
            width, height = self.layout.size(view)
            return width <= self.width and height <= room

        return views.fullest(scope, fits, *self.layout.opening(scope.root, room), PAGE_SLACK)

    def _add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        for item in (piece.view.items[index] for index in piece.span):
            if item.kind in ("fold", "rest") and self._continues(item):
                self.sources[item] = piece.page
                self.pending.append(item)

    def _continues(self, fold: Item) -> bool:
        return self.styled.views.can_open(fold, self.styled.scope)

    def _heading(self, fold: Item, view: View, start: int, width: float) -> Drawing:
        """The part's name, the way back, and the path from the root to its first row."""
        styled, pen, theme = self.styled, self.pen, self.styled.theme
        top = 0.35 * pen.em
        title = styled.words["continued" if start else "part"].format(fold.node)
        name = pen.text(0, top, pen.clip(title, width, True), theme.ink, True)
        marks: list[Mark] = [name]
        if self.y != self.top or not isinstance(self.layout, Outline):
            marks.append(Line([(0, 0), (width, 0)], theme.edge, 0.5))
        groups = [Group(0, 0, width, pen.line, marks, "heading", fold.node)]
        back = pen.text(0, 0, styled.words["from page"].format(self.sources[fold]), theme.accent)
        if not start and name.width + pen.em + back.width <= width:
            link = (self.sources[fold], 0.0)
            groups.append(Group(name.width + pen.em, top, back.width, pen.line, [back], "back", link=link))
        first = view.items[view.parents[start] if start else 0].node
        height = top + pen.line
        if first:
            path = paragraph(pen, styled.wording.path(first), width, theme.muted)
            groups = groups + path.at(0, height)
            height = height + path.height
        return Drawing(width, height + 0.4 * pen.em, groups)

    def _draw(self) -> list[Scene]:
        styled, margin, layout = self.styled, self.space.margin, self.layout
        links = {piece.fold: (piece.page, margin + piece.y) for piece in self.pieces if not piece.span.start}
        count = max(piece.page for piece in self.pieces)
        groups: list[list[Group]] = [[] for _ in range(count + 1)]
        bookmarks: list[list[Bookmark]] = [[] for _ in range(count + 1)]
        for piece in self.pieces:
            x, y = margin + piece.x, margin + piece.y
            if isinstance(layout, Outline):
                body = layout.body(piece.view, piece.span, self.grid, links)
            else:
                body = layout.draw(piece.view, links)
            groups[piece.page] += piece.heading.at(x, y)
            groups[piece.page] += body.at(x + (piece.heading.width - body.width) / 2, y + piece.heading.height)
            if not piece.span.start:
                bookmarks[piece.page].append(Bookmark(_bookmark(styled, piece.fold), y))
        first = self.overview.sheet.scene(self.overview.view, links)
        scenes = [replace(first, bookmarks=[Bookmark(styled.words["overview"], 0)])]
        for page in range(2, count + 1):
            number = self.pen.text(0, 0, f"{page} / {count}", styled.theme.muted, anchor="middle")
            top = self.space.height - margin - self.pen.line
            groups[page].append(Group(self.space.width / 2, top, 0, self.pen.line, [number], "folio"))
            if isinstance(layout, Outline):
                groups[page].insert(0, layout.head(self.grid).moved(margin, margin + self.legend.height))
            groups[page][:0] = self.legend.at(margin, margin)
            scenes.append(Scene(self.space.width, self.space.height, background(styled), groups[page], bookmarks[page]))
        return scenes


def _bookmark(styled: StyledTree, fold: Item) -> str:
    name = styled.words["part"].format(fold.node)
    card = styled.card(fold)
    return f"{name} · {card.condition if fold.node or fold.branches else card.feature}"
