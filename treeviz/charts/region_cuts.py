"""The thresholds of a regions chart, labelled in its margins."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.charts.plane import NumberScale, Plane, Scale
from treeviz.charts.region_map import MOST_OUTLINED, Border
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Mark
from treeviz.model.splits import Threshold

# On each side: the most thresholds to consider, and to label.
MOST_TRIED, MOST_LABELLED = 24, 7
# Decimals past these would take the margin from the plot. The printed table has them all.
LONG = re.compile(r"(\.0*+\d{5})\d{3,}")


class Cut(NamedTuple):
    side: int
    value: float
    split: Threshold


def side_text(styled: StyledTree, split: Threshold, branch: int) -> str:
    """A branch's condition as the tree's figure has it, less any word on missing values, which have their own strip."""
    wording = styled.wording
    plain = replace(split, missing=None, shown=wording.rounded.get(split, split.shown))
    return wording.conditions.branches(plain, wording.features[split.feature])[branch].text.replace(" -", " −")


def candidates(styled: StyledTree, cuts: Sequence[Cut], scales: Sequence[Scale]) -> list[tuple[Cut, str]]:
    """On each side, the thresholds nearest the root that lie on the plot, with their labels."""
    chosen: tuple[dict[float, Cut], ...] = ({}, {})
    for cut in cuts:
        scale = scales[cut.side]
        assert isinstance(scale, NumberScale)
        if len(chosen[cut.side]) < MOST_TRIED and scale.start < scale.border(cut.value) < 1:
            chosen[cut.side].setdefault(cut.value, cut)
    return [(cut, LONG.sub(r"\1…", side_text(styled, cut.split, 0))) for own in chosen for cut in own.values()]


def labels(
    plane: Plane, cuts: Sequence[tuple[Cut, str]], borders: Sequence[Border], boxes: int, is_steps: bool
) -> Iterator[Mark]:
    """Each label stands in the margin, where it hides no row, and a dashed line leads to it from its border.

    Thresholds at which the answer changes have the first claim to the room.
    """
    pen, theme, found = plane.canvas.pen, plane.canvas.theme, []
    for cut, text in cuts:
        scale = plane.up if cut.side else plane.across
        assert isinstance(scale, NumberScale)
        level = float((plane.y if cut.side else plane.x)(scale.border(cut.value)))
        own = [one for one in borders if one.side == cut.side and abs(one.level - level) < 1e-6]
        parts = any(one.parts_answers for one in own)
        if parts or (own and boxes <= MOST_OUTLINED):
            found.append((parts, cut.side, level, text, own))
    taken: tuple[list[tuple[float, float]], ...] = ([], [])
    for _, side, level, text, own in sorted(found, key=lambda one: not one[0]):
        half = pen.line / 2 if side else pen.width(text) / 2 + 0.25 * pen.em
        middle = level if side else max(half, min(level, plane.canvas.width - half))
        if len(taken[side]) == MOST_LABELLED or any(abs(middle - at) < half + reach for at, reach in taken[side]):
            continue
        taken[side].append((middle, half))
        if side:
            start, edge, beyond = max(one.end for one in own), plane.right, plane.right + 0.3 * pen.em
            yield pen.text(edge + 0.5 * pen.em, level - half, text, theme.ink)
        else:
            start = plane.bottom if is_steps else min(one.start for one in own)
            edge, beyond = plane.top, plane.top - 0.3 * pen.em
            yield pen.text(middle, beyond - pen.line, text, theme.ink, anchor="middle")
        yield Border(side, level, edge, beyond, False).line(theme.ink, 0.6)
        if abs(start - edge) > 1e-6:
            yield Border(side, level, start, edge, False).line(theme.border, 0.4, dashed=True)
