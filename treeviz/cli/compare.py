"""`treeviz compare`: two trees side by side."""

from typing import Any

import click

from treeviz.cli.drawing import LOOK, TREE, drawing_options
from treeviz.cli.naming import naming_options
from treeviz.cli.options import given
from treeviz.cli.reading import reading_options, target_option
from treeviz.cli.reports import deliver

SHARED = ("--layout", "--stats", "--percentages/--no-percentages", "--node-ids/--no-node-ids", "--legend/--no-legend")
OPTIONS = LOOK | {"--cards": TREE["--cards"] | {"metavar": "full|compact"}} | {flag: TREE[flag] for flag in SHARED}


@click.command("compare", short_help="Set two trees side by side.")
@click.argument("first", metavar="MODEL")
@click.argument("second", metavar="MODEL")
@click.option("--data", metavar="TABLE", help="Rows on which to measure accuracy and agreement.")
@click.option("--row", metavar="COL=VALUE|N", multiple=True, help="Trace a row in both: its values, or its number.")
@click.option("--label", "labels", metavar="TEXT", multiple=True, help="What to call each tree; give it twice.")
@click.option("--max-depth", metavar="N", type=int, help="Fold everything below this many levels.")
@target_option
@drawing_options(OPTIONS, ".pdf .png or .svg for the figure; .md .tex .html or .txt for the text")
@naming_options
@reading_options
def command(
    first: str,
    second: str,
    outputs: tuple[str, ...],
    figure: dict[str, Any],
    naming: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Compare two models: their size, where they part and, on a table, why, and how well each does.

    For two members of ensembles, name both: --tree 0,1.

    \b
    treeviz compare id3.json c45.json --data table.csv -o both.pdf
    """
    from treeviz.api.comparing import Comparison, compare

    rest = given(options) | naming | reading
    deliver(Comparison, outputs, figure, lambda look: compare(first, second, **look, **rest), also_print=True)
