"""The DOT that scikit-learn's `export_graphviz` writes, with its counts."""

import re
from math import isclose, isinf
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.finishing import without_sharing
from treeviz.importers.common.source import OpenedModel, class_numbers, numeric
from treeviz.importers.handmade.dot.graph import DotGraph, DotNode, unquoted
from treeviz.importers.handmade.labels.conditions import NUMBER
from treeviz.importers.handmade.labels.nodes import feature_names, warn_if_cut
from treeviz.importers.handmade.labels.remarks import LARGEST
from treeviz.importers.handmade.labels.rounding import refuse_lost_digits
from treeviz.model.counts import added
from treeviz.model.origin import Origin
from treeviz.model.splits import Presence, Threshold
from treeviz.model.tree import Node, Tree, in_preorder
from treeviz.notes import note
from treeviz.options.spelling import option

# The lines of a label. With label="root" or "none" they have no names.
ID = re.compile(r"(?:node )?#\d+\n")
TEST = re.compile(rf"(.*) <= ({NUMBER}|inf)\n", re.DOTALL)
STATISTICS = re.compile(
    rf"(?:(?:(?P<criterion>\w+) = )?(?P<impurity>{NUMBER})\n)?(?:samples = )?(?P<samples>\d{{1,18}}|[\d.]+%)\n"
    rf"(?:value = )?(?P<value>\[[-+\d.e,\s\[\]]*\]|{NUMBER})(?:\n(?:class = )?(?P<label>.*))?",
    re.DOTALL,
)
# What stands for a subtree below max_depth.
CUT = '"(...)"'
SQUARED_ERROR = ("squared_error", "mse")


class NodeLabel(NamedTuple):
    feature: str | None
    threshold: float
    criterion: str | None
    impurity: float | None
    # None under proportion=True, which prints percentages.
    samples: int | None
    # A row for each output: class weights, or one number.
    values: list[list[float]]
    label: str | None


def read(graph: DotGraph) -> OpenedModel | None:
    """The tree, or None if export_graphviz did not write the file, or someone has changed what its labels say."""
    if graph.places[0].name != "0" or _card(graph.places[0]) is None:
        return None
    cards = {}
    for index, place in enumerate(graph.places):
        if not re.fullmatch(r"[0-9]{1,9}", place.name):
            return None
        if place.label == CUT and not place.edges:
            continue
        card = _card(place)
        lacks_branches = card is None and not place.edges and _card(place._replace(edges=graph.places[0].edges))
        if lacks_branches or (card and len(place.edges) not in (0, 2)):
            raise ModelError(f"node {place.name} is not as export_graphviz writes one: a test needs two edges")
        if card is None or [edge.lines() for edge in place.edges] not in ([], [[], []], [["True"], ["False"]]):
            return None
        cards[index] = card
    shapes = {tuple(map(len, card.values)) for card in cards.values()}
    if len(shapes) > 1 or min(shapes.pop(), default=0) == 0:
        raise ModelError("it is damaged: its nodes do not all list the same number of values")
    if (names := _class_names(cards)) is None:
        return None
    warn_if_cut(len(graph.places) - len(cards))
    refuse_lost_digits(_tree(graph, cards, names, 0), "export_graphviz", "precision")
    if _has_shares(cards):
        note(f"the file has shares, not counts; {option('data', ...)} counts your rows")
    outputs = len(cards[0].values)
    return OpenedModel(lambda _, output: _tree(graph, cards, names, output), outputs=outputs, all_features=False)


def _card(place: DotNode) -> NodeLabel | None:
    label = place.label or ""
    if label.startswith("<"):
        text = re.sub(r"<SUB>(\d+)</SUB>", r"[\1]", label[1:-1]).replace("&le;", "<=").replace("&#35;", "#")
        lines = "<br/>"
    else:
        text = unquoted(label)
        lines = "\\n"
    # Names are not escaped, so one may hold the line break's own two characters, which are put back.
    text = text.replace("\n", " ").replace(lines, "\n")
    if found := ID.match(text):
        text = text[found.end() :]
    test = None
    if place.edges:
        # The last line of a label is a class name, which may itself look like a test, but ends in no line break.
        if not (test := TEST.match(text)):
            return None
        text = text[test.end() :]
    # A class name with a line of its own after it was not written by export_graphviz.
    if not (found := STATISTICS.fullmatch(text)) or re.search(r"\n[\w ]+ ?[=:] ", found["label"] or ""):
        return None
    rows = [row for row in re.split(r"[\[\]]", found["value"]) if row.strip()]
    values = [[float(number) for number in re.findall(NUMBER, row)] for row in rows]
    if not all(abs(value) < LARGEST for row in values for value in row):
        return None
    return NodeLabel(
        test[1].replace("\n", lines) if test else None,
        float(test[2]) if test else 0.0,
        found["criterion"],
        float(found["impurity"]) if found["impurity"] else None,
        None if found["samples"].endswith("%") else int(found["samples"]),
        values,
        found["label"] and found["label"].replace("\n", lines),
    )


def _has_shares(cards: dict[int, NodeLabel]) -> bool:
    """Whether the values are shares of each node's rows, as with proportion=True, and in release 1.4.0 without it."""
    if cards[0].samples is None:
        return True
    rows = [card.values[0] for card in cards.values()]
    return len(rows) > 1 and len(rows[0]) > 1 and all(isclose(sum(row), 1, abs_tol=0.02) for row in rows)


def _tree(graph: DotGraph, cards: dict[int, NodeLabel], class_names: dict[int, str], output: int) -> Tree:
    root = cards[0]
    size = len(root.values[output])
    # A tree of one class prints one number, as a regression tree does.
    classifies = size > 1 or root.criterion in ("gini", "entropy", "log_loss")
    names, features = feature_names([card.feature for card in cards.values() if card.feature is not None])
    has_shares = _has_shares(cards)
    differ = (card.samples and not isclose(sum(card.values[output]), card.samples) for card in cards.values())
    weighted = size > 1 and not has_shares and any(differ)
    positions = {name: position for position, name in class_names.items()}
    nodes = []
    for index, place in enumerate(graph.places):
        if (card := cards.get(index)) is None:
            nodes.append(Node(index, source_id=int(place.name), truncated=True))
            continue
        node = Node(index, samples=card.samples, source_id=int(place.name))
        values = tuple(card.values[output])
        if classifies and size == 1:
            values = (card.samples or 1.0,)  # printed as a share
        label = positions.get(card.label or "", values.index(max(values)))
        if not classifies:
            spread = root.criterion in SQUARED_ERROR and len(root.values) == 1 and card.impurity is not None
            node = replace(node, value=values[0], variance=abs(card.impurity or 0.0) if spread else None)
        elif has_shares:
            node = replace(node, label=label, proba=values)
        else:
            node = replace(node, label=label, counts=values, weight=sum(values) if weighted else None)
        if card.feature is not None:
            name = names[card.feature]
            split = Presence(name) if isinf(card.threshold) else Threshold(name, card.threshold)
            node = replace(node, split=split, children=tuple(edge.child for edge in place.edges))
        nodes.append(node)
    classes = class_numbers(size if classifies else 0)
    if classes and class_names:
        classes = tuple(class_names.get(position, f"class {position}") for position in range(size))
    tree = Tree(
        task="classification" if classifies else "regression",
        classes=classes,
        features=numeric(features),
        origin=Origin("scikit-learn", "export_graphviz", root.criterion),
        nodes=_summed(in_preorder(nodes)) if weighted else in_preorder(nodes),
    )
    return without_sharing(tree)


def _summed(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """Weights are printed rounded, so a parent's are taken as the sum of its children's."""
    summed = list(nodes)
    for node in reversed(nodes):
        if node.children and all(summed[child].counts for child in node.children):
            counts = added(summed[child].counts for child in node.children) or ()
            summed[node.id] = replace(node, counts=tuple(round(n, 12) for n in counts), weight=round(sum(counts), 12))
    return tuple(summed)


def _class_names(cards: dict[int, NodeLabel]) -> dict[int, str] | None:
    """The name at each position that is some node's majority. None if some node names a class that is not its own."""
    named = [card for card in cards.values() if card.label is not None and not re.fullmatch(r"y\[\d+\]", card.label)]
    positions: dict[str, int] = {}
    # Rounding can make a tie of a narrow lead, so the clear majorities are taken first.
    for card in sorted(named, key=lambda card: card.values[0].count(max(card.values[0]))):
        values = card.values[0]
        leading = [position for position, value in enumerate(values) if value == max(values)]
        free = (position for position in leading if position not in positions.values())
        if positions.setdefault(card.label or "", next(free, -1)) not in leading:
            return None
    return {position: name for name, position in positions.items()}
