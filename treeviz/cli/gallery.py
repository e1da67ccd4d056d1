"""`treeviz gallery`: build a static site of figures."""

from typing import Any

import click


@click.command("gallery", short_help="Build a static site from models or a gallery.toml.")
@click.argument("folder")
@click.option("-o", "--output", metavar="SITE", required=True, help="The folder to build the site in.")
@click.option("--force", is_flag=True, help="Rebuild every entry, changed or not.")
@click.option("--run-scripts", is_flag=True, help="Run the Python scripts that entries name. Only if you trust them.")
@click.option("--markdown", metavar="FOLDER", help="Also write one README.md with small pictures there.")
def command(folder: str, output: str, **options: Any) -> int:
    """Build a site from FOLDER: from its gallery.toml if it has one, or else from every model in it.

    Only what changed is rebuilt. A bad entry is reported, the others are built, and the exit code is 1.

    \b
    treeviz gallery models -o site
    """
    from treeviz.publish.gallery import build

    return 1 if build(folder, output, **options).failed else 0
