"""Learning a tree from a table, and estimating how well it will do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from msgspec.structs import replace

from treeviz import notes
from treeviz.analysis import cross_validation
from treeviz.analysis import pruning_curve as curves
from treeviz.analysis.cross_validation import CrossValidation
from treeviz.api.tree import Tree
from treeviz.dataset.rows import read_rows
from treeviz.errors import OptionError, TableError, listing
from treeviz.learn import plan as learning
from treeviz.learn.data import Data
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.learner import Learner, Report, Validation
from treeviz.learn.segments import Array
from treeviz.learn.workers import Workers
from treeviz.model import tree as model
from treeviz.model.routing import Columns
from treeviz.options import reading as tables
from treeviz.tables.examples import read_examples
from treeviz.tables.table import Examples


class FittedTree(Tree):
    """A tree fresh from `fit`."""

    # The result of the cross-validation that `cv` asked for. It is not saved with the tree.
    cv: CrossValidation | None = None

    def summary(self) -> str:
        """The algorithm and the tree's size, in a line."""
        assert self.model.training is not None
        leaves = sum(not node.children for node in self.model.nodes)
        size = f"{leaves:,} leaves, depth {self.depth}" if leaves > 1 else "a single leaf"
        if leaves == 1 and self.model.nodes[0].pruning == "cut":
            size += ", since pruning cut every split; --no-prune keeps them"
        return f"learned with {learning.NAMES[self.model.training.algorithm]}: {size}"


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
    min_share: float | None = None,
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
        min_share: The same limit as a share of all the weight.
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
    job = read_job(**keywords, **reading)
    tested = job.cross_validate() if cv else None
    tree = job.fit()
    tree.cv = tested
    return tree


def cross_validate(table: Any, y: Any = None, **options: Any) -> CrossValidation:
    """Stratified, seeded cross-validation of `fit` with these options. `cv` is the number of folds, by default 10."""
    return read_job(table, y, **options).cross_validate()


def pruning_curve(table: Any, y: Any = None, **options: Any) -> curves.PruningCurve:
    """Training and held-out error at each size that the tree of `fit` could be pruned to, and at the size it is."""
    return read_job(table, y, **options).pruning_curve()


@dataclass(frozen=True)
class Job:
    """A table that has been read, and what is asked of the learner."""

    examples: Examples
    asked: learning.Options
    weights: str | bool = False  # as `Training.weights`
    validation: Validation | None = None

    def fit(self) -> FittedTree:
        with self._started("Learning") as (learner, data, report):
            tree = learner.learn(data, report)
        assert tree.training is not None
        return FittedTree(replace(tree, training=replace(tree.training, fingerprint=fingerprint(self.examples))))

    def cross_validate(self) -> CrossValidation:
        with self._started("Cross-validating") as (learner, data, report):
            return cross_validation.cross_validate(learner, data, self._folds(data), self.asked.seed, report)

    def pruning_curve(self) -> curves.PruningCurve:
        with self._started("Cross-validating") as (learner, data, report):
            return curves.pruning_curve(learner, data, self._folds(data), self.asked.seed, report)

    def _folds(self, data: Data) -> int:
        return self.asked.cv or max(2, min(learning.FOLDS, len(data.rows)))

    @contextmanager
    def _started(self, doing: str) -> Iterator[tuple[Learner, Data, Report]]:
        target = self.examples.target
        training = learning.plan(self.asked, target.name, target.kind != "categorical", self.validation is not None)
        with Workers(self.asked.threads) as workers, notes.progress(doing, 1) as report:
            learner = Learner(self.examples, replace(training, weights=self.weights), workers, self.validation)
            yield learner, learner.prepare(), report


def read_job(
    table: Any,
    y: Any = None,
    *,
    target: str | None = None,
    task: str | None = None,
    weights: Any = None,
    validation: Any = None,
    **keywords: Any,
) -> Job:
    """Check the arguments of `fit`, and read its table."""
    asked = learning.options(**{key: keywords.pop(key) for key in keywords.keys() & learning.KEYWORDS})
    _check_known(keywords)
    if task is None and asked.criterion == "squared-error":
        task = "regression"
    examples = read_examples(table, y, target=target, weights=weights, task=task, reading=tables.reading(**keywords))
    weighing = weights if isinstance(weights, str) else weights is not None
    return Job(examples, asked, weighing, read_validation(validation, keywords))


def _check_known(keywords: Mapping[str, Any]) -> None:
    known = ("target", "task", "weights", "validation", *learning.KEYWORDS, *tables.KEYWORDS)
    for key in keywords:
        if key not in known:
            close = get_close_matches(key, known, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the options are {listing(known, len(known))}"
            raise OptionError(f"there is no option {key!r}; {mend}")


def read_validation(source: Any, reading: Mapping[str, Any]) -> Validation | None:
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
