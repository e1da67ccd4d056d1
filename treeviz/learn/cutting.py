"""Cutting subtrees off a finished tree."""

from collections.abc import Sequence

from msgspec.structs import replace

from treeviz.model.tree import Tree, in_preorder


def cut(tree: Tree, doomed: Sequence[bool]) -> Tree:
    """The tree with a leaf in place of each doomed split."""
    if not any(gone and node.children for node, gone in zip(tree.nodes, doomed, strict=True)):
        return tree
    nodes = in_preorder(
        [
            replace(node, split=None, children=(), unknown=None, pruning="cut") if gone and node.children else node
            for node, gone in zip(tree.nodes, doomed, strict=True)
        ]
    )
    tested = {node.split.feature for node in nodes if node.split}
    features = tuple(
        own if own.name in tested or own.notation.ordered else replace(own, categories=()) for own in tree.features
    )
    return replace(tree, features=features, nodes=nodes)
