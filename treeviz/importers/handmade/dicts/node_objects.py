"""Someone's own node objects, read through accessors."""

from collections.abc import Iterable, Mapping
from typing import Any

from treeviz.errors import ModelError, OptionError
from treeviz.importers.common.source import label_of
from treeviz.importers.handmade.dicts import records
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, walk
from treeviz.importers.handmade.labels.remarks import plain_key
from treeviz.model.origin import Origin
from treeviz.model.tree import Tree

# Where to look for what has no accessor.
USUAL = {
    "feature": records.FEATURE,
    "label": records.LABEL,
    "threshold": records.THRESHOLD,
    "branch": records.BRANCH,
}


def read(root: Any, accessors: Mapping[str, Any], operator: str) -> Tree:
    reader = records.Records()

    def get(node: Any, field: str) -> Any:
        accessor = accessors.get(field)
        if callable(accessor):
            return accessor(node)
        if accessor is None:
            own = node if isinstance(node, Mapping) else {name: None for name in dir(node) if name[0] != "_"}
            names = {plain_key(name): name for name in own} if field in USUAL else {}
            found = (_attribute(node, names[key]) for key in USUAL.get(field, ()) if key in names)
            return next(filter(records.is_scalar, found), None)
        if node is root and field == "children" and not (hasattr(node, accessor) or isinstance(node, Mapping)):
            raise OptionError(f"the root, a {type(node).__name__}, has no attribute {accessor!r}")
        value = _attribute(node, accessor)
        return value() if callable(value) else value

    def describe(node: Any) -> TextNode:
        # Nodes may be numbers or names themselves. Among objects, a plain value is a leaf's label.
        if records.is_scalar(node) and not records.is_scalar(root):
            return TextNode(label_of(node))
        below, notes = _listed(get(node, "children")), get(node, "notes")
        record = {"samples": get(node, "samples"), "counts": get(node, "counts")}
        record["notes"] = notes.splitlines() if isinstance(notes, str) else list(notes or ())
        field = "feature" if below else "label"
        if (name := get(node, field)) is None:
            raise ModelError(f"a {'split' if below else 'leaf'} has no {field}; say where it is with {field}=")
        if not below:
            return reader.node(record | {"prediction": name})
        threshold = None if isinstance(below, Mapping) and len(below) != 2 else get(node, "threshold")
        if isinstance(below, list) and threshold is None:
            pairs = all(type(child) in (tuple, list) and len(child) == 2 for child in below)
            values = [None] if pairs else [get(child, "branch") for child in below]
            if all(value is not None for value in values):
                below = list(zip(values, below, strict=True))
        elif threshold is not None:
            record |= {"threshold": threshold, "operator": operator if not isinstance(threshold, str) else "=="}
        try:
            return reader.node(record | {"feature": name, "children": below})
        except records.Unlabelled as cause:
            raise ModelError(f"{cause}; have children= give a dict, or add branch= or threshold=") from None

    return opened(build(walk(root, describe), Origin(type(root).__name__))).read(0, 0)


def _attribute(node: Any, name: str) -> Any:
    return node.get(name) if isinstance(node, Mapping) else getattr(node, name, None)


def _listed(children: Any) -> dict[Any, Any] | list[Any]:
    if isinstance(children, Mapping):
        return {value: child for value, child in children.items() if child is not None}
    if children is not None and (isinstance(children, str) or not isinstance(children, Iterable)):
        raise OptionError(f"children must give a dict or a list of nodes, not a {type(children).__name__}")
    return [] if children is None else [child for child in children if child is not None]
