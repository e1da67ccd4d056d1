"""Rows that a tree did not learn from: folds, and errors on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treeviz.errors import OptionError
from treeviz.learn.data import Data
from treeviz.model.columns import Columns
from treeviz.model.routing import walk_in_blocks
from treeviz.model.segments import Array, Bools, Floats, Ints, totals
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.target import NodeLosses
from treeviz.tables.table import Examples


class HeldOut(NamedTuple):
    columns: Columns
    y: Array  # positions in the tree's classes, where a position past the last is a class that it lacks; or numbers
    weights: Floats
    proba: Floats | None = None  # as `Data.proba`

    @classmethod
    def of(cls, data: Data, wanted: Bools) -> "HeldOut":
        """Some of the training table's rows."""
        weights = np.ones(np.count_nonzero(wanted)) if data.weights is None else data.weights[wanted]
        columns = {column.name: column.values[wanted] for column in data.features}
        return cls(columns, data.y[wanted], weights, None if data.proba is None else data.proba[wanted])

    @classmethod
    def of_training(cls, data: Data) -> "HeldOut":
        """All the rows that are learned from."""
        return cls.of(data, np.isin(np.arange(len(data.y)), data.rows))

    @classmethod
    def weighed(cls, columns: Columns, y: Array, class_factors: Floats | None) -> "HeldOut":
        """Another table's rows, each with the weight of its class."""
        weights = np.ones(len(y)) if class_factors is None else np.append(class_factors, 1).take(y, mode="clip")
        return cls(columns, y, weights)


def deal_folds(examples: Examples, rows: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold, with every class spread evenly among them; -1 outside `rows`."""
    if folds > len(rows):
        raise OptionError(f"cv is {folds}, and the table has {len(rows):,} rows; there cannot be more folds than rows")
    order = np.random.default_rng(seed).permutation(rows)
    order = examples.target.as_target().stratified(order, examples.target.values)
    dealt = np.full(len(examples.target.values), -1)
    dealt[order] = np.arange(len(order)) % folds
    return dealt


def node_errors(tree: Tree, rows: HeldOut) -> Floats:
    """The error that each node would make as a leaf: misclassified weight, or weighted squared error."""
    return _summed(tree, rows, [(_answer_losses(tree), rows.y)]).ravel()


def node_errors_and_losses(tree: Tree, rows: HeldOut) -> Floats:
    """Two rows: `node_errors`, and the loss of all that each node forecasts, which for classes is the Brier score."""
    of_answers = _answer_losses(tree), rows.y
    of_forecasts = outcome_of(tree).target.forecast_losses(tree)
    if of_forecasts is None:
        return _summed(tree, rows, [of_answers]).repeat(2, axis=0)
    return _summed(tree, rows, [of_answers, (of_forecasts, rows.y if rows.proba is None else rows.proba)])


def _answer_losses(tree: Tree) -> NodeLosses:
    outcome = outcome_of(tree)
    says = np.array(list(map(outcome.answer, tree.nodes)))
    return lambda y, nodes: outcome.target.losses(y, says[nodes])


def _summed(tree: Tree, rows: HeldOut, judges: Sequence[tuple[NodeLosses, Array]]) -> Floats:
    """For each kind of loss, with the truth that it takes, its weighted sum at each node."""
    sums = np.zeros((len(judges), len(tree.nodes)))
    for visits in walk_in_blocks(tree, rows.columns, len(rows.y)):
        weights = visits.fractions * rows.weights[visits.rows]
        for own, (losses, truth) in zip(sums, judges, strict=True):
            own += totals(visits.nodes, losses(truth[visits.rows], visits.nodes) * weights, len(own))
    return sums
