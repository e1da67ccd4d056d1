"""A tree while it is changed by hand. Each change leaves it with the statistics of the table's rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.candidates import CandidateScorer, NodeRows
from treeviz.analysis.recount import recount
from treeviz.errors import OptionError
from treeviz.fitting.typed_tests import TypedTest
from treeviz.learn.grafting import grafted, learned_at, within_budget
from treeviz.learn.learner import Learner
from treeviz.learn.parts import RowParts, tally
from treeviz.learn.rules import impurities
from treeviz.model.segments import Bools
from treeviz.model.splits import Categories, Presence, Split, Threshold, branch_count
from treeviz.model.tree import Node, Tree, in_preorder
from treeviz.options.spelling import option

SET_BY_HAND = ("test", "column")


class Editor:
    """`tree` has every column of the learner's examples as a feature, with the same categories."""

    def __init__(self, tree: Tree, learner: Learner) -> None:
        self.learner, self.training = learner, learner.training
        self.scorer = CandidateScorer(learner.examples, self.training)
        self.data = data = self.scorer.data
        self.weights = None if data.weights is None else data.weights[data.rows] / data.scale
        self._columns = {column.name: column.values[data.rows] for column in data.features}
        self._truth = learner.examples.target.values[data.rows]
        self._classes = learner.examples.target.as_target().classes
        self.tree: Tree = tree
        self._renew(tree)

    def cut(self, nodes: Sequence[int]) -> None:
        self._renew(grafted(self.tree, {node: [Node(0, edit="cut")] for node in nodes}))

    def split(self, node: int, test: TypedTest) -> bool:
        """Whether the node's subtrees stay, as they do under another test of the same column with as many branches."""
        old = self.tree.nodes[node]
        (rows,) = self.rows_at([node])
        split = self._completed(test.split, rows, old.split) if test.split else self._best(test.feature, rows)
        in_place = _in_order_of(split, old.split)
        self.forget_tests(node)
        nodes = list(self.tree.nodes)
        children = old.children
        if not in_place:
            children = tuple(range(len(nodes), len(nodes) + branch_count(split)))
            nodes += map(Node, children)
        nodes[node] = Node(node, in_place or split, children, notes=old.notes, edit="test" if test.split else "column")
        self._renew(replace(self.tree, nodes=in_preorder(nodes)))
        return in_place is not None

    def grow(self, nodes: Sequence[int], max_depth: int | None, max_leaves: int | None) -> None:
        """The limits are for the whole tree."""
        subtrees: dict[int, Sequence[Node]] = {}
        for rows in self.rows_at(nodes):
            room = None if max_depth is None else max(0, max_depth - rows.depth)
            training = replace(self.training, max_depth=room, max_leaves=max_leaves)
            top, *below = learned_at(self.learner, self.data, training, rows.rows, rows.fractions).nodes
            subtrees[rows.node] = [replace(top, edit="grown"), *below]
        paths = [self.path_to(node) for node in subtrees]
        self._renew(grafted(self.tree, subtrees))
        if max_leaves:
            tops = list(map(self.node_at, paths))
            trimmed = within_budget(replace(self.tree, training=self.training), tops, max_leaves)
            self.tree = replace(self.tree, nodes=trimmed.nodes)

    def drop_idle_splits(self) -> int:
        """Take out each split that a hand-set test of its column, further up, has left with rows in one branch only."""
        nodes = list(self.tree.nodes)
        sizes = self.tree.sizes()
        idle = set()
        for top in (node for node in nodes if node.edit in SET_BY_HAND):
            for node in nodes[top.id + 1 : top.id + sizes[top.id]]:
                is_same = top.split and node.split and node.split.feature == top.split.feature
                if is_same and sum(bool(nodes[child].samples) for child in node.children) == 1:
                    idle.add(node.id)
        for at in sorted(idle, reverse=True):
            nodes[at] = next(nodes[child] for child in nodes[at].children if nodes[child].samples)
        if idle:
            self._renew(replace(self.tree, nodes=in_preorder(nodes)))
        return len(idle)

    def forget_tests(self, top: int) -> None:
        """Drop the p-values from a node down, since they were found on other rows."""
        nodes = list(self.tree.nodes)
        for at in range(top, top + self.tree.sizes()[top]):
            nodes[at] = replace(nodes[at], p_value=None, statistic=None)
        self.tree = replace(self.tree, nodes=tuple(nodes))

    def below_hand_splits(self, nodes: Sequence[int]) -> set[int]:
        """Where growth starts: at these nodes or, for one whose split was set by hand, in its branches."""
        tops = set()
        pending = list(nodes)
        while pending:
            node = self.tree.nodes[pending.pop()]
            if node.edit in SET_BY_HAND:
                pending += node.children
            else:
                tops.add(node.id)
        return {top for top in tops if tops.isdisjoint(self.tree.line_to(top)[:-1])}

    def rows_at(self, nodes: Sequence[int]) -> list[NodeRows]:
        """Of those of these nodes that have any."""
        return [rows for rows in self.scorer.rows_at_nodes(self.tree) if rows.node in nodes]

    def path_to(self, node: int) -> tuple[int, ...]:
        """The branches from the root to a node, which stay the same while nodes are numbered afresh."""
        line = self.tree.line_to(node)
        return tuple(self.tree.nodes[above].children.index(below) for above, below in pairwise(line))

    def node_at(self, path: Sequence[int]) -> int:
        node = 0
        for branch in path:
            node = self.tree.nodes[node].children[branch]
        return node

    def _renew(self, tree: Tree) -> None:
        counted = recount(tree, self._columns, len(self._truth), self._truth, self._classes, True, self.weights)
        self.tree = with_tests_of(tree, counted)

    def _best(self, feature: str, rows: NodeRows) -> Split:
        """The test that the learner would make of this column; failing that, with no least size for a branch."""
        alone = replace(self.training, root_split=feature, max_depth=1, max_leaves=None, pruning="none")
        alone = replace(alone, alpha=None, confidence=None, folds=None)
        for training in (alone, replace(alone, min_leaf=None, min_share=None)):
            try:
                split = learned_at(self.learner, self.data, training, rows.rows, rows.fractions).nodes[0].split
            except OptionError:
                continue
            assert split is not None
            return split
        raise OptionError(f"no test of {feature!r} parts its rows, which may all have one value or one target")

    def _completed(self, split: Split, rows: NodeRows, old: Split | None) -> Split:
        """A typed test with only the categories that reach its node, and with a way for missing values."""
        column = next(own for own in self.data.features if own.name == split.feature).at(rows.rows)
        absent = column.absent()
        if isinstance(split, Categories):
            is_first = np.isin(column.values, [column.categories.index(name) for name in split.groups[0]])
            if split.other is not None:
                reached = {column.categories[code] for code in np.unique(column.values[~absent]).tolist()}
                split = replace(
                    split, groups=(split.groups[0], tuple(own for own in split.groups[1] if own in reached))
                )
        elif isinstance(split, Threshold):
            is_first = column.values <= split.threshold if split.op == "<=" else column.values < split.threshold
        else:
            is_first = ~absent
        is_second = ~is_first if isinstance(split, Presence) else ~is_first & ~absent
        if not is_first.any() or not is_second.any():
            raise OptionError(f"that test sends all its rows one way; use another, or {option('cut')} the node")
        if isinstance(split, Presence) or self.scorer.rules.shares_missing:
            return split
        if old and old.feature == split.feature and isinstance(old, Threshold) and old.missing is not None:
            return replace(split, missing=old.missing)
        if not absent.any():
            return replace(split, missing=int(is_first.sum() <= is_second.sum()))
        costs = [self._cost(rows, is_second), self._cost(rows, is_second | absent)]
        return replace(split, missing=int(np.argmin(costs)))

    def _cost(self, rows: NodeRows, is_second: Bools) -> float:
        held = tally(self.data, RowParts(rows.rows, is_second.astype(np.intp), rows.fractions, 2))
        return float(impurities(self.data.kind, held.table, self.training) @ held.weight)


def with_tests_of(tree: Tree, counted: Tree) -> Tree:
    """A tree's recount with the p-values that the tree had."""
    pairs = zip(tree.nodes, counted.nodes, strict=True)
    return replace(
        counted, nodes=tuple(replace(new, p_value=own.p_value, statistic=own.statistic) for own, new in pairs)
    )


def _in_order_of(split: Split, old: Split | None) -> Split | None:
    """The split with each branch where the most like it was, or None if the branches do not pair off."""
    if type(split) is not type(old) or old is None or split.feature != old.feature:
        return None
    if branch_count(split) != branch_count(old):
        return None
    if not isinstance(split, Categories) or not isinstance(old, Categories) or split.groups == old.groups:
        return split
    if len(split.groups) != 2:
        return None
    first, second = map(set, split.groups)
    old_first, old_second = map(set, old.groups)
    if len(first & old_first) + len(second & old_second) >= len(first & old_second) + len(second & old_first):
        return split
    missing, other = (None if branch is None else 1 - branch for branch in (split.missing, split.other))
    return replace(split, groups=split.groups[::-1], missing=missing, other=other)
