"""Setting text: measuring, wrapping and placing it."""

import re
from collections.abc import Iterator

from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import ANCHOR_SHARE, Anchor, Text

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0002ffff"
_CLOSING = "，。、；：？！）》」』"
# A piece ends where a line may: after a space or a joining sign, or beside a Han character or kana.
# A comparison sign stays with its number, and a bracket with what it encloses.
# It is compiled on first use, since its wide ranges would slow every start.
PIECE = (
    rf"[（《「『]?[{_WIDE}][{_CLOSING}]* *"
    rf"|(?:[≤≥<>=→] )?[-_/]*[^{_WIDE} _/-]+(?:[_/-]+(?!\d)|[_/-][\d.]+)*[{_CLOSING})}},]* *|."
)
ENTRY_END = re.compile(r"(?<=, )|(?<=› )|(?<=[、，])|(?<=% )(?=[^\0-\x7f])")
# From the top of a line to its baseline, beyond half the line's height, in ems.
BASELINE = 0.34
# Widths this close are equal, apart from rounding.
SLACK = 1e-6


class Pen:
    """Text at one size, `em`, in lines `line` points apart."""

    def __init__(self, fonts: Fonts, em: float, leading: float = 1.22) -> None:
        self.fonts, self.em, self.line = fonts, em, em * leading
        self.baseline = self.line / 2 + BASELINE * em
        self._wrapped: dict[tuple[str, float, bool, int, float], list[str]] = {}

    def width(self, text: str, bold: bool = False) -> float:
        return self.fonts.width(text, bold) * self.em

    def text(self, x: float, top: float, text: str, colour: str, bold: bool = False, anchor: Anchor = "start") -> Text:
        """One line, whose top is at `top`."""
        width = self.fonts.width(text, bold) * self.em
        return Text(x - width * ANCHOR_SHARE[anchor], top + self.baseline, text, self.em, colour, bold, width, anchor)

    def lines(
        self, x: float, top: float, lines: list[str], colour: str, bold: bool = False, anchor: Anchor = "start"
    ) -> list[Text]:
        return [self.text(x, top + row * self.line, line, colour, bold, anchor) for row, line in enumerate(lines)]

    def wrap(self, text: str, width: float, bold: bool = False, most: int = 12, stretch: float = 1.0) -> list[str]:
        """At most `most` lines of `width`, then an ellipsis. A word up to `stretch` times as wide stays whole."""
        if self.width(text, bold) <= width:
            return [text]
        key = (text, width, bold, most, stretch)
        if key not in self._wrapped:
            lines = [""]
            for piece in self._pieces(text, width, width * stretch, bold):
                if lines[-1] and self.width((lines[-1] + piece).rstrip(), bold) > width:
                    lines.append("")
                lines[-1] += piece
            if len(lines) > most:
                lines[most - 1 :] = [self.clip("".join(lines[most - 1 : most + 1]), width, bold)]
            self._wrapped[key] = [line.strip() for line in lines]
        return self._wrapped[key]

    def clip(self, text: str, width: float, bold: bool = False) -> str:
        """The text on one line of `width`, with an ellipsis if it is cut."""
        if self.width(text, bold) <= width:
            return text
        kept = 1
        while kept < len(text) and self.width(text[: kept + 1] + "…", bold) <= width:
            kept += 1
        return text[:kept].rstrip() + "…"

    def _pieces(self, text: str, width: float, widest: float, bold: bool) -> Iterator[str]:
        """The entries of a list where they fit a line, else their words, else their letters."""
        for entry in ENTRY_END.split(text):
            pieces = [entry] if self.width(entry.rstrip(), bold) <= width else re.findall(PIECE, entry)
            for piece in pieces:
                if self.width(piece.rstrip(), bold) <= widest:
                    yield piece
                else:
                    yield from piece
