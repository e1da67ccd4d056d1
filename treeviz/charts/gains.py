"""The two charts of a node: each candidate's score, and gain against threshold."""

from collections.abc import Sequence
from functools import cached_property

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.working import Candidate, Cut, Working, net_gain, ranked
from treeviz.charts import bar_panels
from treeviz.charts.bar_panels import Bar, BarPanel, Look
from treeviz.charts.canvas import Canvas, chart_words, dot
from treeviz.charts.plot_area import Axis, PlotArea
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing, Line, Mark
from treeviz.wording import numbers
from treeviz.wording.catalogue import capitalised, has_units, score_term

# With more cuts than this, the line is drawn without dots.
MOST_DOTS = 60
LEGEND: dict[Look, str] = {"strong": "best", "plain": "others", "faint": "below", "hollow": "barred"}


class _AtNode:
    lacks = ("colors", "class_names")

    def __init__(self, audit: SplitAudit, node: int) -> None:
        self.audit, self.node, self.criterion = audit, node, audit.training.criterion
        self.fall = "gain" if self.criterion == "gain-ratio" else score_term(self.criterion)

    def _place(self, styled: StyledTree) -> str:
        words = chart_words(styled)
        return words["node"].format(self.node) if self.node else words["root"]

    def _number(self, styled: StyledTree, value: float) -> str:
        return numbers.score(value, styled.style.digits, has_units(self.criterion))

    def _notes(self, canvas: Canvas) -> list[str]:
        words, notes = canvas.words, []
        if self.node:
            place = capitalised(self._place(canvas.styled))
            path = canvas.styled.wording.path(self.node)
            notes.append(words["sentence"].format(words["colon"].format(place, path)))
        if self.audit.standing != "training":
            notes.append(words["not training"])
        return notes


class CandidateBars(_AtNode):
    def __init__(self, audit: SplitAudit, node: int, working: Working, top: int) -> None:
        super().__init__(audit, node)
        # The chart marks the best column, which a forced one need not be.
        working = working._replace(winner=working.unforced) if working.forced else working
        self.working, self.top = working, top
        self.tested = {feature.name for feature in audit.tree.tested_features()}
        self.every = ranked(working, self.criterion == "gain-ratio")
        self.deducted = any(one.deduction for one in self.every)
        criteria = [self.criterion] if audit.training.algorithm == "cart" else ["gain", "gain-ratio"]
        self.panels = [score_term(criterion, self.deducted) for criterion in criteria]

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["candidates"].format(self._place(styled))

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, drawn = chart_words(styled), (self._bar(styled, one) for one in self.every)
        return [
            [words[key] for key in ("column", *self.panels)],
            *([bar.name, *(text for _, text in bar.values)] for bar in drawn),
        ]

    def draw(self, canvas: Canvas) -> Drawing:
        words, pen, average = canvas.words, canvas.pen, self.working.average_gain
        drawn = [self._bar(canvas.styled, one) for one in self.every[: self.top]]
        looks = [look for look in LEGEND if any(bar.look == look for bar in drawn)]
        keys: list[tuple[Sequence[Mark], str]] = [(bar_panels.key(canvas, look), words[LEGEND[look]]) for look in looks]
        if average is not None:
            line = Line([(0.3, pen.line / 2), (1.5 * pen.em, pen.line / 2)], canvas.theme.accent, 0.9, dashed=True)
            keys.append(([line], words["average"].format(self._number(canvas.styled, average))))

        def notes(count: int) -> list[str]:
            said = self._notes(canvas)
            if self.deducted:
                said.append(words["deducted"])
            if hidden := len(self.every) - count:
                said.append(words["more columns"].format(hidden))
            return said

        panels = [BarPanel(words[key], None if at else average) for at, key in enumerate(self.panels)]
        return bar_panels.fitted(canvas, drawn, panels, canvas.keys(keys), notes)

    def _bar(self, styled: StyledTree, one: Candidate) -> Bar:
        name = styled.wording.name(one.feature)
        # A threshold is a cell of the table, or lies between two, so a column that the tree does not test has none.
        if one.threshold is not None and one.feature in self.tested:
            name += f" {styled.wording.cut(one.feature, one.threshold)}"
        values = [(value, self._number(styled, value)) for value in (net_gain(one), one.ratio or 0.0)]
        if one.fault == "deduction":
            values[1] = (0.0, "–")
        return Bar(name, values[: len(self.panels)], self._look(one), one.feature == self.working.winner)

    def _look(self, one: Candidate) -> Look:
        if one.feature in (self.working.winner, *self.working.ties):
            return "strong"
        if one.fault:
            return "hollow"
        is_below_average = not one.eligible and self.working.average_gain is not None
        return "faint" if is_below_average else "plain"


class ThresholdCurve(_AtNode):
    def __init__(self, audit: SplitAudit, node: int, candidate: Candidate) -> None:
        super().__init__(audit, node)
        self.candidate = candidate

    @cached_property
    def cuts(self) -> list[Cut]:
        rows = self.audit.rows_at({self.node})
        return [cut for own in rows for cut in self.audit.scorer.cuts(own, self.candidate.feature)]

    def description(self, styled: StyledTree) -> str:
        name = styled.wording.name(self.candidate.feature)
        return chart_words(styled)["thresholds"].format(name, self._place(styled))

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, name = chart_words(styled), self.candidate.feature
        rows = [[words["threshold"], words[self.fall], ""]]
        for cut in self.cuts:
            threshold = styled.wording.feature_value(name, cut.threshold)
            gain = self._number(styled, cut.gain)
            rows.append([threshold, gain, "" if cut.admissible else words["barred"]])
        return rows

    def draw(self, canvas: Canvas) -> Drawing:
        words, theme, em, one, cuts = canvas.words, canvas.theme, canvas.pen.em, self.candidate, self.cuts
        feature = canvas.styled.wording.features[one.feature]
        best = next((cut for cut in cuts if one.between and one.between[0] <= cut.threshold < one.between[1]), None)
        middle, keys = (0.75 * em, canvas.pen.line / 2), list[tuple[Sequence[Mark], str]]()
        if best and one.threshold is not None:
            threshold = canvas.styled.wording.cut(one.feature, one.threshold)
            said = threshold, words[self.fall], self._number(canvas.styled, best.gain)
            keys.append(([dot(middle, 0.36 * em, theme.accent)], words["best cut"].format(*said)))
        dotted = len(cuts) <= MOST_DOTS
        if not all(cut.admissible for cut in cuts):
            line = Line([(0.3, middle[1]), (1.5 * em, middle[1])], theme.edge, 1.0)
            hollow = dot(middle, 0.22 * em, theme.background, theme.border, 0.6)
            keys.append(([line, hollow] if dotted else [line], words["barred"]))
        notes = self._notes(canvas)
        if one.deduction:
            notes.append(words["undeducted"].format(self._number(canvas.styled, one.deduction)))
        head = canvas.keys(keys)
        foot = canvas.notes(notes)
        caption = words["threshold on"].format(canvas.name(one.feature))
        across = Axis(caption, cuts[0].threshold, cuts[-1].threshold, "date" if feature.kind == "date" else "number")
        up = Axis(words[self.fall], 0, max(cut.gain for cut in cuts))
        plot = PlotArea(canvas, across, up, canvas.room(head, foot))
        if len(cuts) > 1 and not all(cut.admissible for cut in cuts):
            plot.marks.append(Line(plot.placed([cut[:2] for cut in cuts]), theme.edge, 1.0))
        # A cut between values too close to part is barred too, which is not worth a break in the line.
        allowed = [at for at, cut in enumerate(cuts) if cut.admissible]
        if len(allowed) > 1:
            points = plot.placed([cut[:2] for cut in cuts[allowed[0] : allowed[-1] + 1]])
            plot.marks.append(Line(points, theme.high, 1.1))
        if dotted:
            for cut in cuts:
                look = (theme.high, None, 0.0) if cut.admissible else (theme.background, theme.border, 0.6)
                plot.marks.append(dot((plot.x(cut.threshold), plot.y(cut.gain)), 0.22 * em, *look))
        if best:
            at = plot.x(best.threshold), plot.y(best.gain)
            plot.marks += [
                Line([at, (at[0], plot.bottom)], theme.accent, 0.7, dashed=True),
                dot(at, 0.36 * em, theme.accent),
            ]
        return canvas.stacked(head, plot.drawing(), foot)
