"""The parallel arrays of one XGBoost tree, as nodes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from treeviz.importers.common.checked import check_lengths, item
from treeviz.importers.libraries.xgboost.document import Arrays
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Node, in_preorder

# To part missing from present values, XGBoost cuts at twice the largest or the least value, plus at most this.
MARGIN = 1e-4


class Inputs(NamedTuple):
    """What all of a model's trees know of its columns."""

    names: Sequence[str]
    # Columns by position: those whose missing side was learned, and those that hold only 0 and 1.
    saw_missing: Collection[int]
    flags: Collection[int]
    zero_is_missing: bool


def check_arrays(arrays: Arrays) -> None:
    nodes = (arrays.left_children, arrays.right_children, arrays.split_indices, arrays.split_conditions)
    check_lengths("nodes", *nodes, arrays.default_left, arrays.split_type, arrays.sum_hessian, arrays.loss_changes)
    check_lengths("categories", arrays.categories_nodes, arrays.categories_segments, arrays.categories_sizes)


def saw_missing(trees: Sequence[Arrays]) -> set[int]:
    """Features whose missing side was learned. Without missing values, every split of one kind has the same side."""
    sides: dict[tuple[int, int], set[bool]] = defaultdict(set)
    for tree in trees:
        kinds = tree.split_type or [0] * len(tree.left_children)
        columns = zip(tree.left_children, tree.split_indices, kinds, tree.default_left, strict=True)
        for feature, kind, left in {(feature, kind, left) for child, feature, kind, left in columns if child >= 0}:
            sides[feature, kind].add(left)
    # On numbers, the exact method's own side is the left, and that of the others is the right.
    right_is_usual = any(False in seen for (_, kind), seen in sides.items() if not kind)
    return {f for (f, kind), seen in sides.items() if len(seen) > 1 or (not kind and right_is_usual and True in seen)}


def _parts_missing_from_flag(threshold: float, missing_left: bool) -> bool:
    return -MARGIN < threshold < 0 if missing_left else 2 <= threshold < 2 + MARGIN


def flag_limits(trees: Sequence[Arrays], flags: Collection[int]) -> dict[int, tuple[Treatment, ...]]:
    """For each flag that is tested for presence, the numbers that XGBoost would send along with missing values.

    No flag holds them, and a test of presence cannot say where they go, so they get no answer.
    """
    limits: dict[int, dict[Treatment, None]] = defaultdict(dict)
    if not flags:
        return {}
    for tree in trees:
        nodes = zip(tree.left_children, tree.split_indices, tree.split_conditions, tree.default_left, strict=True)
        for child, column, threshold, left in nodes:
            if child >= 0 and column in flags and _parts_missing_from_flag(threshold, left):
                beyond = Treatment("range", "invalid", high=-5e-324) if left else Treatment("range", "invalid", low=1.5)
                limits[column][beyond] = None
    return {column: tuple(own) for column, own in limits.items()}


class TreeReader:
    """The arrays keep pruned nodes, so only what the root reaches is read."""

    def __init__(self, arrays: Arrays, inputs: Inputs) -> None:
        self.arrays, self.inputs = arrays, inputs
        spans = zip(arrays.categories_nodes, arrays.categories_segments, arrays.categories_sizes, strict=True)
        self.listed = {node: arrays.categories[start : start + size] for node, start, size in spans}
        # The codes of each categorical feature that the nodes read so far test.
        self.codes: dict[str, set[int]] = defaultdict(set)

    def nodes(self, scale: float, output: int, width: int) -> tuple[Node, ...]:
        """`width` is how many values a leaf holds, and `output` the position of the one to read."""
        arrays = self.arrays
        nodes: dict[int, Node] = {}
        pending = [0]
        while pending:
            if (index := pending.pop()) in nodes:
                continue
            left = item(arrays.left_children, index, "node")
            hessian = arrays.sum_hessian[index] if arrays.sum_hessian else None
            if left < 0:
                value = scale * self._leaf(index, output, width)
                nodes[index] = Node(index, value=value, hessian=hessian, source_id=index)
                continue
            split, flipped = self._split(index)
            right = arrays.right_children[index]
            children = (right, left) if flipped else (left, right)
            gain = arrays.loss_changes[index] if arrays.loss_changes else None
            nodes[index] = Node(index, split, children, loss_gain=gain, hessian=hessian, source_id=index)
            pending += children
        return in_preorder(nodes)

    def _leaf(self, index: int, output: int, width: int) -> float:
        arrays = self.arrays
        if width == 1:
            return arrays.split_conditions[index]
        # A vector leaf keeps its place among the leaves where its right child would be.
        if arrays.leaf_weights is not None:
            return item(arrays.leaf_weights, arrays.right_children[index] * width + output, "leaf value")
        return item(arrays.base_weights, index * width + output, "leaf value")

    def _split(self, index: int) -> tuple[Split, bool]:
        """The split, and whether its first branch is XGBoost's right child."""
        inputs, column = self.inputs, self.arrays.split_indices[index]
        name = item(inputs.names, column, "feature")
        marked = column in inputs.saw_missing
        missing_left = self.arrays.default_left[index]
        missing = 0 if missing_left else 1
        if index in self.listed:
            self.codes[name].update(self.listed[index])
            return Categories(name, ((), tuple(map(str, self.listed[index]))), missing, marked, other=0), False
        # The file has the shortest decimal that rounds to the 32-bit threshold.
        written = self.arrays.split_conditions[index]
        threshold = to_float32(written)
        if column in inputs.flags and _parts_missing_from_flag(written, missing_left):
            if inputs.zero_is_missing:
                return Threshold(name, 1.0, 0, True, None, "<", "float32"), not missing_left
            return Presence(name), missing_left
        if threshold == (-inf if missing_left else inf) and not inputs.zero_is_missing:
            return Presence(name), missing_left
        shown = None if written == threshold else written
        return Threshold(name, threshold, missing, marked, shown, "<", "float32", inputs.zero_is_missing), False
