"""What every reader hands back: a parsed model whose trees are converted only when asked for."""

from collections.abc import Callable
from typing import NamedTuple

from treeviz.model.tree import Tree


class Source(NamedTuple):
    # Takes the positions of a member and of an output.
    read: Callable[[int, int], Tree]
    members: int = 1
    outputs: int = 1


def single(tree: Tree) -> Source:
    return Source(lambda member, output: tree)


def numbered(count: int, prefix: str = "x") -> list[str]:
    """Names for columns that have none."""
    return [f"{prefix}{index}" for index in range(count)]
