"""The arithmetic on times to an event.

Each row's target is a record of its `time`, its `events` (1, or 0 if it was censored) and its `exposure`, which is the
cumulative hazard of all the rows at its time. That makes a survival tree a tree of rates (LeBlanc and Crowley, 1992):
a node's answer is its events over those expected, and its cost is the deviance. Only the splits go by log-rank.
"""

from collections.abc import Iterable
from math import ceil

import numpy as np

from treeviz.errors import OptionError
from treeviz.model.routing import Visits
from treeviz.model.segments import Array, Floats, Ints, Segments, distinct, totals
from treeviz.model.survival import Survival, time_ticks
from treeviz.outcomes.rates.target import ROWS, RateTarget
from treeviz.outcomes.scores import Scores
from treeviz.outcomes.survival.concordance import concordance
from treeviz.outcomes.target import Counter, Fields, TallyCounter, Visitors, placed

TIMES = np.dtype([("events", np.float64), ("exposure", np.float64), ("time", np.float64)])
# A curve needs this many rows, if a table can spare them, and this share of a large table's.
USUAL_LEAF, LEAF_SHARE = 20, 0.02
FEWEST_LEAVES = 6


def times_of(times: Array, events: Array, weights: Floats | None = None) -> Array:
    """The exposures are Nelson and Aalen's estimate from the rows that have weight."""
    y = np.empty(len(times), TIMES)
    y["time"] = times
    y["events"] = events
    found, places = np.unique(times, return_inverse=True)
    at_risk = totals(places, weights, len(found))[::-1].cumsum()[::-1]
    died = totals(places, events if weights is None else events * weights, len(found))
    hazards = np.divide(died, at_risk, out=np.zeros_like(died), where=died > 0).cumsum()
    # A row without weight may have its event before any other.
    least = hazards[(hazards > 0).argmax()]
    y["exposure"] = np.maximum(hazards.take(places), least * y["events"])
    return y


class SurvivalTarget(RateTarget):
    task = "survival"
    holds = "is an event flag with times"
    criteria = ("log-rank",)
    testers = ("ctree",)
    plainest = ("cart", "log-rank")
    summaries = ("hazard",)
    purity = "eventless"
    paired_with = "time"
    has_details = True
    most_deviance = np.inf

    def __init__(self, time: str | None = None, flags: tuple[str, ...] = ()) -> None:
        super().__init__(overall=1.0)
        self.time = time
        self.flags = flags

    def summary(self, y: Array) -> str:
        events = np.count_nonzero(y["events"])
        return f"survival by {self.time}: {events:,} with the event, {len(y) - events:,} censored"

    def prepared(self, y: Array, weights: Array) -> Array:
        return times_of(y["time"], y["events"], weights)

    def cells(self, y: Array) -> list[Array]:
        return [np.where(y["events"], y["time"], -1 - y["time"])]

    def plotted(self, y: Array) -> Array:
        raise OptionError("a censored time is no value to plot, so a survival tree has its curves and no other plots")

    def usual_min_leaf(self, rows: int) -> float:
        return max(min(USUAL_LEAF, rows // FEWEST_LEAVES), ceil(LEAF_SHARE * rows))

    def worth(self, gains: Floats, weights: Floats) -> Floats:
        return gains

    def gain_unit(self, table: Floats) -> Floats:
        """A gain is the log-rank chi-square, which goes by the number of rows whatever they weigh."""
        return table[:, ROWS]

    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        return y

    def contrasts(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        """Of two branches: the events of each, those that the log-rank test expects, and their variance."""
        if size != 2:
            return super().contrasts(nodes, y, weights, size)
        times, places = np.unique(y["time"], return_inverse=True)
        own = np.ones(len(y)) if weights is None else weights / weights.mean()
        cells = nodes * len(times) + places
        held, died = (totals(cells, amounts, 2 * len(times)).reshape(2, -1) for amounts in (own, own * y["events"]))
        at_risk = held[:, ::-1].cumsum(axis=1)[:, ::-1]
        everyone = at_risk.sum(axis=0)
        events = died.sum(axis=0)
        shares = at_risk / everyone
        ties = np.divide(everyone - events, everyone - 1, out=np.zeros(len(times)), where=everyone > 1 + 1e-9)
        variance = events * ties @ shares.prod(axis=0)
        return np.column_stack([died.sum(axis=1), shares @ events, [variance, variance]])

    def test_scores(self, y: Array) -> Floats:
        """Log-rank scores, as R's coin has them."""
        own = times_of(y["time"], y["events"])
        return np.asarray(own["exposure"] - own["events"])

    def details(self, visits: Iterable[Visits], y: Array, weights: Floats | None, size: int) -> Fields:
        visitors = Visitors(size)
        for some in visits:
            weighed = some if weights is None else some._replace(fractions=some.fractions * weights[some.rows])
            visitors.add(weighed, y[some.rows])
        return {"survival": life_tables(visitors)}

    def counter(self, size: int) -> Counter:
        return _SurvivalCounter(self, size)

    def scores(self, actual: Array, predicted: Array) -> Scores:
        answered = ~np.isnan(predicted)
        index = concordance(actual["time"][answered], actual["events"][answered] > 0, predicted[answered])
        return Scores(len(actual), int((~answered).sum()), concordance=index, events=int(actual["events"].sum()))


class _SurvivalCounter(TallyCounter):
    def fields(self) -> Fields:
        return {**super().fields(), "survival": life_tables(self)}


def life_tables(visitors: Visitors) -> list[Survival]:
    ids, places, y, weights = visitors.gathered()
    times = y["time"]
    ends = np.zeros(len(ids))
    np.maximum.at(ends, places, times)
    grid = np.union1d(times[y["events"] > 0], time_ticks(float(ends.max())))
    keys = places * len(grid) + grid.searchsorted(times, side="right") - 1
    cells, cell = distinct(keys, len(ids) * len(grid))
    amounts = (flag if weights is None else flag * weights for flag in (y["events"], 1 - y["events"]))
    columns = [grid[cells % len(grid)], *(totals(cell, own, len(cells)) for own in amounts)]
    edges = cells.searchsorted(np.arange(len(ids) + 1, dtype=np.int64) * len(grid)).tolist()
    kept, events, censored = (tuple(own.tolist()) for own in columns)
    spans = zip(map(slice, edges, edges[1:]), ends.tolist(), strict=True)
    tables = [Survival(kept[own], events[own], censored[own], end) for own, end in spans]
    return placed(tables, ids, visitors.size, Survival(end=0.0))
