"""Nodes as records with named fields, in the shapes that home-made learners save."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

from treeviz.errors import ModelError, NotAModel, listing
from treeviz.importers.common.source import at, label_of, text_of
from treeviz.importers.handmade.labels.conditions import OPPOSITE, SYMBOLS, Key, asks_yes_or_no
from treeviz.importers.handmade.labels.nodes import Task, TextNode
from treeviz.importers.handmade.labels.remarks import Remark, plain_key, remark

# The usual names of each field, the likeliest first, without case, spaces or underscores.
FEATURE = (
    "featurename", "attributename", "feature", "attribute", "attr", "splitfeature", "splitattribute",
    "splitattr", "spliton", "bestfeature", "featureindex", "featureidx", "featureid", "feat", "column",
    "col", "variable", "var", "field", "question", "test", "rule", "split", "特征", "属性", "name", "index",
    "condition", "text", "title", "label",
)  # fmt: skip
LABEL = (
    "classname", "label", "class", "classlabel", "prediction", "predictedclass", "predict", "result",
    "decision", "output", "outcome", "leafvalue", "leaf", "answer", "category", "类别", "标签", "结果",
    "mean", "score", "value", "val", "name", "text", "title",
)  # fmt: skip
THRESHOLD = ["threshold", "thresh", "splitvalue", "splitval", "splitpoint", "cutoff", "cut", "阈值", "划分点"]
OPERATOR = ["operator", "op", "comparison"]
CHILDREN = ["children", "branches", "childs", "subtrees", "edges", "childnodes", "nodes", "子节点", "分支"]
BRANCH = (
    "branch", "edge", "edgelabel", "branchvalue", "attributevalue", "attrvalue", "featurevalue", "when",
    "condition", "answer", "value",
)  # fmt: skip
CHILD = ["node", "child", "subtree", "tree", "next"]
SIDES = [(f"left{end}", f"right{end}") for end in ("", "child", "node", "branch", "tree", "subtree")]
SIDES += [("childrenleft", "childrenright"), ("lnode", "rnode"), ("左", "右")]
ANSWERS = [(f"true{end}", f"false{end}") for end in ("", "branch", "child")] + [("yes", "no"), ("iftrue", "iffalse")]
# Fields that say nothing to a reader of the figure.
STRUCTURE = {"id", "nodeid", "depth", "level", "parent", "type", "isleaf", "leaf", "terminal", "isterminal"}
TESTING = {*FEATURE, *THRESHOLD, *OPERATOR, *(side for pair in SIDES for side in pair)}
TASKS: dict[str, Task] = {"mean": "regression", "score": "score", "label": "classification", "class": "classification"}


class Fields:
    """A record's fields that hold something, under plain keys. Each can be taken once."""

    def __init__(self, record: Mapping[Any, Any]) -> None:
        self.names = {plain_key(name): name for name in record}
        self.left = {key: record[name] for key, name in self.names.items() if record[name] is not None}

    def find(self, keys: Sequence[str]) -> str | None:
        return next((key for key in keys if key in self.left and is_scalar(self.left[key])), None)

    def take(self, keys: Sequence[str]) -> Any:
        return self.left.pop(self.find(keys) or "", None)

    def children(self) -> str | None:
        return next((k for k in CHILDREN if isinstance(self.left.get(k), Mapping | list) and self.left[k]), None)

    def sides(self) -> tuple[str, str] | None:
        return next((pair for pair in (*SIDES, *ANSWERS) if all(side in self.left for side in pair)), None)

    def remarks(self) -> list[Remark]:
        found = []
        for key, value in self.left.items():
            shown = f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else value
            if key == "notes" and isinstance(value, list):
                found += [Remark("", None, str(line)) for line in value]
            elif key not in STRUCTURE and (is_scalar(value) or _is_flat(value)):
                one = remark(key, value, f"{self.names[key]} = {shown}")
                found += [one] if one.key or is_scalar(value) else []
        return found


class Unlabelled(NotAModel):
    """Branches that nothing tells apart, as in a family tree or a table of contents."""


class Records:
    """Reads one record at a time. With `table`, children are ids of its records."""

    def __init__(self, feature_names: Sequence[Any] = (), table: Mapping[Any, Any] | None = None) -> None:
        self.feature_names, self.table = feature_names, table
        # Whether some test did not say which side its threshold belongs to.
        self.assumed = False

    def node(self, record: Mapping[Any, Any]) -> TextNode:
        fields = Fields(record)
        sides, key = fields.sides(), fields.children()
        if sides and self.table is not None and fields.left[sides[0]] == -1:
            sides = None
        if not sides and not key:
            return _leaf(fields)
        below = fields.left.pop(key) if key else [fields.left.pop(side) for side in sides or ()]
        if self.table is not None:
            below = (
                {branch: self.table[child] for branch, child in below.items()}
                if isinstance(below, Mapping)
                else [self.table[child] for child in below]
            )
        if (feature := fields.take(FEATURE)) is None:
            raise NotAModel(f"a node with the keys {listing(record, 6)} names no feature")
        name = self._name(label_of(feature))
        if isinstance(below, Mapping) and fields.find(THRESHOLD) and (pair := Fields(below).sides()):
            sides, below = pair, [Fields(below).left[side] for side in pair]
        elif key:
            sides = None
        if isinstance(below, Mapping):
            branches = [(key_of(value), child) for value, child in below.items()]
        elif not sides and not fields.find(THRESHOLD) and (labelled := _labelled(below, name)):
            branches = labelled
        elif len(below) == 2:
            branches = list(zip(self._two_ways(name, fields, sides), below, strict=True))
        else:
            raise Unlabelled(f"the children of {name!r} do not say which values lead to them")
        for unused in FEATURE[:-3]:
            fields.left.pop(unused, None)
        return TextNode(name, branches, fields.remarks())

    def _name(self, feature: Any) -> str:
        if type(feature) is not int:
            return text_of(feature)
        return str(at(self.feature_names, feature)) if len(self.feature_names) else f"X[{feature}]"

    def _two_ways(self, name: str, fields: Fields, sides: tuple[str, str] | None) -> Sequence[Key]:
        """The conditions of a first and a second child."""
        if asks_yes_or_no(name):
            return "yes", "no"
        sign = str(fields.take(OPERATOR) or "").strip()
        key = next((key for key in (*THRESHOLD, *(("value", "val") if sides else ())) if key in fields.left), "")
        if not key or (key not in THRESHOLD and not is_scalar(fields.left[key])):
            if sides in ANSWERS:
                return "yes", "no"
            raise Unlabelled(f"{name!r} has no threshold, and its children do not say which values lead to them")
        value = fields.left.pop(key)
        if not is_scalar(value) or isinstance(label_of(value), str | bool) or sign in ("=", "==", "!=", "in"):
            if sign in SYMBOLS:
                return f"{SYMBOLS[sign]} {value}", f"{OPPOSITE[SYMBOLS[sign]]} {value}"
            names = (value,) if is_scalar(value) else tuple(value)
            return ((...,), names) if sign in ("!=", "not in") else (names, (...,))
        if not isfinite(value):
            raise ModelError(f"the threshold of {name!r} is {value}")
        if sign not in SYMBOLS and (sign or sides in ANSWERS):
            raise ModelError(f'{name!r} does not say how it is compared with {value}; add "operator": "<=" or ">="')
        self.assumed |= not sign
        sign = SYMBOLS.get(sign, "<=")
        return f"{sign} {float(value)!r}", f"{OPPOSITE[sign]} {float(value)!r}"


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | bytes | int | float) or getattr(value, "shape", None) == ()


def is_split(record: Any) -> bool:
    """Whether something is a record with a feature and children."""
    if not isinstance(record, Mapping):
        return False
    fields = Fields(record)
    return bool(fields.find(FEATURE) and (fields.children() or fields.sides()))


def key_of(value: Any) -> Key:
    if isinstance(value, frozenset):
        return tuple(sorted(value, key=str))
    return value if isinstance(value, tuple) else (value,) if value is None or value is ... else text_of(value)


def _is_flat(value: Any) -> bool:
    """Whether a field may be class counts, which scikit-learn wraps in a second list."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]
    members = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else [None]
    return all(map(is_scalar, members))


def _leaf(fields: Fields) -> TextNode:
    # "leaf": true marks a leaf, unless it is all that the record says.
    flag = fields.left.pop("leaf") if isinstance(fields.left.get("leaf"), bool) else None
    key = fields.find(LABEL)
    label = fields.take(LABEL)
    fields.left = {key: value for key, value in fields.left.items() if key not in TESTING}
    if fields.left.pop("truncated", False) is True:
        return TextNode("", remarks=fields.remarks(), truncated=True)
    remarks = fields.remarks()
    counts = next((one.value for one in remarks if one.key == "counts"), None)
    if label is None and isinstance(counts, list) and len(counts) == 1:
        return TextNode(counts[0], remarks=[one for one in remarks if one.key != "counts"], task="regression")
    if label is None and counts:
        label = max(counts, key=counts.__getitem__) if isinstance(counts, dict) else counts.index(max(counts))
    if label is None and not fields.left:
        label = flag
    if label is None or label != label:
        raise NotAModel(f"a leaf with the keys {listing(fields.names.values(), 6)} has no label")
    return TextNode(label_of(label), remarks=remarks, task=TASKS.get(key or ""))


def _labelled(children: Sequence[Any], name: str) -> list[tuple[Key, Any]] | None:
    """The branches of a list of children that each say what leads to them."""
    if all(isinstance(child, list | tuple) and len(child) == 2 for child in children):
        return [(key_of(tuple(value) if isinstance(value, list) else value), child) for value, child in children]
    if not all(isinstance(child, Mapping) for child in children):
        return None
    records = [Fields(child) for child in children]
    inner = [next((own.left[key] for key in CHILD if key in own.left), None) for own in records]
    # As drawn for d3, a value is a node of its own, with one child.
    lone = [own.left.get(own.children() or "") for own in records]
    if all(isinstance(own, list) and len(own) == 1 for own in lone) and not any(own.find(BRANCH) for own in records):
        inner = [own[0] for own in lone if own]
    if all(child is not None for child in inner) and all(own.find((*BRANCH, "label", "name")) for own in records):
        return [(key_of(own.take((*BRANCH, "label", "name"))), one) for own, one in zip(records, inner, strict=True)]
    key = next((key for key in BRANCH if all(own.find([key]) for own in records)), None)
    if key is None or (key == "value" and asks_yes_or_no(name)):
        return None
    # A value under a name is a size, as in a treemap, unless it is text.
    if key == "value" and all(
        own.left.keys() <= {"name", "value"} and own.left[key] != str(own.left[key]) for own in records
    ):
        return None
    return [
        (key_of(own.left[key]), {field: value for field, value in child.items() if field != own.names[key]})
        for own, child in zip(records, children, strict=True)
    ]
