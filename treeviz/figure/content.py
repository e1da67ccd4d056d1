"""One tree as it is to be drawn, with the card of each node."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from treeviz.figure.card import Card, CardWriter, weight_of
from treeviz.figure.setting import Setting
from treeviz.figure.view import Item, View

Part = TypeVar("Part")


class StyledTree(Setting):
    @cached_property
    def _cards(self) -> dict[Item, Card]:
        return {}

    @cached_property
    def _parts(self) -> dict[tuple[Hashable, ...], Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy describes and measures its cards afresh."""
        return {name: value for name, value in vars(self).items() if name not in ("_cards", "_parts", "writer")}

    def restyled(self, **changes: Any) -> "StyledTree":
        style = replace(self.style, **changes)
        return StyledTree(self.tree, style, self.emphasis, self.distributions, self.fonts, self.measure)

    def cached(self, make: Callable[..., Part], *arguments: Hashable) -> Part:
        """`make(self, *arguments)`, made once. Layouts share what they have measured in this way."""
        key = (make, *arguments)
        part: Part | None = self._parts.get(key)
        if part is None:
            part = self._parts[key] = make(self, *arguments)
        return part

    @cached_property
    def writer(self) -> CardWriter:
        return CardWriter(self)

    @cached_property
    def whole_view(self) -> View:
        """All that is in scope."""
        return self.views.view(self.scope)

    def typical_cards(self, root: int) -> tuple[Card, Card]:
        """A subtree's first card and its last leaf, which tell what its cards hold before all are described."""
        first = Item(root, "split" if self.tree.nodes[root].split else "leaf")
        return self.card(first), self.card(Item(root + self.views.sizes[root] - 1, "leaf"))

    def card(self, item: Item) -> Card:
        if (card := self._cards.get(item)) is None:
            card = self._cards[item] = self.writer.card(item)
        return card

    def edge(self, card: Card, colour: str | None = None) -> tuple[str, float]:
        """The colour of the edge into a card, and the share of the drawn tree's samples that thickens it."""
        is_plain = self.style.cards == "plain"
        colour = colour or (self.theme.ink if is_plain else self.theme.edge)
        if self.emphasis.path:
            colour = self.theme.accent if self.is_on_path(card.item) else self.fade(colour)
        elif card.item.node in self.emphasis.ghosted:
            colour = self.fade(colour)
        if is_plain:
            return colour, 0.0
        total = weight_of(self.tree.nodes[self.style.root])
        return colour, min(weight_of(card.node) / total, 1.0) if total else 0.15
