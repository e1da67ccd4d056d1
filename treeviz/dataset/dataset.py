"""A user's table, read once, as any given tree understands it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from math import isclose
from typing import Any, overload

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from treeviz.analysis.audit import SplitAudit, TableRelation
from treeviz.analysis.distributions import Distributions, distributions_of
from treeviz.analysis.ensembles import EnsemblePredictions, ensemble_predictions
from treeviz.analysis.measures import Quartiles
from treeviz.analysis.predictions import Predictions, tree_predictions
from treeviz.analysis.recount import has_same_rows, recount, with_classes, with_own_weights
from treeviz.analysis.scoring import scores_of
from treeviz.dataset.features import are_numbered, check_codes, feature_columns, open_for
from treeviz.dataset.further import FurtherColumns
from treeviz.dataset.notations import in_declared_order, with_new_categories, with_notations
from treeviz.dataset.rows import Rows, match_rows
from treeviz.errors import ModelError, OptionError, TableError
from treeviz.learn.data import prepare
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.learner import Validation
from treeviz.model.columns import Columns
from treeviz.model.ensemble import Ensemble
from treeviz.model.notation import Notation
from treeviz.model.tree import Feature, Tree
from treeviz.options.given import Options
from treeviz.options.reading import Tables
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.scores import Scores
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frames import from_values
from treeviz.tables.frequencies import cases
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn
from treeviz.tables.table import Column, Examples
from treeviz.wording.names import DisplayNames


def stand_in(model: Tree | Ensemble) -> Tree:
    """The tree that has the model's task, classes and names, and that a table is matched to."""
    return model if isinstance(model, Tree) else model.stand_in


class Dataset:
    """The table `data` of a call's options, with its `y`, `target`, `weights` and reading options.

    `trees` are those that it will be matched to, and `keep` names columns to be read as they are typed.
    """

    def __init__(self, trees: Sequence[Tree | Ensemble], options: Options, keep: Sequence[str] = ()) -> None:
        self._y = options.tables.y
        self._target = options.tables.target
        self._weights = options.tables.weights
        if isinstance(self._y, str):
            self._y, self._target = None, self._target or self._y
        self.reading = options.reading
        self._rename = options.style.rename
        self.raw = open_for(list(map(stand_in, trees)), options.tables.data, self._target, self.reading, keep)
        self._cases = self._take_frequencies(list(map(stand_in, trees)))
        self._beside = self._take_beside(list(map(stand_in, trees)), options.tables)
        self._names = Names(self.raw.names, self.raw.source)
        # Each result is kept beside its tree, so that no other tree can come by the same id.
        self._rows: dict[tuple[int, bool], tuple[Tree, Rows]] = {}
        self._matched: dict[tuple[int, bool], tuple[Tree, Rows]] = {}
        self._recounted: dict[int, Tree] = {}

    def at(self, tree: Tree, rows: NDArray[np.intp]) -> "Dataset":
        """Some of the tree's `rows`, as a table of their own. Predictions are still for the whole table."""
        kept = self.rows(tree).kept
        part = copy(self)
        part._cases = lambda: rows if kept is None else kept[rows]
        part._rows, part._recounted = {}, {}
        return part

    def _take_frequencies(self, trees: Sequence[Tree]) -> Callable[[], NDArray[np.intp]] | None:
        """Take the column of frequencies out of the table: the one given, or the one that a tree was learned with."""
        names = Names(self.raw.names, self.raw.source)
        learned = (names.find(tree.training.frequency) for tree in trees if tree.training and tree.training.frequency)
        position = next(learned, None)
        if self.reading.frequency is not None:
            position = names.require(self.reading.frequency, f" (in {option('frequency')})")
        if position is None:
            return None
        typer = ColumnTyper(self.raw, self.reading)
        columns = self.raw.columns
        self.raw = replace(self.raw, columns=columns[:position] + columns[position + 1 :])
        return partial(cases, typer, position)

    def _take_beside(self, trees: Sequence[Tree], tables: Tables) -> dict[str | None, RawColumn]:
        """The times and the exposures, by their option. They leave the table, unless some tree tests them."""
        names = Names(self.raw.names, self.raw.source)
        kinds = [outcome.target for outcome in map(outcome_of, trees) if outcome.has_truth]
        places: dict[str | None, int] = {}
        for kind in kinds:
            if (own := kind.time or kind.exposure) and (position := names.find(own)) is not None:
                places[kind.paired_with] = position
        for keyword, given, wanted in (("time", tables.time, "survival"), ("exposure", tables.exposure, "rates")):
            if given is not None:
                if all(kind.paired_with != keyword for kind in kinds):
                    raise OptionError(f"{option(keyword)} is for a tree of {wanted}, and this is not one; leave it out")
                places[keyword] = names.require(given, f" (in {option(keyword)})")
        columns = self.raw.columns
        gone = set(places.values()) - {names.find(own.name) for tree in trees for own in tree.features if places}
        self.raw = replace(self.raw, columns=tuple(own for at, own in enumerate(columns) if at not in gone))
        return {keyword: columns[position] for keyword, position in places.items()}

    def has_target(self, tree: Tree) -> bool:
        """Whether there are true values. A target that was named counts as there, and is an error if it is not."""
        if self._y is not None or self._target is not None:
            return True
        if not outcome_of(tree).has_truth:
            return False
        if tree.target and self._names.find(tree.target) is not None:
            return True
        return tree.target in (None, "y", "target") and len(self.raw.columns) > len(tree.features)

    def rows(self, tree: Tree, labelled: bool = True) -> Rows:
        """The columns that the tree tests and, if `labelled`, its target."""
        if (key := (id(tree), labelled)) not in self._matched:
            typer = ColumnTyper(self.raw, self.reading)
            beside = self._beside.get(outcome_of(tree).target.paired_with) if labelled else None
            self._matched[key] = tree, match_rows(self._renamed(tree), typer, self._y, self._target, labelled, beside)
        if key not in self._rows:
            rows = self._matched[key][1]
            self._rows[key] = tree, rows.for_each_case(self._cases()) if labelled and self._cases else rows
        return self._rows[key][1]

    def column_names(self, tree: Tree) -> dict[str, str]:
        """What the table calls each feature that the tree knows only by its position."""
        if not self.raw.named or not are_numbered(feature.name for feature in tree.features):
            return {}
        places = self.rows(tree).places.items()
        return {name: self.raw.names[at] for name, at in places if not are_numbered([self.raw.names[at] or name])}

    def examples(self, tree: Tree) -> Examples:
        """The rows as the learner takes them, with every one of the tree's features that the table has."""
        rows = self.rows(tree)
        name = tree.target or rows.target_name or "y"
        target = Column(name, "numeric", rows.truth, outcome=outcome_of(tree).target)
        if rows.classes:
            target = Column(
                name,
                "categorical",
                rows.truth,
                tuple(map(str, rows.classes)),
                rows.classes,
                Notation(ordered=tree.target_notation.ordered),
            )
        features = feature_columns(tree, rows.columns, rows.places, ColumnTyper(rows.table, self.reading))
        own = tree.features_by_name()
        features = tuple(in_declared_order(column, own[column.name]) for column in features)
        return Examples(features, target, self.row_weights(tree))

    def relation(self, tree: Tree, examples: Examples | None = None) -> TableRelation:
        """How this table stands to the tree. It is the training table only if it gives the counts that the tree has."""
        if tree.training is None:
            is_alike = not tree.recounted and has_same_rows(tree, self.recounted(tree))
            return "imported-alike" if is_alike else "imported"
        try:
            examples = examples or self.examples(tree)
        except TableError:  # in a column that the tree does not test, which the training table did not have
            return "other"
        if tree.training.fingerprint != fingerprint(examples):
            return "other"
        own: TableRelation = "by-hand" if tree.is_edited() else "training"
        if tree.mimics and tree.mimics.by_probability:
            own = "classes-only"
        if tree.recounted:
            return own
        weighed = prepare(replace(examples, features=()), tree.training)
        is_weighted_alike = isclose(tree.nodes[0].total or 0.0, weighed.total / weighed.scale, rel_tol=1e-6)
        if not has_same_rows(tree, self._recounted_at(tree, weighed.rows)):
            return "edited" if is_weighted_alike or len(weighed.rows) == tree.training.rows else "other"
        return own if is_weighted_alike else "reweighted"

    def counted(self, tree: Tree) -> Tree:
        """The tree with the statistics of these rows. It keeps its own, weights included, where they are the same."""
        self.rows(tree)  # a fault here is the user's to hear of
        # An import's weights may have been the exposures, which it does not know to be such.
        has_new_exposures = not tree.training and "exposure" in self._beside
        if tree.recounted or has_new_exposures or (tree.training and self.relation(tree) in ("other", "edited")):
            return self.recounted(tree)
        root = tree.nodes[0]
        if tree.training and (root.weight is None or root.rows or not root.counts):
            return tree
        counted = self.recounted(tree)
        return with_own_weights(tree, counted) or (tree if tree.training else counted)

    def recounted(self, tree: Tree) -> Tree:
        """The same splits and predictions, with each of these rows counted once."""
        if id(tree) not in self._recounted:
            self._recounted[id(tree)] = self.filled(tree, renew=False)
        return self._recounted[id(tree)]

    def filled(self, tree: Tree, renew: bool, weights: NDArray[Any] | None = None) -> Tree:
        """The same splits with the statistics of these rows and, if they are to `renew` them, their answers."""
        rows = self.rows(tree)
        check_codes(tree, rows.columns)
        typer = ColumnTyper(rows.table, self.reading)
        knowing, columns = with_new_categories(tree, rows, typer)
        counted = recount(knowing, columns, rows.count, rows.truth, rows.classes, renew, weights)
        target = tree.target or (rows.target_name if self._y is None else None)
        counted = structs.replace(with_notations(counted, rows, typer), target=target)
        # Renewed answers are those of the rows, and no longer another model's or a library's constrained ones.
        origin = counted.origin and structs.replace(counted.origin, values=None)
        return structs.replace(counted, mimics=None, origin=origin) if renew else counted

    def _recounted_at(self, tree: Tree, some: NDArray[np.intp]) -> Tree:
        rows = self.rows(tree)
        if len(some) == rows.count:
            return self.recounted(tree)
        columns = {name: values[some] for name, values in rows.columns.items()}
        return recount(tree, columns, len(some), rows.truth[some], rows.classes)

    def audit(self, tree: Tree) -> SplitAudit:
        """The tree and these rows, set up so that the learner can score the columns at any node again.

        A tree from elsewhere is set against every column of the table, and a learned one against those it was given.
        """
        examples = self.examples(tree)
        relation = self.relation(tree, examples)
        counted = (
            tree if relation in ("training", "by-hand", "classes-only") and not tree.recounted else self.recounted(tree)
        )
        rows = self.rows(tree)
        weights = self._weights if self._weights is not None else tree.training and tree.training.weights
        further = FurtherColumns(tree, rows, self.reading, weights if isinstance(weights, str) else None)
        if tree.training:
            return SplitAudit(tree, examples, relation, counted, further.names())
        columns, unscored = further.among(examples.features)
        own = counted.features_by_name()
        new = (Feature(one.name, one.kind, (), one.notation) for one in columns if one.name not in own)
        counted = structs.replace(counted, features=(*counted.features, *new))
        return SplitAudit(tree, replace(examples, features=columns), relation, counted, unscored)

    @overload
    def predictions(self, model: Tree, labelled: bool = False) -> Predictions: ...
    @overload
    def predictions(self, model: Ensemble, labelled: bool = False) -> EnsemblePredictions: ...
    def predictions(self, model: Tree | Ensemble, labelled: bool = False) -> Predictions | EnsemblePredictions:
        rows = self.rows(stand_in(model), labelled)
        return predictions_of(model, rows.columns, rows.count)

    def scores(self, model: Tree | Ensemble) -> Scores:
        """How well the tree, or the whole ensemble, predicts these rows, each counted once."""
        tree = stand_in(model)
        if not outcome_of(tree).is_prediction:
            raise ModelError(
                "this tree is one term in a booster's sum, so it has no accuracy of its own; "
                f"score the whole model, or render the tree with {option('data', ...)} to see how rows fall through it"
            )
        if not outcome_of(tree).has_answers:
            raise ModelError("this tree gives only medians, and no risks to score; recount it with a table first")
        rows = self.rows(tree)
        found = self.predictions(model, labelled=True)
        return scores_of(outcome_of(with_classes(tree, rows.classes)).target, rows.truth, found)

    def quartiles(self, tree: Tree) -> Quartiles:
        rows = self.rows(tree)
        return distributions_of(tree, rows.columns, rows.truth).quartiles()

    def distributions(self, tree: Tree) -> Distributions:
        rows = self.rows(tree)
        return distributions_of(self.counted(tree), rows.columns, rows.truth)

    def _renamed(self, tree: Tree) -> Tree:
        """The tree with the names that `rename` gives its classes, since a target may hold those too."""
        if not self._rename or tree.class_names:
            return tree
        shown = DisplayNames.of(tree, self._rename)
        names = tuple(map(shown.label, tree.classes))
        is_usable = names != tree.shown_classes() and len(set(names)) == len(names)
        return structs.replace(tree, class_names=names) if is_usable else tree

    def row_weights(self, tree: Tree) -> Any:
        """Those given, or else the column that the tree was learned with, if the table has it."""
        raw, given, rows = self.raw, self._weights, self.rows(tree)
        if given is None:
            given = tree.training and tree.training.weights
            if not isinstance(given, str) or self._names.find(given) is None:
                return None
        if isinstance(given, str):
            column = raw.columns[self._names.require(given, " (the weights)")]
        else:
            column = from_values("weights", given)
        if len(column.values) != raw.rows:
            raise TableError(f"weights has {len(column.values):,} values, and {raw.source} has {raw.rows:,} rows")
        values = ColumnTyper(raw, self.reading).measured(column, "numeric").values
        values = values if rows.kept is None else values[rows.kept]
        if not (np.isfinite(values) & (values >= 0)).all():
            raise TableError(f"{column.name!r} has an empty or negative cell; a weight must be a number, 0 or more")
        return values


def predictions_of(model: Tree | Ensemble, columns: Columns, rows: int) -> Predictions | EnsemblePredictions:
    return (
        tree_predictions(model, columns, rows)
        if isinstance(model, Tree)
        else ensemble_predictions(model, columns, rows)
    )


def other_table(model: Tree | Ensemble, options: Options, given: object, is_weighted: bool = False) -> Dataset:
    """A call's second table, which is given alone or paired with its targets, read as the first is.

    If it `is_weighted`, it has the column of weights that was named for the first.
    """
    if isinstance(given, Dataset):
        return given
    tables = options.tables
    table, y = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    # A model that knows its target's name finds it. Another takes the name that was given for the first table.
    named = tables.y if isinstance(tables.y, str) else tables.target
    target = named if y is None and not stand_in(model).target else None
    has_weights = is_weighted and (isinstance(tables.weights, str) or tables.data is None)
    weights = tables.weights if has_weights else None
    return Dataset([model], options.with_tables(data=table, y=y, target=target, weights=weights))


@contextmanager
def in_table(role: str) -> Iterator[None]:
    """Says of a table's fault that it is in the call's test or validation table."""
    try:
        yield
    except TableError as cause:
        raise TableError(f"in the {role} table: {cause}") from cause


def read_validation(options: Options) -> Validation | None:
    """What reads the option `validation` for each tree that the learner prunes."""

    def read(tree: Tree) -> tuple[Columns, Any]:
        with in_table("validation"):
            rows = other_table(tree, options, options.tables.validation).rows(tree)
        return rows.columns, rows.truth

    return None if options.tables.validation is None else read
