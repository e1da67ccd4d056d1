"""What the nodes of a classification tree say."""

from functools import cached_property
from typing import TYPE_CHECKING

from treeviz.model.tree import Label, Node
from treeviz.outcomes.outcome import Answer, Importance, MeasureName, Outcome, Writer

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class Classes(Outcome):
    answer_field = "label"
    leaf_key = "label"
    term = "class"
    align = "l"
    scale = "classes"
    agreement = "agreement"

    @cached_property
    def target(self) -> "Target":
        from treeviz.outcomes.classes.target import ClassTarget

        return ClassTarget(self.tree.classes)

    @property
    def statistics(self) -> tuple[str, ...]:
        of_classes = ("counts", "correct", "entropy", "gini", "gini_gain", "p_value", "gain", "gain_ratio")
        imitated = ["probability"] if self.tree.mimics and self.tree.mimics.by_probability else []
        return "samples", "weight", *of_classes, *imitated, "loss_gain", "hessian"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return "accuracy", "rate"

    @property
    def importances(self) -> tuple[Importance, ...]:
        source = self.tree.training or self.tree.origin
        return "gini" if source and source.criterion == "gini" else "entropy", "variance", "loss"

    @cached_property
    def watched_class(self) -> int | None:
        """Of two, the one that the root does not predict."""
        label = self.tree.nodes[0].label
        return 1 - label if len(self.tree.classes) == 2 and label is not None else None

    def probability(self, node: Node) -> float | None:
        shares = node.proba or node.counts
        watched = self.watched_class
        if watched is None and not node.split:
            watched = node.label
        return (
            shares[watched] / sum(shares) if shares and any(shares) and watched is not None and node.id >= 0 else None
        )

    def label(self, answer: Answer) -> Label:
        return self.tree.labels()[int(answer)]

    def written(self, answer: Answer, writer: Writer) -> str:
        return writer.classes[int(answer)]

    def aliases(self, node: Node) -> tuple[str, ...]:
        if node.label is None:
            return ()
        return self.tree.shown_classes()[node.label], str(self.tree.classes[node.label])

    def sort_key(self, node: Node) -> float | None:
        """The share of the class whose name comes last, which among two is usually the yes or the 1."""
        last = max(range(len(self.tree.classes)), key=lambda at: str(self.tree.classes[at]))
        if node.counts and any(node.counts):
            return node.counts[last] / sum(node.counts)
        return None if node.label is None else float(node.label == last)

    def leaf_range(self) -> None:
        return None
