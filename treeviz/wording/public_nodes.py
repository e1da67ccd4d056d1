"""The nodes that users hold, and that their own functions are given."""

from collections.abc import Callable
from functools import cached_property

from treeviz.model import stats
from treeviz.model import tree as model
from treeviz.model.splits import Threshold, thresholds_of
from treeviz.options.style import lines_of
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.conditions import branch_texts


class PublicNodes:
    """A tree's nodes, with what they look up in it."""

    def __init__(self, tree: model.Tree) -> None:
        self.model = tree
        self.nodes = tuple(Node(self, node) for node in tree.nodes)

    @cached_property
    def parents(self) -> list[int]:
        return self.model.parents()

    @cached_property
    def depths(self) -> list[int]:
        return self.model.depths()

    @cached_property
    def branches(self) -> dict[int, str]:
        features = self.model.features_by_name()
        return {
            child: text
            for node in self.model.nodes
            if node.split
            for child, text in zip(node.children, branch_texts(node.split, features[node.split.feature]), strict=True)
        }


def notes_by(note_of: Callable[["Node"], object], tree: model.Tree) -> dict[int, str]:
    """What a user's function says of each node that it has a note for."""
    notes = {node.id: lines_of(note_of(node)) for node in PublicNodes(tree).nodes}
    return {node: text for node, text in notes.items() if text}


class Node:
    """One node of a tree. A statistic that is not known is None, never 0."""

    __slots__ = ("_node", "_tree")

    def __init__(self, tree: PublicNodes, node: model.Node) -> None:
        self._tree = tree
        self._node = node

    @property
    def id(self) -> int:
        return self._node.id

    @property
    def children(self) -> list["Node"]:
        return [self._tree.nodes[child] for child in self._node.children]

    @property
    def parent(self) -> "Node | None":
        """None for the root."""
        return self._tree.nodes[self._tree.parents[self.id]] if self.id else None

    @property
    def depth(self) -> int:
        """The splits above the node; 0 for the root."""
        return self._tree.depths[self.id]

    @property
    def is_leaf(self) -> bool:
        return not self._node.children

    @property
    def feature(self) -> str | None:
        return self._node.split.feature if self._node.split else None

    @property
    def edit(self) -> str | None:
        """What was done here by hand: "test" or "column" for a split that was set, "cut" or "grown"; else None."""
        return self._node.edit

    @property
    def threshold(self) -> float | None:
        return self._node.split.threshold if isinstance(self._node.split, Threshold) else None

    @property
    def branch(self) -> str | None:
        """The text on the edge into this node."""
        return self._tree.branches.get(self.id)

    @property
    def samples(self) -> float | None:
        """Rows. One that a missing value shares among branches counts as a fraction."""
        samples = self._node.samples
        return int(samples) if samples is not None and samples % 1 == 0 else samples

    @property
    def weight(self) -> float | None:
        """The rows' total weight; the same as `samples` in an unweighted tree."""
        return self._node.total

    @property
    def counts(self) -> dict[model.Label, float] | None:
        """The weight of each class."""
        counts = self._node.counts
        return None if counts is None else dict(zip(self._tree.model.labels(), counts, strict=True))

    @property
    def rows(self) -> dict[model.Label, float] | None:
        """The rows of each class, whatever they weigh."""
        rows = self._node.counts if self._node.weight is None else self._node.rows
        return None if rows is None else dict(zip(self._tree.model.labels(), rows, strict=True))

    @property
    def prediction(self) -> model.Label | None:
        return outcome_of(self._tree.model).prediction(self._node)

    @property
    def is_tie(self) -> bool:
        return stats.is_tie(self._node)

    @property
    def entropy(self) -> float | None:
        return stats.entropy(self._node.counts)

    @property
    def gini(self) -> float | None:
        return stats.gini(self._node.counts)

    @property
    def p_value(self) -> float | None:
        """Of the test that chose the split, adjusted as ctree or CHAID compared it with the level."""
        return self._node.p_value

    @property
    def statistic(self) -> float | None:
        """That test's chi-square or F."""
        return self._node.statistic

    @property
    def thresholds(self) -> list[float]:
        """Each place where the split cuts a number, in rising order. A split into ranges has several."""
        return [cut.threshold for cut in thresholds_of(self._node.split)]

    @property
    def gain(self) -> float | None:
        found = stats.split_gain(self._tree.model, self._node)
        return found.gain if found else None

    @property
    def gain_ratio(self) -> float | None:
        found = stats.split_gain(self._tree.model, self._node)
        return found.ratio if found else None

    @property
    def variance(self) -> float | None:
        return self._node.variance

    @property
    def error_reduction(self) -> float | None:
        return stats.error_reduction(self._tree.model, self._node)

    @property
    def events(self) -> float | None:
        """In a survival tree or a tree of rates."""
        return self._node.events

    @property
    def median(self) -> float | None:
        """Of the target in a tree of medians. In a survival tree, the median time; None if it is not reached."""
        return outcome_of(self._tree.model).median(self._node)

    @property
    def curve(self) -> list[tuple[float, float]] | None:
        """The Kaplan–Meier curve: each time of an event, with the share that has had none by the end of it."""
        curve = outcome_of(self._tree.model).curve(self._node)
        return list(zip(curve.times, curve.survival, strict=True)) if curve and curve.table.times else None

    @property
    def source_id(self) -> int | None:
        """The number that the source library gives this node of an imported tree."""
        return self._node.source_id

    def __repr__(self) -> str:
        what = f"leaf {self.prediction!r}" if self.is_leaf else f"split on {self.feature!r}"
        return f"<treeviz.Node {self.id}: {what}>"
