"""A model's answers for a table, and how good they are."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from treeviz.exporters.formats import STANDARD_OUTPUT
from treeviz.files import PathLike
from treeviz.options.declarations import Option, public
from treeviz.options.naming import Model, OpeningOptions
from treeviz.options.reading import Columns, Labels, ReadingOptions, Table
from treeviz.options.style import WordingOptions
from treeviz.options.values import Each, Repeated, Text, Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.reports.score import ScoreReport


class AnswerOptions(OpeningOptions, ReadingOptions, total=False):
    proba: Annotated[bool | None, Option("Whether to give each row's probability of each class instead.")]


class ScoreOptions(OpeningOptions, ReadingOptions, WordingOptions, total=False):
    pass


class PredictOptions(ScoreOptions, total=False):
    row: Annotated[object, Option("A cell of one row, in place of a table. Others are missing.", Repeated("COL=VALUE"))]
    keep: Annotated[Columns, Option("Repeat this column of the table, such as an ID.", Each(Text("COL")))]
    format: Annotated[Literal["csv", "text"] | None, Option("For one row: its route as text, by default, or CSV.")]


@public()
def predict(source: Model, table: Table, **options: Unpack[AnswerOptions]) -> "NDArray[Any]":
    """Each row's class or number. An ensemble answers as a whole, unless `tree` picks a member."""
    from treeviz.reports.predictions import predict

    return predict(source, {**options, "data": table})


@public()
def score(source: Model, table: Table, y: Labels = None, **options: Unpack[ScoreOptions]) -> "ScoreReport":
    """Accuracy, AUC, precision, recall and the confusion matrix, or RMSE, MAE and R², of a tree or an ensemble."""
    from treeviz.reports.score import score

    return score(source, {**options, "data": table, "y": y})


@public()
def write_predictions(
    source: Model,
    table: Table = None,
    output: Annotated[PathLike, Option("The file to write, in place of printing.", Value("FILE"))] = STANDARD_OUTPUT,
    **options: Unpack[PredictOptions],
) -> None:
    """Write each row's prediction, probabilities and leaf as CSV, or tell the route of one row."""
    from treeviz.reports.predictions import write_predictions

    write_predictions(source, output, {**options, "data": table})
