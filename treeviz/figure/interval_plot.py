"""A leaf's rate or mean with its interval, against the overall one, on a scale that all the leaves share."""

from math import ceil, floor, log10
from typing import TYPE_CHECKING

from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Line, Mark
from treeviz.figure.view import Item

if TYPE_CHECKING:
    from treeviz.analysis.intervals import Estimate


class IntervalPlot:
    def __init__(self, styled: StyledTree) -> None:
        assert styled.wording.measured is not None
        self._theme, self._words, self._outcomes = (
            styled.theme,
            styled.wording.measured,
            styled.wording.measured.measure,
        )
        # In ems: the height of a band that holds nothing else.
        self.band = 1.5 if self._outcomes.test else 0.9
        leaves = [[node.id] for node in styled.tree.nodes if not node.split]
        found = list(filter(None, (*map(self._outcomes.training, leaves), *map(self._outcomes.tested, leaves))))
        self._most_samples = max((own.samples for own in found), default=1.0)
        # The interval of a few rows can be wider than all the rest, and then runs off the scale.
        ends = [end for own in found if own.samples >= min(20, self._most_samples) for end in (own.low, own.high)]
        values = [*(own.value for own in found), *(end for end in ends if end is not None)] or [0.0]
        low, high = 0.0 if self._outcomes.is_share else min(values), max(values)
        step = 2 * 10.0 ** floor(log10((high - low) / 4 or 0.5))
        self.low = floor(low / step) * step
        self.high = max(ceil(high / step - 1e-9) * step, self.low + step)

    def axis(self, pen: Pen, x: float, top: float, width: float) -> list[Mark]:
        """The scale's ends, and its middle if there is room."""
        low, middle, high = (
            self._words.text(own).replace(".0%", "%") for own in (self.low, (self.low + self.high) / 2, self.high)
        )
        low, high = (pen.clip(text, width / 2 - 0.1 * pen.em) for text in (low, high))
        marks: list[Mark] = [
            pen.text(x, top, low, self._theme.muted),
            pen.text(x + width, top, high, self._theme.muted, anchor="end"),
        ]
        if 2 * max(pen.width(low), pen.width(high)) + pen.width(middle) + pen.em < width:
            marks.append(pen.text(x + width / 2, top, middle, self._theme.muted, anchor="middle"))
        return marks

    def marks(self, item: Item, x: float, top: float, width: float, height: float, em: float) -> list[Mark]:
        """A square for the training rows, larger for more of them, and below it a ring for the test rows."""
        nodes, theme, middle = item.branches or (item.node,), self._theme, top + height / 2
        own, tested = self._outcomes.training(nodes), self._outcomes.tested(nodes)
        x, width, apart = x + 0.3 * em, width - 0.6 * em, min(0.33 * em, height / 4) if self._outcomes.test else 0.0

        def at(value: float) -> float:
            return x + width * min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)

        def drawn(estimate: "Estimate", y: float, is_test: bool) -> list[Mark]:
            side = min((0.28 + 0.3 * (estimate.samples / self._most_samples) ** 0.5) * em, height)
            ink, marks = theme.muted if is_test else theme.ink, list[Mark]()
            if estimate.low is not None and estimate.high is not None:
                marks.append(
                    Line([(at(estimate.low), y), (at(estimate.high), y)], ink, (0.07 if is_test else 0.11) * em)
                )
            place = at(estimate.value) - side / 2, y - side / 2, side, side
            return [*marks, Box(*place, theme.card, ink, 0.08 * em, side / 2) if is_test else Box(*place, ink)]

        marks: list[Mark] = []
        if overall := self._outcomes.overall:
            marks.append(
                Line(
                    [(at(overall.value), top), (at(overall.value), top + height)],
                    theme.muted,
                    0.06 * em,
                    dashed=height > 1.5 * em,
                )
            )
        marks += drawn(own, middle - apart, False) if own else []
        return marks + (drawn(tested, middle + apart, True) if tested else [])


def interval_plot(styled: StyledTree) -> IntervalPlot | None:
    if styled.outcomes and IntervalPlot not in styled.measured:
        styled.measured[IntervalPlot] = IntervalPlot(styled)
    return styled.measured.get(IntervalPlot)
