"""The models of the library imodels that hold one of scikit-learn's."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, is_a, label_of
from treeviz.model.tree import Node, Tree


def read(model: Any, read_inner: Callable[[Any], OpenedModel]) -> OpenedModel:
    """`read_inner` reads one of scikit-learn's models over the same columns."""
    if is_a(model, "DecisionTreeCCPClassifier", "DecisionTreeCCPRegressor"):
        return read_inner(model.estimator_)
    if not is_a(model, "HSTree"):
        raise ModelError(
            f"imodels keeps a {type(model).__name__} in a form of its own, which is not supported; "
            "treeviz.fit(X, mimic=model) learns a tree from its predictions"
        )
    inner = read_inner(model.estimator_)

    def read_member(index: int, output: int) -> Tree:
        tree = inner.read(index, output)
        # The inner model was fitted on the positions of the classes.
        classes = tuple(map(label_of, model.classes_)) if tree.classes else ()
        nodes = tree.nodes if tree.task == "score" else tuple(map(_shrunk, tree.nodes))
        return replace(tree, classes=classes, nodes=nodes)

    return inner._replace(read=read_member)


def _shrunk(node: Node) -> Node:
    """Hierarchical shrinkage moves each node's answer towards its parent's, so that it no longer describes the rows."""
    if node.counts:
        total = sum(node.counts)
        return replace(node, counts=None, rows=None, proba=tuple(count / total for count in node.counts))
    return replace(node, value=None if node.split else node.value, variance=None)
