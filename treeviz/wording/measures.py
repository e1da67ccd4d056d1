"""A group's rate, mean or median in words, with its interval and its test rows."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import floor, inf, log10

from treeviz.analysis.intervals import Estimate
from treeviz.analysis.measures import Measure
from treeviz.model import stats
from treeviz.model.notation import PLAIN, Notation
from treeviz.wording import numbers
from treeviz.wording.catalogue import Words
from treeviz.wording.numbers import DOES_NOT_HOLD

NO_ROWS = "–"
# Below this overall rate, whole percentages would hide the differences between groups.
RARE = 0.1


class MeasureWording:
    """`event` names the class whose rate is measured, and `quantity` writes a number in the target's unit."""

    def __init__(
        self,
        measure: Measure,
        words: Words,
        event: str | None,
        quantity: "numbers.Writer",
        digits: int,
        unit: Notation = PLAIN,
    ) -> None:
        self._unit = unit
        self._digits = digits
        self.measure, self._words, self._quantity = measure, words, quantity
        is_rare = measure.event is not None and measure.overall and measure.overall.value < RARE
        self._decimals = 1 if is_rare else 0
        # Rare events are given for each 1,000 or 100,000 of exposure.
        self.per = _per(measure.overall.value) if measure.name == "incidence" and measure.overall else 1
        if event is not None:
            self.name = event
        elif self.per > 1:
            self.name = words["rate per"].format(self.per)
        else:
            self.name = words["correct" if measure.is_share else measure.term or measure.name]
        self.captions = {"test": words["test"].format(self.name)}
        if measure.are_predictions:
            self.name = words["predicted event"].format(self.name) if measure.is_of_splits else words["agrees"]
        self.captions[measure.statistic or "events"] = self.name
        if measure.level != Measure.level:
            self.captions["interval"] = words["interval at"].format(100 * measure.level)
        self._second = measure.second and MeasureWording(measure.second, words, None, quantity, digits)
        if measure.second:
            self.captions["survival"] = words["survival at"].format(quantity(measure.second.time))
            self.captions["short survival"] = words["short survival at"].format(quantity(measure.second.time))
            self.captions["test_survival"] = words["test"].format(self.captions["survival"])
        if measure.are_predictions:
            self.captions[measure.name] = self.name

    @property
    def heading(self) -> str:
        """The caption of the figure itself, where a title has said what it is of."""
        if self.measure.are_predictions or self.measure.event is None:
            return self.name
        return self._words["rate"]

    @property
    def long_name(self) -> str:
        """Such as "rate of sick", where `name` is "sick"."""
        if self.measure.event is None:
            return self.name if self.measure.has_events_apart else self._words[self.measure.name]
        return self._words["rate of"].format(self.name)

    def text(self, value: float) -> str:
        if self.measure.is_share:
            return numbers.percent(value, self._decimals)
        if self.measure.name == "incidence":
            return self._rate(value * self.per)
        if self.measure.is_signed:
            return numbers.with_unit(numbers.statistic(value, self._effect_decimals), self._unit)
        return self._words["not reached"] if value == inf else self._quantity(value)

    def titled(self, figure: str) -> str:
        """A group's figure as a title. Beside a count of events, a bare number would read as another count."""
        if self.per > 1:
            return self._words["per"].format(figure, self.per)
        return f"{self.name} {figure}" if self.measure.has_events_apart else figure

    def tick(self, value: float) -> str:
        """A round value, for an axis."""
        if self.measure.name == "incidence":
            return numbers.measure(value * self.per)
        if self.measure.is_signed:
            return self._quantity(value)
        return self.text(value).replace(".0%", "%")

    def _rate(self, value: float) -> str:
        """All of a tree's rates have the same decimals, which give the overall one `digits` digits."""
        overall = self.measure.overall.value * self.per if self.measure.overall else 0.0
        return numbers.statistic(value, max(0, self._digits - 1 - floor(log10(overall or 1.0))))

    @cached_property
    def _effect_decimals(self) -> int:
        """All of a tree's effects have the same decimals, which give the largest one `digits` digits."""
        largest = max(abs(node.value or 0.0) for node in self.measure.tree.nodes)
        return max(0, self._digits - 1 - floor(log10(largest or 1.0)))

    def interval(self, estimate: Estimate) -> str | None:
        if estimate.low is None or estimate.high is None:
            return None
        low, high = map(self.text, (estimate.low, estimate.high))
        # A unit after the numbers is written once.
        low = low.removesuffix(re.sub(r".*\d", "", low if estimate.high == inf else high))
        return self._words["range to" if "-" in low or self.measure.is_signed else "range"].format(low, high)

    def statistics(self, nodes: Sequence[int], is_leaf: bool, is_brief: bool = False) -> Iterator[tuple[str, str]]:
        """The name and text of each of this group's statistics. If `is_brief`, a rate comes without its count."""
        measure = self.measure
        if own := measure.training(nodes):
            if measure.has_events_apart and own.events is not None:
                yield "events", numbers.amount(own.events)
            if measure.statistic and (is_leaf or measure.is_of_splits):
                yield measure.statistic, self._figure(own, is_brief and not measure.is_of_splits)
            if (lift := measure.lift(own)) is not None:
                yield "lift", numbers.statistic(lift, 2)
            if is_leaf and (interval := self.interval(own)):
                yield measure.spread, interval
        if measure.test and is_leaf:
            tested = measure.tested(nodes)
            yield "test_samples", numbers.amount(sum(measure.test.nodes[at].samples or 0.0 for at in nodes))
            mark = DOES_NOT_HOLD if measure.holds_up(nodes) is False else ""
            yield "test", f"{self._figure(tested, is_brief)}{mark}" if tested else NO_ROWS
            if tested and (interval := self.interval(tested)):
                yield "test_interval", interval
            if measure.has_events_apart and tested and tested.events is not None:
                yield "test_events", numbers.amount(tested.events)
        if self._second:
            yield from self._second.at_the_time(nodes, is_leaf)

    def at_the_time(self, nodes: Sequence[int], is_leaf: bool) -> Iterator[tuple[str, str]]:
        """The statistics of a second measure, which is the survival at a time."""
        own = self.measure.training(nodes)
        yield "survival", self.text(own.value) if own else NO_ROWS
        if is_leaf and own and (interval := self.interval(own)):
            yield "survival_interval", interval
        if is_leaf and self.measure.test:
            tested = self.measure.tested(nodes)
            yield "test_survival", self.text(tested.value) if tested else NO_ROWS

    def plot_key(self) -> list[str]:
        """What the marks of a plot of the intervals stand for."""
        measure = self.measure
        words = self._words
        if measure.plot == "curves":
            notes = [words["drawn curves" if measure.has_intervals() else "drawn bare curves"]]
            return [*notes, words["drawn test curves"]] if measure.test else notes
        notes = []
        if measure.is_signed:
            notes.append(
                words["drawn effects" if measure.has_intervals() else "drawn zero"].format(100 * measure.level)
            )
        elif measure.overall:
            drawn = "drawn intervals" if measure.spread == "interval" else f"drawn {measure.spread}"
            form = words[drawn if measure.has_intervals() else "drawn overall"]
            notes.append(form.format(kind=words[measure.method], overall=self.text(measure.overall.value)))
        return [*notes, words["drawn test"]] if measure.test else notes

    def footnotes(self) -> Iterator[str]:
        measure = self.measure
        words = self._words
        if measure.name == "survival" and self._has_unreached():
            yield words["not reached means"].format(words["not reached"])
        if (measure.is_share or measure.has_events_apart) and stats.has_row_weights(measure.tree):
            yield words["weighted curves" if measure.name == "survival" else "weighted rates"]
        if measure.test and stats.has_row_weights(measure.tree):
            yield words["unweighted test"]

    def _has_unreached(self) -> bool:
        measure = self.measure
        leaves = [[node.id] for node in measure.tree.nodes if not node.split]
        found = filter(None, [measure.overall, *map(measure.training, leaves), *map(measure.tested, leaves)])
        return any(inf in (own.value, own.high) for own in found)

    def _figure(self, estimate: Estimate, is_brief: bool) -> str:
        if estimate.events is None or is_brief or self.measure.has_events_apart:
            return self.text(estimate.value)
        return f"{numbers.amount(estimate.events)} ({self.text(estimate.value)})"


def _per(rate: float) -> int:
    if rate >= RARE or not rate:
        return 1
    return 1000 if rate >= 0.001 else 100_000
