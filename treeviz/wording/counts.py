"""A node's class counts as one line of text."""

from treeviz.model.tree import Node
from treeviz.wording.nodes import Wording

# With more classes than the first number, only the second number of them are named.
MOST_CLASSES, LARGEST_CLASSES = 6, 3


def class_counts(wording: Wording, node: Node) -> str:
    """Each class with its count; of many classes, the largest and how many others there are."""
    if not node.counts or "counts" not in wording.shown:
        return ""
    shown = list(range(len(node.counts)))
    rest = []
    if len(shown) > MOST_CLASSES:
        shown = sorted(filter(node.counts.__getitem__, shown), key=node.counts.__getitem__, reverse=True)
        if len(shown) > LARGEST_CLASSES + 1:
            rest = [wording.words["more classes"].format(len(shown) - LARGEST_CLASSES)]
            del shown[LARGEST_CLASSES:]
    named = [f"{wording.classes[index]}: {wording.count(node.counts[index], node.total)}" for index in shown]
    return wording.words["comma"].join(named + rest)
