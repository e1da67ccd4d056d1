"""How well a tree predicts a table's target."""

from dataclasses import dataclass
from typing import Any

from treeviz.analysis.predictions import Predictions
from treeviz.analysis.scores import Scores, class_scores, number_scores
from treeviz.api.loading import Members, as_tree
from treeviz.dataset.rows import read_rows
from treeviz.errors import ModelError
from treeviz.options.style import make_style
from treeviz.reports.sections.scores import scores_text
from treeviz.wording.nodes import language


@dataclass(frozen=True, repr=False)
class Report(Scores):
    """Scores that print as `treeviz score` does."""

    lang: str = "en"

    def __repr__(self) -> str:
        return scores_text(self, self.lang)


def score(
    source: Any,
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    tree: Members = None,
    lang: str | None = None,
    **reading: Any,
) -> Report:
    """Accuracy, precision, recall and the confusion matrix; or RMSE, MAE and R² for a regression tree.

    Args:
        source: A tree, a model's path or a fitted estimator.
        table: The rows, in any form that `fit` takes. Those without a target are left out.
        y: The true values, if the table does not hold them.
        target: The column of true values; by default the one that the tree was learned for.
        tree: The member of an ensemble.
        lang: "en" or "zh"; by default that of the tree's names.
        **reading: How to read the table.
    """
    model = as_tree(source, tree).model
    lang = make_style(lang=lang).lang or language(model)
    if model.task == "score":
        raise ModelError(
            "this tree is one term in a booster's sum, so it has no accuracy of its own; "
            "render it with --data to see how the rows fall through it"
        )
    rows = read_rows(model, table, y, target=target, labelled=True, **reading)
    assert rows.target is not None
    found = Predictions(model, rows.columns, rows.count)
    if model.task == "regression":
        scores = number_scores(rows.target, found.values())
    else:
        scores = class_scores(rows.target, found.positions(), rows.classes)
    return Report(**vars(scores), lang=lang)
