"""Reports on a table or a tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Unpack

from treeviz.api.tree import Node
from treeviz.options.declarations import Option, public
from treeviz.options.learning import KeepTies, Timing
from treeviz.options.naming import Model, OpeningOptions
from treeviz.options.reading import Labels, ReadingOptions, Row, Table, Target, Task, Weights
from treeviz.options.style import CardOptions, PageOptions, SizeOptions, StyleOptions
from treeviz.options.values import Each, File, NodeId, Number, Text

if TYPE_CHECKING:
    from treeviz.reports.compare import Comparison
    from treeviz.reports.describe import Description
    from treeviz.reports.explain import Explanation


class DescribeOptions(PageOptions, ReadingOptions, total=False):
    target: Target
    task: Task
    rows: Annotated[
        int | None, Option("How many rows to show; by default 10, or all of up to 20.", Number(0, 2_000, whole=True))
    ]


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
    validation: Annotated[
        object, Option("The validation table, to go through each decision of pruning on it.", File("TABLE"))
    ]
    pruning: Timing
    keep_ties: KeepTies
    values: Annotated[
        bool | None,
        Option("Whether to show the values of columns that the tree does not test; by default for up to 40 rows."),
    ]
    blank: Annotated[bool | None, Option("Whether to leave the results blank, as an exercise sheet.")]


class CompareOptions(CardOptions, SizeOptions, OpeningOptions, ReadingOptions, total=False):
    y: Labels
    labels: Annotated[
        Sequence[str] | None, Option("What to call each tree; by default its algorithm or file.", Each(Text("TEXT")))
    ]


@public(tolerates=StyleOptions)
def describe(table: Table, **options: Unpack[DescribeOptions]) -> "Description":
    """A table's first rows, its columns' types, values and missing cells, its classes, and each column's gain."""
    from treeviz.reports.describe import describe

    return describe(table, options)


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
