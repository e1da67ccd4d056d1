"""How treeviz learned a tree: enough to learn it again from the same table."""

from typing import Literal

from treeviz.model.splits import Record

Algorithm = Literal["id3", "c45", "cart"]
Criterion = Literal["gain", "gain-ratio", "gini", "entropy", "squared-error"]
Pruning = Literal["none", "pessimistic", "cost-complexity", "reduced-error"]


class Training(Record, frozen=True):
    """The options as they were applied. The columns used, and their types, are the tree's `features`."""

    algorithm: Algorithm
    criterion: Criterion
    max_depth: int | None = None
    min_leaf: float | None = None
    min_share: float | None = None
    min_gain: float | None = None
    max_leaves: int | None = None

    pruning: Pruning = "none"
    confidence: float | None = None  # of pessimistic pruning
    alpha: float | None = None  # of cost-complexity pruning, however it was arrived at
    folds: int | None = None  # with `seed`, the cross-validation that chose alpha
    seed: int | None = None

    # The column that held the rows' weights, or True if they came as an array.
    weights: str | bool = False
    # "balanced", or the factor of each class that was given one.
    class_weight: Literal["balanced"] | tuple[tuple[str, float], ...] | None = None

    rows: int | None = None
    # A hash by which the training table can be recognised; no cell can be read from it.
    fingerprint: str | None = None
