"""The numbers on the nodes where two trees part, and on the folds that hide such nodes."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from treeviz.analysis.comparison import MOST_NUMBERED
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Group, Mark, Text
from treeviz.figure.view import Item, View

# In ems.
RADIUS = 0.68


class Badge(NamedTuple):
    numbers: Sequence[int]
    # Whether the card only hides these partings.
    hidden: bool

    @property
    def text(self) -> str:
        first, last = self.numbers[0], self.numbers[-1]
        if first == last:
            return str(first)
        return f"{first}–{last}" if last - first < len(self.numbers) else f"{first}…{last}"


def badges(styled: StyledTree, view: View, partings: Sequence[int]) -> dict[Item, Badge]:
    numbers, found = {node: number for number, node in enumerate(partings[:MOST_NUMBERED], 1)}, {}
    sizes = styled.views.sizes
    for item in view.items:
        tops = item.branches or (item.node,)
        if item.kind != "rest" and item.node in numbers and not item.branches:
            found[item] = Badge([numbers[item.node]], False)
        elif item.kind != "split":
            inside = [number for node, number in numbers.items() if any(0 <= node - top < sizes[top] for top in tops)]
            if inside:
                found[item] = Badge(inside, True)
    return found


def drawn(
    styled: StyledTree, pen: Pen, found: dict[Item, Badge], groups: Sequence[Group], gutter: float | None
) -> Iterator[Group]:
    """Beside an outline, badges stand in the `gutter`. On a card, each takes the corner where it hides no text."""
    theme, radius = styled.theme, RADIUS * pen.em
    cards = {(group.node, group.role): group for group in groups}
    texts = [
        Box(group.x + mark.x, group.y + mark.y - 0.8 * mark.size, mark.width, mark.size, None)
        for group in (groups if gutter is None else ())
        for mark in group.marks
        if isinstance(mark, Text)
    ]
    for item, badge in found.items():
        card = cards[item.node, item.kind]
        width = max(2 * radius, pen.width(badge.text, True) + (0.6 * pen.em if badge.numbers[1:] else 0))
        if gutter is None:
            across = (card.x + card.width + 0.9 * radius - width, card.x - 0.9 * radius)
            corners = [*product((card.y - 0.55 * radius, card.y + card.height - 1.2 * radius), across)]
            under = card.y + card.height - 0.15 * radius, card.x + (card.width - width) / 2
            # A fold's goes where its subtree would be. Another goes there only if every corner has text.
            corners = [under, *corners] if badge.hidden else [*corners, under]
            y, x = min(corners, key=lambda at: _covered(Box(at[1], at[0], width, 2 * radius, None), texts))
            texts.append(Box(x, y, width, 2 * radius, None))
        else:
            x, y = gutter - 0.3 * pen.em - width, card.y + (card.height - 2 * radius) / 2
        fill, ink = (theme.background, theme.accent) if badge.hidden else (theme.accent, theme.background)
        marks: list[Mark] = [
            Box(0, 0, width, 2 * radius, fill, theme.accent, 0.7, radius),
            pen.text(width / 2, radius - pen.line / 2, badge.text, ink, True, "middle"),
        ]
        yield Group(x, y, width, 2 * radius, marks, "hidden-partings" if badge.hidden else "parting", item.node)


def _covered(box: Box, texts: Sequence[Box]) -> float:
    return sum(
        max(0.0, min(box.x + box.width, text.x + text.width) - max(box.x, text.x))
        * max(0.0, min(box.y + box.height, text.y + text.height) - max(box.y, text.y))
        for text in texts
    )
