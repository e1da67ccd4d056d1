"""The tree: a flat, immutable list of nodes in preorder. A field that is not known is None, never 0."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.model.counts import Amount, Counts
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.origin import Mimicry, Origin
from treeviz.model.splits import Record, Split
from treeviz.model.survival import Survival
from treeviz.model.training import Training
from treeviz.model.treatments import Blank, Treatment

Label = str | bool | int | float
Built = TypeVar("Built")


class Feature(Record, frozen=True):
    name: str
    # A date is held as days since 1970-01-01, with the time of day as the fraction.
    kind: Literal["numeric", "categorical", "date"]
    # Empty for a feature that no split tests, so that its values do not travel with the model.
    categories: tuple[str, ...] = ()
    notation: Notation = PLAIN
    # The width of the values' range, where it is small beside the values, so that thresholds need more digits.
    span: float | None = None
    treatments: tuple[Treatment, ...] = ()
    # The blank that a pipeline takes as a category. The other of the two is the missing value.
    blank: Blank | None = None
    # A number for each array in which a pipeline scales this feature. An array has 32 bits if all its columns do.
    arrays: tuple[int, ...] = ()

    def can_be_invalid(self) -> bool:
        """Whether some value of this feature leaves its row without an answer."""
        return any(treatment.becomes == "invalid" for treatment in self.treatments)


class Node(Record, frozen=True):
    id: int
    split: Split | None = None
    children: tuple[int, ...] = ()

    # What the node predicts.
    label: int | None = None  # a position in Tree.classes
    value: float | None = None  # a regression tree's prediction, a survival tree's risk, or a boosted tree's score
    proba: Counts | None = None  # only where it is not the shares of `counts`
    shares: tuple[Amount, ...] | None = None  # of a shared missing value; only where not the children's weights

    # The rows that the node holds.
    samples: Amount | None = None  # rows; a row shared among branches counts as a fraction
    weight: Amount | None = None  # only in a tree with sample or class weights
    counts: Counts | None = None  # the weight of each class
    rows: Counts | None = None  # the rows of each class, in a tree whose `counts` are weights
    unknown: Counts | None = None  # the part of `counts` that the split shares among its branches
    errors: Amount | None = None  # misclassified weight, from a source that gives this and no counts
    mean: float | None = None  # of the target; only where it is not `value`
    variance: Amount | None = None
    quartiles: tuple[float, float, float] | None = None  # of the target, in a tree of medians
    events: Amount | None = None  # in a tree of rates or of survival
    exposure: Amount | None = None  # in a survival tree, the events expected at the hazard of all the rows
    survival: Survival | None = None
    impurity: Amount | None = None  # the mean absolute error or Poisson deviance, where that is the criterion

    # What only some sources have.
    p_value: Amount | None = None  # of the test that chose the split, adjusted as the learner compared it
    statistic: Amount | None = None  # that test's chi-square or F
    loss_gain: float | None = None  # a booster's reduction in loss; not information gain
    hessian: float | None = None
    interval: tuple[float, float] | None = None  # of an effect, at `Origin.level`
    source_id: int | None = None  # the source library's number for this node
    notes: tuple[str, ...] = ()  # lines of a hand-made label that are neither its name nor a statistic
    truncated: bool = False  # whether the source left out this node's subtree
    pruning: Literal["collapsed", "cut", "raised"] | None = None
    # What a person did here: set the whole test, chose only its column, cut the subtree, or had it grown again.
    edit: Literal["test", "column", "cut", "grown"] | None = None

    @property
    def total(self) -> float | None:
        """The weight of the node's rows."""
        return self.samples if self.weight is None else self.weight


class Tree(Record, frozen=True, kw_only=True, dict=True, gc=True):
    # A "score" tree is a member of a booster: its leaves add to a sum and are not predictions of the target.
    task: Literal["classification", "regression", "survival", "effect", "policy", "score"]
    target: str | None = None
    # In tie order: of two equally likely classes, the earlier is predicted.
    classes: tuple[Label, ...] = ()
    # What to show for each of `classes`, where the user named them. The labels stay what they are.
    class_names: tuple[str, ...] = ()
    # The user's labels, where `classes` are only the codes that stood for them in another library.
    decoded: tuple[Label, ...] = ()
    # In a survival tree whose target is not 0 or 1, what it holds for a censored row and for an event.
    flags: tuple[str, ...] = ()
    features: tuple[Feature, ...]
    # In a survival tree, that of the times.
    target_notation: Notation = PLAIN
    training: Training | None = None
    origin: Origin | None = None
    mimics: Mimicry | None = None
    # Whether the statistics are those of other rows than the ones the tree was learned from.
    recounted: bool = False
    nodes: tuple[Node, ...]

    def cached(self, build: Callable[["Tree"], Built]) -> Built:
        """The result of `build(tree)`, which is worked out once. Copies, pickles and files do not keep it."""
        if build not in (kept := vars(self).setdefault("_cache", {})):
            # Built on a copy, since a reference back to this tree would keep it alive.
            # Threads that race all get the first result.
            kept.setdefault(build, build(replace(self)))
        found: Built = kept[build]
        return found

    def labels(self) -> tuple[Label, ...]:
        """What a prediction of each class gives the user."""
        return self.decoded or self.classes

    def shown_classes(self) -> tuple[str, ...]:
        """What a reader sees for each class."""
        return self.class_names or tuple(map(str, self.classes))

    def features_by_name(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    def splits(self) -> list[Split]:
        """Every node's split, and then those of their surrogates."""
        own = [node.split for node in self.nodes if node.split]
        return own + [surrogate.split for split in own if split.surrogates for surrogate in split.surrogates]

    def tested_features(self) -> list[Feature]:
        """The features that some split or surrogate tests, in column order."""
        tested = {split.feature for split in self.splits()}
        return [feature for feature in self.features if feature.name in tested]

    def has_hidden_rules(self) -> bool:
        """Whether some rows take a way that the splits' conditions do not show, by a surrogate or a changed value."""
        treatments = (own for feature in self.features for own in feature.treatments)
        return any(own.becomes != "invalid" for own in treatments) or any(split.surrogates for split in self.splits())

    def is_edited(self) -> bool:
        """Whether someone changed the tree by hand, so that it is no longer what its learner made."""
        return any(node.edit for node in self.nodes)

    def parents(self) -> list[int]:
        """Each node's parent; -1 for the root."""
        parents = [-1] * len(self.nodes)
        for node in self.nodes:
            for child in node.children:
                parents[child] = node.id
        return parents

    def line_to(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        parents, line = self.cached(Tree.parents), [node]
        while line[-1]:
            line.append(parents[line[-1]])
        return line[::-1]

    def leaf_count(self) -> int:
        return sum(not node.children for node in self.nodes)

    def depths(self) -> list[int]:
        depths = [0] * len(self.nodes)
        for node in self.nodes:
            for child in node.children:
                depths[child] = depths[node.id] + 1
        return depths

    def sizes(self) -> list[int]:
        """The nodes in each subtree, its root included: subtree `i` is `nodes[i : i + sizes[i]]`."""
        sizes = [1] * len(self.nodes)
        for node in reversed(self.nodes):
            if node.children:
                last = node.children[-1]
                sizes[node.id] = last + sizes[last] - node.id
        return sizes

    def missing_shares(self, node: Node) -> Sequence[float] | None:
        """The fraction of a shared missing value that each branch takes. None if the row is not shared."""
        if node.split and node.split.missing_stop:
            return None
        if node.shares is not None or self.recounted:
            return node.shares
        weights = [self.nodes[child].total or 0.0 for child in node.children]
        total = sum(weights)
        return [weight / total for weight in weights] if total else None


def nodes_from(fields: Mapping[str, Iterable[Any]]) -> tuple[Node, ...]:
    """Nodes from a list of values for each field, which is far quicker than by keyword. Others keep their default."""
    blank = Node(0)
    return tuple(map(Node, *(fields.get(name, repeat(getattr(blank, name))) for name in Node.__struct_fields__)))


def in_preorder(nodes: Mapping[int, Node] | Sequence[Node], root: int = 0) -> tuple[Node, ...]:
    """The nodes reachable from `root`, renumbered in preorder. `children` are keys of `nodes`."""
    position: dict[int, int] = {}
    pending = [root]
    while pending:
        key = pending.pop()
        if key in position:
            raise ModelError(f"node {key} is reached twice, so the model is not a tree")
        position[key] = len(position)
        try:
            pending.extend(reversed(nodes[key].children))
        except LookupError:
            raise ModelError(f"node {key} is named as a child but does not exist") from None
    return tuple(
        replace(nodes[key], id=index, children=tuple(position[child] for child in nodes[key].children))
        for key, index in position.items()
    )
