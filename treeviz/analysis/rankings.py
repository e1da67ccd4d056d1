"""The candidates at many nodes, best first. All the nodes of one depth are scored together, as in growth."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.candidates import NodeRows, together
from treeviz.analysis.split_scores import SplitScores, best_first
from treeviz.learn.assembly import LEAST_P_VALUE
from treeviz.learn.significance import Significance
from treeviz.model.training import Criterion
from treeviz.outcomes.impurity import ENTROPY, IMPURITIES


class Ranked(NamedTuple):
    """A column's best test at a node."""

    feature: str
    threshold: float | None  # None for categories; days since 1970 for a date
    gain: float | None  # information gain; None where the criterion is Gini or squared error
    gain_ratio: float | None  # gain over split information, with no deduction, as on a card; None for CART
    score: float  # what the algorithm compares, after C4.5's deduction
    measure: Criterion  # what `score` is: "gini" and "squared-error" stand for the fall in these
    won: bool  # whether the tree tests this column here
    # Why C4.5 passes the test over, whatever its score.
    barred: Literal["deduction", "below-average"] | None = None


def rankings(audit: SplitAudit, nodes: Collection[int]) -> dict[int, list[Ranked]]:
    """For each of these nodes the columns that have a test to offer. A node without rows has none."""
    found: dict[int, list[Ranked]] = {node: [] for node in sorted(nodes)}
    if audit.examples.features:
        for _, level in groupby(audit.rows_at(found), lambda rows: rows.depth):
            found.update(_rank(audit, list(level)))
    return found


def _rank(audit: SplitAudit, level: Sequence[NodeRows]) -> Iterator[tuple[int, list[Ranked]]]:
    rules, criterion = audit.scorer.rules, audit.training.criterion
    if isinstance(rules, Significance):
        yield from _by_p_value(audit, rules, level)
        return
    found = SplitScores(rules, together(level))
    nothing = np.full(found.gain.shape, None)
    barred = nothing.copy()
    if found.verdict.average is not None:
        barred[np.isnan(found.merit) & (found.net_gain < found.verdict.average)] = "below-average"
        barred[~found.verdict.valid] = "deduction"
    matrices = (
        found.tests.ways,
        np.where(rules.data.ordered[:, None], np.nan, found.threshold),
        found.gain if IMPURITIES[criterion] is ENTROPY else nothing,
        found.ratio(found.gain) if rules.shares_missing else nothing,
        found.ratio(found.net_gain) if criterion == "gain-ratio" else found.net_gain,
        barred,
    )
    place = {rules.data.features[column].name: at for at, column in enumerate(rules.tie_order.tolist())}
    for rows, *columns in zip(level, *(matrix.T.tolist() for matrix in matrices), strict=True):
        split = audit.tree.nodes[rows.node].split
        tested = split and split.feature
        ranked = [
            Ranked(own.name, cut if cut == cut else None, plain, ratio, value, criterion, own.name == tested, why)
            for own, ways, cut, plain, ratio, value, why in zip(rules.data.features, *columns, strict=True)
            if ways
        ]
        yield rows.node, sorted(ranked, key=lambda one: (bool(one.barred), best_first(one.score), place[one.feature]))


def _by_p_value(
    audit: SplitAudit, rules: Significance, level: Sequence[NodeRows]
) -> Iterator[tuple[int, list[Ranked]]]:
    names = [column.name for column in rules.data.features]
    for first, batch in rules.batches(together(level)):
        findings = rules.examine(rules.response(batch))
        merit = rules.merit(findings)
        p_values = np.maximum(np.exp(findings.log_adjusted), LEAST_P_VALUE)
        for at, rows in enumerate(level[first : first + batch.size]):
            split = audit.tree.nodes[rows.node].split
            tested = split and split.feature
            order = rules.ranking(merit[:, at], findings.tested[:, at])
            scores = {names[column]: float(p_values[column, at]) for column in order}
            yield (
                rows.node,
                [Ranked(name, None, None, None, p, "p-value", name == tested) for name, p in scores.items()],
            )
