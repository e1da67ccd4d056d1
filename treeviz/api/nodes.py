"""Getting a tree from someone's own node class."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from treeviz.api.tree import Tree
from treeviz.importers.opening import open_tree
from treeviz.options.commands import NAMING
from treeviz.options.declarations import Option, public, warn_unused
from treeviz.options.given import Options

if TYPE_CHECKING:
    from treeviz.api import keywords


# A function of a node, or the name of one of its attributes, methods or keys.
Accessor = Callable[[Any], Any] | str


@public(NAMING)
def from_nodes(
    root: Annotated[object, Option("The root node, of any class.")],
    children: Annotated[
        Accessor, Option("A node's children: a dict by branch, (branch, child) pairs, or a list. Empty at a leaf.")
    ] = "children",
    *,
    feature: Annotated[Accessor | None, Option("The feature that a split tests, by name or by position.")] = None,
    label: Annotated[Accessor | None, Option("The class or the number that a leaf predicts.")] = None,
    branch: Annotated[Accessor | None, Option("The value that leads to a child, where children are a list.")] = None,
    threshold: Annotated[Accessor | None, Option("The threshold of a split into two; the first child passes.")] = None,
    operator: Annotated[Literal["<=", "<", ">=", ">"], Option("How a value is compared with a threshold.")] = "<=",
    samples: Annotated[Accessor | None, Option("The number of rows at a node.")] = None,
    counts: Annotated[Accessor | None, Option("A dict of each class's rows, which gives entropy and gain.")] = None,
    notes: Annotated[Accessor | None, Option("Lines of text to show on a node.")] = None,
    **options: "Unpack[keywords.NamingKeywords]",
) -> Tree:
    """The tree under a node of your own class. Each accessor is a function of a node, or an attribute's name.

    Without `feature`, `label`, `branch` or `threshold`, attributes of the usual names are used.
    """
    from treeviz.importers.common.finishing import finish
    from treeviz.importers.handmade.dicts import node_objects

    warn_unused([name for name in options if name == "trust_pickle"], "on nodes, which are no file")
    accessors = {"children": children, "feature": feature, "label": label, "branch": branch, "threshold": threshold}
    accessors |= {"samples": samples, "counts": counts, "notes": notes}
    return Tree(open_tree(finish(node_objects.read(root, accessors, operator)), Options.of(options)))
