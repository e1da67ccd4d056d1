"""The kinds of outcome, by the name that model.json gives each."""

from treeviz.model.tree import Tree
from treeviz.outcomes.booster import BoosterScores
from treeviz.outcomes.classes.outcome import Classes
from treeviz.outcomes.numbers.outcome import Numbers
from treeviz.outcomes.outcome import Outcome

KINDS: dict[str, type[Outcome]] = {"classification": Classes, "regression": Numbers, "score": BoosterScores}


def outcome_of(tree: Tree) -> Outcome:
    return tree.cached(KINDS[tree.task])
