"""Trees in DOT: telling who wrote the file, and reading Weka's and those written by hand."""

import html
import re

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers import dot_sklearn
from treeviz.importers.dot_graph import DotGraph, DotNode, parse, unquoted
from treeviz.importers.source import OpenedModel, single
from treeviz.importers.text_nodes import NUMBER, TextNode, build
from treeviz.model.origin import Origin
from treeviz.model.tree import Node, Tree

# Weka names its graph after the learner.
WEKA = {"J48Tree": "J48", "Tree": "REPTree", "RandomTree": "RandomTree"}
WEKA_MODEL_TREES = {"M5Tree": "M5P", "LMTree": "LMT", "NBTree": "NBTree", "ADTree": "ADTree", "FTree": "FT"}
WEKA_NODE = re.compile(r"N[0-9a-f]+")
# "yes (7.95/0.95)": the class, its weight and its errors. REPTree adds the same for the rows it pruned with.
WEKA_LEAF = re.compile(rf"(.*) \(({NUMBER})(?:/({NUMBER}|NaN))?\)(?: \[({NUMBER})/({NUMBER}|NaN)\])?", re.DOTALL)
WEKA_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read(text: str) -> OpenedModel:
    graph = parse(text)
    root = graph.places[0]
    if WEKA_NODE.fullmatch(root.name) and graph.name in WEKA_MODEL_TREES:
        raise ModelError(f"Weka's {WEKA_MODEL_TREES[graph.name]} is not supported: its leaves hold models, not classes")
    if dot_sklearn.wrote(graph):
        return dot_sklearn.read(graph)
    leaves = [place for place in graph.places if not place.edges]
    if WEKA_NODE.fullmatch(root.name) and graph.name in WEKA and WEKA_LEAF.fullmatch(_weka_text(leaves[0].label)):
        return single(_weka(graph))
    if "<table" in (root.label or "").lower():
        raise ModelError("its nodes are tables, as in a finished figure; pass the model that it was drawn from")
    if all(re.match(r"leaf=|leaf \d+: ", _text(leaf)) for leaf in leaves):
        raise ModelError("it is a booster's own drawing; pass the file that the booster's save_model writes")
    return single(_by_hand(graph))


def _shown(label: str) -> str:
    """The text that Graphviz draws for a label, on one line."""
    if label.startswith("<"):
        text = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)<br[^<>]*>", " ", label[1:-1]))
    else:
        text = re.sub(r"(?s)\\(.)", lambda found: " " if found[1] in "nlr" else found[1], unquoted(label))
    # Only whole entities: `html.unescape` alone would also change "R&copy".
    return " ".join(re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text).split())


def _text(place: DotNode) -> str:
    return place.name if place.label in (None, '"\\N"') else _shown(place.label or "")


def _by_hand(graph: DotGraph) -> Tree:
    written = []
    for place in graph.places:
        branches = [(_shown(label or ""), child) for label, child in place.edges]
        for text, child in branches:
            if not text:
                head = graph.places[child].name
                raise ModelError(f'an edge has no label; give each its value: {place.name} -> {head} [label="x"]')
        written.append(TextNode(_text(place), branches))
    tree = build(
        written, Origin("DOT"), equals=all(t.startswith(("= ", "!= ")) for w in written for t, _ in w.branches)
    )
    return replace(tree, nodes=tuple(replace(node, source_id=None) for node in tree.nodes))


def _weka_text(label: str | None) -> str:
    """Weka escapes as Java does, and version 3.6 also wraps labels that have spaces in single quotes."""
    text = (label or '""')[1:-1]
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]
    return re.sub(r"""\\([\\'"%nrt])""", lambda found: WEKA_ESCAPES.get(found[1], found[1]), text)


def _weka(graph: DotGraph) -> Tree:
    """Leaves give their weight and errors. Class counts follow only if no leaf has errors."""
    learner = WEKA[graph.name]
    written, sizes = [], {}
    for index, place in enumerate(graph.places):
        text = _weka_text(place.label)
        text = text if learner == "J48" else re.sub(r"^\d+ ?: ", "", text)
        if not place.edges:
            leaf = WEKA_LEAF.fullmatch(text)
            if not leaf:
                raise ModelError(f"the leaf {text[:60]!r} is not as Weka writes one")
            text, *numbers = leaf.groups("0")
            sizes[index] = [0.0 if number == "NaN" else float(number) for number in numbers]
        written.append(TextNode(text, [(_weka_text(label).lstrip(), child) for label, child in place.edges]))
    means = learner != "J48" and all(re.fullmatch(NUMBER, str(written[index].text)) for index in sizes)
    if means:
        written = [own if own.branches else TextNode(float(own.text)) for own in written]
        # Whole numbers are classes.
        if not any(float(written[index].text) % 1 for index in sizes):
            written = [own if own.branches else TextNode(str(int(own.text))) for own in written]
    tree = build(written, Origin("Weka", learner), equals=True)
    return replace(tree, nodes=_with_sizes(tree, sizes))


def _with_sizes(tree: Tree, sizes: dict[int, list[float]]) -> tuple[Node, ...]:
    pure = tree.task == "classification" and not any(own[1] or own[3] for own in sizes.values())
    nodes, spans = list(tree.nodes), tree.sizes()
    for node in reversed(tree.nodes):
        children = [nodes[child] for child in node.children]
        if children:
            total = round(sum(child.samples or 0.0 for child in children), 6)
            # Leaves are printed to two decimals, so whole rows add up to a hair more or less.
            rounding = min(0.005 * (spans[node.id] - 1), 0.04)
            node = replace(node, samples=round(total) if abs(total - round(total)) <= rounding else total)
            if pure:
                counts = tuple(round(sum(own), 6) for own in zip(*(c.counts or () for c in children), strict=True))
                node = replace(node, counts=counts, label=counts.index(max(counts)))
        else:
            grown, wrong, held, held_wrong = sizes[node.source_id or 0]
            node = replace(node, samples=round(grown + held, 6))
            if pure:
                counts = tuple(
                    (node.samples or 0.0) if label == node.label else 0.0 for label in range(len(tree.classes))
                )
                # An empty leaf still names a class.
                node = replace(node, counts=counts, proba=None if any(counts) else _only(node.label, len(counts)))
            elif tree.task == "classification":
                node = replace(node, errors=round(wrong + held_wrong, 6))
        nodes[node.id] = node
    # J48 numbers its nodes in preorder too.
    return tuple(replace(node, source_id=node.id) for node in nodes)


def _only(label: int | None, classes: int) -> tuple[float, ...]:
    return tuple(float(index == label) for index in range(classes))
