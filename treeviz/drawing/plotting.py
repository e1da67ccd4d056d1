"""A tree on matplotlib Axes."""

from collections.abc import Callable

from matplotlib.axes import Axes

from treeviz.drawing.export import Exported, bound, request_for
from treeviz.exporters.axes import SceneArtist, draw, size_of, surroundings
from treeviz.figure.compose import Composed, compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.options.given import Options


def plot(source: object, ax: Axes | None, options: Options) -> Axes:
    """With no `ax`, it takes a blank figure of pyplot's, or else a new one of the size that a picture would have."""
    ax = ax or _blank_axes()
    where = "on a plot" if ax is None else "on Axes that have their own size"
    styled = request_for(source, options, ["axes", "vector"] if ax is None else ["axes"], where).only()
    artist = artist_for(at_home(styled, ax), ax, _report)
    if ax is None:
        from matplotlib import pyplot

        (page,) = artist.drawing.pages
        ax = pyplot.figure(figsize=(page.width / 72, page.height / 72), layout="none").add_axes((0, 0, 1, 1))
    draw(ax, artist)
    return ax


def artist_for(styled: StyledTree, ax: Axes | None, report: Callable[[Composed], None]) -> SceneArtist:
    """The tree fitted to these Axes, or at its own size. `report` tells the user of each layout that it takes."""
    composed = compose(styled, space=None if ax is None else space_of(ax))
    refit = _Refit(styled, report)
    # A layout engine has yet to size the Axes, so the layout is settled, and its folds told, when they are drawn.
    is_provisional = ax is not None and ax.figure.figure.get_layout_engine() is not None
    if not (is_provisional and composed.folded):
        refit.report(composed)
    refits = is_provisional or (composed.folded and ax is not None)
    return SceneArtist(bound([styled], [composed]), refit, refits, styled.style.font_size is not None)


def space_of(ax: Axes) -> Space:
    return Space(*size_of(ax), COLUMN_MARGIN)


def current_axes(styled: StyledTree) -> Axes:
    """pyplot's. If no figure is open, the new one is enlarged to hold the tree at its own size."""
    from matplotlib import pyplot

    if pyplot.get_fignums():
        return pyplot.gca()
    ax = pyplot.gca()
    (page,) = compose(styled).pages
    width, height = size_of(ax)
    if page.width > width or page.height > height:
        figure = pyplot.gcf()
        # A point to spare, lest rounding leave the tree too little room.
        figure.set_size_inches(figure.get_size_inches() * ((page.width + 1) / width, (page.height + 1) / height))
    return ax


def _blank_axes() -> Axes | None:
    """pyplot's current Axes, if the user has opened a figure for the tree and drawn nothing there."""
    from matplotlib import pyplot

    if not pyplot.get_fignums():
        return None
    ax = pyplot.gca()
    return None if ax.has_data() or ax.artists or ax.texts or ax.tables else ax


def _report(composed: Composed) -> None:
    Exported(b"", composed.summary, composed.folded).report("the plot")


def at_home(styled: StyledTree, ax: Axes | None) -> StyledTree:
    """The tree in the figure's own colours, unless its style names a theme."""
    if styled.style.theme != "default" or "theme" in styled.style.explicit or not (around := surroundings(ax)):
        return styled
    return styled.restyled(surroundings=around, transparent=True)


class _Refit:
    """Lays the tree out for a size, and warns once of each way in which it has to fold."""

    def __init__(self, styled: StyledTree, report: Callable[[Composed], None]) -> None:
        self._styled = styled
        self._report = report
        self._told: set[int] = set()

    def __call__(self, width: float, height: float) -> Figure:
        composed = compose(self._styled, space=Space(width, height, COLUMN_MARGIN))
        if composed.folded:
            self.report(composed)
        return bound([self._styled], [composed])

    def report(self, composed: Composed) -> None:
        if (shown := len(composed.pages[0].groups)) not in self._told:
            self._told.add(shown)
            self._report(composed)
