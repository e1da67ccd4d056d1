"""XGBoost's JSON model, from a file or from a booster in memory."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import inf
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.columns import FLAG, WHOLE, ModelColumn, coded, is_missing, restore
from treeviz.importers.common.source import (
    MAX_CLASSES,
    OpenedModel,
    at,
    class_numbers,
    is_a,
    label_of,
    member_of,
    numbered,
    within,
)
from treeviz.importers.libraries.xgboost import ubjson
from treeviz.importers.libraries.xgboost.sums import combination
from treeviz.model.ensemble import Combination, Term
from treeviz.model.notation import PLAIN
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

Json = Mapping[str, Any]
# By `feature_types`, which follow a frame's dtypes.
NOTATIONS = {"i": FLAG, "int": WHOLE}
# The first version that saves category names beyond ASCII whole.
KEEPS_NAMES = [3, 4]
# The first that sorts each row's quantiles.
SORTS_QUANTILES = [3, 4]


def from_object(model: Any) -> OpenedModel:
    """A Booster, or one of the scikit-learn wrappers, which also know the class labels."""
    if not is_a(model, "XGBModel"):
        return read(json.loads(model.save_raw("json")))
    if not model.__sklearn_is_fitted__():
        raise ModelError("it is not fitted yet; call its fit method first")
    if not is_missing(model.missing) and model.missing != 0:
        raise ModelError(
            f"missing={model.missing} is not supported; pass its get_booster(), and give missing values as NaN"
        )
    document = json.loads(model.get_booster().save_raw("json"))
    return read(document, model)


def from_ubjson(data: bytes) -> OpenedModel:
    """What `save_model` writes under any name but .json."""
    document = ubjson.decode(data)
    # A snapshot of training has the model beside its settings.
    return read(document.get("Model", document))


def read(document: Json, wrapper: Any = None) -> OpenedModel:
    """`wrapper` is the scikit-learn estimator that holds the model, if there is one."""
    model, zero_is_missing = (None, False) if wrapper is None else (type(wrapper).__name__, wrapper.missing == 0)
    learner = document["learner"]
    booster, sizes = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise ModelError("XGBoost's gblinear booster is a linear model, with no trees")
    forest = booster.get("gbtree", booster)["model"]
    # DART scales each tree as it predicts.
    scales = booster.get("weight_drop", forest.get("weight_drop"))
    count = _trees_in_use(learner, forest, wrapper is not None)
    names = learner.get("feature_names") or numbered(sizes["num_feature"], "f")
    types = dict(zip(names, learner.get("feature_types", ()), strict=False))
    classes = _classes(learner, tuple(map(label_of, getattr(wrapper, "classes_", ()))))
    many = int(sizes["num_class"]) > 1
    categories = _categories(document, forest, names, types)
    # A code that no split lists goes left, as -1 does.
    columns = [coded(name, known, -1) if (known := categories.get(name)) else ModelColumn(name) for name in names]
    saw_missing = _saw_missing(forest["trees"])
    width = within(max(1, int(forest["trees"][0]["tree_param"].get("size_leaf_vector", 1))), MAX_CLASSES, "outputs")
    groups = len(classes) if many else within(sizes.get("num_target", 1), MAX_CLASSES, "outputs")
    group_of = [at(range(groups), group) for group in forest["tree_info"][:count]]
    quantiles = re.findall(r"[\d.eE+-]+", learner["objective"].get("quantile_loss_param", {}).get("quantile_alpha", ""))

    def read_member(index: int, output: int) -> Tree:
        arrays = _Arrays(forest["trees"][index], names, saw_missing, zero_is_missing)
        nodes = arrays.nodes(scales[index] if scales else 1.0, output, width)
        group = output if width > 1 else group_of[index]
        member = member_of(index, count, classes, group if many else None)
        if len(quantiles) > 1:
            member = replace(member, output=f"{float(quantiles[group]) * 100:.6g}%")
        features = tuple(arrays.feature(name, types.get(name, "")) for name in names)
        origin = Origin("XGBoost", model, member=member)
        tree = Tree(task="score", classes=classes, features=features, origin=origin, nodes=nodes)
        return restore(tree, columns) if any(categories.values()) else tree

    def combine(output: int) -> Combination:
        is_sorted = len(quantiles) > 1 and list(document.get("version", ())) >= SORTS_QUANTILES
        scores = range(groups) if many or is_sorted else range(output, output + 1)
        if width > 1:
            terms = [Term(index, group, scores.index(group)) for index in range(count) for group in scores]
        else:
            terms = [
                Term(i, 0 if many else group, scores.index(group))
                for i, group in enumerate(group_of)
                if group in scores
            ]
        how = combination(learner, terms, scores, getattr(wrapper, "importance_type", None))
        return how._replace(rank=output) if is_sorted else how

    lost = frozenset(name for name, known in categories.items() if known is None)
    opened = OpenedModel(read_member, count, width, lost, combine=combine)
    return opened._replace(outputs=groups, output_of=group_of) if groups > width and not many else opened


def _classes(learner: Json, labels: Sequence[Label]) -> tuple[Label, ...]:
    sizes = learner["learner_model_param"]
    count = int(sizes["num_class"])
    if count < 2:
        count = 2 if labels or learner["objective"]["name"].startswith("binary:") else 0
    return tuple(labels) if len(labels) == count and int(sizes.get("num_target", 1)) == 1 else class_numbers(count)


def _trees_in_use(learner: Json, forest: Json, is_wrapped: bool) -> int:
    """Early stopping saves the rounds after the best one too. A Booster predicts with them, and a wrapper without."""
    count = len(forest["trees"])
    if not count:
        raise ModelError("it has no trees")
    attributes = learner.get("attributes", {})
    best = attributes.get("best_iteration")
    if best is None or not (is_wrapped or "scikit_learn" in attributes):
        return count
    if "iteration_indptr" in forest:
        return min(count, int(forest["iteration_indptr"][min(int(best) + 1, len(forest["iteration_indptr"]) - 1)]))
    parallel = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
    return min(count, (int(best) + 1) * parallel * (max(forest["tree_info"]) + 1))


def _categories(
    document: Json, forest: Json, names: Sequence[str], types: Mapping[str, str]
) -> dict[str, list[Any] | None]:
    """Each feature's categories in code order, or None where it had names and they are lost."""
    if encodings := forest.get("cats", {}).get("enc"):
        counts_bytes = list(document.get("version", ())) >= KEEPS_NAMES
        return {name: _category_names(own, counts_bytes) for name, own in zip(names, encodings, strict=False)}
    # Before 3.1 a frame's categories were not saved. An array has no names to lose: its codes are its values.
    from_frame = "cats" not in forest and document["learner"].get("feature_names")
    return {name: None for name in names if from_frame and types.get(name) == "c"}


def _category_names(encoding: Json, counts_bytes: bool) -> list[Any] | None:
    """XGBoost 3.1 to 3.3 count characters but store bytes, so names beyond ASCII are cut short.

    What is left may even read as other names.
    """
    values = encoding["values"]
    if "offsets" not in encoding:
        return list(values)
    data = bytes(byte & 0xFF for byte in values)
    if not (counts_bytes or data.isascii()):
        return None
    try:
        return [data[start:end].decode() for start, end in pairwise(encoding["offsets"])]
    except UnicodeDecodeError:  # cut short by an older version, and saved again
        return None


def _saw_missing(trees: Sequence[Json]) -> set[int]:
    """Features whose missing side was learned. Without missing values, every split of one kind has the same side."""
    sides: dict[tuple[int, int], set[bool]] = defaultdict(set)
    for tree in trees:
        kinds = tree.get("split_type") or [0] * len(tree["left_children"])
        columns = zip(tree["left_children"], tree["split_indices"], kinds, tree["default_left"], strict=True)
        for feature, kind, left in {(feature, kind, left) for child, feature, kind, left in columns if child >= 0}:
            sides[feature, kind].add(bool(left))
    # On numbers, the exact method's own side is the left, and that of the others is the right.
    right_is_usual = any(False in seen for (_, kind), seen in sides.items() if not kind)
    return {f for (f, kind), seen in sides.items() if len(seen) > 1 or (not kind and right_is_usual and True in seen)}


class _Arrays:
    """One tree's parallel arrays. They keep pruned nodes, so only what the root reaches is read."""

    def __init__(self, arrays: Json, names: Sequence[str], saw_missing: set[int], zero_is_missing: bool) -> None:
        self.arrays, self.names, self.saw_missing, self.zero_is_missing = arrays, names, saw_missing, zero_is_missing
        spans = (arrays.get(f"categories_{part}", ()) for part in ("nodes", "segments", "sizes"))
        self.listed = {
            node: arrays["categories"][start : start + size] for node, start, size in zip(*spans, strict=True)
        }
        self.codes: dict[str, set[int]] = defaultdict(set)

    def feature(self, name: str, kind: str) -> Feature:
        if codes := self.codes.get(name):
            return Feature(name, "categorical", tuple(map(str, sorted(codes))))
        return Feature(name, "numeric", notation=NOTATIONS.get(kind, PLAIN))

    def nodes(self, scale: float, output: int, width: int) -> tuple[Node, ...]:
        arrays = self.arrays
        nodes: dict[int, Node] = {}
        pending = [0]
        while pending:
            if (index := pending.pop()) in nodes:
                continue
            left, right = at(arrays["left_children"], index), arrays["right_children"][index]
            hessian = arrays["sum_hessian"][index] if "sum_hessian" in arrays else None
            if left < 0:
                value = scale * self._leaf(index, output, width)
                nodes[index] = Node(index, value=value, hessian=hessian, source_id=index)
                continue
            split, gain = self._split(index), arrays["loss_changes"][index] if "loss_changes" in arrays else None
            flipped = isinstance(split, Presence) and arrays["default_left"][index]
            children = (right, left) if flipped else (left, right)
            nodes[index] = Node(index, split, children, loss_gain=gain, hessian=hessian, source_id=index)
            pending += children
        return in_preorder(nodes)

    def _leaf(self, index: int, output: int, width: int) -> float:
        if width == 1:
            return float(self.arrays["split_conditions"][index])
        # A vector leaf keeps its place among the leaves where its right child would be.
        if "leaf_weights" in self.arrays:
            return float(at(self.arrays["leaf_weights"], self.arrays["right_children"][index] * width + output))
        return float(self.arrays["base_weights"][index * width + output])

    def _split(self, index: int) -> Split:
        column = self.arrays["split_indices"][index]
        name, marked = at(self.names, column), column in self.saw_missing
        missing = 0 if self.arrays["default_left"][index] else 1
        if index in self.listed:
            self.codes[name].update(self.listed[index])
            return Categories(name, ((), tuple(map(str, self.listed[index]))), missing, marked, other=0)
        # The file has the shortest decimal that rounds to the 32-bit threshold.
        written = float(self.arrays["split_conditions"][index])
        threshold = to_float32(written)
        if threshold == (inf if missing else -inf) and not self.zero_is_missing:
            return Presence(name)
        shown = None if written == threshold else written
        return Threshold(name, threshold, missing, marked, shown, "<", "float32", self.zero_is_missing)
