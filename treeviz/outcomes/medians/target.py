"""The arithmetic on medians. A table holds a median, the mean absolute error about it, the outer quartiles, and then
a mean and a variance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.model.segments import Array, Floats, Ints, Segments, totals
from treeviz.model.stats import NOISE
from treeviz.model.tree import Node
from treeviz.outcomes.numbers.target import NumberTarget
from treeviz.outcomes.target import Counter, Fields, TallyCounter, placed

MEDIAN, ERROR, LOWER, UPPER, MEAN, VARIANCE = range(6)


class MedianTarget(NumberTarget):
    criteria = ("absolute-error",)
    testers = ()
    plainest = ("cart", "absolute-error")
    loss_name = "mean absolute error"
    score_name = "MAE"
    summaries = ("median",)

    def summary(self, y: Array) -> str:
        return "numbers, by their medians"

    def tally(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> tuple[Floats, Floats]:
        weight, moments = super().tally(nodes, y, weights, size)
        lower, median, upper = quartiles(nodes, y, weights, size)
        gaps = np.abs(y - median.take(nodes))
        errors = totals(nodes, gaps if weights is None else gaps * weights, size) / weight
        return weight, np.column_stack([median, errors, lower, upper, moments])

    def table_of(self, nodes: Sequence[Node]) -> Floats:
        return np.array([(node.value, node.impurity) for node in nodes], dtype=np.float64)

    def fields(self, table: Floats, ids: Ints, size: int, scale: float) -> Fields:
        return {
            "impurity": placed(table[:, ERROR].tolist(), ids, size, 0.0),
            "quartiles": placed(list(map(tuple, table[:, [LOWER, MEDIAN, UPPER]].tolist())), ids, size),
            "mean": placed(table[:, MEAN].tolist(), ids, size),
            "variance": placed(table[:, VARIANCE].tolist(), ids, size),
        }

    def group_figures(self, row: Floats, scale: float) -> dict[str, Any]:
        return {"mean": float(row[MEDIAN])}

    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        """The target from its node's median, in mean absolute errors."""
        errors = table[:, ERROR]
        return np.asarray((y - runs.spread(table[:, MEDIAN])) / runs.spread(np.where(errors, errors, 1)))

    def counter(self, size: int) -> Counter:
        return TallyCounter(self, size)

    def losses(self, actual: Array, predicted: Array) -> Floats:
        return np.asarray(np.abs(actual - predicted), dtype=np.float64)

    def score(self, error: float) -> float:
        return error


def quartiles(groups: Ints, y: Floats, weights: Floats | None, size: int) -> Floats:
    """A row for each quartile, and a column for each group, as `numpy.quantile` gives them.

    With weights, each is the least value that has such a share of the weight up to it; or, where that is just the
    share, halfway to the next value.
    """
    order = y.argsort()
    order = order.take(groups.take(order).astype(np.min_scalar_type(size)).argsort(kind="stable"))
    values = y.take(order)
    runs = Segments(np.bincount(groups, minlength=size))
    shares = np.array([[0.25], [0.5], [0.75]])
    if weights is None:
        steps, part = np.divmod(shares * (runs.sizes - 1), 1)
        low = runs.starts + steps.astype(np.intp)
        high = low + (part > 0)
    else:
        weights = weights.take(order)
        reached = runs.running(weights / runs.spread(runs.sum(weights)))
        low, high = (runs.starts + runs.sum((reached < shares + slack).astype(np.intp)) for slack in (-NOISE, NOISE))
        part = 0.5
    below = values.take(low, mode="clip")
    return np.asarray(below + (values.take(high, mode="clip") - below) * part)
