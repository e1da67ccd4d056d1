"""The nodes of a printout that gives each leaf's class, size and errors, and nothing for its splits."""

from collections.abc import Sequence

from msgspec.structs import replace

from treeviz.model.counts import added
from treeviz.model.tree import Node


def summed(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The nodes with each split holding what all its branches hold, and answering with its largest class."""
    done = list(nodes)
    for node in reversed(nodes):
        if below := [done[child] for child in node.children]:
            counts = added(child.counts for child in below)
            counts = counts and tuple(round(count, 6) for count in counts)
            done[node.id] = replace(
                node,
                samples=_sum([child.samples for child in below]),
                weight=_sum([child.weight for child in below]),
                counts=counts,
                label=counts.index(max(counts)) if counts else None,
            )
    return tuple(done)


def _sum(amounts: Sequence[float | None]) -> float | None:
    return None if None in amounts else round(sum(filter(None, amounts)), 6)


def with_counts(nodes: Sequence[Node], classes: int, has_all_classes: bool) -> tuple[Node, ...]:
    """The nodes with class counts in place of errors, if those tell them: where there are none, or two classes."""
    leaves = [node for node in nodes if not node.children]
    is_pure = all(leaf.errors == 0 for leaf in leaves)
    if not is_pure and not (has_all_classes and classes == 2 and all(leaf.errors is not None for leaf in leaves)):
        return summed(nodes)
    return summed([node if node.children else _counted(node, classes) for node in nodes])


def _counted(leaf: Node, classes: int) -> Node:
    wrong = leaf.errors or 0.0
    right = round((leaf.total or 0.0) - wrong, 6)
    counts = tuple(right if label == leaf.label else wrong for label in range(classes))
    # An empty leaf still names a class.
    certain = None if leaf.total else tuple(float(label == leaf.label) for label in range(classes))
    return replace(leaf, counts=counts, errors=None, proba=certain)
