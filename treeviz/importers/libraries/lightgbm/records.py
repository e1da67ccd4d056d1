"""One LightGBM tree's nodes, read from model.txt or from the JSON dump into the same records."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import check_lengths, damaged, entry, item, numbers, shaped
from treeviz.importers.common.source import set_bits

MissingType = Literal["None", "Zero", "NaN"]
MISSING_TYPES: tuple[MissingType, ...] = ("None", "Zero", "NaN")
# The low bits of a `decision_type` in model.txt. The missing type is above them.
CATEGORICAL, DEFAULT_LEFT = 1, 2
LINEAR = "LightGBM's linear trees (linear_tree=True) are not supported: their leaves hold formulas"


class Leaf(Struct):
    leaf_value: float
    leaf_weight: float | None = None
    leaf_count: float | None = None
    leaf_index: int = 0


class Test(Struct):
    split_feature: int
    # A number, or for "==" the codes that go left, joined by "||".
    threshold: float | str
    decision_type: Literal["<=", "=="]
    default_left: bool
    missing_type: MissingType
    # Nested nodes in the dump, and the children's keys once it is read.
    left_child: Any
    right_child: Any
    split_gain: float | None = None
    internal_weight: float | None = None
    internal_count: float | None = None
    split_index: int = 0


# A key is a split's index, or the complement of a leaf's.
Records = dict[int, Leaf | Test]


def fields_of(block: str) -> dict[str, str]:
    """The `key=value` lines of a block of model.txt."""
    pairs = (line.removesuffix("\r").partition("=") for line in block.split("\n"))
    return {key: value for key, _, value in pairs}


def text_records(fields: Mapping[str, str]) -> Records:
    if fields.get("is_linear") == "1":
        raise ModelError(LINEAR)
    leaves = _columns(fields, {"leaf_value": float}, {"leaf_weight": float, "leaf_count": float})
    records: Records = {~index: Leaf(*row) for index, row in enumerate(leaves)}
    if not fields.get("split_feature"):
        return records
    needed = {"split_feature": int, "threshold": float, "decision_type": int, "left_child": int, "right_child": int}
    splits = _columns(fields, needed, {"split_gain": float, "internal_weight": float, "internal_count": float})
    bounds = numbers(fields.get("cat_boundaries", "").split(), int)
    words = numbers(fields.get("cat_threshold", "").split(), int)
    for index, (feature, threshold, bits, *rest) in enumerate(splits):
        missing_type = item(MISSING_TYPES, bits >> 2, "missing type")
        test = Test(feature, threshold, "<=", bool(bits & DEFAULT_LEFT), missing_type, *rest)
        if bits & CATEGORICAL:
            if not threshold.is_integer():
                raise damaged(f"it has no list of categories {threshold}")
            start, end = (item(bounds, int(threshold) + step, "list of categories") for step in (0, 1))
            test = replace(test, decision_type="==", threshold="||".join(map(str, set_bits(words[start:end]))))
        records[index] = test
    return records


def _columns(fields: Mapping[str, str], needed: Mapping[str, Any], optional: Mapping[str, Any]) -> list[Any]:
    """A row for each node from these lines. A tree of one leaf, or from an old version, lacks the optional ones."""
    columns = [numbers(entry(fields, key, "line").split(), kind) for key, kind in needed.items()]
    for key, kind in optional.items():
        columns.append(numbers(fields.get(key, "").split(), kind) or [None] * len(columns[0]))
    check_lengths("nodes", *columns)
    return list(zip(*columns, strict=True))


def dump_records(root: Any) -> Records:
    records: Records = {}
    pending = [_dumped(root)]
    while pending:
        key, record = pending.pop()
        if key in records:
            raise ModelError("two of its nodes have one index")
        if isinstance(record, Test):
            left = _dumped(record.left_child)
            right = _dumped(record.right_child)
            record = replace(record, left_child=left[0], right_child=right[0])
            pending += (left, right)
        records[key] = record
    return records


def _dumped(node: Any) -> tuple[int, Leaf | Test]:
    """A node of the dump, with its key."""
    if not isinstance(node, Mapping):
        raise damaged("a node is not an object")
    if "leaf_coeff" in node:
        raise ModelError(LINEAR)
    if "split_index" in node:
        test = shaped(node, Test)
        return test.split_index, test
    leaf = shaped(node, Leaf)
    return ~leaf.leaf_index, leaf
