"""What only a finished tree keeps of its rows."""

from msgspec.structs import replace

from treeviz.learn.data import Data
from treeviz.model.routing import walk_in_blocks
from treeviz.model.tree import Tree


def with_details(tree: Tree, data: Data) -> Tree:
    """The tree that was learned from `data`, with its target's details, such as each node's life table."""
    kind = data.kind
    if not kind.has_details:
        return tree
    columns = {column.name: column.values[data.rows] for column in data.features}
    weights = None if data.weights is None else data.weights[data.rows] / data.scale
    details = kind.details(walk_in_blocks(tree, columns, len(data.rows)), data.y[data.rows], weights, len(tree.nodes))
    nodes = (replace(node, **{name: own[node.id] for name, own in details.items()}) for node in tree.nodes)
    return replace(tree, flags=kind.flags, nodes=tuple(nodes))
