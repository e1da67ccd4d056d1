"""Learning a tree from a table, and estimating how well it will do."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

from treeviz.api.tree import Tree
from treeviz.options.declarations import Option, Options, public, warn_unused
from treeviz.options.learning import FitOptions, learning
from treeviz.options.naming import OutputIndex, TrustPickle
from treeviz.options.reading import Labels, Table, reading
from treeviz.options.spelling import option
from treeviz.options.values import File

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.analysis.cross_validation import CrossValidation
    from treeviz.analysis.pruning_curve import PruningCurve
    from treeviz.analysis.training_run import TrainingRun


class FittedTree(Tree):
    """A tree fresh from `fit`."""

    # The result of the cross-validation that `cv` asked for. It is not saved in model.json.
    cv: "CrossValidation | None" = None
    # The predictions that `mimic` gave for the table, to pass as `y` with it. They are not saved either.
    mimicked: "NDArray[Any] | None" = None

    @property
    def agreement(self) -> float | None:
        """Under `mimic`, the share of held-out rows that get the model's class; for numbers, R² against the model."""
        return self.model.mimics.agreement if self.model.mimics else None

    def summary(self) -> str:
        """The algorithm and the tree's size, in a line."""
        from treeviz.learn.plan import summary

        return summary(self.model)


class MimicOptions(FitOptions, total=False):
    mimic: Annotated[
        object,
        Option(
            "Learn a small tree from this model's predictions: a model's file or, in Python, anything with predict.",
            File("MODEL"),
        ),
    ]
    output_index: OutputIndex
    trust_pickle: TrustPickle


@public()
def fit(table: Table, y: Labels = None, **options: Unpack[MimicOptions]) -> FittedTree:
    """Learn a decision tree with ID3, C4.5 or CART. With `cv`, the tree's `cv` says how well it does on new rows."""
    if "mimic" in options:
        return _mimic(table, y, options)
    warn_unused([name for name in ("output_index", "trust_pickle") if name in options], f"without {option('mimic')}")
    if options.get("seed") and "cv" not in options and options.get("alpha") != "cv":
        warn_unused(["seed"], f"without {option('cv')}, since growing a tree is never random")
    run = _run(table, y, options)
    tested = run.cross_validate() if "cv" in options else None
    tree = FittedTree(run.fit(), [table, options.get("validation")])
    tree.cv = tested
    return tree


def _mimic(table: object, y: object, options: Options) -> FittedTree:
    from treeviz.api.mimicking import Mimicking

    mimicking = Mimicking(table, y, options)
    run = _run(table, mimicking.y, mimicking.options)
    tested = mimicking.held_out(run)
    tree = FittedTree(mimicking.marked(run.fit(), tested), [table, options.get("validation"), options["mimic"]])
    tree.cv = tested if "cv" in options else None
    tree.mimicked = mimicking.y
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
    weighing = weights if isinstance(weights, str) else weights is not None
    return TrainingRun(examples, asked, weighing, read_validation(options), options.get("frequency"))
