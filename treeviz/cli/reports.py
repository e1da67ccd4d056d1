"""Printing or saving what `data`, `explain`, `compare` and `chart` make."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from treeviz.cli.drawing import write_stdout

if TYPE_CHECKING:
    from treeviz.api.reports import Report

DOCUMENTS = ".pdf .md .tex .html or .txt"


def deliver(
    kind: "type[Report]",
    outputs: Sequence[str],
    figure: Mapping[str, Any],
    make: Callable[[dict[str, Any]], "Report"],
    also_print: bool = False,
) -> None:
    """Write the report that `make` gives for the style options to each output, or print it if there is none."""
    from treeviz.api.outputs import format_of

    look = dict(figure)
    named = look.pop("format", None)
    outputs = outputs or (("-",) if named else ())
    for output in outputs:
        format_of(output, named, kind.formats)
    report = make(look)
    report.save([output for output in outputs if output != "-"], format=named)
    if "-" in outputs:
        write_stdout(report.export(format_of("-", named, kind.formats)))
    elif also_print or not outputs:
        click.echo(str(report))
