"""From a styled tree to its pages."""

from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.figure.page_fit import Fit, folded, tightest, whole
from treeviz.figure.scene import Scene
from treeviz.figure.shapes import choices
from treeviz.figure.space import COLUMN_HEIGHT, FOLDED, NATURAL, NATURAL_WIDTH, Space, given_space, paper
from treeviz.figure.view import View
from treeviz.options.values import MM

# More nodes than this are not usable as one picture, whatever their shape.
MOST_AT_NATURAL_SIZE = 400
# About 2,000 pages. A larger tree folds to one picture.
MOST_ON_PAGES = 150_000


class Composed(NamedTuple):
    pages: list[Scene]
    # One line on what was chosen.
    summary: str
    # Whether nodes are left out that the user did not ask to leave out.
    folded: bool


def compose(styled: StyledTree, paged: bool = False, space: Space | None = None) -> Composed:
    """The tree in the given space or the style's. If it does not fit, it takes pages where `paged`, or folds."""
    space = space or given_space(styled.style)
    if paged and styled.style.steps:
        return _in_steps(styled, space)
    fit = _whole_fit(styled, space)
    if fit:
        return _composed(fit, [fit.sheet.scene(fit.view)], False)
    if paged and not styled.views.exceeds(styled.scope, MOST_ON_PAGES):
        from treeviz.figure.paging import Pager, part_choices

        fit = folded(styled, space or paper("a4"), choices(styled), linked=True)
        for choice in part_choices(fit):
            if pages := Pager(fit, choice).scenes():
                return _composed(fit, pages, False)
    fit = folded(styled, space or FOLDED, choices(styled))
    return _composed(
        fit, [fit.sheet.scene(fit.view)], any(styled.views.can_open(f, styled.scope) for f in fit.view.folds())
    )


def _in_steps(styled: StyledTree, space: Space | None) -> Composed:
    from treeviz.figure.steps import steps, with_room

    trees = [choice for choice in choices(styled) if choice.layout != "outline"]
    fit = None
    if trees:
        fit = whole(styled, space, trees) if space else _whole_fit(styled, None)
    fit = fit and with_room(fit)
    pages = steps(fit)
    assert fit is not None
    return Composed(pages, f"{len(pages)} steps of {_composed(fit, pages[-1:], False).summary}", False)


def natural_view(styled: StyledTree) -> tuple[View, bool]:
    """As much of the tree as is usable in one picture of cards, and whether that leaves nodes out."""
    if fit := _whole_fit(styled, None):
        return fit.view, False
    cards = [choice for choice in choices(styled) if choice.shape.proportions and not choice.shape.table]
    return folded(styled, FOLDED, tightest(cards or choices(styled))[:1]).view, True


def _whole_fit(styled: StyledTree, space: Space | None) -> Fit | None:
    allowed = choices(styled)
    if space:
        return whole(styled, space, allowed)
    diagrams = [choice for choice in allowed if choice.layout != "outline"]
    if not diagrams:
        return whole(styled, NATURAL, allowed, MOST_AT_NATURAL_SIZE)
    narrow = NATURAL._replace(width=NATURAL_WIDTH)
    for limits in (narrow._replace(height=COLUMN_HEIGHT), narrow):
        if fit := whole(styled, limits, diagrams, MOST_AT_NATURAL_SIZE):
            return fit
    # Too wide for any page, it is at least narrowest on its side.
    lying = [choice for choice in diagrams if choice.shape.density and not choice.at_ease]
    if not lying or styled.views.exceeds(styled.scope, MOST_AT_NATURAL_SIZE):
        return whole(styled, NATURAL, diagrams, MOST_AT_NATURAL_SIZE)
    from treeviz.figure.bands import Bands

    choice = lying[0]
    needed = Bands(styled, choice.em, NATURAL.width, choice.shape.density).natural_width(styled.whole_view)
    width = min(needed + 2 * NATURAL.margin + 0.01, NATURAL.width)
    return whole(styled, NATURAL._replace(width=width), lying, MOST_AT_NATURAL_SIZE)


def _composed(fit: Fit, pages: list[Scene], is_folded: bool) -> Composed:
    styled = fit.sheet.styled
    total = styled.views.sizes[styled.scope.root]
    hidden = styled.views.hidden_in(fit.view)
    nodes = f"{total:,} nodes" if total > 1 else "1 node"
    if styled.scope.only is not None:
        nodes = f"the row's path through {nodes}"
    if styled.style.merge and (merged := styled.views.merged_in(fit.view)):
        nodes = f"{nodes}, {merged:,} of them folded into leaves that agree"
    how = fit.sheet.choice.describe(styled, fit.sheet.layout.drops_intervals(fit.view))
    if len(pages) > 1:
        what = f"{nodes} on {len(pages):,} linked pages, the overview {how.replace('an outline', 'as an outline')}"
    else:
        what = f"{nodes}, {hidden:,} of them folded, {how}" if hidden else f"{nodes}, {how}"
    return Composed(pages, f"{what}, {pages[-1].width / MM:.0f} × {pages[-1].height / MM:.0f} mm", is_folded)
