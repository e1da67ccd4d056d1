"""The kinds of outcome, by the name that model.json gives each."""

from treeviz.model.tree import Tree
from treeviz.outcomes.booster import BoosterScores
from treeviz.outcomes.classes.outcome import Classes
from treeviz.outcomes.effects import Effects, Policy
from treeviz.outcomes.medians.outcome import Medians
from treeviz.outcomes.numbers.outcome import Numbers
from treeviz.outcomes.outcome import Outcome
from treeviz.outcomes.rates.outcome import Rates
from treeviz.outcomes.survival.outcome import SurvivalTimes

KINDS: dict[str, type[Outcome]] = {
    "classification": Classes,
    "regression": Numbers,
    "survival": SurvivalTimes,
    "effect": Effects,
    "policy": Policy,
    "score": BoosterScores,
}
# A regression tree answers with something other than means if it has one of these criteria, by any library's name.
REGRESSIONS: dict[str | None, type[Outcome]] = {
    "poisson": Rates,
    "absolute-error": Medians,
    "absolute_error": Medians,
    "mae": Medians,
}


def outcome_of(tree: Tree) -> Outcome:
    return tree.cached(_outcome)


def _outcome(tree: Tree) -> Outcome:
    source = tree.training or tree.origin
    if tree.task == "regression" and source and source.criterion in REGRESSIONS:
        return REGRESSIONS[source.criterion](tree)
    return KINDS[tree.task](tree)
