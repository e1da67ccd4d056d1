"""Trees as dicts and JSON: the `{feature: {value: subtree or label}}` of ID3 tutorials, and nodes as records."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from treeviz.errors import NotAModel, listing
from treeviz.importers.common.source import OpenedModel, label_of, text_of
from treeviz.importers.handmade.dicts.records import LABEL, Fields, Records, is_scalar, is_split, key_of
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, walk
from treeviz.importers.handmade.labels.remarks import plain_key
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories
from treeviz.model.tree import Tree
from treeviz.notes import note

SHAPES = (
    'a tree is {"outlook": {"sunny": "no", "rain": {...}}}, or {"feature": "outlook", "children": {"sunny": '
    '{"label": "no"}, ...}}, or {"feature": "age", "threshold": 30, "left": ..., "right": ...}'
)
WRAPPERS = ("tree", "decisiontree", "root", "rootnode", "treestructure", "structure", "决策树", "model", "data")
# {"scripts": {"test": "jest", "build": "tsc"}} has the very shape of a tree of one split, so words must tell.
SECTIONS = re.compile(
    r"(?i).*(?:config|configuration|settings|options|params|parameters|dependencies|metrics|scores)"
    r"|scripts|results?|rules|env|engines|paths|meta|metadata|database|server|logging|labels|id2label|label2id"
)
SETTINGS = re.compile(
    r"(?i)accuracy|acc|precision|recall|f1\w*|auc|loss|r?mse|mae|r2|train|test|val|lr|epochs?|seed|name|version|id"
    r"|host|port|url|path|user|username|password|token|type|title|description|author|\w+_(?:size|rate|depth|dir|path)"
)


def read(document: Any, is_json: bool = False) -> OpenedModel:
    """A JSON file may hold anything, so one that only happens to have a tree's shape is refused."""
    try:
        return opened(_tree(document, is_json))
    except NotAModel as cause:
        raise NotAModel(f"{cause}; {SHAPES}") from None


def _tree(document: Any, is_json: bool) -> Tree:
    root, about, is_named = _unwrapped(document)
    table = _table(root)
    root = next(iter(table.values())) if table else root
    if not isinstance(root, Mapping):
        raise NotAModel("it is a list. If that is a table, `treeviz fit` learns a tree from it")
    names: list[Any] = next(
        (about[key] for key in ("featurenames", "features") if isinstance(about.get(key), list)), []
    )
    records = Records(names, table)
    if not is_split(root) and (is_json or not {plain_key(key) for key in root} <= {*LABEL, "counts", "samples"}):
        _test(root)
    written = walk(root, lambda subtree: _node(subtree, records))
    tree = build(written, Origin("nested dict"))
    if is_json and not is_named and not is_split(root) and _is_settings(tree, written):
        raise NotAModel('it looks like settings or results. If it is a tree, wrap it as {"tree": ...}')
    if records.assumed:
        note("the tree does not say how it compares, so a value up to and including a threshold goes left")
    return _named(tree, about)


def _unwrapped(document: Any) -> tuple[Any, dict[str, Any], bool]:
    """The tree within any wrapper, the fields beside it, and whether the wrapper calls it a tree."""
    about: dict[str, Any] = {}
    is_named = False
    for _ in range(3):
        if isinstance(document, list) and len(document) == 1 and is_split(document[0]):
            document = document[0]
        if not isinstance(document, Mapping) or _table(document):
            about |= Fields(document).left if isinstance(document, Mapping) else {}
            break
        fields = Fields(document).left
        key = next((key for key in WRAPPERS if _may_be_root(fields.get(key))), None)
        if key is None and len(fields) == 1 and is_split(next(iter(fields.values()))):
            (key,) = fields
        if key is None or is_split(document):
            break
        document, about, is_named = fields[key], about | fields, key not in ("model", "data")
    return document, about, is_named


def _may_be_root(value: Any) -> bool:
    if isinstance(value, Mapping) and len(value) == 1:
        (branches,) = value.values()
        return (isinstance(branches, Mapping) and len(branches) > 1 and not _is_leaf(branches)) or bool(_table(value))
    return is_split(value) or bool(_table(value))


def _is_leaf(record: Mapping[Any, Any]) -> bool:
    return "counts" in record or ("samples" in record and Fields(record).find(LABEL) is not None)


def _table(document: Any) -> dict[Any, Any] | None:
    """Records by id, from a flat list of nodes or from a list for each field, as scikit-learn's `tree_` has."""
    rows = document
    if isinstance(document, Mapping):
        fields = Fields(document)
        rows = fields.left.get("nodes")
        if (sides := fields.sides()) and isinstance(first := fields.left[sides[0]], list):
            columns = {k: v for k, v in document.items() if isinstance(v, list) and len(v) == len(first)}
            columns = {k: v for k, v in columns.items() if not plain_key(k).endswith(("names", "classes"))}
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if not isinstance(rows, list) or len(rows) < 3 or not is_split(rows[0]):
        return None
    if not all(isinstance(row, Mapping) for row in rows):
        return None
    top = Fields(rows[0])
    below = top.left[top.children() or ""] if top.children() else [top.left[side] for side in top.sides() or ()]
    ids = [Fields(row).take(("id", "nodeid")) for row in rows]
    table = {index if own is None else own: row for index, (own, row) in enumerate(zip(ids, rows, strict=True))}
    links = below.values() if isinstance(below, Mapping) else below
    return table if all(is_scalar(link) and link in table for link in links) else None


def _node(subtree: Any, records: Records) -> TextNode:
    if not isinstance(subtree, Mapping):
        if subtree is None or isinstance(subtree, list | tuple | set) or getattr(subtree, "shape", None):
            raise NotAModel(f"a leaf holds {type(subtree).__name__}, not a label")
        if subtree != subtree:
            raise NotAModel("a leaf holds NaN, not a label")
        return TextNode(label_of(subtree))
    if len(subtree) > 1 or (subtree and not isinstance(next(iter(subtree.values())), Mapping)):
        return records.node(subtree)
    feature, branches = _test(subtree)
    return TextNode(text_of(feature), [(key_of(value), child) for value, child in branches.items()])


def _test(subtree: Mapping[Any, Any]) -> tuple[Any, Mapping[Any, Any]]:
    if len(subtree) != 1:
        found = f"the keys {listing(subtree, 4)}" if subtree else "an empty dict"
        raise NotAModel(f"it has {found} where one feature should be")
    ((feature, branches),) = subtree.items()
    if not isinstance(branches, Mapping) or not branches:
        raise NotAModel(f"{feature!r} has no dict of branches")
    return feature, branches


def _is_settings(tree: Tree, written: Sequence[TextNode]) -> bool:
    splits = [node.split for node in tree.nodes if node.split]
    if not all(isinstance(split, Categories) and split.other is None for split in splits):
        return False
    labels = [node.text for node in written if not node.branches]
    keys = [str(key) for node in written for key, _ in node.branches]
    kinds = {float if type(label) is int else type(label) for label in labels}
    is_stump, all_differ = len(splits) == 1, len(set(labels)) == len(labels)
    return (
        len(written[0].branches) < 2
        or len(kinds) > 1
        or bool(SECTIONS.fullmatch(str(written[0].text)) and (is_stump or all_differ))
        or 2 * sum(bool(SETTINGS.fullmatch(key)) for key in keys) > len(keys)
        or (is_stump and all_differ and kinds == {float} and not set(labels) <= {-1, *range(len(labels) + 1)})
        or (
            all_differ and all(re.search(r"://|^[~^.]*[/\d]\S*[./]", str(label)) for label in labels) and kinds == {str}
        )
    )


def _named(tree: Tree, about: Mapping[str, Any]) -> Tree:
    """With the target's and the classes' names, where they stand beside the tree."""
    target = next((about[key] for key in ("target", "targetname") if isinstance(about.get(key), str)), None)
    names: list[Any] = next(
        (about[k] for k in ("classnames", "targetnames", "classes") if isinstance(about.get(k), list)), []
    )
    codes = [label for label in tree.classes if type(label) is int and 0 <= label < len(names)]
    if codes and len(codes) == len(tree.classes) and all(isinstance(name, str) for name in names):
        tree = replace(tree, classes=tuple(names[code] for code in codes))
    return replace(tree, target=target)
