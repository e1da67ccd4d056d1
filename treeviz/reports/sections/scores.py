"""Scores as a short report."""

from collections.abc import Iterable
from math import inf

from treeviz.charts.estimates import deviance_text, score_text
from treeviz.exporters.text.columns import aligned
from treeviz.outcomes.scores import Scores
from treeviz.wording import catalogue, numbers
from treeviz.wording.nodes import Wording

# A wider matrix is listed as the pairs of classes that were confused.
MOST_COLUMNS = 30
UNDEFINED = "-"


def scores_text(scores: Scores, wording: Wording) -> str:
    words = wording.phrases("figure", "text", "scores")
    summary = [[words["rows"], str(scores.rows)]]
    if scores.unanswered:
        summary.append([words["no answer"], str(scores.unanswered)])
    if scores.by_class is None:
        return "\n".join(aligned([*summary, *number_scores(scores, wording)]))
    summary = [[*row, "", ""] for row in summary]
    summary[0][3] = words["interval"]
    tables = (
        aligned([*summary, *_of_classes(scores, wording, words)], left=(0, 3)),
        aligned(_by_class(scores, wording, words)),
        _matrix(scores, wording.classes, words),
    )
    return "\n\n".join(map("\n".join, tables))


def number_scores(scores: Scores, wording: Wording) -> list[list[str]]:
    """The name and text of each score of a model that predicts no classes."""
    words = wording.phrases("figure", "text", "scores")
    if scores.events is not None:
        return [
            [words["events"], numbers.amount(scores.events)],
            [words["C-index"], _share(scores.concordance, wording)],
        ]
    errors = {words["rmse"]: scores.rmse, words["mae"]: scores.mae}
    rows = [[name, UNDEFINED if value is None else wording.measure(value)] for name, value in errors.items()]
    if scores.deviance is None:
        return [*rows, ["R²", _share(scores.r2, wording)]]
    explained = "-∞" if scores.d2 == -inf else _share(scores.d2, wording)
    return [[words["mean deviance"], deviance_text(scores.deviance)], ["D²", explained], *rows]


def _of_classes(scores: Scores, wording: Wording, words: catalogue.Words) -> list[list[str]]:
    def line(caption: str, name: str, counts: tuple[int, int] | None = None) -> list[str]:
        value, low, high = (getattr(scores, name + end, None) for end in ("", "_low", "_high"))
        interval = "" if low is None else words["range"].format(_share(low, wording), _share(high, wording))
        return [caption, _share(value, wording), numbers.fraction(*counts) if counts else "", interval]

    correct = scores.correct or 0
    rows = [
        line(words["accuracy"], "accuracy", (correct, scores.rows)),
        line(words["error rate"], "error_rate", (scores.rows - correct, scores.rows)),
        line(words["balanced accuracy"], "balanced_accuracy"),
    ]
    if scores.event is not None:
        event = scores.classes.index(scores.event)
        positives, negatives = scores.against_the_rest(event)
        rows.append(
            line(words["for event"].format(words["sensitivity"], wording.classes[event]), "sensitivity", positives)
        )
        rows.append(line(words["specificity"], "specificity", negatives))
    if scores.auc is not None:
        rows.append(line(words["macro AUC" if len(scores.classes) > 2 else "AUC"], "auc"))
    if scores.brier is not None:
        rows.append(line(words["Brier score"], "brier"))
    return rows


def _by_class(scores: Scores, wording: Wording, words: catalogue.Words) -> list[list[str]]:
    """With two classes, each one's specificity is the other's recall, and they have one AUC."""
    own = (scores.by_class or {}).values()
    shares: list[tuple[str, Iterable[float | None]]] = [
        (words["precision"], scores.precision.values()),
        (words["recall"], scores.recall.values()),
        ("F1", [one.f1 for one in own]),
    ]
    if len(scores.classes) > 2:
        shares.append((words["specificity"], scores.class_specificity.values()))
    if scores.class_auc:
        shares.append((words["AUC"], scores.class_auc.values()))
    columns = [[words["class"], *wording.classes]]
    columns += [[heading, *(_share(value, wording) for value in values)] for heading, values in shares]
    columns.append([words["rows"], *(str(one.rows) for one in own)])
    return [list(row) for row in zip(*columns, strict=True)]


def _share(value: float | None, wording: Wording) -> str:
    return UNDEFINED if value is None else score_text(value, wording.style.digits)


def _matrix(scores: Scores, names: list[str], words: catalogue.Words) -> list[str]:
    rows = list(zip(names, scores.confusion, strict=True))
    if len(names) > MOST_COLUMNS:
        pairs = [(true, names[at], count) for true, row in rows for at, count in enumerate(row) if count]
        wrong = sorted((pair for pair in pairs if pair[0] != pair[1]), key=lambda pair: -pair[2])
        heading = [words["true"], words["predicted"], words["rows"]]
        return aligned([heading, *([true, said, str(count)] for true, said, count in wrong)], left=(0, 1))
    if sum(map(len, names)) > 80:
        # Long names head the columns by number.
        rows = [(f"{number} {name}", row) for number, (name, row) in enumerate(rows, 1)]
        names = [str(number) for number in range(1, len(names) + 1)]
    corner = f"{words['true']} \\ {words['predicted']}"
    return aligned([[corner, *names], *([name, *map(str, row)] for name, row in rows)])
