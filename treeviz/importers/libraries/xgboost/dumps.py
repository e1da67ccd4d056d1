"""XGBoost's dumps as text and as JSON, and its own DOT. They hold no objective, classes or base score."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry, item, number, numbers, parsed_json, shaped
from treeviz.importers.common.columns import FLAG
from treeviz.importers.common.source import DUMPED_FLAG, OpenedModel, numbered
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Categories, Split, Threshold, to_float32
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature, Node, Tree, in_preorder

HEADING = re.compile(r"(?m)^booster\[\d+\]:")
LINE = re.compile(r"(\d+):(?:\[(.*)\] (yes=.*)|(leaf=.*))")
FIELD = re.compile(r"\b(yes|no|missing|leaf|gain|cover)=(\[[^\]\[]*+\]|[^,\s]++)")
DOT_NODE = re.compile(r'(?m)^ *+(\d++) \[ label="([^"]*+)"')
DOT_EDGE = re.compile(r'(?m)^ *+(\d++) -> (\d++) \[label="(yes|no)(, missing)?"')
NO_ANSWERS = tuple(Treatment("category", "invalid", category=side) for side in DUMPED_FLAG)
OBSTACLE = "a dump's lack of the objective and the base score, which the file that save_model writes has"


class Leaf(Struct):
    leaf: float | list[float]
    gain: float | None = None
    cover: float | None = None


class Test(Struct):
    """A node that splits, in the words of the JSON dump. A flag's has no condition."""

    split: str
    yes: int
    no: int
    missing: int | None = None
    split_condition: float | list[int] | None = None
    gain: float | None = None
    cover: float | None = None

    @property
    def missing_child(self) -> int:
        # A text or JSON dump calls a flag's side for missing values "no".
        return self.no if self.missing is None else self.missing


class Nesting(Struct):
    nodeid: int
    children: list[Any] = []


# A tree's nodes by id.
Records = dict[int, Leaf | Test]


def from_text(text: str) -> OpenedModel:
    return _source([_text_records(block) for block in HEADING.split(text)[1:] or [text]])


def from_list(dump: Sequence[Any]) -> OpenedModel:
    """What `dump_model` writes as JSON, or the list of strings that `get_dump` returns in either format."""
    return _source(list(map(_listed_records, dump)))


def from_dot(text: str) -> OpenedModel:
    """One tree. The drawing does not say which of the model's trees it is."""
    fields: dict[int, dict[str, Any]] = {}
    for key, label in DOT_NODE.findall(text):
        first, _, rest = label.replace("\r", "").partition("\n")
        fields[number(key, int)] = _fields(label) if first.startswith("leaf=") else _test(first) | _fields(rest)
    for parent, child, answer, missing in DOT_EDGE.findall(text):
        sides = [answer, "missing"] if missing else [answer]
        entry(fields, number(parent, int), "node").update(dict.fromkeys(sides, child))
    return _source([{key: _record(own) for key, own in fields.items()}])


def _fields(text: str) -> dict[str, Any]:
    return {key: value.strip("[]").split(",") if value[0] == "[" else value for key, value in FIELD.findall(text)}


def _test(text: str) -> dict[str, Any]:
    name, found, codes = text.rpartition(":{")
    if found and text.endswith("}"):
        return {"split": name, "split_condition": numbers(codes[:-1].split(","), int)}
    name, found, threshold = text.rpartition("<")
    return {"split": name, "split_condition": number(threshold, float)} if found else {"split": text}


def _record(fields: Mapping[str, Any]) -> Leaf | Test:
    if "leaf" in fields:
        return shaped(fields, Leaf)
    test = shaped(fields, Test)
    if test.missing_child not in (test.yes, test.no):
        raise damaged(f"missing values go to node {test.missing}, which is neither {test.yes} nor {test.no}")
    return test


def _listed_records(tree: Any) -> Records:
    if not isinstance(tree, str):
        return _json_records(tree)
    return _json_records(parsed_json(tree)) if tree.lstrip().startswith("{") else _text_records(tree)


def _text_records(block: str) -> Records:
    records: Records = {}
    for line in filter(None, map(str.strip, block.split("\n"))):
        if not (found := LINE.fullmatch(line)):
            raise ModelError(f"{line[:60]!r} is not a line of an XGBoost dump")
        _add(records, number(found[1], int), _fields(found[4]) if found[4] else _test(found[2]) | _fields(found[3]))
    return records


def _json_records(root: Any) -> Records:
    records: Records = {}
    pending = [root]
    while pending:
        fields = pending.pop()
        nesting = shaped(fields, Nesting)
        _add(records, nesting.nodeid, fields)
        pending += nesting.children
    return records


def _add(records: Records, key: int, fields: Mapping[str, Any]) -> None:
    if key in records:
        raise ModelError(
            f"it has two nodes numbered {key} in one tree; start each tree with a line such as booster[0]:"
        )
    records[key] = _record(fields)


def _source(trees: Sequence[Records]) -> OpenedModel:
    everything = [record for tree in trees for record in tree.values()]
    tests = [record for record in everything if isinstance(record, Test)]
    # Where a flag's missing values go right, its 1s do too if it was dense, and go left if it was sparse.
    unclear = {own.split for own in tests if own.split_condition is None and own.missing_child == max(own.yes, own.no)}
    features = _features(tests, unclear)
    # Once missing values go left too, "yes" need not be one value of the flag, whatever the user says that it is.
    left = {own.split for own in tests if own.split in unclear and own.yes > own.no}
    features = tuple(replace(own, treatments=NO_ANSWERS) if own.name in left else own for own in features)
    leaf = next((record.leaf for record in everything if isinstance(record, Leaf)), 0)
    # As in a saved model, a side that differs among a feature's splits was learned from missing values.
    sides = {(own.split, own.missing == own.yes) for own in tests if own.missing is not None}
    marked = {name for name, side in sides if (name, not side) in sides}
    count = len(trees)

    @cache
    def combine(output: int) -> Combination:
        return Combination(in_turn(count, output=output), "sum", importance="mean_gain", obstacle=OBSTACLE)

    def read_member(index: int, output: int) -> Tree:
        nodes = {
            key: _leaf(key, own, output) if isinstance(own, Leaf) else _inner(key, own, marked, unclear)
            for key, own in trees[index].items()
        }
        origin = Origin("XGBoost", member=Member(index, count) if count > 1 else None)
        return Tree(task="score", features=features, origin=origin, nodes=in_preorder(nodes))

    is_named = not _are_numbered(feature.name for feature in features)
    coded = frozenset(feature.name for feature in features if feature.categories and is_named) | unclear
    outputs = max(1, len(leaf)) if isinstance(leaf, list) else 1
    return OpenedModel(read_member, count, outputs, coded, False, combine)


def _are_numbered(names: Iterable[str]) -> bool:
    return all(re.fullmatch(r"f(0|[1-9]\d*)", name) for name in names)


def _features(tests: Iterable[Test], unclear: Iterable[str]) -> tuple[Feature, ...]:
    """The features in the order of their first tests. If they are f0, f1 and so on, all up to the last one tested."""
    features: dict[str, Feature] = {}
    codes: dict[str, set[int]] = {}
    for test in tests:
        name = test.split
        if isinstance(test.split_condition, list):
            codes.setdefault(name, set()).update(test.split_condition)
        elif test.split_condition is None:
            features[name] = Feature(name, "numeric", notation=FLAG)
        features.setdefault(name, Feature(name, "numeric"))
    features |= {name: Feature(name, "categorical", tuple(map(str, sorted(own)))) for name, own in codes.items()}
    features |= {name: Feature(name, "categorical", DUMPED_FLAG) for name in unclear}
    if features and _are_numbered(features):
        names = numbered(max(number(name[1:], int) for name in features) + 1, "f")
        return tuple(features.get(name) or Feature(name, "numeric") for name in names)
    return tuple(features.values())


def _leaf(key: int, record: Leaf, output: int) -> Node:
    value = item(record.leaf, output, "output") if isinstance(record.leaf, list) else record.leaf
    return Node(key, value=value, hessian=record.cover, source_id=key)


def _inner(key: int, test: Test, marked: set[str], unclear: set[str]) -> Node:
    name, condition = test.split, test.split_condition
    children = test.yes, test.no
    split: Split
    if isinstance(condition, list):
        children = test.no, test.yes
        missing = children.index(test.missing_child)
        split = Categories(name, ((), tuple(map(str, condition))), missing, name in marked, other=0)
    elif condition is None and name in unclear:
        yes, no = DUMPED_FLAG
        split = Categories(name, ((yes,), (no,)), children.index(test.missing_child))
    else:
        if condition is None:
            # Missing values go left, so the 1s go right. The left child has the lower number.
            children = min(children), max(children)
            condition = 1.0
        missing = children.index(test.missing_child)
        split = Threshold(name, to_float32(condition), missing, name in marked, None, "<", "float32")
    return Node(key, split, children, loss_gain=test.gain, hessian=test.cover, source_id=key)
