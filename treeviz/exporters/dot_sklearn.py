"""DOT as the keywords of scikit-learn's `export_graphviz` ask for it."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.exporters.dot import FAMILY, Graph, Writer
from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.view import Item, View
from treeviz.model.tree import Node

# Graphviz writes PostScript in Latin-1, which has none of these.
ASCII_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "…": "..."})


class DotCall(NamedTuple):
    rounded: bool
    leaves_parallel: bool
    special_characters: bool
    fontname: str


def source_number(node: Node) -> int:
    """A tree that scikit-learn grew best first has other numbers there than here."""
    return node.id if node.source_id is None else node.source_id


class SklearnWriter(Writer):
    def __init__(self, styled: StyledTree, call: DotCall) -> None:
        super().__init__(styled)
        self._call = call
        if call.fontname.casefold() != FAMILY.casefold():
            self.families = call.fontname

    def graph(self, view: View) -> Graph:
        graph = super().graph(view)
        if not self._call.leaves_parallel:
            return graph
        return graph._replace(ranks=[[self.name(item) for item in view.items if item.kind != "split"]])

    def name(self, item: Item) -> str:
        """Programs find a node by its number, to colour a path."""
        if item.kind == "rest":
            return super().name(item)
        return str(source_number(self.styled.tree.nodes[item.node]))

    def ranks(self, view: View) -> Sequence[int]:
        if not self._call.leaves_parallel:
            return view.depths
        return [depth if item.kind == "split" else -1 for item, depth in zip(view.items, view.depths, strict=True)]

    def is_rounded(self, item: Item) -> bool:
        return self._call.rounded

    def edge_lines(self, card: Card) -> list[str]:
        lines = super().edge_lines(card)
        return lines if self._call.special_characters else [line.translate(ASCII_SIGNS) for line in lines]
