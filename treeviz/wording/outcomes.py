"""A group's rate, mean or median in words, with its interval and its test rows."""

import re
from collections.abc import Iterator, Sequence

from treeviz.analysis.intervals import Estimate
from treeviz.analysis.outcomes import Outcomes
from treeviz.model import stats
from treeviz.wording import numbers
from treeviz.wording.catalogue import Words

NO_ROWS, DOES_NOT_HOLD = "–", "†"
# Below this overall rate, whole percentages would hide the differences between groups.
RARE = 0.1


class OutcomeWording:
    """`event` is the name of the class whose rate is shown, and `measure` writes a number in the target's units."""

    def __init__(self, outcomes: Outcomes, words: Words, event: str | None, measure: "numbers.Writer") -> None:
        self.outcomes, self._words, self._measure = outcomes, words, measure
        self.is_rate = outcomes.measure in ("rate", "accuracy")
        is_rare = outcomes.measure == "rate" and outcomes.overall and outcomes.overall.value < RARE
        self._decimals = 1 if is_rare else 0
        self.name = event or words["correct" if self.is_rate else outcomes.measure]
        self.captions = {"test": words["test"].format(self.name)}
        if outcomes.are_predictions and outcomes.measure == "accuracy":
            self.name = words["agrees"]
        elif outcomes.are_predictions:
            self.name = words["predicted event"].format(self.name)
            self.captions |= {} if self.is_rate else {outcomes.measure: self.name}
        self.captions["events"] = self.name

    def text(self, value: float) -> str:
        return numbers.percent(value, self._decimals) if self.is_rate else self._measure(value)

    def interval(self, estimate: Estimate) -> str | None:
        if estimate.low is None or estimate.high is None:
            return None
        low, high = self.text(estimate.low), self.text(estimate.high)
        # A unit after the numbers is written once.
        low = low.removesuffix(re.sub(r".*\d", "", high))
        return self._words["range to" if "-" in low else "range"].format(low, high)

    def statistics(self, nodes: Sequence[int], is_leaf: bool) -> Iterator[tuple[str, str]]:
        outcomes = self.outcomes
        own, tested = outcomes.training(nodes), outcomes.tested(nodes)
        if own and (outcomes.measure == "rate" or (self.is_rate and is_leaf)):
            yield "events", self._figure(own)
        if own and outcomes.measure == "median":
            yield "median", self._figure(own)
        if own and (lift := outcomes.lift(own)) is not None:
            yield "lift", numbers.statistic(lift, 2)
        if own and is_leaf and (interval := self.interval(own)):
            yield "quartiles" if outcomes.measure == "median" else "interval", interval
        if outcomes.test and is_leaf:
            yield "test_samples", numbers.amount(sum(outcomes.test.nodes[at].samples or 0.0 for at in nodes))
            mark = DOES_NOT_HOLD if outcomes.holds_up(nodes) is False else ""
            yield "test", f"{mark}{self._figure(tested)}" if tested else NO_ROWS
            if tested and (interval := self.interval(tested)):
                yield "test_interval", interval

    def footnotes(self, is_drawn: bool) -> Iterator[str]:
        """`is_drawn` says that the intervals are plotted too."""
        outcomes, words = self.outcomes, self._words
        if is_drawn and outcomes.overall:
            drawn = words["drawn quartiles" if outcomes.measure == "median" else "drawn intervals"]
            drawn = drawn if outcomes.has_intervals() else words["drawn overall"]
            yield drawn.format(
                kind=words["Wilson" if self.is_rate else "Student"], overall=self.text(outcomes.overall.value)
            )
        if is_drawn and outcomes.test:
            yield words["drawn test"]
        if self.is_rate and stats.has_row_weights(outcomes.tree):
            yield words["weighted rates"]
        if outcomes.test and stats.has_row_weights(outcomes.tree):
            yield words["unweighted test"]
        if outcomes.holds_up(outcomes.everyone) is not None:
            yield words["does not hold"].format(DOES_NOT_HOLD)

    def _figure(self, estimate: Estimate) -> str:
        if estimate.events is None:
            return self.text(estimate.value)
        return f"{numbers.amount(estimate.events)} ({self.text(estimate.value)})"
