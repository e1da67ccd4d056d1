"""Charts about a tree."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Unpack, overload

from treeviz.api.tree import Node
from treeviz.charts.kinds import KINDS, MOST_TOP, TOP, KindName
from treeviz.exporters.formats import PICTURES, Outputs, extensions
from treeviz.options.declarations import Option, public, warn_unused
from treeviz.options.learning import Folds, Seed, Validation
from treeviz.options.naming import Model, OpeningOptions
from treeviz.options.reading import Labels, ReadingOptions, Weights
from treeviz.options.style import LookOptions, SizeOptions, StyleOptions
from treeviz.options.values import Choice, Each, File, NodeId, Number, Repeated, Text, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from treeviz.reports.chart import Chart


class ChartOptions(LookOptions, SizeOptions, OpeningOptions, ReadingOptions, total=False):
    y: Labels
    weights: Weights
    node: Annotated[int | Node | None, Option("For candidates and thresholds; by default the root.", NodeId())]
    feature: Annotated[
        str | Sequence[str] | None,
        Option(
            "For thresholds, one column; for regions, one or two, across and then up. By default, the best of those "
            "that the tree tests.",
            Each(Text("COL")),
        ),
    ]
    top: Annotated[int | None, Option(f"The most bars or classes; {TOP} by default.", Number(1, MOST_TOP, whole=True))]
    cv: Folds
    seed: Seed
    validation: Validation
    format: Annotated[str | None, Option("The format of an output with no extension.", Value("EXT"))]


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
    """Draw a chart about a tree. With no `tree`, confusion and importances are those of a whole ensemble."""
    from treeviz.reports.chart import chart

    made = chart(kind, source, {**options, "data": data})
    if output is not None:
        made.save(output, options.get("format"))
    elif "format" in options:
        warn_unused(["format"], "without an output")
    return made if ax is None else made.plot(ax)
