"""A tree on matplotlib Axes."""

from functools import partial

from matplotlib.axes import Axes

from treeviz.drawing.export import Exported, bound, request_for
from treeviz.exporters.axes import draw, size_of
from treeviz.figure.compose import compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.options.declarations import Options


def plot(source: object, ax: Axes | None, options: Options) -> Axes:
    """With no `ax`, a new pyplot figure has the size that a picture would."""
    where = "on a plot" if ax is None else "on Axes that have their own size"
    styled = request_for(source, options, ["axes", "vector"] if ax is None else ["axes"], where).only()
    composed = compose(styled, space=None if ax is None else Space(*size_of(ax), COLUMN_MARGIN))
    refits = composed.folded and ax is not None
    if ax is None:
        from matplotlib import pyplot

        size = (composed.pages[0].width / 72, composed.pages[0].height / 72)
        ax = pyplot.figure(figsize=size, layout="none").add_axes((0, 0, 1, 1))
    draw(ax, bound([styled], [composed]), partial(_refit, styled), refits)
    Exported(b"", composed.summary, composed.folded).report("the plot")
    return ax


def _refit(styled: StyledTree, width: float, height: float) -> Figure:
    return bound([styled], [compose(styled, space=Space(width, height, COLUMN_MARGIN))])
