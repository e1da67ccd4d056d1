"""How often bootstrap refits use each column, and where they put each of the tree's thresholds."""

from collections.abc import Sequence
from math import floor, log10
from statistics import median_low

import numpy as np

from treeviz.analysis.stability import SplitSpread, Stability
from treeviz.charts.bar_panels import LOOSE, TIGHT, Bar, BarPanel, block, drawn_bars, key
from treeviz.charts.canvas import Canvas, Evidence, TooSmall, chart_words, side_by_side
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import drawing, stack
from treeviz.figure.scene import Drawing, Line, Mark
from treeviz.model.splits import Threshold
from treeviz.model.tree import Tree
from treeviz.wording import numbers

# Unless `top` asks for another number, so many columns and so many splits are drawn.
USUAL_ROWS = 10
# In ems: the least width at which the two parts stand side by side, the gap between them, and the least strip.
WIDE, GAP, LEAST_STRIP = 44.0, 2.0, 4.0
# Of the width, the share that the columns' bars have beside the splits.
BARS_SHARE = 0.4
BINS = 24


class StabilityChart(Evidence):
    """`is_own` says that the refits are of the rows that the tree was learned from."""

    numbers: Stability

    def __init__(self, tree: Tree, found: Stability, top: int | None, is_own: bool) -> None:
        self.tree, self.numbers, self.top, self.is_own = tree, found, top or USUAL_ROWS, is_own
        self.tested = {feature.name for feature in tree.tested_features()}
        self.lacks = ("colors", "class_names", "digits")

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["stability"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, share = chart_words(styled), numbers.fine_percent
        rows = [[words["column"], words["at the root"], words["used at all"]]]
        rows += [[styled.wording.name(name), *map(share, use)] for name, use in self.numbers.columns.items()]
        if self.numbers.splits:
            rows += [[], [words[name] for name in ("node heading", "split", "recurs", "median threshold", "middle")]]
        for split in self.numbers.splits:
            median = "" if split.median is None else _value(styled, split, split.median)
            rows.append(
                [str(split.node), self._label(styled, split), share(split.found), median, _range(styled, split)]
            )
        return rows

    def notes(self, styled: StyledTree) -> list[str]:
        words, found = chart_words(styled), self.numbers
        leaves = found.leaves
        notes = [words["refits"].format(found.refits, min(leaves), max(leaves), median_low(leaves))]
        if found.splits:
            notes.append(words["recurs means"])
        if self.tree.training and self.tree.training.folds:
            notes.append(words["alpha kept"])
        if not self.is_own:
            notes.append(words["other rows"])
        return notes

    def draw(self, canvas: Canvas) -> Drawing:
        words, em = canvas.words, canvas.pen.em
        columns = [name for name, use in self.numbers.columns.items() if use.used or name in self.tested]
        columns = columns or list(self.numbers.columns)
        most = min(self.top, max(len(columns), len(self.numbers.splits), 1))
        entries = [(key(canvas, "strong"), words["in this tree"]), (key(canvas, "faint"), words["not in this tree"])]
        head = canvas.keys(entries)
        for count in range(most, min(most, 2) - 1, -1):
            foot = canvas.notes(self._drawn_notes(canvas.styled, len(columns[:count]), count))
            room = canvas.room(head, foot)
            body = self._body(canvas, columns[:count], self.numbers.splits[:count], TIGHT * em)
            if body.height <= room:
                canvas.abridged = count < most
                if canvas.fills:
                    rows = count if canvas.width >= WIDE * em else 2 * count
                    gap = min(LOOSE * em, TIGHT * em + (room - body.height) / rows)
                    body = self._body(canvas, columns[:count], self.numbers.splits[:count], gap)
                return canvas.stacked(head, body, foot)
        raise TooSmall

    def _drawn_notes(self, styled: StyledTree, columns: int, splits: int) -> list[str]:
        words, shown = chart_words(styled), self.numbers.splits[:splits]
        notes = self.notes(styled)
        if any(split.span for split in shown):
            notes.append(words["strips"])
        if rest := len(self.numbers.columns) - columns:
            notes.append(words["columns left out"].format(rest))
        if rest := len(self.tree.nodes) - self.tree.leaf_count() - len({split.node for split in shown}):
            notes.append(words["splits left out"].format(rest))
        return notes

    def _body(self, canvas: Canvas, columns: Sequence[str], splits: Sequence[SplitSpread], gap: float) -> Drawing:
        em, words = canvas.pen.em, canvas.words
        is_beside = canvas.width >= WIDE * em and bool(splits)
        width = BARS_SHARE * canvas.width if is_beside else canvas.width
        bars = [self._bar(canvas, name) for name in columns]
        panels = [BarPanel(words[name], whole=1.0) for name in ("at the root", "used at all")]
        used = drawn_bars(canvas, bars, panels, gap, width) if bars else Drawing(0, 0, [])
        if is_beside:
            return side_by_side(used, self._splits(canvas, splits, gap, canvas.width - width - GAP * em), GAP * em)
        return stack([used, self._splits(canvas, splits, gap, width)], 1.1 * em) if splits else used

    def _bar(self, canvas: Canvas, name: str) -> Bar:
        shares = [(share, numbers.percent(share)) for share in self.numbers.columns[name]]
        return Bar(canvas.name(name), shares, "strong" if name in self.tested else "faint")

    def _splits(self, canvas: Canvas, splits: Sequence[SplitSpread], gap: float, width: float) -> Drawing:
        """A table: each split's node, its test, how often it recurs, a histogram of its thresholds and their range."""
        pen, theme, words, styled = canvas.pen, canvas.theme, canvas.words, canvas.styled
        space = 0.7 * pen.em
        has_strips = any(split.span for split in splits)
        ranges = [_range(styled, split) for split in splits]
        nodes_width = max(map(pen.width, [str(split.node) for split in splits])) + space
        shares_width = max(pen.width(words["recurs"], True), pen.width("100%")) + space
        ranges_width = max(pen.width(words["middle"], True), *map(pen.width, ranges)) + space if has_strips else 0.0
        ranges_width = min(ranges_width, max(0.3 * width, pen.width(words["middle"], True) + space))
        spare = width - nodes_width - shares_width - ranges_width - (LEAST_STRIP * pen.em + space) * has_strips
        if spare < 4 * pen.em:
            raise TooSmall
        labels = [pen.wrap(self._label(styled, split), min(spare, 0.4 * width), most=3) for split in splits]
        shares_end = nodes_width + max(pen.width(line) for lines in labels for line in lines) + shares_width
        shares_end = max(shares_end, pen.width(words["node and split"], True) + shares_width)
        start, end = shares_end + 1.3 * space, width - ranges_width
        marks: list[Mark] = [pen.text(0, 0, words["node and split"], theme.ink, True)]
        marks.append(pen.text(shares_end, 0, words["recurs"], theme.ink, True, "end"))
        if has_strips:
            marks.append(pen.text(start, 0, pen.clip(words["threshold"], end - start, True), theme.ink, True))
            marks.append(pen.text(width, 0, words["middle"], theme.ink, True, "end"))
        y = pen.line + 0.3 * pen.em
        for split, lines, text in zip(splits, labels, ranges, strict=True):
            ends = [text] if pen.width(text) <= ranges_width - space + 1e-6 else _range_lines(styled, split)
            height = max(len(lines), len(ends), 1.25) * pen.line + gap
            middle = y + height / 2
            marks.append(
                pen.text(nodes_width - space, middle - pen.line / 2, str(split.node), theme.muted, anchor="end")
            )
            marks += pen.lines(nodes_width, middle - len(lines) * pen.line / 2, lines, theme.ink)
            marks.append(
                pen.text(shares_end, middle - pen.line / 2, numbers.percent(split.found), theme.ink, anchor="end")
            )
            if split.span:
                marks += _strip(canvas, split, start, end, y + 0.2 * height, y + 0.85 * height)
                marks += pen.lines(width, middle - len(ends) * pen.line / 2, ends, theme.ink, anchor="end")
            y += height
        return drawing(width, y, marks)

    def _label(self, styled: StyledTree, split: SplitSpread) -> str:
        node, wording = self.tree.nodes[split.node], styled.wording
        if isinstance(node.split, Threshold):
            return wording.step(node.children[0])
        name = wording.name(split.feature)
        return name if split.threshold is None else f"{name} {wording.cut(split.feature, split.threshold)}"


def _strip(canvas: Canvas, split: SplitSpread, left: float, right: float, top: float, bottom: float) -> list[Mark]:
    """A histogram of the refits' thresholds, with a line through the tree's own."""
    assert split.span and split.thresholds is not None and split.threshold is not None
    low, high = split.span
    known = split.thresholds[~np.isnan(split.thresholds)]
    # Halved, so that the distance between two huge numbers stays finite.
    places = ((np.append(known, split.threshold) / 2 - low / 2) / (high / 2 - low / 2 or 1.0)).clip(0, 1)
    counts = np.bincount(np.minimum(places[:-1] * BINS, BINS - 1).astype(int), minlength=BINS)
    step = (right - left) / BINS
    marks: list[Mark] = []
    for at in np.flatnonzero(counts).tolist():
        height = max(0.6, float(counts[at] / counts.max()) * (bottom - top))
        marks.append(block(canvas, "plain", left + at * step, bottom - height, 0.88 * step, height))
    x = left + float(places[-1]) * (right - left)
    marks.append(Line([(left, bottom), (right, bottom)], canvas.theme.border, 0.5))
    return [*marks, Line([(x, top - 0.8), (x, bottom + 0.2 * canvas.pen.em)], canvas.theme.accent, canvas.stroke(0.9))]


def _value(styled: StyledTree, split: SplitSpread, value: float) -> str:
    """A threshold, to about three digits of the column's range. Among whole numbers, it is the last that passes."""
    assert split.span
    node = styled.tree.nodes[split.node]
    if value == split.threshold and isinstance(node.split, Threshold):
        return styled.wording.threshold(node)
    feature, length = styled.wording.features[split.feature], split.span[1] / 2 - split.span[0] / 2
    if feature.notation.whole or (feature.kind == "date" and length > 5):
        value = floor(value)
    elif length and feature.kind != "date":
        value = round(value, max(0, 2 - floor(log10(length))))
    return styled.wording.feature_value(split.feature, float(value))


def _range(styled: StyledTree, split: SplitSpread) -> str:
    if split.low is None or split.high is None:
        return ""
    low, high = (_value(styled, split, end) for end in (split.low, split.high))
    # A dash cannot stand between signed numbers or dates.
    form = "range to" if any(sign in low + high for sign in "-−") else "range"
    return low if low == high else styled.words[form].format(low, high)


def _range_lines(styled: StyledTree, split: SplitSpread) -> list[str]:
    """`_range` on two lines, for long ends such as dates."""
    if split.low is None or split.high is None:
        return []
    low, high = (_value(styled, split, end) for end in (split.low, split.high))
    return [low] if low == high else [styled.words["range to"].format(low, "").strip(), high]
