"""Learning a tree from a table, and estimating how well it will do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from treeviz import notes
from treeviz.analysis import cross_validation
from treeviz.analysis import pruning_curve as curves
from treeviz.analysis.cross_validation import CrossValidation
from treeviz.learn.data import Data
from treeviz.learn.details import with_details
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.learner import Learner, Report, Validation
from treeviz.learn.plan import FOLDS, plan, with_own_names
from treeviz.learn.workers import Workers
from treeviz.model.training import HeldOutShares
from treeviz.model.tree import Tree
from treeviz.options.learning import Learning
from treeviz.tables.table import Examples


@dataclass(frozen=True)
class TrainingRun:
    """A table that has been read, and what is asked of the learner."""

    examples: Examples
    asked: Learning
    weights: str | bool = False  # as `Training.weights`
    validation: Validation | None = None
    frequency: str | None = None
    held_out: HeldOutShares | None = None  # what was taken from the table to leave `examples`

    def fit(self) -> Tree:
        with self._started("Learning") as (learner, data, report):
            tree = with_details(learner.learn(data, report), data)
        assert tree.training is not None
        return replace(tree, training=replace(tree.training, fingerprint=fingerprint(self.examples)))

    def cross_validate(self) -> CrossValidation:
        with self._started("Cross-validating") as (learner, data, report):
            return cross_validation.cross_validate(learner, data, self._folds(data), self.asked.seed, report)

    def pruning_curve(self, marked: Tree | None = None) -> curves.PruningCurve:
        with self._started("Cross-validating") as (learner, data, report):
            return curves.pruning_curve(learner, data, self._folds(data), self.asked.seed, report, marked)

    def _folds(self, data: Data) -> int:
        return self.asked.cv or max(2, min(FOLDS, len(data.rows)))

    @contextmanager
    def _started(self, doing: str) -> Iterator[tuple[Learner, Data, Report]]:
        target = self.examples.target
        asked = with_own_names(self.asked, self.examples)
        training = plan(asked, target, self.validation is not None)
        with Workers(self.asked.threads) as workers, notes.progress(doing, 1) as report:
            training = replace(training, weights=self.weights, frequency=self.frequency, held_out=self.held_out)
            training = replace(training, time=target.as_target().time, exposure=target.as_target().exposure)
            learner = Learner(self.examples, training, workers, self.validation)
            data = learner.prepare()
            if weightless := len(data.y) - len(data.rows):
                notes.note(f"left out {weightless:,} {'row' if weightless == 1 else 'rows'} with a weight of zero")
            yield learner, data, report
