"""A node's own test among its candidates. In an imported tree, or on other rows, it need not be its column's best."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby
from math import isclose
from typing import NamedTuple

import numpy as np

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.candidates import together
from treeviz.analysis.rankings import Ranked
from treeviz.analysis.split_scores import best_first
from treeviz.learn.parts import tally
from treeviz.model import stats
from treeviz.model.splits import Threshold
from treeviz.outcomes.impurity import ENTROPY, IMPURITIES, node_impurity
from treeviz.outcomes.kinds import outcome_of


class _Branch(NamedTuple):
    """The rows that take a branch, weighted as the learner weighs them."""

    weight: float
    # Each class's weight, or else the mean and the variance.
    figures: list[float]
    # The weight of further rows, which lack the tested value and which ID3 and C4.5 leave out of a gain.
    unknown: float


def with_own_tests(audit: SplitAudit, ranked: Mapping[int, list[Ranked]]) -> dict[int, list[Ranked]]:
    """Each node's candidates, with `won` only on the very test that the node makes."""
    found = dict(ranked)
    if audit.training.significance is not None:
        # A test of significance is of the column, wherever the node then cuts it.
        return found
    for node, branches in _branches(audit, [node for node in ranked if ranked[node]]).items():
        rival = next((one for one in ranked[node] if one.won), None)
        own = _own_test(audit, node, branches, rival)
        if not rival or not isclose(_fall(own), _fall(rival), rel_tol=1e-6, abs_tol=1e-12):
            tests = [own, *(one._replace(won=False) for one in ranked[node])]
            found[node] = sorted(tests, key=lambda one: (bool(one.barred), best_first(one.score)))
    return found


def _branches(audit: SplitAudit, splits: Collection[int]) -> dict[int, list[_Branch]]:
    data = audit.scorer.data
    nodes = audit.tree.nodes
    found = defaultdict(list)
    parents = {child: node for node in splits for child in nodes[node].children}
    columns = {feature.name: at for at, feature in enumerate(data.features)}
    for _, grouped in groupby(audit.rows_at(parents), lambda rows: rows.depth):
        level = list(grouped)
        parts = together(level)
        whole = known = tally(data, parts)
        if audit.scorer.rules.shares_missing:
            tests = (nodes[parents[own.node]].split for own in level)
            tested = np.array([columns[split.feature] for split in tests if split])[parts.nodes]
            known = tally(data, parts.take((data.codes[tested, parts.rows] != data.sizes[tested]).nonzero()[0]))
        figures = known.weight.tolist(), known.table.tolist(), (whole.weight - known.weight).tolist()
        for own, branch in zip(level, map(_Branch, *figures), strict=True):
            found[parents[own.node]].append(branch)
    return found


def _own_test(audit: SplitAudit, node: int, branches: list[_Branch], rival: Ranked | None) -> Ranked:
    """`rival` is the best test of the same column."""
    split, criterion = audit.tree.nodes[node].split, audit.training.criterion
    assert split is not None
    threshold = split.threshold if isinstance(split, Threshold) else None
    test = Ranked(split.feature, threshold, None, None, 0.0, criterion, True)
    if IMPURITIES[criterion].cost is None:
        # Neither medians nor curves can be joined from the branches' figures.
        outcome, counted = outcome_of(audit.counted), audit.counted.nodes[node]
        score = (
            outcome.log_rank(counted) if criterion == "log-rank" else stats.impurity_reduction(audit.counted, counted)
        )
        return test._replace(score=score or 0.0)
    if IMPURITIES[criterion] is not ENTROPY:
        return test._replace(score=_fall_in_impurity(audit, branches))
    counts = [own.figures for own in branches]
    found = stats.gain_of(counts, sum(own.unknown for own in branches))
    net = max(found.gain - (_deduction(rival) if rival else 0.0), 0.0)
    return test._replace(
        gain=found.gain,
        gain_ratio=found.ratio if audit.scorer.rules.shares_missing else None,
        score=net / found.split_info if criterion == "gain-ratio" and net else net,
    )


def _fall_in_impurity(audit: SplitAudit, branches: list[_Branch]) -> float:
    weights = np.array([own.weight for own in branches])
    table = np.array([own.figures for own in branches])
    whole = audit.scorer.data.kind.joined(table, weights)
    before, *after = node_impurity(np.vstack([whole, table]), audit.training.criterion).tolist()
    return max(before - float(np.average(after, weights=weights)), 0.0)


def _fall(one: Ranked) -> float:
    return one.score if one.gain is None else one.gain


def _deduction(one: Ranked) -> float:
    """What C4.5 takes from the gain, which is the same for every threshold of a column."""
    if not one.gain or not one.gain_ratio:
        return 0.0
    return one.gain - (one.score * one.gain / one.gain_ratio if one.measure == "gain-ratio" else one.score)
