"""Turning tests on a model's coded and scaled columns back into tests on the user's own features."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from math import isnan, nan
from typing import Any, Literal, Self

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import text_of
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.splits import Categories, Presence, Ranges, SingleInput, Split, Threshold, branch_count, to_float32
from treeviz.model.treatments import Blank
from treeviz.model.tree import Feature, Node, Tree, in_preorder
from treeviz.notes import warn

# Array to array. On a numeric column a step never reverses the order of two values.
Step = Callable[[Any], Any]

# The most categories that an edge lists when "not red", or "other", would say the same.
FEW_AGAINST_ONE, FEW = 3, 6
WHOLE = Notation(whole=True)
FLAG = Notation(whole=True, flag=True)


@dataclass(frozen=True, eq=False)
class ModelColumn:
    """A column that a model tests, as a function of one feature: a code for each category, then `steps`."""

    feature: str
    # None for a number. Empty for a column that only says whether the value is missing.
    categories: tuple[str, ...] | None = None
    codes: Mapping[str, float] = field(default_factory=dict)
    # The codes of a category not in `codes`, of one not in `categories`, and of a missing value.
    rest: float = nan
    unseen: float = nan
    missing: Any = nan
    steps: tuple[Step, ...] = ()
    # Whether the training rows are known to have had missing values, so that their side is worth marking.
    marked: bool = False
    zero_is_missing: bool = False
    sparse: bool = False
    # The transformer that made this feature, where it cannot be undone.
    made_by: str | None = None
    # What the steps show of the feature's own numbers.
    notation: Notation = PLAIN
    # The features whose types decide whether the column has 32 bits by now; None if it has 64 whatever they are.
    # Empty for the table's own column, and for codes that widen nothing.
    array: frozenset[str] | None = frozenset()
    # The `array` of each step that did arithmetic in it.
    scaled_in: tuple[frozenset[str], ...] = ()
    # Whether None is still apart from NaN, and whether an imputer has filled the one and let the other through.
    keeps_none: bool = True
    unfilled: Blank | None = None
    # The blank that the column's encoder takes as a category.
    blank: Blank | None = None
    # The kind of matrix that the steps assume, where the other kind would give other values.
    matrix: Literal["dense", "sparse"] | None = None

    @property
    def plain(self) -> bool:
        """Whether present values pass unchanged."""
        return self.categories is None and not self.steps

    def then(self, step: Step) -> Self:
        return changed(self, steps=(*self.steps, step))

    def filled(self, fill: Any, happened: bool = False) -> Self:
        """This column with its missing values replaced. `happened` says that it is known to have had some."""
        column = changed(self, marked=self.marked or happened)
        if self.plain:
            return changed(column, missing=fill) if is_missing(self.missing) else self
        import numpy as np

        return column.then(lambda values: np.where(np.isnan(values), values.dtype.type(fill), values))

    def through(self, values: Sequence[float], precision: str = "float64") -> Sequence[float]:
        """What the steps make of these values, if they come in this precision."""
        if not self.steps:
            return values
        from treeviz.importers.common.boundaries import transform

        return list(map(float, transform(self.steps, values, precision)))


def coded(feature: str, categories: Iterable[Any], unseen: float = nan) -> ModelColumn:
    """A column that holds each category's position."""
    names = tuple(map(text_of, categories))
    return ModelColumn(feature, names, {name: code for code, name in enumerate(names)}, unseen=unseen)


def is_missing(value: Any) -> bool:
    return value is None or str(value) == "<NA>" or bool(value != value)


def restore(tree: Tree, columns: Sequence[ModelColumn], inputs: Sequence[str] = ()) -> Tree:
    """The same tree over the features behind `columns`, one for each of its own. Every row takes the same path.

    `inputs` orders the features, and names those that no column uses.
    """
    if len(columns) != len(tree.features):
        raise ModelError(f"its steps give {len(columns):,} columns, and its tree takes {len(tree.features):,}")
    column_of = {feature.name: column for feature, column in zip(tree.features, columns, strict=True)}
    features = _features(tree, column_of, inputs)
    if all(c.plain and not c.marked and not c.zero_is_missing and is_missing(c.missing) for c in columns):
        return with_features(tree, {name: column.feature for name, column in column_of.items()}, features.values())
    numbers = _numeric_splits(tree, column_of)
    nodes: list[Node] = []
    # For each node still to come, the categories that can reach it.
    reach: dict[int, dict[str, tuple[str, ...]]] = {0: {}}
    for node in tree.nodes:
        left = reach.pop(node.id)
        reach.update(dict.fromkeys(node.children, left))
        if node.split:
            column = column_of[node.split.feature]
            if column.categories is None:
                split = numbers[node.id]
            else:
                groups, split = _category_split(node.split, column, left.get(column.feature, column.categories))
                if column.categories:
                    reach.update((c, left | {column.feature: g}) for c, g in zip(node.children, groups, strict=True))
            node = _with_split(node, split)
        nodes.append(node)
    return replace(tree, features=tuple(features.values()), nodes=in_preorder(nodes))


def with_features(tree: Tree, names: Mapping[str, str], features: Iterable[Feature]) -> Tree:
    """The tree over `features`, each split testing the one that `names` gives for its own."""

    def renamed(split: Split) -> Split:
        name = names[split.feature]
        return split if name == split.feature else replace(split, feature=name)

    is_renamed = any(name != old for old, name in names.items())
    nodes = with_splits(tree.nodes, renamed) if is_renamed else tree.nodes
    return replace(tree, features=tuple(features), nodes=nodes)


def with_splits(nodes: Iterable[Node], change: Callable[[Any], Any]) -> tuple[Node, ...]:
    """The nodes with `change` applied to each split, and to the split of each surrogate."""

    def changed_split(split: Split) -> Any:
        if split.surrogates:
            surrogates = tuple(replace(own, split=change(own.split)) for own in split.surrogates)
            split = replace(split, surrogates=surrogates)
        return change(split)

    return tuple(replace(node, split=changed_split(node.split)) if node.split else node for node in nodes)


def _with_split(node: Node, split: Split) -> Node:
    """A test that only missing values take one way becomes a test of presence, whose present branch is first."""
    if isinstance(split, Categories) and split.groups == ((), ()) and split.other not in (None, split.missing):
        children = node.children[::-1] if split.other else node.children
        return replace(node, split=Presence(split.feature), children=children)
    return replace(node, split=split)


def _branch(split: Split, value: float) -> int | None:
    if isnan(value):
        return split.missing
    if isinstance(split, Presence):
        return 0
    if isinstance(split, Threshold):
        return split.missing if split.zero_is_missing and not value else int(not split.takes_first(value))
    if isinstance(split, Ranges):
        return bisect_left(split.thresholds, value)
    return _group_of(split, text_of(value))


def _group_of(split: Categories, name: str) -> int | None:
    otherwise = split.missing if split.other is None else split.other
    return next((branch for branch, group in enumerate(split.groups) if name in group), otherwise)


def _saw_missing(split: Split) -> bool:
    return isinstance(split, Presence) or split.saw_missing


def _images(column: ModelColumn, codes: Sequence[float], split: Split) -> Sequence[float]:
    """What a split sees of these codes.

    XGBoost's threshold is a value that it was trained on, and so shows whether the codes were scaled in 32 bits.
    """
    images = column.through(codes)
    if column.scaled_in and isinstance(split, Threshold) and split.op == "<":
        single = column.through(codes, "float32")
        if split.threshold in single and split.threshold not in map(to_float32, images):
            return single
    return images


def _category_split(
    split: Split, column: ModelColumn, reach: tuple[str, ...]
) -> tuple[list[tuple[str, ...]], Categories]:
    """The categories that take each branch, and the split that says so in the fewest words."""
    codes = [column.codes.get(name, column.rest) for name in reach]
    distinct = list(dict.fromkeys(codes))
    if isinstance(split, Categories):
        split = replace(split, groups=tuple(map(frozenset, split.groups)))  # quick to look in
    images = _images(column, [column.unseen, column.missing, *distinct], split)
    other, missing, *routes = (_branch(split, value) for value in images)
    branches = range(branch_count(split))
    route_of = dict(zip(distinct, routes, strict=True))
    groups = [tuple(name for name, code in zip(reach, codes, strict=True) if route_of[code] == b) for b in branches]
    listed = list(groups)
    if other is not None and len(groups) == 2:
        own = len(groups[other])
        opposite = len(groups[1 - other])
        only_missing = not opposite and other != missing
        if only_missing or (own > opposite > 0 and own > (FEW_AGAINST_ONE if opposite == 1 else FEW)):
            listed[other] = ()
        elif other == missing:
            other = None
    arrives_missing = isnan(column.through([column.missing])[0])
    marked = column.marked or (arrives_missing and _saw_missing(split)) or (missing is not None and not groups[missing])
    made = Categories(column.feature, tuple(listed), missing, marked, other)
    return groups, replace(made, missing_stop=split.missing_stop) if missing is None else made


def _numeric_splits(tree: Tree, column_of: Mapping[str, ModelColumn]) -> dict[int, Split]:
    by_column: dict[ModelColumn, dict[int, Split]] = defaultdict(dict)
    for node in tree.nodes:
        if node.split and column_of[node.split.feature].categories is None:
            by_column[column_of[node.split.feature]][node.id] = node.split
    restored: dict[int, Split] = {}
    for column, splits in by_column.items():
        moved = _moved(column, splits) if column.steps else splits
        own = {key: _renamed(moved[key], splits[key], column) for key in splits}
        restored.update(_with_single_inputs(column, splits, own) if column.scaled_in else own)
    return restored


def _with_single_inputs(column: ModelColumn, before: dict[int, Split], moved: dict[int, Split]) -> dict[int, Split]:
    """`moved`, with other thresholds and missing branches where input of 32 bits needs them."""
    from treeviz.importers.common.boundaries import single_thresholds

    scaled = {key: split for key, split in before.items() if isinstance(split, Threshold)}
    wide = {key: split for key, split in moved.items() if isinstance(split, Threshold)}
    thresholds = single_thresholds(column.steps, list(scaled.values()), list(wide.values()))
    (stand_in,) = column.through([column.missing], "float32")
    for (key, split), threshold in zip(wide.items(), thresholds, strict=True):
        single = SingleInput(threshold, _branch(scaled[key], stand_in))
        if single != SingleInput(split.threshold, split.missing):
            wide[key] = replace(split, single_input=single)
    return moved | wide


def _moved(column: ModelColumn, splits: dict[int, Split]) -> dict[int, Split]:
    from treeviz.importers.common.boundaries import in_original_units

    if any(isinstance(split, Categories) for split in splits.values()):
        raise ModelError(
            f"it treats the transformed numbers of {column.feature!r} as categories, which is not supported"
        )
    thresholds = {key: split for key, split in splits.items() if isinstance(split, Threshold)}
    moved = in_original_units(column.steps, list(thresholds.values()), column.feature)
    return splits | dict(zip(thresholds, moved, strict=True))


def _renamed(split: Split, before: Split, column: ModelColumn) -> Split:
    """`split` under the name of the column's feature. Missing values go where `before` sends their imputed value."""
    if isinstance(split, Presence):
        return Presence(column.feature)
    if column.plain and isinstance(before, Categories) and not is_missing(column.missing):
        missing = _group_of(before, text_of(column.missing))
    else:
        missing = _branch(before, column.through([column.missing])[0])
    split = replace(split, feature=column.feature, missing=missing, saw_missing=split.saw_missing or column.marked)
    return replace(split, zero_is_missing=True) if column.zero_is_missing and isinstance(split, Threshold) else split


def _features(tree: Tree, column_of: Mapping[str, ModelColumn], inputs: Sequence[str]) -> dict[str, Feature]:
    tested = {split.feature for split in tree.splits()}
    features = {name: Feature(name, "numeric") for name in inputs}
    settled: dict[str, Feature] = {}
    for own in tree.features:
        column = column_of[own.name]
        if column.categories:
            feature = Feature(column.feature, "categorical", column.categories)
        else:
            feature = replace(own, name=column.feature) if column.plain else Feature(column.feature, "numeric")
        if column.notation != PLAIN and feature.kind == "numeric":
            feature = replace(feature, notation=column.notation)
        if column.categories == ():
            features.setdefault(feature.name, feature)
        elif own.name not in tested:
            features[feature.name] = feature
        elif replace(settled.setdefault(feature.name, feature), notation=feature.notation) != feature:
            raise ModelError(f"it tests {feature.name!r} under two different encodings, which is not supported")
        else:
            features[feature.name] = feature
    if made := {c.feature: c.made_by for name, c in column_of.items() if c.made_by and name in tested}:
        makers = " and ".join(sorted(set(made.values())))
        warn(f"{makers} cannot be undone, so the tree tests what it gives: {listing(made, 4)}")
    return features | settled
