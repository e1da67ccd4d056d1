"""Learning a tree from a table, and estimating how well it will do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from msgspec.structs import replace

from treeviz import notes
from treeviz.analysis import cross_validation
from treeviz.analysis import pruning_curve as curves
from treeviz.analysis.cross_validation import CrossValidation
from treeviz.api.rows import read_rows
from treeviz.api.tree import Tree
from treeviz.errors import OptionError, TableError, listing
from treeviz.learn import options as learning
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.learner import Learner, Validation
from treeviz.learn.segments import Array
from treeviz.learn.workers import Workers
from treeviz.model import tree as model
from treeviz.model.routing import Columns
from treeviz.tables import options as tables
from treeviz.tables.examples import read_examples

TASKS = ("classification", "regression")


class FittedTree(Tree):
    """A tree fresh from `fit`."""

    # The result of the cross-validation that `cv` asked for. It is not saved with the tree.
    cv: CrossValidation | None = None


def fit(
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    task: Literal["classification", "regression"] | None = None,
    algorithm: str | None = None,
    criterion: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: float | None = None,
    min_gain: float | None = None,
    prune: bool = True,
    confidence: float | None = None,
    alpha: float | Literal["cv"] | None = None,
    validation: Any = None,
    weights: Any = None,
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
    cv: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> FittedTree:
    """Learn a decision tree.

    Args:
        table: A path, a pandas or polars frame, a dict of columns, an array or a list of rows.
        y: The target's values, if the table does not hold them.
        target: The column to predict; by default the last.
        task: Overrides the guess that text or a few whole numbers are classes.
        algorithm: "id3", "c45" or "cart". By default C4.5, or CART for a continuous target.
        criterion: "gain" or "gain-ratio" for ID3 and C4.5; "gini" or "entropy" for CART.
        max_depth: The most tests on the way to a leaf.
        max_leaves: The most leaves; the best splits are kept.
        min_leaf: The fewest rows in a leaf. C4.5 asks it of two branches of each split, and defaults to 2.
        min_gain: The least gain, or fall in Gini or variance, for which a node is split.
        prune: False keeps the tree as it grew.
        confidence: Of C4.5's pruning, by default 0.25; less prunes more.
        alpha: CART's price of a leaf, by default 1% of the root's impurity; "cv" chooses it by cross-validation.
        validation: A table, or a pair of table and target values, for reduced-error pruning in place of the usual.
        weights: A column's name, or a weight for each row.
        class_weight: "balanced", or a factor for each class.
        cv: Also cross-validate with this many folds. The result is the tree's `cv`.
        seed: Of the folds. Growing a tree is never random.
        threads: By default one for each core. The tree does not depend on it.
        **reading: How to read the table, such as `categorical` and `ignore`.
    """
    keywords = {key: value for key, value in locals().items() if key != "reading"}
    with _learner(**keywords, **reading) as (learner, asked):
        data, tested = learner.prepare(), None
        if asked.cv:
            with notes.progress("Cross-validating", 1) as report:
                tested = cross_validation.cross_validate(learner, data, asked.cv, asked.seed, report)
        with notes.progress("Learning", 1) as report:
            learned = learner.learn(data, report)
    assert learned.training is not None
    tree = FittedTree(replace(learned, training=replace(learned.training, fingerprint=fingerprint(learner.examples))))
    tree.cv = tested
    return tree


def cross_validate(table: Any, y: Any = None, **options: Any) -> CrossValidation:
    """Stratified, seeded cross-validation of `fit` with these options. `cv` is the number of folds, by default 10."""
    with _learner(table, y, **options) as (learner, asked), notes.progress("Cross-validating", 1) as report:
        data = learner.prepare()
        return cross_validation.cross_validate(learner, data, _folds(asked, len(data.rows)), asked.seed, report)


def pruning_curve(table: Any, y: Any = None, **options: Any) -> curves.PruningCurve:
    """Training and held-out error at each size that the tree of `fit` could be pruned to, and at the size it is."""
    with _learner(table, y, **options) as (learner, asked), notes.progress("Cross-validating", 1) as report:
        data = learner.prepare()
        return curves.pruning_curve(learner, data, _folds(asked, len(data.rows)), asked.seed, report)


def _folds(asked: learning.Options, rows: int) -> int:
    return asked.cv or max(2, min(learning.FOLDS, rows))


@contextmanager
def _learner(
    table: Any,
    y: Any,
    *,
    target: str | None = None,
    task: str | None = None,
    weights: Any = None,
    validation: Any = None,
    **keywords: Any,
) -> Iterator[tuple[Learner, learning.Options]]:
    asked = learning.options(**{key: keywords.pop(key) for key in keywords.keys() & learning.KEYWORDS})
    _check_known(keywords)
    if task not in (None, *TASKS):
        raise OptionError(f"task is {task!r}; it must be one of {listing(TASKS)}")
    if task is None and asked.criterion == "squared-error":
        task = "regression"
    examples = read_examples(table, y, target=target, weights=weights, task=task, reading=tables.reading(**keywords))
    training = learning.plan(asked, examples.target.name, examples.target.kind != "categorical", validation is not None)
    training = replace(training, weights=weights if isinstance(weights, str) else weights is not None)
    with Workers(asked.threads) as workers:
        yield Learner(examples, training, workers, _validation(validation, keywords)), asked


def _check_known(keywords: Mapping[str, Any]) -> None:
    known = ("target", "task", "weights", "validation", *learning.KEYWORDS, *tables.KEYWORDS)
    for key in keywords:
        if key not in known:
            from difflib import get_close_matches

            close = get_close_matches(key, known, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the options are {listing(known, len(known))}"
            raise OptionError(f"there is no option {key!r}; {mend}")


def _validation(source: Any, reading: Mapping[str, Any]) -> Validation | None:
    if source is None:
        return None
    table, y = source if isinstance(source, tuple) and len(source) == 2 else (source, None)

    def read(tree: model.Tree) -> tuple[Columns, Array]:
        try:
            rows = read_rows(tree, table, y, labelled=True, **reading)
        except TableError as cause:
            raise TableError(f"in the validation table: {cause}") from cause
        assert rows.target is not None
        return rows.columns, rows.target

    return read
