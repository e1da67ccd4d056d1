"""Weka's trees, whether it printed them as text or as DOT."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.handmade.labels.nodes import NUMBER, TextNode, build
from treeviz.model.origin import Origin
from treeviz.model.tree import Node, Tree

# "yes (7.95/0.95)": the class, its weight and its errors. REPTree adds the same for the rows it pruned with.
LEAF = re.compile(rf"(.*) \(({NUMBER})(?:/({NUMBER}|NaN))?\)(?: \[({NUMBER})/({NUMBER}|NaN)\])?", re.DOTALL)


def build_tree(printed: Sequence[TextNode], learner: str) -> Tree:
    """Leaves give their weight and errors. Class counts follow only if no leaf has errors."""
    written, sizes = list(printed), {}
    for index, node in enumerate(printed):
        if not node.branches:
            leaf = LEAF.fullmatch(str(node.text))
            if not leaf:
                raise ModelError(f"the leaf {str(node.text)[:60]!r} is not as Weka writes one")
            text, *numbers = leaf.groups("0")
            sizes[index] = [0.0 if number == "NaN" else float(number) for number in numbers]
            written[index] = TextNode(text)
    means = learner != "J48" and all(re.fullmatch(NUMBER, str(written[index].text)) for index in sizes)
    if means:
        written = [own if own.branches else TextNode(float(own.text)) for own in written]
        # Whole numbers are classes.
        if not any(float(written[index].text) % 1 for index in sizes):
            written = [own if own.branches else TextNode(str(int(own.text))) for own in written]
    tree = build(written, Origin("Weka", learner))
    return replace(tree, nodes=_with_sizes(tree, sizes))


def _with_sizes(tree: Tree, sizes: dict[int, list[float]]) -> tuple[Node, ...]:
    pure = tree.task == "classification" and not any(own[1] or own[3] for own in sizes.values())
    nodes, spans = list(tree.nodes), tree.sizes()
    for node in reversed(tree.nodes):
        children = [nodes[child] for child in node.children]
        if children:
            total = round(sum(child.samples or 0.0 for child in children), 6)
            # Leaves are printed to two decimals, so whole rows add up to a hair more or less.
            rounding = min(0.005 * (spans[node.id] - 1), 0.04)
            node = replace(node, samples=round(total) if abs(total - round(total)) <= rounding else total)
            if pure:
                counts = tuple(round(sum(own), 6) for own in zip(*(c.counts or () for c in children), strict=True))
                node = replace(node, counts=counts, label=counts.index(max(counts)))
        else:
            grown, wrong, held, held_wrong = sizes[node.source_id or 0]
            node = replace(node, samples=round(grown + held, 6))
            if pure:
                counts = tuple(
                    (node.samples or 0.0) if label == node.label else 0.0 for label in range(len(tree.classes))
                )
                # An empty leaf still names a class.
                node = replace(node, counts=counts, proba=None if any(counts) else _only(node.label, len(counts)))
            elif tree.task == "classification":
                node = replace(node, errors=round(wrong + held_wrong, 6))
        nodes[node.id] = node
    # J48 numbers its nodes in preorder too.
    return tuple(replace(node, source_id=node.id) for node in nodes)


def _only(label: int | None, classes: int) -> tuple[float, ...]:
    return tuple(float(index == label) for index in range(classes))
