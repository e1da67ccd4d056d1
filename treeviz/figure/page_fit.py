"""Choosing the most tree-like layout that fits a space: wrap, tighten, turn, indent, and only then fold."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple, NoReturn

from treeviz.errors import OptionError
from treeviz.figure.cards import COMPACT, FLAT, FULL, SNUG, Cards, Proportions
from treeviz.figure.content import StyledTree
from treeviz.figure.diagram import Diagram
from treeviz.figure.frame import Frame, fold_note, standing_notes
from treeviz.figure.layout import Layout, Links
from treeviz.figure.outline import Outline, natural_width
from treeviz.figure.scene import Scene
from treeviz.figure.space import Space
from treeviz.figure.view import View
from treeviz.options.values import MAX_SIDE, MM

USUAL_SIZE, SMALLEST_SIZE = 8.0, 7.0
SLIDE_SIZES = (14.0, 11.0)
# On a page or slide, a small tree grows by up to this much.
MOST_GROWTH = 1.7
# A folded layout is passed over if a less tree-like one shows this many times more cards.
WORTH_GIVING_UP = {"down": 1.0, "right": 1.5, "outline": 2.6}
FAIR_OVERVIEW = 12
# In ems: the least that notes wrap to, and the least area of a card.
NOTE_WIDTH, CARD_AREA = 26.0, 12.0


class Choice(NamedTuple):
    layout: str
    proportions: Proportions
    em: float

    def describe(self, styled: StyledTree) -> str:
        if self.layout == "outline":
            return f"an outline at {self.em:.3g} pt"
        cards = "distribution" if styled.distributions else "compact" if self.proportions.short_captions else "full"
        return f"{'top-down' if self.layout == 'down' else 'left to right'} with {cards} cards at {self.em:.3g} pt"


class Sheet:
    """One choice of layout in one space. `linked` says that folds continue on later pages."""

    def __init__(
        self, styled: StyledTree, choice: Choice, space: Space, notes: Sequence[str], linked: bool = False
    ) -> None:
        self.styled, self.choice, self.space, self.linked = styled, choice, space, linked
        self.frame = Frame(styled, choice.em, notes)
        self.layout: Layout
        if choice.layout == "outline":
            width = space.inner[0] if space.fixed_width else min(space.inner[0], natural_width(styled, choice.em))
            self.layout = Outline(styled, choice.em, width, linked)
        else:
            self.layout = Diagram(Cards(styled, choice.proportions, choice.em, linked), choice.layout)

    def needs(self, view: View) -> tuple[float, float]:
        """The inner width and height that the view takes, with its legend and notes."""
        width, height = self.layout.size(view)
        if width > self.space.inner[0]:
            return width, height
        room = self._room(width)
        head, foot = self.frame.head(room), self.frame.foot(room, fold_note(self.styled, view, self.linked))
        return max(width, head.width, foot.width), head.height + height + foot.height

    def fits(self, view: View) -> bool:
        width, height = self.needs(view)
        across, down = self.space.inner
        return width <= across + 1e-6 and height <= down + 1e-6 and width * height <= self.space.area

    def scene(self, view: View, links: Links | None = None) -> Scene:
        space, margin, layout = self.space, self.space.margin, self.layout
        if isinstance(layout, Diagram) and space.fixed_width:
            spare_height = space.inner[1] - self.needs(view)[1] if space.fixed_height else 0.0
            layout = layout.loosened(view, space.inner[0] - layout.size(view)[0], spare_height)
        body = layout.draw(view, links or {})
        room = self._room(body.width)
        head, foot = self.frame.head(room), self.frame.foot(room, fold_note(self.styled, view, self.linked))
        width = space.inner[0] if space.fixed_width else max(body.width, head.width, foot.width)
        used = head.height + body.height + foot.height
        height = space.inner[1] if space.fixed_height else used
        # A slide centres its tree; paper reads from the top.
        top = margin + head.height + ((height - used) / 2 if space.width > space.height else 0)
        groups = head.at(margin, margin) + body.at(margin + (width - body.width) / 2, top)
        groups += foot.at(margin, top + body.height)
        return Scene(width + 2 * margin, height + 2 * margin, background(self.styled), groups)

    def _room(self, width: float) -> float:
        inner = self.space.inner[0]
        return inner if self.space.fixed_width else min(inner, max(width, NOTE_WIDTH * self.choice.em))


class Fit(NamedTuple):
    sheet: Sheet
    view: View


def background(styled: StyledTree) -> str | None:
    return None if styled.style.transparent else styled.theme.background


def choices(styled: StyledTree) -> list[Choice]:
    """What the style allows, most tree-like and roomiest first."""
    style = styled.style
    usual, small = SLIDE_SIZES if style.page == "slide" else (USUAL_SIZE, SMALLEST_SIZE)
    usual, small = style.font_size or usual, style.font_size or small
    full = [(FULL, usual), (SNUG, usual), (SNUG, small)]
    shapes = {"down": [(COMPACT, small)], "right": [(FLAT, small), (COMPACT, small)]}
    if style.cards == "compact":
        shapes = {name: [(own[0][0], usual), *own] for name, own in shapes.items()}
    else:
        shapes = {name: full + (own if style.cards is None else []) for name, own in shapes.items()}
    # The outline has no cards, so asking for a kind of card rules it out.
    if style.cards is None or style.layout == "outline":
        shapes["outline"] = [(COMPACT, usual), (COMPACT, small)]
    allowed = [name for name in shapes if style.layout in ("auto", name)]
    if style.path_only:
        allowed.sort(key=lambda name: name != "right")  # a chain reads best across the page
    return list(dict.fromkeys(Choice(name, proportions, em) for name in allowed for proportions, em in shapes[name]))


def whole(styled: StyledTree, space: Space, allowed: Sequence[Choice], most: float = float("inf")) -> Fit | None:
    """The first choice in which all that is in scope fits, if it has at most `most` nodes."""
    most = min(most, space.width * space.height / (CARD_AREA * min(choice.em for choice in allowed) ** 2))
    if styled.views.count(styled.scope, int(most)) > most:
        return None
    view, notes = styled.views.view(styled.scope), standing_notes(styled)
    for choice in allowed:
        if (sheet := Sheet(styled, choice, space, notes)).fits(view):
            return _grown(Fit(sheet, view), notes) if space.fixed_height else Fit(sheet, view)
    return None


def folded(styled: StyledTree, space: Space, allowed: Sequence[Choice], linked: bool = False) -> Fit:
    """The best of the fullest views that each layout gives with its tightest cards. A row's path counts most."""
    notes = standing_notes(styled)
    best, best_worth, path = None, (-1, 0.0), styled.emphasis.path
    for choice in {choice.layout: choice for choice in allowed}.values():
        # Later pages hold the detail, so an overview of a fair size is good enough, and best looks like a tree.
        if linked and best and len(best.view.items) >= FAIR_OVERVIEW and best_worth[0] == len(path):
            break
        sheet = Sheet(styled, choice, space, notes, linked)
        if view := styled.views.fullest(styled.scope, sheet.fits):
            on_path = sum(item.node in path and item.kind != "rest" for item in view.items)
            worth = on_path, (len(view.items) - 1) / WORTH_GIVING_UP[choice.layout]
            if worth > best_worth:
                best, best_worth = Fit(sheet, view), worth
    return best or _refuse(styled, space, allowed, linked)


def _grown(fit: Fit, notes: Sequence[str]) -> Fit:
    sheet, view = fit
    if sheet.styled.style.font_size:
        return fit
    growth = MOST_GROWTH
    if sheet.choice.layout != "outline":
        growth = min(growth, sheet.space.inner[0] / sheet.layout.size(view)[0])
    growth = min(growth, sheet.space.inner[1] / sheet.needs(view)[1])
    # Half-point steps down from the estimate, since a larger legend may wrap.
    for half_points in range(int(2 * growth * sheet.choice.em), int(2 * sheet.choice.em), -1):
        larger = Sheet(sheet.styled, sheet.choice._replace(em=half_points / 2), sheet.space, notes)
        if larger.fits(view):
            return Fit(larger, view)
    return fit


def _refuse(styled: StyledTree, space: Space, allowed: Sequence[Choice], linked: bool) -> NoReturn:
    """Name the smallest size, from the given width up, that holds the root."""
    root, notes = styled.views.view(styled.scope, {}), standing_notes(styled)
    tightest = {choice.layout: choice for choice in allowed}.values()
    for millimetres in range(ceil(space.width / MM - 1e-6), int(MAX_SIDE / MM)):
        wider = space._replace(width=millimetres * MM)
        sizes = [Sheet(styled, choice, wider, notes, linked).needs(root) for choice in tightest]
        if heights := [height for width, height in sizes if width <= wider.inner[0]]:
            break
    height = ceil((min(heights) + 2 * space.margin) / MM)
    raise OptionError(
        f"{space.width / MM:.0f} × {space.height / MM:.0f} mm cannot hold even the root with readable text; "
        f"the smallest size that can is {millimetres} × {height} mm"
    )
