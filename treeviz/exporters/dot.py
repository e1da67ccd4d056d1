"""DOT whose nodes are cards or plain lines, for Graphviz to place; as text, or as `graphviz` and `pydot` objects.

Nothing in it depends on which way the tree grows, so a user may change `rankdir` or the engine.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from treeviz.exporters import dot_records
from treeviz.exporters.dot_labels import WRAP, Labels, Markup, drawn_text, escaped
from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.plain import plain_lines
from treeviz.figure.view import Item, View

if TYPE_CHECKING:
    import graphviz
    import pydot

# Viewers built on viz.js have no fonts. They know the widths of this one, by its bare name, and otherwise use Times.
FAMILY = "Helvetica"
# Graphviz on Windows takes no Chinese from other fonts, so such a tree names those that have it.
HAN_FAMILIES = {"zh": "Noto Sans CJK SC,PingFang SC,Microsoft YaHei", "ja": "Noto Sans CJK JP,Hiragino Sans,Meiryo"}
# In ems: an edge's label that is wider than this has its feature's name on a line of its own.
WIDEST_CONDITION = 8.0

Attributes = dict[str, str]


class Graph(NamedTuple):
    defaults: dict[str, Attributes]
    nodes: list[tuple[str, Attributes]]
    edges: list[tuple[str, str, Attributes]]
    # Every text in the graph.
    texts: set[str]
    # The graph's label and margin, which come after every subgraph, since they inherit what is set before them.
    closing: Attributes
    # Groups of nodes that are to stand side by side, whatever their depths.
    ranks: Sequence[Sequence[str]] = ()


def to_graphviz(graph: Graph) -> "graphviz.Digraph":
    import graphviz

    def plain(attributes: Attributes) -> Attributes:
        return {key: text if isinstance(text, Markup) else graphviz.nohtml(text) for key, text in attributes.items()}

    from treeviz.exporters.dot_objects import TreeDigraph

    digraph = TreeDigraph("tree", **{f"{kind}_attr": plain(own) for kind, own in graph.defaults.items()})
    digraph.graph_attr.update(plain(graph.closing))
    for name, attributes in graph.nodes:
        digraph.node(name, **plain(attributes))
    for tail, head, attributes in graph.edges:
        digraph.edge(tail, head, **plain(attributes))
    for names in graph.ranks:
        digraph.body.append(f"\t{{rank=same; {'; '.join(names)}}}\n")
    return digraph


def to_pydot(graph: Graph) -> "pydot.Dot":
    import pydot

    def quoted(attributes: Attributes) -> Attributes:
        return {key: str(text) if isinstance(text, Markup) else f'"{text}"' for key, text in attributes.items()}

    dot = pydot.Dot("tree", graph_type="digraph", **quoted(graph.defaults["graph"] | graph.closing))
    dot.set_node_defaults(**quoted(graph.defaults["node"]))
    dot.set_edge_defaults(**quoted(graph.defaults["edge"]))
    for name, attributes in graph.nodes:
        dot.add_node(pydot.Node(name, None, **quoted(attributes)))
    for tail, head, attributes in graph.edges:
        dot.add_edge(pydot.Edge(tail, head, None, **quoted(attributes)))
    for names in graph.ranks:
        rank = pydot.Subgraph(rank="same")
        for name in names:
            rank.add_node(pydot.Node(name))
        dot.add_subgraph(rank)
    return dot


class Writer:
    """`families` names the fonts, for a Graphviz that is given ours."""

    def __init__(self, styled: StyledTree, families: str | None = None) -> None:
        self.styled = styled
        self.theme = styled.theme
        self.labels = Labels(styled, measured=families is None)
        self.pen = self.labels.pen
        chosen = f"{styled.fonts.families[0][0].family}," if styled.style.font else ""
        han = HAN_FAMILIES.get(styled.fonts.script)
        self.families = families or chosen + (f"{FAMILY},Arial,{han},sans-serif" if han else FAMILY)
        self._is_plain = styled.style.cards == "plain"

    def graph(self, view: View) -> Graph:
        names = list(map(self.name, view.items))
        cards = list(map(self.styled.card, view.items))
        looks = list(map(self._plain_node, cards)) if self._is_plain else self._card_nodes(view, cards)
        lines = list(map(self.edge_lines, cards[1:]))
        defaults = self._defaults()
        defaults["graph"] |= self._without_ranks(names[0], lines)
        nodes = [(name, _unlike(defaults["node"], own)) for name, own in zip(names, looks, strict=True)]
        edges = [
            (names[parent], name, _unlike(defaults["edge"], self._edge(card, own)))
            for parent, name, card, own in zip(view.parents[1:], names[1:], cards[1:], lines, strict=True)
        ]
        heading = self.labels.plain_heading(view) if self._is_plain else self.labels.heading(view)
        closing = {"margin": "0"} | ({"label": heading, "labelloc": "t", "labeljust": "l"} if heading else {})
        graph = Graph(defaults, nodes, edges, self.labels.texts, closing)
        if not self._is_plain or not dot_records.plain_labels_suffice(self.styled, view):
            self._add_records(graph, view)
        return graph

    def name(self, item: Item) -> str:
        """Nodes are named n0, n1, ... after their ids, since a user's names could read as ports or keywords."""
        return f"n{item.node}_rest" if item.kind == "rest" else f"n{item.node}"

    def ranks(self, view: View) -> Sequence[int]:
        """The rank in which Graphviz will put each card."""
        return view.depths

    def is_rounded(self, item: Item) -> bool:
        return item.kind == "leaf"

    def edge_lines(self, card: Card) -> list[str]:
        """Graphviz sets a label beside its edge, which has to go round a wide one."""
        text = self.styled.writer.label(card)
        parts = [text]
        if not self._is_plain and self.pen.width(text) > WIDEST_CONDITION * self.pen.em:
            wording = self.styled.wording
            feature = wording.title(self.styled.tree.nodes[wording.parents[card.item.node]])
            if text.startswith(f"{feature} "):
                parts = [feature, text.removeprefix(f"{feature} ")]
        return [line for part in parts for line in self.pen.wrap(part, WRAP * self.pen.em)]

    def _defaults(self) -> dict[str, Attributes]:
        theme = self.theme
        style = self.styled.style
        font = {"fontname": escaped(self.families), "fontsize": f"{self.pen.em:g}", "fontcolor": theme.ink}
        whole = {
            **font,
            "rankdir": "LR" if style.layout == "right" else "TB",
            "ordering": "out",
            "nodesep": "0.25" if self._is_plain else "0.18",
            "ranksep": "0.3",
            "pad": "0.1",
            "bgcolor": "transparent" if style.transparent else theme.background,
        }
        node = {**font, "shape": "box", "style": "filled", "fillcolor": theme.card}
        if self._is_plain:
            return {
                "graph": whole | {"comment": "treeviz"},
                "node": node | {"color": theme.ink, "height": "0.3"},
                "edge": font | {"color": theme.ink, "arrowsize": "0.7"},
            }
        node |= {"color": theme.border, "margin": "0.06,0.04", "width": "0", "height": "0", "penwidth": "0.7"}
        return {"graph": whole, "node": node, "edge": font | {"color": theme.edge, "arrowsize": "0.45"}}

    def _without_ranks(self, root: str, labels: Sequence[Sequence[str]]) -> Attributes:
        """For neato, twopi and their kin: the centre, and room between the nodes for the edges' labels."""
        widest = max((self.labels.width(line) for lines in labels for line in lines), default=0.0)
        tallest = max(map(len, labels), default=0) * self.pen.line
        room = f"+{widest / 2 + 2 * self.pen.em:.0f},{tallest / 2 + 2 * self.pen.em:.0f}"
        return {"root": root, "overlap": "false", "sep": room}

    def _add_records(self, graph: Graph, view: View) -> None:
        """Give the graph and each node the attribute from which treeviz reads it back."""
        graph.closing[dot_records.ATTRIBUTE] = Markup(dot_records.encoded(dot_records.of_graph(self.styled)))
        edges = {head: (head, _checksum(own.get("label", ""))) for _, head, own in graph.edges}
        for item, (_, own), children in zip(view.items, graph.nodes, view.children(), strict=True):
            below = [view.items[child] for child in children]
            drawn = [edges[graph.nodes[child][0]] for child in children]
            record = dot_records.of_node(self.styled, item, _checksum(own["label"]), below, drawn)
            own[dot_records.ATTRIBUTE] = Markup(dot_records.encoded(record))

    def _plain_node(self, card: Card) -> Attributes:
        """A box that asks or an ellipse that answers."""
        styled = self.styled
        look = card.look
        is_leaf = card.item.kind == "leaf"
        lines = [line.text for line in plain_lines(styled, card)]
        own = {"label": self.labels.lines(lines)}
        if is_leaf:
            own |= {"shape": "ellipse", "margin": "0.02", "fillcolor": self.labels.ink(look, look.fill)}
        if look.dashed:
            own["style"] = "filled,dashed"
        if look.bold:
            own |= {"color": self.theme.accent, "penwidth": "2"}
        elif look.faded:
            own |= dict.fromkeys(("color", "fontcolor"), styled.fade(self.theme.ink))
        return own | self._least_width(lines, 1.42 if is_leaf else 1.0)

    def _least_width(self, lines: list[str], stretch: float) -> Attributes:
        if not self.labels.measured or all(map(str.isascii, lines)):
            return {}
        widest = max(map(self.labels.width, lines))
        return {"width": f"{(widest * stretch + self.pen.em) / 72:.2f}"}

    def _card_nodes(self, view: View, cards: Sequence[Card]) -> list[Attributes]:
        """Graphviz centres the nodes of a rank, so their tops are level only where they are equally tall."""
        nodes = list(map(self._card_node, cards))
        # Under an engine that has no ranks, only this tells where the tree starts.
        nodes[0]["penwidth"] = "1.6"
        if self.styled.style.layout == "right":
            return nodes
        ranks = self.ranks(view)
        tallest: dict[int, float] = {}
        for rank, node in zip(ranks, nodes, strict=True):
            tallest[rank] = max(tallest.get(rank, 0.0), self.labels.height(node["label"]))
        for rank, node in zip(ranks, nodes, strict=True):
            node |= {"height": f"{tallest[rank] / 72:.2f}", "labelloc": "t"}
        return nodes

    def _card_node(self, card: Card) -> Attributes:
        look = card.look
        return {
            "label": self.labels.card(card),
            "style": f"filled{',rounded' if self.is_rounded(card.item) else ''}{',dashed' if look.dashed else ''}",
            "color": self.labels.ink(look, look.stroke),
            "fillcolor": self.labels.ink(look, look.fill),
            "penwidth": "1.6" if look.bold else "0.7",
        }

    def _edge(self, card: Card, lines: Sequence[str]) -> Attributes:
        colour, share = self.styled.edge(card)
        self.labels.texts.update(lines)
        label = r"\n".join(f" {escaped(line)} " for line in lines)
        ink = self.theme.accent if colour == self.theme.accent else self.labels.ink(card.look, self.theme.ink)
        if self._is_plain:
            return {"label": label, "fontcolor": ink, "color": ink}
        return {"label": label, "fontcolor": ink, "color": colour, "penwidth": f"{0.9 + 3.2 * share:.1f}"}


def _checksum(label: str) -> int:
    return dot_records.checksum([drawn_text(label)])


def _unlike(defaults: Attributes, own: Attributes) -> Attributes:
    """What repeats a default is left out, so that changing the default changes the figure."""
    return {key: text for key, text in own.items() if defaults.get(key) != text}
