"""The groups of a survival tree, few enough to be drawn together, and the log-rank test among them."""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import exp
from typing import NamedTuple

from treeviz.model.tree import Node, Tree
from treeviz.outcomes.curves import Curve, Interval
from treeviz.outcomes.kinds import outcome_of


class SurvivalGroup(NamedTuple):
    """The rows of one table at one node. Events and the numbers at risk are weights, if the rows have any."""

    rows: float | None
    events: float | None
    # The Kaplan–Meier curve: from each of `times` until the next, and up to `end` at the last.
    times: list[float]
    survival: list[float]
    end: float
    # Infinite where it is not reached.
    median: Interval | None
    # At each tick of the axis of time. Empty for an imported tree that has no counts.
    at_risk: dict[float, float]
    # At the time that was asked for; None too if no row was followed for so long.
    at: Interval | None


class LogRank(NamedTuple):
    chi_square: float
    freedom: int
    p_value: float


def largest_groups(tree: Tree, most: int) -> list[int]:
    """The leaves or, of more than `most`, nodes that hold all their rows, from the lowest risk to the highest.

    The split with the most rows is opened first. The root's always is, however many branches it has.
    """
    closed: list[Node] = []
    pending = [(0.0, 0)]
    while pending:
        node = tree.nodes[heappop(pending)[1]]
        children = [tree.nodes[child] for child in node.children if tree.nodes[child].total != 0]
        if not children or (node.id and len(closed) + len(pending) + len(children) > most):
            closed.append(node)
            continue
        for child in children:
            heappush(pending, (-(child.total or 0.0), child.id))
    return [node.id for node in sorted(closed, key=lambda node: (node.value or 0.0, node.id))]


def curves_of(tree: Tree, nodes: Sequence[int]) -> dict[int, Curve]:
    """Of those of the nodes that have a curve."""
    curves = ((node, outcome_of(tree).curve(tree.nodes[node])) for node in nodes)
    return {node: curve for node, curve in curves if curve and curve.table.times}


def survival_group(tree: Tree, node: int, curve: Curve, ticks: Sequence[float], at: float | None) -> SurvivalGroup:
    is_counted = curve.table.counted
    return SurvivalGroup(
        tree.nodes[node].samples,
        sum(curve.table.events) if is_counted else None,
        curve.times,
        curve.survival,
        curve.end,
        curve.median,
        {tick: curve.at_risk(tick) for tick in ticks if is_counted},
        None if at is None else curve.at(at),
    )


def log_rank_among(curves: Sequence[Curve]) -> LogRank | None:
    """Whether groups of one tree differ at all. None for one group, or without events to tell them apart."""
    import numpy as np  # which the curves of a model.json are drawn without

    from treeviz.learn.tails import log_chi_square

    times = np.unique([time for curve in curves for time in curve.times])
    events, at_risk = np.zeros((2, len(curves), len(times)))
    for curve, own_events, own_risk in zip(curves, events, at_risk, strict=True):
        table = curve.table
        own_events[times.searchsorted(curve.times)] = [count for count in table.events if count]
        remaining = np.append(np.add(table.events, table.censored)[::-1].cumsum()[::-1], 0)
        own_risk[:] = remaining[np.searchsorted(table.times, times)]
    died = events.sum(axis=0)
    everyone = at_risk.sum(axis=0)
    shares = at_risk / everyone
    excess = events.sum(axis=1) - shares @ died
    # The hypergeometric covariance of the groups' events, summed over the times.
    spread = died * (everyone - died) / np.maximum(everyone - 1, 1)
    covariance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    variances, directions = np.linalg.eigh(covariance)
    is_free = variances > 1e-9 * max(1.0, variances.max())
    if not (freedom := int(is_free.sum())):
        return None
    chi_square = ((excess @ directions)[is_free] ** 2 / variances[is_free]).sum()
    return LogRank(float(chi_square), freedom, exp(log_chi_square(np.array([chi_square]), np.array([freedom]))[0]))
