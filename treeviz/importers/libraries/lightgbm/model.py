"""LightGBM's model.txt and JSON dump, from a file or from a booster in memory."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.columns import FLAG, ModelColumn, coded, restore
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import OpenedModel, at, class_numbers, is_a, label_of, member_of, set_bits
from treeviz.importers.libraries.lightgbm.categories import SeenValues, match_categories
from treeviz.importers.libraries.lightgbm.sums import combination
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Node, Tree, in_preorder

Json = Mapping[str, Any]
# A tree's nodes in the words of the JSON dump. A key is a split's index, or the complement of a leaf's.
Records = dict[int, Json]

# kZeroThreshold: LightGBM reads smaller magnitudes as zero, and puts the splits beside zero here.
ZERO = to_float32(1e-35)
# What the JSON dump writes for an infinite threshold.
INFINITE = 1e300
MISSING_TYPES = ("None", "Zero", "NaN")
CATEGORICAL, DEFAULT_LEFT = 1, 2
TESTS = re.compile(r"\nsplit_feature=(.*)\n(?:split_gain=.*\n)?threshold=(.*)")
LINEAR = "LightGBM's linear trees (linear_tree=True) are not supported: their leaves hold formulas"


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
    header: dict[str, Any] = _fields(head)
    header["feature_names"] = header["feature_names"].split(" ")
    _, found, categories = tail.rpartition("\npandas_categorical:")
    header["pandas_categorical"] = json.loads(categories) if found else None
    # Only the parameters say that a constant column was categorical.
    declared = set(tail.partition("[categorical_feature: ")[2].partition("]")[0].split(","))
    values = [_text_values(info, str(i) in declared) for i, info in enumerate(header["feature_infos"].split(" "))]
    header["average_output"] = "average_output" in header

    def tests(features: set[int]) -> Iterator[tuple[int, float]]:
        wanted = set(map(str, features))
        for found in filter(None, map(TESTS.search, trees)):
            if not wanted.isdisjoint(columns := found[1].split()):
                pairs = zip(columns, found[2].split(), strict=True)
                yield from ((int(column), float(threshold)) for column, threshold in pairs if column in wanted)

    def read(index: int) -> tuple[Records, float]:
        fields = _fields(trees[index])
        return _text_records(fields), float(fields.get("shrinkage", 0))

    return _source(header, values, len(trees), read, _flags(values, tests), wrapper)


def from_dump(dump: Json) -> OpenedModel:
    infos = [dump.get("feature_infos", {}).get(name, {}) for name in dump["feature_names"]]
    values = [SeenValues(i.get("values", ()), i.get("min_value", 0), i.get("max_value", 0)) for i in infos]
    trees = dump["tree_info"]

    def read(index: int) -> tuple[Records, float]:
        return _dump_records(trees[index]["tree_structure"]), trees[index].get("shrinkage", 0)

    records = (record for index in range(len(trees)) for record in read(index)[0].values())
    tests = ((own["split_feature"], own["threshold"]) for own in records if "split_index" in own)
    return _source(dump, values, len(trees), read, _flags(values, lambda _: tests), None)


def _flags(values: Sequence[SeenValues], tests: Callable[[set[int]], Iterable[tuple[int, float]]]) -> set[int]:
    """The features that range from 0 to 1, and that no tree of the model cuts anywhere between."""
    flags = {index for index, own in enumerate(values) if not own.codes and (own.low, own.high) == (0, 1)}
    if flags:
        flags -= {index for index, threshold in tests(flags) if index in flags and 2 * ZERO < threshold < 1}
    return flags


def _fields(block: str) -> dict[str, str]:
    pairs = (line.removesuffix("\r").partition("=") for line in block.split("\n"))
    return {key: value for key, _, value in pairs}


def _text_values(info: str, categorical: bool) -> SeenValues:
    if info.startswith("["):
        return SeenValues((), *map(float, info.strip("[]").split(":")))
    if info == "none":
        return SeenValues([-1] if categorical else ())
    return SeenValues([int(code) for code in info.split(":")])


def _text_records(fields: Mapping[str, str]) -> Records:
    if fields.get("is_linear") == "1":
        raise ModelError(LINEAR)

    def rows(**kinds: type) -> list[dict[str, Any]]:
        # A tree of one leaf, or from an old version, leaves some lines out.
        columns = {key: list(map(kind, fields[key].split())) for key, kind in kinds.items() if fields.get(key)}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    leaves = rows(leaf_value=float, leaf_weight=float, leaf_count=int)
    splits = rows(
        split_feature=int, split_gain=float, threshold=float, decision_type=int, left_child=int, right_child=int,
        internal_weight=float, internal_count=int,
    )  # fmt: skip
    bounds, words = ([int(n) for n in fields.get(key, "").split()] for key in ("cat_boundaries", "cat_threshold"))
    for record in splits:
        bits = record["decision_type"]
        record.update(decision_type="<=", default_left=bits & DEFAULT_LEFT, missing_type=MISSING_TYPES[bits >> 2])
        if bits & CATEGORICAL:
            place = int(record["threshold"])
            codes = set_bits(words[at(bounds, place) : bounds[place + 1]])
            record.update(decision_type="==", threshold="||".join(map(str, codes)))
    return dict(enumerate(splits)) | {~index: leaf for index, leaf in enumerate(leaves)}


def _dump_records(root: Json) -> Records:
    def key(record: Json) -> int:
        return int(record["split_index"]) if "split_index" in record else ~int(record.get("leaf_index", 0))

    records: Records = {}
    pending = [root]
    while pending:
        record = pending.pop()
        if "leaf_coeff" in record:
            raise ModelError(LINEAR)
        if key(record) in records:
            raise ModelError("two of its nodes have one index")
        children = {side: record[side] for side in ("left_child", "right_child") if "split_index" in record}
        records[key(record)] = {**record, **{side: key(child) for side, child in children.items()}}
        pending += children.values()
    return records


def _source(
    header: Json,
    values: Sequence[SeenValues],
    count: int,
    read: Callable[[int], tuple[Records, float]],
    flags: set[int],
    wrapper: Any,
) -> OpenedModel:
    """`read` gives a tree's records and its shrinkage."""
    if not count:
        raise ModelError("it has no trees")
    names, width = header["feature_names"], int(header["num_tree_per_iteration"])
    objective, averaged = str(header.get("objective") or "custom"), bool(header.get("average_output"))
    if width < 1 or count % width:
        raise ModelError(f"its {count:,} trees are not whole rounds of {width:,}; save it again")
    labels = tuple(map(label_of, getattr(wrapper, "classes_", ())))
    classes = labels or class_numbers(width if width > 1 else 2 if objective.startswith("binary") else 0)
    known, in_doubt = match_categories(header.get("pandas_categorical") or [], values)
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
    return OpenedModel(read_member, count, coded=frozenset(names[i] for i in in_doubt), combine=lambda _: how)


def _column(name: str, categories: Sequence[Any] | None, values: SeenValues) -> ModelColumn:
    if categories:
        return coded(name, categories)
    codes = sorted(code for code in values.codes if code >= 0)
    return (
        ModelColumn(name, tuple(map(str, codes)), {str(code): code for code in codes}) if codes else ModelColumn(name)
    )


def _features(names: Sequence[str], nodes: Sequence[Node]) -> tuple[Feature, ...]:
    codes: dict[str, dict[str, None]] = {}
    for node in nodes:
        if isinstance(node.split, Categories):
            codes.setdefault(node.split.feature, {}).update(dict.fromkeys(node.split.groups[0]))
    return tuple(Feature(n, "categorical", tuple(codes[n])) if n in codes else Feature(n, "numeric") for n in names)


def _node(key: int, record: Json, names: Sequence[str]) -> Node:
    """An inner node's value is left out: it lacks the baseline that the first tree's leaves include."""
    if key < 0:
        # A tree that could not split saves no count.
        samples, hessian = record.get("leaf_count") or None, record.get("leaf_weight") or None
        return Node(key, value=record["leaf_value"], samples=samples, hessian=hessian, source_id=~key)
    node = Node(key, _split(record, at(names, record["split_feature"])), (record["left_child"], record["right_child"]))
    # Before version 4 the root's weight was saved as 0.
    samples, hessian = record.get("internal_count"), record.get("internal_weight") or None
    return replace(node, samples=samples, hessian=hessian, loss_gain=record.get("split_gain"), source_id=key)


def _split(record: Json, name: str) -> Split:
    kind = record["missing_type"]
    if record["decision_type"] == "==":
        return Categories(name, (tuple(str(record["threshold"]).split("||")), ()), 1, kind == "NaN", other=1)
    threshold = float(record["threshold"])
    if threshold >= INFINITE and kind == "NaN" and not record["default_left"]:
        return Presence(name)
    threshold = min(threshold, INFINITE)
    # With no missing values in training, NaN is read as zero, whatever `default_left` says.
    goes_left = threshold >= 0 if kind == "None" else record["default_left"]
    shown = 0.0 if abs(threshold) == ZERO else without_noise(threshold)
    split = Threshold(name, threshold, int(not goes_left), kind == "NaN", shown, zero_is_missing=kind == "Zero")
    return replace(split, op="<") if threshold == -ZERO else split
