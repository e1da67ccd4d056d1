"""`treeviz predict`: a tree's answers for a table, or the route of one row."""

import sys
from typing import Any

import click

from treeviz.cli.naming import naming_options
from treeviz.cli.reading import reading_options
from treeviz.files import refuse_overwrite, write_file


@click.command("predict", short_help="Predict a table's rows, or trace one row.")
@click.argument("model")
@click.argument("table", required=False)
@click.option("--row", metavar="COL=VALUE", multiple=True, help="One cell of a single row. Others count as missing.")
@click.option("--keep", metavar="COL", multiple=True, help="Repeat this column of the table, such as an ID.")
@click.option("--format", "form", type=click.Choice(["csv", "text"]), help="For --row: its route (default), or CSV.")
@click.option("--lang", metavar="en|zh", help="The route's language; by default that of the tree's names.")
@click.option("-o", "--output", metavar="FILE", default="-", help="Write to this file instead of printing.")
@naming_options
@reading_options
def command(model: str, table: str | None, row: tuple[str, ...], output: str, **options: Any) -> None:
    """Write each row's prediction, probabilities and leaf as CSV, or tell the route of one row.

    \b
    treeviz predict model.json new.csv -o predictions.csv
    treeviz predict model.json --row Outlook=Sunny --row Humidity=High
    """
    from treeviz.api import predicting
    from treeviz.api.loading import as_tree
    from treeviz.dataset.rows import read_row, read_rows

    is_csv = _is_csv(table, row, output, options)
    refuse_overwrite([output], [model, table])
    tree = as_tree(model, **options["naming"]).model
    if table is None:
        rows = read_row(tree, row, **options["reading"])
    else:
        rows = read_rows(tree, table, keep=options["keep"], **options["reading"])
    chunks = predicting.as_csv(tree, rows) if is_csv else [predicting.as_route(tree, rows, options["lang"]), "\n"]
    if output == "-":
        sys.stdout.writelines(chunks)
    else:
        text = "".join(chunks)
        # Without the mark, Excel reads UTF-8 in the local code page.
        write_file(output, text.encode("utf-8-sig" if is_csv and not text.isascii() else "utf-8"))


def _is_csv(table: str | None, row: tuple[str, ...], output: str, options: dict[str, Any]) -> bool:
    if (table is None) == (not row):
        raise click.UsageError("give either a TABLE or --row COL=VALUE, with --row before each cell")
    if table is not None and options["form"] == "text":
        raise click.UsageError("--format text tells the route of one row; give it with --row COL=VALUE")
    if table is None and options["keep"]:
        raise click.UsageError("--keep repeats a column of a TABLE, and cannot be used with --row")
    if output.lower().endswith((".xlsx", ".xls", ".parquet", ".json", ".pdf", ".png", ".svg", ".html")):
        raise click.UsageError(f"predictions are written as CSV, so {output} would mislead; name a .csv file")
    return bool(table is not None or (options["form"] == "csv" if options["form"] else output.lower().endswith(".csv")))
