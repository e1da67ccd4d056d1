"""A chart about a tree, to print, save or plot."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, ClassVar

from treeviz.charts.canvas import ChartPage, Evidence, Painter, chart_figure, chart_page, chart_words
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
from treeviz.options.declarations import declared, warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import Style, warn_inapplicable
from treeviz.reports.report import Report
from treeviz.wording.footnotes import edits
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

        A chart with one plot leaves the Axes in the coordinates of that plot, so that you can add to it.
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
        """Whether it holds findings that a paper would quote, which its command then prints."""
        return isinstance(self._painter, Evidence)

    @property
    def numbers(self) -> Any:
        """The unrounded numbers of a roc, calibration, stability, depth, pruning or survival chart; else None."""
        return self._painter.numbers if isinstance(self._painter, Evidence) else None

    def __str__(self) -> str:
        styled, painter = self._styled, self._painter
        blocks = [_printed(list(rows)) for is_row, rows in groupby(painter.table(styled), bool) if is_row]
        blocks[0][:0] = [painter.description(styled), *filter(None, [self._about])]
        if isinstance(painter, Evidence) and (notes := painter.notes(styled)):
            blocks.append(notes)
        return "\n\n".join(map("\n".join, blocks))

    def _repr_html_(self) -> str:
        from treeviz.reports.writers.html import figure_element

        return figure_element(chart_figure(self._styled, self._painter, about=self._about))


def _printed(table: Sequence[Sequence[str]]) -> list[str]:
    """Columns of words are flush left, and those of numbers flush right."""
    head, *rows = table
    columns = zip(*rows[:MOST_TOP], strict=True)
    worded = [at for at, cells in enumerate(columns) if any(cell[:1].isalpha() for cell in cells)]
    lines = aligned([head, *rows[:MOST_TOP]], left={0, *worded})
    return [*lines, f"… +{len(rows) - MOST_TOP:,}"] if len(rows) > MOST_TOP else lines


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
    idle = _idle_options(kind, painter, tree, options)
    warn_unused(idle, f"on the {kind} chart")
    if not _has_table(options) or _has_scores(options):
        options.warn_unread()
    style = style.without(idle)
    styled = StyledTree(tree, tailored(style, [tree]))
    about = _whole_model(styled, model) if isinstance(model, Ensemble) else styled.wording.member()
    about = " · ".join(filter(None, [about, edits(styled.wording)])) or None
    made = Chart(styled, painter, inputs_of(options, source), about)
    if output is None:
        options.warn_unused(["format"], "without an output")
    else:
        made.save(output, asked.format)
    return made


def _has_table(options: Options) -> bool:
    return options.tables.data is not None or options.tables.test is not None


def _idle_options(kind: str, painter: Painter, tree: Tree, options: Options) -> list[str]:
    idle = {*painter.lacks, *foreign_options(kind)}
    if not _has_table(options):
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
    """A style may serve many figures, so its options are only reported."""
    foreign = foreign_options(kind) - declared(Style).keys()
    for name in options.given:
        if name in foreign:
            takers = [other for other, own in KINDS.items() if name in own.options]
            raise OptionError(f"{option(name)} does not apply to the {kind} chart, only to {listing(takers)}")
