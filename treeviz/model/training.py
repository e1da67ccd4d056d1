"""How treeviz learned a tree: enough to learn it again from the same table."""

from collections.abc import Iterable, Sequence
from typing import Literal

from treeviz.errors import OptionError, listing
from treeviz.model.counts import Amount
from treeviz.model.splits import Record

Algorithm = Literal["id3", "c45", "cart", "ctree", "chaid"]
Criterion = Literal[
    "gain", "gain-ratio", "gini", "entropy", "squared-error", "absolute-error", "poisson", "log-rank", "p-value"
]
Pruning = Literal["none", "pessimistic", "cost-complexity", "reduced-error"]


class SizeTrial(Record, frozen=True):
    """How trees of one size did in cross-validation."""

    leaves: int
    loss: float  # the one that was compared: for classes, the Brier score
    error: float  # the error of the answers alone: for classes, the error rate


class SizeChoice(Record, frozen=True):
    chosen: SizeTrial
    best: SizeTrial
    unpruned: SizeTrial
    standard_error: float  # of the difference between the chosen and the best loss, among the folds


class HeldOutShares(Record, frozen=True):
    """The shares of a table that were kept from the learner. With the table, they say which rows those were."""

    test: float = 0.0
    validation: float = 0.0
    seed: int = 0
    fingerprint: str | None = None  # of the whole table


class Training(Record, frozen=True):
    """The options as they were applied. The columns used, and their types, are the tree's `features`."""

    algorithm: Algorithm
    criterion: Criterion
    max_depth: int | None = None
    min_leaf: float | None = None
    min_share: float | None = None
    min_gain: float | None = None
    max_leaves: int | None = None
    significance: float | None = None  # the greatest adjusted p-value for which a node is split
    # Columns and classes that win their ties, the strongest first.
    prefer: tuple[str, ...] = ()
    root_split: str | None = None  # the column that the root was made to test

    pruning: Pruning = "none"
    confidence: float | None = None  # of pessimistic pruning
    alpha: float | None = None  # of cost-complexity pruning, however it was arrived at
    folds: int | None = None  # with `seed`, the cross-validation that chose alpha
    seed: int | None = None
    # It took the smallest tree within one standard error of the best, and not the best itself.
    within_standard_error: bool = False
    size_choice: SizeChoice | None = None
    # Reduced-error pruning went from the root down, judging each split as if its branches were leaves.
    pre_pruned: bool = False
    keep_ties: bool = False  # it kept what did as well as a leaf

    # The column that held the rows' weights, or True if they came as an array.
    weights: str | bool = False
    # The column that said how many cases each row stood for.
    frequency: str | None = None
    # The column of times to the event, for a survival tree; and that of exposures, for a tree of rates.
    time: str | None = None
    exposure: str | None = None
    # "balanced", or the factor of each class that was given one.
    class_weight: Literal["balanced"] | tuple[tuple[str, float], ...] | None = None
    # What `class_weight` came to for each of the tree's classes.
    class_factors: tuple[Amount, ...] | None = None

    held_out: HeldOutShares | None = None
    # Of the rows that were learned from.
    rows: int | None = None
    # A hash by which the training table can be recognised; no cell can be read from it.
    fingerprint: str | None = None


def given_factors(class_weight: Iterable[tuple[str, float]], classes: Sequence[object]) -> tuple[float, ...]:
    """The factor of every class, from those of the classes that were named."""
    factors = [1.0] * len(classes)
    for name, factor in class_weight:
        if (at := find_class(name, classes)) is None:
            names = listing(map(str, classes))
            raise OptionError(f"class_weight names {name!r}, which is not a class; the classes are {names}")
        factors[at] = factor
    return tuple(factors)


def find_class(name: str, classes: Sequence[object]) -> int | None:
    names = [str(label) for label in classes]
    for form in (str, str.casefold, lambda text: text.removesuffix(".0")):
        found = [at for at, own in enumerate(names) if form(own) == form(name)]
        if len(found) == 1:
            return found[0]
    return None


def preferred_first(names: Sequence[str], prefer: Sequence[str]) -> list[int]:
    """The positions of these columns or classes in tie order: the preferred ones, and then the rest as they come."""
    rank = {name: at for at, name in enumerate(prefer)}
    return sorted(range(len(names)), key=lambda at: rank.get(names[at], len(rank)))
