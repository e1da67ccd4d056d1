"""XGBoost's dumps as text and as JSON, and its own DOT. They hold no objective, classes or base score."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from treeviz.errors import ModelError
from treeviz.importers.common.columns import FLAG
from treeviz.importers.common.source import OpenedModel, numbered
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Categories, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Node, Tree, in_preorder

# A tree's nodes by id, in the words of the JSON dump.
Records = dict[int, dict[str, Any]]

HEADING = re.compile(r"(?m)^booster\[\d+\]:")
LINE = re.compile(r"(\d+):(?:\[(.*)\] (yes=.*)|(leaf=.*))")
FIELD = re.compile(r"\b(yes|no|missing|leaf|gain|cover)=(\[[^\]\[]*+\]|[^,\s]++)")
DOT_NODE = re.compile(r'(?m)^ *+(\d++) \[ label="([^"]*+)"')
DOT_EDGE = re.compile(r'(?m)^ *+(\d++) -> (\d++) \[label="(yes|no)(, missing)?"')
OBSTACLE = "a dump's lack of the objective and the base score, which the file that save_model writes has"


def from_text(text: str) -> OpenedModel:
    blocks = HEADING.split(text)[1:] or [text]
    return _source(len(blocks), lambda index: _text_records(blocks[index]))


def from_list(dump: Sequence[Any]) -> OpenedModel:
    """What `dump_model` writes as JSON, or the list of strings that `get_dump` returns in either format."""

    def records(index: int) -> Records:
        own = dump[index]
        if isinstance(own, str) and not own.lstrip().startswith("{"):
            return _text_records(own)
        return _json_records(json.loads(own) if isinstance(own, str) else own)

    return _source(len(dump), records)


def from_dot(text: str) -> OpenedModel:
    records: Records = {}
    for key, label in DOT_NODE.findall(text):
        first, _, rest = label.replace("\r", "").partition("\n")
        records[int(key)] = _fields(label) if first.startswith("leaf=") else _test(first) | _fields(rest)
    for parent, child, answer, missing in DOT_EDGE.findall(text):
        records[int(parent)].update(dict.fromkeys([answer, "missing"] if missing else [answer], child))
    # It does not say which of the model's trees it is.
    return _source(1, lambda _: records)


def _fields(text: str) -> dict[str, Any]:
    return {key: value.strip("[]").split(",") if value[0] == "[" else value for key, value in FIELD.findall(text)}


def _test(text: str) -> dict[str, Any]:
    name, found, codes = text.rpartition(":{")
    if found and text.endswith("}"):
        return {"split": name, "split_condition": [int(code) for code in codes[:-1].split(",")]}
    name, found, number = text.rpartition("<")
    return {"split": name, "split_condition": float(number)} if found else {"split": text}


def _text_records(block: str) -> Records:
    records: Records = {}
    for line in filter(None, map(str.strip, block.split("\n"))):
        if not (found := LINE.fullmatch(line)):
            raise ModelError(f"{line[:60]!r} is not a line of an XGBoost dump")
        _add(records, found[1], _fields(found[4]) if found[4] else _test(found[2]) | _fields(found[3]))
    return records


def _json_records(root: Mapping[str, Any]) -> Records:
    records: Records = {}
    pending = [root]
    while pending:
        record = pending.pop()
        _add(records, record["nodeid"], dict(record))
        pending += record.get("children", ())
    return records


def _add(records: Records, key: Any, record: dict[str, Any]) -> None:
    if records.setdefault(int(key), record) is not record:
        raise ModelError(
            f"it has two nodes numbered {key} in one tree; start each tree with a line such as booster[0]:"
        )


def _source(count: int, records: Callable[[int], Records]) -> OpenedModel:
    trees = [records(index) for index in range(count)]
    everything = [record for tree in trees for record in tree.values()]
    features = _features(record for record in everything if "leaf" not in record)
    leaf = next((record["leaf"] for record in everything if "leaf" in record), 0)
    # As in a saved model, a side that differs among a feature's splits was learned from missing values.
    sides = {(own["split"], own["missing"] == own["yes"]) for own in everything if "missing" in own}
    marked = {name for name, side in sides if (name, not side) in sides}

    @cache
    def combine(output: int) -> Combination:
        return Combination(in_turn(count, output=output), "sum", importance="mean_gain", obstacle=OBSTACLE)

    def read_member(index: int, output: int) -> Tree:
        nodes = in_preorder({key: _node(key, own, output, marked) for key, own in trees[index].items()})
        origin = Origin("XGBoost", member=Member(index, count) if count > 1 else None)
        return Tree(task="score", features=features, origin=origin, nodes=nodes)

    is_named = not _are_numbered(feature.name for feature in features)
    coded = frozenset(feature.name for feature in features if feature.categories and is_named)
    return OpenedModel(read_member, count, len(leaf) if isinstance(leaf, list) else 1, coded, False, combine)


def _are_numbered(names: Iterable[str]) -> bool:
    return all(re.fullmatch(r"f(0|[1-9]\d*)", name) for name in names)


def _features(tests: Iterable[Mapping[str, Any]]) -> tuple[Feature, ...]:
    """In the order of their first tests; or, where they are f0, f1, ..., all of those up to the last that is tested."""
    features: dict[str, Feature] = {}
    codes: dict[str, set[int]] = {}
    for test in tests:
        name, condition = test["split"], test.get("split_condition")
        if isinstance(condition, list):
            codes.setdefault(name, set()).update(condition)
        elif condition is None:
            features[name] = Feature(name, "numeric", notation=FLAG)
        features.setdefault(name, Feature(name, "numeric"))
    features |= {name: Feature(name, "categorical", tuple(map(str, sorted(own)))) for name, own in codes.items()}
    if features and _are_numbered(features):
        names = numbered(max(int(name[1:]) for name in features) + 1, "f")
        return tuple(features.get(name) or Feature(name, "numeric") for name in names)
    return tuple(features.values())


def _node(key: int, record: Mapping[str, Any], output: int, marked: set[str]) -> Node:
    gain, hessian = (float(record[name]) if name in record else None for name in ("gain", "cover"))
    if "leaf" in record:
        value = record["leaf"][output] if isinstance(record["leaf"], list) else record["leaf"]
        return Node(key, value=float(value), hessian=hessian, source_id=key)
    name, condition = record["split"], record.get("split_condition")
    children = yes, no = int(record["yes"]), int(record["no"])
    missing = int(record.get("missing", no))
    split: Split
    if isinstance(condition, list):
        children = no, yes
        split = Categories(name, ((), tuple(map(str, condition))), children.index(missing), name in marked, other=0)
    else:
        if condition is None:
            # A flag's "no" is only the side of missing values. The child with the lower number takes the zeros.
            children, condition = (min(children), max(children)), 1
        split = Threshold(name, to_float32(condition), children.index(missing), name in marked, None, "<", "float32")
    return Node(key, split, children, loss_gain=gain, hessian=hessian, source_id=key)
