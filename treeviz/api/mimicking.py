"""Learning one small tree from another model's predictions."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs

from treeviz.dataset.mimicked import Mimicked
from treeviz.errors import OptionError, listing
from treeviz.model.origin import Mimicry
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.declarations import Options
from treeviz.options.reading import reading
from treeviz.options.spelling import option

if TYPE_CHECKING:
    from treeviz.analysis.cross_validation import CrossValidation
    from treeviz.analysis.training_run import TrainingRun

# As many leaves as a page's width holds, and enough folds that each tree sees most of the rows.
LEAVES, FOLDS = 8, 5


class Mimicking:
    """The `y` and the `options` with which `fit` learns from a model's predictions."""

    def __init__(self, table: object, y: object, options: Options) -> None:
        if isinstance(y, str):
            y, options = None, {"target": y, **options}
        validation = options.get("validation")
        if y is not None or (isinstance(validation, tuple) and len(validation) == 2):
            raise OptionError(f"{option('mimic')} takes the targets from the model, so give each table without its y")
        self._model = model = Mimicked(options)
        self.y, unused = model.predicted(table)
        ignored, weights = reading(**options).ignore, options.get("weights")
        unused = tuple(name for name in unused if name not in (*ignored, weights if isinstance(weights, str) else None))
        if unused:
            note(f"left out {listing(unused)}, which {model.name} does not take")
        usual: dict[str, Any] = {"task": model.task, "target": model.target or "prediction"}
        if not options.keys() & {"max_depth", "max_leaves"}:
            usual["max_leaves"] = LEAVES
        if not options.keys() & {"criterion", "confidence"}:
            usual["algorithm"] = "cart"
        self.options = {name: own for name, own in usual.items() if own} | {**options, "ignore": (*ignored, *unused)}
        if validation is not None:
            self.options["validation"] = validation, model.predicted(validation).values

    def held_out(self, run: "TrainingRun") -> "CrossValidation | None":
        """None for a table too small to hold rows out of."""
        weights = run.examples.weights
        rows = len(run.examples.target.values) if weights is None else int((weights > 0).sum())
        if run.asked.cv or run.asked.alpha == "cv":
            return run.cross_validate()
        return replace(run, asked=replace(run.asked, cv=min(FOLDS, rows))).cross_validate() if rows > 1 else None

    def marked(self, tree: Tree, tested: "CrossValidation | None") -> Tree:
        """The tree with whose answers it gives, and how well."""
        record = Mimicry(self._model.name)
        if tested:
            agreement = tested.pooled.headline
            record = Mimicry(self._model.name, agreement, tested.folds, len(tested.actual))
        names = self._model.class_names(tree.classes)
        return structs.replace(tree, target=self._model.target, class_names=names, mimics=record)
