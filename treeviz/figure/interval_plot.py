"""A leaf's rate or mean with its interval, against the overall one, on a scale that all the leaves share."""

from math import ceil, floor, log10
from typing import TYPE_CHECKING

from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Line, Mark
from treeviz.figure.view import Item

if TYPE_CHECKING:
    from treeviz.analysis.intervals import Estimate

# The interval of fewer rows can be wider than all the rest, and then runs off the scale.
FEWEST_SCALED = 20
# In ems: the margin at either end, the distance of training and test rows from the middle, and an arrowhead.
MARGIN, APART, ARROW = 0.35, 0.3, 0.32


class IntervalPlot:
    def __init__(self, styled: StyledTree) -> None:
        assert styled.wording.measured is not None
        self._theme = styled.theme
        self._words = styled.wording.measured
        self._measure = measure = self._words.measure
        # In ems: the height of a band that holds nothing else.
        self.band = 1.5 if measure.test else 0.9
        leaves = [[node.id] for node in styled.tree.nodes if not node.split]
        found = list(filter(None, (*map(measure.training, leaves), *map(measure.tested, leaves))))
        self._most_samples = max((own.samples for own in found), default=1.0)
        scaled = (own for own in found if own.samples >= min(FEWEST_SCALED, self._most_samples))
        values = [own.value for own in found] or [0.0]
        values += [end for own in scaled for end in (own.low, own.high) if end is not None]
        low = 0.0 if measure.is_share else min(values)
        high = max(values)
        step = 2 * 10.0 ** floor(log10((high - low) / 4 or 0.5))
        if measure.is_signed:
            high = max(high, -low)
            low = -high
            step = 10.0 ** floor(log10(high or 1.0)) / 2
        self.low = floor(low / step) * step
        self.high = max(ceil(high / step - 1e-9) * step, self.low + step)

    def axis(self, pen: Pen, x: float, top: float, width: float) -> list[Mark]:
        """The scale's ends, and its middle if there is room."""
        ticks = (self.low, (self.low + self.high) / 2, self.high)
        low, middle, high = (self._words.tick(own) for own in ticks)
        low = pen.clip(low, max(width / 2, width - pen.width(high)) - 0.2 * pen.em)
        high = pen.clip(high, width - pen.width(low) - 0.2 * pen.em)
        marks: list[Mark] = [
            pen.text(x, top, low, self._theme.muted),
            pen.text(x + width, top, high, self._theme.muted, anchor="end"),
        ]
        if 2 * max(pen.width(low), pen.width(high)) + pen.width(middle) + pen.em < width:
            marks.append(pen.text(x + width / 2, top, middle, self._theme.muted, anchor="middle"))
        return marks

    def overall(self, x: float, top: float, width: float, height: float, em: float) -> list[Mark]:
        if not self._measure.overall:
            return []
        at = self._position(0.0 if self._measure.is_signed else self._measure.overall.value, x, width, em)
        return [Line([(at, top), (at, top + height)], self._theme.muted, 0.06 * em, dashed=True)]

    def marks(self, item: Item, x: float, middle: float, width: float, em: float) -> list[Mark]:
        """A dot for the training rows, larger for more of them, and below it a ring for the test rows."""
        nodes = item.branches or (item.node,)
        apart = APART * em if self._measure.test else 0.0
        marks: list[Mark] = []
        if own := self._measure.training(nodes):
            marks += self._estimate(own, x, middle - apart, width, em, is_test=False)
        if tested := self._measure.tested(nodes):
            marks += self._estimate(tested, x, middle + apart, width, em, is_test=True)
        return marks

    def _position(self, value: float, x: float, width: float, em: float) -> float:
        share = min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
        return x + MARGIN * em + (width - 2 * MARGIN * em) * share

    def _estimate(self, estimate: "Estimate", x: float, y: float, width: float, em: float, is_test: bool) -> list[Mark]:
        theme = self._theme
        ink = theme.muted if is_test else theme.ink
        thickness = (0.07 if is_test else 0.1) * em
        marks: list[Mark] = []
        if estimate.low is not None and estimate.high is not None:
            start, end = (self._position(own, x, width, em) for own in (estimate.low, estimate.high))
            # An arrow says that the interval goes on past the scale.
            slack = 1e-9 * (self.high - self.low)
            if estimate.low < self.low - slack:
                start = x
                marks.append(Line(_arrowhead(start, y, ARROW * em), ink, thickness))
            if estimate.high > self.high + slack:
                end = x + width
                marks.append(Line(_arrowhead(end, y, -ARROW * em), ink, thickness))
            marks.append(Line([(start, y), (end, y)], ink, thickness))
        side = (0.26 + 0.38 * min(estimate.samples / self._most_samples, 1.0) ** 0.5) * em
        left = self._position(estimate.value, x, width, em) - side / 2
        fill, stroke = (theme.card, ink) if is_test else (ink, None)
        return [*marks, Box(left, y - side / 2, side, side, fill, stroke, 0.08 * em, side / 2)]


def _arrowhead(x: float, y: float, back: float) -> list[tuple[float, float]]:
    return [(x + back, y - 0.7 * back), (x, y), (x + back, y + 0.7 * back)]
