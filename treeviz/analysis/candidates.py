"""The learner's working at a node, as plain data. Every score comes from the code that grows trees.

scorer = CandidateScorer(examples, tree.training)
for node in scorer.rows_at_nodes(tree):
    working = scorer.examine(node)
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from treeviz.analysis.row_groups import RowGroup as RowGroup
from treeviz.analysis.row_groups import row_groups
from treeviz.analysis.significance import NodeTester, Tests
from treeviz.analysis.split_scores import SplitScores, without_noise
from treeviz.errors import OptionError, listing
from treeviz.learn.algorithms import rules_for
from treeviz.learn.assembly import ordered_runs, thresholds
from treeviz.learn.batch import Batch
from treeviz.learn.cuts import all_cuts
from treeviz.learn.data import prepare
from treeviz.learn.parts import RowParts, tally
from treeviz.learn.rules import C45, Stop
from treeviz.learn.significance import Significance
from treeviz.learn.sweeps import sweep_for
from treeviz.model.columns import MISSING, UNSEEN
from treeviz.model.routing import walk
from treeviz.model.segments import Array, Bools, Floats, Ints, distinct
from treeviz.model.training import Training
from treeviz.model.tree import Label, Tree
from treeviz.tables.table import Examples

# Why a column has no valid test: its rows have fewer than two values; every test leaves too few rows on a side;
# or C4.5's deduction leaves no gain.
Fault = Literal["one-value", "too-few", "deduction"]


class NodeRows(NamedTuple):
    """The rows of the examples at a node. `fractions` is None if all are whole."""

    node: int
    depth: int
    rows: Ints
    fractions: Floats | None = None


class Candidate(NamedTuple):
    """A column's best test. Without one, `branches` is empty and the figures are None."""

    feature: str
    fault: Fault | None  # None for a valid test
    # Branches without rows are left out. ID3 and C4.5 count known values only; CART includes the missing ones.
    branches: tuple[RowGroup, ...] = ()
    unknown: RowGroup | None = None  # the rows that lack the value
    known_share: float = 1.0
    missing: int | None = None  # the branch that CART gives those rows
    threshold: float | None = None  # None on a numeric column means present against missing
    between: tuple[float, float] | None = None  # the node's values on either side of the threshold

    remainder: float | None = None  # the branches' mean impurity: the conditional entropy
    gain: float | None = None  # the fall in impurity, times the known share for ID3 and C4.5, before any deduction
    split_info: float | None = None  # not for CART
    ratio: float | None = None  # (gain − deduction) / split_info
    merit: float | None = None  # what the algorithm compares; None if the test is out of the running

    # C4.5 only.
    cuts: int | None = None  # admissible ones
    least_side: float | None = None  # the weight that each side of a cut needs
    deduction: float = 0.0  # log2(cuts) / weight
    many_valued: bool = False
    averaged: bool = False  # whether its gain went into the average
    eligible: bool = True  # whether its gain reaches the average


class Working(NamedTuple):
    """What growth decides for these rows. Pruning and the leaf budget come later; see `Node.pruning`."""

    node: RowGroup
    candidates: tuple[Candidate, ...]  # in column order; scored even where the node stops
    average_gain: float | None  # C4.5 only
    winner: str | None
    ties: tuple[str, ...]  # columns as good as the winner, which is the preferred or leftmost of them
    stop: Stop | None  # None exactly when there is a winner
    # Whether the winner was asked for as the root's test; and if so, the column that would have won, if any.
    forced: bool = False
    unforced: str | None = None
    # For ctree and CHAID, which have no `candidates`.
    tests: Tests | None = None


class Cut(NamedTuple):
    threshold: float  # the midpoint
    gain: float  # as `Candidate.gain`
    admissible: bool


def together(level: Sequence[NodeRows]) -> RowParts:
    """The rows of several nodes, for scoring in one batch."""
    sizes = [len(own.rows) for own in level]
    fractions = None
    if any(own.fractions is not None for own in level):
        each = [np.ones(len(own.rows)) if own.fractions is None else own.fractions for own in level]
        fractions = np.concatenate(each)
    rows = np.concatenate([own.rows for own in level])
    return RowParts(rows, np.arange(len(level)).repeat(sizes), fractions, len(level))


class CandidateScorer:
    """Scores the columns of `examples` for any of its rows, under the options that a tree was learned with."""

    def __init__(self, examples: Examples, training: Training) -> None:
        self.data = prepare(examples, training)
        self.training = training
        self.rules = rules_for(self.data, training)
        self.classes: tuple[Label, ...] = self.data.kind.classes

    @property
    def root(self) -> NodeRows:
        return NodeRows(0, 0, self.data.rows)

    def rows_at_nodes(self, tree: Tree) -> Iterator[NodeRows]:
        """The rows at each node that has any, a depth at a time. The examples must have every tested column."""
        columns = {}
        own = {column.name: column for column in self.data.features}
        for feature in tree.tested_features():
            values = own[feature.name].values[self.data.rows]
            if feature.kind == "categorical":
                codes = {name: code for code, name in enumerate(feature.categories)}
                recoded = [codes.get(name, UNSEEN) for name in own[feature.name].categories]
                values = np.array([*recoded, MISSING])[values]
            columns[feature.name] = values
        for depth, visits in enumerate(walk(tree, columns, len(self.data.rows))):
            order = visits.nodes.argsort(kind="stable")
            for at in np.split(order, np.diff(visits.nodes[order]).nonzero()[0] + 1):
                fractions = None if (visits.fractions[at] == 1).all() else visits.fractions[at]
                yield NodeRows(int(visits.nodes[at[0]]), depth, self.data.rows[visits.rows[at]], fractions)

    def examine(self, node: NodeRows) -> Working:
        data, rules = self.data, self.rules
        if not len(node.rows):
            return Working(RowGroup(0.0, 0.0, 0.0, (0.0,) * len(self.classes)), (), None, None, (), "empty")
        parts = RowParts.at_one_node(node.rows, node.fractions)
        held = tally(data, parts)
        (whole,) = row_groups(self.rules, parts)
        stop = next((reason for reason, stops in rules.stops(held, node.depth).items() if stops[0]), None)
        if not data.features:
            return Working(whole, (), None, None, (), stop or "no-test")
        if isinstance(rules, Significance):
            return _tested(rules, parts, Working(whole, (), None, None, (), stop), None if node.depth else rules.forced)
        scores = SplitScores(rules, parts)
        verdict = scores.verdict
        ratios = scores.ratio(scores.net_gain)[:, 0].tolist()
        candidates = tuple(self._candidate(parts, at, scores, ratio) for at, ratio in enumerate(ratios))
        (best,), (usable,) = rules.winners(verdict)
        average = None if verdict.average is None or np.isnan(verdict.average[0]) else float(verdict.average[0])
        if not stop and not node.depth and rules.forced is not None and scores.tests.ways[rules.forced, 0]:
            unforced = data.features[best].name if usable else None
            return Working(whole, candidates, average, self.training.root_split, (), None, True, unforced)
        if not stop and not usable:
            stop = "no-gain" if verdict.valid.any() else "no-test"
        if not stop and not rules.gains_enough(scores.tests.gain[best] * scores.unit)[0]:
            stop = "min-gain"
        if stop:
            return Working(whole, candidates, average, None, (), stop)
        level = verdict.merit[:, 0] >= verdict.merit[best, 0] - rules.tolerance
        ties = tuple(data.features[at].name for at in level.nonzero()[0] if at != best)
        return Working(whole, candidates, average, data.features[best].name, ties, None)

    def cuts(self, node: NodeRows, feature: str) -> list[Cut]:
        """Every cut between two of the node's values of a numeric column; CART's missing values on the better side."""
        data = self.data
        numeric = {data.features[at].name: at for at in (data.numeric & ~data.ordered).nonzero()[0]}
        if feature not in numeric:
            raise OptionError(f"{feature!r} is not a numeric column; those are {listing(numeric) or 'none'}")
        if not len(node.rows):
            return []
        parts = RowParts.at_one_node(node.rows, node.fractions)
        column = np.array([numeric[feature]])
        held = tally(data, parts)
        sweep = sweep_for(Batch(data, parts, held), self.training.criterion)
        gains = []
        allowed = []
        sides = (False,) if self.rules.shares_missing else (False, True)
        for missing_first in sides:
            found = all_cuts(sweep, self.rules, column, missing_first)
            low, high = found.codes[0, :-1], found.codes[0, 1:]
            real = (low >= 0) & (low < high) & (high < data.sizes[column])
            gains.append(found.gains[0, :-1][real])
            allowed.append(~found.barred[0, :-1][real])
        ok = np.any(allowed, axis=0)
        best = np.max(np.where(np.array(allowed) | ~ok, gains, 0), axis=0)
        best = without_noise(best) * data.kind.gain_unit(held.table)[0]
        middles = thresholds(data, column.repeat(len(ok)), low[real], high[real])
        return list(map(Cut, middles.tolist(), best.tolist(), ok.tolist()))

    def _candidate(self, parts: RowParts, column: int, scores: SplitScores, ratio: float) -> Candidate:
        data, rules, at = self.data, self.rules, (column, 0)
        codes = data.codes[column].take(parts.rows)
        absent = codes == data.sizes[column]
        found = Candidate(data.features[column].name, None, many_valued=bool(rules.many_valued[column]))
        known = self._weight(parts, ~absent)
        if absent.any():
            (unknown,) = row_groups(self.rules, parts.take(absent.nonzero()[0]))
            found = found._replace(unknown=unknown, known_share=known / (known + unknown.weight))
        if isinstance(rules, C45) and data.numeric[column]:
            side = rules.least_side(np.array([known * data.scale]))[0] / data.scale
            found = found._replace(cuts=int(scores.tests.ways[at]), least_side=float(side))
        if not scores.tests.ways[at]:
            varied = len(np.unique(codes[~absent] if rules.shares_missing else codes)) > 1
            found = found._replace(fault="too-few" if varied else "one-value", eligible=False)
            if data.numeric[column] or not rules.shares_missing or absent.all():
                return found
        merit = float(scores.merit[at])
        found = self._with_branches(found, parts, column, codes, scores)
        found = found._replace(gain=float(scores.gain[at]), merit=None if np.isnan(merit) else merit)
        if isinstance(rules, C45):
            valid = bool(scores.verdict.valid[at])
            found = found._replace(
                fault=found.fault or (None if valid else "deduction"),
                deduction=float(scores.deduction[at]),
                averaged=valid and bool(rules.averaged[column]),
                eligible=bool(scores.eligible[at]),
            )
        return found._replace(split_info=float(scores.split_info[at]), ratio=ratio) if rules.shares_missing else found

    def _with_branches(
        self, found: Candidate, parts: RowParts, column: int, codes: Array, scores: SplitScores
    ) -> Candidate:
        data, feature, tests, at = self.data, self.data.features[column], scores.tests, (column, 0)
        absent = codes == data.sizes[column]
        shared = self.rules.shares_missing
        names: list[tuple[str, ...]] = [(), ()]
        if not np.isnan(threshold := float(scores.threshold[at])):
            branch: Array = np.where(absent, tests.missing[at], codes > tests.low[at])
            lower, upper = data.values[data.offsets[column] + np.append(tests.low[at], tests.high[at])].tolist()
            if data.ordered[column]:
                names = list(ordered_runs(feature.categories, threshold))
            else:
                found = found._replace(threshold=threshold, between=(lower, upper))
        elif data.numeric[column]:
            branch = absent
            if data.ordered[column]:
                names = [feature.categories, ()]
        elif shared:
            branch = codes
            names = [(name,) for name in feature.categories]
        else:
            second = np.zeros(data.sizes[column] + 1, dtype=bool)
            for some in scores.sides:
                second[some.codes[some.second & (some.columns == column)]] = True
            branch = second[codes]
            seen = np.unique(codes[~absent])
            names = [tuple(feature.categories[code] for code in seen[second[seen] == side]) for side in (False, True)]
        counted = (~absent if shared else np.ones_like(absent)).nonzero()[0]
        taken, position = distinct(branch[counted].astype(np.intp), len(names))
        groups = row_groups(self.rules, parts.take(counted)._replace(nodes=position, size=len(taken)))
        return found._replace(
            branches=tuple(group._replace(categories=names[to]) for group, to in zip(groups, taken, strict=True)),
            missing=int(branch[absent][0]) if absent.any() and not shared else None,
            remainder=sum(group.weight * group.impurity for group in groups) / sum(group.weight for group in groups),
        )

    def _weight(self, parts: RowParts, wanted: Bools) -> float:
        weights = parts.weights(self.data)
        return float((wanted if weights is None else weights * wanted).sum()) / self.data.scale


def _tested(rules: Significance, parts: RowParts, working: Working, forced: int | None) -> Working:
    """The working with its tests, and with their winner unless the node stops anyway."""
    tests = NodeTester(rules, parts).tests(forced)
    working = working._replace(tests=tests)
    if working.stop:
        return working
    if tests.winner:
        is_forced = forced is not None
        unforced = tests.unforced if is_forced else None
        return working._replace(winner=tests.winner, ties=tests.ties, forced=is_forced, unforced=unforced)
    is_dull = bool(tests.columns) and tests.columns[0].log_p > rules.log_level
    return working._replace(stop="not-significant" if is_dull else "no-test")
