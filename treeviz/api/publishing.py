"""What the command, galleries and Sphinx need besides the public functions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from treeviz.exporters.formats import COMPARISONS as COMPARISONS
from treeviz.exporters.formats import DOCUMENTS as DOCUMENTS
from treeviz.exporters.formats import STANDARD_OUTPUT as STANDARD_OUTPUT
from treeviz.exporters.formats import TABLES as TABLES
from treeviz.exporters.formats import TREES as TREES
from treeviz.exporters.formats import extensions as extensions
from treeviz.exporters.formats import formats_of as formats_of
from treeviz.exporters.formats import refuse_misleading as refuse_misleading
from treeviz.exporters.formats import write_all as write_all
from treeviz.options.declarations import Options, checked
from treeviz.options.reading import ReadingOptions, row_number
from treeviz.options.style import make_style

if TYPE_CHECKING:
    from treeviz.drawing.edition import Edition


def edition(source: object, formats: Iterable[str], options: Options, in_text: bool = False) -> "Edition":
    """One tree in several formats, with some facts about it. `in_text` fits a figure with no size to a page's text."""
    from treeviz.drawing.edition import edition

    return edition(source, formats, options, in_text)


def first_pages(pdf: bytes, most: int) -> tuple[bytes, int]:
    """A PNG of the first pages of a PDF that treeviz wrote, and how many pages it has."""
    from treeviz.drawing.edition import first_pages

    return first_pages(pdf, most)


def training_rows(table: object, fitting: Options, drawing: Options, formats: Iterable[str]) -> dict[str, Any]:
    """The options that give `render` the table which a tree was just learned from, if its figure shows rows."""
    has_plots, has_candidates = make_style(**drawing).cards == "distribution", "html" in formats
    if not (has_plots or has_candidates or row_number(drawing.get("row")) is not None):
        return {}
    return {"data": table, **checked(ReadingOptions, fitting)}
