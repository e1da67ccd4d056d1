"""Which nodes are drawn and which are folded away. Subtrees with the most samples stay open longest."""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from treeviz.model.tree import Tree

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


class TreeViews:
    """Makes views of one tree. The `favoured` nodes open before all others, and always keep their own cards.

    With `merge`, leaves that give the same answer share a card.
    """

    def __init__(self, tree: Tree, favoured: Collection[int] = (), merge: bool = False) -> None:
        self.tree, self.favoured = tree, favoured
        self.sizes, self.depths = tree.sizes(), tree.depths()
        # For each node whose leaves all agree, one of them.
        self.agreeing = self._agreeing() if merge else {}
        self._joined: dict[tuple[int, ...], dict[int, tuple[int, ...]]] = {}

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
                    cards = (self._cards(node, scope)[child] or (child,) for child in children if child not in drawn)
                    pending.append((node, tuple(sorted(chain.from_iterable(cards))), len(view.items), depth + 1))
                    children = [child for child in children if child in drawn]
                pending += [(child, (), len(view.items), depth + 1) for child in reversed(children)]
            elif (self.sizes[node] > 1 and not self._is_merged(node, scope)) or self.tree.nodes[node].truncated:
                item = Item(node, "fold")
            else:
                item = Item(node, "leaf", self._cards(view.items[parent].node, scope)[node] if depth else ())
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
        """One for each card below a node."""
        if self.depths[node] >= scope.floor or self.sizes[node] == 1 or self._is_merged(node, scope):
            return ()
        return list(self._cards(node, scope))

    def _cards(self, node: int, scope: Scope) -> dict[int, tuple[int, ...]]:
        """The first child on each card below a node, with all that are on it if there are several."""
        children = scope.branches if node == scope.root and scope.branches else self.tree.nodes[node].children
        if scope.only is not None or not scope.joins or len(children) < 3:
            return {child: () for child in children if scope.only is None or child in scope.only}
        if children not in self._joined:
            groups: dict[object, list[int]] = {}
            for child in children:
                own = self.tree.nodes[child]
                joins = child not in self.favoured and (child in self.agreeing or (own.total == 0 and not own.split))
                groups.setdefault(self._answer(self.agreeing.get(child, child)) if joins else child, []).append(child)
            self._joined[children] = {own[0]: tuple(own) if own[1:] else () for own in groups.values()}
        return self._joined[children]

    def _is_merged(self, node: int, scope: Scope) -> bool:
        return scope.joins and node in self.agreeing and not (node == scope.root and scope.branches)

    def _answer(self, leaf: int) -> tuple[int | None, float | None]:
        return self.tree.nodes[leaf].label, self.tree.nodes[leaf].value

    def _agreeing(self) -> dict[int, int]:
        found: dict[int, int] = {}
        for node in reversed(self.tree.nodes):
            leaves = [found.get(child) for child in node.children] or [node.id]
            answers = {None if leaf is None else self._answer(leaf) for leaf in leaves}
            if len(answers) == 1 and leaves[0] is not None and node.id not in self.favoured and not node.truncated:
                found[node.id] = leaves[0]
        return found

    def _rank(self, node: int) -> tuple[bool, float, int, int]:
        own = self.tree.nodes[node]
        weight = own.samples if own.samples is not None else own.hessian or self.sizes[node]
        return node not in self.favoured, -weight, self.depths[node], node
