"""How much each feature matters to a tree."""

from collections.abc import Callable

from treeviz.errors import ModelError
from treeviz.model import stats
from treeviz.model.tree import Node, Tree
from treeviz.outcomes.kinds import outcome_of


def importances(tree: Tree) -> dict[str, float]:
    """Each feature's share of what the tree's splits remove, in column order. All are 0 for a single leaf."""
    removed = _MEASURES[measure(tree)]
    splits = [node for node in tree.nodes if node.split]
    sums = dict.fromkeys((feature.name for feature in tree.features), 0.0)
    for node in splits:
        assert node.split is not None
        sums[node.split.feature] += max(removed(tree, node) or 0.0, 0.0)
    total = sum(sums.values()) or 1.0
    return {name: amount / total for name, amount in sums.items()}


def measure(tree: Tree) -> str:
    """What `importances` shares out: one of the outcome's own `importances`."""
    splits = [node for node in tree.nodes if node.split]
    for name in outcome_of(tree).importances:
        if not splits or any(_MEASURES[name](tree, node) is not None for node in splits):
            return name
    if not outcome_of(tree).has_truth:
        raise ModelError("a tree of effects has no gains to work out importances from")
    raise ModelError("this tree has no counts or gains to work out importances from; recount it with a table first")


def _entropy(tree: Tree, node: Node) -> float | None:
    gain = stats.split_gain(tree, node)
    return gain and gain.gain * sum(map(sum, stats.branch_counts(tree, node)))


def _gini(tree: Tree, node: Node) -> float | None:
    gain = stats.gini_gain(tree, node)
    return gain and gain * sum(map(sum, stats.branch_counts(tree, node)))


def _variance(tree: Tree, node: Node) -> float | None:
    reduction = stats.error_reduction(tree, node)
    return reduction and reduction * (node.total or 0.0)


def _impurity(tree: Tree, node: Node) -> float | None:
    reduction = stats.impurity_reduction(tree, node)
    return reduction and reduction * (node.total or 0.0)


_MEASURES: dict[str, Callable[[Tree, Node], float | None]] = {
    "entropy": _entropy,
    "gini": _gini,
    "variance": _variance,
    "absolute error": _impurity,
    "deviance": _impurity,
    "loss": lambda _, node: node.loss_gain,
}
