"""Pruning on a validation table, gone through again so that each decision can be shown."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.audit import SplitAudit
from treeviz.errors import ModelError, TableError
from treeviz.learn.cutting import cut
from treeviz.learn.held_out import HeldOut
from treeviz.learn.learner import Learner, Validation
from treeviz.learn.reduced_error import PruningDecision as PruningDecision
from treeviz.learn.reduced_error import decisions, pruned
from treeviz.learn.workers import ALONE
from treeviz.model.routing import leaves
from treeviz.model.training import Training
from treeviz.model.tree import Tree
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of


class PruningRun(NamedTuple):
    # With every split that was judged: the unpruned tree or, for pre-pruning, as far as it was tried.
    tried: Tree
    decisions: list[PruningDecision]
    result: Tree
    rule: Training
    rows: HeldOut
    # Whether these decisions made the tree that is explained, rather than show what pruning would do.
    made_tree: bool

    def score(self, error: float) -> float:
        """The accuracy, or the mean squared error, that an error of a decision stands for."""
        return outcome_of(self.tried).target.validation_score(error / float(self.rows.weights.sum()))

    def removed(self) -> set[int]:
        """The nodes of `tried` that the result lacks."""
        leaves_now = {one.node for one in self.decisions if not one.kept}
        gone = set[int]()
        for node in self.tried.nodes:
            if node.id in leaves_now or node.id in gone:
                gone.update(node.children)
        return gone

    def shares_rows(self) -> bool:
        """Whether some validation row goes down several branches, and so counts in parts."""
        return bool((leaves(self.tried, self.rows.columns, len(self.rows.y)) < 0).any())


def pruning_run(audit: SplitAudit, validation: Validation, timing: str | None, keep_ties: bool | None) -> PruningRun:
    """`timing` and `keep_ties` are by default the tree's own."""
    own = audit.training
    was_pruned = audit.training.pruning == "reduced-error"
    rule = replace(
        own,
        pre_pruned=own.pre_pruned if timing is None else timing == "pre",
        keep_ties=own.keep_ties if keep_ties is None else keep_ties,
    )
    tree = _regrown(audit) if was_pruned else audit.counted
    outcome = outcome_of(tree)
    if not outcome.is_prediction or None in map(outcome.answer, tree.nodes):
        raise ModelError(
            f"{option('validation')} needs to know what each node would predict as a leaf, and this tree does not say"
        )
    rows = HeldOut.weighed(*validation(tree), np.array(own.class_factors) if own.class_factors else None)
    if not rows.weights.any():
        raise TableError("no row of the validation table has any weight")
    made = list(decisions(tree, rows, rule))
    if rule.pre_pruned:
        judged = {one.node for one in made}
        tree = cut(tree, [node.id not in judged for node in tree.nodes])
        made = list(decisions(tree, rows, rule))
    result = pruned(tree, made)
    return PruningRun(tree, made, result, rule, rows, was_pruned and _shape(result) == _shape(audit.counted))


def _regrown(audit: SplitAudit) -> Tree:
    if audit.standing != "training":
        raise TableError(
            f"{option('validation')} shows what was cut by growing the tree again, "
            f"so {option('data')} must be its training table, read and weighted as it was then"
        )
    return Learner(audit.examples, replace(audit.training, pruning="none"), ALONE).learn(audit.scorer.data)


def _shape(tree: Tree) -> Counter[object]:
    """What does not depend on the order of the branches, which follows that of the table's rows."""
    nodes = zip(tree.nodes, tree.depths(), strict=True)
    return Counter((depth, node.split and node.split.feature, round(node.samples or 0, 6)) for node, depth in nodes)
