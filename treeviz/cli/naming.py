"""The options of every command that reads a model: which tree, and under what names."""

import csv
from typing import Any

import click

from treeviz.cli.options import option_group


def _names(context: object, option: object, text: str | None) -> list[str] | None:
    """Names parted by commas; one that holds a comma is quoted, as in CSV."""
    if text is None:
        return None
    return [name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]


def _categories(context: object, option: object, texts: tuple[str, ...]) -> dict[str, Any] | None:
    parts = [text.partition("=") for text in texts]
    if not all(sign for _, sign, _ in parts):
        raise click.BadParameter("write the feature, then its categories in code order: outlook=overcast,rain,sunny")
    return {feature.strip(): _names(context, option, names) for feature, _, names in parts} or None


OPTIONS: dict[str, dict[str, Any]] = {
    "--tree": {"metavar": "K", "help": "The member of an ensemble, from 0. Figures also take a range: 0-4."},
    "--feature-names": {"metavar": "A,B,...", "callback": _names, "help": "Names for the model's features, in order."},
    "--class-names": {"metavar": "A,B,...", "callback": _names, "help": "Names for the model's classes, in order."},
    "--categories": {
        "metavar": "COL=A,B,...",
        "multiple": True,
        "callback": _categories,
        "help": "Names for the codes 0, 1, ... of a feature. May be repeated.",
    },
    "--output-index": {"metavar": "N", "type": int, "help": "The output of a multi-output model, from 0."},
}


naming_options = option_group("naming", OPTIONS)
