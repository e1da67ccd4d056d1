"""Training and held-out error against the size of the tree."""

from collections.abc import Sequence

import numpy as np

from treeviz.analysis.pruning_curve import PruningCurve
from treeviz.charts.canvas import Canvas, chart_words, counted, dot
from treeviz.charts.plot_area import Axis, PlotArea
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Box, Drawing, Line, Mark, Point, Text
from treeviz.wording import numbers
from treeviz.wording.catalogue import Words
from treeviz.wording.numbers import fine_percent

# Past this many leaves the axis is logarithmic; and past this many subtrees, they have no dots or whiskers.
MOST_LINEAR, MOST_DOTS = 40, 45


class PruningLines:
    """`is_own` says that the curve's chosen tree is the user's, and not one learned alike from other rows."""

    lacks = ("colors", "class_names", "digits", "rename", "unit")

    def __init__(self, curve: PruningCurve, pruning: str, is_own: bool, is_weighted: bool = False) -> None:
        self.curve, self.pruning, self.is_own, self.is_weighted = curve, pruning, is_own, is_weighted
        self._text = fine_percent if curve.measure == "error rate" else numbers.measure
        # Only cost-complexity pruning, or none, is bound to give one of the subtrees that the lines follow.
        self.is_apart = pruning not in ("none", "cost-complexity") and not any(
            np.allclose(curve.chosen[:3], one[:3], atol=0) for one in curve.points
        )

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["pruning"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, curve, text = chart_words(styled), self.curve, self._text
        rows = [[f"{one.leaves:,}", text(one.training_error), text(one.held_out_error)] for one in curve.points]
        if self.is_apart:
            rows.append([self._name(words), text(curve.chosen.training_error), text(curve.chosen.held_out_error)])
        return [[words["leaves"], words["training"], self._held_out(words)], *rows]

    def draw(self, canvas: Canvas) -> Drawing:
        words, theme, em, (points, chosen, measure, _) = canvas.words, canvas.theme, canvas.pen.em, self.curve
        dotted, middle = len(points) <= MOST_DOTS, (0.75 * em, canvas.pen.line / 2)
        ends = [(0.0, middle[1]), (1.5 * em, middle[1])]
        head = canvas.keys(
            [
                (self._line(canvas, ends, [middle] if dotted else [], False), words["training"]),
                (self._line(canvas, ends, [middle] if dotted else [], True), self._held_out(words)),
                ([self._ring(canvas, middle)], self._name(words)),
            ]
        )
        spread = [(one, one.standard_error) for one in points if one.standard_error and dotted]
        notes = [words["subtrees"], words["whiskers"]] if spread else [words["subtrees"]]
        if self.is_weighted:
            notes.append(words["weighted errors"])
        if self.is_apart:
            errors = map(self._text, (chosen.training_error, chosen.held_out_error))
            notes.append(words["off the lines"].format(words[f"by {self.pruning}"], *errors))
        foot = canvas.notes(notes)
        most = max(one.leaves for one in (*points, chosen))
        across = (
            Axis(words["leaves"], 1, most, "whole")
            if most <= MOST_LINEAR
            else Axis(words["log leaves"], 1, most, "log")
        )
        high = max(max(one.training_error, one.held_out_error) for one in (*points, chosen))
        high = max([high, *(one.held_out_error + error for one, error in spread)])
        up = Axis(words[measure], 0, high, "percent" if measure == "error rate" else "number")
        plot = PlotArea(canvas, across, up, canvas.room(head, foot))
        whiskers = []
        for one, error in spread:
            x, levels = plot.x(one.leaves), (max(0.0, one.held_out_error - error), one.held_out_error + error)
            whiskers.append(Line([(x, plot.y(y)) for y in levels], mix(theme.background, theme.high, 0.45), 0.8))
        plot.marks += whiskers
        courses = []
        for held_out in (False, True):
            placed = plot.placed(
                [(one.leaves, one.held_out_error if held_out else one.training_error) for one in points]
            )
            plot.marks += self._line(canvas, placed, placed if dotted else [], held_out)
            courses.append(placed)
        at = plot.x(chosen.leaves), plot.y(chosen.held_out_error)
        foot_of_ring = at[0], min(at[1] + 0.45 * em, plot.bottom)
        plot.marks += [
            Line([foot_of_ring, (at[0], plot.bottom)], theme.accent, 0.7, dashed=True),
            self._ring(canvas, at),
            self._label(plot, at, courses, whiskers),
        ]
        return canvas.stacked(head, plot.drawing(), foot)

    def _name(self, words: Words) -> str:
        return words["chosen" if self.is_own else "refitted"].format(counted(words, self.curve.chosen.leaves, "leaf"))

    def _label(self, plot: PlotArea, at: Point, courses: Sequence[Sequence[Point]], whiskers: Sequence[Line]) -> Text:
        """The ring's name, in the nearest place around it that no line crosses."""
        pen, text = plot.canvas.pen, plot.canvas.words["ring" if self.is_own else "refitted ring"]
        width, gap = pen.width(text, True), 0.7 * pen.em
        lefts = [min(max(at[0] - width / 2, plot.left + gap), plot.right - width), at[0] + gap, at[0] - gap - width]
        spots = [(x, at[1] - gap - rise * pen.line) for rise in (1, 2, 3) for x in lefts]
        spots[1:1] = [(x, y) for y in (at[1] - pen.line / 2, at[1] + gap / 2) for x in lefts[1:]]

        def faults(spot: Point) -> int:
            x, y = spot
            outside = x < plot.left or x + width > plot.right or not plot.top - gap <= y <= plot.bottom - pen.line
            levels = (np.interp(np.linspace(x, x + width, 20), *np.transpose(course)) for course in courses)
            spans = [(own.min(), own.max()) for own in levels]
            spans += [(top, foot) for (at, foot), (_, top) in (one.points for one in whiskers) if x <= at <= x + width]
            return 9 * outside + sum(bool(top < y + pen.line + 1 and foot > y - 1) for top, foot in spans)

        return pen.text(*min(spots, key=faults), text, plot.canvas.theme.accent, True)

    def _held_out(self, words: Words) -> str:
        return words["folds"].format(self.curve.folds) if self.curve.folds else words["validation"]

    def _line(self, canvas: Canvas, points: Sequence[Point], dots: Sequence[Point], held_out: bool) -> list[Mark]:
        """The training line is thin, with hollow dots, so that the two differ in grey print too."""
        theme, radius = canvas.theme, 0.22 * canvas.pen.em
        line = Line(points, theme.high, 1.3) if held_out else Line(points, theme.border, 0.7)
        look = (theme.high, None, 0.0) if held_out else (theme.background, theme.border, 0.7)
        marks: list[Mark] = [dot(point, radius, *look) for point in dots]
        return [line, *marks] if len(points) > 1 else marks

    def _ring(self, canvas: Canvas, at: Point) -> Box:
        return dot(at, 0.45 * canvas.pen.em, None, canvas.theme.accent, 1.1)
