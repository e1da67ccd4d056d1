"""DOT whose nodes are the cards, for Graphviz to place; as text, or as `graphviz` and `pydot` objects."""

from html import escape
from typing import TYPE_CHECKING, NamedTuple

from treeviz.figure.class_bars import named_shares, segments
from treeviz.figure.colours import MOST_BY_COLOUR
from treeviz.figure.content import Content, StyledTree
from treeviz.figure.frame import fold_note, standing_notes
from treeviz.figure.legend import legends
from treeviz.figure.page_fit import USUAL_SIZE
from treeviz.figure.pen import Pen
from treeviz.figure.view import Item, View
from treeviz.wording.nodes import printable

if TYPE_CHECKING:
    import graphviz
    import pydot

# Graphviz takes the first of these that a machine has, character by character.
FAMILIES = "Source Sans Pro,Source Sans 3,Helvetica,Arial,Noto Sans CJK SC,PingFang SC,Microsoft YaHei,sans-serif"
# In ems
WRAP, NARROWEST, NOTE_WRAP = 13.0, 7.0, 44.0

Attributes = dict[str, str]


class Markup(str):
    """An HTML-like label, angle brackets included. Every other value is plain text, already escaped for DOT."""


class Graph(NamedTuple):
    defaults: dict[str, Attributes]
    nodes: list[tuple[str, Attributes]]
    edges: list[tuple[str, str, Attributes]]
    # Every text in the graph.
    texts: set[str]


def to_graphviz(graph: Graph) -> "graphviz.Digraph":
    import graphviz

    def plain(attributes: Attributes) -> Attributes:
        return {key: text if isinstance(text, Markup) else graphviz.nohtml(text) for key, text in attributes.items()}

    digraph = graphviz.Digraph("tree", **{f"{kind}_attr": plain(own) for kind, own in graph.defaults.items()})
    for name, attributes in graph.nodes:
        digraph.node(name, **plain(attributes))
    for tail, head, attributes in graph.edges:
        digraph.edge(tail, head, **plain(attributes))
    return digraph


def to_pydot(graph: Graph) -> "pydot.Dot":
    import pydot

    def quoted(attributes: Attributes) -> Attributes:
        return {key: str(text) if isinstance(text, Markup) else f'"{text}"' for key, text in attributes.items()}

    dot = pydot.Dot("tree", graph_type="digraph", **quoted(graph.defaults["graph"]))
    dot.set_node_defaults(**quoted(graph.defaults["node"]))
    dot.set_edge_defaults(**quoted(graph.defaults["edge"]))
    for name, attributes in graph.nodes:
        dot.add_node(pydot.Node(name, None, **quoted(attributes)))
    for tail, head, attributes in graph.edges:
        dot.add_edge(pydot.Edge(tail, head, None, **quoted(attributes)))
    return dot


class Writer:
    """Nodes are named n0, n1, ... after their ids, since a user's names could read as ports or keywords."""

    def __init__(self, styled: StyledTree, families: str | None = None) -> None:
        self.styled, self.theme = styled, styled.theme
        self.pen = Pen(styled.fonts, round(styled.style.font_size or USUAL_SIZE + 1))
        chosen = f"{styled.fonts.families[0][0].family}," if styled.style.font else ""
        self._families = _plain(families or chosen + FAMILIES)
        self._texts: set[str] = set()

    def graph(self, view: View) -> Graph:
        theme, style = self.theme, self.styled.style
        font = {"fontname": self._families, "fontsize": f"{self.pen.em:g}", "fontcolor": theme.ink}
        whole = {
            **font,
            "rankdir": "LR" if style.layout == "right" else "TB",
            "ordering": "out",
            "nodesep": "0.16",
            "ranksep": "0.2",
            "pad": "0.1",
            "margin": "0",
            "bgcolor": "transparent" if style.transparent else theme.background,
            "labelloc": "t",
            "labeljust": "l",
        }
        if heading := self._heading(view):
            whole["label"] = heading
        defaults = {
            "graph": whole,
            "node": {**font, "shape": "box", "margin": "0.06,0.04", "width": "0", "height": "0"},
            "edge": {**font, "arrowhead": "none"},
        }
        names = [f"n{item.node}_rest" if item.kind == "rest" else f"n{item.node}" for item in view.items]
        nodes = [(name, self._node(item)) for name, item in zip(names, view.items, strict=True)]
        edges = [(names[view.parents[i]], names[i], self._edge(view.items[i])) for i in range(1, len(names))]
        return Graph(defaults, nodes, edges, self._texts)

    def _node(self, item: Item) -> Attributes:
        content, pen = self.styled.content(item), self.pen
        ink, muted = self._ink(content, self.theme.ink), self._ink(content, self.theme.muted)
        rows = [_row(self._words(content.tag, muted))] if content.tag else []
        rows.append(_row(f'<FONT POINT-SIZE="{pen.em + 1:g}">{self._words(content.title, ink, True)}</FONT>'))
        if content.value:
            rows.append(_row(self._words(content.value, self.theme.accent, True)))
        rows += self._classes(content, item.kind == "leaf")
        rows += [_pair(self._words(fact.caption, muted), self._words(fact.text, ink)) for fact in content.facts]
        if content.foot:
            rows.append(_row(self._words(content.foot, ink, True)))
        return {
            "label": Markup(f"<{_table(rows, lines=True)}>"),
            "style": {"split": "filled", "leaf": "filled,rounded"}.get(item.kind, "filled,dashed"),
            "color": self._ink(content, content.stroke),
            "fillcolor": self._ink(content, content.fill),
            "penwidth": "1.6" if content.bold else "0.7",
        }

    def _classes(self, content: Content, is_leaf: bool) -> list[str]:
        """The rows of the class bar and its counts."""
        if not (shares := content.shares):
            return []
        styled, pen, muted = self.styled, self.pen, self._ink(content, self.theme.muted)
        width = max(NARROWEST * pen.em, min(pen.width(content.title, True) * 1.1, WRAP * pen.em), 2.0 * len(shares))
        lengths = [max(1, round(length)) for _, length in segments(shares, width)]
        cells = [_block(self._ink(content, one.colour), size, 5) for one, size in zip(shares, lengths, strict=True)]
        rows = [
            _row(_table([f"<TR>{''.join(cells)}</TR>"], fixed=f' FIXEDSIZE="TRUE" WIDTH="{sum(lengths)}" HEIGHT="5"'))
        ]
        if "counts" not in styled.wording.shown:
            return rows
        if len(styled.colours) > MOST_BY_COLOUR and len(shares) > is_leaf:
            named = named_shares(styled, shares)
            return rows + [_pair(self._words(one.name, muted), self._words(one.text, muted)) for one in named]
        counts = "".join(f"<TD>{self._words(share.text, muted)}</TD>" for share in shares)
        return [*rows, _row(_table([f"<TR>{counts}</TR>"], spacing=2 if len(shares) > 2 else 0))]

    def _edge(self, item: Item) -> Attributes:
        colour, share = self.styled.edge(item)
        lines = self.pen.wrap(self.styled.condition(item), WRAP * self.pen.em)
        self._texts.update(lines)
        label = r"\n".join(f" {_plain(line)} " for line in lines)
        ink = self.theme.accent if colour == self.theme.accent else self._ink(self.styled.content(item), self.theme.ink)
        own = {"fontcolor": ink} if ink != self.theme.ink else {}
        return {"label": label, "color": colour, "penwidth": f"{0.7 + 3.6 * share:.1f}", **own}

    def _heading(self, view: View) -> Markup | None:
        """The title, legend and notes."""
        styled, theme = self.styled, self.theme
        rows = []
        if styled.style.title:
            title = self._words(printable(styled.style.title), theme.ink, True, NOTE_WRAP)
            rows.append(f'<FONT POINT-SIZE="{self.pen.em + 3:g}">{title}</FONT>')
        for legend in legends(styled):
            cells = [f"<TD>{self._words(legend.heading, theme.ink, True)}</TD>"]
            keys = [(name, styled.colours[index]) for name, index in legend.keys]
            for name, colour in keys or zip(legend.ends, (theme.low, theme.high), strict=False):
                cells.append(f'{_block(colour, 7, 7)}<TD ALIGN="LEFT">{self._words(name, theme.ink)}</TD>')
            cells += [f"<TD>{self._words(legend.number, theme.muted)}</TD>"] if legend.number else []
            lines = [cells[:7], *(["<TD></TD>", *cells[start : start + 6]] for start in range(7, len(cells), 6))]
            rows.append(_table([f"<TR>{''.join(line)}</TR>" for line in lines], spacing=3))
        notes = [styled.wording.member(), *fold_note(styled, view), *standing_notes(styled)]
        rows += [self._words(note, theme.muted, wrap=NOTE_WRAP) for note in notes if note]
        cells = [f'<TR><TD ALIGN="LEFT" BALIGN="LEFT">{row}</TD></TR>' for row in rows]
        return Markup(f"<{_table(cells, lines=True)}>") if rows else None

    def _words(self, text: str, colour: str, bold: bool = False, wrap: float = WRAP) -> str:
        lines = self.pen.wrap(text, wrap * self.pen.em, bold, most=40, stretch=1.5)
        self._texts.update(lines)
        # Graphviz expands \N and its kin even in HTML-like labels.
        markup = "<BR/>".join(
            escape(line, quote=False).replace("\\", "\\\\").replace("]", "&#93;") or " " for line in lines
        )
        markup = f"<B>{markup}</B>" if bold else markup
        return markup if colour == self.theme.ink else f'<FONT COLOR="{colour}">{markup}</FONT>'

    def _ink(self, content: Content, colour: str) -> str:
        return self.styled.fade(colour) if content.faded else colour


def _plain(text: str) -> str:
    """Text for a quoted string, in which Graphviz reads entities and backslash escapes."""
    return text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', "&quot;")


def _table(rows: list[str], spacing: int = 0, lines: bool = False, fixed: str = "") -> str:
    joint = "\n\t\t" if lines else ""
    settings = f'BORDER="0" CELLSPACING="{spacing}" CELLPADDING="{int(lines)}"{fixed}'
    return f"<TABLE {settings}>{joint}{joint.join(rows)}</TABLE>"


def _row(markup: str) -> str:
    return f'<TR><TD COLSPAN="2">{markup}</TD></TR>'


def _pair(caption: str, number: str) -> str:
    return f'<TR><TD ALIGN="LEFT">{caption} </TD><TD ALIGN="RIGHT">{number}</TD></TR>'


def _block(colour: str, width: int, height: int) -> str:
    return f'<TD BGCOLOR="{colour}" WIDTH="{width}" HEIGHT="{height}" FIXEDSIZE="TRUE"></TD>'
