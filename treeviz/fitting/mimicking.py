"""Learning one small tree from another model's predictions."""

from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from treeviz.dataset.mimicked import Mimicked
from treeviz.errors import OptionError, listing
from treeviz.model.origin import Mimicry
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.given import Options
from treeviz.options.spelling import option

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
        self.y, unused = model.predicted(tables.data)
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

    def held_out(self, run: "TrainingRun") -> "CrossValidation | None":
        """None for a table too small to hold rows out of."""
        weights = run.examples.weights
        rows = len(run.examples.target.values) if weights is None else int((weights > 0).sum())
        if run.asked.cv or run.asked.is_sized_by_folds:
            return run.cross_validate()
        return (
            replace(run, asked=structs.replace(run.asked, cv=min(FOLDS, rows))).cross_validate() if rows > 1 else None
        )

    def marked(self, tree: Tree, tested: "CrossValidation | None") -> Tree:
        """The tree with whose answers it gives, and how well."""
        record = Mimicry(self._model.name)
        if tested:
            agreement = tested.pooled.headline
            record = Mimicry(self._model.name, agreement, tested.folds, len(tested.actual))
        names = self._model.class_names(tree.classes)
        return structs.replace(tree, target=self._model.target, class_names=names, mimics=record)
