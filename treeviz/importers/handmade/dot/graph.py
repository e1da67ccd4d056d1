"""A DOT file's nodes and edges, parsed by pydot and laid out as a tree."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from threading import Lock
from typing import Any, NamedTuple

from treeviz.errors import ModelError, listing
from treeviz.importers.handmade.labels.nodes import check_size
from treeviz.notes import note

# pydot reads about 700 nodes a second, and twice as slowly with each level of braces.
MAX_EDGES, MAX_WORDS, MAX_CHARACTERS, MAX_BRACES = 20_000, 250_000, 16 << 20, 4
SLOW_EDGES = 2_000

QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
NOT_SYNTAX = re.compile(rf"{QUOTED}|=\s*+<(?:[^<>]++|<[^<>]*+>)*+>|//[^\n]*+|#[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
NAME = re.compile(rf"{QUOTED}|<.*>|[^:]*", re.DOTALL)
ESCAPES = {"n": "\n", "l": "\n", "r": "\n", "\n": ""}
# pyparsing keeps state in its grammar.
PARSING = Lock()


class DotNode(NamedTuple):
    """A node at one place in the tree. Labels are as the file has them, quotes and all."""

    name: str
    label: str | None
    # The label of each edge out, and the position of the place it leads to.
    edges: list[tuple[str | None, int]]


class DotGraph(NamedTuple):
    name: str
    # The root is first. A node with two edges into it has two places.
    places: list[DotNode]
    # The graph's own, as the file has them.
    attributes: Mapping[str, str] = {}


def parse(text: str) -> DotGraph:
    _check_limits(text)
    from pydot.dot_parser import graphparser
    from pyparsing import ParseBaseException

    # pydot's own entry point prints its errors, and ignores whatever follows a graph.
    try:
        with PARSING:
            graphs = graphparser.parse_string(text, parse_all=True)
    except ParseBaseException as cause:
        raise ModelError(f"it is not valid DOT, at line {cause.lineno}: {cause.line.strip()[:60]!r}") from None
    except RecursionError:
        raise ModelError("its braces nest too deeply") from None
    if len(graphs) > 1:
        raise ModelError(f"it holds {len(graphs)} graphs; give each tree a file of its own")
    whole = graphs[0].obj_dict
    attributes = {key: text for part in whole["nodes"].get("graph", ()) for key, text in part["attributes"].items()}
    return DotGraph(unquoted(graphs[0].get_name()), _places(*_contents(whole)), attributes | whole["attributes"])


def unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def drawn_lines(label: str | None) -> list[str]:
    """The lines that Graphviz draws for a label, without the blank ones."""
    if label and label.startswith("<"):
        text = re.sub(r"(?i)<(?:br|/tr)[^<>]*>", "\n", label[1:-1].replace("\n", " "))
        text = re.sub(r"<[^<>]*>", "", re.sub(r"(?i)</td>", " ", text)).replace("\\\\", "\\")
    else:
        text = re.sub(r"(?s)\\(.)", lambda found: ESCAPES.get(found[1], found[1]), unquoted(label or ""))
    # Only whole entities: `html.unescape` alone would also change "R&copy".
    lines = (re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), line).split() for line in text.split("\n"))
    return [" ".join(words) for words in lines if words]


def _check_limits(text: str) -> None:
    too_large = f"DOT files are read up to {MAX_EDGES:,} nodes and {MAX_CHARACTERS >> 20} MB; pass the model itself"
    if len(text) > MAX_CHARACTERS:
        raise ModelError(too_large)
    syntax = NOT_SYNTAX.sub(" _ ", text)
    edges = syntax.count("->") + syntax.count("--")
    if edges > MAX_EDGES or len(re.findall(r"\w+|[{\[]", syntax)) > MAX_WORDS:
        raise ModelError(too_large)
    depth = 0
    for brace in re.findall("[{}]", syntax):
        depth += 1 if brace == "{" else -1
        if depth > MAX_BRACES:
            raise ModelError(f"its braces nest deeper than the limit of {MAX_BRACES}")
    if edges > SLOW_EDGES:
        note(f"reading {edges:,} edges of DOT, which is slow; convert it once with -o tree.json")


def _contents(graph: Mapping[str, Any]) -> tuple[dict[str, str | None], dict[str, list[tuple[str | None, str]]]]:
    """Each node's label, and the edges out of it in the file's order."""
    labels: dict[str, str | None] = {}
    edges: dict[str, list[tuple[str | None, str]]] = defaultdict(list)
    pending, count = [graph], 0
    while pending:
        item = pending.pop()
        attributes = item["attributes"]
        if item["type"] == "edge":
            label = next(
                (attributes[k] for k in ("label", "xlabel", "headlabel", "taillabel") if attributes.get(k)), None
            )
            heads = list(_ends(item["points"][1]))
            for tail in _ends(item["points"][0]):
                edges[tail] += [(label, head) for head in heads]
                check_size(count := count + len(heads))
            pending += [end for end in item["points"] if not isinstance(end, str)]
        elif item["type"] != "node":
            parts = [part for kind in ("nodes", "edges", "subgraphs") for same in item[kind].values() for part in same]
            pending += sorted(parts, key=lambda part: -part["sequence"])
        elif item["name"].lower() not in ("node", "edge", "graph"):
            name = _name(item["name"])
            labels[name] = attributes.get("label") or labels.get(name)
    return labels, edges


def _ends(point: Any) -> Iterator[str]:
    """The nodes at one end of an edge: one, perhaps with a port, or all in a pair of braces."""
    return map(_name, [point] if isinstance(point, str) else point["nodes"])


def _name(text: str) -> str:
    found = NAME.match(text)
    return unquoted(found[0] if found else text)


def _places(labels: Mapping[str, str | None], edges: Mapping[str, list[tuple[str | None, str]]]) -> list[DotNode]:
    heads = {head for own in edges.values() for _, head in own}
    # A node without edges is a title or a legend, unless it is all there is.
    roots = [name for name in edges or labels if name not in heads]
    if len(roots) > 1:
        raise ModelError(f"it is not one tree: no edge leads to {listing(roots, 4)}")
    if not roots:
        raise ModelError("it is not a tree: its edges form a cycle" if edges else "it has no nodes")
    places = [DotNode(roots[0], labels.get(roots[0]), [])]
    pending: list[int | str] = [0]
    above: set[str] = set()
    while pending:
        if isinstance(entry := pending.pop(), str):
            above.remove(entry)
            continue
        place = places[entry]
        if place.name in above:
            raise ModelError(f"it is not a tree: its edges form a cycle through {place.name!r}")
        above.add(place.name)
        for label, head in edges.get(place.name, ()):
            place.edges.append((label, len(places)))
            places.append(DotNode(head, labels.get(head), []))
        check_size(len(places))
        pending += [place.name, *(child for _, child in place.edges)]
    if apart := sorted(edges.keys() - {place.name for place in places}):
        raise ModelError(f"it is not one tree: the root does not lead to {listing(apart, 4)}")
    return places
