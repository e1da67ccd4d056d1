"""Rows that a tree did not learn from: folds, and errors on them."""

from typing import NamedTuple

import numpy as np

from treeviz.errors import OptionError
from treeviz.learn.data import Data
from treeviz.model.columns import Columns
from treeviz.model.routing import walk_in_blocks
from treeviz.model.segments import Array, Bools, Floats, Ints, totals
from treeviz.model.tree import Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.table import Examples


class HeldOut(NamedTuple):
    columns: Columns
    y: Array  # positions in the tree's classes, where a position past the last is a class that it lacks; or numbers
    weights: Floats

    @classmethod
    def of(cls, data: Data, wanted: Bools) -> "HeldOut":
        """Some of the training table's rows."""
        weights = np.ones(np.count_nonzero(wanted)) if data.weights is None else data.weights[wanted]
        return cls({column.name: column.values[wanted] for column in data.features}, data.y[wanted], weights)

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
    outcome = outcome_of(tree)
    says = np.array(list(map(outcome.answer, tree.nodes)))
    errors = np.zeros(len(tree.nodes))
    for visits in walk_in_blocks(tree, rows.columns, len(rows.y)):
        loss = outcome.target.losses(rows.y[visits.rows], says[visits.nodes])
        errors += totals(visits.nodes, loss * visits.fractions * rows.weights[visits.rows], len(errors))
    return errors
