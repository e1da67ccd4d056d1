"""What a user may ask of `edit`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Struct

from treeviz.errors import OptionError
from treeviz.options.declarations import Option
from treeviz.options.spelling import option
from treeviz.options.style import NodeTexts
from treeviz.options.values import Each, Identified, NodeId, several

Nodes = int | Identified | Sequence[int | Identified]


class NodeTests(NodeTexts):
    def check(self, name: str, value: Any) -> dict[Any, str]:
        tests = super().check(name, value)
        if len(tests) < len(value if isinstance(value, Mapping) else set(several(value))):
            raise OptionError(f"{option(name)} gives one node two tests; give each node one")
        return tests


class Editing(Struct, frozen=True, kw_only=True):
    """Nodes go by their numbers in the tree as it was given."""

    cut: Annotated[tuple[int, ...], Option("Make this node a leaf.", Each(NodeId()), accepts=Nodes)] = ()
    split: Annotated[
        dict[int, str],
        Option(
            "Set a node's split: a column, whose best test is then found, or a whole test, "
            "such as 0=glucose <= 140 or 2=colour in red,blue.",
            NodeTests("NODE=TEST"),
            accepts=Mapping[Any, str] | Sequence[str],
        ),
    ] = {}
    grow: Annotated[
        tuple[int, ...],
        Option(
            "Learn again from this node down, below any splits that were set by hand.", Each(NodeId()), accepts=Nodes
        ),
    ] = ()
