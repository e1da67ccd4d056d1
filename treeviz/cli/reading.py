"""The options shared by every command that reads a table."""

from typing import Any

import click

from treeviz.cli.options import option_group


def _names(context: object, option: object, texts: tuple[str, ...]) -> tuple[str, ...]:
    """One text is a list parted by commas; several are a name each."""
    return tuple(texts[0].replace("，", ",").split(",")) if len(texts) == 1 else texts


# Each is a keyword of treeviz.tables.options.reading.
_OPTIONS: dict[str, dict[str, Any]] = {
    "--categorical": {"metavar": "COL", "multiple": True, "help": "Read this column as categories, and keep it."},
    "--numeric": {"metavar": "COL", "multiple": True, "help": "Read this column as numbers; words become missing."},
    "--ignore": {"metavar": "COL", "multiple": True, "help": "Leave this column out."},
    "--names": {
        "metavar": "A,B,...",
        "multiple": True,
        "callback": _names,
        "help": "Column names, for a table with no header.",
    },
    "--header/--no-header": {"help": "Whether the first row holds the column names."},
    "--skip": {"metavar": "N", "type": click.IntRange(0), "help": "Pass over the first N rows of the file."},
    "--sheet": {"metavar": "NAME", "help": "The workbook's sheet, by name or by number from 1."},
    "--encoding": {"metavar": "NAME", "help": "The text's encoding, such as gbk or cp1252."},
    "--delimiter": {"metavar": "CHAR", "help": "What separates cells: a character, 'tab' or 'space'."},
    "--missing": {"metavar": "TEXT", "multiple": True, "help": "What marks a missing value, in place of ?, NA, etc."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "--date-order": {"type": click.Choice(["dmy", "mdy"]), "help": "Whether 01/02/2024 has the day or month first."},
    "--ragged": {"type": click.Choice(["pad", "skip"]), "help": "Pad short rows, or skip rows of the wrong length."},
}

target_option = click.option("--target", metavar="COL", help="The column that the tree predicts.")


reading_options = option_group("reading", _OPTIONS)
