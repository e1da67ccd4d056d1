"""A figure inside a notebook or a web page."""

from statistics import median

from treeviz.exporters.svg import svg
from treeviz.figure.colours import THEMES, lightness
from treeviz.figure.scene import Figure
from treeviz.templates import fill

# 9 pixels. A narrow cell may shrink a figure until its text is this small, and then scrolls.
LEAST_SIZE = 6.75


def inline_figure(figure: Figure) -> str:
    """One element, with no script and no ids."""
    (page,) = figure.pages
    texts = list(page.texts())
    share = min(LEAST_SIZE / median([text.size for text in texts] or [LEAST_SIZE]), 1.0)
    # A transparent figure cannot know the theme of the page, so it lies on a mat that suits its own ink.
    is_pale = median([lightness(text.colour) for text in texts] or [0.0]) > 0.5
    mat = page.background or THEMES["dark" if is_pale else "default"].background
    return fill("explorer/notebook.html", svg=svg(figure), width=page.width, least_width=share * page.width, mat=mat)
