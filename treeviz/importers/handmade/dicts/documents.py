"""What may stand round a tree's nodes: a wrapper with names, or a flat table in which children are ids."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from treeviz.errors import ModelError, NotAModel, listing
from treeviz.importers.common.source import label_of
from treeviz.importers.handmade.dicts.fields import IDENTIFIER, LABEL, THRESHOLD, VALUE, Fields, is_split
from treeviz.importers.handmade.labels.remarks import is_scalar, plain_key

TREE_KEYS = ("tree", "decisiontree", "root", "rootnode", "treestructure", "structure", "决策树")
WRAPPERS = (*TREE_KEYS, "model", "data")
MOST_WRAPPERS = 3


class Document(NamedTuple):
    root: Any
    # The fields that stand beside the tree.
    about: Fields
    # Whether a wrapper calls it a tree.
    is_declared: bool
    # Records by id, where children are ids.
    table: dict[Any, Any] | None = None


def unwrapped(content: Any) -> Document:
    about: dict[Any, Any] = {}
    is_declared = False
    for _ in range(MOST_WRAPPERS):
        if isinstance(content, list) and len(content) == 1 and is_split(content[0]):
            content = content[0]
        if not isinstance(content, Mapping) or is_split(content) or (key := _wrapper(content)) is None:
            break
        about |= {name: value for name, value in content.items() if name != key}
        is_declared |= plain_key(key) in TREE_KEYS
        content = content[key]
    rows, beside = _rows(content)
    if not rows:
        return Document(content, Fields(about), is_declared)
    table = _by_id(rows)
    return Document(table[_root_id(table)], Fields(about | beside), is_declared, table)


def is_tagged_split(value: Any) -> bool:
    """Whether a record is wrapped in the name of its kind, as in {"Split": {"feature": ...}}."""
    if not isinstance(value, Mapping) or len(value) != 1 or not is_split(inner := next(iter(value.values()))):
        return False
    # A feature's categories may be yes, no and test.
    fields = Fields(inner)
    return bool(fields.children() or fields.find((*THRESHOLD, *VALUE))) or not any(map(is_scalar, _links(inner)))


def _wrapper(content: Mapping[Any, Any]) -> Any:
    """The key under which a dict holds its tree, if the dict is not the tree itself."""
    keys = [key for key in content if plain_key(key) in WRAPPERS and _may_be_root(content[key])]
    if not keys:
        return next(iter(content)) if is_tagged_split(content) else None
    if others := [key for key in content if key != keys[0] and _is_another_tree(key, content[key])]:
        raise ModelError(f"it holds several trees, under {listing([keys[0], *others], 4)}; pass one of them")
    return keys[0]


def _is_another_tree(key: Any, value: Any) -> bool:
    return is_split(value) or (plain_key(key).endswith(TREE_KEYS) and _may_be_root(value))


def _may_be_root(value: Any) -> bool:
    if is_split(value) or _rows(value)[0]:
        return True
    if not isinstance(value, Mapping):
        return False
    if len(value) > 1:
        return any(plain_key(key) in TREE_KEYS and is_split(inner) for key, inner in value.items())
    branches = next(iter(value.values()), None)
    return isinstance(branches, Mapping) and len(branches) > 1 and not _is_leaf(branches)


def _is_leaf(record: Mapping[Any, Any]) -> bool:
    return "counts" in record or ("samples" in record and any(plain_key(key) in LABEL for key in record))


def _rows(content: Any) -> tuple[list[Any], dict[Any, Any]]:
    """The records of a flat table, and the fields beside them. There are none if `content` is no such table.

    It is a list of nodes, or a list for each field, as scikit-learn's `tree_` has.
    """
    rows = content
    beside: dict[Any, Any] = {}
    if isinstance(content, Mapping):
        if not any(isinstance(value, list) for value in content.values()):
            return [], {}
        fields = Fields(content)
        rows = fields.rest.get("nodes")
        used = [fields.names.get("nodes")]
        if (sides := fields.sides()) and isinstance(first := fields.rest[sides[0]], list):
            used = [key for key, value in content.items() if isinstance(value, list) and len(value) == len(first)]
            used = [key for key in used if not plain_key(key).endswith(("names", "classes"))]
            rows = [{key: content[key][index] for key in used} for index in range(len(first))]
        beside = {key: value for key, value in content.items() if key not in used}
    if not isinstance(rows, list) or len(rows) < 3 or not all(isinstance(row, Mapping) for row in rows):
        return [], {}
    first_split = next(filter(is_split, rows), None)
    if first_split is None or not all(map(is_scalar, _links(first_split))):
        return [], {}
    return rows, beside


def _links(row: Mapping[Any, Any]) -> list[Any]:
    fields = Fields(row)
    if key := fields.children():
        below = fields.rest[key]
        return list(below.values() if isinstance(below, Mapping) else below)
    return [fields.rest[side] for side in fields.sides() or ()]


def _by_id(rows: list[Any]) -> dict[Any, Any]:
    """A record without an id has its position."""
    ids = [Fields(row).take(IDENTIFIER) for row in rows]
    ids = [index if own is None else own for index, own in enumerate(ids)]
    for own, times in Counter(ids).most_common(1):
        if times > 1:
            raise NotAModel(f"{times} nodes have the id {own!r}")
    return dict(zip(ids, rows, strict=True))


def _root_id(table: Mapping[Any, Any]) -> Any:
    """The id of the one record that leads to all the others."""
    links = {own: [label_of(link) for link in _links(row) if is_scalar(link)] for own, row in table.items()}
    children = {link for own in links.values() for link in own}
    roots = [own for own in table if own not in children]
    if not roots:
        raise NotAModel("every node is the child of another, so none is the root")
    if len(roots) > 1:
        raise NotAModel(f"it is not one tree: the nodes {listing(roots, 4)} are no node's children")
    pending = [roots[0]]
    while pending:
        pending += links.pop(pending.pop(), ())
    if links:
        raise NotAModel(f"it is not one tree: the root does not lead to the nodes {listing(links, 4)}")
    return roots[0]
