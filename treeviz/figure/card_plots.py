"""The small plots on distribution cards."""

from typing import TYPE_CHECKING

from treeviz.figure.class_bars import bar
from treeviz.figure.colours import mix
from treeviz.figure.content import Share, StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Line, Mark
from treeviz.model.tree import Node
from treeviz.wording import numbers

if TYPE_CHECKING:
    from treeviz.analysis.distributions import Bars, Histogram, Scatter, Spread

# In ems
WIDTH, LEAF_WIDTH, HEIGHT = 12.0, 8.0, 4.6


class CardPlot:
    """One node's plot. `width` is the least it needs, and is 0 if there is nothing to plot."""

    def __init__(self, styled: StyledTree, pen: Pen, node: Node) -> None:
        assert styled.distributions is not None
        self._styled, self._pen, self._node, self._theme = styled, pen, node, styled.theme
        self._data = styled.distributions.of(node)
        self._unplotted = styled.distributions.unplotted(node)
        self._scale = [numbers.measure(end, 3) for end in styled.distributions.scale]
        self.width = 0.0 if self._data is None else (WIDTH if node.split else LEAF_WIDTH) * pen.em
        if self._data is not None and not styled.tree.classes:
            self.width = max(self.width, (2 if node.split else 1) * (sum(map(pen.width, self._scale)) + pen.em))

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The marks, and the height they take."""
        from treeviz.analysis.distributions import Bars, Histogram, Scatter, Spread

        above, line = 0.35 * self._pen.em if self._styled.colours else 0.0, self._pen.line
        match self._data:
            case Histogram():
                marks, height = self._histogram(self._data, x, top + above, width)
            case Scatter():
                marks, height = self._scatter(self._data, x, top + above, width)
            case Bars():
                marks, height = self._bars(self._data, x, top + above, width)
            case Spread():
                marks = spread(self._styled, self._pen, self._data, x, top + line / 2, width) + self._ends(
                    self._scale, x, top + line, width
                )
                height = 2 * line
            case None:
                marks, height = [], 0.0
        if self._unplotted:
            text = self._styled.words["unplotted"].format(numbers.amount(self._unplotted))
            marks.append(self._pen.text(x + width / 2, top + above + height, text, self._theme.muted, anchor="middle"))
        return marks, above + height + (line if self._unplotted else 0.0)

    def _histogram(self, data: "Histogram", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        styled, height = self._styled, HEIGHT * self._pen.em
        step = width / max(len(data.bins), data.cut)
        unit = (height - 0.3 * self._pen.em) / max(map(sum, data.bins))
        marks: list[Mark] = []
        for index, weights in enumerate(data.bins):
            y = top + height
            for label in styled.class_order:
                if weights[label]:
                    y -= weights[label] * unit
                    left = x + (index + 0.06) * step
                    marks.append(Box(left, y, 0.88 * step, weights[label] * unit, styled.colours[label]))
        marks += self._axis(data, x + data.cut * step, x, top, width)
        return marks, height + self._pen.line

    def _scatter(self, data: "Scatter", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen, theme, height = self._pen, self._theme, HEIGHT * self._pen.em
        gutter, dot = max(map(pen.width, self._scale)) + 0.3 * pen.em, 0.27 * pen.em
        marks: list[Mark] = [
            pen.text(x + gutter - 0.3 * pen.em, y, text, theme.muted, anchor="end")
            for y, text in zip((top + height - pen.line, top - 0.2 * pen.em), self._scale, strict=True)
        ]
        x, width = x + gutter, width - gutter

        def level(share: float) -> float:
            return top + dot + (1 - share) * (height - 2 * dot)

        for across, up, mass in data.cells:
            colour = mix(theme.card, theme.high, round(0.45 + 0.55 * mass**0.5, 1))
            marks.append(Box(x + across * (width - dot), level(up) - dot / 2, dot, dot, colour, radius=dot / 2))
        cut = x + dot / 2 + data.cut * (width - dot)
        for mean, start, end in zip(data.means, (x, cut), (cut, x + width), strict=True):
            if mean is not None:
                marks.append(Line([(start, level(mean)), (end, level(mean))], theme.ink, 0.11 * pen.em))
        marks.append(Line([(x, top), (x, top + height)], theme.border, 0.5))
        return marks + self._axis(data, cut, x, top, width), height + pen.line + 0.3 * pen.em

    def _axis(self, data: "Histogram | Scatter", cut: float, x: float, top: float, width: float) -> list[Mark]:
        """The feature's axis with its ends, and the threshold."""
        pen, theme, bottom = self._pen, self._theme, top + HEIGHT * self._pen.em
        assert self._node.split is not None
        dated = self._styled.wording.features[self._node.split.feature].kind == "date"
        digits = next((n for n in range(3, 16) if numbers.measure(data.low, n) != numbers.measure(data.high, n)), 3)
        ends = [numbers.date(end // 1) if dated else numbers.measure(end, digits) for end in (data.low, data.high)]
        return [
            Line([(x, bottom), (x + width, bottom)], theme.border, 0.5),
            Line([(cut, top), (cut, bottom + 0.15 * pen.em)], theme.ink, 0.09 * pen.em, dashed=True),
            *self._ends(ends, x, bottom + 0.15 * pen.em, width),
        ]

    def _ends(self, texts: list[str], x: float, top: float, width: float) -> list[Mark]:
        pen, colour = self._pen, self._theme.muted
        low = pen.clip(texts[0], max(width / 2, width - pen.width(texts[1])) - 0.2 * pen.em)
        high = pen.clip(texts[1], width - pen.width(low) - 0.2 * pen.em)
        return [pen.text(x, top, low, colour), pen.text(x + width, top, high, colour, anchor="end")]

    def _bars(self, data: "Bars", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        styled, pen = self._styled, self._pen
        names = [styled.words["others"] if name is None else styled.wording.name(name) for name in data.names]
        wrapped = [pen.wrap(name, 0.62 * width, most=2) for name in names]
        left = x + max(pen.width(line) for lines in wrapped for line in lines) + 0.4 * pen.em
        room, y = x + width - left, top
        marks: list[Mark] = []
        for index, lines in enumerate(wrapped):
            marks += pen.lines(left - 0.4 * pen.em, y, lines, self._theme.muted, anchor="end")
            if data.weights:
                weights = data.weights[index]
                shares = [Share("", styled.colours[k], weights[k], "") for k in styled.class_order if weights[k]]
                length = max(1.0, room * sum(weights) / max(map(sum, data.weights)))
                marks += bar(shares, left, y + 0.18 * pen.line, length, 0.64 * pen.line)
            else:
                marks += spread(styled, pen, data.spreads[index], left, y + pen.line / 2, room)
            y += len(lines) * pen.line
        if data.spreads:
            marks += self._ends(self._scale, left, y, room)
            y += pen.line
        return marks, y - top + 0.3 * pen.em


def spread(styled: StyledTree, pen: Pen, data: "Spread", x: float, middle: float, width: float) -> list[Mark]:
    """A box from quartile to quartile, whiskers to the extremes, and a stroke at the mean."""
    theme, em = styled.theme, pen.em
    least, lower, _, upper, most, mean = (x + share * width for share in (*data.quantiles, data.mean))
    return [
        Line([(x, middle), (x + width, middle)], theme.edge, 0.4),
        Line([(least, middle), (most, middle)], theme.high, 0.12 * em),
        Box(lower, middle - 0.3 * em, max(upper - lower, 0.5), 0.6 * em, mix(theme.card, theme.high, 0.6)),
        Line([(mean, middle - 0.45 * em), (mean, middle + 0.45 * em)], theme.ink, 0.12 * em),
    ]
