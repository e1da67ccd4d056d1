"""Reading a call's table for the learner, and learning from it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from treeviz.analysis.cross_validation import CrossValidation
from treeviz.analysis.training_run import TrainingRun
from treeviz.dataset.dataset import read_validation
from treeviz.model.tree import Tree
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.numbers.target import NumberTarget
from treeviz.tables.examples import read_examples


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
    if asked.seed and asked.cv is None and asked.alpha != "cv":
        options.warn_unused(["seed"], f"without {option('cv')}, since growing a tree is never random")
    run = training_run(options)
    tested = run.cross_validate() if asked.cv else None
    return Fitted(run.fit(), tested)


def _mimic(options: Options) -> Fitted:
    from treeviz.fitting.mimicking import Mimicking

    mimicking = Mimicking(options)
    run = training_run(mimicking.options)
    tested = mimicking.held_out(run)
    return Fitted(mimicking.marked(run.fit(), tested), tested if options.learning.cv else None, mimicking.y)


def training_run(options: Options) -> TrainingRun:
    tables, asked = options.tables, options.learning
    implied = NumberTarget.task if asked.criterion in NumberTarget.criteria else None
    examples = read_examples(
        tables.data,
        tables.y,
        target=tables.target,
        weights=tables.weights,
        task=tables.task or implied,
        reading=options.reading,
    )
    weights = tables.weights if isinstance(tables.weights, str) else tables.weights is not None
    return TrainingRun(examples, asked, weights, read_validation(options), options.reading.frequency)
