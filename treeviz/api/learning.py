"""Learning a tree from a table, and estimating how well it will do."""

from typing import TYPE_CHECKING, Any, Unpack

from treeviz.api.tree import Tree
from treeviz.options.commands import FIT, TRAIN
from treeviz.options.declarations import public
from treeviz.options.given import Options
from treeviz.options.reading import Labels, Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from treeviz.analysis.cross_validation import CrossValidation
    from treeviz.analysis.pruning_curve import PruningCurve
    from treeviz.api import keywords
    from treeviz.reports.score import ScoreReport


class FittedTree(Tree):
    """A tree fresh from `fit`."""

    # The result of the cross-validation that `cv` asked for. It is not saved in model.json.
    cv: "CrossValidation | None" = None
    # The scores on the rows that `test` gave or held out. They are not saved either.
    test: "ScoreReport | None" = None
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


@public(FIT)
def fit(table: Table, y: Labels = None, **options: "Unpack[keywords.FitKeywords]") -> FittedTree:
    """Learn a decision tree from a table. With `cv` or `test`, the tree's `cv` or `test` says how well it does."""
    from treeviz.fitting.runs import fit

    given = Options.of(options, data=table, y=y)
    fitted = fit(given)
    tree = FittedTree(fitted.tree, [table, options.get("validation"), options.get("test"), options.get("mimic")])
    tree.cv, tree.mimicked = fitted.cv, fitted.mimicked
    if given.tables.test is not None:
        from treeviz.reports.score import test_scores

        tree.test = test_scores(tree.model, given if tree.mimicked is None else given.with_tables(y=tree.mimicked))
    return tree


@public(TRAIN)
def cross_validate(table: Table, y: Labels = None, **options: "Unpack[keywords.TrainKeywords]") -> "CrossValidation":
    """Stratified, seeded cross-validation of `fit` with these options."""
    from treeviz.fitting.runs import training_run

    return training_run(Options.of(options, data=table, y=y)).cross_validate()


@public(TRAIN)
def pruning_curve(table: Table, y: Labels = None, **options: "Unpack[keywords.TrainKeywords]") -> "PruningCurve":
    """Training and held-out error at each size that the tree of `fit` could be pruned to, and at the size it is."""
    from treeviz.fitting.runs import training_run

    return training_run(Options.of(options, data=table, y=y)).pruning_curve()
