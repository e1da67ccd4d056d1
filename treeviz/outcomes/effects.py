"""What the nodes of a tree of treatment effects say. treeviz reads such trees, and does not learn them."""

from typing import NoReturn

from treeviz.errors import ModelError
from treeviz.model.tree import Label, Node
from treeviz.outcomes.outcome import Answer, Importance, MeasureName, Outcome, Writer

NO_TRUTH = "no column of a table holds a row's true effect, so a tree of effects cannot be counted, scored or changed"


class Effects(Outcome):
    """A node's answer is the mean effect of a treatment on its rows."""

    heading = term = "effect"
    scale = "diverging"

    @property
    def target(self) -> NoReturn:
        raise ModelError(NO_TRUTH)

    @property
    def has_truth(self) -> bool:
        return False

    @property
    def statistics(self) -> tuple[str, ...]:
        return "samples", "weight"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return ("effect",)

    @property
    def usual_measure(self) -> MeasureName:
        return "effect"

    @property
    def importances(self) -> tuple[Importance, ...]:
        return ()

    @property
    def has_unit(self) -> bool:
        return True

    @property
    def caveat(self) -> str | None:
        return self.tree.origin.values if self.tree.origin else None

    def leaf_range(self) -> tuple[float, float]:
        """Centred on zero."""
        largest = max(abs(node.value or 0.0) for node in self.tree.nodes if not node.split)
        return -largest, largest

    def mean(self, node: Node) -> float | None:
        return node.value if node.mean is None else node.mean


class Policy(Effects):
    """A node's answer is the treatment that it recommends. Its effect is that of the best treatment but the control."""

    answer_field = "label"
    heading = term = "treatment"
    leaf_key = "label"
    align = "l"
    also_usual = ("prediction",)

    def label(self, answer: Answer) -> Label:
        return self.tree.labels()[int(answer)]

    def written(self, answer: Answer, writer: Writer) -> str:
        return writer.classes[int(answer)]
