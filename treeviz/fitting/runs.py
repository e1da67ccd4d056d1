"""Reading a call's table for the learner, and learning from it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.analysis.cross_validation import CrossValidation
from treeviz.analysis.training_run import TrainingRun
from treeviz.dataset.dataset import read_validation
from treeviz.fitting.advice import advise
from treeviz.learn.data import prepare
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.holding_out import parts_of
from treeviz.model.columns import Columns
from treeviz.model.training import HeldOutShares
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.tables.examples import read_examples
from treeviz.tables.table import Examples


class Fitted(NamedTuple):
    tree: Tree
    # Only if the option `cv` asked for it.
    cv: CrossValidation | None
    # The predictions that were learned from, under the option `mimic`.
    mimicked: NDArray[Any] | None = None


def fit(options: Options) -> Fitted:
    asked = options.learning
    if asked.mimic is not None:
        return _mimic(options)
    options.warn_unused(["output_index", "trust_pickle"], f"without {option('mimic')}")
    if asked.seed and asked.cv is None and not asked.is_sized_by_folds and not _shares(options):
        options.warn_unused(["seed"], f"without {option('cv')} or a held-out share, since growth is never random")
    run = training_run(options)
    tested = run.cross_validate() if asked.cv else None
    tree = run.fit()
    advise(tree, run.examples, options)
    return Fitted(tree, tested)


def _mimic(options: Options) -> Fitted:
    from treeviz.fitting.mimicking import Mimicking

    mimicking = Mimicking(options)
    run = training_run(mimicking.options, mimicking.with_probabilities)
    tested = mimicking.held_out(run)
    return Fitted(
        mimicking.marked(run.fit(), run.examples, tested), tested if options.learning.cv else None, mimicking.y
    )


def training_run(options: Options, complete: Callable[[Examples], Examples] | None = None) -> TrainingRun:
    """`complete` adds to the rows what is not in the table."""
    tables, asked = options.tables, options.learning
    examples = read_examples(
        tables.data,
        tables.y,
        target=tables.target,
        weights=tables.weights,
        task=tables.task,
        time=tables.time,
        exposure=tables.exposure,
        criterion=asked.criterion,
        reading=options.reading,
    )
    examples = complete(examples) if complete else examples
    weights = tables.weights if isinstance(tables.weights, str) else tables.weights is not None
    validation = read_validation(options)
    if shares := _shares(options):
        shares = replace(shares, fingerprint=fingerprint(examples))
        parts = parts_of(examples, shares)
        held = " and ".join(f"{len(rows):,} {part} rows" for part, rows in parts.items() if part != "training")
        note(f"held out {held}, and learned from the other {len(parts['training']):,}")
        if "validation" in parts:
            validation = partial(_as_tree_takes, examples.at(parts["validation"]))
        examples = examples.at(parts["training"])
    return TrainingRun(examples, asked, weights, validation, options.reading.frequency, held_out=shares)


def _shares(options: Options) -> HeldOutShares | None:
    tables = options.tables
    test, validation = (given if isinstance(given, float) else 0.0 for given in (tables.test, tables.validation))
    return HeldOutShares(test, validation, options.learning.seed) if test or validation else None


def _as_tree_takes(examples: Examples, tree: Tree) -> tuple[Columns, Any]:
    """The columns and targets of rows that come from the tree's own table, and so have its codes."""
    assert tree.training is not None
    targets = prepare(Examples((), examples.target), replace(tree.training, class_weight=None)).y
    return {column.name: column.values for column in examples.features}, targets
