"""Every statistic that a node can show, in the order in which cards, tables and text list them."""

from collections.abc import Callable
from math import sqrt
from typing import Literal, NamedTuple

from treeviz.model import stats
from treeviz.model.tree import Node
from treeviz.outcomes.outcome import Outcome

# What a statistic describes: a node's rows, the split that parts them, the measure that the option `event` asks for,
# or that measure on the test rows.
Subject = Literal["node", "split", "measure", "test"]
# How it is printed: as a count of rows, of weight or of anything else, a part of the node's weight, with fixed
# decimals, in the target's unit, with significant digits, or as a p-value.
Form = Literal["rows", "weight", "amount", "part", "decimals", "quantity", "digits", "probability"]


class Statistic(NamedTuple):
    name: str
    subject: Subject
    # None for one that is not a single number of a node, such as its class counts or an interval.
    value: Callable[[Outcome, Node], float | None] | None = None
    form: Form = "decimals"
    # Whether it says how the tree was grown, and not what happened to the rows.
    is_technical: bool = False
    # Whether it is shown without being asked for.
    is_usual: bool = True
    # For one of the test rows, the same statistic of the training rows.
    twin: str | None = None


def _correct(_: Outcome, node: Node) -> float | None:
    """The weight that a leaf gets right."""
    if node.split or node.label is None or not node.total:
        return None
    if node.counts:
        return node.counts[node.label]
    return None if node.errors is None else node.total - node.errors


def _unless_title(value: float | None, node: Node) -> float | None:
    """A leaf's title is its value already, unless its rows were counted again."""
    return value if node.total != 0 and (node.split or node.mean is not None) else None


def _gain(outcome: Outcome, node: Node) -> float | None:
    found = outcome.gain(node)
    return found.gain if found else None


def _gain_ratio(outcome: Outcome, node: Node) -> float | None:
    found = outcome.gain(node)
    return found.ratio if found else None


def _gini_gain(outcome: Outcome, node: Node) -> float | None:
    return stats.gini_gain(outcome.tree, node)


def _error_reduction(outcome: Outcome, node: Node) -> float | None:
    return stats.error_reduction(outcome.tree, node)


def _impurity_reduction(outcome: Outcome, node: Node) -> float | None:
    return stats.impurity_reduction(outcome.tree, node)


_TABLE = (
    Statistic("prediction", "node", is_technical=True, is_usual=False),
    Statistic("samples", "node", lambda _, node: node.samples, "rows"),
    Statistic("weight", "node", lambda _, node: node.weight, "weight"),
    Statistic("counts", "node"),
    Statistic("correct", "node", _correct, "part"),
    Statistic("probability", "node", lambda outcome, node: outcome.probability(node)),
    Statistic("events", "measure"),
    Statistic("exposure", "node", lambda _, node: node.exposure, "amount"),
    Statistic("rate", "measure"),
    Statistic("mean", "node", lambda outcome, node: _unless_title(outcome.mean(node), node), "quantity"),
    Statistic("median", "node", lambda outcome, node: _unless_title(outcome.median(node), node), "quantity"),
    Statistic("effect", "measure"),
    Statistic("interval", "measure"),
    Statistic("quartiles", "measure"),
    Statistic("survival", "measure"),
    Statistic("survival_interval", "measure"),
    Statistic("sd", "node", lambda _, node: None if node.variance is None else sqrt(node.variance), "quantity"),
    Statistic("lift", "measure", is_usual=False),
    Statistic("entropy", "node", lambda _, node: stats.entropy(node.counts), is_technical=True),
    Statistic("gini", "node", lambda _, node: stats.gini(node.counts), is_technical=True, is_usual=False),
    Statistic("absolute_error", "node", lambda _, node: node.impurity, "quantity", is_technical=True),
    Statistic("deviance", "node", lambda _, node: node.impurity, "digits", is_technical=True, is_usual=False),
    Statistic("gain", "split", _gain, is_technical=True),
    Statistic("gain_ratio", "split", _gain_ratio, is_technical=True),
    Statistic("gini_gain", "split", _gini_gain, is_technical=True, is_usual=False),
    Statistic("error_reduction", "split", _error_reduction, "digits", is_technical=True),
    Statistic("absolute_reduction", "split", _impurity_reduction, "digits", is_technical=True),
    Statistic("deviance_reduction", "split", _impurity_reduction, "digits", is_technical=True),
    Statistic("log_rank", "split", lambda outcome, node: outcome.log_rank(node), "digits", is_usual=False),
    Statistic("p_value", "split", lambda _, node: node.p_value, "probability"),
    Statistic("loss_gain", "split", lambda _, node: node.loss_gain, "digits", is_technical=True),
    Statistic("hessian", "node", lambda _, node: node.hessian, "digits", is_technical=True),
    Statistic("test_samples", "test", twin="samples"),
    Statistic("test_events", "test", twin="events"),
    Statistic("test", "test", twin="events"),
    Statistic("test_interval", "test", is_usual=False, twin="interval"),
    Statistic("test_survival", "test", twin="survival"),
)
STATISTICS = {statistic.name: statistic for statistic in _TABLE}


def about(*subjects: Subject) -> tuple[str, ...]:
    """The names of the statistics that describe any of these."""
    return tuple(statistic.name for statistic in _TABLE if statistic.subject in subjects)
