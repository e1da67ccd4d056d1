"""Class bars, and the counts that go with them."""

from collections.abc import Sequence

from treeviz.figure.colours import MOST_BY_COLOUR
from treeviz.figure.content import Share, StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark, Text

# Even one row in a million keeps a segment this wide, in points.
THINNEST = 0.9
SEAM = 0.4
MOST_UNDER_BAR = 4
MOST_NAMED = 3


def segments(shares: Sequence[Share], width: float) -> list[tuple[float, float]]:
    """Each share's start and length along a bar."""
    floor = min(THINNEST, width / (2 * len(shares)))
    total = sum([share.weight for share in shares])
    lengths = [max(floor, width * share.weight / total) for share in shares]
    scale, start, spans = width / sum(lengths), 0.0, []
    for length in lengths:
        spans.append((start, length * scale))
        start += length * scale
    return spans


def bar(shares: Sequence[Share], x: float, y: float, width: float, height: float) -> list[Mark]:
    """A seam between segments keeps them apart in a grey print."""
    if len(shares) == 1:
        return [Box(x, y, width, height, shares[0].colour)]
    return [
        Box(x + start, y, length - (min(SEAM, length / 3) if share is not shares[-1] else 0), height, share.colour)
        for share, (start, length) in zip(shares, segments(shares, width), strict=True)
    ]


def swatch(pen: Pen, x: float, top: float, colour: str) -> Box:
    side = 0.72 * pen.em
    return Box(x, top + (pen.line - side) / 2, side, side, colour, radius=0.14 * pen.em)


def under_segments(
    pen: Pen, shares: Sequence[Share], x: float, top: float, width: float, colour: str, gap: float
) -> list[Text]:
    """Each count centred on its segment, or as near as its neighbours allow."""
    widths = [pen.width(share.text) for share in shares]
    lefts, free = [], 0.0
    for (start, length), own in zip(segments(shares, width), widths, strict=True):
        lefts.append(max(free, start + (length - own) / 2))
        free = lefts[-1] + own + gap
    limit = width
    for index in reversed(range(len(shares))):
        lefts[index] = min(lefts[index], limit - widths[index])
        limit = lefts[index] - gap
    return [pen.text(x + left, top, share.text, colour) for left, share in zip(lefts, shares, strict=True)]


def named_shares(styled: StyledTree, shares: Sequence[Share]) -> list[Share]:
    """The heaviest few classes, then the others as one."""
    named = sorted(shares, key=lambda share: -share.weight)
    if len(named) > MOST_NAMED + 1:
        others = named[MOST_NAMED:]
        weight, total = (sum(share.weight for share in some) for some in (others, shares))
        name = styled.words["more classes"].format(len(others))
        named[MOST_NAMED:] = [Share(name, "", weight, styled.wording.count(weight, total))]
    return named


class Counts:
    """A card's class counts: under their segments, beside swatches, or, among many classes, by name."""

    def __init__(self, styled: StyledTree, pen: Pen, shares: Sequence[Share], widest: float) -> None:
        self._pen, self._colour, self._gap = pen, styled.theme.muted, 0.55 * pen.em
        self._shares = shares
        self._named: list[Share] = []
        widths = [pen.width(share.text) for share in self._shares]
        self.width = sum(widths) + self._gap * (len(widths) - 1) if widths else 0.0
        self._beside = len(widths) > MOST_UNDER_BAR or (len(widths) > 2 and self.width > widest)
        if len(styled.colours) > MOST_BY_COLOUR and widths:
            self._named = named_shares(styled, shares)
            self._lines = [pen.wrap(share.name, widest - pen.em, most=4, stretch=1.6) for share in self._named]
            self.width = max(
                max(map(pen.width, lines)) + pen.width(share.text) + pen.em + self._gap
                for share, lines in zip(self._named, self._lines, strict=True)
            )
        elif self._beside:
            self.width = max(widths) + pen.em

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The marks, and the height they take."""
        pen, colour, y = self._pen, self._colour, top
        marks: list[Mark] = []
        if self._named:
            for share, lines in zip(self._named, self._lines, strict=True):
                marks += [swatch(pen, x, y, share.colour)] if share.colour else []
                marks += pen.lines(x + pen.em, y, lines, colour)
                marks.append(pen.text(x + width, y, share.text, colour, anchor="end"))
                y += len(lines) * pen.line
            return marks, y - top + 0.2 * pen.em
        if not self._beside:
            shares = self._shares
            return ([*under_segments(pen, shares, x, top, width, colour, self._gap)], pen.line) if shares else ([], 0.0)
        columns = max(1, int((width + self._gap) // (self.width + self._gap)))
        for index, share in enumerate(self._shares):
            row, column = divmod(index, columns)
            left, y = x + column * (width + self._gap) / columns, top + row * pen.line
            marks += [swatch(pen, left, y, share.colour), pen.text(left + 0.95 * pen.em, y, share.text, colour)]
        return marks, y + pen.line - top


def gauge(styled: StyledTree, value: float, x: float, y: float, width: float, height: float) -> list[Mark]:
    """In place of a class bar: where a value lies between the least and the greatest leaf."""
    theme, knob = styled.theme, 1.25 * height
    left = x + styled.value_position(value) * (width - knob)
    return [
        Box(x, y + height * 0.3, width, height * 0.4, theme.edge, radius=height * 0.2),
        Box(left, y + (height - knob) / 2, knob, knob, styled.value_colour(value), theme.card, 0.4, knob / 2),
    ]
