"""What the nodes of one kind of tree say. Code that would ask which kind a tree is asks its `Outcome` instead.

Nothing here loads NumPy, so a saved tree is drawn without it. The arithmetic on rows belongs to the `Target`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol

from msgspec.structs import replace

from treeviz.model import stats
from treeviz.model.counts import added
from treeviz.model.tree import Label, Node, Tree

if TYPE_CHECKING:
    from treeviz.outcomes.curves import Curve
    from treeviz.outcomes.target import Target

# A class's position, or a number.
Answer = int | float
# How answers are coloured: a colour for each class, a scale from low to high, one that grows in the colour of an
# event, or one that is centred on zero.
Scale = Literal["classes", "sequential", "risk", "diverging"]
MeasureName = Literal["accuracy", "rate", "mean", "median", "incidence", "survival", "effect"]
Importance = Literal["entropy", "gini", "variance", "absolute error", "deviance", "loss"]


class Writer(Protocol):
    """Writes answers for a reader."""

    classes: list[str]

    def measure(self, value: float) -> str: ...

    def number(self, value: float) -> str: ...


class Outcome(ABC):
    # The field of `Node` that holds an answer.
    answer_field: ClassVar[Literal["label", "value"]] = "value"
    # False where a leaf holds only a part of an answer, so that the tree has no accuracy of its own.
    is_prediction: ClassVar[bool] = True
    # The words for an answer: as the heading of a column, and in place of a target that has no name.
    heading: ClassVar[str] = "prediction"
    term: ClassVar[str]
    # The key of an answer in a nested dict.
    leaf_key: ClassVar[str] = "mean"
    align: ClassVar[Literal["l", "r"]] = "r"
    scale: ClassVar[Scale]
    # Statistics that this kind shows without being asked, although others do not.
    also_usual: ClassVar[tuple[str, ...]] = ()
    # The phrase for how well the tree imitates another model.
    agreement: ClassVar[str] = "agreement R2"

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._gains: dict[int, stats.Gain | None] = {}

    @property
    @abstractmethod
    def target(self) -> "Target":
        """The kind of true values that the tree's rows have."""

    @property
    def has_truth(self) -> bool:
        """Whether a table can hold the true values. If not, `target` is an error that says so."""
        return True

    @property
    @abstractmethod
    def statistics(self) -> tuple[str, ...]:
        """The names of those that nodes of this kind may have."""

    @property
    @abstractmethod
    def measures(self) -> tuple[MeasureName, ...]:
        """What the option `event` can measure in each group."""

    @property
    def usual_measure(self) -> MeasureName | None:
        """What each group shows, with its interval, without being asked."""
        return None

    @property
    @abstractmethod
    def importances(self) -> tuple[Importance, ...]:
        """What a feature's importance may be a share of, the best first."""

    def answer(self, node: Node) -> Answer | None:
        """None if the source does not say."""
        answer: Answer | None = getattr(node, self.answer_field)
        return answer

    @property
    def has_answers(self) -> bool:
        """False where the source gives its groups' figures and no answer to go with them."""
        return True

    def label(self, answer: Answer) -> Label:
        """An answer as a prediction gives it to the user."""
        return answer

    def written(self, answer: Answer, writer: Writer) -> str:
        return writer.measure(answer)

    def prediction(self, node: Node) -> Label | None:
        answer = self.answer(node)
        return None if answer is None else self.label(answer)

    def aliases(self, node: Node) -> tuple[str, ...]:
        """What else a node's answer is called, apart from the name that is shown."""
        return ()

    @property
    def is_of_target(self) -> bool:
        """Whether an answer is a value of the target, and so goes by its name."""
        return self.is_prediction

    @property
    def answer_note(self) -> str | None:
        """The phrase that says what an answer is, for a text that prints answers."""
        return None

    @property
    def has_unit(self) -> bool:
        """Whether answers are quantities in the target's own unit."""
        return False

    @property
    def unit_column(self) -> str | None:
        """The column whose unit that is."""
        return self.tree.target

    @property
    def caveat(self) -> str | None:
        """The word for what the answers are, where they are not what the rows' statistics would give."""
        return None

    def mean(self, node: Node) -> float | None:
        """Of the node's targets."""
        return node.mean

    def median(self, node: Node) -> float | None:
        """Of the node's targets."""
        return None

    @property
    def watched_class(self) -> int | None:
        """The class whose `probability` every node gives. With none, a leaf gives that of its own."""
        return None

    def probability(self, node: Node) -> float | None:
        """The mean probability that an imitated model gives the node's rows."""
        return None

    def curve(self, node: Node) -> "Curve | None":
        """The Kaplan–Meier curve of the node's rows."""
        return None

    def log_rank(self, node: Node) -> float | None:
        """The chi-square of the node's split."""
        return None

    def gain(self, node: Node) -> stats.Gain | None:
        """That of the node's split. It is kept, since several statistics are read from it."""
        if not node.split:
            return None
        if node.id not in self._gains:
            self._gains[node.id] = stats.split_gain(self.tree, node)
        return self._gains[node.id]

    def sort_key(self, node: Node) -> float | None:
        """The number by which groups are put in order."""
        return self.mean(node) if node.value is None else node.value

    def leaf_range(self) -> tuple[float, float] | None:
        """The least and the greatest answer of the leaves, if answers have an order."""
        values = [node.value for node in self.tree.nodes if node.value is not None and not node.split]
        return (min(values), max(values)) if values else None

    def pooled(self, nodes: Sequence[Node], answering: Node | None = None) -> Node:
        """The rows of several nodes together, as a node that is not in the tree, with the answer of `answering`."""
        together = Node(
            id=-1,
            samples=_sum([node.samples for node in nodes]),
            weight=_sum([node.weight for node in nodes]),
            counts=added([node.counts for node in nodes]),
            rows=added([node.rows for node in nodes]),
            events=_sum([node.events for node in nodes]),
            exposure=_sum([node.exposure for node in nodes]),
        )
        together = self._with_moments(together, nodes)
        return replace(together, label=answering.label, value=answering.value) if answering else together

    def _with_moments(self, together: Node, nodes: Sequence[Node]) -> Node:
        """The law of total variance."""
        parts = [(node.total, self.mean(node), node.variance) for node in nodes if node.total]
        means = [(weight, mean) for weight, mean, _ in parts if mean is not None]
        if not parts or len(means) < len(parts):
            return together
        total = sum(weight for weight, _ in means)
        mean = sum(weight * own for weight, own in means) / total if means[1:] else means[0][1]
        within = _sum([None if variance is None else weight * variance for weight, _, variance in parts])
        between = sum(weight * (own - mean) ** 2 for weight, own in means)
        return replace(together, mean=mean, variance=None if within is None else (within + between) / total)


def _sum(amounts: Sequence[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if len(known) == len(amounts) else None
