"""How well a tree predicts a table's target."""

from dataclasses import dataclass

from treeviz.analysis.scores import Scores
from treeviz.dataset.dataset import Dataset
from treeviz.importers.opening import open_tree
from treeviz.options.declarations import Options
from treeviz.reports.sections.scores import scores_text
from treeviz.wording.nodes import language


@dataclass(frozen=True, repr=False)
class ScoreReport(Scores):
    """Scores that print as `treeviz score` does."""

    lang: str = "en"

    def __repr__(self) -> str:
        return scores_text(self, self.lang)


def score(source: object, options: Options) -> ScoreReport:
    tree = open_tree(source, options)
    return ScoreReport(**vars(Dataset([tree], options).scores(tree)), lang=options.get("lang") or language(tree))
