"""All the scores of a model on some rows, with their intervals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from treeviz.analysis.intervals import Estimate, wilson
from treeviz.analysis.predictions import RowAnswers
from treeviz.analysis.probabilities import Forecasts, Probabilities, probabilities_of
from treeviz.model.segments import Array
from treeviz.model.tree import Label
from treeviz.outcomes.scores import Scores
from treeviz.outcomes.target import Target


def scores_of(target: Target, truth: Array, found: RowAnswers) -> Scores:
    """How well these answers match the truth, with each row counted once."""
    return completed(target.scores(truth, found.row_answers()), truth, probabilities_of(found))


def completed(scores: Scores, truth: Array, probabilities: Probabilities | None) -> Scores:
    """The scores of the answers, joined by those of the probabilities if every row has some."""
    if scores.correct is None:
        return scores
    scores = replace(scores, **_ends("accuracy", wilson(scores.correct, scores.rows, scores.rows)))
    if probabilities is None or (forecasts := Forecasts(probabilities, truth)).unanswered:
        return scores
    figures = _fields("brier", forecasts.brier()) | _fields("auc", forecasts.macro_auc())
    if len(scores.classes) > 2:
        figures["class_auc"] = dict(zip(scores.classes, forecasts.class_aucs(), strict=True))
    return replace(scores, **figures)


def with_event(scores: Scores, event: int) -> Scores:
    """The scores with the sensitivity and specificity for the class at this position."""
    (found, positives), (cleared, negatives) = scores.against_the_rest(event)
    sensitivity = wilson(found, positives, positives) if positives else None
    specificity = wilson(cleared, negatives, negatives) if negatives else None
    figures = _fields("sensitivity", sensitivity) | _fields("specificity", specificity)
    return replace(scores, event=scores.classes[event], **figures)


def usual_event(labels: Sequence[Label]) -> int | None:
    """Of two classes, the one that sorts last, as in scikit-learn: yes, 1 or True. More classes have none."""
    if len(labels) != 2:
        return None
    return max((0, 1), key=lambda at: (isinstance(labels[at], str), labels[at]))


def _fields(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate.value, **_ends(name, estimate)} if estimate else {}


def _ends(name: str, estimate: Estimate) -> dict[str, Any]:
    return {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
