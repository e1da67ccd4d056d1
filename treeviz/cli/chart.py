"""`treeviz chart`: figures about a tree, in the tree's style."""

from typing import Any

import click

from treeviz.cli.drawing import LOOK, drawing_options
from treeviz.cli.naming import naming_options
from treeviz.cli.options import given
from treeviz.cli.reading import reading_options, target_option
from treeviz.cli.reports import deliver

KINDS = ("candidates", "thresholds", "confusion", "importances", "pruning")


@click.command("chart", short_help="Chart gains, thresholds, confusion, importances or pruning.")
@click.argument("kind", metavar="KIND", type=click.Choice(KINDS))
@click.argument("model")
@click.option("--data", metavar="TABLE", help="The rows; every kind but importances needs them.")
@click.option("--node", metavar="N", type=int, help="For candidates and thresholds; by default the root.")
@click.option("--feature", metavar="COL", help="For thresholds; by default the node's best numeric column.")
@click.option("--top", metavar="N", type=click.IntRange(1), help="The most bars or classes; 20 by default.")
@click.option("--cv", metavar="K", type=int, help="For pruning: the folds, by default 10.")
@click.option("--seed", metavar="N", type=int, help="Of the folds.")
@click.option("--validation", metavar="TABLE", help="For pruning: the table that the tree was pruned on.")
@click.option("--weights", metavar="COL", help="The rows' weights; by default those that the tree was learned with.")
@target_option
@drawing_options(LOOK, ".pdf .png or .svg")
@naming_options
@reading_options
def command(
    kind: str,
    model: str,
    outputs: tuple[str, ...],
    figure: dict[str, Any],
    naming: dict[str, Any],
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Draw a chart about MODEL. Without -o it is written to KIND.pdf.

    \b
    candidates   each column's gain and gain ratio at a node
    thresholds   gain against threshold, for a numeric column at a node
    confusion    true classes against predicted ones
    importances  each feature's share of the impurity removed
    pruning      training and held-out error against tree size

    \b
    treeviz chart confusion model.json --data test.csv -o confusion.pdf
    """
    from treeviz.api.charting import Chart, chart

    outputs = outputs or (f"{kind}.{figure.get('format', 'pdf')}",)
    deliver(Chart, outputs, figure, lambda look: chart(kind, model, **given(options), **look, **naming, **reading))
