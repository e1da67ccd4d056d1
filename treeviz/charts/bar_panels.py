"""Horizontal bars, in one panel or in several side by side, each with its number in a column before it."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from treeviz.charts.canvas import Canvas, TooSmall
from treeviz.figure.colours import mix
from treeviz.figure.frame import drawing
from treeviz.figure.scene import Box, Drawing, Line, Mark

Look = Literal["strong", "plain", "faint", "hollow"]

# In ems: the least length for the longest bar, and the least and most space between rows.
SHORTEST, TIGHT, LOOSE = 2.5, 0.3, 1.4


class Bar(NamedTuple):
    name: str
    # For each panel, a length and how it is printed.
    values: Sequence[tuple[float, str]]
    look: Look = "plain"
    bold: bool = False


class BarPanel(NamedTuple):
    heading: str
    # Where a dashed line crosses the bars.
    level: float | None = None
    # The value of a bar of full length, where that is not the longest one.
    whole: float = 0.0


def block(canvas: Canvas, look: Look, x: float, y: float, width: float, height: float) -> Box:
    theme = canvas.theme
    if look == "hollow":
        return Box(x, y, width, height, None, theme.border, 0.6)
    fills = {
        "strong": theme.high,
        "plain": mix(theme.background, theme.high, 0.45),
        "faint": mix(theme.background, theme.edge, 0.55),
    }
    return Box(x, y, width, height, fills[look])


def key(canvas: Canvas, look: Look) -> list[Mark]:
    pen = canvas.pen
    return [block(canvas, look, 0.3, 0.2 * pen.line, 1.4 * pen.em, 0.6 * pen.line)]


def fitted(
    canvas: Canvas,
    bars: Sequence[Bar],
    panels: Sequence[BarPanel],
    head: Drawing,
    notes: Callable[[int], Sequence[str]],
) -> Drawing:
    """As many of the bars as there is room for. `notes` gives what to say below, for so many of them."""
    for count in range(len(bars), min(len(bars), 2) - 1, -1):
        foot = canvas.notes(notes(count))
        room = canvas.room(head, foot)
        body = drawn_bars(canvas, bars[:count], panels, TIGHT * canvas.pen.em, canvas.width)
        if body.height <= room:
            canvas.abridged = count < len(bars)
            if canvas.fills:
                gap = min(LOOSE * canvas.pen.em, TIGHT * canvas.pen.em + (room - body.height) / count)
                body = drawn_bars(canvas, bars[:count], panels, gap, canvas.width)
            return canvas.stacked(head, body, foot)
    raise TooSmall


def drawn_bars(canvas: Canvas, bars: Sequence[Bar], panels: Sequence[BarPanel], gap: float, width: float) -> Drawing:
    pen, theme, em = canvas.pen, canvas.theme, canvas.pen.em
    figures = [max(pen.width(bar.values[at][1], True) for bar in bars) + 0.45 * em for at in range(len(panels))]
    fixed = sum(figures) + em * len(panels)
    most = min(0.42 * width, width - fixed - SHORTEST * em * len(panels))
    if most < 3 * em:
        raise TooSmall
    names = [pen.wrap(bar.name, most, bar.bold, most=3) for bar in bars]
    x = max(pen.width(line, bar.bold) for bar, lines in zip(bars, names, strict=True) for line in lines)
    length = (width - x - fixed) / len(panels)
    headings = [pen.wrap(panel.heading, own + length, True) for panel, own in zip(panels, figures, strict=True)]
    top = y = max(map(len, headings)) * pen.line + 0.3 * em
    marks: list[Mark] = []
    middles = []
    for bar, lines in zip(bars, names, strict=True):
        marks += pen.lines(x, y + gap / 2, lines, theme.ink, bar.bold, "end")
        middles.append(y + (len(lines) * pen.line + gap) / 2)
        y += len(lines) * pen.line + gap
    thickness = 0.72 * pen.line + 0.45 * (gap - TIGHT * em)
    for at, (panel, heading) in enumerate(zip(panels, headings, strict=True)):
        marks += pen.lines(x + em, top - 0.3 * em - len(heading) * pen.line, heading, theme.ink, True)
        x += em + figures[at]
        unit = (length - 0.5) / (max(panel.level or 0.0, panel.whole, *(bar.values[at][0] for bar in bars)) or 1.0)
        for bar, middle in zip(bars, middles, strict=True):
            value, text = bar.values[at]
            ink = theme.muted if bar.look in ("faint", "hollow") else theme.ink
            marks.append(pen.text(x - 0.45 * em, middle - pen.line / 2, text, ink, bar.bold, "end"))
            if value > 0:
                marks.append(block(canvas, bar.look, x, middle - thickness / 2, max(0.6, value * unit), thickness))
        marks.append(Line([(x, top), (x, y)], theme.border, 0.5))
        if panel.level is not None:
            marks.append(
                Line([(x + panel.level * unit, top), (x + panel.level * unit, y)], theme.accent, 0.9, dashed=True)
            )
        x += length
    return drawing(width, y, marks)
