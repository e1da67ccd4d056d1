"""Showing a tree in a notebook."""

from treeviz.drawing.export import bound
from treeviz.drawing.request import request
from treeviz.explorer.notebook import inline_figure
from treeviz.figure.compose import compose
from treeviz.figure.space import NATURAL_MARGIN, Space
from treeviz.model.tree import Tree
from treeviz.options.given import Options

# About 930 by 800 pixels: what a cell shows without scrolling.
CELL = Space(700, 600, NATURAL_MARGIN)
# 11 pixels. The smallest size for print is too small for a screen.
FONT_SIZE = 8.25


def tree_html(tree: Tree) -> str:
    """The tree as one inline picture, folded to the size of a cell. It has no script and no ids."""
    (styled,) = request(tree, Options.of(font_size=FONT_SIZE)).trees
    return inline_figure(bound([styled], [compose(styled, space=CELL)]))
