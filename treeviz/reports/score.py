"""How well a tree predicts a table's target."""

from dataclasses import dataclass, replace

from treeviz.analysis.recount import with_classes
from treeviz.analysis.scores import Scores
from treeviz.dataset.dataset import Dataset, stand_in
from treeviz.importers.opening import open_whole
from treeviz.options.declarations import Options
from treeviz.reports.sections.scores import scores_text
from treeviz.wording.nodes import language


@dataclass(frozen=True, repr=False)
class ScoreReport(Scores):
    """Scores that print as `treeviz score` does."""

    lang: str = "en"
    # What is printed for each of `classes`.
    class_names: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return scores_text(replace(self, classes=self.class_names), self.lang)


def score(source: object, options: Options) -> ScoreReport:
    model = open_whole(source, options)
    tree, scores = stand_in(model), Dataset([model], options).scores(model)
    named = with_classes(tree, scores.classes)
    if scores.by_class:
        by_class = dict(zip(named.labels(), scores.by_class.values(), strict=True))
        scores = replace(scores, classes=named.labels(), by_class=by_class)
    return ScoreReport(**vars(scores), lang=options.get("lang") or language(tree), class_names=named.shown_classes())
