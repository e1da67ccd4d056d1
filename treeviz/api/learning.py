"""Learning a tree from a table, and estimating how well it will do."""

from typing import TYPE_CHECKING, Unpack

from treeviz.api.tree import Tree
from treeviz.options.declarations import Options, public, warn_unused
from treeviz.options.learning import FitOptions, learning
from treeviz.options.reading import Labels, Table, reading
from treeviz.options.spelling import option

if TYPE_CHECKING:
    from treeviz.analysis.cross_validation import CrossValidation
    from treeviz.analysis.pruning_curve import PruningCurve
    from treeviz.analysis.training_run import TrainingRun


class FittedTree(Tree):
    """A tree fresh from `fit`."""

    # The result of the cross-validation that `cv` asked for. It is not saved in model.json.
    cv: "CrossValidation | None" = None

    def summary(self) -> str:
        """The algorithm and the tree's size, in a line."""
        from treeviz.learn.plan import summary

        return summary(self.model)


@public()
def fit(table: Table, y: Labels = None, **options: Unpack[FitOptions]) -> FittedTree:
    """Learn a decision tree with ID3, C4.5 or CART. With `cv`, the tree's `cv` says how well it does on new rows."""
    if options.get("seed") and "cv" not in options and options.get("alpha") != "cv":
        warn_unused(["seed"], f"without {option('cv')}, since growing a tree is never random")
    run = _run(table, y, options)
    tested = run.cross_validate() if "cv" in options else None
    tree = FittedTree(run.fit(), [table, options.get("validation")])
    tree.cv = tested
    return tree


@public()
def cross_validate(table: Table, y: Labels = None, **options: Unpack[FitOptions]) -> "CrossValidation":
    """Stratified, seeded cross-validation of `fit` with these options."""
    return _run(table, y, options).cross_validate()


@public()
def pruning_curve(table: Table, y: Labels = None, **options: Unpack[FitOptions]) -> "PruningCurve":
    """Training and held-out error at each size that the tree of `fit` could be pruned to, and at the size it is."""
    return _run(table, y, options).pruning_curve()


def _run(table: object, y: object, options: Options) -> "TrainingRun":
    from treeviz.analysis.training_run import TrainingRun
    from treeviz.dataset.dataset import read_validation
    from treeviz.tables.examples import read_examples

    asked, target, weights = learning(**options), options.get("target"), options.get("weights")
    task = options.get("task", "regression" if asked.criterion == "squared-error" else None)
    examples = read_examples(table, y, target=target, weights=weights, task=task, reading=reading(**options))
    return TrainingRun(
        examples, asked, weights if isinstance(weights, str) else weights is not None, read_validation(options)
    )
