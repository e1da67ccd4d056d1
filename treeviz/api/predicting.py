"""Predictions for a user's table, as arrays or as the text that `treeviz predict` writes."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from treeviz.analysis import predictions
from treeviz.analysis.paths import route
from treeviz.dataset.rows import Rows, read_rows
from treeviz.model import routing
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.tables.raw import text_of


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


def as_csv(tree: Tree, rows: Rows) -> Iterator[str]:
    """The rows' labels, probabilities and leaves, in chunks of CSV."""
    from treeviz.exporters.text.predictions import Carried, predictions_csv

    found = predictions.Predictions(tree, rows.columns, rows.count)
    if unanswered := found.unanswered():
        warn(f"no prediction for {unanswered:,} of the rows: the tree has no counts by which to share a missing value")
    if tree.task == "score":
        note("a score is this tree's part of its booster's sum, not a prediction of the target")
    carried = [Carried(raw.name, raw.values, [text_of(cell) for cell in raw.cells or ()]) for raw in rows.carried]
    return predictions_csv(found, carried)


def as_route(tree: Tree, row: Rows, lang: str | None = None) -> str:
    """One row's way through the tree, with its answer."""
    from treeviz.exporters.text.routes import route_text
    from treeviz.options.style import make_style
    from treeviz.wording.nodes import Wording

    way = route(tree, row.columns)
    return route_text(Wording(tree, make_style(lang=lang), way.numbers), way, row.columns)
