"""`treeviz explain`: the calculation behind each split."""

from typing import Any

import click

from treeviz.cli.drawing import LOOK, drawing_options
from treeviz.cli.naming import naming_options
from treeviz.cli.options import given
from treeviz.cli.reading import reading_options, target_option
from treeviz.cli.reports import DOCUMENTS, deliver

UNSIZED = {flag: settings for flag, settings in LOOK.items() if flag not in ("--width", "--height", "--dpi")}


@click.command("explain", short_help="Show the calculation behind each split.")
@click.argument("model")
@click.option("--data", metavar="TABLE", required=True, help="The table that the tree was learned from.")
@click.option("--node", metavar="N", type=int, multiple=True, help="Explain only this node. May be repeated.")
@click.option("--max-nodes", metavar="N", type=click.IntRange(1), help="The most nodes to explain; 60 by default.")
@click.option("--max-candidates", metavar="N", type=click.IntRange(0), help="The most columns worked out at a node.")
@click.option("--weights", metavar="COL", help="The rows' weights; by default those that the tree was learned with.")
@target_option
@drawing_options(UNSIZED, DOCUMENTS)
@naming_options
@reading_options
def command(
    model: str,
    outputs: tuple[str, ...],
    figure: dict[str, Any],
    naming: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Work out, as a textbook would, why each split of MODEL won and why each leaf stopped.

    \b
    treeviz explain model.json --data table.csv --node 0
    treeviz explain model.json --data table.csv -o working.pdf
    """
    from treeviz.api.explaining import Explanation, explain

    deliver(Explanation, outputs, figure, lambda look: explain(model, **given(options), **look, **naming, **reading))
