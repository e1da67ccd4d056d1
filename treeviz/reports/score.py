"""How well a tree, or a whole ensemble, predicts a table's target."""

from dataclasses import dataclass, replace

from treeviz.analysis.recount import with_classes
from treeviz.analysis.scoring import usual_event, with_event
from treeviz.dataset.dataset import Dataset, in_table, other_table, stand_in
from treeviz.dataset.events import given_event
from treeviz.dataset.parts import divided
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Label, Tree
from treeviz.notes import note
from treeviz.options.given import Options
from treeviz.outcomes.scores import Scores
from treeviz.reports.predictions import open_answering, whose_answers
from treeviz.reports.sections.scores import scores_text
from treeviz.wording.footnotes import edits
from treeviz.wording.nodes import Wording
from treeviz.wording.tailoring import tailored


@dataclass(frozen=True, repr=False)
class ScoreReport(Scores):
    """Scores that print as `treeviz score` does."""

    lang: str = "en"
    # What is printed for each of `classes`.
    class_names: tuple[str, ...] = ()
    text: str = ""

    def __repr__(self) -> str:
        return self.text


def score(source: object, options: Options) -> ScoreReport:
    model = open_answering(source, options)
    return _report(model, divided([model], options).to_score(), options)


def test_scores(tree: Tree, options: Options) -> ScoreReport:
    """On the rows that the option `test` gives or holds out."""
    if isinstance(options.tables.test, float):
        options = divided([tree], options).options
    with in_table("test"):
        report = _report(tree, other_table(tree, options, options.tables.test), options)
    if report.headline is not None:
        note(f"{report.headline_name} on the {report.rows:,} test rows: {report.headline:.3f}")
    return report


def _report(model: Tree | Ensemble, dataset: Dataset, options: Options) -> ScoreReport:
    style = options.style
    scores = dataset.scores(model)
    named = with_classes(stand_in(model), scores.classes)
    if scores.by_class:
        scores = _labelled(scores, named.labels())
        event = given_event(named, style)
        event = usual_event(stand_in(model).labels()) if event is None else event
        scores = scores if event is None else with_event(scores, event)
    else:
        options.warn_unused(["event"], "on a model that predicts no classes")
    wording = Wording(named, tailored(style, [named]))
    text = "\n\n".join(filter(None, [scores_text(scores, wording), whose_answers(model, wording), edits(wording)]))
    return ScoreReport(**vars(scores), lang=wording.lang, class_names=tuple(wording.classes), text=text)


def _labelled(scores: Scores, labels: tuple[Label, ...]) -> Scores:
    """The scores with the user's labels, where the model's classes are codes."""
    by_class = scores.by_class and dict(zip(labels, scores.by_class.values(), strict=True))
    class_auc = scores.class_auc and dict(zip(labels, scores.class_auc.values(), strict=True))
    return replace(scores, classes=labels, by_class=by_class, class_auc=class_auc)
