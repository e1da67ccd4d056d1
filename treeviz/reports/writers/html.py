"""A document as HTML with MathML. It has no ids, scripts or style sheet, so any number can share a page."""

from functools import cache

from treeviz.exporters.svg import svg
from treeviz.figure.fonts import LANGUAGE_TAGS
from treeviz.figure.scene import Figure
from treeviz.reports.document import Document
from treeviz.reports.formulas import continues_sum
from treeviz.templates import fill

# The room for a figure, in points.
WIDTH, HEIGHT = 620.0, 460.0


def fragment(document: Document, most_height: str = "none") -> str:
    """One element. Past `most_height`, a CSS length, it scrolls."""
    return fill(
        "reports/writers/fragment.html",
        document=document,
        lang=LANGUAGE_TAGS.get(document.lang, document.lang),
        most_height=most_height,
        cache=cache,
        continues_sum=continues_sum,
        figure=lambda block: figure_element(block.draw(WIDTH, HEIGHT)),
    )


def page(document: Document) -> str:
    return fill("reports/writers/page.html", title=document.title, fragment=fragment(document)) + "\n"


def figure_element(figure: Figure) -> str:
    """A figure that scrolls sideways in a narrow window, rather than shrink."""
    return fill("reports/writers/figure.html", svg=svg(figure))
