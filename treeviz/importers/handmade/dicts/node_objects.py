"""Someone's own node objects, read through accessors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treeviz.errors import ModelError, NotAModel, OptionError
from treeviz.importers.handmade.dicts import fields
from treeviz.importers.handmade.dicts.branches import Unlabelled
from treeviz.importers.handmade.dicts.records import Records, answer_key, leaf_label
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, walk
from treeviz.importers.handmade.labels.remarks import is_scalar, plain_key
from treeviz.model.origin import Origin
from treeviz.model.tree import Tree

# Where to look for what has no accessor.
USUAL = {"feature": fields.TEST, "label": fields.LABEL, "threshold": fields.THRESHOLD, "branch": fields.BRANCH}


def read(root: Any, accessors: Mapping[str, Any], operator: str) -> Tree:
    """The tree under `root`. An accessor is a function of a node, an attribute's name, or None for the usual."""
    reader = _Reader(root, accessors, operator)
    written = walk(root, reader.node)
    reader.refuse_unknown_attributes(has_splits=len(written) > 1)
    reader.records.report()
    return opened(build(written, Origin(type(root).__name__))).read(0, 0)


class _Reader:
    def __init__(self, root: Any, accessors: Mapping[str, Any], operator: str) -> None:
        self.root, self.accessors, self.operator = root, accessors, operator
        self.records = Records()
        # For each part that was looked up by an attribute's name, whether any node had that attribute.
        self._was_found: dict[str, bool] = {}

    def node(self, node: Any) -> TextNode:
        # Nodes may be numbers or names themselves. Among objects, a plain value is a leaf's label.
        if is_scalar(node) and not is_scalar(self.root):
            return TextNode(leaf_label(node))
        below = _listed(self._get(node, "children"))
        if node is self.root and not isinstance(node, Mapping) and self._was_found.get("children") is False:
            name = self.accessors["children"]
            raise OptionError(f"the root, a {type(node).__name__}, has no attribute {name!r}")
        notes = self._get(node, "notes")
        record = {"samples": self._get(node, "samples"), "counts": self._get(node, "counts"), "notes": _lines(notes)}
        if not below:
            return self.records.node(record | {"prediction": self._label(node)})
        if (feature := self._get(node, "feature")) is None:
            raise ModelError("a split has no feature; say where it is with feature=")
        threshold = self._get(node, "threshold") if len(below) == 2 else None
        if threshold is not None:
            record |= {"threshold": threshold, "operator": self._operator(threshold)}
        if isinstance(below, list) and (threshold is None or self.accessors["branch"] is not None):
            below = self._paired(below)
        try:
            found = self.records.node(record | {"feature": feature, "children": below})
        except Unlabelled as cause:
            raise ModelError(f"{cause}; have children= give a dict, or add branch= or threshold=") from None
        return found._replace(remarks=[one for one in found.remarks if not one.text.startswith("operator = ")])

    def refuse_unknown_attributes(self, has_splits: bool) -> None:
        """Raise if an accessor names an attribute that no node has."""
        for part, was_found in self._was_found.items():
            if not was_found and (has_splits or part != "children" or _holds_nodes(self.root)):
                raise OptionError(f"no node has the attribute {self.accessors[part]!r}, which {part}= names")

    def _get(self, node: Any, part: str) -> Any:
        accessor = self.accessors[part]
        if callable(accessor):
            return accessor(node)
        if accessor is None:
            return next(iter(self._usual(node, USUAL.get(part, ())).values()), None)
        has_it = accessor in node if isinstance(node, Mapping) else hasattr(node, accessor)
        self._was_found[part] = has_it or self._was_found.get(part, False)
        value = _attribute(node, accessor)
        return value() if callable(value) else value

    def _usual(self, node: Any, keys: Sequence[str]) -> dict[Any, Any]:
        """A node's plain attributes that have these names, the likeliest first."""
        if not keys:
            return {}
        own = node if isinstance(node, Mapping) else [name for name in dir(node) if name[0] != "_"]
        names = {plain_key(name): name for name in own}
        values = {names[key]: _attribute(node, names[key]) for key in keys if key in names}
        return {name: value for name, value in values.items() if is_scalar(value)}

    def _label(self, node: Any) -> Any:
        if self.accessors["label"] is not None:
            label = self._get(node, "label")
        else:
            candidates = self._usual(node, fields.LABEL)
            candidates.pop(self.accessors["branch"], None)
            own = fields.Fields(candidates)
            try:
                label = own.rest.get(answer_key(own) or "")
            except NotAModel as cause:
                raise ModelError(f"{cause}; say which with label=") from None
        if label is None:
            raise ModelError("a leaf has no label; say where it is with label=")
        return leaf_label(label)

    def _operator(self, threshold: Any) -> str:
        if isinstance(threshold, list | tuple | set | frozenset):
            return "in"
        return "==" if isinstance(threshold, str | bool) else self.operator

    def _paired(self, children: list[Any]) -> list[Any]:
        """Each child with the value that leads to it, if they all have one."""
        if all(type(child) in (tuple, list) and len(child) == 2 for child in children):
            return children
        values = [self._get(child, "branch") for child in children]
        if any(value is None for value in values):
            return children
        return list(zip(values, children, strict=True))


def _attribute(node: Any, name: str) -> Any:
    return node.get(name) if isinstance(node, Mapping) else getattr(node, name, None)


def _holds_nodes(root: Mapping[Any, Any]) -> bool:
    """Whether a dict that was read as a lone leaf has what may be children."""
    return any(isinstance(value, Mapping | list) and value for value in root.values())


def _lines(notes: Any) -> list[str]:
    if notes is None:
        return []
    if isinstance(notes, str) or not isinstance(notes, Iterable):
        return str(notes).splitlines()
    return list(map(str, notes))


def _listed(children: Any) -> dict[Any, Any] | list[Any]:
    if children is None:
        return []
    if isinstance(children, Mapping):
        return {value: child for value, child in children.items() if child is not None}
    if isinstance(children, str) or not isinstance(children, Iterable):
        raise OptionError(f"children must give a dict or a list of nodes, not a {type(children).__name__}")
    return [child for child in children if child is not None]
