"""The confusion matrix, with each class's recall and precision beside it."""

from typing import NamedTuple

from treeviz.charts.canvas import Canvas, TooSmall, chart_words
from treeviz.figure.class_bars import swatch
from treeviz.figure.colours import class_order, lightness, mix
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import drawing
from treeviz.figure.scene import Box, Drawing, Line, Mark
from treeviz.outcomes.scores import Scores
from treeviz.wording.numbers import fine_percent, percent

# In ems: the width that a cell likes, its most, and its most height.
USUAL_CELL, WIDEST_CELL, TALLEST_CELL = 5.2, 9.0, 3.4
SEAM = 0.8


class ClassRow(NamedTuple):
    name: str
    colour: str | None
    counts: list[int]
    recall: float | None
    precision: float | None


class ConfusionGrid:
    """Past `top` classes, or as many as there is room for, the rarer ones are taken together."""

    lacks = ("digits", "legend", "unit")

    def __init__(self, scores: Scores, top: int) -> None:
        self.scores, self.top = scores, top
        self.rates = list((scores.by_class or {}).values())

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["confusion"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words = chart_words(styled)
        rows = self._rows(styled, self.top)
        head = [f"{words['true']} \\ {words['predicted']}", *(row.name for row in rows)]
        return [head, *([row.name, *map(str, row.counts)] for row in rows)]

    def draw(self, canvas: Canvas) -> Drawing:
        words, scores, classes = canvas.words, self.scores, len(self.scores.classes)
        accuracy = words["accuracy note"].format(fine_percent(scores.accuracy), scores.correct, scores.rows)
        notes = [accuracy, words["shading"]]
        if scores.unanswered:
            notes.append(words["unanswered"].format(scores.unanswered))
        for count in range(min(classes, self.top), min(classes, 2, self.top) - 1, -1):
            rows = self._rows(canvas.styled, count)
            for numbered in (False, True):
                if not (grid := _Grid(canvas, rows, numbered)).fits:
                    continue
                pooled = [words["pooled"]] if len(rows) < classes else []
                foot = canvas.notes(notes + pooled, max(grid.width, min(canvas.width, 22 * canvas.pen.em)))
                if body := grid.draw(canvas.room(foot)):
                    canvas.abridged = numbered or count < min(classes, self.top)
                    return canvas.stacked(body, foot)
        raise TooSmall

    def _rows(self, styled: StyledTree, count: int) -> list[ClassRow]:
        names, matrix = [str(label) for label in self.scores.classes], self.scores.confusion
        common = sorted(range(len(names)), key=lambda at: -self.rates[at].rows)
        if count == len(names) - 1:
            count -= 1  # a pool of one class would save nothing
        groups = [[at] for at in sorted(common[:count], key=lambda at: class_order(names[at]))]
        if count < len(names):
            groups.append(common[count:])
        rows = []
        for group in groups:
            sums = [sum(column) for column in zip(*(matrix[at] for at in group), strict=True)]
            counts, at = [sum(sums[at] for at in other) for other in groups], group[0]
            if group[1:]:
                rows.append(ClassRow(chart_words(styled)["more classes"].format(len(group)), None, counts, None, None))
            else:
                colour = styled.colours[at] if at < len(styled.colours) else None
                rates = self.rates[at]
                rows.append(
                    ClassRow(styled.wording.names.label(names[at]), colour, counts, rates.recall, rates.precision)
                )
        return rows


def _bare_percent(share: float | None) -> str:
    return "–" if share is None else percent(share).removesuffix("%")


class _Grid:
    """Where the names do not fit above the columns, the classes are `numbered` and the columns carry the numbers."""

    def __init__(self, canvas: Canvas, rows: list[ClassRow], numbered: bool) -> None:
        pen, em, words = canvas.pen, canvas.pen.em, canvas.words
        self.canvas, self.rows = canvas, rows
        # Among many classes, the sign moves to the caption to leave the columns narrow.
        roomy = len(rows) <= 6 and not numbered
        self.rate = fine_percent if roomy else _bare_percent
        self.recall, self.precision = (words[key] if roomy else f"{words[key]} %" for key in ("recall", "precision"))
        figures = [*(str(count) for row in rows for count in row.counts), *(self.rate(row.precision) for row in rows)]
        least = max(pen.width(text, True) for text in figures) + 0.35 * em
        self.right = max(pen.width(text) for text in (self.recall, *(self.rate(row.recall) for row in rows))) + 0.7 * em
        self.inset = 1.15 * em + (pen.width(str(len(rows))) + 0.5 * em if numbered else 0.0)
        widest = canvas.widest if len(rows) > 4 else canvas.width
        most = min(14 * em, 0.3 * widest, widest - self.right - least * len(rows) - self.inset - 0.6 * em)
        self.fits = most >= min(5 * em, max(pen.width(row.name) for row in rows))
        if not self.fits:
            return
        # In so little room every name fits on one line, or the grid would not fit at all.
        self.names = [[row.name] if most < 5 * em else pen.wrap(row.name, most, most=2) for row in rows]
        captions = max(pen.width(self.precision), pen.width(words["true"], True))
        self.left = (
            max(captions, self.inset + max(pen.width(line) for lines in self.names for line in lines)) + 0.6 * em
        )
        room = (widest - self.left - self.right) / len(rows)
        wanted = max(pen.width(row.name) for row in rows) + 0.6 * em
        usual = USUAL_CELL * em if len(rows) <= 6 else 0.0
        if canvas.fills:
            usual = WIDEST_CELL * em
        self.cell = min(room, max(least + 0.3 * em, usual, 0.0 if numbered else min(wanted, WIDEST_CELL * em)))
        self.heads = [
            [str(at + 1)] if numbered else pen.wrap(row.name, self.cell - 0.5 * em, most=3, stretch=9)
            for at, row in enumerate(rows)
        ]
        whole = all(
            pen.width(line) <= self.cell - 0.3 * em and line[-1] != "…" for lines in self.heads for line in lines
        )
        self.fits, self.numbered = room >= least and (whole or numbered), numbered
        self.width = self.left + self.cell * len(rows) + self.right

    def draw(self, room: float) -> Drawing | None:
        canvas, rows, left, cell = self.canvas, self.rows, self.left, self.cell
        pen, theme, words, em = canvas.pen, canvas.theme, canvas.words, canvas.pen.em
        top, below = (1 + max(map(len, self.heads))) * pen.line + 0.65 * em, pen.line + 0.3 * em
        least = max(map(len, self.names)) * pen.line + 0.25 * em
        tallest = TALLEST_CELL * em * (2 if canvas.fills else 1)
        height = min((room - top - below) / len(rows), max(least, min(0.72 * cell, tallest)))
        if height < least:
            return None
        end, last = left + cell * len(rows), top - pen.line - 0.25 * em
        foot = top + height * len(rows) + 0.3 * em
        marks: list[Mark] = [
            pen.text((left + end) / 2, 0, words["predicted"], theme.ink, True, "middle"),
            Line([(left + SEAM, pen.line + 0.15 * em), (end - SEAM, pen.line + 0.15 * em)], theme.edge, 0.5),
            pen.text(0, last, words["true"], theme.ink, True),
            pen.text(self.width, last, self.recall, theme.muted, anchor="end"),
            pen.text(0, foot, self.precision, theme.muted),
        ]
        for at, (row, name, head) in enumerate(zip(rows, self.names, self.heads, strict=True)):
            x, y = left + (at + 0.5) * cell, top + at * height
            level = y + (height - pen.line) / 2
            marks += pen.lines(x, last - (len(head) - 1) * pen.line, head, theme.ink, anchor="middle")
            marks += [swatch(pen, 0, level, row.colour)] if row.colour else []
            if self.numbered:
                marks.append(pen.text(self.inset - 0.5 * em, level, str(at + 1), theme.muted, anchor="end"))
            marks += pen.lines(self.inset, y + (height - len(name) * pen.line) / 2, name, theme.ink)
            marks += self._cells(row, at, y, height)
            marks.append(pen.text(self.width, level, self.rate(row.recall), theme.muted, anchor="end"))
            marks.append(pen.text(x, foot, self.rate(row.precision), theme.muted, anchor="middle"))
        return drawing(self.width, top + height * len(rows) + below, marks)

    def _cells(self, row: ClassRow, own: int, y: float, height: float) -> list[Mark]:
        pen, theme, marks = self.canvas.pen, self.canvas.theme, list[Mark]()
        for at, count in enumerate(row.counts):
            x = self.left + at * self.cell
            fill = mix(theme.background, theme.high, round(0.14 + 0.86 * count / sum(row.counts), 2) if count else 0.04)
            ink = max(theme.ink, theme.background, key=lambda one: abs(lightness(one) - lightness(fill) - 0.04))
            marks.append(Box(x + SEAM / 2, y + SEAM / 2, self.cell - SEAM, height - SEAM, fill))
            bold = at == own and row.recall is not None
            centre = x + self.cell / 2, y + (height - pen.line) / 2
            marks.append(pen.text(*centre, str(count), ink if count else theme.border, bold, "middle"))
        return marks
