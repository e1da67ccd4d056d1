"""What the command, galleries and Sphinx need besides the public functions."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from treeviz.errors import ModelError
from treeviz.exporters.formats import COMPARISONS as COMPARISONS
from treeviz.exporters.formats import DOCUMENTS as DOCUMENTS
from treeviz.exporters.formats import STANDARD_OUTPUT as STANDARD_OUTPUT
from treeviz.exporters.formats import TABLES as TABLES
from treeviz.exporters.formats import TREES as TREES
from treeviz.exporters.formats import extensions as extensions
from treeviz.exporters.formats import formats_of as formats_of
from treeviz.exporters.formats import refuse_misleading as refuse_misleading
from treeviz.exporters.formats import write_all as write_all
from treeviz.files import PathLike, read_file
from treeviz.options.declarations import Options, checked
from treeviz.options.naming import OpeningOptions
from treeviz.options.reading import ReadingOptions, row_number
from treeviz.options.style import make_style

if TYPE_CHECKING:
    from treeviz.drawing.edition import Edition


def edition(source: object, formats: Collection[str], options: Options, in_text: bool = False) -> "Edition":
    """One tree in several formats, with some facts about it. `in_text` makes it one picture that fits a page's text."""
    from treeviz.drawing.edition import edition

    return edition(source, formats, options, in_text)


def first_pages(pdf: bytes, most: int, paper: str) -> tuple[list[bytes], int]:
    """PNGs of the first pages of a PDF, side by side and then one by one, and how many pages it has."""
    from treeviz.drawing.edition import first_pages

    return first_pages(pdf, most, paper)


def background(options: Options) -> str:
    """The colour that a figure with these options is meant to lie on."""
    from treeviz.figure.colours import THEMES

    return THEMES[make_style(**options).theme].background


def foreign_options(chart: str) -> set[str]:
    """The options that only other kinds of chart take."""
    from treeviz.charts.kinds import foreign_options

    return foreign_options(chart)


def is_own_dot(path: PathLike) -> bool:
    """Whether treeviz wrote this DOT file."""
    from treeviz.importers.handmade.dot.graph import parse
    from treeviz.importers.handmade.dot.own import wrote
    from treeviz.model.storage import MAX_FILE_BYTES

    try:
        return wrote(parse(read_file(path, MAX_FILE_BYTES, ModelError).decode("utf-8-sig", "replace")))
    except ValueError:  # whoever opens it as a model says what is wrong
        return False


def opened(source: PathLike, table: object, options: Options) -> object:
    """The tree or the whole ensemble in a file, to be scored and charted without being read twice."""
    from treeviz.api.tree import Tree
    from treeviz.model.ensemble import Ensemble
    from treeviz.reports.predictions import open_answering

    model = open_answering(source, {**checked(OpeningOptions, options), "data": table})
    return model if isinstance(model, Ensemble) else Tree(model, [source])


def with_answers(tree: object, options: Options) -> dict[str, Any]:
    """These options of `render`, where a fresh mimic's table is counted by the model's answers and not by its own."""
    mimicked = getattr(tree, "mimicked", None)
    return {**options, "y": mimicked} if mimicked is not None and "data" in options else dict(options)


def training_rows(table: object, fitting: Options, drawing: Options, formats: Iterable[str]) -> dict[str, Any]:
    """The options that give `render` the table which a tree was just learned from, if its figure shows rows.

    A test table is read as that one was.
    """
    style = make_style(**drawing)
    # A tree keeps no medians, and a weighted one may not know how many rows lie behind a rate.
    has_rates = style.event is not None or drawing.get("test") is not None
    lacks_rates = style.event == "median" or (has_rates and not {"weights", "class_weight"}.isdisjoint(fitting))
    has_plots, has_candidates = style.cards == "distribution", "html" in formats
    if not (has_plots or has_candidates or lacks_rates or row_number(drawing.get("row")) is not None):
        return {} if drawing.get("test") is None else checked(ReadingOptions, fitting)
    return {"data": table, **checked(ReadingOptions, fitting)}
