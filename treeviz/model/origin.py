"""Where an imported tree came from, and whose predictions a learned one imitates."""

from typing import Literal

from treeviz.model.splits import Record

# How the members' answers become one: their sum, or their weighted mean, vote or median.
Rule = Literal["sum", "mean", "vote", "median"]
# What turns that into a prediction. "square" keeps the sign, and "softplus" is log(1 + exp(x)).
Link = Literal["identity", "logistic", "softmax", "exp", "square", "softplus"]


class Member(Record, frozen=True):
    """A tree's place in an ensemble."""

    index: int  # counted from 0, as `--tree` is
    count: int
    # The class whose score this tree adds to, in a multi-class booster.
    for_class: str | None = None
    # The output that this tree predicts, in a model with several: its name, or else its number.
    output: str | None = None
    rule: Rule | None = None
    # None where the source does not say, or has one that treeviz cannot compute.
    link: Link | None = None
    # The score that a booster starts from, for this tree's class or output, on the scale of the leaves.
    base: float | None = None
    # Whether this tree's leaves hold the base score already, as those of LightGBM's first round do.
    includes_base: bool = False


class Origin(Record, frozen=True):
    library: str
    # What the library calls the model, such as "RandomForestClassifier".
    model: str | None = None
    # The library's split criterion; "gini" makes cards show Gini.
    criterion: str | None = None
    member: Member | None = None
    # Why a node's value is not the mean of its targets: it is clipped to a monotonic constraint, it is on the
    # scale of a transformed target, or it was worked out on that scale and transformed back. A policy's effects
    # may be net of costs, or be the ends of intervals.
    values: Literal["clipped", "transformed", "back-transformed", "net", "bound"] | None = None
    # The confidence of the nodes' intervals, such as 0.95.
    level: float | None = None
    # Whether one half of the rows chose the splits, and the other half gave the nodes' statistics.
    is_honest: bool = False
    # Tested features whose categories had names that the model did not keep, so that it knows only their codes.
    coded: tuple[str, ...] = ()
    # Whether the tree gives no answer for some rows that its source answers, by a rule that no split can hold.
    partial: bool = False
    # Where a pipeline answers otherwise for a sparse matrix than for a dense one, the kind that the tree stands for.
    matrix: Literal["dense", "sparse"] | None = None


class Mimicry(Record, frozen=True):
    """The model whose predictions were a tree's target."""

    model: str
    # On held-out rows: the share with the model's class, or R² against its numbers. None where that is undefined.
    agreement: float | None = None
    # Of the cross-validation that measured it.
    folds: int | None = None
    rows: int | None = None
    # Whether the splits were learned from its probabilities. The nodes then have their means, and count its classes.
    by_probability: bool = False
