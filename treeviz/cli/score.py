"""`treeviz score`: how well a tree predicts a table."""

from typing import Any

import click

from treeviz.cli.drawing import LOOK, drawing_options
from treeviz.cli.naming import naming_options
from treeviz.cli.reading import reading_options, target_option
from treeviz.cli.reports import deliver
from treeviz.files import refuse_overwrite


@click.command("score", short_help="Measure how well a tree predicts a table.")
@click.argument("model")
@click.argument("table")
@target_option
@drawing_options(LOOK, "the confusion matrix, as .pdf .png or .svg")
@naming_options
@reading_options
def command(
    model: str,
    table: str,
    target: str | None,
    outputs: tuple[str, ...],
    figure: dict[str, Any],
    naming: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Score MODEL on TABLE: accuracy, precision, recall and the confusion matrix, or RMSE, MAE and R-squared."""
    from treeviz.api.loading import as_tree
    from treeviz.api.scoring import score

    refuse_overwrite(outputs, [model, table])
    tree = as_tree(model, **naming)
    scores = score(tree, table, target=target, lang=figure.get("lang"), **reading)
    click.echo(str(scores), err="-" in outputs)
    if outputs:
        from treeviz.api.charting import Chart, chart

        deliver(Chart, outputs, figure, lambda look: chart("confusion", tree, scores, **look))
