"""The chart of a node's candidates for ctree and CHAID: how significant each column is."""

from collections.abc import Sequence
from math import log, log10

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.significance import ColumnTest
from treeviz.analysis.working import Working
from treeviz.charts import bar_panels
from treeviz.charts.bar_panels import Bar, BarPanel, Look
from treeviz.charts.canvas import Canvas, chart_words
from treeviz.charts.gains import _AtNode
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing, Line, Mark
from treeviz.wording import numbers
from treeviz.wording.p_values import precise_p

LEGEND: dict[Look, str] = {"strong": "best", "plain": "significant", "faint": "not significant"}


class PValueBars(_AtNode):
    def __init__(self, audit: SplitAudit, node: int, working: Working, top: int) -> None:
        super().__init__(audit, node)
        self.columns = working.tests.columns if working.tests else ()
        # The chart marks the best column, which a forced one need not be.
        self.best = working.tests and working.tests.unforced
        self.level = audit.training.significance or 1.0
        self.top = top

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["candidates"].format(self._place(styled))

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, bars = chart_words(styled), (self._bar(styled, one) for one in self.columns)
        return [[words["column"], words["p_value"]], *([bar.name, bar.values[0][1]] for bar in bars)]

    def draw(self, canvas: Canvas) -> Drawing:
        words, pen = canvas.words, canvas.pen
        bars = [self._bar(canvas.styled, one) for one in self.columns[: self.top]]
        looks = [look for look in LEGEND if any(bar.look == look for bar in bars)]
        keys: list[tuple[Sequence[Mark], str]] = [(bar_panels.key(canvas, look), words[LEGEND[look]]) for look in looks]
        line = Line([(0.3, pen.line / 2), (1.5 * pen.em, pen.line / 2)], canvas.theme.accent, 0.9, dashed=True)
        keys.append(([line], f"p = {numbers.exact(self.level)}"))

        def notes(count: int) -> list[str]:
            said = [*self._notes(canvas), words["log bars"]]
            if hidden := len(self.columns) - count:
                said.append(words["more columns"].format(hidden))
            return said

        panel = BarPanel(words["p_value"], -log10(self.level))
        return bar_panels.fitted(canvas, bars, [panel], canvas.keys(keys), notes)

    def _bar(self, styled: StyledTree, one: ColumnTest) -> Bar:
        is_best = one.feature == self.best
        look: Look = "plain" if one.p_value <= self.level else "faint"
        value = -one.log_p / log(10), precise_p(one.p_value, styled.style.digits)
        return Bar(styled.wording.name(one.feature), [value], "strong" if is_best else look, is_best)
