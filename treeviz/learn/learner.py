"""From examples to a pruned tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from treeviz import notes
from treeviz.errors import OptionError
from treeviz.learn import pessimistic, reduced_error
from treeviz.learn.algorithms import rules_for
from treeviz.learn.assembly import assemble
from treeviz.learn.budget import spend_leaves
from treeviz.learn.complexity import DEFAULT_SHARE, PruningPath
from treeviz.learn.data import Data, prepare
from treeviz.learn.growth import Grower, unfold
from treeviz.learn.held_out import HeldOut, deal_folds, node_errors_and_losses
from treeviz.learn.parts import LEAF, RowParts, tally
from treeviz.learn.probabilities import spread_over_classes
from treeviz.learn.rules import Rules
from treeviz.learn.significance import as_cases
from treeviz.learn.sizing import FoldSums, choose_size
from treeviz.learn.workers import Workers
from treeviz.model.columns import Columns
from treeviz.model.segments import Array, Bools
from treeviz.model.training import Pruning, Training
from treeviz.model.tree import Tree
from treeviz.options.spelling import option
from treeviz.outcomes.impurity import node_impurity
from treeviz.tables.table import Examples

# Reads the table of reduced-error pruning as a given tree needs it: the tested columns, and the target.
Validation = Callable[[Tree], tuple[Columns, Array]]
Report = Callable[[float], Any]


def silent(_: float) -> None:
    """A `Report` for work that nobody watches."""


class Learner:
    """Learns trees from one table, or from parts of it. `training` comes from `options.plan`."""

    def __init__(
        self, examples: Examples, training: Training, workers: Workers, validation: Validation | None = None
    ) -> None:
        self.examples, self.training, self.workers, self.validation = examples, training, workers, validation

    def prepare(self, keep: Bools | None = None) -> Data:
        data = prepare(self.examples, self.training, keep, self.workers)
        if keep is None and self.training.significance is not None and self.examples.weights is not None:
            notes.note(
                f"the tests take the weights as numbers of cases, {as_cases(data).total:,.0f} in {len(data.rows):,} "
                "rows; if they are not counts, scale them to a mean of 1"
            )
        return data

    def learn(self, data: Data, report: Report = silent) -> Tree:
        """The pruned tree of some prepared rows. `report` is told the share of the work done."""
        training = replace(self.training, rows=len(data.rows))
        if training.pruning == "reduced-error":
            tree = self._grow(data, training, report)
            return reduced_error.pruned(tree, reduced_error.decisions(tree, self.validation_rows(data, tree), training))
        if training.pruning != "cost-complexity":
            return self._grow(data, training, report)
        if training.folds:
            return self._sized_by_folds(data, training, min(training.folds, len(data.rows)), report)
        alpha = default_alpha(data, training) if training.alpha is None else training.alpha
        return PruningPath(self._grow(data, replace(training, alpha=alpha), report)).subtree(alpha)

    def path(self, data: Data, report: Report = silent) -> PruningPath:
        """The cost-complexity subtrees of the unpruned tree."""
        pruning: Pruning = "cost-complexity" if self.training.pruning == "cost-complexity" else "none"
        unpruned = replace(self.training, pruning=pruning, alpha=None, confidence=None)
        return PruningPath(self._grow(data, unpruned, report))

    def along_path(
        self, data: Data, path: PruningPath, folds: int, seed: int, report: Report
    ) -> tuple[FoldSums, FoldSums]:
        """The held-out errors of each subtree on the path, and the losses of its forecasts."""
        dealt = deal_folds(self.examples, data.rows, folds, seed)
        errors, losses = np.empty((2, folds, len(path.alphas)))
        weights = np.empty(folds)
        for fold in range(folds):
            own = self.path(self.prepare((dealt >= 0) & (dealt != fold)))
            held = HeldOut.of(data, dealt == fold)
            for sums, at_nodes in zip((errors, losses), node_errors_and_losses(own.tree, held), strict=True):
                sums[fold] = own.over_leaves(at_nodes, path.typical_alphas())
            weights[fold] = held.weights.sum()
            report((fold + 1) / folds)
        return FoldSums(errors, weights), FoldSums(losses, weights)

    def validation_rows(self, data: Data, tree: Tree) -> HeldOut:
        assert self.validation is not None
        columns, y = self.validation(tree)
        return HeldOut.weighed(columns, y, data.class_factors)

    def _sized_by_folds(self, data: Data, training: Training, folds: int, report: Report) -> Tree:
        path = self.path(data, lambda done: report(done / (folds + 1)))
        alpha, choice = 0.0, None
        if len(path.alphas) > 1:
            seed = training.seed or 0
            found = self.along_path(data, path, folds, seed, lambda done: report((1 + done * folds) / (folds + 1)))
            alpha, choice = choose_size(path, *found, training.within_standard_error)
        factors = path.tree.training and path.tree.training.class_factors
        training = replace(training, alpha=alpha, size_choice=choice, class_factors=factors)
        return replace(path.subtree(alpha), training=training)

    def _grow(self, data: Data, training: Training, report: Report) -> Tree:
        data, on_copies = spread_over_classes(data, training)
        rules = rules_for(data, on_copies)
        draft = unfold(data, Grower(rules, self.workers, report))
        if training.max_leaves:
            spend_leaves(draft, rules, training.max_leaves)
        if (is_forced := rules.forced is not None) and draft.tests["column"][0] == LEAF:
            obstacle = _obstacle(rules, int(draft.tests["branches"][0]))
            raise OptionError(f"{option('root_split', training.root_split)} cannot be met: {obstacle}")
        # Collapsing goes by errors, so it would join the groups of a rare event before their costs were compared.
        if training.algorithm == "c45" and training.pruning != "cost-complexity":
            pessimistic.collapse(draft, is_forced)
        if training.confidence:
            draft = pessimistic.prune(data, draft, training.confidence, is_forced)
        return assemble(data, training, draft)


def default_alpha(data: Data, training: Training) -> float:
    """A share of the impurity that splits could remove, which leaves out any doubt within a row's own probabilities."""
    spread, _ = spread_over_classes(data, training)
    table = tally(spread, RowParts.at_one_node(spread.rows)).table
    (root,) = node_impurity(table, training.criterion)
    within = 0.0 if data.proba is None else node_impurity(data.proba[data.rows], training.criterion).mean()
    return data.kind.usual_alpha(DEFAULT_SHARE * float(max(root - within, 0)), table[0], len(data.features))


def _obstacle(rules: Rules, branches: int) -> str:
    """Why the root could not be split on the column that was asked for. Its test had so many `branches`, if any."""
    data, training, column = rules.data, rules.training, rules.forced
    assert column is not None
    stops = rules.stops(tally(data, RowParts.at_one_node(data.rows)), 0)
    if stops["pure"][0]:
        return "every row has the same target"
    if stops["depth"][0]:
        return f"{option('max_depth', 0)} allows no split"
    if rules.shares_missing and not data.numeric[column]:
        branches = data.sizes[column]
    if training.max_leaves and training.max_leaves < branches:
        return f"its {branches:,} branches are more than {option('max_leaves', training.max_leaves)} allows"
    codes = data.codes[column, data.rows]
    if len(np.unique(codes[codes < data.sizes[column]])) < 2:
        return "the column does not have two different values"
    limit = option("min_share" if training.min_share else "min_leaf")
    return f"no test on it leaves enough rows in its branches; lower {limit}"
