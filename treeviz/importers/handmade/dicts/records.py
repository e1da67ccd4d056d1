"""Nodes as records with named fields, in the shapes that home-made learners save."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from treeviz.errors import ModelError, NotAModel, listing
from treeviz.importers.common.source import label_of, text_of
from treeviz.importers.handmade.dicts import branches
from treeviz.importers.handmade.dicts.fields import (
    ANSWER,
    CHILDREN,
    FEATURE,
    IDENTIFIER,
    LABEL,
    LEAF_FLAG,
    OPERATOR,
    PAIRS,
    TEST,
    THRESHOLD,
    TITLE,
    VALUE,
    Fields,
    is_missing,
)
from treeviz.importers.handmade.labels.conditions import asks_yes_or_no
from treeviz.importers.handmade.labels.nodes import POSITION, Task, TextNode
from treeviz.importers.handmade.labels.remarks import NODE_NAME, Remark, is_scalar, plain_key, plain_note, remark
from treeviz.model.tree import Label
from treeviz.notes import note, warn

# Fields that only place a node in its tree.
STRUCTURE = {*IDENTIFIER, "depth", "level", "parent", "type"}
# How the names of fields end that only say how to draw a node, or where it came from.
DECORATION = ("style", "position", "meta", "metadata")
CHILD_KEYS = {side for pair in PAIRS for side in pair}
SPLIT_KEYS = {*FEATURE, *THRESHOLD, *OPERATOR}
REPEATING_KEYS = {*TEST, *THRESHOLD} - {"label", "split"}
TASKS: dict[str, Task] = {"mean": "regression", "probability": "regression", "score": "score"}
TASKS |= {"label": "classification", "class": "classification"}


class Records:
    """Reads one record at a time. With `table`, children are the ids of its records."""

    def __init__(self, feature_names: Sequence[Any] = (), table: Mapping[Any, Any] | None = None) -> None:
        self.feature_names, self.table = feature_names, table
        self._assumed: set[str] = set()
        self._left_out: dict[Any, None] = {}

    def report(self) -> None:
        """Tell the user what was assumed, and what was left out."""
        for assumption in sorted(self._assumed):
            note(assumption)
        if self._left_out:
            warn(f"left out what the nodes hold under {listing(self._left_out, 6)}")

    def node(self, record: Mapping[Any, Any]) -> TextNode:
        fields = Fields(record)
        if len(fields.names) < len(record):
            twins = [name for name in record if fields.names[plain_key(name)] != name]
            raise NotAModel(f"a node has the key {listing(twins, 1)} twice, in different spellings")
        key = fields.children()
        sides = None if key else fields.sides()
        if sides and self.table is not None and all(_is_no_link(fields.rest[side]) for side in sides):
            sides = None
        if _is_marked_leaf(fields):
            # A pruned node may keep the children that it no longer uses.
            for unused in (*CHILDREN, *CHILD_KEYS):
                fields.rest.pop(unused, None)
            return self._leaf(fields)
        if not sides and not key:
            return self._leaf(fields)
        if (feature := fields.take(TEST)) is None:
            raise NotAModel(f"a node with the keys {fields.listed()} names no feature")
        name = self.feature(feature)
        if sides:
            children = [fields.rest.pop(side) for side in sides]
            test, below = branches.of_two(name, fields, children, sides, self._assumed)
        else:
            test, below = branches.of_children(name, fields, fields.rest.pop(key or ""), self._assumed)
        if self.table is not None:
            below = [(branch, self._linked(child)) for branch, child in below]
        _drop_repeats(fields, name, test)
        return TextNode(test, below, self.remarks(fields))

    def feature(self, written: Label) -> str:
        """A feature's name. A whole number is a position, among `feature_names` if there are any."""
        name = f"X[{written}]" if type(written) is int else text_of(written)
        if type(written) is int and written < 0:
            raise ModelError(f"a split tests the feature at position {written}")
        if not self.feature_names or not (position := POSITION.fullmatch(name)):
            return name
        if int(position[1]) >= len(self.feature_names):
            raise ModelError(f"a split tests feature {position[1]}, and only {len(self.feature_names)} are named")
        return str(self.feature_names[int(position[1])])

    def remarks(self, fields: Fields) -> list[Remark]:
        """The statistics and notes in the fields that have not been taken."""
        found = []
        for key, value in fields.rest.items():
            name = fields.names[key]
            if key == "parent" or (key in STRUCTURE and is_scalar(value)):
                continue
            if is_scalar(value):
                shown = f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else value
                found.append(remark(key, value, f"{name} = {shown}"))
                continue
            value = value.tolist() if hasattr(value, "tolist") else value
            if key == "notes" and isinstance(value, list) and all(map(is_scalar, value)):
                found += [plain_note(str(line)) for line in value]
            elif isinstance(value, Mapping) and key.endswith(DECORATION):
                self._left_out[name] = None
            elif isinstance(value, Mapping):
                found += _of_dict(name, value)
            elif not _is_plain_list(value):
                raise _not_understood(name)
            elif (one := remark(key, value, "")).key:
                found.append(one._replace(text=f"{name} = {value}"))
            elif value:
                self._left_out[name] = None
        return found

    def _linked(self, link: Any) -> Any:
        assert self.table is not None
        if isinstance(link, branches.Wrapped):
            return link._replace(child=self._linked(link.child))
        if not is_scalar(link):
            raise ModelError("a child is written out, where the other nodes give the ids of their children")
        if link not in self.table:
            raise ModelError(f"node {link!r} is named as a child but does not exist")
        return self.table[link]

    def _leaf(self, fields: Fields) -> TextNode:
        # "leaf": true marks a leaf, unless it is all that the record says.
        flags = {key: fields.rest.pop(key) for key in LEAF_FLAG if key in fields.rest and _is_flag(key, fields)}
        if fields.rest.get("truncated") is True:
            del fields.rest["truncated"]
            return TextNode("", remarks=self.remarks(fields), truncated=True)
        if list(flags) == ["leaf"] and not fields.find(LABEL) and fields.rest.keys() <= STRUCTURE:
            return TextNode(flags["leaf"])
        if denied := [key for key, flag in flags.items() if not flag]:
            raise NotAModel(f"a node is no leaf by its {fields.listed(denied)}, and has no children")
        _drop_placeholders(fields, has_links=self.table is not None)
        key = answer_key(fields)
        label = fields.take([key] if key else [])
        _drop_repeats(fields, text_of(label))
        remarks = self.remarks(fields)
        if label is not None:
            return TextNode(leaf_label(label), remarks=remarks, task=TASKS.get(key or ""))
        counts = next((one.value for one in remarks if one.key == "counts"), None)
        if counts is None:
            raise NotAModel(f"a leaf with the keys {fields.listed()} has no label")
        if isinstance(counts, dict):
            return TextNode(leaf_label(max(counts, key=counts.__getitem__)), remarks=remarks)
        if len(counts) == 1:
            return TextNode(counts[0], remarks=[one for one in remarks if one.key != "counts"], task="regression")
        return TextNode(counts.index(max(counts)), remarks=remarks)


def leaf_label(value: Any) -> Label:
    """A leaf's answer as a plain value. Raises NotAModel for what can be none."""
    has_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    if getattr(value, "shape", None) or not (is_scalar(value) or has_text):
        raise NotAModel(f"a leaf holds {type(value).__name__}, not a label")
    label = label_of(value)
    if is_missing(label):
        raise NotAModel("a leaf holds NaN, not a label")
    if not isinstance(label, str) and abs(label) > 1e308:
        raise NotAModel("a leaf holds a number too large to be an answer")
    return label


def answer_key(fields: Fields) -> str | None:
    """The key of a leaf's answer. Raises NotAModel if two keys have an equal claim and hold different answers."""
    held = [key for key in LABEL if key in fields.rest and is_scalar(fields.rest[key])]
    if len(held) < 2:
        return next(iter(held), None)
    answers = {key: label_of(fields.rest[key]) for key in held}
    held = [key for key in held if not NODE_NAME.fullmatch(str(answers[key]))] or held
    if held[0] in ANSWER:
        # A class may stand beside its code or its score, but not beside another class.
        rivals = [key for key in held if key in ANSWER and isinstance(answers[key], str)]
    else:
        rivals = [key for key in held if key in (*VALUE, *TITLE)]
        if held[0] == "probability" and rivals:
            held = rivals
    if len({text_of(answers[key]) for key in rivals}) > 1:
        raise NotAModel(f"a leaf has different answers under {fields.listed(rivals)}, and one must be its label")
    return held[0]


def _is_flag(key: str, fields: Fields) -> bool:
    """Whether this field says if the node is a leaf. Under "leaf", a number is an answer."""
    if not is_scalar(value := fields.rest[key]):
        return False
    return isinstance(label_of(value), bool) or (key != "leaf" and value in (0, 1))


def _is_marked_leaf(fields: Fields) -> bool:
    """Whether a record says that it is a leaf. A flag that says that it is none is taken, if it has children."""
    flags = [key for key in LEAF_FLAG if key in fields.rest and _is_flag(key, fields)]
    if any(fields.rest[key] for key in flags):
        return True
    if fields.children() or fields.sides():
        for key in flags:
            del fields.rest[key]
    return isinstance(kind := fields.rest.get("type"), str) and kind.lower() == "leaf"


def _is_no_link(link: Any) -> bool:
    return is_scalar(link) and link == -1


def _drop_placeholders(fields: Fields, has_links: bool) -> None:
    """Remove what a leaf has in place of a split's fields, such as scikit-learn's feature -2 and child -1."""
    for key in CHILD_KEYS & fields.rest.keys():
        if not _is_no_link(fields.rest[key]):
            raise NotAModel(f"a node has the child {fields.listed([key])}, and none on the other side")
        del fields.rest[key]
    for key in SPLIT_KEYS.intersection(fields.rest):
        value = fields.rest[key]
        if is_scalar(value) and (has_links or label_of(value) in ("", 0, -1, -2)):
            del fields.rest[key]


def _drop_repeats(fields: Fields, *said: str) -> None:
    """Remove the fields that only number a node, or say its name or its threshold again."""
    for key in REPEATING_KEYS.intersection(fields.rest):
        if not is_scalar(value := fields.rest[key]):
            continue
        text = text_of(value)
        if key in THRESHOLD:
            is_repeat = any(asks_yes_or_no(one) and text in one for one in said)
        else:
            is_repeat = text in said or bool(re.fullmatch(r"\d*", text) or NODE_NAME.fullmatch(text))
        if is_repeat:
            del fields.rest[key]


def _of_dict(name: Any, value: Mapping[Any, Any]) -> list[Remark]:
    """A field that holds a dict of numbers, as class counts or a note. Any other dict may be a subtree."""
    if not value:
        return []
    if not all(is_scalar(one) and not isinstance(one, str) for one in value.values()):
        raise _not_understood(name)
    shown = {label_of(key): label_of(one) for key, one in value.items()}
    found = remark(name, value, f"{name} = {shown}")
    if not found.key and any(plain_key(key) in LABEL for key in value):
        raise _not_understood(name)
    return [found]


def _is_plain_list(value: Any) -> bool:
    """Whether a value is a list of plain values or of rows of them, and so holds no node."""
    lists = (list, tuple, set, frozenset)
    if not isinstance(value, lists):
        return False
    rows = (member if isinstance(member, lists) else [member] for member in value)
    return all(cell is None or is_scalar(cell) for row in rows for cell in row)


def _not_understood(name: Any) -> NotAModel:
    return NotAModel(f"a node's key {name!r} is not understood, and may hold a subtree; rename or remove it")
