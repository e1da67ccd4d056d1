"""Tidy positions for a tree of individually sized boxes, in linear time and without recursion.

After Reingold and Tilford (1981): subtrees are pushed together until their contours touch, and a parent is
centred on its children. A contour is a linked list with one step for each depth, holding only the change from
the depth above, so a subtree moves for free and joining two costs the height of the shorter.
"""

from collections.abc import Sequence
from typing import NamedTuple, Optional

Contour = tuple[float, Optional["Contour"]]


class Silhouette(NamedTuple):
    """How far a subtree reaches from its root at each depth, before it and after it."""

    before: Contour
    after: Contour


def tidy(parents: Sequence[int], reach: Sequence[tuple[float, float]], gap: float, kin_gap: float) -> list[float]:
    """Each box's position across the tree, with the root at 0.

    Boxes are in preorder, and `reach` is how far each extends before and after its position. Siblings keep
    their order and lie at least `gap` apart; other neighbours at least `kin_gap`.
    """
    children: list[list[int]] = [[] for _ in parents]
    for index in range(1, len(parents)):
        children[parents[index]].append(index)
    positions = [0.0] * len(parents)
    silhouettes: dict[int, Silhouette] = {}
    for index in reversed(range(len(parents))):
        before, after = reach[index]
        if not children[index]:
            silhouettes[index] = Silhouette((before, None), (after, None))
            continue
        below = [silhouettes.pop(child) for child in children[index]]
        offsets = _spread(below, gap, kin_gap)
        left = _moved(below[0].before, -offsets[0])
        right = _moved(below[-1].after, offsets[-1])
        for rank in range(1, len(below)):
            left = _joined(left, _moved(below[rank].before, -offsets[rank]))
            right = _joined(right, _moved(below[-1 - rank].after, offsets[-1 - rank]))
        silhouettes[index] = Silhouette((before, _moved(left, -before)), (after, _moved(right, -after)))
        for child, offset in zip(children[index], offsets, strict=True):
            positions[child] = offset
    for index in range(1, len(parents)):
        positions[index] += positions[parents[index]]
    return positions


def _spread(silhouettes: list[Silhouette], gap: float, kin_gap: float) -> list[float]:
    """Sibling offsets from their parent. The mean of packing from each side centres small subtrees between large."""
    offsets = _pack(silhouettes, gap, kin_gap)
    if len(silhouettes) > 2:
        mirrored = _pack([Silhouette(after, before) for before, after in reversed(silhouettes)], gap, kin_gap)
        offsets = [(one - other) / 2 for one, other in zip(offsets, reversed(mirrored), strict=True)]
    middle = (offsets[0] + offsets[-1]) / 2
    return [offset - middle for offset in offsets]


def _pack(silhouettes: list[Silhouette], gap: float, kin_gap: float) -> list[float]:
    offsets = [0.0]
    wall = silhouettes[0].after
    for silhouette in silhouettes[1:]:
        reached, facing = wall[0], silhouette.before[0]
        offset = reached + facing + gap
        one, other = wall[1], silhouette.before[1]
        while one and other:
            reached, facing = reached + one[0], facing + other[0]
            offset = max(offset, reached + facing + kin_gap)
            one, other = one[1], other[1]
        offsets.append(offset)
        if len(offsets) < len(silhouettes):
            wall = _joined(_moved(silhouette.after, offset), wall)
    return offsets


def _moved(contour: Contour, by: float) -> Contour:
    return contour[0] + by, contour[1]


def _joined(outer: Contour, inner: Contour) -> Contour:
    """The outer contour, continued by the inner one where that goes deeper."""
    steps: list[float] = []
    lag = 0.0
    one: Contour | None = outer
    other: Contour | None = inner
    while one and other:
        steps.append(one[0])
        lag += other[0] - one[0]
        one, other = one[1], other[1]
    if other is None:
        return outer
    joined = _moved(other, lag)
    for step in reversed(steps):
        joined = (step, joined)
    return joined
