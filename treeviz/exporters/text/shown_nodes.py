"""What the indented tree and the Mermaid chart share: the nodes shown, and their class counts."""

from collections.abc import Iterator
from typing import NamedTuple

from treeviz.model.tree import Node
from treeviz.wording.nodes import Wording, printable


class ShownNode(NamedTuple):
    node: Node
    depth: int
    is_last: bool  # among its siblings
    hidden: int  # the nodes folded away beneath it


def shown_nodes(wording: Wording) -> Iterator[ShownNode]:
    """The nodes from the style's root down to its greatest depth, in preorder."""
    tree, style = wording.tree, wording.style
    sizes = tree.sizes() if style.max_depth is not None else []
    pending = [(style.root, 0, True)]
    while pending:
        index, depth, is_last = pending.pop()
        node = tree.nodes[index]
        if depth == style.max_depth:
            yield ShownNode(node, depth, is_last, sizes[index] - 1)
            continue
        yield ShownNode(node, depth, is_last, 0)
        pending.extend((child, depth + 1, child == node.children[-1]) for child in reversed(node.children))


def remarks(wording: Wording, node: Node) -> list[str]:
    """What the source wrote on a node, and whether it went on below."""
    return [*map(printable, node.notes), *([wording.words["left out"]] if node.truncated else [])]
