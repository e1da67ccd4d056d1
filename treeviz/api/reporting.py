"""Reports on a table or a tree, and the text of its predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Unpack, overload

from treeviz.api.tree import Node
from treeviz.charts.kinds import KINDS, MOST_TOP, TOP, KindName
from treeviz.exporters.formats import PICTURES, STANDARD_OUTPUT, Outputs, extensions
from treeviz.files import PathLike
from treeviz.options.declarations import Option, public
from treeviz.options.learning import Folds, Seed, Validation
from treeviz.options.naming import Model, OpeningOptions
from treeviz.options.reading import Columns, Labels, ReadingOptions, Row, Table, Target, Task, Weights
from treeviz.options.style import CardOptions, Language, LookOptions, PageOptions, SizeOptions, StyleOptions
from treeviz.options.values import Choice, Each, File, NodeId, Number, Repeated, Text, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from treeviz.reports.chart import Chart
    from treeviz.reports.compare import Comparison
    from treeviz.reports.describe import Description
    from treeviz.reports.explain import Explanation
    from treeviz.reports.score import ScoreReport


class DescribeOptions(PageOptions, ReadingOptions, total=False):
    target: Target
    task: Task
    rows: Annotated[
        int | None, Option("How many rows to show; by default 10, or all of up to 20.", Number(0, 2_000, whole=True))
    ]


class ScoreOptions(OpeningOptions, ReadingOptions, total=False):
    lang: Language


class PredictOptions(ScoreOptions, total=False):
    row: Annotated[object, Option("A cell of one row, in place of a table. Others are missing.", Repeated("COL=VALUE"))]
    keep: Annotated[Columns, Option("Repeat this column of the table, such as an ID.", Each(Text("COL")))]
    format: Annotated[Literal["csv", "text"] | None, Option("For one row: its route as text, by default, or CSV.")]


class ExplainOptions(CardOptions, OpeningOptions, ReadingOptions, total=False):
    y: Labels
    weights: Weights
    max_nodes: Annotated[
        int | None, Option("The most nodes to work out, nearest the root first; 60 by default.", Number(1, whole=True))
    ]
    max_candidates: Annotated[
        int | None,
        Option("The most columns worked out at a node; 8, or 3 with over 12 splits, by default.", Number(whole=True)),
    ]


class CompareOptions(CardOptions, SizeOptions, OpeningOptions, ReadingOptions, total=False):
    y: Labels
    labels: Annotated[
        Sequence[str] | None, Option("What to call each tree; by default its algorithm or file.", Each(Text("TEXT")))
    ]


class ChartOptions(LookOptions, SizeOptions, OpeningOptions, ReadingOptions, total=False):
    y: Labels
    weights: Weights
    node: Annotated[int | Node | None, Option("For candidates and thresholds; by default the root.", NodeId())]
    feature: Annotated[str | None, Option("For thresholds; by default the node's best numeric column.", Text("COL"))]
    top: Annotated[int | None, Option(f"The most bars or classes; {TOP} by default.", Number(1, MOST_TOP, whole=True))]
    cv: Folds
    seed: Seed
    validation: Validation
    format: Annotated[str | None, Option("The format of an output with no extension.", Value("EXT"))]


@public(tolerates=StyleOptions)
def describe(table: Table, **options: Unpack[DescribeOptions]) -> "Description":
    """A table's first rows, its columns' types, values and missing cells, its classes, and each column's gain."""
    from treeviz.reports.describe import describe

    return describe(table, options)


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


@public(tolerates=StyleOptions)
def explain(
    source: Model,
    data: Annotated[object, Option("The table that the tree was learned from, or another to score.", File("TABLE"))],
    node: Annotated[
        int | Node | Sequence[int | Node] | None,
        Option("A node to explain; by default the whole tree.", Each(NodeId())),
    ] = None,
    **options: Unpack[ExplainOptions],
) -> "Explanation":
    """Work out, as a textbook would, why each split won and why each leaf stopped."""
    from treeviz.reports.explain import explain

    return explain(source, {**options, "data": data, "node": node})


@public(tolerates=StyleOptions)
def compare(
    first: Model,
    second: Model,
    data: Annotated[object, Option("A table on which to measure accuracy and agreement.", File("TABLE"))] = None,
    row: Row = None,
    **options: Unpack[CompareOptions],
) -> "Comparison":
    """Compare two trees: their size, the nodes where they part and, on a table, why, and how well each does."""
    from treeviz.reports.compare import compare

    return compare((first, second), {**options, "data": data, "row": row})


@overload
def chart(
    kind: KindName,
    source: object,
    data: object = None,
    output: Outputs | None = None,
    *,
    ax: None = None,
    **options: Unpack[ChartOptions],
) -> "Chart": ...
@overload
def chart(
    kind: KindName,
    source: object,
    data: object = None,
    output: Outputs | None = None,
    *,
    ax: "Axes",
    **options: Unpack[ChartOptions],
) -> "Axes": ...
@public(tolerates=StyleOptions)
def chart(
    kind: Annotated[
        KindName, Option("; ".join(f"{name}: {own.summary}" for name, own in KINDS.items()) + ".", Choice(KINDS))
    ],
    source: Model,
    data: Annotated[
        object, Option("The table, which importances can do without. Confusion also takes scores.", File("TABLE"))
    ] = None,
    output: Annotated[
        Outputs | None, Option(f"A file to write, or several: {extensions(PICTURES)}.", Repeated("FILE"))
    ] = None,
    *,
    ax: Annotated["Axes | None", Option("Matplotlib Axes to draw on, which are then returned.")] = None,
    **options: Unpack[ChartOptions],
) -> "Chart | Axes":
    """Draw a chart about a tree."""
    from treeviz.reports.chart import chart

    made = chart(kind, source, {**options, "data": data})
    if output is not None:
        made.save(output, options.get("format"))
    return made if ax is None else made.plot(ax)
