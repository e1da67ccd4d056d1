"""From a caller's source and options to the trees to draw, with their rows, path and style."""

from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.figure.content import StyledTree
from treeviz.figure.setting import Emphasis
from treeviz.importers.opening import open_trees
from treeviz.model.tree import Tree
from treeviz.options.given import Options
from treeviz.options.reading import row_number
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.tailoring import tailored

if TYPE_CHECKING:
    from treeviz.analysis.measures import Measure
    from treeviz.dataset.dataset import Dataset
    from treeviz.model.columns import Columns


class Request(NamedTuple):
    # More than one only for a range of an ensemble's members. They share their fonts.
    trees: list[StyledTree]
    style: Style
    dataset: "Dataset | None"

    def only(self) -> StyledTree:
        if len(self.trees) > 1:
            picked = f"{len(self.trees)} were picked; give {option('tree')} one number"
            raise OptionError(f"this output holds one tree, and {picked}")
        return self.trees[0]


def request(source: object, options: Options) -> Request:
    style, row, dataset = options.style, options.tables.row, None
    if style.cards == "distribution" and options.tables.data is None:
        raise OptionError(f"distribution cards show rows, so they need the table: add {option('data', 'TABLE')}")
    if style.path_only and row is None:
        raise OptionError(f"{option('path_only')} needs a row: add {option('row', 'COL=VALUE')}")
    trees = open_trees(source, options)
    if options.tables.data is not None:
        from treeviz.dataset.parts import divided

        dataset, options, _ = divided(trees, options)
    elif options.tables.test is None:
        options.warn_unread()
    else:
        from treeviz.dataset.parts import refuse_shares

        refuse_shares(options)
    # A table that only supplies a row leaves the tree's own counts in place.
    only_for_row = row_number(row) is not None and style.cards != "distribution"
    counted = [
        tree if not dataset or (only_for_row and tree.nodes[0].samples is not None) else dataset.counted(tree)
        for tree in trees
    ]
    measures: list[Measure | None] = [None] * len(trees)
    if style.event is not None and "event" not in style.explicit and not _has_event(counted[0], style):
        style = replace(style, event=None)
    outcome = outcome_of(counted[0])
    if style.at is not None and "survival" not in outcome.measures:
        options.warn_unused(["at"], "on a tree that is not of survival")
        style = replace(style, at=None)
    if outcome.usual_measure or style.event is not None or style.at is not None or options.tables.test is not None:
        from treeviz.drawing.measuring import measure_of

        found = [measure_of(tree, own, style, options, dataset) for tree, own in zip(trees, counted, strict=True)]
        counted = [measure.tree for measure in found]
        measures = list(found)
    if dataset and not only_for_row:
        style = replace(style, rename=dataset.column_names(trees[0]) | style.rename)
    style = tailored(style, counted, measures[0])
    styled: list[StyledTree] = []
    for tree, own, measure in zip(trees, counted, measures, strict=True):
        emphasis = distributions = None
        if row is not None:
            from treeviz.dataset.one_row import given_row

            emphasis = row_emphasis(tree, given_row(tree, row, dataset))
        if dataset and style.cards == "distribution":
            distributions = dataset.distributions(tree)
        styled.append(StyledTree(own, style, emphasis, distributions, styled[0].fonts if styled else None, measure))
    if style.steps:
        from treeviz.drawing.stepping import with_candidates

        styled = [with_candidates(own, dataset) for own in styled]
    return Request(styled, style, dataset)


def _has_event(tree: Tree, style: Style) -> bool:
    """A style file's event is for those trees that have it."""
    return style.event in ([*map(str, tree.classes), *tree.shown_classes()] or outcome_of(tree).measures)


def row_emphasis(tree: Tree, columns: "Columns") -> Emphasis:
    """The path of the one row in `columns`, with its values and its answer."""
    from treeviz.analysis.paths import route
    from treeviz.analysis.predictions import tree_predictions

    found = route(tree, columns)
    features = tree.features_by_name()
    values: dict[str, float | str | None] = {}
    for split in filter(None, (tree.nodes[node].split for node in found.fractions)):
        name, categories = split.feature, features[split.feature].categories
        code = int(columns[name][0]) if features[name].kind == "categorical" else -1
        values[name] = categories[code] if code >= 0 else found.numbers.get(name)
    predicted = tree_predictions(tree, columns, 1)
    return Emphasis(found.fractions, values, None if predicted.unanswered() else predicted.row_answers().item())
