"""The arithmetic on counts.

Each row's target is a record of its `events` and its `exposure`. A table holds a rate, a mean Poisson deviance, and
the events, exposure, weight and rows. A cell table holds a weight, and shares of the node's events and exposure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log
from typing import Any, ClassVar, Literal

import numpy as np

from treeviz.errors import OptionError
from treeviz.model.segments import Array, Bools, Floats, Ints, Segments, totals
from treeviz.model.stats import NOISE
from treeviz.model.training import Algorithm, Criterion
from treeviz.model.tree import Node
from treeviz.outcomes.impurity import TINY
from treeviz.outcomes.scores import Scores, number_scores
from treeviz.outcomes.target import Counter, Fields, TallyCounter, Target, placed

COUNTS = np.dtype([("events", np.float64), ("exposure", np.float64)])
RATE, DEVIANCE, EVENTS, EXPOSURE, WEIGHT, ROWS = range(6)
# An event where the rate is 0 has no finite deviance. Such a rate is judged as this share of the overall one.
LEAST_RATE = 0.01
# The best cut of a column of noise seldom lowers the total deviance by more than this; the best of m, by 2 ln(m) more.
BY_CHANCE = 8.0


def counts_of(events: Array, exposure: Array | float) -> Array:
    y = np.empty(len(events), COUNTS)
    y["events"] = events
    y["exposure"] = exposure
    return y


def deviances(events: Floats, expected: Floats) -> Floats:
    """Each row's Poisson deviance."""
    logs = np.log(np.maximum(events, TINY)) - np.log(np.maximum(expected, TINY))
    return np.asarray(np.maximum(2 * (events * logs - events + expected), 0))


class RateTarget(Target):
    task: ClassVar[Literal["regression", "survival"]] = "regression"
    answer_field = "value"
    holds = "holds counts"
    criteria: ClassVar[tuple[Criterion, ...]] = ("poisson",)
    algorithm = "cart"
    testers: ClassVar[tuple[Algorithm, ...]] = ()
    plainest: ClassVar[tuple[Algorithm, Criterion]] = ("cart", "poisson")
    loss_name = "mean deviance"
    score_name = "mean deviance"
    score_formats = (".4g", ".2g")
    summaries = ("incidence",)
    purity = "constant"
    dtype = np.float64
    cut_suffices = True
    # Where events are rare, most of the deviance is chance. No more than this for each event sets a leaf's price.
    most_deviance = 2.0
    paired_with: ClassVar[Literal["time", "exposure"]] = "exposure"

    def __init__(self, exposure: str | None = None, overall: float = 0.0) -> None:
        """`overall` is the rate of all the rows that are learned from."""
        self.exposure = exposure
        self.overall = overall

    def summary(self, y: Array) -> str:
        over = f" over {y['exposure'].sum():,.6g} of {self.exposure}" if self.exposure else ""
        return f"counts: {y['events'].sum():,.12g} events{over}"

    def cells(self, y: Array) -> list[Array]:
        return [y["events"], y["exposure"]]

    def plotted(self, y: Array) -> Array:
        if (y["exposure"] != 1).any():
            raise OptionError("rows with unequal exposures have no one scale, so their distribution cannot be plotted")
        return np.asarray(y["events"])

    def usual_alpha(self, price: float, root: Floats, columns: int) -> float:
        if root[DEVIANCE]:
            price *= min(self.most_deviance * root[EVENTS] / root[WEIGHT] / root[DEVIANCE], 1.0)
        return float(max(price, (BY_CHANCE + 2 * log(max(columns, 1))) / root[ROWS]))

    def tally(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> tuple[Floats, Floats]:
        def total(values: Floats) -> Floats:
            return totals(nodes, values if weights is None else values * weights, size)

        weight = totals(nodes, weights, size)
        events = total(y["events"])
        exposure = total(y["exposure"])
        rates = events / np.maximum(exposure, TINY)
        deviance = total(deviances(y["events"], y["exposure"] * rates.take(nodes)))
        deviance[deviance < NOISE * events] = 0
        return weight, np.stack([rates, deviance / weight, events, exposure, weight, totals(nodes, None, size)], axis=1)

    def joined(self, table: Floats, weights: Floats) -> Floats:
        events, exposure, weight, rows = table[:, EVENTS:].sum(axis=0)
        rate = events / max(exposure, TINY)
        deviance = table[:, DEVIANCE] @ weights + deviances(table[:, EVENTS], rate * table[:, EXPOSURE]).sum()
        return np.array([rate, deviance / weight, events, exposure, weight, rows])

    def table_of(self, nodes: Sequence[Node]) -> Floats:
        rows = [(node.value, node.impurity, node.events, node.exposure, node.total, node.samples) for node in nodes]
        return np.array(rows, dtype=np.float64)

    def answers(self, table: Floats) -> Floats:
        return table[:, RATE]

    def fields(self, table: Floats, ids: Ints, size: int, scale: float) -> Fields:
        return {
            "impurity": placed(table[:, DEVIANCE].tolist(), ids, size, 0.0),
            "events": placed((table[:, EVENTS] / scale).tolist(), ids, size, 0.0),
            "exposure": placed((table[:, EXPOSURE] / scale).tolist(), ids, size, 0.0),
        }

    def group_figures(self, row: Floats, scale: float) -> dict[str, Any]:
        return {"mean": float(row[RATE])}

    def weights_apart(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        return totals(nodes, weights, size)[:, None]

    def is_pure(self, table: Floats) -> Bools:
        return np.asarray(table[:, DEVIANCE] == 0)

    def gain_unit(self, table: Floats) -> Floats:
        return np.asarray(2 * table[:, EVENTS] / table[:, WEIGHT])

    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        """Each row's share of its node's events, and of its exposure."""
        per_event, per_exposure = table[:, WEIGHT] / np.maximum(table[:, [EVENTS, EXPOSURE]].T, 1e-200)
        return counts_of(
            y["events"] * shares * runs.spread(per_event), y["exposure"] * shares * runs.spread(per_exposure)
        )

    def cell_table(self, cells: Ints, y: Array, shares: Floats | None, weights: Floats) -> Floats:
        held = totals(cells.ravel(), shares, len(weights))
        sums = (totals(cells.ravel(), np.tile(y[name], len(cells)), len(weights)) for name in ("events", "exposure"))
        return np.array([held / weights if shares is None else held, *sums])

    def cell_weights(self, table: Floats) -> Floats:
        return np.asarray(table[0])

    def orderings(self, table: Floats, runs: Segments) -> Iterator[Floats]:
        yield table[1] / np.maximum(table[2], 1e-200)

    def counter(self, size: int) -> Counter:
        return TallyCounter(self, size)

    def stratified(self, order: Ints, y: Array) -> Ints:
        return order[(y["events"][order] > 0).argsort(kind="stable")]

    def absent(self, y: Array) -> Bools:
        return np.asarray(np.isnan(y["events"] if y.dtype.names else y))

    def losses(self, actual: Array, predicted: Array) -> Floats:
        rates = np.where(predicted == 0, LEAST_RATE * self.overall, predicted)
        return deviances(actual["events"], rates * actual["exposure"])

    def score(self, error: float) -> float:
        return error

    def scores(self, actual: Array, predicted: Array) -> Scores:
        """The errors are those of the expected counts, and D² is the share of the deviance that is explained."""
        scores = number_scores(actual["events"], predicted * actual["exposure"])
        answered = ~np.isnan(predicted)
        if not answered.any():
            return scores
        events, exposure = actual["events"][answered], actual["exposure"][answered]
        expected = predicted[answered] * exposure
        deviance = np.inf if events[expected == 0].any() else float(deviances(events, expected).mean())
        whole = float(deviances(events, exposure * (events.sum() / exposure.sum())).mean())
        return replace(scores, deviance=deviance, d2=1 - deviance / whole if whole else None)
