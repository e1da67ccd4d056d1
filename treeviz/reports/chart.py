"""A chart about a tree, to print, save or plot."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from treeviz.charts.canvas import ChartPage, Painter, chart_figure, chart_page, chart_words
from treeviz.charts.kinds import KINDS
from treeviz.drawing.sizing import sized_for
from treeviz.errors import OptionError, listing
from treeviz.exporters.formats import PICTURES, Format, Outputs, picture
from treeviz.exporters.text.columns import aligned
from treeviz.figure.content import StyledTree
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.importers.opening import inputs_of, open_tree, open_whole
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Tree
from treeviz.options.commands import MOST_TOP, Charting
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import warn_inapplicable
from treeviz.reports.report import Report
from treeviz.wording.names import printable
from treeviz.wording.tailoring import tailored

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Chart(Report):
    """A chart. It prints as a table of its numbers, and saves as a picture."""

    formats: ClassVar[Mapping[str, Format]] = PICTURES

    def __init__(self, styled: StyledTree, painter: Painter, inputs: Sequence[str], about: str | None) -> None:
        super().__init__(styled.style, inputs)
        self._styled, self._painter, self._about = styled, painter, about

    def plot(self, ax: "Axes") -> "Axes":
        """Draw on the matplotlib Axes `ax`, fitted to their size, and return them.

        Regions, thresholds and pruning leave the Axes in the coordinates of their plot, so that you can add to it.
        """
        from treeviz.drawing.chart_axes import draw_chart
        from treeviz.drawing.plotting import at_home

        warn_inapplicable(self._style, ["axes"], "on Axes that have their own size")
        draw_chart(ax, partial(self._filling, at_home(self._styled, ax)))
        return ax

    def _filling(self, styled: StyledTree, width: float, height: float) -> ChartPage:
        space = Space(width, height, COLUMN_MARGIN, True)
        return chart_page(styled, self._painter, space, fills=True, about=self._about)

    def _export(self, name: str) -> bytes:
        figure = chart_figure(sized_for(self._styled, name), self._painter, about=self._about)
        return picture(figure, name, self._style)

    @property
    def is_evidence(self) -> bool:
        return False

    def __str__(self) -> str:
        head, *rows = self._painter.table(self._styled)
        lines = [self._painter.description(self._styled), *filter(None, [self._about])]
        lines += aligned([head, *rows[:MOST_TOP]])
        if len(rows) > MOST_TOP:
            lines.append(f"… +{len(rows) - MOST_TOP:,}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from treeviz.reports.writers.html import figure_element

        return figure_element(chart_figure(self._styled, self._painter, about=self._about))


def chart(kind: str, source: object, options: Options, asked: Charting, output: Outputs | None) -> Chart:
    _check_options(kind, options)
    style = options.style
    own = KINDS[kind]
    open_model = open_whole if own.build_whole else open_tree
    model = source if isinstance(source, Ensemble) else open_model(source, options)
    if isinstance(model, Ensemble):
        assert own.build_whole
        tree, painter = own.build_whole(model, options, asked)
    else:
        tree, painter = own.build(model, options, asked)
    idle = _idle_options(painter, tree, options)
    warn_unused(idle, f"on the {kind} chart")
    if options.tables.data is None or _has_scores(options):
        options.warn_unread()
    style = style.without(idle)
    styled = StyledTree(tree, tailored(style, [tree]))
    about = _whole_model(styled, model) if isinstance(model, Ensemble) else styled.wording.member()
    made = Chart(styled, painter, inputs_of(options, source), about)
    if output is None:
        options.warn_unused(["format"], "without an output")
    else:
        made.save(output, asked.format)
    return made


def _idle_options(painter: Painter, tree: Tree, options: Options) -> list[str]:
    idle = {*painter.lacks}
    if options.tables.data is None:
        idle.add("target")
    if tree.origin:
        # An import's classes are matched to a table's by these names, and a booster's tree is headed with one.
        idle -= {"class_names", "rename"}
    if _has_scores(options):
        idle.discard("digits")  # `treeviz score` prints the scores with them, and draws this chart too
    return options.among(idle)


def _has_scores(options: Options) -> bool:
    """Whether `data` is the result of `score`, and no table."""
    if options.tables.data is None:
        return False
    from treeviz.outcomes.scores import Scores  # which needs NumPy, as a chart with no table does not

    return isinstance(options.tables.data, Scores)


def _whole_model(styled: StyledTree, model: Ensemble) -> str:
    name = printable(model.origin.model or model.origin.library)
    return chart_words(styled)["whole model"].format(model=name, count=model.members) if model.members > 1 else name


def foreign_options(kind: str) -> set[str]:
    """The options that only other kinds of chart take."""
    own = KINDS[kind].options if kind in KINDS else ()
    return {name for other in KINDS.values() for name in other.options if name not in own}


def _check_options(kind: str, options: Options) -> None:
    foreign = foreign_options(kind)
    for name in options.given:
        if name in foreign:
            takers = [other for other, own in KINDS.items() if name in own.options]
            raise OptionError(f"{option(name)} does not apply to the {kind} chart, only to {listing(takers)}")
