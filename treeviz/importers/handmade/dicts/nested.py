"""Trees as dicts and JSON: the `{feature: {value: subtree or label}}` of ID3 tutorials, and nodes as records."""

import re
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError, NotAModel, listing
from treeviz.importers.common.source import OpenedModel, label_of, text_of
from treeviz.importers.handmade.dicts.branches import Wrapped, key_of
from treeviz.importers.handmade.dicts.documents import Document, is_tagged_split, unwrapped
from treeviz.importers.handmade.dicts.fields import FEATURE, LABEL, OPERATOR, Fields, is_split
from treeviz.importers.handmade.dicts.records import Records, leaf_label
from treeviz.importers.handmade.labels.conditions import ANSWERS
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, walk
from treeviz.importers.handmade.labels.remarks import STATISTICS, is_scalar, plain_key
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories
from treeviz.model.tree import Tree
from treeviz.notes import note, warn

SHAPES = (
    'a tree is {"outlook": {"sunny": "no", "rain": {...}}}, or {"feature": "outlook", "children": {"sunny": '
    '{"label": "no"}, ...}}, or {"feature": "age", "threshold": 30, "left": ..., "right": ...}'
)
# Under such a key, a dict of numbers may be a leaf's classes as well as a split's branches.
COUNTS = re.compile("(?:class)?(?:counts|distribution|probabilities)")


class Place(NamedTuple):
    """A subtree that is still to be read."""

    content: Any
    # Below a record every node is one, so a dict with one key is never a feature with its branches.
    is_under_record: bool = False
    is_root: bool = False


def read(content: Any, must_be_evident: bool = False) -> OpenedModel:
    """The tree in a dict or a list. With `must_be_evident`, one that could as well be settings raises NotAModel."""
    is_meant = False
    try:
        document = unwrapped(content)
        is_meant = _is_meant_as_tree(document)
        return opened(_tree(document, must_be_evident and not is_meant))
    except NotAModel as cause:
        if is_meant:
            raise ModelError(str(cause)) from None
        raise NotAModel(f"{cause}; {SHAPES}") from None


def _is_meant_as_tree(document: Document) -> bool:
    """Whether its keys say that it is a decision tree, so that a fault in it is damage."""
    if is_split(document.root):
        return Fields(document.root).find(FEATURE) is not None
    return document.is_declared and is_tagged_split(document.root)


def _tree(document: Document, must_be_evident: bool) -> Tree:
    root, about = document.root, document.about
    if not isinstance(root, Mapping):
        raise NotAModel("it is a list. If that is a table, `treeviz fit` learns a tree from it")
    if not is_split(root) and not _is_lone_leaf(root):
        _test(root)
    reader = _Reader(Records(_take_list(about, ("featurenames", "features")), document.table))
    written = walk(Place(root, is_root=True), reader.node, attrgetter("content"))
    reader.refuse_mixed_leaves()
    if isinstance(about.rest.get("task"), str) and about.rest["task"] == "regression":
        written = [node._replace(task="regression") for node in written]
    about.take(["task"])
    if key := about.find(OPERATOR):
        raise NotAModel(f"its {about.listed([key])} stands beside the tree; give it to each split")
    tree = build(written, Origin("nested dict"))
    if must_be_evident and not (document.is_declared or is_split(root) or _is_evident(tree)):
        raise NotAModel('it could as well be settings or results. If it is a tree, wrap it as {"tree": ...}')
    tree = _named(tree, about)
    reader.records.report()
    _report_unread(about)
    return tree


def _is_lone_leaf(root: Mapping[Any, Any]) -> bool:
    """Whether a whole tree is one leaf, as `show --as dict` writes it."""
    answers = root.keys() - {"counts", "samples"}
    return len(answers) == 1 and plain_key(key := answers.pop()) in LABEL and is_scalar(root[key])


def _is_evident(tree: Tree) -> bool:
    """Whether a tree in the textbook's notation has something that settings and results lack."""
    splits = [node.split for node in tree.nodes if node.split]
    if any(not isinstance(split, Categories) or split.other is not None for split in splits):
        return True
    if len(tree.nodes[0].children) < 2:
        return False
    says_yes_or_no = all(isinstance(label, str) and label.lower() in ANSWERS for label in tree.classes)
    return len(splits) > 1 or (len(tree.classes) > 1 and says_yes_or_no)


class _Reader:
    """Reads each node in whichever notation it has."""

    def __init__(self, records: Records) -> None:
        self.records = records
        # The answer of a leaf in the textbook's notation, for text and for numbers.
        self._bare: dict[bool, Any] = {}

    def node(self, place: Place) -> TextNode:
        content, remarks = place.content, []
        if isinstance(content, Wrapped):
            content, remarks = content.child, self.records.remarks(content.fields)
        if not isinstance(content, Mapping):
            label = leaf_label(content)
            if not place.is_under_record and not isinstance(label, bool):
                self._bare.setdefault(isinstance(label, str), label)
            return TextNode(label, remarks=remarks)
        record = _record(content, place)
        if record is None:
            feature, branches = _test(content)
            name = self.records.feature(label_of(feature)) if self.records.feature_names else text_of(feature)
            return TextNode(name, [(key_of(value), Place(child)) for value, child in branches.items()])
        node = self.records.node(record)
        below = [(key, Place(child, is_under_record=True)) for key, child in node.branches]
        return node._replace(branches=below, remarks=[*node.remarks, *remarks])

    def refuse_mixed_leaves(self) -> None:
        """A leaf's record whose keys are not known looks just like a split into a text and a number."""
        if len(self._bare) > 1:
            raise NotAModel(
                f"its leaves mix text and numbers, as {listing(self._bare.values())}. "
                f'If both are classes, write a number as {{"label": {self._bare[False]}}}'
            )


def _record(content: Mapping[Any, Any], place: Place) -> Mapping[Any, Any] | None:
    """The record that a dict is, or that it wraps in a tag such as "Leaf"; None for a feature with its branches."""
    if not content:
        return None
    key, inner = next(iter(content.items()))
    if len(content) > 1 or not isinstance(inner, Mapping):
        return content
    # Neither a tuple of categories nor a condition is the name of a field.
    for name in inner:
        if isinstance(name, tuple) or (isinstance(name, str) and name.startswith(("<", ">"))):
            return None
    numbers = [name for name, value in inner.items() if is_scalar(value) and type(label_of(value)) in (int, float)]
    may_be_counts = len(numbers) == len(inner) and COUNTS.fullmatch(plain_key(key))
    if place.is_under_record:
        return content if may_be_counts else inner
    if may_be_counts and not place.is_root:
        raise NotAModel(f'{key!r} may be a feature or the classes of a leaf; if it is a leaf, give it a "label" too')
    is_counted = any(STATISTICS.get(plain_key(name)) == "samples" for name in numbers)
    is_leaf = is_counted and any(plain_key(name) in LABEL for name in inner)
    return inner if is_leaf or is_tagged_split(content) else None


def _test(subtree: Mapping[Any, Any]) -> tuple[Any, Mapping[Any, Any]]:
    """The feature and the branches of a node in the textbook's notation."""
    if len(subtree) != 1:
        found = f"the keys {listing(subtree, 4)}" if subtree else "an empty dict"
        raise NotAModel(f"it has {found} where one feature should be")
    ((feature, branches),) = subtree.items()
    if not isinstance(branches, Mapping) or not branches:
        raise NotAModel(f"{feature!r} has no dict of branches")
    return feature, branches


def _take_list(about: Fields, keys: Sequence[str]) -> list[Any]:
    """The names under the first of these keys that has a list of them."""
    for key in keys:
        names: Any = about.rest.get(key)
        names = names.tolist() if hasattr(names, "tolist") else names
        if isinstance(names, list | tuple) and all(map(is_scalar, names)):
            del about.rest[key]
            return list(map(label_of, names))
    return []


def _named(tree: Tree, about: Fields) -> Tree:
    """The tree with the names of its target and classes, where they stand beside it."""
    if (target := about.take(("target", "targetname"))) is not None:
        tree = replace(tree, target=str(target))
    names = _take_list(about, ("classnames", "targetnames", "classes"))
    codes = [int(label) for label in tree.classes if type(label) in (int, float) and float(label).is_integer()]
    if not names or len(codes) < len(tree.classes) or set(tree.classes) <= set(names):
        return tree
    if unnamed := [code for code in codes if not 0 <= code < len(names)]:
        raise ModelError(f"a leaf has the class {unnamed[0]}, and its {len(names)} class names are numbered from 0")
    return replace(tree, classes=tuple(names[code] for code in codes))


def _report_unread(about: Fields) -> None:
    """A number beside a tree is a score or a setting. A dict or a list may be an encoder that the tree needs."""
    if about.rest:
        tell = note if all(map(is_scalar, about.rest.values())) else warn
        tell(f"left out what stands beside the tree: {about.listed(list(about.rest))}")
