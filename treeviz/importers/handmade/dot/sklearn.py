"""The DOT that scikit-learn's `export_graphviz` writes, with its counts."""

import re
from math import isclose, isinf
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, class_numbers, numeric
from treeviz.importers.handmade.dot.graph import DotGraph, DotNode, unquoted
from treeviz.importers.handmade.labels.nodes import NUMBER, feature_names, warn_if_cut
from treeviz.model.origin import Origin
from treeviz.model.splits import Presence, Threshold
from treeviz.model.tree import Label, Node, Tree, in_preorder
from treeviz.notes import note
from treeviz.options.spelling import option

# The lines of a label. With label="root" or "none" they have no names.
ID = re.compile(r"(?:node )?#\d+\n")
TEST = re.compile(rf"(.*) <= ({NUMBER}|inf)\n", re.DOTALL)
STATISTICS = re.compile(
    rf"(?:(?:(?P<criterion>\w+) = )?(?P<impurity>{NUMBER})\n)?(?:samples = )?(?P<samples>\d+|[\d.]+%)\n"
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


def wrote(graph: DotGraph) -> bool:
    return graph.places[0].name == "0" and _card(graph.places[0]) is not None


def read(graph: DotGraph) -> OpenedModel:
    cards = {}
    for index, place in enumerate(graph.places):
        if place.label == CUT and not place.edges:
            continue
        card = _card(place)
        if card is None or len(place.edges) not in (0, 2):
            raise ModelError(f"node {place.name} is not as export_graphviz writes one")
        cards[index] = card
    warn_if_cut(len(graph.places) - len(cards))
    if len(graph.places) > 1:
        note("export_graphviz rounds thresholds, so a row close to one may go the other way in the model itself")
    if cards[0].samples is None:
        note(f"the file has percentages, not counts; {option('data', ...)} counts your rows")
    return OpenedModel(lambda _, output: _tree(graph, cards, output), outputs=len(cards[0].values), all_features=False)


def _card(place: DotNode) -> NodeLabel | None:
    label = place.label or ""
    if label.startswith("<"):
        text = re.sub(r"<SUB>(\d+)</SUB>", r"[\1]", label[1:-1]).replace("&le;", "<=").replace("&#35;", "#")
        lines = "<br/>"
    else:
        text, lines = unquoted(label), "\\n"
    # Names are not escaped, so one may hold the line break's own two characters, which are put back.
    text = text.replace("\n", " ").replace(lines, "\n")
    text = text[found.end() :] if (found := ID.match(text)) else text
    test = None
    if place.edges:
        # The last line of a label is a class name, which may itself look like a test, but ends in no line break.
        if not (test := TEST.match(text)):
            return None
        text = text[test.end() :]
    if not (found := STATISTICS.fullmatch(text)):
        return None
    rows = [row for row in re.split(r"[\[\]]", found["value"]) if row.strip()]
    return NodeLabel(
        test[1].replace("\n", lines) if test else None,
        float(test[2]) if test else 0.0,
        found["criterion"],
        float(found["impurity"]) if found["impurity"] else None,
        None if found["samples"].endswith("%") else int(found["samples"]),
        [[float(number) for number in re.findall(NUMBER, row)] for row in rows],
        found["label"] and found["label"].replace("\n", lines),
    )


def _tree(graph: DotGraph, cards: dict[int, NodeLabel], output: int) -> Tree:
    root = cards[0]
    size = len(root.values[output])
    # A tree of one class prints one number, as a regression tree does.
    classifies = size > 1 or root.criterion in ("gini", "entropy", "log_loss")
    names, features = feature_names([card.feature for card in cards.values() if card.feature is not None])
    weighted = size > 1 and any(c.samples and not isclose(sum(c.values[output]), c.samples) for c in cards.values())
    nodes = []
    for index, place in enumerate(graph.places):
        if (card := cards.get(index)) is None:
            nodes.append(Node(index, source_id=int(place.name), truncated=True))
            continue
        node, values = Node(index, samples=card.samples, source_id=int(place.name)), tuple(card.values[output])
        if classifies and size == 1:
            values = (card.samples or 1.0,)  # printed as a share
        if not classifies:
            spread = root.criterion in SQUARED_ERROR and len(root.values) == 1 and card.impurity is not None
            node = replace(node, value=values[0], variance=abs(card.impurity or 0.0) if spread else None)
        elif card.samples is None:
            node = replace(node, label=values.index(max(values)), proba=values)
        else:
            node = replace(
                node, label=values.index(max(values)), counts=values, weight=sum(values) if weighted else None
            )
        if card.feature is not None:
            name = names[card.feature]
            split = Presence(name) if isinf(card.threshold) else Threshold(name, card.threshold)
            node = replace(node, split=split, children=tuple(child for _, child in place.edges))
        nodes.append(node)
    return Tree(
        task="classification" if classifies else "regression",
        classes=_classes(cards, nodes, size) if classifies else (),
        features=numeric(features),
        origin=Origin("scikit-learn", "export_graphviz", root.criterion),
        nodes=_summed(in_preorder(nodes)) if weighted else in_preorder(nodes),
    )


def _summed(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """Weights are printed rounded, so a parent's are taken as the sum of its children's."""
    summed = list(nodes)
    for node in reversed(nodes):
        if node.children and all(summed[child].counts for child in node.children):
            counts = tuple(map(sum, zip(*(summed[child].counts or () for child in node.children), strict=True)))
            summed[node.id] = replace(node, counts=tuple(round(n, 12) for n in counts), weight=round(sum(counts), 12))
    return tuple(summed)


def _classes(cards: dict[int, NodeLabel], nodes: list[Node], size: int) -> tuple[Label, ...]:
    """The file names a class only where it is some node's majority."""
    names: dict[int | None, str] = {}
    for card, node in ((card, nodes[index]) for index, card in cards.items()):
        if card.label is not None and not re.fullmatch(r"y\[\d+\]", card.label):
            # Rounding can make a tie of a narrow lead, so a clear majority has the last word.
            if card.values[0].count(max(card.values[0])) == 1:
                names[node.label] = card.label
            elif card.label not in names.values():
                names.setdefault(node.label, card.label)
    return tuple(names.get(index, f"class {index}") for index in range(size)) if names else class_numbers(size)
