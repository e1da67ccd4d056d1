"""A framed plot whose two sides are each a run of numbers or dates, or a row of categories."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from treeviz.analysis.axis import axis_of
from treeviz.charts.canvas import Canvas, TooSmall
from treeviz.charts.plot_area import LEAST_HEIGHT, Axis, ticks
from treeviz.charts.sides import Side
from treeviz.figure.scene import Box, Group, Line, Mark
from treeviz.model.notation import Notation
from treeviz.model.segments import Floats
from treeviz.wording import numbers

# As shares of a side: the margin beyond the outermost rows, and the strip for a missing number.
PADDING, MISSING_STRIP = 0.05, 0.1
# The plot's height as a share of its width; and in ems, the height of a category where the other side is numbers.
SHAPE, STRIP_HEIGHT = 0.72, 4.6
# How much of its strip a category's rows spread over.
SPREAD = 0.7
# Whole numbers that span no more than this have a strip each, as categories do.
MOST_STEPS = 10
# A logarithmic side needs enough values to show a skew, and ends this many times apart to have ticks.
FEWEST_FOR_LOG, LEAST_LOG_RANGE = 20, 15


class NumberScale:
    """Numbers or dates as shares of a side, from 0 to 1. Missing ones have a strip at the start."""

    def __init__(
        self, caption: str, values: Floats, marks: Sequence[float], is_date: bool, notation: Notation, missing: str
    ) -> None:
        self.caption, self.axis = caption, axis_of(values, marks, not is_date and len(values) >= FEWEST_FOR_LOG)
        if self.axis.knee and self.axis.high < LEAST_LOG_RANGE * self.axis.knee:
            self.axis = axis_of(values, marks, False)
        self._is_date, self._notation, self._missing = is_date, notation, missing
        self.start = MISSING_STRIP if np.isnan(values).any() else 0.0
        known = values[np.isfinite(values)]
        self.gathered = int(np.count_nonzero((known < self.axis.low) | (known > self.axis.high)))
        self._whole = bool((known % 1 == 0).all())
        self.stepped = (notation.whole or notation.flag) and not is_date and self._whole and np.ptp(known) <= MOST_STEPS
        if self.stepped:
            self.axis, self.gathered = self.axis._replace(low=known.min(), high=known.max(), knee=None), 0
        low, high = map(self._warped, (self.axis.low, self.axis.high))
        padding = PADDING * (high - low) or max(abs(low) * PADDING, 0.5)
        padding = max(padding, 0.5) if self._whole and self.axis.knee is None else padding
        self._ends = (low - 0.5, high + 0.5) if self.stepped else (low - padding, high + padding)

    def _warped(self, values: Any) -> Any:
        knee = self.axis.knee
        with np.errstate(over="ignore"):
            return values if knee is None else np.sign(values) * np.log1p(np.abs(values) / knee)

    def share(self, values: Any) -> Any:
        low, high = self._ends
        return self.start + (1 - self.start) * (np.clip(self._warped(values), low, high) - low) / (high - low)

    def side(self) -> Side:
        low, high = map(float, self._ends)
        missing_strip = (high - low) * self.start / (1 - self.start)
        return Side(low - missing_strip, high, knee=self.axis.knee)

    def border(self, bounds: Any) -> Any:
        """Where the numbers up to each bound end."""
        return self.share(np.floor(bounds) + 0.5 if self.stepped else bounds)

    def spans(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return np.where(np.isnan(low), 0.0, self.border(low)), np.where(np.isnan(low), self.start, self.border(high))

    def places(self, values: Floats, offsets: Floats) -> Floats:
        inside = self.share(values + SPREAD * offsets if self.stepped else values.clip(self.axis.low, self.axis.high))
        return np.where(np.isnan(values), self.start * (0.5 + SPREAD * offsets), inside)

    def strips(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), -1.0, values - self.axis.low if self.stepped else 0.0)

    def labels(self, count: int) -> list[tuple[float, str]]:
        (low, high), knee = self._ends, self.axis.knee
        if knee is not None:
            powers = range(int(np.floor(np.log10(knee))), int(np.log10(self.axis.high)) + 1, 1 if count > 3 else 2)
            values = [float(f"{factor}e{power}") for power in powers for factor in ((1, 3) if count > 6 else (1,))]
            values = [value for value in values if value >= knee and (value >= 1 or not self._whole)]
            found = [(value, f"{value:,.0f}" if value >= 1 else numbers.exact(value)) for value in (0.0, *values)]
            found = [(value, text) for value, text in found if low <= self._warped(value) <= high]
        elif self._is_date:
            found = ticks(Axis("", low, high, "time" if self._notation.moment == "time" else "date"), count)
        else:
            found = ticks(Axis("", low, high, "whole" if self._whole else "number"), count)
            if self._whole and low > 1000 and high < 2200:  # most likely years
                found = [(value, text.replace(",", "")) for value, text in found]
        return [(float(self.share(value)), text) for value, text in found]

    def names(self) -> list[tuple[float, str]]:
        return [(self.start / 2, self._missing)] if self.start else []


class CategoryScale:
    """A strip for each of `codes`, in that order."""

    gathered, start, stepped = 0, 0.0, False

    def __init__(self, caption: str, codes: Sequence[int], names: Sequence[str]) -> None:
        self.caption, self._names, self._place = caption, names, {code: at for at, code in enumerate(codes)}

    def strips(self, values: Floats) -> Floats:
        return np.array([self._place[value] for value in values.tolist()], dtype=float)

    def side(self) -> Side:
        return Side(-0.5, len(self._names) - 0.5, names=tuple(self._names))

    def spans(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        return self.strips(low) / len(self._names), (self.strips(high) + 1) / len(self._names)

    def places(self, values: Floats, offsets: Floats) -> Floats:
        return (self.strips(values) + 0.5 + SPREAD * offsets) / len(self._names)

    def labels(self, count: int) -> list[tuple[float, str]]:
        return []

    def names(self) -> list[tuple[float, str]]:
        return [((at + 0.5) / len(self._names), name) for at, name in enumerate(self._names)]


Scale = NumberScale | CategoryScale


class Plane:
    """`above` and `beside` are margins to keep free, at the top and on the right."""

    def __init__(self, canvas: Canvas, across: Scale, up: Scale, room: float, above: float, beside: float) -> None:
        pen, theme, em = canvas.pen, canvas.theme, canvas.pen.em
        self.canvas, self.across, self.up = canvas, across, up
        heading = pen.wrap(up.caption, canvas.width, most=2) if up.caption else []
        caption = pen.wrap(across.caption, 0.8 * canvas.width, most=2)
        self.top, self.right = len(heading) * pen.line + max(above, 0.6 * em), canvas.width - max(beside, 0.5)
        sides = [(share, pen.wrap(name, 0.26 * canvas.width, most=2)) for share, name in up.names()]
        texts = [line for _, lines in sides for line in lines] + [text for _, text in up.labels(7)]
        self.left = max(map(pen.width, texts), default=0.0) + 0.6 * em
        feet = self._feet()
        below = (max((len(lines) for _, lines in feet), default=1) + len(caption)) * pen.line + 0.65 * em
        wanted, least = SHAPE * (self.right - self.left), LEAST_HEIGHT * em
        if isinstance(up, CategoryScale):
            least = max(least, len(sides) * max(len(lines) for _, lines in sides) * pen.line)
            wanted = max(least, min(wanted, STRIP_HEIGHT * em * max(len(sides), 3)))
        height = room - self.top - below if canvas.fills else min(room - self.top - below, wanted)
        if height < least - 1e-6:
            raise TooSmall
        self.bottom, self.height = self.top + height, self.top + height + below
        self.marks: list[Mark] = [*pen.lines(0, 0, heading, theme.ink)]
        for share, lines in (*sides, *((share, [text]) for share, text in self._levels())):
            y = self.y(share)
            self.marks.append(Line([(self.left - 0.3 * em, y), (self.left, y)], theme.border, 0.6))
            self.marks += pen.lines(
                self.left - 0.5 * em, y - len(lines) * pen.line / 2, lines, theme.muted, anchor="end"
            )
        for share, lines in feet:
            x = self.x(share)
            half = max(map(pen.width, lines)) / 2
            self.marks.append(Line([(x, self.bottom), (x, self.bottom + 0.3 * em)], theme.border, 0.6))
            x = max(half, min(x, canvas.width - half))
            self.marks += pen.lines(x, self.bottom + 0.35 * em, lines, theme.muted, anchor="middle")
        middle = max(0.4 * canvas.width, min((self.left + self.right) / 2, 0.6 * canvas.width))
        self.marks += pen.lines(middle, self.height - len(caption) * pen.line, caption, theme.ink, anchor="middle")

    def x(self, share: Any) -> Any:
        return self.left + share * (self.right - self.left)

    def y(self, share: Any) -> Any:
        return self.bottom - share * (self.bottom - self.top)

    def frame(self) -> list[Mark]:
        """The outline, and a gap that sets each strip of missing values apart."""
        theme, left, top, right, bottom = self.canvas.theme, self.left, self.top, self.right, self.bottom
        x = self.x(self.across.start)
        y = self.y(self.up.start)
        gaps = [[(x, top), (x, bottom)]] if self.across.start else []
        gaps += [[(left, y), (right, y)]] if self.up.start else []
        outline = Box(left, top, right - left, bottom - top, None, theme.border, 0.6)
        return [*(Line(ends, theme.background, 2.5) for ends in gaps), outline]

    def plot_frame(self) -> Group:
        sides = self.across.side(), self.up.side()
        return self.canvas.plot_frame(self.left, self.top, self.right, self.bottom, sides)

    def _levels(self) -> list[tuple[float, str]]:
        line, height = self.canvas.pen.line, self.bottom - self.top
        for count in range(7, 0, -1):
            found = self.up.labels(count)
            found = [one for one in found if not self.up.start or (one[0] - self.up.start / 2) * height >= line]
            if all((after - share) * height >= 1.7 * line for (share, _), (after, _) in pairwise(found)):
                return found
        return found[:1]

    def _feet(self) -> list[tuple[float, list[str]]]:
        pen, width, names = self.canvas.pen, self.right - self.left, self.across.names()
        if isinstance(self.across, CategoryScale):
            room = width / len(names) - 0.4 * pen.em
            # A long word may reach under its neighbours' strips, where their own names are short.
            whole = [pen.wrap(name, room, most=3, stretch=2) for _, name in names]
            widths = [max(map(pen.width, lines)) for lines in whole]
            if all(one + other <= 2 * room for one, other in pairwise([0, *widths, room])):
                return [(share, lines) for (share, _), lines in zip(names, whole, strict=True)]
            if room < min(2.5 * pen.em, max(pen.width(name) for _, name in names)):
                raise TooSmall
            return [(share, pen.wrap(name, room, most=3)) for share, name in names]

        def apart(one: tuple[float, str], other: tuple[float, str]) -> bool:
            return (other[0] - one[0]) * width >= (pen.width(one[1]) + pen.width(other[1])) / 2 + 1.2 * pen.em

        for count in range(9, 0, -1):
            found = [one for one in self.across.labels(count) if not names or apart(names[0], one)]
            if all(apart(*pair) for pair in pairwise(found)):
                break
        else:
            found = found[:1]
        return [(share, [text]) for share, text in (*names, *found)]
