"""Kaplan–Meier curves with their intervals and medians, and the log-rank test. Nothing here loads NumPy."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, compress
from math import exp, inf, log, sqrt
from operator import add, mul
from typing import NamedTuple

from treeviz.model.survival import Survival
from treeviz.outcomes.normal import Z

# A share this close to a half, or a weight this close to 1, differs only by rounding.
SLACK = 1e-9


class Interval(NamedTuple):
    """An estimate with the ends of its 95% interval, where those are known."""

    value: float
    low: float | None = None
    high: float | None = None


class Curve:
    """From each of `times` until the next, the share that has had no event is that of `survival`.

    `rows` is how many rows the table's weights stand for. Intervals go by that, and not by the weights.
    """

    def __init__(self, table: Survival, rows: float | None = None) -> None:
        self.table = table
        self.end = table.end or 0.0
        self._at_risk = list(accumulate(map(add, reversed(table.events), reversed(table.censored))))[::-1]
        self.row_weight = self._at_risk[0] / rows if rows and self._at_risk else 1.0
        self.times: list[float] = list(compress(table.times, table.events))
        self._steps = list(compress(zip(table.events, self._at_risk, strict=True), table.events))
        self.survival: list[float] = list(accumulate([1 - died / risk for died, risk in self._steps], mul))

    @cached_property
    def _greenwood(self) -> list[float]:
        """The variance of log(survival) at each of `times`."""
        return list(accumulate(died / risk / (risk - died) if risk > died else inf for died, risk in self._steps))

    def step(self, index: int) -> Interval:
        """The survival at one of `times`, with Greenwood's interval on the log-log scale."""
        value = self.survival[index]
        if not self.table.counted or not 0 < value < 1:
            return Interval(value)
        factor = exp(min(Z * sqrt(self._greenwood[index] * self.row_weight) / -log(value), 700.0))
        return Interval(value, value**factor, value ** (1 / factor))

    def at(self, time: float) -> Interval | None:
        """The share that is still without an event after this time. None past the end, unless nobody was left."""
        if not self._at_risk or (time > self.end and self.survival[-1:] != [0.0]):
            return None
        index = bisect_right(self.times, time) - 1
        return Interval(1.0) if index < 0 else self.step(index)

    def at_risk(self, time: float) -> float:
        """The weight that was followed for this long or longer. It is exact at events and at `time_ticks`."""
        index = bisect_left(self.table.times, time)
        return self._at_risk[index] if index < len(self._at_risk) else 0.0

    @cached_property
    def median(self) -> Interval | None:
        """With Brookmeyer and Crowley's interval. What is not reached is infinite; a group without rows has None."""
        if self.table.end is None:
            return Interval(inf if self.table.median is None else self.table.median)
        if not self._at_risk:
            return None
        value = self._halved(self.survival)
        if not self.table.counted or not self.times:
            return Interval(value)
        every = range(len(self.times))
        low = self._halved(self.step(index).low for index in every)
        high = self._halved(self.step(index).high if self.survival[index] <= 0.5 else 1.0 for index in every)
        return Interval(value) if low == inf else Interval(value, low, high)

    def _halved(self, shares: Iterable[float | None]) -> float:
        """When a curve first falls to a half. If it stays at just a half, the middle of that stretch, as in R."""
        for index, share in enumerate(shares):
            if share is not None and share <= 0.5 + SLACK:
                if share < 0.5 - SLACK:
                    return self.times[index]
                following = self.times[index + 1] if index + 1 < len(self.times) else self.end
                return (self.times[index] + following) / 2
        return inf


def log_rank(one: Curve, other: Curve, row_weight: float | None = None) -> float | None:
    """The chi-square of two groups, with one degree of freedom. None unless both have their counts.

    It goes by rows, each of which weighs `row_weight`; by default, as much as the mean row of its own group.
    """
    if not all(own.table.counted and own.table.times for own in (one, other)):
        return None
    first, second = (dict(zip(own.table.times, own.table.events, strict=True)) for own in (one, other))
    unit, other_unit = (row_weight or own.row_weight for own in (one, other))
    excess = variance = 0.0
    for time in sorted({*one.times, *other.times}):
        observed = first.get(time, 0.0) / unit
        died = observed + second.get(time, 0.0) / other_unit
        own = one.at_risk(time) / unit
        risk = own + other.at_risk(time) / other_unit
        excess += observed - died * own / risk
        if risk > 1 + SLACK:
            variance += died * own / risk * (1 - own / risk) * (risk - died) / (risk - 1)
    return excess**2 / variance if variance > 0 else 0.0
