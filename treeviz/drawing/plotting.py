"""A tree on matplotlib Axes."""

from matplotlib.axes import Axes

from treeviz.drawing.export import Exported, bound, request_for
from treeviz.exporters.axes import SceneArtist, draw, size_of, surroundings
from treeviz.figure.compose import Composed, compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.options.given import Options


def plot(source: object, ax: Axes | None, options: Options) -> Axes:
    """With no `ax`, a new pyplot figure has the size that a picture would."""
    where = "on a plot" if ax is None else "on Axes that have their own size"
    styled = request_for(source, options, ["axes", "vector"] if ax is None else ["axes"], where).only()
    styled = at_home(styled, ax)
    composed = compose(styled, space=None if ax is None else Space(*size_of(ax), COLUMN_MARGIN))
    # A layout engine has yet to size the Axes, so the layout is settled, and its folds told, when they are drawn.
    is_provisional, refit = ax is not None and ax.figure.figure.get_layout_engine() is not None, _Refit(styled)
    refits = is_provisional or (composed.folded and ax is not None)
    if not (is_provisional and composed.folded):
        refit.report(composed)
    if ax is None:
        from matplotlib import pyplot

        size = (composed.pages[0].width / 72, composed.pages[0].height / 72)
        ax = pyplot.figure(figsize=size, layout="none").add_axes((0, 0, 1, 1))
    draw(ax, SceneArtist(bound([styled], [composed]), refit, refits, styled.style.font_size is not None))
    return ax


def at_home(styled: StyledTree, ax: Axes | None) -> StyledTree:
    """The tree in the figure's own colours, unless its style names a theme."""
    if styled.style.theme != "default" or "theme" in styled.style.explicit or not (around := surroundings(ax)):
        return styled
    return styled.restyled(surroundings=around, transparent=True)


class _Refit:
    """Lays the tree out for a size, and warns once of each way in which it has to fold."""

    def __init__(self, styled: StyledTree) -> None:
        self._styled, self._told = styled, set[int]()

    def __call__(self, width: float, height: float) -> Figure:
        composed = compose(self._styled, space=Space(width, height, COLUMN_MARGIN))
        if composed.folded:
            self.report(composed)
        return bound([self._styled], [composed])

    def report(self, composed: Composed) -> None:
        if (shown := len(composed.pages[0].groups)) not in self._told:
            self._told.add(shown)
            Exported(b"", composed.summary, composed.folded).report("the plot")
