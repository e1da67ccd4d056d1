"""`treeviz data`: a table as treeviz understands it."""

from typing import Any

import click

from treeviz.cli.drawing import LOOK, drawing_options
from treeviz.cli.options import given
from treeviz.cli.reading import reading_options
from treeviz.cli.reports import DOCUMENTS, deliver

WORDING = {flag: LOOK[flag] for flag in ("--lang", "--digits", "--title", "--page", "--font")}


@click.command("data", short_help="Show a table's columns, classes and gains.")
@click.argument("table")
@click.option("--target", metavar="COL", help="The column to predict; by default the last.")
@click.option("--task", type=click.Choice(["classification", "regression"]), help="What the target holds.")
@click.option("--rows", metavar="N", type=click.IntRange(0), help="How many to show; by default 10, or all of 20.")
@drawing_options(WORDING, DOCUMENTS)
@reading_options
def command(
    table: str, outputs: tuple[str, ...], figure: dict[str, Any], reading: dict[str, Any], **options: Any
) -> None:
    """Show TABLE as it is understood: first rows, column types, missing cells, classes, and gains at the root.

    \b
    treeviz data table.csv --target play
    """
    from treeviz.api.describing import Description, describe

    deliver(Description, outputs, figure, lambda look: describe(table, **given(options), **look, **reading))
