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
        return "samples", "weight", "mean", "median", "sd", "error_reduction", "p_value", "loss_gain", "hessian"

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
        return node.value if node.mean is None and not self._answers_medians else node.mean

    def median(self, node: Node) -> float | None:
        return node.value if node.mean is None and self._answers_medians else None

    @property
    def _answers_medians(self) -> bool:
        return self.tree.origin is not None and self.tree.origin.criterion in ("absolute_error", "mae")
