"""What each card holds and in which colours, before any layout. Cards, outline rows and DOT all start here."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from treeviz.errors import OptionError
from treeviz.figure.colours import THEMES, class_colours, lightness, mix, ordered_classes
from treeviz.figure.fonts import Fonts
from treeviz.figure.view import Item, Scope, TreeViews
from treeviz.model.tree import Node, Tree
from treeviz.options.style import Style
from treeviz.wording import numbers
from treeviz.wording.nodes import Fact, Wording

if TYPE_CHECKING:
    from treeviz.analysis.distributions import Distributions

# How far what is off a row's path fades towards the background.
FADE = 0.55


class Emphasis(Struct, frozen=True):
    """What stands out: one row's path, and nodes marked for another reason."""

    # The fraction of the row at each node that it visits.
    path: Mapping[int, float] = {}
    # The row's value of each feature on its path: a number, a category, or None where it is missing.
    values: Mapping[str, float | str | None] = {}
    # What the tree predicts for the row: a class's name, or a number.
    answer: str | float | None = None
    marked: Collection[int] = ()


class Share(NamedTuple):
    """One class's part of a bar."""

    name: str
    colour: str
    weight: float
    text: str


class Content(NamedTuple):
    title: str
    facts: list[Fact]
    shares: list[Share]
    # The colour of a leaf's class or value.
    colour: str | None
    fill: str
    stroke: str
    # Above the title: the node's number. Below it: a row's value. At the foot: what a fold hides.
    tag: str | None
    value: str | None
    foot: str | None
    bold: bool
    faded: bool


class StyledTree:
    """One tree as it is to be drawn."""

    def __init__(
        self,
        tree: Tree,
        style: Style,
        emphasis: Emphasis | None = None,
        distributions: "Distributions | None" = None,
        fonts: Fonts | None = None,
    ) -> None:
        if style.root >= len(tree.nodes):
            raise OptionError(f"there is no node {style.root}; this tree's nodes are 0 to {len(tree.nodes) - 1}")
        self.tree, self.style, self.distributions = tree, style, distributions
        self.emphasis = emphasis = emphasis or Emphasis()
        self.wording = Wording(tree, style, {k: v for k, v in emphasis.values.items() if isinstance(v, float)})
        self.words, self.theme = self.wording.words, THEMES[style.theme]
        self.fonts = fonts or Fonts(style.font, self.wording.script)
        self.views = TreeViews(tree, {*emphasis.path, *self._lineage(emphasis.marked)})
        floor = float("inf") if style.max_depth is None else self.views.depths[style.root] + style.max_depth
        self.scope = Scope(style.root, floor=floor, only=emphasis.path if style.path_only else None)
        names = [str(label) for label in tree.classes]
        self.class_order = ordered_classes(names)
        self.colours = list(map(class_colours(names, style.theme, self._chosen_colours(names)).__getitem__, names))
        self._contents: dict[Item, Content] = {}

    @cached_property
    def value_range(self) -> tuple[float, float] | None:
        """The least and greatest of the leaves' values, in a tree that predicts numbers."""
        values = [node.value for node in self.tree.nodes if node.value is not None and not node.split]
        return (min(values), max(values)) if values and self.tree.task != "classification" else None

    def content(self, item: Item) -> Content:
        if (content := self._contents.get(item)) is None:
            content = self._contents[item] = self._content(item)
        return content

    def condition(self, item: Item, named: bool = False) -> str:
        """The text on the edge into a card; if `named`, with its feature."""
        if item.kind == "rest":
            return "…"
        text = self.wording.step(item.node) if named else self.wording.branch(item.node)
        fraction = self.emphasis.path.get(item.node, 1.0)
        shared = fraction < self.emphasis.path.get(self.wording.parents[item.node], 0.0)
        return f"{text} · {numbers.percent(fraction)}" if shared else text

    def edge(self, item: Item) -> tuple[str, float]:
        """The colour of the edge into a card, and its share of the drawn tree's samples."""
        nodes, colour = self.tree.nodes, self.theme.edge
        if self.emphasis.path:
            colour = self.theme.accent if self._on_path(item) else self.fade(colour)
        total = nodes[self.style.root].samples or nodes[self.style.root].hessian
        own = sum(nodes[node].samples or nodes[node].hessian or 0 for node in item.branches or (item.node,))
        return colour, min(max(own / total, 0.0), 1.0) if total else 0.15

    def fade(self, colour: str) -> str:
        return mix(colour, self.theme.background, FADE)

    def value_colour(self, value: float) -> str:
        return mix(self.theme.low, self.theme.high, round(self.value_position(value), 2))

    def value_position(self, value: float) -> float:
        low, high = self.value_range or (value, value)
        return min(max((value - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def row_value(self, feature: str) -> str:
        value = self.emphasis.values.get(feature)
        if not isinstance(value, float):
            return self.words["missing"] if value is None else self.wording.name(value)
        return numbers.feature_value(value, self.wording.features[feature].kind)

    def _content(self, item: Item) -> Content:
        theme, wording, node = self.theme, self.wording, self.tree.nodes[item.node]
        tag = value = foot = colour = None
        if item.kind == "rest":
            node = self._pooled(item.branches)
            title, facts = self.words["branches"].format(len(item.branches)), wording.pooled_facts(node)
        else:
            title, facts = wording.title(node), wording.facts(node)
            tag = f"#{node.id}" if self.style.node_ids else None
        fill, stroke = theme.card, theme.border
        if item.kind == "leaf":
            colour = self.value_colour(node.value or 0.0) if node.label is None else self.colours[node.label]
            fill = mix(theme.card, colour, theme.tint if node.total != 0 else 0)
            # A pale class colour makes too faint an outline.
            stroke = mix(colour, theme.ink, max(0.0, lightness(colour) - 0.6)) if theme.tint < 0.2 else colour
        elif item.kind != "split":
            fill, foot = mix(theme.card, theme.border, 0.09), wording.folded(self.views.hidden(item))
        on_path = self._on_path(item)
        if on_path and node.split:
            value = f"= {self.row_value(node.split.feature)}"
        bold = on_path or (item.kind != "rest" and item.node in self.emphasis.marked)
        faded = bool(self.emphasis.path) and not bold
        stroke = theme.accent if bold else stroke
        return Content(title, facts, self._shares(node), colour, fill, stroke, tag, value, foot, bold, faded)

    def _shares(self, node: Node) -> list[Share]:
        if not (counts := node.counts):
            return []
        wording, total = self.wording, node.total
        return [
            Share(wording.classes[index], self.colours[index], counts[index], wording.count(counts[index], total))
            for index in self.class_order
            if counts[index] > 1e-9 * (total or 0)
        ]

    def _pooled(self, branches: tuple[int, ...]) -> Node:
        nodes = [self.tree.nodes[branch] for branch in branches]
        first = nodes[0]
        return Node(
            id=-1,
            samples=None if first.samples is None else sum(node.samples or 0 for node in nodes),
            weight=None if first.weight is None else sum(node.weight or 0 for node in nodes),
            counts=first.counts and tuple(map(sum, zip(*(node.counts for node in nodes if node.counts), strict=True))),
        )

    def _on_path(self, item: Item) -> bool:
        return bool(path := self.emphasis.path) and any(node in path for node in item.branches or (item.node,))

    def _lineage(self, nodes: Collection[int]) -> set[int]:
        found: set[int] = set()
        for node in nodes:
            while node >= 0 and node not in found:
                found.add(node)
                node = self.wording.parents[node]
        return found

    def _chosen_colours(self, names: list[str]) -> dict[str, str]:
        """A class is named as in the tree or as it is displayed, in any letter case."""
        colours = self.style.colors
        loose = {name.casefold(): colour for name, colour in colours.items()}
        chosen = {}
        for name in names:
            shown = self.style.rename.get(name, name)
            alike = loose.get(name.casefold()) if colours.keys().isdisjoint(names) else None
            if colour := colours.get(name) or colours.get(shown) or alike:
                chosen[name] = colour
        return chosen
