"""A figure as a notebook shows it."""

from treeviz.exporters.svg import svg
from treeviz.figure.scene import Figure
from treeviz.templates import fill


def inline_figure(figure: Figure) -> str:
    """One element, with no script and no ids, that scrolls sideways in a narrow cell."""
    return fill("explorer/notebook.html", svg=svg(figure))
