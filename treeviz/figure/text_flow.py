"""Running text made of pieces in different inks."""

from treeviz.figure.class_bars import swatch
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Mark


class TextFlow:
    """Runs of text in different inks, set one after another and wrapped."""

    def __init__(self, pen: Pen, left: float, right: float, top: float) -> None:
        self._pen, self._left, self._right, self._top = pen, left, right, top
        self._x, self.lines = left, 1
        self.marks: list[Mark] = []

    def new_line(self) -> None:
        if self._x > self._left:
            self._x, self.lines = self._left, self.lines + 1

    def keep(self, width: float) -> None:
        """Move to a new line unless this much room is left."""
        if self._x + width > self._right:
            self.new_line()

    def add(self, text: str, colour: str, bold: bool = False, key: str | None = None) -> None:
        """`key` is the colour of a swatch before the text."""
        pen, inset = self._pen, self._pen.em if key else 0.0
        self.keep(inset + pen.width(text, bold))
        if key:
            self.marks.append(swatch(pen, self._x, self._top + (self.lines - 1) * pen.line, key))
        lines = pen.wrap(text, self._right - self._left - inset, bold)
        drawn = pen.lines(self._x + inset, self._top + (self.lines - 1) * pen.line, lines, colour, bold)
        self.marks += drawn
        self._x, self.lines = drawn[-1].x + drawn[-1].width + 0.35 * pen.em, self.lines + len(lines) - 1

    def overhang(self, text: str, colour: str, bold: bool, right: float) -> str:
        """Set lines out to `right` until what remains of the text fits one usual line, and return that."""
        pen, usual = self._pen, self._right - self._left
        if self._x > self._left or len(pen.wrap(text, usual, bold)) <= 2:
            return text
        *lines, last = pen.wrap(text, right - self._left, bold)
        if pen.width(last, bold) > usual:
            end = pen.wrap(last, usual, bold)[-1]
            lines, last = [*lines, last.removesuffix(end).strip()], end
        self.marks += pen.lines(self._x, self._top + (self.lines - 1) * pen.line, lines, colour, bold)
        self.lines += len(lines)
        return last

    def boxed(self, text: str, colour: str, fill: str, stroke: str) -> None:
        """A few words in a dashed box, as a fold's card has."""
        pen, pad = self._pen, 0.3 * self._pen.em
        text = pen.clip(text, self._right - self._left - 2 * pad)
        width = pen.width(text) + 2 * pad
        self.keep(width)
        top = self._top + (self.lines - 1) * pen.line
        self.marks.append(Box(self._x, top, width, pen.line + 0.05 * pen.em, fill, stroke, 0.45, 0.2 * pen.em, True))
        self.marks.append(pen.text(self._x + pad, top, text, colour))
        self._x += width + pad
