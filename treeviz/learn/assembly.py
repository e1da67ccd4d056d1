"""From the learner's arrays to the model's tree."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz import notes
from treeviz.learn.data import Data
from treeviz.learn.growth import Draft, check_size
from treeviz.learn.parts import LEAF, MARKS
from treeviz.model.packing import packed
from treeviz.model.privacy import without_untested_cells
from treeviz.model.segments import Array, Bools, Floats, Ints
from treeviz.model.splits import Categories, Presence, Ranges, Split, Threshold
from treeviz.model.thresholds import EXACT_POWER, are_cents, rounded_up, shorten
from treeviz.model.training import Training
from treeviz.model.tree import Feature, Node, Tree, nodes_from
from treeviz.outcomes.target import Fields

# Columns of thousands of categories leave millions of empty branches. Past this many, each split keeps one.
MAX_EMPTY = 200_000
# A p-value that is smaller still is kept as this, and not as 0.
LEAST_P_VALUE = 1e-300
# The algorithms that share a missing value among the branches, and give each category a branch.
SHARING = ("id3", "c45")
# Doubles carry this many decimal digits faithfully.
SOUND_DIGITS = 15


def assemble(data: Data, training: Training, draft: Draft) -> Tree:
    reached = _reached(draft)
    inner = reached & (draft.tests["column"] != LEAF)
    filled = np.bincount(draft.parents[1:], minlength=len(inner)) * inner
    columns = draft.tests["column"][inner]
    fanout = np.zeros(len(inner), dtype=np.intp)
    fanout[inner] = draft.tests["branches"][inner]
    branches = draft.branches
    merged = np.zeros(len(inner), dtype=bool)
    first = draft.parents.searchsorted(np.arange(len(inner) + 1))
    if (fanout - filled).sum() > MAX_EMPTY:
        notes.note(f"the tree has over {MAX_EMPTY:,} empty branches, so those of each split are joined as 'other'")
        merged = fanout > filled + 1
        fanout[merged] = filled[merged] + 1
        branches = np.where(merged[draft.parents], np.arange(len(inner)) - first[draft.parents], branches)
    check_size(1 + int(fanout.sum()))
    splits = _Splits(data, training, draft, first).at(inner.nonzero()[0], merged)
    features = [Feature(column.name, column.kind, column.categories, column.notation) for column in data.features]
    tested = set()
    for column in set(columns.tolist()):
        tested.add(features[column].name)
        features[column] = _with_cents(features[column], data, column)
    factors = None if data.class_factors is None else tuple(data.class_factors.tolist())
    return Tree(
        task=data.kind.task,
        target=data.target,
        classes=data.kind.classes,
        features=without_untested_cells(features, tested),
        target_notation=data.target_notation,
        training=replace(training, class_factors=factors),
        nodes=_nodes(data, training, draft._replace(branches=branches), reached, fanout, splits),
    )


def _with_cents(feature: Feature, data: Data, column: int) -> Feature:
    if feature.kind != "numeric" or feature.notation.whole:
        return feature
    start = data.offsets[column]
    notation = replace(feature.notation, cents=are_cents(data.values[start : start + data.sizes[column]]))
    return replace(feature, notation=notation)


def thresholds(data: Data, columns: Ints, low: Array, high: Array, cut: Array | None = None) -> Floats:
    """The number that each cut stands for: a midpoint, or for C4.5 the value of the code `cut`."""
    offsets = data.offsets[columns]
    if cut is not None:
        return np.asarray(data.values[offsets + cut] + 0.0)
    lows, highs = data.values[offsets + low], data.values[offsets + high]
    middles = _midpoints(lows, highs)
    # Noon between two dates would read as if the time of day mattered.
    days = np.floor(middles)
    return np.where(_dated(data)[columns] & (days >= lows), days, middles)


def upper_ends(data: Data, column: int, low: Array, high: Array) -> list[float]:
    """For a cut by significance: the value of the code `low`, or if that is long, a short number below `high`'s."""
    lows, highs = data.values[data.offsets[column] + np.array([low, high])] + 0.0
    return list((lows if data.features[column].kind == "date" else rounded_up(lows, highs)).tolist())


def ordered_runs(categories: tuple[str, ...], *thresholds: float) -> tuple[tuple[str, ...], ...]:
    """The categories between cuts through their positions."""
    ends = [0, *(int(threshold) + 1 for threshold in thresholds), len(categories)]
    return tuple(categories[start:end] for start, end in pairwise(ends))


def _midpoints(lows: Floats, highs: Floats) -> Floats:
    """Halfway without the noise of the arithmetic, and always in `[low, high)`."""
    middles = lows / 2 + highs / 2
    decimals = (SOUND_DIGITS - 1 - np.floor(np.log10(np.maximum(-lows, highs)))).astype(int)
    power = 10.0 ** decimals.clip(0, EXACT_POWER)
    clean = np.round(middles * power) / power
    for at in ((decimals < 0) | (decimals > EXACT_POWER)).nonzero()[0]:
        clean[at] = round(float(middles[at]), int(decimals[at]))
    plain = np.where((lows <= middles) & (middles < highs), middles, lows)
    return np.where((lows < clean) & (clean < highs), clean, plain) + 0.0


def _dated(data: Data) -> Bools:
    return np.array([column.kind == "date" for column in data.features], dtype=bool)


def _reached(draft: Draft) -> Bools:
    reached = np.ones(len(draft.tests), dtype=bool)
    inner = draft.tests["column"] != LEAF
    for level in draft.levels[1:]:
        parents = draft.parents[level]
        reached[level] = reached[parents] & inner[parents]
    return reached


class _Splits:
    """The model's splits for a draft's tests. Node `n`'s children are `first[n]` up to `first[n + 1]`."""

    def __init__(self, data: Data, training: Training, draft: Draft, first: Ints) -> None:
        self.data, self.training, self.draft, self.first = data, training, draft, first
        self.stride = data.stride
        self.multiway: dict[int, Categories] = {}

    def at(self, nodes: Ints, merged: Bools) -> dict[int, Split]:
        data, tests = self.data, self.draft.tests[nodes]
        numeric = data.numeric[tests["column"]]
        is_bare = (tests["high"] == data.sizes[tests["column"]]) | (tests["low"] < 0)
        presence = numeric & is_bare & (tests["branches"] == 2)
        cut = nodes[numeric & ~presence]
        splits: dict[int, Split]
        if self.training.significance is None:
            splits = self._thresholds(cut)
        else:
            splits = {node: self._ranges(node) for node in cut.tolist()}
        for node in nodes[presence].tolist():
            splits[node] = Presence(data.features[self.draft.tests["column"][node]].name)
        is_grouped = self.training.algorithm not in SHARING
        for node, column in zip(nodes[~numeric].tolist(), tests["column"][~numeric].tolist(), strict=True):
            splits[node] = self._subset(node, column) if is_grouped else self._each(node, column, merged[node])
        return splits

    def _missing(self, nodes: Ints) -> tuple[list[int | None], list[bool]]:
        """The branch of a missing value, and whether it was learned. CART's default is the child with more rows."""
        if self.training.algorithm in SHARING:
            return [None] * len(nodes), [False] * len(nodes)
        saw = [node in self.draft.unknown for node in nodes.tolist()]
        missing = self.draft.tests["missing"][nodes]
        if self.training.algorithm == "cart":
            samples, first = self.draft.tally.samples, self.first[nodes]
            missing = np.where(saw, missing, samples[first] <= samples[first + 1])
        return missing.tolist(), saw

    def _listed(self, node: int, column: int) -> tuple[Ints, Array]:
        """The codes that a node lists, without that of a missing value, and their branches."""
        assert self.draft.subsets is not None
        keys, branches = self.draft.subsets
        start, end = keys.searchsorted([node * self.stride, node * self.stride + self.data.sizes[column]])
        return keys[start:end] % self.stride, branches[start:end]

    def _ranges(self, node: int) -> Split:
        """A split by significance of a column that is cut in order."""
        data, test = self.data, self.draft.tests[node]
        column = int(test["column"])
        count = int(test["branches"])
        feature = data.features[column]
        low = test["low"].reshape(1)
        high = test["high"].reshape(1)
        if count > 2:
            low = self._listed(node, column)[0][:-1]
            high = low + 1
        ends = upper_ends(data, column, low, high)
        (missing,), (saw,) = self._missing(np.array([node]))
        if data.ordered[column]:
            # A last group without categories is that of missing values.
            return Categories(feature.name, (*ordered_runs(feature.categories, *ends), ())[:count], missing, saw)
        if count > 2:
            return Ranges(feature.name, tuple(ends), missing, saw)
        return Threshold(feature.name, ends[0], missing, saw)

    def _thresholds(self, nodes: Ints) -> dict[int, Split]:
        data, tests = self.data, self.draft.tests[nodes]
        columns = tests["column"]
        cut = tests["cut"] if self.training.algorithm == "c45" else None
        numbers = thresholds(data, columns, tests["low"], tests["high"], cut)
        short = shorten(numbers, data.values[data.offsets[columns] + tests["low"]])
        shown = np.where(np.isnan(short) | _dated(data)[columns], None, short)  # type: ignore[call-overload]
        names = [data.features[column].name for column in columns.tolist()]
        made = map(Threshold, names, numbers.tolist(), *self._missing(nodes), shown.tolist())
        splits: dict[int, Split] = dict(zip(nodes.tolist(), made, strict=True))
        for at in data.ordered[columns].nonzero()[0]:
            own = splits[nodes[at]]
            assert isinstance(own, Threshold)
            groups = ordered_runs(data.features[columns[at]].categories, own.threshold)
            splits[nodes[at]] = Categories(own.feature, groups, own.missing, own.saw_missing)
        return splits

    def _each(self, node: int, column: int, merged: bool) -> Split:
        feature = self.data.features[column]
        if merged:
            codes = self.draft.branches[self.first[node] : self.first[node + 1]].tolist()
            return Categories(feature.name, (*((feature.categories[code],) for code in codes), ()), other=len(codes))
        if column not in self.multiway:
            self.multiway[column] = Categories(feature.name, tuple((name,) for name in feature.categories))
        return self.multiway[column]

    def _subset(self, node: int, column: int) -> Split:
        feature = self.data.features[column]
        codes, branches = self._listed(node, column)
        groups: list[list[str]] = [[] for _ in range(self.draft.tests["branches"][node])]
        for code, branch in zip(codes.tolist(), branches.tolist(), strict=True):
            groups[branch].append(feature.categories[code])
        if not groups[1]:
            return Presence(feature.name)
        (missing,), (saw,) = self._missing(np.array([node]))
        other = None
        if not groups[-1]:
            # The last branch says "missing", which would not be true of a category that no row here had.
            other = int(self.draft.tally.weight[self.first[node] : self.first[node + 1] - 1].argmax())
        return Categories(feature.name, tuple(map(tuple, groups)), missing, saw, other)


def _preorder(draft: Draft, reached: Bools, fanout: Ints) -> tuple[Ints, Ints, Bools]:
    """The id of each node of the draft; and for every branch of every split in turn, its id and whether it is empty."""
    sizes = 1 + fanout
    slots = fanout.cumsum() - fanout
    for level in draft.levels[:0:-1]:
        np.add.at(sizes, draft.parents[level], (sizes[level] - 1) * reached[level])
    nodes = reached.nonzero()[0][1:]
    own = slots[draft.parents[nodes]] + draft.branches[nodes]
    spans = np.ones(fanout.sum(), dtype=np.intp)
    empty = np.ones(fanout.sum(), dtype=bool)
    spans[own], empty[own] = sizes[nodes], False
    # A child comes after its parent and the subtrees of the earlier branches.
    ahead = spans.cumsum() - spans
    offsets = 1 + ahead - ahead[slots.repeat(fanout)]
    ids = np.zeros(len(fanout), dtype=np.intp)
    ids[nodes] = offsets[own]
    for level in draft.levels[1:]:
        ids[level] += ids[draft.parents[level]]
    return ids, ids.repeat(fanout) + offsets, empty


def _nodes(
    data: Data, training: Training, draft: Draft, reached: Bools, fanout: Ints, splits: dict[int, Split]
) -> tuple[Node, ...]:
    ids, children, empty = _preorder(draft, reached, fanout)
    count = 1 + len(children)
    held = draft.tally

    def in_order(values: Array) -> Array:
        placed = np.zeros((count, *values.shape[1:]), dtype=values.dtype)
        placed[ids[reached]] = values[reached]
        return placed

    def sparse(values: dict[int, Any], default: object = None) -> list[Any]:
        placed = [default] * count
        for at, value in zip(ids[list(values)].tolist(), values.values(), strict=True):
            placed[at] = value
        return placed

    def statistics(table: Floats, scale: float) -> Fields:
        return data.kind.fields(table if reached.all() else table[reached], ids[reached], count, scale)

    inner = fanout.nonzero()[0]
    all_children = tuple(children.tolist())
    ends = fanout[inner].cumsum().tolist()
    own_children = map(all_children.__getitem__, map(slice, [0, *ends], ends))
    marked = (reached & (draft.tests["mark"] > 0)).nonzero()[0]
    fields: dict[str, Iterable[Any]] = {
        "id": range(count),
        "split": sparse(splits),
        "children": sparse(dict(zip(inner.tolist(), own_children, strict=True)), ()),
        "samples": in_order(held.samples).tolist(),
        "pruning": sparse({node: MARKS[draft.tests["mark"][node]] for node in marked.tolist()}),
    }
    if data.weights is not None:
        fields["weight"] = in_order(held.weight / data.scale).tolist()
    # A branch without rows answers as its parent does.
    own = data.kind.answers(held.table)
    answers = in_order(own)
    answers[children[empty]] = own.repeat(fanout)[empty]
    fields[data.kind.answer_field] = answers.tolist()
    fields |= statistics(held.table, data.scale)
    if draft.rows is not None:
        fields["rows"] = statistics(draft.rows, 1.0)["counts"]
    if training.significance is not None:
        tests = draft.tests[inner]
        p_values = np.maximum(np.exp(tests["log_p"]), LEAST_P_VALUE)
        for name, values in (("p_value", p_values), ("statistic", tests["statistic"])):
            fields[name] = sparse(dict(zip(inner.tolist(), values.tolist(), strict=True)))
    if training.algorithm in SHARING and (shared := [node for node in draft.unknown if fanout[node]]):
        table = np.array([draft.unknown[node] for node in shared]) / data.scale
        splitting, classes = table.nonzero()
        parts = packed(splitting, classes, table[splitting, classes], table.shape)
        fields["unknown"] = sparse(dict(zip(shared, parts, strict=True)))
    return nodes_from(fields)
