"""What happened in each group of a tree: an event's rate or the target's mean, in training and on test rows."""

from collections.abc import Mapping, Sequence
from typing import Literal

from treeviz.analysis.intervals import Estimate, differ, mean_interval, wilson
from treeviz.model import stats
from treeviz.model.tree import Tree

# Without an event, a classifier's groups are measured by how often their answer is right.
Measure = Literal["rate", "accuracy", "mean", "median"]
# For each node, its rows' lower quartile, median and upper quartile.
Quartiles = Mapping[int, tuple[float, float, float]]


class Outcomes:
    """`event` is a position in the classes, and `test` the same tree with the counts of the test rows.

    A group is one node or, where leaves share a card, several.
    """

    def __init__(
        self,
        tree: Tree,
        measure: Measure,
        event: int | None = None,
        test: Tree | None = None,
        quartiles: tuple[Quartiles, Quartiles] = ({}, {}),
    ) -> None:
        self.tree, self.measure, self.event, self.test, self._quartiles = tree, measure, event, test, quartiles
        # A tree is right as often as its leaves together are, whatever its root would answer.
        self.everyone = [node.id for node in tree.nodes if not node.split] if measure == "accuracy" else [0]
        # A mimic's own counts are of a model's answers. They are no sample of anything, so they have no intervals.
        self.are_predictions = tree.mimics is not None and not tree.recounted
        self.overall = self.training(self.everyone)

    def training(self, nodes: Sequence[int]) -> Estimate | None:
        """None for a group without rows. A median's interval is from quartile to quartile."""
        estimate = self._estimate(self.tree, nodes, self._quartiles[0])
        if estimate and self.are_predictions and self.measure != "median":
            return estimate._replace(low=None, high=None)
        return estimate

    def has_intervals(self) -> bool:
        """Whether any group has one, in training or on the test rows."""
        estimates = (self.training(self.everyone), self.tested(self.everyone))
        return any(estimate and estimate.low is not None for estimate in estimates)

    def tested(self, nodes: Sequence[int]) -> Estimate | None:
        return self._estimate(self.test, nodes, self._quartiles[1]) if self.test else None

    def lift(self, estimate: Estimate, is_test: bool = False) -> float | None:
        overall = self.tested([0]) if is_test else self.overall
        return estimate.value / overall.value if overall and overall.value and self.measure == "rate" else None

    def holds_up(self, nodes: Sequence[int]) -> bool | None:
        """False where the test rows differ from the training rows at the 5% level; None where either has no rows."""
        if self.test is None or self.are_predictions:
            return None
        estimate = _mean if self.measure in ("mean", "median") else self._rate
        one, other = estimate(self.tree, nodes), estimate(self.test, nodes)
        if one is None or other is None or (one.low is None and self.overall and self.overall.low is None):
            return None
        return not differ(one, other)

    def _estimate(self, tree: Tree, nodes: Sequence[int], quartiles: Quartiles) -> Estimate | None:
        if self.measure != "median":
            return _mean(tree, nodes) if self.measure == "mean" else self._rate(tree, nodes)
        if len(nodes) > 1 or nodes[0] not in quartiles:
            return None
        lower, median, upper = quartiles[nodes[0]]
        return Estimate(tree.nodes[nodes[0]].samples or 0.0, median, lower, upper)

    def _rate(self, tree: Tree, nodes: Sequence[int]) -> Estimate | None:
        events = total = samples = 0.0
        for node in (tree.nodes[at] for at in nodes):
            counts, counted = stats.event_counts(tree, node), node.label if self.event is None else self.event
            if counts and counted is not None:
                events, total, samples = events + counts[counted], total + sum(counts), samples + (node.samples or 0)
        return wilson(events, total, samples or total) if total else None


def _mean(tree: Tree, nodes: Sequence[int]) -> Estimate | None:
    groups = [node for at in nodes if (node := tree.nodes[at]).total]
    means = [node.value if node.mean is None else node.mean for node in groups]
    if not groups or None in means:
        return None
    parts = [(node.total or 0.0, mean or 0.0, node.variance) for node, mean in zip(groups, means, strict=True)]
    total = sum(weight for weight, _, _ in parts)
    mean = sum(weight * own for weight, own, _ in parts) / total if groups[1:] else parts[0][1]
    squares = [None if spread is None else weight * (spread + (own - mean) ** 2) for weight, own, spread in parts]
    variance = None if None in squares else sum(filter(None, squares)) / total
    return mean_interval(mean, variance, sum(node.samples or 0.0 for node in groups))
