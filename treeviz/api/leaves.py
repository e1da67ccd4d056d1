"""The table of a tree's leaves."""

from typing import TYPE_CHECKING, Unpack

from treeviz.options.commands import LEAVES
from treeviz.options.declarations import public
from treeviz.options.given import Options
from treeviz.options.naming import Model
from treeviz.options.style import Style

if TYPE_CHECKING:
    from treeviz.api import keywords
    from treeviz.reports.leaves import LeafTable


@public(LEAVES, tolerates=Style)
def leaves(source: Model, **options: "Unpack[keywords.LeavesKeywords]") -> "LeafTable":
    """A row for each leaf: its rule, its rows and its answer, with an event's rate and the test rows if asked."""
    from treeviz.reports.leaves import leaves

    return leaves(source, Options.of(options))
