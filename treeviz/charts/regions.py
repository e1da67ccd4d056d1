"""The decision regions over one or two features, or a regression tree's steps over one, with the rows on top."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from math import isnan

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.regions import FAR
from treeviz.charts import region_map
from treeviz.charts.canvas import Canvas, chart_words
from treeviz.charts.markers import marker
from treeviz.charts.plane import CategoryScale, NumberScale, Plane, Scale
from treeviz.charts.region_cuts import Cut, candidates, labels, side_text
from treeviz.charts.region_map import Tile
from treeviz.charts.region_rows import RegionRows
from treeviz.figure.colours import mix
from treeviz.figure.content import StyledTree
from treeviz.figure.legend import MOST_CLASSES
from treeviz.figure.scene import Drawing, Group, Line, Mark, Point
from treeviz.model.bounds import exact_bounds
from treeviz.model.columns import MISSING
from treeviz.model.notation import Notation
from treeviz.model.segments import Floats
from treeviz.model.splits import thresholds_of
from treeviz.tables.table import Column

# The most held features of each kind to name.
MOST_HELD = 12
# Past the second, rows would hide the borders, which are then drawn over them.
FEW_ROWS, MANY_ROWS = 60, 500
# Steps by which rows in one strip spread evenly, across and up: the R2 sequence, from the plastic number.
SPREADING = (0.7548776662, 0.5698402910)


# The marks under the rows' axes, those with them, and those over the rows.
Layers = tuple[list[Mark], list[Mark], list[Mark]]


class RegionChart(ABC):
    # The options that change nothing in it.
    lacks: Collection[str] = ()
    # The phrase that describes it.
    heading: str
    is_steps = False
    # Whether a border between two answers is drawn heavily.
    has_strong_borders = False

    def __init__(self, found: RegionRows) -> None:
        self.found, tree, names = found, found.tree, [column.name for column in found.axes]
        splits = [split for node in found.regions.cuts for split in thresholds_of(tree.nodes[node].split)]
        bounds = zip(splits, exact_bounds(splits).tolist(), strict=True)
        self.cuts = [Cut(names.index(split.feature), value, split) for split, value in bounds]

    def description(self, styled: StyledTree) -> str:
        words, names = chart_words(styled), [styled.wording.name(column.name) for column in self.found.axes]
        return words[self.heading].format(words["two features"].format(*names) if names[1:] else names[0])

    def table(self, styled: StyledTree) -> list[list[str]]:
        regions, axes, words = self.found.regions, self.found.axes, chart_words(styled)
        splits = {(cut.side, cut.value): cut.split for cut in self.cuts}

        def span(side: int, low: float, high: float) -> str:
            if axes[side].kind == "categorical" or isnan(low):
                return _value(styled, axes[side], low)
            ends = [side_text(styled, splits[side, end], at) for end, at in ((low, 1), (high, 0)) if abs(end) < FAR]
            return words["comma"].join(ends) or words["any value"]

        rows = [
            [
                *(styled.wording.name(column.name) for column in axes),
                words["predicted" if styled.tree.classes else "predicted value"],
            ]
        ]
        for at in np.lexsort(regions.low.T[::-1]):
            spans = map(span, range(len(axes)), regions.low[at].tolist(), regions.high[at].tolist())
            rows.append([*spans, self._answer(styled, regions.answers[at])])
        return rows

    def draw(self, canvas: Canvas) -> Drawing:
        styled, pen = canvas.styled, canvas.pen
        scales = [self._scale(styled, side) for side in range(len(self.found.axes))]
        across, up = scales if scales[1:] else (scales[0], self._target_scale(styled))
        cuts = candidates(styled, self.cuts, scales)
        head = self._legend(canvas)
        foot = canvas.notes(list(self._notes(styled, (across, up), cuts)))
        above = pen.line + 0.4 * pen.em if any(cut.side == 0 for cut, _ in cuts) else 0.0
        beside = max((pen.width(text) + 0.6 * pen.em for cut, text in cuts if cut.side), default=0.0)
        plane = Plane(canvas, across, up, canvas.room(head, foot), above, beside)
        tiles = self._tiles(plane)
        rows = self._places(plane)
        borders = list(region_map.borders(tiles))
        thresholds = list(labels(plane, cuts, borders, len(tiles), self.is_steps))
        under, lines, over = self._layers(plane, tiles, borders, rows, thresholds)
        layers = {
            "regions": under,
            "chart": [*thresholds, *lines, *plane.frame(), *plane.marks],
            "rows": self._markers(plane, rows),
            "answers": over,
        }
        groups = [Group(0, 0, canvas.width, plane.height, marks, role) for role, marks in layers.items() if marks]
        return canvas.stacked(head, Drawing(canvas.width, plane.height, [*groups, plane.plot_frame()]), foot)

    def _scale(self, styled: StyledTree, side: int) -> Scale:
        column, wording = self.found.axes[side], styled.wording
        name, notation = wording.name(column.name), wording.features[column.name].notation
        if column.kind != "categorical":
            marks = [cut.value for cut in self.cuts if cut.side == side]
            notation = notation if notation.symbol else replace(notation, unit=column.notation.symbol)
            return number_scale(styled, name, column.values, marks, notation, column.kind == "date")
        codes = [*range(len(column.categories))]
        # Names read from the top down, unless their order means more and less.
        codes = codes[::-1] if side and not notation.ordered else codes
        codes = [MISSING, *codes] if column.absent().any() else codes
        return CategoryScale(name, codes, [_value(styled, column, code) for code in codes])

    def _layers(
        self,
        plane: Plane,
        tiles: Sequence[Tile],
        borders: Sequence[region_map.Border],
        rows: Floats,
        thresholds: Sequence[Mark],
    ) -> Layers:
        styled = plane.canvas.styled
        fill = partial(self._fill, styled)
        lines = region_map.outlined(plane, borders, len(tiles), self.has_strong_borders)
        dashed = (one for one in thresholds if isinstance(one, Line) and one.dashed)
        leaders = [np.linspace(one.points[0], one.points[1], 60) for one in dashed]
        names = region_map.named(plane, tiles, np.vstack([rows, *leaders]), partial(self._answer, styled), fill)
        if len(rows) > MANY_ROWS:
            return region_map.filled(tiles, fill), [], [*lines, *plane.frame(), *names]
        return region_map.filled(tiles, fill), lines, names

    @abstractmethod
    def _target_scale(self, styled: StyledTree) -> Scale:
        """What runs up the side of a chart over one feature."""

    @abstractmethod
    def _colour(self, styled: StyledTree, answer: float) -> str: ...

    @abstractmethod
    def _true_marker(self, styled: StyledTree, at: Point, radius: float, truth: float) -> list[Mark]: ...

    @abstractmethod
    def _legend(self, canvas: Canvas) -> Drawing: ...

    def _marker_notes(self) -> list[str]:
        return []

    def _answer(self, styled: StyledTree, answer: float) -> str:
        return chart_words(styled)["no answer"] if isnan(answer) else styled.wording.answer(float(answer))

    def _fill(self, styled: StyledTree, answer: float | None) -> str:
        return styled.theme.background if answer is None else self._colour(styled, answer)

    def _tiles(self, plane: Plane) -> list[Tile]:
        low, high, answers, *_ = self.found.regions
        left, right = map(plane.x, plane.across.spans(low[:, 0], high[:, 0]))
        shares = plane.up.spans(low[:, 1], high[:, 1]) if low.shape[1] > 1 else (np.zeros(len(low)), np.ones(len(low)))
        bottom, top = map(plane.y, shares)
        found = np.column_stack([left, right, top, bottom, answers])[(left < right) & (top < bottom)].tolist()
        return [Tile(((a, b), (c, d)), None if isnan(answer) else answer) for a, b, c, d, answer in found]

    def _places(self, plane: Plane) -> Floats:
        """Where each drawn row stands on the page."""
        found, count = self.found, len(self.found.drawn)
        values = [column.values[found.drawn].astype(float) for column in found.axes]
        if not values[1:]:
            by_truth = found.truth is not None and len(found.classes) <= MOST_CLASSES
            values.append(found.truth[found.drawn] if found.truth is not None and by_truth else np.zeros(count))
        cells = plane.across.strips(values[0]) * 1000 + plane.up.strips(values[1])
        # Taken in order of value, neighbours get offsets far apart; but many rows would then form a lattice.
        keys = (values[1], values[0], cells) if count <= FEW_ROWS else (cells,)
        order = np.lexsort(keys)
        ranks = np.empty(count)
        ranks[order] = np.arange(count) - np.searchsorted(cells[order], cells[order])
        offsets = [(0.5 + ranks * step) % 1 - 0.5 for step in SPREADING]
        x = plane.x(plane.across.places(values[0], offsets[0]))
        y = plane.y(plane.up.places(values[1], offsets[1]))
        return np.column_stack([x, np.full(count, plane.bottom) if self.is_steps and found.truth is None else y])

    def _markers(self, plane: Plane, places: Floats) -> list[Mark]:
        found, canvas = self.found, plane.canvas
        area = (plane.right - plane.left) * (plane.bottom - plane.top)
        radius = max(0.9, min(0.34 * canvas.pen.em, 0.13 * (area / len(places)) ** 0.5))
        truth = [None] * len(places) if found.truth is None else found.truth[found.drawn].tolist()
        rows = zip(places.tolist(), truth, strict=True)
        return [mark for (x, y), own in rows for mark in self._marker(canvas.styled, (x, y), radius, own)]

    def _marker(self, styled: StyledTree, at: Point, radius: float, truth: float | None) -> list[Mark]:
        theme = styled.theme
        if truth is None:
            return marker(0, at, 0.85 * radius, mix(theme.background, theme.border, 0.35), theme.border)
        return self._true_marker(styled, at, radius, truth)

    def _notes(self, styled: StyledTree, scales: Sequence[Scale], cuts: Sequence[tuple[Cut, str]]) -> Iterator[str]:
        found, words = self.found, chart_words(styled)
        total = len(found.axes[0].values)
        yield from self._held(styled)
        if found.misplaced:
            yield words["misplaced"].format(found.misplaced, len(found.drawn))
        yield from map(words.__getitem__, self._marker_notes())
        if len(found.drawn) < total:
            yield words["sampled"].format(len(found.drawn), total)
        if any(scale.stepped for scale in scales):
            yield words["spread"]
        if any(scale.gathered for scale in scales):
            yield words["gathered"]
        if np.isnan(found.regions.answers).any():
            yield words["blank regions"]
        if any(cut.split.zero_is_missing for cut in self.cuts):
            yield words["zero is missing"]
        if any(cut.split in styled.wording.rounded for cut, _ in cuts):
            yield styled.words["rounded"]

    def _held(self, styled: StyledTree) -> Iterator[str]:
        words, held = chart_words(styled), {"at median": list[str](), "at mode": list[str]()}
        for name in self.found.regions.consulted:
            feature = styled.wording.features[name]
            text = _value(styled, Column(name, feature.kind, np.empty(0), feature.categories), self.found.held[name])
            is_mode = feature.kind == "categorical" and not feature.notation.ordered
            held["at mode" if is_mode else "at median"].append(f"{styled.wording.name(name)} = {text}")
        for key, own in held.items():
            rest = [words["more held"].format(len(own) - MOST_HELD)] if own[MOST_HELD:] else []
            if own:
                yield words[key].format(words["comma"].join([*own[:MOST_HELD], *rest]))


def number_scale(
    styled: StyledTree, name: str, values: Floats, marks: Sequence[float], notation: Notation, is_date: bool
) -> NumberScale:
    words = chart_words(styled)
    scale = NumberScale(name, values, marks, is_date, notation, words["missing"])
    asides = [own for own in (notation.symbol, words["log scale"] if scale.axis.knee else "") if own]
    scale.caption = words["axis caption"].format(name, words["comma"].join(asides)) if asides else name
    return scale


def _value(styled: StyledTree, column: Column, value: float) -> str:
    if column.kind == "categorical":
        return styled.wording.feature_value(column.name, None if value == MISSING else column.categories[int(value)])
    return styled.wording.feature_value(column.name, None if isnan(value) else value)
