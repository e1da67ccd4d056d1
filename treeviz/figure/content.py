"""What each card holds and in which colours, before any layout. Cards, outline rows and DOT all start here."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import copysign
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.figure.colours import (
    along,
    class_colours,
    leaf_fill,
    leaf_stroke,
    mix,
    opaque,
    ordered_classes,
    shade,
    theme_of,
)
from treeviz.figure.fonts import Fonts
from treeviz.figure.view import Item, Scope, TreeViews
from treeviz.model import stats
from treeviz.model.tree import Node, Tree
from treeviz.options.style import Style
from treeviz.wording import numbers
from treeviz.wording.nodes import Fact, Wording, printable

if TYPE_CHECKING:
    from treeviz.analysis.distributions import Distributions
    from treeviz.analysis.measures import Measure

# How far what is off a row's path fades towards the background.
FADE = 0.55
# A leaf is minor below both of these shares: of the largest leaf, and of the root.
MINOR_SHARES = (0.1, 0.025)
MOST_JOINED_NAMED = 6
# The highest rate is this many times as dark as a pure leaf, since shade is then all that colour says.
RATE_SHADE = 1.4


class Emphasis(Struct, frozen=True):
    """What stands out: one row's path, and nodes marked for another reason."""

    # The fraction of the row at each node that it visits.
    path: Mapping[int, float] = {}
    # The row's value of each feature on its path: a number, a category, or None where it is missing.
    values: Mapping[str, float | str | None] = {}
    # What the tree predicts for the row: a class's position, or a number.
    answer: float | None = None
    marked: Collection[int] = ()
    # Nodes that pruning cut, which are drawn faint and dashed.
    ghosted: Collection[int] = ()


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
    # Lines of the user's own, and what a card that stands for several leaves says of them.
    notes: tuple[str, ...]
    dashed: bool
    # Whether the class counts say more than the samples do.
    counted: bool
    # A leaf's weight as a share of the largest leaf's, and whether it has too few rows to matter much.
    size: float
    minor: bool


class StyledTree:
    """One tree as it is to be drawn."""

    def __init__(
        self,
        tree: Tree,
        style: Style,
        emphasis: Emphasis | None = None,
        distributions: "Distributions | None" = None,
        fonts: Fonts | None = None,
        outcomes: "Measure | None" = None,
    ) -> None:
        for node in (style.root, *style.highlight, *style.note):
            if node >= len(tree.nodes):
                raise OptionError(f"there is no node {node}; this tree's nodes are 0 to {len(tree.nodes) - 1}")
        self.tree, self.style, self.distributions, self.outcomes = tree, style, distributions, outcomes
        self.emphasis = emphasis = emphasis or Emphasis()
        self.wording = Wording(
            tree, style, {k: v for k, v in emphasis.values.items() if isinstance(v, float)}, outcomes
        )
        self.words, self.theme = self.wording.words, theme_of(style)
        self.fonts = fonts or Fonts(style.font, self.wording.script)
        self._marked = {*emphasis.marked, *style.highlight}
        self.views = TreeViews(tree, {*emphasis.path, *self._lineage({*self._marked, *style.note})}, style.merge)
        floor = float("inf") if style.max_depth is None else self.views.depths[style.root] + style.max_depth
        self.scope = Scope(style.root, floor=floor, only=emphasis.path if style.path_only else None)
        names = [str(label) for label in tree.classes]
        self.class_order = ordered_classes(names)
        self.colours = list(map(class_colours(names, style, self._chosen_colours(names)).__getitem__, names))
        self._contents: dict[Item, Content] = {}
        # Cards of each size that a layout has asked for, since fitting tries many layouts with the same cards.
        self.measured: dict[Any, Any] = {}

    def restyled(self, **changes: Any) -> "StyledTree":
        style = replace(self.style, **changes)
        return StyledTree(self.tree, style, self.emphasis, self.distributions, self.fonts, self.outcomes)

    @cached_property
    def _largest_leaf(self) -> float:
        return max(node.samples or 0.0 for node in self.tree.nodes if not node.split)

    @cached_property
    def value_range(self) -> tuple[float, float] | None:
        """The least and greatest of the leaves' values, in a tree that predicts numbers."""
        values = [node.value for node in self.tree.nodes if node.value is not None and not node.split]
        return (min(values), max(values)) if values and self.tree.task != "classification" else None

    @cached_property
    def highest_rate(self) -> float | None:
        """Of the event, among the leaves."""
        outcomes = self.outcomes
        if outcomes is None or outcomes.event is None:
            return None
        estimates = (outcomes.training([node.id]) for node in self.tree.nodes if not node.split)
        return max((own.value for own in estimates if own), default=0.0)

    def rate_shade(self, rate: float) -> str:
        assert self.outcomes is not None and self.outcomes.event is not None
        return shade(self.theme, self.colours[self.outcomes.event], RATE_SHADE * rate / (self.highest_rate or 1.0))

    def _rate(self, item: Item) -> float | None:
        estimate = (
            self.outcomes.training(item.branches or (item.node,))
            if self.outcomes and self.highest_rate is not None
            else None
        )
        return estimate.value if estimate else None

    def content(self, item: Item) -> Content:
        if (content := self._contents.get(item)) is None:
            content = self._contents[item] = self._content(item)
        return content

    def condition(self, item: Item, named: bool = False) -> str:
        """The text on the edge into a card; if `named`, with its feature."""
        if item.kind == "rest":
            return "…"
        text = self.wording.step(item.node) if named else self.wording.branch(item.node, alone=bool(item.branches))
        if others := item.branches[1:]:
            texts = [self.wording.branch(other, alone=True) for other in others[: MOST_JOINED_NAMED + 1]]
            if len(others) > MOST_JOINED_NAMED:
                more = self.wording.phrases("conditions")["more"]
                texts[MOST_JOINED_NAMED - 1 :] = [more.format(len(others) - MOST_JOINED_NAMED + 1)]
            return self.words["list comma"].join([text, *texts])
        fraction = self.emphasis.path.get(item.node, 1.0)
        shared = fraction < self.emphasis.path.get(self.wording.parents[item.node], 0.0)
        return f"{text} · {numbers.percent(fraction)}" if shared else text

    def edge(self, item: Item) -> tuple[str, float]:
        """The colour of the edge into a card, and the share of the drawn tree's samples that thickens it."""
        is_plain = self.style.cards == "plain"
        nodes, colour = self.tree.nodes, self.theme.ink if is_plain else self.theme.edge
        if self.emphasis.path:
            colour = self.theme.accent if self._on_path(item) else self.fade(colour)
        elif item.node in self.emphasis.ghosted:
            colour = self.fade(colour)
        total = nodes[self.style.root].samples or nodes[self.style.root].hessian
        own = sum(nodes[node].samples or nodes[node].hessian or 0 for node in item.branches or (item.node,))
        return colour, 0.0 if is_plain else min(max(own / total, 0.0), 1.0) if total else 0.15

    def fade(self, colour: str) -> str:
        return mix(colour, self.theme.background, FADE)

    def value_colour(self, value: float) -> str:
        """A booster's scores diverge about zero, since their sign is what they say."""
        theme, (low, high) = self.theme, self.value_range or (value, value)
        strength = min(abs(value) / (max(-low, high) or 1.0), 1.0)
        if palette := [opaque(colour, theme) for colour in self.style.palette]:
            signed = 0.5 + copysign(strength, value) / 2
            return along(palette, signed if self.tree.task == "score" else self.value_position(value))
        if self.tree.task == "score":
            return mix(theme.neutral, theme.high if value > 0 else theme.negative, round(strength, 2))
        return mix(theme.low, theme.high, round(self.value_position(value), 2))

    def value_position(self, value: float) -> float:
        low, high = self.value_range or (value, value)
        return min(max((value - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def class_count(self, item: Item, position: int) -> str:
        node = self.node(item)
        count = node.counts[position] if node.counts else 0.0
        return self.wording.count(count, node.total) if count > 1e-9 * (node.total or 0) else "0"

    def row_value(self, feature: str) -> str:
        return self.wording.feature_value(feature, self.emphasis.values.get(feature))

    def node(self, item: Item) -> Node:
        """A card that stands for several nodes has their rows, and a leaf's card their common answer."""
        node = self.tree.nodes[item.node]
        if item.kind in ("split", "fold") or not (item.branches or node.split):
            return node
        pooled = _pooled([self.tree.nodes[branch] for branch in item.branches or (item.node,)])
        leaf = self.tree.nodes[self.views.agreeing.get(item.node, item.node)]
        return pooled if item.kind == "rest" else replace(pooled, label=leaf.label, value=leaf.value)

    def _content(self, item: Item) -> Content:
        theme, wording, node = self.theme, self.wording, self.node(item)
        is_pooled, is_leaf = node.id != item.node, item.kind == "leaf"
        title = self.words["branches"].format(len(item.branches)) if item.kind == "rest" else wording.title(node)
        tag = f"#{item.node}" if self.style.node_ids and item.kind != "rest" else None
        is_group = is_pooled or (item.kind == "fold" and self.outcomes is not None)
        members, shares = item.branches or (item.node,), self._shares(node)
        facts = wording.pooled_facts(node, members, item.kind == "fold") if is_group else wording.facts(node)
        size = min((node.samples or 0.0) / self._largest_leaf, 1.0) if is_leaf and self._largest_leaf else 1.0
        is_small = size < MINOR_SHARES[0] and (node.samples or 0) < MINOR_SHARES[1] * (self.tree.nodes[0].samples or 0)
        fill, stroke, colour, foot = theme.card, theme.border, None, None
        if is_leaf:
            colour = self.value_colour(node.value or 0.0) if node.label is None else self.colours[node.label]
            fill, stroke = leaf_fill(theme, colour, node, is_small), leaf_stroke(theme, colour)
        elif item.kind != "split":
            fill = mix(theme.card, theme.border, 0.09)
            foot = self.words["left out"] if node.truncated else wording.folded(self.views.hidden(item))
        if (rate := self._rate(item)) is not None:
            fill = self.rate_shade(rate)
        # Each fact is said once: one class's count is the samples, and the counts show how many are correct.
        is_answer = is_leaf and node.label is not None and node.counts and node.counts[node.label] == max(node.counts)
        says_total = any(fact.key == ("samples" if node.weight is None else "weight") for fact in facts)
        counted = "counts" in wording.shown and bool(shares) and not (is_answer and len(shares) == 1 and says_total)
        if is_answer and self.style.stats is None:
            facts = [fact for fact in facts if fact.key != "correct"]
        on_path, is_ghost = self._on_path(item), item.node in self.emphasis.ghosted
        value = f"= {self.row_value(node.split.feature)}" if on_path and node.split else None
        bold = on_path or (item.kind != "rest" and item.node in self._marked)
        return Content(
            title, facts, shares, colour, fill, theme.accent if bold else stroke, tag, value, foot, bold,
            faded=is_ghost or (bool(self.emphasis.path) and not bold),
            notes=self._notes(item, node),
            dashed=is_ghost or foot is not None or (is_pooled and node.total != 0),
            counted=counted,
            size=size,
            minor=is_small and not bold and rate is None,
        )  # fmt: skip

    def _notes(self, item: Item, node: Node) -> tuple[str, ...]:
        if item.kind == "rest":
            return ()
        if node.id == item.node:
            own = [self.style.note[node.id]] if node.id in self.style.note else []
            return tuple(map(printable, [*node.notes, *own]))
        if node.total == 0:
            return (self.words["empty branches"].format(len(item.branches)),) if item.branches else ()
        nodes, sizes = self.tree.nodes, self.views.sizes
        leaves = sum(not own.split for at in item.branches or (item.node,) for own in nodes[at : at + sizes[at]])
        return (self.words["merged leaves"].format(leaves),)

    def _shares(self, node: Node) -> list[Share]:
        # Beside real rates, a bar of class weights would mislead.
        if not (counts := stats.event_counts(self.tree, node) if self.outcomes else node.counts):
            return []
        wording, total = self.wording, sum(counts)
        return [
            Share(wording.classes[index], self.colours[index], counts[index], wording.count(counts[index], total))
            for index in self.class_order
            if counts[index] > 1e-9 * (total or 0)
        ]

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
        for name, given, shown in zip(names, self.tree.shown_classes(), self.wording.classes, strict=True):
            alike = (
                loose.get(name.casefold()) or loose.get(shown.casefold()) if colours.keys().isdisjoint(names) else None
            )
            if colour := colours.get(name) or colours.get(given) or colours.get(shown) or alike:
                chosen[name] = colour
        return chosen


def _pooled(nodes: Sequence[Node]) -> Node:
    """The rows of several nodes together, as a node that is not in the tree."""
    first = nodes[0]
    counts, rows = (
        tuple(map(sum, zip(*(own for node in nodes if (own := getattr(node, field))), strict=True))) or None
        for field in ("counts", "rows")
    )
    return Node(
        id=-1,
        samples=None if first.samples is None else sum(node.samples or 0 for node in nodes),
        weight=None if first.weight is None else sum(node.weight or 0 for node in nodes),
        counts=counts,
        rows=rows,
    )
