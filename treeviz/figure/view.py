"""Which nodes are drawn and which are folded away. Subtrees with the most samples stay open longest."""

import heapq
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from treeviz.model.tree import Tree

# A split with more branches than MANY opens FIRST of them, and the others one at a time.
MANY, FIRST = 8, 4
# Further openings tried, in order, once the heaviest no longer fits.
EXTRA_TRIALS = 40


class Item(NamedTuple):
    """One card. A "fold" is a split whose subtree is hidden; a "rest" stands for some branches of `node`."""

    node: int
    kind: Literal["split", "leaf", "fold", "rest"]
    branches: tuple[int, ...] = ()


class View(NamedTuple):
    """Cards in preorder, with each one's parent and depth within the view."""

    items: list[Item]
    parents: list[int]
    depths: list[int]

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


# For each open node, how many of its branches are drawn.
Opened = Mapping[int, int]


class TreeViews:
    """Makes views of one tree. The `favoured` nodes open before all others."""

    def __init__(self, tree: Tree, favoured: Collection[int] = ()) -> None:
        self.tree, self.favoured = tree, favoured
        self.sizes, self.depths = tree.sizes(), tree.depths()

    def hidden(self, item: Item) -> int:
        """The nodes that a card stands for and does not draw."""
        if item.kind == "fold":
            return self.sizes[item.node] - 1
        return sum(self.sizes[child] for child in item.branches)

    def hidden_in(self, view: View) -> int:
        return sum(map(self.hidden, view.folds()))

    def can_open(self, item: Item, scope: Scope) -> bool:
        return self.depths[item.node] < scope.floor

    def count(self, scope: Scope, most: int) -> int:
        """The nodes in scope, or any number above `most` if there are more."""
        pending, count = [scope.root], 1
        while pending and count <= most:
            children = self._children(pending.pop(), scope)
            pending += children
            count += len(children)
        return count

    def view(self, scope: Scope, opened: Opened | None = None) -> View:
        """The cards of a scope with just the `opened` nodes open; by default all of them."""
        view = View([], [], [])
        pending: list[tuple[int, tuple[int, ...], int, int]] = [(scope.root, (), -1, 0)]
        while pending:
            node, rest, parent, depth = pending.pop()
            children = () if rest else self._children(node, scope)
            count = len(children) if opened is None else opened.get(node, 0)
            if rest:
                item = Item(node, "rest", rest)
            elif count:
                item = Item(node, "split")
                if count < len(children):
                    drawn = set(heapq.nsmallest(count, children, key=self._rank))
                    others = tuple(child for child in children if child not in drawn)
                    pending.append((node, others, len(view.items), depth + 1))
                    children = [child for child in children if child in drawn]
                pending += [(child, (), len(view.items), depth + 1) for child in reversed(children)]
            else:
                item = Item(node, "fold" if self.sizes[node] > 1 else "leaf")
            view.items.append(item)
            view.parents.append(parent)
            view.depths.append(depth)
        return view

    def fullest(self, scope: Scope, fits: Callable[[View], bool]) -> View | None:
        """The most open view that fits; None if not even the root does."""
        order = self._openings(scope, set())
        steps: list[tuple[int, int]] = []
        good, bad = 0, None
        while bad is None or bad - good > 1:
            trial = max(4, good * 2) if bad is None else (good + bad) // 2
            steps += (step for _, step in zip(range(trial - len(steps)), order, strict=False))
            trial = min(trial, len(steps))
            if trial == good:
                break
            good, bad = (trial, bad) if fits(self.view(scope, dict(steps[:trial]))) else (good, trial)
        opened = dict(steps[:good]) if bad is None else self._top_up(scope, fits, good)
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

    def _openings(self, scope: Scope, refused: Collection[int]) -> Iterator[tuple[int, int]]:
        """(node, branches drawn), in the order of opening. An opening that the caller refuses leads to no others."""
        heap = [(self._rank(scope.root), scope.root, 0)]
        ranked: dict[int, list[int]] = {}
        while heap:
            _, node, before = heapq.heappop(heap)
            if node not in ranked:
                ranked[node] = sorted(self._children(node, scope), key=self._rank)
            children = ranked[node]
            if not children:
                continue
            count = before + 1 if before else FIRST if len(children) > MANY else len(children)
            if count == len(children) - 1:
                count += 1  # a card for one last branch would save nothing
            yield node, count
            if node in refused:
                continue
            for child in children[before:count]:
                heapq.heappush(heap, (self._rank(child), child, 0))
            if count < len(children):
                heapq.heappush(heap, (self._rank(children[count]), node, count))

    def _children(self, node: int, scope: Scope) -> Sequence[int]:
        if self.depths[node] >= scope.floor:
            return ()
        children = scope.branches if node == scope.root and scope.branches else self.tree.nodes[node].children
        return children if scope.only is None else [child for child in children if child in scope.only]

    def _rank(self, node: int) -> tuple[bool, float, int, int]:
        own = self.tree.nodes[node]
        weight = own.samples if own.samples is not None else own.hessian or self.sizes[node]
        return node not in self.favoured, -weight, self.depths[node], node
