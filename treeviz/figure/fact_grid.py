"""Captions with their numbers, in as many columns as a width allows. Lengths are in ems unless they come with a pen."""

from collections.abc import Sequence
from math import ceil

from treeviz.figure.content import StyledTree
from treeviz.figure.pen import SLACK, Pen
from treeviz.figure.scene import Mark, Text
from treeviz.wording.facts import Fact

MOST_COLUMNS = 3
# Between a caption and its number, and between columns.
SPACE, GAP = 0.32, 0.7
# The left end, the baseline and the width of a number, in points.
Slot = tuple[float, float, float]


def grid_of(styled: StyledTree, facts: Sequence[Fact], is_short: bool) -> "FactGrid":
    """Hundreds of cards have only a few patterns of digits, so each pattern is measured once."""
    pattern = styled.fonts.pattern("\t".join([f"{fact.key}\t{fact.text}" for fact in facts]))
    return styled.cached(FactGrid, pattern, is_short)


class FactGrid:
    """It is read across, so that a gain and its ratio stay side by side."""

    def __init__(self, styled: StyledTree, pattern: str, is_short: bool) -> None:
        """`pattern` has each statistic's key and then its number, with tabs between."""
        ruler = styled.ruler
        fields = pattern.split("\t") if pattern else []
        keys = fields[::2]
        self._theme = styled.theme
        self._line = ruler.line
        self._captions = [styled.wording.caption(key, is_short) for key in keys]
        self._numbers = list(map(ruler.width, fields[1::2]))
        pairs = zip(self._captions, self._numbers, strict=True)
        needs = [ruler.width(caption) + SPACE + number for caption, number in pairs]
        # For each number of rows, from the fewest, the width of each column.
        fewest = {ceil(len(keys) / count): count for count in range(min(MOST_COLUMNS, len(keys)), 0, -1)}
        self._columns = {rows: [max(needs[at::count]) for at in range(count)] for rows, count in fewest.items()}
        # The widths at which it takes fewer rows, the widest first.
        self.widths = [sum(columns) + GAP * (len(columns) - 1) for columns in self._columns.values()] or [0.0]
        self._widths = dict(zip(self._columns, self.widths, strict=False))
        self._rows_at: dict[float, int] = {}
        self._placed: dict[tuple[float, ...], tuple[list[Mark], list[Slot]]] = {}

    def _rows(self, width: float) -> int:
        if (rows := self._rows_at.get(width)) is None:
            fitting = (rows for rows, need in zip(self._columns, self.widths, strict=False) if need <= width + SLACK)
            rows = self._rows_at[width] = next(fitting, len(self._captions))
        return rows

    def height(self, width: float) -> float:
        return self._rows(width) * self._line

    def used(self, room: float) -> float:
        """The width that it takes of this room."""
        return self._widths.get(self._rows(room), 0.0)

    def marks(self, pen: Pen, facts: Sequence[Fact], x: float, top: float, width: float) -> list[Mark]:
        """`x`, `top` and `width` are in ems too. Cards of one pattern share the marks of their captions."""
        em = pen.em
        key = (em, x, top, width)
        captions, slots = self._placed.get(key) or self._placed.setdefault(key, self._place(pen, x, top, width))
        ink = self._theme.ink
        pairs = zip(slots, facts, strict=True)
        return captions + [Text(left, y, fact.text, em, ink, False, own) for (left, y, own), fact in pairs]

    def _place(self, pen: Pen, x: float, top: float, width: float) -> tuple[list[Mark], list[Slot]]:
        if not self._captions:
            return [], []
        needs = self._columns[self._rows(width)]
        count = len(needs)
        room = width - GAP * (count - 1)
        # Equal columns line up with those of the card's other grid.
        is_even = max(needs) * count <= room
        widths = [room / count if is_even else need + (room - sum(needs)) / count for need in needs]
        captions: list[Mark] = []
        slots = []
        for at, (caption, number) in enumerate(zip(self._captions, self._numbers, strict=True)):
            row, column = divmod(at, count)
            left = x + sum(widths[:column]) + GAP * column
            y = (top + row * self._line) * pen.em
            captions.append(pen.text(left * pen.em, y, caption, self._theme.muted))
            slots.append(((left + widths[column] - number) * pen.em, y + pen.baseline, number * pen.em))
        return captions, slots
