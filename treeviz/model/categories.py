"""Which way each category goes."""

from treeviz.model.splits import Categories
from treeviz.model.tree import Tree


def unlisted_branch(split: Categories) -> int | None:
    """The branch of a category that no group lists; None if it is shared among the branches."""
    return split.missing if split.other is None else split.other


def branches_by_name(split: Categories) -> dict[str, int]:
    """The branch of each category that a group lists."""
    return {name: branch for branch, group in enumerate(split.groups) for name in group}


def reaching(tree: Tree, node: int, feature: str) -> set[str]:
    """The feature's categories that no split above the node turns away."""
    left = set(tree.cached(Tree.features_by_name)[feature].categories)
    parents = tree.cached(Tree.parents)
    while node > 0:
        child, node = node, parents[node]
        split = tree.nodes[node].split
        if isinstance(split, Categories) and split.feature == feature:
            branch = tree.nodes[node].children.index(child)
            if unlisted_branch(split) in (None, branch):
                left.difference_update(*(group for at, group in enumerate(split.groups) if at != branch))
            else:
                left.intersection_update(split.groups[branch])
    return left
