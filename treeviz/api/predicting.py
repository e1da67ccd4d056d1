"""A model's answers for a table, and how good they are."""

from typing import TYPE_CHECKING, Annotated, Literal, Unpack

from treeviz.exporters.formats import STANDARD_OUTPUT
from treeviz.files import PathLike
from treeviz.options.declarations import Option, public
from treeviz.options.naming import Model, OpeningOptions
from treeviz.options.reading import Columns, Labels, ReadingOptions, Table
from treeviz.options.style import Language
from treeviz.options.values import Each, Repeated, Text, Value

if TYPE_CHECKING:
    from treeviz.reports.score import ScoreReport


class ScoreOptions(OpeningOptions, ReadingOptions, total=False):
    lang: Language


class PredictOptions(ScoreOptions, total=False):
    row: Annotated[object, Option("A cell of one row, in place of a table. Others are missing.", Repeated("COL=VALUE"))]
    keep: Annotated[Columns, Option("Repeat this column of the table, such as an ID.", Each(Text("COL")))]
    format: Annotated[Literal["csv", "text"] | None, Option("For one row: its route as text, by default, or CSV.")]


@public()
def score(source: Model, table: Table, y: Labels = None, **options: Unpack[ScoreOptions]) -> "ScoreReport":
    """Accuracy, precision, recall and the confusion matrix; or RMSE, MAE and R² for a regression tree."""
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
