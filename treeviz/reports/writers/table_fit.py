"""The widths of a table's columns, for Word, PowerPoint and LaTeX, which are told them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from treeviz.reports.document import Formula, Inline, Strong, Table
from treeviz.reports.writers.terminal import text_of

# In ems: the space on each side of a cell's text, and a margin for a font that is a little wider than was measured.
PADDING, SPARE = 0.5, 0.3
# In ems: a longer word may break, a long text is never narrower than the second, and a figure's cell up to the third
# stays on one line.
LONGEST_WORD, NARROWEST_TEXT, LONGEST_FIGURE = 9.0, 9.0, 11.0
NARROWEST_RULE = 14.0
# Chinese breaks between any two characters, but a heading of up to four reads best whole.
WORD = re.compile("[\u2e80-\u9fff]{1,4}|[^ \u2e80-\u9fff]+")
# A fraction stands upright, and so is narrower than on one line of text.
FORMULA_SHARE = 0.9

# A text's width in ems, and whether it is bold.
Ruler = Callable[[str, bool], float]


class FittedTable(NamedTuple):
    """In points."""

    widths: list[float]
    text_size: float


class Columns:
    """How wide each column would like to be, and how narrow it can be, in ems."""

    def __init__(self, table: Table, ruler: Ruler) -> None:
        self._ruler = ruler
        self.wanted: list[float] = []
        self.least: list[float] = []
        for at, (heading, side) in enumerate(zip(table.lower_head(), table.align, strict=True)):
            cells = {row[at] for row in table.rows}
            widest = max(map(self._width, cells), default=0.0)
            words = {word for cell in (heading, *cells) for word in WORD.findall(text_of(cell))}
            word = min(max((ruler(word, True) for word in words), default=0.0), LONGEST_WORD)
            whole = min(widest, LONGEST_FIGURE if side == "r" else NARROWEST_TEXT)
            if table.subject and at == table.subject:
                whole = min(widest, NARROWEST_RULE)
            self.least.append(max(word, whole) + 2 * PADDING + SPARE)
            self.wanted.append(max(widest, word, self._width(heading)) + 2 * PADDING + SPARE)

    def _width(self, cell: Inline) -> float:
        width = self._ruler(text_of(cell), isinstance(cell, Strong))
        return FORMULA_SHARE * width + 1 if isinstance(cell, Formula) else width

    def fitted(self, room: float, text_size: float, least_size: float) -> FittedTable:
        """The widest columns wrap first. If that is not enough the text shrinks, and at last words break."""
        size = max(min(text_size, int(2 * room / sum(self.least)) / 2), min(least_size, text_size))
        ems = room / size
        if sum(self.least) >= ems:
            return FittedTable([room * own / sum(self.least) for own in self.least], size)
        return FittedTable([size * own for own in _shared(self.least, self.wanted, ems)], size)


def _shared(least: Sequence[float], wanted: Sequence[float], room: float) -> list[float]:
    """What is to spare goes to each column in proportion to what it lacks."""
    lacking = sum(wanted) - sum(least)
    share = min(1.0, (room - sum(least)) / lacking) if lacking else 0.0
    return [own + share * (most - own) for own, most in zip(least, wanted, strict=True)]
