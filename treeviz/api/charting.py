"""Charts about a tree."""

from typing import TYPE_CHECKING, Annotated, Unpack, overload

from treeviz.charts.kinds import KINDS, KindName
from treeviz.exporters.formats import PICTURES, Outputs, extensions
from treeviz.options.commands import CHART, Charting
from treeviz.options.declarations import Option, filled, public
from treeviz.options.given import Options
from treeviz.options.naming import Model
from treeviz.options.style import Style
from treeviz.options.values import Choice, File, Repeated

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from treeviz.api import keywords
    from treeviz.reports.chart import Chart


@overload
def chart(
    kind: KindName,
    source: object,
    data: object = None,
    output: Outputs | None = None,
    *,
    ax: None = None,
    **options: "Unpack[keywords.ChartKeywords]",
) -> "Chart": ...
@overload
def chart(
    kind: KindName,
    source: object,
    data: object = None,
    output: Outputs | None = None,
    *,
    ax: "Axes",
    **options: "Unpack[keywords.ChartKeywords]",
) -> "Axes": ...
@public(CHART, tolerates=Style)
def chart(
    kind: Annotated[
        KindName, Option("; ".join(f"{name}: {own.summary}" for name, own in KINDS.items()) + ".", Choice(KINDS))
    ],
    source: Model,
    data: Annotated[
        object,
        Option("The table, which importances and survival can do without. Confusion also takes scores.", File("TABLE")),
    ] = None,
    output: Annotated[
        Outputs | None, Option(f"A file to write, or several: {extensions(PICTURES)}.", Repeated("FILE"))
    ] = None,
    *,
    ax: Annotated["Axes | None", Option("Matplotlib Axes to draw on, which are then returned.")] = None,
    **options: "Unpack[keywords.ChartKeywords]",
) -> "Chart | Axes":
    """Draw a chart about a tree. With no `tree`, confusion, importances, roc and calibration show a whole ensemble."""
    from treeviz.reports.chart import chart

    made = chart(kind, source, Options.of(options, data=data), filled(Charting, options), output)
    return made if ax is None else made.plot(ax)
