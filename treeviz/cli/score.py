"""`treeviz score`: how well a tree predicts a table."""

from typing import Any

import click

from treeviz.cli.naming import naming_options
from treeviz.cli.reading import reading_options, target_option


@click.command("score", short_help="Measure how well a tree predicts a table.")
@click.argument("model")
@click.argument("table")
@target_option
@click.option("--lang", metavar="en|zh", help="The captions' language; by default that of the tree's names.")
@naming_options
@reading_options
def command(
    model: str, table: str, target: str | None, lang: str | None, naming: dict[str, Any], reading: dict[str, Any]
) -> None:
    """Score MODEL on TABLE: accuracy, precision, recall and the confusion matrix, or RMSE, MAE and R-squared."""
    from treeviz.api.loading import as_tree
    from treeviz.api.scoring import score

    click.echo(str(score(as_tree(model, **naming), table, target=target, lang=lang, **reading)))
