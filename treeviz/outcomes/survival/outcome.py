"""What the nodes of a survival tree say."""

from collections.abc import Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from msgspec.structs import replace

from treeviz.model.survival import pooled_survival, time_ticks
from treeviz.model.tree import Node, Tree
from treeviz.outcomes.curves import Curve, log_rank
from treeviz.outcomes.outcome import Answer, Importance, MeasureName, Outcome, Writer

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class SurvivalTimes(Outcome):
    """A node's answer is a risk, which is higher where events come sooner. Its curve says the rest."""

    heading = term = "risk"
    leaf_key = "risk"
    scale = "risk"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._curves: dict[int, Curve] = {}

    @cached_property
    def target(self) -> "Target":
        from treeviz.outcomes.survival.target import SurvivalTarget

        return SurvivalTarget(self.unit_column, self.tree.flags)

    @property
    def statistics(self) -> tuple[str, ...]:
        return "samples", "weight", "deviance", "log_rank", "p_value"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return ("survival",)

    @property
    def usual_measure(self) -> MeasureName | None:
        return "survival" if any(node.survival for node in self.tree.nodes) else None

    @property
    def importances(self) -> tuple[Importance, ...]:
        return "deviance", "loss"

    @property
    def is_of_target(self) -> bool:
        return False

    @cached_property
    def has_answers(self) -> bool:
        nodes = self.tree.nodes
        return any(node.value is not None for node in nodes) or not any(node.survival for node in nodes)

    @property
    def answer_note(self) -> str | None:
        if not self.has_answers:
            return None
        return "own risk" if self.tree.training else "source risk"

    @property
    def has_unit(self) -> bool:
        return True

    @property
    def unit_column(self) -> str | None:
        return self.tree.training.time if self.tree.training else None

    def written(self, answer: Answer, writer: Writer) -> str:
        return writer.number(answer)

    def mean(self, node: Node) -> None:
        return None

    def median(self, node: Node) -> float | None:
        curve = self.curve(node)
        return curve.median.value if curve and curve.median and curve.median.value < inf else None

    def curve(self, node: Node) -> Curve | None:
        if node.survival is None:
            return None
        if node is not self.tree.nodes[node.id]:
            return Curve(node.survival, node.samples)
        if node.id not in self._curves:
            self._curves[node.id] = Curve(node.survival, node.samples)
        return self._curves[node.id]

    @cached_property
    def ticks(self) -> list[float]:
        """Of an axis of time that all the curves share. The numbers at risk are exact at these."""
        root = self.tree.nodes[0].survival
        return time_ticks(root.end or 0.0 if root else 0.0)

    def log_rank(self, node: Node) -> float | None:
        curves = [curve for child in node.children if (curve := self.curve(self.tree.nodes[child]))]
        if not len(curves) == len(node.children) == 2 or not node.samples:
            return None
        return log_rank(curves[0], curves[1], (node.total or 0.0) / node.samples)

    def pooled(self, nodes: Sequence[Node], answering: Node | None = None) -> Node:
        survival = pooled_survival([node.survival for node in nodes]) if nodes[1:] else nodes[0].survival
        return replace(super().pooled(nodes, answering), survival=survival)
