"""Sending rows down a tree: the one routine behind prediction, paths and recounting."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.model.bounds import RangeTable, exact_bounds, single_within
from treeviz.model.columns import MISSING, UNSEEN, ZERO, Columns, rejected_rows
from treeviz.model.fates import ANSWERED, SHARED, UNANSWERED, fates_at
from treeviz.model.segments import Floats, Ints
from treeviz.model.splits import Categories, Ranges, Split, Threshold, stops_of
from treeviz.model.stats import EPSILON
from treeviz.model.tree import Node, Tree

# Rows go down in blocks that fit the processor's cache.
FEWEST_BLOCK_ROWS, BLOCK_ROWS, BLOCK_CELLS = 256, 1 << 15, 1 << 22
# Rows that have arrived are set aside after this many steps.
STEPS = 4
# Parts of shared rows are followed this many at a time, which bounds memory however many leaves they reach.
BATCH = 1 << 17
FEWEST_SHARED_ROWS = 64
# Past this many (node, category) pairs, branches are searched for instead of listed.
MOST_LISTED = 1 << 22
# Testing every row at every split beats stepping, up to this many splits for each level and from this many rows on.
SPLITS_A_LEVEL, FEWEST_COMPARED_ROWS, COMPARED_ROWS = 16, 1 << 11, 1 << 16


class Visits(NamedTuple):
    """Parallel arrays: this fraction of this row is at this node."""

    rows: Ints
    nodes: Ints
    fractions: Floats
    # Whether the node's split gives the row no single branch, so that it is shared or stops there.
    shared: NDArray[np.bool_]


class RowBlock(NamedTuple):
    """Some rows' values, one feature after another."""

    values: Floats
    # For each slot, where its feature starts in `values`.
    starts: Ints
    has_gaps: bool
    # Which rows have an invalid value, if any has.
    rejected: NDArray[np.bool_] | None


class Comparison(NamedTuple):
    """A numeric split, by the ids of its node and its children."""

    node: int
    first: int
    second: int
    feature: str
    # The largest value that takes the first branch, in 64 bits and in 32.
    bound: np.floating[Any]
    single: np.floating[Any]
    missing_second: bool


class Router:
    """A tree as flat arrays, for moving many rows down one level at a time.

    The arrays are indexed by slot. Siblings have adjacent slots, so a step is an addition. A row that cannot
    move, at a leaf or for want of a branch, steps to the slot it is in. The arrays know nothing of surrogates and
    stops, which are worked out only for the rows that come to need them.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree, self.features = tree, tree.tested_features()
        self.ids = np.array([0, *(child for node in tree.nodes for child in node.children)], dtype=np.intp)
        count = len(self.ids)
        slots = np.argsort(self.ids)
        inner = [node for node in tree.nodes if node.split]
        splits = [node.split for node in inner if node.split]
        at = slots[[node.id for node in inner]]
        self.fanout = np.zeros(count, dtype=np.intp)
        self.fanout[at] = [len(node.children) for node in inner]
        self.is_leaf = self.fanout[slots] == 0  # by node id
        self.first = np.arange(count)
        self.first[at] = 1 + np.cumsum(self.fanout[at]) - self.fanout[at]
        column_of = {feature.name: index for index, feature in enumerate(self.features)}
        self.column = np.zeros(count, dtype=np.intp)
        self.column[at] = [column_of[split.feature] for split in splits]
        routes = np.array([-1 if split.missing is None else split.missing for split in splits], dtype=np.intp)
        self.missing = np.arange(count)
        self.missing[at] = np.where(routes < 0, at, self.first[at] + routes)
        self.column_of = column_of
        self.rejecting = [feature for feature in self.features if feature.can_be_invalid()]
        self.has_surrogates = np.zeros(count, dtype=bool)
        self.has_surrogates[at] = [bool(split.surrogates) for split in splits]
        self.any_surrogates = bool(self.has_surrogates.any())
        self.missing[self.has_surrogates] = np.flatnonzero(self.has_surrogates)
        pairs = list(zip(at.tolist(), splits, strict=True))
        thresholds = {slot: split for slot, split in pairs if isinstance(split, Threshold)}
        self._set_bounds(thresholds)
        self.ranges = RangeTable(count, {slot: split for slot, split in pairs if isinstance(split, Ranges)})
        # The features that are routed otherwise when they come in 32 bits, and the routers for those that have.
        self.by_precision = {split.feature for split in thresholds.values() if split.single_input}
        self._for_single: dict[frozenset[str], Router] = {}
        coded = {feature.name for feature in self.features if feature.kind == "categorical"}
        self._set_categories({slot: _by_category(split) for slot, split in pairs if split.feature in coded})

    def _set_bounds(self, splits: dict[int, Threshold]) -> None:
        """Each test as `value > bound` in 64 bits. Under an infinite bound, every present value goes first."""
        self.bound = np.full(len(self.ids), np.inf)
        self.bound[list(splits)] = exact_bounds(splits.values())
        self.no_zero = np.zeros(len(self.ids), dtype=bool)
        self.no_zero[[slot for slot, split in splits.items() if split.zero_is_missing]] = True
        self.has_no_zero = bool(self.no_zero.any())

    def _set_categories(self, splits: dict[int, Categories]) -> None:
        """Each split gets a run of keys, one for each code from UNSEEN up."""
        codes = {f.name: {name: code for code, name in enumerate(f.categories)} for f in self.features}
        self.key = np.zeros(len(self.ids), dtype=np.intp)  # that of code 0; zero for other splits
        self.other = self.missing.copy()
        targets, size = {}, 0
        for slot, split in splits.items():
            first, code_of = int(self.first[slot]), codes[split.feature]
            self.key[slot] = key = size - UNSEEN
            size = key + len(code_of)
            if split.other is not None:
                self.other[slot] = first + split.other
            elif split.other_stop:
                self.other[slot] = slot
            targets[key + MISSING] = int(self.missing[slot])
            targets.update((key + code_of[name], first + at) for at, names in enumerate(split.groups) for name in names)
        self.keys, self.targets = np.array(sorted(targets.items()), dtype=np.intp).reshape(-1, 2).T.copy()
        self.listed = None
        if splits and size <= MOST_LISTED:
            self.listed = np.repeat(self.other[list(splits)], np.diff([*self.key[list(splits)], size - UNSEEN]))
            self.listed[self.keys] = self.targets

    def suiting(self, columns: Columns) -> "Router":
        """The router for these columns, which is another if some are 32-bit floats that a pipeline scales as such."""
        single = frozenset(name for name in self.by_precision if columns[name].dtype == np.float32)
        if not single:
            return self
        if single not in self._for_single:
            nodes = tuple(_for_single_input(node, single) for node in self.tree.nodes)
            self._for_single[single] = Router(replace(self.tree, nodes=nodes))
        return self._for_single[single]

    @cached_property
    def shares(self) -> Floats:
        """The fraction of a shared row that each slot takes from its parent."""
        by_id = np.zeros(len(self.ids))
        for node in self.tree.nodes:
            if node.split and node.split.missing is None and (shares := self.tree.missing_shares(node)):
                by_id[list(node.children)] = shares
        return np.where(by_id > EPSILON, by_id, 0.0)[self.ids]

    def _block(self, columns: Columns, rows: slice | Ints, size: int) -> RowBlock:
        values = np.zeros((1, size)) if not self.features else np.empty((len(self.features), size))
        for index, feature in enumerate(self.features):
            values[index] = columns[feature.name][rows]
        rejected = None
        if self.rejecting:
            rejected = rejected_rows(self.rejecting, dict(zip(self.column_of, values, strict=True)))
        if rejected is not None:
            # These rows never move, but each step still looks their codes up.
            values[:, rejected] = MISSING
        has_gaps = self.has_no_zero or bool(np.isnan(values.min(initial=0.0)))
        return RowBlock(values.ravel(), self.column * size, has_gaps, rejected)

    def _step(self, block: RowBlock, row: Ints, slot: Ints) -> Ints:
        """The slot that each row moves to."""
        # Every index is in range, and "clip" spares NumPy the check.
        index = block.starts.take(slot, mode="clip")
        index += row
        value = block.values.take(index, mode="clip")
        moved = self.first.take(slot, mode="clip")
        moved += value > self.bound.take(slot, mode="clip")
        if self.ranges:
            moved += self.ranges.branches(slot, value)
        if len(self.keys):
            key = self.key.take(slot, mode="clip")
            at = np.flatnonzero(key)
            key = key[at] + value[at].astype(np.intp)
            if self.listed is not None:
                moved[at] = self.listed[key]
            else:
                found = np.searchsorted(self.keys, key, side="right") - 1
                moved[at] = np.where(self.keys[found] == key, self.targets[found], self.other[slot[at]])
        if block.has_gaps:
            absent = np.isnan(value)
            if self.has_no_zero:
                absent |= self.no_zero[slot] & (np.abs(value) <= ZERO)
            at = np.flatnonzero(absent)
            moved[at] = self.missing[slot[at]]
        if self.any_surrogates:
            at = np.flatnonzero((moved == slot) & self.has_surrogates[slot])
            branch = self._fates(block, row[at], slot[at])
            moved[at] = np.where(branch < 0, slot[at], self.first[slot[at]] + branch)
        if block.rejected is not None:
            moved = np.where(block.rejected[row], slot, moved)
        return moved

    @cached_property
    def _has_stops(self) -> NDArray[np.bool_]:
        """For each slot, whether a row that its arrays cannot move may be anything but shared."""
        by_id = [bool(node.split and (node.split.surrogates or stops_of(node.split))) for node in self.tree.nodes]
        return np.array(by_id)[self.ids]

    def _fates(self, block: RowBlock, row: Ints, slot: Ints) -> Ints:
        """For rows that the arrays leave at these slots: a surrogate's branch, SHARED, ANSWERED or UNANSWERED."""
        fates = np.where(self.fanout[slot] > 0, SHARED, ANSWERED)
        special = np.flatnonzero(self._has_stops[slot])
        if len(special):
            table = block.values.reshape(len(self.features), -1)
            tested = {own.name: (own, values) for own, values in zip(self.features, table, strict=True)}
            special = special[slot[special].argsort(kind="stable")]
            for at in np.split(special, np.flatnonzero(np.diff(slot[special])) + 1):
                split = self.tree.nodes[self.ids[slot[at[0]]]].split
                assert split
                fates[at] = fates_at(split, tested, row[at])
        if block.rejected is not None:
            fates[block.rejected[row]] = UNANSWERED
        return fates

    def _descend(self, block: RowBlock, row: Ints, slot: Ints) -> Ints:
        """The slot where each row can go no further by itself."""
        reached = slot.copy()
        place = np.arange(len(row))
        while len(place):
            for _ in range(STEPS):
                before, slot = slot, self._step(block, row, slot)
            moving = (slot != before) & (self.fanout.take(slot, mode="clip") > 0)
            if 4 * np.count_nonzero(moving) < 3 * len(moving):
                reached[place] = slot
                still = np.flatnonzero(moving)
                place, row, slot = (own.take(still) for own in (place, row, slot))
        return reached

    def _share(self, slot: Ints, fates: Ints) -> tuple[Ints, Ints]:
        """For each part that the shared rows at these slots are split into: its row's position here, and its slot."""
        fanout = np.where(fates == SHARED, self.fanout[slot], 0)
        source = np.repeat(np.arange(len(slot)), fanout)
        child = np.arange(len(source)) + np.repeat(self.first[slot] - np.cumsum(fanout) + fanout, fanout)
        taken = self.shares[child] > 0
        return source[taken], child[taken]

    def _block_rows(self) -> int:
        return max(FEWEST_BLOCK_ROWS, min(BLOCK_ROWS, BLOCK_CELLS // max(1, len(self.features))))

    def walk(self, columns: Columns, rows: int) -> Iterator[Visits]:
        """The visits at each depth, from the root down."""
        block = self._block(columns, slice(None), rows)
        row = np.arange(rows)
        slot = np.zeros(rows, dtype=np.intp)
        fraction = np.ones(rows)
        while len(row):
            moved = self._step(block, row, slot)
            sure = moved != slot
            shared = ~sure & (self.fanout[slot] > 0)
            yield Visits(row, self.ids[slot], fraction, shared)
            if shared.any():
                source, child = self._share(slot[shared], self._fates(block, row[shared], slot[shared]))
                row = np.concatenate([row[sure], row[shared][source]])
                fraction = np.concatenate([fraction[sure], fraction[shared][source] * self.shares[child]])
                slot = np.concatenate([moved[sure], child])
            else:
                row, slot, fraction = row[sure], moved[sure], fraction[sure]

    @cached_property
    def _comparisons(self) -> list[Comparison]:
        """The splits, children first, if the tree is small and each sends every number one way; otherwise none."""
        nodes = self.tree.nodes
        if len(nodes) > np.iinfo(np.uint8).max or len(self.keys) or self.ranges or self.has_no_zero or self.rejecting:
            return []
        slots = np.argsort(self.ids)[[node.id for node in nodes if node.split]][::-1]
        if (self.missing[slots] == slots).any() or len(slots) > SPLITS_A_LEVEL * max(self.tree.depths()):
            return []
        bounds, first = self.bound[slots], self.first[slots]
        names = [self.features[column].name for column in self.column[slots]]
        ids = (self.ids[own].tolist() for own in (slots, first, first + 1))
        return list(map(Comparison, *ids, names, bounds, single_within(bounds), self.missing[slots] != first))

    def _compare(self, columns: Columns) -> NDArray[np.uint8]:
        """Each row's leaf, found by testing whole columns at every split, which is quicker for a small tree."""
        reached: dict[int, NDArray[np.uint8]] = {}
        for node, first, second, name, bound, single, missing_second in self._comparisons:
            values = columns[name]
            bound = single if values.dtype == np.float32 else bound
            leaf = (~(values <= bound) if missing_second else values > bound).view(np.uint8)
            if first in reached:
                # In preorder, every leaf under the second branch has a higher id than those under the first.
                leaf *= reached.pop(second, second)
                np.maximum(leaf, reached.pop(first), out=leaf)
            else:
                if second in reached:
                    leaf *= reached.pop(second) - first
                leaf += first
            reached[node] = leaf
        return reached[0]

    def stops(self, columns: Columns, rows: int) -> Ints:
        """The last node that each row reaches whole: its leaf, or the first split that gives it no single branch."""
        tested = (columns[feature.name] for feature in self.features)
        lie_together = (own.flags.c_contiguous and own.dtype in (np.float32, np.float64) for own in tested)
        compares = rows >= FEWEST_COMPARED_ROWS and all(lie_together) and bool(self._comparisons)
        nodes = np.empty(rows, dtype=np.intp)
        size = COMPARED_ROWS if compares else self._block_rows()
        for start in range(0, rows, size):
            count = min(size, rows - start)
            if compares:
                part = slice(start, start + count)
                nodes[part] = self._compare({feature.name: columns[feature.name][part] for feature in self.features})
                continue
            block = self._block(columns, slice(start, start + count), count)
            slots = self._descend(block, np.arange(count), np.zeros(count, dtype=np.intp))
            nodes[start : start + count] = self.ids.take(slots)
        return nodes

    def leaves(self, columns: Columns, stops: Ints) -> Ints:
        """`stops`, with -1 for a row that reaches no single leaf."""
        whole = self.is_leaf.take(stops)
        reached = np.where(whole, stops, -1)
        if whole.all():
            return reached
        # Where all the training rows took one branch, so does all of a shared row.
        parents = np.repeat(np.arange(len(self.ids)), self.fanout[np.argsort(self.ids)])
        short = np.flatnonzero(np.isin(stops, parents[self.shares[1:] == 1]))
        for ends in self.ends(columns, short):
            single = (ends.fractions == 1) & self.is_leaf[ends.nodes]
            reached[short[ends.rows[single]]] = ends.nodes[single]
        return reached

    def ends(self, columns: Columns, rows: Ints) -> Iterator[Visits]:
        """Where the parts of these rows end, in batches.

        `Visits.rows` holds positions in `rows`, and `Visits.shared` marks the parts that get no answer.
        """
        size = self._block_rows()
        for start in range(0, len(rows), size):
            count = min(size, len(rows) - start)
            block = self._block(columns, rows[start : start + count], count)
            pending = [(np.arange(count), np.zeros(count, dtype=np.intp), np.ones(count))]
            while pending:
                row, slot, fraction = pending.pop()
                slot = self._descend(block, row, slot)
                if len(row) > 1 and self.fanout[slot].sum() > BATCH:
                    pending.extend(zip(*(np.array_split(part, 2) for part in (row, slot, fraction)), strict=True))
                    continue
                fates = self._fates(block, row, slot)
                source, child = self._share(slot, fates)
                ended = np.ones(len(row), dtype=bool)
                ended[source] = False
                yield Visits(start + row[ended], self.ids[slot[ended]], fraction[ended], fates[ended] != ANSWERED)
                if len(source):
                    pending.append((row[source], child, fraction[source] * self.shares[child]))


def _for_single_input(node: Node, features: Collection[str]) -> Node:
    split = node.split
    if not isinstance(split, Threshold) or not split.single_input or split.feature not in features:
        return node
    return replace(node, split=split.for_single_input())


def _by_category(split: Split) -> Categories:
    """A test for presence sends every category first."""
    return split if isinstance(split, Categories) else Categories(split.feature, ((), ()), missing=1, other=0)


def router(tree: Tree) -> Router:
    """The tree's router. It is kept, since a tree is often asked about one row after another."""
    return tree.cached(Router)


def walk(tree: Tree, columns: Columns, rows: int) -> Iterator[Visits]:
    """Every node that each row visits, a depth at a time."""
    return router(tree).suiting(columns).walk(columns, rows)


def walk_in_blocks(tree: Tree, columns: Columns, rows: int) -> Iterator[Visits]:
    """As `walk`, but starting again for each block of rows, so that the parts of shared rows cannot fill memory."""
    found, edges = router(tree).suiting(columns), [0, rows]
    if found.shares.any():
        shared = np.flatnonzero(~found.is_leaf.take(found.stops(columns, rows)))
        # No row has more parts than the tree has leaves.
        step = max(FEWEST_SHARED_ROWS, 4 * BATCH // int(found.is_leaf.sum()))
        edges[1:1] = shared[step::step].tolist()
    for start, end in pairwise(edges):
        for visits in found.walk({name: values[start:end] for name, values in columns.items()}, end - start):
            yield visits._replace(rows=start + visits.rows)


def leaves(tree: Tree, columns: Columns, rows: int) -> Ints:
    """The leaf that each row reaches; -1 for a row that is shared among branches or stops short."""
    found = router(tree).suiting(columns)
    return found.leaves(columns, found.stops(columns, rows))
