"""LightGBM's model.txt and JSON dump, from a file or from a booster in memory."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.columns import ModelColumn, coded, restore
from treeviz.importers.finishing import without_noise
from treeviz.importers.source import OpenedModel, at, class_numbers, is_a, label_of, member_of, set_bits
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

Json = Mapping[str, Any]
# A tree's nodes in the words of the JSON dump. A key is a split's index, or the complement of a leaf's.
Records = dict[int, Json]

# kZeroThreshold: LightGBM reads smaller magnitudes as zero, and puts the splits beside zero here.
ZERO = to_float32(1e-35)
# What the JSON dump writes for an infinite threshold.
INFINITE = 1e300
MISSING_TYPES = ("None", "Zero", "NaN")
CATEGORICAL, DEFAULT_LEFT = 1, 2
LINEAR = "LightGBM's linear trees (linear_tree=True) are not supported: their leaves hold formulas"


class SeenValues(NamedTuple):
    """What the model saw of one feature: the codes of a categorical one, or the range of a numeric one."""

    codes: Sequence[int] = ()
    low: float = 0
    high: float = 0


def from_object(model: Any) -> OpenedModel:
    """A Booster, or one of the scikit-learn wrappers, which also know the class labels."""
    if not is_a(model, "LGBMModel"):
        return from_text(model.model_to_string())
    if not model.__sklearn_is_fitted__():
        raise ModelError("it is not fitted yet; call its fit method first")
    labels = tuple(map(label_of, getattr(model, "classes_", ())))
    return from_text(model.booster_.model_to_string(), type(model).__name__, labels)


def from_text(text: str, model: str | None = None, labels: Sequence[Label] = ()) -> OpenedModel:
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
    return _source(header, values, len(trees), lambda index: _text_records(_fields(trees[index])), model, labels)


def from_dump(dump: Json) -> OpenedModel:
    infos = [dump.get("feature_infos", {}).get(name, {}) for name in dump["feature_names"]]
    values = [SeenValues(i.get("values", ()), i.get("min_value", 0), i.get("max_value", 0)) for i in infos]
    trees = dump["tree_info"]
    return _source(dump, values, len(trees), lambda index: _dump_records(trees[index]["tree_structure"]), None, ())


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
    records: Callable[[int], Records],
    model: str | None,
    labels: Sequence[Label],
) -> OpenedModel:
    if not count:
        raise ModelError("it has no trees")
    names, width = header["feature_names"], int(header["num_tree_per_iteration"])
    binary = str(header.get("objective")).startswith("binary")
    classes = tuple(labels) or class_numbers(width if width > 1 else 2 if binary else 0)
    lists = header.get("pandas_categorical") or []
    known = _match_categories(lists, values)
    columns = [_column(name, known.get(i), own) for i, (name, own) in enumerate(zip(names, values, strict=True))]

    def read_member(index: int, output: int) -> Tree:
        own = records(index)
        nodes = in_preorder({key: _node(key, record, names) for key, record in own.items()}, 0 if 0 in own else -1)
        member = member_of(index, count, classes, index % width if width > 1 else None)
        origin = Origin("LightGBM", model, member=member)
        return restore(
            Tree(task="score", classes=classes, features=_features(names, nodes), origin=origin, nodes=nodes), columns
        )

    lost = (name for i, name in enumerate(names) if values[i].codes and i not in known and len(known) < len(lists))
    return OpenedModel(read_member, count, coded=frozenset(lost))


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


def _match_categories(lists: Sequence[Sequence[Any]], values: Sequence[SeenValues]) -> dict[int, Sequence[Any]]:
    """The feature that each list of pandas categories belongs to, where only one set of names can be meant.

    The lists are in column order but do not name their columns, and an ordered or constant column has a list
    without being categorical to LightGBM.
    """
    every_categorical = sum(bool(own.codes) for own in values) <= len(lists)

    def fits(own: SeenValues, names: Sequence[Any]) -> bool:
        if own.codes:
            return max(own.codes) < len(names)
        return 0 <= own.low <= own.high < len(names) and own.low % 1 == own.high % 1 == 0

    def placed(values: Sequence[SeenValues], lists: Sequence[Sequence[Any]]) -> list[set[int]]:
        """How many lists can have been given out before each feature."""
        counts = [{0}]
        for own in values:
            taking = {n + 1 for n in counts[-1] if n < len(lists) and fits(own, lists[n])}
            counts.append(taking if own.codes and every_categorical else taking | counts[-1])
        return counts

    before, after = placed(values, lists), placed(values[::-1], lists[::-1])[::-1]
    matched = {}
    for index, own in enumerate(values):
        taken = [n for n in before[index] if len(lists) - n - 1 in after[index + 1] and fits(own, lists[n])]
        can_pass = not (own.codes and every_categorical) and any(
            len(lists) - n in after[index + 1] for n in before[index]
        )
        if taken and not can_pass and all(lists[n] == lists[taken[0]] for n in taken):
            matched[index] = lists[taken[0]]
    return matched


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
