"""Trees in DOT: telling who wrote the file, and reading Weka's and those written by hand."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.dot import own as own_dot
from treeviz.importers.handmade.dot import sklearn as dot_sklearn
from treeviz.importers.handmade.dot.graph import DotGraph, DotNode, drawn_lines, parse
from treeviz.importers.handmade.labels.conditions import asks_yes_or_no
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened
from treeviz.importers.handmade.labels.remarks import remarks_in
from treeviz.importers.handmade.printed import weka
from treeviz.model.origin import Origin
from treeviz.model.tree import Tree
from treeviz.notes import note

# Weka names its graph after the learner.
WEKA = {"J48Tree": "J48", "Tree": "REPTree", "RandomTree": "RandomTree"}
WEKA_MODEL_TREES = {"M5Tree": "M5P", "LMTree": "LMT", "NBTree": "NBTree", "ADTree": "ADTree", "FTree": "FT"}
WEKA_NODE = re.compile(r"N[0-9a-f]+")
WEKA_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NAME_CAPTION = re.compile(r"(?i)(?:feature|attribute|split on|split|特征|属性|划分属性) ?[:：] ?(?=\S)")


def read(text: str) -> OpenedModel:
    graph = parse(text)
    root = graph.places[0]
    if WEKA_NODE.fullmatch(root.name) and graph.name in WEKA_MODEL_TREES:
        raise ModelError(f"Weka's {WEKA_MODEL_TREES[graph.name]} is not supported: its leaves hold models, not classes")
    if dot_sklearn.wrote(graph):
        return dot_sklearn.read(graph)
    if own_dot.wrote(graph):
        return own_dot.read(graph)
    leaves = [place for place in graph.places if not place.edges]
    if WEKA_NODE.fullmatch(root.name) and graph.name in WEKA and weka.LEAF.fullmatch(_weka_text(leaves[0].label)):
        return single(_weka(graph))
    if all(re.match(r"leaf=|leaf \d+: ", _lines(leaf)[0]) for leaf in leaves):
        raise ModelError("it is a booster's own drawing; pass the file that the booster's save_model writes")
    return _by_hand(graph)


def _lines(place: DotNode) -> list[str]:
    """A node without a label shows its name, in which Graphviz reads line breaks too."""
    unlabelled = place.label in (None, '"\\N"')
    return drawn_lines(f'"{place.name}"' if unlabelled else place.label) or [""]


def _by_hand(graph: DotGraph) -> OpenedModel:
    written, assumed = [], False
    for place in graph.places:
        node = _named(place)
        texts = [" ".join(drawn_lines(label)) for label, _ in place.edges]
        if texts == ["", ""] and asks_yes_or_no(str(node.text)):
            texts, assumed = ["yes", "no"], True
        if "" in texts:
            head = graph.places[place.edges[texts.index("")][1]].name
            raise ModelError(f'an edge has no label; give each its value: {place.name} -> {head} [label="x"]')
        written.append(node._replace(branches=[(t, child) for t, (_, child) in zip(texts, place.edges, strict=True)]))
    if assumed:
        note("some edges have no label, so the first edge of each test is taken as yes, and the second as no")
    return opened(build(written, Origin("DOT")))


def _named(place: DotNode) -> TextNode:
    """The first line is the name, unless it is a statistic and a later one is not."""
    lines = _lines(place)
    remarks = [remarks_in(line) for line in lines]
    labels = [one for own in remarks for one in own if one.key == "class"]
    first = next((index for index, own in enumerate(remarks) if not own[0].key), 0)
    if not place.edges and labels and remarks[0][0].key:
        return TextNode(labels[0].value, remarks=[one for own in remarks for one in own if one is not labels[0]])
    if place.edges and len(lines) > 1 and remarks[0][0].key and asks_yes_or_no(lines[0]):
        # A feature may be called weight or size.
        first = first if asks_yes_or_no(lines[first]) else 0
    name = NAME_CAPTION.sub("", lines[first], count=1) if NAME_CAPTION.match(lines[first]) else lines[first]
    return TextNode(name, remarks=[one for index, own in enumerate(remarks) if index != first for one in own])


def _weka_text(label: str | None) -> str:
    """Weka escapes as Java does, and version 3.6 also wraps labels that have spaces in single quotes."""
    text = (label or '""')[1:-1]
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]
    return re.sub(r"""\\([\\'"%nrt])""", lambda found: WEKA_ESCAPES.get(found[1], found[1]), text)


def _weka(graph: DotGraph) -> Tree:
    learner, written = WEKA[graph.name], []
    for place in graph.places:
        text = _weka_text(place.label)
        text = text if learner == "J48" else re.sub(r"^\d+ ?: ", "", text)
        written.append(TextNode(text, [(_weka_text(label).lstrip(), child) for label, child in place.edges]))
    return weka.build_tree(written, learner)
