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
EDGE_LABELS = ("label", "xlabel", "headlabel", "taillabel")
# In a record's label: an escaped character, or else a port's name or what parts two fields.
RECORD_MARK = re.compile(r"(\\.)|<\w*+>|[{}|]")
ESCAPES = {"n": "\n", "l": "\n", "r": "\n", "\n": ""}
# pyparsing keeps state in its grammar.
PARSING = Lock()

# As the file has them, quotes and all.
Attributes = Mapping[str, str]


class DotEdge(NamedTuple):
    # What is written on it and at its ends, as the file has it.
    labels: tuple[str, ...]
    # The position of the place that it leads to.
    child: int

    def lines(self) -> list[str]:
        """The lines of text that Graphviz draws for it. A text that it has twice is given once."""
        texts = dict.fromkeys(tuple(drawn_lines(label)) for label in self.labels)
        return [line for text in texts for line in text]


class DotNode(NamedTuple):
    """A node at one place in the tree."""

    name: str
    attributes: Attributes
    edges: list[DotEdge]

    @property
    def label(self) -> str | None:
        return self.attributes.get("label")

    def lines(self) -> list[str]:
        """The lines of text that Graphviz draws in it. Without a label it shows its name."""
        label = self.label or '"\\N"'
        if not label.startswith("<"):
            label = re.sub(r"\\.", lambda found: self.name if found[0] == "\\N" else found[0], unquoted(label))
            if unquoted(self.attributes.get("shape", "")).lower() in ("record", "mrecord"):
                label = RECORD_MARK.sub(lambda found: found[1] or "\n", label)
            label = f'"{label}"'
        return drawn_lines(label)


class DotGraph(NamedTuple):
    name: str
    # The root is first. A node with two edges into it has two places.
    places: list[DotNode]
    attributes: Attributes
    # What the file has besides the tree, in words for a message.
    left_out: list[str]


# The edges out of each node, in the file's order: each one's labels, and the name of its head.
Edges = dict[str, list[tuple[tuple[str, ...], str]]]


def parse(text: str) -> DotGraph:
    """The one tree in a DOT text. Raises ModelError if the text is not valid or its graph is no tree."""
    _check_limits(text)
    left_out = []
    end = text.rfind("}") + 1
    if end and not re.search(r"->|--|[\[{]", rest := NOT_SYNTAX.sub("", text[end:])) and rest.strip("; \t\r\n"):
        left_out.append(f"the text after the graph, {text[end:].strip()[:40]!r}")
        text = text[:end]
    whole = _parsed(text)
    attributes = {key: text for part in whole["nodes"].get("graph", ()) for key, text in part["attributes"].items()}
    nodes, edges = _contents(whole)
    linked = edges.keys() | {head for own in edges.values() for _, head in own}
    if linked and (apart := [name for name in nodes if name not in linked and not _is_invisible(nodes[name])]):
        left_out.append(f"{listing(apart, 4)}, which no edge touches")
    return DotGraph(unquoted(whole["name"]), _places(nodes, edges), _valued(attributes | whole["attributes"]), left_out)


def _parsed(text: str) -> Mapping[str, Any]:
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
    except TypeError as cause:
        # pydot passes attributes as keywords, so one that is called `name` or `src` meets a parameter of its own.
        if not (clash := re.search(r"multiple values for argument ('\w+')", str(cause))):
            raise
        raise ModelError(f"its attribute {clash[1]} cannot be read, and means nothing to Graphviz; remove it") from None
    if len(graphs) > 1:
        raise ModelError(f"it holds {len(graphs)} graphs; give each tree a file of its own")
    whole: Mapping[str, Any] = graphs[0].obj_dict
    return whole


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


def _contents(graph: Mapping[str, Any]) -> tuple[dict[str, dict[str, str]], Edges]:
    """Each node's attributes, and the edges that are drawn."""
    nodes: dict[str, dict[str, str]] = {}
    edges: Edges = defaultdict(list)
    count = 0
    # Each statement, with the defaults of its graph, which the statements before it have set.
    pending: list[tuple[Mapping[str, Any], dict[str, Attributes]]] = [(graph, {"node": {}, "edge": {}})]
    while pending:
        item, defaults = pending.pop()
        attributes = _valued(item["attributes"])
        if item["type"] == "edge":
            attributes = {**defaults["edge"], **attributes}
            tails, heads = (list(_ends(point)) for point in item["points"])
            for name in (*tails, *heads):
                nodes.setdefault(name, dict(defaults["node"]))
            pending += [(end, defaults) for end in item["points"] if not isinstance(end, str)]
            if _is_invisible(attributes):
                continue
            count += len(tails) * len(heads)
            check_size(count)
            labels = tuple(attributes[key] for key in EDGE_LABELS if drawn_lines(attributes.get(key)))
            for tail in tails:
                edges[tail] += [(labels, head) for head in heads]
        elif item["type"] != "node":
            parts = [part for kind in ("nodes", "edges", "subgraphs") for same in item[kind].values() for part in same]
            own = dict(defaults)
            pending += [(part, own) for part in sorted(parts, key=lambda part: -part["sequence"])]
        elif (keyword := item["name"].lower()) in defaults:
            defaults[keyword] = {**defaults[keyword], **attributes}
        elif keyword != "graph":
            nodes.setdefault(_name(item["name"]), dict(defaults["node"])).update(attributes)
    return nodes, {tail: _without_repeats(own) for tail, own in edges.items() if own}


def _valued(attributes: Mapping[str, str | None]) -> dict[str, str]:
    """pydot takes `label=Play Tennis` for the label Play and an attribute Tennis, where Graphviz stops."""
    valued = {unquoted(key): text for key, text in attributes.items() if text is not None}
    if bare := [key for key, text in attributes.items() if text is None]:
        raise ModelError(f"it is not valid DOT: {bare[0]!r} is no attribute; put quotes round the text that it is in")
    return valued


def _is_invisible(attributes: Attributes) -> bool:
    return "invis" in attributes.get("style", "")


def _without_repeats(edges: list[tuple[tuple[str, ...], str]]) -> list[tuple[tuple[str, ...], str]]:
    """The edges, without those that repeat a labelled one with the same label or with none."""
    labelled = {head for labels, head in edges if labels}
    kept = []
    seen = set()
    for labels, head in edges:
        if head not in labelled or (labels and (labels, head) not in seen):
            kept.append((labels, head))
            seen.add((labels, head))
    return kept


def _ends(point: Any) -> Iterator[str]:
    """The nodes at one end of an edge: one, perhaps with a port, or all in a pair of braces."""
    if isinstance(point, str):
        return iter([_name(point)])
    if point["edges"] or point["subgraphs"]:
        raise ModelError("an edge ends at braces that hold more than nodes; write an edge for each node")
    return (_name(name) for name in point["nodes"] if name.lower() not in ("node", "edge", "graph"))


def _name(text: str) -> str:
    found = NAME.match(text)
    return unquoted(found[0] if found else text)


def _places(nodes: Mapping[str, Attributes], edges: Edges) -> list[DotNode]:
    heads = {head for own in edges.values() for _, head in own}
    # A node without edges is a title or a legend, unless it is all there is.
    roots = [name for name in edges or nodes if name not in heads]
    if len(roots) > 1:
        raise ModelError(f"it is not one tree: no edge leads to {listing(roots, 4)}")
    if not roots:
        raise ModelError("it is not a tree: its edges form a cycle" if edges else "it has no nodes")
    places = [DotNode(roots[0], nodes[roots[0]], [])]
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
        for labels, head in edges.get(place.name, ()):
            place.edges.append(DotEdge(labels, len(places)))
            places.append(DotNode(head, nodes[head], []))
        check_size(len(places))
        pending += [place.name, *(child for _, child in place.edges)]
    if apart := sorted(edges.keys() - {place.name for place in places}):
        raise ModelError(f"it is not one tree: the root does not lead to {listing(apart, 4)}")
    return places
