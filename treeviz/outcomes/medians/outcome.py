"""What the nodes of a tree of medians say."""

from functools import cached_property
from typing import TYPE_CHECKING

from treeviz.model.tree import Node
from treeviz.outcomes.numbers.outcome import Numbers
from treeviz.outcomes.outcome import Importance, MeasureName

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class Medians(Numbers):
    leaf_key = "median"

    @cached_property
    def target(self) -> "Target":
        from treeviz.outcomes.medians.target import MedianTarget

        return MedianTarget()

    @property
    def statistics(self) -> tuple[str, ...]:
        return "samples", "weight", "mean", "median", "absolute_error", "absolute_reduction", "p_value", "loss_gain"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return "median", "mean"

    @property
    def usual_measure(self) -> MeasureName | None:
        return "median" if self.tree.nodes[0].quartiles else None

    @property
    def importances(self) -> tuple[Importance, ...]:
        return "absolute error", "loss"

    def mean(self, node: Node) -> float | None:
        return node.mean

    def median(self, node: Node) -> float | None:
        if node.quartiles:
            return node.quartiles[1]
        return node.value if node.mean is None else None
