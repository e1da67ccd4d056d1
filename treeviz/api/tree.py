"""The tree that users hold: a thin face on the model's tree."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from treeviz.files import PathLike
from treeviz.importers.opening import HeldTree
from treeviz.model import stats
from treeviz.model import tree as model
from treeviz.model.splits import Threshold
from treeviz.options.commands import READING
from treeviz.options.declarations import Given, public
from treeviz.options.given import Options
from treeviz.options.reading import Table
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.conditions import branch_texts

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.analysis.predictions import Predictions
    from treeviz.api import keywords


class Tree(HeldTree):
    """A learned or imported decision tree. It never changes."""

    @cached_property
    def nodes(self) -> Sequence["Node"]:
        """Every node, in preorder; `node.id` is the position."""
        return tuple(Node(self, node) for node in self.model.nodes)

    @property
    def root(self) -> "Node":
        return self.nodes[0]

    @property
    def classes(self) -> list[model.Label]:
        """The class labels, in the order of `predict_proba`'s columns."""
        return list(self.model.labels())

    @property
    def class_names(self) -> list[str]:
        """What figures and reports call each of `classes`."""
        return list(self.model.shown_classes())

    @property
    def features(self) -> list[str]:
        return [feature.name for feature in self.model.features]

    @property
    def target(self) -> str | None:
        return self.model.target

    @property
    def depth(self) -> int:
        return max(self.model.depths())

    @property
    def importances(self) -> dict[str, float]:
        """Each feature's share of the impurity that the tree's splits remove."""
        from treeviz.analysis.importances import importances

        return importances(self.model)

    def save(self, path: PathLike) -> None:
        """Write the tree to `path` as model.json, or as the figure that the extension names."""
        from treeviz.drawing.export import save

        save(self, path)

    @public(READING)
    def predict(self, table: Table, **options: "Unpack[keywords.ReadingKeywords]") -> "NDArray[Any]":
        """Each row's class, or its value for a regression tree."""
        return self._predictions(table, options).labels()

    @public(READING)
    def predict_proba(self, table: Table, **options: "Unpack[keywords.ReadingKeywords]") -> "NDArray[Any]":
        """Each row's probability of each class, in the order of `classes`."""
        return self._predictions(table, options).proba()

    @public(READING)
    def apply(self, table: Table, **options: "Unpack[keywords.ReadingKeywords]") -> "NDArray[Any]":
        """The id of each row's leaf; -1 where a missing value shares the row among branches."""
        return self._predictions(table, options).leaves()

    def _predictions(self, table: object, options: Given) -> "Predictions":
        from treeviz.reports.predictions import of_one_tree

        return of_one_tree(self, Options.of(options, data=table))

    @cached_property
    def _branches(self) -> dict[int, str]:
        features = self.model.features_by_name()
        return {
            child: text
            for node in self.model.nodes
            if node.split
            for child, text in zip(node.children, branch_texts(node.split, features[node.split.feature]), strict=True)
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.model == other.model

    def __hash__(self) -> int:
        return hash(self.model.nodes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("nodes", "_branches")}

    def __repr__(self) -> str:
        member = self.model.origin.member if self.model.origin else None
        part = f", tree {member.index} of {member.count:,}" if member and member.count > 1 else ""
        return f"<treeviz.Tree: {self.model.task}, {len(self.model.nodes):,} nodes, depth {self.depth}{part}>"

    def __str__(self) -> str:
        from treeviz.drawing.showing import show

        return show(self, "tree", None, None, Options.of())

    def _repr_html_(self) -> str:
        from treeviz.drawing.notebook import tree_html

        return tree_html(self.model)


class Node:
    """One node of a tree. A statistic that is not known is None, never 0."""

    __slots__ = ("_node", "_tree")

    def __init__(self, tree: Tree, node: model.Node) -> None:
        self._tree, self._node = tree, node

    @property
    def id(self) -> int:
        return self._node.id

    @property
    def children(self) -> list["Node"]:
        return [self._tree.nodes[child] for child in self._node.children]

    @property
    def is_leaf(self) -> bool:
        return not self._node.children

    @property
    def feature(self) -> str | None:
        return self._node.split.feature if self._node.split else None

    @property
    def threshold(self) -> float | None:
        return self._node.split.threshold if isinstance(self._node.split, Threshold) else None

    @property
    def branch(self) -> str | None:
        """The text on the edge into this node."""
        return self._tree._branches.get(self.id)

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
    def source_id(self) -> int | None:
        """The number that the source library gives this node of an imported tree."""
        return self._node.source_id

    def __repr__(self) -> str:
        what = f"leaf {self.prediction!r}" if self.is_leaf else f"split on {self.feature!r}"
        return f"<treeviz.Node {self.id}: {what}>"
