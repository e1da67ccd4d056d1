"""The tree that users hold: a thin face on the model's tree."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from treeviz.files import PathLike
from treeviz.importers.opening import HeldTree
from treeviz.model import tree as model
from treeviz.options.commands import READING
from treeviz.options.declarations import Given, public
from treeviz.options.given import Options
from treeviz.options.reading import Labels, Table
from treeviz.wording.public_nodes import Node as Node
from treeviz.wording.public_nodes import PublicNodes

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.analysis.predictions import Predictions
    from treeviz.api import keywords


class Tree(HeldTree):
    """A learned or imported decision tree. It never changes."""

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """Every node, in preorder; `node.id` is the position."""
        return PublicNodes(self.model).nodes

    @property
    def root(self) -> Node:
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

    @public(READING)
    def parts(self, table: Table, y: Labels = None, **options: "Unpack[keywords.ReadingKeywords]") -> "NDArray[Any]":
        """For each row of the table that `fit` held a share out of: "training", "test" or "validation"."""
        from treeviz.reports.predictions import parts

        return parts(self, Options.of(options, data=table, y=y))

    def _predictions(self, table: object, options: Given) -> "Predictions":
        from treeviz.reports.predictions import of_one_tree

        return of_one_tree(self, Options.of(options, data=table))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.model == other.model

    def __hash__(self) -> int:
        return hash(self.model.nodes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "nodes"}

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
