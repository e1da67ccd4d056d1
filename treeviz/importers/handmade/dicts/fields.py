"""The fields of a node that is written as a record, and the names that they usually have."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treeviz.errors import listing
from treeviz.importers.common.source import label_of
from treeviz.importers.handmade.labels.remarks import is_scalar, plain_key

# The names of each field, the likeliest first, as `plain_key` gives them.
# These say only that a node is called something, which may be its test, its answer or the branch that leads to it.
TITLE = ("name", "text", "title")
FEATURE = (
    "featurename", "attributename", "feature", "attribute", "attr", "splitfeature", "splitattribute",
    "splitattr", "spliton", "bestfeature", "featureindex", "featureidx", "featureid", "feat", "column",
    "col", "variable", "var", "field", "question", "test", "rule", "split", "特征", "属性",
)  # fmt: skip
TEST = (*FEATURE, "name", "index", "condition", "text", "title", "label")
TEST_KEYS = frozenset(TEST)
ANSWER = (
    "classname", "label", "class", "classlabel", "prediction", "predictedclass", "predict", "result",
    "decision", "output", "outcome", "leafvalue", "leaf", "answer", "category", "类别", "标签", "结果",
    "mean", "score",
)  # fmt: skip
VALUE = ("value", "val")
LABEL = (*ANSWER, *VALUE, "probability", *TITLE)
THRESHOLD = ("threshold", "thresh", "splitvalue", "splitval", "splitpoint", "cutoff", "cut", "阈值", "划分点")
OPERATOR = ("operator", "op", "comparison", "comparator", "decisiontype")
CHILDREN = ("children", "branches", "childs", "subtrees", "edges", "childnodes", "nodes", "子节点", "分支")
BRANCH = (
    "branch", "edge", "edgelabel", "branchvalue", "attributevalue", "attrvalue", "featurevalue", "when",
    "condition", "answer", "value",
)  # fmt: skip
CHILD = ("node", "child", "subtree", "tree", "next")
SIDES = [(f"left{end}", f"right{end}") for end in ("", "child", "node", "branch", "tree", "subtree")]
SIDES += [("childrenleft", "childrenright"), ("leftchildren", "rightchildren"), ("lnode", "rnode"), ("左", "右")]
YES_NO = [(f"true{end}", f"false{end}") for end in ("", "branch", "child")] + [("yes", "no"), ("iftrue", "iffalse")]
PAIRS = (*SIDES, *YES_NO)
IDENTIFIER = ("id", "nodeid")
LEAF_FLAG = ("isleaf", "leaf", "terminal", "isterminal")


class Fields:
    """A record's fields that hold something, under plain keys. `rest` has those that have not been taken."""

    def __init__(self, record: Mapping[Any, Any]) -> None:
        self.names = {plain_key(name): name for name in record}
        self.rest = {key: record[name] for key, name in self.names.items() if not is_missing(record[name])}

    def find(self, keys: Iterable[str]) -> str | None:
        """The first of these keys that holds a text, a number or a truth value."""
        for key in keys:
            if key in self.rest and is_scalar(self.rest[key]):
                return key
        return None

    def take(self, keys: Iterable[str]) -> Any:
        """The value of the key that `find` gives, which is then no longer among the rest; or None."""
        key = self.find(keys)
        return None if key is None else label_of(self.rest.pop(key))

    def children(self) -> str | None:
        """The key of a dict or list of children."""
        for key in CHILDREN:
            if key in self.rest and isinstance(self.rest[key], Mapping | list | tuple) and self.rest[key]:
                return key
        return None

    def sides(self) -> tuple[str, str] | None:
        """The keys of a first and a second child."""
        for first, second in PAIRS:
            if first in self.rest and second in self.rest:
                return first, second
        return None

    def listed(self, keys: Sequence[str] | None = None) -> str:
        """These keys, or all, as they were written, for a message."""
        return listing(self.names.values() if keys is None else map(self.names.get, keys), 6)


def is_missing(value: Any) -> bool:
    """Whether a value is None, or the NaN that pandas writes for it."""
    return value is None or (isinstance(value, float) and value != value)


def is_split(record: Any) -> bool:
    """Whether something is a record with a feature and children."""
    if not isinstance(record, Mapping) or TEST_KEYS.isdisjoint(map(plain_key, record)):
        return False
    fields = Fields(record)
    return bool(fields.find(TEST) and (fields.children() or fields.sides()))
