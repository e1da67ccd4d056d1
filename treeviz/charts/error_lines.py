"""Training and held-out error against the size of a tree or its depth, with a ring on the user's tree."""

from abc import abstractmethod
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from math import floor, inf, log10
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.depth_curve import DepthCurve
from treeviz.analysis.pruning_curve import PruningCurve
from treeviz.charts.canvas import Canvas, Evidence, chart_words, counted, ring, series, series_key
from treeviz.charts.plot_area import Axis, PlotArea
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing, Line, Point, Text
from treeviz.model.training import Training
from treeviz.wording import numbers
from treeviz.wording.catalogue import Words

# Past this many leaves the axis is logarithmic; and past this many points, they have no dots or whiskers.
MOST_LINEAR, MOST_DOTS = 40, 45


class Circumstances(NamedTuple):
    """How a curve came about."""

    # None for an imported tree, which is cut off but not learned again.
    training: Training | None
    # Whether the ringed tree is the user's, and not one learned alike from other rows.
    is_own: bool
    is_weighted: bool
    # The words for the held-out rows, where they are not folds.
    held_out: str


class ErrorLines(Evidence):
    lacks: Sequence[str] = ("colors", "class_names", "digits", "rename", "unit")
    numbers: PruningCurve | DepthCurve
    # Whether the ringed tree is none of those that the lines follow.
    is_apart: bool

    def __init__(self, curve: PruningCurve | DepthCurve, how: Circumstances) -> None:
        self.numbers, self.how = curve, how
        self._is_share = curve.measure == "error rate"
        # Four digits of the greatest error.
        greatest = max(max(one.training_error, one.held_out_error) for one in curve.points)
        self._decimals = max(0, 3 - floor(log10(greatest or 1.0)))

    def _text(self, error: float) -> str:
        if self._is_share:
            return numbers.fine_percent(error)
        return numbers.statistic(error, self._decimals) if 0 < self._decimals < 8 else numbers.measure(error)

    @abstractmethod
    def _across(self, words: Words) -> Axis: ...

    def _row(self, point: Any) -> list[str]:
        spread = []
        if self.numbers.folds:
            # Folds that do equally well differ by rounding.
            spread.append(self._text(point.standard_error if point.standard_error > 1e-9 * point.held_out_error else 0))
        return [self._text(point.training_error), self._text(point.held_out_error), *spread]

    def _table(
        self, words: Words, headings: Sequence[str], rows: Sequence[list[str]], apart: list[str]
    ) -> list[list[str]]:
        """`rows` start each point's row, and `apart` that of a ringed tree that is none of them."""
        curve = self.numbers
        spread = [words["standard error"]] if curve.folds else []
        table = [[*headings, words["training"], self._held_out(words), *spread, ""]]
        mark = words["ring" if self.how.is_own else "refitted ring"]
        for start, point in zip(rows, curve.points, strict=True):
            is_ringed = not self.is_apart and point[0] == curve.chosen[0]
            table.append([*start, *self._row(point), mark if is_ringed else ""])
        if self.is_apart:
            table.append([*apart, *self._row(curve.chosen), mark])
        return table

    def _top_axis(self, words: Words) -> tuple[str, list[tuple[float, str]]] | None:
        """A caption, and labels for some places along the top."""
        return None

    def draw(self, canvas: Canvas) -> Drawing:
        words, theme, em = canvas.words, canvas.theme, canvas.pen.em
        points: Sequence[Any] = self.numbers.points
        chosen = self.numbers.chosen
        dotted = len(points) <= MOST_DOTS
        head = canvas.keys(
            [
                (series_key(canvas, False, dotted), words["training"]),
                (series_key(canvas, True, dotted), self._held_out(words)),
                ([ring(canvas, (0.75 * em, canvas.pen.line / 2))], self._name(words)),
            ]
        )
        spread = [(one, one.standard_error) for one in points if one.standard_error and dotted]
        foot = canvas.notes([*self.notes(canvas.styled), *([words["whiskers"]] if spread else [])])
        high = max(max(one.training_error, one.held_out_error) for one in (*points, chosen))
        high = max([high, *(one.held_out_error + error for one, error in spread)])
        up = Axis(words[self.numbers.measure], 0, high, "percent" if self._is_share else "number")
        plot = PlotArea(canvas, self._across(words), up, canvas.room(head, foot), above=self._top_axis(words))
        whiskers = []
        for one, error in spread:
            x, levels = plot.x(one[0]), (max(0.0, one.held_out_error - error), one.held_out_error + error)
            whiskers.append(
                Line([(x, plot.y(y)) for y in levels], mix(theme.background, theme.high, 0.45), canvas.stroke(0.8))
            )
        plot.marks += whiskers
        courses = []
        for held_out in (False, True):
            placed = plot.placed([(one[0], one.held_out_error if held_out else one.training_error) for one in points])
            plot.marks += series(canvas, placed, placed if dotted else [], held_out)
            courses.append(placed)
        at = plot.x(chosen[0]), plot.y(chosen.held_out_error)
        foot_of_ring = at[0], min(at[1] + 0.45 * em, plot.bottom)
        plot.marks += [
            Line([foot_of_ring, (at[0], plot.bottom)], theme.accent, 0.7, dashed=True),
            ring(canvas, at),
            self._label(plot, at, courses, whiskers),
        ]
        return canvas.stacked(head, plot.drawing(), foot)

    def _name(self, words: Words) -> str:
        size = counted(words, self.numbers.chosen.leaves, "leaf")
        return words["chosen" if self.how.is_own else "refitted"].format(size)

    def _held_out(self, words: Words) -> str:
        return words["folds"].format(self.numbers.folds) if self.numbers.folds else words[self.how.held_out]

    def _own_errors(self) -> list[str]:
        return self._row(self.numbers.chosen)[:2]

    def _label(self, plot: PlotArea, at: Point, courses: Sequence[Sequence[Point]], whiskers: Sequence[Line]) -> Text:
        """The ring's name, in the nearest place around it that no line crosses."""
        pen, text = plot.canvas.pen, plot.canvas.words["ring" if self.how.is_own else "refitted ring"]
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


class PruningLines(ErrorLines):
    numbers: PruningCurve

    def __init__(self, curve: PruningCurve, how: Circumstances) -> None:
        super().__init__(curve, how)
        assert how.training is not None
        self.pruning = "pre" if how.training.pre_pruned else how.training.pruning
        # Only cost-complexity pruning, or none, is bound to give one of the subtrees that the lines follow.
        self.is_apart = self.pruning not in ("none", "cost-complexity") and not any(
            np.allclose(curve.chosen[:3], one[:3], atol=0) for one in curve.points
        )

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["pruning"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, curve = chart_words(styled), self.numbers
        rows = [[f"{one.leaves:,}", alpha] for one, alpha in zip(curve.points, self._alphas(), strict=True)]
        return self._table(words, [words["leaves"], words["alpha"]], rows, [f"{curve.chosen.leaves:,}", ""])

    def notes(self, styled: StyledTree) -> list[str]:
        words = chart_words(styled)
        notes = [words["subtrees"]]
        if self.how.is_weighted:
            notes.append(words["weighted errors"])
        if self.is_apart:
            notes.append(words["off the lines"].format(words[f"by {self.pruning}"], *self._own_errors()))
        return notes

    def _alphas(self) -> list[str]:
        """For each subtree, its least alpha rounded up, so that the printed number gives that very subtree."""
        alphas = [one.alpha or 0.0 for one in self.numbers.points]
        return list(map(_rounded_up, alphas, [inf, *alphas]))

    def _across(self, words: Words) -> Axis:
        most = max(one.leaves for one in (*self.numbers.points, self.numbers.chosen))
        if most <= MOST_LINEAR:
            return Axis(words["leaves"], 1, most, "whole")
        return Axis(words["log leaves"], 1, most, "log")

    def _top_axis(self, words: Words) -> tuple[str, list[tuple[float, str]]]:
        curve = self.numbers
        labels = [(float(one.leaves), alpha) for one, alpha in zip(curve.points, self._alphas(), strict=True)]
        return words["alpha"], sorted(labels, key=lambda label: self.is_apart or label[0] != curve.chosen.leaves)


class DepthLines(ErrorLines):
    numbers: DepthCurve

    def __init__(self, curve: DepthCurve, how: Circumstances) -> None:
        super().__init__(curve, how)
        self.is_apart = not any(np.allclose(curve.chosen[:3], one[:3], atol=0) for one in curve.points)

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["depths"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, curve = chart_words(styled), self.numbers
        *rows, apart = ([f"{one.depth:,}", f"{one.leaves:,}"] for one in (*curve.points, curve.chosen))
        return self._table(words, [words["depth"], words["leaves"]], rows, apart)

    def notes(self, styled: StyledTree) -> list[str]:
        words = chart_words(styled)
        least = min(one.held_out_error for one in self.numbers.points)
        best = next(one for one in self.numbers.points if one.held_out_error <= least * (1 + 1e-9))
        notes = [words["unpruned depths" if self.how.training else "own depths"]]
        notes.append(words["best depth"].format(best.depth, self._text(best.held_out_error)))
        if self.how.is_weighted:
            notes.append(words["weighted errors"])
        if self.is_apart:
            notes.append(words["off the depths"].format(*self._own_errors()))
        return notes

    def _across(self, words: Words) -> Axis:
        return Axis(words["depth"], 0, max(self.numbers.points[-1].depth, self.numbers.chosen.depth), "whole")


def _rounded_up(value: float, bound: float) -> str:
    """The value with the fewest digits, from two on, that keep it under the bound when it is rounded up."""
    for digits in range(2, 17):
        rounded = float(Context(digits, ROUND_CEILING).create_decimal(f"{value:.12g}"))
        if rounded < bound * (1 - 1e-8):
            return numbers.exact(rounded)
    return numbers.exact(value)
