"""Where two trees part. Tests that are written differently but send rows alike are no parting."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import floor, isclose
from typing import NamedTuple

import numpy as np

from treeviz.model.categories import branches_by_name, reaching, unlisted_branch
from treeviz.model.columns import Columns
from treeviz.model.routing import walk_in_blocks
from treeviz.model.segments import Floats
from treeviz.model.splits import Categories, Ranges, Threshold
from treeviz.model.tree import Node, Tree
from treeviz.options.reading import Reading
from treeviz.tables.categories import UNKNOWN, Matcher
from treeviz.tables.numbers import number_in
from treeviz.tables.raw import RawColumn
from treeviz.tables.text import name_key

# One library's 32-bit number and another's 64-bit one are the same within this share.
CLOSE = 1e-6

Pair = tuple[int, int]


class Alignment(NamedTuple):
    # The nodes that the same conditions lead to, and at which the trees first test or predict differently.
    partings: list[Pair]
    # Those whose thresholds differ, but only within a gap between rows, so that the branches still match.
    shifted: list[Pair]
    # Those at which only one tree has a branch for a category that no training row had.
    shortened: list[Pair]
    # For a parting between two tests of one column's categories: the branch of each category in each tree.
    regrouped: dict[Pair, dict[str, tuple[int | None, int | None]]]


def same_classes(first: Tree, second: Tree) -> list[int]:
    """For each class of the first tree, its position in the second, or UNKNOWN.

    Each tree's labels, codes or names are used, whichever give the two most in common.
    """
    spellings = ((own.labels(), own.classes, own.shown_classes()) for own in (first, second))
    matches = (_positions(list(map(str, one)), list(map(str, other))) for one, other in product(*spellings))
    return max(matches, key=lambda positions: len(set(positions) - {UNKNOWN}))


def _positions(names: Sequence[str], among: Sequence[str]) -> list[int]:
    """Where each name is among the others, as a table's cells are matched to categories; or UNKNOWN."""
    column = RawColumn("", np.arange(len(names)), names)
    return [at if at >= 0 else UNKNOWN for at in Matcher(among).positions(column, Reading(missing=()))]


def row_marks(tree: Tree, columns: Columns, rows: int) -> Floats:
    """A number for each node, which a node of another tree has too only if the same rows come to it."""
    marks = np.random.default_rng(0).uniform(1, 2, rows)
    found = np.zeros(len(tree.nodes))
    for visits in walk_in_blocks(tree, columns, rows):
        found += np.bincount(visits.nodes, marks[visits.rows] * visits.fractions, len(found))
    return found


def align(first: Tree, second: Tree, marks: Sequence[Floats] = ()) -> Alignment:
    """Both trees walked from the root for as long as they agree. The pairs are in the first tree's preorder.

    `marks` are each tree's `row_marks` on its training table, if that is at hand.
    """
    aligner = _Aligner(first, second, marks)
    pending = [(0, 0)]
    while pending:
        pair = pending.pop()
        branches = aligner.matching_branches(first.nodes[pair[0]], second.nodes[pair[1]])
        if branches is None:
            aligner.found.partings.append(pair)
        else:
            pending += sorted(branches, reverse=True)
    return aligner.found


class _Aligner:
    def __init__(self, first: Tree, second: Tree, marks: Sequence[Floats]) -> None:
        self.first, self.second, self.marks = first, second, marks
        self.classes = same_classes(first, second)
        self.features = [own.features_by_name() for own in (first, second)]
        self.found = Alignment([], [], [], {})

    def matching_branches(self, one: Node, other: Node) -> list[Pair] | None:
        """The children that the same condition leads to; None if the nodes differ."""
        a, b = one.split, other.split
        if a is None or b is None:
            return [] if a is b and self._same_answer(one, other) else None
        if not self._same_feature(a.feature, b.feature):
            return None
        pairs: list[Pair] | None = list(zip(one.children, other.children, strict=False))
        if isinstance(a, Categories) or isinstance(b, Categories):
            pairs = self._by_category(one, other)
        elif type(a) is not type(b) or (isinstance(a, Threshold) and not self._cuts_alike(one, other)):
            return None
        elif isinstance(a, Ranges) and isinstance(b, Ranges):
            is_alike = a.thresholds == b.thresholds and len(one.children) == len(other.children)
            pairs = pairs if is_alike else None
        learned = getattr(a, "saw_missing", False) and getattr(b, "saw_missing", False)
        if pairs and learned and a.missing is not None and b.missing is not None:
            return pairs if (one.children[a.missing], other.children[b.missing]) in pairs else None
        return pairs

    def _same_feature(self, one: str, other: str) -> bool:
        is_own_column = one in self.features[1] or other in self.features[0]
        return one == other or (name_key(one) == name_key(other) and not is_own_column)

    def _same_answer(self, one: Node, other: Node) -> bool:
        if one.label is not None and other.label is not None:
            return self.classes[one.label] == other.label
        return one.value is not None and other.value is not None and isclose(one.value, other.value, rel_tol=CLOSE)

    def _cuts_alike(self, one: Node, other: Node) -> bool:
        a, b = one.split, other.split
        assert isinstance(a, Threshold) and isinstance(b, Threshold)
        is_whole = any(own[split.feature].notation.whole for own, split in zip(self.features, (a, b), strict=True))
        if is_whole and abs(a.threshold - b.threshold) <= 1:
            near = range(floor(a.threshold) - 2, floor(a.threshold) + 3)
            if all(a.takes_first(number) == b.takes_first(number) for number in near):
                return True
        rounded = "float32" in (a.precision, b.precision)
        if isclose(a.threshold, b.threshold, rel_tol=CLOSE if rounded else 1e-14):
            return True
        if all(map(self._same_rows, one.children, other.children)):
            self.found.shifted.append((one.id, other.id))
            return True
        return False

    def _same_rows(self, one: int, other: int) -> bool:
        if self.marks:
            return isclose(self.marks[0][one], self.marks[1][other], rel_tol=1e-12)
        a, b = self.first.nodes[one], self.second.nodes[other]
        if self.first.recounted or self.second.recounted or not a.samples:
            return False
        if a.counts and b.counts:
            theirs = [b.counts[at] if at != UNKNOWN else 0.0 for at in self.classes]
            return np.allclose([*a.counts, sum(a.counts)], [*theirs, sum(b.counts)], rtol=0, atol=1e-6)
        return a.samples == b.samples and not a.counts and not b.counts and self._same_answer(a, b)

    def _by_category(self, one: Node, other: Node) -> list[Pair] | None:
        ways = self._ways(one, other)
        if ways is None:
            return None
        pairs = set()
        is_shortened = False
        for left, right in ways.values():
            if left is not None and right is not None:
                pairs.add((one.children[left], other.children[right]))
            elif self._is_empty(self.first, one, left) and self._is_empty(self.second, other, right):
                is_shortened = is_shortened or (left, right) != (None, None)
            else:
                pairs.clear()
                break
        if not pairs or not len(pairs) == len({left for left, _ in pairs}) == len({right for _, right in pairs}):
            if type(one.split) is type(other.split):
                self.found.regrouped[one.id, other.id] = ways
            return None
        if is_shortened:
            self.found.shortened.append((one.id, other.id))
        return list(pairs)

    @staticmethod
    def _is_empty(tree: Tree, node: Node, branch: int | None) -> bool:
        return branch is None or tree.nodes[node.children[branch]].samples == 0

    def _ways(self, one: Node, other: Node) -> dict[str, tuple[int | None, int | None]] | None:
        """For each category that either test names and that can come here, its branch in each tree."""
        a, b = one.split, other.split
        if isinstance(a, Categories) and isinstance(b, Categories):
            spelled = _respelled(self.features[1][b.feature].categories, self.features[0][a.feature].categories)
            left = _listed(self.first, one, a)
            right = {spelled[name]: branch for name, branch in _listed(self.second, other, b).items()}
            turned_away = set(self.features[0][a.feature].categories) - reaching(self.first, one.id, a.feature)
            names = [name for name in {**left, **right} if name not in turned_away]
            ways = {name: (left.get(name, a.other), right.get(name, b.other)) for name in names}
            return _with_unlisted(ways, a, b)
        if isinstance(a, Categories) and isinstance(b, Threshold):
            return _against_threshold(a, b)
        if isinstance(a, Threshold) and isinstance(b, Categories):
            turned = _against_threshold(b, a)
            return turned and {name: (left, right) for name, (right, left) in turned.items()}
        return None


def _listed(tree: Tree, node: Node, split: Categories) -> dict[str, int]:
    possible = reaching(tree, node.id, split.feature)
    return {name: branch for name, branch in branches_by_name(split).items() if name in possible}


def _respelled(names: Sequence[str], among: Sequence[str]) -> Mapping[str, str]:
    positions = _positions(names, among)
    return {name: name if at == UNKNOWN else among[at] for name, at in zip(names, positions, strict=True)}


def _with_unlisted(
    ways: Mapping[str, tuple[int | None, int | None]], a: Categories, b: Categories
) -> dict[str, tuple[int | None, int | None]]:
    """CART lists only the categories of a node's rows, so the side that it gives to any other says nothing."""
    kept = dict(ways)
    for side, split in enumerate((a, b)):
        if split.other is None and unlisted_branch(split) is not None:
            kept = {name: way for name, way in kept.items() if way[side] is not None}
    if a.other is not None and b.other is not None:
        kept[""] = a.other, b.other
    return kept


def _against_threshold(listing: Categories, cut: Threshold) -> dict[str, tuple[int | None, int | None]] | None:
    """A hand-made tree may have a branch for each number of a column, such as 0 and 1, where a learner cuts it."""
    ways: dict[str, tuple[int | None, int | None]] = {}
    for name, branch in branches_by_name(listing).items():
        number = {"true": 1.0, "false": 0.0}.get(name.lower(), number_in(name))
        if number is None:
            return None
        ways[name] = branch, int(not cut.takes_first(number))
    return ways
