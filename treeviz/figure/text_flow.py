"""Running text made of pieces in different inks."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from treeviz.figure.colours import Theme
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Mark, Point

# A reference keeps room for the page on which a fold continues, and is not drawn.
Tone = Literal["title", "plain", "muted", "accent", "reference"]
BOLD = ("title", "accent")
# In ems: between two runs on a line, and the longest word that is never broken.
SPACE, LONGEST_WORD = 0.55, 9.0
SLACK = 1e-6


class Run(NamedTuple):
    text: str
    tone: Tone = "plain"
    # Whether it may share a line with the run before it.
    follows: bool = False


class Piece(NamedTuple):
    left: float
    line: int
    width: float
    text: str
    tone: Tone


class Flow(NamedTuple):
    """Runs that have been broken into lines. Lengths are in ems."""

    width: float
    lines: int
    pieces: Sequence[Piece]

    @property
    def end(self) -> float:
        """Where the last line ends."""
        return self.pieces[-1].left + self.pieces[-1].width

    def marks(self, pen: Pen, theme: Theme, x: float, top: float) -> list[Mark]:
        inks = {"muted": theme.muted, "accent": theme.accent}
        return [
            pen.measured(x + left * pen.em, top + line * pen.line, text, width, inks.get(tone, theme.ink), tone in BOLD)
            for left, line, width, text, tone in self.pieces
            if tone != "reference"
        ]

    def reference(self, pen: Pen, x: float, top: float) -> Point | None:
        """The top right corner of the room that is kept for a page reference."""
        last = self.pieces[-1]
        return (x + self.end * pen.em, top + last.line * pen.line) if last.tone == "reference" else None


def flow(ruler: Pen, runs: Sequence[Run], room: float, longest_word: float = LONGEST_WORD) -> Flow:
    """The runs in lines of `room` ems. Only a word of up to `longest_word` makes a line longer."""
    pieces = []
    line = -1
    end = widest = 0.0
    for text, tone, follows in runs:
        is_bold = tone in BOLD
        width = ruler.width(text, is_bold)
        if follows and line >= 0 and end + SPACE + width <= room + SLACK:
            pieces.append(Piece(end + SPACE, line, width, text, tone))
            end += SPACE + width
        elif width <= room + SLACK or tone == "reference":
            line += 1
            pieces.append(Piece(0.0, line, width, text, tone))
            end = width
        else:
            for part in ruler.wrap(text, room + SLACK, is_bold, stretch=max(1.0, longest_word / room)):
                line += 1
                end = ruler.width(part, is_bold)
                widest = max(widest, end)
                pieces.append(Piece(0.0, line, end, part, tone))
        widest = max(widest, end)
    return Flow(widest, line + 1, pieces)
