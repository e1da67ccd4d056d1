"""Class bars, and the counts that go with them."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.figure.card import Card, Share
from treeviz.figure.colours import MOST_BY_COLOUR
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark

# Even one row in a million keeps a segment this wide, in points.
THINNEST = 0.9
SEAM = 0.4
MOST_UNDER_BAR = 4
MOST_NAMED = 3


def segments(shares: Sequence[Share], width: float) -> list[tuple[float, float]]:
    """Each share's start and length along a bar."""
    weights = [share.weight for share in shares]
    unit = width / sum(weights)
    floor = min(THINNEST, width / (2 * len(shares)))
    if min(weights) * unit < floor:
        weights = [max(weight, floor / unit) for weight in weights]
        unit = width / sum(weights)
    start = 0.0
    spans = []
    for weight in weights:
        spans.append((start, weight * unit))
        start += weight * unit
    return spans


def bar(shares: Sequence[Share], x: float, y: float, width: float, height: float) -> list[Mark]:
    """A seam between segments keeps them apart in a grey print."""
    last = shares[-1]
    if len(shares) == 1:
        return [Box(x, y, width, height, last.colour)]
    marks: list[Mark] = []
    for share, (start, length) in zip(shares, segments(shares, width), strict=True):
        if share is not last:
            length -= SEAM if length > 3 * SEAM else length / 3
        marks.append(Box(x + start, y, length, height, share.colour))
    return marks


def bar_length(card: Card, room: float) -> float:
    return room if card.size is None else max(card.size * room, THINNEST)


def card_bar(styled: StyledTree, card: Card, x: float, y: float, room: float, height: float) -> list[Mark]:
    """A card's classes, or else its value. A leaf's bar is as long as the leaf is large."""
    if card.shares:
        return bar(card.shares, x, y, bar_length(card, room), height)
    if card.size is not None:
        colour = card.look.colour or styled.theme.border
        return [Box(x, y, bar_length(card, room), height, colour)] if card.size else []
    if not _has_gauge(styled, card) or card.node.value is None:
        return []
    return gauge(styled, card.node.value, x, y, room, height)


def has_bar(styled: StyledTree, card: Card) -> bool:
    return bool(card.shares or card.size is not None or _has_gauge(styled, card))


def _has_gauge(styled: StyledTree, card: Card) -> bool:
    """Beside a median time, a gauge of risk would read the wrong way round."""
    return bool(styled.value_range) and card.node.value is not None and styled.plot != "curves"


def swatch(pen: Pen, x: float, top: float, colour: str) -> Box:
    side = 0.72 * pen.em
    return Box(x, top + (pen.line - side) / 2, side, side, colour, radius=0.14 * pen.em)


class Count(NamedTuple):
    name: str
    colour: str
    text: str


def counts_of(styled: StyledTree, shares: Sequence[Share]) -> list[Count]:
    """Each class's count. Of many classes, the heaviest few and then the others as one."""
    total = sum(share.weight for share in shares)
    if len(styled.colours) > MOST_BY_COLOUR:
        shares = sorted(shares, key=lambda share: -share.weight)
        if len(others := shares[MOST_NAMED:]) > 1:
            name = styled.words["more classes"].format(len(others))
            shares = [*shares[:MOST_NAMED], Share(name, "", sum(share.weight for share in others))]
    return [Count(share.name, share.colour, styled.wording.count(share.weight, total)) for share in shares]


class Counts:
    """A card's class counts: under their segments, beside swatches, or, among many classes, by name."""

    def __init__(self, styled: StyledTree, pen: Pen, card: Card, widest: float) -> None:
        self._pen = pen
        self._card = card
        self._colour = styled.theme.muted
        self._gap = 0.55 * pen.em
        self._counts = counts_of(styled, card.shares)
        self._widths = widths = [pen.width(count.text) for count in self._counts]
        self.width = sum(widths) + self._gap * (len(widths) - 1)
        self.draw = self._under_segments
        if len(styled.colours) > MOST_BY_COLOUR:
            self.draw = self._by_name
            self._names = [pen.wrap(count.name, widest - pen.em, most=4, stretch=1.6) for count in self._counts]
            pairs = zip(self._names, widths, strict=True)
            self.width = max(max(map(pen.width, lines)) + own for lines, own in pairs) + pen.em + self._gap
        elif len(widths) > MOST_UNDER_BAR or (len(widths) > 2 and self.width > widest):
            self.draw = self._beside_swatches
            self.width = max(widths) + pen.em

    def _under_segments(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """Each count centred on its segment, or as near as its neighbours allow."""
        spans = segments(self._card.shares, bar_length(self._card, width))
        lefts = []
        free = 0.0
        for (start, length), own in zip(spans, self._widths, strict=True):
            lefts.append(max(free, start + (length - own) / 2))
            free = lefts[-1] + own + self._gap
        limit = width
        for index in reversed(range(len(lefts))):
            lefts[index] = min(lefts[index], limit - self._widths[index])
            limit = lefts[index] - self._gap
        placed = zip(lefts, self._counts, strict=True)
        return [self._pen.text(x + left, top, count.text, self._colour) for left, count in placed], self._pen.line

    def _beside_swatches(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen = self._pen
        columns = max(1, int((width + self._gap) / (self.width + self._gap) + 1e-6))
        marks: list[Mark] = []
        y = top
        for index, count in enumerate(self._counts):
            row, column = divmod(index, columns)
            left = x + column * (width + self._gap) / columns
            y = top + row * pen.line
            marks += [swatch(pen, left, y, count.colour), pen.text(left + 0.95 * pen.em, y, count.text, self._colour)]
        return marks, y + pen.line - top

    def _by_name(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen = self._pen
        marks: list[Mark] = []
        y = top
        for count, lines in zip(self._counts, self._names, strict=True):
            marks += [swatch(pen, x, y, count.colour)] if count.colour else []
            marks += pen.lines(x + pen.em, y, lines, self._colour)
            marks.append(pen.text(x + width, y, count.text, self._colour, anchor="end"))
            y += len(lines) * pen.line
        return marks, y - top + 0.2 * pen.em


def gauge(styled: StyledTree, value: float, x: float, y: float, width: float, height: float) -> list[Mark]:
    """In place of a class bar: where a value lies between the least and the greatest leaf."""
    theme, knob = styled.theme, 1.25 * height
    left = x + styled.value_position(value) * (width - knob)
    return [
        Box(x, y + height * 0.3, width, height * 0.4, theme.edge, radius=height * 0.2),
        Box(left, y + (height - knob) / 2, knob, knob, styled.value_colour(value), theme.card, 0.4, knob / 2),
    ]
