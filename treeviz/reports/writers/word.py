"""A document as a Word file, with real headings, tables and equations."""

from functools import cache

from treeviz.exporters.office_fonts import Typeface
from treeviz.exporters.word.package import Page, WordFile
from treeviz.figure.colours import THEMES
from treeviz.figure.fonts import Fonts
from treeviz.reports.document import Blank, Block, Document, Equations, Formula, Paragraph, Picture, Table
from treeviz.reports.formulas import continues_sum
from treeviz.reports.page import DocumentPage
from treeviz.reports.writers.office_math import omml
from treeviz.reports.writers.table_fit import PADDING, Columns

# In points.
LEAST_SIZE, SIZE_TO_TURN = 7.0, 8.5
# A table of up to so many rows stays on one page.
MOST_KEPT_TOGETHER = 16
# The resolution of the PNG that stands in for a vector picture.
DPI = 250


def word(document: Document) -> bytes:
    style = document.style
    typeface = Typeface(Fonts(style.font, document.script))
    blocks = document.blocks
    columns = {at: Columns(block, typeface.fonts.width) for at, block in enumerate(blocks) if isinstance(block, Table)}
    page = _page(document, max((sum(own.least) for own in columns.values()), default=0.0))
    width = page.width - 2 * page.margin
    height = page.height - 2 * page.margin
    file = WordFile(document.title, page, typeface, THEMES[style.theme])
    pictures = {at: block for at, block in enumerate(blocks) if isinstance(block, Picture)}
    return file.written(
        "reports/writers/word.xml",
        document=document,
        images={at: file.image(own.draw(width, height * own.share), DPI) for at, own in pictures.items()},
        tables={at: own.fitted(width, page.text_size, LEAST_SIZE) for at, own in columns.items()},
        padding=PADDING,
        most_kept=MOST_KEPT_TOGETHER,
        needs_lead=_needs_lead,
        continues_sum=continues_sum,
        cache=cache,
        omml=omml,
    )


def _page(document: Document, table_ems: float) -> Page:
    """A document that is one wide table lies on its side, unless the user says which way it lies."""
    width, height, margin, size = DocumentPage.of(document.style)
    is_wide = table_ems * SIZE_TO_TURN > width - 2 * margin
    if is_wide and document.is_one_table and not document.style.orientation:
        height, width = sorted((width, height))
    # Word's sizes are in half points.
    return Page(width, height, margin, size if document.style.font_size else round(2 * size + 0.25) / 2)


def _needs_lead(block: Block | None) -> bool:
    """Whether the paragraph before this block must stay on its page."""
    match block:
        case Equations() | Table() | Paragraph([Formula(), *_, Blank()] | [Blank()]):
            return True
    return False
