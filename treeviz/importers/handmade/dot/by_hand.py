"""DOT that a person or a home-made learner wrote. docs/hand-made.md has the rules by which a label is read."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import OpenedModel, text_of
from treeviz.importers.handmade.dot.graph import DotEdge, DotGraph, DotNode, drawn_lines
from treeviz.importers.handmade.dot.leaves import read_leaves
from treeviz.importers.handmade.dot.lines import is_captioned_number, is_statistic, lines_of, names_among, remarks_among
from treeviz.importers.handmade.labels.conditions import (
    NUMBER,
    SYMBOLS,
    Key,
    asks_yes_or_no,
    comparison,
    numeric_test,
    yes_and_no,
)
from treeviz.importers.handmade.labels.nodes import TextNode, build, opened, typed_labels
from treeviz.importers.handmade.labels.remarks import (
    Remark,
    plain_note,
    remarks_in,
)
from treeviz.model.origin import Origin
from treeviz.notes import note

NAME_CAPTION = re.compile(r"(?i)^(?:feature|attribute|split on|split|特征|属性|划分属性) ?[:：=] ?(?=\S)")
THRESHOLD = re.compile(rf"(?i)(?:threshold|阈值|划分点) ?[:：=]? ?({NUMBER})")
P_VALUE = re.compile(r"(?i)p(?:[- ]?value)? ?[<=≤]")
# The attributes whose loss a user would notice at once.
STYLING = ("rankdir", "bgcolor", "color", "fillcolor", "fontcolor")


def read(graph: DotGraph) -> OpenedModel:
    places = _without_start(graph.places)
    leaves, target = read_leaves(places)
    written = []
    from_edges: dict[int, list[Remark]] = {}
    for index, place in enumerate(places):
        texts = []
        for edge in place.edges:
            text, from_edges[edge.child] = _condition(place, edge)
            texts.append(text)
        node = _split(place, texts) if place.edges else leaves[index]
        beside = [one for line in drawn_lines(place.attributes.get("xlabel")) for one in remarks_in(line)]
        written.append(node._replace(remarks=[*node.remarks, *beside, *from_edges.get(index, ())]))
    answers = {text_of(node.text) for node in leaves.values()}
    written = [node._replace(remarks=_with_one_count(node.remarks, answers)) for node in _with_sides(written, places)]
    typed = typed_labels(written)
    # Numbers without a decimal point are the names of classes, and stay as they were typed.
    if any(isinstance(node.text, float) for node in typed):
        written = typed
    tree = build(written, Origin("DOT"))
    _report_styling(graph)
    return opened(replace(tree, target=target))


def _report_styling(graph: DotGraph) -> None:
    given = {*graph.attributes, *(key for place in graph.places for key in place.attributes)}
    if styling := [key for key in STYLING if key in given]:
        note(f"read the tree, and not its styling ({', '.join(styling)})")


def _with_one_count(remarks: Sequence[Remark], answers: set[str]) -> list[Remark]:
    """The remarks, in which lines such as `yes: 3` are counts only if each names a leaf's answer, unlike `mse: 3`."""
    singles = [one for one in remarks if is_captioned_number(one)]
    others = [one for one in remarks if not is_captioned_number(one)]
    counts = {name: count for one in singles for name, count in one.value.items()}
    has_counts = any(one.key == "counts" for one in others)
    if singles and len(counts) == len(singles) and counts.keys() <= answers and not has_counts:
        return [*others, Remark("counts", counts, ", ".join(one.text for one in singles))]
    return [plain_note(one.text) if is_captioned_number(one) else one for one in remarks]


def _without_start(places: list[DotNode]) -> list[DotNode]:
    """The places without a first one, such as "Start", from which one bare edge leads to the first test."""
    edges = places[0].edges
    if len(edges) != 1 or edges[0].labels or not places[1].edges or asks_yes_or_no(" ".join(places[0].lines())):
        return places
    note(f"left out {' '.join(places[0].lines()) or places[0].name!r}, which only points to the first test")
    return [place._replace(edges=[edge._replace(child=edge.child - 1) for edge in place.edges]) for place in places[1:]]


def _condition(place: DotNode, edge: DotEdge) -> tuple[str, list[Remark]]:
    """The condition on an edge, and the statistics beside it, which are those of the node that it leads to."""
    lines = edge.lines()
    counted = [line for line in lines if is_statistic(line) and remarks_in(line)[0].key != "class"]
    if counted == lines:
        counted = counted[1:]
    texts = {" ".join(line for line in drawn_lines(label) if line not in counted) for label in edge.labels} - {""}
    if len(texts) > 1:
        raise ModelError(f"an edge out of {place.name} has the labels {listing(sorted(texts))}; keep its condition")
    return "".join(texts), remarks_among(counted)


def _split(place: DotNode, texts: list[str]) -> TextNode:
    lines = lines_of(place)
    names = names_among(lines)
    first = names[0]
    # A feature may be called weight or size.
    if is_statistic(lines[0]) and comparison(lines[0]) and not asks_yes_or_no(first):
        first = lines[0]
    name = NAME_CAPTION.sub("", first)
    used = [first]
    if not asks_yes_or_no(name) and not numeric_test(name, texts):
        tests = [line for line in names[1:] if comparison(line) and not P_VALUE.match(line)]
        if tests and (yes_and_no(texts) or not any(texts)):
            raise ModelError(f"node {place.name} may test {name!r} or {tests[0]!r}; put its test on the first line")
        if threshold := next(filter(None, map(THRESHOLD.fullmatch, lines)), None):
            if not all(text in SYMBOLS for text in texts):
                example = f"{name} <= {threshold[1]}"
                raise ModelError(f"node {place.name} does not say how it is compared; write its test as {example!r}")
            texts = [f"{text} {threshold[1]}" for text in texts]
            used.append(threshold[0])
    branches = [(text, edge.child) for text, edge in zip(texts, place.edges, strict=True)]
    return TextNode(name, branches, remarks_among(lines, *used))


def _with_sides(written: list[TextNode], places: Sequence[DotNode]) -> list[TextNode]:
    """The nodes with yes and no on the bare edges of their tests, as scikit-learn leaves them below the root."""
    orders = {yes_and_no([str(key) for key, _ in node.branches]) for node in written}
    filled = []
    for node, place in zip(written, places, strict=True):
        keys: list[Key] = [key for key, _ in node.branches]
        if keys == ["", ""] and asks_yes_or_no(str(node.text)) and (1, 0) not in orders:
            node = node._replace(branches=[("yes", place.edges[0].child), ("no", place.edges[1].child)])
        elif "" in keys:
            head = places[place.edges[keys.index("")].child].name
            raise ModelError(f'an edge has no label; give each its value: {place.name} -> {head} [label="x"]')
        filled.append(node)
    if filled != written:
        note("some edges have no label, so the first edge of each test is taken as yes, and the second as no")
    return filled
