"""`treeviz fit`: learn a tree from a table."""

from typing import Any

import click

from treeviz import notes
from treeviz.cli.drawing import check_outputs, figure_options, write_outputs
from treeviz.cli.reading import reading_options, target_option


def _alpha(context: click.Context, parameter: click.Parameter, text: str | None) -> float | str | None:
    return text if text in (None, "cv") else click.FLOAT(text, parameter, context)


def _class_weight(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> object:
    if texts in ((), ("balanced",)):
        return texts[0] if texts else None
    if not all("=" in text for text in texts):
        raise click.BadParameter("give 'balanced', or CLASS=WEIGHT for each class")
    pairs = (text.rpartition("=") for text in texts)
    return {name.strip(): click.FLOAT(factor, parameter, context) for name, _, factor in pairs}


@click.command("fit", short_help="Learn a tree from a table.")
@click.argument("table")
@target_option
@click.option("--task", type=click.Choice(["classification", "regression"]), help="What the target holds.")
@click.option("--algorithm", metavar="c45|id3|cart", help="By default c45, or cart for a continuous target.")
@click.option("--criterion", metavar="NAME", help="gain or gain-ratio for id3 and c45; gini or entropy for cart.")
@click.option("--max-depth", metavar="N", type=int, help="The most tests on the way to a leaf.")
@click.option("--max-leaves", metavar="N", type=int, help="The most leaves; the best splits are kept.")
@click.option("--min-leaf", metavar="N", type=float, help="The fewest rows in a leaf; 2 by default for c45.")
@click.option("--min-share", metavar="X", type=float, help="The same limit as a share of all the weight.")
@click.option("--min-gain", metavar="X", type=float, help="The least gain for which a node is split.")
@click.option("--prune/--no-prune", default=True, help="Whether c45 and cart prune the tree.")
@click.option("--confidence", metavar="X", type=float, help="Of c45's pruning, 0.25 by default; less prunes more.")
@click.option("--alpha", metavar="X|cv", callback=_alpha, help="cart's price of a leaf; 'cv' cross-validates it.")
@click.option("--validation", metavar="TABLE", help="Prune by the errors on this table, with any algorithm.")
@click.option("--weights", metavar="COL", help="The column that holds each row's weight.")
@click.option(
    "--class-weight", metavar="CLASS=X", multiple=True, callback=_class_weight, help="A class's weight, or 'balanced'."
)
@click.option("--cv", metavar="K", type=int, help="Also report stratified K-fold cross-validation.")
@click.option("--seed", metavar="N", type=int, default=0, help="Of the folds.")
@click.option("--threads", metavar="N", type=int, help="By default one for each core.")
@reading_options
@figure_options
def command(
    table: str, outputs: tuple[str, ...], figure: dict[str, Any], reading: dict[str, Any], **options: Any
) -> None:
    """Learn a tree from TABLE, and print it, or save it as a model (.json) or a figure with -o.

    \b
    treeviz fit table.csv --target play --algorithm id3 -o model.json -o tree.pdf
    """
    from treeviz.api.fitting import fit

    inputs = [path for path in (table, options["validation"]) if path]
    check_outputs(outputs, figure, inputs)
    tree = fit(table, **options, **reading)
    if outputs:
        notes.note(tree.summary())
        write_outputs(tree, outputs, figure, inputs=inputs, data=table, reading=reading)
    else:
        click.echo(str(tree).rstrip("\n"))
    if tree.cv:
        click.echo(str(tree.cv), err="-" in outputs)
