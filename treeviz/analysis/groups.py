"""How a tree's nodes are grouped and ordered for a reader. Figures, leaf tables and rules all ask here."""

from collections.abc import Collection, Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from treeviz.model.splits import Ranges
from treeviz.model.tree import Node, Tree
from treeviz.outcomes.kinds import outcome_of

if TYPE_CHECKING:
    from treeviz.analysis.measures import Measure

# The first node of each group, with all its nodes if there are several.
Siblings = dict[int, tuple[int, ...]]


class Groups:
    """With `merge`, leaves that give the same answer are one group. With `sort`, the highest comes first.

    `risk` is the rate or mean that the tree is about, and the `favoured` nodes always stand alone.
    """

    def __init__(
        self,
        tree: Tree,
        risk: "Measure | None" = None,
        merge: bool = False,
        sort: bool = False,
        favoured: Collection[int] = (),
    ) -> None:
        self.tree = tree
        self.risk = risk
        self.merges = merge
        self.sorts = sort
        self.favoured = favoured
        self._outcome = outcome_of(tree)
        # For each node whose leaves all agree, one of them.
        self.agreeing = self._agreeing() if merge else {}
        self._joined: dict[tuple[int, ...], Siblings] = {}

    def siblings(self, children: tuple[int, ...], joins: bool = True) -> Siblings:
        """The groups among a split's children. If it `joins`, so do those without rows that have one answer."""
        # Ranges with a gap between them have no one condition. A first child comes straight after its parent.
        if joins and len(children) > 2 and not isinstance(self.tree.nodes[min(children) - 1].split, Ranges):
            groups = self._joined.get(children) or self._joined.setdefault(children, self._join(children))
        else:
            groups = dict.fromkeys(children, ())
        if not self.sorts:
            return groups
        return dict(sorted(groups.items(), key=lambda group: self.sort_key(group[1] or group[:1])))

    def sort_key(self, members: Sequence[int]) -> float:
        """It is least for the highest group. One without rows comes last."""
        if self.risk:
            height = self.risk.height(members)
            return inf if height is None else -height
        value = self._outcome.sort_key(self.pooled(members) if members[1:] else self.tree.nodes[members[0]])
        return inf if value is None else -value

    def pooled(self, members: Sequence[int], is_answered: bool = True) -> Node:
        """The rows of these nodes together and, if they are `is_answered`, their common answer."""
        nodes = self.tree.nodes
        leaf = nodes[self.agreeing.get(members[0], members[0])]
        return self._outcome.pooled([nodes[at] for at in members], leaf if is_answered else None)

    @cached_property
    def highest_risks(self) -> list[float]:
        """For each node, the highest rate or mean that one of its leaves has even at the low end of its interval."""
        assert self.risk is not None
        highest = [-inf] * len(self.tree.nodes)
        for node in reversed(self.tree.nodes):
            if node.children:
                highest[node.id] = max(highest[child] for child in node.children)
            elif (height := self.risk.height([node.id], is_cautious=True)) is not None:
                highest[node.id] = height
        return highest

    def _join(self, children: tuple[int, ...]) -> Siblings:
        groups: dict[object, list[int]] = {}
        for child in children:
            own = self.tree.nodes[child]
            is_empty = own.total == 0 and not own.split
            joins = child not in self.favoured and (child in self.agreeing or is_empty)
            key = (self._answer(self.agreeing.get(child, child)),) if joins else child
            groups.setdefault(key, []).append(child)
        return {own[0]: tuple(own) if own[1:] else () for own in groups.values()}

    def _answer(self, leaf: int) -> float | None:
        return self._outcome.answer(self.tree.nodes[leaf])

    def _agreeing(self) -> dict[int, int]:
        found: dict[int, int] = {}
        for node in reversed(self.tree.nodes):
            leaves = [found.get(child) for child in node.children] or [node.id]
            answers = {None if leaf is None else self._answer(leaf) for leaf in leaves}
            if len(answers) == 1 and leaves[0] is not None and node.id not in self.favoured and not node.truncated:
                found[node.id] = leaves[0]
        return found
