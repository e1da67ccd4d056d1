"""The way that one row takes through a tree."""

from collections.abc import Iterator
from dataclasses import dataclass

from treeviz.model.columns import Columns
from treeviz.model.routing import walk
from treeviz.model.tree import Tree


@dataclass(frozen=True)
class Route:
    """A line from the root to a leaf, which forks wherever a missing value is shared among branches."""

    tree: Tree
    # How much of the row reaches each node that it visits, in preorder.
    fractions: dict[int, float]
    # The splits that give the row no single branch.
    shared: frozenset[int]
    # The row's value of each numeric or date feature that it has and the tree tests.
    numbers: dict[str, float]

    def next(self, node: int) -> list[int]:
        """The children that the row goes on to."""
        return [child for child in self.tree.nodes[node].children if child in self.fractions]

    @property
    def ends(self) -> list[int]:
        """The leaves that the row reaches, and any split where it stops."""
        return [node for node in self.fractions if not self.next(node)]

    def lines(self) -> Iterator[list[int]]:
        """For each end, from left to right, the nodes from the root to it."""
        line: list[int] = []
        pending = [(0, 0)]
        while pending:
            node, depth = pending.pop()
            line[depth:] = [node]
            children = self.next(node)
            pending.extend((child, depth + 1) for child in reversed(children))
            if not children:
                yield line.copy()


def route(tree: Tree, columns: Columns, row: int = 0) -> Route:
    """The route of one of these rows."""
    own = {name: values[row : row + 1] for name, values in columns.items()}
    fractions: dict[int, float] = {}
    shared: set[int] = set()
    for visits in walk(tree, own, 1):
        fractions.update(zip(visits.nodes.tolist(), visits.fractions.tolist(), strict=True))
        shared.update(visits.nodes[visits.shared].tolist())
    values = {f.name: float(own[f.name][0]) for f in tree.features if f.kind != "categorical" and f.name in own}
    numbers = {name: value for name, value in values.items() if value == value}
    return Route(tree, dict(sorted(fractions.items())), frozenset(shared), numbers)
