"""DOT whose nodes are cards or plain lines, for Graphviz to place; as text, or as `graphviz` and `pydot` objects."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape, unescape
from typing import TYPE_CHECKING, NamedTuple

from treeviz.exporters import dot_records
from treeviz.figure.card import Card, Look, Share
from treeviz.figure.class_bars import bar_length, counts_of, segments
from treeviz.figure.colours import MOST_BY_COLOUR
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import fold_note, standing_notes
from treeviz.figure.legend import legends
from treeviz.figure.pen import Pen
from treeviz.figure.plain import plain_lines
from treeviz.figure.shapes import USUAL_SIZE
from treeviz.figure.view import Item, View
from treeviz.wording.nodes import printable

if TYPE_CHECKING:
    import graphviz
    import pydot

# Viewers built on viz.js have no fonts. They know the widths of this one, by its bare name, and otherwise use Times.
FAMILY = "Helvetica"
# Graphviz on Windows takes no Chinese from other fonts, so such a tree names those that have it.
HAN_FAMILIES = {"zh": "Noto Sans CJK SC,PingFang SC,Microsoft YaHei", "ja": "Noto Sans CJK JP,Hiragino Sans,Meiryo"}
# In ems
WRAP, NARROWEST, NOTE_WRAP = 13.0, 7.0, 44.0

ANGLES = str.maketrans({"<": "&lt;", ">": "&gt;"})

Attributes = dict[str, str]


class Markup(str):
    """An HTML-like label, angle brackets included. Every other value is plain text, already escaped for DOT."""


class Graph(NamedTuple):
    defaults: dict[str, Attributes]
    nodes: list[tuple[str, Attributes]]
    edges: list[tuple[str, str, Attributes]]
    # Every text in the graph.
    texts: set[str]
    # The graph's label and margin, which come after every subgraph, since they inherit what is set before them.
    closing: Attributes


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
    return dot


class Writer:
    """Nodes are named n0, n1, ... after their ids, since a user's names could read as ports or keywords."""

    def __init__(self, styled: StyledTree, families: str | None = None) -> None:
        self.styled, self.theme = styled, styled.theme
        self.pen = Pen(styled.fonts, round(styled.style.font_size or USUAL_SIZE + 1))
        chosen = f"{styled.fonts.families[0][0].family}," if styled.style.font else ""
        han = HAN_FAMILIES.get(styled.fonts.script)
        self._families = _plain(families or chosen + (f"{FAMILY},Arial,{han},sans-serif" if han else FAMILY))
        # Without the fonts, a viewer takes a Chinese character for a narrow one, so cells state their width.
        self._measured = families is None
        self._is_plain = styled.style.cards == "plain"
        self._texts: set[str] = set()
        # Captions and small numbers come again on every card.
        self._words = cache(self._markup)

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
            "bgcolor": "transparent" if style.transparent else theme.background,
        }
        heading = self._plain_heading(view) if self._is_plain else self._heading(view)
        closing = {"margin": "0"} | ({"label": heading, "labelloc": "t", "labeljust": "l"} if heading else {})
        defaults = {
            "graph": whole,
            "node": {**font, "shape": "box", "style": "filled", "fillcolor": theme.card, "color": theme.border},
            "edge": {**font, "color": theme.edge},
        }
        if self._is_plain:
            whole |= {"nodesep": "0.25", "ranksep": "0.3", "comment": "treeviz"}
            defaults["node"] |= {"color": theme.ink, "height": "0.3"}
            defaults["edge"] |= {"color": theme.ink, "arrowsize": "0.7"}
        else:
            foot, head = "ew" if style.layout == "right" else "sn"
            defaults["node"] |= {"margin": "0.06,0.04", "width": "0", "height": "0", "penwidth": "0.7"}
            defaults["edge"] |= {"arrowhead": "none", "tailport": foot, "headport": head}
        names = [f"n{item.node}_rest" if item.kind == "rest" else f"n{item.node}" for item in view.items]
        cards = list(map(self._plain_node, view.items)) if self._is_plain else self._cards(view)
        nodes = [(name, _unlike(defaults["node"], own)) for name, own in zip(names, cards, strict=True)]
        edges = [
            (names[view.parents[i]], names[i], _unlike(defaults["edge"], self._edge(view.items[i])))
            for i in range(1, len(names))
        ]
        graph = Graph(defaults, nodes, edges, self._texts, closing)
        if not self._is_plain or not dot_records.plain_labels_suffice(self.styled, view):
            self._add_records(graph, view)
        return graph

    def _add_records(self, graph: Graph, view: View) -> None:
        """Give the graph and each node the attribute from which treeviz reads it back."""
        graph.closing[dot_records.ATTRIBUTE] = Markup(dot_records.encoded(dot_records.of_graph(self.styled)))
        edges = {head: (head, _checksum(own.get("label", ""))) for _, head, own in graph.edges}
        for item, (_, own), children in zip(view.items, graph.nodes, view.children(), strict=True):
            below = [view.items[child] for child in children]
            drawn = [edges[graph.nodes[child][0]] for child in children]
            record = dot_records.of_node(self.styled, item, _checksum(own["label"]), below, drawn)
            own[dot_records.ATTRIBUTE] = Markup(dot_records.encoded(record))

    def _plain_node(self, item: Item) -> Attributes:
        """A box that asks or an ellipse that answers."""
        styled = self.styled
        card = styled.card(item)
        look = card.look
        lines = [line.text for line in plain_lines(styled, card)]
        own = {"label": self._lines(lines)}
        if item.kind == "leaf":
            own |= {"shape": "ellipse", "margin": "0.02", "fillcolor": self._ink(look, look.fill)}
        if look.dashed:
            own["style"] = "filled,dashed"
        if look.bold:
            own |= {"color": self.theme.accent, "penwidth": "2"}
        elif look.faded:
            own |= dict.fromkeys(("color", "fontcolor"), styled.fade(self.theme.ink))
        return own | self._least_width(lines, 1.42 if item.kind == "leaf" else 1.0)

    def _least_width(self, lines: list[str], stretch: float) -> Attributes:
        if not self._measured or all(map(str.isascii, lines)):
            return {}
        widest = max(map(self._width, lines))
        return {"width": f"{(widest * stretch + self.pen.em) / 72:.2f}"}

    def _width(self, text: str, bold: bool = False) -> float:
        """Room for a line in another font. Helvetica runs a little wider than ours."""
        return self.pen.width(text, bold) * 1.08

    def _lines(self, lines: Sequence[str | None]) -> str:
        self._texts.update(filter(None, lines))
        return r"\n".join(map(_plain, filter(None, lines)))

    def _plain_heading(self, view: View) -> str:
        title = self.styled.style.title
        notes = [line for note in self._notes(view) for line in self.pen.wrap(note, NOTE_WRAP * self.pen.em)]
        return self._lines([title and printable(title), *notes])

    def _notes(self, view: View) -> list[str]:
        styled = self.styled
        return [note for note in (styled.wording.member(), *fold_note(styled, view), *standing_notes(styled)) if note]

    def _cards(self, view: View) -> list[Attributes]:
        """Graphviz centres the nodes of a rank, so their tops are level only where they are equally tall."""
        cards = list(map(self._node, view.items))
        if self.styled.style.layout == "right":
            return cards
        depths = [0] * len(cards)
        for index in range(1, len(cards)):
            depths[index] = depths[view.parents[index]] + 1
        heights = [self._height(card["label"]) for card in cards]
        tallest: dict[int, float] = {}
        for depth, height in zip(depths, heights, strict=True):
            tallest[depth] = max(tallest.get(depth, 0.0), height)
        for card, depth in zip(cards, depths, strict=True):
            card |= {"height": f"{tallest[depth] / 72:.2f}", "labelloc": "t"}
        return cards

    def _height(self, label: str) -> float:
        """In points, and no less than Graphviz will find."""
        bars = label.count(' HEIGHT="5">')
        rows = label.count("\n\t\t")
        line = self.pen.em * (1.3 if self.styled.fonts.script != "en" else 1.2)
        return (rows - bars + label.count("<BR/>")) * line + 2 * rows + 5 * bars + 14

    def _node(self, item: Item) -> Attributes:
        styled = self.styled
        card = styled.card(item)
        look = card.look
        ink = self._ink(look, self.theme.ink)
        muted = self._ink(look, self.theme.muted)
        rows = [_row(self._words(card.tag, muted))] if card.tag else []
        heading = styled.writer.title(card)
        title = f'<FONT POINT-SIZE="{self.pen.em + 1:g}">{self._words(heading, ink, True)}</FONT>'
        rows.append(_row(title, ' CELLPADDING="3"' + self._room(heading, 1.2)))
        for run in card.remarks:
            rows.append(_row(self._words(run.text, ink if run.is_bold else muted, run.is_bold), self._room(run.text)))
        if card.value:
            rows.append(_row(self._words(f"= {card.value}", self.theme.accent, True)))
        rows += self._classes(card, heading)
        facts = styled.writer.listed(card)
        if styled.style.cards == "compact":
            texts = [f"{fact.caption} {fact.text}" for fact in facts]
            lines = [" · ".join(texts[start : start + 2]) for start in range(0, len(texts), 2)]
            rows += [_row(self._words(line, muted, wrap=NOTE_WRAP), self._room(line)) for line in lines]
        else:
            rows += [self._pair(fact.caption, fact.text, muted, ink) for fact in facts]
        if card.foot:
            rows.append(_row(self._words(card.foot, ink, True)))
        return {
            "label": Markup(f"<{_table(rows, lines=True)}>"),
            "style": f"filled{',rounded' if item.kind == 'leaf' else ''}{',dashed' if look.dashed else ''}",
            "color": self._ink(look, look.stroke),
            "fillcolor": self._ink(look, look.fill),
            "penwidth": "1.6" if look.bold else "0.7",
        }

    def _classes(self, card: Card, heading: str) -> list[str]:
        """The rows of the bar and its counts."""
        styled = self.styled
        shares = card.shares
        if not shares and not card.size:
            return []
        muted = self._ink(card.look, self.theme.muted)
        rows = [self._bar(card, heading)]
        if not styled.writer.counts_say_more(card):
            return rows
        counts = counts_of(styled, shares)
        if len(styled.colours) > MOST_BY_COLOUR and len(shares) > (card.item.kind == "leaf"):
            return rows + [self._pair(one.name, one.text, muted, muted) for one in counts]
        cells = "".join(f"<TD>{self._words(count.text, muted)}</TD>" for count in counts)
        return [*rows, _row(_table([f"<TR>{cells}</TR>"], spacing=2 if len(shares) > 2 else 0))]

    def _bar(self, card: Card, heading: str) -> str:
        """A leaf's bar is as long as the leaf is large."""
        em = self.pen.em
        look = card.look
        shares = card.shares or [Share("", look.colour or self.theme.border, 1.0)]
        room = NARROWEST * em
        if card.size is None:
            room = max(room, min(self.pen.width(heading, True) * 1.1, WRAP * em), 2.0 * len(shares))
        lengths = [max(1, round(length)) for _, length in segments(shares, bar_length(card, room))]
        cells = [
            _block(
                self._ink(look, one.colour), size, 5, f' TITLE="{_plain(one.name).translate(ANGLES)}"' * bool(one.name)
            )
            for one, size in zip(shares, lengths, strict=True)
        ]
        if card.size is not None and (rest := round(room) - sum(lengths)) > 0:
            lengths.append(rest)
            cells.append(_block(self._ink(look, look.fill), rest, 5))
        fixed = f' FIXEDSIZE="TRUE" WIDTH="{sum(lengths)}" HEIGHT="5"'
        return _row(_table([f"<TR>{''.join(cells)}</TR>"], fixed=fixed))

    def _edge(self, item: Item) -> Attributes:
        card = self.styled.card(item)
        colour, share = self.styled.edge(card)
        lines = self.pen.wrap(self.styled.writer.label(card), WRAP * self.pen.em)
        self._texts.update(lines)
        label = r"\n".join(f" {_plain(line)} " for line in lines)
        ink = self.theme.accent if colour == self.theme.accent else self._ink(card.look, self.theme.ink)
        if self._is_plain:
            return {"label": label, "fontcolor": ink, "color": ink}
        return {"label": label, "fontcolor": ink, "color": colour, "penwidth": f"{0.7 + 3.6 * share:.1f}"}

    def _heading(self, view: View) -> Markup | None:
        """The title, legend and notes."""
        styled, theme = self.styled, self.theme
        rows = []
        if styled.style.title:
            title = self._words(printable(styled.style.title), theme.ink, True, NOTE_WRAP)
            rows.append(f'<FONT POINT-SIZE="{self.pen.em + 3:g}">{title}</FONT>')
        for legend in legends(styled):
            cells = [f"<TD{self._room(legend.heading, 1.1)}>{self._words(legend.heading, theme.ink, True)}</TD>"]
            keys = [(name, styled.colours[index]) for name, index in legend.keys]
            for name, colour in keys or zip(legend.ends, legend.ramp[:1] + legend.ramp[-1:], strict=False):
                key = f'<TD ALIGN="LEFT" CELLPADDING="2"{self._room(name, 1.2)}>{self._words(name, theme.ink)}</TD>'
                # In a table of its own, or newer versions of Graphviz stretch it to the row's height.
                swatch = _table([f"<TR>{_block(colour, 7, 7)}</TR>"], fixed=' FIXEDSIZE="TRUE" WIDTH="7" HEIGHT="7"')
                cells.append(f'<TD WIDTH="4"></TD><TD>{swatch}</TD>{key}')
            cells += [f"<TD>{self._words(legend.number, theme.muted)}</TD>"] if legend.number else []
            lines = [cells[:7], *(["<TD></TD>", *cells[start : start + 6]] for start in range(7, len(cells), 6))]
            rows.append(_table([f"<TR>{''.join(line)}</TR>" for line in lines], spacing=3))
        rows += [self._words(note, theme.muted, wrap=NOTE_WRAP) for note in self._notes(view)]
        cells = [f'<TR><TD ALIGN="LEFT" BALIGN="LEFT">{row}</TD></TR>' for row in rows]
        return Markup(f"<{_table(cells, lines=True)}>") if rows else None

    def _room(self, text: str, stretch: float = 1.0) -> str:
        """A cell's least width, where a viewer would measure its text too short."""
        if not self._measured or text.isascii():
            return ""
        return f' WIDTH="{round(min(self._width(text), WRAP * self.pen.em) * stretch) + 4}"'

    def _pair(self, caption: str, number: str, muted: str, ink: str) -> str:
        left = f'<TD ALIGN="LEFT"{self._room(caption)}>{self._words(caption, muted)} </TD>'
        return f'<TR>{left}<TD ALIGN="RIGHT">{self._words(number, ink)}</TD></TR>'

    def _markup(self, text: str, colour: str, bold: bool = False, wrap: float = WRAP) -> str:
        lines = self.pen.wrap(text, wrap * self.pen.em, bold, most=40, stretch=1.5)
        self._texts.update(lines)
        # Graphviz expands \N and its kin even in HTML-like labels.
        markup = "<BR/>".join(
            escape(line, quote=False).replace("\\", "\\\\").replace("]", "&#93;") or " " for line in lines
        )
        markup = f"<B>{markup}</B>" if bold else markup
        return markup if colour == self.theme.ink else f'<FONT COLOR="{colour}">{markup}</FONT>'

    def _ink(self, look: Look, colour: str) -> str:
        return self.styled.fade(colour) if look.faded else colour


def _plain(text: str) -> str:
    """Text for a quoted string, in which Graphviz reads entities and backslash escapes."""
    return text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', "&quot;")


def _checksum(label: str) -> int:
    """The checksum of the text that Graphviz draws for a label."""
    if isinstance(label, Markup):
        text = re.sub(r"<[^<>]*>", "", label[1:-1])
    else:
        text = label.replace("\\\\", "").replace(r"\n", "")
    return dot_records.checksum([unescape(text)])


def _table(rows: list[str], spacing: int = 0, lines: bool = False, fixed: str = "") -> str:
    joint = "\n\t\t" if lines else ""
    settings = f'BORDER="0" CELLSPACING="{spacing}" CELLPADDING="{int(lines)}"{fixed}'
    return f"<TABLE {settings}>{joint}{joint.join(rows)}</TABLE>"


def _row(markup: str, settings: str = "") -> str:
    return f'<TR><TD COLSPAN="2"{settings}>{markup}</TD></TR>'


def _unlike(defaults: Attributes, own: Attributes) -> Attributes:
    """What repeats a default is left out, so that changing the default changes the figure."""
    return {key: text for key, text in own.items() if defaults.get(key) != text}


def _block(colour: str, width: int, height: int, settings: str = "") -> str:
    return f'<TD BGCOLOR="{colour}"{settings} WIDTH="{width}" HEIGHT="{height}" FIXEDSIZE="TRUE"></TD>'
