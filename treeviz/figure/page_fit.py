"""Fitting a tree into a space: the most readable shape that holds it whole, and only then folds."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple, NoReturn

from treeviz.errors import OptionError
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import Frame, caption_key, standing_notes, view_notes
from treeviz.figure.layout import Layout, Links
from treeviz.figure.scene import Drawing, Scene
from treeviz.figure.shapes import Choice, Shape, text_sizes
from treeviz.figure.space import Space
from treeviz.figure.view import View
from treeviz.options.values import MAX_SIDE, MM

# On a page or slide, a small tree grows by up to this much.
MOST_GROWTH = 1.7
# The least text that the back row of a room can read.
READABLE_ON_A_SLIDE = 12.0
# Text that is larger than ample, on paper or on a slide, counts for less.
AMPLE, EXCESS = 10.0, 0.25
# A folded layout is passed over if a less tree-like one shows this many times more cards.
WORTH_GIVING_UP = {"right": 1.0, "down": 1.3, "outline": 2.2}
FAIR_OVERVIEW = 12
# Where later pages hold the rest, a page may have this share fewer cards than it could.
PAGE_SLACK = 0.3
# In ems: the least that notes wrap to, and the least area of a card.
NOTE_WIDTH, CARD_AREA = 26.0, 12.0


class Sheet:
    """One choice of layout in one space. `linked` says that folds continue on later pages."""

    def __init__(
        self, styled: StyledTree, choice: Choice, space: Space, notes: Sequence[str], linked: bool = False
    ) -> None:
        self.styled = styled
        self.choice = choice
        self.space = space
        self.linked = linked
        self.layout = _layout(styled, choice, space, linked)
        self.frame = Frame(styled, choice.em, notes)

    def key(self, view: View) -> list[str]:
        """What the short captions, the strips and the plots stand for."""
        measured = self.styled.wording.measured
        if not measured or not self.styled.plot or not self.layout.plots_intervals(view):
            return self._caption_key
        return [*self._caption_key, *filter(None, [self.styled.words["space"].join(filter(None, measured.plot_key()))])]

    @cached_property
    def _caption_key(self) -> list[str]:
        return caption_key(self.styled, self.choice.has_short_captions(self.styled), not self.choice.shape.proportions)

    def fullest(self) -> View | None:
        """The most open view that fits."""
        views = self.styled.views
        reaches, most = self.layout.opening(self.styled.scope.root, self.space.inner[1])
        return views.fullest(self.styled.scope, self.fits, reaches, most, PAGE_SLACK if self.linked else 0.0)

    def needs(self, view: View, layout: Layout | None = None) -> tuple[float, float]:
        """The inner width and height that the view takes, with its legend and notes."""
        width, height = (layout or self.layout).size(view)
        if width > self.space.inner[0] + 1e-6:
            return width, height
        head, top, foot = self._around(view, layout or self.layout)
        return max(width, head.width, foot.width), top + height + foot.height

    def fits(self, view: View, layout: Layout | None = None) -> bool:
        across, down = self.space.inner
        if not self.layout.may_fit(view, across, down):
            return False
        width, height = self.needs(view, layout)
        return width <= across + 1e-6 and height <= down + 1e-6 and width * height <= self.space.area

    def scene(self, view: View, links: Links | None = None) -> Scene:
        space, margin = self.space, self.space.margin
        room = space.inner[1] - self.needs(view)[1] + self.layout.size(view)[1]
        layout = self.layout.finished(view, space.inner[0], room, (space.fixed_width, space.fixed_height))
        layout = layout if self.fits(view, layout) else self.layout
        body = layout.draw(view, links or {})
        (head, top, foot) = self._around(view, layout)
        width = space.inner[0] if space.fixed_width else max(body.width, head.width, foot.width)
        used = top + body.height + foot.height
        height = space.inner[1] if space.fixed_height else used
        # A slide centres its tree; paper reads from the top.
        top += margin + ((height - used) / 2 if space.width > space.height else 0)
        groups = head.at(margin, margin) + body.at(margin + (width - body.width) / 2, top)
        groups += foot.at(margin, top + body.height)
        return Scene(width + 2 * margin, height + 2 * margin, background(self.styled), groups)

    def _around(self, view: View, layout: Layout) -> tuple[Drawing, float, Drawing]:
        """The head, the height at which the tree starts, and the foot. The head may reach into an empty corner."""
        inner = self.space.inner[0]
        em = self.choice.em
        width = layout.size(view)[0]
        room = inner if self.space.fixed_width else min(inner, max(width, NOTE_WIDTH * em))
        head = self.frame.head(room)
        (free, depth) = layout.free_corner(view)
        free += (inner - width) / 2 if self.space.fixed_width and depth else 0.0
        top = max(0.0, head.height - depth) if head.width + em <= free else head.height
        return head, top, self.frame.foot(room, [*self.key(view), *view_notes(self.styled, view, self.linked)])


def _layout(styled: StyledTree, choice: Choice, space: Space, linked: bool) -> Layout:
    """Layouts are imported when they are tried, which keeps a cold start short."""
    shape = choice.shape
    room = space.inner[0]
    if shape.layout == "outline":
        from treeviz.figure.outline import Outline, natural_width

        width = room if space.fixed_width else min(room, natural_width(styled, choice.em))
        return Outline(styled, choice.em, width, linked)
    if shape.proportions is None:
        from treeviz.figure.bands import Bands

        return Bands(styled, choice.em, room, shape.density, linked, choice.at_ease)
    from treeviz.figure.cards import Cards
    from treeviz.figure.diagram import Diagram

    return Diagram(styled.cached(Cards, shape.proportions, choice.em, linked), shape.layout, shape.table)


class Fit(NamedTuple):
    sheet: Sheet
    view: View


def background(styled: StyledTree) -> str | None:
    return None if styled.style.transparent else styled.theme.background


def whole(styled: StyledTree, space: Space, allowed: Sequence[Choice], most: float = float("inf")) -> Fit | None:
    """The most readable choice in which all that is in scope fits, if it has at most `most` nodes."""
    most = min(most, space.width * space.height / (CARD_AREA * min(choice.em for choice in allowed) ** 2))
    if styled.views.exceeds(styled.scope, most):
        return None
    view = styled.whole_view
    notes = standing_notes(styled)
    if space.fixed_height and not styled.style.font_size:
        return _filling(styled, space, allowed, view, notes)
    sheets = (Sheet(styled, choice, space, notes) for choice in allowed)
    return next((Fit(sheet, view) for sheet in sheets if sheet.fits(view)), None)


def folded(styled: StyledTree, space: Space, allowed: Sequence[Choice], linked: bool = False) -> Fit:
    """The best of the fullest views that each layout gives with its tightest cards. A row's path counts most."""
    notes = standing_notes(styled)
    path = styled.emphasis.path
    best = None
    best_worth = (-1, 0.0)
    for choice in tightest(allowed):
        # An overview of a fair size is good enough, and best looks like a tree.
        if best and len(best.view.items) >= FAIR_OVERVIEW and best_worth[0] == len(path):
            break
        sheet = Sheet(styled, choice, space, notes, linked)
        if view := sheet.fullest():
            on_path = sum(item.node in path and item.kind != "rest" for item in view.items)
            worth = on_path, (len(view.items) - 1) / WORTH_GIVING_UP[choice.layout]
            if worth > best_worth:
                best = Fit(sheet, view)
                best_worth = worth
    return best or _refuse(styled, space, allowed, linked)


def tightest(allowed: Sequence[Choice]) -> list[Choice]:
    """For each direction and the outline, the choice that holds most of a tree which has to fold."""
    found: dict[str, Choice] = {}
    for choice in sorted(allowed, key=lambda choice: (choice.shape.folds, -choice.em)):
        found[choice.layout] = choice
    return [found[layout] for layout in WORTH_GIVING_UP if layout in found]


def _filling(
    styled: StyledTree, space: Space, allowed: Sequence[Choice], view: View, notes: Sequence[str]
) -> Fit | None:
    """On a page each shape is as large as it can be, and the size of its text counts beside its merit."""
    usual, least = text_sizes(styled)
    largest = MOST_GROWTH * usual
    readable = READABLE_ON_A_SLIDE if styled.style.page == "slide" else least
    best = None
    best_worth = (False, 0.0)

    def worth_of(shape: Shape, em: float) -> tuple[bool, float]:
        return em >= readable, shape.merit * (em - (1 - EXCESS) * max(0.0, em - max(usual, AMPLE)))

    for shape in dict.fromkeys(choice.shape for choice in allowed):
        if best and (shape.layout == "outline" or worth_of(shape, largest) <= best_worth):
            continue
        if (sheet := Sheet(styled, Choice(shape, least), space, notes)).fits(view):
            sheet = _grown(sheet, view, notes, largest, readable)
            if (worth := worth_of(shape, sheet.choice.em)) > best_worth:
                best = Fit(sheet, view)
                best_worth = worth
    return best


def _grown(sheet: Sheet, view: View, notes: Sequence[str], largest: float, readable: float) -> Sheet:
    """The sheet with its largest text, in half points. Text that is `readable` already cramps no card to grow."""
    em = sheet.choice.em
    across, down = sheet.space.inner
    growth = down / sheet.needs(view)[1]
    if sheet.choice.shape.proportions:
        growth = min(growth, across / sheet.layout.size(view)[0])
    good = int(2 * em)
    bad = int(2 * min(largest, growth * em)) + 1
    trial = bad - 1
    while bad - good > 1:
        choice = sheet.choice._replace(em=trial / 2, at_ease=trial / 2 > readable)
        larger = Sheet(sheet.styled, choice, sheet.space, notes)
        if larger.fits(view):
            sheet = larger
            good = trial
        else:
            bad = trial
        trial = (good + bad) // 2
    return sheet


def _refuse(styled: StyledTree, space: Space, allowed: Sequence[Choice], linked: bool) -> NoReturn:
    """Name the smallest size, from the given width up, that holds the root."""
    root = styled.views.view(styled.scope, {})
    notes = standing_notes(styled)
    for millimetres in range(ceil(space.width / MM - 1e-6), int(MAX_SIDE / MM)):
        wider = space._replace(width=millimetres * MM)
        sizes = [Sheet(styled, choice, wider, notes, linked).needs(root) for choice in tightest(allowed)]
        if heights := [height for width, height in sizes if width <= wider.inner[0]]:
            break
    height = ceil((min(heights) + 2 * space.margin) / MM)
    raise OptionError(
        f"{space.width / MM:.0f} × {space.height / MM:.0f} mm cannot hold even the root with readable text; "
        f"the smallest size that can is {millimetres} × {height} mm"
    )
