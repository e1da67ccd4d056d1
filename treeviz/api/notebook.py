"""Showing a tree in a notebook."""

from treeviz.api.subjects import request
from treeviz.api.tree import Tree
from treeviz.exporters.svg import svg
from treeviz.figure.compose import compose
from treeviz.figure.scene import Figure
from treeviz.figure.space import NATURAL_MARGIN, Space

# About 930 by 800 pixels: what a cell shows without scrolling.
CELL = Space(700, 600, NATURAL_MARGIN)
# 11 pixels. The smallest size for print is too small for a screen.
FONT_SIZE = 8.25


def tree_html(tree: Tree) -> str:
    """The tree as one inline picture, folded to the size of a cell. It has no script and no ids."""
    (styled,) = request(tree, font_size=FONT_SIZE).trees
    figure = Figure(compose(styled, space=CELL).pages, styled.fonts, styled.wording.description())
    # The classes stop MathJax from reading a name with dollar signs as a formula.
    return f'<div class="treeviz tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{svg(figure)}</div>'
