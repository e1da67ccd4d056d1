"""A training table in the form that the learner works on: every cell a small whole number."""

from dataclasses import dataclass

import numpy as np

from treeviz.errors import TableError
from treeviz.learn.workers import ALONE, Workers
from treeviz.model.checks import MAX_WEIGHT
from treeviz.model.notation import Notation
from treeviz.model.segments import Array, Bools, Floats, Ints, totals
from treeviz.model.training import Training, given_factors, preferred_first
from treeviz.model.tree import Label
from treeviz.outcomes.classes.target import ClassTarget
from treeviz.outcomes.target import Target
from treeviz.tables.table import MISSING, Column, Examples

# Squares of larger targets overflow.
MAX_TARGET = 1e100


@dataclass(frozen=True)
class Data:
    features: tuple[Column, ...]
    target: str
    target_notation: Notation
    kind: Target
    y: Array  # positions in `kind.classes`, or numbers

    # For each column and row, the position of its category, or the rank of its number among the column's.
    codes: Array
    sizes: Ints  # how many codes each column has; this is also its code for a missing value
    numeric: Bools  # whether the column is cut in order
    ordered: Bools  # whether it is so cut, and yet has categories; their positions then stand as numbers
    gappy: Bools  # whether the column has missing values
    values: Floats  # the number behind a code is `values[offsets[column] + code]`; infinite for missing
    offsets: Ints

    rows: Ints  # those to learn from
    weights: Floats | None
    scale: float  # `weights` are the user's times this
    class_factors: Floats | None  # already part of `weights`
    # Where another model is imitated, its probability of each of `kind.classes` for each row.
    proba: Floats | None = None

    @property
    def stride(self) -> int:
        """More than any code and any branch, so that `node * stride + code` is a key."""
        return int(self.sizes.max(initial=1)) + 1

    @property
    def total(self) -> float:
        return len(self.rows) if self.weights is None else float(self.weights[self.rows].sum())


def prepare(examples: Examples, training: Training, keep: Bools | None = None, workers: Workers = ALONE) -> Data:
    """The examples, coded. Rows outside `keep`, and rows without weight, keep their numbers but play no part."""
    kind, y = _target(examples.target, training)
    live = np.ones(len(y), dtype=bool) if keep is None else keep
    weights = None if examples.weights is None else np.asarray(examples.weights, dtype=np.float64)
    factors = _class_factors(training, kind.classes, y[live], None if weights is None else weights[live])
    if factors is not None:
        weights = factors[y] if weights is None else factors[y] * weights
    scale = 1.0
    if weights is not None:
        live = live & (weights > 0)
        if not live.any():
            raise TableError("every row has a weight of zero; at least one must weigh more")
        if weights.sum() > MAX_WEIGHT:
            raise TableError(f"the weights add up to more than {MAX_WEIGHT:g}; scale them down")
        # C4.5 reads weights as numbers of cases, so weights that add up to 1 would leave nothing to split.
        scale = max(1.0, 1 / float(weights[live].mean()))
        weights = weights * scale
    y = kind.prepared(y, live if weights is None else weights * live)
    features = examples.features
    codes = np.empty((len(features), len(y)), dtype=np.int32)
    ordered = np.array(
        [training.algorithm not in ("id3", "c45") and column.notation.ordered for column in features], dtype=bool
    )
    numeric = ordered | np.array([column.kind != "categorical" for column in features], dtype=bool)
    numbers = workers.map(
        lambda at: _encode(features[at], numeric[at], live, codes[at]), range(len(features)), codes.size
    )
    lengths = np.array([len(values) for values in numbers], dtype=np.intp)
    sizes = np.where(numeric, lengths - 1, [len(column.categories) for column in features]).astype(np.intp)
    return Data(
        features=features,
        target=examples.target.name,
        target_notation=examples.target.notation,
        kind=kind,
        y=y,
        codes=codes,
        sizes=sizes,
        numeric=numeric,
        ordered=ordered,
        gappy=(codes if live.all() else codes[:, live]).max(axis=1) == sizes,
        values=np.concatenate([*numbers, []]),
        offsets=lengths.cumsum() - lengths,
        rows=live.nonzero()[0],
        weights=weights,
        scale=scale,
        class_factors=factors,
        proba=_in_tie_order(examples, kind),
    )


def _encode(column: Column, in_order: bool, live: Bools, codes: Array) -> Floats:
    """Fill `codes`, and return the numbers behind them."""
    if not in_order:
        codes[:] = np.where(column.absent(), len(column.categories), column.values)
        return np.empty(0)
    values = column.values.astype(np.float64)
    values[~live | (values == MISSING if column.kind == "categorical" else np.isnan(values))] = np.inf
    order, values = _sorted(values)
    fresh = np.concatenate([[True], values[1:] != values[:-1]])
    codes[order] = fresh.cumsum(dtype=np.int32) - 1
    numbers: Floats = values[fresh]
    return numbers if numbers[-1] == np.inf else np.append(numbers, np.inf)


def _sorted(values: Floats) -> tuple[Ints, Floats]:
    """The order of numbers that are not NaN, and the numbers in that order.

    NumPy sorts several times faster than it finds an order, so each position rides in its number's last bits.
    """
    places = (1 << (len(values) - 1).bit_length()) - 1
    keys = np.minimum(values, np.finfo(float).max).view(np.int64)
    keys &= ~places
    keys |= np.arange(len(values))
    keys.view(np.float64).sort()
    keys &= places
    order = keys.astype(np.intp, copy=False)
    values = values.take(keys, mode="wrap")
    if (values[1:] < values[:-1]).any():
        # Numbers that differ only in those bits. A stable sort is quick where little is out of order.
        mended = values.argsort(kind="stable")
        order = order.take(mended, mode="wrap")
        values = values.take(mended, mode="wrap")
    return order, values


def _target(target: Column, training: Training) -> tuple[Target, Array]:
    """The kind of target, with any classes in tie order, and each row's."""
    if target.kind != "categorical":
        if max(np.abs(part.values).max() for part in target.parts()) > MAX_TARGET:
            raise TableError(f"the target {target.name!r} has values beyond {MAX_TARGET:g}; scale it down")
        return target.as_target(), target.values
    labels = target.labels or target.categories
    order = list(range(len(labels)))
    # ctree scores ordered classes by their positions.
    if training.algorithm != "c45" and not (training.algorithm == "ctree" and target.notation.ordered):
        order.sort(key=lambda at: (isinstance(labels[at], str), labels[at]))
    if training.prefer:
        order = [order[at] for at in preferred_first([str(labels[at]) for at in order], training.prefer)]
    position = np.argsort(order).astype(np.min_scalar_type(len(labels)))
    return ClassTarget(tuple(labels[at] for at in order)), position.take(target.values)


def _in_tie_order(examples: Examples, kind: Target) -> Floats | None:
    if examples.proba is None:
        return None
    labels = examples.target.labels or examples.target.categories
    return examples.proba[:, [labels.index(label) for label in kind.classes]]


def _class_factors(training: Training, classes: tuple[Label, ...], y: Array, weights: Floats | None) -> Floats | None:
    if training.class_weight is None:
        return None
    if training.class_weight == "balanced":
        sizes = totals(y, weights, len(classes))
        return np.asarray(sizes.sum() / max(1, np.count_nonzero(sizes)) / np.where(sizes, sizes, np.inf))
    return np.array(given_factors(training.class_weight, classes))
