"""The table of a tree's leaves."""

from typing import TYPE_CHECKING, Unpack

from treeviz.api.drawing import ShowOptions
from treeviz.exporters.formats import LEAF_TABLES as LEAF_TABLES
from treeviz.options.declarations import public
from treeviz.options.naming import Model
from treeviz.options.style import StyleOptions

if TYPE_CHECKING:
    from treeviz.reports.leaves import LeafTable


@public(tolerates=StyleOptions)
def leaves(source: Model, **options: Unpack[ShowOptions]) -> "LeafTable":
    """A row for each leaf: its rule, its rows and its answer, with an event's rate and the test rows if asked."""
    from treeviz.reports.leaves import leaves

    return leaves(source, options)
