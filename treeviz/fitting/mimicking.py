"""Learning one small tree from another model's predictions."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from treeviz.analysis.recount import recount
from treeviz.dataset.mimicked import Mimicked
from treeviz.errors import OptionError, listing
from treeviz.learn.data import prepare
from treeviz.model.origin import Mimicry
from treeviz.model.training import find_class
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.sources import open_table
from treeviz.tables.table import Examples

if TYPE_CHECKING:
    from treeviz.analysis.cross_validation import CrossValidation
    from treeviz.analysis.training_run import TrainingRun

# As many leaves as a page's width holds, and enough folds that each tree sees most of the rows.
LEAVES, FOLDS = 8, 5


class Mimicking:
    """`y` has the model's predictions, and `options` are those with which the learner takes them."""

    def __init__(self, options: Options) -> None:
        tables, asked = options.tables, options.learning
        if isinstance(tables.y, str):
            tables = structs.replace(tables, y=None, target=tables.target or tables.y)
        if tables.y is not None or (isinstance(tables.validation, tuple) and len(tables.validation) == 2):
            raise OptionError(f"{option('mimic')} takes the targets from the model, so give each table without its y")
        self._model = model = Mimicked(structs.replace(options, tables=tables))
        self._predicted = model.predicted(tables.data)
        self.y, unused = self._predicted.values, self._predicted.unused
        ignored = options.reading.ignore
        apart = {*ignored, options.reading.frequency, tables.weights if isinstance(tables.weights, str) else None}
        unused = tuple(name for name in unused if name not in apart)
        if unused:
            note(f"left out {listing(unused)}, which {model.name} does not take")
        if asked.max_depth is None and asked.max_leaves is None:
            asked = structs.replace(asked, max_leaves=LEAVES)
        if asked.algorithm is None and asked.criterion is None and asked.confidence is None:
            asked = structs.replace(asked, algorithm="cart")
        tables = structs.replace(tables, y=self.y, task=tables.task or model.task, target=model.target or "prediction")
        if tables.validation is not None and not isinstance(tables.validation, float):
            tables = structs.replace(tables, validation=(tables.validation, model.predicted(tables.validation).values))
        reading = replace(options.reading, ignore=(*ignored, *unused))
        self.options = structs.replace(options, tables=tables, learning=asked, reading=reading)

    def with_probabilities(self, examples: Examples) -> Examples:
        """The examples with the model's probabilities, if these say more than its classes do.

        A class that it never predicts then becomes one of the target's all the same.
        """
        proba, classes, target = self._predicted.proba, self._predicted.classes, examples.target
        # A test of significance counts cases, and a probability is none.
        is_tested = self.options.learning.algorithm in ("ctree", "chaid")
        if proba is None or is_tested or target.kind != "categorical" or np.isin(proba, (0, 1)).all():
            return examples
        proba = proba[~np.isnan(proba).any(axis=1)]
        if self.options.reading.frequency:
            proba = proba[self._cases()]
        places = [find_class(name, classes) for name in target.categories]
        if None in places or len(proba) != len(target.values):
            return examples
        others = [at for at in range(len(classes)) if at not in places]
        labels = (*(target.labels or target.categories), *(classes[at] for at in others))
        target = replace(target, categories=(*target.categories, *map(str, labels[len(places) :])), labels=labels)
        return replace(examples, target=target, proba=proba[:, [*places, *others]])

    def _cases(self) -> NDArray[np.intp]:
        reading = self.options.reading
        rows = ChosenColumns(open_table(self.options.tables.data, reading), reading).cases()
        assert rows is not None
        return rows

    def held_out(self, run: "TrainingRun") -> "CrossValidation | None":
        """None for a table too small to hold rows out of."""
        weights = run.examples.weights
        rows = len(run.examples.target.values) if weights is None else int((weights > 0).sum())
        if run.asked.cv or run.asked.is_sized_by_folds:
            return run.cross_validate()
        return (
            replace(run, asked=structs.replace(run.asked, cv=min(FOLDS, rows))).cross_validate() if rows > 1 else None
        )

    def marked(self, tree: Tree, examples: Examples, tested: "CrossValidation | None") -> Tree:
        """The tree with whose answers it gives, and how well."""
        record = Mimicry(self._model.name, by_probability=examples.proba is not None)
        if tested:
            record = structs.replace(
                record, agreement=tested.pooled.headline, folds=tested.folds, rows=len(tested.actual)
            )
        if record.by_probability:
            tree = _with_answers_counted(tree, examples)
        names = self._model.class_names(tree.classes)
        return structs.replace(tree, target=self._model.target, class_names=names, mimics=record)


def _with_answers_counted(tree: Tree, examples: Examples) -> Tree:
    """A tree of probabilities, which it keeps, with the counts of the classes that the model predicts."""
    assert tree.training is not None
    data = prepare(examples, tree.training)
    columns = {column.name: column.values[data.rows] for column in data.features}
    weights = None if data.weights is None else data.weights[data.rows] / data.scale
    counted = recount(tree, columns, len(data.rows), data.y[data.rows], tree.classes, weights=weights)
    return structs.replace(counted, recounted=False)
