"""Cutting subtrees off a finished tree."""

from collections.abc import Sequence

from msgspec.structs import replace

from treeviz.model.privacy import without_untested_cells
from treeviz.model.tree import Tree, in_preorder


def cut(tree: Tree, doomed: Sequence[bool]) -> Tree:
    """The tree with a leaf in place of each doomed split."""
    if not any(gone and node.children for node, gone in zip(tree.nodes, doomed, strict=True)):
        return tree
    nodes = in_preorder(
        [
            replace(
                node, split=None, children=(), unknown=None, shares=None, p_value=None, statistic=None, pruning="cut"
            )
            if gone and node.children
            else node
            for node, gone in zip(tree.nodes, doomed, strict=True)
        ]
    )
    tested = {node.split.feature for node in nodes if node.split}
    return replace(tree, features=without_untested_cells(tree.features, tested), nodes=nodes)
