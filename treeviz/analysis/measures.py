"""What happened in each group of a tree: an event's rate or the target's mean, in training and on test rows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from treeviz.analysis.intervals import Estimate, differ, garwood, mean_interval, wilson
from treeviz.model import stats
from treeviz.model.tree import Node, Tree
from treeviz.outcomes.curves import Curve, Interval, log_rank
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.normal import Z
from treeviz.outcomes.outcome import MeasureName

# A median's standard error is about this times the interquartile range, over √rows (McGill, Tukey and Larsen, 1978).
MEDIAN_SPREAD = 1.25 / 1.35

# For each node, its rows' lower quartile, median and upper quartile.
Quartiles = Mapping[int, tuple[float, float, float]]
# What a leaf table calls an estimate's count, its value, and the two ends of its interval.
Columns = tuple[str | None, str, str, str]


class Sample(NamedTuple):
    """A tree with the statistics of one table."""

    tree: Tree
    # Only for a measure that `needs_quartiles`, in a tree that keeps none.
    quartiles: Quartiles | None = None


class Measure(ABC):
    """One figure for each group, with its interval. A group is one node or, where leaves share a card, several."""

    name: ClassVar[MeasureName]
    columns: ClassVar[Columns]
    # The statistics that hold its value, if a node has none of its own for that, and its interval.
    statistic: ClassVar[str | None] = None
    spread: ClassVar[str] = "interval"
    # Whose interval it is; empty if the source of the tree worked it out.
    method: ClassVar[str] = "Student"
    is_share: ClassVar[bool] = False
    # Whether its sign is what matters, so that groups are set against zero and not against all the rows.
    is_signed: ClassVar[bool] = False
    # The confidence of its intervals.
    level = 0.95
    # Whether a split has it too, and not only a leaf.
    is_of_splits: ClassVar[bool] = True
    needs_quartiles: ClassVar[bool] = False
    # Whether a group's events are a statistic of their own, and not the count of its value.
    has_events_apart: ClassVar[bool] = False
    # What the option `event` and the words call it, if not by its `name`.
    asked_as: ClassVar[str | None] = None
    term: ClassVar[str | None] = None
    # The position of the class whose rate this is.
    event: int | None = None
    # A second figure of each group, which is shown after this one.
    second: "SurvivalAt | None" = None

    def __init__(self, training: Sample, test: Sample | None = None) -> None:
        self._training, self._test = training, test
        self.tree = tree = training.tree
        self.test = test.tree if test else None
        # A mimic's own counts are of a model's answers. They are no sample of anything, so they have no intervals.
        self.are_predictions = tree.mimics is not None and not tree.recounted
        # A tree is right as often as its leaves together are, whatever its root would answer.
        self.everyone = [0] if self.is_of_splits else [node.id for node in tree.nodes if not node.split]
        self._trained: dict[tuple[int, ...], Estimate | None] = {}
        self.overall = self.training(self.everyone)

    @classmethod
    @abstractmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        """Whether the tree's own statistics give it, with no table."""

    @abstractmethod
    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None: ...

    def _compared(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        """What is tested for a difference between the training rows and the test rows."""
        return self._estimate(sample, nodes)

    def training(self, nodes: Sequence[int]) -> Estimate | None:
        """None for a group without rows."""
        key = tuple(nodes)
        if key not in self._trained:
            estimate = self._estimate(self._training, nodes)
            if estimate and self.are_predictions and self.spread == "interval":
                estimate = estimate._replace(low=None, high=None)
            self._trained[key] = estimate
        return self._trained[key]

    def height(self, nodes: Sequence[int], is_cautious: bool = False) -> float | None:
        """By which groups are put in order: the estimate or, if it `is_cautious`, the low end of its interval."""
        estimate = self.training(nodes)
        if estimate is None:
            return None
        return estimate.low if is_cautious and estimate.low is not None else estimate.value

    def tested(self, nodes: Sequence[int]) -> Estimate | None:
        return self._estimate(self._test, nodes) if self._test else None

    @property
    def plot(self) -> Literal["intervals", "curves"] | None:
        """What a leaf draws of it."""
        return "intervals"

    def has_intervals(self) -> bool:
        """Whether any group has one, in training or on the test rows."""
        return any(own and own.low is not None for own in (self.overall, self.tested(self.everyone)))

    def lift(self, estimate: Estimate, is_test: bool = False) -> float | None:
        return None

    def holds_up(self, nodes: Sequence[int]) -> bool | None:
        """False where the test rows differ from the training rows at the 5% level; None where that cannot be told."""
        if self._test is None or self.are_predictions or (self.overall and self.overall.low is None):
            return None
        one, other = (self._compared(sample, nodes) for sample in (self._training, self._test))
        return None if one is None or other is None else not differ(one, other)


class Accuracy(Measure):
    """How often a group's answer is right."""

    name: ClassVar[MeasureName] = "accuracy"
    columns = ("correct", "accuracy", "accuracy_low", "accuracy_high")
    statistic = "events"
    method = "Wilson"
    is_share = True
    is_of_splits = False

    @classmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        return stats.event_counts(tree, tree.nodes[0]) is not None

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        events = total = samples = 0.0
        for node in (sample.tree.nodes[at] for at in nodes):
            counts = stats.event_counts(sample.tree, node)
            counted = node.label if self.event is None else self.event
            if counts and counted is not None:
                events += counts[counted]
                total += sum(counts)
                samples += node.samples or 0
        return wilson(events, total, samples or total) if total else None


class Rate(Accuracy):
    """How often a group's rows have the class at the position `event`."""

    name = "rate"
    columns = ("events", "rate", "rate_low", "rate_high")
    is_of_splits = True

    def __init__(self, training: Sample, test: Sample | None, event: int) -> None:
        self.event = event
        super().__init__(training, test)

    def lift(self, estimate: Estimate, is_test: bool = False) -> float | None:
        overall = self.tested([0]) if is_test else self.overall
        return estimate.value / overall.value if overall and overall.value else None


class Mean(Measure):
    name: ClassVar[MeasureName] = "mean"
    columns = (None, "mean", "mean_low", "mean_high")

    @classmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        outcome = outcome_of(tree)
        root = tree.nodes[0]
        holds_means = outcome.is_prediction and not outcome.caveat and outcome.mean(root) is not None
        return tree.recounted or (root.samples is not None and holds_means)

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        group = outcome_of(sample.tree).pooled([sample.tree.nodes[at] for at in nodes])
        return None if group.mean is None else mean_interval(group.mean, group.variance, group.samples or 0.0)


class Median(Mean):
    """Its interval runs from quartile to quartile."""

    name = "median"
    columns = (None, "median", "lower_quartile", "upper_quartile")
    statistic = "median"
    spread = "quartiles"
    needs_quartiles = True

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        node = sample.tree.nodes[nodes[0]]
        quartiles = node.quartiles or (sample.quartiles or {}).get(node.id)
        if len(nodes) > 1 or not quartiles:
            return None
        lower, median, upper = quartiles
        return Estimate(node.samples or 0.0, median, lower, upper)

    def _compared(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        """The medians, with a standard error that comes from the quartiles."""
        own = self._estimate(sample, nodes)
        if own is None or own.low is None or own.high is None:
            return None
        return mean_interval(own.value, (MEDIAN_SPREAD * (own.high - own.low)) ** 2, own.samples)


class Incidence(Measure):
    """The events for each unit of exposure."""

    name: ClassVar[MeasureName] = "incidence"
    columns = ("events", "rate", "rate_low", "rate_high")
    statistic = "rate"
    method = "Garwood"
    has_events_apart = True
    asked_as = "mean"

    @classmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        return tree.recounted or not outcome_of(tree).caveat

    @cached_property
    def _has_counts(self) -> bool:
        """A count that is not whole is not a Poisson count, unless weights or shared rows made it so."""
        nodes = self.tree.nodes
        return nodes[0].weight is not None or not any((n.events or 0) % 1 and not (n.samples or 0) % 1 for n in nodes)

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        group = outcome_of(sample.tree).pooled([sample.tree.nodes[at] for at in nodes])
        if group.events is None or group.exposure is None:
            return None if group.mean is None else Estimate(group.samples or 0.0, group.mean, events=group.events)
        if not group.exposure or not group.samples or not group.total:
            return None
        estimate = garwood(group.events, group.exposure, group.samples, group.total)
        return estimate if self._has_counts else estimate._replace(low=None, high=None)


class Effect(Measure):
    """The effect of a treatment, with the interval that its source gave, if any."""

    name: ClassVar[MeasureName] = "effect"
    columns = (None, "effect", "effect_low", "effect_high")
    statistic = "effect"
    method = ""
    is_signed = True

    def __init__(self, training: Sample, test: Sample | None = None) -> None:
        super().__init__(training, test)
        self.level = (self.tree.origin and self.tree.origin.level) or self.level

    @classmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        return True

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        members = [sample.tree.nodes[at] for at in nodes]
        outcome = outcome_of(sample.tree)
        group = outcome.pooled(members) if members[1:] else members[0]
        effect = outcome.mean(group)
        return None if effect is None else Estimate(group.samples or 0.0, effect, *group.interval or ())

    def has_intervals(self) -> bool:
        return any(node.interval for node in self.tree.nodes)


class Survival(Measure):
    """The median time to the event, which is infinite if it is not reached. `at` adds the survival at that time."""

    name: ClassVar[MeasureName] = "survival"
    columns: ClassVar[Columns] = ("events", "median", "median_low", "median_high")
    statistic = "median"
    method = "Greenwood"
    has_events_apart = True
    asked_as = term = "median"

    def __init__(self, training: Sample, test: Sample | None = None, at: float | None = None) -> None:
        super().__init__(training, test)
        self.second = None if at is None else SurvivalAt(training, test, at)

    @classmethod
    def can_be_read_from(cls, tree: Tree) -> bool:
        return any(node.survival for node in tree.nodes)

    @property
    def plot(self) -> Literal["curves"] | None:
        root = self.tree.nodes[0].survival
        return "curves" if root and root.times else None

    def has_intervals(self) -> bool:
        root = self.tree.nodes[0].survival
        return bool(root and root.times and root.counted)

    def curves(self, nodes: Sequence[int]) -> tuple[Curve | None, Curve | None]:
        """Of the training rows and of the test rows."""
        return _curve(self.tree, nodes)[1], _curve(self.test, nodes)[1] if self.test else None

    def _estimate(self, sample: Sample, nodes: Sequence[int]) -> Estimate | None:
        group, curve = _curve(sample.tree, nodes)
        found = curve and self._read(curve)
        return Estimate(group.samples or 0.0, *found, group.events) if found else None

    def _read(self, curve: Curve) -> Interval | None:
        return curve.median

    def height(self, nodes: Sequence[int], is_cautious: bool = False) -> float | None:
        """The risk, since a median that is not reached has no order."""
        group, _ = _curve(self.tree, nodes)
        if group.events is not None and group.exposure:
            return group.events / group.exposure
        median = super().height(nodes)
        return group.value if group.value is not None or median is None else -median

    def holds_up(self, nodes: Sequence[int]) -> bool | None:
        """By the log-rank test."""
        key = tuple(nodes)
        if key not in self._chi_squares:
            own, tested = self.curves(nodes)
            self._chi_squares[key] = log_rank(own, tested) if own and tested else None
        chi_square = self._chi_squares[key]
        return None if chi_square is None else chi_square <= Z * Z

    @cached_property
    def _chi_squares(self) -> dict[tuple[int, ...], float | None]:
        return {}


class SurvivalAt(Survival):
    """The share that is still without the event after a time."""

    columns = (None, "survival", "survival_low", "survival_high")
    is_share = True

    def __init__(self, training: Sample, test: Sample | None, time: float) -> None:
        self.time = time
        super().__init__(training, test)

    def _read(self, curve: Curve) -> Interval | None:
        return curve.at(self.time)


def _curve(tree: Tree, nodes: Sequence[int]) -> tuple[Node, Curve | None]:
    outcome = outcome_of(tree)
    group = outcome.pooled([tree.nodes[at] for at in nodes]) if nodes[1:] else tree.nodes[nodes[0]]
    return group, outcome.curve(group)


MEASURES: dict[MeasureName, type[Measure]] = {
    own.name: own for own in (Accuracy, Rate, Mean, Median, Incidence, Survival, Effect)
}


def usual_measure(tree: Tree) -> Measure | None:
    """What the groups of this kind of tree show without being asked, from the tree's own statistics."""
    name = outcome_of(tree).usual_measure
    return MEASURES[name](Sample(tree)) if name else None
