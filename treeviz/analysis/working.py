"""What happened at a node, and why: the learner's working, and what pruning made of it."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.candidates import Candidate as Candidate
from treeviz.analysis.candidates import CandidateScorer, NodeRows
from treeviz.analysis.candidates import Cut as Cut
from treeviz.analysis.candidates import RowGroup as RowGroup
from treeviz.analysis.candidates import Working as Working
from treeviz.analysis.split_scores import best_first
from treeviz.learn.complexity import PruningPath
from treeviz.learn.learner import Learner
from treeviz.learn.pessimistic import estimated_errors
from treeviz.learn.workers import ALONE
from treeviz.model.thresholds import shorten
from treeviz.model.tree import Node, Tree

# Every cut of a column is listed only at nodes this small.
MOST_ROWS_FOR_CUTS, MOST_CUTS = 300, 16
# The tree is grown again, to show what pruning removed, only for a table of this many cells.
MOST_CELLS_TO_REGROW = 1_000_000

# Why a node that growth would split is a leaf. "moved" is for rows that only came to it when a subtree was raised.
Fate = Literal["collapsed", "pessimistic", "cost-complexity", "reduced-error", "budget", "moved"]


class Trial(NamedTuple):
    """What pruning compares: estimated errors for C4.5, and impurity times the share of the weight for CART."""

    as_leaf: float
    as_subtree: float
    leaves: int


class Step(NamedTuple):
    node: int
    working: Working
    # For each numeric column with only a few cuts, all of them.
    cuts: dict[str, list[Cut]]
    # The rest is known only on the training table.
    fate: Fate | None = None
    # Of the subtree that stands here, or of the one that grew here and was cut.
    trial: Trial | None = None
    # The nearest node, from this one up, that took over its largest branch's subtree.
    raised: int | None = None


def steps(audit: SplitAudit, nodes: Collection[int]) -> list[Step]:
    """The working at these nodes, in preorder."""
    scorer = audit.scorer
    history = _History(audit)
    held = {rows.node: rows for rows in audit.rows_at(set(nodes))}
    found = []
    for node in sorted(set(nodes)):
        rows = held.get(node) or NodeRows(node, 0, np.empty(0, dtype=np.intp))
        working = examine(scorer, rows)
        step = Step(node, working, _few_cuts(scorer, rows, working))
        found.append(history.told(step) if audit.standing == "training" else step)
    return found


def examine(scorer: CandidateScorer, rows: NodeRows) -> Working:
    """The learner's working, with thresholds as short as a card prints them."""
    working = scorer.examine(rows)
    dates = {column.name for column in scorer.data.features if column.kind == "date"}
    numeric = {one.feature: (one.threshold, one.between[0]) for one in working.candidates if one.between}
    shorter = shorten(*np.array(list(numeric.values())).reshape(-1, 2).T).tolist()
    shown = {name: short for name, short in zip(numeric, shorter, strict=True) if short == short and name not in dates}
    candidates = (one._replace(threshold=shown.get(one.feature, one.threshold)) for one in working.candidates)
    return working._replace(candidates=tuple(candidates))


def net_gain(candidate: Candidate) -> float:
    return (candidate.gain or 0.0) - candidate.deduction


def compared(candidate: Candidate, by_ratio: bool) -> float:
    """The figure that the algorithm goes by, whether or not the test is in the running."""
    return (candidate.ratio or 0.0) if by_ratio else net_gain(candidate)


def ranked(working: Working, by_ratio: bool) -> list[Candidate]:
    """The columns that part the rows at all: the winner, its ties, the others in the running, and then the rest."""
    leaders = {working.winner: 0} | dict.fromkeys(working.ties, 1)

    def place(one: Candidate) -> tuple[int, bool, bool, float]:
        return leaders.get(one.feature, 2), bool(one.fault), not one.eligible, best_first(compared(one, by_ratio))

    return sorted((one for one in working.candidates if len(one.branches) > 1), key=place)


def _few_cuts(scorer: CandidateScorer, rows: NodeRows, working: Working) -> dict[str, list[Cut]]:
    if len(rows.rows) > MOST_ROWS_FOR_CUTS or working.stop in ("pure", "small", "depth"):
        return {}
    best = [one.feature for one in ranked(working, False) if one.between][:20]
    return {name: cuts for name in best if len(cuts := scorer.cuts(rows, name)) <= MOST_CUTS}


class _History:
    """What became of each node after growth."""

    def __init__(self, audit: SplitAudit) -> None:
        self.audit, self.tree, self.training = audit, audit.counted, audit.training
        self._known: dict[int, list[float]] = {}

    def told(self, step: Step) -> Step:
        node, pruning = self.tree.nodes[step.node], self.training.pruning
        line = self.tree.line_to(step.node)
        raised = next((at for at in reversed(line) if self.tree.nodes[at].pruning == "raised"), None)
        fate = None if node.split else self._fate(node, step.working, raised is not None)
        trial = None
        if node.split and pruning in ("pessimistic", "cost-complexity"):
            trial = self._trial(self.tree, step.node)
        elif fate in ("pessimistic", "cost-complexity") and raised is None:
            trial = self._as_grown(line)
        return step._replace(fate=fate, trial=trial, raised=raised)

    def _fate(self, node: Node, working: Working, moved: bool) -> Fate | None:
        pruning = self.training.pruning
        if node.pruning == "collapsed":
            return "collapsed"
        if node.pruning == "cut" and pruning != "none":
            return pruning
        if working.stop:
            return None
        if moved or self.training.max_leaves:
            return "moved" if moved else "budget"
        # Growth does not even begin a subtree that could not pay for its leaves.
        return pruning if pruning == "cost-complexity" else None

    def _as_grown(self, line: Sequence[int]) -> Trial | None:
        """The trial of the subtree that the unpruned tree has at the end of this line from the root."""
        if (grown := self._grown) is None:
            return None
        at = 0
        for above, child in pairwise(line):
            parent, twin = self.tree.nodes[above], grown.nodes[at]
            if len(parent.children) != len(twin.children):
                return None
            at = twin.children[parent.children.index(child)]
        return self._trial(grown, at) if grown.nodes[at].split else None

    @cached_property
    def _grown(self) -> Tree | None:
        data = self.audit.scorer.data
        if data.codes.size > MOST_CELLS_TO_REGROW:
            return None
        return Learner(self.audit.examples, self.training, ALONE).path(data).tree

    def _trial(self, tree: Tree, node: int) -> Trial:
        sizes = tree.cached(Tree.sizes)
        costs = self._costs(tree)
        leaves = [own.id for own in tree.nodes[node : node + sizes[node]] if not own.children]
        return Trial(costs[node], sum(costs[leaf] for leaf in leaves), len(leaves))

    def _costs(self, tree: Tree) -> list[float]:
        if id(tree) not in self._known:
            if self.training.confidence:
                counts = np.array([node.counts for node in tree.nodes]) * self.audit.scorer.data.scale
                costs = estimated_errors(counts, self.training.confidence)
            else:
                costs = PruningPath(tree).costs
            self._known[id(tree)] = costs.tolist()
        return self._known[id(tree)]
