"""Changing a tree by hand."""

from typing import TYPE_CHECKING, Unpack

from treeviz.api.tree import Tree
from treeviz.options.commands import EDIT
from treeviz.options.declarations import filled, public
from treeviz.options.editing import Editing
from treeviz.options.given import Options
from treeviz.options.naming import Model
from treeviz.options.reading import Labels, Table

if TYPE_CHECKING:
    from treeviz.api import keywords


@public(EDIT)
def edit(source: Model, table: Table, y: Labels = None, **options: "Unpack[keywords.EditKeywords]") -> Tree:
    """A new tree with branches cut, splits set or parts grown again, and every count and answer from the table.

    Nodes go by their numbers in `source`. Growth follows the options that the tree was learned with, unless others
    are given here.
    """
    from treeviz.fitting.editing import edit

    return Tree(edit(source, Options.of(options, data=table, y=y), filled(Editing, options)), [source, table])
