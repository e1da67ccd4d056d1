"""What the nodes of one tree of a booster say."""

from functools import cached_property
from typing import TYPE_CHECKING

from treeviz.outcomes.classes.outcome import Classes
from treeviz.outcomes.numbers.outcome import Numbers
from treeviz.outcomes.outcome import Importance, MeasureName, Outcome

if TYPE_CHECKING:
    from treeviz.outcomes.target import Target


class BoosterScores(Outcome):
    """A leaf holds a term of the booster's sum. The rows have the classes or numbers that the whole model predicts."""

    is_prediction = False
    heading = term = leaf_key = "score"
    scale = "diverging"

    @cached_property
    def _whole(self) -> Outcome:
        return Classes(self.tree) if self.tree.classes else Numbers(self.tree)

    @property
    def target(self) -> "Target":
        return self._whole.target

    @property
    def statistics(self) -> tuple[str, ...]:
        # Gradient boosters keep the variance of their residuals, whatever the target.
        return *self._whole.statistics, "sd", "error_reduction"

    @property
    def measures(self) -> tuple[MeasureName, ...]:
        return tuple(name for name in self._whole.measures if name != "accuracy")

    @property
    def importances(self) -> tuple[Importance, ...]:
        return self._whole.importances

    @property
    def caveat(self) -> str | None:
        return self._whole.caveat
