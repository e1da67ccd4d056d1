"""The candidates at many nodes, best first. All the nodes of one depth are scored together, as in growth."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.candidates import NodeRows
from treeviz.learn.assembly import thresholds
from treeviz.learn.batch import Scores
from treeviz.learn.impurity import TIE
from treeviz.learn.parts import Parts, tally
from treeviz.learn.rules import Rules
from treeviz.learn.scoring import score
from treeviz.learn.segments import Floats
from treeviz.model.training import Criterion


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
    data, parts = rules.data, _together(level)
    held = tally(data, parts)
    scores, _ = score(rules, parts, held)
    verdict = rules.judge(scores, held.weight)
    gain = np.where(scores.gain > TIE, scores.gain, 0) * (1 if data.classes else held.table[:, 1])
    per_bit = np.divide(1, scores.split_info, out=np.zeros_like(gain), where=scores.split_info > TIE)
    net = gain if verdict.deduction is None else gain - verdict.deduction
    merit = net * per_bit if criterion == "gain-ratio" else net
    barred = np.full(gain.shape, None)
    if verdict.average is not None:
        barred[(verdict.merit == -np.inf) & (net < verdict.average)] = "below-average"
        barred[~verdict.valid] = "deduction"
    nothing = np.full(gain.shape, None)
    bits = nothing if criterion in ("gini", "squared-error") else gain
    matrices = (
        scores.ways,
        _cuts(rules, scores),
        bits,
        gain * per_bit if rules.shares_missing else nothing,
        merit,
        barred,
    )
    for rows, *columns in zip(level, *(matrix.T.tolist() for matrix in matrices), strict=True):
        split = audit.tree.nodes[rows.node].split
        tested = split and split.feature
        ranked = [
            Ranked(own.name, cut if cut == cut else None, plain, ratio, value, criterion, own.name == tested, why)
            for own, ways, cut, plain, ratio, value, why in zip(data.features, *columns, strict=True)
            if ways
        ]
        # Rounding keeps a tie in column order.
        yield rows.node, sorted(ranked, key=lambda one: (bool(one.barred), -float(f"{one.score:.9g}")))


def _together(level: Sequence[NodeRows]) -> Parts:
    sizes, fractions = [len(own.rows) for own in level], None
    if any(own.fractions is not None for own in level):
        fractions = np.concatenate(
            [np.ones(len(own.rows)) if own.fractions is None else own.fractions for own in level]
        )
    return Parts(
        np.concatenate([own.rows for own in level]), np.arange(len(level)).repeat(sizes), fractions, len(level)
    )


def _cuts(rules: Rules, scores: Scores) -> Floats:
    """Each test's threshold; NaN where it has none."""
    data = rules.data
    real = data.numeric[:, None] & (scores.ways > 0) & (scores.low >= 0) & (scores.high < data.sizes[:, None])
    columns, low, high = real.nonzero()[0], scores.low[real], scores.high[real]
    cuts = np.full(real.shape, np.nan)
    snapped = rules.cut_codes(columns, low, high) if rules.training.algorithm == "c45" else None
    cuts[real] = thresholds(data, columns, low, high, snapped)
    return cuts
