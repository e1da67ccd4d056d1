"""The DOT that treeviz writes. A node is read from its record, or from its label if it has none or was rewritten."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar, cast, get_args
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, text_of
from treeviz.importers.handmade.dot import cards
from treeviz.importers.handmade.dot.graph import DotGraph, DotNode
from treeviz.importers.handmade.dot.pure_leaves import with_counts
from treeviz.importers.handmade.labels.conditions import Test
from treeviz.importers.handmade.labels.nodes import Task, TextNode, build, opened
from treeviz.importers.handmade.labels.remarks import Remark, plain_note, remark
from treeviz.importers.handmade.printed import own_words
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.origin import Origin
from treeviz.model.splits import Split, branch_count
from treeviz.model.tree import Feature, Label

# The attribute that holds a record, as JSON. exporters/dot_records.py writes them.
ATTRIBUTE = "treeviz"
ORIGIN = Origin("treeviz", "DOT")
# An edge on a row's path may end in the row's share.
ROW_SHARE = re.compile(r" · [<>]?[\d.]+%$")
# A title is among a label's first lines.
MOST_LINES = 20

Decoded = TypeVar("Decoded")


class GraphRecord(Struct, forbid_unknown_fields=True):
    task: str
    # Only where it makes the answers something other than means.
    criterion: str | None = None
    target: str | None = None
    notation: Notation = PLAIN
    weighted: bool = False


class NodeRecord(Struct, forbid_unknown_fields=True):
    title: str
    # The checksum of the label's text.
    drawn: int
    answer: Label | None = None
    split: Split | None = None
    feature: Feature | None = None
    # For each of the split's branches that is drawn: the name of its node, and the checksum of its edge's text.
    edges: tuple[tuple[str, int], ...] = ()
    # Each statistic's key, caption and text.
    facts: tuple[tuple[str, str, str], ...] = ()
    counts: tuple[tuple[Label, float], ...] = ()
    notes: tuple[str, ...] = ()
    truncated: bool = False


def wrote(graph: DotGraph) -> bool:
    """Whether treeviz wrote this graph."""
    root = graph.places[0]
    if ATTRIBUTE in graph.attributes and ATTRIBUTE in root.attributes:
        return True
    is_marked = ATTRIBUTE in graph.attributes or "treeviz" in graph.attributes.get("comment", "")
    return bool(re.fullmatch(r"n\d+", root.name)) and (is_marked or cards.is_card(root))


def read(graph: DotGraph) -> OpenedModel:
    if any(place.name.endswith("_rest") for place in graph.places):
        raise ModelError(f"the figure pools some branches without naming them; {own_words.WHOLE}")
    if ATTRIBUTE not in graph.attributes:
        target, classes = cards.legend(graph.attributes.get("label", ""))
        tree = own_words.built(with_counts([_from_label(place, classes) for place in graph.places]), target).read(0, 0)
        return opened(replace(tree, origin=ORIGIN))
    whole = _decoded(graph.attributes[ATTRIBUTE], GraphRecord, "the graph")
    if whole.task not in get_args(Task):
        raise ModelError(f"DOT keeps too little of {whole.task} trees to read one back; save the tree as .json")
    task = cast(Task, whole.task)
    written = with_counts([_node(place, graph.places) for place in graph.places])
    origin = replace(ORIGIN, criterion=whole.criterion)
    tree = build(_with_answers(written, task), origin, whole_steps=True, weighted=whole.weighted)
    return opened(replace(tree, target=whole.target, target_notation=whole.notation))


def _decoded(text: str, kind: type[Decoded], owner: str) -> Decoded:
    try:
        return msgspec.json.decode(text[1:-1], type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as cause:
        raise ModelError(f"the {ATTRIBUTE} attribute of {owner} is damaged or too new ({cause})") from None


def _checksum(lines: Sequence[str]) -> int:
    """It is the same wherever the lines break."""
    return crc32(re.sub(r"[\s\\]", "", "".join(lines)).encode(errors="replace"))


def _node(place: DotNode, places: Sequence[DotNode]) -> TextNode:
    if ATTRIBUTE in place.attributes:
        record = _decoded(place.attributes[ATTRIBUTE], NodeRecord, f"node {place.name}")
        if (title := _title(record, place.lines())) is not None:
            return _from_record(record, title, place, places)
        if (place.label or "").startswith("<<"):
            raise ModelError(f"the card of node {place.name} was changed in more than its title; edit plain DOT")
    return own_words.with_keys(_from_label(place, {}))


def _title(record: NodeRecord, lines: list[str]) -> str | None:
    """The title that a node shows now. None if anything else in its label was changed."""
    if _checksum(lines) == record.drawn:
        return record.title
    for index, line in enumerate(lines[:MOST_LINES]):
        for mark in ("", "?", "？"):
            if _checksum([*lines[:index], record.title + mark, *lines[index + 1 :]]) == record.drawn:
                return line.removesuffix(mark)
    return None


def _from_record(record: NodeRecord, title: str, place: DotNode, places: Sequence[DotNode]) -> TextNode:
    remarks = [*map(plain_note, record.notes)]
    remarks += [own_words.statistic(key, text, f"{caption} = {text}") for key, caption, text in record.facts]
    if record.counts:
        shown = ", ".join(f"{label}: {count:g}" for label, count in record.counts)
        remarks.append(remark("counts", dict(record.counts), shown))
    if not place.edges:
        if record.truncated:
            asked = [plain_note(title)] if record.feature else []
            return TextNode("", remarks=[*asked, *remarks], truncated=True)
        is_changed = title != record.title
        if record.answer is None and not is_changed:
            raise ModelError(f"node {place.name} tests {title!r}, and has no edges")
        if not is_changed and record.answer is not None:
            return TextNode(record.answer, remarks=remarks)
        # A numbered class stands after its target's name, as in "survived = 1".
        named = record.title.removesuffix(str(record.answer))
        return TextNode(title.removeprefix(named) if named.endswith(" = ") else title, remarks=remarks)
    if record.split and len(record.edges) != branch_count(record.split):
        raise ModelError(f"the figure draws only some branches of node {place.name}; {own_words.WHOLE}")
    drawn = [(places[edge.child].name, _checksum(edge.lines())) for edge in place.edges]
    if not record.split or not record.feature or sorted(drawn) != sorted(record.edges):
        return own_words.with_keys(TextNode(title, _branches(place), remarks))
    name = record.feature.name if title == record.title else title
    position = {edge: index for index, edge in enumerate(drawn)}
    order = tuple(position[edge] for edge in record.edges)
    test = Test(replace(record.split, feature=name), order, replace(record.feature, name=name))
    return TextNode(name, [("", edge.child) for edge in place.edges], remarks, test=test)


def _with_answers(written: Sequence[TextNode], task: Task) -> list[TextNode]:
    """The nodes with each answer that was typed over as a number, or as the class of that name."""
    counted = (label for node in written for one in node.remarks if isinstance(one.value, dict) for label in one.value)
    labels = (*counted, *(node.text for node in written if node.is_leaf))
    known = {text_of(label): label for label in labels if not isinstance(label, str)}
    nodes = []
    for node in written:
        if node.is_leaf and isinstance(node.text, str):
            answer = known.get(node.text, node.text) if task == "classification" else own_words.number(node.text)
            node = node._replace(text=answer)
        nodes.append(node._replace(task=task))
    return nodes


def _from_label(place: DotNode, classes: Mapping[str, str]) -> TextNode:
    title, remarks = cards.card(place, classes) if cards.is_card(place) else _plain(place)
    kept = [one for one in remarks if not own_words.FOLD.fullmatch(one.text)]
    if len(kept) < len(remarks) and not place.edges:
        asked = [] if title == own_words.UNKNOWN else [plain_note(title)]
        return TextNode("", remarks=[*asked, *kept], truncated=True)
    is_box = not cards.is_card(place) and "ellipse" not in place.attributes.get("shape", "")
    if is_box and title.endswith(("?", "？")) and not place.edges:
        raise ModelError(f"node {place.name} asks {title!r}, and has no edges")
    return TextNode(title, _branches(place), remarks)


def _branches(place: DotNode) -> list[tuple[str, int]]:
    if not all(edge.labels for edge in place.edges):
        raise ModelError(f"an edge out of {place.name} has no label; give each its value")
    return [(ROW_SHARE.sub("", cards.joined(edge.lines())), edge.child) for edge in place.edges]


def _plain(place: DotNode) -> tuple[str, list[Remark]]:
    """The title and the remarks of a label of plain lines."""
    lines = [line for line in place.lines() if not re.fullmatch(r"#\d+", line)]
    if not lines:
        raise ModelError(f"node {place.name} has an empty label")
    title = lines[0]
    if place.edges and title.endswith(("?", "？")):
        title = title[:-1]
    remarks = []
    for line in lines[1:]:
        caption, equals, text = line.partition(" = ")
        if equals:
            remarks.append(own_words.statistic(caption, text, line))
        elif not line.startswith("= "):  # the value of a row whose path is shown
            remarks.append(remark("counts", line, line))
    return title, remarks
