"""What each DOT node shows, as JSON in an attribute that Graphviz passes over, so that no look need be read back.

A record holds the names that are shown and the statistics that are shown. Its checksums tell the reader, which is
importers/handmade/dot/own.py, whether a label has since been changed by hand.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import msgspec
from msgspec.structs import replace

from treeviz.exporters.text.quoting import is_misleading
from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.view import Item, View
from treeviz.model.notation import Notation
from treeviz.model.splits import Categories, Presence, Split
from treeviz.model.tree import Feature, Label, Tree
from treeviz.outcomes.kinds import REGRESSIONS
from treeviz.wording.counts import MOST_CLASSES
from treeviz.wording.facts import Fact
from treeviz.wording.names import printable

ATTRIBUTE = "treeviz"
# Graphviz 2 stops at a line of 16 KB.
LONGEST_LINE = 4000
# A class with which a line of counts could not be read back.
ODD_NAME = re.compile(r"""[=:：,，;#\[\]{}"'?]|\(tie\)""")


def checksum(lines: Iterable[str]) -> int:
    """It is the same wherever the lines break."""
    return crc32(re.sub(r"[\s\\]", "", "".join(lines)).encode(errors="replace"))


def encoded(record: dict[str, Any]) -> str:
    """The record in the angle brackets of an HTML-like string, in which quotes and backslashes need no escapes."""
    text = msgspec.json.encode(record)
    if len(text) > LONGEST_LINE:
        text = msgspec.json.format(text, indent=1)
    return "<" + text.decode().replace("<", r"\u003c").replace(">", r"\u003e") + ">"


def plain_labels_suffice(styled: StyledTree, view: View) -> bool:
    """Whether plain labels give the tree back by themselves, so that its lines can stay short."""
    tree, style, wording = styled.tree, styled.style, styled.wording
    if (
        style.captions
        or style.stats is not None
        or style.merge
        or style.sort
        or style.path_only
        or style.unit
        or styled.measure
    ):
        return False
    if (
        not wording.outcome.is_prediction
        or len(wording.classes) > MOST_CLASSES
        or any(map(ODD_NAME.search, wording.classes))
    ):
        return False
    if wording.has_numbered_classes or _telling_criterion(tree) or tree.task not in ("classification", "regression"):
        return False
    for item in view.items:
        split = tree.nodes[item.node].split
        if styled.card(item).remarks or item.branches:
            return False
        if isinstance(split, Categories) and not _lists_plainly(styled, split):
            return False
    return True


def _lists_plainly(styled: StyledTree, split: Categories) -> bool:
    """Whether each branch is one category, which fits on a line of an edge's label."""
    names = [styled.wording.names.category(split.feature, name) for group in split.groups for name in group]
    is_ordered = styled.wording.features[split.feature].notation.ordered
    is_single = all(len(group) == 1 for group in split.groups)
    return is_single and not is_ordered and not is_misleading(split, names) and max(map(len, names)) <= 20


def of_graph(styled: StyledTree) -> dict[str, Any]:
    tree = styled.tree
    record: dict[str, Any] = {"task": tree.task}
    if criterion := _telling_criterion(tree):
        record["criterion"] = criterion
    if tree.target and styled.style.legend:
        record["target"] = _shown(tree.target, styled.wording.name(tree.target))
    prefix, _, unit = styled.wording.measure(0).partition("0")
    if prefix or unit:
        record["notation"] = Notation(prefix=prefix, unit=unit)
    if tree.nodes[0].weight is not None:
        record["weighted"] = True
    return record


def _telling_criterion(tree: Tree) -> str | None:
    """The criterion, if the answers would be taken for means without it."""
    source = tree.training or tree.origin
    return source.criterion if source and source.criterion in REGRESSIONS else None


def of_node(
    styled: StyledTree, item: Item, drawn: int, children: Sequence[Item], edges: Sequence[tuple[str, int]]
) -> dict[str, Any]:
    """`drawn` is the checksum of the node's label, and `edges` has the name and the edge's checksum of each child."""
    card = styled.card(item)
    node = card.node
    record: dict[str, Any] = {"title": styled.writer.title(card), "drawn": drawn}
    if item.kind == "leaf":
        record["answer"] = node.value if node.label is None else _class(styled, node.label)
    elif node.split:
        record["feature"] = _feature(styled, node.split)
    if item.kind == "split" and node.split:
        # Branches may be drawn in another order than the split has them.
        drawn_branches = sorted(
            zip(children, edges, strict=True), key=lambda branch: (branch[0].kind == "rest", branch[0].node)
        )
        record["split"] = _split(styled, node.split, node.children, [child for child, _ in drawn_branches])
        record["edges"] = [edge for _, edge in drawn_branches]
    elif item.kind != "leaf":
        record["truncated"] = True
    if facts := _facts(styled, card):
        record["facts"] = facts
    if node.counts and "counts" in styled.wording.shown:
        # The root lists every class, which gives their order.
        counts = [(label, count) for label, count in enumerate(node.counts) if count or item.node == styled.style.root]
        record["counts"] = [(_class(styled, label), count) for label, count in counts or [(0, 0.0)]]
    if card.remarks:
        record["notes"] = [remark.text for remark in card.remarks]
    return record


def _facts(styled: StyledTree, card: Card) -> list[Fact]:
    """Those that the card shows, with a part of a whole as its two counts, and not as their percentage."""
    shown = {fact.key for fact in (*card.facts, *card.split_facts)}
    if card.node.counts and "counts" in styled.wording.shown:
        shown.discard("correct")
    if "exposure" in styled.wording.outcome.statistics:
        # These are printed per 1,000 or so, and would be read back beside a rate that is not.
        shown -= {"interval", "test", "test_interval"}
    members = card.item.branches or (card.item.node,)
    return [fact for fact in styled.wording.pooled_facts(card.node, members) if fact.key in shown]


def _shown(name: str, shown: str) -> str:
    """The name as the model has it, unless it was renamed or cut."""
    return name if shown == printable(name) and not shown.endswith("…") else shown.strip("\u200e")


def _class(styled: StyledTree, position: int) -> Label:
    label = styled.tree.classes[position]
    name = _shown(str(label), styled.wording.classes[position])
    return label if name == str(label) else name


def _categories(styled: StyledTree, feature: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(_shown(name, styled.wording.names.category(feature, name)) for name in names)


def _feature(styled: StyledTree, split: Split) -> Feature:
    """The tested feature. Only where its categories are in an order does it list them."""
    feature = styled.wording.features[split.feature]
    categories = _categories(styled, feature.name, feature.categories if feature.notation.ordered else ())
    return replace(feature, name=_shown(feature.name, styled.wording.name(feature.name)), categories=categories)


def _split(styled: StyledTree, split: Split, branches: Sequence[int], children: Sequence[Item]) -> Split:
    """The split as it is drawn, with one branch for leaves that share a card. `branches` are its children's ids."""
    name = _shown(split.feature, styled.wording.name(split.feature))
    if split.surrogates and not isinstance(split, Presence):
        # The picture does not show them, so a row that would need them gets no answer from it.
        split = replace(split, surrogates=(), missing=None, saw_missing=False, missing_stop="abstain")
    if not isinstance(split, Categories):
        return replace(split, feature=name)
    cards = {node: card for card, child in enumerate(children) for node in child.branches or (child.node,)}
    if len(cards) < len(branches):
        # Only a row's path is drawn, and the other branches' categories are not given away.
        return replace(split, feature=name, groups=((),) * len(branches))
    groups: list[tuple[str, ...]] = [()] * len(children)
    for node, group in zip(branches, split.groups, strict=True):
        groups[cards[node]] += _categories(styled, split.feature, group)
    missing, other = (None if own is None else cards[branches[own]] for own in (split.missing, split.other))
    return replace(split, feature=name, groups=tuple(groups), missing=missing, other=other)
