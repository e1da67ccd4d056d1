"""`treeviz render`: draw a model."""

from pathlib import Path
from typing import Any

import click

from treeviz.cli.drawing import check_outputs, figure_options, write_outputs
from treeviz.cli.naming import naming_options
from treeviz.cli.options import given
from treeviz.cli.reading import reading_options, target_option


@click.command("render", short_help="Draw a model as PDF, PNG, SVG, HTML or DOT.")
@click.argument("model")
@figure_options
@click.option("--max-depth", metavar="N", type=int, help="Fold everything below this many levels.")
@click.option("--data", metavar="TABLE", help="Rows to count through the tree, to plot, or to pick a row from.")
@target_option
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
    """Draw MODEL: a model.json, or a tree saved by XGBoost, LightGBM or Spark, a nested dict or a DOT file.

    Without -o, model.json is drawn to model.pdf.

    \b
    treeviz render model.json -o tree.pdf --width 85mm
    """
    beside = Path(model).parent / f"{Path(model).stem or 'tree'}.{figure.get('format', 'pdf')}"
    outputs = outputs or (str(beside),)
    inputs = [model, options["data"]]
    check_outputs(outputs, figure, inputs)
    write_outputs(model, outputs, figure | given(options) | naming | reading, inputs)
