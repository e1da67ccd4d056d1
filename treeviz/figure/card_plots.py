"""The small plots on distribution cards."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from treeviz.figure.card import Share
from treeviz.figure.class_bars import bar
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Line, Mark, Text
from treeviz.model.tree import Node
from treeviz.wording import numbers

if TYPE_CHECKING:
    from treeviz.analysis.axis import Axis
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
        self._scale = self._end_texts(styled.distributions.scale, False)
        usual = WIDTH if node.split else LEAF_WIDTH
        self.width = 0.0 if self._data is None else usual * pen.em
        if self._data is not None and styled.distributions.shows_scale:
            self.width = max(self.width, (2 if node.split else 1) * (sum(map(pen.width, self._scale)) + pen.em))

    def draw(self, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The marks, and the height they take."""
        from treeviz.analysis.distributions import Bars, Histogram, Scatter, Spread

        above = 0.35 * self._pen.em if self._styled.colours else 0.0
        line = self._pen.line
        match self._data:
            case Histogram():
                marks, height = self._histogram(self._data, x, top + above, width)
            case Scatter():
                marks, height = self._scatter(self._data, x, top + above, width)
            case Bars():
                marks, height = self._bars(self._data, x, top + above, width)
            case Spread():
                marks = spread(self._styled, self._pen, self._data, x, top + line / 2, width)
                marks += self._ends(self._scale, x, top + line, width)
                height = 2 * line
            case None:
                marks, height = [], 0.0
        if self._unplotted:
            text = self._styled.words["unplotted"].format(numbers.amount(self._unplotted))
            marks.append(self._pen.text(x + width / 2, top + above + height, text, self._theme.muted, anchor="middle"))
        return marks, above + height + (line if self._unplotted else 0.0)

    def _histogram(self, data: "Histogram", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        styled, height = self._styled, HEIGHT * self._pen.em
        unit = (height - 0.3 * self._pen.em) / max(map(sum, data.bins))
        marks: list[Mark] = []
        for index, weights in enumerate(data.bins):
            y, start = top + height, data.edge + (index - data.cut) * data.width
            # The axis cuts off the first and the last bin, but never so far that it vanishes.
            left = min(max(start + 0.06 * data.width, 0.0), 0.985)
            right = max(min(start + 0.94 * data.width, 1.0), left + 0.015)
            for label in styled.class_order:
                if weights[label]:
                    y -= weights[label] * unit
                    marks.append(
                        Box(x + left * width, y, (right - left) * width, weights[label] * unit, styled.colours[label])
                    )
        axis, below = self._axis(data.axis, x + data.edge * width, x, top, width)
        return marks + axis, height + below

    def _scatter(self, data: "Scatter", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        pen, theme, height = self._pen, self._theme, HEIGHT * self._pen.em
        gutter = max(map(pen.width, self._scale)) + 0.3 * pen.em
        dot = 0.27 * pen.em
        marks: list[Mark] = [
            pen.text(x + gutter - 0.3 * pen.em, y, text, theme.muted, anchor="end")
            for y, text in zip((top + height - pen.line, top), self._scale, strict=True)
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
        axis, below = self._axis(data.axis, cut, x, top, width)
        return marks + axis, height + below + 0.15 * pen.em

    def _axis(self, axis: "Axis", cut: float, x: float, top: float, width: float) -> tuple[list[Mark], float]:
        """The feature's axis, with the threshold marked and named, and the height of its texts."""
        pen, theme, wording, bottom = self._pen, self._theme, self._styled.wording, top + HEIGHT * self._pen.em
        assert self._node.split is not None
        text = pen.clip(wording.threshold(self._node), width, True)
        y = bottom + 0.15 * pen.em
        named = pen.text(
            min(max(cut - pen.width(text, True) / 2, x), x + width - pen.width(text, True)), y, text, theme.ink, True
        )
        ends = self._ends(self._end_texts(axis, wording.features[self._node.split.feature].kind == "date"), x, y, width)
        # An end that the threshold would run into goes on a line of its own.
        gap = 0.4 * pen.em
        ends = [
            replace(end, y=end.y + pen.line)
            if end.x - gap < named.x + named.width and named.x < end.x + end.width + gap
            else end
            for end in ends
        ]
        lines: list[Mark] = [
            Line([(x, bottom), (x + width, bottom)], theme.border, 0.5),
            Line([(cut, top), (cut, y)], theme.ink, 0.09 * pen.em, dashed=True),
        ]
        return [*lines, named, *ends], 0.15 * pen.em + pen.line + max(end.y for end in ends) - named.y

    def _end_texts(self, axis: "Axis", dated: bool) -> list[str]:
        digits = next((n for n in range(3, 16) if numbers.measure(axis.low, n) != numbers.measure(axis.high, n)), 3)
        low, high = (numbers.date(end // 1) if dated else numbers.measure(end, digits) for end in (axis.low, axis.high))
        low = f"≤ {low}" if axis.gathers[0] else low
        high = f"≥ {high}" if axis.gathers[1] else high
        return [low, high if axis.knee is None else self._styled.words["log scale"].format(high)]

    def _ends(self, texts: list[str], x: float, top: float, width: float) -> list[Text]:
        pen, colour = self._pen, self._theme.muted
        low = pen.clip(texts[0], max(width / 2, width - pen.width(texts[1])) - 0.2 * pen.em)
        high = pen.clip(texts[1], width - pen.width(low) - 0.2 * pen.em)
        return [pen.text(x, top, low, colour), pen.text(x + width, top, high, colour, anchor="end")]

    def _bars(self, data: "Bars", x: float, top: float, width: float) -> tuple[list[Mark], float]:
        styled = self._styled
        pen = self._pen
        feature = self._node.split.feature if self._node.split else ""
        names = [
            styled.words["others"] if name is None else styled.wording.names.category(feature, name)
            for name in data.names
        ]
        names += [styled.wording.range_of(child) for child in data.children]
        wrapped = [pen.wrap(name, 0.62 * width, most=2) for name in names]
        left = x + max(pen.width(line) for lines in wrapped for line in lines) + 0.4 * pen.em
        room, y = x + width - left, top
        marks: list[Mark] = []
        for index, lines in enumerate(wrapped):
            marks += pen.lines(left - 0.4 * pen.em, y, lines, self._theme.muted, anchor="end")
            if data.weights:
                weights = data.weights[index]
                shares = [Share("", styled.colours[k], weights[k]) for k in styled.class_order if weights[k]]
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
