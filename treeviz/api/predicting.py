"""Predictions for a user's table."""

from typing import Any

from numpy.typing import NDArray

from treeviz.analysis import predictions
from treeviz.api.rows import read_rows
from treeviz.model import routing
from treeviz.model.tree import Tree


def predict(tree: Tree, table: Any, **reading: Any) -> NDArray[Any]:
    """Each row's class, or its value for a regression tree."""
    rows = read_rows(tree, table, **reading)
    return predictions.predict(tree, rows.columns, rows.count)


def predict_proba(tree: Tree, table: Any, **reading: Any) -> NDArray[Any]:
    """Each row's probability of each class."""
    rows = read_rows(tree, table, **reading)
    return predictions.predict_proba(tree, rows.columns, rows.count)


def apply(tree: Tree, table: Any, **reading: Any) -> NDArray[Any]:
    """The id of each row's leaf; -1 for a row that reaches no single leaf."""
    rows = read_rows(tree, table, **reading)
    return routing.leaves(tree, rows.columns, rows.count)
