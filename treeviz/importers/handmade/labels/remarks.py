"""What a node says besides its name. Statistics that the tree can hold go into it, and the rest stay as notes.

A tree works out entropy and gain from class counts. A written one is therefore dropped only where the counts give
the same number.
"""

import re
from collections.abc import Mapping, Sequence
from math import fsum, isfinite
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import label_of, text_of
from treeviz.importers.handmade.labels.conditions import GROUPING, LONGEST, NUMBER
from treeviz.model import stats
from treeviz.model.checks import check_tree
from treeviz.model.tree import Label, Node, Tree

CAPTIONS = {
    "samples": "samples sample rows n count size nsamples numsamples numsample samplecount nnodesamples instances "
    "样本 样本数 样本量 样本数量",
    "weight": "weight 权重",
    "counts": "counts classcounts distribution classdistribution dist value values classes weights 类别分布 类别权重",
    "class": "class label prediction predict leaf result decision 类别 分类 预测 结果",
    "correct": "correct 正确",
    "entropy": "entropy ent h 熵 信息熵",
    "gini": "gini giniindex giniimpurity 基尼 基尼值 基尼指数 基尼系数",
    "gain": "gain ig infogain informationgain 增益 信息增益",
    "gain_ratio": "gainratio ratio 增益率 信息增益率 信息增益比",
    "mean": "mean 均值",
    "sd": "sd std stddev 标准差",
    "error_reduction": "fallinmse 均方误差下降量",
}
STATISTICS = {caption: key for key, captions in CAPTIONS.items() for caption in captions.split()}
CAPTIONED = re.compile(r"([^=:：]+?) ?[=:：] ?(.+)|(\D+?) (\d.*)")
AMOUNT = re.compile(rf"({NUMBER})(?: \([<>]?[\d.]+%\))?")
CLASS_COUNT = re.compile(rf"['\"]?(.+?)['\"]? ?[=:：] ?{AMOUNT.pattern}(?:[,，;] ?|$)")


class Remark(NamedTuple):
    # One of CAPTIONS, or "" for a plain note.
    key: str
    value: Any
    # As it is shown if the tree cannot hold it.
    text: str


def plain_key(caption: object) -> str:
    return re.sub(r"[\s_.-]", "", str(caption)).lower()


def remark(caption: str, value: Any, text: str) -> Remark:
    """`value` is a number, a list or dict of them, or their text."""
    key = STATISTICS.get(plain_key(caption), "")
    if key == "class" and isinstance(value, str) and ":" not in value.replace("：", ":"):
        return Remark(key, value, text)
    if key in ("counts", "class"):
        counts = _counts(value)
        return Remark("counts", counts, text) if counts else Remark(key if key == "class" else "", value, text)
    written = GROUPING.sub("", str(label_of(value))).replace("−", "-")
    found = AMOUNT.fullmatch(written.partition("/")[0] if key == "correct" else written)
    return Remark(key, found[1], text) if key and found and isfinite(float(found[1])) else Remark("", None, text)


def remarks_in(line: str) -> list[Remark]:
    """A line of a label: `samples = 9`, `n=9, gain=0.2`, `yes: 6, no: 3`, `[6, 3]`, or anything else."""
    if len(line) > LONGEST:
        return [Remark("", None, line)]
    for parts in re.split(r"[,，;] ?(?=\D)", line), [line]:
        matches = [CAPTIONED.fullmatch(part) for part in parts]
        found = [remark(one[1] or one[3], one[2] or one[4], one[0]) for one in matches if one]
        # N may be a class, as in "Y: 9, N: 5".
        if len(found) == len(parts) and all(one.key for one in found) and not (parts[1:] and parts[0][1:2] == ":"):
            return found
    return [remark("counts", line, line)]


def _counts(value: Any) -> list[float] | dict[Label, float] | None:
    if isinstance(value, str):
        inner = GROUPING.sub("", value) if ":" in value or "：" in value else value
        inner = inner.strip("[]{} ")
        if value.startswith("[") and re.fullmatch(r"[\d.,\s]+", inner):
            value = inner.replace(",", " ").split()
        elif len(inner) <= LONGEST * 10 and not CLASS_COUNT.sub("", inner):
            value = dict(CLASS_COUNT.findall(inner))
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    if not isinstance(value, Mapping | list | tuple):
        return None
    try:
        amounts = list(map(float, value.values() if isinstance(value, Mapping) else value))
    except (TypeError, ValueError, OverflowError):
        return None
    if not all(0 <= amount < 1e100 for amount in amounts):
        return None
    return dict(zip(map(label_of, value), amounts, strict=True)) if isinstance(value, Mapping) else amounts


def with_remarks(tree: Tree, remarks: Sequence[Sequence[Remark]]) -> Tree:
    """`remarks` are each node's. Numbers that do not add up are not held, and so stay as notes."""
    if not any(remarks):
        return tree
    given = [{one.key: one.value for one in reversed(own)} for own in remarks]
    written = [own.get("counts") for own in given]
    if any(isinstance(own, dict) for own in written):
        # A node without rows has no counts to print.
        written = [own.get("counts", {} if own.get("samples") == "0" else None) for own in given]
    classes, counts = _class_counts(tree, written)
    uncounted = [None] * len(counts)
    for names, amounts in (classes, counts), (tree.classes, uncounted):
        try:
            check_tree(held := _holding(tree, given, names, amounts))
        except ModelError:
            continue
        tree = held
        break
    nodes = []
    for node, own, first in zip(tree.nodes, remarks, given, strict=True):
        notes = [one.text for one in own if one.value is not first[one.key] or not _is_held(tree, node, one)]
        nodes.append(replace(node, notes=tuple(notes)))
    if tree.origin and any("gini" in own and node.counts for node, own in zip(nodes, given, strict=True)):
        tree = replace(tree, origin=replace(tree.origin, criterion="gini"))
    return replace(tree, nodes=tuple(nodes))


def _class_counts(tree: Tree, written: list[Any]) -> tuple[tuple[Label, ...], Sequence[tuple[float, ...] | None]]:
    """The classes, in the order of the counts, and each node's counts. They are taken only if every leaf has them."""
    nothing = tree.classes, [None] * len(written)
    leaves = [(node.label, written[node.id]) for node in tree.nodes if node.label is not None]
    if not leaves or not all(own is not None for _, own in leaves):
        return nothing
    totals = [list(own.values() if isinstance(own, dict) else own) for _, own in leaves]
    if all(abs(sum(own) - 1) < 0.02 for own in totals) and any(n % 1 for own in totals for n in own):
        return nothing  # shares, not counts
    present, known = [own for own in written if own is not None], {text_of(label): label for label in tree.classes}
    if all(isinstance(own, dict) for own in present):
        names = {text_of(label): known.get(text_of(label), label) for own in present for label in own}
        if not names.keys() & known.keys():
            return nothing
        names |= known
        by_name = [None if own is None else {text_of(label): n for label, n in own.items()} for own in written]
        return tuple(names.values()), [None if n is None else tuple(n.get(k, 0.0) for k in names) for n in by_name]
    size = len(present[0])
    if not all(isinstance(own, list) and len(own) == size for own in present):
        return nothing
    # A list does not name its classes, but a leaf's label names its largest count.
    pairs = {(own.index(max(own)), label) for label, own in leaves if own.count(max(own)) == 1}
    places = dict(pairs)
    if not len(pairs) == len(places) == len(set(places.values())) == len(tree.classes):
        return nothing
    numbered = all(text_of(tree.classes[label]) == str(place) for place, label in pairs)
    classes = tuple(tree.classes[places[i]] if i in places else i if numbered else f"class {i}" for i in range(size))
    return classes, [None if own is None else tuple(own) for own in written]


def _holding(
    tree: Tree, given: list[dict[str, Any]], classes: tuple[Label, ...], counts: Sequence[tuple[float, ...] | None]
) -> Tree:
    position = {text_of(label): index for index, label in enumerate(classes)}
    nodes, sizes = list(tree.nodes), tree.sizes()
    for node in reversed(tree.nodes):
        own, children = given[node.id], [nodes[child] for child in node.children]
        samples, weight, correct, mean, sd = (
            float(own[key]) if key in own else None for key in ("samples", "weight", "correct", "mean", "sd")
        )
        held, slack = counts[node.id], 0.05 * sizes[node.id]
        if children and all(child.counts for child in children):
            columns = zip(*(child.counts or () for child in children), strict=True)
            held = tuple(_summed(held[i] if held else None, parts, slack) or 0.0 for i, parts in enumerate(columns))
        if held and weight is not None:
            weight = _summed(weight, held, slack * len(held))
        if held and weight is None:
            samples = _summed(samples, held, slack * len(held))
        elif children:
            samples = _summed(samples, [child.samples for child in children], slack)
        if min(samples or 0, weight or 0) < 0:
            raise ModelError("a count is negative")
        node = replace(node, samples=samples, weight=weight, counts=held)
        if tree.task != "classification":
            node = replace(node, variance=None if sd is None or sd > 1e100 else sd * sd)
            node = replace(node, value=mean) if node.value is None else node
        elif node.label is not None:
            wrong = node.total - correct if correct is not None and node.total and not held else 0.0
            node = replace(node, label=position[text_of(tree.classes[node.label])], errors=max(wrong, 0.0) or None)
        elif children:
            majority = held.index(max(held)) if held else None
            node = replace(node, label=position.get(text_of(own["class"]), majority) if "class" in own else majority)
        nodes[node.id] = node
    return replace(tree, classes=classes, nodes=tuple(nodes))


def _summed(written: float | None, parts: Sequence[float | None], slack: float) -> float | None:
    """The sum of the parts, where none is written or it differs only by the rounding of fractions."""
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return written
    total = fsum(known)
    return total if written is None or (any(n % 1 for n in known) and abs(total - written) <= slack) else written


def _is_held(tree: Tree, node: Node, one: Remark) -> bool:
    if one.key == "class":
        return node.label is not None and text_of(tree.classes[node.label]) == text_of(one.value)
    if one.key == "correct":
        return bool(node.counts or node.errors)
    stored = {"samples": node.samples, "weight": node.weight, "counts": node.counts, "sd": node.variance}
    if one.key in stored:
        return stored[one.key] is not None
    if not one.key:
        return False
    gain = stats.split_gain(tree, node)
    derived = {
        "entropy": stats.entropy(node.counts),
        "gini": stats.gini(node.counts),
        "gain": gain.gain if gain else None,
        "gain_ratio": gain.ratio if gain else None,
        "mean": node.value,
        "error_reduction": stats.error_reduction(tree, node),
    }[one.key]
    # Working by hand from rounded entropies leaves the last digit out by one.
    last_digit = max(10.0 ** -max(len(one.value.partition(".")[2]), 2), 1e-9)
    return derived is not None and abs(derived - float(one.value)) <= max(1.5 * last_digit, 0.005 * abs(derived))
