"""A pair of axes with round ticks, and lines within them."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby, pairwise
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from treeviz.charts.canvas import Canvas, TooSmall
from treeviz.charts.sides import Side
from treeviz.figure.colours import mix
from treeviz.figure.frame import drawing
from treeviz.figure.scene import Drawing, Line, Mark, Point
from treeviz.wording import numbers

# The plot's height as a share of its width; and in ems, the least that is readable.
SHAPE, LEAST_HEIGHT = 0.52, 4.0
# In ems, between each end of the x axis and the outermost value.
INSET = 0.9
# Points that are nearer than this across the page are drawn as their highest and lowest.
GRAIN = 0.5
# In minutes: a day, and the round steps of a clock.
DAY, MINUTE_STEPS = 1440, (1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720)
# The ticks within a power of ten, each with the least count of ticks that has room for them.
LOG_FACTORS = ((7, (1, 2, 5)), (5, (1, 3)), (0, (1,)))
# The years 1 to 9999, in days since 1970.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896


class Axis(NamedTuple):
    caption: str
    low: float
    high: float
    kind: Literal["number", "whole", "percent", "date", "time", "log"] = "number"
    # Where the ticks must be, if that matters. Those that would crowd are left out.
    ticks: Sequence[float] = ()


class Room(NamedTuple):
    """What a plot must allow for that shares its width, or has a table under its ticks."""

    width: float
    # The least margin on the left, and the width of what stands under each tick.
    left: float = 0.0
    tick: float = 0.0
    shape: float = SHAPE


class PlotArea:
    """The y axis starts at 0. Its caption stands above it, since a scene has no turned text.

    `above` is a second scale along the top: its caption, and labels for some places, the most wanted first.
    """

    def __init__(
        self,
        canvas: Canvas,
        across: Axis,
        up: Axis,
        room: float,
        within: Room | None = None,
        above: tuple[str, Sequence[tuple[float, str]]] | None = None,
    ) -> None:
        self._within = within = within or Room(canvas.width)
        self.width = within.width
        pen, theme, em = canvas.pen, canvas.theme, canvas.pen.em
        self.canvas, self._across = canvas, across
        self._inset = INSET * em
        caption = pen.wrap(across.caption, 0.8 * self.width, most=2)
        self.top, below = pen.line + 0.8 * em, (1 + len(caption)) * pen.line + 0.5 * em
        self.top += pen.line if above else 0.0
        height = room - self.top - below
        height = height if canvas.fills else min(height, within.shape * self.width)
        if height < LEAST_HEIGHT * em:
            raise TooSmall
        self.bottom, self.height = self.top + height, self.top + height + below
        high = up.high or 1.0
        step = round_step(high / max(2, min(6, height // (2.4 * em))))
        levels = [index * step for index in range(ceil(high / step - 1e-9) + 1)]
        self._highest, texts = levels[-1], _texts(up, levels, step)
        self.left = max(within.left, max(map(pen.width, texts)) + 0.45 * em)
        self.right = self.width - 0.5
        self.marks: list[Mark] = [pen.text(0, 0, pen.clip(up.caption, self.width), theme.ink)]
        for level, text in zip(levels, texts, strict=True):
            y = self.y(level)
            colour = mix(theme.background, theme.edge, 0.5) if level else theme.border
            self.marks.append(Line([(self.left, y), (self.right, y)], colour, 0.4 if level else 0.6))
            self.marks.append(pen.text(self.left - 0.45 * em, y - pen.line / 2, text, theme.muted, anchor="end"))
        if above:
            self._label_top(*above, pen.width(up.caption))
        self.ticks = self._ticks()
        for value, left, text in self.ticks:
            self.marks.append(
                Line([(self.x(value), self.bottom), (self.x(value), self.bottom + 0.3 * em)], theme.border, 0.6)
            )
            self.marks.append(pen.text(left, self.bottom + 0.35 * em, text, theme.muted))
        middle = min((self.left + self.right) / 2, 0.6 * self.width)
        self.marks += pen.lines(middle, self.bottom + pen.line + 0.5 * em, caption, theme.ink, anchor="middle")

    def _label_top(self, caption: str, labels: Sequence[tuple[float, str]], taken: float) -> None:
        """`taken` is how much of the first line the other caption has."""
        pen, theme, width = self.canvas.pen, self.canvas.theme, self.width
        left = max((self.left + self.right - pen.width(caption)) / 2, taken + 2 * pen.em)
        self.marks.append(pen.text(min(left, width - pen.width(caption)), 0, caption, theme.ink))
        placed: list[tuple[float, float]] = []
        for value, text in labels:
            x = self.x(value)
            length = pen.width(text)
            left = max(self.left - 0.3 * pen.em, min(x - length / 2, width - length))
            if all(left > end + 0.7 * pen.em or left + length < start - 0.7 * pen.em for start, end in placed):
                placed.append((left, left + length))
                self.marks.append(Line([(x, self.top), (x, self.top - 0.3 * pen.em)], theme.border, 0.6))
                self.marks.append(pen.text(left, self.top - 0.4 * pen.em - pen.line, text, theme.muted))

    def x(self, value: float) -> float:
        low, high = map(self._place, (self._across.low, self._across.high))
        # Halved, so that the distance between two huge numbers stays finite.
        along = (self._place(value) / 2 - low / 2) / (high / 2 - low / 2) if high > low else 0.5
        return self.left + self._inset + along * (self.right - self.left - 2 * self._inset)

    def _place(self, value: float) -> float:
        return log10(value) if self._across.kind == "log" else value

    def y(self, value: float) -> float:
        return self.bottom - value / self._highest * (self.bottom - self.top)

    def placed(self, points: Sequence[Point]) -> list[Point]:
        """Points from left to right, on the page, and no more of them than the eye can tell apart."""
        kept: list[Point] = []
        for _, near in groupby(((self.x(x), self.y(y)) for x, y in points), lambda point: point[0] // GRAIN):
            some = list(near)
            kept += sorted({min(some, key=lambda point: point[1]), max(some, key=lambda point: point[1])})
        return kept

    def drawing(self, is_only: bool = True) -> Drawing:
        """Only a chart's only plot gives its coordinates to matplotlib Axes."""
        plot = drawing(self.width, self.height, self.marks)
        if not is_only:
            return plot
        sides = self._side_across(), Side(0.0, self._highest)
        frame = self.canvas.plot_frame(self.left, self.top, self.right, self.bottom, sides)
        return Drawing(plot.width, plot.height, [*plot.groups, frame])

    def _side_across(self) -> Side:
        low, high = map(self._place, (self._across.low, self._across.high))
        if high > low:
            margin = (high - low) * self._inset / (self.right - self.left - 2 * self._inset)
        else:
            margin = max(1.0, abs(low) / 20)
        return Side(low - margin, high + margin, is_log=self._across.kind == "log")

    def _ticks(self) -> list[tuple[float, float, str]]:
        """The most ticks whose labels stay apart: each one's value, and its label's left end and text."""
        pen, placed = self.canvas.pen, []
        for count in range(9, 0, -1):
            values, texts = zip(*ticks(self._across, count), strict=True)
            lefts = [
                max(0.0, min(self.x(value) - pen.width(text) / 2, self.width - pen.width(text)))
                for value, text in zip(values, texts, strict=True)
            ]
            placed = list(zip(values, lefts, texts, strict=True))
            lengths = (max(pen.width(text), self._within.tick) + 1.2 * pen.em for text in texts)
            if all(left + length <= after for (left, after), length in zip(pairwise(lefts), lengths, strict=False)):
                return placed
        return placed[:1]


def ticks(axis: Axis, count: int) -> list[tuple[float, str]]:
    """About `count` round values on the axis, and at least one, with their labels."""
    if axis.kind == "date" and (months := _months(axis, count)):
        return months
    if axis.kind == "time":
        low, high = max(axis.low, 0) * DAY, min(axis.high * DAY, DAY)
        gap = next((own for own in MINUTE_STEPS if own * count >= high - low), DAY)
        minutes = range(ceil(low / gap) * gap, floor(high) + 1, gap) or [round(low)]
        return [(own / DAY, f"{own // 60:02}:{own % 60:02}") for own in minutes]
    values, step = _tick_values(axis, count)
    return list(zip(values, _texts(axis, values, step), strict=True))


def _months(axis: Axis, count: int) -> list[tuple[float, str]]:
    """The first days of months or of years, on an axis that is long enough and lies within the calendar."""
    if axis.high - axis.low < 75 or axis.low < FIRST_DAY or axis.high > LAST_DAY:
        return []
    first, last = (numbers.EPOCH + timedelta(days=own) for own in (axis.low, axis.high))
    start, end = 12 * first.year + first.month, 12 * last.year + last.month
    rough = (end - start + 1) / count
    gap = next((own for own in (1, 2, 3, 6) if own >= rough), 12 * round(round_step(max(1, rough / 12))))
    days = [numbers.EPOCH.replace(own // 12, own % 12 + 1) for own in range(ceil(start / gap) * gap, end, gap)]
    return [((day - numbers.EPOCH).days, day.isoformat()[: 4 if gap >= 12 else 7]) for day in days]


def _tick_values(axis: Axis, count: int) -> tuple[list[float], float]:
    if axis.ticks:
        return list(axis.ticks[:: ceil(len(axis.ticks) / count)]), round_step(axis.ticks[1]) if axis.ticks[1:] else 0
    if axis.kind == "log":
        factors = next(own for least, own in LOG_FACTORS if count >= least)
        powers = range(0, ceil(log10(axis.high)) + 1, 1 if count > 1 else 2)
        return [value for power in powers for factor in factors if (value := factor * 10.0**power) <= axis.high], 1
    rough = axis.high / count - axis.low / count
    if rough <= 1e-13 * abs(axis.high):
        return [axis.low], 0
    whole = axis.kind == "whole" or (axis.kind == "date" and rough * count > 2)
    step = round_step(max(rough, 1) if whole else rough)
    values = [index * step for index in range(ceil(axis.low / step - 1e-9), floor(axis.high / step + 1e-9) + 1)]
    return (values, step) if values else ([axis.low], 0)


def round_step(rough: float) -> float:
    power = 10.0 ** floor(log10(rough))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * (1 - 1e-9))


def _texts(axis: Axis, values: Sequence[float], step: float) -> list[str]:
    """Every label has as many decimals as the step."""
    if axis.kind == "date":
        return [numbers.date(value if step >= 1 else round(value * 86_400) / 86_400) for value in values]
    factor, sign = (100, "%") if axis.kind == "percent" else (1, "")
    decimals = max(0, -floor(log10(step * factor) + 1e-9)) if step else 99
    if decimals > 6 or max(map(abs, values)) >= 1e12:
        return [numbers.exact(float(f"{value * factor:.14g}")).replace("-", "−", 1) + sign for value in values]
    return [f"{value * factor:,.{decimals}f}{sign}".replace("-", "−") for value in values]
