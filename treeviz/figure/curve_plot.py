"""Each leaf's Kaplan–Meier curve, on axes that all the leaves share."""

from bisect import bisect_right
from itertools import pairwise
from typing import cast

from treeviz.analysis.measures import Survival
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Line, Mark, Point, Text
from treeviz.figure.view import Item
from treeviz.model.survival import time_ticks
from treeviz.outcomes.curves import Curve
from treeviz.wording import numbers

# A curve and its band are drawn with at most this many steps, which is finer than print shows.
MOST_STEPS, MOST_BAND_STEPS = 240, 60
BAND_TINT = 0.2
# In ems: the length of a tick, the space between two labels, and that between a label and its axis.
TICK, APART, BESIDE = 0.22, 0.55, 0.3
# In points. Each step of a band reaches under the next, so that no seam shows.
OVERLAP = 0.3
LEVELS = ((1.0, "100%"), (0.5, "50%"), (0.0, "0"))


class CurvePlot:
    def __init__(self, styled: StyledTree) -> None:
        self._styled = styled
        self._theme = styled.theme
        self._measure = cast("Survival", styled.measure)
        self._everyone, tested = self._measure.curves([0])
        assert self._everyone is not None
        self._ticks = time_ticks(self._everyone.end)
        self._end = max(self._everyone.end, tested.end if tested else 0.0) or 1.0
        self._overall = self._steps(self._everyone)
        self.has_counts = self._everyone.table.counted
        column = styled.wording.outcome.unit_column
        self.caption = styled.wording.name(column) if column else styled.words["time"]

    def marks(self, item: Item, x: float, top: float, width: float, height: float, em: float) -> list[Mark]:
        """The curve in its frame, over its band and the curve of all the rows. Test rows have a dashed one."""
        theme = self._theme
        own, tested = self._measure.curves(item.branches or (item.node,))

        def placed(points: list[Point]) -> list[Point]:
            return [(x + across * width, top + (1 - up) * height) for across, up in points]

        marks: list[Mark] = [Box(x, top, width, height, theme.card)]
        marks += self._band(own, x, top, width, height) if own else []
        marks.append(Line(placed([(0, 0.5), (1, 0.5)]), theme.edge, 0.04 * em))
        if self._measure.second:
            across = self._measure.second.time / self._end
            marks.append(Line(placed([(across, 0), (across, 1)]), theme.border, 0.05 * em, dashed=True))
        marks.append(Line(placed([(0, 1), (0, 0), (1, 0)]), theme.border, 0.06 * em))
        marks.append(Line(placed(self._overall), mix(theme.edge, theme.border, 0.35), 0.08 * em))
        if tested and tested.table.times:
            marks.append(Line(placed(self._steps(tested)), theme.ink, 0.08 * em, dashed=True))
        if own and own.table.times:
            marks.append(Line(placed(self._steps(own)), theme.high, 0.14 * em))
        return marks

    def ticks(self, pen: Pen, x: float, y: float, width: float) -> list[Mark]:
        """The ticks of the times that `times` names, hanging from `y`."""
        places = (x + tick / self._end * width for tick in self._named(pen, width))
        return [Line([(at, y), (at, y + TICK * pen.em)], self._theme.border, 0.06 * pen.em) for at in places]

    def times(self, pen: Pen, x: float, top: float, width: float) -> list[Text]:
        named = self._named(pen, width)
        return self._along(pen, named, list(map(numbers.exact, named)), x, top, width)

    def at_risk(self, pen: Pen, item: Item, x: float, top: float, width: float) -> list[Text]:
        """The rows that are still followed at each time that `times` names."""
        own, _ = self._measure.curves(item.branches or (item.node,))
        named = self._named(pen, width)
        return self._along(pen, named, [self._risk_text(own, tick) for tick in named], x, top, width)

    def levels(self, pen: Pen, right: float, top: float, height: float, is_confined: bool = False) -> list[Text]:
        """The labels of the upright axis. If it `is_confined`, as in a row, they stay within its height."""
        levels = LEVELS if height >= 4 * pen.line else LEVELS[::2]
        inset = 0.35 * pen.em if is_confined else 0.0
        tops = (top + inset + (1 - share) * (height - 2 * inset) - pen.line / 2 for share, _ in levels)
        return [
            pen.text(right - BESIDE * pen.em, y, text, self._theme.muted, anchor="end")
            for y, (_, text) in zip(tops, levels, strict=True)
        ]

    @staticmethod
    def gutter(pen: Pen) -> float:
        """The width that `levels` takes."""
        return pen.width(LEVELS[0][1]) + BESIDE * pen.em

    def _risk_text(self, curve: Curve | None, time: float) -> str:
        return numbers.amount(curve.at_risk(time)) if curve else numbers.NOTHING

    def _named(self, pen: Pen, width: float) -> list[float]:
        """Every tick, or every second or third, so that neither their labels nor the numbers at risk touch."""
        for stride in range(1, len(self._ticks)):
            named = self._ticks[::stride]
            rows = [list(map(numbers.exact, named)), [self._risk_text(self._everyone, tick) for tick in named]]
            placed = (self._along(pen, named, texts, 0.0, 0.0, width) for texts in rows)
            pairs = (pair for row in placed for pair in pairwise(row))
            if all(one.x + one.width + APART * pen.em <= other.x for one, other in pairs):
                return named
        return self._ticks[:1]

    def _along(self, pen: Pen, times: list[float], texts: list[str], x: float, top: float, width: float) -> list[Text]:
        """Each text under its time, or as near as the plot's width allows."""
        placed = []
        for time, text in zip(times, texts, strict=True):
            own = pen.width(text)
            left = max(min(time / self._end * width - own / 2, width - own), 0.0)
            placed.append(pen.text(x + left, top, pen.clip(text, width), self._theme.muted))
        return placed

    def _drawn(self, curve: Curve, most: int) -> list[int]:
        """The positions of the steps to draw: the last in each of `most` equal stretches of time."""
        if len(curve.times) <= most:
            return list(range(len(curve.times)))
        lasts = {bisect_right(curve.times, self._end * (at + 1) / most) - 1 for at in range(most)}
        return sorted((lasts | {len(curve.times) - 1}) - {-1})

    def _steps(self, curve: Curve) -> list[Point]:
        """The corners of a curve, as shares of the axes."""
        points = [(0.0, 1.0)]
        for index in self._drawn(curve, MOST_STEPS):
            across = curve.times[index] / self._end
            points += [(across, points[-1][1]), (across, curve.survival[index])]
        return [*points, (curve.end / self._end, points[-1][1])]

    def _band(self, curve: Curve, x: float, top: float, width: float, height: float) -> list[Mark]:
        colour = mix(self._theme.card, self._theme.high, BAND_TINT)
        drawn = self._drawn(curve, MOST_BAND_STEPS)
        edges = [time / self._end * width for time in (*(curve.times[index] for index in drawn), curve.end)]
        marks: list[Mark] = []
        for index, (start, end) in zip(drawn, pairwise(edges), strict=True):
            _, low, high = curve.step(index)
            if low is not None and high is not None and end > start:
                length = min(end + OVERLAP, edges[-1]) - start
                marks.append(Box(x + start, top + (1 - high) * height, length, (high - low) * height, colour))
        return marks


class CurvePanel:
    """A curve with both its axes, as a part of a card. `size` is that of the plot itself, in ems."""

    def __init__(self, styled: StyledTree, pen: Pen, item: Item, size: tuple[float, float]) -> None:
        self._plot = styled.cached(CurvePlot)
        self._pen = pen
        self._item = item
        self._height = size[1] * pen.em
        self.width = self._plot.gutter(pen) + size[0] * pen.em

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen, plot = self._pen, self._plot
        # A wider card has no wider plot, so that all the leaves keep one scale.
        left = x + (width - self.width) / 2 + plot.gutter(pen)
        width = self.width - plot.gutter(pen)
        above = 0.6 * pen.em
        bottom = top + above + self._height
        marks = [
            *plot.marks(self._item, left, top + above, width, self._height, pen.em),
            *plot.levels(pen, left, top + above, self._height),
            *plot.ticks(pen, left, bottom, width),
            *plot.times(pen, left, bottom + TICK * pen.em, width),
        ]
        return marks, bottom + TICK * pen.em + pen.line - top
