"""The tree on one line: as a nested list, or as the nested dict of the classic tutorials. Both load back."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import pairwise

from msgspec.structs import replace

from treeviz.exporters.text.quoting import lists_among_many, quoted
from treeviz.model.splits import Categories, Presence, Ranges, Split, Threshold, stops_of, thresholds_of
from treeviz.model.tree import Feature, Node, Tree
from treeviz.notes import warn
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording import numbers
from treeviz.wording.conditions import branch_texts
from treeviz.wording.nodes import UNKNOWN, Wording

# What a reader could take for a condition, in a feature's name or in a category.
_SIGNS = re.compile(r"[<>=≤≥≦≧⩽⩾≠＜＞＝∈∉]|[大小等]于|超过|^is |\bin ?[{\[(]")
_LIST_WORDS = re.compile(
    r"^(?:not|非) |^(?:other|all others|present|其[他余]|有值)|missing$|缺失$|^\s|\s$|^\+\d+ more$"
)
# Categories that a reader could take for the fields of a record, and features that it could take for class counts.
_FIELDS = re.compile(r"(?i)samples?|rows|count|size|instances|样本[数量]*|threshold|children|branches|nodes|edges")
_COUNTS = re.compile(r"(?i)(?:class.?)?(?:counts|distribution|probabilities)")
_ANSWER = re.compile(r"(?i)\s*(?:y|yes|t|true|是)\s*")


def nested_list(wording: Wording, labels: bool = True) -> str:
    """`Outlook({Sunny}Humidity({High}No,{Normal}Yes),...)`. A name that holds such punctuation is quoted."""
    tree = wording.tree
    features = tree.features_by_name()
    classes = tree.shown_classes()

    def parts(node: Node) -> list[str | int]:
        if node.truncated:
            return [UNKNOWN]
        if not (split := node.split):
            answer = wording.title(node) if node.label is None else classes[node.label]
            return [quoted(answer) if answer == UNKNOWN else _bare_or_quoted(answer, "(){},")]
        feature = features[split.feature]
        if isinstance(split, Categories):
            member = quoted if lists_among_many(split) else _member
            split = replace(split, groups=tuple(tuple(map(member, group)) for group in split.groups))
            feature = Feature(feature.name, feature.kind)
        found: list[str | int] = [_bare_or_quoted(split.feature, "(){},") + "("]
        for text, child in zip(branch_texts(split, feature, wording.lang), node.children, strict=True):
            found += ["{" + text + "}" if labels else "", child, ","]
        return [*found[:-1], ")"]

    return _joined(tree, wording.style.root, parts)


def nested_dict(wording: Wording) -> str:
    """`{'Outlook': {'Sunny': {...}, 'Overcast': 'Yes'}}`, as a Python literal that gives the tree's answers.

    It says more than the textbook's only where the tree does more; docs/hand-made.md has the notation.
    """
    tree, root = wording.tree, wording.style.root
    if tree.has_hidden_rules() or any("answer" in stops_of(split) for split in tree.splits()):
        warn("a dict leaves out this model's rules for missing and outlying values; model.json and code keep them")
    features = tree.features_by_name()
    leaf = _leaf_writer(tree, root)
    routed = _routing_missing(tree)

    def parts(node: Node) -> list[str | int]:
        if not (split := node.split):
            return [leaf(node)]
        found: list[str | int] = [f"{{{split.feature!r}: {{"]
        for key, child in zip(_keys(split, features[split.feature], node.id in routed), node.children, strict=True):
            found += [f"{key}: ", child, ", "]
        return [*found[:-1], "}}"]

    return _joined(tree, root, parts)


def _leaf_writer(tree: Tree, root: int) -> Callable[[Node], str]:
    """A function that gives a leaf's source: its bare answer, or a record where that alone would not read back."""
    labels = tree.labels()
    outcome = outcome_of(tree)
    leaves = [node for node in tree.nodes[root : root + tree.sizes()[root]] if not node.split and not node.truncated]
    answers = set(map(outcome.prediction, leaves))
    fractions = all(type(one) in (int, float) for one in answers) and any(float(one or 0) % 1 for one in answers)
    is_mixed = len({isinstance(one, str) for one in answers}) > 1
    implied = "regression" if fractions else "classification"
    is_clear = tree.task == implied and not is_mixed and bool(tree.nodes[root].split)
    shares = any(node.unknown or (node.samples or 0) % 1 for node in tree.nodes)
    field = outcome.leaf_key

    def leaf(node: Node) -> str:
        if node.truncated:
            return repr({"truncated": True})
        record: dict[str, object] = {field: outcome.prediction(node)}
        if shares and node.counts:
            record["counts"] = dict(zip(labels, node.counts, strict=True))
        elif shares:
            record["samples"] = node.total
        return repr(record[field] if is_clear and not shares else record)

    return leaf


def _routing_missing(tree: Tree) -> set[int]:
    """The nodes whose side for missing values is written.

    They are all the nodes if training met such a value, and otherwise those that send an unlisted category that way.
    """
    if any(isinstance(node.split, Threshold | Ranges | Categories) and node.split.saw_missing for node in tree.nodes):
        return set(range(len(tree.nodes)))
    known = {feature.name: frozenset(feature.categories) for feature in tree.features}
    arriving = {0: known}
    routed = set()
    for node in tree.nodes:
        own = arriving.pop(node.id)
        split = node.split
        arriving |= dict.fromkeys(node.children, own)
        if isinstance(split, Categories) and split.missing is not None:
            # A category that no branch lists goes where a missing value does.
            unlisted = own[split.feature].difference(*split.groups)
            if unlisted or split.other is not None:
                routed.add(node.id)
            for child, group in zip(node.children, split.groups, strict=True):
                arriving[child] = own | {split.feature: unlisted.union(group)}
    return routed


def _keys(split: Split, feature: Feature, routed: bool) -> list[str]:
    """Each branch's key, as source."""
    if isinstance(split, Presence):
        return [repr("is present"), repr("is missing")]
    if isinstance(split, Threshold):
        bound = _bound(split, feature) + (" as float32" if split.precision == "float32" else "")
        texts = [f"{sign} {bound}" for sign in (("<=", ">") if split.op == "<=" else ("<", ">="))]
        if split.missing is not None and split.zero_is_missing:
            texts[split.missing] += ", 0 or missing"
        elif split.missing is not None and routed:
            texts[split.missing] += " or missing" if split.saw_missing else " (or missing)"
        return list(map(repr, texts))
    if isinstance(split, Ranges):
        return list(map(repr, _range_keys(split, feature, routed)))
    groups = [list(map(repr, group)) for group in split.groups]
    names = [name for group in split.groups for name in group]
    if split.other is not None:
        groups[split.other].append("...")
    if split.missing is not None and routed:
        groups[split.missing].append("None" if split.saw_missing else "(None,)")
    # Within a tuple a category is taken literally.
    signed = [bool(_SIGNS.search(name)) for name in names]
    asks = _SIGNS.search(split.feature) and (split.feature.endswith(("?", "？")) or any(map(_ANSWER.fullmatch, names)))
    is_like_record = _COUNTS.fullmatch(split.feature) or any(map(_FIELDS.fullmatch, names))
    literal = asks or is_like_record or (any(signed) and len(groups) == 2) or all(signed)
    keys = []
    for own, group in zip(groups, split.groups, strict=True):
        if len(own) == len(group) == 1 and not literal:
            keys.append(own[0])
        else:
            keys.append(f"({own[0]},)" if len(own) == 1 else f"({', '.join(own)})")
    return keys


def _range_keys(split: Ranges, feature: Feature, routed: bool) -> list[str]:
    bounds = [_bound(cut, feature) for cut in thresholds_of(split)]
    texts = [f"<= {bounds[0]}", *(f"> {low}, <= {high}" for low, high in pairwise(bounds)), f"> {bounds[-1]}"]
    if split.missing == len(texts):
        texts.append("is missing")
    elif split.missing is not None and routed:
        texts[split.missing] += " or missing" if split.saw_missing else " (or missing)"
    return texts


def _bound(split: Threshold, feature: Feature) -> str:
    """A threshold with all its digits."""
    notation, number = feature.notation, split.threshold
    if feature.kind != "date":
        return notation.prefix + numbers.exact(number) + notation.unit
    text = numbers.date(number)
    try:
        is_exact = (datetime.fromisoformat(text) - numbers.EPOCH) / timedelta(days=1) == number
    except ValueError:
        return text
    if notation.moment == "time" and text.startswith("1970-01-01"):
        text = text[len("1970-01-01 ") :] or "00:00"
    return text if is_exact else f"{text} (day {number!r})"


def _member(name: str) -> str:
    is_plain = not _LIST_WORDS.search(name) and not re.match("[<>=≤≥≠] ", name)
    return _bare_or_quoted(name, "{},、") if is_plain else quoted(name)


def _joined(tree: Tree, root: int, parts: Callable[[Node], list[str | int]]) -> str:
    """The text of the subtree under `root`. `parts` gives a node's text, with ids where its children go."""
    written = []
    pending: list[str | int] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            written.append(part)
        else:
            pending.extend(reversed(parts(tree.nodes[part])))
    return "".join(written)


def _bare_or_quoted(name: str, punctuation: str) -> str:
    if name and name.isprintable() and not any(mark in name for mark in punctuation + '"'):
        return name
    return quoted(name)
