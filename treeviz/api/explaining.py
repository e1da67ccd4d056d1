"""Why each split of a tree won."""

from collections.abc import Iterable

from treeviz.analysis.rankings import Ranked, rankings
from treeviz.api.examining import Source
from treeviz.api.subjects import Data
from treeviz.model import tree as model


def candidates(tree: model.Tree, data: Data, nodes: Iterable[int] | None = None) -> dict[int, list[Ranked]]:
    """For each split, or each one among `nodes`, every column's best test on the rows that reach it, best first."""
    wanted = range(len(tree.nodes)) if nodes is None else nodes
    return rankings(Source(data, [tree]).inquiry(tree), {node for node in wanted if tree.nodes[node].split})
