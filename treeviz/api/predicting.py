"""A model's answers for a table, and how good they are."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

from treeviz.exporters.formats import STANDARD_OUTPUT
from treeviz.files import PathLike
from treeviz.options.commands import ANSWER, PREDICT, SCORE, Predicting
from treeviz.options.declarations import Option, filled, public
from treeviz.options.given import Options
from treeviz.options.naming import Model
from treeviz.options.reading import Labels, Table
from treeviz.options.values import Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.api import keywords
    from treeviz.reports.score import ScoreReport


@public(ANSWER)
def predict(source: Model, table: Table, **options: "Unpack[keywords.AnswerKeywords]") -> "NDArray[Any]":
    """Each row's class or number. An ensemble answers as a whole, unless `tree` picks a member."""
    from treeviz.reports.predictions import predict

    return predict(source, Options.of(options, data=table), filled(Predicting, options).proba)


@public(SCORE)
def score(source: Model, table: Table, y: Labels = None, **options: "Unpack[keywords.ScoreKeywords]") -> "ScoreReport":
    """Accuracy, AUC, precision, recall and the confusion matrix, or RMSE, MAE and R², of a tree or an ensemble."""
    from treeviz.reports.score import score

    return score(source, Options.of(options, data=table, y=y))


@public(PREDICT)
def write_predictions(
    source: Model,
    table: Table = None,
    output: Annotated[PathLike, Option("The file to write, in place of printing.", Value("FILE"))] = STANDARD_OUTPUT,
    **options: "Unpack[keywords.PredictKeywords]",
) -> None:
    """Write each row's prediction, probabilities and leaf as CSV, or tell the route of one row."""
    from treeviz.reports.predictions import write_predictions

    write_predictions(source, output, Options.of(options, data=table), filled(Predicting, options))
