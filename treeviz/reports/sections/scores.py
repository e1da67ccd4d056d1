"""Scores as a short report."""

from treeviz.exporters.text.columns import aligned
from treeviz.outcomes.scores import Scores
from treeviz.wording import catalogue, numbers
from treeviz.wording.nodes import Wording

# A wider matrix is listed as the pairs of classes that were confused.
MOST_COLUMNS = 30
UNDEFINED = "-"


def scores_text(scores: Scores, wording: Wording) -> str:
    words = wording.phrases("figure", "text", "scores")
    names = wording.classes

    def share(value: float | None) -> str:
        if value is None:
            return UNDEFINED
        # Only a perfect score prints as 1.
        digits = wording.style.digits
        return numbers.statistic(min(value, 1 - 0.1**digits) if value < 1 else value, digits)

    summary = [[words["rows"], str(scores.rows), ""]]
    if scores.unanswered:
        summary.append([words["no answer"], str(scores.unanswered), ""])
    if scores.by_class is None or scores.correct is None:
        errors = {"RMSE": scores.rmse, "MAE": scores.mae}
        summary += [
            [name, UNDEFINED if value is None else wording.measure(value), ""] for name, value in errors.items()
        ]
        return "\n".join(aligned([*summary, ["R²", share(scores.r2), ""]]))
    summary.append([words["accuracy"], share(scores.accuracy), f"{scores.correct}/{scores.rows}"])
    summary.append([words["error rate"], share(scores.error_rate), f"{scores.rows - scores.correct}/{scores.rows}"])
    summary.append([words["balanced accuracy"], share(scores.balanced_accuracy), ""])
    if scores.auc is not None:
        summary.append([words["macro AUC" if len(names) > 2 else "AUC"], share(scores.auc), ""])
    classes = [[words["class"], words["precision"], words["recall"], "F1", words["rows"]]]
    for name, own in zip(names, scores.by_class.values(), strict=True):
        classes.append([name, share(own.precision), share(own.recall), share(own.f1), str(own.rows)])
    return "\n\n".join(
        "\n".join(lines) for lines in (aligned(summary), aligned(classes), _matrix(scores, names, words))
    )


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
