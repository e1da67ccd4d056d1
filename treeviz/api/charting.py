"""Charts about a tree, in its style."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from dataclasses import replace as changed
from typing import TYPE_CHECKING, Any, ClassVar

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.scores import Scores
from treeviz.analysis.working import Working, examine, ranked
from treeviz.api.examining import Source, check_whole, node_id
from treeviz.api.loading import Members, as_tree
from treeviz.api.outputs import PICTURES, picture
from treeviz.api.reports import Outputs, Report, sort_options
from treeviz.api.scoring import score
from treeviz.api.subjects import Data
from treeviz.api.tree import Tree
from treeviz.charts.canvas import Painter, chart_figure
from treeviz.charts.confusion import ConfusionGrid
from treeviz.charts.gains import CandidateBars, ThresholdCurve
from treeviz.charts.importances import ImportanceBars
from treeviz.charts.pruning import PruningLines
from treeviz.errors import ModelError, OptionError, listing
from treeviz.exporters.text.columns import aligned
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.model import tree as model
from treeviz.tables.names import Names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOP, MOST_TOP = 20, 200
# Each kind, with the options that it takes besides the style.
KINDS = {
    "candidates": ("data", "node", "top", "weights"),
    "thresholds": ("data", "node", "feature", "weights"),
    "confusion": ("data", "top"),
    "importances": ("data", "top"),
    "pruning": ("data", "cv", "seed", "validation", "weights"),
}


class Chart(Report):
    """Prints as a table of its numbers, and saves as .pdf, .png or .svg."""

    formats: ClassVar[tuple[str, ...]] = PICTURES

    def __init__(self, styled: StyledTree, painter: Painter, inputs: Sequence[object]) -> None:
        super().__init__(inputs)
        self._styled, self._painter = styled, painter

    def plot(self, ax: "Axes") -> "Axes":
        """Draw on matplotlib Axes, fitted to their size, and return them."""
        from treeviz.exporters.axes import draw

        def fitted(width: float, height: float) -> Figure:
            return chart_figure(self._styled, self._painter, Space(width, height, COLUMN_MARGIN, True), fills=True)

        def refit(width: float, height: float) -> Figure | None:
            try:
                return fitted(width, height)
            except OptionError:
                return None

        # Unlike a tree, a chart is laid out afresh whenever the Axes change size.
        draw(ax, fitted(*(side * 72 / ax.figure.dpi for side in ax.bbox.size)), refit, True)
        return ax

    def _export(self, kind: str) -> bytes:
        return picture(chart_figure(self._styled, self._painter), kind, self._styled.style.dpi)

    def __str__(self) -> str:
        head, *rows = self._painter.table(self._styled)
        rest = [f"… +{len(rows) - MOST_TOP:,}"] * (len(rows) > MOST_TOP)
        return "\n".join([self._painter.description(self._styled), *aligned([head, *rows[:MOST_TOP]]), *rest])

    def _repr_html_(self) -> str:
        from treeviz.reports.writers.html import figure_element

        return figure_element(chart_figure(self._styled, self._painter))


@dataclass(frozen=True)
class _Asked:
    data: Data | None
    node: Any
    feature: str | None
    top: int | None
    weights: Any
    cv: int | None
    seed: int | None
    validation: Any


def chart(
    kind: str,
    source: Any,
    data: Any = None,
    output: Outputs | None = None,
    *,
    ax: "Axes | None" = None,
    y: Any = None,
    target: str | None = None,
    node: Any = None,
    feature: str | None = None,
    top: int | None = None,
    weights: Any = None,
    cv: int | None = None,
    seed: int | None = None,
    validation: Any = None,
    tree: Members = None,
    format: str | None = None,
    **options: Any,
) -> Any:
    """Draw a chart about a tree. Returns the `Chart`, or the Axes if `ax` is given.

    Args:
        kind: "candidates", "thresholds", "confusion", "importances" or "pruning".
        source: A tree, a model's path or a fitted estimator.
        data: The rows. "confusion" also takes the result of `score`; "importances" needs none, and recounts any.
        output: A .pdf, .png or .svg file to write, or several.
        ax: Matplotlib Axes to draw on.
        y: The target's values, if the table does not hold them.
        target: The column that holds them; by default the tree's own.
        node: For "candidates" and "thresholds"; by default the root.
        feature: For "thresholds"; by default the numeric column that the node tests, or else its best one.
        top: The most bars or classes; by default 20.
        weights: A column's name or a weight for each row; by default the column that the tree was learned with.
        cv: For "pruning", the number of folds; by default 10.
        seed: Of the folds.
        validation: For "pruning", the table that the tree was pruned on, if it was.
        tree: The member of an ensemble.
        format: For an output without an extension.
        **options: The style options of `render`, and how to read the table.
    """
    if not isinstance(kind, str) or kind not in KINDS:
        raise OptionError(f"the first argument is the kind of chart: one of {listing(KINDS)}")
    given = sort_options(options)
    table = None if data is None else Data(data, y, target, given.reading)
    asked = _Asked(table, node, feature, top, weights, cv, seed, validation)
    _check(kind, asked)
    own = as_tree(source, tree, **given.names).model
    own, painter = _PAINTERS[kind](own, changed(asked, top=top or TOP))
    made = Chart(StyledTree(own, given.style), painter, [source, data, validation, *given.inputs])
    if output is not None:
        made.save(output, format)
    return made if ax is None else made.plot(ax)


def _check(kind: str, asked: _Asked) -> None:
    for name in (field.name for field in fields(asked)):
        if getattr(asked, name) is not None and name not in KINDS[kind]:
            takers = [other for other, taken in KINDS.items() if name in taken]
            raise OptionError(f"--{name} does not apply to the {kind} chart, only to {listing(takers)}")
    if asked.data is None and kind != "importances":
        raise OptionError(f"the {kind} chart needs rows: add --data TABLE")
    if asked.top is not None and check_whole("top", asked.top, 1) > MOST_TOP:
        raise OptionError(f"top is {asked.top:,}; a chart holds at most {MOST_TOP}")


def _audit(tree: model.Tree, asked: _Asked) -> SplitAudit:
    assert asked.data is not None
    return Source(asked.data, [tree]).audit(tree, asked.weights)


def _at_node(tree: model.Tree, asked: _Asked) -> tuple[SplitAudit, int, Working]:
    node = 0 if asked.node is None else node_id(tree, asked.node)
    audit = _audit(tree, asked)
    for rows in audit.rows_at({node}):
        working = examine(audit.scorer, rows)
        if not ranked(working, False):
            raise OptionError(f"no column parts the rows at node {node}, so there is nothing to chart; pick another")
        return audit, node, working
    raise OptionError(f"no row of the table reaches node {node}; pick another with --node")


def _candidates(tree: model.Tree, asked: _Asked) -> tuple[model.Tree, Painter]:
    audit, node, working = _at_node(tree, asked)
    return audit.counted, CandidateBars(audit, node, working, asked.top or TOP)


def _thresholds(tree: model.Tree, asked: _Asked) -> tuple[model.Tree, Painter]:
    audit, node, working = _at_node(tree, asked)
    kinds, split = tree.features_by_name(), tree.nodes[node].split
    numeric = {one.feature: one for one in working.candidates if kinds[one.feature].kind != "categorical"}
    if not numeric:
        raise OptionError("the tree has no numeric column, so there are no thresholds; try the candidates chart")
    if asked.feature is not None:
        name = list(kinds)[Names(list(kinds), "the tree").require(str(asked.feature), " (in --feature)")]
    else:
        best = max(numeric.values(), key=lambda one: one.gain or 0.0)
        name = split.feature if split and split.feature in numeric else best.feature
    if name not in numeric:
        raise OptionError(f"{name!r} is not a numeric column of the table; those are {listing(numeric)}")
    if not (painter := ThresholdCurve(audit, node, numeric[name])).cuts:
        raise OptionError(f"{name!r} has only one value at node {node}; pick another with --feature")
    return audit.counted, painter


def _confusion(tree: model.Tree, asked: _Asked) -> tuple[model.Tree, Painter]:
    data = asked.data
    assert data is not None
    if tree.task == "regression":
        raise ModelError("a regression tree has no confusion matrix; `treeviz score` gives its RMSE, MAE and R²")
    scores = data.table
    if not isinstance(scores, Scores):
        scores = score(Tree(tree), data.table, data.y, target=data.target, **data.reading)
    if scores.classes[: len(tree.classes)] != tree.classes:
        raise OptionError("these scores are not this tree's: their classes differ; pass the table instead")
    return tree, ConfusionGrid(scores, asked.top or TOP)


def _importances(tree: model.Tree, asked: _Asked) -> tuple[model.Tree, Painter]:
    if not tree.nodes[0].split:
        raise ModelError("the tree is a single leaf, so no feature has any importance")
    counted = _audit(tree, asked).counted if asked.data else tree
    return counted, ImportanceBars(counted, asked.top or TOP)


def _pruning(tree: model.Tree, asked: _Asked) -> tuple[model.Tree, Painter]:
    from treeviz.api.fitting import Job, read_validation
    from treeviz.learn.plan import Options, options

    assert asked.data is not None
    if tree.training is None:
        raise ModelError("a pruning curve learns the tree again, so it needs one from `treeviz fit`, not an import")
    if (tree.training.pruning == "reduced-error") != (asked.validation is not None):
        why = "add the table that it was pruned on" if asked.validation is None else "this one was not, so use --cv"
        raise OptionError(f"--validation is for a tree that was pruned on a validation table; {why}")
    audit, learned, folds = _audit(tree, asked), Options.of(tree.training), options(cv=asked.cv, seed=asked.seed)
    # Other folds must not choose another alpha, or the curve would mark another tree.
    alpha = tree.training.alpha if audit.standing == "training" else learned.alpha
    learned = changed(
        learned, alpha=alpha, cv=folds.cv or learned.cv, seed=learned.seed if asked.seed is None else folds.seed
    )
    job = Job(audit.examples, learned, tree.training.weights, read_validation(asked.validation, asked.data.reading))
    return audit.counted, PruningLines(job.pruning_curve(), audit.standing == "training")


_PAINTERS = {
    "candidates": _candidates,
    "thresholds": _thresholds,
    "confusion": _confusion,
    "importances": _importances,
    "pruning": _pruning,
}
