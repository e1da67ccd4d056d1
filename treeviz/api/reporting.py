"""Reports on a table or a tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Unpack, cast

from treeviz.api.tree import Node
from treeviz.options.commands import COMPARE, DESCRIBE, EXPLAIN, Comparing, Describing, Explaining
from treeviz.options.declarations import Option, filled, public
from treeviz.options.given import Options
from treeviz.options.naming import Model
from treeviz.options.reading import Row, Table
from treeviz.options.style import Style
from treeviz.options.values import Each, File, NodeId

if TYPE_CHECKING:
    from treeviz.api import keywords
    from treeviz.reports.compare import Comparison
    from treeviz.reports.describe import Description
    from treeviz.reports.explain import Explanation


@public(DESCRIBE, tolerates=Style)
def describe(table: Table, **options: "Unpack[keywords.DescribeKeywords]") -> "Description":
    """A table's first rows, its columns' types, values and missing cells, its classes, and each column's gain."""
    from treeviz.reports.describe import describe

    return describe(table, Options.of(options), filled(Describing, options))


@public(EXPLAIN, tolerates=Style)
def explain(
    source: Model,
    data: Annotated[object, Option("The table that the tree was learned from, or another to score.", File("TABLE"))],
    node: Annotated[
        int | Node | Sequence[int | Node] | None,
        Option("A node to explain; by default the whole tree.", Each(NodeId())),
    ] = None,
    **options: "Unpack[keywords.ExplainKeywords]",
) -> "Explanation":
    """Work out, as a textbook would, why each split won and why each leaf stopped."""
    from treeviz.reports.explain import explain

    return explain(
        source, Options.of(options, data=data), cast("tuple[int, ...]", node or ()), filled(Explaining, options)
    )


@public(COMPARE, tolerates=Style)
def compare(
    first: Model,
    second: Model,
    data: Annotated[object, Option("A table on which to measure accuracy and agreement.", File("TABLE"))] = None,
    row: Row = None,
    **options: "Unpack[keywords.CompareKeywords]",
) -> "Comparison":
    """Compare two trees: their size, the nodes where they part and, on a table, why, and how well each does."""
    from treeviz.reports.compare import compare

    return compare((first, second), Options.of(options, data=data, row=row), filled(Comparing, options))
