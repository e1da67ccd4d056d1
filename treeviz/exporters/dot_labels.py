"""The text of DOT's labels: plain lines, and the HTML-like tables of cards and the legend."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape, unescape

from treeviz.figure.card import Card, Look, Share
from treeviz.figure.class_bars import bar_length, counts_of, segments
from treeviz.figure.colours import MOST_BY_COLOUR
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import standing_notes, view_notes
from treeviz.figure.legend import legends
from treeviz.figure.pen import Pen
from treeviz.figure.shapes import USUAL_SIZE
from treeviz.figure.view import View
from treeviz.wording.nodes import printable

# In ems
WRAP, NARROWEST, NOTE_WRAP = 13.0, 7.0, 44.0

ANGLES = str.maketrans({"<": "&lt;", ">": "&gt;"})


class Markup(str):
    """An HTML-like label, angle brackets included. Every other value is plain text, already escaped for DOT."""


class Labels:
    """Without the fonts, a viewer takes a Chinese character for a narrow one, so `measured` cells state their width."""

    def __init__(self, styled: StyledTree, measured: bool) -> None:
        self.styled = styled
        self.theme = styled.theme
        self.pen = Pen(styled.fonts, round(styled.style.font_size or USUAL_SIZE + 1))
        self.measured = measured
        # Every text that has been written.
        self.texts: set[str] = set()
        # Captions and small numbers come again on every card.
        self._words = cache(self._markup)

    def width(self, text: str, bold: bool = False) -> float:
        """Room for a line in another font. Helvetica runs a little wider than ours."""
        return self.pen.width(text, bold) * 1.08

    def lines(self, lines: Sequence[str | None]) -> str:
        self.texts.update(filter(None, lines))
        return r"\n".join(map(escaped, filter(None, lines)))

    def plain_heading(self, view: View) -> str:
        title = self.styled.style.title
        notes = [line for note in self._notes(view) for line in self.pen.wrap(note, NOTE_WRAP * self.pen.em)]
        return self.lines([title and printable(title), *notes])

    def _notes(self, view: View) -> list[str]:
        styled = self.styled
        return [note for note in (styled.wording.member(), *view_notes(styled, view), *standing_notes(styled)) if note]

    def card(self, card: Card) -> Markup:
        styled = self.styled
        look = card.look
        ink = self.ink(look, self.theme.ink)
        muted = self.ink(look, self.theme.muted)
        rows = [_row(self._words(card.tag, muted))] if card.tag else []
        heading = styled.writer.title(card)
        title = f'<FONT POINT-SIZE="{self.pen.em + 1:g}">{self._words(heading, ink, True)}</FONT>'
        rows.append(_row(title, ' CELLPADDING="3"' + self._room(heading, 1.2)))
        for run in card.remarks:
            rows.append(_row(self._words(run.text, ink if run.is_bold else muted, run.is_bold), self._room(run.text)))
        if card.value:
            rows.append(_row(self._words(f"= {card.value}", self.theme.accent, True)))
        rows += self._classes(card, heading)
        facts = styled.writer.listed(card)
        if styled.style.cards == "compact":
            texts = [fact.phrase for fact in facts]
            lines = [" · ".join(texts[start : start + 2]) for start in range(0, len(texts), 2)]
            rows += [_row(self._words(line, muted, wrap=NOTE_WRAP), self._room(line)) for line in lines]
        else:
            rows += [self._pair(fact.caption, fact.text, muted, ink) for fact in facts]
        if card.foot:
            rows.append(_row(self._words(card.foot, ink, True)))
        return Markup(f"<{_table(rows, lines=True)}>")

    def height(self, label: str) -> float:
        """In points, and no less than Graphviz will find."""
        bars = label.count(' HEIGHT="5">')
        rows = label.count("\n\t\t")
        line = self.pen.em * (1.3 if self.styled.fonts.script != "en" else 1.2)
        return (rows - bars + label.count("<BR/>")) * line + 2 * rows + 5 * bars + 14

    def _classes(self, card: Card, heading: str) -> list[str]:
        """The rows of the bar and its counts."""
        styled = self.styled
        shares = card.shares
        if not shares and not card.size:
            return []
        muted = self.ink(card.look, self.theme.muted)
        rows = [self._bar(card, heading)]
        if not styled.writer.counts_say_more(card):
            return rows
        counts = counts_of(styled, shares)
        if len(styled.colours) > MOST_BY_COLOUR and len(shares) > (card.item.kind == "leaf"):
            return rows + [self._pair(one.name, one.text, muted, muted) for one in counts]
        cells = "".join(f"<TD>{self._words(count.text, muted)}</TD>" for count in counts)
        return [*rows, _row(_table([f"<TR>{cells}</TR>"], spacing=2 if len(shares) > 2 else 0))]

    def _bar(self, card: Card, heading: str) -> str:
        """A leaf's bar is as long as the leaf is large."""
        em = self.pen.em
        look = card.look
        shares = card.shares or [Share("", look.colour or self.theme.border, 1.0)]
        room = NARROWEST * em
        if card.size is None:
            room = max(room, min(self.pen.width(heading, True) * 1.1, WRAP * em), 2.0 * len(shares))
        lengths = [max(1, round(length)) for _, length in segments(shares, bar_length(card, room))]
        cells = [
            _block(
                self.ink(look, one.colour), size, 5, f' TITLE="{escaped(one.name).translate(ANGLES)}"' * bool(one.name)
            )
            for one, size in zip(shares, lengths, strict=True)
        ]
        if card.size is not None and (rest := round(room) - sum(lengths)) > 0:
            lengths.append(rest)
            cells.append(_block(self.ink(look, look.fill), rest, 5))
        fixed = f' FIXEDSIZE="TRUE" WIDTH="{sum(lengths)}" HEIGHT="5"'
        return _row(_table([f"<TR>{''.join(cells)}</TR>"], fixed=fixed))

    def heading(self, view: View) -> Markup | None:
        """The title, legend and notes."""
        styled, theme = self.styled, self.theme
        rows = []
        if styled.style.title:
            title = self._words(printable(styled.style.title), theme.ink, True, NOTE_WRAP)
            rows.append(f'<FONT POINT-SIZE="{self.pen.em + 3:g}">{title}</FONT>')
        for legend in legends(styled):
            cells = [f"<TD{self._room(legend.heading, 1.1)}>{self._words(legend.heading, theme.ink, True)}</TD>"]
            keys = [(name, styled.colours[index]) for name, index in legend.keys]
            for name, colour in keys or zip(legend.ends, legend.ramp[:1] + legend.ramp[-1:], strict=False):
                key = f'<TD ALIGN="LEFT" CELLPADDING="2"{self._room(name, 1.2)}>{self._words(name, theme.ink)}</TD>'
                # In a table of its own, or newer versions of Graphviz stretch it to the row's height.
                swatch = _table([f"<TR>{_block(colour, 7, 7)}</TR>"], fixed=' FIXEDSIZE="TRUE" WIDTH="7" HEIGHT="7"')
                cells.append(f'<TD WIDTH="4"></TD><TD>{swatch}</TD>{key}')
            cells += [f"<TD>{self._words(legend.number, theme.muted)}</TD>"] if legend.number else []
            lines = [cells[:7], *(["<TD></TD>", *cells[start : start + 6]] for start in range(7, len(cells), 6))]
            rows.append(_table([f"<TR>{''.join(line)}</TR>" for line in lines], spacing=3))
        rows += [self._words(note, theme.muted, wrap=NOTE_WRAP) for note in self._notes(view)]
        cells = [f'<TR><TD ALIGN="LEFT" BALIGN="LEFT">{row}</TD></TR>' for row in rows]
        return Markup(f"<{_table(cells, lines=True)}>") if rows else None

    def _room(self, text: str, stretch: float = 1.0) -> str:
        """A cell's least width, where a viewer would measure its text too short."""
        if not self.measured or text.isascii():
            return ""
        return f' WIDTH="{round(min(self.width(text), WRAP * self.pen.em) * stretch) + 4}"'

    def _pair(self, caption: str, number: str, muted: str, ink: str) -> str:
        left = f'<TD ALIGN="LEFT"{self._room(caption)}>{self._words(caption, muted)} </TD>'
        return f'<TR>{left}<TD ALIGN="RIGHT">{self._words(number, ink)}</TD></TR>'

    def _markup(self, text: str, colour: str, bold: bool = False, wrap: float = WRAP) -> str:
        lines = self.pen.wrap(text, wrap * self.pen.em, bold, most=40, stretch=1.5)
        self.texts.update(lines)
        # Graphviz expands \N and its kin even in HTML-like labels.
        markup = "<BR/>".join(
            escape(line, quote=False).replace("\\", "\\\\").replace("]", "&#93;") or "&#160;" for line in lines
        )
        markup = f"<B>{markup}</B>" if bold else markup
        return markup if colour == self.theme.ink else f'<FONT COLOR="{colour}">{markup}</FONT>'

    def ink(self, look: Look, colour: str) -> str:
        return self.styled.fade(colour) if look.faded else colour


def escaped(text: str) -> str:
    """Text for a quoted string, in which Graphviz reads entities and backslash escapes."""
    return text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', "&quot;")


def drawn_text(label: str) -> str:
    """The text that Graphviz draws for a label, without its line breaks."""
    if isinstance(label, Markup):
        return unescape(re.sub(r"<[^<>]*>", "", label[1:-1]))
    return unescape(label.replace("\\\\", "").replace(r"\n", ""))


def _table(rows: list[str], spacing: int = 0, lines: bool = False, fixed: str = "") -> str:
    joint = "\n\t\t" if lines else ""
    settings = f'BORDER="0" CELLSPACING="{spacing}" CELLPADDING="{int(lines)}"{fixed}'
    return f"<TABLE {settings}>{joint}{joint.join(rows)}</TABLE>"


def _row(markup: str, settings: str = "") -> str:
    return f'<TR><TD COLSPAN="2"{settings}>{markup}</TD></TR>'


def _block(colour: str, width: int, height: int, settings: str = "") -> str:
    return f'<TD BGCOLOR="{colour}"{settings} WIDTH="{width}" HEIGHT="{height}" FIXEDSIZE="TRUE"></TD>'
