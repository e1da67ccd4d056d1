"""Which nodes are drawn and which are folded away.

Subtrees with the most samples, or the highest risk, stay open longest.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain, islice
from typing import Literal, NamedTuple

from treeviz.analysis.groups import Groups, Siblings

# A split with more branches than MANY opens FIRST of them, and the others one at a time.
MANY, FIRST = 8, 4
# Further openings tried, in order, once the heaviest no longer fits.
EXTRA_TRIALS = 40


class Item(NamedTuple):
    """One card. A "fold" is a split whose subtree is hidden; a "rest" stands for some branches of `node`.

    A "leaf" may be several: the sibling `branches`, of which `node` is the first, or a subtree whose leaves agree.
    """

    node: int
    kind: Literal["split", "leaf", "fold", "rest"]
    branches: tuple[int, ...] = ()


class View(NamedTuple):
    """Cards in preorder, with each one's parent and depth within the view."""

    items: list[Item]
    parents: list[int]
    depths: list[int]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.items]
        for index in range(1, len(self.items)):
            children[self.parents[index]].append(index)
        return children

    def widest_level(self) -> list[Item]:
        ((widest, _),) = Counter(self.depths).most_common(1)
        return [item for item, depth in zip(self.items, self.depths, strict=True) if depth == widest]

    def longest_path(self) -> list[Item]:
        """From the deepest card up to the root."""
        path = [self.depths.index(max(self.depths))]
        while path[-1]:
            path.append(self.parents[path[-1]])
        return [self.items[index] for index in path]

    def folds(self) -> list[Item]:
        return [item for item in self.items if item.kind in ("fold", "rest")]


class Scope(NamedTuple):
    """A part of a tree."""

    root: int = 0
    # Only these children of the root, if any are given.
    branches: tuple[int, ...] = ()
    # The deepest level that is drawn, counted from the root of the whole tree.
    floor: float = float("inf")
    # Only these nodes, if given.
    only: Collection[int] | None = None
    # Whether sibling leaves share a card where they have no rows, or where the tree is merged.
    joins: bool = True


# For each open node, how many of its branches are drawn.
Opened = Mapping[int, int]
# Whether a node has the width to be opened. It is asked about a node after that node's parent.
Reach = Callable[[int], bool]


class TreeViews:
    """Makes views of one tree. Its favoured nodes open before all others."""

    def __init__(self, groups: Groups) -> None:
        self.tree = groups.tree
        self.favoured = groups.favoured
        self._groups = groups
        self.sizes = self.tree.sizes()
        self.depths = self.tree.depths()

    def merged_in(self, view: View) -> int:
        """The nodes that share another's card."""
        leaves = (item for item in view.items if item.kind == "leaf")
        return sum(sum(self.sizes[node] for node in item.branches or (item.node,)) - 1 for item in leaves)

    def hidden(self, item: Item) -> int:
        """The nodes that a card stands for and does not draw."""
        if item.kind == "fold":
            return self.sizes[item.node] - 1
        return sum(self.sizes[child] for child in item.branches) if item.kind == "rest" else 0

    def hidden_in(self, view: View) -> int:
        return sum(map(self.hidden, view.folds()))

    def can_open(self, item: Item, scope: Scope) -> bool:
        return self.depths[item.node] < scope.floor and self.sizes[item.node] > 1

    def exceeds(self, scope: Scope, most: float) -> bool:
        """Whether there are more than so many cards in scope."""
        return self.sizes[scope.root] > most and self.count(scope, int(most)) > most

    def count(self, scope: Scope, most: int) -> int:
        """The cards in scope, or any number above `most` if there are more."""
        pending = [scope.root]
        count = 1
        while pending and count <= most:
            children = self._children(pending.pop(), scope)
            pending += children
            count += len(children)
        return count

    def view(self, scope: Scope, opened: Opened | None = None) -> View:
        """The cards of a scope with just the `opened` nodes open; by default all of them."""
        items: list[Item] = []
        parents = []
        depths = []
        # A card that is known already, or else a node with the siblings that share its card.
        pending: list[tuple[Item | None, int, tuple[int, ...], int, int]] = [(None, scope.root, (), -1, 0)]
        while pending:
            item, node, joined, parent, depth = pending.pop()
            is_open = item is None and (opened is None or node in opened)
            if is_open and (children := self._children(node, scope)):
                item = Item(node, "split")
                if opened is not None and opened[node] < len(children):
                    children, rest = self._cut(children, opened[node])
                    pending.append((Item(node, "rest", rest), node, (), len(items), depth + 1))
                pending += [(None, child, own, len(items), depth + 1) for child, own in reversed(children.items())]
            items.append(item or self._shut(node, joined, scope))
            parents.append(parent)
            depths.append(depth)
        return View(items, parents, depths)

    def _cut(self, children: Siblings, count: int) -> tuple[Siblings, tuple[int, ...]]:
        """The `count` cards that are drawn, and the nodes of the others."""
        drawn = set(heapq.nsmallest(count, children, key=self._rank))
        others = (joined or (child,) for child, joined in children.items() if child not in drawn)
        kept = {child: joined for child, joined in children.items() if child in drawn}
        return kept, tuple(sorted(chain.from_iterable(others)))

    def _shut(self, node: int, joined: tuple[int, ...], scope: Scope) -> Item:
        hides = self.sizes[node] > 1 and not self._is_merged(node, scope)
        return Item(node, "fold") if hides or self.tree.nodes[node].truncated else Item(node, "leaf", joined)

    def fullest(
        self,
        scope: Scope,
        fits: Callable[[View], bool],
        reaches: Reach | None = None,
        most: int = FIRST,
        slack: float = 0.0,
    ) -> View | None:
        """The most open view that fits; None if not even the root does.

        A layout that knows by itself which nodes lie too deep for its width says so through `reaches`. Then
        only the height is left to search for, from an estimate of the `most` openings that it allows. The search
        stops when no more than the share `slack` could be gained.
        """
        order = self._openings(scope, set(), reaches)
        steps: list[tuple[int, int]] = []
        good = 0
        bad = None
        best = None
        while bad is None or bad - good > max(1, good * slack):
            further = good + 1 + good // 4 if reaches else 2 * good
            trial = max(most, further) if bad is None else (good + bad) // 2
            if bad is not None and not good:
                trial = max(trial, bad - 1 - bad // 5)
            steps += islice(order, max(0, trial - len(steps)))
            trial = min(trial, len(steps))
            if trial == good:
                break
            if fits(view := self.view(scope, dict(steps[:trial]))):
                good = trial
                best = view
            else:
                bad = trial
        if best and (bad is None or reaches):
            return best
        opened = {} if reaches else self._top_up(scope, fits, good)
        view = self.view(scope, opened)
        return view if opened or fits(view) else None

    def _top_up(self, scope: Scope, fits: Callable[[View], bool], good: int) -> Opened:
        """After the first `good` openings, take each further one that still fits."""
        opened: dict[int, int] = {}
        refused: set[int] = set()
        for index, (node, count) in enumerate(self._openings(scope, refused)):
            if index > good + EXTRA_TRIALS:
                break
            if index < good or (index > good and fits(self.view(scope, {**opened, node: count}))):
                opened[node] = count
            else:
                refused.add(node)
        return opened

    def _openings(
        self, scope: Scope, refused: Collection[int], reaches: Reach | None = None
    ) -> Iterator[tuple[int, int]]:
        """(node, branches drawn), in the order of opening. An opening that the caller refuses leads to no others."""
        heap = [(self._rank(scope.root), scope.root, 0)]
        ranked: dict[int, list[int]] = {}
        while heap:
            _, node, before = heapq.heappop(heap)
            if node not in ranked:
                cards = self._children(node, scope)
                is_too_deep = cards and reaches and not reaches(node)
                ranked[node] = [] if is_too_deep else sorted(cards, key=self._rank)
            children = ranked[node]
            if not children:
                continue
            at_first = FIRST if len(children) > MANY else len(children)
            count = before + 1 if before else at_first
            if count == len(children) - 1:
                count += 1  # a card for one last branch would save nothing
            yield node, count
            if node in refused:
                continue
            for child in children[before:count]:
                heapq.heappush(heap, (self._rank(child), child, 0))
            if count < len(children):
                heapq.heappush(heap, (self._rank(children[count]), node, count))

    def _children(self, node: int, scope: Scope) -> Siblings:
        """The cards below a node."""
        if self.sizes[node] == 1 or self.depths[node] >= scope.floor or self._is_merged(node, scope):
            return {}
        children = scope.branches if node == scope.root and scope.branches else self.tree.nodes[node].children
        if scope.only is not None:
            return self._groups.siblings(tuple(child for child in children if child in scope.only), False)
        return self._groups.siblings(children, scope.joins)

    def _is_merged(self, node: int, scope: Scope) -> bool:
        return node in self._groups.agreeing and scope.joins and not (node == scope.root and scope.branches)

    def _rank(self, node: int) -> tuple[bool, float, float, int, int]:
        own = self.tree.nodes[node]
        weight = own.samples if own.samples is not None else own.hessian or self.sizes[node]
        risk = self._groups.highest_risks[node] if self._groups.risk else 0.0
        return node not in self.favoured, -risk, -weight, self.depths[node], node
