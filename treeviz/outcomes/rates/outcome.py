"""What the nodes of a tree of counts say."""

from functools import cached_property
from typing import TYPE_CHECKING

from treeviz.model.tree import Node
from treeviz.outcomes.numbers.outcome import Numbers
from treeviz.outcomes.outcome import Importance, MeasureName

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class Rates(Numbers):
    """A node's answer is its events for each unit of exposure; without exposures, for each row."""

    term = "incidence"

    @cached_property
    def target(self) -> "Target":
        from treeviz.outcomes.rates.target import RateTarget

        exposure = self.tree.training.exposure if self.tree.training else None
        return RateTarget(exposure, self.tree.nodes[0].value or 0.0)

    @property
    def statistics(self) -> tuple[str, ...]:
        own = ("exposure",) if self.has_exposure else ()
        mean = ("mean",) if self.usual_measure is None else ()
        return "samples", "weight", *own, *mean, "deviance", "deviance_reduction", "p_value", "loss_gain"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return ("incidence",)

    @property
    def usual_measure(self) -> MeasureName | None:
        return "incidence" if self.tree.nodes[0].events is not None else None

    @property
    def importances(self) -> tuple[Importance, ...]:
        return "deviance", "loss"

    @property
    def is_of_target(self) -> bool:
        return not self.has_exposure

    @cached_property
    def has_exposure(self) -> bool:
        """Whether rows have exposures of their own, and not 1 each."""
        return any(node.exposure not in (None, node.total) for node in self.tree.nodes)

    def mean(self, node: Node) -> float | None:
        if node.events is None or node.exposure is None:
            return node.value
        return node.events / node.exposure if node.exposure else None
