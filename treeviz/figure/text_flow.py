"""Running text made of pieces in different inks."""

from collections.abc import Sequence
from typing import Literal

from treeviz.figure.colours import Theme
from treeviz.figure.pen import SLACK, Pen
from treeviz.figure.scene import Mark, Part, Point, Text

# A reference keeps room for the page on which a fold continues, and is not drawn.
Tone = Literal["title", "plain", "muted", "accent", "reference"]
INKS = {"title": "ink", "plain": "ink", "muted": "muted", "accent": "accent"}
BOLD = ("title", "accent")
# In ems: between two runs on a line, and the longest word that is never broken.
SPACE, LONGEST_WORD = 0.55, 9.0


class Run(Part, frozen=True):
    text: str
    tone: Tone = "plain"
    # Whether it may share a line with the run before it.
    follows: bool = False

    @property
    def is_bold(self) -> bool:
        return self.tone in BOLD


class Piece(Part, frozen=True):
    left: float
    line: int
    width: float
    text: str
    tone: Tone


class Flow(Part, frozen=True):
    """Runs that have been broken into lines. Lengths are in ems."""

    width: float
    lines: int
    pieces: Sequence[Piece]

    @property
    def end(self) -> float:
        """Where the last line ends."""
        return self.pieces[-1].left + self.pieces[-1].width

    def marks(self, pen: Pen, theme: Theme, x: float, top: float) -> list[Mark]:
        em = pen.em
        marks: list[Mark] = []
        for piece in self.pieces:
            if piece.tone != "reference":
                ink = getattr(theme, INKS[piece.tone])
                y = top + piece.line * pen.line + pen.baseline
                marks.append(Text(x + piece.left * em, y, piece.text, em, ink, piece.tone in BOLD, piece.width * em))
        return marks

    def reference(self, pen: Pen, x: float, top: float) -> Point | None:
        """The top right corner of the room that is kept for a page reference."""
        last = self.pieces[-1]
        return (x + self.end * pen.em, top + last.line * pen.line) if last.tone == "reference" else None


def flow(ruler: Pen, runs: Sequence[Run], room: float, longest_word: float = LONGEST_WORD) -> Flow:
    """The runs in lines of `room` ems. Only a word of up to `longest_word` makes a line longer."""
    pieces = []
    line = -1
    end = widest = 0.0
    for run in runs:
        text = run.text
        tone = run.tone
        is_bold = tone in BOLD
        width = ruler.fonts.width(text, is_bold)
        if run.follows and line >= 0 and end + SPACE + width <= room + SLACK:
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
        if end > widest:
            widest = end
    return Flow(widest, line + 1, pieces)
