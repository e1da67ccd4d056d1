"""How the regions chart shows each kind of answer: classes and numbers as regions, and numbers as steps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from treeviz.charts import region_map
from treeviz.charts.canvas import Canvas, chart_words
from treeviz.charts.markers import marker
from treeviz.charts.plane import CategoryScale, NumberScale, Plane, Scale
from treeviz.charts.region_map import Tile
from treeviz.charts.region_rows import RegionRows
from treeviz.charts.regions import Layers, RegionChart, number_scale
from treeviz.figure.colours import leaf_stroke, lightness, mix
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import Frame
from treeviz.figure.legend import MOST_CLASSES
from treeviz.figure.scene import Box, Drawing, Line, Mark, Point
from treeviz.model.notation import PLAIN
from treeviz.model.segments import Floats
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.nodes import UNNAMED_TARGET


def region_chart(found: RegionRows) -> RegionChart:
    if outcome_of(found.tree).scale == "classes":
        return ClassRegions(found)
    return ValueRegions(found) if found.axes[1:] else ValueSteps(found)


class ClassRegions(RegionChart):
    lacks = ("digits",)
    heading = "regions"
    has_strong_borders = True

    def _target_scale(self, styled: StyledTree) -> Scale:
        found = self.found
        if found.truth is None or len(found.classes) > MOST_CLASSES:
            return CategoryScale("", [0], [chart_words(styled)["rows"]])
        codes = self._classes(styled)[::-1]
        return CategoryScale(styled.wording.answer_name, codes, [self._class_name(styled, code) for code in codes])

    def _classes(self, styled: StyledTree) -> list[int]:
        """Those that only the table has follow the tree's own."""
        return [*styled.class_order, *range(len(styled.colours), len(self.found.classes))]

    def _class_name(self, styled: StyledTree, code: int) -> str:
        names = styled.wording.classes
        return names[code] if code < len(names) else styled.wording.names.label(self.found.classes[code])

    def _colour(self, styled: StyledTree, answer: float) -> str:
        colour, ground = styled.colours[int(answer)], styled.theme.background
        # A colour that is near the page's own needs more of itself to show.
        return mix(ground, colour, 0.24 if abs(lightness(colour) - lightness(ground)) > 0.3 else 0.36)

    def _true_marker(self, styled: StyledTree, at: Point, radius: float, truth: float) -> list[Mark]:
        theme, code = styled.theme, int(truth)
        if code >= len(styled.colours):
            return marker(code, at, radius, theme.background, theme.ink)
        colour = styled.colours[code]
        outline = mix(leaf_stroke(theme, colour), theme.ink, 0.5)
        return marker(styled.class_order.index(code), at, radius, colour, outline)

    def _legend(self, canvas: Canvas) -> Drawing:
        styled, pen, found = canvas.styled, canvas.pen, self.found
        middle, radius = (0.75 * pen.em, pen.line / 2), 0.3 * pen.em
        codes = self._classes(styled)
        if len(codes) > MOST_CLASSES:
            codes = [code for code in codes if code in found.regions.answers][:MOST_CLASSES]
        entries = []
        for code in codes:
            tint = self._fill(styled, code if code < len(styled.colours) else None)
            shape = [] if found.truth is None else self._marker(styled, middle, radius, code)
            patch = Box(0, 0.03 * pen.line, 1.5 * pen.em, 0.94 * pen.line, tint)
            entries.append(([patch, *shape], self._class_name(styled, code)))
        # Over one feature, the side of the plot has the target's name.
        target = styled.tree.target if found.axes[1:] or found.truth is None else None
        return canvas.keys(entries, target and styled.wording.name(target))


class ValueRegions(RegionChart):
    heading = "predictions over"

    def _target_scale(self, styled: StyledTree) -> Scale:
        found, tree, wording = self.found, self.found.tree, styled.wording
        answers = found.regions.answers[np.isfinite(found.regions.answers)]
        values = answers if found.truth is None else np.concatenate([found.truth, answers])
        notation = PLAIN
        if wording.outcome.is_of_target:
            unit = styled.style.unit.get(tree.target or UNNAMED_TARGET) or styled.style.unit.get(wording.answer_name)
            notation = replace(PLAIN, unit=unit) if unit else replace(tree.target_notation, whole=False, flag=False)
        return number_scale(styled, wording.answer_name, values, answers.tolist(), notation, False)

    def _colour(self, styled: StyledTree, answer: float) -> str:
        low, high = styled.value_range or (answer, answer)
        return styled.value_colour(min(max(answer, low), high))

    def _true_marker(self, styled: StyledTree, at: Point, radius: float, truth: float) -> list[Mark]:
        return marker(0, at, radius, self._colour(styled, truth), styled.theme.ink)

    def _legend(self, canvas: Canvas) -> Drawing:
        """The tree's own scale of colours. The title and the member are above it already."""
        styled = canvas.styled
        bare = StyledTree(replace(styled.tree, origin=None), replace(styled.style, title=None), fonts=styled.fonts)
        return Frame(bare, canvas.pen.em).head(canvas.width)

    def _marker_notes(self) -> list[str]:
        return [] if self.found.truth is None else ["true shades"]


class ValueSteps(ValueRegions):
    """Over one feature, the answers are the heights of steps."""

    lacks = ("colors",)
    is_steps = True

    def _true_marker(self, styled: StyledTree, at: Point, radius: float, truth: float) -> list[Mark]:
        return self._marker(styled, at, radius, None)

    def _marker_notes(self) -> list[str]:
        return []

    def _legend(self, canvas: Canvas) -> Drawing:
        pen, words = canvas.pen, canvas.words
        middle = 0.75 * pen.em, pen.line / 2
        step = Line([(0, middle[1]), (1.5 * pen.em, middle[1])], canvas.theme.high, 1.6)
        row = self._marker(canvas.styled, middle, 0.3 * pen.em, None)
        return canvas.keys([([step], words["predicted value"]), (row, words["row marks"])])

    def _layers(
        self,
        plane: Plane,
        tiles: Sequence[Tile],
        borders: Sequence[region_map.Border],
        rows: Floats,
        thresholds: Sequence[Mark],
    ) -> Layers:
        return [], [], self._steps(plane, tiles)

    def _steps(self, plane: Plane, tiles: Sequence[Tile]) -> list[Mark]:
        assert isinstance(plane.up, NumberScale)
        colour, gap = plane.canvas.theme.high, plane.x(plane.across.start)
        treads = [(*one.ends[0], float(plane.y(plane.up.share(one.answer)))) for one in tiles if one.answer is not None]
        treads.sort()
        thickness = 1.6 if len(treads) <= region_map.MOST_OUTLINED else 0.6
        risers = [
            Line([(end, level), (end, after)], colour, thickness / 2)
            for (_, end, level), (start, _, after) in pairwise(treads)
            if end == start != gap and isinstance(plane.across, NumberScale)
        ]
        return [*risers, *(Line([(start, level), (end, level)], colour, thickness) for start, end, level in treads)]
