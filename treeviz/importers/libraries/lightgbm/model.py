"""LightGBM's model.txt and JSON dump, from a file or from a booster in memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isnan
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import check_lengths, damaged, entry, item, number, numbers, parsed_json, shaped
from treeviz.importers.common.columns import FLAG, ModelColumn, coded, restore
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import OpenedModel, class_numbers, is_a, label_of, member_of, text_of
from treeviz.importers.libraries.lightgbm.categories import SeenValues, match_categories
from treeviz.importers.libraries.lightgbm.records import Leaf, Records, Test, dump_records, fields_of, text_records
from treeviz.importers.libraries.lightgbm.sums import combination
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

# kZeroThreshold: LightGBM reads smaller magnitudes as zero, and puts the splits beside zero here.
ZERO = to_float32(1e-35)
# What the JSON dump writes for an infinite threshold.
INFINITE = 1e300
TESTS = re.compile(r"\nsplit_feature=(.*)\n(?:split_gain=.*\n)?threshold=(.*)")


class Header(Struct):
    feature_names: list[str]
    num_tree_per_iteration: int
    objective: str | None = None
    average_output: bool = False
    pandas_categorical: list[list[Any]] | None = None


class FeatureInfo(Struct):
    values: list[int] = []
    min_value: float = 0
    max_value: float = 0


class DumpedTree(Struct):
    tree_structure: Any
    shrinkage: float = 0


class Dump(Header, kw_only=True):
    tree_info: list[DumpedTree]
    feature_infos: dict[str, FeatureInfo] = {}


def from_object(model: Any) -> OpenedModel:
    """A Booster, or one of the scikit-learn wrappers, which also know the class labels."""
    if not is_a(model, "LGBMModel"):
        return from_text(model.model_to_string())
    if not model.__sklearn_is_fitted__():
        raise ModelError("it is not fitted yet; call its fit method first")
    return from_text(model.booster_.model_to_string(), model)


def from_text(text: str, wrapper: Any = None) -> OpenedModel:
    """`wrapper` is the scikit-learn estimator that holds the model, if there is one."""
    body, end, tail = text.partition("\nend of trees")
    if not end:
        raise ModelError("this LightGBM model stops before its last tree; save it again")
    head, *trees = body.split("\nTree=")
    lines = fields_of(head)
    _, found, categories = tail.rpartition("\npandas_categorical:")
    parsed = {
        "feature_names": entry(lines, "feature_names", "line").split(" "),
        "pandas_categorical": parsed_json(categories) if found else None,
        "average_output": "average_output" in lines,
    }
    header = shaped(lines | parsed, Header)
    # Only the parameters say that a constant column was categorical.
    declared = set(tail.partition("[categorical_feature: ")[2].partition("]")[0].split(","))
    infos = entry(lines, "feature_infos", "line").split(" ")
    values = [_text_values(info, str(index) in declared) for index, info in enumerate(infos)]

    def tests(features: set[int]) -> Iterator[tuple[int, float]]:
        wanted = set(map(str, features))
        for found in filter(None, map(TESTS.search, trees)):
            if wanted.isdisjoint(columns := found[1].split()):
                continue
            for column, threshold in zip(columns, found[2].split(), strict=False):
                if column in wanted:
                    yield int(column), number(threshold, float)

    def read(index: int) -> tuple[Records, float]:
        fields = fields_of(trees[index])
        return text_records(fields), number(fields.get("shrinkage", "0"), float)

    return _source(header, values, len(trees), read, _flags(values, tests), wrapper)


def from_dump(document: Any) -> OpenedModel:
    dump = shaped(document, Dump)
    infos = [dump.feature_infos.get(name, FeatureInfo()) for name in dump.feature_names]
    values = [SeenValues(info.values, info.min_value, info.max_value) for info in infos]
    trees = dump.tree_info

    def read(index: int) -> tuple[Records, float]:
        return dump_records(trees[index].tree_structure), trees[index].shrinkage

    def tests(features: set[int]) -> Iterator[tuple[int, float]]:
        for index in range(len(trees)):
            for record in read(index)[0].values():
                if isinstance(record, Test) and isinstance(record.threshold, float):
                    yield record.split_feature, record.threshold

    return _source(dump, values, len(trees), read, _flags(values, tests), None)


def _flags(values: Sequence[SeenValues], tests: Callable[[set[int]], Iterable[tuple[int, float]]]) -> set[int]:
    """The features that range from 0 to 1, and that no tree of the model cuts anywhere between."""
    flags = {index for index, own in enumerate(values) if not own.codes and (own.low, own.high) == (0, 1)}
    if flags:
        flags -= {index for index, threshold in tests(flags) if index in flags and 2 * ZERO < threshold < 1}
    return flags


def _text_values(info: str, categorical: bool) -> SeenValues:
    if info.startswith("["):
        low, _, high = info.strip("[]").partition(":")
        return SeenValues((), number(low, float), number(high, float))
    if info == "none":
        return SeenValues([-1] if categorical else ())
    return SeenValues(numbers(info.split(":"), int))


def _classes(objective: str, width: int, wrapper: Any) -> tuple[Label, ...]:
    if width == 1 and is_a(wrapper, "LGBMRegressor", "LGBMRanker"):
        return ()
    if labels := tuple(map(label_of, getattr(wrapper, "classes_", ()))):
        return labels
    if width > 1:
        return class_numbers(width)
    return class_numbers(2 if objective.startswith("binary") else 0)


def _source(
    header: Header,
    values: Sequence[SeenValues],
    count: int,
    read: Callable[[int], tuple[Records, float]],
    flags: set[int],
    wrapper: Any,
) -> OpenedModel:
    """`read` gives a tree's records and its shrinkage."""
    if not count:
        raise ModelError("it has no trees")
    names, width, averaged = header.feature_names, header.num_tree_per_iteration, header.average_output
    objective = (header.objective or "").strip() or "custom"
    check_lengths("features", names, values)
    if width < 1 or count % width:
        raise ModelError(f"its {count:,} trees are not whole rounds of {width:,}; save it again")
    classes = _classes(objective, width, wrapper)
    known, in_doubt = match_categories(header.pandas_categorical or [], values)
    columns = [_column(name, known.get(i), own) for i, (name, own) in enumerate(zip(names, values, strict=True))]
    for index in flags - known.keys() - in_doubt:
        columns[index] = ModelColumn(names[index], notation=FLAG)

    spans = {
        name: own.high - own.low
        for name, own in zip(names, values, strict=True)
        if 0 < own.high - own.low < min(abs(own.low), abs(own.high))
    }

    def read_member(index: int, output: int) -> Tree:
        own, shrinkage = read(index)
        nodes = {key: _node(key, record, names) for key, record in own.items()}
        ordered = in_preorder(nodes, 0 if 0 in own else -1)
        member = member_of(index, count, classes, index % width if width > 1 else None)
        # LightGBM sets a tree's shrinkage to 1 as it adds the base score to the leaves.
        member = replace(member, includes_base=shrinkage == 1 and (index < width or averaged))
        origin = Origin("LightGBM", None if wrapper is None else type(wrapper).__name__, member=member)
        tree = Tree(task="score", classes=classes, features=_features(names, ordered), origin=origin, nodes=ordered)
        tree = restore(tree, columns)
        if not spans:
            return tree
        return replace(tree, features=tuple(replace(own, span=spans.get(own.name)) for own in tree.features))

    how = combination(objective, count, width, averaged, bool(classes), getattr(wrapper, "importance_type", "split"))
    if width > 1 and is_a(wrapper, "LGBMRegressor"):
        how = how._replace(obstacle=f"LightGBM's objective {objective.split()[0]!r} in a regressor")
    return OpenedModel(read_member, count, coded=frozenset(names[i] for i in in_doubt), combine=lambda _: how)


def _column(name: str, categories: Sequence[Any] | None, values: SeenValues) -> ModelColumn:
    if categories:
        return coded(name, categories)
    codes = sorted(code for code in values.codes if code >= 0)
    if not codes:
        return ModelColumn(name)
    return ModelColumn(name, tuple(map(str, codes)), {str(code): code for code in codes})


def _features(names: Sequence[str], nodes: Sequence[Node]) -> tuple[Feature, ...]:
    codes: dict[str, dict[str, None]] = {}
    for node in nodes:
        if isinstance(node.split, Categories):
            codes.setdefault(node.split.feature, {}).update(dict.fromkeys(node.split.groups[0]))
    return tuple(Feature(n, "categorical", tuple(codes[n])) if n in codes else Feature(n, "numeric") for n in names)


def _node(key: int, record: Leaf | Test, names: Sequence[str]) -> Node:
    """An inner node's value is left out: it lacks the baseline that the first tree's leaves include."""
    if isinstance(record, Leaf):
        # A tree that could not split saves no count.
        samples, hessian = record.leaf_count or None, record.leaf_weight or None
        return Node(key, value=record.leaf_value, samples=samples, hessian=hessian, source_id=~key)
    split = _split(record, item(names, record.split_feature, "feature"))
    children = record.left_child, record.right_child
    # Before version 4 the root's weight was saved as 0.
    samples, hessian = record.internal_count, record.internal_weight or None
    return Node(key, split, children, samples=samples, hessian=hessian, loss_gain=record.split_gain, source_id=key)


def _split(test: Test, name: str) -> Split:
    kind = test.missing_type
    if test.decision_type == "==":
        return Categories(name, (tuple(text_of(test.threshold).split("||")), ()), 1, kind == "NaN", other=1)
    threshold = number(test.threshold, float) if isinstance(test.threshold, str) else test.threshold
    if isnan(threshold):
        raise damaged(f"a threshold on {name!r} is not a number")
    if threshold >= INFINITE and kind == "NaN" and not test.default_left:
        return Presence(name)
    threshold = min(threshold, INFINITE)
    # With no missing values in training, NaN is read as zero, whatever `default_left` says.
    goes_left = threshold >= 0 if kind == "None" else test.default_left
    shown = 0.0 if abs(threshold) == ZERO else without_noise(threshold)
    split = Threshold(name, threshold, int(not goes_left), kind == "NaN", shown, zero_is_missing=kind == "Zero")
    return replace(split, op="<") if threshold == -ZERO else split
