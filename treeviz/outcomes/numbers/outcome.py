"""What the nodes of a regression tree say."""

from functools import cached_property
from typing import TYPE_CHECKING

from treeviz.model.tree import Node
from treeviz.outcomes.outcome import Importance, MeasureName, Outcome

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class Numbers(Outcome):
    term = "value"
    scale = "sequential"

    @cached_property
    def target(self) -> "Target":
        from treeviz.outcomes.numbers.target import NumberTarget

        return NumberTarget()

    @property
    def statistics(self) -> tuple[str, ...]:
        return "samples", "weight", "mean", "sd", "error_reduction", "p_value", "loss_gain", "hessian"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return "mean", "median"

    @property
    def importances(self) -> tuple[Importance, ...]:
        return "variance", "loss"

    @property
    def has_unit(self) -> bool:
        return self.caveat != "transformed"

    @property
    def caveat(self) -> str | None:
        return self.tree.origin.values if self.tree.origin else None

    def mean(self, node: Node) -> float | None:
        return node.value if node.mean is None else node.mean
