"""The kinds of chart: what each shows, the options that it takes, and how its numbers are found.

Each kind imports what it needs when it is built, since `treeviz --help` reads this list.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from treeviz.errors import ModelError, OptionError, listing
from treeviz.importers.opening import check_node
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Tree
from treeviz.options.commands import Charting
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of

if TYPE_CHECKING:
    from treeviz.analysis.audit import SplitAudit
    from treeviz.analysis.candidates import Candidate, Working
    from treeviz.charts.canvas import Painter
    from treeviz.dataset.dataset import Dataset
    from treeviz.dataset.parts import Divided

# The tree with the statistics that the chart shows, and what draws it.
Built = tuple[Tree, "Painter"]


class ChartKind(NamedTuple):
    summary: str
    build: Callable[[Tree, Options, Charting], Built]
    # Of the options that only some kinds take.
    options: tuple[str, ...]
    # For a kind that can show a whole ensemble. The others take one member.
    build_whole: Callable[[Ensemble, Options, Charting], Built] | None = None


def _divided(model: Tree | Ensemble, options: Options) -> "Divided":
    from treeviz.dataset.parts import divided

    if options.tables.data is None:
        raise OptionError(f"this chart needs rows: add {option('data', 'TABLE')}")
    return divided([model], options)


def _dataset(tree: Tree, options: Options) -> "Dataset":
    """The table, without any rows that the tree held out of it."""
    return _divided(tree, options).training


def _at_node(tree: Tree, options: Options, asked: Charting) -> "tuple[SplitAudit, int, Working]":
    from treeviz.analysis.working import examine, ranked

    node = check_node(tree, asked.node)
    audit = _dataset(tree, options).audit(tree)
    for rows in audit.rows_at({node}):
        working = examine(audit.scorer, rows)
        if not ranked(working, False) and not (working.tests and working.tests.columns):
            raise OptionError(f"no column parts the rows at node {node}, so there is nothing to chart; pick another")
        return audit, node, working
    raise OptionError(f"no row of the table reaches node {node}; pick another with {option('node', ...)}")


def _candidates(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.gains import CandidateBars
    from treeviz.charts.p_values import PValueBars

    audit, node, working = _at_node(tree, options, asked)
    bars = PValueBars if working.tests else CandidateBars
    return audit.counted, bars(audit, node, working, asked.top)


def _thresholds(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.gains import ThresholdCurve

    audit, node, working = _at_node(tree, options, asked)
    if working.tests:
        raise OptionError("this tree chose its columns by p-values, not by each threshold's gain; chart its candidates")
    named = audit.counted
    features = named.features_by_name()
    numeric = {one.feature: one for one in working.candidates if features[one.feature].kind != "categorical"}
    if not numeric:
        raise OptionError("the tree has no numeric column, so there are no thresholds; try the candidates chart")
    name = _asked_column(list(features), asked.feature) if asked.feature else _tested_column(tree, node, numeric)
    if name not in numeric:
        raise OptionError(f"{name!r} is not a numeric column of the table; those are {listing(numeric)}")
    painter = ThresholdCurve(audit, node, numeric[name])
    if not painter.cuts:
        raise OptionError(f"{name!r} has only one value at node {node}; pick another with {option('feature', ...)}")
    return named, painter


def _asked_column(columns: list[str], asked: Sequence[str]) -> str:
    from treeviz.tables.names import Names

    if len(asked) > 1:
        raise OptionError(f"the thresholds chart takes one {option('feature')}; the regions chart takes two")
    return columns[Names(columns, "the tree").require(asked[0], f" (in {option('feature')})")]


def _tested_column(tree: Tree, node: int, numeric: "Mapping[str, Candidate]") -> str:
    """The numeric column that the node tests, or else the best of those that the tree tests elsewhere.

    The chart gives away a column's values, so any other column has to be asked for.
    """
    split = tree.nodes[node].split
    if split and split.feature in numeric:
        return split.feature
    tested = {feature.name for feature in tree.tested_features()}
    usable = [one for one in numeric.values() if one.feature in tested]
    if not usable:
        mend = f"to show the values of another, name one of {listing(numeric)} with {option('feature', ...)}"
        raise OptionError(f"the tree tests no numeric column; {mend}")
    return max(usable, key=lambda one: one.gain or 0.0).feature


def _confusion(model: Tree | Ensemble, options: Options, asked: Charting) -> Built:
    from treeviz.charts.confusion import ConfusionGrid
    from treeviz.outcomes.scores import Scores

    tree = model if isinstance(model, Tree) else model.stand_in
    if outcome_of(tree).is_prediction and not tree.classes:
        what = "tree" if tree is model else "model"
        raise ModelError(f"this {what} predicts no classes, so it has no confusion matrix; try score")
    scores = options.tables.data
    if not isinstance(scores, Scores):
        scores = _divided(model, options).to_score().scores(model)
    if scores.classes[: len(tree.classes)] not in (tree.classes, tree.labels()):
        raise OptionError("these scores are not this tree's: their classes differ; pass the table instead")
    return tree, ConfusionGrid(scores, asked.top)


def _importances(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.analysis.importances import importances, measure
    from treeviz.charts.importances import ImportanceBars

    if not tree.nodes[0].split:
        raise ModelError("the tree is a single leaf, so no feature has any importance")
    counted = tree if options.tables.data is None else _dataset(tree, options).counted(tree)
    return counted, ImportanceBars(counted, importances(counted), f"share of {measure(counted)}", asked.top)


def _whole_importances(model: Ensemble, options: Options, asked: Charting) -> Built:
    from treeviz.analysis.ensembles import ensemble_importances
    from treeviz.charts.importances import ImportanceBars

    tree, heading = model.stand_in, f"model {model.combination.importance}"
    if not tree.nodes[0].split:
        raise ModelError("every tree of the model is a single leaf, so no feature has any importance")
    if options.tables.data is not None:
        warn_unused(["data"], "on a whole model's importances, which are those of its training rows")
    return tree, ImportanceBars(tree, ensemble_importances(model), heading, asked.top)


def _pruning(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.relearning import pruning_chart

    return pruning_chart(tree, options)


def _depth(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.relearning import depth_chart

    return depth_chart(tree, options)


def _stability(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.relearning import stability_chart

    return stability_chart(tree, options, asked)


def _survival(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.survival import survival_chart

    return survival_chart(tree, options, asked)


def _regions(tree: Tree, options: Options, asked: Charting) -> Built:
    from treeviz.charts.region_kinds import region_chart
    from treeviz.charts.region_rows import region_rows

    found = region_rows(tree, _dataset(tree, options), options, asked.feature)
    return found.tree, region_chart(found)


def _roc(model: Tree | Ensemble, options: Options, asked: Charting) -> Built:
    from treeviz.charts.forecasts import RocChart, judged

    tree = model if isinstance(model, Tree) else model.stand_in
    return tree, RocChart(tree, judged(model, options, "roc"), options, asked.top)


def _calibration(model: Tree | Ensemble, options: Options, asked: Charting) -> Built:
    from treeviz.charts.forecasts import CalibrationChart, judged

    tree = model if isinstance(model, Tree) else model.stand_in
    return tree, CalibrationChart(tree, judged(model, options, "calibration"), options, asked.top, asked.bins)


KindName = Literal[
    "regions",
    "candidates",
    "thresholds",
    "confusion",
    "importances",
    "pruning",
    "depth",
    "roc",
    "calibration",
    "stability",
    "survival",
]
_RELEARNING = ("cv", "seed", "threads", "validation", "weights")
KINDS = {
    "regions": ChartKind("the answers over one or two features, with the rows", _regions, ("feature", "seed")),
    "candidates": ChartKind("each column's gain and gain ratio at a node", _candidates, ("node", "top", "weights")),
    "thresholds": ChartKind(
        "gain against threshold, for a numeric column at a node", _thresholds, ("node", "feature", "weights")
    ),
    "confusion": ChartKind("true classes against predicted ones", _confusion, ("top",), _confusion),
    "importances": ChartKind(
        "each feature's share of the impurity removed", _importances, ("top",), _whole_importances
    ),
    "pruning": ChartKind("training and held-out error against tree size", _pruning, _RELEARNING),
    "depth": ChartKind("training and held-out error against depth", _depth, (*_RELEARNING, "test")),
    "roc": ChartKind("sensitivity against specificity, with the AUC", _roc, ("test", "event", "top", "weights"), _roc),
    "calibration": ChartKind(
        "observed rates against predicted probabilities, with the Brier score",
        _calibration,
        ("test", "event", "top", "weights", "bins"),
        _calibration,
    ),
    "stability": ChartKind(
        "the columns and thresholds of bootstrap refits",
        _stability,
        ("refits", "seed", "threads", "top", "validation", "weights"),
    ),
    "survival": ChartKind(
        "the Kaplan–Meier curves of a survival tree's groups, with the numbers at risk",
        _survival,
        ("test", "top", "at", "leaf_name"),
    ),
}
