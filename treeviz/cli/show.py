"""`treeviz show`: a tree as text."""

from typing import Any

import click

from treeviz.cli.naming import naming_options
from treeviz.files import refuse_overwrite, write_file

FORMS = ("tree", "rules", "list", "dict", "python", "sql", "mermaid")


@click.command("show", short_help="Print a tree as text, rules or code.")
@click.argument("model")
@click.option("--as", "as_", type=click.Choice(FORMS, case_sensitive=False), default="tree", help="The form.")
@click.option("--node", metavar="N", type=int, help="Only this node's rule, or its subtree.")
@click.option("--max-depth", metavar="N", type=int, help="Fold what lies deeper (tree and mermaid).")
@click.option("--labels/--no-labels", default=True, help="Whether the list form has branch labels.")
@click.option("--lang", metavar="en|zh", help="The captions' language; by default that of the tree's names.")
@click.option("--digits", metavar="N", type=int, help="Decimals of entropy and gain; 3 by default.")
@click.option("--stats", metavar="A,B,...", help="The statistics to show, such as samples,counts,gini.")
@click.option("--percentages", is_flag=True, help="Give each count its percentage too.")
@click.option(
    "--rename", metavar="NAME=SHOWN", multiple=True, help="Show a feature, category or class by another name."
)
@click.option("-o", "--output", metavar="FILE", default="-", help="Write to this file instead of printing.")
@naming_options
def command(model: str, output: str, naming: dict[str, Any], **options: Any) -> None:
    """Print the tree in MODEL: indented with its statistics, or as rules, a list, a dict, Python, SQL or Mermaid.

    \b
    treeviz show model.json --as rules --node 5
    """
    from treeviz.api.showing import show

    refuse_overwrite([output], [model])
    text = show(model, **options, **naming)
    if output == "-":
        click.echo(text)
    else:
        write_file(output, f"{text}\n".encode())
