"""Trees in DOT: telling who wrote the file, and reading Weka's."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.dot import by_hand, own, sklearn
from treeviz.importers.handmade.dot.graph import DotGraph, parse
from treeviz.importers.handmade.labels.nodes import TextNode
from treeviz.importers.handmade.printed import weka
from treeviz.model.tree import Tree
from treeviz.notes import warn

# Weka names its graph after the learner.
WEKA = {"J48Tree": "J48", "Tree": "REPTree", "RandomTree": "RandomTree"}
WEKA_MODEL_TREES = {"M5Tree": "M5P", "LMTree": "LMT", "NBTree": "NBTree", "ADTree": "ADTree", "FTree": "FT"}
WEKA_NODE = re.compile(r"N[0-9a-f]+")
WEKA_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
BOOSTER_LEAF = re.compile(r"leaf=[-\d]|leaf \d+: -?\d")


def read(text: str) -> OpenedModel:
    graph = parse(text)
    opened = _opened(graph)
    for part in graph.left_out:
        warn(f"left out {part}")
    return opened


def _opened(graph: DotGraph) -> OpenedModel:
    has_weka_names = WEKA_NODE.fullmatch(graph.places[0].name)
    if has_weka_names and graph.name in WEKA_MODEL_TREES:
        raise ModelError(f"Weka's {WEKA_MODEL_TREES[graph.name]} is not supported: its leaves hold models, not classes")
    if own.wrote(graph):
        return own.read(graph)
    if opened := sklearn.read(graph):
        return opened
    leaves = [place for place in graph.places if not place.edges]
    if has_weka_names and graph.name in WEKA and weka.LEAF.fullmatch(_weka_text(leaves[0].label)):
        return single(_weka(graph))
    if all(BOOSTER_LEAF.match(" ".join(leaf.lines())) for leaf in leaves):
        raise ModelError("it is a booster's own drawing; pass the file that the booster's save_model writes")
    return by_hand.read(graph)


def _weka_text(label: str | None) -> str:
    """Weka escapes as Java does, and version 3.6 also wraps labels that have spaces in single quotes."""
    text = (label or '""')[1:-1]
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]
    return re.sub(r"""\\([\\'"%nrt])""", lambda found: WEKA_ESCAPES.get(found[1], found[1]), text)


def _weka(graph: DotGraph) -> Tree:
    learner = WEKA[graph.name]
    written = []
    for place in graph.places:
        text = _weka_text(place.label)
        if learner != "J48":
            text = re.sub(r"^\d+ ?: ", "", text)
        if any(len(edge.labels) != 1 for edge in place.edges):
            raise ModelError(f"an edge out of {place.name} does not have one label, as Weka's have")
        written.append(TextNode(text, [(_weka_text(edge.labels[0]).lstrip(), edge.child) for edge in place.edges]))
    return weka.build_tree(written, learner)
