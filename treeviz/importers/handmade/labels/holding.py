"""Putting the statistics that nodes state into their tree. Those that it cannot hold stay as notes.

A tree works out entropy and gain from class counts. A written one is therefore dropped only where the counts give
the same number.
"""

from collections.abc import Sequence
from math import fsum
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import text_of
from treeviz.importers.handmade.labels.remarks import Remark
from treeviz.model import stats
from treeviz.model.checks import check_tree
from treeviz.model.tree import Label, Node, Tree

# A node's statistics by key, as written.
Stated = dict[str, Any]
ClassCounts = tuple[float, ...] | None
# How far a count that was printed to one decimal may be from the true one.
ROUNDING = 0.05


def with_remarks(tree: Tree, remarks: Sequence[Sequence[Remark]], weighted: bool = False) -> Tree:
    """The tree with each node's remarks. `weighted` says that class counts are weights, and not numbers of rows."""
    if not any(remarks):
        return tree
    stated = [{one.key: one.value for one in reversed(own)} for own in remarks]
    written = [own.get("counts") for own in stated]
    if any(isinstance(own, dict) for own in written):
        # A node without rows has no counts to print.
        written = [own.get("counts", {} if own.get("samples") == "0" else None) for own in stated]
    # Counts that do not add up are given up first, and then the other numbers.
    for classes, counts in _class_counts(tree, written), (tree.classes, [None] * len(written)):
        try:
            held = _holding(tree, stated, classes, counts, weighted)
            check_tree(held)
        except ModelError:
            continue
        tree = held
        break
    nodes = []
    for node, own, first in zip(tree.nodes, remarks, stated, strict=True):
        unheld = [one for one in own if one.value is not first[one.key] or not _is_held(tree, node, one)]
        nodes.append(replace(node, notes=tuple(one.text for one in unheld if one.text)))
    if tree.origin and any("gini" in own and node.counts for node, own in zip(nodes, stated, strict=True)):
        tree = replace(tree, origin=replace(tree.origin, criterion="gini"))
    return replace(tree, nodes=tuple(nodes))


def _class_counts(tree: Tree, written: list[Any]) -> tuple[tuple[Label, ...], Sequence[ClassCounts]]:
    """The classes, in the order of the counts, and each node's counts. They are taken only if every leaf has them."""
    nothing = tree.classes, [None] * len(written)
    leaves = [(node.label, written[node.id]) for node in tree.nodes if node.label is not None]
    if not leaves or any(own is None for _, own in leaves) or _are_shares([own for _, own in leaves]):
        return nothing
    present = [own for own in written if own is not None]
    if all(isinstance(own, dict) for own in present):
        return _by_name(tree.classes, written) or nothing
    size = len(present[0])
    if not all(isinstance(own, list) and len(own) == size for own in present):
        return nothing
    if classes := _by_position(tree.classes, leaves, size):
        return classes, [None if own is None else tuple(own) for own in written]
    return nothing


def _are_shares(leaves: Sequence[Any]) -> bool:
    rows = [list(own.values()) if isinstance(own, dict) else own for own in leaves]
    return all(abs(sum(row) - 1) < 0.02 for row in rows) and any(amount % 1 for row in rows for amount in row)


def _by_name(answers: Sequence[Label], written: list[Any]) -> tuple[tuple[Label, ...], list[ClassCounts]] | None:
    """As `_class_counts`, for dicts. None if they name no leaf's answer, and so are not counts of classes."""
    classes = {text_of(label): label for own in written for label in own or ()}
    known = {text_of(label): label for label in answers}
    if classes.keys().isdisjoint(known):
        return None
    classes |= known
    counts: list[ClassCounts] = []
    for own in written:
        amounts = {text_of(label): amount for label, amount in (own or {}).items()}
        counts.append(None if own is None else tuple(amounts.get(name, 0.0) for name in classes))
    return tuple(classes.values()), counts


def _by_position(answers: Sequence[Label], leaves: Sequence[tuple[int, Any]], size: int) -> tuple[Label, ...] | None:
    """The class at each place in lists of counts, since a leaf's answer names its largest. None if leaves disagree."""
    pairs = {(own.index(max(own)), label) for label, own in leaves if own.count(max(own)) == 1}
    places = dict(pairs)
    if not len(pairs) == len(places) == len(set(places.values())):
        return None
    unplaced = [label for index, label in enumerate(answers) if index not in places.values()]
    if all(text_of(answers[label]) == str(place) for place, label in pairs):
        known = {text_of(label): label for label in answers}
        if known.keys() <= set(map(str, range(size))):
            return tuple(known.get(str(place), place) for place in range(size))
    if len(unplaced) == size - len(places) == 1:
        return tuple(answers[places[place]] if place in places else unplaced[0] for place in range(size))
    if unplaced:
        return None
    return tuple(answers[places[place]] if place in places else f"class {place}" for place in range(size))


def _holding(
    tree: Tree, stated: list[Stated], classes: tuple[Label, ...], counts: Sequence[ClassCounts], weighted: bool
) -> Tree:
    position = {text_of(label): index for index, label in enumerate(classes)}
    nodes = list(tree.nodes)
    sizes = tree.sizes()
    for node in reversed(tree.nodes):
        own = stated[node.id]
        children = [nodes[child] for child in node.children]
        node = _sized(replace(node, counts=counts[node.id]), own, children, ROUNDING * sizes[node.id], weighted)
        if tree.task != "classification":
            if (sd := _number(own, "sd")) is not None:
                node = replace(node, variance=sd * sd)
            if node.value is None:
                node = replace(node, value=_number(own, "mean"))
        elif node.label is not None:
            node = replace(node, label=position[text_of(tree.classes[node.label])])
            correct = _number(own, "correct")
            if correct is not None and not node.counts and correct < (node.total or 0):
                node = replace(node, errors=(node.total or 0) - correct)
        elif children and "class" in own and text_of(own["class"]) in position:
            node = replace(node, label=position[text_of(own["class"])])
        elif children and node.counts:
            node = replace(node, label=node.counts.index(max(node.counts)))
        nodes[node.id] = node
    return replace(tree, classes=classes, nodes=tuple(nodes))


def _sized(node: Node, own: Stated, children: Sequence[Node], slack: float, weighted: bool) -> Node:
    """The node with its counts, samples and weight. Those that it does not state are the sums of its children's."""
    counts = node.counts
    if children and all(child.counts for child in children):
        columns = zip(*(child.counts or () for child in children), strict=True)
        stated = counts or [None] * len(children[0].counts or ())
        counts = tuple(_summed(one, parts, slack) or 0.0 for one, parts in zip(stated, columns, strict=True))
    samples = _number(own, "samples")
    weight = _number(own, "weight")
    if counts and (weighted or weight is not None):
        weight = _summed(weight, counts, slack * len(counts))
    if counts and weight is None:
        samples = _summed(samples, counts, slack * len(counts))
    elif children:
        samples = _summed(samples, [child.samples for child in children], slack)
    if min(samples or 0, weight or 0) < 0:
        raise ModelError("a count is negative")
    return replace(node, samples=samples, weight=weight, counts=counts)


def _number(own: Stated, key: str) -> float | None:
    return float(own[key]) if key in own else None


def _summed(written: float | None, parts: Sequence[float | None], slack: float) -> float | None:
    """The sum of the parts, where none is written or it differs only by the rounding of fractions."""
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return written
    total = fsum(known)
    if written is None:
        return total
    is_rounded = any(part % 1 for part in known) and abs(total - written) <= slack
    return total if is_rounded else written


def _is_held(tree: Tree, node: Node, one: Remark) -> bool:
    """Whether the tree says what a remark says, so that it need not stay as a note."""
    if one.key == "class":
        return node.label is not None and text_of(tree.classes[node.label]) == text_of(one.value)
    if one.key == "correct":
        return bool(node.counts or node.errors) and not node.children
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
