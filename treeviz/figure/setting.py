"""What all the cards of a tree have in common: its words, its colours, what stands out, and which nodes are in view."""

from collections.abc import Collection, Mapping
from functools import cached_property
from math import copysign
from typing import TYPE_CHECKING

from msgspec import Struct

from treeviz.analysis.groups import Groups
from treeviz.errors import OptionError
from treeviz.figure.colours import along, class_colours, diverges, mix, opaque, ordered_classes, shade, theme_of
from treeviz.figure.fonts import Fonts
from treeviz.figure.pen import Pen
from treeviz.figure.view import Item, Scope, TreeViews
from treeviz.model.tree import Node, Tree
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.nodes import Wording
from treeviz.wording.public_nodes import notes_by

if TYPE_CHECKING:
    from treeviz.analysis.candidate_rows import CandidateRows
    from treeviz.analysis.distributions import Distributions
    from treeviz.analysis.measures import Measure


# How far what is off a row's path fades towards the background.
FADE = 0.55
# The highest rate is this many times as dark as a pure leaf, since shade is then all that colour says.
RATE_SHADE = 1.4
LEADING, HAN_LEADING = 1.1, 1.18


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
    # For a tree that is drawn in steps: what each split was chosen from.
    candidates: "Mapping[int, CandidateRows]" = {}


class Setting:
    def __init__(
        self,
        tree: Tree,
        style: Style,
        emphasis: Emphasis | None = None,
        distributions: "Distributions | None" = None,
        fonts: Fonts | None = None,
        measure: "Measure | None" = None,
    ) -> None:
        for node in (style.root, *style.highlight, *style.note, *style.leaf_name):
            if node >= len(tree.nodes):
                raise OptionError(f"there is no node {node}; this tree's nodes are 0 to {len(tree.nodes) - 1}")
        self.tree = tree
        self.style = style
        # The user's own lines for each node.
        self.notes = notes_by(style.note_of, tree) if style.note_of else style.note
        self.distributions = distributions
        if measure is None and outcome_of(tree).usual_measure:
            from treeviz.analysis.measures import usual_measure

            measure = usual_measure(tree)
        self.measure = measure
        # The measure, if it is what the tree is about: an event's rate, a mean or a median.
        is_wanted = style.event is not None or outcome_of(tree).usual_measure
        self.risk = measure if measure and measure.is_of_splits and is_wanted else None
        # What a leaf draws of the measure.
        self.plot = measure.plot if measure else None
        self.emphasis = emphasis = emphasis or Emphasis()
        row = {name: value for name, value in emphasis.values.items() if isinstance(value, float)}
        self.wording = Wording(tree, style, row, measure)
        self.words = self.wording.words
        self.theme = theme_of(style)
        self.fonts = fonts or Fonts(style.font, self.wording.script)
        # Measures text in ems.
        self.ruler = Pen(self.fonts, 1.0, LEADING if self.wording.script == "en" else HAN_LEADING)
        self.marked = {*emphasis.marked, *style.highlight}
        self.has_emphasis = bool(self.marked or emphasis.path or emphasis.ghosted)
        favoured = {*emphasis.path, *self._lineage({*self.marked, *style.note, *style.leaf_name})}
        self.groups = Groups(tree, self.risk, style.merge, style.sort, favoured)
        self.views = TreeViews(self.groups)
        floor = float("inf") if style.max_depth is None else self.views.depths[style.root] + style.max_depth
        self.scope = Scope(style.root, floor=floor, only=emphasis.path if style.path_only else None)
        names = [str(label) for label in tree.classes]
        self.class_order = ordered_classes(names)
        self._chosen = self._chosen_colours(names)
        self.colours = list(map(class_colours(names, style, self._chosen).__getitem__, names))

    def node(self, item: Item) -> Node:
        """A card that stands for several nodes has their rows, and a leaf's card their common answer."""
        node = self.tree.nodes[item.node]
        if item.kind in ("split", "fold") or not (item.branches or node.split):
            return node
        return self.groups.pooled(item.branches or (item.node,), is_answered=item.kind == "leaf")

    @cached_property
    def value_range(self) -> tuple[float, float] | None:
        """The least and greatest of the leaves' values, in a tree that predicts numbers."""
        return self.wording.outcome.leaf_range()

    @cached_property
    def highest_rate(self) -> float | None:
        """Of the event, among the leaves."""
        if self.risk is None or self.risk.event is None:
            return None
        estimates = (self.risk.training([node.id]) for node in self.tree.nodes if not node.split)
        return max((own.value for own in estimates if own), default=0.0)

    @cached_property
    def event_colour(self) -> str:
        """The strong colour, unless the user chose one for the event's class or asked to see all the classes."""
        assert self.risk is not None and self.risk.event is not None
        is_chosen = str(self.tree.classes[self.risk.event]) in self._chosen or self.style.palette
        return self.colours[self.risk.event] if is_chosen or "counts" in self.wording.shown else self.theme.event

    def rate_shade(self, rate: float) -> str:
        return shade(self.theme, self.event_colour, RATE_SHADE * rate / (self.highest_rate or 1.0))

    def answer_colour(self, leaf: Node) -> str:
        if leaf.label is None or self.wording.outcome.scale != "classes":
            return self.value_colour(leaf.value or 0.0)
        return self.colours[leaf.label]

    def value_colour(self, value: float) -> str:
        """A booster's scores diverge about zero, since their sign is what they say. So does a diverging palette."""
        theme = self.theme
        low, high = self.value_range or (value, value)
        strength = min(abs(value) / (max(-low, high) or 1.0), 1.0)
        is_signed = self.wording.outcome.scale == "diverging"
        if palette := [opaque(colour, theme) for colour in self.style.palette]:
            if is_signed or (low < 0 < high and diverges(palette)):
                return along(palette, 0.5 + copysign(strength, value) / 2)
            return along(palette, self.value_position(value))
        if is_signed:
            return mix(theme.neutral, theme.high if value > 0 else theme.negative, round(strength, 2))
        if self.wording.outcome.scale == "risk":
            return mix(theme.neutral, theme.event, round(self.value_position(value), 2))
        return mix(theme.low, theme.high, round(self.value_position(value), 2))

    def value_position(self, value: float) -> float:
        low, high = self.value_range or (value, value)
        return min(max((value - low) / (high - low), 0.0), 1.0) if high > low else 0.5

    def fade(self, colour: str) -> str:
        return mix(colour, self.theme.background, FADE)

    def row_value(self, feature: str) -> str:
        return self.wording.feature_value(feature, self.emphasis.values.get(feature))

    def is_on_path(self, item: Item) -> bool:
        return any(node in self.emphasis.path for node in item.branches or (item.node,))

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
